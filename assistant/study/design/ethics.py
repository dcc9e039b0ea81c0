"""Exactly what a protocol stores, in plain words: for the consent form, and as a sheet for an ethics board."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from statistics import NormalDist

from assistant.study.design.allocation import block_size, condition_orders, task_orders
from assistant.study.design.field_plan import FieldPlan
from assistant.study.design.protocol import Condition, Protocol, Task
from assistant.study.design.questionnaires import Item
from assistant.study.folder import Study
from assistant.study.session.launcher import describe
from db.files import write_text

TRAINING_QUESTION = "My recordings may be used to train a model that guides other people"
SHARING_QUESTION = "My data may be passed on to other researchers, under my code"
PICTURES_QUESTION = "A picture of the application may be kept at each step"
_WIDTH = 80
_SENDING = [
    "Foretask uses no network. A participant saves packages by hand or, if they choose, daily into a synchronised "
    "folder, a day after recording. Until then they can see every action and remove actions, stretches, applications "
    "or answers.",
    "A package is a libsodium sealed box (X25519, XSalsa20-Poly1305). Only the researcher's private key opens it. Its "
    "name shows the participant's code, and its size roughly how much was recorded.",
    "The tray icon shows when recording is on. It can be paused, and ends by itself. An invitation starts no program.",
    "Leaving erases the participant's copy and gives a withdrawal package. Collecting that erases them from the study "
    "and deletes their packages from the folder collected.",
]


def what_is_stored(protocol: Protocol) -> list[str]:
    places = ", ".join(protocol.applications)
    if protocol.sites:
        places += f" (in a browser, only on {', '.join(protocol.sites).replace('*', 'any site')})"
    if protocol.field:
        return _stored_in_the_field(protocol, protocol.field, places)
    form = "readable" if protocol.consent.readable_content else "only as keyed hashes, not as words"
    stored = [
        f"While a task runs, in {places}: each control clicked, shortcut pressed, field typed in, scroll and change "
        "of window, with its time. The names of the application's own commands are stored readable.",
        f"Names that may be content, such as links, list rows, tabs and window titles, are stored {form}.",
    ]
    if protocol.follows_pages:
        stored.append(f"The title and address of each page reached, without its query, {form}.")
    if protocol.consent.pictures:
        stored.append(
            "Only if this is allowed separately: a picture of the application's window at each step. It shows all "
            "that the window does, typed text too; password fields and other windows are blanked."
        )
    if protocol.read_pages:
        stored.append("Numbers about each page, such as its length, scroll position and likeness to the page before.")
    if protocol.guidance:
        stored.append("Each hint that was shown, or would have been, and whether it was followed.")
    stored.append(
        "How long each task took, how it ended, whether work began before Start, gaps in the recording, and the "
        "moderator's notes."
    )
    if any(task.success_file for _, task in protocol.procedures):
        stored.append("Whether a task's file came out right. The file itself is deleted.")
    if protocol.attributes or _items(protocol) or any(task.question for task in protocol.tasks):
        stored.append("Answers to the questions, as given; any may be declined.")
    return [*stored, "A random code in place of a name, the condition, and the time and choices of this consent."]


def _stored_in_the_field(protocol: Protocol, plan: FieldPlan, places: str) -> list[str]:
    stored = [
        f"In {places}, {plan.hours_in_words}, {plan.dates_in_words}: each control clicked, shortcut pressed, field "
        "typed in, scroll and change of window, with its time and time zone, and when the computer was idle, locked "
        "or paused.",
        "The names of the application's own commands are stored readable. Names that may be content, such as links, "
        "list rows, tabs and window titles, are stored only as keyed hashes, with which the researcher can test a "
        "guess.",
    ]
    if protocol.read_pages:
        stored.append("Numbers about each page, such as its length, scroll position and likeness to the page before.")
    if plan.prompts:
        stored.append(
            f"Answers to at most {plan.most_prompts_a_day} brief questions a day, and which of them went unanswered."
        )
    if protocol.attributes or protocol.field_closing_items:
        stored.append("Answers to the questions at the start and the end, as given; any may be declined.")
    return [
        *stored,
        "A random code in place of a name, the condition, and the time and choices of this consent.",
        "All of it stays on the participant's computer, where it can be read and removed, until it is sent in a "
        "package that only the researcher can open.",
    ]


def never_stored(protocol: Protocol) -> str:
    unless_pictured = (
        "Keys other than shortcuts"
        if protocol.consent.pictures
        else "Text typed in the application, pictures of the screen"
    )
    return (
        f"{unless_pictured}, passwords, the clipboard, pointer movements, "
        + ("" if protocol.consent.pictures else "the text of pages, ")
        + "anything in other applications, and any action before consent"
        + (", outside the hours, during a pause or after the last day." if protocol.field else " or between tasks.")
    )


def _items(protocol: Protocol) -> tuple[Item, ...]:
    if protocol.field:
        return protocol.field_closing_items
    return protocol.task_items + protocol.closing_items + protocol.final_items


def detectable_effect(per_group: int) -> float:
    """Cohen's d that two such groups detect with 80% power at 5%, two-sided (Guenther's 1981 approximation to t)."""
    level, power = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)
    return float((level + power) * (2 / (per_group - level**2 / 4)) ** 0.5)


def ethics_sheet(study: Study) -> str:
    protocol = study.protocol
    asked = [TRAINING_QUESTION, SHARING_QUESTION, *[PICTURES_QUESTION] * protocol.consent.pictures]
    sections = {
        "Design": _design(protocol),
        "Consent, as the participant reads it": [
            protocol.consent.text,
            f"Kept: {protocol.consent.retention}",
            f"Contact: {protocol.consent.contact}",
            f"Asked separately, and off unless ticked: “{'”; “'.join(asked)}”.",
        ],
        "Stored": what_is_stored(protocol),
        "Never stored": [never_stored(protocol)],
        "Asked about the person": [
            f"{each.question or each.name} ({' / '.join(each.values) or 'a number'})" for each in protocol.attributes
        ],
        "Prompts": _prompts(protocol.field) if protocol.field else [],
        "Questions": [
            f"{item.text} ({'open' if item.is_open else f'1 {item.low} to {item.points} {item.high}'})"
            for item in _items(protocol)
        ],
        "Tasks": list(dict.fromkeys(_task(task, each) for each, task in protocol.procedures)),
        "Programs that are started": start_commands(protocol),
        "Sending and leaving": _SENDING if protocol.field else [],
        "Storage and withdrawal": [
            "Data stay in a file on the study's machines that only its owner can read; Foretask uses no network. "
            "The file is not encrypted and holds the key of the hashes, so whoever has it can test a guessed name.",
            "Withdrawal erases the person from that file, its backups and the models trained on them, and lists "
            "exports and machines to clear. A count remains, and a hash that keeps a merge from restoring them.",
        ],
        "Amendments": list(protocol.amendments),
    }
    lines = [protocol.name, f"Protocol version {len(protocol.amendments) + 1}", f"SHA-256 {study.digest}"]
    for title, entries in sections.items():
        if entries:
            lines += ["", title, *(_bullet(entry) for entry in entries)]
    return "\n".join(lines) + "\n"


def _prompts(plan: FieldPlan) -> list[str]:
    lines = []
    for each in plan.prompts:
        scale = f"1 {each.low} to {each.points} {each.high}" if each.kind == "rating" else "open"
        moment = f"after {' or '.join(each.after)}" if each.after else "at random"
        lines.append(
            f"{each.item.text} ({' / '.join(each.options) or scale}): {moment}, up to {each.times_a_day} a day"
        )
    limits = f"At most {plan.most_prompts_a_day} a day in all, at least {plan.minutes_between_prompts:g} minutes apart"
    return [*lines, f"{limits}, and never during typing."] if lines else []


def start_commands(protocol: Protocol) -> list[str]:
    return list(dict.fromkeys(describe(task.start) for _, task in protocol.procedures if task.start))


def _design(protocol: Protocol) -> list[str]:
    groups, orders = protocol.groups, len(task_orders(protocol))
    design = [f"{protocol.participants} participants planned."]
    if len(groups) > 1:
        kind = "condition" if protocol.design == "between" else "group"
        design.append(f"Each is in one {kind}: {', '.join(groups)}; in random blocks of {block_size(protocol)}.")
        if (per_group := protocol.participants // len(groups)) >= 5:
            effect = detectable_effect(per_group)
            design.append(f"{per_group} in each detect a difference of d = {effect:.2f} with 80% power at p < 0.05.")
    for group, conditions in groups.items():
        if len(conditions) > 1:
            design.append(
                f"Everyone{f' in {group}' * (len(groups) > 1)} does the tasks in {' and '.join(conditions)}, "
                f"in one of the {len(condition_orders(protocol, group))} orders of a balanced Latin square."
            )
    for each in protocol.conditions:
        if protocol.is_guided(each.name):
            design.append(f"{each.name} has {'a walk-through of each task' if each.walkthrough else 'hints'}.")
    if orders > 1:
        design.append(f"Tasks come in the {orders} orders of a balanced Latin square.")
    return [*design, f"Seed: {protocol.seed}."]


def _task(task: Task, condition: Condition) -> str:
    facts: Iterable[str] = (
        f"in {condition.name}" if task.variants else "",
        "practice" if task.practice else "",
        f"behaviour: {task.behaviour}" if task.behaviour else "",
        f"at most {task.time_limit:g} s" if task.time_limit else "no time limit",
        f"succeeds on {describe_success(task)}" if task.has_success_rule else "",
    )
    return f"{task.name} ({'; '.join(filter(None, facts))}): {task.prompt} {task.question or ''}".rstrip()


def describe_success(task: Task) -> str:
    parts = (
        " or ".join([*task.success, *(f"the page {page}" for page in task.success_page)]),
        f"the content of {task.success_file.path}" if task.success_file else "",
        " or ".join(f"the answer “{answer}”" for answer in task.success_answer),
    )
    return ", with ".join(filter(None, parts))


def _bullet(text: str) -> str:
    paragraphs = [textwrap.fill(line, _WIDTH - 4, break_long_words=False) for line in text.splitlines()]
    return "  - " + textwrap.indent("\n".join(paragraphs), "    ").lstrip()


def write_sheet(study: Study, out: Path) -> None:
    write_text(out, ethics_sheet(study))

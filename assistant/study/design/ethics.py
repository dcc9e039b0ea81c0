"""Exactly what a protocol stores, in plain words: for the consent form, and as a sheet for an ethics board."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from statistics import NormalDist

from assistant.study.design.allocation import block_size, task_orders
from assistant.study.design.protocol import Protocol, Task
from assistant.study.folder import Study
from assistant.study.session.launcher import describe
from db.files import write_text

TRAINING_QUESTION = "My recordings may be used to train a model that guides other people"
SHARING_QUESTION = "My data may be passed on to other researchers, under my code"
_WIDTH = 80


def what_is_stored(protocol: Protocol) -> list[str]:
    places = ", ".join(protocol.applications)
    if protocol.sites:
        places += f" (in a browser, only on {', '.join(protocol.sites).replace('*', 'any site')})"
    form = "readable" if protocol.consent.readable_content else "only as keyed hashes, not as words"
    stored = [
        f"While a task runs, in {places}: each control clicked, shortcut pressed, field typed in, scroll and change "
        "of window, with its time. The names of the application's own commands are stored readable.",
        f"Names that may be content, such as links, list rows, tabs and window titles, are stored {form}.",
    ]
    if protocol.read_pages:
        stored.append("Numbers about each page, such as its length, scroll position and likeness to the page before.")
    if protocol.guidance:
        stored.append("Each hint that was shown, or would have been, and whether it was followed.")
    stored.append("How long each task took, how it ended, gaps in the recording, and the moderator's notes.")
    if protocol.attributes or protocol.task_items or protocol.closing_items:
        stored.append("Answers to the questions, any of which may be declined.")
    return [*stored, "A random code in place of a name, the condition, and the time and choices of this consent."]


NEVER_STORED = (
    "Typed text, passwords, the clipboard, pictures of the screen, the text of pages, pointer movements, "
    "anything in other applications, and anything before consent or between tasks."
)


def detectable_effect(per_group: int) -> float:
    """Cohen's d that two such groups detect with 80% power at 5%, two-sided (Guenther's 1981 approximation to t)."""
    level, power = NormalDist().inv_cdf(0.975), NormalDist().inv_cdf(0.8)
    return float((level + power) * (2 / (per_group - level**2 / 4)) ** 0.5)


def ethics_sheet(study: Study) -> str:
    protocol = study.protocol
    items = protocol.task_items + protocol.closing_items
    sections = {
        "Design": _design(protocol),
        "Consent, as the participant reads it": [
            protocol.consent.text,
            f"Kept: {protocol.consent.retention}",
            f"Contact: {protocol.consent.contact}",
            f"Asked separately, and off unless ticked: “{TRAINING_QUESTION}”; “{SHARING_QUESTION}”.",
        ],
        "Stored": what_is_stored(protocol),
        "Never stored": [NEVER_STORED],
        "Asked about the person": [
            f"{each.question or each.name} ({' / '.join(each.values)})" for each in protocol.attributes
        ],
        "Ratings": [f"{item.text} (1 {item.low} to {item.points} {item.high})" for item in items],
        "Tasks": [_task(task) for task in protocol.tasks],
        "Programs that are started": start_commands(protocol),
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


def start_commands(protocol: Protocol) -> list[str]:
    return list(dict.fromkeys(describe(task.start) for task in protocol.tasks if task.start))


def _design(protocol: Protocol) -> list[str]:
    conditions, orders = protocol.conditions, len(task_orders(protocol))
    design = [f"{protocol.participants} participants planned."]
    if len(conditions) > 1:
        names = ", ".join(each.name + (" (with hints)" if each.guidance else "") for each in conditions)
        design.append(f"Each is in one condition: {names}; in random blocks of {block_size(protocol)}.")
        if (per_group := protocol.participants // len(conditions)) >= 5:
            effect = detectable_effect(per_group)
            design.append(f"{per_group} in each detect a difference of d = {effect:.2f} with 80% power at p < 0.05.")
    if orders > 1:
        design.append(f"Tasks come in the {orders} orders of a balanced Latin square.")
    return [*design, f"Seed: {protocol.seed}."]


def _task(task: Task) -> str:
    facts: Iterable[str] = (
        "practice" if task.practice else "",
        f"behaviour: {task.behaviour}" if task.behaviour else "",
        f"at most {task.time_limit:g} s" if task.time_limit else "no time limit",
        f"succeeds on {' or '.join(task.success)}" if task.success else "",
    )
    return f"{task.name} ({'; '.join(filter(None, facts))}): {task.prompt}"


def _bullet(text: str) -> str:
    paragraphs = [textwrap.fill(line, _WIDTH - 4, break_long_words=False) for line in text.splitlines()]
    return "  - " + textwrap.indent("\n".join(paragraphs), "    ").lstrip()


def write_sheet(study: Study, out: Path) -> None:
    write_text(out, ethics_sheet(study))

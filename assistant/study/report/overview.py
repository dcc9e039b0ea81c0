"""The report's heading, its headline figures and its generated account of the method."""

import time
from collections import Counter
from importlib import metadata
from statistics import median

from assistant.study.analysis.results import Results, by_person, is_ending, success
from assistant.study.design.allocation import block_size, task_orders
from assistant.study.design.protocol import Protocol
from assistant.study.design.versions import frozen_versions, version_number
from assistant.study.folder import protocol_of
from assistant.study.report.cells import Row, mean_cell, rate_cell
from assistant.study.report.ratings import personal_scores
from assistant.study.session.enrolment import holds_slot
from db.words import counted, listed
from trainer.report.page import Block, Cell, Fact, Facts, Note, Paragraph, Table, decimal

_SOURCES = (
    "The person is the unit: someone's repeated attempts are first averaged into one figure. Intervals are 95%. Rates "
    "have adjusted-Wald intervals (Agresti and Coull, 1998), with the variance taken between people. Under 25 times "
    "are summed up by their geometric mean, and more by their median with an exact binomial interval (Sauro and "
    "Lewis, 2012). Lostness is Smith's (1996), with steps in place of screens; scrolling and changes of window are not "
    "steps. User types are the leaves of attribute-driven trees of sequence models (Antwarg, Rokach and Shapira, 2012)."
)
_FINDINGS = (
    "For the findings, each attempt was lined up with its task's way. Steps that replaced part of the way about as "
    "directly were an equal way, and no loss. Three clicks in a row on one control were repeated clicking. A pause "
    "over three times the person's median, and two seconds longer, was hesitation. A place is a finding if a kind of "
    "trouble was commoner there than at the other places (Fisher's exact test) or met over a third of people "
    "(binomial test), one-sided at 0.05 after Bonferroni's correction for all places, kinds and conditions. The "
    "places were picked for their high figures, so a new sample may well give lower ones."
)
_QUESTIONNAIRES = {
    "SEQ": "the Single Ease Question",
    "SUS": "the System Usability Scale",
    "NASA-TLX": "the NASA Task Load Index without weights",
    "UMUX-LITE": "UMUX-Lite",
}


def heading(results: Results) -> tuple[str, str]:
    if results.protocol is None:
        return "Tasks and paths", f"{counted(len(results.attempts), 'episode')} with a goal, imported or taught"
    started = [member.participant.consented_at for member in results.members if member.participant]
    days = dict.fromkeys(time.strftime("%Y-%m-%d", time.localtime(when)) for when in (min(started), max(started)))
    return results.protocol.name, f"{'Pilot' if results.are_pilots else 'Study'} report, {' to '.join(days)}"


def summary(results: Results) -> list[Block]:
    attempts = results.counted
    noun = "trial" if results.protocol else "attempt"
    size = f"{counted(len(attempts), noun)} of {counted(len(results.measured), 'task')}"
    facts = [Fact("Participants" if results.protocol else "People", f"{len(results.included):,}", size)]
    if shares := by_person(attempts, success):
        facts.append(_fact("Tasks succeeded", rate_cell(shares.values()), len(shares)))
    elif shares := by_person(attempts, results.arrived):
        facts.append(_fact("Usual end", rate_cell(shares.values()), len(shares)))
    for scale, scores in personal_scores(results, results.conditions):
        if scores and scale.name in ("SEQ", "SUS", "UMUX-Lite", "NASA-TLX"):
            cell = mean_cell(scores.values(), scale.lowest, scale.highest)
            facts.append(_fact(f"{scale.name}, {scale.lowest}–{scale.highest}", cell, len(scores)))
    if results.protocol is None:
        steps = median(by_person(attempts, lambda attempt: len(attempt.steps)).values())
        facts.append(Fact("Median steps", f"{round(steps, 1):g}", "in an attempt"))
    pooled = ", all conditions together" if len(results.conditions) > 1 else ""
    explanation = [Paragraph(f"From one figure a person{pooled}, with 95% intervals.")] if facts[1:] else []
    return [Facts(facts), *explanation, *map(Note, _cautions(results) if results.protocol else _unknowns(results))]


def _fact(label: str, cell: Cell, people: int) -> Fact:
    return Fact(label, cell.text, f"{cell.detail} n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{people:,}".strip())


def _unknowns(results: Results) -> list[str]:
    notes = []
    if unjudged := [task for task, own in results.measured.items() if not any(each.has_verdict for each in own)]:
        which = "these tasks" if len(unjudged) == len(results.measured) else listed(unjudged)
        notes.append(
            f"Nothing says who succeeded in {which}, so attempts are held against the usual path and its “usual end”, "
            "which need not be right. Import an outcome column, or name the right last steps with --endings."
        )
    for task, endings in results.endings.items():
        taken = {step for attempt in results.measured[task] for step in attempt.steps}
        if never := [each for each in endings if not any(is_ending(step, [each], results.key) for step in taken)]:
            notes.append(f"Nobody ever took “{listed(never)}”, a right ending of {task}. Is it spelt as in the log?")
    return notes


def method(results: Results) -> list[Block]:
    made = [Paragraph(_FINDINGS), Paragraph(f"{_SOURCES} Computed by Foretask {metadata.version('foretask')}.")]
    if results.protocol is None:
        rows: list[Row] = [[task, "; ".join(endings)] for task, endings in results.endings.items()]
        caption = "An attempt at these tasks succeeded if this was its last step."
        return [*made, *([Table(["Task", "Right ending"], rows, caption, 2)] if rows else [])]
    blocks: list[Block] = [Paragraph(_procedure(results, results.protocol)), *made]
    followers = Counter(
        results.records.protocols[member.participant.protocol_id].digest
        for member in results.members
        if member.participant
    )
    rows = [
        [
            version_number(stored),
            time.strftime("%Y-%m-%d", time.localtime(stored.frozen_at)),
            stored.digest[:16],
            (protocol_of(stored).amendments or ("As first frozen.",))[-1],
            followers[stored.digest],
        ]
        for stored in frozen_versions(results.records)
    ]
    if rows and not results.are_pilots:
        blocks.append(Table(["Version", "Frozen", "SHA-256", "Amendment", "Participants"], rows, "The protocol.", 4))
    return blocks


def _cautions(results: Results) -> list[str]:
    if results.are_pilots:
        return ["These are pilots. They are left out of the study's own report."]
    cautions = []
    trials = [
        each.trial for each in results.attempts if each.trial and not (each.is_practice or each.member.is_excluded)
    ]
    changes = {
        "overruled": sum(bool(trial.overruled_as) for trial in trials),
        "rescored": sum(trial.first_score is not None for trial in trials),
        "flagged": sum(bool(trial.flags) for trial in trials),
    }
    if any(changes.values()):
        counts = ", ".join(f"{count:,} {what}" for what, count in changes.items())
        cautions.append(f"Of {counted(len(trials), 'trial')}: {counts}. The reasons are under Participants.")
    versions = [version_number(stored) for stored in frozen_versions(results.records)]
    if len(set(versions)) < len(versions):
        cautions.append("Machines followed different protocols with no amendment to say why. See Method.")
    elif len(versions) > 1:
        cautions.append(f"The figures pool {len(versions)} versions of the protocol. The amendments are under Method.")
    slots = [each.slot for each in results.records.participants if holds_slot(each)]
    if repeats := len(slots) - len(set(slots)):
        cautions.append(
            f"{counted(repeats, 'participant')} got a slot that someone else holds, as when one folder is copied to "
            "two machines, so conditions and orders may be out of balance."
        )
    absent = {each.number for each in results.records.machines} - {
        each.machine for each in results.records.participants
    }
    if absent:
        cautions.append(f"This store holds nobody from machine {', '.join(map(str, sorted(absent)))}. Is a merge due?")
    return cautions


def _procedure(results: Results, protocol: Protocol) -> str:
    tasks = [task for task in protocol.tasks if not task.practice]
    orders = len(task_orders(protocol))
    sentences = [
        f"With consent, {counted(len(results.included), 'participant')} worked on {counted(len(tasks), 'task')} "
        f"in {', '.join(protocol.sites or protocol.applications)}"
        + (f", in the {orders} orders of a balanced Latin square (Williams, 1949)." if orders > 1 else ".")
    ]
    if len(tasks) < len(protocol.tasks):
        sentences.append("Practice came first and was not measured.")
    if len(protocol.groups) > 1:
        sentences.append(
            f"Each was allocated to one {'condition' if protocol.design == 'between' else 'group'} "
            f"({', '.join(protocol.groups)}) in permuted blocks of {block_size(protocol)}, with seed {protocol.seed}."
        )
    if protocol.design != "between":
        met = "; ".join(", ".join(names) for names in protocol.groups.values())
        orders_met = Counter(
            " then ".join(each.participant.condition_order) for each in results.included if each.participant
        )
        sentences.append(
            f"Each did every task in every condition{' of their group' * (protocol.design == 'mixed')} ({met}), in "
            f"these orders: {listed([f'{order} ({count})' for order, count in sorted(orders_met.items())])}."
        )
    if protocol.guidance:
        sentences.append(
            f"Hints came from a fixed model that was never told the task, at a confidence above "
            f"{decimal(protocol.guidance.threshold, 2)}."
        )
    sentences.append("A task ran from Start until it was seen to succeed, or until Done, Give up or its time limit.")
    if protocol.questionnaires:
        sentences.append(
            f"Participants were given: {', '.join(map(_QUESTIONNAIRES.__getitem__, protocol.questionnaires))}."
        )
    sentences.append("The tasks that dropouts finished are counted; faulty and excluded trials are not.")
    return " ".join(sentences)

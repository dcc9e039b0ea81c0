"""The report's heading, its headline figures and its generated account of the method."""

import time
from collections import Counter, defaultdict
from importlib import metadata
from statistics import fmean, median

from assistant.study.analysis import measures
from assistant.study.analysis.results import Results
from assistant.study.design.allocation import block_size, task_orders
from assistant.study.design.protocol import Protocol
from assistant.study.design.questionnaires import SEQ
from assistant.study.design.versions import frozen_versions, version_number
from assistant.study.folder import protocol_of
from assistant.study.report.cells import Row, places, span
from assistant.study.report.conditions import personal_success
from assistant.study.report.performance import given, lostness_values
from assistant.study.session.enrolment import holds_slot
from db.words import counted
from trainer.report.page import Block, Fact, Facts, Note, Paragraph, Table, decimal, percent

_SOURCES = (
    "Intervals are 95%. Rates have adjusted-Wald intervals (Agresti and Coull, 1998). Under 25 times are summed up "
    "by their geometric mean, and more by their median with an exact binomial interval (Sauro and Lewis, 2012). "
    "Lostness is Smith's (1996), with steps in place of screens; scrolling and changes of window are not steps. "
    "User types are the leaves of attribute-driven trees of sequence models (Antwarg, Rokach and Shapira, 2012)."
)


def heading(results: Results) -> tuple[str, str]:
    if results.protocol is None:
        return "Tasks and paths", f"{counted(len(results.attempts), 'episode')} with a goal, from outside a study"
    started = [member.participant.consented_at for member in results.members if member.participant]
    days = dict.fromkeys(time.strftime("%Y-%m-%d", time.localtime(when)) for when in (min(started), max(started)))
    return results.protocol.name, f"{'Pilot' if results.are_pilots else 'Study'} report, {' to '.join(days)}"


def summary(results: Results) -> list[Block]:
    attempts = [attempt for of_task in results.measured.values() for attempt in of_task]
    tasks = counted(len(results.measured), "task")
    if results.protocol is None:
        arrivals = [results.arrived(each) for each in attempts if results.can_arrive(each)]
        lost = [value > measures.LOST_ABOVE for value in lostness_values(results, attempts)]
        facts = [
            Fact("People", f"{len(results.members):,}", f"{counted(len(attempts), 'attempt')} at {tasks}"),
            Fact("Median steps", f"{median(len(each.steps) for each in attempts):g}", "in an attempt"),
            Fact("Usual end", percent(fmean(arrivals) if arrivals else None), "of attempts ended there"),
            Fact("Lost", percent(fmean(lost) if lost else None), "of those, by lostness"),
        ]
        unknown = (
            "These episodes do not say who succeeded or which way is right. Each is held against its task's commonest "
            "path to the commonest last step, the “usual end”, which need not be a success."
        )
        return [Facts(facts), Note(unknown)] if arrivals else [Facts(facts[:2])]
    ease: dict[str, list[float]] = defaultdict(list)
    for attempt in attempts:
        ease[attempt.member.person.code] += given(SEQ, [attempt])
    facts = [Fact("Participants", f"{len(results.included):,}", f"{counted(len(attempts), 'trial')} of {tasks}")]
    for label, values, lowest, highest, show in (
        ("Tasks succeeded", list(personal_success(results).values()), 0, 1, percent),
        ("Ease (SEQ, 1 to 7)", [fmean(own) for own in ease.values() if own], 1, SEQ.points, places(1)),
        ("SUS (0 to 100)", [sus for each in results.included if (sus := each.sus) is not None], 0, 100, places(1)),
    ):
        if values:
            interval = measures.mean(values).clipped(lowest, highest)
            detail = f"{span(interval, show)} n = {len(values)}".strip()
            facts.append(Fact(label, show(interval.value), detail))
    pooled = ", all conditions together" if len(results.conditions) > 1 else ""
    explanation = [Paragraph(f"Means of one figure a person{pooled}, with 95% t intervals.")] if facts[1:] else []
    return [Facts(facts), *explanation, *map(Note, _cautions(results))]


def method(results: Results) -> list[Block]:
    made = Paragraph(f"{_SOURCES} Computed by Foretask {metadata.version('foretask')}.")
    if results.protocol is None:
        return [made]
    blocks: list[Block] = [Paragraph(_procedure(results, results.protocol)), made]
    followers = Counter(
        results.records.protocols[member.participant.protocol_id].digest
        for member in results.members
        if member.participant
    )
    rows: list[Row] = [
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
    if len(protocol.conditions) > 1:
        names = ", ".join(each.name for each in protocol.conditions)
        sentences.append(
            f"Each was allocated to one condition ({names}) in permuted blocks of {block_size(protocol)}, "
            f"with seed {protocol.seed}."
        )
    if protocol.guidance:
        sentences.append(
            f"Hints came from a fixed model that was never told the task, at a confidence above "
            f"{decimal(protocol.guidance.threshold, 2)}."
        )
    sentences.append("A task ran from Start until its success action, Done, Give up or its time limit.")
    asked = {"SEQ": "the Single Ease Question after each task", "SUS": "the System Usability Scale at the end"}
    if protocol.questionnaires:
        sentences.append(f"Participants were given {' and '.join(asked[name] for name in protocol.questionnaires)}.")
    sentences.append("The tasks that dropouts finished are counted; faulty and excluded trials are not.")
    return " ".join(sentences)

"""How far a study has come."""

from typing import NamedTuple

from assistant.study.design.protocol import Condition, Protocol, Task
from assistant.study.folder import protocol_of
from db.queries.studies import Ending, Participant, Status, StudyRecords


class Flow(NamedTuple):
    """Of real participants. Those enrolled are split among the five counts that follow."""

    declined: int
    enrolled: int
    withdrawn: int
    excluded: int
    dropped_out: int
    unfinished: int
    finished: int
    pilots: int


class Standing(NamedTuple):
    code: str
    machine: int
    condition: str
    tasks: str
    status: str


class Assignment(NamedTuple):
    period: int
    condition: Condition
    task: Task


def assignments(protocol: Protocol, participant: Participant) -> list[Assignment]:
    """All that a participant is to do, in order. Practice comes in the first period only."""
    return [
        Assignment(period, protocol.condition(condition), task)
        for period, condition in enumerate(participant.condition_order, start=1)
        for task in (protocol.task(name, condition) for name in participant.task_order)
        if period == 1 or not task.practice
    ]


def flow(records: StudyRecords) -> Flow:
    real = [participant for participant in records.participants if not participant.is_pilot]
    statuses = [participant.status for participant in real if not participant.is_excluded]
    enrolled = max(len(real), sum(arrival.consented for arrival in records.arrivals))
    return Flow(
        declined=sum(not arrival.consented for arrival in records.arrivals),
        enrolled=enrolled,
        withdrawn=enrolled - len(real),
        excluded=len(real) - len(statuses),
        dropped_out=statuses.count(Status.DROPPED_OUT),
        unfinished=statuses.count(Status.UNFINISHED),
        finished=statuses.count(Status.FINISHED),
        pilots=len(records.participants) - len(real),
    )


def summary(records: StudyRecords, planned: int) -> str:
    counts = flow(records)
    others = {
        "unfinished": counts.unfinished,
        "dropped out": counts.dropped_out,
        "excluded": counts.excluded,
        "withdrew": counts.withdrawn,
        "declined": counts.declined,
        "piloted": counts.pilots,
    }
    parts = [f"{counts.finished} of {planned} finished", *(f"{n} {name}" for name, n in others.items() if n)]
    return ", ".join(parts)


def standing(records: StudyRecords, participant: Participant) -> Standing:
    protocol = protocol_of(records.protocols[participant.protocol_id])
    due = {(each.period, each.task.name) for each in assignments(protocol, participant) if not each.task.practice}
    done = {
        (trial.period, trial.task) for trial in records.trials[participant.id] if trial.ending != Ending.INTERRUPTED
    }
    status = "excluded" if participant.is_excluded else participant.status
    return Standing(
        records.people[participant.person_id].code,
        participant.machine,
        ", then ".join(participant.condition_order),
        f"{len(done & due)} of {len(due)}",
        f"pilot, {status}" if participant.is_pilot else status,
    )

"""What a trial counts as, whether a model may learn from it, and the moderator's marks that decide both."""

from dataclasses import replace
from enum import StrEnum

from assistant.errors import UserError
from assistant.study.design.protocol import Protocol, Task
from assistant.study.folder import Study, protocol_of
from db.queries.studies import Ending, Mark, Participant, Status, StudyRecords, Trial, read_study, save


class TrialOutcome(StrEnum):
    SUCCESS = "success"
    ASSISTED = "assisted"
    FAILURE = "failure"
    ABANDONED = "abandoned"
    TIMED_OUT = "timed out"
    RECORDED = "recorded"
    """Nothing says whether it went well: a behaviour task, or an episode from outside a study."""
    FAULT = "technical fault"
    EXCLUDED = "excluded"


UNMEASURED = frozenset({TrialOutcome.FAULT, TrialOutcome.EXCLUDED})
_WITHOUT_SUCCESS: dict[str, TrialOutcome] = {
    Ending.GAVE_UP: TrialOutcome.ABANDONED,
    Ending.TIMED_OUT: TrialOutcome.TIMED_OUT,
}


def outcome_of(trial: Trial, task: Task) -> TrialOutcome:
    if trial.mark == Mark.EXCLUDED:
        return TrialOutcome.EXCLUDED
    if trial.overruled_as:
        return TrialOutcome(trial.overruled_as)
    if trial.mark == Mark.FAULTY or trial.ending == Ending.INTERRUPTED:
        return TrialOutcome.FAULT
    if task.behaviour and not task.has_success_rule:
        return TrialOutcome.RECORDED
    if trial.succeeded:
        return TrialOutcome.ASSISTED if trial.mark == Mark.ASSISTED else TrialOutcome.SUCCESS
    return _WITHOUT_SUCCESS.get(trial.ending, TrialOutcome.FAILURE)


def is_trainable(protocol: Protocol, participant: Participant, trial: Trial) -> bool:
    """Whether the episode is a fit example. The person's own consent is kept apart, and the store obeys it."""
    task = protocol.task(trial.task, trial.condition)
    outcome = outcome_of(trial, task)
    if participant.is_pilot or participant.is_excluded or task.practice or outcome in UNMEASURED:
        return False
    if protocol.is_guided(trial.condition) and not protocol.training.guided:
        return False
    return bool(task.behaviour) or outcome is TrialOutcome.SUCCESS or protocol.training.failed


def find_participant(records: StudyRecords, code: str) -> Participant:
    for participant in records.participants:
        if records.people[participant.person_id].code.casefold() == code.strip().casefold():
            return participant
    raise UserError(f"Nobody in this study has the code {code}.")


def find_trial(records: StudyRecords, participant: Participant, task: str) -> Trial:
    """The latest, where a task was begun again."""
    for trial in reversed(records.trials[participant.id]):
        if trial.task.casefold() == task.strip().casefold():
            return trial
    raise UserError(f"{records.people[participant.person_id].code} has not begun a task “{task}”.")


def marked(trial: Trial, mark: Mark, reason: str) -> Trial:
    if mark and not reason.strip():
        raise UserError(f"Give the reason why the trial counts as {mark}.")
    return replace(trial, mark=mark, reason=reason.strip() if mark else "")


def excluded(participant: Participant, reason: str) -> Participant:
    if not reason.strip():
        raise UserError("Give the reason for excluding this participant.")
    return replace(participant, is_excluded=True, reason=reason.strip())


def dropped_out(participant: Participant, reason: str) -> Participant:
    if participant.status == Status.FINISHED:
        raise UserError("This participant finished. To leave them out, exclude them.")
    return replace(participant, status=Status.DROPPED_OUT, reason=reason.strip())


def reinstated(participant: Participant) -> Participant:
    """Undo an exclusion or, if there is none, a dropout, who can then resume."""
    if participant.status == Status.DROPPED_OUT and not participant.is_excluded:
        return replace(participant, status=Status.UNFINISHED, reason="")
    return replace(participant, is_excluded=False, reason="")


def save_changes(study: Study, changed: Participant | Trial) -> None:
    """Save a participant or a trial together with what it means for training."""
    with study.open_store() as store:
        records = read_study(store, study.protocol.name)
        owner = changed.id if isinstance(changed, Participant) else changed.participant_id
        participant = next((each for each in records.participants if each.id == owner), None)
        if participant is None:
            raise UserError("This participant has withdrawn meanwhile.")
        if isinstance(changed, Participant):
            participant, trials = changed, records.trials[owner]
        else:
            trials = [changed]
        protocol = protocol_of(records.protocols[participant.protocol_id])
        save(
            store, changed, trainable={trial.recording: is_trainable(protocol, participant, trial) for trial in trials}
        )

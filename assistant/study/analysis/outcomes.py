"""What a trial counts as, whether a model may learn from it, and the moderator's marks that decide both."""

from dataclasses import replace
from enum import StrEnum

from assistant.errors import UserError
from assistant.study.design.protocol import Protocol, Task
from assistant.study.folder import Study, protocol_of
from db.queries.studies import Ending, Mark, Participant, SessionNote, Status, StudyRecords, Trial, read_study, save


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
OVERRULINGS = (TrialOutcome.SUCCESS, TrialOutcome.FAILURE, TrialOutcome.ABANDONED, TrialOutcome.TIMED_OUT)
_WITHOUT_SUCCESS: dict[str, TrialOutcome] = {
    Ending.GAVE_UP: TrialOutcome.ABANDONED,
    Ending.TIMED_OUT: TrialOutcome.TIMED_OUT,
}


def outcome_of(trial: Trial, task: Task) -> TrialOutcome:
    if trial.mark == Mark.EXCLUDED:
        return TrialOutcome.EXCLUDED
    if trial.overruled_as:
        is_helped = trial.overruled_as == TrialOutcome.SUCCESS and trial.mark == Mark.ASSISTED
        return TrialOutcome.ASSISTED if is_helped else TrialOutcome(trial.overruled_as)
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


def find_trial(records: StudyRecords, participant: Participant, task: str, condition: str | None = None) -> Trial:
    """The latest, where a task was begun again."""
    code = records.people[participant.person_id].code
    trials = [trial for trial in records.trials[participant.id] if trial.task.casefold() == task.strip().casefold()]
    if condition:
        trials = [trial for trial in trials if trial.condition.casefold() == condition.strip().casefold()]
    if not trials:
        raise UserError(f"{code} has not begun a task “{task}”{f' in “{condition}”' if condition else ''}.")
    if len(conditions := dict.fromkeys(trial.condition for trial in trials)) > 1:
        raise UserError(f"{code} did “{task}” in {' and '.join(conditions)}. Name one with --condition.")
    return trials[-1]


def marked(trial: Trial, mark: Mark, reason: str) -> Trial:
    """A fault takes the place of an earlier overruling."""
    if mark and not reason.strip():
        raise UserError(f"Give the reason why the trial counts as {mark}.")
    if mark is Mark.FAULTY and trial.mark != mark:
        trial = overruled(trial, None, "")
    return replace(trial, mark=mark, reason=reason.strip() if mark else "")


def overruled(trial: Trial, outcome: TrialOutcome | None, reason: str) -> Trial:
    """The scored outcome is kept, and None goes back to it."""
    if outcome and not reason.strip():
        raise UserError(f"Give the reason why the trial counts as {outcome}.")
    return replace(trial, overruled_as=outcome or "", overruled_because=reason.strip() if outcome else "")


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


def save_changes(study: Study, changed: Participant | Trial | SessionNote) -> None:
    """Save a record together with what it means for training."""
    with study.open_store() as store:
        records = read_study(store, study.protocol.name)
        owner = changed.id if isinstance(changed, Participant) else changed.participant_id
        participant = next((each for each in records.participants if each.id == owner), None)
        if participant is None:
            raise UserError("This participant has withdrawn meanwhile.")
        if isinstance(changed, Participant):
            participant, trials = changed, records.trials[owner]
        else:
            trials = [changed] if isinstance(changed, Trial) else []
        protocol = protocol_of(records.protocols[participant.protocol_id])
        save(
            store, changed, trainable={trial.recording: is_trainable(protocol, participant, trial) for trial in trials}
        )

"""One participant's way through the tasks and questions: what is done, what comes next, and saving each part."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from assistant.engine.hints.feedback import Feedback
from assistant.engine.hints.library import Library
from assistant.engine.session import Session, Surroundings
from assistant.study.analysis.outcomes import is_trainable
from assistant.study.analysis.progress import Assignment, assignments
from assistant.study.design.protocol import FileCheck, Task
from assistant.study.design.questionnaires import Item
from assistant.study.folder import Study, protocol_of
from assistant.study.session.live_trial import LiveTrial
from db.queries.people import set_profile
from db.queries.studies import Answer, Ending, Flag, Participant, SessionNote, Status, Trial, read_study, save
from db.recovery.upkeep import keep_up
from trainer.runtime.model import Model

AT_THE_END = 0


class Questions(NamedTuple):
    """One page of them: about a trial, about a period, or AT_THE_END."""

    period: int
    trial_id: UUID | None
    items: tuple[Item, ...]


class ParticipantSession:
    def __init__(self, study: Study, surroundings: Surroundings, participant: Participant, model: Model | None) -> None:
        store = surroundings.store
        records = read_study(store, study.protocol.name)
        person = records.people[participant.person_id]
        self.participant, self.code = participant, person.code
        self.protocol = protocol_of(records.protocols[participant.protocol_id])
        self.assignments = assignments(self.protocol, participant)
        self.trials = list(records.trials[participant.id])
        self.needs_profile = bool(self.protocol.attributes) and not (person.profile or self.trials)
        self._store, self._surroundings, self._profile = store, surroundings, person.profile
        self._answered = {(answer.period, answer.trial_id) for answer in records.answers[participant.id]}
        self._library = Library(store.key, [model] if model and self.protocol.guidance else [])
        self._feedback = {condition: Feedback() for condition in participant.condition_order}

    @property
    def finished_trials(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.ending != Ending.INTERRUPTED]

    @property
    def next_assignment(self) -> Assignment | None:
        done = {(trial.period, trial.task) for trial in self.finished_trials}
        return next((each for each in self.assignments if (each.period, each.task.name) not in done), None)

    @property
    def next_task(self) -> Task | None:
        return self.next_assignment.task if self.next_assignment else None

    @property
    def open_questions(self) -> Questions | None:
        protocol, upcoming = self.protocol, self.next_assignment
        rated = (trial for trial in self.finished_trials if not protocol.task(trial.task).practice)
        pages = [Questions(trial.period, trial.id, protocol.task_items) for trial in rated]
        periods_over = upcoming.period - 1 if upcoming else len(self.participant.condition_order)
        pages += [Questions(period + 1, None, protocol.closing_items) for period in range(periods_over)]
        pages += [] if upcoming else [Questions(AT_THE_END, None, protocol.final_items)]
        return next((page for page in pages if page.items and (page.period, page.trial_id) not in self._answered), None)

    def give_profile(self, values: Mapping[str, str]) -> None:
        values = {
            each.name: each.checked(values[each.name]) for each in self.protocol.attributes if values.get(each.name)
        }
        set_profile(self._store, self.code, values)
        self._profile, self.needs_profile = values, False

    def begin_trial(self, is_file_right: Callable[[FileCheck], bool]) -> LiveTrial:
        assert self.next_assignment
        (period, condition, task), guidance = self.next_assignment, self.protocol.guidance
        session = Session(self._surroundings, self.code, "study", shows_hints=condition.guidance)
        session.coach.feedback = self._feedback[condition.name]
        if guidance:
            session.coach.threshold, session.coach.manners = guidance.threshold, guidance.manners
        session.coach.use(self._library, self._profile)
        if condition.walkthrough and task.label in self._library.goals:
            session.guidance.walk_through(task.label)
        is_retry = any((trial.period, trial.task) == (period, task.name) for trial in self.trials)
        record = Trial(
            person_id=self.participant.person_id,
            participant_id=self.participant.id,
            task=task.name,
            condition=condition.name,
            period=period,
            recording=session.writer.recording,
            started_at=session.clocks.wall(),
            flags=[str(Flag.RETRY)] if is_retry else [],
        )
        readable, has_pictures = self.protocol.consent.readable_content, self.participant.allows_pictures
        trial = LiveTrial(task, record, session, is_file_right, readable=readable, has_pictures=has_pictures)
        self.save_trial(record)
        return trial

    def save_trial(self, trial: Trial) -> None:
        save(self._store, trial, trainable={trial.recording: is_trainable(self.protocol, self.participant, trial)})
        self.trials = list(({known.id: known for known in self.trials} | {trial.id: trial}).values())

    def answer(self, values: Mapping[str, int | str | None]) -> None:
        """An item that is left out is stored as declined."""
        assert self.open_questions
        period, trial_id, items = self.open_questions
        answers = []
        for item in items:
            given = values.get(item.name)
            answers.append(
                Answer(
                    person_id=self.participant.person_id,
                    participant_id=self.participant.id,
                    trial_id=trial_id,
                    period=period,
                    item=item.name,
                    value=given if isinstance(given, int) else None,
                    text=given.strip() or None if isinstance(given, str) else None,
                )
            )
        save(self._store, *answers)
        self._answered.add((period, trial_id))

    def add_note(self, time: float, tag: str, text: str) -> None:
        """It belongs to the latest trial."""
        owner, trial_id = self.participant, self.trials[-1].id if self.trials else None
        note = SessionNote(
            person_id=owner.person_id, participant_id=owner.id, trial_id=trial_id, time=time, tag=tag, text=text
        )
        save(self._store, note)

    def leave(self, status: Status, reason: str = "") -> None:
        self.participant = replace(self.participant, status=status, reason=reason.strip())
        save(self._store, self.participant)
        keep_up(self._store, backs_up_now=True)

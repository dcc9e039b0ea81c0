"""One participant's way through the tasks and questions: what is done, what comes next, and saving each part."""

from collections.abc import Mapping
from dataclasses import replace

from assistant.engine.hints.feedback import Feedback
from assistant.engine.hints.library import Library
from assistant.engine.session import Session, Surroundings
from assistant.study.analysis.outcomes import is_trainable
from assistant.study.design.protocol import Task
from assistant.study.design.questionnaires import Item
from assistant.study.folder import Study, protocol_of
from assistant.study.session.live_trial import LiveTrial
from db.queries.people import set_profile
from db.queries.studies import Answer, Ending, Participant, Status, Trial, read_study, save
from db.upkeep import keep_up
from trainer.runtime.model import Model


class ParticipantSession:
    def __init__(self, study: Study, surroundings: Surroundings, participant: Participant, model: Model | None) -> None:
        store = surroundings.store
        records = read_study(store, study.protocol.name)
        person = records.people[participant.person_id]
        self.participant, self.code = participant, person.code
        self.protocol = protocol_of(records.protocols[participant.protocol_id])
        self.trials = list(records.trials[participant.id])
        self.needs_profile = bool(self.protocol.attributes) and not (person.profile or self.trials)
        self.is_guided = self.protocol.is_guided(participant.condition)
        self._store, self._surroundings, self._profile = store, surroundings, person.profile
        self._answered = {answer.trial_id for answer in records.answers[participant.id]}
        self._library = Library(store.key, [model] if model and self.protocol.guidance else [])
        self._feedback = Feedback()

    @property
    def finished_trials(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.ending != Ending.INTERRUPTED]

    @property
    def next_task(self) -> Task | None:
        done = {trial.task for trial in self.finished_trials}
        return next((self.protocol.task(name) for name in self.participant.task_order if name not in done), None)

    @property
    def unrated_trial(self) -> Trial | None:
        """The task just done, while the questions about it are open."""
        if self.protocol.task_items:
            for trial in self.finished_trials:
                if trial.id not in self._answered and not self.protocol.task(trial.task).practice:
                    return trial
        return None

    @property
    def open_items(self) -> tuple[Item, ...]:
        if self.unrated_trial:
            return self.protocol.task_items
        return () if self.next_task or None in self._answered else self.protocol.closing_items

    def give_profile(self, values: Mapping[str, str]) -> None:
        set_profile(self._store, self.code, values)
        self._profile, self.needs_profile = values, False

    def begin_trial(self) -> LiveTrial:
        task, guidance = self.next_task, self.protocol.guidance
        assert task is not None
        session = Session(self._surroundings, self.code, "study", shows_hints=self.is_guided)
        session.coach.feedback = self._feedback
        if guidance:
            session.coach.threshold, session.coach.manners = guidance.threshold, guidance.manners
        session.coach.use(self._library, self._profile)
        record = Trial(
            person_id=self.participant.person_id,
            participant_id=self.participant.id,
            task=task.name,
            condition=self.participant.condition,
            recording=session.writer.recording,
            started_at=session.clocks.wall(),
        )
        trial = LiveTrial(task, record, session)
        self.save_trial(record)
        return trial

    def save_trial(self, trial: Trial) -> None:
        save(self._store, trial, trainable={trial.recording: is_trainable(self.protocol, self.participant, trial)})
        self.trials = list(({known.id: known for known in self.trials} | {trial.id: trial}).values())

    def answer(self, values: Mapping[str, int | None]) -> None:
        """An item that is left out is stored as declined."""
        trial, participant = self.unrated_trial, self.participant
        trial_id = trial.id if trial else None
        answers = (
            Answer(
                person_id=participant.person_id,
                participant_id=participant.id,
                trial_id=trial_id,
                item=item.name,
                value=values.get(item.name),
            )
            for item in self.open_items
        )
        save(self._store, *answers)
        self._answered.add(trial_id)

    def leave(self, status: Status, reason: str = "") -> None:
        self.participant = replace(self.participant, status=status, reason=reason.strip())
        save(self._store, self.participant)
        keep_up(self._store, backs_up_now=True)

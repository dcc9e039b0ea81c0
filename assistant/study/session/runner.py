"""Takes one participant through a study, stage by stage. All that it knows is in the store, so it can resume."""

from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any

from assistant.capture.events import Capture, Event, EventKind, Health, Policy, Report
from assistant.engine.hints.hint import Hint
from assistant.engine.session import Clocks, Surroundings, is_hint_key
from assistant.errors import EXPECTED_ERRORS, UserError, explain
from assistant.jobs import Post
from assistant.study.analysis.outcomes import marked
from assistant.study.design.checking import load_model
from assistant.study.design.protocol import Protocol
from assistant.study.design.versions import check_against_frozen
from assistant.study.folder import Study
from assistant.study.session.enrolment import choose_slot, enrol, unfinished_here
from assistant.study.session.launcher import Launcher
from assistant.study.session.live_trial import LiveTrial
from assistant.study.session.participant_session import ParticipantSession
from db.errors import StoreError
from db.queries.studies import Arrival, Ending, Mark, Note, Status, Trial, read_study, save
from db.store import Store

_HEARD_ACTIONS = 30
_REAL_CLOCKS = Clocks()


class Stage(Enum):
    CHECK = auto()
    CONSENT = auto()
    PROFILE = auto()
    PROMPT = auto()
    TASK = auto()
    QUESTIONS = auto()
    FINISHED = auto()


class Runner:
    """Use it from one thread: hand it capture's reports there, and call `tick` about ten times a second.

    Capture listens during the check, and again from the first prompt; only between Start and a task's end is anything
    written.
    """

    def __init__(
        self,
        study: Study,
        store: Store,
        capture: Capture,
        *,
        pilot: bool = False,
        condition: str | None = None,
        clocks: Clocks = _REAL_CLOCKS,
        post: Post = lambda work: None,
    ) -> None:
        self.study, self.pilot = study, pilot
        self.stage = Stage.CHECK
        self.health = Health(listening=False)
        self.heard: deque[str] = deque(maxlen=_HEARD_ACTIONS)
        """The actions that the check saw; in memory only."""
        self.capture_works = False
        self.trial: LiveTrial | None = None
        self.changed: Callable[[], None] = lambda: None
        self.hint_key_pressed: Callable[[], None] = lambda: None
        self._store, self._capture, self._condition, self._clocks = store, capture, condition, clocks
        self._surroundings = Surroundings(store, capture, post, lambda topic: self.changed(), clocks)
        self._launcher, self._problem = Launcher(study.folder), store.notice
        self._model = load_model(study)
        unfinished = unfinished_here(study, read_study(store, study.protocol.name))
        self.session = ParticipantSession(study, self._surroundings, unfinished, self._model) if unfinished else None
        if not self.session:
            self._check_room()

    @property
    def protocol(self) -> Protocol:
        """Someone who resumes goes on with the version that they agreed to."""
        return self.session.protocol if self.session else self.study.protocol

    @property
    def policy(self) -> Policy:
        if self.stage in (Stage.CONSENT, Stage.PROFILE, Stage.FINISHED):
            return Policy()
        protocol = self.protocol
        site_map = str(self.study.folder / protocol.site_map) if protocol.site_map else ""
        return Policy(protocol.applications, protocol.sites, protocol.read_pages, site_map)

    @property
    def problem(self) -> str:
        writing = self.trial.session.writer.problem if self.trial else ""
        return writing or self._problem or self.health.problem

    @property
    def hint(self) -> Hint | None:
        """What the overlay shows: nothing in a condition without guidance, which only logs its hints."""
        return self.trial.guidance.hint if self.trial and self.seated.is_guided else None

    def observe(self, report: Report) -> None:
        if isinstance(report, Health):
            if self.trial and (not report.listening or report.dropped_events > self.health.dropped_events):
                self.trial.fault("Capture stopped listening." if not report.listening else "Capture lost events.")
            self.health = report
            self.changed()
        elif is_hint_key(report):
            self.hint_key_pressed()
        elif self.trial:
            self.trial.observe(report)
            self._follow_trial()
        elif self.stage is Stage.CHECK and isinstance(report, Event) and report.kind is not EventKind.PAGE:
            self.heard.append(report.action.canonical)
            self.capture_works |= report.kind is EventKind.CLICK
            self.changed()

    def tick(self) -> None:
        if self.trial:
            self.trial.tick()
            self._follow_trial()

    # The moderator's check

    def open_application(self) -> None:
        """Run the first start command, to have something to click in."""
        self._launch(next(task.start for task in self.protocol.tasks if task.start))
        self.changed()

    def begin(self) -> None:
        """Ask a new person for consent, or resume with the one who had not finished."""
        if not self.capture_works:
            raise UserError("Capture has not seen a click yet.")
        self.heard.clear()
        if self.session:
            self._go_on()
        else:
            self._enter(Stage.CONSENT)

    def replace_dropout(self, reason: str) -> None:
        """The one who had not finished is not coming back; the next person takes their slot."""
        if self.session:
            self.session.leave(Status.DROPPED_OUT, reason)
            self.session = None
        try:
            self._check_room()
        except UserError:
            self._enter(Stage.FINISHED)
            raise
        self.changed()

    # The participant's part

    def consent(self, *, may_train: bool, may_share: bool) -> None:
        study, store = self.study, self._store
        place = choose_slot(study, read_study(store, study.protocol.name), self.pilot, self._condition)
        participant = enrol(
            study, store, place, pilot=self.pilot, may_train=may_train, may_share=may_share, now=self._clocks.wall()
        )
        self.session = ParticipantSession(study, self._surroundings, participant, self._model)
        self._go_on()

    def decline(self) -> None:
        if not self.pilot:
            save(self._store, Arrival(study=self.protocol.name, consented=False))
        self._enter(Stage.FINISHED)

    def give_profile(self, values: Mapping[str, str]) -> None:
        self.seated.give_profile(values)
        self._go_on()

    def start_task(self) -> None:
        if not self.health.listening:
            raise UserError(self.health.problem or "Capture is still starting. Try again in a moment.")
        self.trial = self.seated.begin_trial()
        self._enter(Stage.TASK)

    def end_task(self, ending: Ending) -> None:
        if self.trial:
            self.trial.end(ending)
            self.changed()

    def answer(self, values: Mapping[str, int | None]) -> None:
        self.seated.answer(values)
        self._go_on()

    # The moderator's part

    @property
    def latest_trial(self) -> Trial | None:
        if self.trial:
            return self.trial.record
        return self.session.trials[-1] if self.session and self.session.trials else None

    def annotate(self, seen: Trial, mark: Mark, reason: str, note: str) -> None:
        """`seen` is the trial as the moderator saw it. It may have ended, or been found faulty, while they wrote."""
        live = self.trial if self.trial and self.trial.record.id == seen.id else None
        trial = live.record if live else next(each for each in self.seated.trials if each.id == seen.id)
        if (mark, reason) != (seen.mark, seen.reason):
            trial = marked(trial, mark, reason)
        if note.strip():
            owners: dict[str, Any] = {"person_id": trial.person_id, "participant_id": trial.participant_id}
            save(self._store, Note(**owners, trial_id=trial.id, time=self._clocks.wall(), text=note.strip()))
        if live:
            live.record = trial
        self.seated.save_trial(trial)

    def restart_task(self) -> None:
        """Abandon the trial under way, which then counts as a technical fault, and offer its task afresh."""
        self._close_trial()
        self._go_on()

    def drop_out(self, reason: str) -> None:
        self._close_trial()
        self.seated.leave(Status.DROPPED_OUT, reason)
        self._enter(Stage.FINISHED)

    def close(self) -> None:
        """Stop here. Someone who has not finished can resume."""
        try:
            self._close_trial()
        finally:
            self._launcher.close()

    @property
    def seated(self) -> ParticipantSession:
        if self.session is None:
            raise UserError("Nobody has agreed to take part yet.")
        return self.session

    def _check_room(self) -> None:
        if not self.pilot:
            check_against_frozen(self.study, self._store)
        choose_slot(self.study, read_study(self._store, self.protocol.name), self.pilot, self._condition)

    def _follow_trial(self) -> None:
        if self.trial and self.trial.has_settled:
            try:
                self._close_trial()
            except StoreError as error:
                # On a full disk the trial waits in memory, and the next tick tries again.
                self._problem = explain(error)
                self.changed()
            else:
                self._go_on()

    def _close_trial(self) -> None:
        if self.trial:
            self.seated.save_trial(self.trial.close(self.protocol.consent.readable_content))
            self.trial, self._problem = None, ""

    def _go_on(self) -> None:
        session = self.seated
        if session.needs_profile:
            self._enter(Stage.PROFILE)
        elif session.open_items:
            self._enter(Stage.QUESTIONS)
        elif session.next_task:
            self._launch(session.next_task.start)
            self._enter(Stage.PROMPT)
        else:
            session.leave(Status.FINISHED)
            self._enter(Stage.FINISHED)

    def _launch(self, command: tuple[str, ...]) -> None:
        self._problem = ""
        try:
            if command:
                self._launcher.start(command)
        except EXPECTED_ERRORS as error:
            self._problem = explain(error)

    def _enter(self, stage: Stage) -> None:
        before, self.stage = self.policy, stage
        if self.policy != before:
            self._capture.set_policy(self.policy)
        if stage is Stage.FINISHED:
            self._launcher.close()
        self.changed()

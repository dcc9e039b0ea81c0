"""Takes one participant through a study, stage by stage. All that it knows is in the store, so it can resume."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum, StrEnum, auto

from assistant.capture.actions import Role
from assistant.capture.events import Capture, Event, EventKind, Health, HotKey, PageReached, Policy, Report
from assistant.engine.hints.hint import Hint
from assistant.engine.session import Clocks, Surroundings, is_hint_key
from assistant.errors import EXPECTED_ERRORS, UserError, explain
from assistant.jobs import Post
from assistant.study.design.checking import load_model
from assistant.study.design.protocol import FileCheck, Protocol
from assistant.study.design.success import is_file_right
from assistant.study.design.versions import check_against_frozen
from assistant.study.folder import Study
from assistant.study.session.enrolment import choose_slot, enrol, unfinished_here
from assistant.study.session.launcher import Launcher
from assistant.study.session.live_trial import LiveTrial
from assistant.study.session.participant_session import ParticipantSession
from assistant.study.session.timeline import SYNC_TAG
from db.errors import StoreError
from db.queries.studies import Arrival, Ending, Flag, Status, Trial, read_study, save
from db.store import Store

_HEARD_ACTIONS = 30
_REAL_CLOCKS = Clocks()
_NOT_WORK = (Role.WINDOW, Role.SCROLL, Role.DOCUMENT, Role.UNKNOWN)
_CRASHED = "The application has stopped. Ask the moderator to begin this task again."


class SessionKey(StrEnum):
    """They work wherever the focus is, so they have modifiers that no application uses."""

    START = "Ctrl+Alt+Shift+S"
    DONE = "Ctrl+Alt+Shift+D"
    GIVE_UP = "Ctrl+Alt+Shift+G"
    MODERATOR = "Ctrl+Alt+Shift+M"


_SESSION_KEYS = tuple(map(str, SessionKey))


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
        study.require_tasks()
        self.study, self.pilot = study, pilot
        self.stage = Stage.CHECK
        self.health = Health(listening=False)
        self.heard: deque[str] = deque(maxlen=_HEARD_ACTIONS)
        """The actions that the check saw; in memory only."""
        self.capture_works = False
        self.trial: LiveTrial | None = None
        self.changed: Callable[[], None] = lambda: None
        self.hint_key_pressed: Callable[[], None] = lambda: None
        self.key_pressed: Callable[[SessionKey], None] = lambda key: None
        self._page: PageReached | None = None
        self._prompted_at, self._worked_early = 0.0, False
        self._moderated_since: float | None = None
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
        # Pictures begin at the prompt, so that the first step has one. Only those of a trial's steps are kept.
        pictures = self.stage in (Stage.PROMPT, Stage.TASK) and self.seated.participant.allows_pictures
        return Policy(
            protocol.applications,
            protocol.sites,
            protocol.read_pages,
            site_map,
            pictures=pictures,
            follows_pages=protocol.follows_pages,
            hot_keys=_SESSION_KEYS,
        )

    @property
    def problem(self) -> str:
        writing = self.trial.session.writer.problem if self.trial else ""
        return writing or self._problem or self.health.problem

    @property
    def hint(self) -> Hint | None:
        """What the overlay shows: nothing in a condition without guidance, which only logs its hints."""
        is_guided = self.trial and self.protocol.condition(self.trial.record.condition).guidance
        return self.trial.guidance.hint if self.trial and is_guided else None

    @property
    def walkthrough_hint(self) -> Hint | None:
        walkthrough = self.trial.guidance.walkthrough if self.trial and not self.trial.is_paused else None
        return walkthrough.hint if walkthrough else None

    def observe(self, report: Report) -> None:
        if isinstance(report, PageReached):
            self._page = report
        if isinstance(report, Health):
            if self.trial and (not report.listening or report.dropped_events > self.health.dropped_events):
                self.trial.fault("Capture stopped listening." if not report.listening else "Capture lost events.")
            self.health = report
            self.changed()
        elif is_hint_key(report):
            self.hint_key_pressed()
        elif isinstance(report, HotKey):
            self.key_pressed(SessionKey(report.name))
        elif isinstance(report, Event) and report.action.role is Role.SHORTCUT and report.action.name in _SESSION_KEYS:
            return
        elif self.trial:
            self.trial.observe(report)
            self._follow_trial()
        elif self.stage is Stage.CHECK and isinstance(report, Event) and report.kind is not EventKind.PAGE:
            self.heard.append(report.action.canonical)
            self.capture_works |= report.kind is EventKind.CLICK
            self.changed()
        elif self.stage is Stage.CHECK and isinstance(report, PageReached):
            self.heard.append(f"Page: {report.address}")
            self.changed()
        elif self.stage is Stage.PROMPT and isinstance(report, Event) and self._moderated_since is None:
            self._worked_early |= report.time > self._prompted_at and report.action.role not in _NOT_WORK

    def tick(self) -> None:
        if self.stage in (Stage.PROMPT, Stage.TASK) and self._launcher.has_crashed:
            self._note_crash()
        if self.trial:
            self.trial.tick()
            self._follow_trial()

    # The moderator's check

    def open_application(self) -> None:
        """Run the first start command, to have something to click in."""
        self._launch(*next((task.start, each.materials) for each, task in self.protocol.procedures if task.start))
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

    def consent(self, *, may_train: bool, may_share: bool, allows_pictures: bool = False) -> None:
        study, store = self.study, self._store
        place = choose_slot(study, read_study(store, study.protocol.name), self.pilot, self._condition)
        participant = enrol(
            study,
            store,
            place,
            pilot=self.pilot,
            may_train=may_train,
            may_share=may_share,
            now=self._clocks.wall(),
            allows_pictures=allows_pictures,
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
        self.trial = self.seated.begin_trial(self._is_file_right)
        if self._worked_early:
            self.trial.flag(Flag.EARLY_WORK)
        if self._page:
            self.trial.note_page(self._page)
        self._enter(Stage.TASK)

    def write_answer(self, text: str) -> None:
        """To the task's question, as it stands so far."""
        if self.trial and self.trial.task.question and not self.trial.has_ended:
            self.trial.record = replace(self.trial.record, answer=text.strip() or None)

    def end_task(self, ending: Ending) -> None:
        if self.trial:
            self.trial.end(ending)
            self.changed()

    def answer(self, values: Mapping[str, int | str | None]) -> None:
        self.seated.answer(values)
        self._go_on()

    # The moderator's part

    @property
    def latest_trial(self) -> Trial | None:
        if self.trial:
            return self.trial.record
        return self.session.trials[-1] if self.session and self.session.trials else None

    def take_screen(self) -> None:
        """Until `return_screen`, the task's clock stands still and nothing is recorded."""
        self._moderated_since = self._moderated_since or self._clocks.wall()
        if self.trial:
            self.trial.pause()
        self.changed()

    def return_screen(self) -> None:
        self._moderated_since = None
        if self.trial:
            self.trial.resume()
        self.changed()

    def add_note(self, tag: str, text: str) -> None:
        """At the moment when the moderator took the screen."""
        self.seated.add_note(self._moderated_since or self._clocks.wall(), tag, text.strip())

    def add_sync_mark(self) -> None:
        self.seated.add_note(self._clocks.wall(), SYNC_TAG, "")

    def change_trial(self, change: Callable[[Trial], Trial]) -> None:
        """Mark or overrule the latest trial."""
        if latest := self.latest_trial:
            self.seated.save_trial(changed := change(latest))
            if self.trial:
                self.trial.record = changed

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

    def _is_file_right(self, check: FileCheck) -> bool:
        workspace = self._launcher.workspace
        return workspace is not None and is_file_right(check, workspace, self.study.folder)

    def _note_crash(self) -> None:
        if self.trial and not self.trial.has_ended:
            self.trial.flag(Flag.APPLICATION_DIED)
            self.trial.fault("The application died.")
        if not self._problem:
            self._problem = _CRASHED
            self.changed()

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
            self.seated.save_trial(self.trial.close())
            self.trial, self._problem = None, ""

    def _go_on(self) -> None:
        session = self.seated
        if session.needs_profile:
            self._enter(Stage.PROFILE)
        elif session.open_questions:
            self._enter(Stage.QUESTIONS)
        elif upcoming := session.next_assignment:
            self._launch(upcoming.task.start, upcoming.condition.materials)
            self._prompted_at, self._worked_early = self._clocks.wall(), False
            self._enter(Stage.PROMPT)
        else:
            session.leave(Status.FINISHED)
            self._enter(Stage.FINISHED)

    def _launch(self, command: tuple[str, ...], materials: str | None) -> None:
        self._problem = ""
        try:
            if command:
                self._page = None
                self._launcher.start(command, materials)
        except EXPECTED_ERRORS as error:
            self._problem = explain(error)

    def _enter(self, stage: Stage) -> None:
        before, self.stage = self.policy, stage
        if self.policy != before:
            self._capture.set_policy(self.policy)
        if stage is Stage.FINISHED:
            self._launcher.close()
        self.changed()

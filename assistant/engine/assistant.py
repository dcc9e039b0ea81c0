"""The running assistant: what the tray and the windows show and command."""

import time
from collections.abc import Callable
from enum import StrEnum
from functools import partial

from assistant.capture.events import Capture, Event, Health, Report
from assistant.engine.deletion import Retention, erase_home
from assistant.engine.guides.team_watch import TeamWatch
from assistant.engine.hints.hint import HintOutcome
from assistant.engine.hints.library import Library
from assistant.engine.hints.library_files import LibraryFiles
from assistant.engine.learning.retraining import Retraining
from assistant.engine.session import Clocks, Surroundings, UserSession, is_hint_key
from assistant.engine.settings_file import SettingsFile
from assistant.engine.switch import Switch
from assistant.engine.tasks import Edit
from assistant.engine.teaching import Teaching
from assistant.engine.topics import Listeners, Topic
from assistant.errors import explain
from assistant.home import Home
from assistant.jobs import Post, start_thread
from assistant.settings import Settings
from db.queries.people import profile_of
from db.store import Store
from trainer.runtime.episodes import Profile


class State(StrEnum):
    OFF = "off"
    RECORDING = "recording"
    PAUSED = "paused"
    TEACHING = "teaching"
    TRAINING = "training"
    PROBLEM = "problem"


class Assistant(Listeners):
    """Use it from one thread, and call `tick` about twice a second.

    `post` must run a function on that thread, and may be called from any other.
    """

    def __init__(
        self,
        home: Home,
        capture: Capture,
        post: Post,
        wall_clock: Callable[[], float] = time.time,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__()
        self.home, self.capture, self.post = home.create(), capture, post
        self._clocks = Clocks(wall_clock, clock)
        self.health = Health(listening=False)
        self.latest_event: Event | None = None
        """In memory only: its name may be content that the store does not hold."""
        self.front_app = ""
        """The recorded application or site that was used last."""
        self.field_state = State.OFF
        """That of a joined field study, which records by itself."""
        self._is_erasing = self._is_closed = False
        self._failure = ""
        self._settings_file = SettingsFile(home.settings, self._apply_settings)
        self.update_settings = self._settings_file.update
        self.switch = Switch(capture, self._settings_file, wall_clock, self._apply_settings)
        self.store = Store.open(home.store)
        self.training = Retraining(home, self.store, post, clock, self._on_training)
        self._retention = Retention(self.store, clock, lambda: post(self.catch_up))
        self._library_files = LibraryFiles(home, self.store, post)
        self.team = TeamWatch(home, self.store, post, clock, self._on_team_news)
        self._take_session()
        capture.start(self.switch.policy, lambda report: post(lambda: self._on_report(report)))
        self._apply_settings()
        self.catch_up()

    def close(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        self.capture.stop()
        self.training.cancel()
        self._leave_session()
        self.store.close()

    # What there is to show

    @property
    def settings(self) -> Settings:
        return self._settings_file.settings

    @property
    def problem(self) -> str:
        """Why recording has stopped although it should run; empty if it has not."""
        deaf = self.switch.is_open and not self.health.listening
        stopped = self._failure or self._settings_file.problem
        return stopped or self._session.writer.problem or (self.health.problem if deaf else "")

    @property
    def state(self) -> State:
        if self.problem:
            return State.PROBLEM
        if not (self.settings.consented and self.settings.apps):
            return State.OFF
        if not self.switch.is_open:
            return State.PAUSED
        if self.teaching.name:
            return State.TEACHING
        return State.TRAINING if self.training.running else State.RECORDING

    @property
    def shown_state(self) -> State:
        """For an icon, which must show recording whoever it is for."""
        own = self.state
        return (
            self.field_state
            if own is State.OFF or (own is State.PROBLEM and self.field_state is State.RECORDING)
            else own
        )

    @property
    def library(self) -> Library:
        return self.guidance.coach.library

    @property
    def is_reloading(self) -> bool:
        return self._library_files.is_opening

    @property
    def profile(self) -> Profile:
        return self.guidance.coach.profile

    # Changes

    def set_profile(self, values: Profile) -> None:
        self._session.set_profile(values)
        self.notify(Topic.SETTINGS)

    def apply(self, edit: Edit, done: Callable[[str], object]) -> None:
        """Change the store on another thread, and learn from it. `done` hears what went wrong, or "", on this one."""

        def change() -> None:
            self.flush()
            edit.change(self.store)

        def finish(problem: str) -> None:
            if not (self._is_closed or self._is_erasing):
                self.reload()
                if edit.outdates_model:
                    self.retrain()
            done(problem)

        if edit.outdates_model:
            self.training.cancel()  # It has read what is about to change.
        start_thread(change, self.post, lambda _: finish(""), finish, must_finish=True)

    def erase_everything(self, done: Callable[[str], None] = lambda problem: None) -> None:
        """Back to the first run. Returns at once; `done` hears what went wrong, or "", on this thread."""

        def begin_again(problem: str) -> None:
            self._settings_file.read()
            try:
                self._take_session()
            except Exception as error:
                problem = self._failure = f"{explain(error)} Start Foretask again."
            else:
                self._is_erasing = False
                if is_study_paused:  # The pause was in the settings, and a joined study outlasts them.
                    self.switch.pause()
                self.switch.unsuspend()
            for topic in (Topic.STATE, Topic.LIBRARY, Topic.HINT, Topic.EVENT):
                self.notify(topic)
            done(problem)

        is_study_paused = self.settings.paused and self.home.membership.exists()
        self._is_erasing = True
        self.switch.suspend()
        self.training.cancel()
        self._leave_session()
        self.latest_event, self.front_app = None, ""
        erase = partial(erase_home, self.home, self.store)
        start_thread(erase, self.post, lambda _: begin_again(""), begin_again, must_finish=True)

    # Training

    def flush(self) -> None:
        """Make all that was recorded so far visible to readers of the store. It may wait: use another thread."""
        self._session.writer.flush()

    def retrain(self) -> None:
        """Call after any change to the examples. A training that is under way starts again."""
        if not self._is_erasing:
            self.training.start(self._session.writer)

    def catch_up(self) -> None:
        """Train if the store holds something that has not been learned."""
        if not self._is_closed and self.training.is_behind():
            self.retrain()

    def reload(self) -> None:
        """Open the models and guides again, after a file or a step's wording changed. LIBRARY says when."""
        self._session.read_again()
        self._library_files.open_later(self.profile, self._use_library)

    def tick(self) -> None:
        if self._is_erasing:
            return
        self._settings_file.refresh()
        if not self.training.running and self._library_files.model_has_changed():
            self.reload()
            self.catch_up()
        if self.training.is_due and not self.teaching.name:
            self.retrain()
        self.teaching.tick()
        self._session.tick()
        if self._settings_file.problem:
            return
        if self.settings.consented:
            self._retention.tick(self.settings.keep_days, self._clocks.wall())
        self.switch.tick()
        self.team.tick(self.settings)

    # The work behind it

    def _take_session(self) -> None:
        surroundings = Surroundings(self.store, self.capture, self.post, self.notify, self._clocks)
        library = self._library_files.open_now(profile_of(self.store, self.settings.person))
        self._session = UserSession(surroundings, self.settings.person, self.home, library)
        self.teaching = Teaching(
            self._session, self._settings_file, self._why_not_teach, self._apply_settings, self.retrain
        )
        self.guidance, self.behaviour = self._session.guidance, self._session.behaviour

    def _leave_session(self) -> None:
        self.teaching.name = None
        self._library_files.cancel()
        self._session.close()

    def _use_library(self, library: Library) -> None:
        self.guidance.use(library, self.profile)
        self.notify(Topic.LIBRARY)

    def _apply_settings(self) -> None:
        settings = self.settings
        if settings.person != self._session.person and not self._is_erasing:
            self._leave_session()
            previous = self.teaching
            self._take_session()
            previous.discard()
            self.notify(Topic.HINT)
        coach, policy = self._session.coach, self.switch.policy
        if pause := self.switch.apply(self.teaching.is_showing_task, self.teaching.takes_pictures):
            self._session.recorder.record(pause)
        if settings.snoozed_until:
            self.guidance.dismiss(HintOutcome.SNOOZED)
        if self.switch.policy != policy:
            self._session.interrupt()
        coach.threshold, coach.manners = settings.threshold, settings.manners
        self.guidance.silence(settings.snoozed_until is not None)
        self.notify(Topic.STATE)
        self.notify(Topic.SETTINGS)

    def _why_not_teach(self) -> str:
        return self.problem or _WHY_NOT_TEACH.get(self.state, "")

    def _on_report(self, report: Report) -> None:
        if self._is_closed:
            return
        self._settings_file.refresh()
        if isinstance(report, Health):
            self.health = report
            self.notify(Topic.STATE)
        elif not self.switch.is_open:
            # It was already on its way when recording stopped.
            return
        elif isinstance(report, Event) and is_hint_key(report):
            self.front_app = report.action.app
            self.notify(Topic.HINT_KEY)
        else:
            self._session.observe(report)
            self.teaching.observe(report)
            if isinstance(report, Event):
                self.latest_event, self.front_app = report, report.action.app
                self.training.count_event()
                self.notify(Topic.EVENT)

    def _on_team_news(self, has_new_guides: bool) -> None:
        if not (self._is_erasing or self._is_closed):
            if has_new_guides:
                self.reload()
                self.catch_up()
            self.notify(Topic.TEAM)

    def _on_training(self) -> None:
        if not (self.training.running or self._is_erasing or self._is_closed):
            self.reload()
        self.notify(Topic.TRAINING)
        self.notify(Topic.STATE)


_WHY_NOT_TEACH = {
    State.OFF: "Choose the applications that Foretask may record first.",
    State.PAUSED: "Recording is paused. Resume it to teach a task.",
    State.TEACHING: "Finish or discard the task that you are teaching first.",
}

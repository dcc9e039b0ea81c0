"""One person's time at the desk: their recording, their profile and feedback, and the guidance that they get."""

from collections.abc import Callable

from assistant.capture.events import Gap, GapReason, Report
from assistant.engine.behaviour.live import LiveBehaviour
from assistant.engine.hints.coach import Coach
from assistant.engine.hints.feedback import Feedback
from assistant.engine.hints.guidance import Guidance
from assistant.engine.hints.hint import HintLog
from assistant.engine.hints.library import Library
from assistant.engine.recorder import Recorder
from assistant.engine.topics import Topic
from assistant.home import Home
from assistant.settings import Settings
from db.queries.hints import read_feedback
from db.queries.people import profile_of
from db.store import Store
from db.writer import Writer
from trainer.runtime.episodes import Profile


class UserSession:
    """Nothing here but `close` waits for the store's write lock, which a deletion may hold for many seconds."""

    def __init__(
        self,
        home: Home,
        store: Store,
        settings: Settings,
        library: Library,
        notify: Callable[[Topic], None],
        post: Callable[[Callable[[], None]], None],
        wall_clock: Callable[[], float],
        clock: Callable[[], float],
    ) -> None:
        self.person = settings.person
        self._store, self._notify, self._post, self._wall_clock = store, notify, post, wall_clock
        self._is_closed = False
        self.writer = Writer(store, self.person, on_problem=lambda _: post(lambda: notify(Topic.STATE)))
        self.recorder = Recorder(self.writer)
        profile, log = profile_of(store, self.person), HintLog(self.writer, clock=wall_clock)
        self.coach = Coach(library, profile, settings.threshold, settings.manners, clock, self._read_feedback(), log)
        self.guidance = Guidance(self.coach, lambda: notify(Topic.HINT))
        self.behaviour = LiveBehaviour(home.behaviour_model)

    def close(self) -> None:
        self._is_closed = True
        self.coach.restart()
        self.guidance.end_walkthrough()
        self.writer.close()

    def observe(self, report: Report, is_teaching: bool) -> None:
        # Recorded first, so that a hint's place in the recording is after the action that raised it.
        self.recorder.record(report)
        if not is_teaching:
            self.guidance.observe(report)
        self.behaviour.observe(report)

    def interrupt(self) -> None:
        """What is recorded has changed, so nothing is known of the task or the behaviour."""
        now = self._wall_clock()
        self.coach.restart()
        self.behaviour.observe(Gap(GapReason.PAUSE, now, now))

    def tick(self) -> None:
        before = self.behaviour.current
        self.behaviour.tick(self._wall_clock())
        current = self.behaviour.current
        self.coach.reading_closely, self.coach.wandering = current.is_reading_closely, current.is_wandering
        if current != before:
            self._notify(Topic.BEHAVIOUR)
        self.guidance.tick()

    def set_profile(self, values: Profile) -> None:
        self.writer.profile(values)
        self.guidance.use(self.coach.library, {name: value for name, value in values.items() if value})

    def read_again(self) -> None:
        """Follow a renamed task or a removed attribute, as soon as the store has this session's own changes."""
        if self._is_closed:
            return
        if self.writer.has_waiting_notes:
            self.writer.when_stored(lambda: self._post(self.read_again))
            return
        self.coach.feedback = self._read_feedback()
        if (profile := profile_of(self._store, self.person)) != self.coach.profile:
            self.guidance.use(self.coach.library, profile)

    def _read_feedback(self) -> Feedback:
        return Feedback(read_feedback(self._store, self.person), self.writer.manners)

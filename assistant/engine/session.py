"""The one way from capture's reports to the store and the coach: for the tray, `foretask record` and studies."""

import time
from collections.abc import Callable
from typing import NamedTuple

from assistant.capture.actions import Role
from assistant.capture.events import Capture, Event, Gap, GapReason, Report
from assistant.engine.behaviour.live import LiveBehaviour
from assistant.engine.hints.coach import Coach
from assistant.engine.hints.feedback import Feedback
from assistant.engine.hints.guidance import Guidance
from assistant.engine.hints.hint import HintLog
from assistant.engine.hints.library import Library
from assistant.engine.recorder import Recorder
from assistant.engine.topics import Topic
from assistant.home import Home
from assistant.jobs import Post
from assistant.settings import HintPolicy
from db.queries.hints import read_feedback
from db.queries.people import profile_of
from db.schema import Source
from db.store import Store
from db.writer import Writer
from trainer.runtime.episodes import Profile

HINT_KEY = "Ctrl+Alt+H"


class Clocks(NamedTuple):
    wall: Callable[[], float] = time.time
    steady: Callable[[], float] = time.monotonic


class Surroundings(NamedTuple):
    """What a session works with. `notify` is called on the session's thread."""

    store: Store
    capture: Capture
    post: Post
    notify: Callable[[Topic], None]
    clocks: Clocks = Clocks()


def is_hint_key(report: Report) -> bool:
    return isinstance(report, Event) and (report.action.role, report.action.name) == (Role.SHORTCUT, HINT_KEY)


class Session:
    """One person's recording, and the guidance that follows it. Use it from one thread.

    It gives no hints until `guidance.use` has a library and `coach.threshold` is set. Nothing here but `close` waits
    for the store's write lock, which a deletion may hold for many seconds.
    """

    def __init__(
        self, surroundings: Surroundings, person: str, source: str = Source.PASSIVE, shows_hints: bool = True
    ) -> None:
        self.store, self.capture, self.post, self.notify, self.clocks = surroundings
        self.person = person
        self.is_guiding = True
        """False while reports are only recorded, as in teaching."""
        self.writer = Writer(self.store, person, source, lambda _: self.post(lambda: self.notify(Topic.STATE)))
        self.recorder = Recorder(self.writer)
        log = HintLog(self.writer, shown=shows_hints, clock=self.clocks.wall)
        self.coach = Coach(Library(self.store.key), {}, 1.0, HintPolicy(), self.clocks.steady, log=log)
        self.guidance = Guidance(self.coach, lambda: self.notify(Topic.HINT), self.capture, self.post)

    def observe(self, report: Report) -> None:
        # Recorded first, so that a hint's place in the recording is after the action that raised it.
        self.recorder.record(report)
        if self.is_guiding:
            self.guidance.observe(report)

    def tick(self) -> None:
        if self.is_guiding:
            self.guidance.tick()

    def close(self) -> None:
        """Store what is left. If `writer.problem` says that this failed, it may be called again."""
        self.coach.restart()
        self.guidance.end_walkthrough()
        self.writer.close()


class UserSession(Session):
    """The tray's session: it also tracks behaviour, and keeps the person's profile and feedback in the store."""

    def __init__(self, surroundings: Surroundings, person: str, home: Home, library: Library) -> None:
        super().__init__(surroundings, person)
        self._is_closed = False
        self.coach.feedback = self._read_feedback()
        self.coach.use(library, profile_of(self.store, person))
        self.behaviour = LiveBehaviour(home.behaviour_model)

    def close(self) -> None:
        self._is_closed = True
        super().close()

    def observe(self, report: Report) -> None:
        super().observe(report)
        self.behaviour.observe(report)

    def interrupt(self) -> None:
        """What is recorded has changed, so nothing is known of the task or the behaviour."""
        now = self.clocks.wall()
        self.coach.restart()
        self.behaviour.observe(Gap(GapReason.PAUSE, now, now))

    def tick(self) -> None:
        before = self.behaviour.current
        self.behaviour.tick(self.clocks.wall())
        current = self.behaviour.current
        self.coach.reading_closely, self.coach.wandering = current.is_reading_closely, current.is_wandering
        if current != before:
            self.notify(Topic.BEHAVIOUR)
        super().tick()

    def set_profile(self, values: Profile) -> None:
        self.writer.profile(values)
        self.guidance.use(self.coach.library, {name: value for name, value in values.items() if value})

    def read_again(self) -> None:
        """Follow a renamed task or a removed attribute, as soon as the store has this session's own changes."""
        if self._is_closed:
            return
        if self.writer.has_waiting_notes:
            self.writer.when_stored(lambda: self.post(self.read_again))
            return
        self.coach.feedback = self._read_feedback()
        if (profile := profile_of(self.store, self.person)) != self.coach.profile:
            self.guidance.use(self.coach.library, profile)

    def _read_feedback(self) -> Feedback:
        return Feedback(read_feedback(self.store, self.person), self.writer.manners)

"""Teaching: recording what a person does as an example of a task, or as a stretch of a named behaviour."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Obstacle, Picture, Report, Unheard
from assistant.engine.hints.step import Step, join_steps
from assistant.engine.learning.any_row import forms_of
from assistant.engine.session import Session
from assistant.engine.settings_file import SettingsFile
from assistant.engine.tasks import task_name
from assistant.engine.topics import Topic
from assistant.errors import UserError
from db.queries.goals import goal_name

Receiver = Callable[[Sequence[Event], Sequence[Picture]], object]
"""Takes steps that were shown for a procedure under review."""

_PICTURE_SECONDS = 2.0
"""How long after its step a picture may still come."""
_SETTING_FOR = {Obstacle.APP_NOT_CHOSEN: "apps", Obstacle.SITE_NOT_CHOSEN: "sites"}


class _Awaited(NamedTuple):
    step_time: float
    until: float


class Teaching:
    """Lasts as long as its session. Hints are off while it is under way.

    `refusal` says why teaching cannot begin now, or "". `changed` is called when it begins and ends.
    """

    def __init__(
        self,
        session: Session,
        settings: SettingsFile,
        refusal: Callable[[], str],
        changed: Callable[[], None],
        retrain: Callable[[], None],
    ) -> None:
        self._session, self._settings, self._refusal = session, settings, refusal
        self._changed, self._retrain = changed, retrain
        self.name: str | None = None
        """The task being shown; None while nothing is taught."""
        self.is_exercise = False
        """Whether `name` is a behaviour and not a task."""
        self.obstacle: Unheard | None = None
        """Why the person's latest click could not be recorded."""
        self._previous: list[Event] = []
        """The example before this one, for as long as the person may still be getting back to its start."""
        self._has_new_examples = self._with_pictures = False
        self.taught = ""
        """The task of the latest new examples."""
        self.receiver: Receiver | None = None
        self._last_picture: _Awaited | None = None
        """Of the finished example's last step, while it may still come."""
        self._step_heard_at = 0.0
        self._finished: list[Event] | None = None
        """The steps that there were when Finish was pressed."""

    @property
    def takes_pictures(self) -> bool:
        return self.is_showing_task and self._with_pictures

    @property
    def is_finishing(self) -> bool:
        """Finish was pressed, and teaching goes on only until the last step's picture has come."""
        return self._finished is not None

    @property
    def is_showing_task(self) -> bool:
        return self.name is not None and not self.is_exercise

    @property
    def steps(self) -> tuple[Step, ...]:
        """Of the example under way, as hints would ask for them."""
        return _as_steps(self._session.recorder.episode_steps[self._way_back() :])

    @property
    def has_latest_picture(self) -> bool:
        """A step's picture comes a moment after the step, or not at all."""
        recorder = self._session.recorder
        return any(each.time == step.time for step in recorder.episode_steps[-1:] for each in recorder.episode_pictures)

    @property
    def awaited_step(self) -> Step | None:
        """Between two examples, the step with which the last one began."""
        if not self._previous or self.steps:
            return None
        return join_steps(Step(label := _likeness(each), Action.parse(label), each.clues) for each in self._previous)[0]

    @property
    def can_allow(self) -> bool:
        """Whether `allow` would remove the obstacle."""
        return self.obstacle is not None and self.obstacle.obstacle in _SETTING_FOR

    def start(
        self, name: str, is_exercise: bool = False, pictures: bool = False, receiver: Receiver | None = None
    ) -> None:
        """With a `receiver`, what is shown goes to it and makes no example."""
        name = goal_name(" ".join(name.split()))
        if refusal := self._refusal():
            raise UserError(refusal)
        self._session.guidance.end_walkthrough()
        self.is_exercise, self._with_pictures, self.receiver = is_exercise, pictures, receiver
        self._begin_example()
        self._set_name(name if is_exercise else task_name(self._session.store, name))

    def start_here(self) -> None:
        """Forget the steps so far: the example begins with the next one, whatever that is."""
        if self.name is not None:
            self._begin_example()
            self._session.notify(Topic.STATE)

    def observe(self, report: Report) -> None:
        if isinstance(report, Unheard) and self.is_showing_task:
            self.obstacle = report
            self._session.notify(Topic.STATE)
        elif isinstance(report, Picture):
            if self._last_picture and report.time == self._last_picture.step_time:
                self._last_picture = None
            self.tick()
            self._session.notify(Topic.STATE)
        elif isinstance(report, Event) and report.kind not in (EventKind.PAGE, EventKind.WINDOW):
            self.obstacle, self._step_heard_at = None, self._session.clocks.steady()

    def tick(self) -> None:
        """End a teaching that was finished, unless its last picture may still come."""
        is_awaiting = self._last_picture and self._session.clocks.steady() < self._last_picture.until
        if self._finished is not None and not is_awaiting:
            if self.receiver:
                self.receiver(self._finished, self._session.recorder.episode_pictures)
            self.discard()

    def allow(self) -> None:
        """Choose the application or site that could not be recorded."""
        if (obstacle := self.obstacle) and (setting := _SETTING_FOR.get(obstacle.obstacle)):
            self._settings.update(**{setting: (*getattr(self._settings.settings, setting), obstacle.name)})
            self.obstacle = None
            self._session.notify(Topic.STATE)

    def finish(self, repeat: bool = False) -> None:
        """Keep the example. With `repeat` another follows, and training waits for the last."""
        session, skip = self._session, self._way_back()
        example = session.recorder.episode_steps[skip:]
        if self.name is None or self.is_finishing:
            return
        if example and self.takes_pictures and not self.has_latest_picture:
            self._last_picture = _Awaited(example[-1].time, self._step_heard_at + _PICTURE_SECONDS)
        if self.is_exercise:
            session.recorder.end_behaviour(self.name)
        elif example and not self.receiver:
            session.recorder.end_episode(self.name, skip=skip)
            session.writer.when_stored(lambda: session.post(lambda: session.notify(Topic.LIBRARY)))
            self._has_new_examples, self.taught = True, self.name
        elif not example and (repeat or not self._has_new_examples):
            raise UserError(f"No step was recorded yet. {self._why_no_step()}")
        if repeat and not self.receiver:
            self._begin_example(example)
        else:
            self._finished = example
            self.tick()
        session.notify(Topic.STATE)

    def discard(self) -> None:
        """End teaching without the example under way. Those that were finished before it are learned."""
        self._session.recorder.discard_episode()
        self._previous, self.obstacle, self.receiver = [], None, None
        self._finished = self._last_picture = None
        self._set_name(None)
        if self._has_new_examples:
            self._has_new_examples = False
            self._retrain()
            self._session.notify(Topic.TAUGHT)

    def _begin_example(self, previous: Sequence[Event] = ()) -> None:
        self._session.recorder.begin_episode(keeps_unnamed=not self.is_exercise)
        self._previous, self.obstacle = [] if self.is_exercise else list(previous), None

    def _way_back(self) -> int:
        return way_back(self._previous, self._session.recorder.episode_steps) if self._previous else 0

    def _why_no_step(self) -> str:
        if self.obstacle:
            return self.obstacle.message
        if self._previous:
            return "To begin in another way than last time, press Start here first."
        return f"Do the task in {' or '.join(self._settings.settings.apps)}, then finish."

    def _set_name(self, name: str | None) -> None:
        if name != self.name:
            self.name = name
            self._session.is_guiding = name is None
            self._session.coach.restart()
            self._session.guidance.tick()
            self._changed()
        self._session.notify(Topic.STATE)


def way_back(previous: Sequence[Event], events: Sequence[Event]) -> int:
    """How many of the events only lead from the end of the previous example to the start of this one.

    The example starts at the latest repeat of the previous one's first step that leaves the two most alike. If it
    begins in another way, it starts one action before the first that they share, or as many before as the previous
    one began with unnamed steps: those may be named this time.
    """
    before, now = [_likeness(event) for event in previous], [_likeness(event) for event in events]

    def shared(start: int) -> int:
        return sum(block.size for block in SequenceMatcher(None, before, now[start:], False).get_matching_blocks())

    opening = before[: len(_as_steps(previous)[0].lead_in) + 1]
    starts = [at for at, action in enumerate(now) if action in opening]
    if shared(0) >= max(min(2, len(before) - 1), 1):
        unnamed = len(list(takewhile(lambda event: event.action.role is Role.UNKNOWN, previous)))
        starts.append(max(next(at for at, action in enumerate(now) if action in before) - max(unnamed, 1), 0))
    return max(starts, key=lambda at: (shared(at), at), default=len(events))


def _likeness(event: Event) -> str:
    """The action without what differs from one example to the next: the record, and an unnamed step's number."""
    action = event.action
    if action.role is Role.UNKNOWN:
        return replace(action, name="").canonical
    is_record = event.clues.is_record if event.clues else action.role in (Role.ROW, Role.CELL)
    return forms_of(action)[:2][-1].canonical if is_record else action.canonical


def _as_steps(events: Sequence[Event]) -> tuple[Step, ...]:
    return join_steps(Step(event.action.canonical, event.action, event.clues) for event in events)

"""Hands what capture reports to the store, and marks stretches of it as episodes."""

from collections.abc import Iterable
from uuid import UUID

from assistant.capture.actions import Action
from assistant.capture.events import Event, EventKind, Gap, Report
from db.writer import NewEvent, Writer

NOT_ACTIONS = frozenset({EventKind.UNKNOWN, EventKind.PAGE})


class Recorder:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._episode: list[tuple[int, Event]] | None = None

    def record(self, report: Report) -> None:
        if isinstance(report, Gap):
            self.writer.gap(report.reason, report.start, report.end)
        elif isinstance(report, Event):
            action, family = report.action, report.action.family
            sequence = self.writer.add(
                NewEvent(
                    time=report.time,
                    kind=report.kind,
                    app=action.app,
                    name=action.canonical,
                    is_content=action.is_content,
                    family=family.canonical if family else None,
                    numbers=report.numbers,
                )
            )
            if self._episode is not None:
                self._episode.append((sequence, report))

    def begin_episode(self) -> None:
        self._episode = []

    def discard_episode(self) -> None:
        """The events stay as unlabelled history, their content as unreadable as it was written."""
        self._episode = None

    @property
    def episode_actions(self) -> list[Action]:
        return [event.action for _, event in self._steps() if event.kind not in NOT_ACTIONS]

    def end_episode(
        self, goal: str, source: str = "taught", *, readable: bool = True, trainable: bool = True
    ) -> UUID | None:
        """Label what was recorded since `begin_episode`. None if that was nothing."""
        steps = self._steps() if source == "taught" else self._episode
        self._episode = None
        if not steps:
            return None
        names = _content_names(event for _, event in steps) if readable else set()
        return self.writer.episode(goal, steps[0][0], steps[-1][0], source=source, readable=names, trainable=trainable)

    def end_behaviour(self, name: str) -> UUID | None:
        """Label the same stretch with a behaviour, which makes no task and leaves its content unreadable."""
        return self.end_episode(name, "behaviour", readable=False, trainable=False)

    def _steps(self) -> list[tuple[int, Event]]:
        """The episode without the window changes at its ends, which come from teaching and not from the task."""
        events = self._episode or []
        kept = [i for i, (_, event) in enumerate(events) if event.kind not in NOT_ACTIONS | {EventKind.WINDOW}]
        return events[kept[0] : kept[-1] + 1] if kept else []


def _content_names(events: Iterable[Event]) -> set[str]:
    content = [event.action for event in events if event.action.is_content and event.kind not in NOT_ACTIONS]
    return {form.canonical for action in content for form in (action, action.family) if form}

"""Hands what capture reports to the store, and marks stretches of it as episodes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from assistant.capture.actions import Role
from assistant.capture.clues import Clues
from assistant.capture.events import Event, EventKind, Gap, Picture, Report
from assistant.engine.hints.step import TaughtControl, is_moving_about, telling_aliases
from db.writer import NewEvent, Writer

NOT_ACTIONS = frozenset({EventKind.UNKNOWN, EventKind.PAGE})
MOST_PICTURES = 300
"""In one episode. They wait in memory until it is kept."""


class Recorder:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._episode: list[tuple[int, Event]] | None = None
        self._pictures: dict[int, Picture] = {}
        self._keeps_unnamed = False
        self._unpictured: dict[float, int] = {}
        """By time, the steps of the example just ended whose pictures may still come."""

    def record(self, report: Report) -> None:
        if isinstance(report, Gap):
            self.writer.gap(report.reason, report.start, report.end)
        elif isinstance(report, Picture) and report.time in self._unpictured:
            self.writer.picture(self._unpictured.pop(report.time), report.png, report.control)
        elif isinstance(report, Picture) and len(self._pictures) < MOST_PICTURES:
            for sequence, event in self._episode or ():
                if event.time == report.time and event.kind is not EventKind.WINDOW:
                    self._pictures[sequence] = report
        elif isinstance(report, Event):
            event = self._as_step(report) if report.kind is EventKind.UNKNOWN and self._keeps_unnamed else report
            action, family = event.action, event.action.family
            sequence = self.writer.add(
                NewEvent(
                    time=event.time,
                    kind=event.kind,
                    app=action.app,
                    name=action.canonical,
                    is_content=action.is_content,
                    family=family.canonical if family and action.role is not Role.UNKNOWN else None,
                    numbers=event.numbers,
                )
            )
            if self._episode is not None:
                self._episode.append((sequence, event))

    def begin_episode(self, keeps_unnamed: bool = False) -> None:
        """With `keeps_unnamed`, a click that capture cannot name is a step too, for the author to describe."""
        self._episode, self._pictures, self._keeps_unnamed = [], {}, keeps_unnamed

    def discard_episode(self) -> None:
        """The events stay as unlabelled history, their content as unreadable as it was written."""
        self._episode, self._pictures, self._keeps_unnamed = None, {}, False
        self._unpictured = {}

    @property
    def episode_steps(self) -> list[Event]:
        """The episode's actions, without scrolling and switching windows."""
        return [self._episode[at][1] for at in _steps_among(self._episode)] if self._episode else []

    @property
    def episode_pictures(self) -> list[Picture]:
        return list(self._pictures.values())

    def end_episode(
        self, goal: str, source: str = "taught", *, readable: bool = True, trainable: bool = True, skip: int = 0
    ) -> UUID | None:
        """Label what was recorded since `begin_episode`. None if that was nothing.

        A taught one runs from its first step to its last, after the `skip` steps that only led to its start.
        """
        events, pictures = self._episode or [], self._pictures
        self.discard_episode()
        if source == "taught":
            steps = _steps_among(events)[skip:]
            events = events[steps[0] : steps[-1] + 1] if steps else []
        if not events:
            return None
        names = _content_names(event for _, event in events) if readable else set()
        clues = {number: notes for number, event in events if readable and (notes := _notes_on(event)) is not None}
        if source == "taught":
            kept = set(_steps_among(events))
            replaced = (number for at, (number, event) in enumerate(events) if _is_step(event) and at not in kept)
            clues |= {number: {"undone": True} for number in replaced}
            if (first := events[0])[0] in clues and first[1].address:
                clues[first[0]]["address"] = first[1].address
        episode = self.writer.episode(goal, events[0][0], events[-1][0], source, names, trainable, clues)
        for sequence, event in events:
            if picture := pictures.get(sequence):
                self.writer.picture(sequence, picture.png, picture.control)
            elif source == "taught" and _is_step(event) and len(pictures) < MOST_PICTURES:
                self._unpictured[event.time] = sequence
        return episode

    def end_behaviour(self, name: str) -> UUID | None:
        """Label the same stretch with a behaviour, which makes no task and leaves its content unreadable."""
        return self.end_episode(name, "behaviour", readable=False, trainable=False)

    def _as_step(self, click: Event) -> Event:
        """Unnamed steps are numbered, so that each can have its own words."""
        earlier = sum(step.action.role is Role.UNKNOWN and not step.replaces_last for step in self.episode_steps)
        number = earlier if click.replaces_last and earlier else earlier + 1
        return replace(click, kind=EventKind.CLICK, action=replace(click.action, name=str(number)))


def _is_step(event: Event) -> bool:
    return event.kind not in NOT_ACTIONS and not is_moving_about(event.action)


def _steps_among(events: Sequence[tuple[int, Event]]) -> list[int]:
    """Their indices, without what capture took back: a row that the keys passed over, or a state that it misread."""
    steps: list[int] = []
    for at, (_, event) in enumerate(events):
        if _is_step(event):
            last = events[steps[-1]][1].action if steps and event.replaces_last else None
            if last and (last.value or last.control != event.action.control):
                steps.pop()
            steps.append(at)
    return steps


def _notes_on(event: Event) -> dict[str, Any] | None:
    if not (_is_step(event) and (event.clues or event.aliases)):
        return None
    notes = TaughtControl(event.clues or Clues(), tuple(alias.canonical for alias in telling_aliases(event))).to_json()
    return notes | ({"legacy": event.legacy.canonical} if event.legacy else {})


def _content_names(events: Iterable[Event]) -> set[str]:
    content = [event.action for event in events if event.action.is_content and event.kind not in NOT_ACTIONS]
    return {form.canonical for action in content for form in (action, action.family) if form}

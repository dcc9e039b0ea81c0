"""Replays a task's shortest path through the coach that a participant would have, to see whether a hint comes."""

from collections.abc import Iterator
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind
from assistant.engine.hints.coach import Coach
from assistant.engine.hints.library import Library
from assistant.study.design.protocol import HintSettings, Protocol, Task
from trainer.runtime.episodes import Profile

_CONTENT = (Role.ROW, Role.CELL, Role.LINK, Role.TAB)
_KINDS = {Role.SHORTCUT: EventKind.SHORTCUT, Role.TYPING: EventKind.TYPING}


def user_types(protocol: Protocol) -> Iterator[dict[str, str]]:
    """Someone who declines every question, and someone for each single answer."""
    yield {}
    for attribute in protocol.attributes:
        yield from ({attribute.name: value} for value in attribute.values)


def gets_hint(task: Task, library: Library, settings: HintSettings, profile: Profile) -> bool:
    """Whether someone who takes the path, and hesitates after each step, is hinted this task before its last."""
    now = 0.0
    coach = Coach(library, profile, settings.threshold, settings.manners, lambda: now)
    for action in filter(None, map(Action.parse, task.shortest_path[:-1])):
        marked = replace(action, is_content=action.role in _CONTENT)
        coach.observe(Event(now, _KINDS.get(action.role, EventKind.CLICK), marked))
        now += settings.manners.hesitation_seconds + 1
        coach.tick()
        if coach.hint and coach.hint.goal == task.label:
            return True
    return False

"""How the engine tells its front ends that something changed."""

import logging
from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto

_log = logging.getLogger(__name__)


class Topic(Enum):
    STATE = auto()
    """The state, capture health, a problem, or the task being taught."""
    SETTINGS = auto()
    """The settings or the profile."""
    EVENT = auto()
    """An event was recorded, and the beliefs moved."""
    HINT = auto()
    """The hint, the walk-through or a mute."""
    TRAINING = auto()
    LIBRARY = auto()
    """The tasks, their examples or the models."""
    TAUGHT = auto()
    """Teaching has ended with new examples of `Teaching.taught`, which are there to be reviewed."""
    TEAM = auto()
    """What the team's folder offers."""
    BEHAVIOUR = auto()
    HINT_KEY = auto()
    """The person pressed the shortcut that asks for the hint in an ordinary window, or else for the search."""


class Listeners:
    def __init__(self) -> None:
        self._callbacks: defaultdict[Topic, list[Callable[[], object]]] = defaultdict(list)

    def subscribe(self, topic: Topic, callback: Callable[[], object]) -> Callable[[], None]:
        """Returns the function that unsubscribes."""
        self._callbacks[topic].append(callback)
        return lambda: self._callbacks[topic].remove(callback)

    def notify(self, topic: Topic) -> None:
        for callback in list(self._callbacks[topic]):
            try:
                callback()
            except Exception:
                # A broken view must not stop recording.
                _log.exception("A listener of %s failed", topic.name)

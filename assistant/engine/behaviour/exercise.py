"""Four short tasks, each inducing one behaviour, from which a person gets a behaviour model of their own."""

from pathlib import Path
from typing import NamedTuple

from assistant.capture.events import Event
from assistant.engine.behaviour.frames import Frame, FrameMaker
from db.store import Store

TASK_SECONDS = 150
FRAME_SECONDS = 20
"""Ten frames of a minute would be too few to learn from."""


class ExerciseTask(NamedTuple):
    behaviour: str
    title: str
    instruction: str


TASKS = (
    ExerciseTask(
        "scanning",
        "Get an overview",
        "Pick one broad subject and find out what the site has on it. Open many of its pages and read none in full.",
    ),
    ExerciseTask(
        "exploring",
        "Read closely",
        "Choose one long page that interests you. Read it well enough to explain it to someone afterwards.",
    ),
    ExerciseTask(
        "searching",
        "Find particular facts",
        "Think of an exact fact that you do not know, such as a date or a price, and find it as fast as you can."
        " Then find another.",
    ),
    ExerciseTask(
        "wandering", "Browse freely", "Look for nothing. Follow whatever catches your eye, from subject to subject."
    ),
)


class TaskClock:
    """Runs only while a page is being measured, so that a finished task always has frames."""

    def __init__(self) -> None:
        self.seconds = 0
        self.is_finished = False
        self._maker = FrameMaker(1, self._count)

    def observe(self, event: Event) -> None:
        """Only an event finishes a task, because a labelled stretch ends with its last event."""
        self._maker.add(event.time, event.kind, event.numbers)
        self.is_finished = self.seconds >= TASK_SECONDS

    def tick(self, now: float) -> None:
        self._maker.advance(now)

    def _count(self, _: Frame) -> None:
        self.seconds += 1


def train_own_model(store: Store, model: Path, person: str) -> None:
    """Learn from all of a person's exercises. Run it as a job."""
    from assistant.engine.behaviour.training import train_from_store
    from trainer.behaviour.options import Options

    train_from_store(store, model, Options(), FRAME_SECONDS, person)

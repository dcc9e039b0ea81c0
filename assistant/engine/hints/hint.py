"""One piece of guidance, what can become of it, and its record in the store."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from assistant.engine.hints.library import Library, Step
from db.writer import Writer
from trainer.runtime.stream.route import Advice

_MOST_ALTERNATIVES = 3


class Reason(StrEnum):
    LEARNING = "learning"
    HESITATION = "hesitation"
    ASTRAY = "astray"
    ASKED = "asked"


_EXPLANATIONS = {
    Reason.LEARNING: "Your last steps match this task.",
    Reason.HESITATION: "You paused partway through this task.",
    Reason.ASTRAY: "Your last step left the usual way.",
    Reason.ASKED: "You asked to be walked through this task.",
}


class HintOutcome(StrEnum):
    FOLLOWED = "followed"
    PRESUMED = "presumed"
    """A click that capture could not name was taken for the last step."""
    IGNORED = "ignored"
    OPENED = "opened"
    """In the walk-through window."""
    SKIPPED = "skipped"
    REJECTED = "rejected"
    SNOOZED = "snoozed"
    MUTED = "muted"


@dataclass(frozen=True, slots=True)
class Hint:
    goal: str
    confidence: float
    reason: Reason
    steps: tuple[Step, ...]
    """The next step, then its alternatives when it is unsure."""
    done: int
    remaining: int
    tip: str = ""

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.reason]

    @property
    def progress(self) -> str:
        return f"Step {self.done + 1} of {self.done + max(self.remaining, 1)}"

    @property
    def instructions(self) -> str:
        return ", or ".join([self.steps[0].text, *(step.clause for step in self.steps[1:])])

    @property
    def spoken(self) -> str:
        return f"{self.goal}. {self.progress}: {self.instructions}. {self.explanation}"


def compose_hint(library: Library, goal: str, confidence: float, reason: Reason, advice: Advice) -> Hint:
    steps = tuple(library.step(goal, step.action) for step in advice.steps[:_MOST_ALTERNATIVES])
    quicker = ", then ".join(library.step(goal, token).clause for token in advice.shorter)
    return Hint(goal, confidence, reason, steps, advice.done, advice.remaining, quicker and f"Quicker: {quicker}")


class HintLog:
    def __init__(self, writer: Writer, *, shown: bool = True, clock: Callable[[], float] = time.time) -> None:
        """`shown` is false in a study's control arm, which logs the hints that it would have given."""
        self._writer = writer
        self._shown = shown
        self._clock = clock
        self._open: UUID | None = None

    def opened(self, hint: Hint) -> None:
        step = hint.steps[0].token
        self._open = self._writer.hint(self._clock(), hint.goal, step, hint.confidence, hint.reason, self._shown)

    def closed(self, outcome: HintOutcome) -> None:
        if self._open:
            self._writer.hint_outcome(self._open, outcome)

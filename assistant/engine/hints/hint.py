"""One piece of guidance, what can become of it, and its record in the store."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from uuid import UUID

from assistant.capture.actions import Role
from assistant.capture.events import Location, Sight
from assistant.engine.hints.phrases import named_target, place_of
from assistant.engine.hints.step import Step
from db.writer import Writer

_SCROLLING = {Sight.ABOVE: "up", Sight.BELOW: "down"}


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
    SATISFIED = "satisfied"
    """The screen showed that the step needed no doing."""
    IGNORED = "ignored"
    OPENED = "opened"
    """In the walk-through window."""
    SKIPPED = "skipped"
    REJECTED = "rejected"
    SNOOZED = "snoozed"
    MUTED = "muted"


@dataclass(frozen=True, slots=True)
class Cue:
    """What to ask of the person now."""

    steps: tuple[Step, ...]
    """The next step, then its alternatives when it is unsure."""
    done: int
    remaining: int
    location: Location = Location()  # noqa: RUF009 (it is frozen)
    is_missing: bool = False
    """The control has stayed out of sight for longer than anything takes to open."""
    correction: str = ""
    """What is wrong with the last choice."""
    quicker: tuple[Step, ...] = ()
    """What others do in place of a longer stretch that is still ahead."""
    changes_app: bool = False
    """The step is in another application or site than the person's latest action."""
    changes: int = 0
    """Rises when the place may have changed though the step has not, as when its drop-down is opened."""
    typing: Step | None = None
    """The step before, while the person may still be typing for it: it is done at the first key, or sooner."""


@dataclass(frozen=True, slots=True)
class Hint:
    goal: str
    confidence: float
    reason: Reason
    cue: Cue
    is_away: bool = False
    """Whether an application that is not recorded is in front."""

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.cue.steps

    @property
    def instruction(self) -> str:
        """The next thing to do: the step itself, or what brings its control into view."""
        step, sight = self.steps[0], self.cue.location.sight
        if step.action and sight in _SCROLLING:
            return f"Scroll {_SCROLLING[sight]} to {named_target(step.action, step.clues)}"
        return f"Switch to {step.action.app}" if step.action and self._is_elsewhere else step.text

    @property
    def note(self) -> str:
        """Why there is no ring, or what follows the instruction; often nothing."""
        step, sight = self.steps[0], self.cue.location.sight
        if self.instruction != step.text:
            return f"Then: {step.text}" if step.words or self._is_elsewhere else ""
        if sight is Sight.AMBIGUOUS:
            return "There are several of these. Use the one that you need."
        if step.action and self.cue.changes_app and not step.has_place:
            return f"In {step.action.app}"
        if step.action is None or not self.cue.is_missing:
            return "Replace the text that is there." if step.overwrites else ""
        return (
            "Close the menu or window that covers it." if sight is Sight.COVERED else f"Look in {place_of(step.action)}"
        )

    @property
    def typing_note(self) -> str:
        """The author's word on what is being typed, which must outlast the first key."""
        step = self.cue.typing
        written = " ".join(filter(None, (step.note, step.warning))) if step else ""
        if step and step.role is Role.FIELD:  # No key is heard in a password field.
            return f"First {step.clause}. {written}".rstrip()
        return written and f"While you type: {written}"

    @property
    def tip(self) -> str:
        quicker = ", then ".join(step.clause for step in self.cue.quicker)
        return quicker and f"Quicker: {quicker}"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.reason]

    @property
    def progress(self) -> str:
        return f"Step {self.cue.done + 1} of {self.cue.done + self.cue.remaining}"

    @property
    def instructions(self) -> str:
        choices = ", or ".join([self.instruction, *(step.clause for step in self.steps[1:])])
        return f"{self.cue.correction} {choices}".lstrip()

    @property
    def spoken(self) -> str:
        return f"{self.goal}. {self.progress}: {self.instructions}. {self.explanation}"

    @property
    def _is_elsewhere(self) -> bool:
        sight = self.cue.location.sight
        if self.cue.changes_app and sight in (Sight.COVERED, Sight.ELSEWHERE):
            return True
        return (self.is_away and sight is not Sight.SHOWING) or (self.cue.is_missing and sight is Sight.ELSEWHERE)


class HintLog:
    def __init__(self, writer: Writer, *, shown: bool = True, clock: Callable[[], float] = time.time) -> None:
        """`shown` is false in a study's control arm, which logs the hints that it would have given."""
        self._writer = writer
        self._shown = shown
        self._clock = clock
        self._open: UUID | None = None

    def opened(self, hint: Hint, step: Step) -> None:
        self._open = self._writer.hint(self._clock(), hint.goal, step.token, hint.confidence, hint.reason, self._shown)

    def closed(self, outcome: HintOutcome) -> None:
        if self._open:
            self._writer.hint_outcome(self._open, outcome)

"""What is remembered about one person and each task: how well they know it, and what they said of its hints."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

_MODEL_WEIGHT = 2
"""How many of the person's own verdicts the model's confidence is worth."""


@dataclass(frozen=True, slots=True)
class TaskFeedback:
    fluent_runs: int = 0
    muted: bool = False
    rejections: Mapping[str, int] = field(default_factory=dict)
    """By the token of the action after which "Not this" was said, or after which the person went another way."""


class Feedback:
    def __init__(
        self,
        stored: Mapping[str, Mapping[str, Any]] | None = None,
        save: Callable[[str, dict[str, Any]], None] | None = None,
    ) -> None:
        self._feedback = {goal: TaskFeedback(**values) for goal, values in (stored or {}).items()}
        self._save = save

    def __getitem__(self, goal: str) -> TaskFeedback:
        return self._feedback.get(goal) or TaskFeedback()

    @property
    def muted_goals(self) -> list[str]:
        return [goal for goal, habit in self._feedback.items() if habit.muted]

    @property
    def silenced_goals(self) -> list[str]:
        """Those that were muted or rejected."""
        return [goal for goal, habit in self._feedback.items() if habit.muted or habit.rejections]

    def discounted(self, goal: str, token: str, confidence: float) -> float:
        """The chance of being right, given how often this goal was rejected after this action."""
        return confidence * _MODEL_WEIGHT / (_MODEL_WEIGHT + self[goal].rejections.get(token, 0))

    def set_muted(self, goal: str, muted: bool) -> None:
        self._change(goal, muted=muted)

    def reject(self, goal: str, token: str) -> None:
        rejections = self[goal].rejections
        self._change(goal, rejections={**rejections, token: rejections.get(token, 0) + 1})

    def forgive(self, goal: str, tokens: Iterable[str]) -> None:
        """Take back one rejection after each of these actions: the goal was right there after all."""
        right = set(tokens)
        counts = {token: count - (token in right) for token, count in self[goal].rejections.items()}
        self._change(goal, rejections={token: count for token, count in counts.items() if count})

    def unsilence(self, goal: str) -> None:
        self._change(goal, muted=False, rejections={})

    def add_fluent_run(self, goal: str) -> None:
        self._change(goal, fluent_runs=self[goal].fluent_runs + 1)

    def _change(self, goal: str, **changes: Any) -> None:
        habit = replace(self[goal], **changes)
        if habit != self[goal]:
            self._feedback[goal] = habit
            if self._save:
                self._save(goal, asdict(habit))

"""The outcome of an evaluation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from trainer.evaluation.answers import THRESHOLDS, PrefixAnswers, mean_interval, wilcoxon_p
from trainer.runtime.model import Model
from trainer.runtime.trees.describe import listed, user_types

_FEW_EPISODES_A_GOAL = 10
_NAMED_GOALS = 5
_PAPER_PAIRS = (
    ("hmm-tree", "single-hmm"),
    ("hmm-tree-unpruned", "single-hmm"),
    ("hmm-tree", "hmm-tree-unpruned"),
    ("crf-tree", "single-crf"),
    ("crf-tree", "hmm-tree"),
    ("single-crf", "single-hmm"),
)


class Score(NamedTuple):
    """Accuracy and calibration error are means over the splits; the rest are pooled. NaN where there is no figure."""

    accuracy: float
    low: float
    high: float
    next_action: float
    coverage: float
    precision: float
    calibration_error: float


class MethodComparison(NamedTuple):
    """Accuracy of two methods, paired by split."""

    method: str
    other: str
    difference: float
    wins: int
    losses: int
    p: float


class Row(NamedTuple):
    """One figure. Without a split it covers all of them; `total` is what the figure is a share or a mean of."""

    measure: str
    method: str
    value: float
    total: int
    split: int | None = None
    goal: str | None = None
    step: int | None = None
    level: str | float | None = None


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    goals: Sequence[str]
    answers: Mapping[str, Sequence[PrefixAnswers]]  # by method, then by split
    model: Model | None  # trained on everything, for its trees
    people: int
    episodes: int
    test_share: float
    untrained_goals: Sequence[str]  # asked about in some split that had no example of them to train on
    steps: int
    threshold: float
    seed: int

    def __repr__(self) -> str:
        return f"<Evaluation {', '.join(f'{name} {score.accuracy:.3f}' for name, score in self.scores.items())}>"

    @property
    def splits(self) -> int:
        return len(next(iter(self.answers.values())))

    @property
    def has_few_examples(self) -> bool:
        return self.episodes < _FEW_EPISODES_A_GOAL * len(self.goals)

    @cached_property
    def pooled(self) -> dict[str, PrefixAnswers]:
        return {name: PrefixAnswers.pooled(parts) for name, parts in self.answers.items()}

    @cached_property
    def accuracies(self) -> dict[str, list[float]]:
        """By method, then by split."""
        return {name: [part.accuracy().value for part in parts] for name, parts in self.answers.items()}

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {name: self._score(name) for name in self.answers}

    @cached_property
    def comparisons(self) -> list[MethodComparison]:
        """The paper's pairs, then the first method against each of the others."""
        first, *others = self.answers
        pairs = [pair for pair in _PAPER_PAIRS if set(pair) <= set(self.answers)]
        pairs += [(first, other) for other in others if not {(first, other), (other, first)} & set(pairs)]
        return [self.compare(*pair) for pair in pairs]

    def compare(self, method: str, other: str) -> MethodComparison:
        ours, theirs = self.accuracies[method], self.accuracies[other]
        gaps = np.subtract(ours, theirs)
        wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
        return MethodComparison(method, other, float(gaps.mean()), wins, losses, wilcoxon_p(ours, theirs))

    def summary(self) -> str:
        """The scores as a plain-text table."""
        columns = ("accuracy", "next_action", "coverage", "precision", "calibration_error")
        width = max(map(len, ["method", *self.scores]))
        lines = ["  ".join(["method".ljust(width), *columns])]
        for name, score in self.scores.items():
            cells = (f"{getattr(score, column):.3f}".replace("nan", "-").rjust(len(column)) for column in columns)
            lines.append("  ".join([name.ljust(width), *cells]))
        return "\n".join(lines)

    def cautions(self) -> Iterator[str]:
        """What limits the meaning of the figures."""
        if self.people == 1:
            yield (
                "All episodes come from one person, so episodes were held out instead of people. The figures say how"
                " well this person's tasks are recognised, and nothing about anyone else's."
            )
        if self.has_few_examples:
            yield "There are few examples of each goal, so the splits ask about the same few and the figures are rough."
        if untrained := self.untrained_goals:
            more = [f"{len(untrained) - _NAMED_GOALS:,} more"] if len(untrained) > _NAMED_GOALS else []
            yield (
                f"Some splits held out every example of {listed([*untrained[:_NAMED_GOALS], *more])}."
                " No method could name such a goal, and those answers count as wrong."
            )

    def html(self) -> str:
        """The report: one page that needs no other file."""
        from trainer.evaluation.report import build_report  # matplotlib takes a second to load.

        return build_report(self).html()

    def rows(self) -> list[Row]:
        """Every figure of the report as one long table, ready for a data frame."""
        rows = [row for name in self.answers for row in self._rows_of(name)]
        for pair in self.comparisons:
            rows.append(Row("difference", pair.method, pair.difference, self.splits, level=pair.other))
            rows.append(Row("wilcoxon_p", pair.method, pair.p, self.splits, level=pair.other))
        if model := self.model:
            for goal, root in model.goals.items():
                for own in user_types(root):
                    share = own.episodes / root.episodes
                    rows.append(Row("user_type", model.method, share, root.episodes, goal=goal, level=own.who))
        return [row for row in rows if row.total and not math.isnan(row.value)]

    def _score(self, name: str) -> Score:
        pooled = self.pooled[name]
        mean, low, high = mean_interval(self.accuracies[name], self.test_share / (1 - self.test_share))
        return Score(
            mean,
            float(np.clip(low, 0, 1)),
            float(np.clip(high, 0, 1)),
            pooled.next_action_accuracy().value,
            pooled.coverage(self.threshold).value,
            pooled.precision(self.threshold).value,
            float(np.mean([part.calibration_error() for part in self.answers[name]])),
        )

    def _rows_of(self, name: str) -> Iterator[Row]:
        pooled, score = self.pooled[name], self.scores[name]
        yield Row("mean_accuracy", name, score.accuracy, self.splits)
        yield Row("mean_accuracy_low", name, score.low, self.splits)
        yield Row("mean_accuracy_high", name, score.high, self.splits)
        yield Row("mean_calibration_error", name, score.calibration_error, self.splits)
        yield from _accuracies(name, pooled)
        for split, part in enumerate(self.answers[name], 1):
            yield from (row._replace(split=split) for row in _accuracies(name, part))
        for step in range(1, pooled.step.max() + 1):
            yield from (row._replace(step=step) for row in _accuracies(name, pooled.at_step(step)))
        for number, (goal, counts) in enumerate(zip(self.goals, pooled.confusion(len(self.goals)), strict=True)):
            yield from (row._replace(goal=goal) for row in _accuracies(name, pooled.of_goal(number)))
            total = int(counts.sum())
            for answer in np.flatnonzero(counts).tolist():
                yield Row("confusion", name, int(counts[answer]) / total, total, goal=goal, level=self.goals[answer])
        for confidence, right in pooled.reliability():
            yield Row("reliability", name, right.value, right.total, level=confidence)
        for threshold in sorted({*THRESHOLDS, self.threshold}):
            for measure, share in ("precision", pooled.precision(threshold)), ("coverage", pooled.coverage(threshold)):
                yield Row(measure, name, share.value, share.total, level=threshold)


def _accuracies(name: str, answers: PrefixAnswers) -> Iterator[Row]:
    for measure, share in (("accuracy", answers.accuracy()), ("next_action", answers.next_action_accuracy())):
        yield Row(measure, name, share.value, share.total)

"""What a method answered after each held-out action, the measures taken from that, and their significance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from trainer.runtime.arrays import Flags, Floats, Ints

CONFIDENCE_BINS = 10
THRESHOLDS = tuple(step / 20 for step in range(20))


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total else math.nan


class ConfidenceBin(NamedTuple):
    confidence: float
    right: Share


@dataclass(frozen=True)
class PrefixAnswers:
    """One entry for each prefix. Goals are numbered; steps count from 1."""

    step: Ints
    truth: Ints
    goal: Ints
    confidence: Floats
    """NaN when the method gives no probability."""
    next_right: Floats
    """1 or 0; NaN when the episode ended there or the method predicts no actions."""

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def where(self, chosen: Flags) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def of_goal(self, goal: int) -> Self:
        return self.where(self.truth == goal)

    def at_step(self, step: int) -> Self:
        return self.where(self.step == step)

    @property
    def has_confidence(self) -> bool:
        return not np.isnan(self.confidence).all()

    def accuracy(self) -> Share:
        return _share(self.goal == self.truth)

    def next_action_accuracy(self) -> Share:
        return _share(self.next_right[~np.isnan(self.next_right)] == 1)

    def coverage(self, threshold: float) -> Share:
        """How often confidence exceeds the threshold, so that a hint would be shown."""
        return _share(self.confidence[~np.isnan(self.confidence)] > threshold)

    def precision(self, threshold: float) -> Share:
        return _share((self.goal == self.truth)[self.confidence > threshold])

    def confusion(self, goals: int) -> Ints:
        """Counts, `[true goal, answered goal]`."""
        return np.bincount(self.truth * goals + self.goal, minlength=goals * goals).reshape(goals, goals)

    def reliability(self) -> list[ConfidenceBin]:
        """Mean confidence against accuracy, in equal bins of confidence; empty bins are left out."""
        bins = np.minimum(np.floor(self.confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)
        groups = (self.where(bins == index) for index in range(CONFIDENCE_BINS))
        return [ConfidenceBin(float(group.confidence.mean()), group.accuracy()) for group in groups if group.step.size]

    def calibration_error(self) -> float:
        """The expected gap between confidence and accuracy."""
        gaps = [abs(right.hits - confidence * right.total) for confidence, right in self.reliability()]
        return sum(gaps) / self.step.size if gaps else math.nan


def _share(hits: Flags) -> Share:
    return Share(int(np.count_nonzero(hits)), hits.size)


def wilcoxon_p(first: ArrayLike, second: ArrayLike) -> float:
    """Two-sided p-value of the signed-rank test on paired scores. Equal pairs are dropped; if all are, it is 1."""
    # Rounding keeps differences that are equal on paper tied.
    differences = np.round(np.asarray(first, dtype=float) - np.asarray(second, dtype=float), 12)
    differences = differences[differences != 0]
    return float(stats.wilcoxon(differences).pvalue) if differences.size else 1.0


def mean_interval(values: ArrayLike, overlap: float = 0.0) -> tuple[float, float, float]:
    """The mean and its 95% t interval, which is NaN for one value.

    Scores from repeated random splits share data. For them pass `overlap` = test size / training size, which widens
    the interval as Nadeau and Bengio's corrected resampled t does.
    """
    scores = np.asarray(values, dtype=float)
    mean, count = float(scores.mean()), scores.size
    if count < 2:
        return mean, math.nan, math.nan
    margin = float(stats.t.ppf(0.975, count - 1) * math.sqrt(scores.var(ddof=1) * (1 / count + overlap)))
    return mean, mean - margin, mean + margin

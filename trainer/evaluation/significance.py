"""How far a figure measured on several splits can be trusted."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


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

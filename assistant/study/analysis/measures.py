"""The standard measures of one group, each with its 95% interval. A figure that the data cannot give is NaN."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from trainer.evaluation.significance import mean_interval

Z = float(stats.norm.ppf(0.975))
FEWEST_FOR_MEDIAN = 25
"""Below this the geometric mean estimates the middle time better than the median (Sauro and Lewis, 2012)."""
LOST_ABOVE = 0.5


class Interval(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def exp(self) -> "Interval":
        # Two times far apart give a bound beyond any float.
        return Interval(*(math.exp(min(bound, 700.0)) for bound in self))

    def clipped(self, lowest: float, highest: float) -> "Interval":
        return Interval(*np.clip(self, lowest, highest).tolist())


def adjusted_wald(successes: int, attempts: int) -> Interval:
    """The observed rate, with Agresti and Coull's (1998) interval."""
    if not attempts:
        return Interval()
    total = attempts + Z**2
    centre = (successes + Z**2 / 2) / total
    margin = Z * math.sqrt(centre * (1 - centre) / total)
    return Interval(successes / attempts, centre - margin, centre + margin).clipped(0, 1)


def mean(values: Sequence[float]) -> Interval:
    """With Student's t interval. Values that are all alike give none, rather than one of no width."""
    return Interval(*mean_interval(values)) if len(set(values)) > 1 else Interval(*values[:1])


def geometric_mean(seconds: Sequence[float]) -> Interval:
    return mean([math.log(value) for value in seconds]).exp()


def median(values: Sequence[float]) -> Interval:
    """With the exact binomial interval, which needs six values."""
    if not values:
        return Interval()
    low, high = stats.quantile_test(values).confidence_interval()
    return Interval(float(np.median(values)), float(low), float(high))


def typical_time(seconds: Sequence[float]) -> Interval:
    return geometric_mean(seconds) if len(seconds) < FEWEST_FOR_MEDIAN else median(seconds)


def completion_curve(seconds: Sequence[float], succeeded: Sequence[bool]) -> list[tuple[float, float]]:
    """Kaplan-Meier: the share who have succeeded by each time, with every other time as censoring."""
    if not any(succeeded):
        return []
    curve = stats.ecdf(stats.CensoredData.right_censored(seconds, np.logical_not(succeeded))).cdf
    moments = np.unique(np.compress(succeeded, seconds)).astype(float)
    return list(zip(moments.tolist(), curve.evaluate(moments).tolist(), strict=True))


def half_completed_at(curve: Sequence[tuple[float, float]]) -> float:
    return next((time for time, share in curve if share >= 0.5 - 1e-12), math.nan)


def lostness(distinct: int, total: int, fewest: int) -> float:
    """Smith (1996). With fewer distinct steps than the shortest path the formula misleads, so there is no figure."""
    if not 0 < fewest <= distinct:
        return math.nan
    return math.hypot(distinct / total - 1, fewest / distinct - 1)

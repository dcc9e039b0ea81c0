"""The standard measures of a group, and two groups compared: 95% intervals, two-sided p-values, NaN if none."""

import math
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from trainer.evaluation.answers import mean_interval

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


class Comparison(NamedTuple):
    difference: Interval = Interval()
    p: float = math.nan
    effect_size: float = math.nan
    """Cohen's h for rates, otherwise Hedges' g."""


def compare_rates(first: Sequence[bool], second: Sequence[bool]) -> Comparison:
    """The N-1 chi-square test, or Fisher's where a count under 1 is expected; Agresti and Caffo's (2000) interval."""
    if not first or not second:
        return Comparison()
    successes, sizes = np.array([sum(first), sum(second)]), np.array([len(first), len(second)])
    rates, adjusted = successes / sizes, (successes + 1) / (sizes + 2)
    centre = adjusted[0] - adjusted[1]
    margin = Z * math.sqrt(np.sum(adjusted * (1 - adjusted) / (sizes + 2)))
    difference = Interval(rates[0] - rates[1], centre - margin, centre + margin).clipped(-1, 1)
    table, total = np.array([successes, sizes - successes]), sizes.sum()
    if stats.contingency.expected_freq(table).min() < 1:
        p = stats.fisher_exact(table).pvalue
    else:
        p = stats.chi2.sf(stats.chi2_contingency(table, correction=False).statistic * (total - 1) / total, 1)
    angles = 2 * np.arcsin(np.sqrt(rates))
    return Comparison(difference, float(p), float(angles[0] - angles[1]))


def compare_means(first: Sequence[float], second: Sequence[float]) -> Comparison:
    """Welch's t test."""
    if not first or not second:
        return Comparison()
    difference = float(np.mean(first) - np.mean(second))
    sizes = np.array([len(first), len(second)])
    if sizes.min() < 2 or np.ptp(first) == np.ptp(second) == 0:
        return Comparison(Interval(difference))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # One group's values may be all alike.
        welch = stats.ttest_ind(first, second, equal_var=False)
        student = stats.ttest_ind(first, second)
    hedges_g = student.statistic * math.sqrt(np.sum(1 / sizes)) * (1 - 3 / (4 * student.df - 1))
    return Comparison(Interval(difference, *welch.confidence_interval()), float(welch.pvalue), float(hedges_g))


def compare_times(first: Sequence[float], second: Sequence[float]) -> Comparison:
    """Welch's t test on the logarithms; the difference is a ratio of geometric means."""
    on_logs = compare_means([math.log(value) for value in first], [math.log(value) for value in second])
    return on_logs._replace(difference=on_logs.difference.exp())


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment. A test that could not be made (NaN) does not count."""
    adjusted, highest = list(p_values), 0.0
    tested = sorted((p, index) for index, p in enumerate(p_values) if not math.isnan(p))
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(tested) - rank)))
    return adjusted

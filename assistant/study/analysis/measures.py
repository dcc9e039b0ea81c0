"""The standard measures of a group, and groups compared: 95% intervals, two-sided p-values, NaN if none.

Every sample holds one figure a person. An interval may reach past its scale; whoever shows it cuts and marks it.
"""

import math
import warnings
from collections.abc import Sequence
from statistics import fmean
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


def rate(shares: Sequence[float]) -> Interval:
    """The mean of each person's share of successes, with Agresti and Coull's (1998) adjusted-Wald interval.

    Their interval is Wald's after adding z²/2 people who succeed and as many who fail. Taking the variance from that
    padded sample, instead of from p(1 - p), gives the same for one attempt a person and also serves for several.
    """
    if not shares:
        return Interval()
    return _wald(fmean(shares), *_padded(shares, 0, 1, Z**2 / 2))


def _padded(values: Sequence[float], lowest: float, highest: float, added: float) -> tuple[float, float]:
    """The mean and its variance, after adding this many values at each end of the scale."""
    padded, weights = np.array([*values, lowest, highest], dtype=float), [1.0] * len(values) + [added, added]
    centre = float(np.average(padded, weights=weights))
    return centre, float(np.average((padded - centre) ** 2, weights=weights)) / sum(weights)


def _wald(value: float, centre: float, variance: float) -> Interval:
    return Interval(value, centre - Z * math.sqrt(variance), centre + Z * math.sqrt(variance))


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
    """Cohen's h for rates, otherwise Hedges' g; of the differences, if they are paired."""
    test: str = ""


def compare_rates(first: Sequence[float], second: Sequence[float], paired: bool = False) -> Comparison:
    """With one attempt a person, a test of counts; with several, a t test on each person's share.

    Counts get Agresti and Caffo's (2000) interval or, in pairs, Bonett and Price's (2012). So do shares that are
    mostly alike, for which the t interval is too narrow.
    """
    if not first or not second:
        return Comparison()
    gap = fmean(first) - fmean(second)
    if paired:
        difference = _wald(gap, *_padded(np.subtract(first, second).tolist(), -1, 1, 1))
    else:
        (centre, variance), (other_centre, other_variance) = (_padded(each, 0, 1, 1) for each in (first, second))
        difference = _wald(gap, centre - other_centre, variance + other_variance)
    if {*first, *second} <= {0, 1}:
        p, test = _mcnemar(first, second) if paired else _test_of_counts(first, second)
    else:
        by_t, p, _, test = compare_means(first, second, paired)
        is_mostly_tied = paired and np.mean(np.isclose(first, second)) >= 0.5
        difference = difference if is_mostly_tied or math.isnan(by_t.low) else by_t
    return Comparison(difference, p, 2 * (math.asin(fmean(first) ** 0.5) - math.asin(fmean(second) ** 0.5)), test)


def _test_of_counts(*groups: Sequence[float]) -> tuple[float, str]:
    table = np.array([[sum(group), len(group) - sum(group)] for group in groups], dtype=int)
    if stats.contingency.expected_freq(table).min() < 1:
        return float(stats.fisher_exact(table).pvalue), "Fisher"
    statistic = stats.chi2_contingency(table, correction=False).statistic
    return float(stats.chi2.sf(statistic * (1 - 1 / table.sum()), 1)), "N−1 χ²"


def _mcnemar(first: Sequence[float], second: Sequence[float]) -> tuple[float, str]:
    gained, lost = int(np.greater(first, second).sum()), int(np.less(first, second).sum())
    fewer, changed = min(gained, lost), gained + lost
    mid_p = 2 * stats.binom.cdf(fewer, changed, 0.5) - stats.binom.pmf(fewer, changed, 0.5)
    return min(1.0, float(mid_p)), "McNemar mid-p"


def compare_means(first: Sequence[float], second: Sequence[float], paired: bool = False) -> Comparison:
    """Welch's t test, or the paired t test."""
    if not first or not second:
        return Comparison()
    difference = fmean(first) - fmean(second)
    samples = [np.subtract(first, second)] if paired else [np.array(first, dtype=float), np.array(second, dtype=float)]
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2 or all(np.ptp(sample) < 1e-12 for sample in samples):
        return Comparison(Interval(difference))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # One group's values may be all alike.
        result = stats.ttest_1samp(samples[0], 0) if paired else stats.ttest_ind(*samples, equal_var=False)
        student = result if paired else stats.ttest_ind(*samples)
    hedges_g = student.statistic * math.sqrt(np.sum(1 / sizes)) * (1 - 3 / (4 * student.df - 1))
    interval = Interval(difference, *map(float, result.confidence_interval()))
    return Comparison(interval, float(result.pvalue), float(hedges_g), "paired t" if paired else "Welch t")


def any_difference(samples: Sequence[Sequence[float]], paired: bool = False) -> tuple[float, str]:
    """The p-value of three or more conditions being alike, and its test. Ranks need no equal or normal spread."""
    test = "Friedman" if paired else "Kruskal-Wallis"
    spread = np.ptp(samples, axis=0) if paired else np.ptp(np.concatenate(samples))
    if min(map(len, samples)) < 2 or not np.any(spread):
        return math.nan, test
    return float((stats.friedmanchisquare if paired else stats.kruskal)(*samples).pvalue), test


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment. A test that could not be made (NaN) does not count."""
    adjusted, highest = list(p_values), 0.0
    tested = sorted((p, index) for index, p in enumerate(p_values) if not math.isnan(p))
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = min(1.0, max(highest, p * (len(tested) - rank)))
    return adjusted

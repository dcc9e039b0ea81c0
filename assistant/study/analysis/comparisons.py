"""Two independent groups compared: the first against the second, with 95% intervals and two-sided p-values."""

import math
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from assistant.study.analysis.measures import Interval, Z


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

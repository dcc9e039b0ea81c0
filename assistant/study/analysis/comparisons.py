"""Two independent groups compared: the first against the second, with 95% intervals and two-sided p-values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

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
    total, pooled = sizes.sum(), successes.sum() / sizes.sum()
    if sizes.min() * min(successes.sum(), total - successes.sum()) < total:
        from scipy.stats import fisher_exact  # Slow to import, and many reports never need it.

        p = fisher_exact([successes, sizes - successes]).pvalue
    else:
        chi_square = difference.value**2 / (pooled * (1 - pooled) * np.sum(1 / sizes))
        p = special.chdtrc(1, chi_square * (total - 1) / total)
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
    variances = np.array([np.var(first, ddof=1), np.var(second, ddof=1)])
    error = math.sqrt(np.sum(variances / sizes))
    freedom = error**4 / np.sum((variances / sizes) ** 2 / (sizes - 1))
    margin = special.stdtrit(freedom, 0.975) * error
    pooled_freedom = sizes.sum() - 2
    pooled_deviation = math.sqrt(np.sum((sizes - 1) * variances) / pooled_freedom)
    return Comparison(
        Interval(difference, difference - margin, difference + margin),
        float(2 * special.stdtr(freedom, -abs(difference) / error)),
        float(difference / pooled_deviation * (1 - 3 / (4 * pooled_freedom - 1))),
    )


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

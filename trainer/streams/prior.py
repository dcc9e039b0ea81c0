"""P(class | attributes) for a task that begins in a stream, by naive Bayes with shrinkage chosen on held-out people."""

from collections.abc import Sequence

import numpy as np

from trainer.runtime.arrays import Floats, Ints, sums
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.prior import GoalPrior

_STRENGTHS = (300.0, 100.0, 30.0, 10.0, 3.0, 1.0)
_LEAST_GAIN = 2.0  # In held-out log-likelihood. An attribute that gains less gets no weight.


def fit_class_prior(
    attributes: Sequence[Attribute], values: Ints, person: Ints, of_class: Ints, tasks: Floats, totals: Floats
) -> GoalPrior:
    """Each entry is some `tasks` of a class, by a person who has these `values`. `totals` gives the base."""
    classes, weights = len(totals), []
    for attribute, column in zip(attributes, values.T, strict=True):
        known, size = (column >= 0) & (tasks > 0), len(attribute.values)
        value, who, own, count = column[known], person[known], of_class[known], tasks[known]
        table = sums(value * classes + own, count, size * classes).reshape(size, classes)

        def others(groups: Ints, who: Ints = who, count: Floats = count) -> Floats:
            """For each entry, the tasks of other people in its group."""
            mine = np.unique(groups * (who.max(initial=0) + 1) + who, return_inverse=True)[1]
            return (sums(groups, count, 0)[groups] - sums(mine, count, 0)[mine]).clip(0)

        anyone = (others(own) + 0.5) / (others(own * 0) + 0.5 * classes)
        alike, alike_total = others(value * classes + own), others(value)
        gains = [count @ np.log((alike / anyone + strength) / (alike_total + strength)) for strength in _STRENGTHS]
        strength, overall = _STRENGTHS[int(np.argmax(gains))], (table.sum(axis=0) + 0.5) / (table.sum() + 0.5 * classes)
        ratio = (table / overall + strength) / (table.sum(axis=1, keepdims=True) + strength)
        weights.append(np.log(ratio) * (max(gains) > _LEAST_GAIN))
    return GoalPrior(np.log(totals + 1e-9), tuple(weights))

"""Estimating P(goal | attributes) by naive Bayes."""

import numpy as np

from trainer.runtime.arrays import Ints
from trainer.runtime.trees.prior import GoalPrior
from trainer.trees.corpus import Corpus

_SHRINKAGE = 20  # The weight, in episodes, of the Dirichlet prior that pulls P(value | goal) toward P(value).


def fit_prior(corpus: Corpus, episodes: Ints) -> GoalPrior:
    """A value's weight for a goal is log(P(value | goal) / P(value)), from the given episodes."""
    goals = corpus.goals[episodes]
    weights = []
    for attribute, column in zip(corpus.attributes, corpus.values[episodes].T, strict=True):
        counts = np.zeros((len(attribute.values), len(corpus.goal_names)))
        np.add.at(counts, (column[column >= 0], goals[column >= 0]), 1)
        overall = (counts.sum(axis=1, keepdims=True) + 1) / (counts.sum() + len(counts))
        weights.append(np.log((counts / overall + _SHRINKAGE) / (counts.sum(axis=0) + _SHRINKAGE)))
    return GoalPrior(np.log(np.bincount(goals, minlength=len(corpus.goal_names)) + 0.5), tuple(weights))

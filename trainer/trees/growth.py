"""Growing every goal's tree by gain ratio: sections 4.1.1 to 4.3 of Antwarg, Rokach and Shapira (2012)."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from trainer.runtime.trees.tree import Stop
from trainer.trees.branch import Branch, possible_splits, reason_to_stop, root_groups
from trainer.trees.corpus import Corpus
from trainer.trees.learner import Fitted, Group, NodeLearner

MIN_IMPROVEMENT = 0.05  # The least gain, as a share of the parent's log-likelihood.
_EPISODES_AT_ONCE = 4000  # Bounds the candidate models that are in memory together.


def gain_ratio(gain: float, sizes: Sequence[int]) -> float:
    """Equations 6 and 7: the gain in log-likelihood over the split information, in bits."""
    total = sum(sizes)
    return gain / sum(size / total * math.log2(total / size) for size in sizes if size)


def grow(corpus: Corpus, learner: NodeLearner, split: bool = True) -> list[Branch]:
    """One tree per goal. Nodes are taken many at a time so that the learner can batch all their candidates."""
    groups = root_groups(corpus)
    waiting = [(Branch(group, fit.model), fit) for group, fit in zip(groups, learner.fit(corpus, groups), strict=True)]
    roots = [root for root, _ in waiting]
    if not split:
        for root in roots:
            root.stop = Stop.SINGLE_MODEL
        return roots
    while waiting:
        sizes = np.cumsum([len(branch.group.episodes) for branch, _ in waiting])
        count = max(1, int(np.searchsorted(sizes, _EPISODES_AT_ONCE)))
        waiting = waiting[count:] + _split_nodes(corpus, learner, waiting[:count])
    return roots


def _split_nodes(
    corpus: Corpus, learner: NodeLearner, nodes: list[tuple[Branch, Fitted]]
) -> list[tuple[Branch, Fitted]]:
    candidates = [_candidates(corpus, branch) for branch, _ in nodes]
    groups = [group for splits in candidates for children in splits.values() for group in children.values()]
    fits = iter(learner.fit(corpus, groups) if groups else ())
    grown = []
    for (branch, parent), splits in zip(nodes, candidates, strict=True):
        best_ratio, best_fits = 0.0, []
        least_gain = MIN_IMPROVEMENT * abs(parent.log_likelihoods.sum())
        for attribute, children in splits.items():
            child_fits = list(islice(fits, len(children)))
            gain, sizes = _gain(parent, child_fits), [len(child.episodes) for child in children.values()]
            ratio = gain_ratio(gain, [*sizes, len(branch.group.episodes) - sum(sizes)]) if gain > least_gain else 0.0
            if ratio > best_ratio * (1 + 1e-9):  # Of two attributes that split alike, the first wins on any machine.
                best_ratio, best_fits, branch.attribute = ratio, child_fits, attribute
        if branch.attribute is not None:
            for (code, group), fit in zip(splits[branch.attribute].items(), best_fits, strict=True):
                branch.children[code] = Branch(group, fit.model)
                grown.append((branch.children[code], fit))
        elif splits:
            branch.stop = Stop.NO_DIFFERENCE
    return grown


def _candidates(corpus: Corpus, branch: Branch) -> dict[int, dict[int, Group]]:
    branch.stop = reason_to_stop(corpus, branch.group)
    return {} if branch.stop else possible_splits(corpus, branch.group)


def _gain(parent: Fitted, fits: list[Fitted]) -> float:
    """Σ log P(episode | child) - log P(episode | parent). Episodes without a value stay and gain nothing."""
    moved = parent.episodes.searchsorted(np.concatenate([fit.episodes for fit in fits]))
    return float((np.concatenate([fit.log_likelihoods for fit in fits]) - parent.log_likelihoods[moved]).sum())

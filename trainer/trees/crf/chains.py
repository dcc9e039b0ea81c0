"""The likelihood of many two-label chains and its gradient, one time step for all chains at once."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, ranges
from trainer.runtime.trees.crf import carry

# Far beyond any fitted weight, yet a wild trial step of the optimiser cannot overflow.
_LARGEST_EXPONENT = 60.0


class PackedChains:
    """Chains reordered by time step, longest first, so that each step is one slice and its chains are a leading run."""

    def __init__(self, lengths: Ints) -> None:
        self.order = np.argsort(-lengths, kind="stable")
        counts = np.cumsum(np.bincount(lengths)[::-1])[::-1][1:]
        self._borders = [0, *np.cumsum(counts).tolist()]
        self.chains = self.order[ranges(np.zeros_like(counts), counts)]
        self.positions = (np.cumsum(lengths) - lengths)[self.chains] + np.repeat(np.arange(len(counts)), counts)

    def steps(self) -> Iterator[tuple[slice, int]]:
        """Each step's entries, and how many chains are still running."""
        return ((slice(start, end), end - start) for start, end in pairwise(self._borders))


class Likelihood(NamedTuple):
    """Per-action values are in packed order; per-chain values are longest first."""

    terms: Floats  # (actions,) a chain's first t terms sum to log P(its first t labels | its first t actions)
    evidence_gradient: Floats  # (actions,) the gradient of the weighted sum of the terms
    by_label_weights: Floats  # (4, chains) likewise


def likelihood(
    packed: PackedChains, evidence: Floats, label_weights: Floats, is_goal: Flags, term_weights: Floats
) -> Likelihood:
    """Every action of a chain has that chain's label, `is_goal`. `term_weights` weights each action's term."""
    evidence = evidence.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    label_weights = label_weights.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    potential = np.exp(evidence)
    begin, enter, leave, stay = np.exp(label_weights)
    (first, _), *later = packed.steps()

    # Forward. `filtered` is P(goal now | actions so far); `normaliser` is Z(t) / Z(t - 1).
    filtered, normaliser, true_score = np.empty_like(potential), np.empty_like(potential), np.empty_like(potential)
    normaliser[first] = potential[first] * begin + 1
    before = filtered[first] = potential[first] * begin / normaliser[first]
    true_score[first] = is_goal * (evidence[first] + label_weights[0])
    history = []
    for step, count in later:
        inside, outside = before[:count], 1 - before[:count]
        history.append((step, count, inside, outside))
        goal = potential[step] * (inside * stay[:count] + outside * enter[:count])
        normaliser[step] = goal + inside * leave[:count] + outside
        before = filtered[step] = goal / normaliser[step]
        true_score[step] = is_goal[:count] * (evidence[step] + label_weights[3, :count])

    # Backward. `by_filtered` is how the later, weighted log normalisers change with `filtered`.
    evidence_gradient, by_labels = np.empty_like(potential), np.zeros_like(label_weights)
    by_filtered = np.zeros_like(begin)
    for step, count, inside, outside in reversed(history):
        by_rest = (term_weights[step] - by_filtered[:count] * filtered[step]) / normaliser[step]
        by_goal = (by_rest + by_filtered[:count] / normaliser[step]) * potential[step]
        entered, stayed = by_goal * enter[:count], by_goal * stay[:count]
        by_filtered[:count] = stayed - entered + by_rest * (leave[:count] - 1)
        entered *= outside
        stayed = is_goal[:count] * term_weights[step] - stayed * inside
        evidence_gradient[step] = stayed - entered
        by_labels[1, :count] -= entered
        by_labels[2, :count] -= by_rest * inside * leave[:count]
        by_labels[3, :count] += stayed
    opening = filtered[first]
    by_labels[0] = evidence_gradient[first] = (is_goal - opening) * term_weights[first] - by_filtered * opening * (
        1 - opening
    )
    return Likelihood(true_score - np.log(normaliser), evidence_gradient, by_labels)


def filtered_log_odds(lengths: Ints, evidence: Floats, label_weights: Floats) -> Floats:
    """The goal's log-odds after every action of chains laid end to end. `label_weights` is (4, chains)."""
    packed = PackedChains(lengths)
    label_weights = label_weights[:, packed.order]
    log_odds, carried = np.empty_like(evidence), label_weights[0]
    for step, count in packed.steps():
        positions = packed.positions[step]
        log_odds[positions] = carried[:count] + evidence[positions]
        carried = carry(log_odds[positions], label_weights[:, :count])
    return log_odds

"""Counting the interpolated n-gram of the next action, and fitting its mixture weights on held-out people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.runtime.trees.chain import START
from trainer.runtime.trees.ngram import CONTEXTS, COUNTED_STEPS, ORDER, InterpolatedNgram, contexts
from trainer.trees.auto.prefixes import Prefixes
from trainer.trees.branch import Branch
from trainer.trees.corpus import Corpus

CHOICES = 5  # A node keeps this many actions in one context.
MAX_ENTRIES = 20_000  # For one kind of context at one depth; the rarest go first.
_STRENGTHS = np.array([1.0, 10.0])  # An estimate is count / (total + strength); a mix of two fits any amount of data.
_SCOPES = 3  # All goals together, a goal's root, a node below it.
KINDS = _SCOPES * CONTEXTS * len(_STRENGTHS)


@dataclass(frozen=True, eq=False)
class NgramCounts:
    """The entries before they are weighted, in ascending order of context."""

    keys: Ints
    nodes: Ints
    actions: Ints
    kinds: Ints  # (entries, strengths)
    shares: Floats  # (entries, strengths)

    @classmethod
    def count(cls, corpus: Corpus, roots: Sequence[Branch], episodes: Ints) -> "NgramCounts":
        lengths = corpus.lengths[episodes] - 1
        positions = ranges(corpus.starts[episodes], lengths)
        levels = [np.repeat(nodes[episodes], lengths) for nodes in _nodes_by_depth(corpus, roots)]
        parts = []
        for context, keys in enumerate(_contexts_at(corpus, positions)):
            distinct, numbers = np.unique(keys, return_inverse=True)
            for depth, nodes in enumerate(levels):
                places = (nodes * len(distinct) + numbers)[nodes >= 0]
                places, actions, counts, totals = _favourites(places, corpus.actions[positions[nodes >= 0] + 1])
                kind = np.full(len(places), min(depth, _SCOPES - 1) * CONTEXTS + context)
                parts.append(
                    np.stack([distinct[places % len(distinct)], places // len(distinct), actions, kind, counts, totals])
                )
        table = np.hstack(parts)
        keys, nodes, actions, kind, counts, totals = table[:, np.argsort(table[0], kind="stable")]
        kinds = kind[:, None] * len(_STRENGTHS) + np.arange(len(_STRENGTHS))
        return cls(keys, nodes, actions, kinds, counts[:, None] / (totals[:, None] + _STRENGTHS))

    def trial(self, roots: Sequence[Branch], held: Prefixes, beliefs: Floats) -> tuple[Floats, Floats]:
        """For each held-out prefix and component: the mass on the true next action, and on all actions."""
        corpus, branches = held.corpus, [branch for root in roots for branch in root.walk()]
        episodes = held.episodes[held.owners]
        rows = np.flatnonzero(held.steps < corpus.lengths[episodes])
        positions = corpus.starts[episodes[rows]] + held.steps[rows] - 1
        node_weights = np.ones((len(rows), len(branches) + 1))
        for node, branch in enumerate(branches):
            node_weights[:, node] = beliefs[rows, branch.group.goal] * np.isin(episodes[rows], branch.group.population)
        right, total = np.zeros((2, len(rows) * KINDS))
        for keys in _contexts_at(corpus, positions):
            firsts = self.keys.searchsorted(keys)
            sizes = self.keys.searchsorted(keys, "right") - firsts
            entries, row = ranges(firsts, sizes), np.repeat(np.arange(len(rows)), sizes)
            cells = row[:, None] * KINDS + self.kinds[entries]
            amounts = self.shares[entries] * node_weights[row, self.nodes[entries], None]
            is_right = self.actions[entries] == corpus.actions[positions + 1][row]
            total += np.bincount(cells.ravel(), amounts.ravel(), len(total))
            right += np.bincount(cells[is_right].ravel(), amounts[is_right].ravel(), len(right))
        return right.reshape(-1, KINDS), total.reshape(-1, KINDS)

    def weighted(self, mixture: Floats) -> InterpolatedNgram:
        weights = (self.shares * mixture[self.kinds]).sum(axis=1)
        return InterpolatedNgram(
            self.keys, self.nodes.astype(np.int32), self.actions.astype(np.int32), weights.astype(np.float32)
        )


def fit_mixture_weights(trials: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The weight of each component that gives the true next actions the largest share, by EM.

    It is pulled toward a guess, which decides when data is scarce: a longer context and a narrower scope count more.
    """
    lengths = np.array([*range(ORDER + 1), 1])
    guess = np.repeat(np.outer([0.3, 1.0, 1.0], np.where(lengths, 2.0**lengths, 0.1)).ravel(), len(_STRENGTHS))
    right, total = (np.vstack([np.zeros((0, KINDS)), *(trial[side] for trial in trials)]) for side in (0, 1))
    is_foreseen = right.sum(axis=1) > 1e-9
    right, total = right[is_foreseen], total[is_foreseen]
    mixture: Floats = guess
    for _ in range(60):
        mixture = (mixture * (1 / (right @ mixture) @ right) + 0.3) / (1 / (total @ mixture) @ total + 0.3 / guess)
    return mixture


def _contexts_at(corpus: Corpus, positions: Ints) -> list[Ints]:
    steps = positions - np.repeat(corpus.starts, corpus.lengths)[positions] + 1
    recent = [
        np.where(steps > back, corpus.actions.take(positions - back, mode="clip"), START) for back in range(ORDER)
    ]
    return contexts(recent, np.minimum(steps, COUNTED_STEPS))


def _nodes_by_depth(corpus: Corpus, roots: Sequence[Branch]) -> list[Ints]:
    """For all goals together and then for each depth of the trees: the node that learns from each episode, or -1."""
    numbers = {branch: number for number, branch in enumerate(branch for root in roots for branch in root.walk())}
    levels, branches = [np.full(len(corpus.goals), len(numbers))], roots
    while branches:
        levels.append(np.full(len(corpus.goals), -1))
        for branch in branches:
            levels[-1][branch.group.episodes] = numbers[branch]
        branches = [child for branch in branches for child in branch.children.values()]
    return levels


def _favourites(places: Ints, actions: Ints) -> Ints:
    """The commonest actions in each place, as four rows: the place, the action, its count and the place's total."""
    size = actions.max(initial=0) + 1
    cells, counts = np.unique(places * size + actions, return_counts=True)
    owners = np.cumsum(np.diff(cells // size, prepend=-1) > 0) - 1
    table = np.stack([*np.divmod(cells, size), counts, np.bincount(owners, counts)[owners].astype(np.int64)])
    if len(cells) > CHOICES * MAX_ENTRIES:  # Spares the sort below what cannot be kept.
        table = table[:, counts > 1]
    table = table[:, np.lexsort((-table[2], table[0]))]
    table = table[:, np.arange(table.shape[1]) - np.searchsorted(table[0], table[0]) < CHOICES]
    return table[:, np.argsort(-table[2], kind="stable")[:MAX_ENTRIES]]

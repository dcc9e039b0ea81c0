"""Growing trees of smoothed chains, judged by the likelihood of each person's actions when that person is left out.

Leaving a person out of a chain is a subtraction, so every candidate split is cross-validated without refitting.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.trees.chain import (
    ACTION_STRENGTH,
    OWN_ACTION_SHARE,
    SHARED_STRENGTH,
    START,
    Chain,
    Smoothing,
    smoothed,
)
from trainer.runtime.trees.tree import Stop
from trainer.trees.branch import Branch, possible_splits, reason_to_stop, root_groups
from trainer.trees.corpus import Corpus
from trainer.trees.learner import Group

# The first wins a tie.
SMOOTHINGS = (*map(Smoothing, (2.0, 8.0, 0.5, 32.0)), Smoothing(8.0, 0.1), Smoothing(2.0, 0.3), Smoothing(2.0, 0.7))
MIN_CHILD_PEOPLE = 3
FALSE_SPLIT_RATE = 0.05


class _Split(NamedTuple):
    gains: Floats  # in log-likelihood, for each person
    attribute: int
    children: dict[int, Group]
    smoothing: Smoothing
    probabilities: Floats  # held out, for each action of the parent's episodes


class _Tally:
    """Counts, for each position, the positions with the same key that belong to other people."""

    def __init__(self, keys: Ints, units: Ints) -> None:
        self._keys = np.unique(keys, return_inverse=True)[1]
        self._own = np.unique(self._keys * (units.max() + 1) + units, return_inverse=True)[1]

    def others(self, parts: Ints | None = None) -> Floats:
        """With `parts`, only positions in the same part count."""
        keys, own = self._keys, self._own
        if parts is not None:
            keys, own = keys * (parts.max() + 1) + parts, own * (parts.max() + 1) + parts
        return (np.bincount(keys)[keys] - np.bincount(own)[own]).astype(float)


def count_chain(corpus: Corpus, episodes: Ints, smoothing: Smoothing) -> Chain:
    moves, counts = np.unique(_moves(corpus, corpus.positions(episodes)), return_counts=True)
    before, after = np.divmod(moves, len(corpus.vocabulary))
    return Chain(np.column_stack([before + START, after, counts]), smoothing)


def grow(corpus: Corpus, prune: bool, fewest_people: int = MIN_CHILD_PEOPLE) -> list[Branch]:
    """Without `prune`, a split needs only some held-out gain; with it, more than chance would give."""
    smoothing, probabilities = _root_probabilities(corpus)
    roots = [Branch(group, count_chain(corpus, group.episodes, smoothing)) for group in root_groups(corpus)]
    judged = [
        _judge(corpus, root, probabilities[corpus.positions(root.group.episodes)], fewest_people) for root in roots
    ]
    # People who differ in one task mostly differ in others, so the roots pool their evidence about an attribute.
    pooled: dict[int, Floats] = {}
    for split in (split for splits in judged for split in splits):
        pooled[split.attribute] = pooled.get(split.attribute, 0) + split.gains
    proven = {attribute for attribute, gains in pooled.items() if _beats_chance(gains, len(pooled))}
    for root, splits in zip(roots, judged, strict=True):
        _split(corpus, root, splits, proven, prune, fewest_people)
    return roots


def _root_probabilities(corpus: Corpus) -> tuple[Smoothing, Floats]:
    """The best smoothing for the roots, and what `ChainSet` gives each action in its own goal's root, held out."""
    units, goals = np.repeat(corpus.units, corpus.lengths), np.repeat(corpus.goals, corpus.lengths)
    size = len(corpus.vocabulary)
    keys = _moves(corpus, np.arange(len(units))), corpus.before - START, corpus.actions, np.zeros_like(goals)
    moves, departures, arrivals, total = (_Tally(key, units).others() for key in keys)
    common = smoothed(arrivals, total, ACTION_STRENGTH, np.full(len(units), 1 / (size + 1)))
    common_move = smoothed(moves, departures, SHARED_STRENGTH, common)
    moves, departures, arrivals, total = (_Tally(key * len(corpus.goal_names) + goals, units).others() for key in keys)
    fallback = (
        OWN_ACTION_SHARE * smoothed(arrivals, total, ACTION_STRENGTH, common) + (1 - OWN_ACTION_SHARE) * common_move
    )
    return _best_smoothing(moves, departures, fallback)


def _best_smoothing(moves: Floats, departures: Floats, fallback: Floats) -> tuple[Smoothing, Floats]:
    options = ((smoothing, smoothing(moves, departures, fallback)) for smoothing in SMOOTHINGS)
    return max(options, key=lambda option: round(np.log(option[1]).sum(), 6))


def _split(corpus: Corpus, branch: Branch, splits: list[_Split], proven: set[int], prune: bool, fewest: int) -> None:
    gainful = [split for split in splits if split.gains.sum() > 1e-6]
    earned = [s for s in gainful if not prune or s.attribute in proven or _beats_chance(s.gains, len(splits))]
    if not earned:
        branch.stop = branch.stop or (Stop.PRUNED if gainful else Stop.NO_DIFFERENCE)
        return
    best = max(earned, key=lambda split: round(split.gains.sum(), 6))
    branch.attribute = best.attribute
    codes = np.repeat(corpus.values[branch.group.episodes, best.attribute], corpus.lengths[branch.group.episodes])
    for code, group in best.children.items():
        branch.children[code] = child = Branch(group, count_chain(corpus, group.episodes, best.smoothing))
        _split(corpus, child, _judge(corpus, child, best.probabilities[codes == code], fewest), set(), prune, fewest)


def _beats_chance(gains: Floats, attributes: int) -> bool:
    """A one-sided test with each person as one observation, corrected for the number of attributes tried."""
    return bool(gains.sum() > NormalDist().inv_cdf(1 - FALSE_SPLIT_RATE / attributes) * np.linalg.norm(gains))


def _judge(corpus: Corpus, branch: Branch, probabilities: Floats, fewest_people: int) -> list[_Split]:
    """Every possible split of a node. If there is none, the node is told why."""
    branch.stop = reason_to_stop(corpus, branch.group)
    splits = [] if branch.stop else _judged_splits(corpus, branch.group, probabilities, fewest_people)
    if not splits:
        branch.stop = branch.stop or Stop.TOO_FEW
    return splits


def _judged_splits(corpus: Corpus, node: Group, parent: Floats, fewest_people: int) -> list[_Split]:
    episodes = node.episodes
    positions, lengths = corpus.positions(episodes), corpus.lengths[episodes]
    units = np.repeat(corpus.units[episodes], lengths)
    moves, departures = _Tally(_moves(corpus, positions), units), _Tally(corpus.before[positions], units)
    # Smoothing toward the same data twice sharpens a chain even when nobody is told apart. That is no merit of a split.
    unsplit = max(
        parent, _best_smoothing(moves.others(), departures.others(), parent)[1], key=lambda p: np.log(p).sum()
    )
    splits = []
    for attribute, groups in possible_splits(corpus, node).items():
        children = {
            code: group
            for code, group in groups.items()
            if len(np.unique(corpus.units[group.episodes])) >= fewest_people
        }
        if len(children) > 1:
            codes = np.repeat(corpus.values[episodes, attribute], lengths)
            has_child = np.isin(codes, list(children))  # The others stay with the parent.
            counts = moves.others(codes + 1) * has_child, departures.others(codes + 1) * has_child
            smoothing, probabilities = _best_smoothing(*counts, parent)
            gains = np.bincount(units, np.log(probabilities / unsplit) * has_child, corpus.units.max() + 1).astype(
                float
            )
            splits.append(_Split(gains, attribute, children, smoothing, probabilities))
    return splits


def _moves(corpus: Corpus, positions: Ints) -> Ints:
    return (corpus.before[positions] - START) * len(corpus.vocabulary) + corpus.actions[positions]

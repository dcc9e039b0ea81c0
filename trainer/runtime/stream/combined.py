"""Runs the goals of several models side by side, over one vocabulary and against one background."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from trainer.runtime.arrays import Floats, Ints, sums
from trainer.runtime.episodes import Profile
from trainer.runtime.stream.automaton import Automaton, Root, look_alike
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER, FIRST_ACTION, UNKNOWN, Transitions
from trainer.runtime.stream.filter import SharedActions, StreamFilter
from trainer.runtime.trees.chain import Chain, Smoothing
from trainer.runtime.trees.hmm import Hmm
from trainer.runtime.trees.tree import Node

if TYPE_CHECKING:
    from trainer.runtime.model import Model


class _GoalTrees:
    """One model's nodes, with its actions under the combined codes."""

    def __init__(self, model: Model, codes: dict[str, int]) -> None:
        self.stream, self.attributes = model.stream, model.attributes
        self.tree_codes = np.array([codes[action] for action in model.vocabulary], dtype=np.int64)
        self._stream_codes = np.array([BORDER, UNKNOWN, *(codes[action] for action in model.stream.vocabulary)])
        self._numbers = {node: number for number, node in enumerate(n for t in model.goals.values() for n in t.nodes)}
        self.background = [self._added(len(self._numbers) + at) for at in range(len(model.stream.background))]

    def counts(self, node: Node) -> Transitions:
        own = [Transitions.of_chain(node.model, self.tree_codes)] if isinstance(node.model, Chain) else []
        return Transitions.pooled([*own, self._added(self._numbers[node])])

    def prior(self, profile: Profile) -> Floats:
        """Tasks of each goal, and last of the background, in proportion to P(class | attributes)."""
        codes = np.array([[attribute.code(profile) for attribute in self.attributes]], dtype=np.int64)
        shares: Floats = np.exp(self.stream.prior.log_probabilities(codes)[0])
        if self.stream.people:
            return shares * float(np.exp(self.stream.prior.base).sum())
        # Without a history beside them, the number of examples says nothing of how often tasks are done at all.
        return shares * Tuned.least_examples * (len(shares) - 1)

    def _added(self, number: int) -> Transitions:
        return Transitions.pooled([self.stream.counts.of_node(number).recoded(self._stream_codes)])


class CombinedModels:
    """The background is the first model's, and the first model that has a goal wins its name."""

    def __init__(self, models: Sequence[Model]) -> None:
        names = (action for model in models for action in (*model.vocabulary, *model.stream.vocabulary))
        self.vocabulary = tuple(dict.fromkeys(names))
        self.codes = {action: code for code, action in enumerate(self.vocabulary, FIRST_ACTION)}
        everyday = {action for model in models for action in model.stream.everyday}
        self._is_everyday = np.array([False] * FIRST_ACTION + [action in everyday for action in self.vocabulary])
        self._sources = [_GoalTrees(model, self.codes) for model in models]
        goals: dict[str, tuple[_GoalTrees, int, Node]] = {}
        for model, source in zip(models, self._sources, strict=True):
            for number, (goal, tree) in enumerate(model.goals.items()):
                goals.setdefault(goal, (source, number, tree))
        self.goals, self._trees = tuple(goals), list(goals.values())
        self.calibrations = [source.stream.calibration[goal] for goal, (source, _, _) in goals.items()]
        self._roots = [Root(source.counts(tree)) for source, _, tree in self._trees]

        own = self._sources[0]
        self._followed = np.zeros(len(goals))
        if own.background:
            self._hand_over_routes(own)
        self._witnesses = self._count_witnesses(own)
        self._background = [Root(counts) for counts in own.background[:1]]
        self._shared = self._shared_actions()
        self._leaves: dict[Node, Automaton] = {}

    def filter(self, profile: Profile) -> StreamFilter:
        """Its classes are the goals, then their look-alikes, then the background if there is one."""
        own = self._sources[0]
        people = max(own.stream.people, 1)
        priors = {source: source.prior(profile) for source in self._sources}
        tasks = np.array([priors[source][number] for source, number, _ in self._trees])
        tasks *= 1 + self._followed / Tuned.least_examples
        look_alikes = tasks * Tuned.look_alike_odds / self._witnesses
        weights = np.concatenate([tasks, look_alikes, priors[own][-1:][: len(self._background)]])

        leaves = [self._leaf(number, profile) for number in range(len(self.goals))]
        classes = [
            *leaves,
            *(look_alike(leaf, root.length, self._is_everyday) for leaf, root in zip(leaves, self._roots, strict=True)),
        ]
        classes += [root.chain(list(self._background_path(profile)), self._shared.opening) for root in self._background]
        prior = weights / (weights.sum() + Tuned.ordinary_tasks / people)
        return StreamFilter(classes, prior, self._shared, 2 * len(self.goals))

    def _leaf(self, number: int, profile: Profile) -> Automaton:
        (source, _, tree), root = self._trees[number], self._roots[number]
        path = tree.ancestors(profile)
        leaf = path[-1]
        if leaf not in self._leaves:
            if isinstance(leaf.model, Hmm):
                self._leaves[leaf] = root.hmm(leaf.model, source.tree_codes, self._shared.opening)
            else:
                counts = [root.counts, *map(source.counts, path[1:])]
                levels = list(zip(counts, map(_smoothing, path), strict=True))
                self._leaves[leaf] = root.chain(levels, self._shared.opening)
        return self._leaves[leaf]

    def _background_path(self, profile: Profile) -> Iterator[tuple[Transitions, Smoothing]]:
        own = self._sources[0]
        codes = [attribute.code(profile) for attribute in own.attributes]
        for node, counts in zip(own.stream.background, own.background, strict=True):
            if all(codes[attribute] == code for attribute, code in node.conditions):
                yield counts, node.smoothing

    def _hand_over_routes(self, own: _GoalTrees) -> None:
        """Give each guide's goal the times that its usual path was followed here, which the background would claim."""
        root = own.background[0]
        for number, (goal, (source, _, _)) in enumerate(zip(self.goals, self._trees, strict=True)):
            route = source.stream.goals[goal].routes_for(())[0].actions
            steps: Ints = np.array([self.codes.get(action, UNKNOWN) for action in route])
            if source is own or len(steps) < 2:
                continue
            times = root.times_of(steps[:-1], steps[1:])
            if followed := times.min():
                self._followed[number] = followed
                taken = Transitions.pooled([Transitions(steps[:-1], steps[1:], followed / times)])
                own.background = [
                    counts.scaled((1 - taken.times_of(counts.before, counts.after)).clip(0))
                    for counts in own.background
                ]

    def _count_witnesses(self, own: _GoalTrees) -> Floats:
        """For each goal, how much independent evidence the history gives of which other work is like it."""
        witnesses = 1 + self._followed / Tuned.tasks_per_witness
        for number, ((source, _, tree), root) in enumerate(zip(self._trees, self._roots, strict=True)):
            if source is own and own.stream.people:
                found = max(root.tasks - tree.episodes, 0)
                witnesses[number] = min(own.stream.people + found / Tuned.tasks_per_witness, max(root.tasks, 1))
        return witnesses

    def _shared_actions(self) -> SharedActions:
        size, roots = FIRST_ACTION + len(self.vocabulary), [*self._roots, *self._background]
        history = Transitions.pooled(root.counts.where(root.counts.after != BORDER) for root in self._background)
        ordinary = (sums(history.after, history.times, size) + 1) / (history.times.sum() + Tuned.ordinary_actions)
        strays, uses = (np.concatenate(each) for each in zip(*((r.strays, r.stray_uses) for r in roots), strict=True))
        imagined = Tuned.stray_prior[1]
        stray = (sums(strays, uses, size) + imagined * ordinary) / (uses.sum() + imagined)
        return SharedActions(Transitions.pooled(root.counts for root in roots), ordinary, stray)


def _smoothing(node: Node) -> Smoothing:
    return node.model.smoothing if isinstance(node.model, Chain) else Smoothing(Tuned.crf_strength)

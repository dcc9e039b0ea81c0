"""Baum-Welch HMMs as the nodes of a tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import NDArray

from trainer.parallel import in_parallel
from trainer.runtime.arrays import Floats, Ints, ranges, running_sums
from trainer.runtime.trees.hmm import MAX_STATES, Hmm
from trainer.runtime.trees.nodes import NodeModel
from trainer.splits import folds
from trainer.trees.corpus import Corpus
from trainer.trees.hmm.batching import BatchPlan, Sequences, plan_batches
from trainer.trees.hmm.baum_welch import SMOOTHING, FitBatch, Workspace, normalise, pseudo_counts
from trainer.trees.hmm.forward_backward import Tables
from trainer.trees.learner import Fitted, Group

ITERATIONS = 10
STATE_CHOICES = (1, 2, 4, 8, 16, 32, 64, MAX_STATES)
_OTHER_EMISSION = 0.05  # At the start, P(a state emits any other action) / P(it emits its own).


@dataclass(frozen=True)
class HmmLearner:
    uses_prior: ClassVar[bool] = True

    states: tuple[int, ...]  # The most states for each goal; a node never has more than it has distinct actions.
    iterations: int = ITERATIONS
    jobs: int = 1
    _workspace: Workspace = field(default_factory=Workspace, repr=False, compare=False)

    def fit(self, corpus: Corpus, groups: Sequence[Group]) -> list[Fitted]:
        size, episodes = len(corpus.vocabulary), [group.episodes for group in groups]
        samples, sequences = Sequences.of(corpus, episodes)
        pairs, numbers = np.unique(samples.position_models * size + samples.symbols, return_inverse=True)
        firsts = np.searchsorted(pairs, np.arange(len(groups) + 1) * size)
        samples = replace(samples, symbols=numbers - firsts[samples.position_models])
        alphabets, actions = _cut(pairs % size, np.diff(firsts).tolist()), np.diff(firsts)
        states = np.minimum(actions, [self.states[group.goal] for group in groups])
        hmms: dict[int, Hmm] = {}
        steps = np.empty(len(samples.symbols))

        def train(plan: BatchPlan) -> None:
            models = plan.models
            own, positions = samples.of_models(models)
            smoothing = pseudo_counts(states[models], actions[models], size)
            least_emission = SMOOTHING / (size + 1) / (np.bincount(own.models, own.weights * own.lengths).max() + 1)
            initial = _start_from_chain(own, states[models], smoothing)
            batch = FitBatch(own, plan.stack_sizes, initial, self._workspace, least_emission)
            batch.train(smoothing, self.iterations)
            steps[positions] = batch.step_log_likelihoods()
            for model, count, start, transition, emission in zip(
                models.tolist(), states[models].tolist(), *batch.parameters, strict=True
            ):
                emission = emission[: len(alphabets[model]) + 1, :count].T.copy()
                hmms[model] = Hmm(alphabets[model], start[:count].copy(), transition[:count, :count].copy(), emission)

        in_parallel(train, plan_batches(samples, states), self.jobs)
        totals = _cut(np.add.reduceat(steps, samples.starts)[sequences], map(len, episodes))
        return [Fitted(hmms[model], episodes[model], totals[model]) for model in range(len(groups))]

    def prefix_scores(self, corpus: Corpus, models: Sequence[NodeModel], episodes: Sequence[Ints]) -> list[Floats]:
        hmms = cast(Sequence[Hmm], models)
        samples, sequences = Sequences.of(corpus, episodes)
        actions = _cut(samples.symbols, np.bincount(samples.position_models).tolist())
        samples = replace(samples, symbols=np.concatenate(list(map(Hmm.symbols, hmms, actions))))
        steps = np.empty(len(samples.symbols))

        def score(plan: BatchPlan) -> None:
            own, positions = samples.of_models(plan.models)
            tables = _stack([hmms[model] for model in plan.models], len(corpus.vocabulary))
            steps[positions] = FitBatch(own, plan.stack_sizes, tables, self._workspace).step_log_likelihoods()

        in_parallel(score, plan_batches(samples, np.array([len(hmm.start) for hmm in hmms])), self.jobs)
        prefixes = running_sums(steps, samples.lengths)[ranges(samples.starts[sequences], samples.lengths[sequences])]
        return _cut(prefixes, (corpus.lengths[own].sum() for own in episodes))

    def cross_validated(self, corpus: Corpus, seed: int) -> "HmmLearner":
        """Give each goal the number of states with the best likelihood on held-out people (Smyth, 2000)."""
        trials = []
        for goal in range(len(corpus.goal_names)):
            own = np.flatnonzero(corpus.goals == goal)
            trials += [
                (Group(goal, own[known], own[known]), own[held]) for known, held in folds(corpus.users[own], 3, seed)
            ]
        if not trials:
            return self
        totals = np.zeros((len(STATE_CHOICES), len(corpus.goal_names)))
        for choice, states in enumerate(STATE_CHOICES):
            fits = replace(self, states=(states,) * len(self.states)).fit(corpus, [group for group, _ in trials])
            scores = self.prefix_scores(corpus, [fit.model for fit in fits], [held for _, held in trials])
            for (group, held), prefixes in zip(trials, scores, strict=True):
                totals[choice, group.goal] += prefixes[np.cumsum(corpus.lengths[held]) - 1].sum()
        # A tie goes to the most states, which is the paper's rule.
        return replace(self, states=tuple(STATE_CHOICES[::-1][best] for best in totals.round(6)[::-1].argmax(axis=0)))


def _start_from_chain(samples: Sequences, states: Ints, smoothing: Tables) -> Tables:
    """Start from the Markov chain of each model's actions: one state an action, dealt out in turn if too few."""
    models, symbols, most = smoothing.emission.shape
    position_models, weights = samples.position_models, np.repeat(samples.weights, samples.lengths)
    frequencies = np.bincount(position_models * symbols + samples.symbols, weights, models * symbols).reshape(
        models, symbols
    )
    state_of = np.argsort(np.argsort(-frequencies, kind="stable")) % states[:, None]
    visited = state_of[position_models, samples.symbols]
    before = np.roll(visited, 1)
    before[samples.starts] = most
    transitions = np.bincount(
        (position_models * (most + 1) + before) * most + visited, weights, models * (most + 1) * most
    )
    transitions = transitions.reshape(models, most + 1, most)
    own = (state_of[:, :, None] == np.arange(most)) * frequencies[:, :, None]
    is_other = smoothing.emission > 0
    emission = own + is_other * (
        _OTHER_EMISSION * own.sum(axis=1, keepdims=True) / (is_other[:, :, :1].sum(axis=1, keepdims=True))
    )
    tables = Tables(smoothing.start + transitions[:, -1], smoothing.transition + transitions[:, :-1], emission)
    normalise(tables, tables)
    return tables


def _stack(hmms: Sequence[Hmm], vocabulary_size: int) -> Tables:
    states, symbols = np.max([hmm.emission.shape for hmm in hmms], axis=0)
    stack = Tables(*(np.zeros((len(hmms), *shape, states)) for shape in ((), (states,), (symbols,))))
    for hmm, start, transition, emission in zip(hmms, *stack, strict=True):
        states, symbols = hmm.emission.shape
        start[:states], transition[:states, :states] = hmm.start, hmm.transition
        emission[:symbols, :states] = hmm.action_emission(vocabulary_size).T
    return stack


def _cut(values: NDArray[Any], sizes: Iterable[int]) -> list[NDArray[Any]]:
    return [values[first:last] for first, last in pairwise(accumulate(sizes, initial=0))]

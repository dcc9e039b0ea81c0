"""CRFs for the tree search: a node's goal against the other goals of the same people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self, cast

import numpy as np

from trainer.parallel import in_parallel
from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.runtime.trees.crf import Crf, log_probability
from trainer.runtime.trees.nodes import NodeModel
from trainer.splits import folds
from trainer.trees.corpus import Corpus
from trainer.trees.crf.chains import filtered_log_odds
from trainer.trees.crf.training import Examples, feature_keys, key_of, solve
from trainer.trees.learner import Fitted, Group

ITERATIONS = 100
VARIANCES = (1.0, 10.0, 100.0)
_BATCH_ACTIONS = 60_000
_TUNING_ACTIONS = 30_000


@dataclass(frozen=True)
class CrfLearner:
    uses_prior: ClassVar[bool] = False
    iterations: int | None = None
    jobs: int = 1
    variance: float = VARIANCES[0]  # of the Gaussian prior on every weight

    def fit(self, corpus: Corpus, groups: Sequence[Group]) -> list[Fitted]:
        batches: dict[int, list[Group]] = {}
        actions = 0
        for group in groups:
            batches.setdefault(actions // _BATCH_ACTIONS, []).append(group)
            actions += int(corpus.lengths[group.population].sum())
        fitted = in_parallel(partial(self._fit_batch, corpus), list(batches.values()), self.jobs)
        return [node for batch in fitted for node in batch]

    def prefix_scores(self, corpus: Corpus, models: Sequence[NodeModel], episodes: Sequence[Ints]) -> list[Floats]:
        if not models:
            return []
        crfs = cast(Sequence[Crf], models)
        evidence = [_evidence(corpus, crf, own) for crf, own in zip(crfs, episodes, strict=True)]
        label_weights = np.repeat([crf.label_weights for crf in crfs], [len(own) for own in episodes], axis=0)
        log_odds = filtered_log_odds(
            corpus.lengths[np.concatenate(episodes)], np.concatenate(evidence), label_weights.T
        )
        return np.split(log_probability(log_odds), np.cumsum([len(own) for own in evidence])[:-1])

    def tuned(self, corpus: Corpus, seed: int) -> Self:
        """Loosen the prior for as long as the roots then name the goals of a held-out third of the people better."""
        best, best_score = self, -np.inf
        every = 1 + len(corpus.actions) // _TUNING_ACTIONS
        for known, held in folds(corpus.users, 3, seed, corpus.goals)[:1]:
            for variance in VARIANCES:
                learner = replace(self, variance=variance)
                score = learner._held_out_likelihood(corpus, known[::every], held[::every])
                if score <= best_score:
                    break
                best, best_score = learner, score
        return best

    def _held_out_likelihood(self, corpus: Corpus, known: Ints, held: Ints) -> float:
        goals = np.unique(corpus.goals[known])
        held = held[np.isin(corpus.goals[held], goals)]
        if not len(held):
            return 0.0
        fitted = self.fit(corpus, [Group(goal, known[corpus.goals[known] == goal], known) for goal in goals.tolist()])
        scores = np.array(self.prefix_scores(corpus, [node.model for node in fitted], [held] * len(goals)))
        lengths = corpus.lengths[held]
        truth = np.repeat(np.searchsorted(goals, corpus.goals[held]), lengths)
        own = scores[truth, np.arange(len(truth))] - np.logaddexp.reduce(scores, axis=0)
        return float((own / ranges(np.ones_like(lengths), lengths)).sum())

    def _fit_batch(self, corpus: Corpus, groups: Sequence[Group]) -> list[Fitted]:
        problems = [Examples.of(corpus, group) for group in groups]
        solutions = solve(problems, self.variance, self.iterations or ITERATIONS)
        return [
            Fitted(
                Crf(problem.features, solution.weights, solution.label_weights, _successors(corpus, group.episodes)),
                group.population,
                problem.by_episode(solution.terms),
            )
            for group, problem, solution in zip(groups, problems, solutions, strict=True)
        ]


def _evidence(corpus: Corpus, crf: Crf, episodes: Ints) -> Floats:
    known, wanted = key_of(crf.features[:, 0], crf.features[:, 1], corpus), feature_keys(corpus, episodes)
    places = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.asarray((crf.weights[places] * (known[places] == wanted)).sum(axis=0))


def _successors(corpus: Corpus, episodes: Ints) -> Ints:
    keys, counts = np.unique(feature_keys(corpus, episodes)[1], return_counts=True)
    pairs = np.column_stack(np.divmod(keys[np.argsort(-counts, kind="stable")], len(corpus.vocabulary)))
    pairs = pairs[pairs[:, 0] >= 0]
    return pairs[np.unique(pairs[:, 0], return_index=True)[1]]

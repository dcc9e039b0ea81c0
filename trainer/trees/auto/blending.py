"""Fitting everything that `auto` adds to its trees. All weights come from people held out in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from trainer.parallel import in_parallel
from trainer.runtime.arrays import Floats, Ints, running_sums, softmax
from trainer.runtime.trees.blend import LOGISTIC, PRIOR, TERMS, Blend
from trainer.runtime.trees.chain import SHARED_STRENGTH, START, Chain, ChainSet, Smoothing
from trainer.splits import folds
from trainer.trees.auto.calibration import blend_scores, caution, fit_weights
from trainer.trees.auto.growth import count_chain
from trainer.trees.auto.ngram import NgramCounts, fit_mixture_weights
from trainer.trees.auto.prefixes import Prefixes
from trainer.trees.branch import Branch
from trainer.trees.corpus import Corpus
from trainer.trees.prior import fit_prior

if TYPE_CHECKING:
    from trainer.trees.auto.logistic import DesignMatrix

FOLDS = 4
MIN_LOGISTIC_EPISODES = 40  # With fewer, held-out data cannot show whether the logistic term helps.
# Prefixes x goals. Past these, more data would cost time and hardly change the weights.
_TRAINING_CELLS = 1_500_000
_HELD_OUT_CELLS = 250_000
_MOST_PREFIXES = 100_000


class _Fold(NamedTuple):
    known: Ints
    held: Prefixes


def fit_blend(corpus: Corpus, roots: Sequence[Branch], iterations: int | None, jobs: int, seed: int) -> Blend:
    everyone, goal_count = np.arange(len(corpus.goals)), len(corpus.goal_names)
    sample = Prefixes.sample(corpus, everyone, min(_MOST_PREFIXES, _TRAINING_CELLS // goal_count), seed)
    design = None
    if goal_count > 1 and len(sample.episodes) >= max(MIN_LOGISTIC_EPISODES, 2 * goal_count):
        from trainer.trees.auto.logistic import (
            DesignMatrix,  # SciPy takes longer to import than a small model to train.
        )

        design = DesignMatrix(sample)
    trainer = _FoldTrainer(corpus, roots, design, iterations)
    chosen = _folds(corpus, sample.episodes, _HELD_OUT_CELLS // goal_count, seed)
    terms = in_parallel(trainer.terms, chosen, jobs)
    weights = fit_weights(
        np.concatenate([np.zeros((0, TERMS, goal_count)), *terms]),
        np.concatenate([everyone[:0], *(fold.held.steps for fold in chosen)]),
        np.concatenate([everyone[:0], *(fold.held.goals for fold in chosen)]),
    )

    def trial(number: int) -> tuple[Floats, Floats]:
        known, held = chosen[number]
        beliefs = softmax(blend_scores(terms[number], held.steps, weights))
        return NgramCounts.count(corpus, roots, known).trial(roots, held, beliefs)

    mixture = fit_mixture_weights(in_parallel(trial, range(len(chosen)), jobs))
    nothing = everyone[:0], np.zeros((0, TERMS - LOGISTIC, goal_count), dtype=np.float32)
    return Blend(
        count_chain(corpus, everyone, Smoothing(SHARED_STRENGTH)),
        *(design.fit(everyone, iterations) if design else nothing),
        weights * caution(int(corpus.units.max()) + 1),
        NgramCounts.count(corpus, roots, everyone).weighted(mixture),
    )


def _folds(corpus: Corpus, sampled: Ints, wanted_rows: int, seed: int) -> list[_Fold]:
    """As many folds as it takes to hold out the wanted prefixes."""
    chosen = []
    for known, held in folds(corpus.users, FOLDS, seed, corpus.goals):
        # Nothing can be learned from failing to recognise a goal that the others never showed.
        fair = held[np.isin(held, sampled) & np.isin(corpus.goals[held], corpus.goals[known])]
        if len(fair) and wanted_rows > 0:
            chosen.append(_Fold(known, Prefixes.sample(corpus, fair, wanted_rows, seed)))
            wanted_rows -= len(chosen[-1].held.steps)
    return chosen


@dataclass(frozen=True)
class _FoldTrainer:
    corpus: Corpus
    roots: Sequence[Branch]
    design: "DesignMatrix | None"
    iterations: int | None

    def terms(self, fold: _Fold) -> Floats:
        """What `BlendScorer` would hold after each held-out prefix, shape (rows, terms, goals)."""
        corpus, (known, held) = self.corpus, fold
        terms = np.zeros((len(held.steps), TERMS, len(corpus.goal_names)))
        evidence = self._log_likelihoods(fold) / np.sqrt(held.steps)[:, None]
        terms[:, :PRIOR] = evidence.reshape(len(terms), PRIOR, -1)
        terms[:, PRIOR] = fit_prior(corpus, known).log_probabilities(corpus.values[held.episodes])[held.owners]
        if self.design:
            terms[:, LOGISTIC:] = self.design.scores(held.episodes, *self.design.fit(known, self.iterations))
        return terms

    def _log_likelihoods(self, fold: _Fold) -> Floats:
        corpus, (known, held) = self.corpus, fold
        ancestor_chains: list[list[list[Chain]]] = [[[] for _ in self.roots] for _ in held.episodes]
        for branch in (branch for root in self.roots for branch in root.walk()):
            episodes = np.intersect1d(branch.group.episodes, known, assume_unique=True)
            chain = count_chain(corpus, episodes, cast(Chain, branch.model).smoothing)
            for place in np.flatnonzero(np.isin(held.episodes, branch.group.population)).tolist():
                ancestor_chains[place][branch.group.goal].append(chain)
        shared = count_chain(corpus, known, Smoothing(SHARED_STRENGTH))
        probabilities = []
        for own, actions in zip(ancestor_chains, held.sequences(), strict=True):
            chains = ChainSet(shared, own, len(corpus.vocabulary))
            probabilities += [chains.probabilities(*move) for move in pairwise([START, *actions])]
        return running_sums(np.log(probabilities), held.lengths)[held.ends]

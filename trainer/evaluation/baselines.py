"""The six classifiers of section 5.7 of Antwarg, Rokach and Shapira: three learners, with and without trigrams."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import chi2
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from trainer.evaluation.bayesian_network import BayesianNetwork, Values
from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.episodes import Episode
from trainer.trees.binning import code_profiles

TRIGRAMS = 100
_SMALLEST_LEAF = 5
# What a leaf must explain to survive pruning, in bits over all episodes; with few episodes, in bits for each.
_LEAF_COST, _MOST_LEAF_COST = 4.0, 0.02
_Trigram: TypeAlias = tuple[str | None, str | None, str]


class _Cases(NamedTuple):
    known: Values  # (cases, variables)
    sizes: list[int]  # how many values each variable has
    classes: Ints  # (cases,)
    episodes: int  # that the cases were cut from
    asked: Values  # (questions, variables)


class Baselines:
    """The features of one split, shared by the classifiers. Like the models, they answer after each action."""

    def __init__(self, known: Sequence[Episode], asked: Sequence[Episode], steps: int) -> None:
        self._parts = known, asked
        self._steps = steps
        self._lengths = [[min(len(episode.actions), steps) for episode in part] for part in self._parts]
        self._goals, self._classes = np.unique([str(episode.goal) for episode in known], return_inverse=True)

    def answer(self, learner: str, with_trigrams: bool) -> tuple[list[str], Floats]:
        """The goal and its probability (NaN from the SVM) for each prefix of the asked episodes, end to end."""
        sizes, known, asked = self._attributes
        classes = self._classes
        asked = np.repeat(asked, self._lengths[1], axis=0)
        if with_trigrams:
            known_trigrams, asked_trigrams = self._trigrams
            sizes = sizes + [2] * known_trigrams.shape[1]
            known = np.hstack([np.repeat(known, self._lengths[0], axis=0), known_trigrams])
            asked = np.hstack([asked, asked_trigrams])
            classes = np.repeat(classes, self._lengths[0])
        classify = _LEARNERS[learner] if sizes and len(self._goals) > 1 else _commonest
        best, confidence = classify(_Cases(known, sizes, classes, len(self._classes), asked))
        return self._goals[best].tolist(), confidence

    @cached_property
    def _attributes(self) -> tuple[list[int], Values, Values]:
        """Binned as for the trees, with "missing" as value 0."""
        known, asked = self._parts
        attributes, values = code_profiles([episode.profile for episode in known])
        others = np.array([[own.code(episode.profile) for own in attributes] for episode in asked], dtype=np.int64)
        return [len(own.values) + 1 for own in attributes], (values + 1).astype(np.int8), (others + 1).astype(np.int8)

    @cached_property
    def _trigrams(self) -> tuple[Values, Values]:
        """Whether each prefix holds each of the best trigrams."""
        known, asked = ([trigrams_of(episode.actions[: self._steps]) for episode in part] for part in self._parts)
        columns = {trigram: column for column, trigram in enumerate(best_trigrams(known, self._classes))}
        return _presence(known, columns), _presence(asked, columns)


def trigrams_of(actions: Sequence[str]) -> list[_Trigram]:
    """One ending at each action. The start is padded, or the first two answers could use no action at all."""
    return list(zip([None, None, *actions], [None, *actions], actions, strict=False))


def best_trigrams(episodes: Sequence[Sequence[_Trigram]], classes: Ints) -> list[_Trigram]:
    """Those whose presence in an episode depends most on its class, by chi-square."""
    numbers: dict[_Trigram, int] = {}
    cells = {(row, numbers.setdefault(own, len(numbers))) for row, episode in enumerate(episodes) for own in episode}
    scores, _ = chi2(sparse.csr_array((np.ones(len(cells)), tuple(zip(*cells, strict=True)))), classes)
    trigrams = list(numbers)
    return [trigrams[number] for number in np.argsort(-scores, kind="stable")[:TRIGRAMS]]


def _presence(episodes: Sequence[Sequence[_Trigram]], columns: dict[_Trigram, int]) -> Values:
    present = np.zeros((sum(map(len, episodes)), len(columns)), dtype=np.int8)
    end = 0
    for episode in episodes:
        start, end = end, end + len(episode)
        for row, trigram in enumerate(episode, start):
            if trigram in columns:
                present[row:end, columns[trigram]] = 1
    return present


def _bayesian_network(cases: _Cases) -> tuple[Ints, Floats]:
    return _likeliest(BayesianNetwork.fit(cases.known, cases.sizes, cases.classes).posterior(cases.asked))


def _svm(cases: _Cases) -> tuple[Ints, Floats]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(dual=False, tol=1e-3).fit(*_merged(cases))
    return svm.predict(_indicators(cases.asked, cases.sizes)), np.full(len(cases.asked), np.nan)


def _decision_tree(cases: _Cases) -> tuple[Ints, Floats]:
    tree = DecisionTreeClassifier(
        criterion="entropy",
        min_weight_fraction_leaf=min(_SMALLEST_LEAF, np.bincount(cases.classes).min()) / len(cases.classes),
        ccp_alpha=min(_LEAF_COST / cases.episodes, _MOST_LEAF_COST),
        random_state=0,
    )
    return _likeliest(tree.fit(*_merged(cases)).predict_proba(_indicators(cases.asked, cases.sizes)))


def _commonest(cases: _Cases) -> tuple[Ints, Floats]:
    return _likeliest(np.tile(np.bincount(cases.classes) / len(cases.classes), (len(cases.asked), 1)))


def _likeliest(probabilities: Floats) -> tuple[Ints, Floats]:
    return probabilities.argmax(axis=1), probabilities.max(axis=1)


def _merged(cases: _Cases) -> tuple[sparse.csr_matrix, Ints, Ints]:
    """Equal cases once, with their number as a weight: most prefixes repeat another's features."""
    rows = np.ascontiguousarray(np.column_stack([cases.known, cases.classes.astype(np.int16)]))
    _, first, copies = np.unique(rows.view(f"V{rows.strides[0]}"), return_index=True, return_counts=True)
    return _indicators(cases.known[first], cases.sizes), cases.classes[first], copies


def _indicators(values: Values, sizes: list[int]) -> sparse.csr_matrix:
    """A column for each value. That of 0, a missing attribute or an absent trigram, stays empty."""
    cases, variables = values.nonzero()
    columns = np.cumsum([0, *sizes[:-1]])[variables] + values[cases, variables]
    return sparse.csr_matrix((np.ones(len(cases)), (cases, columns)), shape=(len(values), sum(sizes)))


_LEARNERS = {"bayes": _bayesian_network, "svm": _svm, "tree": _decision_tree}

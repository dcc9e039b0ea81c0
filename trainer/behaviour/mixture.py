"""Unsupervised learning: EM over a mixture of Markov models (the paper's equations 3 to 5)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score
from threadpoolctl import threadpool_limits

from trainer.behaviour.fitting import check_features
from trainer.behaviour.markov import MOST_ITERATIONS, TOLERANCE, chance_of_leaving, first_guess, reestimate
from trainer.behaviour.options import Options
from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.behaviour.frames import Frames, session_means
from trainer.runtime.behaviour.markov import MarkovModels, Stream
from trainer.runtime.behaviour.model import MAX_BEHAVIOURS, BehaviourModel, FrameLabels
from trainer.runtime.behaviour.scaling import Scaling
from trainer.runtime.errors import TrainerError

MOST_CLUSTERS_TRIED = 10
_SETTLING_ITERATIONS = 3
_RECORDINGS_A_CLUSTER = 3


class TooFewRecordingsError(TrainerError):
    """There are no groups to look for."""


@dataclass(frozen=True)
class Mixture:
    model: BehaviourModel
    """Its labels are "cluster 1", "cluster 2" and so on."""
    memberships: Floats
    """P(cluster | recording), as [recording, cluster]."""
    f_statistics: dict[int, float]
    """For each number of clusters tried."""

    @property
    def assignments(self) -> Ints:
        return self.memberships.argmax(axis=1)  # type: ignore[no-any-return]

    @property
    def answers(self) -> FrameLabels:
        return self.model.answers(self.assignments, self.memberships)


def fit_mixture(recordings: Frames, options: Options, clusters: int | None = None) -> Mixture:
    """Cluster whole sessions, whatever their labels. The number of clusters defaults to the best by F-statistic."""
    check_features(recordings)
    if not options.method.is_markov:
        raise TrainerError(f"A mixture is made of Markov models (hmm, ms-hmm, mc or ms-mc), not of {options.method}.")
    layout, states = options.layout(recordings.features)
    scaling, lengths = Scaling.of(recordings.values), recordings.lengths
    scaled = scaling(recordings.values)
    with threadpool_limits(1):
        groups, f_statistics = _first_groups(_summaries(scaled, recordings), clusters, options.seed)
        weights = np.eye(groups.max() + 1)[groups]
        members, is_gaussian = np.repeat(weights, lengths, axis=0), options.method.is_gaussian
        streams = [first_guess(scaled, members, columns, states, is_gaussian, options.seed) for columns in layout]
        streams, weights = _expect_and_maximise(streams, scaled, lengths, weights)
    count = weights.shape[1]
    labels = tuple(f"cluster {number}" for number in range(1, count + 1))
    tracker = MarkovModels(tuple(streams), chance_of_leaving(lengths, weights))
    model = BehaviourModel(
        options.method.value, recordings.features, recordings.seconds, labels, scaling, tracker, np.ones(count)
    )
    return Mixture(model, weights, f_statistics)


def _summaries(scaled: Floats, recordings: Frames) -> Floats:
    """Each recording's mean frame and mean change between frames, since behaviours may differ in either."""
    changes = np.abs(np.diff(scaled, axis=0, prepend=0))
    changes[recordings.starts] = 0
    # A first frame has no change of its own, and zero would set short recordings apart.
    changes[recordings.starts] = changes.sum(axis=0) / max(len(changes) - len(recordings.lengths), 1)
    return session_means(np.hstack([scaled, changes / 2]), recordings.lengths)


def _first_groups(summaries: Floats, clusters: int | None, seed: int) -> tuple[Ints, dict[int, float]]:
    """The k-means partition with the highest F-statistic, largest group first."""
    most = min(len(np.unique(summaries.round(6), axis=0)), len(summaries) - 1, MAX_BEHAVIOURS)
    if most < 2:
        raise TooFewRecordingsError(
            "Clustering needs at least three recordings that are not all alike. Try --cut on long ones."
        )
    if clusters is not None and not 2 <= clusters <= most:
        raise TrainerError(f"These recordings can be put in 2 to {most} clusters, not {clusters}.")
    tried = max(min(most, MOST_CLUSTERS_TRIED, len(summaries) // _RECORDINGS_A_CLUSTER), 2)
    partitions = {
        count: KMeans(count, n_init=4, random_state=seed).fit_predict(summaries)
        for count in ([clusters] if clusters else range(2, tried + 1))
    }
    f_statistics = {count: _f_statistic(summaries, groups) for count, groups in partitions.items()}
    groups = partitions[max(f_statistics, key=f_statistics.__getitem__)]
    return np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups], f_statistics


def _f_statistic(summaries: Floats, groups: Ints) -> float:
    """Variance between groups over variance within them (Caliński and Harabasz)."""
    is_exact = all(np.ptp(summaries[groups == group], axis=0).max() < 1e-6 for group in np.unique(groups))
    return np.inf if is_exact else float(calinski_harabasz_score(summaries, groups))  # scikit-learn would say 1.


def _expect_and_maximise(
    streams: list[Stream], scaled: Floats, lengths: Ints, weights: Floats
) -> tuple[list[Stream], Floats]:
    """The first iterations keep the groups as they are, until each model has learned its own."""
    best = -np.inf
    for iteration in range(MOST_ITERATIONS):
        passes = [stream.forward(stream.evidence(scaled), lengths) for stream in streams]
        if iteration >= _SETTLING_ITERATIONS:
            joint = sum(likelihoods for _, likelihoods in passes) + np.log(weights.mean(axis=0) + 1e-12)
            weights, likelihood = softmax(joint), logsumexp(joint, axis=1).sum()
            if likelihood - best < TOLERANCE * len(scaled):
                break
            best = likelihood
        streams = [
            reestimate(stream, filtered, scaled, lengths, weights)
            for stream, (filtered, _) in zip(streams, passes, strict=True)
        ]
    return streams, weights

"""Unsupervised learning: EM over a mixture of Markov models (the paper's equations 3 to 5), and its clusters."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score
from threadpoolctl import threadpool_limits

from trainer.behaviour.fitting import check_features
from trainer.behaviour.markov import MOST_ITERATIONS, TOLERANCE, exit_probabilities, initial_stream, reestimate
from trainer.behaviour.options import Options
from trainer.runtime.arrays import Floats, Ints, softmax
from trainer.runtime.behaviour.frames import UNLABELLED, Frames, Scaling, session_means
from trainer.runtime.behaviour.markov import MarkovModels, Stream
from trainer.runtime.behaviour.model import MAX_BEHAVIOURS, BehaviourModel, FrameLabels
from trainer.runtime.errors import TrainerError

_TRAITS = 4
_LEAST_DEVIATION = 0.2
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
        groups, f_statistics = _initial_groups(_summaries(scaled, recordings), clusters, options.seed)
        weights = np.eye(groups.max() + 1)[groups]
        members, is_gaussian = np.repeat(weights, lengths, axis=0), options.method.is_gaussian
        streams = [initial_stream(scaled, members, columns, states, is_gaussian, options.seed) for columns in layout]
        streams, weights = _expect_and_maximise(streams, scaled, lengths, weights)
    count = weights.shape[1]
    labels = tuple(f"cluster {number}" for number in range(1, count + 1))
    tracker = MarkovModels(tuple(streams), exit_probabilities(lengths, weights))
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


def _initial_groups(summaries: Floats, clusters: int | None, seed: int) -> tuple[Ints, dict[int, float]]:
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
        passes = [stream.forward(stream.log_emission(scaled), lengths) for stream in streams]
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


class Trait(NamedTuple):
    feature: str
    deviation: float
    """Of the cluster's mean from that of all frames, in standard deviations on the model's scale."""
    mean: float
    others: float
    """The mean in the other clusters."""


def named(mixture: Mixture, names: Mapping[str, str]) -> Mixture:
    """With `names` in place of the labels of some clusters, which are given by their numbers from 1."""
    labels = {str(number): label for number, label in enumerate(mixture.model.labels, 1)}
    if unknown := names.keys() - labels.keys():
        raise TrainerError(f"There is no cluster {min(unknown)}: they are numbered 1 to {len(labels)}.")
    return replace(mixture, model=replace(mixture.model, labels=tuple({**labels, **names}.values())))


def traits_of(mixture: Mixture, recordings: Frames, cluster: int) -> list[Trait]:
    is_inside = np.repeat(mixture.assignments == cluster, recordings.lengths)
    if is_inside.all() or not is_inside.any():
        return []
    deviations = mixture.model.scaling(recordings.values[is_inside]).mean(axis=0)
    values = np.ma.masked_invalid(recordings.values)
    inside, outside = (np.ma.filled(values[rows].mean(axis=0), np.nan) for rows in (is_inside, ~is_inside))
    traits = map(Trait, recordings.features, deviations, inside, outside)
    marked = [trait for trait in traits if abs(trait.deviation) >= _LEAST_DEVIATION]
    return sorted(marked, key=lambda trait: -abs(trait.deviation))[:_TRAITS]


def describe_clusters(mixture: Mixture, recordings: Frames) -> str:
    statistics = ", ".join(f"{count}: {value:,.1f}" for count, value in mixture.f_statistics.items())
    lines = [f"F-statistic by number of clusters: {statistics}"]
    for cluster, name in enumerate(mixture.model.labels):
        members = recordings.select(np.flatnonzero(mixture.assignments == cluster))
        count = len(members.lengths)
        lines += [
            "",
            f"{name} (recordings: {count:,}, frames: {len(members.values):,}, people: {len(set(members.users))})",
        ]
        lines += [
            f"  {'high' if trait.deviation > 0 else 'low':4} {trait.feature}: {_contrast(trait)}"
            for trait in traits_of(mixture, recordings, cluster)
        ] or ["  no feature's average stands out"]
        known = Counter(members.labels[members.starts].tolist())
        if shares := [f"{label} {n / count:.0%}" for label, n in known.most_common(3) if label != UNLABELLED]:
            lines.append(f"  recorded as {', '.join(shares)}")
    return "\n".join(lines)


def _contrast(trait: Trait) -> str:
    """Both means, with digits enough to tell them apart."""
    digits = next((count for count in range(3, 16) if f"{trait.mean:.{count}g}" != f"{trait.others:.{count}g}"), 3)
    mean, others = (f"{float(f'{value:.{digits}g}'):,.15g}" for value in (trait.mean, trait.others))
    return f"{mean} on average, against {others} elsewhere"

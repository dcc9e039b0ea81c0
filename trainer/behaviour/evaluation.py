"""The paper's experiments (section 5) on any labelled frames, exit_probability out one person at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from trainer.behaviour.fitting import check_trainable, fit
from trainer.behaviour.mixture import TooFewRecordingsError, fit_mixture
from trainer.behaviour.options import BehaviourMethod, Options, Progress, no_progress
from trainer.behaviour.scores import EditCounts, count_confusions, count_edits
from trainer.runtime.arrays import Ints, ranges
from trainer.runtime.behaviour.frames import UNLABELLED, Frames, Names
from trainer.runtime.behaviour.model import BehaviourModel
from trainer.runtime.errors import TrainerError
from trainer.splits import folds

MOST_LEFT_OUT_SINGLY = 30
_FOLDS_OTHERWISE = 5


class System(NamedTuple):
    method: BehaviourMethod
    is_supervised: bool


@dataclass
class Scores:
    confusions: Ints
    """Of whole recordings, as [true, answered]."""
    tracked: Names
    """The on-line label of every frame, in the sessions as they were recorded."""
    edits: EditCounts = field(default=EditCounts(0, 0, 0, 0))
    cluster_counts: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class BehaviourEvaluation:
    frames: Frames
    folds: int
    scores: dict[System, Scores]


def systems_for(frames: Frames, options: Options, methods: Sequence[str], unsupervised: bool) -> list[System]:
    """The rows of the tables. Without `methods`: all, but the multi-stream ones only if there are streams."""
    has_streams = bool(options.named_streams(frames.features))
    chosen = [
        each for each in BehaviourMethod if (each in methods if methods else has_streams or not each.is_multi_stream)
    ]
    mixtures = [System(method, False) for method in chosen if unsupervised and method.is_markov]
    return [*(System(method, True) for method in chosen), *mixtures]


def evaluate(
    frames: Frames,
    systems: Sequence[System],
    options: Options,
    fold_count: int | None = None,
    clusters: int | None = None,
    progress: Progress = no_progress,
) -> BehaviourEvaluation:
    """`options` gives every system its streams, states and seed."""
    check_trainable(frames)
    for system in systems:
        if system.method.is_markov:
            replace(options, method=system.method).layout(frames.features)  # A mistake should not wait for its turn.
    frames = frames.select(np.flatnonzero(frames.labelled_sessions))
    behaviours, splits = frames.behaviours, _splits(frames, fold_count, options.seed)
    no_confusions = np.zeros((len(behaviours), len(behaviours)), dtype=np.int64)
    scores = {system: Scores(no_confusions.copy(), np.full_like(frames.labels, UNLABELLED)) for system in systems}
    random = np.random.default_rng(options.seed)
    for fold, (kept, held) in enumerate(splits):
        sessions, tested = frames.select(kept), frames.select(held)
        recordings, asked = sessions.recordings(), tested.recordings()
        joined, rows = _joined_at_random(asked, random), ranges(frames.starts[held], frames.lengths[held])
        for number, (system, score) in enumerate(scores.items()):
            progress((fold + number / len(scores)) / len(splits), f"fold {fold + 1} of {len(splits)}: {system.method}")
            chosen = replace(options, method=system.method)
            if system.is_supervised:
                model = fit(recordings, chosen)
            else:
                model = _named_by_majority(recordings, chosen, clusters)
                score.cluster_counts.append(len(model.labels))
            score.confusions += count_confusions(behaviours, asked.labels[asked.starts], model.classify(asked).labels)
            score.edits = EditCounts(*map(sum, zip(score.edits, *_edits(model, joined), strict=True)))
            if system.method is BehaviourMethod.AUTO and len(recordings.lengths) > len(sessions.lengths):
                model = fit(sessions, chosen)  # It alone also learns from the order of behaviours in a session.
            score.tracked[rows] = model.track(tested).labels
    return BehaviourEvaluation(frames, len(splits), scores)


def _splits(frames: Frames, count: int | None, seed: int) -> list[tuple[Ints, Ints]]:
    people = len(set(frames.users))
    count = count or (people if 1 < people <= MOST_LEFT_OUT_SINGLY else _FOLDS_OTHERWISE)
    splits = folds(frames.users.tolist(), count, seed, goals=frames.labels[frames.starts].tolist())
    if not splits or any(len(frames.select(kept).behaviours) < 2 for kept, _ in splits):
        raise TrainerError(
            "There is too little to evaluate: whichever person (or, of one person, session) is left out,"
            " the rest must show at least two behaviours."
        )
    return splits


def _joined_at_random(recordings: Frames, random: np.random.Generator) -> Frames:
    """One long session for each person."""
    order = random.permutation(len(recordings.lengths))
    order = order[np.argsort(recordings.users[order], kind="stable")]
    return recordings.select(order).joined(np.unique(recordings.users[order], return_inverse=True)[1])


def _named_by_majority(recordings: Frames, options: Options, clusters: int | None) -> BehaviourModel:
    """A mixture whose clusters are labelled, after training, as most of their recordings are."""
    try:
        mixture = fit_mixture(recordings, options, clusters)
    except TooFewRecordingsError as error:
        raise TrainerError(
            "With one person or session left out, too few different recordings remain to cluster."
            " Add --no-unsupervised to score the other models."
        ) from error
    labels = recordings.labels[recordings.starts]
    groups = (labels[mixture.assignments == cluster] for cluster in range(len(mixture.model.labels)))
    names = tuple(Counter(group.tolist() or labels.tolist()).most_common(1)[0][0] for group in groups)
    return replace(mixture.model, labels=names)


def _edits(model: BehaviourModel, sessions: Frames) -> list[EditCounts]:
    true, tracked = (
        np.split(labels, sessions.starts[1:]) for labels in (sessions.labels, model.best_path(sessions)[0])
    )
    return list(map(count_edits, true, tracked))

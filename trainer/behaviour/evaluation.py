"""The paper's measures and experiments (section 5) on any labelled frames, leaving out one person at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from trainer.behaviour.fitting import check_trainable, fit
from trainer.behaviour.mixture import TooFewRecordingsError, fit_mixture
from trainer.behaviour.options import BehaviourMethod, Options, Progress, no_progress
from trainer.runtime.arrays import Floats, Ints, ranges
from trainer.runtime.behaviour.frames import UNLABELLED, Frames, Names
from trainer.runtime.behaviour.model import BehaviourModel
from trainer.runtime.errors import TrainerError
from trainer.splits import folds

_PAPERS_PAIRS = (("scanning", "exploring"), ("searching", "wandering"))
MOST_LEFT_OUT_SINGLY = 30
_FOLDS_OTHERWISE = 5


class EditCounts(NamedTuple):
    """What turns the true sequence of behaviours, `length` long, into the tracked one."""

    length: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def shares(self) -> tuple[float, float, float, float]:
        """Correct, substituted, deleted and inserted, as in the paper's Table 2."""
        substituted, deleted, inserted = (count / self.length for count in self[1:])
        return 1 - substituted - deleted, substituted, deleted, inserted


def count_edits(true: Names, tracked: Names) -> EditCounts:
    """Unit costs, with runs of one label collapsed. Of equally short edits, the one with the fewest matches counts."""
    true, tracked = (labels[np.append(True, labels[1:] != labels[:-1])] for labels in (true, tracked))
    edit = len(tracked) + 1  # Costs are edits * edit + insertions, so that fewer insertions win a tie.
    inserting = np.arange(len(tracked) + 1) * (edit + 1)
    costs = inserting
    for label in true:
        reached = costs + edit
        reached[1:] = np.minimum(reached[1:], costs[:-1] + edit * (tracked != label))
        costs = np.minimum.accumulate(reached - inserting) + inserting
    edits, insertions = divmod(int(costs[-1]), edit)
    deletions = len(true) - len(tracked) + insertions
    return EditCounts(len(true), edits - insertions - deletions, deletions, insertions)


def count_confusions(behaviours: Sequence[str], true: Names, answered: Names) -> Ints:
    """[true, answered], for sorted `behaviours`."""
    counts = np.zeros((len(behaviours), len(behaviours)), dtype=np.int64)
    np.add.at(counts, (np.searchsorted(behaviours, true), np.searchsorted(behaviours, answered)), 1)
    return counts


def similar_pairs(behaviours: Sequence[str], given: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Those given, if each names two of the behaviours; without any, the paper's."""
    known = {name.casefold() for name in behaviours}
    for pair in given:
        if len(pair) != 2 or not known.issuperset(name.casefold() for name in pair):
            raise TrainerError(f"{','.join(pair)!r} is not two of the labels, which are: {', '.join(behaviours)}.")
    return given or _PAPERS_PAIRS


def credit_for(behaviours: Sequence[str], similar: Iterable[Sequence[str]]) -> Floats:
    """What each answer earns: all when right, and half for taking one of a similar pair for the other."""
    credit = np.zeros((len(behaviours), len(behaviours)))
    for pair in similar:
        is_in_pair = np.isin([name.casefold() for name in behaviours], [name.casefold() for name in pair])
        credit[np.outer(is_in_pair, is_in_pair)] = 0.5
    np.fill_diagonal(credit, 1)
    return credit


def accuracy(confusions: Ints, credit: Floats | None = None) -> float:
    return float((np.trace(confusions) if credit is None else (confusions * credit).sum()) / confusions.sum())


def mean_recall(confusions: Ints) -> float:
    totals = confusions.sum(axis=1)
    return float((confusions.diagonal()[totals > 0] / totals[totals > 0]).mean())


def count_changes(labels: Names, starts: Ints) -> int:
    """Changes of label inside sessions."""
    return int(np.delete(labels != np.roll(labels, 1), starts).sum())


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
    borders = sessions.starts[1:]
    return list(map(count_edits, np.split(sessions.labels, borders), np.split(model.best_path(sessions)[0], borders)))

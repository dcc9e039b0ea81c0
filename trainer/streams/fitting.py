"""Fits the stream model: counts for each goal and the background, routes to advise, and a calibration."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from trainer.runtime.arrays import Flags, Ints
from trainer.runtime.episodes import Episode
from trainer.runtime.stream.chains import BORDER
from trainer.runtime.stream.dynamics import Dynamics
from trainer.runtime.stream.model import GoalRoutes, MoveCounts, StreamModel, UserType
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.tree import Node
from trainer.splits import folds
from trainer.streams.activity import Activity
from trainer.streams.adoption import Adoption, Reading
from trainer.streams.calibration import (
    ReplayedTask,
    calibrate,
    calibrated,
    held_out_tasks,
    recognition,
    replay,
    threshold_curve,
)
from trainer.streams.marks import Marks
from trainer.streams.routes import find_routes

_FOLDS = 3
_LEAST_PEOPLE = 10  # With fewer, each may have taught different tasks, so single examples are held out.
# One person's habits change: whatever their history says, a task's first action is not enough by itself.
_OTHER_OPENINGS = 0.6
_REPEAT_PRIOR = 5.0
_LEAST_REPEAT = 0.1


def fit_stream(
    episodes: Sequence[Episode], trees: Mapping[str, Node], attributes: Sequence[Attribute] = (), seed: int = 0
) -> StreamModel:
    """Learn from labelled and unlabelled episodes alike. Every goal in `trees` must have an example."""
    activity = Activity(episodes, list(trees), attributes)
    marks = Marks(activity)
    adoption = Adoption(activity, marks)
    history = int(activity.history.is_real.sum())
    repeat = _repeat_factor(activity) if history else 1.0
    rng = np.random.default_rng(seed)

    partial_counts, outcomes = [], []
    for examples, pieces in _held_out(activity, seed):
        reading = adoption.read(~examples)
        partial_counts.append(reading.counts)
        outcomes += _try_out(activity, adoption.recount(reading.shares, ~pieces), examples, pieces, repeat, rng)
    is_absent = marks.absent_from_history() & (history > 0)
    if not history and marks.are_few_and_varied():
        outcomes += _try_untaught(activity, adoption, rng)
        is_absent[:] = True
    people = len(np.unique(activity.history.person))
    # One person's examples overstate how often their tasks are done, and must not raise a confidence.
    line = calibrate(outcomes, may_raise=people >= _LEAST_PEOPLE, is_absent=is_absent)
    calibrations = [line._replace(ceiling=ceiling) for ceiling in marks.ceilings().tolist()]
    outcomes = calibrated(outcomes, calibrations)

    everything = np.ones(len(activity.goal), dtype=bool)
    counts, type_counts = activity.count(activity.meant, everything)
    reading = adoption.read(everything)
    counts += adoption.settle(reading.counts, partial_counts)
    openings = activity.moves.before == BORDER
    counts[openings, -1] += counts[openings, :-1].sum(axis=1) * (_OTHER_OPENINGS / people if people else 0)
    return StreamModel(
        goals=_routes(episodes, trees),
        vocabulary=activity.vocabulary,
        counts=MoveCounts.of(activity.moves, counts),
        history=history,
        attribute=activity.attribute,
        type_counts=MoveCounts.of(activity.moves, type_counts + reading.type_counts),
        repeat=repeat,
        calibration=dict(zip(trees, calibrations, strict=True)),
        curve=threshold_curve(outcomes),
        recognition=dict(zip(trees, recognition(outcomes, activity.examples_of), strict=True)),
    )


def _held_out(activity: Activity, seed: int) -> list[tuple[Flags, Flags]]:
    """For each fold, which examples and which pieces of the history it holds out."""
    people = np.concatenate([activity.person, activity.history.person])
    goals = np.append(activity.goal, np.full(len(activity.history.person), activity.goal_count))
    if len(np.unique(activity.person)) < _LEAST_PEOPLE:
        people = np.arange(len(people))
    held = [np.isin(np.arange(len(people)), test) for _, test in folds(people, _FOLDS, seed, goals)]
    parts = [(each[: len(activity.goal)], each[len(activity.goal) :]) for each in held]
    return [(examples, pieces) for examples, pieces in parts if not examples.all()]


def _try_out(
    activity: Activity, reading: Reading, examples: Flags, pieces: Flags, repeat: float, rng: np.random.Generator
) -> list[ReplayedTask]:
    """Follow what is held out with a model of the rest, slips left in: the held-out examples helped to find those."""
    counts, type_counts = activity.count(activity.shown, ~examples)
    counts, type_counts = counts + reading.counts, type_counts + reading.type_counts
    history = int(activity.history.is_real[:, ~pieces].sum())
    repeats = np.append(np.full(activity.goal_count, repeat), 1.0)

    @cache
    def dynamics(user_type: int) -> Dynamics:
        own = type_counts[:, user_type] if user_type >= 0 else None
        return Dynamics(activity.moves, counts, own, history, repeats)

    return replay(held_out_tasks(activity, examples, pieces, reading.shares, rng), dynamics, rng)


def _try_untaught(activity: Activity, adoption: Adoption, rng: np.random.Generator) -> list[ReplayedTask]:
    """With no history, whole goals held out stand in for untaught work."""
    held = [activity.goal % _FOLDS == fold for fold in range(min(_FOLDS, activity.goal_count))]
    no_pieces = np.zeros(0, dtype=bool)
    return [
        outcome
        for examples in held
        if not examples.all()
        for outcome in _try_out(activity, adoption.read(~examples), examples, no_pieces, 1.0, rng)
    ]


def _repeat_factor(activity: Activity) -> float:
    """Pairs of one person's examples that share a goal, against chance. In a study, nobody does a task twice."""

    def pairs(*groups: Ints) -> float:
        sizes = np.unique(np.column_stack(groups), axis=0, return_counts=True)[1]
        return float(sizes @ (sizes - 1) / 2)

    by_chance = pairs(activity.person) * pairs(activity.goal) / max(pairs(np.zeros_like(activity.goal)), 1)
    ratio = (pairs(activity.person, activity.goal) + _REPEAT_PRIOR) / (by_chance + _REPEAT_PRIOR)
    return max(ratio, _LEAST_REPEAT) if ratio < 0.5 else 1.0


def _routes(episodes: Sequence[Episode], trees: Mapping[str, Node]) -> dict[str, GoalRoutes]:
    examples: dict[str, dict[UserType, list[Sequence[str]]]] = {goal: {} for goal in trees}
    for episode in episodes:
        if episode.goal in examples and len(episode.actions):
            user_type = trees[episode.goal].user_type(episode.profile)
            for depth in range(len(user_type) + 1):
                examples[episode.goal].setdefault(user_type[:depth], []).append(episode.actions)
    return {
        goal: GoalRoutes({user_type: find_routes(paths) for user_type, paths in by_type.items()})
        for goal, by_type in examples.items()
    }

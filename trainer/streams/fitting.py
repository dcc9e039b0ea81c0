"""Fits what the goal trees need to follow a stream: their part of the history, a background, and a calibration."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from trainer.runtime.arrays import Flags, Ints
from trainer.runtime.episodes import Episode
from trainer.runtime.model import Model
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER, NO_TRANSITIONS, Transitions
from trainer.runtime.stream.model import Calibration, GoalRoutes, NodeCounts, Route, StreamModel
from trainer.runtime.trees.chain import Chain
from trainer.runtime.trees.prior import GoalPrior
from trainer.runtime.trees.tree import Node
from trainer.splits import folds
from trainer.streams.activity import Activity, satisfying
from trainer.streams.adoption import Adopted, adopt
from trainer.streams.calibration import ReplayedTask, calibrate, held_out_tasks, recognition, replay, threshold_curve
from trainer.streams.history import BEGIN, grow_background, guess_borders
from trainer.streams.prior import fit_class_prior
from trainer.trees.corpus import Corpus

Retrain: TypeAlias = Callable[[Flags], Mapping[str, Node]]
"""The same trees with node models fitted to some examples only; a goal that has none of them is left out."""

_FOLDS = 3


def fit_stream(
    episodes: Sequence[Episode], corpus: Corpus, model: Model, retrain: Retrain, everyday: Collection[str], seed: int
) -> StreamModel:
    """`model` was trained on `corpus`, which holds the labelled `episodes`."""
    fitter = _Fitter(Activity(episodes, corpus), everyday)
    activity, rng = fitter.activity, np.random.default_rng(seed)
    replayed: list[ReplayedTask] = []
    for examples, pieces in _held_out(activity, seed):
        trees, adopted = retrain(~examples), fitter.adopt(~examples)
        fold = replace(model, goals=trees, open_world=fitter.assemble(trees, adopted, ~examples, ~pieces))
        replayed += replay(fold, corpus.goal_names, held_out_tasks(activity, examples, pieces, adopted, rng), rng)

    everything = np.ones(len(corpus.goals), dtype=bool)
    adopted = fitter.adopt(everything)
    stream = fitter.assemble(model.goals, adopted, everything, np.ones(len(activity.piece_person), dtype=bool))
    examples_of = np.bincount(corpus.goals)
    is_absent = ~np.isin(np.arange(len(examples_of)), list(adopted.goals)) & (examples_of > Tuned.least_people)
    # One person's examples overstate how often their tasks are done, and must not raise a confidence.
    lines, replayed = calibrate(replayed, stream.people >= Tuned.least_people, is_absent)
    return replace(
        stream,
        calibration=dict(zip(model.goals, lines, strict=True)),
        curve=threshold_curve(replayed),
        recognition=dict(zip(model.goals, recognition(replayed, examples_of), strict=True)),
    )


def fit_background(history: Sequence[Episode], routes: Mapping[str, Sequence[str]]) -> StreamModel:
    """A stream model without goals, for a machine with guides only. Their `routes` show how work begins and ends."""
    examples = [Episode("", goal, actions) for goal, actions in routes.items()]
    fitter = _Fitter(Activity([*examples, *history], Corpus.of(examples)))
    none, pieces = np.zeros(len(examples), dtype=bool), np.ones(len(fitter.activity.piece_person), dtype=bool)
    return fitter.assemble({}, fitter.adopt(none), none, pieces)


class _Fitter:
    def __init__(self, activity: Activity, everyday: Collection[str] = ()) -> None:
        self.activity = activity
        self._everyday = tuple(action for action in activity.corpus.vocabulary if action in everyday)
        self._borders = guess_borders(activity)
        self._background = grow_background(activity, self._borders)

    def adopt(self, examples: Flags) -> Adopted:
        return adopt(self.activity, self._borders, self._background, examples)

    def assemble(self, trees: Mapping[str, Node], adopted: Adopted, examples: Flags, pieces: Flags) -> StreamModel:
        """An uncalibrated model of some examples and some pieces of the history."""
        activity = self.activity
        numbers = {name: number for number, name in enumerate(activity.corpus.goal_names)}
        goals = [numbers[name] for name in trees]
        counts = [
            each
            for goal, tree in zip(goals, trees.values(), strict=True)
            for each in self._node_counts(goal, tree, adopted, examples, pieces)
        ]
        background = self._background if pieces.any() else ()
        for conditions, _ in background:
            times = activity.event_counts(adopted.background, pieces & activity.pieces_where(conditions))
            counts.append(activity.transitions(np.arange(len(times)), times))
        return StreamModel(
            goals={name: _routes(tree) for name, tree in trees.items()},
            vocabulary=activity.vocabulary,
            everyday=self._everyday,
            counts=NodeCounts.of(counts),
            background=background,
            prior=self._prior(goals, adopted, examples, pieces),
            people=len(np.unique(activity.piece_person[pieces])),
            calibration=dict.fromkeys(trees, Calibration()),
            curve=(),
            recognition={},
        )

    def _node_counts(
        self, goal: int, tree: Node, adopted: Adopted, examples: Flags, pieces: Flags
    ) -> Iterator[Transitions]:
        activity, corpus = self.activity, self.activity.corpus
        attributes = {attribute.name: (place, attribute.values) for place, attribute in enumerate(corpus.attributes)}
        for named, node in tree.walk():
            conditions = [(attributes[name][0], attributes[name][1].index(value)) for name, value in named]
            parts = [NO_TRANSITIONS]
            if goal in adopted.goals:
                places, shares = adopted.goals[goal]
                is_own = (pieces & activity.pieces_where(conditions))[places % len(pieces)]
                parts.append(activity.transitions(activity.event_rows.ravel()[places[is_own]], shares[is_own]))
            if not isinstance(node.model, Chain):
                own = examples & (corpus.goals == goal) & satisfying(corpus.values, conditions)
                rows = activity.example_rows[own[activity.example_of]]
                parts.append(activity.transitions(rows, np.ones(len(rows))))
            yield Transitions.pooled(parts) if parts[1:] else NO_TRANSITIONS

    def _prior(self, goals: list[int], adopted: Adopted, examples: Flags, pieces: Flags) -> GoalPrior:
        """From an entry for each example, and one for the tasks that each class begins in each piece."""
        activity, corpus = self.activity, self.activity.corpus
        class_of: Ints = np.searchsorted(goals, corpus.goals[examples])
        entries = [(corpus.values[examples], activity.example_person[examples], class_of, np.ones(len(class_of)))]
        begun = {len(goals): (adopted.background[BEGIN] * activity.is_counted).sum(axis=0)}
        for goal, (places, shares) in adopted.goals.items():
            opens = activity.before[activity.event_rows.ravel()[places]] == BORDER
            begun[goals.index(goal)] = np.bincount(places % len(pieces), shares * opens, len(pieces))
        for number, tasks in begun.items():
            entries.append((activity.piece_values, activity.piece_person, np.full(len(pieces), number), tasks * pieces))
        values, person, of_class, tasks = map(np.concatenate, zip(*entries, strict=True))
        totals = np.bincount(of_class, tasks, len(goals) + 1).astype(float)
        totals[:-1] = np.maximum(totals[:-1], Tuned.least_examples)
        return fit_class_prior(corpus.attributes, values, person, of_class, tasks, totals)


def _held_out(activity: Activity, seed: int) -> list[tuple[Flags, Flags]]:
    """For each fold, which examples and which pieces of the history it holds out."""
    corpus = activity.corpus
    people = np.concatenate([activity.example_person, activity.piece_person])
    goals = np.append(corpus.goals, np.full(len(activity.piece_person), len(corpus.goal_names)))
    if len(np.unique(activity.example_person)) < Tuned.least_people:
        people = np.arange(len(people))  # Each may have taught different tasks, so single examples are held out.
    held = [np.isin(np.arange(len(people)), test) for _, test in folds(people, _FOLDS, seed, goals)]
    parts = [(each[: len(corpus.goals)], each[len(corpus.goals) :]) for each in held]
    return [(examples, pieces) for examples, pieces in parts if not examples.all()]


def _routes(tree: Node) -> GoalRoutes:
    routes = {}
    for conditions, node in tree.walk():
        total = sum(path.episodes for path in node.paths)
        user_type = tuple(value for _, value in conditions)
        routes[user_type] = tuple(Route(path.actions, path.episodes / total) for path in node.paths)
    return GoalRoutes(routes)

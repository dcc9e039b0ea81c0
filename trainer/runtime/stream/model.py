"""What live prediction on an unbroken stream needs beside the goal trees. It holds counts, not traces."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from trainer.runtime.archive import Arrays, Document, require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER, FIRST_ACTION, Transitions
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.chain import Chain, Smoothing
from trainer.runtime.trees.prior import GoalPrior
from trainer.runtime.trees.tree import Node

UserType: TypeAlias = tuple[str, ...]
"""The branches from a goal tree's root to one of its nodes."""


class Route(NamedTuple):
    actions: tuple[str, ...]
    share: float


class CurvePoint(NamedTuple):
    threshold: float
    precision: float  # Of the held-out actions at which a goal passed the threshold, the share with the right goal.
    coverage: float  # Of the held-out actions of taught goals, the share at which the right goal passed it.


class Recognition(NamedTuple):
    share: float | None  # Of the held-out examples, those recognised in time; None when none could be held out.
    examples_advised: int  # How many more to show.


class Calibration(NamedTuple):
    """Platt scaling: a straight line through the log-odds of the likeliest goal."""

    slope: float = 1.0
    intercept: float = 0.0
    may_raise: bool = False

    def apply(self, belief: float) -> float:
        bounded = min(max(belief, 1e-6), 1 - 1e-6)
        calibrated = 1 / (1 + math.exp(-self.intercept - self.slope * math.log(bounded / (1 - bounded))))
        # The line was not fitted to low beliefs, so there it only keeps its odds ratio.
        if self.may_raise and belief < Tuned.least_belief:
            return belief * self.apply(Tuned.least_belief) / Tuned.least_belief
        return calibrated if self.may_raise else min(calibrated, belief)


class NodeCounts(NamedTuple):
    """Counts of transitions in each node, in ascending order of node; each array is (entries,).

    Nodes are numbered through the goals' trees, each in the order of `Node.walk`, and then through the background's.
    """

    before: Ints
    after: Ints
    node: Ints
    times: Floats

    @classmethod
    def of(cls, nodes: Sequence[Transitions]) -> "NodeCounts":
        before, after, times = map(np.concatenate, zip(*nodes, strict=True))
        node = np.repeat(np.arange(len(nodes)), [len(each.times) for each in nodes])
        return cls(before, after, node, times.astype(np.float32).astype(float))

    def of_node(self, number: int) -> Transitions:
        rows = slice(*self.node.searchsorted([number, number + 1]))
        return Transitions(self.before[rows], self.after[rows], self.times[rows])

    @classmethod
    def read(cls, arrays: Arrays, actions: int, nodes: int) -> "NodeCounts":
        before, after, node = arrays["stream_moves"]
        for indices, size in ((before, actions), (after, actions), (node, nodes)):
            require_indices(indices, size, "transitions")
        require_numbers(arrays["stream_moves_counts"], (len(before),), "transitions", least=0)
        require(before.ndim == 1, "transitions")
        order = node.argsort(kind="stable")
        before, after, node = arrays["stream_moves"].astype(np.int64)[:, order]
        return cls(before, after, node, arrays["stream_moves_counts"].astype(float)[order])


class BackgroundNode(NamedTuple):
    """A node of the tree of untaught work. Parents come first, so a person's path is the nodes that they satisfy."""

    conditions: tuple[tuple[int, int], ...]  # An attribute's place in the model, and a value's place in the attribute.
    smoothing: Smoothing


@dataclass(frozen=True, slots=True)
class GoalRoutes:
    routes: Mapping[UserType, tuple[Route, ...]]

    def routes_for(self, user_type: UserType) -> tuple[Route, ...]:
        """The cleaned usual paths of this user type, or of the nearest wider one, commonest first."""
        while user_type not in self.routes:
            user_type = user_type[:-1]
        return self.routes[user_type]

    def renamed(self, actions: Callable[[str], str]) -> "GoalRoutes":
        return GoalRoutes(
            {
                user_type: tuple(Route(tuple(map(actions, route.actions)), route.share) for route in routes)
                for user_type, routes in self.routes.items()
            }
        )


@dataclass(frozen=True, eq=False)
class StreamModel:
    goals: Mapping[str, GoalRoutes]
    vocabulary: tuple[str, ...]  # Coded from FIRST_ACTION. It holds the history's actions too.
    everyday: tuple[str, ...]  # Actions that are known to be common in all work.
    counts: NodeCounts  # What each node lacks itself: its part of the history and, unless it is a chain, its examples.
    background: tuple[BackgroundNode, ...]  # Empty without a history, as in a guide.
    prior: GoalPrior  # Over the goals and then the background. Its base is the logarithm of each one's tasks.
    people: int  # How many people's history was learned from.
    calibration: Mapping[str, Calibration]
    curve: tuple[CurvePoint, ...]
    recognition: Mapping[str, Recognition]

    def renamed(self, actions: Callable[[str], str] = str, goals: Callable[[str], str] = str) -> Self:
        return replace(
            self,
            goals={goals(name): routes.renamed(actions) for name, routes in self.goals.items()},
            vocabulary=tuple(map(actions, self.vocabulary)),
            everyday=tuple(map(actions, self.everyday)),
            calibration={goals(name): value for name, value in self.calibration.items()},
            recognition={goals(name): value for name, value in self.recognition.items()},
        )

    def to_archive(self) -> tuple[Document, Arrays]:
        document = {
            "routes": {name: list(goal.routes.items()) for name, goal in self.goals.items()},
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
        }
        return document, {
            "stream_moves": np.array(self.counts[:3], dtype=np.int32),
            "stream_moves_counts": self.counts.times.astype(np.float32),
            "stream_prior": self.prior.to_array(),
        }

    @classmethod
    def from_archive(
        cls,
        document: Document,
        arrays: Arrays,
        trees: Mapping[str, Node],
        attributes: Sequence[Attribute] = (),
        prior: GoalPrior | None = None,
    ) -> "StreamModel":
        """For use inside `archive.validating`. The rest of the model is that of the same file."""
        goals = {name: _read_routes(document["routes"][name]) for name in trees}
        vocabulary = _texts(document["vocabulary"])
        size = FIRST_ACTION + len(vocabulary)
        if "background" not in document:
            document, arrays = _from_format_1(document, arrays, trees, attributes, prior)
        background = tuple(_read_background(node, attributes) for node in document["background"])
        require(not (background and background[0].conditions), "background")
        prior = GoalPrior.from_array(arrays["stream_prior"], attributes, len(goals) + 1)
        require(prior.base.max() < 30, "prior")
        return cls(
            goals,
            vocabulary,
            _texts(document.get("everyday", ())),
            NodeCounts.read(arrays, size, sum(len(tree.nodes) for tree in trees.values()) + len(background)),
            background,
            prior,
            int(_number(document["people"], 0, 1e12)),
            {name: _read_calibration(*document["calibration"][name]) for name in goals},
            tuple(CurvePoint(*(_number(value, 0, 1) for value in point)) for point in document["curve"]),
            {name: _read_recognition(*document["recognition"][name]) for name in goals},
        )


_PLAIN_FIELDS = ("vocabulary", "everyday", "background", "people", "calibration", "curve", "recognition")


def _from_format_1(
    document: Document,
    arrays: Arrays,
    trees: Mapping[str, Node],
    attributes: Sequence[Attribute],
    prior: GoalPrior | None,
) -> tuple[Document, Arrays]:
    """Format 1 has one column of counts for each goal, examples included, and one for the background.

    They go to the roots. Its calibration belongs to another filter, and is left behind.
    """
    require(list(document["routes"]) == list(trees), "stream")
    before, after, column, times = NodeCounts.read(arrays, FIRST_ACTION + len(document["vocabulary"]), len(trees) + 1)
    tasks = np.bincount(column, times * (before == BORDER), len(trees) + 1) + 1e-9
    in_nodes = np.array([*(tree.episodes * isinstance(tree.model, Chain) for tree in trees.values()), 0])
    roots = np.cumsum([0, *(len(tree.nodes) for tree in trees.values())])
    weights = np.zeros((sum(len(attribute.values) for attribute in attributes), len(tasks)))
    if prior:
        weights[:, :-1] = prior.to_array()[1:]
    has_history = bool((column == len(trees)).any())
    return document | {
        "background": [([], Smoothing(Tuned.background_strength))] * has_history,
        "people": int(has_history),
        "calibration": dict.fromkeys(trees, Calibration()),
    }, {
        "stream_moves": np.array([before, after, roots[column]]),
        "stream_moves_counts": times * (1 - in_nodes / tasks).clip(0)[column],
        "stream_prior": np.vstack([np.log(tasks), weights]),
    }


def _read_background(node: Any, attributes: Sequence[Attribute]) -> BackgroundNode:
    conditions, (strength, share) = node
    pairs = tuple((int(_number(place, 0, len(attributes) - 1)), int(code)) for place, code in conditions)
    return BackgroundNode(pairs, Smoothing(_number(strength, 0.01, 1e6), _number(share, 0, 1)))


def _read_routes(by_type: list[Any]) -> GoalRoutes:
    routes = {
        _texts(user_type): tuple(Route(_texts(actions), _number(share, 1e-9, 1)) for actions, share in routes)
        for user_type, routes in by_type
    }
    require(() in routes and all(each and all(route.actions for route in each) for each in routes.values()), "routes")
    return GoalRoutes(routes)


def _read_calibration(slope: object, intercept: object, may_raise: object) -> Calibration:
    return Calibration(_number(slope, 0, 10), _number(intercept, -100, 100), bool(may_raise))


def _read_recognition(share: object, advised: object) -> Recognition:
    return Recognition(None if share is None else _number(share, 0, 1), int(_number(advised, 0, 100)))


def _texts(values: Any) -> tuple[str, ...]:
    require(isinstance(values, list | tuple) and all(isinstance(value, str) for value in values), "names")
    return tuple(values)


def _number(value: Any, least: float, most: float) -> float:
    require(isinstance(value, int | float) and least <= value <= most, "number")
    return float(value)

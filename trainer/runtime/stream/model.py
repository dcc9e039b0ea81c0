"""What live prediction on an unbroken stream needs beside the goal trees. It holds counts, not traces."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from trainer.runtime.archive import Arrays, Document, require, require_indices, require_numbers
from trainer.runtime.arrays import Floats, Ints, distinct
from trainer.runtime.stream.chains import FIRST_ACTION, Moves

UserType: TypeAlias = tuple[str, ...]
"""The branches from a goal tree's root to one of its nodes."""

MAX_CELLS = 12_000_000  # Moves times owners: what a model may take once its counts are laid out.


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
    """A straight line through the log-odds of the likeliest goal."""

    slope: float = 1.0
    intercept: float = 0.0
    may_raise: bool = False
    ceiling: float = 1.0

    def apply(self, belief: float) -> float:
        bounded = min(max(belief, 1e-6), 1 - 1e-6)
        calibrated = 1 / (1 + math.exp(-self.intercept - self.slope * math.log(bounded / (1 - bounded))))
        return self.ceiling * (calibrated if self.may_raise and belief > 0.5 else min(calibrated, belief))


class MoveCounts(NamedTuple):
    """How often one action followed another, in each of several columns; only what is not zero."""

    before: Ints
    after: Ints
    column: Ints
    times: Floats

    @classmethod
    def of(cls, moves: Moves, counts: Floats) -> "MoveCounts":
        row, column = np.nonzero(counts > 0.01)
        return cls(moves.before[row], moves.after[row], column, counts[row, column].astype(np.float32).astype(float))

    def arrays(self, name: str) -> Arrays:
        return {name: np.array(self[:3], dtype=np.int32), f"{name}_counts": self.times.astype(np.float32)}

    @classmethod
    def read(cls, arrays: Arrays, name: str, actions: int, columns: int) -> "MoveCounts":
        before, after, column = arrays[name]
        for indices, size in ((before, actions), (after, actions), (column, columns)):
            require_indices(indices, size, name)
        require_numbers(arrays[f"{name}_counts"], (len(before),), name, least=0)
        require(before.ndim == 1, name)
        before, after, column = arrays[name].astype(np.int64)
        return cls(before, after, column, arrays[f"{name}_counts"].astype(float))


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
    counts: MoveCounts  # A column for each goal, then one for the background.
    history: int  # How many unlabelled actions the counts include; a guide has none.
    attribute: str | None  # The attribute that most changes how people get about, whatever their goal.
    type_counts: MoveCounts  # A column for each of its values.
    repeat: float  # How much less likely a task is to begin when it has just been done.
    calibration: Mapping[str, Calibration]
    curve: tuple[CurvePoint, ...]
    recognition: Mapping[str, Recognition]

    def renamed(self, actions: Callable[[str], str] = str, goals: Callable[[str], str] = str) -> Self:
        return replace(
            self,
            goals={goals(name): routes.renamed(actions) for name, routes in self.goals.items()},
            vocabulary=tuple(map(actions, self.vocabulary)),
            calibration={goals(name): value for name, value in self.calibration.items()},
            recognition={goals(name): value for name, value in self.recognition.items()},
        )

    def to_archive(self) -> tuple[Document, Arrays]:
        document = {
            "routes": {name: list(goal.routes.items()) for name, goal in self.goals.items()},
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
        }
        return document, self.counts.arrays("stream_moves") | self.type_counts.arrays("stream_types")

    @classmethod
    def from_archive(cls, document: Document, arrays: Arrays) -> "StreamModel":
        """For use inside `archive.validating`."""
        goals = {name: _read_routes(routes) for name, routes in document["routes"].items()}
        vocabulary = _texts(document["vocabulary"])
        size = FIRST_ACTION + len(vocabulary)
        counts = MoveCounts.read(arrays, "stream_moves", size, len(goals) + 1)
        moves = len(distinct(counts.before * size + counts.after))
        require(max(moves, size) * (len(goals) + 1) <= MAX_CELLS, "size of the stream model")
        require(document["attribute"] is None or isinstance(document["attribute"], str), "attribute")
        return cls(
            goals,
            vocabulary,
            counts,
            int(_number(document["history"], 0, 1e12)),
            document["attribute"],
            MoveCounts.read(arrays, "stream_types", size, MAX_CELLS),
            _number(document["repeat"], 0.01, 1),
            {name: _read_calibration(*document["calibration"][name]) for name in goals},
            tuple(CurvePoint(*(_number(value, 0, 1) for value in point)) for point in document["curve"]),
            {name: _read_recognition(*document["recognition"][name]) for name in goals},
        )


_PLAIN_FIELDS = ("vocabulary", "history", "attribute", "repeat", "calibration", "curve", "recognition")


def _read_routes(by_type: list[Any]) -> GoalRoutes:
    routes = {
        _texts(user_type): tuple(Route(_texts(actions), _number(share, 1e-9, 1)) for actions, share in routes)
        for user_type, routes in by_type
    }
    require(() in routes and all(each and all(route.actions for route in each) for each in routes.values()), "routes")
    return GoalRoutes(routes)


def _read_calibration(slope: object, intercept: object, may_raise: object, ceiling: object) -> Calibration:
    return Calibration(_number(slope, 0, 10), _number(intercept, -100, 100), bool(may_raise), _number(ceiling, 0, 1))


def _read_recognition(share: object, advised: object) -> Recognition:
    return Recognition(None if share is None else _number(share, 0, 1), int(_number(advised, 0, 100)))


def _texts(values: Any) -> tuple[str, ...]:
    require(isinstance(values, list | tuple) and all(isinstance(value, str) for value in values), "names")
    return tuple(values)


def _number(value: Any, least: float, most: float) -> float:
    require(isinstance(value, int | float) and least <= value <= most, "number")
    return float(value)

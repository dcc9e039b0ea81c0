"""Which step to advise: aligns the latest actions with the routes that finish a goal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.episodes import Profile
from trainer.runtime.stream.model import GoalRoutes, Route, UserType

if TYPE_CHECKING:
    from trainer.runtime.model import Model

# What each departure from a route costs, in quarters of a nat; whole numbers keep ties exact.
_UNITS_PER_NAT = 4
_RESTART = 4
_SKIPPED_STEP = 9
_STRAY = 12
_STRAY_MID_ROUTE = 13  # A little dearer, so that progress made long ago fades.
_JUMP = 18

_BORROWED = 0.15
_MOST_ROUTES = 40
_SURE_SHARE = 0.6
_LEAST_SHARE = 0.2
_MOST_ALTERNATIVES = 3


class AdvisedAction(NamedTuple):
    action: str
    share: float


@dataclass(frozen=True, slots=True)
class Advice:
    steps: tuple[AdvisedAction, ...]
    """What to do next, best first; several only when the step is unsure, and none when finished."""
    done: int
    remaining: int
    finished: bool
    on_path: bool
    """Whether the latest action was a step of the route (true before the first action)."""
    shorter: tuple[str, ...]
    """What others do in place of a longer stretch that is still ahead, or nothing."""


def advise(model: Model, goal: str, profile: Profile, recent: Sequence[str]) -> Advice:
    """The next step toward `goal` for this person, given the latest actions of their stream, related or not.

    Following the first step costs the best alignment nothing and shortens it, while no other alignment gets
    cheaper. So the advice always finishes, and never loops.
    """
    routes = _open_routes(model.stream.goals[goal], model.goals[goal].user_type(profile))
    places = _Places(routes)
    cost = places.align(recent)
    order = np.lexsort((places.remaining, cost))
    best = order[0]
    route, done = routes[places.route[best]], int(places.done[best])
    finished = done == len(route.actions)
    return Advice(
        steps=() if finished else _next_steps(places, cost, order),
        done=done,
        remaining=len(route.actions) - done,
        finished=finished,
        on_path=not recent or (done > 0 and route.actions[done - 1] == recent[-1]),
        shorter=_shorter_way(route.actions, done, routes),
    )


def _open_routes(goal: GoalRoutes, user_type: UserType) -> list[Route]:
    """The person's own type's routes, then everyone else's, which are advised only to someone already on them."""
    shares = dict(goal.routes_for(user_type))
    borrowed = _BORROWED * min(shares.values())
    for routes in goal.routes.values():
        for actions, share in routes:
            shares.setdefault(actions, borrowed * (1 + share) / 2)
    return [Route(*route) for route in shares.items()][:_MOST_ROUTES]


class _Places:
    """Every (route, steps done) pair, laid end to end."""

    def __init__(self, routes: Sequence[Route]) -> None:
        sizes = [len(route.actions) + 1 for route in routes]
        self.route = np.repeat(np.arange(len(routes)), sizes)
        self.done = np.concatenate([np.arange(size) for size in sizes])
        self.remaining = np.concatenate([np.arange(size)[::-1] for size in sizes])
        self.reached_by = [action for route in routes for action in (None, *route.actions)]
        self.rarity = np.round(-_UNITS_PER_NAT * np.log([route.share for route in routes]))[self.route]

    def align(self, recent: Sequence[str]) -> NDArray[np.float64]:
        """The least cost of explaining `recent` so that it ends in each place (Viterbi)."""
        matches: dict[str | None, list[int]] = {}
        for place, action in enumerate(self.reached_by):
            matches.setdefault(action, []).append(place)
        starts, ends = self.done == 0, self.remaining == 0
        rarity = self.rarity - self.rarity.min()
        stray = np.where(starts, _STRAY, np.where(ends, np.inf, _STRAY_MID_ROUTE))
        cost = np.where(starts, rarity, np.inf)
        for action in recent:
            afresh = min(cost[ends].min(), cost.min() + _RESTART)
            before = np.where(starts, np.minimum(cost, afresh + rarity), cost)
            jump = before.min() + _JUMP
            cost = before + stray
            for place in matches.get(action, ()):
                skip = before[place - 2] + _SKIPPED_STEP if self.done[place] > 1 else np.inf
                cost[place] = min(cost[place], before[place - 1], skip, jump + rarity[place])
        return cost


def _next_steps(places: _Places, cost: NDArray[np.float64], order: NDArray[np.intp]) -> tuple[AdvisedAction, ...]:
    weights: dict[str, float] = {}
    is_rival = (
        (places.remaining > 0) & (cost < cost.min() + _STRAY) & ((places.done > 0) == (places.done[order[0]] > 0))
    )
    for place in order[is_rival[order]]:
        weight = float(np.exp((cost.min() - cost[place]) / _UNITS_PER_NAT))
        weights.setdefault(places.reached_by[place + 1] or "", weight)
    total = sum(weights.values())
    first, *others = (AdvisedAction(action, weight / total) for action, weight in weights.items())
    if first.share >= _SURE_SHARE:
        return (first,)
    return (first, *(step for step in others if step.share >= _LEAST_SHARE))[:_MOST_ALTERNATIVES]


def _shorter_way(advised: tuple[str, ...], done: int, others: Sequence[Route]) -> tuple[str, ...]:
    """The differing stretch of the first shorter route that has not yet parted from the advised one."""
    for other, _ in others:
        if len(other) < len(advised):
            fork = _common_start(advised, other)
            stretch = other[fork : len(other) - _common_start(advised[fork:][::-1], other[fork:][::-1])]
            if fork >= done and stretch:
                return stretch
    return ()


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))

"""Replays held-out activity as unbroken streams, so that a confidence is the chance of being right."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints
from trainer.runtime.stream.dynamics import Dynamics
from trainer.runtime.stream.filter import StreamFilter
from trainer.runtime.stream.model import Calibration, CurvePoint, Recognition
from trainer.streams.activity import USUAL_EXAMPLES, Activity
from trainer.streams.history import StepScores

_NO_GOAL = -1  # An example of a goal that the fold was not taught.
UNLABELLED = -2  # History that no goal adopted: untaught work, or a taught task done another way.
_MOST_ACTIONS = 4000  # In one fold.
_BROKEN_OFF = 0.15
_PRIOR_WEIGHT = 20.0
# Precision comes first: the more correction a model needs, the wider the margin in log-odds.
_DISTRUST, _SOUND_SLOPE = 0.5, 0.75
_THRESHOLDS = tuple(percent / 100 for percent in range(50, 100, 5))
_USUAL_THRESHOLD = 0.7
_ENOUGH_EXAMPLES = 10


class HeldOutTask(NamedTuple):
    person: int
    user_type: int
    goal: int
    actions: Ints


class ReplayedTask(NamedTuple):
    """One held-out task: the likeliest goal after each of its actions."""

    goal: int
    leader: Ints
    belief: Floats


def held_out_tasks(
    activity: Activity, examples: Flags, pieces: Flags, shares: StepScores, rng: np.random.Generator
) -> list[HeldOutTask]:
    """The held-out examples, and the unadopted stretches of the held-out history, in their true proportion.

    What was adopted has no sure label, so the examples stand in for it.
    """
    is_taught = np.bincount(activity.goal[~examples], minlength=activity.goal_count) > 0
    goals = np.where(is_taught[activity.goal], activity.goal, _NO_GOAL)
    taught = [
        HeldOutTask(activity.person[at], activity.user_type[at], goals[at], activity.examples[at])
        for at in np.flatnonzero(examples)
    ]
    untaught = list(_unadopted_stretches(activity, pieces, shares, rng))
    untaught = _sample(untaught, len(taught) / (len(taught) + shares.begin[:, pieces, :-1].sum() + 1e-9), rng)
    untaught = _sample(untaught, max(_MOST_ACTIONS / 10, 10 * _size(taught)) / _size(untaught), rng)
    tasks = taught + untaught
    return _sample(tasks, _MOST_ACTIONS / _size(tasks), rng)


def replay(
    tasks: Sequence[HeldOutTask], dynamics: Callable[[int], Dynamics], rng: np.random.Generator
) -> list[ReplayedTask]:
    """Join each person's tasks in random order, breaking some off for the next one, and follow the stream."""
    queues: dict[tuple[int, int], list[int]] = {}
    for at in rng.permutation(len(tasks)):
        queues.setdefault(tasks[at][:2], []).append(at)
    beliefs: list[list[Floats]] = [[] for _ in tasks]
    for (_, user_type), queue in queues.items():
        follower = StreamFilter(dynamics(user_type))
        while queue:
            at = queue.pop()
            half = len(tasks[at].actions) // 2
            parts = [(at, tasks[at].actions)]
            if queue and half > 1 and rng.random() < _BROKEN_OFF:
                other = queue.pop()
                parts = [(at, tasks[at].actions[:half]), (other, tasks[other].actions), (at, tasks[at].actions[half:])]
            for task, actions in parts:
                beliefs[task] += map(follower.update, actions.tolist())
    by_goal = [np.array(each)[:, :-1] for each in beliefs]
    return [
        ReplayedTask(task.goal, each.argmax(axis=1), each.max(axis=1))
        for task, each in zip(tasks, by_goal, strict=True)
    ]


def calibrate(outcomes: Sequence[ReplayedTask], may_raise: bool, is_absent: Flags) -> Calibration:
    """Platt scaling by Newton's method, held toward no change so that a few examples cannot move it far.

    Unlabelled work counts against a goal only if the goal `is_absent` from the history. Any other goal may be right
    about it, so its mistakes on other goals' examples count twice instead.
    """
    belief, leader, truth = _flatten(outcomes)
    right = leader == truth
    in_earnest = belief > 0.4
    bounded = np.minimum(belief[in_earnest], 1 - 1e-6)
    inputs = np.column_stack([np.log(bounded / (1 - bounded)), np.ones(len(bounded))])
    weight = np.where(right | is_absent[leader], 1, np.where(truth == UNLABELLED, 0, 2))[in_earnest]
    line = unchanged = np.array([1.0, 0.0])
    stiffness = _PRIOR_WEIGHT * np.diag([1.0, 0.25])
    # The curvature's upper bound in place of the curvature: slower, but it never overshoots.
    step = np.linalg.inv(inputs.T * weight @ inputs / 4 + stiffness)
    for _ in range(200):
        error = right[in_earnest] - 1 / (1 + np.exp(-inputs @ line))
        line = line + step @ (inputs.T @ (weight * error) - stiffness @ (line - unchanged))
    slope = float(np.clip(line[0], 0.01, 3))
    return Calibration(slope, float(line[1]) - _DISTRUST * max(0, _SOUND_SLOPE - slope), may_raise)


def calibrated(outcomes: Sequence[ReplayedTask], calibrations: Sequence[Calibration]) -> list[ReplayedTask]:
    return [
        ReplayedTask(
            goal, leader, np.array([calibrations[g].apply(p) for g, p in zip(leader, belief.tolist(), strict=True)])
        )
        for goal, leader, belief in outcomes
    ]


def threshold_curve(outcomes: Sequence[ReplayedTask]) -> tuple[CurvePoint, ...]:
    confidence, leader, truth = _flatten(outcomes)
    right, taught = leader == truth, truth >= 0
    return tuple(
        CurvePoint(threshold, float(right[shown].mean()), float(right[shown].sum() / taught.sum()))
        for threshold in _THRESHOLDS
        if taught.any() and (shown := confidence > threshold).any()
    )


def recognition(outcomes: Sequence[ReplayedTask], examples_of: Ints) -> list[Recognition]:
    """For each goal, how often it passed the usual threshold while there was still a step to advise."""
    results: list[list[bool]] = [[] for _ in examples_of]
    for goal, leader, confidence in outcomes:
        if goal >= 0:
            results[goal].append(bool(((leader == goal) & (confidence > _USUAL_THRESHOLD))[:-1].any()))
    shares = [float(np.mean(each)) if each else None for each in results]
    return list(map(Recognition, shares, map(_more_examples, shares, examples_of.tolist())))


def _more_examples(share: float | None, count: int) -> int:
    if count < USUAL_EXAMPLES:
        return USUAL_EXAMPLES - count
    return 2 if share is not None and share < 0.6 and count < _ENOUGH_EXAMPLES else 0


def _unadopted_stretches(
    activity: Activity, pieces: Flags, shares: StepScores, rng: np.random.Generator
) -> Iterator[HeldOutTask]:
    history = activity.history
    begins = rng.random(history.actions.shape) < shares.begin.sum(axis=2)
    is_background = shares.begin[..., -1] + shares.go_on[..., -1] > 0.5
    for piece in np.flatnonzero(pieces):
        length = history.is_real[:, piece].sum()
        cuts = [0, *np.flatnonzero(begins[1:length, piece]) + 1, length]
        for first, last in pairwise(cuts):
            if is_background[first:last, piece].all():
                yield HeldOutTask(
                    history.person[piece], history.user_type[piece], UNLABELLED, history.actions[first:last, piece]
                )


def _size(tasks: Sequence[HeldOutTask]) -> int:
    return max(1, sum(len(task.actions) for task in tasks))


def _sample(tasks: Sequence[HeldOutTask], share: float, rng: np.random.Generator) -> list[HeldOutTask]:
    chosen = np.flatnonzero(rng.random(len(tasks)) < share).tolist()
    return [tasks[at]._replace(actions=tasks[at].actions[:_MOST_ACTIONS]) for at in chosen]


def _flatten(outcomes: Sequence[ReplayedTask]) -> tuple[Floats, Ints, Ints]:
    """For every action: the belief in the likeliest goal, that goal, and the true one."""
    truth = np.repeat([outcome.goal for outcome in outcomes], np.array([len(each.leader) for each in outcomes], int))
    leader = np.concatenate([[], *(outcome.leader for outcome in outcomes)]).astype(np.int64)
    return np.concatenate([[], *(outcome.belief for outcome in outcomes)]), leader, truth

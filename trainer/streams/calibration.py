"""Replays held-out activity as unbroken streams, so that a confidence is the probability of being right."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, sums
from trainer.runtime.episodes import Profile
from trainer.runtime.model import Model
from trainer.runtime.stream.combined import CombinedModels
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import FIRST_ACTION
from trainer.runtime.stream.model import Calibration, CurvePoint, Recognition
from trainer.streams.activity import Activity
from trainer.streams.adoption import Adopted
from trainer.streams.history import BEGIN, GO_ON

_NO_GOAL = -1  # An example of a goal that the fold was not taught.
UNLABELLED = -2  # History that no goal adopted: untaught work, or a taught task done another way.
_MOST_ACTIONS = 4000  # In one fold.
_THRESHOLDS = tuple(percent / 100 for percent in range(50, 100, 5))
_USUAL_THRESHOLD = 0.7
_USUAL_EXAMPLES, _ENOUGH_EXAMPLES = 3, 10


class HeldOutTask(NamedTuple):
    person: int
    profile: Profile
    goal: int
    actions: Ints


class ReplayedTask(NamedTuple):
    """One held-out task: the likeliest goal after each of its actions."""

    goal: int
    leader: Ints
    belief: Floats


def held_out_tasks(
    activity: Activity, examples: Flags, pieces: Flags, adopted: Adopted, rng: np.random.Generator
) -> list[HeldOutTask]:
    """The held-out examples, and the unadopted stretches of the held-out history, in their true proportion.

    What was adopted has no sure label, so the examples stand in for it.
    """
    corpus = activity.corpus
    goals = np.where(np.isin(corpus.goals, corpus.goals[~examples]), corpus.goals, _NO_GOAL)
    taught = [
        HeldOutTask(
            activity.example_person[at], activity.example_profiles[at], goals[at], corpus.sequence(at) + FIRST_ACTION
        )
        for at in np.flatnonzero(examples).tolist()
    ]
    found = sum(
        shares[(places < activity.history.size) & pieces[places % len(pieces)]].sum()
        for places, shares in adopted.goals.values()
    )
    untaught = list(_unadopted_stretches(activity, pieces, adopted.background, rng))
    untaught = _sample(untaught, len(taught) / (len(taught) + found + 1e-9), rng)
    untaught = _sample(untaught, max(_MOST_ACTIONS / 10, 10 * _size(taught)) / _size(untaught), rng)
    tasks = taught + untaught
    return _sample(tasks, _MOST_ACTIONS / _size(tasks), rng)


def replay(
    model: Model, goals: Sequence[str], tasks: Sequence[HeldOutTask], rng: np.random.Generator
) -> list[ReplayedTask]:
    """Join each person's tasks in random order, and run the live filter."""
    combined, numbers = CombinedModels([model]), np.searchsorted(goals, list(model.goals))
    queues: dict[tuple[int, ...], list[int]] = {}
    for at in rng.permutation(len(tasks)).tolist():
        codes = (attribute.code(tasks[at].profile) for attribute in model.attributes)
        queues.setdefault((tasks[at].person, *codes), []).append(at)
    leaders: list[list[tuple[int, float]]] = [[] for _ in tasks]
    for queue in queues.values():
        follower = combined.filter(tasks[queue[0]].profile)
        for at in queue:
            for beliefs in map(follower.update, tasks[at].actions.tolist()):
                leader = beliefs[: len(numbers)].argmax()
                leaders[at].append((numbers.item(leader), beliefs.item(leader)))
    return [
        ReplayedTask(task.goal, *map(np.array, zip(*each, strict=True)))
        for task, each in zip(tasks, leaders, strict=True)
    ]


def calibrate(
    outcomes: Sequence[ReplayedTask], may_raise: bool, is_absent: Flags
) -> tuple[list[Calibration], list[ReplayedTask]]:
    """Platt scaling with an intercept for each goal, held toward no change; and the outcomes as it scales them.

    Unlabelled work counts against a goal only if the goal `is_absent` from the history. Any other goal may be right
    about it, so its mistakes on other goals' examples weigh more instead.
    """
    belief, leader, truth = _flatten(outcomes)
    in_earnest = belief > Tuned.least_belief
    bounded, leader, truth = np.minimum(belief[in_earnest], 1 - 1e-6), leader[in_earnest], truth[in_earnest]
    inputs, right = np.column_stack([np.log(bounded / (1 - bounded)), np.ones(len(bounded))]), leader == truth
    weight = np.where(right | is_absent[leader], 1.0, np.where(truth == UNLABELLED, 0, Tuned.unseen_mistakes))
    line = unchanged = np.array([1.0, 0.0])
    offsets, penalty = np.zeros(len(is_absent)), np.diag([Tuned.slope_penalty, Tuned.intercept_penalty])

    def errors() -> Floats:
        found: Floats = weight * (right - 1 / (1 + np.exp(-inputs @ line - offsets[leader])))
        return found

    # Newton's method with the curvature's upper bound in place of the curvature: slower, but it never overshoots.
    step = np.linalg.inv(inputs.T * weight @ inputs / 4 + penalty)
    curvature = sums(leader, weight, len(offsets)) / 4 + Tuned.goal_penalty
    for _ in range(200):
        line = line + step @ (inputs.T @ errors() - penalty @ (line - unchanged))
        offsets += (sums(leader, errors(), len(offsets)) - Tuned.goal_penalty * offsets) / curvature
    lines = [Calibration(float(line[0].clip(0.01, 3)), float(line[1] + offset), may_raise) for offset in offsets]
    return lines, [
        each._replace(belief=np.array([lines[g].apply(p) for g, p in zip(each.leader, each.belief, strict=True)]))
        for each in outcomes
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
    if count < _USUAL_EXAMPLES:
        return _USUAL_EXAMPLES - count
    return 2 if share is not None and share < 0.6 and count < _ENOUGH_EXAMPLES else 0


def _unadopted_stretches(
    activity: Activity, pieces: Flags, background: Floats, rng: np.random.Generator
) -> Iterator[HeldOutTask]:
    share = background[BEGIN] + background[GO_ON]
    is_background = share > 0.5
    begins = rng.random(share.shape) * share < background[BEGIN]
    begins[1:] |= is_background[1:] != is_background[:-1]
    for piece in np.flatnonzero(pieces).tolist():
        length = activity.is_real[:, piece].sum()
        for first, last in pairwise([0, *np.flatnonzero(begins[1:length, piece]) + 1, length]):
            if is_background[first, piece]:
                person, profile = activity.piece_person[piece], activity.piece_profiles[piece]
                yield HeldOutTask(person, profile, UNLABELLED, activity.history[first:last, piece])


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

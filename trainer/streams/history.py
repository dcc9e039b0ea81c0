"""Where tasks begin in the unlabelled history, and the tree of the background that is grown on them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from trainer.runtime.arrays import Floats, sums
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER
from trainer.runtime.stream.model import BackgroundNode
from trainer.runtime.trees.chain import Chain, Smoothing, smoothed
from trainer.streams.activity import Activity
from trainer.trees.auto.growth import grow
from trainer.trees.branch import Branch

BEGIN, GO_ON, END_BEFORE = range(3)


def posterior(activity: Activity, probabilities: Floats, prior: Floats) -> Floats:
    """The E-step: P(event, class | its whole piece), from P(event | class); both are (3, steps, pieces, classes).

    `prior` is P(a task that begins is of this class).
    """
    is_real = activity.is_real[..., None]  # Past the end of a piece nothing happens, with certainty.
    begin, end = probabilities[BEGIN] * prior * is_real, probabilities[END_BEFORE] * is_real
    go_on = np.where(is_real, probabilities[GO_ON], 1)
    before = np.zeros_like(begin)  # Filtered, as of the previous step.
    ended, scale = np.ones((2, *begin.shape[:2], 1))
    for step in range(len(begin)):
        if step:
            ended[step, :, 0] = np.einsum("pc,pc->p", before[step], end[step])
        now = before[step] * go_on[step] + ended[step] * begin[step]
        scale[step] = now.sum(axis=1, keepdims=True)
        if step + 1 < len(begin):
            before[step + 1] = now / scale[step]
    ahead, afresh = np.empty_like(begin), np.empty_like(scale)
    later = np.ones_like(begin[0])
    for step in reversed(range(len(begin))):
        ahead[step] = later / scale[step]
        afresh[step, :, 0] = np.einsum("pc,pc->p", begin[step], ahead[step])
        later = go_on[step] * ahead[step] + end[step] * afresh[step]
    return np.stack([ended * begin * ahead, before * go_on * ahead, before * end * afresh])


def shared_chain(activity: Activity, counts: Floats, parent: Floats | None = None) -> Floats:
    """P(after | before) for each row, smoothed toward `parent` or else toward P(after)."""
    if parent is None:
        arrivals = sums(activity.after, counts, activity.size) + 0.5
        parent = (arrivals / arrivals.sum())[activity.after]
    return smoothed(counts, sums(activity.before, counts, activity.size)[activity.before], 1.0, parent)


def guess_borders(activity: Activity) -> Floats:
    """P(event), from how the examples begin and end. Iterating would let the background stop ending at all."""
    examples = activity.example_counts(np.ones(len(activity.example_person), dtype=bool))
    # Few examples among many actions would otherwise make an end as rare as any one action.
    ending = np.where(activity.after == BORDER, examples[activity.after == BORDER].sum() / examples.sum(), 0)
    arrivals = (
        sums(activity.after, examples * (activity.before != BORDER) * (activity.after != BORDER), activity.size) + 0.5
    )
    parent = np.where(ending, ending, (1 - ending.max()) * (arrivals / arrivals.sum())[activity.after])
    chain = shared_chain(activity, examples, parent)
    return posterior(activity, chain[activity.event_rows][..., None], np.ones(1))[..., 0]


def grow_background(activity: Activity, events: Floats) -> tuple[BackgroundNode, ...]:
    """The user types of all unlabelled work, by the search that grows the goals' trees under `auto`."""
    root = BackgroundNode((), Smoothing(Tuned.background_strength))
    if not activity.is_real.any():
        return ()
    if not (activity.piece_values != activity.piece_values[0]).any():
        return (root,)
    is_real = activity.is_real.T
    starts, piece = np.flatnonzero(events[BEGIN].T[is_real] > 0.5), np.nonzero(is_real)[0]
    tasks = replace(
        activity.corpus,
        vocabulary=("",) * activity.size,
        goal_names=("",),
        actions=activity.history.T[is_real],
        lengths=np.diff(starts, append=len(piece)),
        goals=np.zeros_like(starts),
        users=activity.piece_person[piece[starts]],
        values=activity.piece_values[piece[starts]],
    )
    return (root, *_below(grow(tasks, prune=True)[0], ()))


def _below(branch: Branch, conditions: tuple[tuple[int, int], ...]) -> Iterator[BackgroundNode]:
    for code, child in branch.children.items():
        own = (*conditions, (cast(int, branch.attribute), code))
        yield BackgroundNode(own, cast(Chain, child.model).smoothing)
        yield from _below(child, own)

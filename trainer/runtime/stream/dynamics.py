"""The chances that the stream filter runs on: the learned chains, made cautious where the history says little."""

import numpy as np

from trainer.runtime.arrays import Floats
from trainer.runtime.stream.chains import BORDER, FIRST_ACTION, Chains, Moves, SmoothedChains

INTERRUPTION = 0.035
_RESUMPTION = 0.7  # When whatever came between has ended.
_STRAYING = (0.02, 0.2)  # With many examples, whose chain has learned their slips, and with few.
_FEW_EXAMPLES = 10.0

# With no history, any one action is a fiftieth of ordinary work, and a task begins once in a hundred actions.
_DEFAULT_CHANCE = 0.02
_DEFAULT_START = 0.01
_DEFAULT_RESUMPTION = 0.1
_HISTORY_SCALE = 300.0  # The defaults fade as the history grows to this many actions,
_FAMILIAR_USES = 2.0  # but hold after an action that the history hardly has.

_LEAST_START = 0.003  # Whoever teaches a task means to do it, however long they went without.
_LEAST_END = 0.12  # The background's borders are only guesses: a task may begin after anything.
_OTHER_USES = 5.0  # Examples are given on purpose, and do not show how often their first action serves other ends.
_OTHER_USES_LATER = 0.3  # The same doubt, but less of it, about any other action.

_OUT_OF_ORDER = 0.1
_LATE_START = 0.25  # At the second step, against the first.
_COMMON_MOVE = 0.3
_ROUNDING = 1e-13  # Keeps a chance of nothing from coming out below zero.


class Dynamics:
    """Arrays are (actions, owners), with the background last. Where caution adds chances, they sum to more than 1."""

    def __init__(self, moves: Moves, counts: Floats, type_counts: Floats | None, history: int, repeat: Floats) -> None:
        """`history` is how many unlabelled actions the counts include, and `repeat` each owner's repeat factor."""
        default = float(np.exp(-history / _HISTORY_SCALE))
        uses = moves.sum_by_before(counts)
        scarcity = np.append(np.minimum(1, _FEW_EXAMPLES / (uses[BORDER, :-1] + 1e-9)), 0)
        caution = np.maximum(default, _caution(uses, scarcity))
        chains = _mix(SmoothedChains(moves, counts).chains(type_counts), _as_shown(moves, counts, uses), caution)
        actions = np.arange(moves.size)

        self.end = chains.chance(actions, BORDER).clip(min=np.append(np.zeros(len(repeat) - 1), _LEAST_END))
        self.end[BORDER] = 1.0
        self.unfinished = np.maximum(1 - self.end, 1e-9)
        self.resuming = self.end * _RESUMPTION
        self.resuming[:, -1] = self.end[:, -1] * np.interp(caution[:, -1], (0, 1), (_RESUMPTION, _DEFAULT_RESUMPTION))

        self.prior = np.maximum(uses[BORDER] / (uses[BORDER].sum() + 1e-9), _LEAST_START)
        self.prior /= self.prior.sum()
        first = chains.chance(np.full_like(actions, BORDER), actions).clip(min=0)
        self.start = first * ((1 - default) * self.prior + default * _DEFAULT_START)
        self.start[:, -1] += (1 - default) * _other_uses(first, uses[BORDER].sum()) + default * _DEFAULT_CHANCE
        self.repeat_change = repeat - 1 if (repeat != 1).any() else None

        straying = np.append(np.interp(scarcity[:-1], (0, 1), _STRAYING), 0)
        frequency = moves.sum_by_after(counts[:, -1:]) / (uses[1:, -1].sum() + 1)
        self.stray = straying * np.maximum((1 - default) * frequency, self.start[:, -1:])
        steady = (1 - INTERRUPTION - straying) * (actions != BORDER)[:, None]
        extra = chains.extra * steady[np.append(moves.before, BORDER)] + _ROUNDING
        self.going_on = Chains(moves, extra, chains.backoff * steady, chains.base).chance

        self._moves = moves
        self._following = chains.of_each_move() * (moves.after >= FIRST_ACTION)[:, None]
        beginnings = self.start.sum(axis=1) * (actions >= FIRST_ACTION)
        self._usual_beginning = int(beginnings.argmax())
        self._following[moves.first_row[:-1]] = self.end * beginnings.max()

    def likeliest_after(self, action: int, active: Floats) -> int:
        """The likeliest next action, when each owner is active with this probability."""
        first, last = self._moves.first_row[action : action + 2].tolist()
        row = first + self._following[first:last].dot(active).argmax()
        return self._moves.after.item(row) or self._usual_beginning


def _caution(uses: Floats, scarcity: Floats) -> Floats:
    """How far each (action, owner) goes by the examples as shown, and not by the smoothed chains.

    Smoothing would drown a goal's few examples. And after an action that only such examples have, the shared chain
    is those examples, so it would make the background look just like the task.
    """
    caution = np.tile(scarcity**2, (len(uses), 1))
    caution[:, -1] = np.exp(-uses[:, -1] / _FAMILIAR_USES) * (uses @ scarcity) / (uses.sum(axis=1) + 1e-9)
    caution[BORDER, -1] = 0
    return caution


def _other_uses(first: Floats, tasks: float) -> Floats:
    """For each action, the least chance that it begins something untaught."""
    share = max(_OTHER_USES / (tasks + _OTHER_USES), 2 * _LEAST_START)
    opening: Floats = first[:, :-1].sum(axis=1).clip(max=1)
    return np.maximum(opening * share, _OTHER_USES_LATER * min(share, _DEFAULT_CHANCE))


def _as_shown(moves: Moves, counts: Floats, uses: Floats) -> Chains:
    """Chains that need no history: a goal makes the moves of its examples, and the background is never in a task."""
    share = counts / np.maximum(uses, 1e-9)[moves.before]
    opening = moves.sum_by_after(share * (moves.before == BORDER)[:, None])
    # A step may be missed or taken out of turn, but opening the same menu and pressing the same OK is not the task.
    backoff = _OUT_OF_ORDER * (uses > 0) * (opening == 0)
    backoff[BORDER] = 0
    base = moves.sum_by_after(counts)
    base[BORDER] = 0
    base /= base.sum(axis=0) + 1e-9
    extra = share * (1 - backoff[moves.before])
    second = moves.sum_by_after(share * opening[moves.before])
    extra += _LATE_START * second[moves.after] * ((moves.before == BORDER) & (moves.after != BORDER))[:, None]

    # A move that two goals both make is probably made in other work too.
    common = np.sort(share[:, :-1], axis=1)[:, -2] if share.shape[1] > 2 else 0.0
    extra[:, -1] = np.where(moves.after == BORDER, 1, _COMMON_MOVE * common) * (moves.before != BORDER)
    backoff[:, -1] = 0
    return Chains.of(moves, extra + backoff[moves.before] * base[moves.after], backoff, base)


def _mix(learned: Chains, shown: Chains, share: Floats) -> Chains:
    """Give `shown` this share of each (action, owner); for pairs that have no row, approximately."""
    moves = learned.moves
    chances = learned.of_each_move() + share[moves.before] * (shown.of_each_move() - learned.of_each_move())
    spread = learned.base.sum(axis=0)
    weight = share.mean(axis=0)
    base = (1 - weight) * learned.base / spread + weight * shown.base
    return Chains.of(moves, chances, (1 - share) * learned.backoff * spread + share * shown.backoff, base)

"""Forward filtering of an unbroken stream, in which tasks begin, end, stray, and are broken off and resumed."""

from collections.abc import Sequence

import numpy as np

from trainer.runtime.arrays import Floats, Ints, sums
from trainer.runtime.stream.automaton import Automaton
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER, FIRST_ACTION, UNKNOWN, Transitions
from trainer.runtime.trees.chain import OWN_ACTION_SHARE, SHARED_STRENGTH, smoothed

_sum = np.add.reduce  # ndarray.sum costs three times as much on arrays this small.
_RECENT = 2


class SharedActions:
    """The distributions that all classes have in common. Arrays are (actions,)."""

    def __init__(self, counts: Transitions, ordinary: Floats, stray: Floats) -> None:
        """`counts` is pooled over all classes."""
        self.ordinary = ordinary  # P(action | unrelated work)
        self.stray = stray  # P(action | a stray)
        counts = counts.where(counts.after != BORDER)
        self._after, self._times = counts.after, counts.times
        self._first_row = counts.before.searchsorted(np.arange(len(ordinary) + 1))
        self._departures = sums(counts.before, counts.times, len(ordinary))
        first = sums(counts.after, counts.times * (counts.before == BORDER), len(ordinary))
        self.opening: Floats = smoothed(first, self._departures[BORDER], SHARED_STRENGTH, ordinary)

    def following(self, before: int, after: int) -> float:
        """P(after | before) in anybody's work."""
        first, last = self._first_row[before : before + 2].tolist()
        row = first + int(self._after[first:last].searchsorted(after))
        times = self._times.item(row) if row < last and self._after.item(row) == after else 0.0
        return smoothed(times, self._departures.item(before), SHARED_STRENGTH, self.ordinary.item(after))


class StreamFilter:
    """Holds P(class, state | actions so far) for automata laid end to end. Time and memory are linear in the states.

    Beside it stands P(a task was broken off in this state and waits). The one approximation is that what waits is
    taken to be independent of what is going on.
    """

    def __init__(self, classes: Sequence[Automaton], prior: Floats, shared: SharedActions, bounded: int = 0) -> None:
        """`prior` is P(a task that begins is of this class); what it leaves to 1 is a single unrelated action.

        An unknown action never raises the belief in the first `bounded` classes: the goals and their look-alikes.
        """
        self._bounded = bounded
        actions = np.arange(len(shared.ordinary) + 1)
        self._shared, self._prior, self._unrelated_prior = shared, prior, 1 - float(prior.sum())
        self._sizes = np.array([len(each.end) for each in classes])
        self._starts = np.cumsum(self._sizes) - self._sizes
        by_state = map(np.concatenate, zip(*(each[2:] for each in classes), strict=True))
        end, self._backoff, self._stray, self._repetition = by_state
        self._going_on = (1 - end) * (1 - Tuned.interruption)

        owner, source, action, target, probability = _by_action([each.arcs for each in classes], 1)
        self._source, self._target = source + self._starts[owner], target + self._starts[owner]
        self._probability, self._first_arc = probability, action.searchsorted(actions)
        self._opening = sums(action, probability * prior[owner] * (source == 0), len(shared.ordinary))
        self._usual_opening = FIRST_ACTION + int(self._opening[FIRST_ACTION:].argmax())
        self._opening += self._unrelated_prior * shared.ordinary + prior.dot(self._stray[self._starts]) * shared.stray
        self._likeliest, self._likeliest_probability = self._likeliest_actions(action, end)

        self._landing_class, action, target, share, frequency = _by_action([each.landings for each in classes], 0)
        self._landing, self._first_landing = target + self._starts[self._landing_class], action.searchsorted(actions)
        self._landing_share, self._landing_frequency = share, OWN_ACTION_SHARE * frequency
        self.reset()

    def reset(self) -> None:
        self._filtered, self._waiting = np.zeros((2, len(self._going_on)))
        self._recent = [BORDER] * _RECENT

    def update(self, action: int) -> Floats:
        """P(class of this action | actions so far); what is left to 1 is an unrelated action."""
        shared, starts = self._shared, self._starts

        # Predict: each task goes on or ends; after an end, a waiting task resumes or a new one begins.
        under_way = self._filtered * self._going_on
        ended, waiting = max(1 - float(_sum(under_way)), 0.0), float(_sum(self._waiting))
        resuming = Tuned.resumption / max(waiting, 1.0)
        beginning = 1 - resuming * waiting
        predicted = under_way + self._waiting * (ended * resuming)
        predicted[starts] += self._prior * (ended * beginning)

        # Condition on the action: it follows an arc, is drawn from the backoff, or is a stray, which moves no state.
        arcs = slice(*self._first_arc[action : action + 2].tolist())
        joint = sums(self._target[arcs], predicted.take(self._source[arcs]) * self._probability[arcs], len(predicted))
        backing_off = predicted * self._backoff
        common = (1 - OWN_ACTION_SHARE) * shared.following(self._recent[0], action)
        landings = slice(*self._first_landing[action : action + 2].tolist())
        landed = self._landing_class[landings]
        landing = self._landing_frequency[landings] + common * self._landing_share[landings]
        joint[self._landing[landings]] += np.add.reduceat(backing_off, starts).take(landed) * landing
        without_state = np.full(len(starts), common)
        without_state[landed] = 0
        joint += backing_off * without_state.repeat(self._sizes)
        joint += predicted * self._stray * shared.stray.item(action)
        if action >= FIRST_ACTION and (repeats := self._recent.count(action)):
            joint += under_way * self._repetition * (repeats / _RECENT)
        unrelated = ended * beginning * self._unrelated_prior * shared.ordinary.item(action)

        beliefs: Floats = np.add.reduceat(joint, starts)
        scale = 1 / (float(_sum(beliefs)) + unrelated)
        beliefs *= scale
        if action == UNKNOWN:
            # Otherwise a run of unknown actions goes to the goal with the highest stray rate.
            kept = np.minimum(np.add.reduceat(under_way, starts) / (beliefs + 1e-300), 1)
            kept[self._bounded :] = 1
            beliefs *= kept
            joint *= kept.repeat(self._sizes)
        self._filtered, self._recent = joint * scale, [action, *self._recent[:-1]]
        # A class that is going on waits no longer; and the task under way may have been broken off just now.
        self._waiting *= (Tuned.waiting_decay * np.abs(1 - beliefs)).repeat(self._sizes)
        broken_off = Tuned.interruption / (1 - Tuned.interruption) * beginning * self._opening.item(action) * scale
        self._waiting += under_way * broken_off
        return beliefs

    def next_action(self) -> int:
        """The action of the likeliest pair of a state and what follows it."""
        return int(self._likeliest.item((self._filtered * self._likeliest_probability).argmax()))

    def drop(self, number: int) -> None:
        """Give this class's share to unrelated work."""
        states = slice(self._starts[number], self._starts[number] + self._sizes[number])
        self._filtered[states] = self._waiting[states] = 0
        self._recent = [BORDER] * _RECENT

    def _likeliest_actions(self, action: Ints, end: Floats) -> tuple[Ints, Floats]:
        """For each state, the likeliest action after it, and that action's probability."""
        likeliest, best = np.full(len(end), self._usual_opening), end * self._opening[self._usual_opening]
        probability = self._probability * (1 - end[self._source])
        np.maximum.at(best, self._source, probability)
        is_best = probability == best[self._source]
        likeliest[self._source[is_best]] = action[is_best]
        return likeliest, best


def _by_action(tables: Sequence[Sequence[np.ndarray]], column: int) -> list[np.ndarray]:
    """The classes' tables as one, sorted by the action in `column`, after a first column with each row's class."""
    columns = list(map(np.concatenate, zip(*tables, strict=True)))
    owner = np.repeat(np.arange(len(tables)), [len(table[0]) for table in tables])
    order = columns[column].argsort(kind="stable")
    return [each[order] for each in (owner, *columns)]

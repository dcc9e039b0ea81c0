"""Finding routines that people repeat in unlabelled activity.

A surprising pair of actions is grown into a routine by what most of its occurrences do next and did before. Routines
that a random order cannot explain are then chosen, the fullest first, with each action in at most one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Floats, Ints, ranges

BREAK = 0  # The code between runs, and at both ends of the text.
WINDOW = 3  # A step may come after this many strays, less one.
LEAST_OCCURRENCES = 3

_MAJORITY = 0.6
_LEAST_COMPLETE = 0.78
_MOST_STEPS = 200
_MISSING = -1
MOST_ACTIONS = 1_000_000  # The latest are searched.
_MOST_SEEDS = 400
_MOST_ROUTINES = 20
_FALSE_DISCOVERY = 0.01  # A bound on the probability of offering anything of one length when the order is random.
_LEAST_SHARE_OF_USES = 0.3
_LEAST_LIFT = 2.5
_LEAST_DISTINCT_STEPS = 4
_KNOWN_JACCARD = 0.6


class Grown(NamedTuple):
    steps: list[int]
    first: Ints  # The position in the text of each occurrence's first action,
    last: Ints  # and of its last.


class Occurrence(NamedTuple):
    run: int
    first: int
    last: int  # Inclusive.


class Pattern(NamedTuple):
    steps: tuple[str, ...]
    occurrences: tuple[Occurrence, ...]


def discover(runs: Sequence[Sequence[str]], known: Iterable[Sequence[str]] = ()) -> list[Pattern]:
    """Routines in `runs`, best first, but for those that resemble a `known` path. No two occurrences overlap."""
    text = _Text(runs)
    known_steps = {frozenset(path) for path in known}
    # Squared, so that a whole task comes before a prefix that it shares with others.
    candidates = sorted(_candidates(text), key=lambda grown: -len(grown.first) * _information(text, grown) ** 2)
    is_taken = np.zeros(len(text.codes), dtype=bool)
    chosen = []
    for grown in candidates:
        lengths = grown.last - grown.first + 1
        is_free = ~np.logical_or.reduceat(is_taken[_positions(grown)], np.cumsum(lengths) - lengths)
        free = Grown(grown.steps, grown.first[is_free], grown.last[is_free])
        # What is mostly part of a fuller routine is only that routine's leftovers.
        if 3 * len(free.first) > len(grown.first) and _is_routine(text, free):
            is_taken[_positions(free)] = True
            steps = {text.names[step] for step in free.steps}
            if all(len(steps & other) < _KNOWN_JACCARD * len(steps | other) for other in known_steps):
                chosen.append(free)
    chosen.sort(key=lambda grown: -len(grown.first) * _information(text, grown))
    return [text.pattern(grown) for grown in chosen[:_MOST_ROUTINES]]


class _Text:
    """All runs end to end as codes, with an action that is repeated at once (scrolling on) counted once."""

    def __init__(self, runs: Sequence[Sequence[str]]) -> None:
        self.names = ["", *dict.fromkeys(chain.from_iterable(runs))]
        code_of = {name: code for code, name in enumerate(self.names) if code != BREAK}
        self._run_starts = np.cumsum([1, *(len(run) + 1 for run in runs)])
        codes = np.full(self._run_starts[-1], BREAK)
        for start, run in zip(self._run_starts, runs, strict=False):
            codes[start : start + len(run)] = [code_of[action] for action in run]
        codes[:-MOST_ACTIONS] = BREAK
        self._origins = np.flatnonzero(np.append(True, codes[1:] != codes[:-1]))
        self.codes = codes[self._origins]
        self.uses = np.bincount(self.codes, minlength=len(self.names))
        self.uses[BREAK] = 0
        self.frequency = self.uses / max(self.uses.sum(), 1)
        self._run = np.cumsum(self.codes == BREAK)
        self.run_lengths = np.bincount(self._run) - 1
        self._by_action = np.argsort(self.codes, kind="stable")
        self._action_starts = np.searchsorted(self.codes[self._by_action], np.arange(len(self.names) + 1))

    def uses_by_run(self, action: int) -> Ints:
        positions = self._by_action[self._action_starts[action] : self._action_starts[action + 1]]
        return np.bincount(self._run[positions], minlength=len(self.run_lengths))

    def pattern(self, grown: Grown) -> Pattern:
        first, last = self._origins[grown.first], self._origins[grown.last + 1] - 1
        run = np.searchsorted(self._run_starts, first, side="right") - 1
        rows = np.column_stack([run, first - self._run_starts[run], last - self._run_starts[run]])
        return Pattern(tuple(self.names[step] for step in grown.steps), tuple(map(Occurrence._make, rows.tolist())))


def _candidates(text: _Text) -> Iterator[Grown]:
    """Grow the most surprising pairs of actions, but none that is just a part of something already grown."""
    before, after = text.codes[:-1], text.codes[1:]
    keys = np.where((before != BREAK) & (after != BREAK), before * len(text.names) + after, 0)
    by_pair = np.argsort(keys, kind="stable")
    pairs, starts, counts = np.unique(keys[by_pair], return_index=True, return_counts=True)
    first, second = np.divmod(pairs, len(text.names))
    expected = text.uses[first] * _transition_probability(text.frequency[first], text.frequency[second])
    surprisal = _poisson_surprisal(counts, expected) * (counts >= LEAST_OCCURRENCES) * (pairs != 0)
    grown_from = np.zeros(len(text.codes))  # The most occurrences of anything grown over each position.
    for pair in np.argsort(-surprisal, kind="stable")[: min(_MOST_SEEDS, np.count_nonzero(surprisal))]:
        seeds = by_pair[starts[pair] : starts[pair] + counts[pair]]
        siblings = np.minimum(grown_from[seeds], grown_from[seeds + 1])
        if np.mean((siblings > len(seeds) / 1.5) & (siblings < len(seeds) * 1.5)) < 0.8:
            grown = grow(text.codes, text.frequency, seeds)
            if _is_routine(text, grown):
                grown_from[_positions(grown)] = len(grown.first)
                yield grown


def _is_routine(text: _Text, grown: Grown) -> bool:
    """Whether its count is significant among all patterns of its length, and well above what each run predicts."""
    count, steps = len(grown.first), np.array(grown.steps)
    if count < LEAST_OCCURRENCES:
        return False
    patterns = len(steps) * np.log(np.count_nonzero(text.uses >= LEAST_OCCURRENCES)) - np.log(_FALSE_DISCOVERY)
    allowance = np.append(1, np.full(len(steps) - 2, WINDOW))  # The seed's two actions are adjacent.
    probabilities = np.sort(_transition_probability(text.frequency[steps[:-1]], text.frequency[steps[1:]]))
    if (
        _poisson_surprisal(np.array(count), text.uses[steps[0]] * np.minimum(1, allowance * probabilities).prod())
        <= patterns
    ):
        return False
    # Actions may also meet often merely because the same people favour them.
    uses = np.array([text.uses_by_run(step) for step in grown.steps])
    room = np.minimum(allowance[:, None], np.maximum(text.run_lengths / len(steps), 1))
    expected = uses[0] @ np.minimum(1, room * uses[1:] / np.maximum(text.run_lengths - uses[:-1], 1)).prod(axis=0)
    if count >= _LEAST_SHARE_OF_USES * text.uses[steps].min():
        return bool(count > _LEAST_LIFT * expected)
    return len(set(grown.steps)) >= _LEAST_DISTINCT_STEPS and bool(
        _poisson_surprisal(np.array(count), expected) > patterns
    )


def _information(text: _Text, grown: Grown) -> float:
    """Σ -log frequency over the distinct steps but the commonest, in nats."""
    information = -np.log(text.frequency[list(set(grown.steps))])
    return float(information.sum() - information.min())


def _transition_probability(before: Floats, after: Floats) -> Floats:
    """P(after | before) from the two actions' frequencies, in a random order where none follows itself."""
    return np.asarray(after / np.maximum(1 - np.maximum(before, after), 0.1))


def _poisson_surprisal(count: Ints, expected: Floats) -> Floats:
    """Minus the log of Chernoff's bound on a Poisson count being this high."""
    expected = np.clip(expected, 1e-300, count)
    return count * np.log(count / expected) - count + expected


def _positions(grown: Grown) -> Ints:
    return ranges(grown.first, grown.last - grown.first + 1)


def grow(text: Ints, frequency: Floats, seeds: Ints) -> Grown:
    """`seeds` are the positions of one pair of actions in `text`; `frequency` is each action's share of the text."""
    growth = _Growth(text, frequency, seeds)
    growth.extend(+1)
    growth.extend(-1)
    # A routine done again and again is a circle. It begins where each batch of repeats begins.
    if np.mean(growth.first[1:] - growth.last[:-1] <= WINDOW) > _MAJORITY:
        openers = np.flatnonzero(np.append(True, np.diff(seeds) > 2 * len(growth.steps)))
        borders = {opener: _batch_start(text, seeds[opener], growth.steps) for opener in openers.tolist()}
        growth = _Growth(text, frequency, seeds)
        growth.extend(-1, {opener: border for opener, border in borders.items() if border is not None})
        growth.extend(+1)
    return growth.complete_occurrences()


def _batch_start(text: Ints, seed: int, steps: list[int]) -> int | None:
    """The first of the routine's own actions that lead up to a seed, unless they go back over a whole repeat."""
    start = seed
    for position in range(seed - 1, seed - len(steps) - 2 * WINDOW, -1):
        if text[position] == BREAK or start - position > WINDOW:
            return start
        if text[position] in steps:
            start = position
    return None


class _Growth:
    def __init__(self, text: Ints, frequency: Floats, seeds: Ints) -> None:
        self._text, self._seeds = text, seeds
        at_random = 1 - (1 - frequency) ** WINDOW
        self._least_support = np.maximum(len(seeds) * (_MAJORITY + (1 - _MAJORITY) * at_random), LEAST_OCCURRENCES)
        self.steps = [int(text[seeds[0]]), int(text[seeds[0] + 1])]
        self.first, self.last = seeds, seeds + 1
        self._information = -np.log(np.maximum(frequency, 1e-12))
        self._found = np.full(len(seeds), self._information[self.steps].sum())

    def extend(self, direction: int, borders: Mapping[int, int] | None = None) -> None:
        """Add steps at one end while most occurrences agree, and until some have reached their `borders`."""
        while len(self.steps) < _MOST_STEPS:
            if borders and self._has_reached(list(borders), np.array(list(borders.values()))):
                return
            edge = self.last if direction > 0 else self.first
            ahead = self._ahead(edge, direction)
            step = self._agreed_step(ahead)
            if step is None:
                return
            matches = ahead == step
            self._found += matches.any(axis=1) * self._information[step]
            edge = edge + direction * matches.any(axis=1) * (matches.argmax(axis=1) + 1)
            if direction > 0:
                self.steps, self.last = [*self.steps, step], edge
            else:
                self.steps, self.first = [step, *self.steps], edge

    def complete_occurrences(self) -> Grown:
        """A rare step counts for more: the same menu and the same OK round another command are not the routine."""
        is_complete = self._found >= _LEAST_COMPLETE * self._information[self.steps].sum()
        return Grown(self.steps, self.first[is_complete], self.last[is_complete])

    def _has_reached(self, openers: list[int], borders: Ints) -> bool:
        """An untidy opener may lose its way, so it is enough that the other occurrences have come as far."""
        is_as_far = np.median(self._seeds - self.first) >= self._seeds[openers] - borders
        return bool(np.mean(is_as_far | (self.first[openers] <= borders)) > 0.5)

    def _ahead(self, edge: Ints, direction: int) -> Ints:
        """(occurrences, WINDOW): the actions beyond each edge, up to a break or the neighbouring occurrence."""
        positions = edge[:, None] + direction * np.arange(1, WINDOW + 1)
        ahead = self._text.take(positions, mode="clip")
        if direction > 0:
            is_taken = positions >= np.append(self.first[1:], len(self._text))[:, None]
        else:
            is_taken = positions <= np.append(-1, self.last[:-1])[:, None]
        return np.where(np.logical_or.accumulate(is_taken | (ahead == BREAK), axis=1), _MISSING, ahead)

    def _agreed_step(self, ahead: Ints) -> int | None:
        """Of the actions that enough occurrences have ahead, the one that comes soonest."""
        is_first = ahead != _MISSING
        for offset in range(1, WINDOW):
            is_first[:, offset] &= (ahead[:, :offset] != ahead[:, offset : offset + 1]).all(axis=1)
        actions, which, support = np.unique(ahead[is_first], return_inverse=True, return_counts=True)
        is_agreed = support >= self._least_support[actions]
        if not is_agreed.any():
            return None
        delay = np.bincount(which, np.nonzero(is_first)[1]) / support
        return int(actions[is_agreed][delay[is_agreed].argmin()])

"""A goal's usual paths: its examples without slips, backtracking and failed attempts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from trainer.runtime.trees.tree import UsualPath

Path: TypeAlias = tuple[str, ...]

_MOST_PATHS = 60
_MOST_STEPS = 1000  # Of all the paths together; these limits bound the work on long, aimless episodes.
_LONGEST_PATH = 300
_MOST_USUAL = 8
_LONGEST_DETOUR = 30
_START, _END = "\0start", "\0end"


def usual_paths(
    examples: Iterable[Sequence[str]], did_without: float = 0.5, went_straight: float = 0.0
) -> tuple[UsualPath, ...]:
    """The usual ways of finishing a goal, commonest first.

    A stretch is a detour if the share `did_without` of the examples lack each of its steps, and more than the share
    `went_straight` of those that take the step before it go straight on to the step after it.
    """
    counts = Counter(tuple(example) for example in examples)
    paths = sorted(counts, key=lambda path: (-counts[path], len(path)))[:_MOST_PATHS]
    paths = paths[: max(3, int(np.searchsorted(np.cumsum([len(path) for path in paths]), _MOST_STEPS)))]
    cleaner = _PathCleaner({path: counts[path] for path in paths}, did_without, went_straight)
    cleaned: Counter[Path] = Counter()
    for path in paths:
        cleaned[cleaner.cleaned(path)] += counts[path]
    finishing = _drop_failures(cleaned)
    ranked = sorted(finishing, key=lambda path: (-cleaned[path], len(path)))[:_MOST_USUAL]
    return tuple(UsualPath(path, cleaned[path]) for path in ranked if 10 * cleaned[path] >= cleaned[ranked[0]])


class _PathCleaner:
    """Drops the stretches of a path that the examples together show to be needless."""

    def __init__(self, paths: dict[Path, int], did_without: float, went_straight: float) -> None:
        self._did_without, self._is_needless = did_without, cache(self._few_need)
        self._uses = [(Counter((_START, *path, _END)), count) for path, count in paths.items()]
        takers: Counter[str] = Counter()
        moves: Counter[tuple[str, str]] = Counter()
        for path, count in paths.items():
            takers.update(dict.fromkeys((_START, *path), count))
            moves.update(dict.fromkeys(pairwise((_START, *path, _END)), count))
        self._following = {step: set[str]() for step in takers}
        for (before, after), count in moves.items():
            if count > went_straight * takers[before]:
                self._following[before].add(after)

    def cleaned(self, path: Path) -> Path:
        steps, at = [_START, *path, _END], 0
        while at < len(steps) - 2 and len(path) <= _LONGEST_PATH:
            # Somebody must have gone straight from one step to the other, which keeps the path walkable.
            straight, furthest = self._following[steps[at]], min(len(steps) - 1, at + 1 + _LONGEST_DETOUR)
            ends = (to for to in range(furthest, at + 1, -1) if steps[to] in straight)
            rejoin = next((to for to in ends if self._is_detour(steps, at, to)), None)
            if rejoin is None:
                at += 1
            else:
                del steps[at + 1 : rejoin]
        return tuple(steps[1:-1])

    def _is_detour(self, steps: list[str], leave: int, rejoin: int) -> bool:
        """Whether enough did without each step between these two, so that one meant to be done twice stays."""
        first, last, rest = steps[leave], steps[rejoin], steps[: leave + 1] + steps[rejoin:]
        return all(self._is_needless(first, last, step, rest.count(step)) for step in steps[leave + 1 : rejoin])

    def _few_need(self, first: str, last: str, step: str, left: int) -> bool:
        """Whether enough of the examples with `first` and `last` take `step` at most `left` times."""
        alike = [(uses.get(step, 0), count) for uses, count in self._uses if first in uses and last in uses]
        without = sum(count for times, count in alike if times <= left)
        return without >= self._did_without * sum(count for _, count in alike)


def _drop_failures(paths: Counter[Path]) -> list[Path]:
    """Keep the paths that end where people usually end, and wholly different ways that are not rare."""
    endings: Counter[str] = Counter()
    for path, count in paths.items():
        endings[path[-1]] += count
    usual_ending, most = endings.most_common(1)[0]
    usual_steps = set(next(path for path, _ in paths.most_common() if path[-1] == usual_ending))
    return [
        path
        for path in paths
        if 2 * endings[path[-1]] > most or (2 * endings[path[-1]] == most and usual_steps.isdisjoint(path))
    ]

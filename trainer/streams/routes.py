"""Turns a goal's examples into routes: the same paths without slips, backtracking and failed attempts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from trainer.runtime.stream.model import Route

Path: TypeAlias = tuple[str, ...]

_MOST_PATHS = 60
_MOST_STEPS = 1000  # Of all the paths together; these limits bound the work on long, aimless episodes.
_LONGEST_PATH = 300
_MOST_ROUTES = 8
_LONGEST_DETOUR = 30
_START, _END = 0, 1


def find_routes(examples: Iterable[Sequence[str]]) -> tuple[Route, ...]:
    """The usual ways of finishing a goal, commonest first."""
    counts = Counter(tuple(example) for example in examples)
    paths = sorted(counts, key=lambda path: (-counts[path], len(path)))[:_MOST_PATHS]
    paths = paths[: max(3, int(np.searchsorted(np.cumsum([len(path) for path in paths]), _MOST_STEPS)))]
    witnesses = Witnesses({path: counts[path] for path in paths})
    cleaned: Counter[Path] = Counter()
    for path in paths:
        cleaned[witnesses.straighten(path)] += counts[path]
    finishing = _drop_failures(cleaned)
    ranked = sorted(finishing, key=lambda path: (-cleaned[path], len(path)))[:_MOST_ROUTES]
    usual = [path for path in ranked if 10 * cleaned[path] >= cleaned[ranked[0]]]
    total = sum(cleaned[path] for path in usual)
    return tuple(Route(path, cleaned[path] / total) for path in usual)


class Witnesses:
    """What the examples together say about which steps are needed."""

    def __init__(self, paths: dict[Path, int]) -> None:
        self._actions = ["", "", *dict.fromkeys(action for path in paths for action in path)]
        self._code = {action: code for code, action in enumerate(self._actions) if code > _END}
        coded = [self._encode(path) for path in paths]
        self._moves = {move for path in coded for move in pairwise(path)}
        self._uses = np.array([np.bincount(path, minlength=len(self._actions)) for path in coded])
        self._weights = np.array(list(paths.values()))

    def straighten(self, path: Sequence[str]) -> Path:
        steps = self._encode(path)
        at = 0
        while at < len(steps) - 2 and len(path) <= _LONGEST_PATH:
            furthest = min(len(steps) - 1, at + 1 + _LONGEST_DETOUR)
            rejoin = next((to for to in range(furthest, at + 1, -1) if self._is_detour(steps, at, to)), None)
            if rejoin is None:
                at += 1
            else:
                del steps[at + 1 : rejoin]
        return tuple(self._actions[code] for code in steps[1:-1])

    def _encode(self, path: Sequence[str]) -> list[int]:
        return [_START, *(self._code[action] for action in path), _END]

    def _is_detour(self, steps: list[int], leave: int, rejoin: int) -> bool:
        """Whether someone went straight from one step to the other, and at least half did without those between.

        Asking for both keeps every route walkable, and keeps a step that is meant to be done twice.
        """
        if (steps[leave], steps[rejoin]) not in self._moves:
            return False
        dropped = steps[leave + 1 : rejoin]
        left = np.bincount(steps[: leave + 1] + steps[rejoin:], minlength=len(self._actions))[dropped]
        alike = (self._uses[:, steps[leave]] > 0) & (self._uses[:, steps[rejoin]] > 0)
        weights = self._weights[alike]
        return bool((2 * weights @ (self._uses[alike][:, dropped] <= left) >= weights.sum()).all())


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

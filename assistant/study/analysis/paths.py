"""The ways through a task, and how an attempt's steps line up with them."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from assistant.capture.actions import Action, Role
from assistant.study.design.steps import matches, step_key
from db.keys import ActionKey
from db.queries.study_traces import TracedAction
from trainer.trees.paths import usual_paths

Path: TypeAlias = tuple[str, ...]

_RAREST_WAY = 0.05
"""A path that fewer attempts take than this share, or only one, is nobody's standard."""
_SHOW_A_DETOUR = 0.1
_MOST_EXTRA_STEPS = 2
"""An equal way may be this much longer than the steps it replaces, as a submenu's item is than its shortcut."""
_RETREAT = re.compile(
    r"(?:^|> |\[|\b(?:button|link|item|shortcut) )"
    r"(?:(?:go |navigate )?back|cancel|undo|esc|escape|home|alt\+left|(?:ctrl|cmd)\+z)\]?$",
    re.IGNORECASE,
)


class Basis(StrEnum):
    GIVEN = "The protocol's shortest path."
    SUCCESSES = "The usual path of those who succeeded."
    EVERYONE = "The usual path, which need not be a right one."


class Alignment(NamedTuple):
    way: Path
    pairs: tuple[tuple[int, int], ...]
    """For each step of the way that was taken: its index in the attempt, and in the way."""


class TaskPath:
    """A task's main way, and the equal ways that people found. It has none where no path is common."""

    def __init__(
        self, given: Sequence[str], examples: Iterable[Sequence[TracedAction]], key: ActionKey, basis: Basis
    ) -> None:
        """`examples` are the attempts that succeeded or, where nothing says which did, all of them."""
        self.basis = Basis.GIVEN if given else basis
        spellings: dict[str, str] = {}
        main = tuple(spellings.setdefault(step_key(step), step) for step in given)
        self._spellings, self._tokens = spellings, {key.token(step): spellings[step_key(step)] for step in given}
        self._names: dict[TracedAction, str] = {}
        self._alignments: dict[tuple[Path, bool], Alignment] = {}
        paths = [self.names(steps) for steps in examples if steps]
        self.ways = _ways(main, paths, basis is Basis.SUCCESSES)
        self.implied = _implied_steps(self.ways[0], paths) if self.ways else frozenset[str]()

    def names(self, steps: Iterable[TracedAction]) -> Path:
        """The steps' labels, but as the protocol spells those that it names."""
        return tuple(self._names.get(step) or self._names.setdefault(step, self._name(step)) for step in steps)

    def align(self, path: Path, arrived: bool) -> Alignment:
        """Against the way of which it took the most steps."""
        if (path, arrived) not in self._alignments:
            options = (Alignment(way, _common_steps(path, way)) for way in self.ways)
            self._alignments[path, arrived] = min(options, key=lambda it: (-len(it.pairs), arrived * len(it.way)))
        return self._alignments[path, arrived]

    def fits(self, examples: Sequence[Sequence[TracedAction]]) -> bool:
        """Whether at least half of these took every step of one of the ways."""
        found = (self.align(self.names(steps), arrived=True) for steps in examples if self.ways)
        return 2 * sum(len(way) == len(pairs) for way, pairs in found) >= len(examples)

    def _name(self, step: TracedAction) -> str:
        # By token too, because a name that is content may be stored unreadable.
        done = step_key(step.label)
        exact = self._tokens.get(step.token) or self._spellings.get(done) or self._tokens.get(step.family or "")
        return exact or next((name for wanted, name in self._spellings.items() if matches(wanted, done)), step.label)


@lru_cache(maxsize=4096)
def is_retreat(step: str) -> bool:
    """Back, Cancel, Undo and the like, by their English names and their keys."""
    return _RETREAT.search(step) is not None


def is_equal_way(taken: Path, replaced: Path) -> bool:
    """Whether steps that got as far as `replaced` would have are just another way, with nothing undone or redone."""
    is_direct = len(taken) - len(set(taken)) <= len(replaced) - len(set(replaced))
    is_short = len(taken) <= len(replaced) + _MOST_EXTRA_STEPS
    return bool(replaced) and is_short and is_direct and not any(map(is_retreat, set(taken) - set(replaced)))


def distinct_steps(path: Path, way: Path) -> int:
    """A step that the way itself repeats, such as a wizard's Next, is a new one as often as the way has it."""
    needed = Counter(way)
    return sum(min(count, needed[step] or 1) for step, count in Counter(path).items())


def travelled_way(paths: Iterable[Path]) -> Path:
    """The commonest first step, then the commonest next step of those who took it, for as long as enough go on."""
    going = [tuple(step for step, _ in itertools.groupby(path)) for path in paths]
    fewest, way = _fewest(len(going)), list[str]()
    while onward := Counter(path[len(way)] for path in going if len(path) > len(way)):
        best = max(sorted(onward), key=onward.__getitem__)
        if onward[best] < fewest:
            break
        going = [path for path in going if path[len(way) : len(way) + 1] == (best,)]
        way.append(best)
    return tuple(way)


@dataclass
class Fork:
    """What the attempts that were on the way did when one of its steps was due. "" stands for ending here."""

    kept: int = 0
    equal: Counter[str] = field(default_factory=Counter)
    left: Counter[str] = field(default_factory=Counter)
    arrived_anyway: Counter[str] = field(default_factory=Counter)


def forks(route: TaskPath, way: Path, attempts: Iterable[tuple[Path, bool]]) -> list[Fork]:
    """One for each step of the way. An attempt is its path and whether it arrived; repeating a step is not leaving."""
    found = [Fork() for _ in way]
    for steps, arrived in attempts:
        path, due, at = tuple(step for step in steps if step not in route.implied), 0, 0
        while due < len(way) and at < len(path) and path[at] in way[max(due - 1, 0) : due + 1]:
            if path[at] == way[due]:
                found[due].kept += 1
                due += 1
            at += 1
        if due == len(way):
            continue
        instead = "".join(path[at : at + 1])
        own = route.align(path, arrived).way if route.ways else way
        own = own if own[:due] == way[:due] else way
        rejoin, to = next(iter(_common_steps(path[at:], own[due:])), (len(path), len(own)))
        is_known = any(other[: due + 1] == (*way[:due], instead) for other in route.ways)
        if is_known or (arrived and is_equal_way(path[at : at + rejoin], own[due : due + to])):
            found[due].equal[instead] += 1
        else:
            found[due].left[instead] += 1
            found[due].arrived_anyway[instead] += arrived
    return found


def _ways(given: Path, examples: Sequence[Path], all_succeeded: bool) -> list[Path]:
    # Every ending of a success is a right one, so none may be dropped for being rare.
    by_ending: dict[str, list[Path]] = defaultdict(list)
    for path in examples:
        by_ending[path[-1]].append(path)
    if examples and not all_succeeded:
        by_ending = {end: by_ending[end] for usual in usual_paths(examples) for end in usual.actions[-1:]}
    fewest = _fewest(len(examples))
    counts: dict[Path, int] = {}
    for paths in (paths for paths in by_ending.values() if len(paths) >= fewest):
        # A detour that most people take is the worst kind, so a few successes without it are enough to show it up.
        # One is not, where there are more, because capture may have missed a step.
        few = min(0.5, max(_SHOW_A_DETOUR, 1.5 / len(paths)))
        found = usual_paths(paths, few, went_straight=few * 0.7)
        counts |= {usual.actions: usual.episodes for usual in found if usual.episodes >= fewest and usual.actions}
    walked = Counter(examples)
    real = (path for path in counts if walked[path] >= fewest or _is_backbone(path, by_ending.get(path[-1], ())))
    ranked = sorted(real, key=lambda path: (-counts[path], len(path), path))
    if not (main := given or next(iter(ranked), ())):
        return []
    # Where people who went on to take the whole main way turned off it, the turn leads nowhere.
    turns = Counter(move for path in examples if _holds(path, main) for move in set(itertools.pairwise(("", *path))))
    detours = {move for move, count in turns.items() if count >= fewest and move[1] not in main}
    others = (path for path in ranked if path != main and detours.isdisjoint(itertools.pairwise(("", *path))))
    return [main, *(path for path in others if not _holds(path, main) and is_equal_way(path, main))]


def _implied_steps(way: Path, examples: Sequence[Path]) -> frozenset[str]:
    """What goes without saying: opening the menu of one of the way's items, and entering text where most people do."""
    items = [action for step in way if (action := Action.parse(step)) and action.role in (Role.MENU, Role.MENU_ITEM)]
    menus = {step_key(name) for item in items for name in item.path}
    takers = Counter(step for path in examples for step in set(path) if step not in way)
    actions = {step: action for step in takers if (action := Action.parse(step))}
    return frozenset(
        step
        for step, action in actions.items()
        if (action.role is Role.MENU and step_key(action.name) in menus)
        or (action.role in (Role.TYPING, Role.FIELD, Role.DOCUMENT) and 2 * takers[step] >= len(examples))
    )


def _is_backbone(way: Path, examples: Sequence[Path]) -> bool:
    """Whether it is at least half of most examples. What little is left of open-ended wandering is no way."""
    return len(way) > 1 and 2 * sum(2 * len(way) >= len(path) for path in examples) > len(examples) > 0


def _holds(path: Path, other: Path) -> bool:
    remaining = iter(path)
    return len(other) < len(path) and all(step in remaining for step in other)


def _common_steps(path: Path, way: Path) -> tuple[tuple[int, int], ...]:
    """A longest common subsequence, with each step of the way matched as early as it can be."""
    wanted = set(way)
    places = [place for place, step in enumerate(path) if step in wanted]
    longest = [[0] * (len(way) + 1) for _ in range(len(places) + 1)]
    for row in reversed(range(len(places))):
        here, below, step = longest[row], longest[row + 1], path[places[row]]
        for column in reversed(range(len(way))):
            here[column] = below[column + 1] + 1 if step == way[column] else max(below[column], here[column + 1])
    pairs, row, column = [], 0, 0
    while longest[row][column]:
        if path[places[row]] == way[column]:
            pairs.append((places[row], column))
            row, column = row + 1, column + 1
        elif longest[row + 1][column] == longest[row][column]:
            row += 1
        else:
            column += 1
    return tuple(pairs)


def _fewest(attempts: int) -> float:
    return max(2, _RAREST_WAY * attempts)

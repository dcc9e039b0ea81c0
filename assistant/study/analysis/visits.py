"""What happened at each place that an attempt came to. A place is where a step of the task's way leaves people."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from assistant.capture.events import EventKind
from assistant.study.analysis.paths import Path, TaskPath, is_equal_way, is_retreat
from assistant.study.analysis.results import Attempt, Member, Results

_CLICKS_IN_A_ROW = 3
"""Two may be a double click, or a branch opened and closed."""
_PAUSE_FACTOR, _LEAST_EXTRA_SECONDS = 3, 2
_FEWEST_PAUSES = 3


class Trouble(StrEnum):
    WRONG_TURN = "went wrong"
    BACKED_OUT = "backed out"
    STOPPED = "stopped without success"
    REPEATED = "clicked repeatedly"
    HESITATED = "hesitated"


LEAVING = frozenset({Trouble.WRONG_TURN, Trouble.BACKED_OUT, Trouble.STOPPED})


class Place(NamedTuple):
    task: str
    after: str
    """The step that led here; empty at the start."""
    due: str = ""
    """The way's next step; empty at its end, and in a task that has no way."""
    occurrence: int = 1
    """Which time the way takes `after`."""


class PlaceVisit(NamedTuple):
    attempt: Attempt
    place: Place
    troubles: dict[Trouble, bool]
    """Whether each occurred, of those that could have been seen here."""
    instead: str
    """The first step off the way."""
    repeated: str
    """The control that was clicked repeatedly."""
    steps_lost: int
    seconds_lost: float


class _Pace(NamedTuple):
    """A person's median pause before a task's first step, which includes reading the screen, and before others."""

    first: float
    later: float


def visits(results: Results) -> list[PlaceVisit]:
    """Of every attempt that counts, but for tasks that only elicit a behaviour."""
    attempts = [each for each in results.counted if each.has_verdict or not each.trial]
    pauses = {attempt: _pauses(attempt) for attempt in attempts}
    paces = _paces(pauses)
    found: list[PlaceVisit] = []
    for attempt in attempts:
        walk = _Walk(attempt, results.route(attempt), pauses[attempt], paces[attempt.member])
        found += walk.along_way(bool(results.arrived(attempt))) if walk.route.ways else walk.step_by_step()
    return found


class _Walk:
    def __init__(self, attempt: Attempt, route: TaskPath, pauses: Sequence[float], pace: _Pace) -> None:
        self.attempt, self.route, self.pauses, self.pace = attempt, route, pauses, pace
        self.path = route.names(attempt.steps)
        self.failed = attempt.has_verdict and not attempt.succeeded

    def along_way(self, arrived: bool) -> Iterator[PlaceVisit]:
        path, is_judged = self.path, self.attempt.has_verdict
        way, pairs = self.route.align(path, arrived)
        for (here, at), (rejoin, to) in itertools.pairwise([(-1, -1), *pairs, (len(path), len(way))]):
            is_last, skipped = rejoin == len(path), way[at + 1 : to]
            after = way[at] if at >= 0 else ""
            between = (step for step in path[here + 1 : rejoin] if step not in self.route.implied)
            aside = tuple(itertools.dropwhile(after.__eq__, between))
            repeated = self._repeated(max(here, 0), rejoin)
            leaving, instead = None, ""
            # Past the way's end only a failure can be astray; and an unjudged attempt may be right to end elsewhere.
            can_leave = self.failed or not is_last or (is_judged and bool(skipped))
            if aside and set(aside) != {repeated} and (self.failed or not is_equal_way(aside, skipped)):
                goes_back = is_retreat(aside[0]) or aside[0] in way[: max(at, 0)]
                leaving, instead = Trouble.BACKED_OUT if goes_back else Trouble.WRONG_TURN, aside[0]
            elif self.failed and is_last:
                leaving = Trouble.STOPPED
            elif self.failed and skipped:
                leaving, instead = Trouble.WRONG_TURN, path[rejoin]
            troubles = {kind: kind is leaving for kind in LEAVING if can_leave} | {Trouble.REPEATED: bool(repeated)}
            needed = 0 if self.failed else len(skipped)
            yield self._visit(self._place(way, at), here, rejoin, needed, troubles, instead, repeated)

    def step_by_step(self) -> Iterator[PlaceVisit]:
        """With no way to hold the attempt against, every step is a place, and no turn can be called wrong."""
        here = 0
        for step, run in itertools.groupby(self.path):
            onward = here + len(list(run))
            following = self.path[onward] if onward < len(self.path) else ""
            repeated = self._repeated(here, onward)
            troubles = {Trouble.STOPPED: self.failed and not following} if self.attempt.has_verdict else {}
            if not is_retreat(step):
                troubles |= {Trouble.REPEATED: bool(repeated), Trouble.BACKED_OUT: is_retreat(following)}
            instead = following if troubles.get(Trouble.BACKED_OUT) else ""
            yield self._visit(Place(self.attempt.task, step), here, onward, 0, troubles, instead, repeated)
            here = onward

    def _place(self, way: Path, at: int) -> Place:
        """Equal ways share the places that they have in common, under the main way's next step."""
        after = way[at] if at >= 0 else ""
        occurrence = max(1, way[: at + 1].count(after))
        main = ("", *self.route.ways[0], "")
        on_main = [index for index, step in enumerate(main[:-1]) if step == after]
        due = main[on_main[occurrence - 1] + 1] if len(on_main) >= occurrence else "".join(way[at + 1 : at + 2])
        return Place(self.attempt.task, after, due, occurrence)

    def _repeated(self, start: int, end: int) -> str:
        for _, run in itertools.groupby(range(start, end), lambda index: self.attempt.steps[index]):
            first, *again = run
            is_keyboard = self.attempt.step_events[first].kind in (EventKind.TYPING, EventKind.SHORTCUT)
            if len(again) + 1 >= _CLICKS_IN_A_ROW and not is_keyboard:
                return self.path[first]
        return ""

    def _visit(
        self,
        place: Place,
        here: int,
        rejoin: int,
        needed: int,
        troubles: dict[Trouble, bool],
        instead: str,
        repeated: str,
    ) -> PlaceVisit:
        """`here` and `rejoin` index the attempt's steps; `needed` of those between would have been taken anyway."""
        usual = self.pace.later if here >= 0 else self.pace.first
        pause = self.pauses[here + 1] if here + 1 < len(self.path) else math.nan
        is_astray = any(troubles.values())
        if not math.isnan(pause + usual):
            troubles[Trouble.HESITATED] = pause > max(_PAUSE_FACTOR * usual, usual + _LEAST_EXTRA_SECONDS)
        if not is_astray:
            return PlaceVisit(self.attempt, place, troubles, "", "", 0, max(pause - usual, 0.0))
        seconds = self._clock(rejoin) - self._clock(here)
        if usual_steps := needed + (rejoin < len(self.path) and bool(here >= 0 or self.attempt.trial)):
            seconds -= usual_steps * self.pace.later
        return PlaceVisit(
            self.attempt, place, troubles, instead, repeated, max(0, rejoin - here - 1 - needed), max(seconds, 0.0)
        )

    def _clock(self, index: int) -> float:
        if index < 0:
            return 0.0
        if index == len(self.path):
            return self.attempt.seconds or math.nan
        return self.attempt.clock_at(self.attempt.step_events[index].time)


def _pauses(attempt: Attempt) -> list[float]:
    """The seconds before each step. NaN where they are unknown, or were spent typing."""
    pauses, previous = [], 0.0 if attempt.trial else math.nan
    for event in attempt.step_events:
        now = attempt.clock_at(event.time)
        pauses.append(now - previous)
        previous = math.nan if event.kind == EventKind.TYPING else now
    return pauses


def _paces(pauses: dict[Attempt, list[float]]) -> dict[Member, _Pace]:
    first: dict[Member, list[float]] = defaultdict(list)
    later: dict[Member, list[float]] = defaultdict(list)
    for attempt, own in pauses.items():
        first[attempt.member] += own[:1]
        later[attempt.member] += own[1:]
    everyone = _typical(itertools.chain.from_iterable(later.values()), math.nan)
    return {member: _Pace(_typical(first[member], math.nan), _typical(later[member], everyone)) for member in first}


def _typical(pauses: Iterable[float], otherwise: float) -> float:
    known = [pause for pause in pauses if not math.isnan(pause)]
    return median(known) if len(known) >= _FEWEST_PAUSES else otherwise

"""The places where more people had trouble than chance explains, worst first.

People slip and pause everywhere. A place is a finding only if one kind of trouble is commoner there than at the
study's other places, or is plainly common, after allowing for the number of places and kinds that were looked at.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import stats

from assistant.study.analysis.results import Member, Results
from assistant.study.analysis.visits import LEAVING, Place, PlaceVisit, Trouble

FALSE_CLAIMS = 0.05
"""The most that chance may give any finding in a study that has no problem."""
_PLAINLY_COMMON = 1 / 3
_LEAST_SHARE = 0.1
"""In a large study, rarer trouble than this can be significant without being worth a fix."""
_MOST_VALUES = 12


class Count(NamedTuple):
    affected: int
    people: int


class AffectedGroup(NamedTuple):
    attribute: str
    value: str
    own: Count
    others: Count


@dataclass(frozen=True)
class Finding:
    place: Place
    troubles: Sequence[Trouble]
    """The commonest first."""
    visits: Sequence[PlaceVisit]
    is_claimed: bool

    @cached_property
    def troubled(self) -> list[PlaceVisit]:
        return [visit for visit in self.visits if any(map(visit.troubles.get, self.troubles))]

    @cached_property
    def count(self) -> Count:
        return Count(len(_people(self.troubled)), len(_people(self.visits)))

    @cached_property
    def failed(self) -> int:
        """People who had the trouble in an attempt that did not succeed."""
        return len(_people(each for each in self.troubled if each.attempt.has_verdict and not each.attempt.succeeded))

    @property
    def severity(self) -> tuple[int, float]:
        return self.count.affected + self.failed, sum(self.lost(lambda visit: visit.seconds_lost))

    def count_in(self, condition: str) -> Count:
        groups = (self.troubled, self.visits)
        return Count(*(len(_people(it for it in own if it.attempt.condition == condition)) for own in groups))

    def lost(self, amount: Callable[[PlaceVisit], float]) -> list[float]:
        """Each affected person's mean loss."""
        amounts: dict[Member, list[float]] = defaultdict(list)
        for visit in self.troubled:
            if not math.isnan(amount(visit)):
                amounts[visit.attempt.member].append(amount(visit))
        return [fmean(own) for own in amounts.values()]

    def instead(self) -> list[tuple[str, int]]:
        return self._done(LEAVING, lambda visit: visit.instead)

    def repeated(self) -> list[tuple[str, int]]:
        return self._done({Trouble.REPEATED}, lambda visit: visit.repeated)

    def _done(self, kinds: Collection[Trouble], step: Callable[[PlaceVisit], str]) -> list[tuple[str, int]]:
        """The steps of these kinds of trouble, with how many people took each; the commonest first."""
        own = [kind for kind in self.troubles if kind in kinds]
        done = {(step(it), it.attempt.member) for it in self.troubled if step(it) and any(map(it.troubles.get, own))}
        return sorted(Counter(step for step, _ in done).items(), key=lambda it: (-it[1], it[0]))

    def user_types(self, traits: Mapping[str, Mapping[Member, str]]) -> list[AffectedGroup]:
        """For each attribute, the value whose people had the trouble more than others, beyond chance."""
        affected, everyone = _people(self.troubled), _people(self.visits)
        candidates = []
        for attribute, values in traits.items():
            sizes = Counter(values[member] for member in everyone if member in values)
            hits = Counter(values[member] for member in affected if member in values)
            for value in sorted(sizes, key=lambda value: (-sizes[value], value))[:_MOST_VALUES]:
                others = Count(hits.total() - hits[value], sizes.total() - sizes[value])
                if others.people:
                    candidates.append(AffectedGroup(attribute, value, Count(hits[value], sizes[value]), others))
        if not candidates:
            return []
        p_values = _excess(*np.array([(*each.own, *each.others) for each in candidates]).T)
        found: dict[str, AffectedGroup] = {}
        for index in np.argsort(p_values, kind="stable"):
            if p_values[index] * len(candidates) < FALSE_CLAIMS:
                found.setdefault(candidates[index].attribute, candidates[index])
        return list(found.values())


def findings(results: Results, visits: Iterable[PlaceVisit]) -> list[Finding]:
    """Those that are claimed, then those that would stand out if no other place had been looked at, or are common."""
    by_place: dict[Place, list[PlaceVisit]] = defaultdict(list)
    for visit in visits:
        by_place[visit.place].append(visit)
    # Each condition is also looked at alone, so that a fault of one design is not thinned out by the others.
    conditions = results.conditions if len(results.conditions) > 1 else []
    pooled = _tallies(by_place, None)
    families = [*pooled.items(), *(each for name in conditions for each in _tallies(by_place, name).items())]
    tests = sum(people > 1 for _, tally in families for _, people in tally.values())
    claimed: dict[Place, set[Trouble]] = defaultdict(set)
    for trouble, tally in families:
        for place in _standing_out(tally, FALSE_CLAIMS / max(tests, 1)):
            claimed[place].add(trouble)
    suspected: dict[Place, set[Trouble]] = defaultdict(set)
    for trouble, tally in pooled.items():
        common = (place for place, (hits, people) in tally.items() if hits >= max(2, _PLAINLY_COMMON * people))
        for place in {*common, *_standing_out(tally, FALSE_CLAIMS)}:
            suspected[place].add(trouble)
    found = []
    for place, own in by_place.items():
        if troubles := claimed.get(place) or suspected.get(place):
            ranked = sorted(troubles, key=lambda trouble: (-pooled[trouble][place][0], trouble))
            found.append(Finding(place, ranked, own, place in claimed))
    return sorted(found, key=lambda finding: (finding.is_claimed, finding.severity), reverse=True)


def _tallies(
    by_place: Mapping[Place, Sequence[PlaceVisit]], condition: str | None
) -> dict[Trouble, dict[Place, tuple[float, int]]]:
    """People with the trouble, and people who came. One who came several times counts by their share of troubles."""
    tallies: dict[Trouble, dict[Place, tuple[float, int]]] = defaultdict(dict)
    for place, own in by_place.items():
        seen: dict[Trouble, dict[Member, list[bool]]] = defaultdict(lambda: defaultdict(list))
        for visit in own:
            if condition in (None, visit.attempt.condition):
                for trouble, occurred in visit.troubles.items():
                    seen[trouble][visit.attempt.member].append(occurred)
        for trouble, people in seen.items():
            tallies[trouble][place] = (sum(sum(each) / len(each) for each in people.values()), len(people))
    return tallies


def _standing_out(tally: Mapping[Place, tuple[float, int]], level: float) -> list[Place]:
    """A place that stands out leaves the background, so that one large problem does not hide a smaller one."""
    hits, people = np.array(list(tally.values())).T
    whole = np.floor(hits + 1e-9)
    matters = (whole >= 2) & (hits >= _LEAST_SHARE * people)
    found = matters & (stats.binom.sf(whole - 1, people, _PLAINLY_COMMON) < level)
    while (open_ := np.flatnonzero(matters & ~found)).size:
        other_hits, others = np.ceil(hits[~found].sum() - hits[open_] - 1e-9), people[~found].sum() - people[open_]
        more = open_[_excess(whole[open_], people[open_], other_hits, others) < level]
        if not more.size:
            break
        found[more] = True
    return [place for place, stands_out in zip(tally, found, strict=True) if stands_out]


def _excess(hits: np.ndarray, people: np.ndarray, other_hits: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Fisher's exact test, one-sided."""
    return np.asarray(stats.hypergeom.sf(hits - 1, people + others, hits + other_hits, people))


def _people(visits: Iterable[PlaceVisit]) -> set[Member]:
    return {visit.attempt.member for visit in visits}

"""Which conditions are compared with which, and whether the same people met both."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeAlias

from assistant.study.analysis.measures import Comparison, any_difference, compare_means
from assistant.study.analysis.results import NO_CONDITION, Member, Results

Sample: TypeAlias = Mapping[Member, float]
Compare: TypeAlias = Callable[[Sequence[float], Sequence[float], bool], Comparison]

_MOST_COMPARED_IN_PAIRS = 6


class Contrast(NamedTuple):
    name: str
    result: Comparison
    sizes: tuple[int, ...]
    """The number of pairs, or the people on each side."""


class Design:
    """In a mixed design, the groups' conditions correspond in the protocol's order: first with first, and so on."""

    def __init__(self, results: Results) -> None:
        self.conditions = [name for name in results.conditions if name != NO_CONDITION]
        self._groups = results.protocol.groups if results.protocol else {}
        self.is_mixed = bool(results.protocol and results.protocol.design == "mixed")

    def contrasts(self, samples: Mapping[str, Sample], compare: Compare, overall: bool = False) -> list[Contrast]:
        """`samples` are by condition. The `overall` figures also get a mixed design's main effects and interaction."""
        found = [
            contrast_of(
                f"{name} against {base}",
                samples.get(name, {}),
                samples.get(base, {}),
                compare,
                self._paired(name, base),
            )
            for base, name in self._pairs(overall)
        ]
        if overall and self.is_mixed:
            found += self._effects(samples, compare)
        return [contrast for contrast in found if all(contrast.sizes)]

    def any_difference(self, samples: Mapping[str, Sample]) -> tuple[float, str] | None:
        """Of three or more conditions, if everyone met one of them or everyone met all."""
        given = [sample for name in self.conditions if (sample := samples.get(name))]
        if len(given) < 3 or self.is_mixed:
            return None
        if len({member for sample in given for member in sample}) == sum(map(len, given)) and len(self._groups) != 1:
            return any_difference([list(sample.values()) for sample in given])
        complete = [member for member in given[0] if all(member in sample for sample in given)]
        return any_difference([[sample[each] for each in complete] for sample in given], True) if complete else None

    def _pairs(self, overall: bool) -> list[tuple[str, str]]:
        if self.is_mixed:
            first, *others = groups = list(self._groups.values())
            across = [pair for other in others for pair in zip(first, other, strict=False)]
            return [*((base, name) for base, *names in groups for name in names), *across]
        # Imported conditions have no baseline.
        if overall and not self._groups and len(self.conditions) <= _MOST_COMPARED_IN_PAIRS:
            return list(itertools.combinations(self.conditions, 2))
        return [(self.conditions[0], name) for name in self.conditions[1:]]

    def _paired(self, first: str, second: str) -> bool | None:
        return any(first in names and second in names for names in self._groups.values()) if self._groups else None

    def _effects(self, samples: Mapping[str, Sample], compare: Compare) -> list[Contrast]:
        def scores(names: Sequence[str]) -> dict[Member, list[float]]:
            """Of those who have one in every condition."""
            own = [samples.get(name, {}) for name in names]
            return {member: [each[member] for each in own] for member in own[0] if all(member in each for each in own)}

        (base, first), *others = self._groups.items()
        found = []
        for group, names in others:
            ours, theirs = scores(names), scores(first)
            means = [{member: fmean(own) for member, own in each.items()} for each in (ours, theirs)]
            found.append(contrast_of(f"Group {group} against {base}", means[0], means[1], compare, False))
            for index in range(1, min(len(names), len(first))):
                gains = [{member: own[index] - own[0] for member, own in each.items()} for each in (ours, theirs)]
                name = f"Interaction: ({names[index]} against {names[0]}) against ({first[index]} against {first[0]})"
                found.append(contrast_of(name, gains[0], gains[1], compare_means, False))
        everyone = {member: own for names in self._groups.values() for member, own in scores(names).items()}
        for index in range(1, min(map(len, self._groups.values())) if others else 0):
            sides = [{member: own[at] for member, own in everyone.items()} for at in (index, 0)]
            labels = [" and ".join(names[at] for names in self._groups.values()) for at in (index, 0)]
            found.append(contrast_of(" against ".join(labels), sides[0], sides[1], compare, True))
        return found


def contrast_of(name: str, first: Sample, second: Sample, compare: Compare, paired: bool | None) -> Contrast:
    """Without a protocol to say, people are paired if that keeps more of them. Nobody is on both sides unpaired."""
    both = [member for member in first if member in second]
    only_first = [value for member, value in first.items() if member not in second]
    only_second = [value for member, value in second.items() if member not in first]
    if paired is None:
        paired = len(both) >= max(1, min(len(only_first), len(only_second)))
    if paired:
        return Contrast(
            name, compare([first[each] for each in both], [second[each] for each in both], True), (len(both),)
        )
    return Contrast(name, compare(only_first, only_second, False), (len(only_first), len(only_second)))

"""The nine features of Bidel et al. (section 3), from the pages that were in front during one frame."""

from collections.abc import Mapping
from statistics import fmean

from assistant.capture.pages.site_map import PageKind

FEATURES = (
    "reading.rate_first_quarter",
    "reading.rate_rest",
    "reading.seconds_on_page",
    "reading.clicks_and_scrolls",
    "resources.articles",
    "resources.contents",
    "resources.search",
    "navigation.theme_step",
    "navigation.theme_spread",
)
_PARTS = ((0.0, 0.25), (0.25, 1.0))
_HIGHEST_RATE = 3.0
_SLICES = 1000  # Page events give the view in thousandths of the page.
_DISTANCE = "distance_"


class Visit:
    """One stay on a page, from its page events."""

    def __init__(self, numbers: Mapping[str, float]) -> None:
        self.number = int(numbers["visit"])
        self.seconds = 0.0
        self.seconds_on_part = [0.0 for _ in _PARTS]
        self.distances: dict[int, float] = {}
        """From the themes of earlier visits, by their numbers."""
        self._seen = 0
        self.update(numbers)

    def update(self, numbers: Mapping[str, float]) -> None:
        self.kind, self._reading_seconds = numbers["kind"], numbers["reading"]
        self._view = _slices(numbers["top"], numbers["bottom"])
        for name, distance in numbers.items():
            if name.startswith(_DISTANCE):
                self.distances[self.number - int(name.removeprefix(_DISTANCE))] = distance

    def spend(self, seconds: float) -> None:
        """Time is shared between the parts of the page as the view is."""
        self.seconds += seconds
        self._seen |= self._view
        for part, bounds in enumerate(_PARTS):
            self.seconds_on_part[part] += seconds * (self._view & _slices(*bounds)).bit_count() / self._view.bit_count()

    def seconds_to_read(self, part: int) -> float:
        """As much of the part as has been in view."""
        return self._reading_seconds * (self._seen & _slices(*_PARTS[part])).bit_count() / _SLICES

    def distance(self, other: "Visit") -> float:
        if other is self:
            return 0.0
        earlier, later = sorted((self, other), key=lambda visit: visit.number)
        # Only the latest visits are compared; for an older one, their mean is the best guess.
        return later.distances.get(earlier.number, fmean(later.distances.values() or [1.0]))


def _slices(top: float, bottom: float) -> int:
    """A stretch of a page as one bit for each slice, so that overlaps and unions are & and |."""
    first = min(round(top * _SLICES), _SLICES - 1)
    return ((1 << max(round(bottom * _SLICES) - first, 1)) - 1) << first


def frame_features(spent: Mapping[Visit, float], opened: list[Visit], inputs: int) -> tuple[float, ...]:
    """`spent` is the frame's seconds on each page; `inputs` counts its clicks and scrolls."""
    total = sum(spent.values())
    articles = [visit for visit in spent if visit.kind == PageKind.ARTICLE]
    steps = [visit.distances[visit.number - 1] for visit in opened if visit.number - 1 in visit.distances]
    focus = min(spent, key=lambda visit: (round(sum(map(visit.distance, articles or spent)), 6), -spent[visit]))
    return (
        *(_reading_rate(articles, part) for part in range(len(_PARTS))),
        fmean(visit.seconds for visit in spent),
        60 * inputs / total,
        *(sum(seconds for visit, seconds in spent.items() if visit.kind == kind) / total for kind in PageKind),
        fmean(steps or [0.0]),
        sum(seconds * focus.distance(visit) for visit, seconds in spent.items()) / total,
    )


def _reading_rate(articles: list[Visit], part: int) -> float:
    """Time spent over time needed: 1 is the pace of reading every word."""
    needed = sum(visit.seconds_to_read(part) for visit in articles)
    return min(sum(visit.seconds_on_part[part] for visit in articles) / needed, _HIGHEST_RATE) if needed else 0.0

"""Which stored event each event of a file repeats."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from db.reimporting.stored import EventKey, StoredStretch, milliseconds
from db.tabular.episodes import EXPORTED_NAME, LoggedEpisode, run_prefix

_MOST_TRIED = 100
"""Of the episodes with equal events; a log may have a great many, all under other names."""
_MINUTE = 60_000

EventPlace = tuple[StoredStretch, int]


def differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)


def _may_repeat(stretch: StoredStretch, episode: LoggedEpisode) -> bool:
    """Whether equal events are the same events, as far as the names and goals tell."""
    if stretch.name and stretch.name == episode.name:
        return True
    if episode.goal and not stretch.goal:
        return True
    return not differ(stretch.name, episode.name) and not differ(stretch.goal, episode.goal)


def _precision(keys: Sequence[EventKey]) -> int:
    """In milliseconds, what all these times were rounded to. One time alone may be round by chance."""
    times = [time for _, time in keys if time is not None]
    return next(unit for unit in (_MINUTE, 1000, 1) if unit == 1 or (times[1:] and not any(t % unit for t in times)))


def _is_near(one: EventKey, other: EventKey, precision: int) -> bool:
    """Whether one is the other with its time cut off or rounded."""
    if one[1] is None or other[1] is None:
        return one == other
    rounded, exact = (other[1], one[1]) if one[1] % precision else (one[1], other[1])
    return one[0] == other[0] and -precision / 2 <= exact - rounded < precision


class EventPairing:
    """One person's events in a file, taken as one stream, beside their stored events."""

    def __init__(
        self, episodes: list[LoggedEpisode], stretches: list[StoredStretch], token: Callable[[str], str]
    ) -> None:
        self._episodes, self._stretches = episodes, stretches
        self._keys: list[EventKey] = [
            key
            for each in episodes
            for key in zip(map(token, each.actions), map(milliseconds, each.times), strict=True)
        ]
        self._episode_at = [episode for episode in episodes for _ in episode.actions]
        self._starts = [0, *accumulate(len(episode.actions) for episode in episodes)]
        self._places: list[EventPlace | None] = [None] * len(self._keys)

    def places(self) -> list[list[EventPlace | None]]:
        """For each episode, where each of its events is stored. The surest ways of telling come first."""
        self._by_exported_name()
        self._by_name()
        self._by_position()
        self._by_rounded_date()
        self._by_date()
        return [self._places[start:stop] for start, stop, _ in self._spans()]

    def _spans(self) -> Iterator[tuple[int, int, LoggedEpisode]]:
        return zip(self._starts, self._starts[1:], self._episodes, strict=False)

    def _pair(self, at: int, stretch: StoredStretch, index: int) -> None:
        self._places[at] = stretch, index
        stretch.paired.add(index)

    def _pair_all(self, start: int, stretch: StoredStretch, count: int) -> None:
        for index in range(count):
            self._pair(start + index, stretch, index)

    def _fits(self, start: int, stretch: StoredStretch, count: int) -> bool:
        if stretch.paired or self._keys[start : start + 1] != stretch.keys[:1]:
            return False
        return self._keys[start : start + count] == stretch.keys[:count] and not any(
            self._places[start : start + count]
        )

    def _by_exported_name(self) -> None:
        """Such a name says where its rows are stored, even if a spreadsheet has rounded their times."""
        spans: dict[tuple[str, int], tuple[int, int]] = {}
        for start, stop, episode in self._spans():
            if match := EXPORTED_NAME.fullmatch(episode.name):
                name = match[1], int(match[2])
                spans[name] = spans.get(name, (start,))[0], stop
        recordings: dict[str, list[EventPlace]] = defaultdict(list)
        for stretch in self._stretches if spans else ():
            recordings[run_prefix(stretch.recording_id)] += ((stretch, index) for index in range(len(stretch.keys)))
        for (prefix, first), (start, stop) in spans.items():
            stored = recordings[prefix]
            begin = bisect_left(stored, first, key=lambda place: place[0].sequences[place[1]])
            if begin == len(stored) or stored[begin][0].sequences[stored[begin][1]] != first:
                continue
            pairs = []
            for at, number in zip(range(start, len(self._keys)), range(begin, len(stored)), strict=False):
                stretch, index = stored[number]
                # Its last rows may have got a name of their own along with their goal.
                is_past = at >= stop and (not index or EXPORTED_NAME.fullmatch(self._episode_at[at].name))
                if is_past or self._keys[at][0] != stretch.keys[index][0]:
                    break
                pairs.append((at, stretch, index))
            for pair in pairs if len(pairs) >= stop - start else ():
                self._pair(*pair)

    def _by_name(self) -> None:
        """Episodes of one name, of which one begins with the other."""
        named = {episode.name: (start, stop, episode) for start, stop, episode in reversed(list(self._spans()))}
        for stretch in self._stretches:
            if stretch.name and stretch.name in named:
                start, stop, episode = named[stretch.name]
                count = min(stop - start, len(stretch.keys))
                is_sure = stop - start == len(stretch.keys) or any(stretch.times)
                # Rows of an unlabelled episode that are left out here may be under other names, with goals.
                is_split = (
                    count < len(stretch.keys) and not stretch.goal and self._fits(start, stretch, len(stretch.keys))
                )
                if (is_sure or not differ(stretch.goal, episode.goal)) and self._fits(start, stretch, count):
                    self._pair_all(start, stretch, len(stretch.keys) if is_split else count)

    def _by_position(self) -> None:
        """Stretches that are a whole episode of the file, or that follow each other there as they do in the store."""
        equal = defaultdict(list)
        for start, stop, _ in reversed(list(self._spans())):
            if not self._places[start]:
                equal[tuple(self._keys[start:stop])].append(start)
        ends = {place[0]: at + 1 for at, place in enumerate(self._places) if place}
        borders, cursor = set(self._starts), 0
        for stretch, following in zip(self._stretches, [*self._stretches[1:], None], strict=True):
            if stretch.paired:
                cursor = ends[stretch]
                continue
            goes_on = following if following and following.recording == stretch.recording else None
            alike = equal.get(tuple(stretch.keys), [])
            while alike and self._places[alike[-1]]:
                alike.pop()
            whole = next((start for start in reversed(alike[-_MOST_TRIED:]) if self._is_repeat(start, stretch)), None)
            for start in (cursor, 0 if whole is None else whole):
                # An earlier state of a log ends inside what is stored.
                count = min(len(stretch.keys), len(self._keys) - start) if start else len(stretch.keys)
                stop = start + count
                ends_well = stop in borders or not goes_on or self._keys[stop : stop + 1] == goes_on.keys[:1]
                if not (ends_well and self._fits(start, stretch, count)):
                    continue
                if start == whole or all(_may_repeat(stretch, each) for each in self._episode_at[start:stop]):
                    self._pair_all(start, stretch, count)
                    cursor = stop
                    break

    def _is_repeat(self, start: int, stretch: StoredStretch) -> bool:
        """For an episode with the stretch's very events. If they have dates, another goal is a correction."""
        episode = self._episode_at[start]
        is_dated = len(stretch.keys) > 1 and all(moment and moment.utc_offset is not None for moment in stretch.times)
        is_corrected = is_dated and not differ(stretch.name, episode.name)
        return not self._places[start] and (is_corrected or _may_repeat(stretch, episode))

    def _by_rounded_date(self) -> None:
        """Whole episodes whose dates have lost their seconds or fractions on one side, as a spreadsheet saves them."""
        starting = defaultdict(list)
        for start, _, episode in self._spans():
            token, time = self._keys[start]
            if time is not None and episode.times[0] and episode.times[0].utc_offset is not None:
                starting[token, time // _MINUTE].append(start)
        borders, in_file = set(self._starts), _precision(self._keys)
        for stretch in self._stretches:
            (token, time), count = stretch.keys[0], len(stretch.keys)
            if time is None or stretch.paired:
                continue
            for start in (at for step in (-1, 0, 1) for at in starting.get((token, time // _MINUTE + step), ())):
                stop = start + count
                if stop not in borders or any(self._places[start:stop]):
                    continue
                precision = max(in_file, _precision(stretch.keys))
                pairs = zip(self._keys[start:stop], stretch.keys, strict=True)
                is_same = all(_is_near(*pair, precision) for pair in pairs)
                if is_same and all(_may_repeat(stretch, each) for each in self._episode_at[start:stop]):
                    self._pair_all(start, stretch, count)
                    break

    def _by_date(self) -> None:
        """One person does one action at one moment only once."""
        free: dict[EventKey, list[EventPlace]] = defaultdict(list)
        for stretch in self._stretches:
            for index, moment in enumerate(stretch.times):
                if moment and moment.utc_offset is not None and index not in stretch.paired:
                    free[stretch.keys[index]].append((stretch, index))
        for at, key in enumerate(self._keys if free else ()):
            if not self._places[at] and key in free:
                place = next((place for place in free[key] if _may_repeat(place[0], self._episode_at[at])), None)
                if place:
                    free[key].remove(place)
                    self._pair(at, *place)

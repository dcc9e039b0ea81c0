"""The order in which a table's events happened."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, compress, count, islice, pairwise
from operator import gt, itemgetter, lt

from db.tabular.cells import Moment
from db.tabular.times import DAY_SECONDS

_MIDNIGHT_JUMP = 18 * 3600


def time_order(
    runs: Sequence[Hashable], names: Sequence[str], times: Sequence[Moment | None], is_clock: bool
) -> list[int] | None:
    """The rows, with those of each run in order of time; None if they are so already.

    `runs` gives each row's episode or, where `names` has none, its person. Ties stay as in the file, or are reversed
    with a file that lists the newest first. A row without a time follows the row above it.
    """
    if None not in times and _is_plainly_ordered(runs, list(map(itemgetter(0), times))):  # type: ignore[arg-type]
        return None
    members = defaultdict(list)
    for row, run in enumerate(runs):
        members[run].append(row)
    seconds = {run: _seconds([times[row] for row in rows], is_clock) for run, rows in members.items()}
    forward, backward = (sum(sum(map(step, own, own[1:])) for own in seconds.values()) for step in (lt, gt))
    if not backward:
        return None
    is_newest_first = backward > max(1, 2 * forward)
    order = list(range(len(runs)))
    for run, rows in members.items():
        timed = list(zip(seconds[run], rows, strict=True))
        if is_newest_first:
            timed.reverse()
        is_dated = any(moment and moment.utc_offset is not None for moment in map(times.__getitem__, rows))
        if is_dated or names[rows[0]] or not _starts_again([second for second, _ in timed], is_clock):
            timed.sort(key=itemgetter(0))
        for place, (_, row) in zip(reversed(rows) if is_newest_first else rows, timed, strict=True):
            order[place] = row
    return order[::-1] if is_newest_first else order


def _is_plainly_ordered(runs: Sequence[Hashable], seconds: Sequence[float]) -> bool:
    """Whether times go back only where no run that has begun goes on, which is quick to tell."""
    falls = list(compress(count(1), map(gt, seconds, islice(seconds, 1, None))))
    blocks = [set(runs[start:stop]) for start, stop in pairwise([0, *falls, len(runs)])]
    return sum(map(len, blocks)) == len(set().union(*blocks))


def _seconds(times: Iterable[Moment | None], is_clock: bool) -> list[float]:
    given = [moment.seconds if moment else None for moment in times]
    first = next((second for second in given if second is not None), 0.0)

    def following(earlier: float, later: float | None) -> float:
        if later is None:
            return earlier
        if is_clock and abs(later - earlier) > _MIDNIGHT_JUMP:  # Times of day may pass midnight.
            return earlier + math.remainder(later - earlier, DAY_SECONDS)
        return later

    return list(accumulate(given, following, initial=first))[1:]


def _starts_again(seconds: Sequence[float], is_clock: bool) -> bool:
    """Whether undated times are those of several sittings, each counted anew: they go back seldom, and then far."""
    falls = [(earlier, later) for earlier, later in pairwise(seconds) if later < earlier]
    far = sum(later <= earlier / 2 or (is_clock and later < earlier - 3600) for earlier, later in falls)
    return len(falls) <= 0.35 * len(seconds) and far >= 0.75 * len(falls)

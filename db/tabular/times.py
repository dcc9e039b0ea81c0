"""A column of times: numbers, clock readings or dates. The whole column decides, and what stays unclear is refused."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import repeat
from operator import sub

from db.tabular.cells import EPOCH, AmbiguousCellError, CellError, Moment, is_number, parse_numbers
from db.tabular.options import DateOrder, DecimalMark, ReadingOptions, TimeUnit

DAY_SECONDS = 86_400
_NOT_A_TIME = "is not a time. Give seconds, or a date like 2024-01-31 09:30:00."
_PLAIN_EPOCH = datetime(1970, 1, 1)
_EPOCH_SECONDS = (9e8, 4.2e9)  # The years 1998 to 2103.
_MOST_SECONDS = 1e11
_SPREADSHEET_EPOCH = 25_569
_SPREADSHEET_YEAR_2000 = 36_526
_UNSIGNED_NUMBERS = re.compile(r"[0-9.]+")
_STOPWATCH = re.compile(r"([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9]))?([.,][0-9]+)?")
_DURATION = re.compile(r"([0-9]{1,5}) days?,? ([0-9]{1,2}):([0-5][0-9]):([0-5][0-9])([.][0-9]+)?")
_CLOCK = re.compile(r":?(?<![0-9+])([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])([.,][0-9]+)?)?(?![0-9:.])")
# WORKAROUND: dateutil reads "GMT+1" as POSIX does, an hour behind, and takes no zone's name after an offset.
_ZONE_NAMES = re.compile(r"(?:GMT|UTC)(?=[+-])| ?[(\[][^0-9].*[)\]]$|(?<=[+-][0-9]{4}) [A-Z]{3,5}$")
_ZONE_HOURS = {
    **{"UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},  # RFC 5322
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_FIELDS = {
    DateOrder.DAY_FIRST: ("day", "month", "year"),
    DateOrder.MONTH_FIRST: ("month", "day", "year"),
    DateOrder.YEAR_FIRST: ("year", "month", "day"),
}
_NO_DATE = datetime(4, 1, 1)

AskDecimalMark = Callable[[str], DecimalMark | None]


def usual_times(
    column: Sequence[str], options: ReadingOptions, decimal_mark: AskDecimalMark
) -> list[Moment | None] | None:
    """The times of a full column of plain numbers or of ISO dates, many times quicker than `parse_times`; else None."""
    try:
        if _UNSIGNED_NUMBERS.fullmatch("".join(column)):
            # A point before three digits may mark thousands, unless some other number shows that it does not.
            unclear = [cell for cell in column[:1000] if "." in cell] or [cell for cell in column if "." in cell]
            if unclear and all(cell[-4:-3] == "." for cell in unclear) and decimal_mark(".") != DecimalMark.POINT:
                return None
            return list(_numbers_as_times(column, list(map(float, column)), options.times))
        return list(_iso_dates(column))
    except ValueError:
        return None


def parse_times(cells: Collection[str], options: ReadingOptions, decimal_mark: AskDecimalMark) -> dict[str, Moment]:
    """The time in each of one column's distinct cells."""
    try:
        numbers = parse_numbers([cell for cell in cells if ":" not in cell and is_number(cell)], decimal_mark)
    except AmbiguousCellError:
        raise
    except CellError as error:
        raise CellError(error.cell, _NOT_A_TIME) from None
    times = dict(zip(numbers, _numbers_as_times(list(numbers), list(numbers.values()), options.times), strict=True))
    times |= _stopwatch_times(list(filter(None, map(_STOPWATCH.fullmatch, cells))), options.times)
    for span in filter(None, map(_DURATION.fullmatch, cells)):
        times[span[0]] = Moment(int(span[1]) * DAY_SECONDS + _seconds(*span.groups()[1:]), None)
    dates = [cell for cell in cells if cell not in times]
    with suppress(ValueError):
        return times | dict(zip(dates, _iso_dates(dates), strict=True))
    _refuse_cut_date(dates)
    return times | _dates(dates, options.dates)


def _refuse_cut_date(dates: Sequence[str]) -> None:
    """A log that was copied while being written may end in "09:3", which would be read as 09:03."""
    try:
        _iso_dates(dates[:-1])
    except ValueError:
        return
    shapes = [re.sub("[0-9]", "0", date) for date in dates[-2:]]
    if shapes[0] != shapes[-1] and shapes[0].startswith(shapes[-1]):
        raise CellError(dates[-1], "is cut short. Complete it, or remove the row.")


def _moments(seconds: Iterable[float], offsets: Iterable[int | None]) -> list[Moment]:
    return list(map(tuple.__new__, repeat(Moment), zip(seconds, offsets, strict=False)))


def _iso_dates(cells: Sequence[str]) -> list[Moment]:
    dates = list(map(datetime.fromisoformat, cells))
    offsets: Iterable[int] = repeat(0)
    try:
        seconds = list(map(timedelta.total_seconds, map(sub, dates, repeat(_PLAIN_EPOCH))))
    except TypeError:  # Some have a zone.
        zones = list(map(datetime.utcoffset, dates))
        minutes = {zone: (zone or timedelta()) // timedelta(minutes=1) for zone in set(zones)}
        offsets = map(minutes.__getitem__, zones)
        seconds = [(date - (EPOCH if date.tzinfo else _PLAIN_EPOCH)).total_seconds() for date in dates]
    if seconds and max(max(seconds), -10 * min(seconds)) > _MOST_SECONDS:
        raise ValueError("a placeholder, such as the year 1 or 9999")
    return _moments(seconds, offsets)


def _numbers_as_times(cells: Sequence[str], numbers: list[float], unit: TimeUnit | None) -> list[Moment]:
    """Numbers of the size of Unix time, in seconds or a thousandth, millionth or billionth of one, are dates."""
    if not numbers:
        return []
    if unit == TimeUnit.DAY_NUMBERS:
        numbers = [round((number - _SPREADSHEET_EPOCH) * DAY_SECONDS, 3) for number in numbers]
    elif unit == TimeUnit.MILLISECONDS:
        numbers = [number / 1000 for number in numbers]
    low, high = min(numbers), max(numbers)
    if unit is None:
        next_year = datetime.now(UTC).timestamp() / DAY_SECONDS + _SPREADSHEET_EPOCH + 366
        if low > _SPREADSHEET_YEAR_2000 and high < next_year:
            # Many decimals that each come to whole seconds of a day are no coincidence.
            is_whole = all(abs(math.remainder(number * DAY_SECONDS, 1)) < 1e-3 for number in numbers)
            if is_whole and any(round(number, 6) != number for number in numbers):
                return _numbers_as_times(cells, numbers, TimeUnit.DAY_NUMBERS)
            raise AmbiguousCellError(cells[0], "may be seconds or a spreadsheet's day number.")
        if all(len(cell) in (8, 12, 14) and cell.startswith(("19", "20")) and cell.isdecimal() for cell in cells):
            with suppress(ValueError):
                return _iso_dates([f"{cell[:8]}T{cell[8:] or '00'}" for cell in cells])
    for per_second in (1, 1e3, 1e6, 1e9):
        if low / per_second > _EPOCH_SECONDS[0] and high / per_second < _EPOCH_SECONDS[1]:
            return _moments([number / per_second for number in numbers], repeat(0))
    if max(high, -10 * low) > _MOST_SECONDS or math.isinf(high):
        raise CellError(cells[numbers.index(max(low, high, key=abs))], "is too large for seconds like the others'.")
    return _moments(numbers, repeat(0 if unit == TimeUnit.DAY_NUMBERS else None))


def _stopwatch_times(readings: Sequence[re.Match[str]], unit: TimeUnit | None) -> dict[str, Moment]:
    """Readings such as 1:02:03 and 00:47, as seconds."""
    short = [reading for reading in readings if not reading[3]]
    if short and unit not in (TimeUnit.HOURS_MINUTES, TimeUnit.MINUTES_SECONDS):
        if not any(int(reading[1]) > 24 or reading[4] for reading in short):
            raise AmbiguousCellError(short[0][0], "may be hours and minutes, or minutes and seconds.")
        unit = TimeUnit.MINUTES_SECONDS
    times = {}
    for reading in readings:
        first, second, third, fraction = reading.groups()
        has_hours = third or unit == TimeUnit.HOURS_MINUTES
        seconds = _seconds(first, second, third, fraction) if has_hours else _seconds(None, first, second, fraction)
        times[reading[0]] = Moment(seconds, None)
    return times


def _seconds(hours: str | None, minutes: str, seconds: str | None, fraction: str | None) -> float:
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds or 0)
    return whole + float(f"0.{fraction[1:]}") if fraction else float(whole)


def _dates(cells: Sequence[str], order: DateOrder | None) -> dict[str, Moment]:
    """The library takes 50 µs a call, so it reads each half day once, and the time since its start is added."""
    split = {}
    examples: dict[str, str] = {}
    for cell in cells:
        half_day, seconds = cell, 0.0
        if clock := _CLOCK.search(cell):
            hour = int(clock[1]) // 12 * 12
            half_day = f"{cell[: clock.start()]} {hour}:00 {cell[clock.end() :]}"
            seconds = _seconds(*clock.groups()) - hour * 3600
        examples.setdefault(half_day, cell)
        split[cell] = half_day, seconds
    starts = {text: _moment(when) for text, when in _in_one_order(examples, order).items()}
    return {cell: Moment(starts[text][0] + seconds, starts[text][1]) for cell, (text, seconds) in split.items()}


def _moment(when: datetime) -> Moment:
    if when.year == _NO_DATE.year:
        return Moment((when.replace(tzinfo=None) - _NO_DATE).total_seconds(), None)
    offset = when.utcoffset() or timedelta()
    return Moment((when.replace(tzinfo=None) - offset - _PLAIN_EPOCH).total_seconds(), offset // timedelta(minutes=1))


def _in_one_order(examples: dict[str, str], given: DateOrder | None) -> dict[str, datetime]:
    """Each text's date, in the one order of day, month and year that fits them all. `examples` has a cell for each."""
    readings: dict[DateOrder, dict[str, datetime]] = {}
    misfits = []
    for order in [given] if given else DateOrder:
        dates: dict[str, datetime] = {}
        for text, cell in examples.items():
            if (when := _date(text, cell, order)) is None:
                misfits.append((len(dates), cell))
                break
            dates[text] = when
        else:
            readings[order] = dates
    if not readings:
        raise CellError(max(misfits)[1], f"is not a time with the {given.replace('-', ' ')}." if given else _NOT_A_TIME)
    is_dotted = all(text.split()[0].count(".") for text in examples)
    if is_dotted and DateOrder.DAY_FIRST in readings:  # No country writes 01.31.2024.
        readings.pop(DateOrder.MONTH_FIRST, None)
    year_first = readings.pop(DateOrder.YEAR_FIRST, None)
    first, *others = list(readings.values()) or [year_first or {}]
    is_customary = is_dotted or all(map(_names_month, examples))
    if year_first and not _is_year_last(first.values(), year_first.values(), is_customary):
        others.append(year_first)
    for other in others:
        for text, cell in examples.items():
            if other[text] != first[text]:
                either = f"{first[text]:%Y-%m-%d} or {other[text]:%Y-%m-%d}"
                raise AmbiguousCellError(cell, f"is ambiguous ({either}): is the day, the month or the year first?")
    return first


def _is_year_last(last: Iterable[datetime], first: Iterable[datetime], is_customary: bool) -> bool:
    """Whether dates such as 15/01/24 end with the year, given both readings. A log is of the past, and compact."""
    ours, theirs = ([date.toordinal() for date in dates] for dates in (last, first))
    tomorrow = datetime.now(UTC).toordinal() + 1
    lead = (max(theirs) - min(theirs)) - (max(ours) - min(ours))
    return max(ours) <= tomorrow and (max(theirs) > tomorrow or lead > 0 or (lead == 0 and is_customary))


def _names_month(text: str) -> bool:
    from dateutil.parser import parserinfo

    return any(map(parserinfo().month, re.findall("[A-Za-z]{3,}", text)))


def _date(text: str, cell: str, order: DateOrder) -> datetime | None:
    """The library's reading, or None if there is none in this order. A time of day has the date of _NO_DATE."""
    from dateutil.parser import parse  # Slow to import, and ISO dates do without it.

    def zone(name: str | None, offset: int | None) -> int | None:
        if offset is None and name and name not in _ZONE_HOURS:
            raise CellError(cell, f'has the unclear time zone "{name}". Write it like +05:30.')
        return _ZONE_HOURS[name] * 3600 if offset is None and name else offset

    text = " ".join(text.split())
    text = _ZONE_NAMES.sub("", text[1:-1] if text[0] + text[-1] == "[]" else text)
    numbers = re.findall("[0-9]+", _CLOCK.sub(" ", text, count=1))
    if numbers and len(numbers[0]) >= 4:
        order = DateOrder.YEAR_FIRST
    is_day_first, is_year_first = order == DateOrder.DAY_FIRST, order == DateOrder.YEAR_FIRST
    try:
        when = parse(text, default=_NO_DATE, dayfirst=is_day_first, yearfirst=is_year_first, tzinfos=zone)
        when.utcoffset()  # Refuses an offset of a day or more.
    except CellError:
        raise
    except (ValueError, ArithmeticError):
        return None
    if when.year == _NO_DATE.year:
        return when if when.date() == _NO_DATE.date() and ":" in text and not _names_month(text) else None
    # Where the order asked for gives no date, the library quietly tries another.
    written = [getattr(when, name) % 100 for name in _FIELDS[order] if name != "month" or not _names_month(text)]
    is_compact = bool(numbers) and len(numbers[0]) == 8
    is_in_order = is_compact or [int(number[-2:]) for number in numbers[: len(written)]] == written
    return when if is_in_order and 1700 < when.year < 5000 else None

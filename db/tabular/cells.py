"""The text, numbers and times in a table's cells, as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, timedelta, timezone
from enum import StrEnum
from itertools import repeat
from typing import NamedTuple

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DECIMAL_POINT = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '][0-9]{3})+(\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?([0-9]+|[1-9][0-9]{0,2}([. '][0-9]{3})+)(,[0-9]+)?([eE][+-]?[0-9]+)?")
_UNSIGNED_NUMBERS = re.compile(r"[0-9.]+")
_ISO_DATE = re.compile(r"(19|2[0-9])[0-9]{2}-")
_CLOCK = r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_CLOCK_ALONE = re.compile(_CLOCK, re.IGNORECASE)
_DATE = re.compile(
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?P<mark>[-/. ]) ?(?P<b>\d{1,2}|[a-z]{3,9})[-/.,]? ?(?<!\d(?=\d))(?P<c>\d{1,4})"
    rf"(?:,?[ T]+{_CLOCK})? ?(?P<zone>z|utc|gmt|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
_NOT_A_TIME = "is not a time. Give seconds, or a date like 2024-01-31 09:30:00."
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SPREADSHEET_DAYS = (36526, 55153)  # The years 2000 to 2050.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PLAIN_EPOCH = datetime(1970, 1, 1)


class CellError(ValueError):
    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(f'"{cell[:60]}" {problem}')
        self.cell = cell


class AmbiguousCellError(CellError):
    """The cell can be read in two ways."""


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Moment(NamedTuple):
    seconds: float
    """Since the Unix epoch for a date; otherwise the number as given."""
    utc_offset: int | None
    """Minutes. A date without a zone counts as UTC; a plain number has None."""

    def __str__(self) -> str:
        if self.utc_offset is None:
            return repr(self.seconds).removesuffix(".0")
        return (
            (_EPOCH + timedelta(seconds=self.seconds))
            .astimezone(timezone(timedelta(minutes=self.utc_offset)))
            .isoformat()
        )


def tidy(text: str) -> str:
    """Text without the differences that nobody can see: outer spaces, no-break spaces, the way accents are encoded."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").replace("\u202f", " ")
    return text.strip()


def has_value(cell: str) -> bool:
    """Whether a cell in a column of numbers or times holds one. In a column of text, "NA" is text."""
    return len(cell) > 4 or cell.lower() not in _NO_VALUE


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _PLAIN_NUMBER.fullmatch(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and protect(text[1:]) == text else text


def plain_numbers(cells: Collection[str], separator: str) -> dict[str, str]:
    """Each of one column's cells in the spelling that `float` reads; the column as a whole tells what a comma means."""
    if all(map(_PLAIN_NUMBER.fullmatch, cells)):
        return {cell: cell for cell in cells}
    narrow = {cell: unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-") for cell in cells}
    with_point = {
        cell: re.sub("[, ']", "", text)
        for cell, text in narrow.items()
        if _PLAIN_NUMBER.fullmatch(text) or _DECIMAL_POINT.fullmatch(text)
    }
    with_comma = {
        cell: re.sub("[. ']", "", text).replace(",", ".")
        for cell, text in narrow.items()
        if _DECIMAL_COMMA.fullmatch(text)
    }
    if len(with_point) == len(cells):
        if len(with_comma) == len(cells) and separator != ",":
            for cell in cells:
                if "," in cell:
                    raise AmbiguousCellError(cell, "may have a decimal or a thousands comma. Write it without one.")
        return with_point
    if len(with_comma) == len(cells):
        return with_comma
    likelier = max(with_point, with_comma, key=len)
    raise CellError(next(cell for cell in cells if cell not in likelier), "is not a number like the column's others.")


def parse_numbers(cells: Collection[str], separator: str) -> dict[str, float]:
    numbers = {cell: float(text) for cell, text in plain_numbers(cells, separator).items()}
    for cell, number in numbers.items():
        if math.isinf(number):
            raise CellError(cell, "is too large a number.")
    return numbers


def usual_times(column: Sequence[str]) -> list[Moment | None] | None:
    """The times of a full column of plain seconds or of ISO dates, many times quicker than `parse_times`; else None."""
    offsets: Iterable[int | None] = repeat(None)
    try:
        if _UNSIGNED_NUMBERS.fullmatch("".join(column)):
            seconds = list(map(float, column))
            if math.isinf(max(seconds)) or _may_be_day_numbers(seconds):
                return None
        elif all(map(_ISO_DATE.match, column)):
            dates = list(map(datetime.fromisoformat, column))
            zones = list(map(datetime.utcoffset, dates))
            minutes = {zone: (zone or timedelta()) // timedelta(minutes=1) for zone in set(zones)}
            offsets = map(minutes.__getitem__, zones)
            seconds = [(date - (_EPOCH if date.tzinfo else _PLAIN_EPOCH)).total_seconds() for date in dates]
        else:
            return None
    except ValueError:
        return None
    return list(map(tuple.__new__, repeat(Moment), zip(seconds, offsets, strict=False)))


def parse_times(cells: Collection[str], separator: str, order: DateOrder | None = None) -> dict[str, Moment]:
    """One column's times: numbers of seconds, times of day or dates."""
    numbers = [cell for cell in cells if ":" not in cell and (not _DATE.fullmatch(cell) or _is_number(cell))]
    seconds = _seconds(numbers, separator)
    return seconds | _dates([cell for cell in cells if cell not in seconds], order)


def _is_number(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in (_PLAIN_NUMBER, _DECIMAL_POINT, _DECIMAL_COMMA))


def _may_be_day_numbers(numbers: Iterable[float]) -> bool:
    return all(_SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1] for number in numbers)


def _dates(cells: Collection[str], order: DateOrder | None) -> dict[str, Moment]:
    try:
        return {cell: _moment(datetime.fromisoformat(cell)) for cell in cells}
    except ValueError:
        pass
    day_first = order == DateOrder.DAY_FIRST if order else _is_day_first(cells)
    moments = {}
    for cell in cells:
        try:
            clock = _CLOCK_ALONE.fullmatch(cell)
            moments[cell] = Moment(_clock_seconds(clock), None) if clock else _date(cell, day_first)
        except (ValueError, OverflowError):
            raise CellError(cell, _NOT_A_TIME) from None
    return moments


def _seconds(cells: Collection[str], separator: str) -> dict[str, Moment]:
    try:
        numbers = parse_numbers(cells, separator)
    except AmbiguousCellError:
        raise
    except CellError as error:
        raise CellError(error.cell, _NOT_A_TIME) from None
    if _may_be_day_numbers(numbers.values()):
        for cell, number in numbers.items():
            if round(number, 4) != number:
                raise CellError(cell, "looks like a spreadsheet's day number. Format the column as dates and save it.")
    return {cell: Moment(number, None) for cell, number in numbers.items()}


def _moment(when: datetime) -> Moment:
    if not 1 < when.year < 9999:
        raise ValueError(when)
    offset = when.utcoffset()
    if offset is None:
        return Moment(when.replace(tzinfo=UTC).timestamp(), 0)
    return Moment(when.timestamp(), int(offset.total_seconds()) // 60)


def _clock_seconds(match: re.Match[str]) -> float:
    hour, minute = int(match["hour"] or 0), int(match["minute"] or 0)
    second = float((match["second"] or "0").replace(",", "."))
    if hour > (12 if match["half"] else 24) or minute > 59 or second >= 61:
        raise ValueError(match[0])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    return hour * 3600 + minute * 60 + second


def _is_day_first(cells: Collection[str]) -> bool:
    unclear = None
    for match in filter(None, map(_DATE.fullmatch, cells)):
        a, b = match["a"], match["b"]
        if len(a) <= 2 and b.isdecimal():
            if int(a) > 12 or int(b) > 12 or match["mark"] == ".":
                return int(b) <= 12
            if int(a) != int(b):
                unclear = unclear or match[0]
    if unclear:
        raise AmbiguousCellError(unclear, "may have the day or the month first. Write dates as 2024-01-31.")
    return True


def _date(cell: str, day_first: bool) -> Moment:
    if not (match := _DATE.fullmatch(cell)):
        raise ValueError(cell)
    a, b, c = match["a"], match["b"], match["c"]
    if len(a) == 4 and a.isdecimal():
        year, month, day = a, b, c
    elif b.isalpha() or (day_first and a.isdecimal()):
        day, month, year = a, b, c
    else:
        month, day, year = a, b, c
    zone = match["zone"] or "z"
    offset = timedelta() if zone.isalpha() else timedelta(hours=int(zone[1:3]), minutes=int(zone[-2:]))
    midnight = datetime(
        int(year) + (2000 if len(year) == 2 else 0),
        _MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month),
        int(day),
        tzinfo=timezone(-offset if zone[0] == "-" else offset),
    )
    return _moment(midnight + timedelta(seconds=_clock_seconds(match)))

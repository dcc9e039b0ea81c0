"""The text and numbers in a table's cells, as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime, timedelta, timezone
from operator import gt, itemgetter
from typing import NamedTuple

from db.tabular.options import DecimalMark

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DECIMAL_POINT = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '][0-9]{3})+(\.[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?([0-9]+|[1-9][0-9]{0,2}([. '][0-9]{3})+)(,[0-9]+)?([eE][+-]?[0-9]+)?")
NO_NAME = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None", "\\N"})
"""How R, pandas, spreadsheets and databases write a missing value."""
_NO_VALUE = frozenset({"", *map(str.lower, NO_NAME)})
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class CellError(ValueError):
    def __init__(self, cell: str, problem: str) -> None:
        super().__init__(f'"{cell[:60]}" {problem}')
        self.cell = cell


class AmbiguousCellError(CellError):
    """The cell can be read in two ways."""


class Moment(NamedTuple):
    seconds: float
    """Since the Unix epoch for a date; otherwise the number as given."""
    utc_offset: int | None
    """Minutes. A date without a zone counts as UTC; a plain number has None."""

    def __str__(self) -> str:
        if self.utc_offset is None:
            return repr(self.seconds).removesuffix(".0")
        return (
            (EPOCH + timedelta(seconds=self.seconds))
            .astimezone(timezone(timedelta(minutes=self.utc_offset)))
            .isoformat()
        )


def goes_back(times: Iterable[Moment | None]) -> bool:
    seconds = list(map(itemgetter(0), filter(None, times)))
    return any(map(gt, seconds, seconds[1:]))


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


def name_or_empty(cell: str) -> str:
    """A goal's or a label's name; "NA" and its kin are none, unless an apostrophe marks them as text."""
    return "" if cell in NO_NAME else cell[1:] if cell.startswith("'") and cell[1:] in NO_NAME else cell


def is_number(cell: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(cell)) or any(_readings([cell]))


def shown_decimal_marks(columns: Iterable[Iterable[str]]) -> set[DecimalMark]:
    """The decimal marks of those columns of numbers that can be read in one way only."""
    marks = set()
    for column in columns:
        cells = list(filter(has_value, dict.fromkeys(column)))
        if all(map(is_number, cells)):
            fits_point, fits_comma = (len(reading) == len(cells) for reading in _readings(cells))
            if fits_point != fits_comma:
                marks.add(DecimalMark.POINT if fits_point else DecimalMark.COMMA)
    return marks


def plain_numbers(cells: Collection[str], decimal_mark: Callable[[str], DecimalMark | None]) -> dict[str, str]:
    """Each of one column's cells in the spelling that `float` reads.

    The whole column tells what a point or a comma means. If it cannot, `decimal_mark` is asked about an unclear cell.
    """
    if all(map(_PLAIN_NUMBER.fullmatch, cells)) and not all(map(_DECIMAL_COMMA.fullmatch, cells)):
        return {cell: cell for cell in cells}
    with_point, with_comma = _readings(cells)
    likelier = max(with_point, with_comma, key=len)
    if len(likelier) < len(cells):
        odd = next(cell for cell in cells if cell not in likelier)
        raise CellError(odd, "is not a number like the column's others.")
    if len(with_point) != len(with_comma) or with_point == with_comma:
        return likelier
    unclear = next(cell for cell in cells if with_point[cell] != with_comma[cell])
    if mark := decimal_mark(unclear):
        return with_point if mark == DecimalMark.POINT else with_comma
    raise AmbiguousCellError(unclear, "may have a decimal or a thousands mark.")


def _readings(cells: Collection[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The cells that are numbers with a decimal point, and those that are with a decimal comma, each respelled."""
    narrow = {cell: unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-") for cell in cells}
    with_point = {
        cell: text.replace(",", "").replace(" ", "").replace("'", "")
        for cell, text in narrow.items()
        if _PLAIN_NUMBER.fullmatch(text) or _DECIMAL_POINT.fullmatch(text)
    }
    with_comma = {
        cell: text.replace(".", "").replace(" ", "").replace("'", "").replace(",", ".")
        for cell, text in narrow.items()
        if _DECIMAL_COMMA.fullmatch(text)
    }
    return with_point, with_comma


def parse_numbers(cells: Collection[str], decimal_mark: Callable[[str], DecimalMark | None]) -> dict[str, float]:
    numbers = {cell: float(text) for cell, text in plain_numbers(cells, decimal_mark).items()}
    for cell, number in numbers.items():
        if math.isinf(number):
            raise CellError(cell, "is too large a number.")
    return numbers

"""Finding the table in a sheet: its header, under any titles, and its cells, without what surrounds them."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from db.errors import StoreError
from db.tabular import cells
from db.tabular.cells import CellError
from db.tabular.sheets import MAX_COLUMNS, QuotingError, Sheet, read_sheets, refuse_many_rows
from db.words import counted

MAX_CELL_LENGTH = 10_000
_ROWS_ABOVE_HEADER = 30
_ROWS_PER_CHUNK = 500
_FENCE = "```"


class Memo(dict[str, str]):
    """Converts each distinct cell once, and lets equal cells share their memory."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, cell: str) -> str:
        if len(self) > 200_000:
            self.clear()
        converted = self[cell] = self._convert(cell)
        return converted


class Header(NamedTuple):
    sheet: Sheet
    """Its rows start below the header."""
    number: int
    cells: list[str]


def column_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", cells.unprotect(cells.tidy(name))).casefold()


def source_keys(source: str, present: Collection[str]) -> list[str]:
    """The columns that a mapping such as "app+event" names; a column's own name may hold a plus."""
    return [column_key(source)] if column_key(source) in present else [column_key(part) for part in source.split("+")]


def find_header(path: Path, required: Sequence[str]) -> Header:
    """The first row that names every required column. A row of one cell may be a title, so it is the last resort."""
    best: tuple[tuple[int, bool, int, int], Header, list[str]] | None = None
    for sheet in read_sheets(path):
        head, rest = _peek(sheet.rows)
        for index, row in enumerate(head):
            if keys := {column_key(cell) for cell in row[: MAX_COLUMNS + 1]} - {""}:
                missing = [name for name in dict.fromkeys(required) if not keys.issuperset(source_keys(name, keys))]
                rank = (len(missing), len(keys) == 1, index, -len(keys))
                if best is None or rank < best[0]:
                    below = Sheet(chain(head[index + 1 :], rest), sheet.separator)
                    best = rank, Header(below, index + 1, row), missing
    if best is None:
        raise StoreError(f"{path} is empty, or its first row has a quotation mark out of place.")
    _, header, missing = best
    if missing:
        absent = " and no column ".join(f'"{name}"' for name in missing)
        present = ", ".join(filter(None, (cell.strip()[:40] for cell in header.cells[:30])))
        raise StoreError(f"{path} has no column {absent}. Its columns are: {present}.")
    return header


def _peek(rows: Iterator[list[str]]) -> tuple[list[list[str]], Iterator[list[str]]]:
    """The first rows and the rest. Bad quoting counts only if this turns out to be the right separator."""
    head: list[list[str]] = []
    try:
        head.extend(islice(rows, _ROWS_ABOVE_HEADER + 1))
    except QuotingError as error:
        return head, _raising(error)
    return head, rows


def _raising(error: Exception) -> Iterator[list[str]]:
    yield from ()
    raise error


def _clean(cell: str) -> str:
    if len(cell) > MAX_CELL_LENGTH:
        raise CellError(cell, f"is longer than {MAX_CELL_LENGTH:,} characters.")
    return cells.unprotect(cells.tidy(cell.replace("\0", "")))


def _column_names(path: Path, header: Header) -> list[str]:
    names = [_clean(cell[:MAX_CELL_LENGTH]) for cell in header.cells]
    while not names[-1] and len(names) > 1:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise StoreError(f"{path} has more than {MAX_COLUMNS:,} columns.")
    seen = set()
    for name in filter(None, names):
        if column_key(name) in seen:
            raise StoreError(f'{path}, row {header.number}: two columns are called "{name}". Rename or remove one.')
        seen.add(column_key(name))
    return names


def read_columns(path: Path, header: Header) -> tuple[dict[str, list[str]], Sequence[int]]:
    """The columns by name, and each row's number. Columns without a name, such as R's row labels, are left out."""
    names = _column_names(path, header)
    columns: list[list[str]] = [[] for _ in names]
    row_numbers = array("L")
    clean = Memo(_clean).__getitem__
    first = header.number + 1
    while chunk := list(islice(header.sheet.rows, _ROWS_PER_CHUNK)):
        numbers: Sequence[int] = range(first, first := first + len(chunk))
        refuse_many_rows(path, numbers[-1])
        if not _is_regular(chunk, header, len(names)):
            kept = dict(_data_rows(path, header, len(names), zip(numbers, chunk, strict=True)))
            numbers, chunk = list(kept), list(kept.values())
        row_numbers.extend(numbers)
        try:
            for column, raw in zip(columns, zip(*chunk, strict=True), strict=False):
                column.extend(_stripped(raw) if _needs_only_stripping(raw) else map(clean, raw))
        except CellError as error:
            number = next(number for number, row in zip(numbers, chunk, strict=True) if error.cell in row)
            raise StoreError(f"{path}, row {number}: {error}") from None
    return {name: column for name, column in zip(names, columns, strict=True) if name}, row_numbers


def _is_regular(chunk: list[list[str]], header: Header, width: int) -> bool:
    """Whether `_data_rows` would keep these rows as they are, which is far quicker to tell for all at once."""
    if set(map(len, chunk)) != {width}:
        return False
    return {"", _FENCE, header.cells[0].strip()}.isdisjoint(map(str.strip, map(itemgetter(0), chunk)))


def _needs_only_stripping(raw: Sequence[str]) -> bool:
    text = "".join(raw)
    is_short = len(text) <= MAX_CELL_LENGTH or max(map(len, raw)) <= MAX_CELL_LENGTH
    return is_short and text.isascii() and "'" not in text and "\0" not in text


def _stripped(raw: Sequence[str]) -> Iterator[str]:
    """Equal cells become one object, which keeps a large table small."""
    stripped = list(map(str.strip, raw))
    return map(dict[str, str]().setdefault, stripped, stripped)


def _data_rows(
    path: Path, header: Header, width: int, rows: Iterable[tuple[int, list[str]]]
) -> Iterator[tuple[int, list[str]]]:
    """Rows of the header's width, without empty ones and without the repeated headers of files joined together."""
    separator = header.sheet.separator
    for number, row in rows:
        if not "".join(row).strip() or (row == header.cells and width > 1) or row == [_FENCE]:
            continue
        is_long = bool("".join(row[width:]).strip())
        # A worksheet leaves out a row's empty end, but in CSV a missing cell may be any of them.
        if is_long or (separator and len(row) < width):
            advice = f" Put quotation marks round a cell that holds {separator!r}." if is_long and separator else ""
            raise StoreError(
                f"{path}, row {number}: it has {counted(len(row), 'cell')}, but the header has {width}.{advice}"
            )
        yield number, row if len(row) == width else [*row, *[""] * width][:width]

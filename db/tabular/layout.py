"""Finding the table in a sheet: its header, under any titles, and its cells, without what surrounds them."""

import re
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, repeat
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from db.errors import StoreError
from db.tabular import cells
from db.tabular.sheets import MAX_COLUMNS, QuotingError, Sheet, read_sheets, refuse_many_rows
from db.words import counted, listed

MAX_CELL_LENGTH = 10_000
_ROWS_ABOVE_HEADER = 30
_ROWS_PER_CHUNK = 500
_FENCE = "```"
_RULE = re.compile(r"[ :+|]*---[- :+|]*")
_PADDING = ' \t\ufeff"'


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

    @property
    def keys(self) -> set[str]:
        return {column_key(cell[:MAX_CELL_LENGTH]) for cell in self.cells[: MAX_COLUMNS + 1]} - {""}

    def place(self, path: Path, number: int) -> str:
        return f"{path}, {row_place(self.sheet.name, number)}"


def row_place(sheet: str, number: int) -> str:
    return f'sheet "{sheet}", row {number}' if sheet else f"row {number}"


@lru_cache(maxsize=256)
def column_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", cells.unprotect(cells.tidy(name))).casefold()


def source_keys(source: str, present: Collection[str]) -> list[str]:
    """The columns that a mapping such as "app+event" names; a column's own name may hold a plus."""
    return [column_key(source)] if column_key(source) in present else [column_key(part) for part in source.split("+")]


def find_headers(
    path: Path, lacks: Callable[[set[str]], list[str]], pattern: str | None = None, foreign: str = ""
) -> list[Header]:
    """The first row that lacks no required column: of a text, of one worksheet, or of each that the pattern names.

    A row of one cell may be a title, so it is the last resort, as is a sheet with the `foreign` column.
    """
    best: dict[str, tuple[tuple[int, bool, bool, int, int], Header]] = {}
    for sheet in read_sheets(path, pattern):
        head, rest = _peek(sheet.rows)
        for index, row in enumerate(head):
            header = Header(sheet._replace(rows=chain(head[index + 1 :], rest)), index + 1, row)
            if sheet.name in best and best[sheet.name][0] < (0, False, False, index):
                break  # No later row can do better.
            if keys := header.keys:
                rank = (len(lacks(keys)), foreign in keys, len(keys) == 1, index, -len(keys))
                if sheet.name not in best or rank < best[sheet.name][0]:
                    best[sheet.name] = rank, header
    if not best:
        raise StoreError(f"{path} is empty, or its first row has a quotation mark out of place.")
    top, header = min(best.values(), key=itemgetter(0))
    if missing := lacks(header.keys):
        absent = " and no column ".join(f'"{name}"' for name in missing)
        present = ", ".join(filter(None, (cell.strip()[:40] for cell in header.cells[:30])))
        raise StoreError(f"{path} has no column {absent}. Its columns are: {present}.")
    headers = [header for rank, header in best.values() if rank[:3] == top[:3]]
    if len(headers) > 1 and not pattern:
        names = listed([f'"{header.sheet.name}"' for header in headers])
        raise StoreError(f"{path} has such a table on several sheets: {names}.")
    return headers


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
    return cells.unprotect(cells.tidy(cell.replace("\0", "")))


class ColumnCells(NamedTuple):
    cells: dict[str, list[str]]
    row_numbers: Sequence[int]
    unread: list[str]
    faults: dict[str, StoreError]
    """What to raise if a column is used: it is repeated with other values, or has too long a cell."""


def read_columns(path: Path, header: Header, is_wanted: Callable[[str], bool]) -> ColumnCells:
    """The columns whose keys are wanted, by name. Those without a name, such as R's row labels, are left out."""
    names = [_clean(cell[:MAX_CELL_LENGTH]) for cell in header.cells]
    while not names[-1] and len(names) > 1:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise StoreError(f"{path} has more than {MAX_COLUMNS:,} columns.")
    columns: dict[int, list[str]] = {at: [] for at, name in enumerate(names) if name and is_wanted(column_key(name))}
    row_numbers = array("L")
    too_long: dict[int, int] = {}
    clean = Memo(_clean).__getitem__
    first = header.number + 1
    while chunk := list(islice(header.sheet.rows, _ROWS_PER_CHUNK)):
        numbers: Sequence[int] = range(first, first := first + len(chunk))
        refuse_many_rows(path, numbers[-1])
        if numbers[0] == header.number + 1 or not _is_regular(chunk, header, len(names)):
            kept = dict(_data_rows(path, header, len(names), zip(numbers, chunk, strict=True)))
            numbers, chunk = list(kept), list(kept.values())
        row_numbers.extend(numbers)
        for at, column in columns.items():
            raw = list(map(itemgetter(at), chunk))
            text = "".join(raw)
            if len(text) > MAX_CELL_LENGTH and len(longest := max(raw, key=len)) > MAX_CELL_LENGTH:
                too_long.setdefault(at, numbers[raw.index(longest)])
            is_plain = text.isascii() and "'" not in text and "\0" not in text
            column.extend(_stripped(raw) if is_plain else map(clean, raw))
    found = ColumnCells({}, row_numbers, [name for at, name in enumerate(names) if name and at not in columns], {})
    spellings: dict[str, str] = {}
    for at, column in columns.items():
        name = spellings.setdefault(column_key(names[at]), names[at])
        if found.cells.setdefault(name, column) != column:
            problem = f'two columns are called "{names[at]}". Rename or remove one.'
            found.faults[name] = StoreError(f"{header.place(path, header.number)}: {problem}")
        if at in too_long:
            problem = f'a cell in the column "{name}" is longer than {MAX_CELL_LENGTH:,} characters.'
            found.faults[name] = StoreError(f"{header.place(path, too_long[at])}: {problem}")
    return found


def _is_regular(chunk: list[list[str]], header: Header, width: int) -> bool:
    """Whether `_data_rows` would keep these rows as they are, which is far quicker to tell for all at once."""
    if set(map(len, chunk)) != {width}:
        return False
    return {"", _FENCE, *_bare(header.cells)}.isdisjoint(_bare(map(itemgetter(0), chunk)))


def _bare(row: Iterable[str]) -> Iterator[str]:
    """Without what differs between the headers of joined files. A byte order mark also keeps quotation marks on."""
    return map(str.lower, map(str.strip, map(str.strip, row), repeat(_PADDING)))


def _stripped(raw: Sequence[str]) -> Iterator[str]:
    """Equal cells become one object, which keeps a large table small."""
    stripped = list(map(str.strip, raw))
    return map(dict[str, str]().setdefault, stripped, stripped)


def _data_rows(
    path: Path, header: Header, width: int, rows: Iterable[tuple[int, list[str]]]
) -> Iterator[tuple[int, list[str]]]:
    """Rows of the header's width, without empty ones and without the repeated headers of files joined together."""
    separator, names = header.sheet.separator, list(_bare(header.cells[:width]))
    for number, row in rows:
        text = "".join(row).strip()
        if not text or row == [_FENCE] or (width > 1 and number == header.number + 1 and _RULE.fullmatch(text)):
            continue
        if width > 1 and row[0].strip().strip(_PADDING).lower() in names:
            if (repeated := list(_bare(row[:width]))) == names:
                continue
            if sorted(repeated) == sorted(names):
                problem = "the header is repeated with its columns in another order. Save each part as its own file."
                raise StoreError(f"{header.place(path, number)}: {problem}")
        is_long = bool("".join(row[width:]).strip())
        # A worksheet leaves out a row's empty end, but in CSV a missing cell may be any of them.
        if is_long or (separator and len(row) < width):
            advice = f" Put quotation marks round a cell that holds {separator!r}." if is_long and separator else ""
            problem = f"it has {counted(len(row), 'cell')}, but the header has {width}.{advice}"
            raise StoreError(f"{header.place(path, number)}: {problem}")
        yield number, row if len(row) == width else [*row, *[""] * width][:width]

"""The one reader and writer of tables: CSV and Excel files as people save them."""

import csv
import io
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self, TextIO, TypeVar

from db.errors import StoreError
from db.files import replacing
from db.tabular import cells
from db.tabular.cells import CellError, Moment
from db.tabular.layout import Header, Memo, column_key, find_headers, read_columns, row_place, source_keys
from db.tabular.memory import without_cycle_collection
from db.tabular.options import DecimalMark, ReadingOptions
from db.tabular.times import parse_times, usual_times

T = TypeVar("T")


@dataclass(frozen=True)
class FileTable:
    path: Path
    columns: dict[str, list[str]]
    """A required or optional column has the name asked for; the others keep their own, and the file's order."""
    row_numbers: Sequence[int]
    """Of each row, as a spreadsheet counts them; in XES, of its line."""
    separator: str = ","
    options: ReadingOptions = field(default_factory=ReadingOptions)
    sheets: Sequence[str] = ()
    """Each row's worksheet."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """The file's name for each column that has another here."""
    unread: Sequence[str] = ()
    faults: Mapping[str, StoreError] = field(default_factory=dict)
    """Of the columns that were not asked for by name; `sound` raises them."""
    is_xml: bool = False

    def __len__(self) -> int:
        return len(self.row_numbers)

    def take(self, rows: Sequence[int]) -> Self:
        """The table with just these rows, in this order."""

        def pick(column: Sequence[T]) -> list[T]:
            return list(map(column.__getitem__, rows)) if column else []

        columns = {name: pick(column) for name, column in self.columns.items()}
        return replace(self, columns=columns, row_numbers=pick(self.row_numbers), sheets=pick(self.sheets))

    def error(self, index: int, problem: str) -> StoreError:
        """An error to raise about the row at this index."""
        number = self.row_numbers[index]
        place = f"line {number}" if self.is_xml else row_place(self.sheets[index] if self.sheets else "", number)
        return StoreError(f"{self.path}, {place}: {problem}")

    def sound(self, name: str) -> list[str]:
        if name in self.faults:
            raise self.faults[name]
        return self.columns[name]

    def filled(self, name: str) -> list[str]:
        """A column in which no cell may be empty."""
        column = self.columns[name]
        if "" in column:
            raise self.error(column.index(""), f'the column "{name}" is empty.')
        return column

    def numbers(self, name: str) -> list[float]:
        """A column of finite numbers, with NaN where a cell is empty or says that it has no value."""
        parsed = self._parse(name, lambda distinct: cells.parse_numbers(distinct, self.decimal_mark))
        return [parsed.get(cell, float("nan")) for cell in self.columns[name]]

    def times(self, name: str, may_mix: bool = False) -> list[Moment | None]:
        """A column of seconds or of dates, with None where a cell has no value. `may_mix` allows both at once."""
        if (usual := usual_times(self.columns[name], self.options, self.decimal_mark)) is not None:
            return usual
        parsed = self._parse(name, lambda distinct: parse_times(distinct, self.options, self.decimal_mark))
        if not may_mix and len(kinds := {time.utc_offset is None: cell for cell, time in parsed.items()}) > 1:
            index = max(self.columns[name].index(cell) for cell in kinds.values())
            raise self.error(index, f'the column "{name}" mixes dates and plain numbers.')
        return list(map(parsed.get, self.columns[name]))

    def decimal_mark(self, cell: str) -> DecimalMark | None:
        """How to read a cell such as "1.020" or "1,020", by the table's other numbers or else by its separator."""
        has_point = "." in cell
        if not self.separator and has_point:  # A workbook's own numbers arrive with a point.
            return DecimalMark.POINT
        if self.options.decimal:
            return self.options.decimal
        if self._decimal_marks == {DecimalMark.COMMA}:
            # Between commas, "1,3" may as well be two answers.
            return None if self.separator == "," and has_point else DecimalMark.COMMA
        is_usual = self.separator == "," or (self.separator != ";" and has_point)
        return (
            DecimalMark.POINT if is_usual or (self.separator and self._decimal_marks == {DecimalMark.POINT}) else None
        )

    @cached_property
    def _decimal_marks(self) -> set[DecimalMark]:
        return cells.shown_decimal_marks(self.columns.values())

    def _parse(self, name: str, parse: Callable[[Collection[str]], dict[str, T]]) -> dict[str, T]:
        column = self.sound(name)
        try:
            return parse(list(filter(cells.has_value, dict.fromkeys(column))))
        except CellError as error:
            raise self.error(column.index(error.cell), f'in the column "{name}", {error}') from None


@without_cycle_collection()
def read_table(
    path: Path,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    options: ReadingOptions | None = None,
    *,
    aliases: Mapping[str, Sequence[str]] | None = None,
    others: bool = True,
    foreign: str = "",
) -> FileTable:
    """Read a table, finding its separator and header. Cells stay text, as typed.

    Column names match in any letter case; `aliases` are other well-known names for them. Without `others`, only the
    columns asked for are read. A worksheet that has the `foreign` column is passed over if another will do.
    """
    given, known = options or ReadingOptions(), aliases or {}
    ignored = set(map(column_key, given.ignored))

    def sources(keys: set[str]) -> dict[str, str]:
        """The file's name for each column asked for that it has."""
        found = {}
        for name in (*required, *optional, *given.columns):
            spellings = [given.columns[name]] if name in given.columns else [name, *known.get(name, ())]
            for spelling in reversed(spellings):
                if (keys - ignored).issuperset(source_keys(spelling, keys)):
                    found[name] = spelling
        return found

    def lacks(keys: set[str]) -> list[str]:
        found = sources(keys)
        absent = [given.columns.get(name, name) for name in (*required, *given.columns) if name not in found]
        return list(dict.fromkeys(absent + [name for name in given.ignored if column_key(name) not in keys]))

    def read(header: Header) -> FileTable:
        named = sources(header.keys)
        parts = {name: source_keys(source, header.keys) for name, source in named.items()}
        asked = set(chain.from_iterable(parts.values()))
        found = read_columns(path, header, lambda key: key in asked or (others and key not in ignored))
        by_key = {column_key(name): name for name in found.cells}
        for name, fault in found.faults.items():
            if column_key(name) in asked:
                raise fault
        replaced = asked | set(map(column_key, parts))
        columns = {name: column for name, column in found.cells.items() if column_key(name) not in replaced}
        for name, keys in parts.items():
            joined = [found.cells[by_key[key]] for key in keys]
            rows = zip(*joined, strict=True)
            columns[name] = joined[0] if len(joined) == 1 else [" ".join(filter(None, row)) for row in rows]
        sheets = [header.sheet.name] * len(found.row_numbers) if header.sheet.name else []
        unread = [name for name in dict.fromkeys(found.unread) if column_key(name) not in ignored]
        separator = header.sheet.separator
        return FileTable(path, columns, found.row_numbers, separator, given, sheets, named, unread, found.faults)

    return _joined([read(header) for header in find_headers(path, lacks, given.sheet, foreign)])


def _joined(tables: Sequence[FileTable]) -> FileTable:
    """Several worksheets, one below the other."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(chain.from_iterable(table.columns for table in tables))
    return replace(
        tables[0],
        columns={name: [cell for t in tables for cell in t.columns.get(name, [""] * len(t))] for name in names},
        row_numbers=[number for table in tables for number in table.row_numbers],
        sheets=[sheet for table in tables for sheet in table.sheets],
        faults={name: fault for table in tables for name, fault in table.faults.items()},
    )


def write_table(
    path: Path | None,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    spreadsheet_safe: bool = True,
    byte_order_mark: bool = False,
) -> None:
    """Write UTF-8 CSV to a private file, or to standard output. None is an empty cell.

    `spreadsheet_safe` keeps text such as "=1+1" from running as a formula; `read_table` gives the text back.
    Excel needs `byte_order_mark` to show accents, but many scripts trip over it.
    """
    lines: Iterable[Sequence[object]] = chain([header], rows)
    if spreadsheet_safe:
        protect = Memo(cells.protect)
        lines = ([protect[cell] if isinstance(cell, str) else cell for cell in line] for line in lines)
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        _write_lines(sys.stdout, lines)
        return
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig" if byte_order_mark else "utf-8", newline="") as file,
    ):
        _write_lines(file, lines)


class _UnixLines(NamedTuple):
    """The csv module quotes a lone carriage return only if lines end in one, so they do until they get here."""

    file: TextIO

    def write(self, line: str) -> None:
        self.file.write(f"{line[:-2]}\n")


def _write_lines(file: TextIO, lines: Iterable[Sequence[object]]) -> None:
    csv.writer(_UnixLines(file)).writerows(lines)

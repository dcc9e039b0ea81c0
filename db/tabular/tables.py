"""The one reader and writer of tables: CSV and Excel files as people save them."""

import csv
import io
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar

from db.errors import StoreError
from db.files import replacing
from db.tabular import cells
from db.tabular.cells import CellError, DateOrder, Moment
from db.tabular.layout import Memo, column_key, find_header, read_columns, source_keys
from db.tabular.memory import without_cycle_collection

T = TypeVar("T")


@dataclass(frozen=True)
class FileTable:
    path: Path
    columns: dict[str, list[str]]
    """In the file's order. A required or optional column has the name asked for; the others keep their own."""
    row_numbers: Sequence[int]
    """Of each row, as a spreadsheet counts them."""
    separator: str = ","
    row_word: str = "row"

    def __len__(self) -> int:
        return len(self.row_numbers)

    def error(self, index: int, problem: str) -> StoreError:
        """An error to raise about the row at this index."""
        return StoreError(f"{self.path}, {self.row_word} {self.row_numbers[index]}: {problem}")

    def filled(self, name: str) -> list[str]:
        """A column in which no cell may be empty."""
        column = self.columns[name]
        if "" in column:
            raise self.error(column.index(""), f'the column "{name}" is empty.')
        return column

    def numbers(self, name: str) -> list[float]:
        """A column of finite numbers, with NaN where a cell is empty or says that it has no value."""
        parsed = self._parse(name, lambda distinct: cells.parse_numbers(distinct, self.separator))
        return [parsed.get(cell, float("nan")) for cell in self.columns[name]]

    def times(self, name: str, order: DateOrder | None = None, may_mix: bool = False) -> list[Moment | None]:
        """A column of seconds or of dates, with None where a cell has no value. `may_mix` allows both at once."""
        if (usual := cells.usual_times(self.columns[name])) is not None:
            return usual
        parsed = self._parse(name, lambda distinct: cells.parse_times(distinct, self.separator, order))
        if not may_mix and len(kinds := {time.utc_offset is None: cell for cell, time in parsed.items()}) > 1:
            index = max(self.columns[name].index(cell) for cell in kinds.values())
            raise self.error(index, f'the column "{name}" mixes dates and plain numbers.')
        return list(map(parsed.get, self.columns[name]))

    def _parse(self, name: str, parse: Callable[[Collection[str]], dict[str, T]]) -> dict[str, T]:
        column = self.columns[name]
        try:
            return parse(list(filter(cells.has_value, dict.fromkeys(column))))
        except CellError as error:
            raise self.error(column.index(error.cell), f'in the column "{name}", {error}') from None


def read_table(
    path: Path,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    renames: Mapping[str, str] | None = None,
) -> FileTable:
    """Read a table, finding its separator and header. Cells stay text, as typed.

    Column names match in any letter case. `renames` gives, for a name asked for, the file's own name for that
    column, or several joined by "+", whose cells are then joined by spaces.
    """
    renames = renames or {}
    header = find_header(path, [renames.get(name, name) for name in (*required, *renames)])
    with without_cycle_collection():
        found, row_numbers = read_columns(path, header)
    by_key = {column_key(name): name for name in found}
    asked = {by_key[column_key(name)]: name for name in (*required, *optional) if column_key(name) in by_key}
    columns = {asked.get(name, name): column for name, column in found.items()}
    for name, source in renames.items():
        parts = [by_key[key] for key in source_keys(source, by_key)]
        for part in parts:
            if part not in asked:
                columns.pop(part, None)
        joined = zip(*(found[part] for part in parts), strict=True)
        columns[name] = found[parts[0]] if len(parts) == 1 else [" ".join(filter(None, row)) for row in joined]
    return FileTable(path, columns, row_numbers, header.sheet.separator)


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

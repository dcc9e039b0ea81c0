"""The rows of a CSV file or an Excel workbook, before anything is known about their meaning."""

import csv
import gzip
import io
import math
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from db.errors import StoreError
from db.words import listed

MAX_FILE_BYTES = 2**30
"""Also the most that a compressed file may unpack to."""
MAX_COMPRESSION = 200
MAX_COLUMNS = 1000
MAX_ROWS = 10_000_000
_ALWAYS_UNPACKED_BYTES = 8 * 2**20
_MAX_LINE_BYTES = 16 * 2**20
_LINE_END = re.compile(rb"[\r\n]")
_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
"""In order of preference: nearly any bytes are also Windows-1252."""
_MOST_GARBLED = 0.8
"""Logs full of accents, as in Finnish, can pass 0.5; most in Cyrillic, Greek or Chinese score near 1."""
_MERGED_RANGE = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=.([A-Z]+[0-9]+:[A-Z]+[0-9]+)")
CHUNK_BYTES = 2**20


class QuotingError(StoreError):
    """The text is not CSV with this separator."""


class Sheet(NamedTuple):
    """One way to read a file: its text with one separator, or a worksheet, whose separator is ""."""

    rows: Iterator[list[str]]
    separator: str
    name: str = ""


def refuse_large(path: Path, size: int, packed_size: int | None = None) -> None:
    if packed_size is not None and size > max(_ALWAYS_UNPACKED_BYTES, packed_size * MAX_COMPRESSION):
        raise StoreError(f"{path} unpacks to over {MAX_COMPRESSION} times its size, which no real log does.")
    if size > MAX_FILE_BYTES:
        raise StoreError(f"{path} holds more than {MAX_FILE_BYTES // 2**30} GiB. Split it into smaller files.")


def refuse_many_rows(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise StoreError(f"{path} has more than {MAX_ROWS:,} rows. Split it into smaller files.")


def read_chunks(path: Path) -> Iterator[bytes]:
    """A file's bytes, unpacked if its name ends in .gz."""
    refuse_large(path, path.stat().st_size)
    unpacked = 0
    with path.open("rb") as raw:
        file: gzip.GzipFile | BinaryIO = raw
        if path.suffix.lower() == ".gz":
            refuse_large(path, _declared_size(raw))
            file = gzip.GzipFile(fileobj=raw)
        try:
            while chunk := file.read(CHUNK_BYTES):
                unpacked += len(chunk)
                refuse_large(path, unpacked, None if file is raw else raw.tell())
                yield chunk
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise StoreError(f"{path} is not a complete gzip file: {error}.") from None


def _declared_size(packed: BinaryIO) -> int:
    """What a gzip file's last four bytes say that it unpacks to, if they are believable; it may be more."""
    size = packed.seek(0, os.SEEK_END)
    packed.seek(max(0, size - 4))
    declared = int.from_bytes(packed.read(), "little")
    packed.seek(0)
    return declared if declared <= size * MAX_COMPRESSION else 0


def read_sheets(path: Path, pattern: str | None = None) -> list[Sheet]:
    """Text with each separator, or a workbook's visible sheets, or those whose names match the pattern."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".zip"):
        raise StoreError(f"{path} is in a format that Foretask cannot read. Save it as .xlsx or as CSV.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _read_workbook(path, pattern)
    data = _as_utf8(path, b"".join(read_chunks(path)))
    refuse_many_rows(path, max(data.count(b"\n"), data.count(b"\r")))
    for start in range(0, len(data) - _MAX_LINE_BYTES, _MAX_LINE_BYTES):
        if not _LINE_END.search(data, start, start + _MAX_LINE_BYTES):
            raise StoreError(f"{path} has a line of more than {_MAX_LINE_BYTES // 2**20} MiB.")
    csv.field_size_limit(_MAX_LINE_BYTES)  # Only the columns that are used have a tighter limit.
    return [Sheet(_csv_rows(path, data, separator), separator) for separator in _SEPARATORS]


def _as_utf8(path: Path, data: bytes) -> bytes:
    from charset_normalizer import from_bytes  # Slow to import, and writing a table does without it.

    # With a threshold, sound UTF-8 that is full of symbols would be passed over.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos > _MOST_GARBLED):
        raise StoreError(f'{path} is not UTF-8, UTF-16 or Windows-1252 text. Save it as "CSV UTF-8" or as .xlsx.')
    return str(match).encode()


def _csv_rows(path: Path, data: bytes, separator: str) -> Iterator[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    number = extra_lines = 0
    try:
        for number, row in enumerate(reader, 1):
            if reader.line_num != number + extra_lines:
                extra_lines = reader.line_num - number
                if _is_several_rows(row, separator):
                    raise QuotingError(
                        f"{path}, row {number}: a quotation mark joins it to the rows below."
                        ' If the mark is part of the text, write the cell like "5"" disk".'
                    )
            yield row
    except csv.Error as error:
        problem = "a cell is too long" if "limit" in str(error) else "a quotation mark is out of place or never closed"
        raise QuotingError(f"{path}, row {number + 1}: {problem}.") from None


def _is_several_rows(row: list[str], separator: str) -> bool:
    """Whether each line of a row would be a whole row without the quotation marks. One comma is too slight a sign."""
    lines = list(filter(None, separator.join(row).splitlines()))
    is_wide = len(row) > (2 if separator == "," else 1)
    return is_wide and len(lines) > 1 and all(line.count(separator) == len(row) - 1 for line in lines)


def _read_workbook(path: Path, pattern: str | None) -> list[Sheet]:
    import openpyxl  # Slow to import, and rarely needed.

    data = io.BytesIO(b"".join(read_chunks(path)))
    with _workbook_errors(path):
        refuse_large(path, sum(part.file_size for part in zipfile.ZipFile(data).infolist()), path.stat().st_size)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            workbook = openpyxl.load_workbook(data, read_only=True, data_only=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    if pattern:
        named = [sheet for sheet in workbook.worksheets if sheet.title.casefold() == pattern.casefold()]
        sheets = named or [sheet for sheet in sheets if fnmatchcase(sheet.title.casefold(), pattern.casefold())]
        if not sheets:
            raise StoreError(f'{path} has no sheet "{pattern}". Its sheets are: {listed(workbook.sheetnames)}.')
    return [Sheet(_worksheet_rows(path, sheet), "", sheet.title) for sheet in sheets]


def _worksheet_rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    """A cell that is merged over several rows gives its value to each."""
    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the table short.
    with _workbook_errors(path):
        merges = _merges(sheet)
        spread: dict[int, tuple[int, str]] = {}
        for number, cells in enumerate(sheet.iter_rows(), 1):
            row = [_cell_text(cell) for cell in cells]
            is_empty = not any(row)
            for column, (last, text) in spread.items():
                if number <= last and not is_empty:
                    row += [""] * (column + 1 - len(row))
                    row[column] = text
            spread |= {column: (last, row[column]) for column, last in merges.get(number, ()) if column < len(row)}
            yield row


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column index and the last row of each merged range, by its first row."""
    from openpyxl.worksheet.cell_range import CellRange

    merges: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:  # WORKAROUND: openpyxl's read-only sheets do not tell their merged cells.
        for reference in _MERGED_RANGE.findall(source.read()):
            merged = CellRange(reference.decode())
            merges.setdefault(merged.min_row, []).append((merged.min_col - 1, merged.max_row))
    return merges


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    text = str(value).removesuffix(".0")
    # A code such as 007 is often a number that is shown with leading zeros.
    return text.zfill(len(cell.number_format)) if re.fullmatch("0+", cell.number_format or "") else text


@contextmanager
def _workbook_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise StoreError(f"{path} is damaged, has a password, or is not an Excel workbook.") from error

"""The rows of a CSV file or an Excel workbook, before anything is known about their meaning."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from db.errors import StoreError

MAX_FILE_BYTES = 2**30
"""Also the most that a compressed file may unpack to."""
MAX_COMPRESSION = 200
MAX_COLUMNS = 1000
MAX_ROWS = 10_000_000
_ALWAYS_UNPACKED_BYTES = 8 * 2**20
_MAX_LINE_BYTES = 16 * 2**20
_LINE_END = re.compile(rb"[\r\n]")
_SEPARATORS = ",;\t|"


class QuotingError(StoreError):
    """The text is not CSV with this separator."""


class Sheet(NamedTuple):
    """One way to read a file: its text with one separator, or a worksheet, whose separator is ""."""

    rows: Iterator[list[str]]
    separator: str


def refuse_large(path: Path, size: int, packed_size: int | None = None) -> None:
    if packed_size is not None and size > max(_ALWAYS_UNPACKED_BYTES, packed_size * MAX_COMPRESSION):
        raise StoreError(f"{path} unpacks to over {MAX_COMPRESSION} times its size, which no real log does.")
    if size > MAX_FILE_BYTES:
        raise StoreError(f"{path} holds more than {MAX_FILE_BYTES // 2**30} GiB. Split it into smaller files.")


def refuse_many_rows(path: Path, count: int) -> None:
    if count > MAX_ROWS:
        raise StoreError(f"{path} has more than {MAX_ROWS:,} rows. Split it into smaller files.")


def read_sheets(path: Path) -> list[Sheet]:
    refuse_large(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise StoreError(f"{path} is in a format that Foretask cannot read. Save it as .xlsx or as CSV.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _read_workbook(path)
    data = path.read_bytes()
    refuse_many_rows(path, max(data.count(b"\n"), data.count(b"\r")))
    for start in range(0, len(data) - _MAX_LINE_BYTES, _MAX_LINE_BYTES):
        if not _LINE_END.search(data, start, start + _MAX_LINE_BYTES):
            raise StoreError(f"{path} has a line of more than {_MAX_LINE_BYTES // 2**20} MiB.")
    return [Sheet(_csv_rows(path, data, separator), separator) for separator in _SEPARATORS]


def _csv_rows(path: Path, data: bytes, separator: str) -> Iterator[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    number = 0
    try:
        for number, row in enumerate(csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True), 1):  # noqa: B007
            yield row
    except UnicodeDecodeError:
        raise StoreError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from None
    except csv.Error as error:
        problem = "a cell is too long" if "limit" in str(error) else "a quotation mark is out of place or never closed"
        raise QuotingError(f"{path}, row {number + 1}: {problem}.") from None


def _read_workbook(path: Path) -> list[Sheet]:
    import openpyxl  # Slow to import, and rarely needed.

    with _workbook_errors(path):
        data = io.BytesIO(path.read_bytes())
        refuse_large(path, sum(part.file_size for part in zipfile.ZipFile(data).infolist()), path.stat().st_size)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            workbook = openpyxl.load_workbook(data, read_only=True, data_only=True)
    sheets = sorted(workbook.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    return [Sheet(_worksheet_rows(path, sheet), "") for sheet in sheets]


def _worksheet_rows(path: Path, sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the table short.
    with _workbook_errors(path):
        for row in sheet.iter_rows():
            yield [_cell_text(cell) for cell in row]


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
        value = value.total_seconds()
    text = str(value).removesuffix(".0")
    # A code such as 007 is often a number that is shown with leading zeros.
    return text.zfill(len(cell.number_format)) if re.fullmatch("0+", cell.number_format or "") else text


@contextmanager
def _workbook_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise StoreError(f"{path} is damaged, has a password, or is not an Excel workbook.") from error

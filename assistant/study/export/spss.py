"""SPSS syntax that reads the tidy tables with their types and labels."""

from collections.abc import Iterable

from assistant.study.export.tables import ColumnType, TidyTable

_FORMATS = {ColumnType.FLAG: "F1.0", ColumnType.INTEGER: "F10.0", ColumnType.NUMBER: "F14.4"}
_LONGEST_STRING, _LONGEST_LABEL = 32_767, 180
"""Bytes."""
_OPENING = """\
* Encoding: UTF-8.
* Reads each table of this folder into a data set of the same name.
* Run it with INSERT FILE='FOLDER/load.sps' CD=YES.
SET DECIMAL=DOT.
"""


def spss_syntax(tables: Iterable[TidyTable]) -> str:
    return "\n".join([_OPENING, *(_reading(table) for table in tables if table.rows)])


def _reading(table: TidyTable) -> str:
    lines = [
        f"GET DATA /TYPE=TXT /FILE='{table.name}.csv' /ENCODING='UTF8' /ARRANGEMENT=DELIMITED",
        "  /DELCASE=LINE /FIRSTCASE=2 /DELIMITERS=',' /QUALIFIER='\"' /VARIABLES=",
    ]
    for index, column in enumerate(table.columns):
        lines.append(f"  {column.name} {_FORMATS.get(column.kind) or _string_format(table, index)}")
    lines[-1] += "."
    lines += [f"VARIABLE LABELS {column.name} {_quoted(column.meaning)}." for column in table.columns]
    lines += [
        f"VALUE LABELS {column.name} 0 'no' 1 'yes'." for column in table.columns if column.kind is ColumnType.FLAG
    ]
    return "\n".join([*lines, "EXECUTE.", f"DATASET COPY {table.name}.", ""])


def _string_format(table: TidyTable, index: int) -> str:
    # One more, for the apostrophe that may guard a formula.
    longest = max(len(str(value).encode()) for value in {row[index] for row in table.rows}) + 1
    return f"A{min(longest, _LONGEST_STRING)}"


def _quoted(text: str) -> str:
    label = " ".join(text.split()).encode()[:_LONGEST_LABEL].decode(errors="ignore")
    return "'" + label.replace("'", "''") + "'"

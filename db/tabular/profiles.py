"""Files of people and their attributes."""

import re
from pathlib import Path
from typing import NamedTuple

from db.errors import StoreError
from db.tabular.cells import AmbiguousCellError, CellError, has_value, plain_numbers
from db.tabular.options import DecimalMark, ReadingOptions
from db.tabular.tables import FileTable, read_table
from db.words import listed

_UNIT = re.compile(r"^[$€£¥] ?| ?([$€£¥%]|[kcm]?m|[km]?g|m?s|min|h|m?l|[kmg]b)$", re.IGNORECASE)
_SUMMARY_ROWS = ("total", "totals", "sum", "grand total", "average", "mean")


class Profiles(NamedTuple):
    by_user: dict[str, dict[str, str]]
    """Without the missing values."""
    attributes: list[str]
    notes: list[str]


def read_users_file(path: Path, decimal: DecimalMark | None = None) -> dict[str, dict[str, str]]:
    """Each person's value of every attribute, by code. A missing value is empty."""
    table = read_table(path, ("user",), options=ReadingOptions(decimal=decimal), foreign="action")
    columns = {name: _with_plain_numbers(table, name) for name in table.columns if name != "user"}
    profiles: dict[str, dict[str, str]] = {}
    for index, user in enumerate(table.filled("user")):
        profile = {name: column[index] for name, column in columns.items()}
        if profiles.setdefault(user, profile) != profile:
            raise table.error(index, f'the user "{user}" is on an earlier row too, with other values.')
    return profiles


def read_profiles_for(path: Path, active: set[str], decimal: DecimalMark | None = None) -> Profiles:
    """A users file checked against the codes in a file of events."""
    profiles = read_users_file(path, decimal)
    if (last := next(reversed(profiles), "")).lower() in _SUMMARY_ROWS and last not in active:
        del profiles[last]
    missing = sorted(active - profiles.keys())
    _refuse_respelled(path, missing, profiles.keys() - active)
    return Profiles(
        {user: {name: value for name, value in own.items() if value} for user, own in profiles.items()},
        list(next(iter(profiles.values()), ())),
        [f"No row in {path.name} for {listed(missing)}."] if missing else [],
    )


def _refuse_respelled(users: Path, without_profile: list[str], without_events: set[str]) -> None:
    """A spreadsheet turns "007" into "7"; importing on would silently part that person from their profile."""
    spellings = {code.lstrip("0").casefold(): code for code in without_events}
    for code in without_profile:
        if other := spellings.get(code.lstrip("0").casefold()):
            raise StoreError(f'The events have the user "{code}", but {users} has "{other}". Spell them alike.')


def _with_plain_numbers(table: FileTable, name: str) -> list[str]:
    """Values as typed, except that a column of numbers such as "1.234,5" or "$12" is respelled to be binned."""
    column = table.sound(name)
    bare = _without_unit([cell for cell in dict.fromkeys(column) if has_value(cell)])
    try:
        plain = plain_numbers(list(dict.fromkeys(bare.values())), table.decimal_mark)
    except AmbiguousCellError as error:
        raise table.error(
            [bare.get(cell) for cell in column].index(error.cell), f'in the column "{name}", {error}'
        ) from None
    except CellError:
        return column
    if (
        table.options.decimal is None
        and table.separator in (",", "")
        and any("," in cell and text == cell.replace(",", ".") for cell, text in plain.items())
    ):
        return column  # Here "1,3" is likelier to be two answers than a decimal comma.
    return [plain[bare[cell]] if cell in bare else cell for cell in column]


def _without_unit(cells: list[str]) -> dict[str, str]:
    """Each cell without the one unit that the column has, if any. Without a space, "5G" and "90s" are names."""
    units = {match[0] for match in map(_UNIT.search, cells) if match}
    has_unit = len({unit.strip() for unit in units}) == 1 and not any(unit.isalpha() for unit in units)
    return {cell: _UNIT.sub("", cell, count=1) if has_unit else cell for cell in cells}

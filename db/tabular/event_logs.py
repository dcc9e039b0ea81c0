"""Files of events and of people, read into plain columns. Nothing here touches a store."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from db.errors import StoreError
from db.tabular.cells import AmbiguousCellError, CellError, DateOrder, has_value, plain_numbers
from db.tabular.tables import FileTable, read_table
from db.tabular.xes import is_xes, read_xes
from db.words import listed

EVENT_COLUMNS = ("episode", "user", "goal", "action", "time", "trainable")
UNKNOWN_USER = "unknown"
_SUMMARY_ROWS = ("total", "totals", "sum", "grand total", "average", "mean")


@dataclass(frozen=True)
class LogOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's own name for any of EVENT_COLUMNS; several joined by "+" make one."""
    user: str | None = None
    """For rows that name nobody."""
    dates: DateOrder | None = None


def read_events_file(path: Path, options: LogOptions | None = None) -> FileTable:
    """A CSV, Excel or XES file as a table in which `user` and `action` are filled in on every row."""
    options = options or LogOptions()
    if unknown := options.columns.keys() - set(EVENT_COLUMNS):
        raise StoreError(f'Foretask has no column "{min(unknown)}". Choose from {", ".join(EVENT_COLUMNS)}.')
    user = options.user
    if is_xes(path):
        table, user = read_xes(path, options.columns), user or UNKNOWN_USER
    else:
        table = read_table(path, ("action",) if user else ("user", "action"), EVENT_COLUMNS, options.columns)
    if user:
        table.columns["user"] = [named or user for named in table.columns.get("user", [""] * len(table))]
    table.filled("user")
    table.filled("action")
    return table


def read_users_file(path: Path) -> dict[str, dict[str, str]]:
    """Each person's profile, by code."""
    table = read_table(path, ("user",))
    columns = {name: _with_plain_numbers(table, name) for name in table.columns if name != "user"}
    profiles: dict[str, dict[str, str]] = {}
    for index, user in enumerate(table.filled("user")):
        profile = {name: column[index] for name, column in columns.items() if column[index]}
        if profiles.setdefault(user, profile) != profile:
            raise table.error(index, f'the user "{user}" is on an earlier row too, with other values.')
    return profiles


def read_profiles_for(path: Path, active: set[str]) -> tuple[dict[str, dict[str, str]], list[str]]:
    """A users file checked against the codes in a file of events, and remarks for the person to read."""
    profiles = read_users_file(path)
    if (last := next(reversed(profiles), "")).lower() in _SUMMARY_ROWS and last not in active:
        del profiles[last]
    missing = sorted(active - profiles.keys())
    _refuse_respelled(path, missing, profiles.keys() - active)
    return profiles, [f"No row in {path.name} for {listed(missing)}."] if missing else []


def _refuse_respelled(users: Path, without_profile: list[str], without_events: set[str]) -> None:
    """A spreadsheet turns "007" into "7"; importing on would silently part that person from their profile."""
    spellings = {code.lstrip("0").casefold(): code for code in without_events}
    for code in without_profile:
        if other := spellings.get(code.lstrip("0").casefold()):
            raise StoreError(f'The events have the user "{code}", but {users} has "{other}". Spell them alike.')


def _with_plain_numbers(table: FileTable, name: str) -> list[str]:
    """Values as typed, except that a column of numbers such as "1.234,5" is respelled for the trainer to bin."""
    column = table.columns[name]
    try:
        plain = plain_numbers([cell for cell in dict.fromkeys(column) if has_value(cell)], table.separator)
    except AmbiguousCellError as error:
        raise table.error(column.index(error.cell), f'in the column "{name}", {error}') from None
    except CellError:
        return column
    if table.separator in (",", "") and any(
        "," in cell and text == cell.replace(",", ".") for cell, text in plain.items()
    ):
        return column  # Here "1,3" is likelier to be two answers than a decimal comma.
    return [plain.get(cell, cell) for cell in column]

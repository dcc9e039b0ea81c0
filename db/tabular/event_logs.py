"""A file of events, read into plain columns in the order in which they happened."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from db.errors import StoreError
from db.tabular.cells import NO_NAME, Moment, goes_back, has_value, name_or_empty
from db.tabular.layout import Memo, column_key
from db.tabular.memory import without_cycle_collection
from db.tabular.options import ReadingOptions
from db.tabular.ordering import time_order
from db.tabular.tables import FileTable, read_table
from db.tabular.xes import is_xes, read_xes
from db.words import counted

EVENT_COLUMNS = ("episode", "user", "goal", "action", "time", "outcome", "condition", "trainable", "keep_order")
UNKNOWN_USER = "unknown"
_PM4PY_NAMES = {
    "episode": ["case:concept:name"],
    "user": ["case:org:resource", "org:resource", "case:concept:name"],  # The last stands for an unknown user.
    "goal": ["case:goal"],
    "action": ["concept:name"],
    "time": ["time:timestamp"],
    "outcome": ["case:outcome"],
    "condition": ["case:condition"],
    "lifecycle": ["lifecycle:transition"],
}
_MARKED_NAMES = NO_NAME | {f"'{name}" for name in NO_NAME}
_CASE_NAMES = ("case:concept:name", "case id", "caseid")
_YES = ("true", "yes", "y", "t", "1", "1.0", "1,0", "wahr", "vrai", "verdadero", "ja", "oui", "sí")
_NO = ("false", "no", "n", "f", "0", "0.0", "0,0", "falsch", "faux", "falso", "nein", "non")
_SUCCESSES = ("success", "successful", "succeeded", "pass", "passed", "correct", "right", "complete", "completed")
_FAILURES = ("failure", "fail", "failed", "unsuccessful", "incorrect", "wrong", "incomplete", "not completed", "error")
_STOPS = ("abandoned", "aborted", "gave up", "give up", "quit", "skip", "skipped", "timeout", "time out", "timed out")
_TRUTHS = dict.fromkeys(_YES, "true") | dict.fromkeys(_NO, "false")
_OUTCOMES = dict.fromkeys((*_YES, *_SUCCESSES, "done", "solved", "ok", "✓", "✔"), "success") | dict.fromkeys(
    (*_NO, *_FAILURES, *_STOPS, "✗", "✘"), "failure"
)


@dataclass(frozen=True)
class EventLog:
    table: FileTable
    """`user` and `action` are filled in on every row."""
    times: list[Moment | None]
    positions: Sequence[int]
    """Where each row stood among the file's."""
    notes: list[str]

    def take(self, rows: Sequence[int], note: str) -> Self:
        times, positions = [self.times[row] for row in rows], [self.positions[row] for row in rows]
        return type(self)(self.table.take(rows), times, positions, [*self.notes, note])


@without_cycle_collection()
def read_events_file(path: Path, options: ReadingOptions | None = None, with_labels: bool = True) -> EventLog:
    """A CSV, Excel or XES file. Without `with_labels`, outcomes and conditions are not looked at."""
    options = options or ReadingOptions()
    if unknown := options.columns.keys() - set(EVENT_COLUMNS):
        raise StoreError(f'Foretask has no column "{min(unknown)}". Choose from {", ".join(EVENT_COLUMNS)}.')
    table = read_xes(path, options) if is_xes(path) else _read_events_table(path, options)
    table.filled("action")
    _respell(table, "keep_order", _TRUTHS, "true or false")
    if with_labels:
        _respell(table, "trainable", _TRUTHS, "true or false")
        table = _with_outcomes(table)
    times: list[Moment | None] = [None] * len(table)
    if "time" in table.columns:
        times = table.times("time", may_mix=True)  # An export has dates and numbers if the store does.
    log = EventLog(table, times, range(len(table)), [])
    is_by_case = not table.is_xml and "episode" in table.columns and (options.whole_cases or _names_cases(table))
    if not is_by_case:
        _fill_users(table, UNKNOWN_USER if table.is_xml or "user" not in table.columns else None)
    log = _without_transitions(_in_time_order(log, is_by_case), is_by_case)
    if is_by_case:
        _give_cases_to_first_users(log)
        _fill_users(log.table, UNKNOWN_USER)
    return log


def _read_events_table(path: Path, options: ReadingOptions) -> FileTable:
    optional = [*EVENT_COLUMNS, "lifecycle"]
    required = ["action"] if options.user else ["user", "action"]
    table = read_table(path, required, optional, options, aliases=_PM4PY_NAMES, others=False)
    if table.sources.get("user") == "case:concept:name" and "user" not in options.columns:
        del table.columns["user"]
    for name in table.columns.keys() & {"episode", "goal", "condition"}:
        if not _MARKED_NAMES.isdisjoint(table.columns[name]):
            _convert(table, name, name_or_empty)
    if _names_cases(table) and "user" in table.columns:
        _convert(table, "user", name_or_empty)
    return table


def _convert(table: FileTable, name: str, convert: Callable[[str], str]) -> None:
    table.columns[name] = list(map(Memo(convert).__getitem__, table.columns[name]))


def _word(cell: str) -> str:
    text = re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", cell).casefold()).strip(". ")
    return text.removeprefix("direct ").removeprefix("indirect ") if has_value(text) else ""  # Tree tests say which.


def _respell(table: FileTable, name: str, words: Mapping[str, str], expected: str) -> None:
    if (column := table.columns.get(name)) is not None:
        for cell in dict.fromkeys(column):
            if _word(cell) and _word(cell) not in words:
                raise table.error(column.index(cell), f'"{name}" must be {expected}, not "{cell[:60]}".')
        _convert(table, name, lambda cell: words.get(_word(cell), ""))


def _with_outcomes(table: FileTable) -> FileTable:
    """A column that has that name but never says success or failure, such as a claim's outcome, is not ours."""
    words = set(map(_word, set(table.columns.get("outcome", ())))) - {""}
    if words and words.isdisjoint(_OUTCOMES) and "outcome" not in table.options.columns:
        del table.columns["outcome"]
        return replace(table, unread=[*table.unread, "outcome (it does not say success or failure)"])
    _respell(table, "outcome", _OUTCOMES, "success or failure")
    return table


def _fill_users(table: FileTable, default: str | None) -> None:
    if user := table.options.user or default:
        table.columns["user"] = [named or user for named in table.columns.get("user", [""] * len(table))]
    table.filled("user")


def _names_cases(table: FileTable) -> bool:
    """Whether the columns are those of process mining, where a case passes from one person to the next."""
    episode, user = (column_key(table.sources.get(name, "")) for name in ("episode", "user"))
    return user in ("resource", "org:resource") or episode in _CASE_NAMES


def _runs(table: FileTable, is_by_case: bool) -> list[tuple[str, str]]:
    """Each row's episode, or else its person."""
    blank = [""] * len(table)
    users, names = table.columns.get("user", blank), table.columns.get("episode", blank)
    if is_by_case:
        users = ["" if name else user for user, name in zip(users, names, strict=True)]
    return list(zip(users, names, strict=True))


def _in_time_order(log: EventLog, is_by_case: bool) -> EventLog:
    table, times = log.table, log.times
    if table.options.keep_order or not (first := next(filter(None, times), None)):
        return log
    is_clock = first.utc_offset is None and ":" in table.columns["time"][times.index(first)]
    if "keep_order" in table.columns:
        times = [
            None if keeps == "true" else time for keeps, time in zip(table.columns["keep_order"], times, strict=True)
        ]
    if not goes_back(times):
        return log
    order = time_order(_runs(table, is_by_case), table.columns.get("episode", [""] * len(table)), times, is_clock)
    if order is None or order == list(range(len(table))):
        return log
    return log.take(order, "The rows were put in order of time.")


def _without_transitions(log: EventLog, is_by_case: bool) -> EventLog:
    """An activity that is logged as scheduled, started and completed is one step: its completion, or else its start."""
    table = log.table
    if "lifecycle" not in table.columns or "lifecycle:transition" in table.sources["action"].lower():
        return log
    stages = list(map(Memo(str.lower).__getitem__, table.columns["lifecycle"]))
    activities = list(zip(_runs(table, is_by_case), table.columns["action"], strict=True))
    seen = defaultdict(set)
    for activity, stage in zip(activities, stages, strict=True):
        seen[activity].add(stage)
    chosen = {activity: own & {"complete"} or own & {"start"} or own for activity, own in seen.items()}
    rows = [row for row, stage in enumerate(stages) if not stage or stage in chosen[activities[row]]]
    if len(rows) == len(table):
        return log
    dropped = counted(len(table) - len(rows), "event")
    return log.take(rows, f"Each activity is one step: left out {dropped} of starting and other lifecycle transitions.")


def _give_cases_to_first_users(log: EventLog) -> None:
    """An episode is one person's, so a case that several people worked on goes to the one who began it."""
    names = log.table.columns["episode"]
    users = log.table.columns.get("user", [""] * len(names))
    first = {name: user for name, user in zip(reversed(names), reversed(users), strict=True) if name and user}
    log.table.columns["user"] = [first.get(name, user) for name, user in zip(names, users, strict=True)]
    if shared := {name for name, user in zip(names, users, strict=True) if user and first.get(name, user) != user}:
        log.notes.append(f"Several people worked on {counted(len(shared), 'case')}; each goes to the one who began it.")

"""Episodes as files hold them, and how a table's rows are grouped into them."""

from collections.abc import Iterable
from itertools import groupby, pairwise, repeat
from typing import NamedTuple

from db.errors import StoreError
from db.tabular.cells import DateOrder, Moment
from db.tabular.tables import FileTable

MAX_NAME_LENGTH = 200
_YES, _NO = ("", "true", "yes", "1"), ("false", "no", "0")


class LoggedEpisode(NamedTuple):
    user: str
    name: str
    goal: str | None
    actions: list[str]
    times: list[Moment | None]
    is_trainable: bool = True


def run_prefix(recording_id: str) -> str:
    """How an export begins the names of a recording's episodes."""
    return recording_id[:12]


def group_episodes(table: FileTable, dates: DateOrder | None = None) -> list[LoggedEpisode]:
    """Episodes in the order of their first rows. Where rows name none, each run of a person's goal is one."""
    blank = [""] * len(table)
    names, actions = table.columns.get("episode", blank), table.columns["action"]
    times: list[Moment | None] = [None] * len(table)
    if "time" in table.columns:
        times = table.times("time", dates, may_mix=True)  # An export has dates and numbers if the store does.
    keys = zip(table.columns["user"], names, table.columns.get("goal", blank), _trainable(table), strict=False)
    has_names = any(names)
    episodes: list[LoggedEpisode] = []
    latest: dict[tuple[str, str], LoggedEpisode] = {}
    stop = 0
    for (user, name, goal, is_trainable), run in groupby(keys):
        start, stop = stop, stop + len(list(run))
        begun = latest.get((user, name))
        if begun and (begun.goal or "", begun.is_trainable) == (goal, is_trainable):
            begun.actions.extend(actions[start:stop])
            begun.times.extend(times[start:stop])
            continue
        if problem := _problem(name, goal, begun, has_names):
            raise table.error(start, problem)
        if name:
            latest.pop((user, ""), None)
        latest[user, name] = LoggedEpisode(
            user, name, goal or None, actions[start:stop], times[start:stop], is_trainable
        )
        episodes.append(latest[user, name])
    _refuse_reversed(table, episodes)
    return episodes


def _problem(name: str, goal: str, begun: LoggedEpisode | None, has_names: bool) -> str:
    if name and begun and goal == (begun.goal or ""):
        return f'only some rows of the episode "{name}" are trainable.'
    if name and begun:
        return f'the episode "{name}" has the goal "{goal}" here, but "{begun.goal or ""}" earlier.'
    if has_names and goal and not name:
        return 'the column "episode" is empty.'
    if len(goal) > MAX_NAME_LENGTH:
        return f"the goal is longer than {MAX_NAME_LENGTH} characters."
    return ""


def _trainable(table: FileTable) -> Iterable[bool]:
    column = table.columns.get("trainable", [])
    for cell in dict.fromkeys(column):
        if cell.lower() not in (*_YES, *_NO):
            raise table.error(column.index(cell), f'"trainable" must be true or false, not "{cell}".')
    return [cell.lower() in _YES for cell in column] or repeat(True)


def _refuse_reversed(table: FileTable, episodes: Iterable[LoggedEpisode]) -> None:
    """Rows give the order, so a log that lists the newest event first would teach every task backwards."""
    forward = backward = 0
    for episode in episodes:
        for earlier, later in pairwise(filter(None, episode.times)):
            forward += later[0] > earlier[0]
            backward += later[0] < earlier[0]
        if forward > 1000 + 10 * backward:
            return
    if backward > max(1, 2 * forward):
        raise StoreError(f"{table.path} lists the newest events first. Sort it by time, oldest first.")

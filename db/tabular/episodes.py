"""Episodes as files hold them, and how a table's rows are grouped into them."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from db.tabular.cells import Moment, goes_back

if TYPE_CHECKING:  # The tray imports this module, and reads no tables.
    from db.tabular.tables import FileTable

MAX_NAME_LENGTH = 200
EXPORTED_NAME = re.compile(r"([0-9a-f]{12})-([0-9]{1,12})")
"""Of an episode that has no name of its own: the start of its recording's id, and its first sequence number."""


class LoggedEpisode(NamedTuple):
    user: str
    name: str
    goal: str | None
    actions: list[str]
    times: list[Moment | None]
    is_trainable: bool = True
    succeeded: bool | None = None
    condition: str | None = None

    @property
    def outcome(self) -> str | None:
        return None if self.succeeded is None else "success" if self.succeeded else "failure"

    @property
    def times_go_back(self) -> bool:
        return goes_back(self.times)


def run_prefix(recording_id: str) -> str:
    """How an export begins the names of a recording's episodes."""
    return recording_id[:12]


def group_episodes(table: "FileTable", times: list[Moment | None]) -> list[LoggedEpisode]:
    """Episodes in the order of their first rows. Where rows name none, each run of a person's goal is one."""
    blank = [""] * len(table)
    names, actions = table.columns.get("episode", blank), table.columns["action"]
    goals, trainable, outcomes, conditions = (
        table.columns.get(name, blank) for name in ("goal", "trainable", "outcome", "condition")
    )
    has_names = any(names)
    episodes: list[LoggedEpisode] = []
    latest: dict[tuple[str, str], int] = {}
    last_task: dict[str, int] = {}
    stop = 0
    keys = zip(table.columns["user"], names, goals, trainable, outcomes, conditions, strict=True)
    for (user, name, goal, may_train, outcome, condition), run in groupby(keys):
        start, stop = stop, stop + len(list(run))
        succeeded = outcome == "success" if outcome else None
        rows = actions[start:stop], times[start:stop]
        part = LoggedEpisode(user, name, goal or None, *rows, may_train != "false", succeeded, condition or None)
        at = latest.get((user, name))
        # A task that was marked in the middle of unlabelled rows parts them, unless they may be a timed case.
        if at is not None and not goal and at < last_task.get(user, 0) and not episodes[at].goal:
            at = at if times[start] and not EXPORTED_NAME.fullmatch(name) else None
        if at is not None:
            begun = episodes[at]
            if not (problem := _difference(begun, part)):
                begun.actions.extend(part.actions)
                begun.times.extend(part.times)
                if outcome or condition:
                    succeeded = succeeded if outcome else begun.succeeded
                    episodes[at] = begun._replace(succeeded=succeeded, condition=condition or begun.condition)
                continue
            # Goals may be filled in for just some rows of exported history.
            if name and not EXPORTED_NAME.fullmatch(name):
                raise table.error(start, problem)
        if has_names and goal and not name:
            raise table.error(start, 'the column "episode" is empty.')
        if max(len(goal), len(condition)) > MAX_NAME_LENGTH:
            what = "goal" if len(goal) > MAX_NAME_LENGTH else "condition"
            raise table.error(start, f"the {what} is longer than {MAX_NAME_LENGTH} characters.")
        if name:
            latest.pop((user, ""), None)
        latest[user, name] = len(episodes)
        if goal:
            last_task[user] = len(episodes)
        episodes.append(part)
    return episodes


def _difference(begun: LoggedEpisode, part: LoggedEpisode) -> str:
    """Why later rows cannot belong to an episode. Its outcome and condition may stand on any of its rows."""
    differing: Mapping[str, tuple[str | None, str | None]] = {
        "goal": (part.goal or "", begun.goal or ""),
        "outcome": (part.outcome, begun.outcome),
        "condition": (part.condition, begun.condition),
    }
    for what, (here, earlier) in differing.items():
        if here != earlier and None not in (here, earlier):
            return f'the episode "{part.name}" has the {what} "{here}" here, but "{earlier}" earlier.'
    if part.is_trainable != begun.is_trainable:
        return f'only some rows of the episode "{part.name}" are trainable.'
    return ""

"""The table of distinct actions, and which of their names may be read."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from db.schema import actions

LABEL = func.coalesce(actions.c.name, actions.c.token)
_TOKENS_PER_QUERY = 5000


class ActionRow(NamedTuple):
    token: str
    name: str | None
    app: str = ""
    is_content: bool = False
    family: str | None = None


def store_actions(connection: Connection, rows: Iterable[ActionRow]) -> dict[str, int]:
    """Add the actions that are new, complete those that are known, and give each token's number."""
    distinct = list(dict.fromkeys(rows))
    if not distinct:
        return {}
    # A name stays content only while every sighting says so; an import, which has no application, cannot tell.
    connection.exec_driver_sql(
        """INSERT INTO actions (token, name, app, is_content, family) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (token) DO UPDATE SET
            name = coalesce(name, excluded.name),
            family = coalesce(family, excluded.family),
            is_content = CASE WHEN excluded.app = '' THEN is_content WHEN app = '' THEN excluded.is_content
                ELSE is_content AND excluded.is_content END,
            app = max(app, excluded.app)""",
        [tuple(row) for row in distinct],
    )
    numbers: dict[str, int] = {}
    for start in range(0, len(distinct), _TOKENS_PER_QUERY):
        tokens = [row.token for row in distinct[start : start + _TOKENS_PER_QUERY]]
        found = connection.execute(select(actions.c.token, actions.c.number).where(actions.c.token.in_(tokens)))
        numbers.update((token, number) for token, number in found)
    return numbers


def read_labels(connection: Connection) -> dict[int, str]:
    return {number: label for number, label in connection.execute(select(actions.c.number, LABEL))}  # noqa: C416


def hide_unheld_names(connection: Connection) -> None:
    """Make content unreadable again unless an episode that may keep it readable holds it, or one of its family."""
    connection.exec_driver_sql(
        """WITH held AS (
            SELECT token, family FROM actions WHERE number IN (
                SELECT action FROM episodes CROSS JOIN events
                ON events.recording = episodes.recording AND sequence BETWEEN first AND last WHERE is_readable))
        UPDATE actions SET name = NULL
        WHERE is_content AND name IS NOT NULL
            AND token NOT IN (SELECT token FROM held UNION SELECT family FROM held WHERE family IS NOT NULL)"""
    )


def drop_unused_actions(connection: Connection) -> None:
    """Remove actions that no event refers to. It reads every event."""
    connection.exec_driver_sql(
        """WITH used AS (SELECT token, family FROM actions WHERE number IN (SELECT action FROM events))
        DELETE FROM actions
        WHERE token NOT IN (SELECT token FROM used UNION SELECT family FROM used WHERE family IS NOT NULL)"""
    )

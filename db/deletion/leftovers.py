"""Rows that nothing refers to any more."""

from sqlalchemy import Connection, delete, exists, select, update

from db.queries.actions import drop_unused_actions, hide_unheld_names
from db.queries.pictures import drop_unheld_pictures
from db.schema import IN_EPISODE, actions, episodes, events, goals, hints, manners, procedures, recordings, wordings


def drop_leftovers(connection: Connection) -> None:
    """Remove the batches, actions, readable names, clues, pictures, wordings, procedures and goals that have no use."""
    connection.execute(delete(recordings).where(recordings.c.person_id.is_(None)))
    drop_unused_actions(connection)
    hide_unheld_names(connection)
    drop_unheld_clues(connection)
    drop_unheld_pictures(connection)
    connection.execute(delete(wordings).where(wordings.c.token.not_in(select(actions.c.token))))
    connection.execute(delete(procedures).where(~exists().where(episodes.c.goal == procedures.c.goal)))
    unused = (~exists().where(table.c.goal == goals.c.number) for table in (episodes, hints, manners))
    connection.execute(delete(goals).where(*unused))


def drop_unfinished_batches(connection: Connection) -> None:
    """Remove what a failed or killed import or merge had staged. Needs the lock on long jobs."""
    if connection.scalar(select(exists().where(recordings.c.person_id.is_(None)))):
        drop_leftovers(connection)


def drop_unheld_clues(connection: Connection) -> None:
    """An episode's clues are keyed by its events' sequence numbers, and each goes with its event."""
    described = select(episodes.c.id, episodes.c.clues).where(episodes.c.clues.is_not(None))
    for episode, clues in connection.execute(described).all():
        held = set(map(str, connection.scalars(select(events.c.sequence).where(IN_EPISODE, episodes.c.id == episode))))
        if clues.keys() - held:
            kept = {sequence: clue for sequence, clue in clues.items() if sequence in held}
            connection.execute(update(episodes).where(episodes.c.id == episode).values(clues=kept or None))

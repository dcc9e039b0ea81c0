"""Each task's approved procedure, as a JSON document with the pictures that it names."""

import time
import uuid
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, delete, exists, insert, select, update

from db.deletion.erasure import erasing
from db.errors import StoreError
from db.schema import Source, episodes, goals, people, pictures, procedure_pictures, procedures, wordings
from db.store import Store

UNAPPROVED = "unapproved"
"""A stored document with only this key holds edits that were kept for later. Nothing but the review reads them."""
IS_APPROVED = procedures.c.document[UNAPPROVED].as_string().is_(None)
_IS_TAUGHT = (
    (pictures.c.recording == episodes.c.recording)
    & pictures.c.sequence.between(episodes.c.first, episodes.c.last)
    & (episodes.c.source == Source.TAUGHT)
)


def read_procedures(store: Store, shared_only: bool = False) -> dict[str, Any]:
    """By task. `shared_only` leaves out those made from the example of a person who did not agree to sharing."""
    query = select(goals.c.name, procedures.c.document).join_from(procedures, goals).join(people)
    with store.reading() as connection:
        rows = connection.execute(query.where(people.c.may_share) if shared_only else query)
        return {row.name: row.document for row in rows}


def read_procedure_picture(store: Store, name: str) -> bytes | None:
    with store.reading() as connection:
        png: bytes | None = connection.scalar(select(procedure_pictures.c.png).where(procedure_pictures.c.name == name))
    return png


def write_procedure(
    store: Store,
    task: str,
    person: str,
    document: Mapping[str, Any],
    pngs: Mapping[str, bytes],
    labels: Collection[str],
) -> None:
    """Replace the task's procedure. A first one belongs to `person`, from whose example it was made.

    Only `pngs` remain of the task's taught pictures, in the backups too. The wordings of `labels` are superseded.
    """
    goal = select(goals.c.number).where(goals.c.name == task).scalar_subquery()
    approved = select(procedure_pictures.c.name).join(procedures).where(procedures.c.goal == goal)
    taught = exists().where(_IS_TAUGHT, episodes.c.goal == goal)
    with store.reading() as connection:
        drops_pictures = set(connection.scalars(approved)) - pngs.keys() or connection.scalar(select(taught))

    def write(connection: Connection) -> None:
        owner = connection.scalar(delete(procedures).where(procedures.c.goal == goal).returning(procedures.c.person_id))
        owner = owner or connection.scalar(select(people.c.id).where(people.c.code == person))
        # The examples are learned as the procedure mends them, so to the model they have changed.
        touched = connection.execute(update(episodes).where(episodes.c.goal == goal).values(updated_at=time.time()))
        if not (owner and touched.rowcount):
            raise StoreError(f'There is no task called "{task}" any more.')
        identity = uuid.uuid4()
        row = {"id": identity, "goal": goal, "person_id": owner, "document": document, "updated_at": time.time()}
        connection.execute(insert(procedures).values(row))
        for name, png in pngs.items():
            connection.execute(insert(procedure_pictures).values(procedure=identity, name=name, png=png))
        tokens = list(map(store.key.token, labels))
        connection.execute(delete(wordings).where(wordings.c.goal == goal, wordings.c.token.in_(tokens)))
        drop_reviewed_pictures(connection)

    if drops_pictures:
        with erasing(store) as (connection, _):
            write(connection)
    else:
        with store.writing() as connection:
            write(connection)


def drop_reviewed_pictures(connection: Connection) -> None:
    """Of the examples that were taught before an approval, only the procedure's pictures may remain."""
    is_reviewed = (procedures.c.goal == episodes.c.goal) & (procedures.c.updated_at >= episodes.c.updated_at)
    connection.execute(delete(pictures).where(exists().where(_IS_TAUGHT, is_reviewed)))

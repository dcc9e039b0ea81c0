"""Single values that a store keeps about itself."""

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.sqlite import insert

from db.keys import ActionKey
from db.schema import facts

PURGE_DUE = "purge due"
"""Set while the bytes of something deleted may still be in the file or its backups."""
LAST_ERASURE = "erasure"
DAYS_SEEN = "days seen"
WITHHELD = "withheld from guides"


def read_fact(connection: Connection, name: str) -> str:
    return connection.scalar(select(facts.c.value).where(facts.c.name == name)) or ""


def write_fact(connection: Connection, name: str, value: str) -> None:
    connection.execute(insert(facts).prefix_with("OR REPLACE").values(name=name, value=value))


def delete_fact(connection: Connection, name: str) -> None:
    connection.execute(delete(facts).where(facts.c.name == name))


def read_key(connection: Connection) -> ActionKey:
    return ActionKey(bytes.fromhex(read_fact(connection, "key")))

"""What an author withheld from their guides. Only keyed hashes are kept, since they outlast what they stand for."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from db.facts import WITHHELD, read_fact, write_fact
from db.store import Store


def read_withheld(store: Store) -> dict[str, bool]:
    """By hash, whether it is withheld."""
    with store.reading() as connection:
        return dict(json.loads(read_fact(connection, WITHHELD) or "{}"))


@contextmanager
def changing_withheld(store: Store) -> Iterator[dict[str, bool]]:
    with store.writing() as connection:
        marks = json.loads(read_fact(connection, WITHHELD) or "{}")
        yield marks
        write_fact(connection, WITHHELD, json.dumps(marks))

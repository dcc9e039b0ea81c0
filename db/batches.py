"""Long writes that are atomic and yet never keep the recorder waiting.

Rows go in under recordings that have no person, which every query leaves out, in short transactions.
One last transaction gives those recordings their people.
"""

import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from db.connections import insert_rows
from db.deletion.erasure import purge_if_due
from db.deletion.leftovers import drop_unfinished_batches
from db.errors import StoreError
from db.facts import write_fact
from db.queries.actions import ActionRow, store_actions
from db.queries.goals import add_goal
from db.recovery.upkeep import keep_up
from db.store import LAST_BATCH, Store

ROWS_PER_TRANSACTION = 20_000
_CACHE_KIB = 64 * 1024  # New rows land all over the indexes of times and of UUIDs.

T = TypeVar("T")


class Batch:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add_recordings(self, recordings: Iterable[tuple[str, float, int]]) -> list[int]:
        """Hidden recordings, one for each (source, start, length), under new ids."""
        numbers: list[int] = []
        for chunk in _chunks(recordings):
            with self._store.writing() as connection:
                first = connection.exec_driver_sql("SELECT coalesce(max(number), 0) + 1 FROM recordings").scalar_one()
                rows = [(number, uuid.uuid4().hex, *each) for number, each in enumerate(chunk, first)]
                insert_rows(connection, "recordings (number, id, source, started_at, length)", rows)
            numbers += range(first, first + len(rows))
        return numbers

    def add_actions(self, rows: Iterable[ActionRow]) -> dict[str, int]:
        numbers: dict[str, int] = {}
        for chunk in _chunks(rows):
            with self._store.writing() as connection:
                numbers |= store_actions(connection, chunk)
        return numbers

    def add_goals(self, names: Iterable[str]) -> dict[str, int]:
        """A goal shows nowhere until it has a published example."""
        with self._store.writing() as connection:
            return {name: add_goal(connection, name) for name in sorted(names)}

    def add_rows(self, target: str, rows: Iterable[tuple[Any, ...]]) -> int:
        """`rows` are made between transactions, which is when a waiting recorder gets its turn."""
        count = 0
        for chunk in _chunks(rows):
            with self._store.writing() as connection:
                connection.exec_driver_sql(f"PRAGMA cache_size = -{_CACHE_KIB}")
                insert_rows(connection, target, chunk)
            count += len(chunk)
        self._store.close()  # Gives that cache back.
        return count


@contextmanager
def hidden_batch(store: Store) -> Iterator[Batch]:
    """If the block fails, whatever it staged is removed."""
    with store.backups.long_job():
        _clear(store)
        try:
            yield Batch(store)
        except BaseException:
            with suppress(StoreError):  # On a full disk the next batch does it.
                _clear(store)
            raise
        with store.writing() as connection:
            write_fact(connection, LAST_BATCH, str(time.time()))
        purge_if_due(store)
    keep_up(store, backs_up_now=True)


def _clear(store: Store) -> None:
    with store.writing() as connection:
        drop_unfinished_batches(connection)


def _chunks(rows: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, ROWS_PER_TRANSACTION)):
        yield chunk

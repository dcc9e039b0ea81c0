"""The guides that the person made of their own tasks, each with its latest edition."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from assistant.engine.guides.installed import Edition, guide_identity
from assistant.home import Home
from db.files import write_text
from db.queries.goals import goal_ids
from db.store import Store


class WrittenGuide(NamedTuple):
    edition: Edition
    place: str
    """Where it was saved."""
    tasks: list[str]
    left_out: list[str]
    """The tasks that there were and that it does not hold."""


class _Entry(NamedTuple):
    """Tasks are noted by id: one may be renamed, and a deleted one must leave no name behind."""

    edition: Edition
    quoted_path: str
    """A path need not be valid Unicode."""
    tasks: set[UUID]
    left_out: set[UUID]


_ENTRIES = TypeAdapter(list[_Entry])


def written_guides(home: Home, store: Store) -> list[WrittenGuide]:
    """The latest first. There are none for a store other than the home's own."""
    ids = goal_ids(store)

    def names(tasks: set[UUID]) -> list[str]:
        return sorted((name for name, each in ids.items() if each in tasks), key=str.casefold)

    return [
        WrittenGuide(entry.edition, unquote(entry.quoted_path), names(entry.tasks), names(entry.left_out))
        for entry in (_read(home) if _is_own(home, store) else ())
    ]


def left_out_of(written: Collection[WrittenGuide], store: Store, title: str) -> list[str]:
    """The tasks that the last edition under this title did not hold."""
    identity = guide_identity(store, title)
    return next((guide.left_out for guide in written if guide.edition.id == identity), [])


def note_written(home: Home, store: Store, edition: Edition, path: Path, tasks: Collection[str]) -> None:
    if _is_own(home, store):
        ids = goal_ids(store)
        held = {each for name, each in ids.items() if name in tasks}
        entry = _Entry(edition, quote(bytes(path.absolute())), held, set(ids.values()) - held)
        _write(home, [entry, *(other for other in _read(home) if other.edition.id != edition.id)])


def unlist_written(home: Home, identity: str) -> None:
    """Its file stays, and what was withheld from it stays withheld."""
    _write(home, [entry for entry in _read(home) if entry.edition.id != identity])


def _is_own(home: Home, store: Store) -> bool:
    return store.path == home.store.resolve()


def _read(home: Home) -> list[_Entry]:
    with suppress(FileNotFoundError, ValidationError):
        return _ENTRIES.validate_json(home.written_guides.read_bytes())
    return []


def _write(home: Home, entries: list[_Entry]) -> None:
    write_text(home.written_guides, _ENTRIES.dump_json(entries).decode())

"""Merging other stores into one: atomic, idempotent, and with the same data in whatever order they come."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from shutil import copyfile
from uuid import UUID

from sqlalchemy import select, update

from db.batches import Batch, hidden_batch
from db.connections import check_pages
from db.deletion.copies import CopyKind, add_copies
from db.deletion.forgetting import remove_people, set_aside_with
from db.deletion.leftovers import drop_leftovers, drop_unfinished_batches
from db.deletion.tombstones import add_marks, drop_buried, find_buried, read_marks
from db.errors import DamagedStoreError, StoreError
from db.facts import read_fact, write_fact
from db.keys import ActionKey
from db.merging.records import merge_people, merge_records
from db.merging.result import REMOVAL_WARNING, MergeResult
from db.merging.traces import Traces
from db.network import is_on_network
from db.queries.studies import study_digests, study_names
from db.recovery.backups import copy_store
from db.schema import people, recordings
from db.store import Store
from db.versions import read_version

__all__ = ["MergeResult", "RemovalNotAgreedError", "merge_stores"]


class RemovalNotAgreedError(StoreError):
    """The merge would remove people from this store, and has changed nothing."""

    def __init__(self, codes: Iterable[str]) -> None:
        super().__init__(
            f"{REMOVAL_WARNING}, because another store has forgotten them: {', '.join(sorted(codes))}."
            " Their data and the models trained on them would be deleted for good."
        )


class _Preview(Exception):
    """Unwinds a merge that was only to be described."""


def merge_stores(
    store: Store,
    others: Sequence[Path],
    preview: bool = False,
    adopt_key: bool = False,
    takes_studies: bool = True,
    may_remove: bool = False,
    study: str | None = None,
    mixes_studies: bool = False,
) -> MergeResult:
    """Add what `store` lacks. The other files are only read. A store that is new may `adopt_key` from them.

    Someone here whom another store has forgotten is removed if `may_remove`; if not, RemovalNotAgreedError names them.
    Unless it `mixes_studies`, all the stores must be of one study, which is `study` if that is given.
    """
    result = MergeResult(is_preview=preview)
    with suppress(_Preview), hidden_batch(store) as batch, ExitStack() as stack:
        scratch = stack.enter_context(store.backups.scratch())
        sources = [stack.enter_context(_snapshot(store, path, scratch / f"{n}.db")) for n, path in enumerate(others)]
        for path, source in zip(others, sources, strict=True):
            if not takes_studies and study_names(source):
                raise StoreError(
                    f"{path} holds a study, whose participants would be mixed with your own history."
                    " Name the store to merge into with --db."
                )
        if not mixes_studies:
            _check_one_study(store, dict(zip(others, sources, strict=True)), study)
        buried = _apply_tombstones(store, sources, result)
        if buried and not (may_remove or preview):
            raise RemovalNotAgreedError(buried.values())
        secrets = Counter(source.key.secret for source in sources)
        key = ActionKey(max(secrets, key=lambda secret: (secret == store.key.secret, secrets[secret], secret)))
        if adopt_key:
            with store.writing() as connection:
                write_fact(connection, "key", key.secret.hex())
            store.key = key
        if len(sources) > 1:
            # Gathered first, so that one transaction publishes them all.
            gathered = stack.enter_context(Store.open(scratch / "all.db", key=key))
            for source in sources:
                _merge(source, gathered, Batch(gathered), MergeResult(conflicts=result.conflicts), None)
            sources = [gathered]
        _merge(sources[0], store, batch, result, buried)
    if result.removed and not preview:
        result.forgotten.set_aside = set_aside_with(store.backups, result.removed)
    return result


def _check_one_study(store: Store, sources: Mapping[Path, Store], expected: str | None) -> None:
    """A study's machines share its key or, if they were not prepared, a version of its protocol."""
    known, keys = study_digests(store), {store.key.secret}
    known = known or ({expected: set()} if expected else {})
    for path, source in sources.items():
        theirs = study_digests(source)
        for name, digests in theirs.items() if known else ():
            is_namesake = known.get(name) and digests and known[name].isdisjoint(digests)
            if name not in known or (is_namesake and source.key.secret not in keys):
                other = f"another study that is also called “{name}”" if name in known else f"the study “{name}”"
                raise StoreError(
                    f"{path} holds {other}, not “{'” or “'.join(known)}”. Nothing was merged."
                    " To keep both in one store, add --other-study to “foretask merge”."
                )
        known |= {name: digests | known.get(name, set()) for name, digests in theirs.items()}
        keys.add(source.key.secret)


def _snapshot(store: Store, path: Path, copy: Path) -> Store:
    """A private copy, which may be migrated and trimmed, and whose people are marked as held by the original."""
    original = path.resolve()
    if not original.is_file():
        raise StoreError(f"There is no store at {path}.")
    if original.samefile(store.path):
        raise StoreError(f"{path} is the store being merged into.")
    is_set_aside = original in store.backups.set_aside_files()
    try:
        if is_set_aside:
            from db.recovery.restoring import rebuild  # It needs Alembic, which is slow to import and large.

            rebuild(original, copy, store.backups.newest_first(), store.key)
        else:
            # Without a log nobody has it open, and a plain copy works on a read-only disk, where SQLite cannot open it.
            may_be_open = is_on_network(original) or any(
                Path(f"{original}-{log}").exists() for log in ("wal", "journal")
            )
            (copy_store if may_be_open else copyfile)(original, copy)
        check_pages(copy)
        if read_version(copy, shown_as=path) == 0:
            raise DamagedStoreError
    except DamagedStoreError:
        raise StoreError(f"{path} is damaged or is not a Foretask store. Nothing was merged.") from None
    source = Store.open(copy)
    with source.writing() as connection:
        drop_unfinished_batches(connection)
        if not is_set_aside:
            place = f"{original} (from {read_fact(connection, 'machine') or 'an unnamed machine'})"
            add_copies(connection, CopyKind.MACHINE, place, connection.scalars(select(people.c.code)))
            connection.execute(update(recordings).values(is_merged=True))
        connection.execute(update(people).where(people.c.key_id.is_(None)).values(key_id=source.key.id))
    return source


def _apply_tombstones(store: Store, sources: Sequence[Store], result: MergeResult) -> dict[UUID, str]:
    """Take out of each snapshot whoever any of the stores has forgotten, and give those who must go from `store`."""
    marks: set[UUID] = set()
    for each in (store, *sources):
        with each.reading() as connection:
            marks |= read_marks(connection)
    keys = [each.key for each in (store, *sources)]
    left_out: dict[UUID, str] = {}
    for source in sources:
        with source.writing() as theirs:
            if found := drop_buried(theirs, marks, keys, arriving_at=store.key):
                drop_leftovers(theirs)
                left_out |= found
    with store.reading() as ours:
        buried = find_buried(ours, marks, keys)
    result.left_out, result.removed = sorted(left_out.values()), sorted(buried.values())
    return buried


def _merge(source: Store, store: Store, batch: Batch, result: MergeResult, buried: Mapping[UUID, str] | None) -> None:
    """`buried` is None where `store` only gathers the sources."""
    with source.reading() as theirs:
        traces = Traces(theirs, store, result)
        traces.stage(batch)
        with store.writing() as ours:
            merge_people(theirs, ours, result, reserves_forgotten_codes=buried is not None)
            traces.publish(ours)
            merge_records(theirs, ours, traces.tokens, result)
            add_marks(ours, read_marks(theirs))
            if result.is_preview:
                raise _Preview
            if buried:
                result.forgotten = remove_people(ours, buried, store.path.parent)

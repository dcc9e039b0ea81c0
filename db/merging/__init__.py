"""Merging other stores into one: atomic, idempotent, and with the same data in whatever order they come."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert

from db.backups import SCRATCH_PREFIX, copy_store
from db.batches import Batch, hidden_batch
from db.connections import check_pages
from db.deletion.copies import CopyKind, add_copies
from db.deletion.erasure import Erasure, drop_leftovers, drop_unfinished_batches
from db.deletion.forgetting import IS_BURIED
from db.errors import DamagedStoreError, StoreError
from db.keys import ActionKey
from db.merging.records import merge_people, merge_records
from db.merging.result import MergeResult
from db.merging.traces import Traces
from db.queries.studies import study_names
from db.schema import copies, people, tombstones
from db.store import Store, read_fact, read_version, write_fact

__all__ = ["MergeResult", "merge_stores"]


class _Preview(Exception):
    """Unwinds a merge that was only to be described."""


def merge_stores(
    store: Store, others: Sequence[Path], preview: bool = False, adopt_key: bool = False, takes_studies: bool = True
) -> MergeResult:
    """Add what `store` lacks. The other files are only read. A store that is new may `adopt_key` from them."""
    result = MergeResult(is_preview=preview)
    with suppress(_Preview), hidden_batch(store) as batch, ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=store.backups.folder)))
        sources = [stack.enter_context(_snapshot(store, path, scratch / f"{n}.db")) for n, path in enumerate(others)]
        for path, source in zip(others, sources, strict=True):
            if not takes_studies and study_names(source):
                raise StoreError(
                    f"{path} holds a study, whose participants would be mixed with your own history."
                    " Name the store to merge into with --db."
                )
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
                _merge(source, gathered, Batch(gathered), MergeResult(conflicts=result.conflicts))
            sources = [gathered]
        _merge(sources[0], store, batch, result)
    return result


def _snapshot(store: Store, path: Path, copy: Path) -> Store:
    """A private copy, which may be migrated and trimmed, and whose people are marked as held by the original."""
    original = path.resolve()
    if not original.is_file():
        raise StoreError(f"There is no store at {path}.")
    if original.samefile(store.path):
        raise StoreError(f"{path} is the store being merged into.")
    try:
        # Without a log nobody has it open, and a plain copy works on a read-only disk, where SQLite cannot open it.
        (copy_store if Path(f"{original}-wal").exists() else copyfile)(original, copy)
        check_pages(copy)
        if read_version(copy, shown_as=path) == 0:
            raise DamagedStoreError
    except DamagedStoreError:
        raise StoreError(f"{path} is damaged or is not a Foretask store. Nothing was merged.") from None
    source = Store.open(copy)
    with source.writing() as connection:
        drop_unfinished_batches(connection)
        place = f"{original} (from {read_fact(connection, 'machine') or 'an unnamed machine'})"
        add_copies(connection, CopyKind.MACHINE, place, connection.scalars(select(people.c.code)))
    return source


def _merge(source: Store, store: Store, batch: Batch, result: MergeResult) -> None:
    _leave_out_forgotten(source, store, result)
    with source.reading() as theirs:
        traces = Traces(theirs, store, result)
        traces.stage(batch)
        with store.writing() as ours:
            merge_people(theirs, ours, result)
            traces.publish(ours)
            merge_records(theirs, ours, traces.tokens, result)
            erasure = Erasure(set(ours.scalars(select(people.c.id).where(IS_BURIED))))
            result.forgotten_here = len(erasure.people)
            if result.is_preview:
                raise _Preview
            if erasure.people:
                erasure.note(ours)
                places = select(copies.c.place).where(copies.c.person_id.in_(erasure.people)).distinct()
                result.copies_left = sorted(ours.scalars(places))
                ours.execute(delete(people).where(IS_BURIED))
                result.retired_models = erasure.retired_models


def _leave_out_forgotten(source: Store, store: Store, result: MergeResult) -> None:
    with store.reading() as ours:
        stones = [dict(row) for row in ours.execute(select(tombstones)).mappings()]
    with source.writing() as theirs:
        if stones:
            theirs.execute(insert(tombstones).on_conflict_do_nothing(), stones)
        result.left_out = theirs.execute(delete(people).where(IS_BURIED)).rowcount
        if result.left_out:
            drop_leftovers(theirs)

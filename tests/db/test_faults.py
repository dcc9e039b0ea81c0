import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from db import batches
from db import store as store_module
from db.errors import DamagedStoreError, StoreError
from db.importing import import_file
from db.merging import merge_stores
from db.queries import goals, people
from db.queries.sequences import read_sequences
from db.store import Store
from db.upkeep import keep_up
from db.writer import Writer
from tests.db.helpers import click, learned, record

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses fork, signals and resource limits")


def run_fault(name, path):
    command = [sys.executable, "-m", "tests.db.faults", name, path]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)


def overwrite(path, offset, length=4096):
    with path.open("rb+") as file:
        file.seek(offset)
        file.write(b"\xa5" * length)


@posix_only
@pytest.mark.parametrize("fault", ["kills", "full_disk", "read_only_folder"])
def test_recording_survives(fault):
    with TemporaryDirectory() as folder:  # Not under pytest's folder, which only its owner may enter.
        finished = run_fault(fault, Path(folder) / "store.db")
    assert finished.returncode == 0, finished.stderr


@posix_only
def test_a_killed_import_shows_nothing_and_can_be_repeated(store, file):
    events = file("episode,user,goal,action\n1,u,g,a\n", "home/events.csv")
    assert run_fault("killed_import", store.path).returncode == -signal.SIGKILL
    assert learned(store) == goals.list_goals(store) == people.list_people(store) == []
    import_file(store, events)
    assert learned(store) == [("u", "g", ["a"])]


def test_import_merge_and_training_run_while_recording(store, new_store, file, monkeypatch):
    monkeypatch.setattr(batches, "ROWS_PER_TRANSACTION", 250)
    record(other := new_store("other"), "merged", ["m"] * 3000)
    events = file("user,action\n" + "imported,i\n" * 3000)
    is_done, sent, seen, problems = threading.Event(), [], set(), []

    def keep_recording():
        with Writer(Store.open(store.path), "me", on_problem=problems.append) as writer:
            while not is_done.wait(0.002) or not sent:
                sent.append(writer.add(click("r")))
                writer.flush()

    def keep_reading():
        while not is_done.wait(0.02):
            seen.update(len(each.labels) for each in read_sequences(store) if each.person != "me")

    threads = [threading.Thread(target=work) for work in (keep_recording, keep_reading)]
    for thread in threads:
        thread.start()
    try:
        import_file(store, events)
        merge_stores(store, [other.path])
    finally:
        is_done.set()
        for thread in threads:
            thread.join()
    assert {person: len(labels) for person, _, labels in learned(store)} == {
        "imported": 3000,
        "me": len(sent),
        "merged": 3000,
    }
    assert problems == [] and seen <= {3000}


def test_recording_goes_on_between_the_transactions_of_a_batch(store):
    with batches.hidden_batch(store) as batch, store.reading():
        batch.add_recordings([("import", 0, 0)])
        record(store, "me", ["a"])
        assert learned(store) == [("me", None, ["a"])]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: overwrite(path, 0),
        lambda path: overwrite(path, 8192, 40_000),
        lambda path: os.truncate(path, 9000),
        lambda path: os.truncate(path, 0),
    ],
    ids=["header", "pages", "cut short", "emptied"],
)
def test_a_damaged_store_is_set_aside_and_restored(store, damage):
    record(store, "me", ["backed up"])
    keep_up(store)
    store.close()
    damage(store.path)
    damaged = store.path.read_bytes()
    with Store.open(store.path) as restored:
        assert learned(restored) == [("me", None, ["backed up"])] and restored.key == store.key
    (kept,) = store.backups.folder.glob("set-aside-*.db")
    assert kept.read_bytes() == damaged and str(kept) in restored.notice


def test_backups_rotate_and_a_damaged_one_is_passed_over(store):
    for number in range(5):
        record(store, "me", [str(number)])
        store.backups.make()
    store.close()
    newest, *older = store.backups.newest_first()
    for path in (newest, store.path):
        overwrite(path, 0)
    with Store.open(store.path) as restored:
        assert len(older) == 2 and [labels for _, _, labels in learned(restored)] == [["0"], ["1"], ["2"], ["3"]]


def test_without_a_backup_an_empty_store_is_begun(store):
    store.close()
    overwrite(store.path, 0)
    with Store.open(store.path) as begun:
        assert learned(begun) == [] and "no backup" in begun.notice


def test_damage_deep_in_a_large_store_is_never_backed_up_and_is_mended_at_the_next_opening(store, monkeypatch):
    monkeypatch.setattr(store_module, "_CHECKED_AT_OPENING_BYTES", 0)
    record(store, "me", ["a"] * 2000)
    store.backups.make()
    store.close()
    overwrite(store.path, store.path.stat().st_size - 8192, 8192)
    with Store.open(store.path) as opened, pytest.raises(DamagedStoreError):
        opened.backups.make()
    with Store.open(store.path) as restored:
        assert learned(restored) == [("me", None, ["a"] * 2000)] and "restored" in restored.notice


def test_someone_elses_file_is_refused_untouched(file):
    path = file("episode,user,goal,action\n" * 50)
    before = path.read_bytes()
    with pytest.raises(StoreError, match="not a Foretask store"):
        Store.open(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@posix_only
def test_only_the_owner_can_read_a_stores_files(store):
    record(store, "me", ["a"])
    keep_up(store)
    assert {path.stat().st_mode & 0o077 for path in (store.path.parent, *store.path.parent.rglob("*"))} == {0}

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from db import batches, connections
from db import store as store_module
from db.deletion.erasure import erasing
from db.deletion.forgetting import remove_people
from db.errors import StoreError
from db.importing import import_file
from db.merging import merge_stores
from db.network import is_network_mount
from db.queries import goals, people
from db.queries.sequences import read_sequences
from db.recovery.upkeep import keep_up
from db.store import Store
from db.writer import Writer
from tests.db.helpers import click, files_holding, learned, record, wait_until

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses fork, signals and resource limits")


def run_fault(name, path):
    command = [sys.executable, "-m", "tests.db.faults", name, path]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)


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


@posix_only
def test_events_that_arrive_during_a_deletion_survive_a_kill(store):
    record(store, "me", ["before"])
    store.close()
    assert run_fault("killed_during_deletion", store.path).returncode == -signal.SIGKILL
    with Store.open(store.path) as reopened:
        assert learned(reopened) == [("me", None, ["before"]), ("me", None, ["one", "two"])]
        assert reopened.backups.waiting_files() == []


def test_events_that_waited_in_a_file_are_stored_once(store):
    with Writer(store, "me") as writer:
        with store.writing():
            writer.add(click("a"))
            wait_until(store.backups.waiting_files)
        store.take_in_waiting()
        writer.add(click("b"))
    assert learned(store) == [("me", None, ["a", "b"])] and not (writer.problem or store.backups.waiting_files())


def test_waiting_events_do_not_bring_a_forgotten_person_back(store):
    record(store, "ann-42", ["a"])
    with Writer(store, "ann-42") as writer, erasing(store) as (connection, _):
        writer.add(click("b"))
        wait_until(store.backups.waiting_files)
        remove_people(connection, [people.find_person(connection, "ann-42")], store.path.parent)
    assert files_holding(store, "ann-42") == []


def test_the_log_stays_short_without_automatic_checkpoints(store, monkeypatch):
    monkeypatch.setattr(connections, "_LOG_LIMIT_BYTES", 50_000)
    with store.reading():
        pass  # Keeps a connection open: closing the last one would empty the log.
    log = Path(f"{store.path}-wal")
    after_creating = log.stat().st_size
    for number in range(60):
        people.ensure_person(store, str(number))
    assert log.stat().st_size < after_creating + 100_000


@pytest.mark.parametrize(
    ("table", "remote"),
    [
        ("/dev/sda1 / ext4 rw 0 0\n//nas/lab /mnt/our\\040lab cifs rw 0 0\n", True),
        ("nas:/ / nfs4 rw 0 0\n/dev/sdb /mnt/our\\040lab ext4 rw 0 0\n", False),
        ("/dev/sda1 / ext4 rw 0 0\nme@nas: /mnt fuse.sshfs rw 0 0\n", True),
        ("/dev/sda1 / ext4 rw 0 0\n//nas/lab /mnt/our cifs rw 0 0\n", False),
        ("/dev/disk1 on / (apfs, local)\n//me@nas/lab on /mnt/our lab (smbfs, nodev)\n", True),
        ("/dev/disk1 on / (apfs, local)\n", False),
    ],
)
def test_a_network_folder_is_told_by_its_innermost_mount(table, remote):
    assert is_network_mount(Path("/mnt/our lab/study"), table) == remote


def test_a_store_has_no_shared_log_in_a_network_folder_and_gets_it_back_elsewhere(store, monkeypatch):
    record(store, "me", ["a"])
    store.close()
    for is_remote, mode in ((True, "delete"), (False, "wal")):
        monkeypatch.setattr(store_module, "is_on_network", lambda path, answer=is_remote: answer)
        with Store.open(store.path) as moved, moved.reading() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == mode
            assert learned(moved) == [("me", None, ["a"])]

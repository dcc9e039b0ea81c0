"""Faults that need a process of their own: python -m tests.db.faults NAME STORE. Each asserts its own outcome."""

import os
import random
import resource
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from db import importing
from db import writer as writer_module
from db.connections import check_pages
from db.deletion.erasure import erasing
from db.keys import ActionKey
from db.store import Store
from db.writer import Writer
from tests.db.helpers import click, learned, wait_until

NOBODY = 65534


def kills(path):
    """Kill a writer a hundred times as it commits without pause; whatever it had reported as stored must be there."""
    chance = random.Random(0)
    with Store.open(path) as store, Writer(store, "warm-up") as writer:
        writer.add(click("a"))
    promised = {}
    for number in range(100):
        reports, report = os.pipe()
        if not (child := os.fork()):
            try:
                write_for_ever(path, f"victim {number}", report)
            finally:
                os._exit(1)
        os.close(report)
        with os.fdopen(reports, "rb", buffering=0) as stream:
            assert stream.read(1), "the store could not be written after a kill"
            time.sleep(chance.random() * 0.01)
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            promised[f"victim {number}"] = 10 * (1 + len(stream.read()))
    check_pages(path)
    with Store.open(path) as store:
        stored = {person: labels for person, _, labels in learned(store)}
        assert not list(store.backups.folder.glob("set-aside-*"))
    for person, least in promised.items():
        assert len(stored[person]) in (least, least + 10)
        assert stored[person] == [str(step % 10) for step in range(len(stored[person]))]


def write_for_ever(path, person, report):
    writer = Writer(Store.open(path), person)
    while True:
        for step in range(10):
            writer.add(click(str(step)))
        writer.flush()
        assert not writer.problem
        os.write(report, b".")


@contextmanager
def no_room(store):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    yield "full"
    resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def no_permission(store):
    store.close()  # Permissions count only when a file is opened.
    store.path.parent.chmod(0o500)
    yield "cannot be written"
    store.path.parent.chmod(0o700)


def pauses_and_resumes(path, fault):
    writer_module.BATCH_SECONDS = writer_module.RETRY_SECONDS = 0.02
    problems = []
    with Store.open(path) as store, Writer(store, "me", on_problem=problems.append) as writer:
        writer.add(click("before"))
        writer.flush()
        with fault(store) as cause:
            writer.add(click("during"))
            wait_until(lambda: problems)
            assert "paused" in writer.problem and cause in writer.problem, writer.problem
        writer.add(click("after"))
        wait_until(lambda: problems[-1] == "")
        writer.flush()
        assert learned(store) == [("me", None, ["before", "during", "after"])]


def full_disk(path):
    pauses_and_resumes(path, no_room)


def read_only_folder(path):
    if os.geteuid() == 0:  # Root ignores permissions.
        with Store.open(path.with_name("imports.db")) as store, Writer(store, "me") as writer:
            writer.add(click("loads every module while they can still be read"))
        os.chown(path.parent, NOBODY, NOBODY)
        os.setuid(NOBODY)
    pauses_and_resumes(path, no_permission)


def killed_import(path):
    importing._publish = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    importing.import_file(Store.open(path), path.with_name("events.csv"))


def killed_during_deletion(path):
    store = Store.open(path)
    writer = Writer(store, "me")
    with erasing(store):
        for name in ("one", "two"):
            writer.add(click(name))
            wait_until(lambda: any(f'"{name}"' in file.read_text() for file in store.backups.waiting_files()))  # noqa: B023
        os.kill(os.getpid(), signal.SIGKILL)


def killed_migration(path):
    """After the tables have been altered and the old tombstones dropped."""
    ActionKey.mark = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    Store.open(path)


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))

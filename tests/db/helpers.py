"""Short ways to fill a store and to look into it."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from db.queries.sequences import read_sequences
from db.store import Store
from db.writer import NewEvent, Writer

NOON = 1_700_000_000.0
ROWS = "Mail: row *"


def click(name, at=NOON, app="Mail"):
    """A name in angle brackets is content."""
    is_content = name.startswith("<")
    return NewEvent(at, "click", app, name, is_content, ROWS if is_content else None)


def teach(writer, goal, names, at=NOON, **options):
    numbers = [writer.add(click(name, at + step)) for step, name in enumerate(names)]
    readable = [*(name for name in names if name.startswith("<")), ROWS]
    return writer.episode(goal, numbers[0], numbers[-1], readable=readable, **options)


def record(store, person, names, goal=None, at=NOON, source="passive"):
    """One whole recording: an example of `goal`, or else history. Gives the example's id, or the recording's."""
    with Writer(store, person, source) as writer:
        if goal:
            return teach(writer, goal, names, at)
        for step, name in enumerate(names):
            writer.add(click(name, at + step))
        return writer.recording


def learned(store):
    return [(each.person, each.goal, each.labels) for each in read_sequences(store)]


def learned_from(file):
    """What a backup holds, read from a copy."""
    with TemporaryDirectory() as folder, Store.open(shutil.copy(file, folder)) as copy:
        return learned(copy)


def refuse_to_delete(monkeypatch, locked):
    """As a read-only folder does, which root would ignore."""
    unlink = Path.unlink

    def guarded(path, missing_ok=False):
        if path == locked:
            raise PermissionError(13, "Permission denied", str(path))
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", guarded)


def zero_page(path, name, which=0):
    """Wipe a page of a closed store: the root of a table or index or, by its position, a page below that."""
    with closing(sqlite3.connect(path)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
    content = bytearray(path.read_bytes())
    start = 4096 * (page - 1)
    if which:
        assert content[start] in (2, 5), "the root has no pages below it"
        cell = start + int.from_bytes(content[start + 10 + 2 * which :][:2])
        start = 4096 * (int.from_bytes(content[cell : cell + 4]) - 1)
    content[start : start + 4096] = bytes(4096)
    path.write_bytes(content)


def files_holding(store, *texts):
    """The files in the store's folder whose bytes hold any of the texts.

    Another process reads them: closing a database file here would drop this process's locks on it.
    """
    program = (
        "import sys, pathlib\n"
        "for file in pathlib.Path(sys.argv[1]).rglob('*'):\n"
        "    if file.is_file() and any(text.encode() in file.read_bytes() for text in sys.argv[2:]):\n"
        "        print(file.name)"
    )
    command = [sys.executable, "-S", "-c", program, store.path.parent, *texts]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)

"""Short ways to fill a store and to look into it."""

import subprocess
import sys
import time

from db.queries.sequences import read_sequences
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


def files_holding(store, text):
    """The files in the store's folder whose bytes hold the text.

    Another process reads them: closing a database file here would drop this process's locks on it.
    """
    program = (
        "import sys, pathlib\n"
        "for file in pathlib.Path(sys.argv[1]).rglob('*'):\n"
        "    if file.is_file() and sys.argv[2].encode() in file.read_bytes(): print(file.name)"
    )
    command = [sys.executable, "-S", "-c", program, store.path.parent, text]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)

"""The store's size and speed, on simulated logs and on a simulated year of heavy use."""

import random
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from assistant.processes import own_command
from db.deletion.expiry import expire
from db.queries import activity, goals
from db.queries.actions import ActionRow, store_actions
from db.queries.sequences import read_sequences
from db.store import Store
from db.tabular.tables import write_table
from db.writer import NewEvent, Writer
from tests.benchmarks.figure import Figure

YEAR_OF_EVENTS = 5_000_000
DAYS = 250
START = 1_700_000_000
CONTROLS = 20_000


def run(data):
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield from recording(folder / "recorded.db")
        yield Figure("longest wait before an event is safe on disk", longest_wait(folder / "wait.db"), "s", "under 1")
        for rows in (100_000, 1_000_000):
            yield from commands(folder / str(rows), rows)
        yield from a_year(folder / "year.db")


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def foretask(*arguments):
    return seconds(subprocess.run, own_command(*map(str, arguments)), check=True, stdout=subprocess.DEVNULL)


def recording(path, count=100_000):
    """Half clicks, the rest typing and scrolling with numbers; a fifth of the names are content."""
    chance = random.Random(0)
    with Store.open(path) as store, Writer(store, "me") as writer:
        start = time.perf_counter()
        for number in range(count):
            control = int(chance.paretovariate(0.5)) % CONTROLS
            kind = chance.choice(["click", "click", "typing", "scroll"])
            numbers = {} if kind == "click" else {"count": chance.randrange(80), "seconds": chance.random() * 9}
            name, family = f"Writer: button Dialog > Control {control}", None if control % 5 else "Writer: button *"
            writer.add(NewEvent(START + number * 1.37, kind, "Writer", name, bool(family), family, numbers))
            if number % 10_000 == 0:
                writer.flush()
        writer.flush()
        yield Figure("recording", count / (time.perf_counter() - start), "events/s")
    yield Figure("a recorded event on disk", path.stat().st_size / count, "bytes", "under 100")


def longest_wait(path):
    with Store.open(path) as store, Writer(store, "me") as writer:

        def store_one(count):
            writer.add(NewEvent(time.time(), "click", "Writer", "Writer: button Save"))
            while len(activity.timeline(store).entries) < count:
                time.sleep(0.01)

        return max(seconds(store_one, count) for count in range(1, 11))


def commands(folder, rows):
    """Whole commands, start-up included: episodes of ten events, each with its own time."""
    chance = random.Random(0)
    log, store = folder / "events.csv", folder / "store.db"
    events = (
        [f"e{n // 10}", f"u{n // 500}", f"goal {n // 10 % 12}", f"action {chance.randrange(300)}", round(n * 1.37, 2)]
        for n in range(rows)
    )
    write_table(log, ["episode", "user", "goal", "action", "time"], events)
    target = "at least 100,000" if rows >= 1_000_000 else ""
    yield Figure(f"import, {rows:,} rows", rows / foretask("import", log, "--db", store), "rows/s", target)
    yield Figure(f"an imported event on disk, {rows:,} rows", store.stat().st_size / rows, "bytes", "under 100")
    yield Figure(f"export, {rows:,} rows", rows / foretask("export", "--out", folder / "out", "--db", store), "rows/s")
    yield Figure(f"merge, {rows:,} events", rows / foretask("merge", store, "--db", folder / "merged.db"), "rows/s")
    yield Figure(f"forget one person, {rows:,} events", foretask("forget", "u1", "--yes", "--db", store), "s")


def fill_year(path):
    """One recording a day with four examples and forty gaps. Events are made in SQL, which takes seconds."""
    per_day = YEAR_OF_EVENTS // DAYS
    with Store.open(path) as store:
        with store.writing() as connection:
            names = [f"App {number % 12}: button Control {number}" for number in range(CONTROLS)]
            store_actions(connection, (ActionRow(store.key.token(name), name, name.split(":")[0]) for name in names))
        for day in range(DAYS):
            morning = START + day * 86_400
            with Writer(store, "me") as writer:
                for gap in range(40):
                    writer.gap("idle", morning + gap * 600, morning + gap * 600 + 300)
                writer.flush()
                with store.writing() as connection:
                    connection.exec_driver_sql(
                        "WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n + 1 < ?) "
                        "INSERT INTO events "
                        "SELECT ?, n, n * 7919 % ? + 1, 'click', ? + n * 1.37, 60, NULL FROM counter",
                        (per_day, day + 1, CONTROLS, morning),
                    )
                for example in range(4):
                    writer.episode(f"Task {(day + example) % 40}", example * 1000, example * 1000 + 9)


def a_year(path):
    fill_year(path)
    middle = START + DAYS // 2 * 86_400 + 9000
    yield Figure(
        "5 million events: open the store", 1000 * seconds(lambda: Store.open(path).close()), "ms", "under 100"
    )
    with Store.open(path) as store:
        example = goals.list_examples(store, "Task 0")[0].id
        for name, query in {
            "list the tasks": lambda: goals.list_goals(store),
            "list a task's examples": lambda: goals.list_examples(store, "Task 1"),
            "an example's steps": lambda: goals.example_steps(store, example),
            "the newest page of the timeline": lambda: activity.timeline(store),
            "a page from half a year ago": lambda: activity.timeline(store, middle),
            "an hour of events": lambda: list(activity.read_events(store, middle, middle + 3600)),
            "list the applications": lambda: activity.list_apps(store),
            "find that nothing has expired": lambda: expire(store, 365, now=START + DAYS * 86_400),
        }.items():
            yield Figure(f"5 million events: {name}", 1000 * seconds(query), "ms", "under 100")
        yield Figure("5 million events: read everything for training", seconds(read_sequences, store), "s")
        yield Figure(
            "5 million events: delete an example, wiping its bytes", seconds(goals.delete_example, store, example), "s"
        )

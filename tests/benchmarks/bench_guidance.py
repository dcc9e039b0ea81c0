"""Hints in a real Writer, with scripted input: silence on unrelated work, and help that finishes each task."""

import random
import tempfile
import time

from db.queries.activity import read_events
from db.queries.hints import read_hints
from db.store import Store
from tests.benchmarks.figure import Figure
from tests.desktop.foretask import UNHURRIED, Foretask
from tests.desktop.x11 import Desktop

MENU, ITEM, BOX, BUTTON = "menu", "menu item", "check box", "button"
TASKS = {
    "Insert a table": [("Table", MENU), ("Insert Table", ITEM), ("Heading", BOX), ("Insert", BUTTON)],
    "Space a paragraph": [("Format", MENU), ("Paragraph", ITEM), ("Automatic", BOX), ("OK", BUTTON)],
    "Try a hidden section": [("Insert", MENU), ("Section", ITEM), ("Hide", BOX), ("Cancel", BUTTON)],
    "Number the lines": [("Tools", MENU), ("Line Numbering", ITEM), ("Show numbering", BOX), ("OK", BUTTON)],
    "Match the case": [("Edit", MENU), ("Find and Replace", ITEM), ("Match case", BOX), ("Close", BUTTON)],
}
OTHER_WORK = [
    *([(name, MENU), "Escape"] for name in ("File", "Edit", "View", "Insert", "Format", "Styles", "Table", "Tools")),
    *([(name, BUTTON)] for name in ("Bold", "Italic", "Strikethrough", "Superscript", "Center", "Left", "Justified")),
    *([key] for key in ("ctrl+b", "ctrl+i", "ctrl+u", "ctrl+c", "a", "Return")),
    [("Format", MENU), ("Character", ITEM), ("OK", BUTTON)],
    [("Format", MENU), ("Clear Direct Formatting", ITEM)],
    [("Tools", MENU), ("Word Count", ITEM), ("Close", BUTTON)],
    [("Insert", MENU), ("Bookmark", ITEM), ("Close", BUTTON)],
    [("Edit", MENU), ("Select All", ITEM), "End"],
]
UNRELATED_ACTIONS = 500


def run(data):
    for count in (1, 5):
        with tempfile.TemporaryDirectory() as home, Desktop() as desktop:
            desktop.env["FORETASK_HOME"] = home
            yield from _teach_then_work(desktop, dict(list(TASKS.items())[-count:]))


def _teach_then_work(desktop, tasks):
    desktop.start_writer()
    # With a cool-down, one false hint could hide the next.
    foretask = Foretask(desktop, apps=("Writer",), manners={"cool_down_seconds": 0})
    for name, steps in tasks.items():
        foretask.teach(name, *[lambda steps=steps: _do(desktop, steps, **UNHURRIED)] * 3, steps=len(steps))
    desktop.activate("LibreOffice Writer")
    with Store.open(foretask.home.store) as store:
        chance, began = random.Random(len(tasks)), time.time()
        while sum(1 for _ in read_events(store, start=began)) < UNRELATED_ACTIONS:
            _do(desktop, chance.choice(OTHER_WORK))
        time.sleep(1)
        title = f"{len(tasks)} taught:"
        yield Figure(f"{title} hints in {UNRELATED_ACTIONS} unrelated actions", len(read_hints(store)), "", "at most 1")
    for steps in tasks.values():
        _do(desktop, steps[:2], **UNHURRIED)
        for step in steps[2:]:
            foretask.wait_for_ring("Writer", *step)
            foretask.click_in_ring()
        foretask.wait_until_quiet()
        time.sleep(0.5)
    yield Figure(f"{title} recognised at the second action and finished by the ring", len(tasks), "tasks", "all")


def _do(desktop, steps, **manner):
    for step in steps:
        desktop.key(step) if isinstance(step, str) else desktop.click("Writer", *step, **manner)
    time.sleep(0.3)

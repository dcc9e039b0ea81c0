"""Three scripted participants take part in a study in Mousepad, on two machines' stores."""

import math
import signal
import time

import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.study.analysis.outcomes import find_participant
from assistant.study.analysis.results import read_results
from assistant.study.folder import Study
from db.queries.activity import read_events
from tests.assistant.study.pages import ReportPage
from tests.desktop.foretask import UNHURRIED
from trainer.runtime.model import Model

PROTOCOL = """
name = "Editing"
seed = 1
participants = 3
applications = ["mousepad"]

[consent]
text = "We test an editor."
contact = "The front desk."
retention = "One year."

[[attributes]]
name = "experience"
values = ["new", "seasoned"]

[[tasks]]
name = "Find"
prompt = "Look for a word."
start = ["mousepad", "--disable-server", "materials/note.txt"]
success = "Mousepad: menu item Search > Find"
shortest_path = ["Mousepad: menu Search", "Mousepad: menu item Search > Find"]

[[tasks]]
name = "Select"
prompt = "Select everything."
start = ["mousepad", "--disable-server", "materials/note.txt"]
success = "Mousepad: menu item Edit > Select All"
shortest_path = ["Mousepad: menu Edit", "Mousepad: menu item Edit > Select All"]
"""
FIND, SELECT = ("Search", "Find"), ("Edit", "Select All")
WINDOWS = "Foretask"


def foretask(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


class Participant:
    def __init__(self, desktop, bundle):
        self.desktop, self.bundle = desktop, bundle
        self.seconds = {}

    def press(self, *control):
        """Nothing records Foretask's own windows, so the pointer need not rest on them."""
        self.desktop.click(WINDOWS, *control, rest=0, hold=0)

    def sit_down(self):
        desktop = self.desktop
        self.process = desktop.foretask("study", "run", self.bundle)
        desktop.find(WINDOWS, "Click a button, menu or link in mousepad.", "label")
        self.press("Run the first now")
        self._editor_to_front()
        desktop.click("mousepad", "Help", "menu")
        desktop.find(WINDOWS, "Capture works.", "label")
        desktop.key("Escape")
        desktop.activate("^Editing$")

    def enrol(self):
        desktop = self.desktop
        self.press("Go to consent")
        self.press("My recordings may be used to train a model that guides other people")
        self.press("I agree to take part")
        desktop.find(WINDOWS, "About you", "label")
        desktop.key("Tab", "Down")
        self.press("Continue")

    def start(self):
        self.desktop.find(WINDOWS, "Start")
        self._editor_to_front()
        self._before_start = time.monotonic()
        self.press("Start")
        self.desktop.find(WINDOWS, "Done")
        self._after_start = time.monotonic()

    def succeed(self, task, *menus_and_item):
        self.start()
        *menus, item = menus_and_item
        for menu in menus:
            self.desktop.click("mousepad", menu, "menu", **UNHURRIED)
        at_least = time.monotonic() - self._after_start
        self.desktop.click("mousepad", item, "menu item", **UNHURRIED)
        self.desktop.find(WINDOWS, "That task is over", "label")
        self.seconds[task] = (at_least, time.monotonic() - self._before_start)

    def rate(self, title, *ratings):
        self.desktop.find(WINDOWS, title, "label")
        self.desktop.activate("^Editing$")
        self.desktop.key(*(key for rating in ratings for key in ("Tab", rating)))
        self.press("Continue")

    def leave(self, *sus):
        self.rate("A few last questions", *sus)
        self.press("Close", "button")
        assert self.process.wait(60) == 0, self.process.log()
        records = Study.open(self.bundle).records()
        self.code = records.people[records.participants[-1].person_id].code

    def _editor_to_front(self):
        self.desktop.find("mousepad", "File", "menu")
        self.desktop.activate("note.txt")


def stored_events(bundle):
    with Study.open(bundle).open_store() as store:
        return len(list(read_events(store)))


def test_a_study_from_its_protocol_to_its_report(desktop, tmp_path):
    folder = tmp_path / "study"
    (folder / "materials").mkdir(parents=True)
    (folder / "materials" / "note.txt").write_text("A note.")
    (folder / "protocol.toml").write_text(PROTOCOL)
    one, two = foretask("study", "prepare", folder, "--machines", 2).splitlines()
    direct, unlucky, leaver = (Participant(desktop, tmp_path / bundle) for bundle in (one, two, one))

    # The Latin square gives the first machine's two participants opposite orders.
    for person, tasks, sus in (
        (direct, [("Find", FIND, 7), ("Select", SELECT, 6)], (5, 1) * 5),
        (leaver, [("Select", SELECT, 1), ("Find", FIND, 1)], (1, 5) * 5),
    ):
        person.sit_down()
        person.enrol()
        for task, steps, rating in tasks:
            person.succeed(task, *steps)
            person.rate("That task is over", rating)
        person.leave(*sus)

    unlucky.sit_down()
    unlucky.enrol()
    unlucky.succeed("Select", "File", "File", *SELECT)
    unlucky.rate("That task is over", 4)
    unlucky.start()
    before = stored_events(unlucky.bundle)
    desktop.click("mousepad", "View", "menu")
    desktop.wait_until(lambda: stored_events(unlucky.bundle) > before)
    unlucky.process.send_signal(signal.SIGKILL)
    unlucky.process.wait()
    desktop.key("Escape", "ctrl+q")
    desktop.wait_until(lambda: not desktop.shows("mousepad", "File", "menu"))
    unlucky.sit_down()
    (person,) = Study.open(unlucky.bundle).records().people.values()
    unlucky.press(f"Resume with {person.code}")
    desktop.find(WINDOWS, "Look for a word.", "label")
    unlucky.start()
    unlucky.press("Give up")
    unlucky.rate("That task is over", 2)
    unlucky.leave(*[3] * 10)

    study = Study.open(folder)
    stores = [Study.open(tmp_path / bundle).store_path for bundle in (one, two)]
    foretask("merge", *stores, "--db", study.store_path)
    leaver_id = find_participant(study.records(), leaver.code).id
    assert leaver_id.hex.encode() in study.store_path.read_bytes()
    assert "machine 1" in foretask("forget", leaver.code, "--yes", "--db", study.store_path)
    foretask("merge", *stores, "--db", study.store_path)
    foretask("forget", leaver.code, "--yes", "--db", stores[0])
    foretask("train", "--db", study.store_path, "--out", folder / "guide.foretask")
    page = ReportPage((tmp_path / foretask("study", "report", folder).strip()).read_text(encoding="utf-8"))

    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert direct.code.encode() in kept
    # Every answer and trial is stored with its participant's id.
    assert leaver.code.encode() not in kept and leaver_id.hex.encode() not in kept
    with study.open_store() as store:
        results = read_results(store)
    assert {goal: tree.episodes for goal, tree in Model.load(folder / "guide.foretask").goals.items()} == {
        "Find": 1,
        "Select": 2,
    }
    assert [member.person.profile for member in results.members] == [{"experience": "new"}] * 2
    flow = dict(page.tables["Participants"][0])
    assert (flow["Enrolled"], flow["Withdrew; their data is erased"], flow["Analysed"]) == ("3", "1", "2")
    assert page.row("Participants", "Find: technical fault", table=1)["Count"] == "1"
    assert page.row("Success", "Find")["Success"] == "50% (9% to 91%)"
    assert page.row("Success", "Select")["Success"] == "100% (29% to 100%†)"
    assert page.row("Steps and lostness", "Find")["Mean lostness"] == "0.00"
    # One direct path, and one with 3 distinct of 4 steps against 2: (0 + sqrt(1/16 + 1/9)) / 2.
    assert page.row("Steps and lostness", "Select")["Mean lostness"].startswith("0.21 ")
    assert [page.row("Ratings", task)["Mean"][:3] for task in ("Find", "Select")] == ["4.5", "5.0"]
    assert page.row("Ratings", "SUS", table=1)["Mean"].startswith("75.0 ")
    assert "menu File" in page.text["Paths"]
    seconds = [attempt.seconds for attempt in results.measured["Select"]]
    for measured, person in zip(seconds, (direct, unlucky), strict=True):
        assert person.seconds["Select"][0] < measured < person.seconds["Select"][1]
    reported = float(page.row("Time", "Select")["Seconds"].split()[0])
    assert reported == pytest.approx(math.sqrt(math.prod(seconds)), abs=0.051)

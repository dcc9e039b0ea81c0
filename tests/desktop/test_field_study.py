"""A scripted participant goes from a field study's invitation to its report, in Mousepad."""

from assistant.study.folder import Study
from db.queries.activity import read_events
from db.store import Store
from tests.assistant.study.pages import ReportPage
from tests.desktop.foretask import APP, UNHURRIED, Foretask
from tests.desktop.test_study import foretask

PROTOCOL = """
version = 2
name = "Editing at home"
seed = 1
participants = 1
applications = ["mousepad"]
questionnaires = []
consent = { text = "We study an editor.", contact = "The front desk.", retention = "One year." }

[field]
days = 3
prompts = [{ name = "doing", kind = "goal", choices = ["Selecting"], after = "Mousepad: menu item Edit > Select All" }]
"""


def labels(path):
    with Store.open(path) as store:
        return [event.label for event in read_events(store)]


def test_a_field_study_from_its_invitation_to_its_report(desktop, tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "protocol.toml").write_text(PROTOCOL)
    invitation = foretask("study", "invite", folder).strip()
    (desktop.home / "note.txt").write_text("A note.")
    desktop.launch("mousepad", "--disable-server", "note.txt")
    desktop.find("mousepad", "File", "menu")

    tray = Foretask(desktop, "study", "join", invitation)
    tray.click("My recordings may be used to train a model that guides other people")
    tray.click("I agree to take part")
    tray.wait_for("Recording mousepad for the study")
    assert list(desktop.home.rglob("autostart/foretask.desktop"))
    desktop.end(tray.process)

    tray = Foretask(desktop)
    tray.choose("v")
    tray.wait_for("Recording mousepad for the study")
    desktop.activate("note.txt")
    desktop.click("mousepad", "Edit", "menu", **UNHURRIED)
    desktop.click("mousepad", "Select All", "menu item", **UNHURRIED)
    tray.click("Selecting")

    desktop.activate("^Editing at home$")
    tray.click("Refresh")
    desktop.find(APP, "Mousepad: Menu item “Select All” in Edit")
    tray.click("Save a package…")
    desktop.activate("^Save the package in")
    desktop.type(str(folder))
    desktop.key("Return")
    desktop.wait_until(lambda: list(folder.glob("*.foretask-package")), "the package")

    assert "Collected 1 package" in foretask("study", "collect", folder)
    collected = labels(Study.open(folder).store_path)
    assert collected == labels(tray.home.membership.with_name("store.db"))
    assert "Mousepad: menu item Edit > Select All" in collected and labels(tray.home.store) == []
    assert "1 of 1" in foretask("study", "status", folder)
    page = ReportPage((tmp_path / foretask("study", "report", folder).strip()).read_text(encoding="utf-8"))
    assert "Select All" in page.text["Tasks that people named"] and "Selecting" in page.text["Answers"]

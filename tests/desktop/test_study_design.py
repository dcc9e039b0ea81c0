"""A researcher builds an A/B study in the window, runs it, looks at the session and overrules an outcome."""

import pytest

from assistant.study.analysis.outcomes import outcome_of
from assistant.study.folder import Study
from assistant.study.session.timeline import read_pictures
from tests.desktop.foretask import APP, UNHURRIED, Foretask


class Researcher(Foretask):
    def press(self, name, role="button"):
        self.desktop.click(APP, name, role, rest=0, hold=0)

    def fill(self, name, text):
        self.press(name, "text")
        self.desktop.key("ctrl+a")
        self.desktop.type(text)

    def edit_note(self, word):
        """Select the whole note, type over it and save."""
        desktop = self.desktop
        desktop.click("mousepad", "Edit", "menu", **UNHURRIED)
        desktop.click("mousepad", "Select All", "menu item", **UNHURRIED)
        desktop.type(word)
        desktop.click("mousepad", "File", "menu", **UNHURRIED)
        desktop.click("mousepad", "Save", "menu item", **UNHURRIED)

    def note_to_front(self):
        self.desktop.find("mousepad", "File", "menu")
        self.desktop.activate("note.txt")


@pytest.mark.alone
def test_an_ab_study_is_built_run_and_overruled_in_the_window(desktop, tmp_path):
    folder = tmp_path / "study"
    for design, text in (("short", "Old."), ("long", "An older, longer note.")):
        (folder / design).mkdir(parents=True)
        (folder / design / "note.txt").write_text(text)
    me = Researcher(desktop, apps=["Writer"])
    me.choose("a")
    me.press("Studies", "list item")
    me.press("New study…")
    me.fill("Folder", str(folder))
    desktop.key("shift+Tab", "Home")
    me.press("Create")

    me.fill("Study name", "Two notes")
    me.fill("Applications", "Mousepad")
    me.press("Ask to keep a picture of the application at each step", "check box")
    me.press("Conditions", "page tab")
    me.press("Between subjects: one condition each", "combo box")
    desktop.key("Down", "Return")
    for name, materials in (("A", "short"), ("B", "long")):
        me.press("Add a condition")
        me.fill("Condition name", name)
        me.fill("Materials", materials)
    me.press("Questions", "page tab")
    for questionnaire in ("SEQ: how easy it was, after each task", "SUS: usability, in ten items"):
        me.press(questionnaire, "check box")
    me.press("Tasks", "page tab")
    me.fill("Prompt", "Make the note say only: new")
    me.fill("Starts with", "mousepad --disable-server materials/note.txt")
    me.press("Record it by doing it…")
    me.wait_for("Following your steps")
    me.note_to_front()
    me.edit_note("new")
    desktop.find(APP, "note.txt is as I left it", "combo box")
    me.press("Use this")
    desktop.wait_until(lambda: not desktop.shows("mousepad", "File", "menu"))
    me.press("Save")
    me.wait_for("Two notes")
    study = Study.open(folder)
    (task,) = study.protocol.tasks
    assert study.protocol.groups == {"all": ["A", "B"]}
    assert task.shortest_path[-1] == "Mousepad: menu item File > Save"
    assert (folder / task.success_file.same_as).read_text() == "new"

    me.press("Run the next participant")
    me.wait_for("Click a button, menu or link in Mousepad.")
    me.press("Run the first now")
    me.note_to_front()
    desktop.click("mousepad", "Help", "menu")
    me.wait_for("Capture works.")
    desktop.key("Escape")
    desktop.activate("^Two notes$")
    me.press("Go to consent")
    me.press("A picture of the application may be kept at each step", "check box")
    me.press("I agree to take part")
    for number, word in enumerate(("new", "New"), start=1):
        me.wait_for(f"Task {number} of 2")
        me.note_to_front()
        desktop.key("ctrl+alt+shift+s")
        desktop.find(APP, "Done", "button")
        me.edit_note(word)
    desktop.key("ctrl+alt+shift+m")
    me.fill("Note", "Typed a capital")
    me.press("Save")
    me.note_to_front()
    desktop.key("ctrl+alt+shift+d")
    me.wait_for("Thank you")
    me.press("Close")

    def trials():
        (own,) = study.records().trials.values()
        return own

    assert [(each.condition, outcome_of(each, task), len(each.pauses)) for each in trials()] == [
        ("A", "success", 0),
        ("B", "failure", 1),
    ]
    assert read_pictures(study, trials()[0]) and (folder / "long" / "note.txt").read_text().startswith("An older")
    me.wait_for("Recording")
    me.press("A, then B", None)
    me.press("See the session")
    me.press("Failure", None)
    me.press("Menu item File › Save", None)
    me.press("Change the outcome…")
    desktop.activate(r"^First task \(B\)$")
    desktop.key("Down", "Tab")
    desktop.type("A capital is right too")
    desktop.key("Return")
    me.wait_for("Overruled as success: A capital is right too")
    assert [outcome_of(each, task) for each in trials()] == ["success", "success"]

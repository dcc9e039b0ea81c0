import sys

import pytest
from PySide6.QtWidgets import QTabWidget

from assistant.capture.actions import Action
from assistant.capture.events import Event, EventKind, PageReached
from assistant.home import Home
from assistant.study.design.draft import ProtocolDraft
from assistant.study.folder import Study, write_example
from assistant.study.session.demonstration import Demonstration
from tests.assistant.study.lab import take_part, write_study
from tests.assistant.ui.views.test_access import check_screen


@pytest.fixture
def researcher(newcomer):
    def edit(path):
        newcomer.window.show_view("studies").open_study(path)
        newcomer.settle()
        newcomer.press("Edit the protocol")

    def tab(title):
        (tabs,) = newcomer.visible(QTabWidget)
        tabs.setCurrentIndex([tabs.tabText(index) for index in range(tabs.count())].index(title))
        newcomer.settle()

    newcomer.edit, newcomer.tab = edit, tab
    return newcomer


def test_a_mixed_design_is_built_and_the_files_comments_stay(researcher, tmp_path):
    before = Study.open(write_example(tmp_path / "study"))
    researcher.edit(before.path)
    check_screen(researcher)
    researcher.press("Ask to keep a picture of the application at each step")
    researcher.tab("Conditions")
    researcher.choose("Design", "Mixed: all conditions of one group")
    for name in ("A", "AB", "C", "D"):
        researcher.press("Add a condition")
        researcher.type("Condition name", name)
        researcher.type("Group", "first" if "A" in name else "second")
    researcher.type("Starts with", "chromium 'materials/a b.html'")
    check_screen(researcher)
    researcher.tab("Tasks")
    researcher.select("Tasks", 2)
    researcher.choose("Condition", "In A")
    researcher.choose("Condition", "In AB")
    researcher.press("An action")
    researcher.press("A file")
    researcher.type("Success action", "Practice Mail: button Reply")
    researcher.type("File to check", "materials/out.txt")
    check_screen(researcher)
    researcher.press("Move up")
    researcher.tab("Conditions")
    researcher.select("Conditions", 1)
    researcher.type("Condition name", "A")
    researcher.type("Condition name", "B")
    researcher.tab("About the person")
    researcher.select("Attributes", 1)
    researcher.choose("Answer", "A number")
    check_screen(researcher)
    researcher.tab("Questions")
    researcher.press("NASA-TLX: workload, in six items")
    researcher.press("Add a question")
    researcher.tab("Study")
    researcher.press("Save")
    assert "Question 1, text: this is required." in researcher.text
    researcher.type("Wording", 'Was it "fine"?')
    check_screen(researcher)
    researcher.press("Save")

    study = Study.open(before.path)
    protocol, task = study.protocol, study.protocol.tasks[1]
    assert protocol.groups == {"first": ["A", "B"], "second": ["C", "D"]} and protocol.consent.pictures
    assert protocol.condition("D").start == ("chromium", "materials/a b.html")
    assert (task.name, [each.condition for each in task.variants]) == ("Send the weekly report", ["B"])
    assert protocol.task(task.name, "B").success_file.path == "materials/out.txt"
    assert protocol.attributes[1].range == (0, 100) and protocol.questionnaires == ("SEQ", "SUS", "NASA-TLX")
    assert protocol.closing_items[-1].text == 'Was it "fine"?'
    assert {line for line in before.text.splitlines() if line.startswith("#")} <= set(study.text.splitlines())


def test_a_frozen_protocol_asks_for_the_amendment_and_keeps_its_format(researcher, tmp_path):
    take_part(study := write_study(tmp_path / "study", ("[[tasks]]", "[[Tasks]]"), ("prompt", "Prompt")))
    researcher.edit(study.path)
    for title in ("Conditions", "Tasks", "About the person", "Questions"):
        researcher.tab(title)
    researcher.press("Save")
    assert study.path.read_text(encoding="utf-8") == study.text
    researcher.edit(study.path)
    researcher.tab("Tasks")
    researcher.type("Prompt", "Keep the note.")
    researcher.press("Cancel")
    researcher.press("Cancel")
    researcher.press("Save")
    researcher.type("What changed, and why?", "It was misread.")
    researcher.press("Save the amendment")
    protocol = Study.open(study.path).protocol
    assert (protocol.version, protocol.amendments, protocol.tasks[0].prompt) == (
        1,
        ("It was misread.",),
        "Keep the note.",
    )


def test_lists_written_on_one_line_can_be_edited_too(tmp_path):
    path = write_example(tmp_path, "blank")
    text = path.read_text().partition("[[tasks]]")[0]
    path.write_text('tasks = [{ name = "a", prompt = "Go" }]\n' + text)
    draft = ProtocolDraft(Study.open(path))
    draft.add(("conditions",), {"name": "x"})
    draft.set(("tasks", draft.add(("tasks",), {"name": "b"}), "prompt"), "Stop")
    draft.set((*draft.variant(0, "x"), "prompt"), "Run")
    draft.save()
    assert [task.prompt for _, task in Study.open(path).protocol.procedures] == ["Run", "Stop"]


def test_a_demonstration_that_ends_on_a_page_proposes_that_page(tmp_path):
    demonstration = Demonstration(tmp_path, (), None)
    demonstration.observe(PageReached(0, "https://shop.test/", "Shop"))
    demonstration.observe(Event(1, EventKind.CLICK, Action.parse("shop.test: link Returns")))
    assert list(demonstration.rules()) == ["The last step is made"]
    demonstration.observe(PageReached(2, "https://shop.test/returns", "Returns"))
    keys = demonstration.finish(next(iter(demonstration.rules())))
    assert (keys["success"], keys["success_page"]) == (None, ["https://shop.test/returns"])


def test_a_demonstration_compares_only_files_whose_text_it_changed(tmp_path):
    (originals := tmp_path / "study" / "materials").mkdir(parents=True)
    for name in ("edited.txt", "spaced.txt", "same.txt"):
        (originals / name).write_text("a b")
    demonstration = Demonstration(originals.parent, [sys.executable, "-S", "-c", ""], None)
    (copy,) = Home.default().workspaces.glob("*/materials")
    for name, content in {"edited.txt": b"c", "spaced.txt": b"a  b", "out.pdf": b"%PDF\xff", ".~lock": b"x"}.items():
        (copy / name).write_bytes(content)
    assert list(demonstration.rules()) == ["edited.txt is as I left it", "out.pdf is saved"]
    check = demonstration.finish("edited.txt is as I left it")["success_file"]
    demonstration.close()
    assert (originals.parent / check["same_as"]).read_text() == "c" and not copy.exists()

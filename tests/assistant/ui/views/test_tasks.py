import random

from PySide6.QtWidgets import QListWidget

from assistant.engine.assistant import State
from assistant.engine.tasks import example_counts, renaming
from assistant.ui.background import awaited
from db.queries.goals import example_steps, list_examples, list_goals
from tests.assistant.engine.traces import TABLE
from tests.assistant.ui.views.samples import record
from trainer.runtime.episodes import Episode


def goals(person):
    return dict(list_goals(person.assistant.store))


def test_without_tasks_it_says_how_to_get_one(newcomer):
    assert "No tasks yet" in newcomer.text
    assert "records nothing until you have set it up" in newcomer.text


def test_a_task_shows_its_path_and_what_it_still_needs(person):
    assert person.rows("Tasks") == ["Export", "Table"]
    assert person.rows("Steps", 1)[:2] == ["Open the “File” menu", "Choose “Export as PDF”"]
    person.select("Tasks", 1)
    assert "Show it once more" in person.text


def test_all_that_the_tray_offers_is_in_the_window(person):
    assistant = person.assistant
    person.press("Walk me through")
    assert assistant.guidance.walkthrough.goal == "Export"
    person.press("Mute")
    assert assistant.guidance.coach.feedback.muted_goals == ["Export"]
    person.press("Unmute")
    assert assistant.guidance.coach.feedback.muted_goals == []
    person.press("Pause", "For an hour")
    assert assistant.state is State.PAUSED
    person.press("Resume")
    person.press("Teach a task…")
    person.type("Task name", "Print")
    person.press("Start")
    person.do("Writer: menu File", "Writer: menu item File > Print")
    assistant.teaching.finish()
    person.settle()
    assert person.rows("Tasks") == ["Export", "Print", "Table"]
    assert person.find("Quit").isEnabled()


def test_renaming_merging_and_deleting(person):
    person.press("More for this task", "Rename…")
    person.type("Rename this task", "Table")
    person.press("Rename")
    assert "already a task" in person.text
    person.press("OK")
    person.press("More for this task", "Rename…")
    person.type("Rename this task", "Write a PDF")
    person.press("Rename")
    assert person.assistant.library.goals == ["Table", "Write a PDF"]
    assert person.find("Tasks", QListWidget).currentItem().text() == "Write a PDF"
    person.press("More for this task", "Merge into another task…")
    person.press("Merge")
    assert goals(person) == {"Table": 5}
    person.press("More for this task", "Delete…")
    person.press("Cancel")
    assert goals(person) == {"Table": 5}
    person.press("More for this task", "Delete…")
    person.press("Delete")
    assert (goals(person), "No tasks yet" in person.text) == ({}, True)


def test_an_example_is_trimmed_and_another_removed(person):
    store = person.assistant.store
    person.select("Tasks", 1)
    person.go("tasks", "Examples")
    person.press("Look and trim…")
    assert not person.find("Trim").isEnabled()
    person.select("Steps to keep", 1, 4)
    person.press("Trim")
    assert person.rows("Examples", 3) == ["4", "5"]
    person.select("Examples", 1)
    person.press("Remove example")
    person.press("Remove")
    (left,) = list_examples(store, "Table")
    assert [step.label for step in example_steps(store, left.id)] == TABLE


def test_one_click_makes_a_discovered_routine_a_task(person):
    routine = ["Writer: menu Format", "Writer: menu item Format > Watermark", "Writer: button Watermark > OK"]
    chance = random.Random(0)
    history = [
        step for _ in range(12) for step in (*routine, *(f"Writer: button B{chance.randrange(90)}" for _ in "abcd"))
    ]
    record(person.assistant.store, [Episode("me", None, history)])
    person.press("Find my routines…")
    person.wait_until(lambda: "3 steps, done 12 times" in person.text)
    person.press("Make it a task")
    assert "It is a task now" in person.text
    person.press("Close")
    assert goals(person)["Watermark in Writer"] == 12
    assert "Watermark in Writer" in person.assistant.library.goals


def test_a_task_cannot_take_the_name_of_another_in_another_letter_case(person):
    problems = []
    for name in ("table", "EXPORT"):
        person.assistant.apply(renaming("Export", name), awaited(person.window, problems.append))
        person.settle()
    assert ["already" in problem for problem in problems] == [True, False]
    assert list(example_counts(person.assistant.store)) == ["EXPORT", "Table"]

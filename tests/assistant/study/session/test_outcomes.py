"""What makes a trial a success, what flags it, and correcting it afterwards."""

import sys
import time
import zipfile

import pytest
from typer.testing import CliRunner

from assistant.capture.events import Gap, GapReason, HotKey
from assistant.cli.main import app
from assistant.errors import UserError
from assistant.home import Home
from assistant.study.analysis.outcomes import outcome_of
from assistant.study.design.checking import check_study
from assistant.study.design.protocol import FileCheck, Task
from assistant.study.design.success import is_file_right, is_success_page, succeeds
from assistant.study.session.rescoring import rescore
from assistant.study.session.runner import SessionKey, Stage
from db.queries.sequences import read_sequences
from db.queries.studies import Ending, Flag
from tests.assistant.study.lab import DIRECT, EDIT, FILE, NOTE, OPEN, SAVE, session_at, take_part, write_study

RULE = 'success = "Editor: menu item File > Save"'
SITES = ('applications = ["Editor"]', 'applications = ["Editor", "Chromium"]\nsites = ["shop.test"]')
VERSION_2 = ("version = 1", "version = 2")
AMENDED = ("seed = 7", 'seed = 7\namendments = ["Mended the rule."]')
STAYS = f'start = [{sys.executable!r}, "-S", "-c", "import time; time.sleep(60)"]'


def trials(study, task="Save"):
    return [trial for own in study.records().trials.values() for trial in own if trial.task == task]


def outcomes(study):
    return [outcome_of(trial, study.protocol.task("Save")) for trial in trials(study)]


@pytest.mark.parametrize(
    ("wanted", "address", "is_reached"),
    [
        ("shop.test/help/returns", "https://www.shop.test:8080/Help/returns/?from=search#top", True),
        ("http://shop.test/help/", "https://shop.test/help/index.html", True),
        ("/returns.html", "file:///anywhere/materials/returns.html", True),
        ("/returns.html", "https://shop.test/no-returns.html", False),
        ("shop.test/help", "https://shop.test/help/returns", False),
        ("shop.test/help/*", "https://shop.test/help/returns", True),
        ("shop.test/item?id=3", "https://shop.test/item?ref=a&id=3", True),
        ("shop.test/item?id=3", "https://shop.test/item?id=30", False),
        ("shop.test/#/cart", "https://shop.test/#/cart", True),
        ("shop.test/#/cart", "https://shop.test/#/home", False),
        ("shop.test/café [1]", "https://shop.test/caf%C3%A9%20%5B1%5D", True),
        ("returns  & refunds", "https://shop.test/17", True),
        ("Returns", "https://shop.test/search?q=Returns", False),
    ],
)
def test_a_page_is_known_by_its_address_or_title(wanted, address, is_reached):
    task = Task(name="t", prompt="Go", success_page=wanted)
    assert is_success_page(task, address, "Returns & Refunds") == is_reached


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [("1,250.50", True), (" € 1250,5 ", True), ("NEW  york.", True), ("125050", False), ("York", False), (None, False)],
)
def test_an_answer_counts_however_it_is_written(answer, is_right):
    task = Task(name="t", prompt="Go", question="What?", success_answer=[1250.5, "New York"])
    assert succeeds(task, has_reached=False, file_is_right=False, answer=answer) == is_right


def test_an_office_document_is_checked_by_its_words(tmp_path):
    (tmp_path / "materials").mkdir()
    with zipfile.ZipFile(tmp_path / "materials" / "a.docx", "w") as document:
        document.writestr(
            "word/document.xml", "<d xmlns='w'><p><r><t>A col</t></r><r><t>our</t></r></p><p><t>B</t></p></d>"
        )
    right, wrong = (FileCheck(path="materials/a.docx", contains=text) for text in ("A colour\nB", "colourB"))
    assert is_file_right(right, tmp_path, tmp_path) and not is_file_right(wrong, tmp_path, tmp_path)


def test_a_file_decides_and_each_trial_gets_it_fresh(tmp_path):
    rule = f'{STAYS}\nsuccess_file = {{ path = "materials/note.txt", contains = "a red fox", lacks = "brown" }}'
    study = write_study(tmp_path / "study", (RULE, rule), ("seed = 7", "seed = 7\ncounterbalance = false"))
    (study.folder / "materials").mkdir()
    (study.folder / "materials" / "note.txt").write_text("a brown fox")
    for typed in ("a brown red, typed by Ann", "a red fox, typed by Bob"):
        with session_at(study) as booth:
            booth.enrol()
            (note,) = Home.default().workspaces.rglob("note.txt")
            assert note.read_text() == "a brown fox"
            booth.runner.start_task()
            booth.click(SAVE)
            note.write_text(typed)
            booth.wait(1)
            booth.runner.end_task(Ending.DONE)
            booth.wait(1)
            booth.finish()
    assert [(trial.ending, trial.succeeded) for trial in trials(study)] == [("done", False), (Ending.REACHED, True)]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"typed by" in path.read_bytes()]
    (study.folder / "materials" / "note.txt").write_text("a red fox")
    with pytest.raises(UserError, match="everyone would succeed"):
        check_study(study)


@pytest.mark.parametrize(("answer", "outcome"), [("30", "success"), ("14", "failure")])
def test_a_page_reached_any_way_counts_and_a_question_keeps_the_task_open(tmp_path, answer, outcome):
    rule = 'success_page = "shop.test/returns"\nquestion = "How many days?"\nsuccess_answer = 30'
    study = write_study(tmp_path, (RULE, rule), SITES)
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        booth.visit("https://shop.test/search?q=my+own+words", "Search")
        booth.visit("https://shop.test/returns", "Returns")
        booth.wait(5)
        booth.runner.write_answer(answer)
        booth.runner.end_task(Ending.DONE)
        booth.wait(1)
    (trial,) = trials(study)
    assert (outcomes(study), trial.seconds, trial.answer) == ([outcome], 7, answer)
    assert [page[1:] for page in trial.pages] == [["shop.test/search", "Search"], ["shop.test/returns", "Returns"]]


def test_a_page_is_reached_when_the_step_that_led_to_it_was_made(tmp_path):
    study = write_study(tmp_path, (RULE, 'success_page = "Returns"'), SITES)
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        booth.click("shop.test: link Our policy", after=59)
        booth.visit("https://shop.test/17", "Returns", after=0.9)
    assert [(trial.succeeded, trial.seconds) for trial in trials(study)] == [(True, 59)]


def test_the_clock_and_the_recording_stop_while_the_moderator_has_the_screen(tmp_path):
    study = write_study(tmp_path)
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        booth.click(FILE, after=2)
        booth.wait(1)
        booth.runner.take_screen()
        booth.click(SAVE, after=500)
        booth.runner.observe(Gap(GapReason.LOCK, booth.now - 100, booth.now - 10))
        booth.runner.return_screen()
        booth.click(SAVE, after=4, delay=0.25)
        assert booth.runner.stage is Stage.QUESTIONS
    (trial,) = trials(study)
    assert (outcomes(study), trial.seconds) == (["success"], 6.75)
    assert [end - start for start, end in trial.pauses] == [500]


def test_session_keys_are_heard_in_the_application_and_are_no_steps(tmp_path):
    pressed = []
    with session_at(study := write_study(tmp_path)) as booth:
        booth.enrol()
        booth.runner.key_pressed = pressed.append
        assert set(booth.policy.hot_keys) == set(SessionKey)
        booth.runner.observe(HotKey("Ctrl+Alt+Shift+S"))
        booth.click("Editor: shortcut Ctrl+Alt+Shift+S")
        booth.runner.start_task()
        booth.click("Editor: shortcut Alt+D")
        booth.click("Editor: shortcut Ctrl+Alt+Shift+D")
        assert len(booth.runner.trial.session.recorder.episode_steps) == 1
    assert (pressed, trials(study)[0].flags) == ([SessionKey.START], [])


def test_early_work_a_death_and_a_retry_are_flagged(tmp_path):
    script = "import os, time\\nwhile not os.path.exists('die'): time.sleep(0.01)\\nos._exit(3)"
    study = write_study(
        tmp_path / "study", ("time_limit = 60", f'start = [{sys.executable!r}, "-S", "-c", "{script}"]')
    )
    with session_at(study) as booth:
        booth.enrol()
        booth.click(FILE)
        booth.runner.start_task()
        (next(Home.default().workspaces.iterdir()) / "die").touch()
        deadline = time.monotonic() + 60
        while "has stopped" not in booth.runner.problem:
            assert time.monotonic() < deadline
            booth.wait(0.001)
        booth.runner.restart_task()
        booth.finish()
    assert [trial.flags for trial in trials(study)] == [[Flag.EARLY_WORK, Flag.APPLICATION_DIED], [Flag.RETRY]]
    assert outcomes(study) == ["technical fault", "success"]


def test_an_outcome_is_overruled_with_a_reason_and_training_follows(tmp_path):
    code = take_part(study := write_study(tmp_path))

    def mark(*options):
        return CliRunner().invoke(app, ["study", "mark", str(tmp_path), code, "--task", "save", "--as", *options])

    def learned():
        with study.open_store() as store:
            return "Save a note" in {each.goal for each in read_sequences(store)}

    assert mark("failure").exit_code != 0 and learned()
    assert mark("failure", "--reason", "Saved the wrong note").exit_code == 0
    assert (outcomes(study), trials(study)[0].succeeded, learned()) == (["failure"], True, False)
    mark("unmarked")
    assert (outcomes(study), learned()) == (["success"], True)


@pytest.mark.parametrize("hashed", [False, True])
def test_rescoring_follows_an_amendment_and_can_be_undone(tmp_path, hashed):
    base = [
        SITES,
        VERSION_2,
        ("seed = 7", "seed = 7\ncounterbalance = false"),
        *[("readable_content = true", "")] * hashed,
    ]
    study = write_study(tmp_path, *base)
    take_part(study)
    take_part(study, DIRECT | {"Save": [OPEN, NOTE, EDIT, Ending.DONE]})
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        booth.visit("https://shop.test/saved?x=1", "Saved", after=3)
        booth.wait(60)
        booth.wait(1)
        booth.finish()
    first = trials(study)
    assert outcomes(study) == ["success", "failure", "timed out"]
    wider = (RULE, f'success = ["{SAVE}", "{NOTE}"]\nsuccess_page = "shop.test/saved"')
    with pytest.raises(UserError, match="amendments"):
        rescore(write_study(tmp_path, *base, wider))
    amended = write_study(tmp_path, *base, wider, AMENDED)
    assert len(rescore(amended).changed) == 2 and rescore(amended).changed == []
    assert [(trial.succeeded, trial.seconds, bool(trial.first_score)) for trial in trials(study)] == [
        (True, 2, False),
        (True, 2, True),
        (True, 3, True),
    ]
    again = ("seed = 7", 'seed = 7\namendments = ["Mended the rule.", "Again."]')
    unknowable = write_study(tmp_path, *base, (RULE, 'success_file = { path = "materials/a" }'), again)
    assert len(rescore(unknowable).undecided) == 3 and outcomes(study) == ["success"] * 3
    rescore(write_study(tmp_path, *base, again))
    assert trials(study) == first

import os
import pickle
import signal
import sys
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QTreeWidget

from assistant import jobs
from assistant.engine.assistant import State
from assistant.engine.guides.installed import read_guide
from assistant.study import commands
from assistant.study.design.bundles import prepare
from assistant.study.folder import Study
from assistant.ui.instance import take_study_lock
from tests.assistant.study.field.deployment import SimulatedDesk, at, invited
from tests.assistant.study.lab import DIRECT, EDIT, SAVE, take_part, write_study
from tests.assistant.ui.views.test_access import check_screen
from tests.db.helpers import zero_page
from trainer.runtime.model import Model


def run_here(job):
    """Stands in for `Job.run`, to spare a process's start. What would cross the pipe must still be able to."""
    return pickle.loads(pickle.dumps(job.work))()


@pytest.fixture
def opened(monkeypatch):
    files = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: files.append(Path(url.toLocalFile())) or True)
    return files


def test_from_a_new_study_to_its_sheet_and_a_mistake(newcomer, tmp_path):
    newcomer.go("studies")
    assert "No study yet" in newcomer.text
    newcomer.press("New study…")
    newcomer.type("Folder", str(tmp_path / "mine"))
    newcomer.press("Create")
    assert "0 of 12 finished" in newcomer.text and "Draft" in newcomer.text
    newcomer.press("Protocol", "Check…")
    assert "Never stored" in newcomer.find("What the study stores").toPlainText()
    newcomer.press("Cancel")
    (tmp_path / "mine" / "protocol.toml").write_text('\nnmae = "x"')
    newcomer.go("tasks")
    newcomer.go("studies")
    assert "line 2: nmae: there is no such key here; did you mean “name”?" in newcomer.text


def test_prepare_merge_mark_export_report_and_withdraw(newcomer, tmp_path, monkeypatch, opened):
    monkeypatch.setattr(jobs.Job, "run", run_here)
    study = write_study(tmp_path / "study")
    newcomer.window.show_view("studies").open_study(study.path)
    newcomer.settle()
    newcomer.press("Machines", "Prepare bundles…")
    newcomer.press("Prepare")
    assert not newcomer.find("Run the next participant").isEnabled()
    bundle = Study.open(study.folder / "machines" / "machine-2")
    codes = [take_part(bundle), take_part(bundle)]
    newcomer.press("Machines", "Merge their stores…")
    assert isinstance(newcomer.front, QFileDialog)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(bundle.store_path)])
    newcomer.front.done(QFileDialog.DialogCode.Accepted)
    newcomer.settle()
    assert newcomer.rows("Participants") == codes and "2 of 8 finished" in newcomer.text
    lock = take_study_lock(newcomer.assistant.home)
    newcomer.go("tasks")
    newcomer.go("studies")
    assert not newcomer.visible(QTreeWidget)
    lock.unlock()
    newcomer.go("tasks")
    newcomer.go("studies")
    newcomer.select("Participants", 0)
    check_screen(newcomer)
    newcomer.press("See the session")
    check_screen(newcomer)
    newcomer.press("Change the outcome…")
    newcomer.choose("Counts as", "Assisted: I helped")
    newcomer.type("Reason", "Gave a clue")
    newcomer.press("Save")
    records = study.records()
    assert [trial.mark for trial in records.trials[records.participants[0].id]] == ["assisted", ""]
    newcomer.press("Close")
    newcomer.press("Exclude…")
    newcomer.type("Reason", "Works here")
    newcomer.press("Save")
    assert newcomer.rows("Participants", column=4) == ["excluded", "finished"]
    newcomer.press("Export…")
    newcomer.press("Export")
    newcomer.press("Open the report")
    assert opened == [study.folder / "export", study.folder / "report.html"]
    assert "Works here" in opened[1].read_text(encoding="utf-8")
    newcomer.press("Withdraw…")
    newcomer.press("Erase")
    assert newcomer.rows("Participants") == codes[1:] and "1 withdrew" in newcomer.text and not opened[1].exists()


def test_a_study_makes_a_model_and_a_guide_of_those_who_agreed(newcomer, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs.Job, "run", run_here)
    study = write_study(tmp_path / "study")
    take_part(study)
    take_part(study, DIRECT | {"Save": [EDIT, SAVE]}, may_share=False)
    take_part(study, DIRECT | {"Save": ["Editor: menu Help", SAVE]}, may_train=False)
    newcomer.window.show_view("studies").open_study(study.path)
    newcomer.settle()
    newcomer.press("Learn", "Train a model")
    assert str(study.folder / "study.foretask") in newcomer.text
    assert Model.load(study.folder / "study.foretask").goals["Save a note"].episodes == 2
    newcomer.press("Learn", "Make a guide…")
    newcomer.type("Title", "Notes")
    newcomer.press("Review the names")
    newcomer.front.save(tmp_path / "notes.foretask")
    newcomer.settle()
    assert read_guide(tmp_path / "notes.foretask").model.goals["Save a note"].episodes == 1


def test_the_trays_own_recording_stops_for_as_long_as_a_session_runs(person, tmp_path, monkeypatch):
    session = "import os, sys; print(os.getpid(), file=open(sys.argv[1], 'w'), flush=True); import time; time.sleep(99)"
    monkeypatch.setattr(jobs, "child_command", lambda *_: [sys.executable, "-c", session, tmp_path / "pid"])
    person.window.show_view("studies").open_study(write_study(tmp_path / "study").path)
    person.settle()
    person.press("Run the next participant")
    assert (person.assistant.state, person.assistant.capture.policy.apps) == (State.PAUSED, ())
    person.wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGTERM)
    person.wait_until(lambda: "It stopped unexpectedly" in person.text)
    assert person.assistant.state is State.RECORDING


def test_a_job_reads_the_protocol_as_it_is_now(tmp_path):
    study = write_study(tmp_path / "study")
    study.path.write_text(study.text + "# Saved a moment ago\n", encoding="utf-8")
    assert run_here(jobs.Job(partial(getattr, study, "text"))).endswith("ago\n")


def test_a_merge_that_would_remove_someone_says_who_and_asks(newcomer, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs.Job, "run", run_here)
    study = write_study(tmp_path / "study")
    bundle = Study.open(prepare(study, 1)[0])
    code = take_part(bundle)
    commands.merge(study, [bundle.store_path])
    commands.withdraw(bundle, code)
    newcomer.window.show_view("studies").open_study(study.path)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(bundle.store_path)])
    for answer, left in (("Cancel", 1), ("Merge and remove", 0)):
        newcomer.settle()
        newcomer.press("Machines", "Merge their stores…")
        newcomer.front.done(QFileDialog.DialogCode.Accepted)
        newcomer.settle()
        assert code in newcomer.front.accessibleDescription()
        newcomer.press(answer)
        assert len(study.records().participants) == left


def test_a_withdrawal_asks_before_it_deletes_a_damaged_file(tmp_path):
    code = take_part(study := write_study(tmp_path / "study"))
    zero_page(study.store_path, "study_trials")
    question = commands.withdraw(study, code)
    (kept,) = study.folder.rglob("set-aside-*.db")
    assert str(kept) in question.text and str(kept) in question.done_so_far
    question.command(study)
    assert not [path for path in study.folder.rglob("*") if path.is_file() and code.encode() in path.read_bytes()]


def test_a_session_takes_a_note_and_plays_to_its_end(newcomer, tmp_path):
    take_part(study := write_study(tmp_path / "study"), pace=0.2)
    newcomer.window.show_view("studies").open_study(study.path)
    newcomer.settle()
    newcomer.select("Participants", 0)
    newcomer.press("See the session")
    newcomer.select("Timeline", 1)
    newcomer.press("Add a note…")
    newcomer.type("Note", "<b>Sighs</b>")
    newcomer.choose("Tag", "Problem")
    newcomer.press("Add")
    assert newcomer.rows("Timeline", 2)[1:4] == ["Menu File", "Problem: <b>Sighs</b>", "Menu item File › Save"]
    newcomer.choose("Speed", "8×")
    newcomer.press("Play")
    newcomer.wait_until(lambda: "Pressed Done; counts as success" in newcomer.text)
    assert newcomer.rows("Timeline", 2)[0] == "Open"


def test_a_field_study_from_collecting_to_a_guide_and_a_withdrawal(newcomer, tmp_path, monkeypatch, opened):
    monkeypatch.setattr(jobs.Job, "run", run_here)
    study, invitations = invited(tmp_path / "study", 3)
    for number, path in enumerate(invitations):
        desk = SimulatedDesk(tmp_path / f"home-{number}", path, may_train=True, may_share=number > 0)
        for day in (1, 2):
            desk.work(at(day, 16), "Open", "Choose", "Write")
            desk.recording.answer("Export")
        desk.send(tmp_path / "post")
        desk.stop()
    newcomer.window.resize(width := 1060, 700)
    for place in (study.path, write_study(tmp_path / "lab").path, study.path):
        newcomer.window.show_view("studies").open_study(place)
        newcomer.settle()
    assert newcomer.window.width() == width

    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "post")])
    newcomer.press("Collect…")
    newcomer.front.done(QFileDialog.DialogCode.Accepted)
    newcomer.settle()
    newcomer.press("Learn", "Make a guide…")
    newcomer.type("Title", "Exporting")
    newcomer.press("Review the names")
    newcomer.front.save(tmp_path / "exporting.foretask")
    newcomer.settle()
    assert read_guide(tmp_path / "exporting.foretask").model.goals["Export"].episodes == 4
    while newcomer.front is not newcomer.window:
        newcomer.front.close()
    newcomer.press("Export…")
    assert opened == [study.folder / "export"]

    codes, roster = newcomer.rows("Participants"), newcomer.find("Participants")
    assert all(roster.columnWidth(at) >= roster.sizeHintForColumn(at) for at in range(roster.columnCount()))
    assert not newcomer.find("Withdraw…").isEnabled()
    newcomer.select("Participants", 1)
    newcomer.press("Withdraw…")
    assert f"Withdraw {codes[1]}?" in newcomer.text
    newcomer.press("Erase")
    assert newcomer.rows("Participants") == codes[::2] and f"{codes[1]} has withdrawn" in newcomer.text

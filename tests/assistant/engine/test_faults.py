"""Whatever fails on another thread is said, and the assistant can go on."""

import json
import zipfile

import pytest

from assistant.engine import assistant as assistant_module
from assistant.engine.assistant import State
from assistant.engine.hints.library import Library
from assistant.engine.learning import retraining
from assistant.errors import FAULT
from assistant.jobs import Job
from tests.assistant.engine.traces import EXPORT, TABLE
from trainer.fitting import fit
from trainer.runtime.episodes import Episode


def bug(*_):
    raise ZeroDivisionError


def without_stream(path):
    fit([Episode("me", "Export", EXPORT)] * 3, stream=False).save(path)


def cut_short(path):
    fit([Episode("me", "Export", EXPORT)] * 3).save(path)
    path.write_bytes(path.read_bytes()[:-200])


def newer(path):
    fit([Episode("me", "Export", EXPORT)] * 3).save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, json.dumps(json.loads(data) | {"version": 99}) if name.endswith(".json") else data)


@pytest.mark.parametrize("spoil", [without_stream, cut_short, newer])
def test_a_model_that_cannot_be_used_stops_neither_the_start_nor_the_others(desk, spoil):
    desk.teach("Table", *[TABLE] * 3)
    for path in (desk.home.guides / "other.foretask", desk.home.behaviour_model):
        spoil(path)
    for load in (desk.assistant.reload, desk.restart):
        load()
        desk.settle()
        (problem,) = desk.assistant.library.problems
        assert "other.foretask" in problem and desk.assistant.library.goals == ["Table"]
    spoil(desk.home.model)
    desk.restart()
    assert len(desk.assistant.library.problems) == 2 and desk.assistant.state is State.RECORDING


def test_a_fault_in_loading_is_shown_and_ends_the_loading(desk, monkeypatch):
    desk.teach("Table", TABLE)
    predictor = Library.predictor
    monkeypatch.setattr(Library, "predictor", lambda self, profile: bug() if self.models else predictor(self, profile))
    for load in (desk.assistant.reload, desk.restart):
        load()
        desk.settle()
        assert FAULT in desk.assistant.library.problems[0] and desk.assistant.state is State.RECORDING


@pytest.mark.parametrize("place", [(Job, "run"), (retraining, "list_goals")])
def test_a_fault_in_training_is_shown_and_ends_the_training(desk, monkeypatch, place):
    desk.teach("Table", TABLE)
    monkeypatch.setattr(*place, bug)
    desk.assistant.retrain()
    desk.settle(until=lambda: not desk.assistant.training.running)
    assert (desk.assistant.training.problem, desk.assistant.library.goals) == (FAULT, ["Table"])


@pytest.mark.parametrize(("broken", "state"), [("erase_home", State.RECORDING), ("UserSession", State.PROBLEM)])
def test_a_fault_in_erasing_is_shown_and_ends_the_erasing(desk, monkeypatch, broken, state):
    monkeypatch.setattr(assistant_module, broken, bug)
    problems = []
    desk.assistant.erase_everything(problems.append)
    desk.settle(until=lambda: problems)
    assert FAULT in problems[0] and desk.assistant.state is state

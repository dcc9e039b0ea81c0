"""A home and a guide that the first release wrote, from simulated work, with actions named as they are today."""

import gzip
import shutil
from pathlib import Path

import pytest

from assistant.capture.actions import Action
from assistant.capture.clues import Clues
from assistant.engine.guides.copying import copying
from assistant.engine.guides.installed import install_guide, read_guide
from assistant.engine.learning.corpus import load_corpus
from assistant.home import Home
from tests.assistant.engine.procedures.authoring import approve, review_of, walk
from tests.assistant.engine.traces import EXPORT, Desk, event

FIXTURES = Path(__file__).parents[1] / "fixtures" / "release-1"


def renamed(name, legacy):
    return event(name, legacy=Action.parse(legacy), clues=Clues())


TODAY = [
    *EXPORT[:2],
    renamed("Writer: set check box PDF Options > Tagged PDF = on", EXPORT[2]),
    renamed("Writer: set option PDF Options > Images = Lossless", EXPORT[3]),
    EXPORT[4],
]
PAY = [
    "Writer: button Invoices",
    "Writer: button Unpaid",
    renamed("Writer: row Invoices > Invoice 7", "Writer: row list > Invoice 7"),
    renamed("Writer: set check box Pay > Approved = on", "Writer: check box Pay > Approved"),
    "Writer: button Pay > Pay",
]


@pytest.fixture
def upgraded():
    home = Home.default().create()
    home.store.write_bytes(gzip.decompress((FIXTURES / "store.db.gz").read_bytes()))
    for file in (home.settings, home.model):
        shutil.copy(FIXTURES / file.name, file)
    desk = Desk(home)
    desk.assistant.training.cancel()
    yield desk
    desk.assistant.close()


def assert_both_tasks_are_hinted(desk):
    assert desk.do(*TODAY[:2], *TODAY[2:])[2:] == [*EXPORT[3:], None]
    assert desk.do(*PAY)[2:] == ["Writer: check box Pay > Approved", PAY[-1], None]
    desk.assistant.guidance.walk_through("Export")
    desk.do(*TODAY[:2])
    assert desk.look() == "Tick this, for screen readers"


def test_its_model_gives_hints(upgraded):
    assert_both_tasks_are_hinted(upgraded)


def test_its_examples_give_hints_when_trained_again(upgraded):
    upgraded.train()
    assert_both_tasks_are_hinted(upgraded)


def test_its_guide_gives_hints(desk):
    install_guide(desk.home, desk.assistant.store, read_guide(FIXTURES / "guide.foretask"))
    desk.restart()
    desk.assistant.training.cancel()
    assert_both_tasks_are_hinted(desk)


def test_its_examples_join_a_new_one_and_keep_their_words(upgraded):
    upgraded.teach("Export", TODAY)
    (way,) = upgraded.assistant.library.ways("Export", {})
    assert [step.text for step in way.steps[2:4]] == [
        "Tick this, for screen readers",
        "Select “Lossless” under “Images”",
    ]


def test_its_history_counts_under_the_names_of_a_new_task(upgraded):
    match_case = renamed("Writer: set check box Find > Match case = on", "Writer: check box Find > Match case")
    upgraded.teach("Count", ["Writer: button Find", match_case, "Writer: button Find > Count"])
    history = [label for each in load_corpus(upgraded.assistant.store) if each.goal is None for label in each.actions]
    assert history.count(match_case.action.canonical) == 30


def test_a_right_click_s_old_name_does_no_step_of_a_new_task(desk):
    select = event("Writer: row Groups > Editors", clues=Clues())
    desk.teach("Grant", *[[select, "Writer: button Save"]] * 3)
    desk.assistant.guidance.walk_through("Grant")
    desk.do(renamed("Writer: right-click row Groups > Editors", select.action.canonical))
    assert desk.look() == "Select “Editors”"


def test_its_wording_opens_in_the_review_and_survives_approval(upgraded):
    approve(upgraded, review_of(upgraded, "Export"))
    upgraded.train()
    assert_both_tasks_are_hinted(upgraded)


def test_a_task_of_its_guide_is_copied_with_its_wording(desk):
    install_guide(desk.home, desk.assistant.store, read_guide(FIXTURES / "guide.foretask"))
    desk.restart()
    assistant = desk.assistant
    assistant.training.cancel()
    copying(assistant.library, "Export", {}, assistant.settings.person, "Mine").change(assistant.store)
    desk.train()
    assert walk(desk, "Mine") == walk(desk, "Export")

import shutil
import time
from functools import partial

import pytest
from PySide6.QtCore import QObject

from assistant.engine.assistant import Assistant
from assistant.engine.learning.training import train_store
from assistant.home import Home
from assistant.ui.background import on_interface_thread
from assistant.ui.theme import apply_theme
from assistant.ui.views.main_window import MainWindow
from db.queries.goals import list_goals
from db.queries.people import define_attribute
from db.store import Store
from tests.assistant.engine.traces import EXPORT, TABLE, UNRELATED
from tests.assistant.ui.views.person import Person
from tests.assistant.ui.views.samples import ListingCapture, record
from trainer.runtime.episodes import Episode


class TrainingInProcess(Assistant):
    """Quicker than waiting for another process to start, which the assistant's own tests cover."""

    def retrain(self):
        self.flush()
        if list_goals(self.store):
            train_store(self.store, self.home.model, lambda *_: None)
        self.reload()


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp, dark=False)


@pytest.fixture
def start(qtbot, themed):
    """Gives a function that starts an assistant in a home and returns the person in front of its main window."""
    people, owner = [], QObject()

    def start_in(home, make_window=MainWindow, assistant_type=TrainingInProcess):
        assistant = assistant_type(home, ListingCapture(), on_interface_thread(owner, lambda call: call()))
        people.append(Person(qtbot, assistant, make_window(assistant)))
        return people[-1]

    yield start_in
    for person in people:
        person.leave()


@pytest.fixture(scope="session")
def taught_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("taught"))
    examples = [Episode("me", "Export", EXPORT)] * 3 + [Episode("me", "Table", [UNRELATED[0], *TABLE])] * 2
    with Store.open(home.store) as store:
        define_attribute(store, "experience", ("beginner", "expert"))
        record(store, [*examples, Episode("me", None, [*UNRELATED, "Chromium: button Reload"])], time.time() - 7200)
        train_store(store, home.model, lambda *_: None)
    return home


@pytest.fixture
def newcomer(start):
    return start(Home.default())


@pytest.fixture
def person_at(start, taught_home):
    """Gives a function that puts `person` in front of another kind of window."""
    home = Home.default()
    shutil.copytree(taught_home.folder, home.folder)
    home.settings.write_text('consented = true\napps = ["Writer"]\nperson = "me"\n')
    return partial(start, home)


@pytest.fixture
def person(person_at):
    """Has taught "Export" three times and "Table" twice, two hours ago."""
    return person_at(MainWindow)

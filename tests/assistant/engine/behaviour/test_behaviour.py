import subprocess
import sys

import pytest

from assistant.capture.events import Gap, GapReason
from assistant.engine.behaviour.band import behaviour_band
from assistant.engine.behaviour.live import LiveBehaviour
from assistant.engine.behaviour.training import export_frames, train_again, train_from_store
from assistant.errors import UserError
from db.deletion.events import delete_events
from db.deletion.model_files import is_outdated
from db.queries.people import set_consent
from db.store import Store
from tests.assistant.engine.behaviour.scripted_browsing import MANNERS, START, SimulatedBrowser, record_manners
from tests.trainer.behaviour.test_models import FORMATS
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.runtime.behaviour.model_file import load_model

QUICK = Options(BehaviourMethod.MLP)


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "store.db") as opened:
        record_manners(opened, "ann", seed=0)
        yield opened


@pytest.fixture
def model(store, tmp_path):
    train_from_store(store, tmp_path / "model", QUICK, 60, None)
    return tmp_path / "model"


def show(live, browser, steps):
    for event in browser.browse(steps):
        live.observe(event)
    live.tick(browser.now + 3)
    return live.current


def test_the_tray_follows_and_says_when_it_cannot_tell(model):
    live, browser = LiveBehaviour(model), SimulatedBrowser()
    assert show(live, browser, MANNERS["exploring"][:2]).text == "Behaviour: too little browsing to tell"
    reading = show(live, browser, MANNERS["exploring"][2:])
    assert (reading.text, reading.is_reading_closely) == ("Behaviour: probably exploring", True)
    wandering = show(live, browser, MANNERS["wandering"])
    assert wandering.is_wandering and not wandering.is_reading_closely
    live.tick(browser.now + 400)
    assert live.current.label is None


def test_a_gap_forgets_the_behaviour(model):
    live, browser = LiveBehaviour(model), SimulatedBrowser()
    assert show(live, browser, MANNERS["searching"]).label == "searching"
    live.observe(Gap(GapReason.LOCK, browser.now + 5, browser.now + 20))
    assert live.current.label is None


def test_a_model_stays_until_it_is_trained_again_and_goes_with_the_last_of_its_data(store, model):
    live, browser, before = LiveBehaviour(model), SimulatedBrowser(), model.read_bytes()
    delete_events(store, START, START + 100)
    assert is_outdated(store, model) and show(live, browser, MANNERS["searching"]).label == "searching"
    train_again(store, model)
    assert model.read_bytes() != before and not is_outdated(store, model) and load_model(model).method == "mlp"
    delete_events(store, START)
    train_again(store, model)
    assert show(live, browser, MANNERS["searching"]).text == "Behaviour: no model yet"


def test_an_unusable_model_is_said_so(store, tmp_path):
    (tmp_path / "damaged").write_text("x")
    assert "cannot be opened" in LiveBehaviour(tmp_path / "damaged").current.text
    assert "other features" in LiveBehaviour(FORMATS / "version-1-mc.foretask").current.text
    assert behaviour_band(store, tmp_path / "damaged", START, START + 9000) == []


def test_the_band_gives_each_stretch_once(store, model):
    band = behaviour_band(store, model, START, START + 9000)
    assert [stretch.label for stretch in band] == list(MANNERS)
    assert [stretch.start for stretch in band] == [START, *(stretch.end for stretch in band[:-1])]


def test_consent_is_obeyed(store, tmp_path):
    record_manners(store, "bob", seed=1, rounds=1)
    set_consent(store, "bob", may_train=False, may_share=False)
    assert export_frames(store, tmp_path / "frames.csv", 60, None)[1] == 1
    assert "bob" not in (tmp_path / "frames.csv").read_text()
    assert set(train_from_store(store, tmp_path / "model", QUICK, 60, None).users) == {"ann"}
    with pytest.raises(UserError, match="Nothing that may be learned from"):
        train_from_store(store, tmp_path / "model", QUICK, 60, "bob")


def test_tracking_live_needs_no_training_library():
    code = "import sys, assistant.engine.behaviour; sys.exit(any(m in sys.modules for m in ('scipy', 'sklearn')))"
    subprocess.run([sys.executable, "-c", code], check=True)

from assistant.engine.behaviour.training import train_from_store
from db.deletion.events import delete_events
from db.deletion.model_files import is_outdated
from tests.assistant.engine.behaviour.scripted_browsing import START, record_manners
from tests.assistant.engine.behaviour.test_behaviour import QUICK
from tests.assistant.engine.test_assistant import await_training


def test_the_tray_trains_its_outdated_behaviour_model_again(desk):
    store, model = desk.assistant.store, desk.home.behaviour_model
    record_manners(store, "ann", seed=0)
    train_from_store(store, model, QUICK, 60, None)
    delete_events(store, START, START + 100)
    desk.assistant.catch_up()
    assert is_outdated(store, model)
    await_training(desk)
    assert model.exists() and not is_outdated(store, model) and not desk.assistant.training.problem

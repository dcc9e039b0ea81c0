import time
from contextlib import closing

import pytest

from assistant.capture.events import Health, Policy
from assistant.engine.assistant import State
from assistant.engine.guides.drafts import draft_guide, export_guide
from assistant.engine.guides.installed import install_guide, read_guide
from assistant.engine.learning.corpus import load_corpus
from assistant.engine.learning.training import train_home
from assistant.engine.topics import Topic
from assistant.errors import UserError
from assistant.home import Home
from db.deletion import erasure
from db.deletion.forgetting import forget
from db.errors import StoreError
from db.exporting import export_store
from db.importing import import_log, read_log
from db.queries.activity import timeline
from db.queries.goals import delete_example, delete_goal, list_examples, list_goals, rename_goal
from db.queries.hints import StoredHint
from db.queries.people import list_people, profile_of
from db.store import Store
from tests.assistant.engine.traces import EXPORT, TABLE, UNRELATED, Desk, wait_until
from trainer.runtime.model import Model

SECRET_ROW = "Writer: row Recent > Divorce papers"


def stored(desk):
    desk.assistant.flush()
    return [entry for entry in timeline(desk.assistant.store).entries if not isinstance(entry, StoredHint)]


def all_bytes(desk):
    desk.assistant.flush()
    return b"".join(path.read_bytes() for path in desk.home.folder.rglob("*") if path.is_file())


def await_training(desk):
    desk.settle(until=lambda: not desk.assistant.training.running)


def test_nothing_is_recorded_before_consent(new_desk):
    new_desk.assistant.update_settings(apps=("Writer",))
    new_desk.do(*EXPORT)
    assert (new_desk.capture.policy, new_desk.assistant.state, stored(new_desk)) == (Policy(), State.OFF, [])


def test_a_timed_pause_outlasts_a_restart_and_leaves_a_gap(desk):
    desk.assistant.switch.pause(15)
    desk.restart()
    desk.do(*EXPORT)
    assert (desk.capture.policy, desk.assistant.state) == (Policy(), State.PAUSED)
    desk.wait(15 * 60)
    assert desk.assistant.state is State.RECORDING
    assert [gap.reason for gap in stored(desk)] == ["pause"]


def test_a_bad_setting_stops_recording_and_is_never_overwritten(desk):
    good = desk.home.settings.read_text()
    desk.home.settings.write_text(bad := good.replace("sites =", "sights ="))
    desk.do(*EXPORT)
    assert (desk.capture.policy, desk.assistant.state, stored(desk)) == (Policy(), State.PROBLEM, [])
    with pytest.raises(UserError, match="sights"):
        desk.assistant.switch.pause()
    assert desk.home.settings.read_text() == bad
    desk.home.settings.write_text(good)
    desk.wait(1)
    assert desk.assistant.state is State.RECORDING


def test_a_dead_listener_shows_in_the_state(desk):
    desk.report(Health(listening=False, problem="No display."))
    assert (desk.assistant.state, desk.assistant.problem) == (State.PROBLEM, "No display.")


def test_content_is_readable_only_in_an_example_that_was_kept(desk):
    desk.do(SECRET_ROW)
    desk.assistant.teaching.start("Open")
    desk.do(SECRET_ROW)
    desk.assistant.teaching.discard()
    assert b"Divorce" not in all_bytes(desk)
    desk.teach("Open", [SECRET_ROW])
    assert b"Divorce" in all_bytes(desk)


def test_an_empty_example_is_refused_and_teaching_goes_on(desk):
    desk.assistant.teaching.start("Export")
    desk.do("Writer: window")
    desk.wait(3600)
    with pytest.raises(UserError, match="No step"):
        desk.assistant.teaching.finish()
    assert desk.assistant.state is State.TEACHING


def test_teaching_trains_in_another_process_and_a_killed_one_leaves_the_old_model(desk):
    desk.teach("Table", TABLE)
    before = desk.home.model.read_bytes()
    desk.assistant.teaching.start("Export")
    desk.do(*EXPORT)
    desk.assistant.teaching.finish()
    desk.settle(until=lambda: desk.assistant.training.text != "Starting")
    desk.assistant.training._job.cancel()
    await_training(desk)
    assert "stopped" in desk.assistant.training.problem
    assert (desk.home.model.read_bytes(), desk.assistant.library.goals) == (before, ["Table"])
    desk.assistant.retrain()
    await_training(desk)
    assert (desk.assistant.training.problem, desk.assistant.library.goals) == ("", ["Export", "Table"])


def test_deleting_the_last_task_ends_its_hints(desk):
    desk.teach("Export", *[EXPORT] * 3)
    delete_goal(desk.assistant.store, "Export")
    desk.assistant.retrain()
    await_training(desk)
    assert not any(desk.do(*EXPORT))


def test_old_history_expires_and_the_model_that_used_it_is_trained_again(desk):
    desk.do("Writer: button Long ago")
    desk.teach("Export", *[EXPORT] * 3)
    desk.wait(100 * 24 * 3600)
    wait_until(lambda: desk.wait(0) or desk.assistant.training.running)
    await_training(desk)
    wait_until(lambda: len(stored(desk)) == 3 * len(EXPORT))
    assert "Writer: button Long ago" not in Model.load(desk.home.model).vocabulary
    assert any(desk.do(*EXPORT))


def test_a_damaged_model_is_reported_and_recording_goes_on(desk):
    desk.home.model.write_bytes(b"not a model")
    desk.restart()
    desk.do(EXPORT[0])
    assert len(desk.assistant.library.problems) == len(stored(desk)) == 1


def test_each_person_has_their_own_habits_and_profile(taught):
    taught.assistant.set_profile({"role": "finance"})
    taught.assistant.guidance.mute("Export")
    taught.assistant.update_settings(person="second")
    assert taught.assistant.profile == {}
    assert any(taught.do(*EXPORT))


def test_the_hint_key_is_heard_but_not_recorded(desk):
    heard = []
    desk.assistant.subscribe(Topic.HINT_KEY, lambda: heard.append(True))
    desk.do("Writer: shortcut Ctrl+Alt+H")
    assert (heard, stored(desk)) == ([True], [])


def test_erasing_everything_leaves_no_byte_and_no_consent(desk):
    desk.teach("Open the papers", [SECRET_ROW, *EXPORT])
    person, problems = desk.assistant.settings.person, []
    desk.assistant.erase_everything(problems.append)
    desk.settle(until=lambda: problems)
    assert (problems, desk.assistant.state, list_goals(desk.assistant.store)) == ([""], State.OFF, [])
    assert not [word for word in ("Divorce", "Tagged", "papers", person) if word.encode() in all_bytes(desk)]


def test_examples_that_were_never_learned_are_learned_at_the_next_start(desk):
    desk.teach("Table", TABLE)
    desk.restart()
    assert not desk.assistant.training.running
    desk.assistant.teaching.start("Export")
    desk.do(*EXPORT)
    desk.assistant.teaching.finish(repeat=True)
    desk.restart()
    assert desk.assistant.training.running


def test_history_from_short_sittings_adds_up_to_a_training(desk, monkeypatch):
    monkeypatch.setattr("assistant.engine.learning.retraining._EVENTS_BETWEEN_TRAININGS", 20)
    desk.now = time.time() - 60
    desk.teach("Table", TABLE)
    desk.now += 120
    for is_due in (False, True):
        desk.do(*UNRELATED)
        desk.restart()
        desk.wait(200)
        assert desk.assistant.training.running == is_due


def test_finish_after_finish_and_repeat_ends_teaching_and_another_letter_case_is_the_same_task(desk):
    desk.teach("Export", EXPORT)
    desk.assistant.teaching.start("export")
    desk.do(*EXPORT)
    desk.assistant.teaching.finish(repeat=True)
    desk.assistant.teaching.finish()
    desk.assistant.flush()
    assert (desk.assistant.state, list_goals(desk.assistant.store)) == (State.TRAINING, [("Export", 2)])


def test_no_command_waits_for_the_store_and_training_waits_for_the_example(desk):
    assistant = desk.assistant
    with assistant.store.writing():
        assistant.teaching.start("Export")
        desk.do(*EXPORT)
        assistant.set_profile({"role": "finance"})
        assistant.teaching.finish()
        assistant.guidance.mute("Export")
        assistant.reload()
        desk.settle()
        assert (assistant.problem, assistant.training._job._process) == ("", None)
    desk.settle(until=lambda: assistant.training.text != "Starting")
    assert list_goals(assistant.store) == [("Export", 1)]
    assert assistant.guidance.coach.feedback.muted_goals == ["Export"]
    assert assistant.profile == profile_of(assistant.store, assistant.settings.person) == {"role": "finance"}


def test_a_renamed_task_gives_no_hint_under_its_old_name(taught):
    taught.assistant.guidance.mute("Export")
    taught.assistant.flush()
    rename_goal(taught.assistant.store, "Export", "Publish")
    taught.assistant.reload()
    taught.settle()
    assert not any(taught.do(*EXPORT))
    assert taught.assistant.library.goals == ["Table"]


def test_the_name_of_a_task_goes_with_its_last_example(desk):
    desk.teach("Sue the landlord", EXPORT)
    desk.assistant.guidance.mute("Sue the landlord")
    desk.assistant.flush()
    delete_example(desk.assistant.store, list_examples(desk.assistant.store, "Sue the landlord")[0].id)
    assert b"landlord" not in all_bytes(desk)


def test_a_forgotten_person_is_not_brought_back_by_the_running_tray(desk):
    desk.do(*EXPORT)
    desk.restart()
    forget(desk.assistant.store, desk.assistant.settings.person)
    desk.do(*EXPORT)
    desk.assistant.flush()
    assert list_people(desk.assistant.store) == []


def test_a_settings_file_without_a_person_keeps_meaning_the_same_one(new_desk):
    new_desk.home.settings.write_text(typed := "# Mine\nconsented = true\n[manners]\nhourly_cap = 3\n")
    new_desk.restart()
    person = new_desk.assistant.settings.person
    new_desk.restart()
    assert new_desk.assistant.settings.person == person
    assert new_desk.home.settings.read_text().endswith(typed)


def test_one_suspension_does_not_end_another(desk):
    desk.assistant.switch.suspend()
    desk.assistant.switch.suspend()
    desk.assistant.switch.unsuspend()
    assert desk.capture.policy == Policy()
    desk.assistant.switch.unsuspend()
    assert desk.assistant.state is State.RECORDING


def test_erasing_on_a_full_disk_still_ends_consent_and_changes_the_key(desk, monkeypatch):
    def fail(path):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(erasure, "_rewrite", fail)
    problems = []
    desk.assistant.erase_everything(problems.append)
    desk.settle(until=lambda: problems)
    assert (problems, desk.assistant.state) == (["The disk is full."], State.OFF)
    with Store.open(desk.home.store) as again:
        assert again.key == desk.assistant.store.key


def test_any_row_is_still_any_row_after_export_and_import(desk, tmp_path):
    desk.teach("Pay", *([f"Writer: row List > Invoice {number}", "Writer: button Pay"] for number in range(3)))
    export_store(desk.assistant.store, tmp_path / "out")
    with Store.open(tmp_path / "other.db") as other:
        import_log(other, read_log(tmp_path / "out" / "events.csv"))
        assert {episode.actions[0] for episode in load_corpus(other)} == {"Writer: row List > *"}


def test_a_machine_with_guides_alone_learns_its_other_work(desk, tmp_path):
    desk.teach("Export", *[EXPORT] * 3)
    export_guide(desk.assistant.store, draft_guide(desk.assistant.store, ["Export"]), "Mine", (), tmp_path / "guide")
    other = Desk(Home(tmp_path / "other"))
    with closing(other.assistant) as assistant:
        assistant.update_settings(consented=True, apps=("Writer",), manners={"cool_down_seconds": 0, "hourly_cap": 99})
        look_alike = [*EXPORT[:2], "Writer: button Cancel", *UNRELATED[:5]]
        other.do(*look_alike * 25)
        install_guide(other.home, assistant.store, read_guide(tmp_path / "guide"))
        assistant.reload()
        other.settle()
        assert any(other.do(*look_alike))
        assistant.flush()
        assistant.catch_up()
        assert assistant.training.running
        assistant.training.cancel()
        train_home(assistant.store, other.home, lambda *_: None)
        other.wait(0)
        assert not any(other.do(*look_alike, *look_alike))
        assert other.do(*EXPORT)[3] == EXPORT[4]
        forget(assistant.store, assistant.settings.person)
        assert not other.home.background.exists()


@pytest.mark.parametrize("has_model", [False, True])
def test_imported_examples_are_learned_at_the_next_start(desk, tmp_path, has_model):
    if has_model:
        desk.teach("Table", TABLE)
    (tmp_path / "log.csv").write_text("episode,user,goal,action\n1,ann,Send,Compose\n1,ann,Send,Send\n")
    import_log(desk.assistant.store, read_log(tmp_path / "log.csv"))
    desk.restart()
    assert desk.assistant.training.running

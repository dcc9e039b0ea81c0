from PySide6.QtWidgets import QCheckBox

from assistant.capture.events import Policy
from assistant.settings import load_settings
from db.deletion.model_files import register_model
from db.queries.activity import timeline
from db.queries.people import list_attributes, list_people, profile_of
from tests.db.helpers import refuse_to_delete


def saved(person):
    return load_settings(person.assistant.home.settings)


def test_applications_and_sites_take_effect_at_once(person):
    person.go("settings")
    person.press("Chromium")
    person.type("Site to add", "shop.example")
    person.press("Add site")
    person.press("Writer")
    assert person.assistant.capture.policy == Policy(("Chromium",), ("shop.example",))


def test_a_file_edited_by_hand_is_followed_or_its_mistake_shown(person):
    person.go("settings", "Hints")
    settings = person.assistant.home.settings
    settings.write_text(settings.read_text() + "[manners]\nhourly_cap = 7\n")
    person.assistant.tick()
    person.settle()
    assert person.find("In any hour, help with at most").currentText() == "7 tasks"
    person.choose("Its hints return after a pause of", "10 seconds")
    assert (saved(person).manners.hourly_cap, saved(person).manners.hesitation_seconds) == (7, 10)
    settings.write_text("treshold = 0.8")
    person.assistant.tick()
    person.settle()
    assert "treshold" in person.text
    person.press("Give hints only when I pick a task")
    person.press("OK")
    assert not person.find("Give hints only when I pick a task").isChecked()
    assert settings.read_text() == "treshold = 0.8"


def test_attributes_are_edited_and_each_person_has_a_profile(person):
    store = person.assistant.store
    person.go("settings", "Profile")
    person.press("Attributes", "Add an attribute…")
    person.type("Name", "Experience")
    assert not person.find("Save").isEnabled()
    person.type("Name", "team")
    person.type("Values", " north\n\nsouth \n")
    person.press("Save")
    person.choose("Team", "south")
    person.press("Switch person", "To someone new…")
    person.type("New person", "guest")
    person.press("Switch")
    assert person.find("Team").currentText() == "Prefer not to say"
    assert (saved(person).person, profile_of(store, "me")) == ("guest", {"team": "south"})
    person.press("Attributes", "Remove “team”…")
    person.press("Remove")
    assert (list(list_attributes(store)), profile_of(store, "me")) == (["experience"], {})


def test_keeping_less_history_asks_first(person):
    person.go("settings", "Privacy")
    person.choose("Keep history for", "7 days")
    person.press("Cancel")
    assert (saved(person).keep_days, person.find("Keep history for").currentText()) == (90, "90 days")
    person.choose("Keep history for", "365 days")
    assert saved(person).keep_days == 365


def test_erasing_everything_empties_every_view(person):
    person.go("activity")
    person.go("settings", "Privacy")
    person.press("Erase everything…")
    person.press("Erase everything")
    person.wait_until(person.window.isEnabled)
    assert (timeline(person.assistant.store).entries, person.assistant.settings.consented) == ([], False)
    for view, emptiness in (("tasks", "No tasks yet"), ("activity", "No activity yet"), ("model", "No model yet")):
        person.go(view)
        assert emptiness in person.text


def test_erasing_everything_forgets_the_sites_that_were_listed(person):
    person.assistant.update_settings(sites=("clinic.example",))
    person.go("settings")
    person.go("settings", "Privacy")
    person.press("Erase everything…")
    person.press("Erase everything")
    person.wait_until(person.window.isEnabled)
    person.go("settings", "Recording")
    assert "clinic.example" not in [box.text() for box in person.visible(QCheckBox)]


def test_a_damaged_file_is_shown_and_deleted_only_when_asked(person):
    backups = person.assistant.store.backups
    (kept := backups.folder / "set-aside-store.db").write_text("damaged")
    person.go("settings", "Privacy")
    person.press("Delete the damaged files…")
    assert kept.exists()
    person.press("Delete")
    person.wait_until(lambda: "Damaged files" not in person.text)
    assert not kept.exists()


def test_erasing_everything_spares_saved_models_and_goes_on_past_a_locked_file(person, tmp_path, monkeypatch):
    home, store = person.assistant.home, person.assistant.store
    saved = [tmp_path / "saved.foretask", home.folder / "saved.foretask"]
    for path in saved:
        register_model(store, path, list_people(store), None, lambda out: out.write_text("weights"))
    refuse_to_delete(monkeypatch, home.settings)
    person.go("settings", "Privacy")
    person.press("Erase everything…")
    person.press("Erase everything")
    person.wait_until(person.window.isEnabled)
    assert str(home.settings) in person.front.accessibleDescription()
    assert all(path.exists() for path in saved) and not home.model.exists() and timeline(store).entries == []

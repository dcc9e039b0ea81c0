"""Every deletion removes the bytes: from the store, its log and its backups. Only forgetting deletes a model."""

import pytest
from sqlalchemy import update

from db.deletion import erasure, events
from db.deletion.forgetting import forget
from db.deletion.model_files import is_outdated, last_erasure, register_model
from db.errors import StoreError
from db.exporting import export_store
from db.importing import import_file
from db.merging import merge_stores
from db.queries import goals, people
from db.recovery.upkeep import keep_up
from db.schema import episodes
from db.store import Store
from db.writer import Writer
from tests.db.helpers import NOON, click, files_holding, learned, learned_from, record, refuse_to_delete


def model_of(store, *codes, name="model.foretask"):
    path = store.path.with_name(name)
    register_model(store, path, codes, None, lambda out: out.write_text(f"{name}, trained on {codes}"))
    return path


@pytest.mark.parametrize(
    "delete",
    [
        lambda store, example: goals.delete_example(store, example),
        lambda store, example: goals.delete_goal(store, "Reply"),
        lambda store, example: goals.trim_example(store, example, 0, 0),
        lambda store, example: events.delete_events(store, NOON + 1, NOON + 2),
        lambda store, example: events.delete_events(store, app="Mail"),
        lambda store, example: people.remove_attribute(store, "rank"),
    ],
    ids=["example", "goal", "trim", "time", "app", "attribute"],
)
def test_a_deletion_leaves_no_byte_and_outdates_models_without_deleting_them(store, delete, request):
    secret = "Brigadier" if "attribute" in request.node.name else "Salary"
    people.set_profile(store, "ann", {"rank": "Brigadier"})
    example = record(store, "ann", ["open", "<Salary review>"], goal="Reply")
    with store.writing() as connection:
        connection.execute(update(episodes).values(clues={"0": {"label": "open"}, "1": {"label": "Salary review"}}))
    people.ensure_person(store, "cy")
    model, others = model_of(store, "ann"), model_of(store, "cy", name="other.foretask")
    keep_up(store)
    assert "backup-000001.db" in files_holding(store, secret) and not is_outdated(store, model)
    delete(store, example)
    assert files_holding(store, secret) == []
    assert is_outdated(store, model) and others.exists() and not is_outdated(store, others)
    assert not is_outdated(store, model_of(store, "ann"))


def test_backups_are_purged_and_each_keeps_the_rest_of_its_own_day(store):
    record(store, "me", ["<Salary review>"], goal="Old name")
    for day in "abc":
        record(store, "me", [day], goal="Print")
        store.backups.make()
    dates = [backup.stat().st_mtime for backup in store.backups.newest_first()]
    goals.rename_goal(store, "Old name", "Reply")
    record(store, "me", ["d"], goal="Paper")
    goals.merge_goals(store, "Print", "Paper")
    goals.delete_goal(store, "Reply")
    assert files_holding(store, "Salary") == files_holding(store, "Old name") == []
    assert [backup.stat().st_mtime for backup in store.backups.newest_first()] == dates
    assert [learned_from(backup) for backup in store.backups.newest_first()] == [
        [("me", "Print", [day]) for day in days] for days in ("abc", "ab", "a")
    ]


def test_a_name_stays_readable_until_its_last_example_goes(store):
    record(store, "me", ["<Salary review>"])
    first, second = (record(store, "me", ["<Salary review>"], goal="Reply") for _ in range(2))
    goals.delete_example(store, first)
    assert learned(store) == [("me", None, ["<Salary review>"]), ("me", "Reply", ["<Salary review>"])]
    goals.delete_example(store, second)
    assert learned(store) == [("me", None, [store.key.token("<Salary review>")])]
    assert files_holding(store, "Salary") == files_holding(store, "Reply") == []


def test_deleting_a_stretch_cuts_the_run_and_spares_other_applications(store):
    with Writer(store, "me") as writer:
        for step, (name, app) in enumerate([("a", "Mail"), ("b", "Bank"), ("c", "Mail"), ("d", "Bank")]):
            writer.add(click(name, NOON + step, app))
    assert events.delete_events(store, NOON, NOON + 3, app="Bank") == 1
    assert learned(store) == [("me", None, ["a"]), ("me", None, ["c", "d"])]


def test_removing_an_attribute_removes_it_from_old_examples(store):
    people.define_attribute(store, "health", ["well"])
    people.set_profile(store, "me", {"health": "diabetic", "role": "clerk"})
    record(store, "me", ["a"], goal="Reply")
    people.set_profile(store, "me", {"role": "clerk"})
    people.remove_attribute(store, "health")
    assert files_holding(store, "diabetic") == []
    assert people.list_attributes(store) == {"role": ()}


def test_forgetting_one_of_many_lists_their_copies_and_keeps_them_out(store, new_store, file, tmp_path):
    codes = [f"person-{number:03}" for number in range(300)]
    events = file("user,goal,action\n" + "".join(f"{code},g,act-of-{code}\n" for code in codes))
    users = file("user,answer\n" + "".join(f"{code},answer-of-{code}\n" for code in codes), "users.csv")
    laptop = new_store("laptop")
    import_file(laptop, events, users)
    merge_stores(store, [laptop.path])
    export_store(store, tmp_path / "shared")
    theirs, others = model_of(store, *codes), model_of(store, codes[0], name="other.foretask")

    result = forget(store, "person-150")

    assert files_holding(store, "person-150") == []
    assert (result.events, result.deleted_models, others.exists()) == (1, [theirs], True)
    assert result.exports == [str(tmp_path / "shared")] and str(laptop.path) in result.machines[0]
    assert merge_stores(store, [laptop.path]).left_out == ["person-150"]
    assert files_holding(store, "person-150") == []
    assert "person-150" in str(import_file(store, events, users))
    assert len(learned(store)) == len(people.list_people(store)) == 299
    assert forget(store, "person-150").events == 0
    with pytest.raises(StoreError, match="nobody"):
        forget(store, "person-999")


def test_a_running_writer_does_not_bring_a_forgotten_person_back(store):
    with Writer(store, "ann-42") as writer:
        writer.add(click("a"))
        writer.flush()
        forget(store, "ann-42")
        writer.add(click("b"))
    assert "removed" in writer.problem and files_holding(store, "ann-42") == []


def test_a_deletion_cut_short_is_finished_by_the_next_upkeep(store, monkeypatch):
    record(store, "ann-42", ["a"])
    keep_up(store)
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "purge_if_due", lambda store: None)
        forget(store, "ann-42")
    assert files_holding(store, "ann-42")
    keep_up(store)
    assert files_holding(store, "ann-42") == []


def test_a_file_that_replaced_a_model_is_not_deleted(store):
    record(store, "ann", ["a"])
    model = model_of(store, "ann")
    model.write_text("another store's model")
    assert forget(store, "ann").deleted_models == [] and model.exists()


def test_a_model_overtaken_by_a_deletion_is_discarded(store, file):
    record(store, "ann", ["a"])
    mark = last_erasure(store)
    forget(store, "ann")
    model = file("the earlier model", "model.foretask")
    with pytest.raises(StoreError, match="Train again"):
        register_model(store, model, ["ann"], mark, lambda out: out.write_text("trained on ann"))
    assert model.read_text() == "the earlier model"


def test_forgetting_names_each_file_and_one_that_cannot_be_deleted_blocks_nothing(store, tmp_path, monkeypatch):
    record(store, "ann-42", ["a"])
    locked, loose = (model_of(store, "ann-42", name=name) for name in ("a.foretask", "b.foretask"))
    half_written = tmp_path / ".killed.foretask.x1.part"
    with pytest.raises(ZeroDivisionError):
        register_model(store, tmp_path / "killed.foretask", ["ann-42"], None, lambda _: half_written.touch() or 1 / 0)
    refuse_to_delete(monkeypatch, locked)
    result = forget(store, "ann-42")
    assert (set(result.deleted_models), result.undeletable) == ({half_written, loose}, [locked])
    assert all(str(file) in str(result) for file in (locked, loose, half_written))
    assert files_holding(store, "ann-42") == [locked.name] and not half_written.exists()


def test_erasing_everything_gives_a_new_key_and_a_usable_store(store, new_store):
    old = store.key
    record(store, "ann", ["Overdraft"])
    keep_up(store)
    store.backups.folder.joinpath("set-aside-store.db").write_text("Overdraft")
    saved = model_of(store, "ann", name="saved.foretask")
    erasure.erase_store(store)
    assert saved.exists() and files_holding(store, "Overdraft") == []
    record(store, "me", ["a"])
    assert old != store.key == new_store("home").key
    assert files_holding(store, old.secret.hex()) == [] and learned(store) == [("me", None, ["a"])]


def test_a_model_that_moved_with_its_store_is_still_retired(tmp_path):
    with Store.open(tmp_path / "before" / "store.db") as store:
        record(store, "me", ["a"])
        register_model(store, tmp_path / "before" / "model", ["me"], None, lambda path: path.write_text("weights"))
    moved = (tmp_path / "before").rename(tmp_path / "after")
    with Store.open(moved / "store.db") as store:
        assert forget(store, "me").deleted_models == [moved / "model"]

"""A damaged or missing store comes back with all that it and its backups still hold."""

import os
import shutil

import pytest

from db import store as store_module
from db.deletion.forgetting import forget
from db.errors import DamagedStoreError
from db.importing import import_file
from db.merging import merge_stores
from db.queries import goals
from db.store import Store
from db.writer import Writer
from tests.db.helpers import click, files_holding, learned, learned_from, record, zero_page


def overwrite(path, offset, length=4096):
    with path.open("rb+") as file:
        file.seek(offset)
        file.write(b"\xa5" * length)


def fill(store):
    """One person before the backup and one after it."""
    record(store, "ann-42", ["a", "b"], goal="Reply")
    store.backups.make()
    record(store, "bob-17", ["c"], goal="Print")
    whole = learned(store)
    store.close()
    return whole


@pytest.mark.parametrize("table", ["people", "recordings", "actions", "events", "episodes", "goals"])
def test_a_wiped_table_costs_at_most_what_was_not_backed_up(store, table):
    whole = fill(store)
    zero_page(store.path, table)
    with Store.open(store.path) as restored:
        assert learned(restored)[0] == whole[0] and "may be lost" in restored.notice


@pytest.mark.parametrize("name", ["sqlite_autoindex_people_1", "ix_events_time", "facts", "alembic_version"])
def test_a_wiped_index_key_or_format_number_costs_no_data(store, name):
    whole = fill(store)
    zero_page(store.path, name)
    with Store.open(store.path) as restored:
        assert learned(restored) == whole and restored.key == store.key
        assert name == "facts" or "Nothing was lost" in restored.notice


@pytest.mark.parametrize("has_backup", [False, True])
def test_a_wiped_first_page_costs_nothing(store, has_backup):
    whole = fill(store)
    if not has_backup:
        store.backups.newest_first()[0].unlink()
    overwrite(store.path, 0)
    with Store.open(store.path) as restored:
        assert learned(restored) == whole and restored.key == store.key


@pytest.mark.parametrize("table", ["events", "actions"])
def test_the_rows_on_both_sides_of_a_lost_page_are_salvaged(store, table):
    names = [f"action {number}" for number in range(2000)]
    record(store, "me", names)
    store.close()
    zero_page(store.path, table, which=3)
    with Store.open(store.path) as restored:
        before, after = (labels for _, _, labels in learned(restored))
    assert before == names[: len(before)] and after == names[-len(after) :] and len(before + after) > 1800


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: overwrite(path, 0, 400_000),
        lambda path: overwrite(path, 8192, 40_000),
        lambda path: os.truncate(path, 9000),
        lambda path: os.truncate(path, 0),
    ],
    ids=["all", "pages", "cut short", "emptied"],
)
def test_a_ruined_store_is_set_aside_as_it_is_and_the_backup_is_restored(store, damage):
    whole = fill(store)
    damage(store.path)
    damaged = store.path.read_bytes()
    with Store.open(store.path) as restored:
        assert learned(restored) == whole[:1] and restored.key == store.key
    (kept,) = store.backups.set_aside_files()
    assert kept.read_bytes() == damaged and str(kept) in restored.notice and " lost" in restored.notice


def test_a_missing_store_is_restored(store):
    whole = fill(store)
    store.path.unlink()
    with Store.open(store.path, create=False) as restored:
        assert learned(restored) == whole[:1] and "missing" in restored.notice and "is lost" in restored.notice
    assert store.backups.set_aside_files() == []


def test_backups_rotate_and_a_damaged_one_is_passed_over(store):
    for number in range(5):
        record(store, "me", [str(number)])
        store.backups.make()
    store.close()
    newest, *older = store.backups.newest_first()
    for path in (newest, store.path):
        overwrite(path, 0, 400_000)
    with Store.open(store.path) as restored:
        assert len(older) == 2 and [labels for _, _, labels in learned(restored)] == [["0"], ["1"], ["2"], ["3"]]


def test_with_nothing_to_read_and_no_backup_an_empty_store_is_begun(store):
    store.close()
    overwrite(store.path, 0, 400_000)
    with Store.open(store.path) as begun:
        assert learned(begun) == [] and "no backup" in begun.notice


def test_damage_deep_in_a_large_store_is_never_backed_up_and_is_mended_at_the_next_opening(store, monkeypatch):
    monkeypatch.setattr(store_module, "_CHECKED_AT_OPENING_BYTES", 0)
    record(store, "me", ["a"] * 2000)
    store.backups.make()
    store.close()
    zero_page(store.path, "events", which=2)
    with Store.open(store.path) as opened, pytest.raises(DamagedStoreError):
        opened.backups.make()
    with Store.open(store.path) as restored:
        assert learned(restored) == [("me", None, ["a"] * 2000)] and "restored" in restored.notice


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot move an open file")
def test_a_running_recorder_follows_a_repair_by_another_process(store):
    fill(store)
    zero_page(store.path, "ix_hints_time")
    with Writer(store, "cy") as writer:
        writer.add(click("before"))
        writer.flush()
        with Store.open(store.path) as repaired:
            writer.add(click("after"))
            writer.flush()
            assert repaired.notice and learned(repaired)[-1] == ("cy", None, ["before", "after"])


def test_a_file_that_was_salvaged_whole_goes_with_the_next_deletion(store):
    whole = fill(store)
    zero_page(store.path, "ix_events_time")
    with Store.open(store.path) as restored:
        assert forget(restored, "ann-42").set_aside == [] and learned(restored) == whole[1:]
        assert files_holding(restored, "ann-42") == restored.backups.set_aside_files() == []


def test_a_file_that_may_hold_more_is_named_and_goes_only_when_asked(store):
    fill(store)
    zero_page(store.path, "actions")
    with Store.open(store.path) as restored:
        (kept,) = restored.backups.set_aside_files()
        goals.delete_goal(restored, "Reply")
        assert str(kept) in str(forget(restored, "ann-42")) and files_holding(restored, "ann-42") == [kept.name]
        assert restored.backups.delete_set_aside() == [kept] and files_holding(restored, "ann-42") == []


def test_a_backup_that_holds_more_than_a_store_put_back_by_hand_is_kept_and_can_be_merged(store):
    whole = fill(store)
    record(store, "gone-99", ["d"])
    store.backups.make()
    store.close()
    shutil.copy(store.backups.newest_first()[-1], store.path)
    with Store.open(store.path) as older:
        forget(older, "ann-42")
        (kept,) = older.backups.set_aside_files()
        assert learned_from(kept)[0] == whole[1] and files_holding(older, "ann-42") == []
        merge_stores(older, [kept])
        forget(older, "gone-99")
        assert learned(older) == whole[1:] and older.backups.set_aside_files() == files_holding(older, "gone-99") == []


def test_a_damaged_file_that_an_earlier_version_set_aside_can_be_merged(store):
    whole = fill(store)
    zero_page(store.path, "ix_events_time")
    kept = store.backups.set_aside(store.path)
    with Store.open(store.path) as restored:
        assert merge_stores(restored, [kept]).people == 1 and learned(restored) == whole


def test_merging_again_brings_back_merged_events_that_were_lost(store, new_store):
    record(machine := new_store("machine"), "ann", [str(number) for number in range(1000)])
    merge_stores(store, [machine.path])
    store.close()
    store.backups.newest_first()[0].unlink()
    zero_page(store.path, "events", which=2)
    with Store.open(store.path) as restored:
        assert learned(restored) != learned(machine)
        merge_stores(restored, [machine.path])
        assert learned(restored) == learned(machine)


def test_each_import_of_a_day_is_in_a_backup(store, tmp_path):
    for goal in ("Reply", "Print"):
        (tmp_path / f"{goal}.csv").write_text(f"user,goal,action\n{goal}er,{goal},a\n{goal}er,{goal},b\n")
        import_file(store, tmp_path / f"{goal}.csv")
    store.close()
    store.path.unlink()
    with Store.open(store.path) as restored:
        assert {goal.name for goal in goals.list_goals(restored)} == {"Reply", "Print"}

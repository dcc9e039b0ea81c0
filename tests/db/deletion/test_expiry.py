"""History expires by its real age, and nothing else does."""

import time

import pytest

from db.deletion.expiry import expire
from db.deletion.model_files import is_outdated, last_erasure
from db.importing import import_file
from db.merging import merge_stores
from db.writer import Writer
from tests.db.deletion.test_erasure import model_of
from tests.db.helpers import NOON, click, files_holding, learned, record, teach

DAY = 86_400


@pytest.fixture
def use(store, monkeypatch):
    """Start on a day by the clock, do one action named after it, and expire. Gives the days that are left."""

    def start(day, keep_days=30):
        monkeypatch.setattr(time, "time", lambda: NOON + day * DAY)
        record(store, "me", [str(day)], at=time.time())
        expire(store, keep_days)
        return sorted({int(labels[0]) for _, _, labels in learned(store)})

    return start


def test_only_history_that_was_recorded_here_expires(store, new_store, file):
    with Writer(store, "me") as writer:
        writer.add(click("ancient history"))
        teach(writer, "Reply", ["example"])
        writer.add(click("recent", NOON + 35 * DAY))
    with Writer(store, "participant", "study") as writer:
        teach(writer, "Reply", ["trial"], source="study")
    import_file(store, file("user,action,time\nu,imported,2001-01-01\n"))
    record(colleague := new_store("colleague"), "zoe", ["merged"])
    merge_stores(store, [colleague.path])
    record(store, "zoe", ["ancient and at this desk"])
    assert expire(store, 30, now=NOON + 40 * DAY) == 2
    assert [labels for _, _, labels in learned(store)] == [["example"], ["recent"], ["trial"], ["imported"], ["merged"]]
    assert files_holding(store, "ancient") == [] and expire(store, 30, now=NOON + 40 * DAY) == 0


def test_expiry_keeps_models_backups_and_a_training_under_way(store):
    record(store, "me", ["ancient history"])
    for _ in range(3):
        store.backups.make()
    saved, mark = model_of(store, "me"), last_erasure(store)
    assert expire(store, 30, now=NOON + 40 * DAY) == 1
    assert is_outdated(store, saved) and last_erasure(store) == mark
    assert len(store.backups.newest_first()) == 3 and files_holding(store, "ancient") == []


def test_with_weekends_off_history_still_goes_on_time(use):
    days = [day for day in range(18) if day % 7 < 5]
    assert [use(day, keep_days=7) for day in days][-1] == [day for day in days if day >= 17 - 7]


@pytest.mark.parametrize("jump", [2, 365, -365])
def test_a_start_with_a_wrong_clock_expires_nothing_then_or_afterwards(use, jump):
    for day in range(4):
        use(day, keep_days=3)
    assert use(3 + jump, keep_days=3) == use(3, keep_days=3) == sorted([0, 1, 2, 3, 3 + jump])
    assert use(4, keep_days=3) == sorted([1, 2, 3, 4, 3 + jump])


def test_a_clock_that_stays_ahead_counts_for_a_week(use):
    assert [use(day, keep_days=10) for day in (0, 365, 366, 367, 368)][-1] == [0, 365, 366, 367, 368]
    assert use(369, keep_days=10) == [365, 366, 367, 368, 369]


def test_the_very_first_expiry_notices_a_jump(store):
    record(store, "me", ["a"], at=time.time())
    assert expire(store, 90, now=time.time() + 365 * DAY) == 0


def test_time_that_a_steady_clock_vouches_for_counts_in_full(store):
    record(store, "me", ["a"], at=time.time())
    assert expire(store, 90, now=time.time() + 100 * DAY, steady_seconds=100 * DAY) == 1

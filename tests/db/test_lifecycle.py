"""Any mixture of recording, moving, deleting and damage, in two stores, against a plain model of what they hold."""

import csv
import time
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from db.deletion.expiry import expire
from db.deletion.forgetting import forget
from db.exporting import export_store
from db.importing import import_file
from db.merging import RemovalNotAgreedError, merge_stores
from db.queries.goals import delete_example
from db.queries.people import list_people, set_profile
from db.recovery.upkeep import keep_up
from db.store import Store
from tests.db.helpers import files_holding, learned, record, zero_page

DAY = 86_400
sides = st.sampled_from([0, 1])
picks = st.integers(0, 2)


class Step(NamedTuple):
    person: str
    goal: str | None
    name: str


@dataclass
class Side:
    """A store, and what it should hold."""

    store: Store
    steps: set = field(default_factory=set)
    maybe: set = field(default_factory=set)
    """Recorded after the last backup of a store that was then ruined."""
    expiring: set = field(default_factory=set)
    deleted: set = field(default_factory=set)
    people: set = field(default_factory=set)
    forgotten: set = field(default_factory=set)
    heard_forgotten: set = field(default_factory=set)
    """Forgotten in the other store, which has since been merged into this one."""

    def drop(self, steps):
        self.deleted |= steps
        self.steps -= steps

    def forget(self, codes):
        self.steps = {step for step in self.steps if step.person not in codes}
        self.people -= codes
        self.forgotten |= codes


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary = TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.sides = [Side(Store.open(self.folder / name / "store.db")) for name in "ab"]
        self.numbers, self.examples = count(), {}

    def teardown(self):
        for side in self.sides:
            side.store.close()
        self.temporary.cleanup()

    @initialize()
    def begin_with_something_to_lose(self):
        for at in (0, 1):
            self.record(at, 0, None, is_old=True)
            self.record(at, 1, "Reply", is_old=True)
            self.import_log(at, at)

    @rule(at=sides, who=picks, goal=st.sampled_from([None, "Reply"]), is_old=st.booleans())
    def record(self, at, who, goal, is_old):
        side, code = self.sides[at], f"recorded-{at}{who}"
        if code not in side.forgotten:
            step = Step(code, goal, f"{code} does {next(self.numbers):03}")
            set_profile(side.store, code, {"secret": f"of {code}"})
            self.examples[step] = record(side.store, code, [step.name], goal, at=time.time() - 200 * DAY * is_old)
            side.steps.add(step)
            side.people.add(code)
            if is_old and not goal:
                side.expiring.add(step)

    @rule(at=sides, who=picks)
    def import_log(self, at, who):
        side, code = self.sides[at], f"imported-{who}"
        steps = [Step(code, "Print", f"{code} prints"), Step(code, None, f"{code} idles")]
        lines = (f"e{number},{code},{step.goal or ''},{step.name},2001-01-01" for number, step in enumerate(steps))
        (log := self.folder / "log.csv").write_text("\n".join(["episode,user,goal,action,time", *lines]))
        if code not in side.heard_forgotten - side.forgotten:  # Only a merge has the key to the other's marks.
            import_file(side.store, log)
            if code not in side.forgotten:
                side.steps.update(steps)
                side.people.add(code)

    @rule(at=sides)
    def export_and_import_it(self, at):
        side = self.sides[at]
        export_store(side.store, folder := self.folder / f"export-{next(self.numbers)}")
        with (folder / "events.csv").open(encoding="utf-8-sig") as file:
            rows = [Step(row["user"], row["goal"] or None, row["action"]) for row in csv.DictReader(file)]
        assert sorted(set(rows) - side.maybe, key=str) == sorted(side.steps, key=str) and len(set(rows)) == len(rows)
        if rows:
            assert import_file(side.store, folder / "events.csv", folder / "users.csv").events == 0

    @rule(at=sides)
    def merge(self, at):
        ours, theirs = self.sides[at], self.sides[1 - at]
        if removed := ours.people & theirs.forgotten:
            with pytest.raises(RemovalNotAgreedError, match=", ".join(sorted(removed))):
                merge_stores(ours.store, [theirs.store.path])
            self.hold_what_the_model_says()
        assert set(merge_stores(ours.store, [theirs.store.path], may_remove=bool(removed)).removed) == removed
        ours.forget(removed)
        ours.heard_forgotten |= theirs.forgotten
        ours.steps |= {step for step in theirs.steps - ours.deleted if step.person not in ours.forgotten}
        ours.people |= theirs.people - ours.forgotten
        ours.maybe |= theirs.maybe
        self.check_wiped(ours)

    @rule(at=sides)
    def expire(self, at):
        side = self.sides[at]
        assert expire(side.store, 90) == len(side.expiring & side.steps)
        side.drop(side.expiring & side.steps)
        self.check_wiped(side)

    @rule(at=sides)
    def start_with_the_clock_a_year_ahead(self, at):
        side = self.sides[at]
        expire(side.store, 90, now=time.time() + 365 * DAY)
        # What is really due may go; nothing else.
        side.drop((side.expiring & side.steps) - self.held(side))

    @rule(at=sides, which=picks)
    def delete_example(self, at, which):
        side = self.sides[at]
        if taught := sorted(step for step in side.steps if step.goal == "Reply"):
            step = taught[which % len(taught)]
            delete_example(side.store, self.examples[step])
            side.drop({step})
            self.check_wiped(side)

    @rule(at=sides, which=st.integers(0, 7))
    def forget(self, at, which):
        side = self.sides[at]
        if codes := sorted(side.people):
            code = codes[which % len(codes)]
            assert forget(side.store, code).set_aside == []
            side.forget({code})
            self.check_wiped(side)

    @rule(at=sides)
    def back_up(self, at):
        keep_up(self.sides[at].store, backs_up_now=True)

    @rule(at=sides, index=st.sampled_from(["ix_events_time", "sqlite_autoindex_people_1", "ix_hints_goal"]))
    def damage_an_index(self, at, index):
        self.reopen(self.sides[at], lambda path: zero_page(path, index))
        assert "Nothing was lost" in self.sides[at].store.notice

    @rule(at=sides, part=st.sampled_from(["file", "events", "people", "actions", "tombstones", "facts"]))
    def ruin_after_a_backup(self, at, part):
        side = self.sides[at]
        self.back_up(at)
        late = Step(f"late-{next(self.numbers)}", None, "is not backed up")
        record(side.store, late.person, [late.name], at=time.time())
        side.maybe.add(late)
        self.reopen(side, Path.unlink if part == "file" else lambda path: zero_page(path, part))
        side.store.backups.delete_set_aside()

    @invariant()
    def hold_what_the_model_says(self):
        for side in self.sides:
            assert self.held(side) - side.maybe == side.steps
            assert set(list_people(side.store)) - {step.person for step in side.maybe} == side.people

    def held(self, side):
        steps = [Step(person, goal, name) for person, goal, names in learned(side.store) for name in names]
        assert len(steps) == len(set(steps))
        return set(steps)

    def check_wiped(self, side):
        gone = [*side.forgotten, *(step.name for step in side.deleted)]
        assert not gone or files_holding(side.store, *gone) == []

    def reopen(self, side, damage):
        side.store.close()
        damage(side.store.path)
        side.store = Store.open(side.store.path)


@pytest.mark.parametrize(("is_on_network", "runs"), [(False, 7), (True, 4)], ids=["local", "network folder"])
def test_nothing_is_lost_unasked_and_nothing_that_was_deleted_stays(is_on_network, runs):
    chosen = settings(
        max_examples=runs, stateful_step_count=16, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    with patch("db.store.is_on_network", return_value=is_on_network):
        run_state_machine_as_test(Lifecycle, settings=chosen)

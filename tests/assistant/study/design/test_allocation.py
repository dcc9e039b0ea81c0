from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.study.design.allocation import Machine, full_round, next_slot, slot, williams_square
from assistant.study.design.protocol import Condition, Task
from assistant.study.folder import Study
from tests.assistant.study.lab import FIXTURE

PROTOCOL = Study.open(FIXTURE).protocol


def design(tasks, conditions, seed=1):
    return PROTOCOL.model_copy(
        update={
            "seed": seed,
            "tasks": tuple(Task(name=f"t{number}", prompt="Go") for number in range(tasks)),
            "conditions": tuple(Condition(name=f"c{number}") for number in range(conditions)),
        }
    )


@pytest.mark.parametrize("size", range(2, 10))
def test_each_task_takes_each_place_and_follows_each_other_task_equally_often(size):
    square, repeats = williams_square(size), 1 + size % 2
    assert len(square) == size * repeats
    assert Counter(place for row in square for place in enumerate(row)) == dict.fromkeys(
        ((place, item) for place in range(size) for item in range(size)), repeats
    )
    assert list(Counter(pair for row in square for pair in pairwise(row)).values()) == [repeats] * size * (size - 1)


def test_the_first_row_is_williams():
    assert [item + 1 for item in williams_square(6)[0]] == [1, 2, 6, 3, 5, 4]


@given(st.integers(1, 5), st.integers(2, 4), st.integers())
def test_every_block_is_balanced_and_order_is_crossed_with_condition(tasks, conditions, seed):
    protocol, orders = design(tasks, conditions, seed), len(williams_square(tasks))
    slots = [slot(protocol, number) for number in range(2 * orders * conditions)]
    for start in range(0, len(slots), 2 * conditions):
        assert set(Counter(each.condition for each in slots[start : start + 2 * conditions]).values()) == {2}
    assert list(Counter((each.condition, each.task_order) for each in slots).values()) == [2] * orders * conditions


def test_the_seed_decides_the_conditions():
    assert len({tuple(slot(design(2, 2, seed), n).condition for n in range(24)) for seed in range(10)}) == 10


@given(st.integers(1, 5), st.integers(1, 3), st.integers(0, 3))
def test_machines_fill_one_list_without_colliding(machines, conditions, first_block):
    protocol, size, handed_out = design(3, conditions), 2 * conditions if conditions > 1 else 1, []
    for number in range(1, machines + 1):
        taken = set()
        for _ in range(2 * size):
            taken.add(next_slot(protocol, Machine(number, machines, first_block), taken).number)
        handed_out += taken
    assert sorted(handed_out) == list(range(first_block * size, (first_block + 2 * machines) * size))


def run_on(protocol, machine, count):
    slots = []
    while len(slots) < count:
        slots.append(next_slot(protocol, machine, {each.number for each in slots}))
    return slots


def spread(counts, kinds):
    return max(counts.values()) - (min(counts.values()) if len(counts) == kinds else 0)


@given(st.integers(1, 21), st.integers(1, 4), st.integers(1, 3), st.integers())
def test_machines_balance_each_other_from_their_first_participant(machines, tasks, conditions, seed):
    protocol, orders = design(tasks, conditions, seed), len(williams_square(tasks))
    by_machine = [run_on(protocol, Machine(number + 1, machines), 2 * conditions) for number in range(machines)]
    for used in range(1, machines + 1):
        assert spread(Counter(slots[0].condition for slots in by_machine[:used]), conditions) <= 1
    for slots in by_machine:
        assert set(Counter(each.condition for each in slots).values()) == {2}
    for so_far in range(1, 2 * conditions + 1):
        everyone = [each for slots in by_machine for each in slots[:so_far]]
        assert spread(Counter(each.condition for each in everyone), conditions) <= 2 * (machines % conditions)
        first_arm = Counter(each.task_order for each in everyone if each.condition == "c0")
        assert not first_arm or spread(first_arm, orders) <= (3 if machines % conditions else 1)


def test_a_bundle_of_format_1_keeps_its_allocation():
    machines = [Machine(number, 3, 0, is_staggered=False) for number in (1, 2, 3)]
    dealt = [" ".join(each.condition[0] + each.task_order[0][0] for each in run_on(PROTOCOL, it, 6)) for it in machines]
    assert dealt == ["oS oO nS nO oO nO", "oO nO nS oS oS oO", "oS nS oO nO nS nO"]


@given(st.integers(1, 4), st.integers(2, 4), st.integers(1, 2))
def test_condition_orders_are_crossed_with_groups_and_task_orders(tasks, levels, groups):
    conditions = [
        Condition(name=f"{group}{level}", group=f"g{group}") for group in range(groups) for level in range(levels)
    ]
    protocol = design(tasks, 1).model_copy(update={"design": "mixed", "conditions": tuple(conditions)})
    whole = full_round(protocol)
    alone = run_on(protocol, Machine(), 2 * whole)
    one_each = [run_on(protocol, Machine(number + 1, 2 * whole), 1)[0] for number in range(2 * whole)]
    for slots in (alone, one_each):
        assert list(Counter(each[1:] for each in slots).values()) == [2] * whole
        assert all(sorted(each.condition_order) == protocol.groups[each.condition] for each in slots)


def test_practice_comes_first_and_order_can_be_fixed():
    protocol = design(3, 1)
    protocol = protocol.model_copy(update={"tasks": (*protocol.tasks, Task(name="try", prompt="Go", practice=True))})
    assert {slot(protocol, number).task_order[0] for number in range(6)} == {"try"}
    fixed = protocol.model_copy(update={"counterbalance": False})
    assert {slot(fixed, number).task_order for number in range(6)} == {("try", "t0", "t1", "t2")}

import math
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.study.design.allocation import Machine, next_slot, slot, williams_square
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


@given(st.integers(1, 6), st.integers(1, 6), st.integers(1, 2))
def test_orders_stay_balanced_across_machines_and_come_round_on_each(machines, tasks, conditions):
    protocol, orders = design(tasks, conditions), len(williams_square(tasks))
    by_machine = []
    for number in range(1, machines + 1):
        slots = []
        while len(slots) < 2 * orders * conditions:
            slots.append(next_slot(protocol, Machine(number, machines), {each.number for each in slots}))
        by_machine.append([each.task_order for each in slots if each.condition == "c0"])
        assert len(set(by_machine[-1][:orders])) == orders
    for so_far in range(1, 2 * orders + 1):
        counts = Counter(order for dealt in by_machine for order in dealt[:so_far])
        assert max(counts.values()) == math.ceil(so_far * machines / orders)


def test_practice_comes_first_and_order_can_be_fixed():
    protocol = design(3, 1)
    protocol = protocol.model_copy(update={"tasks": (*protocol.tasks, Task(name="try", prompt="Go", practice=True))})
    assert {slot(protocol, number).task_order[0] for number in range(6)} == {"try"}
    fixed = protocol.model_copy(update={"counterbalance": False})
    assert {slot(fixed, number).task_order for number in range(6)} == {("try", "t0", "t1", "t2")}

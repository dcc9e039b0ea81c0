"""Who gets which condition and task order.

The seed fixes one endless list of slots, in permuted blocks. Machines take its blocks in turn, so they never collide,
and together they fill the list from its start. Neighbouring machines follow one block with its groups rotated, so
that they balance each other after every participant, even the first.
"""

import hashlib
import itertools
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from assistant.study.design.protocol import Protocol

_REPEATS_IN_BLOCK = 2


class Machine(NamedTuple):
    """Number 0 is the study's own folder; bundles count from 1 to `of`."""

    number: int = 0
    of: int = 1
    first_block: int = 0
    is_staggered: bool = True


_ALONE = Machine()


class Slot(NamedTuple):
    number: int
    condition: str
    """The between-subjects group."""
    condition_order: tuple[str, ...]
    task_order: tuple[str, ...]


def williams_square(size: int) -> list[list[int]]:
    """Orders in which each item takes each place, and follows each other item, equally often (Williams, 1949)."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % size for place in range(size)]
    rows = [[(item + shift) % size for item in first] for shift in range(size)]
    if size % 2 and size > 1:
        return [order for row in rows for order in (row, row[::-1])]
    return rows


def block_size(protocol: Protocol) -> int:
    groups = len(protocol.groups)
    return groups * _REPEATS_IN_BLOCK if groups > 1 else 1


def task_orders(protocol: Protocol) -> list[tuple[str, ...]]:
    """Practice always comes first."""
    practice = [task.name for task in protocol.tasks if task.practice]
    measured = [task.name for task in protocol.tasks if not task.practice]
    rows: Sequence[Sequence[int]] = (
        williams_square(len(measured)) if protocol.counterbalance and measured else [range(len(measured))]
    )
    return [(*practice, *(measured[item] for item in row)) for row in rows]


def condition_orders(protocol: Protocol, group: str) -> list[tuple[str, ...]]:
    conditions = protocol.groups[group]
    return [tuple(conditions[item] for item in row) for row in williams_square(len(conditions))]


def full_round(protocol: Protocol) -> int:
    """The fewest participants among whom groups, condition orders and task orders are crossed evenly."""
    orders = math.lcm(*(len(condition_orders(protocol, group)) for group in protocol.groups))
    return len(protocol.groups) * orders * len(task_orders(protocol))


def slot(protocol: Protocol, number: int, machine: Machine = _ALONE) -> Slot:
    groups, size = list(protocol.groups), block_size(protocol)
    block, place = divmod(number, size)
    rounds, turn = divmod(block - machine.first_block, machine.of)
    # A team has one machine for each group; the last team may have fewer.
    width, repeats = len(groups) if machine.is_staggered else 1, size // len(groups)
    teams, (team, seat) = math.ceil(machine.of / width), divmod(turn, width)
    seats = range(min(width, machine.of - team * width))
    # Hashes, because Python does not promise that a seeded shuffle stays the same in its next version.
    seed = f"{protocol.seed} {block - seat}"
    shuffled = sorted(range(size), key=lambda item: hashlib.sha256(f"{seed} {item}".encode()).digest())
    group = (shuffled[place] + seat) % len(groups)
    earlier = rounds * repeats * len(seats)
    earlier += sum((item + other) % len(groups) == group for item in shuffled[:place] for other in seats)
    # Each group's orders are dealt to the teams like cards, which crosses order with group. The deal moves on by one
    # team whenever it would repeat itself, so that none is stuck with some of the orders.
    conditions, tasks = condition_orders(protocol, groups[group]), task_orders(protocol)
    orders = len(conditions) * len(tasks)
    hand = (team + earlier * math.gcd(teams, orders) // orders) % teams
    dealt = machine.first_block * repeats + earlier * teams + hand
    # Both orders change from one person to the next, and slip against each other until every pair has come.
    slip = dealt // math.lcm(len(conditions), len(tasks))
    return Slot(number, groups[group], conditions[(dealt + slip) % len(conditions)], tasks[dealt % len(tasks)])


def next_slot(protocol: Protocol, machine: Machine, taken: Collection[int | None]) -> Slot:
    """The machine's first slot that nobody holds, so a dropout's place is the next to be filled."""
    size = block_size(protocol)
    blocks = itertools.count(machine.first_block + max(machine.number - 1, 0), machine.of)
    numbers = (block * size + place for block in blocks for place in range(size))
    return slot(protocol, next(number for number in numbers if number not in taken), machine)

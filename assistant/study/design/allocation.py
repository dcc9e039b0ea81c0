"""Who gets which condition and task order.

The seed fixes one endless list of slots, in permuted blocks. Machines take its blocks in turn, so they never collide,
and together they fill the list from its start.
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


_ALONE = Machine()


class Slot(NamedTuple):
    number: int
    condition: str
    task_order: tuple[str, ...]


def williams_square(size: int) -> list[list[int]]:
    """Orders in which each item takes each place, and follows each other item, equally often (Williams, 1949)."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) % size for place in range(size)]
    rows = [[(item + shift) % size for item in first] for shift in range(size)]
    if size % 2 and size > 1:
        return [order for row in rows for order in (row, row[::-1])]
    return rows


def block_size(protocol: Protocol) -> int:
    conditions = len(protocol.conditions)
    return conditions * _REPEATS_IN_BLOCK if conditions > 1 else 1


def task_orders(protocol: Protocol) -> list[tuple[str, ...]]:
    """Practice always comes first."""
    practice = [task.name for task in protocol.tasks if task.practice]
    measured = [task.name for task in protocol.tasks if not task.practice]
    rows: Sequence[Sequence[int]] = (
        williams_square(len(measured)) if protocol.counterbalance else [range(len(measured))]
    )
    return [(*practice, *(measured[item] for item in row)) for row in rows]


def slot(protocol: Protocol, number: int, machine: Machine = _ALONE) -> Slot:
    size, count = block_size(protocol), len(protocol.conditions)
    block, place = divmod(number, size)
    # Hashes, because Python does not promise that a seeded shuffle stays the same in its next version.
    shuffled = sorted(range(size), key=lambda item: hashlib.sha256(f"{protocol.seed} {block} {item}".encode()).digest())
    conditions = [item % count for item in shuffled]
    orders, repeats = task_orders(protocol), size // count
    rounds, turn = divmod(block - machine.first_block, machine.of)
    earlier_here = rounds * repeats + conditions[:place].count(conditions[place])
    # Each condition's orders are dealt to the machines like cards, which crosses order with condition. The deal moves
    # on by one seat whenever it would repeat itself, so that no machine is stuck with some of the orders.
    session = (turn + earlier_here * math.gcd(machine.of, len(orders)) // len(orders)) % machine.of
    dealt = machine.first_block * repeats + earlier_here * machine.of + session
    return Slot(number, protocol.conditions[conditions[place]].name, orders[dealt % len(orders)])


def next_slot(protocol: Protocol, machine: Machine, taken: Collection[int | None]) -> Slot:
    """The machine's first slot that nobody holds, so a dropout's place is the next to be filled."""
    size = block_size(protocol)
    blocks = itertools.count(machine.first_block + max(machine.number - 1, 0), machine.of)
    numbers = (block * size + place for block in blocks for place in range(size))
    return slot(protocol, next(number for number in numbers if number not in taken), machine)

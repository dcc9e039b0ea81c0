"""The bounded queue between a platform's hooks and the thread that makes sense of them."""

import threading
from collections import Counter, deque
from typing import TypeAlias

from assistant.capture.events import Policy
from assistant.capture.process.wire import Ping
from assistant.capture.signals import Away, Broken, Changed, Highlighted, Key, Moved, Pressed, Scrolled, Signal

Item: TypeAlias = Signal | Policy | Ping

CAPACITY = 50_000
MOVE_INTERVAL = 0.02
LEAVING_KEYS = ("Tab", "Enter")


class Inbox:
    def __init__(self, capacity: int = CAPACITY) -> None:
        self.pointer: Moved | None = None
        self.dropped = 0
        self.inputs = 0
        """How many clicks, keys and turns of the wheel there have been."""
        self._capacity = capacity
        self._items: deque[Item] = deque()
        self._waiting: Counter[type | str] = Counter()
        self._arrival = threading.Condition(threading.Lock())
        self._last_move = 0.0

    def post(self, item: Item) -> None:
        if isinstance(item, Moved):
            self.pointer = item
            if 0 <= item.time - self._last_move < MOVE_INTERVAL:
                return
            self._last_move = item.time
        elif isinstance(item, Pressed | Key | Scrolled):
            self.inputs += 1
        with self._arrival:
            if isinstance(item, Moved | Changed | Highlighted) and self._items and type(self._items[-1]) is type(item):
                return
            if len(self._items) >= self._capacity and not isinstance(item, Policy | Ping | Away | Broken):
                self.dropped += 1
                return
            self._items.append(item)
            self._waiting[_sort(item)] += 1
            self._arrival.notify()

    def take(self, timeout: float | None) -> Item | None:
        with self._arrival:
            if not self._items:
                self._arrival.wait(timeout)
            if not self._items:
                return None
            item = self._items.popleft()
            self._waiting[_sort(item)] -= 1
            return item

    def holds(self, *sorts: type | str) -> bool:
        """Whether a signal of such a type, or such a key, is waiting: the screen may then no longer be as it was."""
        return any(self._waiting[sort] for sort in sorts)


def _sort(item: Item) -> type | str:
    return item.symbol if isinstance(item, Key) and item.symbol in LEAVING_KEYS else type(item)

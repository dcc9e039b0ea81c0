"""Lets what is inferred from accessibility events stand in for the keys that the helper does not name.

GNOME's helper names no key that types, so Space on a check box and a menu's letters are inferred. KDE's hears no keys
at all, so whatever the pointer did not do is.
"""

import time
from collections.abc import Callable

from assistant.capture.signals import Aimed, Edited, Key, Moved, Pressed, Released, Signal, Used

_EFFECT_SECONDS = 0.7
"""After an input, whatever an application announces is put down to it for this long."""
_MOVE_LAG = 0.1
"""The helper may tell of a move later than the application tells of what the pointer lit."""
_NEVER = float("-inf")


class UntoldKeys:
    def __init__(
        self,
        post: Callable[[Signal], None],
        hears_keys: bool,
        clock: Callable[[], float] = time.time,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._post = post
        self._hears_keys = hears_keys
        self._clock, self._sleep = clock, sleep
        self._pointed_at = self._clicked_at = self._typed_at = self._aimed_at = _NEVER
        self._unposted_aim: Aimed | None = None

    def post_heard(self, signal: Signal) -> None:
        if isinstance(signal, Moved | Pressed | Released):
            self._pointed_at = signal.time
        if isinstance(signal, Pressed | Released):
            self._clicked_at, self._typed_at = signal.time, _NEVER
        elif isinstance(signal, Key):
            self._pointed_at, self._typed_at = _NEVER, _NEVER if signal.symbol else signal.time
        self._post(signal)

    def post_inferred(self, signal: Signal) -> None:
        match signal:
            case Aimed():
                self._aimed_at, self._unposted_aim = self._clock(), signal
                if self._is_aimed_by_keys():
                    self._post_aim()
            case Used() if self._is_by_untold_key(signal):
                self._post_aim()
                self._post(signal)
            case Edited() if not self._hears_keys and signal.time - self._clicked_at > _EFFECT_SECONDS:
                self._post(signal)

    def _is_by_untold_key(self, use: Used) -> bool:
        if self._hears_keys:
            return use.time - self._typed_at < _EFFECT_SECONDS
        if self._is_aimed_by_keys():
            self._sleep(_MOVE_LAG)
        return self._is_aimed_by_keys()

    def _is_aimed_by_keys(self) -> bool:
        return self._aimed_at - self._pointed_at > _EFFECT_SECONDS

    def _post_aim(self) -> None:
        if aim := self._unposted_aim:
            self._unposted_aim = None
            self._post(aim)

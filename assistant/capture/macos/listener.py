"""One thread hears keys, clicks and applications' notices, so that they keep their order.

pynput is not used: it needs a thread each for keys and clicks, and does not revive a tap that macOS switched off.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

import objc
from CoreFoundation import (
    CFMachPortCreateRunLoopSource,
    CFMachPortInvalidate,
    CFRunLoopAddSource,
    CFRunLoopGetCurrent,
    CFRunLoopRunInMode,
    CFRunLoopStop,
    kCFRunLoopDefaultMode,
    kCFRunLoopRunFinished,
)
from HIServices import (
    AXObserverAddNotification,
    AXObserverCreate,
    AXObserverGetRunLoopSource,
    AXUIElementCreateApplication,
    kAXErrorCannotComplete,
)
from Quartz import (
    CGEventGetIntegerValueField,
    CGEventGetLocation,
    CGEventTapCreate,
    CGEventTapEnable,
    CGEventTapIsEnabled,
    kCGEventTapOptionListenOnly,
    kCGHeadInsertEventTap,
    kCGScrollWheelEventMomentumPhase,
    kCGSessionEventTap,
)

from assistant.capture.backend import Unavailable
from assistant.capture.events import GapReason
from assistant.capture.macos.keyboard import key_of, modifiers_of
from assistant.capture.macos.permission import NO_INPUT, NOT_ALLOWED, is_granted
from assistant.capture.macos.watch import Watch
from assistant.capture.signals import (
    Away,
    Broken,
    Button,
    Changed,
    Modifier,
    Moved,
    Pressed,
    Released,
    Scrolled,
    Signal,
)

# CGEventType
_KEY_DOWN, _SCROLL_WHEEL = 10, 22
_BUTTON_DOWN = {1: Button.LEFT, 3: Button.RIGHT, 25: Button.MIDDLE}
_POINTER: dict[int, Callable[[float, int, int], Signal]] = {
    **dict.fromkeys((2, 4, 26), Released),
    **dict.fromkeys((5, 6, 7, 27), Moved),  # Also dragged.
    _SCROLL_WHEEL: Scrolled,
}
_NOTICES = (
    "AXFocusedUIElementChanged",
    "AXFocusedWindowChanged",
    "AXApplicationActivated",
    "AXApplicationDeactivated",
    "AXWindowCreated",
    "AXSheetCreated",
    "AXMenuOpened",
    "AXMenuClosed",
    "AXLoadComplete",
)
_CHECK_SECONDS = 2.0


def open_tap(callback: Callable[..., object]) -> Any:
    """A tap that only listens. One that could alter events would freeze all input if the permission were withdrawn."""
    mask = sum(1 << kind for kind in (_KEY_DOWN, *_BUTTON_DOWN, *_POINTER))
    tap = CGEventTapCreate(kCGSessionEventTap, kCGHeadInsertEventTap, kCGEventTapOptionListenOnly, mask, callback, None)
    if tap is None:
        raise Unavailable(NO_INPUT if is_granted() else NOT_ALLOWED)
    return tap


class MacListener:
    def __init__(self, post: Callable[[Signal], None]) -> None:
        self._post = post
        self._watch = Watch(post)
        self._tap = open_tap(self._on_event)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._ready = threading.Event()
        self._is_stopping = False
        self._loop: Any = None
        self._heard = time.time()
        self._observers: dict[int, Any] = {}
        self._following = threading.Lock()
        # PyObjC needs a plain function here, not a method.
        self._on_notice = objc.callbackFor(AXObserverCreate)(lambda _observer, _element, _name, _data: post(Changed()))

    def start(self) -> None:
        self._thread.start()
        self._ready.wait()
        self._watch.start()

    def stop(self) -> None:
        self._is_stopping = True
        self._watch.stop()
        CFMachPortInvalidate(self._tap)
        CFRunLoopStop(self._loop)
        self._thread.join()

    def follow(self, process: int) -> None:
        """Hear when its focus moves. Only an application that is being looked at anyway is asked."""
        with self._following:
            if process in self._observers:
                return
            error, observer = AXObserverCreate(process, self._on_notice, None)
            application = AXUIElementCreateApplication(process)
            if error or any(
                AXObserverAddNotification(observer, application, notice, None) == kAXErrorCannotComplete
                for notice in _NOTICES
            ):
                return  # It is busy or still starting, and will be asked again.
            self._observers[process] = observer
            CFRunLoopAddSource(self._loop, AXObserverGetRunLoopSource(observer), kCFRunLoopDefaultMode)

    def _run(self) -> None:
        self._loop = CFRunLoopGetCurrent()
        CFRunLoopAddSource(self._loop, CFMachPortCreateRunLoopSource(None, self._tap, 0), kCFRunLoopDefaultMode)
        self._ready.set()
        while not self._is_stopping:
            with objc.autorelease_pool():
                ending = CFRunLoopRunInMode(kCFRunLoopDefaultMode, _CHECK_SECONDS, False)
            if not self._is_stopping and (ending == kCFRunLoopRunFinished or not self._revive()):
                self._post(Broken(NOT_ALLOWED))
                return

    def _on_event(self, _proxy: object, kind: int, event: Any, _data: object) -> Any:
        if kind not in (_KEY_DOWN, *_BUTTON_DOWN, *_POINTER):
            self._revive()  # kCGEventTapDisabledByTimeout or kCGEventTapDisabledByUserInput
            return event
        now = self._heard = time.time()
        self._watch.note_waking()
        if kind == _KEY_DOWN:
            if key := key_of(event, now):
                self._post(key)
        elif kind != _SCROLL_WHEEL or not CGEventGetIntegerValueField(event, kCGScrollWheelEventMomentumPhase):
            point = CGEventGetLocation(event)
            x, y = int(point.x // 1), int(point.y // 1)
            self._post(_POINTER[kind](now, x, y) if kind in _POINTER else _press(event, now, x, y, _BUTTON_DOWN[kind]))
        if kind in _BUTTON_DOWN or _POINTER.get(kind) is Released:
            self._watch.hurry()
        return event

    def _revive(self) -> bool:
        """macOS switches off a tap that was once slow. False if it stays off, as it does without the permission."""
        if CGEventTapIsEnabled(self._tap):
            return True
        CGEventTapEnable(self._tap, True)
        if not CGEventTapIsEnabled(self._tap):
            return False
        self._post(Away(self._heard, GapReason.LISTENER, began=True))
        self._post(Away(time.time(), GapReason.LISTENER, began=False))
        return True


def _press(event: Any, now: float, x: int, y: int, button: Button) -> Pressed:
    """With Control held, a click is a right-click."""
    modifiers = modifiers_of(event)
    return Pressed(now, x, y, Button.RIGHT) if Modifier.CTRL in modifiers else Pressed(now, x, y, button, modifiers)

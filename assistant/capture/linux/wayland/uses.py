"""Infers from accessibility events alone that a control was used.

A menu is used when it opens, and its item when the menu closes while that item is lit. A box is used when it is ticked
while it has the focus, and a button or link when its window or page goes just after it got the focus.
"""

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from assistant.capture.backend import Kind, Unanswered
from assistant.capture.linux.atspi.bus import Bus, Ref
from assistant.capture.linux.atspi.elements import Elements
from assistant.capture.linux.atspi.roles import AtspiState
from assistant.capture.signals import Aimed, Edited, Signal, Used

EVENTS = ("object:state-changed:selected", "object:state-changed:checked", "object:text-changed")
_TIMEOUT = 0.25
_MOST_WAITING = 5000
_SUBMENU_DWELL = 0.25
"""Seconds for which the pointer must stay on a submenu, so that passing over it does not count."""
_AFTERMATH = 0.3
"""Seconds after a command or a change of window in which the application moves the focus and text by itself."""
_BUTTON_EFFECT = 2.0
_ITEMS = (Kind.MENU, Kind.MENU_ITEM)
_FOCUSED_BY_CLICK = (Kind.BUTTON, Kind.LINK, Kind.CHECK_BOX, Kind.OPTION)
_SELECTED_BY_CLICK = (Kind.TAB, Kind.ROW, Kind.CELL)


class _Heard(NamedTuple):
    name: str
    source: Ref
    is_on: bool
    time: float


class _Aim(NamedTuple):
    ref: Ref
    kind: Kind
    time: float


class UseWatcher:
    def __init__(self, post: Callable[[Signal], None]) -> None:
        self._post = post
        self._elements = Elements(Bus(_TIMEOUT))
        self._heard: queue.Queue[_Heard | None] = queue.Queue()
        self._aim: _Aim | None = None
        self._lit: Ref | None = None
        self._selected: Ref | None = None
        self._focused: tuple[Ref, ...] = ()
        self._stirred = 0.0
        threading.Thread(target=self._run, daemon=True).start()

    def hear(self, name: str, source: Ref, is_on: bool) -> None:
        if self._heard.qsize() < _MOST_WAITING:
            self._heard.put(_Heard(name, source, is_on, time.time()))

    def stop(self) -> None:
        self._heard.put(None)

    def _run(self) -> None:
        while True:
            is_on_submenu = self._aim is not None and self._aim.kind is Kind.MENU
            try:
                heard = self._heard.get(timeout=_SUBMENU_DWELL if is_on_submenu else None)
            except queue.Empty:
                self._use(time.time())
                continue
            if heard is None:
                return self._elements.bus.close()
            with contextlib.suppress(Unanswered):
                self._interpret(heard)

    def _interpret(self, heard: _Heard) -> None:
        aim = self._aim
        if heard.name == "TextChanged":
            if not self._focused and self._elements.states([heard.source])[0] & AtspiState.FOCUSED:
                self._focused = (heard.source,)  # It had the focus before listening began.
            if heard.source in self._focused and heard.time - self._stirred > _AFTERMATH:
                self._post(Edited(heard.time))
        elif heard.name in ("Activate", "Deactivate", "LoadComplete"):
            is_effect = aim and aim.kind in (Kind.BUTTON, Kind.LINK) and heard.time - aim.time < _BUTTON_EFFECT
            if is_effect and heard.name != "Activate":
                self._use(heard.time)
            elif aim and heard.name == "Activate":  # Qt's only sign that a menu has opened or closed.
                self._note_activation(aim, heard.time)
            if heard.name == "LoadComplete":
                self._stirred = heard.time
        elif heard.name == "checked":
            if aim and aim.ref == heard.source and aim.kind not in _ITEMS:
                self._post(Used(heard.time))
        elif heard.is_on and self._may_be_tap(heard):
            self._aim = _Aim(heard.source, Kind.BUTTON, heard.time)
            self._post(Aimed(heard.source, is_gone=True))
        elif heard.is_on:
            self._highlight(heard)
        elif aim and aim.ref == heard.source and aim.kind in _ITEMS:
            self._leave_item(aim, heard.time)
        if not heard.is_on and heard.source == self._lit and heard.name in ("selected", "focused"):
            self._lit = None

    def _may_be_tap(self, heard: _Heard) -> bool:
        """A tap on a button closes its dialog before anything can be asked about it."""
        is_following = self._aim is not None and self._aim.kind in (*_ITEMS, Kind.LINK)
        if heard.name != "focused" or is_following or heard.time - self._stirred <= _AFTERMATH:
            return False
        with contextlib.suppress(Unanswered):
            return not (self._elements.roles([heard.source])[0] and self._elements.ancestry(heard.source))
        return True

    def _highlight(self, heard: _Heard) -> None:
        source, kind = heard.source, self._elements.kind(heard.source)
        if kind in _ITEMS:
            if source != self._lit:
                self._light_item(source, kind, heard.time)
            return
        if heard.name == "selected":
            self._selected = source
            return
        is_new = source not in self._focused[-1:]
        is_neighbour = bool(self._focused) and self._top(self._focused[-1]) == self._top(source)
        self._focused = (*self._focused[-2:], source)
        if self._aim and self._aim.kind in _ITEMS:
            self._leave_item(self._aim, heard.time)
        if not is_new:
            return
        if not is_neighbour and len(self._focused) > 1:
            self._stirred = heard.time  # A window has opened, and set the focus itself.
        elif kind in _FOCUSED_BY_CLICK and is_neighbour and heard.time - self._stirred > _AFTERMATH:
            self._take_aim(source, kind, heard.time)
        elif kind in _SELECTED_BY_CLICK and source == self._selected:
            self._take_aim(source, kind, heard.time)
            self._use(heard.time)
        elif kind is not Kind.PAGE:
            self._aim = None

    def _light_item(self, item: Ref, kind: Kind, now: float) -> None:
        self._lit = item
        holders = self._elements.ancestry(item)[:-1]
        if self._aim and self._aim.kind in (Kind.MENU, Kind.MENU_BAR) and self._aim.ref in holders:
            self._use(now)
        is_in_bar = bool(holders) and self._elements.kind(holders[-1]) is Kind.MENU_BAR
        # Qt gives its menu bar plain items, and lights them also while their menus are closed.
        self._take_aim(item, Kind.MENU_BAR if is_in_bar and kind is Kind.MENU_ITEM else kind, now)
        if is_in_bar and kind is Kind.MENU:
            self._use(now)

    def _note_activation(self, aim: _Aim, now: float) -> None:
        has_opened = aim.kind is Kind.MENU_BAR and self._elements.showing(self._elements.children(aim.ref))
        if has_opened or (aim.kind is Kind.MENU_ITEM and not self._elements.showing([aim.ref])):
            self._use(now)

    def _leave_item(self, aim: _Aim, now: float) -> None:
        is_open = False
        with contextlib.suppress(Unanswered):  # An application that is too busy to answer is carrying out the command.
            is_open = bool(self._elements.states([aim.ref])[0] & AtspiState.SHOWING)
        if aim.kind is Kind.MENU_ITEM and not is_open:
            self._use(now)
        self._aim = None

    def _top(self, ref: Ref) -> Ref | None:
        with contextlib.suppress(Unanswered):
            return next(iter(self._elements.ancestry(ref)), None)
        return None

    def _take_aim(self, ref: Ref, kind: Kind, now: float) -> None:
        self._aim = _Aim(ref, kind, now)
        self._post(Aimed(ref))

    def _use(self, now: float) -> None:
        self._aim, self._stirred = None, now
        self._post(Used(now))

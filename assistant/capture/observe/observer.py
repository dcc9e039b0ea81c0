"""Turns a platform's signals into reports, one at a time and in order."""

import contextlib
import time
from collections.abc import Callable, Hashable
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Inaccessible, Unanswered, Window
from assistant.capture.events import Event, EventKind, Gap, Presence, Report
from assistant.capture.naming import applications
from assistant.capture.naming.content_tracker import ContentTracker
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.observe.gaps import Absence
from assistant.capture.observe.keyboard import Keyboard
from assistant.capture.observe.language import InterfaceLanguages
from assistant.capture.observe.pointer import Pointer, is_near
from assistant.capture.observe.prefetcher import Prefetcher
from assistant.capture.process.inbox import Inbox
from assistant.capture.signals import (
    Aimed,
    Away,
    Changed,
    Edited,
    Key,
    Moved,
    Pressed,
    Released,
    Scrolled,
    Signal,
    Used,
)

_DOUBLE_CLICK_SECONDS = 0.4
_SCROLL_PAUSE_SECONDS = 0.5
_SELECTED_BY_DOUBLE_CLICK = (Role.ROW, Role.CELL, Role.FIELD, Role.DOCUMENT)


class Observer:
    """Lives as long as one policy."""

    def __init__(
        self,
        filtered: FilteredScreen,
        inbox: Inbox,
        prefetcher: Prefetcher,
        report: Callable[[Report], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.problem = ""
        """Why the chosen application in front cannot be recorded, with the remedy."""
        self._filtered = filtered
        self._report = report
        self._clock = clock
        self._pointer = Pointer(filtered, inbox, prefetcher, clock)
        self._keyboard = Keyboard(filtered, inbox)
        self.absence = Absence(clock())
        self._last_action: Action | None = None
        self._last_press: Pressed | None = None
        self._last_scroll: Scrolled | None = None
        self._content_tracker = ContentTracker()
        self._languages = InterfaceLanguages(filtered.screen)
        self._aimed: Target | None = None
        self._main_window: Hashable = None
        self._is_front_known = False
        self._is_inside: bool | None = None

    def observe(self, signal: Signal) -> None:
        if isinstance(signal, Away):
            self._report_gap(self.absence.note(signal))
        elif isinstance(signal, Moved | Pressed | Scrolled | Key | Used | Edited):
            self._report_gap(self.absence.note_input(signal.time))
        if isinstance(signal, Changed | Away):
            self._is_front_known = False
            self._keyboard.forget_focus()
            with contextlib.suppress(Unanswered):
                self._pointer.note_change()
        elif not self.absence.is_locked:
            with contextlib.suppress(Unanswered):
                self._interpret(signal)

    def settle(self) -> bool:
        """Call when input pauses. False if an application did not answer, so that it is worth calling again."""
        if self.absence.is_locked:
            return True
        is_answered = True
        for step in (self._pointer.settle, self._settle_keyboard, self._settle_front):
            try:
                step()
            except Inaccessible:
                pass
            except Unanswered:
                is_answered = False
        return is_answered

    def _interpret(self, signal: Signal) -> None:
        match signal:
            case Pressed():
                self._press(signal)
            case Released() if self._last_press and not is_near(self._last_press, signal):
                self._release(signal)
            case Scrolled():
                self._scroll(signal)
            case Key():
                self._pointer.note_other_input()
                self._emit(self._keyboard.press(signal), self._keyboard.focus)
            case Aimed():
                self._aim(signal)
            case Used() if self._aimed and (action := self._aimed.click):
                self._emit(Event(signal.time, EventKind.CLICK, action), self._aimed)
            case Edited():
                self._emit(self._keyboard.press(Key(signal.time, symbol="")), self._keyboard.focus)

    def _aim(self, aim: Aimed) -> None:
        screen, dialog = self._filtered.screen, self._pointer.last_transient
        self._aimed = dialog.control(aim.handle) if dialog else None
        if not aim.is_gone:
            live = self._filtered.look(screen.active_window(), lambda at: screen.ancestors(at, aim.handle))
            if live and live.ancestors and (live.ancestors[-1].name or self._aimed is None):
                self._aimed = live

    def _press(self, press: Pressed) -> None:
        earlier, self._last_press = self._last_press, press
        self._keyboard.note_click(None)
        target = self._pointer.resolve(press)
        self._keyboard.note_click(target)
        if target is None:
            return
        action = target.click
        if action is None:
            self._emit(Event(press.time, EventKind.UNKNOWN, Action(target.owner, Role.UNKNOWN)), target)
            return
        is_double = earlier and is_near(earlier, press) and 0 <= press.time - earlier.time < _DOUBLE_CLICK_SECONDS
        if not (is_double and action == self._last_action and action.role in _SELECTED_BY_DOUBLE_CLICK):
            self._emit(Event(press.time, EventKind.CLICK, action), target)

    def _release(self, release: Released) -> None:
        """A menu item may be chosen by pressing on its menu, dragging and letting go."""
        target = self._pointer.resolve(release) if self._pointer.is_on_menu(release) else None
        action = target and target.click
        if action and action.role in (Role.MENU_ITEM, Role.ROW) and action != self._last_action:
            self._emit(Event(release.time, EventKind.CLICK, action), target)

    def _scroll(self, scroll: Scrolled) -> None:
        earlier, self._last_scroll = self._last_scroll, scroll
        self._pointer.note_other_input()
        if earlier and 0 <= scroll.time - earlier.time < _SCROLL_PAUSE_SECONDS:
            return
        if target := self._filtered.at(self._filtered.screen.window_at(scroll.x, scroll.y), scroll.x, scroll.y):
            self._emit(Event(scroll.time, EventKind.SCROLL, target.scroll), target)

    def _emit(self, event: Event | None, target: Target | None) -> None:
        if event is None or target is None:
            return
        self._arrive(target, event.time)
        if event.kind is not EventKind.SCROLL:
            self._last_scroll = None
        if event.kind is EventKind.TYPING and event.action == self._last_action:
            return
        self._last_action = event.action
        action = self._languages.marked(self._content_tracker.marked(event.action), target.window)
        self._report(replace(event, action=action))

    def _arrive(self, target: Target, now: float) -> None:
        """Only moving to another main window is an action: a dialog is the result of one."""
        earlier, self._main_window = self._main_window, target.window.main
        if earlier != self._main_window:
            self._set_inside(True)
            if earlier is not None:
                self._last_action = Action(target.app, Role.WINDOW)
                self._report(Event(now, EventKind.WINDOW, self._last_action))

    def _settle_keyboard(self) -> None:
        self._emit(self._keyboard.settle(self._clock()), self._keyboard.focus)

    def _settle_front(self) -> None:
        if self._is_front_known:
            return
        window = self._filtered.screen.active_window()
        if window and not self._filtered.consent.is_own(window):
            target = self._front(window)
            if target:
                self._arrive(target, self._clock())
            elif self._main_window != window.main:
                self._main_window, self._last_action = window.main, None
            self._set_inside(target is not None)
        self._is_front_known = True

    def _front(self, window: Window) -> Target | None:
        try:
            whole = self._filtered.enter(window)
        except Inaccessible as error:
            self.problem = f"{applications.everyday_name(window.program)} {error}"
            return None
        if whole is None:
            app = self._filtered.consent.app_of(window)
            self.problem = (app and applications.why_not_recorded(app)) or self.problem
            return None
        self.problem = ""
        self._languages.is_known(window)
        if not (applications.is_browser(whole.app) and self._filtered.consent.policy.sites):
            return whole
        page = self._filtered.screen.page(window)
        self._pointer.note_page(page[-1] if page else None)
        is_elsewhere = page and privacy.site_of(page[-1].address) and not self._filtered.narrow(whole, page)
        return None if is_elsewhere else whole

    def _set_inside(self, is_inside: bool) -> None:
        if is_inside != self._is_inside:
            self._is_inside = is_inside
            self._report(Presence(is_inside))

    def _report_gap(self, gap: Gap | None) -> None:
        if gap:
            self._last_action = None
            self._report(gap)

"""Turns a platform's signals into reports, one at a time and in order."""

import contextlib
import time
from collections.abc import Callable, Hashable
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Inaccessible, Kind, Unanswered, Window
from assistant.capture.events import Event, EventKind, Gap, Presence, Unheard
from assistant.capture.naming import applications
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Observed, Target
from assistant.capture.observe.gaps import Absence
from assistant.capture.observe.gestures import Gestures, clicked
from assistant.capture.observe.keyboard import Keyboard
from assistant.capture.observe.outcomes import Outcomes
from assistant.capture.observe.pointer import Pointer
from assistant.capture.observe.prefetcher import Prefetcher
from assistant.capture.observe.reporting import Reporter
from assistant.capture.observe.teaching import Describer, why_unheard
from assistant.capture.process.inbox import Inbox
from assistant.capture.signals import (
    Aimed,
    Away,
    Changed,
    Edited,
    Highlighted,
    Key,
    Moved,
    Pressed,
    Released,
    Scrolled,
    Signal,
    Used,
)

_SCROLL_PAUSE_SECONDS = 0.5
_UNHEARD_SECONDS = 5


class Observer:
    """Lives as long as one policy."""

    def __init__(
        self,
        filtered: FilteredScreen,
        inbox: Inbox,
        prefetcher: Prefetcher,
        describer: Describer,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.problem = ""
        """Why the chosen application in front cannot be recorded, with the remedy."""
        self.reporter = Reporter(filtered, describer)
        self._filtered = filtered
        self._describer = describer
        self._prefetcher = prefetcher
        self._clock = clock
        self._pointer = Pointer(filtered, inbox, prefetcher, clock)
        self._keyboard = Keyboard(filtered, inbox, self._pointer)
        self._gestures = Gestures(self._pointer)
        self._outcomes = Outcomes(filtered)
        self.absence = Absence(clock())
        self._last_action: Action | None = None
        self._last_control: Hashable = None
        self._unrecorded: Pressed | None = None
        self._unheard: Unheard | None = None
        self._last_scroll: Scrolled | None = None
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
        elif isinstance(signal, Highlighted):
            self._keyboard.note_highlight()
        elif not self.absence.is_locked:
            with contextlib.suppress(Unanswered):
                self._interpret(signal)

    def settle(self) -> bool:
        """Call when input pauses. False if an application has yet to answer or react: call again then."""
        if self.absence.is_locked:
            return True
        is_answered = True
        for step in (
            self._settle_outcome,
            self._pointer.settle,
            self._settle_keyboard,
            self._settle_front,
            self._settle_teaching,
        ):
            try:
                step()
            except Inaccessible:
                pass
            except Unanswered:
                is_answered = False
        return is_answered and not self._outcomes.is_pending(self._clock())

    def _interpret(self, signal: Signal) -> None:
        match signal:
            case Pressed():
                self._press(signal)
            case Released():
                self._outcomes.note_input(signal.time)
                self._emit(self._gestures.release(signal))
            case Scrolled():
                self._scroll(signal)
            case Key():
                self._key(signal)
            case Aimed():
                self._aim(signal)
            case Used() if self._aimed and self._aimed.click:
                self._use(self._aimed, signal.time)
            case Edited():
                self._emit(self._keyboard.press(Key(signal.time, symbol="")))

    def _aim(self, aim: Aimed) -> None:
        screen, dialog = self._filtered.screen, self._pointer.last_transient
        self._aimed = dialog.control(aim.handle) if dialog else None
        if not aim.is_gone:
            live = self._filtered.look(screen.active_window(), lambda at: screen.ancestors(at, aim.handle))
            if live and live.ancestors and (live.ancestors[-1].name or self._aimed is None):
                self._aimed = live

    def _use(self, aimed: Target, time: float) -> None:
        """A box is heard of only once it has its new state."""
        control = aimed.ancestors[-1]
        if control.is_on is not None and control.kind is Kind.CHECK_BOX:
            before = replace(control, is_on=not self._filtered.screen.node(control.handle).is_on)
            aimed = replace(aimed, ancestors=(*aimed.ancestors[:-1], before))
        self._emit(clicked(aimed, time))

    def _press(self, press: Pressed) -> None:
        self._keyboard.note_click(None)
        self._unrecorded = press
        observed = self._gestures.press(press)
        if observed:
            self._keyboard.note_click(observed.target)
            self._unrecorded = None if observed.target.ancestors else press
            self._unheard = self._unheard if self._unrecorded else None
            self._emit(observed)

    def _key(self, key: Key) -> None:
        self._pointer.note_other_input()
        observed, focus = self._keyboard.press(key), self._keyboard.focus
        if observed and observed.event.kind is EventKind.SHORTCUT:
            event = observed.event
            if event.action.name == "Enter" and self._outcomes.is_choosing(observed.target):
                observed = None
            elif item := self._prefetcher.performed_by(observed.target.window, event.action.name):
                observed = observed._replace(event=replace(event, aliases=(*event.aliases, item)))
        self._emit(observed)
        if observed is None:
            self._outcomes.note_key(focus)
        self._outcomes.note_input(key.time)

    def _scroll(self, scroll: Scrolled) -> None:
        earlier, self._last_scroll = self._last_scroll, scroll
        self._pointer.note_other_input()
        if earlier and 0 <= scroll.time - earlier.time < _SCROLL_PAUSE_SECONDS:
            return
        if target := self._filtered.at(self._filtered.screen.window_at(scroll.x, scroll.y), scroll.x, scroll.y):
            self._emit(Observed(Event(scroll.time, EventKind.SCROLL, target.scroll), target))

    def _emit(self, observed: Observed | None) -> None:
        if observed is None:
            return
        event = observed.event
        if event.kind is not EventKind.SCROLL:
            self._last_scroll = None
        # Two fields may have the same name, or none. A document's paragraphs are one.
        is_same_field = observed.target.handle == self._last_control or event.action.name == Role.DOCUMENT
        if event.kind is EventKind.TYPING and event.action == self._last_action and is_same_field:
            return
        menus, observed = self.reporter.menus_leading_to(observed), self._outcomes.as_entry(observed)
        late = self._outcomes.follow(observed)
        for each in (late, *menus, None if self._outcomes.holds_back(observed) else observed):
            if each:
                self._publish(each)

    def _publish(self, observed: Observed) -> None:
        self._arrive(observed.target, observed.event.time)
        self._last_action, self._last_control = observed.event.action, observed.target.handle
        self.reporter.report(observed)

    def _arrive(self, target: Target, now: float) -> None:
        """Only moving to another main window is an action: a dialog is the result of one."""
        earlier, self._main_window = self._main_window, target.window.main
        if earlier != self._main_window:
            self._set_inside(True)
            if earlier is not None:
                self._last_action = Action(target.app, Role.WINDOW)
                self.reporter.pass_on(Event(now, EventKind.WINDOW, self._last_action))

    def _settle_keyboard(self) -> None:
        self._emit(self._keyboard.settle(self._clock()))

    def _settle_outcome(self) -> None:
        if late := self._outcomes.settle(self._clock()):
            self._publish(late)

    def _settle_teaching(self) -> None:
        if not self.reporter.is_teaching:
            self._unheard = self._unrecorded = None
            return
        if target := self._pointer.resting_on:
            self._describer.anticipate(target, self._filtered.consent)
        # Asked at each look until then, since the window may come to the front, or its page load, only later.
        press = self._unrecorded
        is_recent = press is not None and self._clock() - press.time < _UNHEARD_SECONDS
        if press and is_recent and (unheard := why_unheard(self._filtered, press)):
            earlier, self._unheard, self._unrecorded = self._unheard, unheard, None
            if unheard != earlier:
                self.reporter.pass_on(unheard)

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
        self.reporter.languages.is_known(window)
        self._prefetcher.note_front(window, self._filtered.consent)
        if not (applications.is_browser(whole.app) and self._filtered.consent.policy.sites):
            return whole
        page = self._filtered.screen.page(window)
        self._pointer.note_page(page[-1] if page else None)
        is_elsewhere = page and privacy.site_of(page[-1].address) and not self._filtered.narrow(whole, page)
        return None if is_elsewhere else whole

    def _set_inside(self, is_inside: bool) -> None:
        if is_inside != self._is_inside:
            self._is_inside = is_inside
            self.reporter.pass_on(Presence(is_inside))

    def _report_gap(self, gap: Gap | None) -> None:
        if gap:
            self._last_action = None
            self.reporter.pass_on(gap)

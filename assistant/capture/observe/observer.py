"""Turns a platform's signals into reports, one at a time and in order."""

import contextlib
import time
from collections.abc import Callable, Hashable
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Inaccessible, Kind, Unanswered, Window
from assistant.capture.events import Event, EventKind, Gap, Presence, Report, Unheard
from assistant.capture.naming import applications
from assistant.capture.naming.content_tracker import ContentTracker
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Observed, Target
from assistant.capture.observe.gaps import Absence
from assistant.capture.observe.gestures import Gestures, clicked
from assistant.capture.observe.keyboard import Keyboard
from assistant.capture.observe.language import InterfaceLanguages
from assistant.capture.observe.outcomes import Outcomes
from assistant.capture.observe.pointer import Pointer
from assistant.capture.observe.prefetcher import Prefetcher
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
_OPENING_ROLES = (Role.MENU, Role.MENU_ITEM, Role.ROW)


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
        self.is_teaching = False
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
        self._open_menus: list[Action] = []
        self._unrecorded: Pressed | None = None
        self._unheard: Unheard | None = None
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
        if event.kind is EventKind.TYPING and event.action == self._last_action:
            return
        menus, observed = self._menus_leading_to(observed), self._outcomes.as_entry(observed)
        late = self._outcomes.follow(observed)
        for each in (late, *menus, None if self._outcomes.holds_back(observed) else observed):
            if each:
                self._publish(each)

    def _menus_leading_to(self, observed: Observed) -> list[Observed]:
        """Those that were opened by hovering or by arrow keys. Whoever follows the task must still be shown them."""
        event, target = observed.event, observed.target
        if not (self.is_teaching and event.kind is EventKind.CLICK and target.down_to(Kind.MENU)):
            return []
        menus: dict[str, Observed] = {}
        for end, node in enumerate(target.control[:-1], 1):
            # A menu right within a drop-down or a button is opened by that, and a window's own by a right-click.
            is_opener = end > 1 and target.control[end - 2].kind in (Kind.MENU_BAR, Kind.MENU)
            if is_opener and node.kind in (Kind.MENU, Kind.MENU_ITEM) and node.name:
                menus.setdefault(node.name, clicked(replace(target, ancestors=target.control[:end]), event.time))
        # An entry and the menu that it opens may differ in their role.
        opened = {(each.path, each.name) for each in self._open_menus}
        return [menu for menu in menus.values() if (menu.event.action.path, menu.event.action.name) not in opened]

    def _publish(self, observed: Observed) -> None:
        event, target = observed.event, observed.target
        self._arrive(target, event.time)
        self._last_action = event.action
        if event.action.role in (Role.FIELD, Role.TYPING):
            self._filtered.consent.echoes.note_field(target.ancestors)
        elif event.kind is EventKind.CLICK and not target.window.is_popup:
            self._filtered.consent.echoes.note_click(target.ancestors)
        menus = [each for each in (event.action, *event.aliases) if each.role in _OPENING_ROLES]
        if event.kind is not EventKind.SCROLL:
            self._open_menus = [*self._open_menus[-8:], *menus] if menus else []
        action = self._languages.marked(self._content_tracker.marked(event.action), target.window)

        def marked(other: Action) -> Action:
            is_content = other.is_content or (action.is_content and other.role is not Role.SHORTCUT)
            return self._languages.marked(replace(other, is_content=is_content), target.window)

        if action.onto and marked(action.onto).is_content:
            action = replace(action, is_content=True)
        if any(node.is_inferred for node in target.ancestors) and event.kind is not EventKind.SHORTCUT:
            action = replace(action, is_content=True)
        legacy = event.legacy or _legacy_action(observed)
        aliases = tuple(map(marked, (*event.aliases, *_keys_that_do(observed))))
        event = replace(
            event, action=action, aliases=aliases, legacy=marked(legacy) if legacy and legacy != action else None
        )
        if self.is_teaching:
            self._describer.describe(observed._replace(event=event), self._filtered.consent)
        else:
            self._report(event)

    def _report(self, report: Report) -> None:
        self._describer.pass_on(report)

    def _arrive(self, target: Target, now: float) -> None:
        """Only moving to another main window is an action: a dialog is the result of one."""
        earlier, self._main_window = self._main_window, target.window.main
        if earlier != self._main_window:
            self._set_inside(True)
            if earlier is not None:
                self._last_action = Action(target.app, Role.WINDOW)
                self._report(Event(now, EventKind.WINDOW, self._last_action))

    def _settle_keyboard(self) -> None:
        self._emit(self._keyboard.settle(self._clock()))

    def _settle_outcome(self) -> None:
        if late := self._outcomes.settle(self._clock()):
            self._publish(late)

    def _settle_teaching(self) -> None:
        press, self._unrecorded = self._unrecorded, None
        if not self.is_teaching:
            self._unheard = None
            return
        if target := self._pointer.resting_on:
            self._describer.anticipate(target, self._filtered.consent)
        if press and (unheard := why_unheard(self._filtered, press)) and unheard != self._unheard:
            self._unheard = unheard
            self._report(unheard)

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
            self._report(Presence(is_inside))

    def _report_gap(self, gap: Gap | None) -> None:
        if gap:
            self._last_action = None
            self._report(gap)


def _legacy_action(observed: Observed) -> Action | None:
    """What format 1 recorded for this. Of a double-click or a drag it had only the first click."""
    event, target = observed.event, observed.target.legacy
    if event.replaces_last or event.kind is EventKind.UNKNOWN:
        return None
    if event.kind is EventKind.SHORTCUT:
        return replace(event.action, app=target.app)
    if event.action.role is Role.FIELD and (choice := target.down_to(Kind.CHOICE)):
        return choice.click
    return {EventKind.TYPING: target.typing, EventKind.SCROLL: target.scroll}.get(event.kind, target.click)


def _keys_that_do(observed: Observed) -> list[Action]:
    """The shortcut of a menu item or button, and Enter for a default button."""
    event, target = observed.event, observed.target
    if event.kind is not EventKind.CLICK or event.action.gesture or not target.control:
        return []
    control = target.control[-1]
    return [
        Action(target.app, Role.SHORTCUT, keys)
        for keys in (control.keys.shortcut, "Enter" * control.is_default)
        if keys
    ]

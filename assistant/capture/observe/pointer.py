"""Tells which control a click meant, although the click may remove that control before anyone can ask.

While the button is down the screen can be believed. After it is up, only what was seen before the press can: what the
pointer rested on, and the controls of open menus and dialogs. Failing those, the click is unknown, never guessed.
"""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from assistant.capture.backend import Control, Kind, Unanswered, Window
from assistant.capture.naming import applications
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.observe.prefetcher import Prefetcher, Transient, transient_windows
from assistant.capture.process.inbox import Inbox
from assistant.capture.signals import Button, Moved, Pressed, Released, Scrolled

_NEAR = 3
"""Pixels that a pointer slips during a click."""
_FRESH_SECONDS = 0.5
_NOTING_SECONDS = 0.02
_NEW_PAGE_SECONDS = 1.5
_PAGE_PAUSES = (0, 0.02, 0.04, 0.08, 0.1)
_PAGE_SECONDS = 0.2
"""Later than this after a click, a page may have changed what it shows."""
_TOGGLE_SECONDS = 0.5
"""Later than this after a click, a check box shows its new state. A page's may take longer."""

Point = Moved | Pressed | Released | Scrolled


def is_near(one: Point, other: Point) -> bool:
    return abs(one.x - other.x) <= _NEAR and abs(one.y - other.y) <= _NEAR


def _before_the_click(late: Target) -> Target:
    """A check box in the state that it had. Its dialog may close before `Outcomes` can correct a wrong one."""
    box = late.ancestors[-1] if late.ancestors else None
    if box is None or box.kind is not Kind.CHECK_BOX or box.is_on is None or late.page:
        return late
    return replace(late, ancestors=(*late.ancestors[:-1], replace(box, is_on=not box.is_on)))


@dataclass(frozen=True, slots=True)
class _Look:
    point: Point
    window: Window | None
    target: Target | None
    finished: float
    is_doubtful: bool = False
    """Something has changed since, or a page had not yet told what it holds."""


def _has_opened(press: Point, window: Window, rested: _Look | None) -> bool:
    """A context menu may open at the press, with its corner under the pointer, and be heard of first."""
    place = window.place
    if not (isinstance(press, Pressed) and press.button is Button.RIGHT and window.is_popup and place):
        return False
    is_at_side = min(abs(press.x - place.x), abs(press.x - place.x - place.width)) <= _NEAR
    return is_at_side and not (rested and rested.window == window)


class Pointer:
    def __init__(
        self, filtered: FilteredScreen, inbox: Inbox, prefetcher: Prefetcher, clock: Callable[[], float]
    ) -> None:
        self._filtered = filtered
        self._screen = filtered.screen
        self._inbox = inbox
        self._prefetcher = prefetcher
        self._clock = clock
        self._rested: _Look | None = None
        self._clicked: _Look | None = None
        self._transients: list[Transient] = []
        self.last_transient: Transient | None = None
        """The latest menu or dialog, also once it has closed."""
        self.carried_from: Window | None = None
        """The window of a row that is held down, and so may hang on the pointer as a pop-up."""
        self._is_surveyed = False
        self._is_survey_spent = False
        self._knows_windows = False
        self._noted_at = 0.0
        self._page: tuple[Control | None, float] = (None, 0.0)

    def note_other_input(self) -> None:
        """Keys and scrolling move things about."""
        self._rested = self._clicked = None
        self._is_survey_spent = True

    def note_change(self) -> None:
        """New menus and dialogs are noted at once. Old ones stay for now: the click that closed one may yet arrive."""
        self._clicked = None
        self._is_surveyed = self._knows_windows = False
        if self._rested:
            self._rested = replace(self._rested, is_doubtful=True)
        if abs(self._clock() - self._noted_at) < _NOTING_SECONDS:
            return
        known = [each.window for each in self._transients]
        new = [window for window in transient_windows(self._screen) if window not in known]
        if not self._is_overtaken():
            self._transients = [*(Transient(window, inputs=-1) for window in new), *self._transients]
            self._knows_windows, self._noted_at = True, self._clock()

    def settle(self) -> None:
        """Look ahead of the next click. What is seen after that click has happened is thrown away."""
        if not self._is_surveyed or (self._is_survey_spent and self._transients):
            transients = self._prefetcher.survey(self._filtered, self._transients)
            if self._is_overtaken():
                return
            self._transients, self._is_survey_spent = transients, False
            self._is_surveyed = self._knows_windows = True
            self.last_transient = next(iter(transients), self.last_transient)
        point = self._inbox.pointer
        if point and not self._is_fresh(self._rested, point, self._clock()):
            window = self._beneath(point, self.carried_from)
            target = self._filtered.at(window, point.x, point.y)
            if not self._is_overtaken():
                self._rested = _Look(point, window, target, self._clock(), target is not None and target.is_bare_page)
                self.note_page(target.page if target else None)

    def note_page(self, page: Control | None) -> None:
        """The page in front, before the next click."""
        if page and page != self._page[0] and not self._is_overtaken():
            self._page = (page, self._clock())

    def resolve(self, press: Pressed | Released) -> Target | None:
        """None if the click may not be recorded; a target with no ancestors if its control is unknown."""
        rested, self._rested = self._rested, None
        if rested and not is_near(rested.point, press):
            rested = None
        if rested and self._is_fresh(rested, press, press.time):
            self._clicked = rested
        elif not (self._clicked and is_near(self._clicked.point, press) and press.time < self._clicked.finished):
            # Otherwise this is a burst: the click is older than the latest look, and another could tell no more.
            self._clicked = _Look(press, None, self._examine(press, rested), self._clock())
        self._is_survey_spent = True
        return self._clicked.target

    def look_again(self, release: Released, source: Window) -> Target | None:
        """Where a drag ends. The drop itself may change what is there, so what the pointer rested on comes first."""
        rested = self._rested
        self.note_other_input()
        if rested and rested.target and rested.target.ancestors and is_near(rested.point, release):
            return rested.target
        with contextlib.suppress(Unanswered):
            return self._filtered.at(self._beneath(release, source), release.x, release.y)
        return None

    @property
    def resting_on(self) -> Target | None:
        return self._rested.target if self._rested else None

    def is_on_menu(self, point: Point) -> bool:
        return any(each.window.is_popup and each.holds(point.x, point.y) for each in self._transients)

    def _beneath(self, point: Point, source: Window | None) -> Window | None:
        """The window at the point, without what is being dragged from `source`."""
        window = self._screen.window_at(point.x, point.y)
        return source if window and source and window.is_popup and window.main == source.main else window

    def _examine(self, press: Point, rested: _Look | None) -> Target | None:
        window, live, is_held = None, None, False
        # A second try tells an application that is busy opening a dialog from one that is frozen.
        for _ in range(1 if rested else 2):
            try:
                window = window or self._screen.window_at(press.x, press.y)
                if window and _has_opened(press, window, rested) and (owner := self._screen.active_window()):
                    return self._filtered.at(owner, press.x, press.y) if owner.main == window.main else None
                live = self._filtered.at(window, press.x, press.y)
            except Unanswered:
                live = self._unknown(window)
            else:
                is_held = isinstance(press, Pressed) and not self._inbox.holds(Released)
                break
        if rested and not rested.is_doubtful and (not is_held or rested.window != window):
            return rested.target
        is_new = window is not None and window.is_transient and all(window != t.window for t in self._transients)
        if is_new and self._knows_windows:
            live, is_held = self._unknown(window), False  # The press itself opened it, under the pointer.
        target = live if is_held else self._recall(press, rested, window, live)
        if target and target.is_bare_page and not (is_held and rested and self._was_as_bare(rested, target)):
            return self._ask_again(press, target)
        return target

    def _was_as_bare(self, rested: _Look, bare: Target) -> bool:
        """Whether the spot is truly blank: it was so a moment ago, in a page that has told of other things."""
        with contextlib.suppress(Unanswered):
            return rested.target == bare and bool(self._screen.node(bare.handle).find({Kind.BUTTON, Kind.LINK}))
        return False

    def _recall(self, press: Point, rested: _Look | None, window: Window | None, live: Target | None) -> Target | None:
        """`live` was seen too late to be believed on its own."""
        transient = next((each for each in self._transients if each.holds(press.x, press.y)), None)
        expected = transient.window if transient else window
        if rested and expected in (None, rested.window):
            return rested.target
        if transient and not (live and live.ancestors and window == expected):
            listed = None if self._is_survey_spent else transient.control_at(press.x, press.y)
            return listed or self._unknown(expected)
        if live and self._clock() - press.time > _TOGGLE_SECONDS:
            live = _before_the_click(live)
        if live is None or live.window.is_transient:
            return live
        is_next_page = live.page and (live.page != self._page[0] or self._clock() - press.time > _PAGE_SECONDS)
        return replace(live, ancestors=()) if is_next_page or not self._knows_windows else live

    def _ask_again(self, press: Point, bare: Target) -> Target | None:
        """A browser draws a new page, and takes clicks on it, well before it says what the page holds."""
        unknown = replace(bare, ancestors=())
        is_new = bare.page != self._page[0] or self._clock() - self._page[1] < _NEW_PAGE_SECONDS
        for pause in _PAGE_PAUSES if is_new else _PAGE_PAUSES[:1]:
            time.sleep(pause)
            try:
                target = self._filtered.at(bare.window, press.x, press.y)
            except Unanswered:
                return unknown
            if target and target.page != bare.page:
                return unknown
            if target is None or not target.is_bare_page:
                return target
        return unknown if is_new else bare

    def _unknown(self, window: Window | None) -> Target | None:
        app = self._filtered.consent.app_of(window) if window else None
        if window is None or app is None or applications.is_browser(app):
            return None  # In a browser the window might be private, or the site not chosen.
        return Target(window, app, app, (), ())

    def _is_overtaken(self) -> bool:
        return self._inbox.holds(Pressed)

    @staticmethod
    def _is_fresh(look: _Look | None, point: Point, now: float) -> bool:
        if look is None or look.is_doubtful:
            return False
        return is_near(look.point, point) and abs(now - look.finished) < _FRESH_SECONDS

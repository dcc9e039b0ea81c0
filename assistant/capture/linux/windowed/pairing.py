"""Tells which accessible object is which window. Nothing links the two but process, size, title and activity."""

import contextlib
from collections.abc import Callable, Hashable
from typing import NamedTuple

from assistant.capture.backend import Inaccessible, Kind, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.linux.atspi.elements import GTK_4, Elements
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.atspi.roles import AtspiState
from assistant.capture.linux.remedies import why_inaccessible
from assistant.capture.linux.windowed.pixels import EXACT_TOOLKITS, Pixels, misfit, scale_of
from assistant.capture.linux.windowed.windows import WindowList
from assistant.capture.naming import applications

DECORATION = 240
"""The most, in a toolkit's pixels, by which its idea of a window's size differs from the display's."""
_REMEMBERED = 200


class Pairing(NamedTuple):
    top_level: Ref
    size: tuple[int, ...]
    scale: float
    toolkit: str


class _Candidate(NamedTuple):
    """Ordered from the likeliest."""

    has_other_title: bool
    has_other_activity: bool
    misfit: int
    pairing: Pairing


class Pairings:
    def __init__(
        self,
        elements: Elements,
        windows: WindowList,
        announcements: Announcements,
        processes: Callable[[], dict[Ref, int]],
    ) -> None:
        self._elements = elements
        self._windows = windows
        self._announcements = announcements
        self._processes = processes
        self._known: dict[tuple[int, int], Pairing] = {}
        self._checked_active: Ref | None = None

    def of(self, window: Window, main: bool = False) -> Pairing:
        """A pop-up has that of its main window."""
        active = self._announcements.active
        if active != self._checked_active or len(self._known) > _REMEMBERED:
            # Paired afresh whenever another window comes to the front, so that no mistake lasts.
            self._checked_active = active
            if active and active not in (pairing.top_level for pairing in self._known.values()):
                self._known = {key: known for key, known in self._known.items() if known.top_level.app != active.app}
        number = _number(window.main if main or window.is_popup else window.handle)
        pairing = self._known.get((number, window.process))
        if pairing and number == window.handle and window.place and pairing.size != window.place[2:]:
            pairing = None  # It may have moved to a screen with another scale.
        if pairing and number != window.main and not self._elements.showing([pairing.top_level]):
            pairing = None  # Window numbers are used again.
        if pairing is None:
            pairing = self._known[number, window.process] = self._pair(window, number)
        return pairing

    def lately_announced(self, window: Window) -> list[Ref]:
        """What its application has shown or given the focus."""
        app, heard = self.of(window).top_level.app, self._announcements
        return [ref for ref in dict.fromkeys([*heard.shown.copy(), *heard.focused.copy()]) if ref.app == app]

    def is_misnamed(self, window: Window, name: str) -> bool:
        """Whether Chromium has named the main window after a dialog or the find bar, and not after its page."""
        app = applications.everyday_name(window.program)
        if name.endswith(app) or not applications.is_browser(app) or self.of(window, main=True).toolkit != "Chromium":
            return False
        return not _is_titled(name, self._windows.outline(_number(window.main))[1])

    def pixels(self, window: Window, ref: Ref | None = None) -> Pixels:
        """How the window, or this object in it, counts pixels."""
        if ref and (inner := self.inner_pixels(window, ref)):
            return inner[1]
        pairing = self.of(window)
        pixels = Pixels(pairing.scale)
        # GTK 4 counts from the window's corner, and the others scale from the corner of the window's own screen.
        if pairing.toolkit == GTK_4 or (pairing.scale != 1 and pairing.toolkit in EXACT_TOOLKITS):
            place = self._windows.outline(_number(window.main))[0] if window.is_popup else window.place
            (box,) = self._elements.extents([pairing.top_level])
            return pixels.centred(box, place) if place and box else pixels
        return pixels

    def inner_pixels(self, window: Window, ref: Ref) -> tuple[Ref, Pixels] | None:
        """The part of the window that holds this object and counts pixels in its own way, if there is one."""
        pairing = self.of(window)
        page = self._elements.holder(ref, Kind.PAGE)
        if page and pairing.toolkit == "Chromium":
            return page, self.page_pixels(window, page)  # Its pages count device pixels, though its toolbars do not.
        # LibreOffice forgets its menu bar, and that its window has moved, until the pointer has been in the window.
        pane = None if window.is_transient else self._elements.office_pane(ref)
        if pane and window.place and (box := self._elements.extents([pane])[0]):
            return pane, Pixels(pairing.scale).grounded(box, window.place)
        return None

    def page_pixels(self, window: Window, page: Ref | None = None) -> Pixels:
        """How a browser is asked for a point, and how Chromium's pages count."""
        return Pixels()

    def _pair(self, window: Window, number: int) -> Pairing:
        place, title = self._windows.outline(number)
        is_active = (active := self._windows.active()) is not None and active.handle == number
        ranked = sorted(
            candidate
            for root in self._roots_of(window)
            for candidate in self._candidates(root, number, place, title, is_active)
        )
        if not ranked or (len(ranked) > 1 and ranked[0][:3] == ranked[1][:3]):
            raise Unanswered
        # A new private window must never pass for the ordinary one beneath it, as it would until it is announced.
        twins = [each for each in self._windows.showing() if each.process == window.process and each.place == place]
        if len(twins) > 1 and (len(ranked) < len(twins) or ranked[0].has_other_title):
            raise Unanswered
        return ranked[0].pairing

    def _candidates(self, root: Ref, number: int, place: Rect, title: str, is_active: bool) -> list[_Candidate]:
        elements, found = self._elements, []
        tops = elements.showing(elements.children(root))
        toolkit = elements.toolkit(root)
        facts = zip(tops, elements.extents(tops), elements.names(tops), elements.states(tops), strict=True)
        for top, box, name, state in facts:
            if box and (fit := self._fit(number, place, box, toolkit)):
                pairing = Pairing(top, place[2:], fit[0], toolkit)
                has_other_activity = bool(state & AtspiState.ACTIVE) != is_active
                found.append(_Candidate(not _is_titled(name, title), has_other_activity, fit[1], pairing))
        return found

    def _fit(self, number: int, place: Rect, box: Rect, toolkit: str) -> tuple[float, int] | None:
        """The scale at which the toolkit's box is this window, and the misfit then; None if it cannot be."""
        if not (scale := scale_of(place, box, toolkit)):
            return None
        shown = Pixels(scale).to_device(box)
        is_near = misfit(shown._replace(x=place.x, y=place.y), place) <= DECORATION * scale
        return (scale, misfit(shown, place)) if is_near else None

    def _roots_of(self, window: Window) -> list[Ref]:
        roots = self._processes()
        if found := [root for root, process in roots.items() if process == window.process]:
            return found
        # In a sandbox such as Flatpak's, the window and the bus know a program by different process ids.
        app = applications.everyday_name(window.program)
        seen = {each.process for each in self._windows.applications()}
        for root in (root for root, process in roots.items() if process not in seen):
            with contextlib.suppress(Unanswered):
                if applications.is_named_by(app, self._elements.names([root])[0]):
                    found.append(root)
        if not found:
            raise Inaccessible(why_inaccessible(window.process))
        return found


def _is_titled(name: str, title: str) -> bool:
    """Chromium puts remarks such as "Audio playing" between the page's title and its own name."""
    return name.startswith(title.rpartition(" - ")[0] or title)


def _number(handle: Hashable) -> int:
    assert isinstance(handle, int)
    return handle

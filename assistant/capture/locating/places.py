"""Where a control that was found can be clicked, or else why it cannot."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from assistant.capture.backend import Control, Kind, Unanswered
from assistant.capture.events import Location, Rect, Sight
from assistant.capture.naming import controls
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.tree.scrolling import out_of_view

_BLANK_SPOT = (64, 32)
_EDGE = 0.2
"""The share of a page's height, at its top and bottom, that a bar which stays in place may cover."""


class Places:
    """Each method returns None if the control turns out not to be on screen at all."""

    def __init__(self, filtered: FilteredScreen) -> None:
        self._filtered = filtered
        self._screen = filtered.screen

    def of_control(self, target: Target, is_meant: Callable[[Target], bool]) -> Location | None:
        """`is_meant` tells whether a click that hits this would do."""
        kind = target.ancestors[-1].kind
        if kind in (Kind.DOCUMENT, Kind.LIST):
            area = self.of_area(target)
            return self._blank_spot(target, area) if area and area.place and kind is Kind.LIST else area
        place, hit = self._visible_place(target), None
        # A menu may cover the middle of a control, and a row's middle may be a link of its own.
        for share in (0.5, 0.1, 0.9) if place else ():
            assert place
            x, y = place.x + int(place.width * share), place.y + place.height // 2
            front = self._screen.window_at(x, y)
            if front and front != target.window and self._filtered.consent.is_own(front):
                # The hint's card makes way, but only once it is told that the control is beneath it.
                return self._scrolled(target) or Location(Sight.SHOWING, place)
            hit = self._at(target, x, y) if front == target.window else None
            if hit and (is_meant(hit) or hit.handle == target.handle):
                return Location(Sight.SHOWING, place)
        if scrolled := self._scrolled(target):
            return scrolled
        if place is None or (hit is None and self._screen.window_at(*place.middle) == target.window):
            return None
        if hit and target.page and hit.down_to(Kind.DIALOG) == target.down_to(Kind.DIALOG):
            # A page may draw a check box itself, over the real one.
            if kind in (Kind.CHECK_BOX, Kind.OPTION) and hit.ancestors == target.ancestors[: len(hit.ancestors)]:
                return Location(Sight.SHOWING, place)
            return self._under_a_bar(target, place)
        return Location(Sight.COVERED)

    def of_area(self, target: Target) -> Location | None:
        place = self._visible_place(target)
        if place is None:
            return self._scrolled(target)
        fronts = (
            self._screen.window_at(place.x + int(place.width * share), place.middle[1]) for share in (0.5, 0.1, 0.9)
        )
        is_clear = any(each == target.window or (each and self._filtered.consent.is_own(each)) for each in fronts)
        return Location(Sight.SHOWING, place) if is_clear else Location(Sight.COVERED)

    def around(self, targets: Sequence[Target]) -> Location | None:
        places = list(filter(None, map(self._visible_place, targets)))
        if not places:
            return self._scrolled(targets[0]) if targets else None
        front = self._screen.window_at(*places[0].middle)
        is_clear = front == targets[0].window or (front and self._filtered.consent.is_own(front))
        return Location(Sight.SHOWING, Rect.around(places)) if is_clear else Location(Sight.COVERED)

    def beside_field(self, choice: Target, place: Rect) -> Rect:
        """Of a drop-down that can be typed in, only the arrow opens the list."""
        fields = self._screen.node(choice.handle).find({Kind.FIELD}) if not choice.page else ()
        for node in fields[:1]:
            if box := self._screen.place(choice.window, (*choice.ancestors, Control(Kind.FIELD, handle=node.handle))):
                left = place._replace(width=box.x - place.x)
                right = place._replace(x=box.x + box.width, width=place.x + place.width - box.x - box.width)
                arrow = max(left, right, key=lambda side: side.width)
                return arrow if arrow.width > place.height // 3 else place
        return place

    def _at(self, target: Target, x: int, y: int) -> Target | None:
        with contextlib.suppress(Unanswered):
            return self._filtered.narrow(target, self._screen.control_at(target.window, x, y))
        return None

    def _visible_place(self, target: Target) -> Rect | None:
        window, place = target.window, self._screen.place(target.window, target.ancestors)
        for end, node in enumerate(target.ancestors[:-1], 1):
            if place and node.kind is Kind.PAGE and not window.is_popup:
                place = _overlap(place, self._screen.place(window, target.ancestors[:end]))
        return _overlap(place, window.place)

    def _scrolled(self, target: Target) -> Location | None:
        if target.window.is_popup and target.window.place and not target.down_to(Kind.LIST):
            place, view = self._screen.place(target.window, target.ancestors), target.window.place
            is_out = place is not None and not view.y <= place.middle[1] < view.y + view.height
            return (
                Location(Sight.BELOW if place.y > view.y else Sight.ABOVE, scroller=view) if place and is_out else None
            )
        away = out_of_view(self._screen.node(target.ancestors[-1].handle))
        if away is None:
            return None
        holders = controls.down_to(target.ancestors, Kind.PAGE)
        box = replace(target, ancestors=(*holders, Control(Kind.AREA, handle=away.scroller.handle)))
        scroller = None if away.scroller.kind is Kind.PAGE else self._visible_place(box)
        if scroller is None and away.scroller.kind is not Kind.PAGE:
            return None
        return Location(Sight.BELOW if away.is_below else Sight.ABOVE, scroller=scroller)

    def _under_a_bar(self, target: Target, place: Rect) -> Location:
        page = target.down_to(Kind.PAGE)
        view = page and self._screen.place(target.window, page.ancestors)
        share = (place.middle[1] - view.y) / view.height if view else 0.5
        return Location(Sight.ABOVE if share < _EDGE else Sight.BELOW if share > 1 - _EDGE else Sight.COVERED)

    def _blank_spot(self, target: Target, area: Location) -> Location | None:
        """A click must miss the list's rows. Where it tells of none, only the whole list can be marked."""
        children = self._screen.node(target.ancestors[-1].handle).children
        if area.place is None or all(child.kind not in (Kind.ROW, Kind.CELL) for child in children):
            return area
        (width, height), whole = _BLANK_SPOT, area.place
        for x in (whole.middle[0] - width // 2, whole.x + whole.width - width - height):
            spot = Rect(x, whole.y + whole.height - height - height // 2, width, height)
            hits = [self._at(target, spot.middle[0], y) for y in (spot.y, spot.middle[1])]
            if all(hit and hit.handle == target.handle for hit in hits):
                return Location(Sight.SHOWING, spot)
        return Location(Sight.BELOW, scroller=whole)


def _overlap(one: Rect | None, other: Rect | None) -> Rect | None:
    if one is None or other is None:
        return None
    left, top = max(one.x, other.x), max(one.y, other.y)
    right, bottom = min(one.x + one.width, other.x + other.width), min(one.y + one.height, other.y + other.height)
    return Rect(left, top, right - left, bottom - top) if right > left and bottom > top else None

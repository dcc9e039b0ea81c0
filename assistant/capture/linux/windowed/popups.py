"""Finds what an open menu shows. Asked for a point in one, toolkits answer with the control beneath it."""

import contextlib
from collections.abc import Collection, Hashable

from assistant.capture.backend import Kind, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.linux.atspi import gtk4, walking
from assistant.capture.linux.atspi.bus import ROOT, Ref
from assistant.capture.linux.atspi.elements import FIREFOX, GTK_3, GTK_4, Elements
from assistant.capture.linux.atspi.roles import KINDS
from assistant.capture.linux.windowed.pairing import Pairings
from assistant.capture.linux.windowed.pixels import Pixels, misfit
from assistant.capture.linux.windowed.windows import WindowList

_ITEM_KINDS = (Kind.MENU, Kind.MENU_ITEM)
_PANEL_KINDS = (Kind.BUTTON, Kind.FIELD, Kind.CELL)
_QT = "Qt"
_SHADOW = 40
_REMEMBERED = 200


class PlacedPopups:
    def __init__(self, elements: Elements, windows: WindowList, pairings: Pairings) -> None:
        self._elements = elements
        self._windows = windows
        self._pairings = pairings
        self._items: dict[tuple[Hashable, Rect | None], list[Ref]] = {}
        self._panel: tuple[tuple[Hashable, Rect | None], Ref] | None = None
        self._popover: tuple[Window, Rect, Ref] | None = None

    def items(self, popup: Window) -> list[Ref]:
        """Empty if the pop-up is no menu or choice."""
        if self._pairings.of(popup).toolkit == GTK_4:
            return []  # Its menus also hold buttons, and do answer for a point.
        key = (popup.handle, popup.place)
        items = self._items.get(key, [])
        if (items and self._elements.showing(items[:1])) or self._known_panel(popup):
            return items
        if len(self._items) > _REMEMBERED:
            self._items.clear()
        top = self.top_level(popup)
        items = self._items_within(popup, top, _ITEM_KINDS)
        if not items and top and any(walking.walk(self._elements, top, _PANEL_KINDS)):
            self._panel = (key, top)  # Its owner, which takes long to search, holds no more.
        elif not items:
            owner = self._owner(popup)
            items = self._items_within(popup, owner, _ITEM_KINDS) or self._items_within(popup, owner, (Kind.ROW,))
        self._items[key] = items
        return items

    def with_hidden(self, items: list[Ref]) -> list[Ref]:
        """Also those of the same menu or list that are scrolled out of view."""
        elements = self._elements
        entries = elements.children(self._menu_of(items[0]))
        groups = [each for each, role in zip(entries, elements.roles(entries), strict=True) if role not in KINDS]
        return [*entries, *(each for group in elements.children_of(groups) for each in group)] or items

    def _menu_of(self, item: Ref) -> Ref:
        *_, outer, inner, _ = item, item, *self._elements.ancestry(item)
        is_group = self._elements.kind(inner) is None and self._elements.kind(outer) in (Kind.MENU, Kind.LIST)
        return outer if is_group else inner

    def _known_panel(self, popup: Window) -> Ref | None:
        is_same = self._panel is not None and self._panel[0] == (popup.handle, popup.place)
        return self._panel[1] if self._panel and is_same and self._elements.showing(self._panel[1:]) else None

    def top_level(self, popup: Window) -> Ref | None:
        """A context menu has one of its own; a menu bar's menu does not."""
        if panel := self._known_panel(popup):
            return panel
        pairing = self._pairings.of(popup)
        if pairing.toolkit == GTK_4:
            return self._find_popover(popup)
        pixels = self._pairings.pixels(popup)
        # Firefox keeps its main menu and other panels within the window that they belong to.
        holder = pairing.top_level if pairing.toolkit == FIREFOX else Ref(pairing.top_level.app, ROOT)
        tops = self._elements.children(holder)
        tops += self._unlisted_menus(popup) if pairing.toolkit in (_QT, GTK_3) else []
        tops = self._elements.showing(tops)
        misfits = [
            (misfit(pixels.to_device(box), popup.place), top)
            for top, box in zip(tops, self._elements.extents(tops), strict=True)
            if box and popup.place
        ]
        return min(misfits)[1] if misfits and min(misfits)[0] <= _SHADOW * pixels.scale else None

    def _unlisted_menus(self, popup: Window) -> list[Ref]:
        """Qt's context menus, and the menus of GTK's plain buttons, are nobody's children. They are only announced."""
        elements, announced = self._elements, self._pairings.lately_announced(popup)
        kinds = dict(zip(announced, map(KINDS.get, elements.roles(announced)), strict=True))
        if self._pairings.of(popup).toolkit == _QT:
            return [ref for ref in announced if kinds[ref] is Kind.MENU]
        menus = []
        for item in (ref for ref in announced if kinds[ref] is Kind.MENU_ITEM):
            with contextlib.suppress(Unanswered):
                *_, opener, menu, _ = item, item, *elements.ancestry(item)
                menus += [menu] if elements.kind(opener) is Kind.BUTTON else []
        return menus

    def popover_pixels(self, popup: Window) -> Pixels:
        """GTK 4 places a pop-up at its button's corner, wherever it really is."""
        top = self._find_popover(popup)
        box = self._elements.extents([top])[0] if top else None
        if box is None or popup.place is None:
            raise Unanswered
        return Pixels(self._pairings.of(popup).scale).centred(box, popup.place)

    def _find_popover(self, popup: Window) -> Ref | None:
        if popup.place and (self._popover is None or self._popover[:2] != (popup, popup.place)):
            size = Pixels(self._pairings.of(popup).scale).from_device(*popup.place[2:])
            found = gtk4.popover(self._elements, self._owner(popup), size, self._pairings.lately_announced(popup))
            self._popover = (popup, popup.place, found) if found else None
        return self._popover[2] if self._popover else None

    def _owner(self, popup: Window) -> Ref:
        active = self._windows.active()
        return self._pairings.of(active if active and active.main == popup.main else popup).top_level

    def _items_within(self, popup: Window, root: Ref | None, kinds: Collection[Kind]) -> list[Ref]:
        if root is None or popup.place is None:
            return []
        fitting: dict[Ref, tuple[int, list[Ref]]] = {}
        known: dict[Ref, dict[Ref, Rect]] = {}
        for group in filter(None, walking.walk(self._elements, root, kinds)):
            if Kind.ROW in kinds and not self._elements.holder(group[0], Kind.CHOICE):
                continue  # Only a choice's rows pop up; any others lie beneath.
            pixels = self._pairings.pixels(popup, group[0])
            # A page's drop-down may have its entries in several groups.
            boxes = known.setdefault(menu := self._menu_of(group[0]), {})
            boxes |= {
                item: pixels.to_device(box)
                for item, box in zip(group, self._elements.extents(group), strict=True)
                if box
            }
            if items := [item for item, box in boxes.items() if self._is_item(item, box, popup.place)]:
                # A submenu may open over an earlier menu, some of whose items then lie within it too.
                fitting[menu] = (misfit(Rect.around(list(boxes.values())), popup.place), items)
                if fitting[menu][0] <= _SHADOW * pixels.scale and not self._elements.holder(group[0], Kind.CHOICE):
                    break
        return min(fitting.values())[1] if fitting else []

    def _is_item(self, item: Ref, box: Rect, place: Rect) -> bool:
        """An item spans its pop-up, which tells it from those of a menu that the pop-up overlaps."""
        if not place.holds(box.x + 2, box.y + box.height // 2) or box.width < place.width / 2:
            return False
        if self._elements.kind(item) is Kind.ROW:
            return True  # Qt's rows may be wider than their list.
        is_tall_menu = box.height > place.height * 0.6 and self._elements.kind(item) is Kind.MENU
        is_whole_menu = is_tall_menu and self._elements.showing(self._elements.children(item)[:3])
        return place.holds(box.x + box.width - 3, box.y + box.height // 2) and not is_whole_menu

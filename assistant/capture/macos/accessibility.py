"""The Accessibility API, through PyObjC. A call returns its error code first, and takes None for each result."""

from collections.abc import Callable, Hashable
from typing import Any

import objc
from HIServices import (
    AXUIElementCopyAttributeValue,
    AXUIElementCopyAttributeValues,
    AXUIElementCopyElementAtPosition,
    AXUIElementCopyMultipleAttributeValues,
    AXUIElementCopyParameterizedAttributeValue,
    AXUIElementCreateApplication,
    AXUIElementCreateSystemWide,
    AXUIElementGetPid,
    AXUIElementSetAttributeValue,
    AXUIElementSetMessagingTimeout,
    AXValueGetValue,
    AXValueRef,
    kAXErrorAPIDisabled,
    kAXErrorCannotComplete,
    kAXErrorInvalidUIElement,
    kAXValueTypeCGPoint,
    kAXValueTypeCGSize,
)

from assistant.capture.backend import Inaccessible, Keys, Kind, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.macos import permission, roles
from assistant.capture.macos.window_system import MenuBar
from assistant.capture.naming import labels, wording
from assistant.capture.tree import walking
from assistant.capture.tree.element import MOST_CHILDREN, MOST_ROWS, Element, Frozen, Scroll, within

_FACTS = ("AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXPosition", "AXSize")
_TEXT_KINDS = (Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD)
_LABELLED_KINDS = (*_TEXT_KINDS, Kind.SLIDER, Kind.CHECK_BOX, Kind.OPTION)
_SHIFT, _OPTION, _CONTROL, _NO_COMMAND = 1, 2, 4, 8  # kAXMenuItemModifier...
_SYSTEM_TIMEOUT = 0.25
_SLACK = 2
_SHADOW = 30
_TALLEST_BAR = 48
_REMEMBERED = 200


class Accessibility:
    """Implements `tree.element.Tree`. `follow` is told of each application that is asked about its windows."""

    pages_use_menus = True

    def __init__(self, timeout: float, follow: Callable[[int], None]) -> None:
        self._timeout = timeout
        self._follow = follow
        self._system = AXUIElementCreateSystemWide()
        # On this element the time-out is the whole process's.
        AXUIElementSetMessagingTimeout(self._system, _SYSTEM_TIMEOUT)
        self._woken: set[int] = set()
        self._tops: dict[tuple[Hashable, int], Element] = {}

    def top(self, window: Window) -> Element:
        application = self._application(window.process)
        if isinstance(window, MenuBar) or window.place is None:
            return self._element(self._value(application, "AXMenuBar"), window.process)
        if window.is_popup:
            return self._top_by_pointing(window, window.place)
        key = (window.handle, window.process)
        if key not in self._tops:
            if len(self._tops) > _REMEMBERED:
                self._tops.clear()
            self._tops[key] = self._top_by_place(application, window) or self._top_by_pointing(window, window.place)
        known = self._tops.pop(key)  # Put back unless it has gone.
        self._tops[key] = self.fresh(known)
        return self._tops[key]

    def title(self, main: Window) -> str:
        if isinstance(main, MenuBar) or main.place is None:
            native = self._value(self._application(main.process), "AXMainWindow")
        else:
            native = self.top(main).native
        # Arc marks a private window only in its identifier. A browser's window with no title counts as private.
        if native is None or "incognito" in _text(self._value(native, "AXIdentifier")).casefold():
            return ""
        return _text(self._value(native, "AXTitle"))

    def at(self, window: Window, x: int, y: int) -> Element:
        hit = self._call(AXUIElementCopyElementAtPosition, self._application(window.process), x, y)
        return self._element(hit, window.process)

    def focused(self, window: Window) -> Element | None:
        # Spotlight and password managers take the keyboard while another application stays in front.
        error, holder = AXUIElementCopyAttributeValue(self._system, "AXFocusedApplication", None)
        application = self._application(window.process)
        # The system often cannot say when Chromium or Electron has the keyboard; the application itself can.
        is_held = (
            self._value(application, "AXFrontmost") if error else AXUIElementGetPid(holder, None)[1] == window.process
        )
        focus = self._value(application, "AXFocusedUIElement") if is_held else None
        return None if focus is None else self._element(focus, window.process)

    def parent(self, element: Element) -> Element | None:
        native = self._value(element.native, "AXParent")
        if native is None or native == AXUIElementCreateApplication(element.process):
            return None
        parent = self._element(native, element.process)
        if parent.kind is Kind.MENU_BAR and element.name == "Apple":
            raise Unanswered  # The system's menu, which bears the person's name and other applications' documents.
        return parent

    def children(self, element: Element) -> list[Element]:
        found = self._call(AXUIElementCopyAttributeValues, element.native, "AXChildren", 0, MOST_CHILDREN)
        return [self._element(child, element.process) for child in found or ()]

    def rows(self, holder: Element) -> list[Element] | None:
        found = self._value(holder.native, "AXVisibleRows") or self._value(holder.native, "AXVisibleChildren")
        if not found:
            found = self._call(AXUIElementCopyAttributeValues, holder.native, "AXChildren", 0, MOST_ROWS) or ()
        natives = (self._value(holder.native, "AXHeader"), *found)
        rows = (self._element(native, holder.process) for native in natives if native is not None)
        return list(rows) if len(found) < MOST_ROWS else None

    def fresh(self, element: Element) -> Element:
        return self._element(element.native, element.process)

    def is_on(self, element: Element) -> bool | None:
        """A menu item without its tick cannot be told from one that never has any, so neither has a state."""
        is_toggle = element.kind is Kind.BUTTON and self._value(element.native, "AXSubrole") in roles.TOGGLES
        if is_toggle or element.kind in (Kind.CHECK_BOX, Kind.OPTION, Kind.TAB):
            return bool(self._value(element.native, "AXValue") == 1)
        return None

    def is_default(self, button: Element) -> bool:
        top = self._value(button.native, "AXTopLevelUIElement")
        return bool(top is not None and self._value(top, "AXDefaultButton") == button.native)

    def entry(self, choice: Element) -> str:
        return _text(self._value(choice.native, "AXValue"))

    def identifier(self, element: Element) -> str:
        return _text(self._value(element.native, "AXDOMIdentifier") or self._value(element.native, "AXIdentifier"))

    def keys(self, item: Element) -> Keys:
        key = _text(self._value(item.native, "AXMenuItemCmdChar"))
        flags = (self._value(item.native, "AXMenuItemCmdModifiers") or 0) ^ _NO_COMMAND if key else 0
        names = {_CONTROL: "Ctrl", _NO_COMMAND: "Cmd", _OPTION: "Alt", _SHIFT: "Shift"}
        return Keys(labels.shortcut("+".join([*(name for flag, name in names.items() if flags & flag), key])))

    def cell(self, sheet: Element, row: int, column: int) -> Element:
        ask = AXUIElementCopyParameterizedAttributeValue
        return self._element(self._call(ask, sheet.native, "AXCellForColumnAndRow", [column, row]), sheet.process)

    def scroll(self, page: Element) -> Scroll | None:
        """The page is as large as its contents, and moves within its scroll area."""
        area = self.parent(page)
        if not (area and area.place and page.place and page.place.height > area.place.height):
            return None
        return Scroll(area.place.y - page.place.y, area.place.height, page.place.height)

    def _application(self, process: int) -> Any:
        application = AXUIElementCreateApplication(process)
        if process not in self._woken:
            # Browsers build their trees once asked for their role, and Electron once this attribute is set.
            self._value(application, "AXRole")
            AXUIElementSetAttributeValue(application, "AXManualAccessibility", True)
            self._woken = {*list(self._woken)[:_REMEMBERED], process}
        self._follow(process)
        return application

    def _top_by_place(self, application: Any, window: Window) -> Element | None:
        """None also for one of two windows in the same place."""
        tops = [self._element(native, window.process) for native in self._value(application, "AXWindows") or ()]
        fitting = [top for top in tops if top.place == window.place]
        return fitting[0] if len(fitting) == 1 else None

    def _top_by_pointing(self, window: Window, place: Rect) -> Element:
        """For menus, sheets and popovers, which the application does not list among its windows."""
        chain = walking.ancestry(self, self.at(window, *place.middle))
        menus = [each for each in chain if each.kind is Kind.MENU] if window.is_popup else []
        fitting = [each for each in chain if each.place and within(each.place, place, _SLACK)]
        if menus:
            return menus[-1]
        # What is smaller than the window may be part of another that covers it.
        if not (fitting and fitting[0].place and within(place, fitting[0].place, _SHADOW)):
            raise Unanswered
        return fitting[0]

    def _element(self, native: Any, process: int) -> Element:
        facts = None if native is None else self._call(AXUIElementCopyMultipleAttributeValues, native, _FACTS, 0)
        if facts is None:
            raise Unanswered
        # In place of an attribute that the element lacks comes an AXValue that holds the error.
        role, subrole, title, description = map(_text, facts[:4])
        if not role:
            raise Unanswered
        place = _place(*facts[4:])
        kind, name = self._kind_and_name(native, role, subrole, title, description)
        # A bar of bookmarks is a mere group.
        is_bar = role == "AXGroup" and not kind and place and place.height <= _TALLEST_BAR
        if is_bar and wording.is_personal_list(name) and not self._is_web(native):
            kind = Kind.TOOLBAR
        address = self._value(native, "AXURL") if kind is Kind.PAGE else None
        return Element(
            native,
            native,
            process,
            kind,
            name,
            place,
            address="" if address is None else str(address.absoluteString()),
            is_text=kind is None and role in ("AXStaticText", "AXTextField"),
            is_open=kind is Kind.ROW and bool(self._value(native, "AXDisclosing")),
            is_heading=role == "AXHeading",
            is_item=kind in (None, Kind.TOOLBAR) and role in ("AXGroup", "AXStaticText"),
        )

    def _kind_and_name(
        self, native: Any, role: str, subrole: str, title: str, description: str
    ) -> tuple[Kind | None, str]:
        kind, name = roles.kind_of(role, subrole), title or description
        if role == "AXStaticText":
            return None, _text(self._value(native, "AXValue")) or title
        if role == "AXTextField" and (file := _text(self._value(native, "AXFilename"))):
            return None, file  # In Finder and file choosers, this is all that names a row.
        if role == "AXDisclosureTriangle" and not name:
            return None, ""  # A part of its row.
        if kind is Kind.CHOICE:
            # A drop-down's title is its value. What has neither value nor label is a button that opens a menu.
            label = self._label(native)
            return (kind, label or description) if label or self._value(native, "AXValue") else (Kind.BUTTON, name)
        name = name or (self._label(native) if kind in _LABELLED_KINDS else "")
        # A page's number fields and switches, as they are on the other systems.
        if role == "AXIncrementor" and self._value(native, "AXNumberOfCharacters") is not None:
            kind = Kind.FIELD
        if subrole == "AXSwitch" and self._is_web(native):
            kind = Kind.BUTTON
        return kind, name or (_text(self._value(native, "AXPlaceholderValue")) if kind in _TEXT_KINDS else "")

    def _is_web(self, native: Any) -> bool:
        return self._value(native, "AXDOMIdentifier") is not None

    def _label(self, native: Any) -> str:
        """Chromium's is a group round its text."""
        label = self._value(native, "AXTitleUIElement")
        if label is None:
            return ""
        parts = self._value(label, "AXChildren") if self._value(label, "AXRole") == "AXGroup" else [label]
        texts = (each for each in parts or () if self._value(each, "AXRole") == "AXStaticText")
        return " ".join(_text(self._value(each, "AXValue")).strip() for each in texts)

    def _value(self, native: Any, attribute: str) -> Any:
        return self._call(AXUIElementCopyAttributeValue, native, attribute)

    def _call(self, function: Callable[..., tuple[int, Any]], native: Any, *arguments: object) -> Any:
        """None if the element has no such attribute."""
        with objc.autorelease_pool():
            AXUIElementSetMessagingTimeout(native, self._timeout)
            error, result = function(native, *arguments, None)
        if error == kAXErrorCannotComplete:
            raise Frozen
        if error == kAXErrorAPIDisabled:
            raise Inaccessible(f"cannot be seen: {permission.REMEDY}")
        if error == kAXErrorInvalidUIElement:
            raise Unanswered
        return None if error else result


def _text(value: object) -> str:
    return str(value) if isinstance(value, str) else ""


def _place(position: Any, size: Any) -> Rect | None:
    if not (isinstance(position, AXValueRef) and isinstance(size, AXValueRef)):
        return None
    has_corner, corner = AXValueGetValue(position, kAXValueTypeCGPoint, None)
    has_size, extent = AXValueGetValue(size, kAXValueTypeCGSize, None)
    if not (has_corner and has_size and extent.width >= 1 and extent.height >= 1):
        return None
    return Rect(round(corner.x), round(corner.y), round(extent.width), round(extent.height))

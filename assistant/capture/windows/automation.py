"""UI Automation, through comtypes. An element's properties come with it, in the one call that fetches it."""

import contextlib
import math
import sys
from collections.abc import Iterator
from ctypes.wintypes import POINT
from dataclasses import replace
from enum import IntEnum
from typing import Any

from assistant.capture.backend import Inaccessible, Keys, Kind, Unanswered, Unavailable, Window
from assistant.capture.events import Rect
from assistant.capture.naming import applications, labels
from assistant.capture.tree.element import MOST_CHILDREN, MOST_ROWS, Element, Frozen, Scroll
from assistant.capture.windows.window_system import Win32WindowSystem

NO_AUTOMATION = "UI Automation does not answer: Foretask needs Windows 10 or later."
ELEVATED = "runs as an administrator, which hides it from Foretask: start it in the ordinary way."


class Property(IntEnum):
    """UIA_...PropertyId. A field's value is not among them."""

    RUNTIME_ID = 30000
    BOUNDING_RECTANGLE = 30001
    PROCESS_ID = 30002
    CONTROL_TYPE = 30003
    NAME = 30005
    CLASS_NAME = 30012
    IS_PASSWORD = 30019
    NATIVE_WINDOW_HANDLE = 30020
    IS_OFFSCREEN = 30022
    FRAMEWORK_ID = 30024
    IS_TEXT_PATTERN_AVAILABLE = 30040
    EXPAND_COLLAPSE_STATE = 30070
    ARIA_ROLE = 30101
    ARIA_PROPERTIES = 30102
    IS_DIALOG = 30174


_VALUE, _VERTICAL_SCROLL_PERCENT, _VERTICAL_VIEW_SIZE = 30045, 30055, 30056
_ACCELERATOR_KEY, _ACCESS_KEY, _AUTOMATION_ID = 30006, 30007, 30011
_IS_SELECTED, _TOGGLE_STATE, _LEGACY_STATE = 30079, 30086, 30096
_TOGGLE_STATES = {0: False, 1: True}  # The third, "indeterminate", is also the answer of what cannot be toggled.
_STATE_SYSTEM_DEFAULT = 0x100
_GRID_PATTERN = 10006
_TREE_SCOPE_CHILDREN = 2
_EXPANDED = 1
_COINIT_MULTITHREADED = 0
_TIME_OUTS = (0x80131505, 0x800705B4)  # UIA_E_TIMEOUT, ERROR_TIMEOUT
_TEXT, _PANE, _TITLE_BAR, _SCROLL_BAR, _SPLIT_BUTTON = 50020, 50033, 50037, 50014, 50031
# UIA_...ControlTypeId
_KINDS = {
    50000: Kind.BUTTON,
    50002: Kind.CHECK_BOX,
    50003: Kind.CHOICE,  # ComboBox
    50004: Kind.FIELD,  # Edit
    50005: Kind.LINK,
    50007: Kind.ROW,  # ListItem
    50008: Kind.LIST,
    50009: Kind.MENU,
    50010: Kind.MENU_BAR,
    50011: Kind.MENU_ITEM,
    50013: Kind.OPTION,  # RadioButton
    50014: Kind.SCROLL_BAR,
    50015: Kind.SLIDER,
    50016: Kind.FIELD,  # Spinner
    50018: Kind.TAB_LIST,  # Tab
    50019: Kind.TAB,  # TabItem
    50021: Kind.TOOLBAR,
    50023: Kind.LIST,  # Tree
    50024: Kind.ROW,  # TreeItem
    50028: Kind.LIST,  # DataGrid
    50029: Kind.CELL,  # DataItem
    50030: Kind.DOCUMENT,
    50031: Kind.BUTTON,  # SplitButton
    50032: Kind.WINDOW,
    50034: Kind.CELL,  # Header, which in Qt is that of one column.
    50035: Kind.CELL,  # HeaderItem
    50036: Kind.LIST,  # Table
    50040: Kind.TOOLBAR,  # AppBar
}
# Where a page's element has the control type of something else.
_ARIA_KINDS: dict[tuple[Kind | None, str], Kind | None] = {
    (Kind.CELL, "row"): Kind.ROW,
    (Kind.CHECK_BOX, "menuitemcheckbox"): Kind.MENU_ITEM,
    (Kind.OPTION, "menuitemradio"): Kind.MENU_ITEM,
    (Kind.WINDOW, "alert"): Kind.DIALOG,
    (Kind.DOCUMENT, "textbox"): Kind.TEXT_AREA,
    (Kind.DOCUMENT, "img"): None,
}
_CLASS_KINDS = {
    "#32770": Kind.DIALOG,
    "NUIDialog": Kind.DIALOG,
    "EXCEL7": Kind.DOCUMENT,
    "ExcelGrid": Kind.DOCUMENT,
    "NetUIRibbonTab": Kind.BUTTON,  # A command, where other tabs may bear a document's name.
}
_MULTI_LINE_CLASSES = ("QPlainTextEdit", "QTextEdit")
_WEB_ENGINES = ("Chrome", "Gecko", "InternetExplorer", "MicrosoftEdge")
_LANDMARKS = frozenset({"banner", "complementary", "contentinfo", "form", "main", "navigation", "region", "search"})


class Automation:
    """Implements `tree.element.Tree`, for the thread that made it."""

    pages_use_menus = False

    def __init__(self, window_system: Win32WindowSystem, timeout: float) -> None:
        # comtypes joins an apartment on import. Microsoft advises clients to use the multithreaded one.
        vars(sys)["coinit_flags"] = _COINIT_MULTITHREADED
        import comtypes
        import comtypes.client

        self._window_system = window_system
        self._error: Any = comtypes.COMError
        self._is_in_browser = False
        try:
            comtypes.CoInitializeEx(_COINIT_MULTITHREADED)
            self._library = comtypes.client.GetModule("UIAutomationCore.dll")
            self._client = comtypes.client.CreateObject(
                self._library.CUIAutomation8, interface=self._library.IUIAutomation2
            )
            self._client.ConnectionTimeout = self._client.TransactionTimeout = round(timeout * 1000)
            self._request = self._client.CreateCacheRequest()
            for wanted in Property:
                self._request.AddProperty(int(wanted))
            # The raw view: an element that is no control may still be the page that says whose its contents are.
            self._everything = self._request.TreeFilter = self._client.RawViewCondition
            self._walker = self._client.RawViewWalker
            self._desktop = self._client.GetRootElementBuildCache(self._request).GetCachedPropertyValue(
                int(Property.RUNTIME_ID)
            )
        except (OSError, AttributeError, comtypes.COMError) as error:
            raise Unavailable(NO_AUTOMATION) from error

    def top(self, window: Window) -> Element:
        with self._calling(window):
            top = self._element(self._client.ElementFromHandleBuildCache(window.handle, self._request))
        is_dialog = window.is_transient and not window.is_popup and top.kind is Kind.WINDOW and top.name
        return replace(top, kind=Kind.DIALOG) if is_dialog else top

    def title(self, main: Window) -> str:
        if self._window_system.is_out_of_reach(main):
            raise Inaccessible(ELEVATED)
        top = self.top(main)
        if not (self._is_in_browser and self._window_system.class_of(main.handle).startswith("Chrome_")):
            return top.name
        # Chromium marks a private window only in the name of its root view. Without that there is no title.
        with self._calling():
            for view in self.children(top):
                read = view.native.GetCachedPropertyValue
                is_pane = read(int(Property.CONTROL_TYPE)) == _PANE
                if view.name and is_pane and not read(int(Property.NATIVE_WINDOW_HANDLE)):
                    return view.name
        return ""

    def at(self, window: Window, x: int, y: int) -> Element:
        with self._calling(window):
            return self._element(self._client.ElementFromPointBuildCache(POINT(x, y), self._request))

    def focused(self, window: Window) -> Element | None:
        with self._calling(window):
            native = self._client.GetFocusedElementBuildCache(self._request)
            return self._element(native) if native else None

    def parent(self, element: Element) -> Element | None:
        with self._calling():
            native = self._walker.GetParentElementBuildCache(element.native, self._request)
            parent = self._element(native) if native else None
        return None if parent is None or parent.identity == self._desktop else parent

    def children(self, element: Element) -> list[Element]:
        with self._calling():
            if element.native.GetCachedPropertyValue(int(Property.CONTROL_TYPE)) in (_TITLE_BAR, _SCROLL_BAR):
                return []
            found = element.native.FindAllBuildCache(_TREE_SCOPE_CHILDREN, self._everything, self._request)
            count = min(found.Length, MOST_CHILDREN) if found else 0
            return [self._element(found.GetElement(index)) for index in range(count)]

    def rows(self, holder: Element) -> list[Element] | None:
        """One by one: asked for all at once, an application would hang while it made every row of a long list."""
        found: list[Element] = []
        with self._calling():
            native = self._walker.GetFirstChildElementBuildCache(holder.native, self._request)
            while native and len(found) < MOST_ROWS:
                found.append(self._element(native))
                native = self._walker.GetNextSiblingElementBuildCache(native, self._request)
        return None if native else found

    def fresh(self, element: Element) -> Element:
        with self._calling():
            return self._element(element.native.BuildUpdatedCache(self._request))

    def is_on(self, element: Element) -> bool | None:
        if element.kind in (Kind.OPTION, Kind.TAB):
            return bool(self._current(element, _IS_SELECTED))
        state = _TOGGLE_STATES.get(self._current(element, _TOGGLE_STATE))
        return bool(state) if element.kind is Kind.CHECK_BOX else state

    def is_default(self, button: Element) -> bool:
        return bool((self._current(button, _LEGACY_STATE) or 0) & _STATE_SYSTEM_DEFAULT)

    def entry(self, choice: Element) -> str:
        takes_text = choice.native.GetCachedPropertyValue(int(Property.IS_TEXT_PATTERN_AVAILABLE))
        is_editable = takes_text or any(child.kind is Kind.FIELD for child in self.children(choice))
        return "" if is_editable else str(self._current(choice, _VALUE) or "")

    def identifier(self, element: Element) -> str:
        return str(self._current(element, _AUTOMATION_ID) or "")

    def keys(self, item: Element) -> Keys:
        shortcut, access = (
            labels.shortcut(self._current(item, each) or "") for each in (_ACCELERATOR_KEY, _ACCESS_KEY)
        )
        return Keys(shortcut or (access if "+" in access else ""), access.casefold() if len(access) == 1 else "")

    def cell(self, sheet: Element, row: int, column: int) -> Element:
        with self._calling():
            pattern = sheet.native.GetCurrentPattern(_GRID_PATTERN)
            cell = pattern and pattern.QueryInterface(self._library.IUIAutomationGridPattern).GetItem(row, column)
            return self._element(cell and cell.BuildUpdatedCache(self._request))

    def scroll(self, page: Element) -> Scroll | None:
        with self._calling():
            percent, view = map(page.native.GetCurrentPropertyValue, (_VERTICAL_SCROLL_PERCENT, _VERTICAL_VIEW_SIZE))
        # A page without the scroll pattern gives the defaults, which say that all of it is in view.
        if page.place is None or percent < 0 or not 0 < view < 100:
            return None
        height = page.place.height * 100 / view
        return Scroll((height - page.place.height) * percent / 100, page.place.height, height)

    def _current(self, element: Element, number: int) -> Any:
        with self._calling():
            return element.native.GetCurrentPropertyValue(number)

    def _element(self, native: Any) -> Element:
        if not native:
            raise Unanswered
        facts = {wanted: native.GetCachedPropertyValue(int(wanted)) for wanted in Property}
        box = [round(number) for number in facts[Property.BOUNDING_RECTANGLE] or () if math.isfinite(number)]
        place = Rect(*box) if len(box) == 4 and min(box[2:]) > 0 else None
        kind, name = self._kind(facts), facts[Property.NAME] or ""
        is_text = facts[Property.CONTROL_TYPE] == _TEXT and kind is None
        # A page's headings, alerts and emphases are texts too, and may hold links.
        is_block = is_text and facts[Property.ARIA_ROLE] not in (None, "", "description")
        return Element(
            facts[Property.RUNTIME_ID] or (facts[Property.CONTROL_TYPE], place),
            native,
            facts[Property.PROCESS_ID],
            kind,
            name,
            place,
            address=native.GetCurrentPropertyValue(_VALUE) or "" if kind is Kind.PAGE else "",
            is_text=is_text,
            is_hidden=bool(facts[Property.IS_OFFSCREEN]),
            is_open=facts[Property.EXPAND_COLLAPSE_STATE] == _EXPANDED,
            is_heading=facts[Property.ARIA_ROLE] in ("heading", "columnheader"),
            has_parts=is_block or facts[Property.CONTROL_TYPE] == _SPLIT_BUTTON,
        )

    def _kind(self, facts: dict[Property, Any]) -> Kind | None:
        if facts[Property.IS_PASSWORD]:
            return Kind.PASSWORD
        class_name, role = facts[Property.CLASS_NAME] or "", facts[Property.ARIA_ROLE]
        if facts[Property.IS_DIALOG] or role in ("dialog", "alertdialog"):
            return Kind.DIALOG
        if "BreadcrumbBarItem" in class_name:
            return Kind.LINK  # A button by its type, but named after a folder or a page.
        kind = _CLASS_KINDS.get(class_name) or _KINDS.get(facts[Property.CONTROL_TYPE])
        kind = _ARIA_KINDS.get((kind, role), kind)
        is_web = self._is_in_browser or facts[Property.FRAMEWORK_ID] in _WEB_ENGINES
        aria = facts[Property.ARIA_PROPERTIES] or ""
        if kind is Kind.DOCUMENT and is_web:
            return Kind.PAGE
        if kind is Kind.FIELD and ("multiline=true" in aria or class_name in _MULTI_LINE_CLASSES):
            return Kind.TEXT_AREA
        suggests = "autocomplete=" in aria and "autocomplete=none" not in aria
        if kind is Kind.CHOICE and is_web and (suggests or facts[Property.IS_TEXT_PATTERN_AVAILABLE]):
            return Kind.FIELD  # A search box with suggestions.
        # Chromium calls its own panes regions, and names one of them after the page.
        return Kind.AREA if kind is None and role in _LANDMARKS and facts[Property.CONTROL_TYPE] != _PANE else kind

    @contextlib.contextmanager
    def _calling(self, window: Window | None = None) -> Iterator[None]:
        if window:
            self._is_in_browser = applications.is_browser(window.program)
            if self._window_system.is_hung(window):
                raise Frozen
        try:
            yield
        except self._error as error:
            raise (Frozen if error.hresult & 0xFFFFFFFF in _TIME_OUTS else Unanswered) from None

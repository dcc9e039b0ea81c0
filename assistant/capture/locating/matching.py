"""Finds the controls that an action could mean, and tells them apart by clues.

Teaching and hints use the same search, so clues that found their control when it was taught have been tried.
"""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from assistant.capture.actions import ANY_NAME, Action, Role
from assistant.capture.backend import Ancestors, Kind, Node, Screen, Unanswered
from assistant.capture.clues import Clues, Layer
from assistant.capture.naming import controls, labels
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.tree import surroundings
from assistant.capture.tree.scrolling import out_of_view

LISTS = (Kind.LIST, Kind.TAB_LIST)
KINDS = {role: {kind for kind in controls.ROLES if controls.ROLES[kind] is role} for role in Role} | {
    Role.BUTTON: {Kind.BUTTON},
    Role.MENU: {Kind.MENU, Kind.MENU_ITEM},
    Role.ROW: {Kind.ROW, Kind.CELL, Kind.MENU, Kind.MENU_ITEM},
    Role.CELL: {Kind.LIST},
    Role.LIST: {Kind.LIST},
    Role.FIELD: {Kind.FIELD, Kind.TEXT_AREA, Kind.PASSWORD},
    Role.DOCUMENT: {Kind.DOCUMENT, Kind.TEXT_AREA},
    Role.TYPING: {Kind.FIELD, Kind.TEXT_AREA, Kind.DOCUMENT},
}
_NAMED_BY_NEIGHBOURS = (Role.FIELD, Role.TYPING, Role.CHOICE, Role.SLIDER, Role.CHECK_BOX, Role.OPTION, Role.BUTTON)
_CELL_NAME = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})")
_WORD = re.compile(r"\w+")
_HAND_WRITTEN_IDENTIFIER = re.compile(r"[A-Za-z_.-]+")
_TITLE_BAR = 1.5
"""A title bar's button lies within this many times its own height of the window's top, shadow included."""
_LARGEST_BOX = 0.4
"""Of its window's area."""
_WIDE_LIST = 0.4
"""A list that takes this share of its window's width shows records; a narrower one is there to get about."""


def sought(action: Action) -> Action:
    """The action that names the control to look for. An option is one of several under its group's name."""
    return replace(action.control, value=action.value) if action.role is Role.OPTION else action.control


def means(target: Target, action: Action, or_legacy: bool = False) -> bool:
    """Whether a click on the target, or typing in it, would be this action."""
    for view in (target, target.legacy) if or_legacy else (target,):
        found = view.typing if action.role is Role.TYPING else view.valued_click if action.value else view.click
        if found and action.canonical in (found.canonical, found.family and found.family.canonical):
            return True
    return False


def controls_for(
    filtered: FilteredScreen, whole: Target, action: Action, clues: Clues | None, scrolled: bool
) -> list[Target]:
    """All in one window. Without clues the action may be of format 1."""
    found = (filtered.narrow(whole, each) for each in _search(filtered.screen, whole, action, clues, scrolled))
    targets = {each.ancestors[-1].handle: each for each in found if each and means(each, action, clues is None)}
    # A cell may hold cells of the same name, and a button a button.
    twins = [each for each in targets.values() if all(node.handle not in targets for node in each.ancestors[:-1])]
    return twins if len(twins) < 2 or twins[0].page else _without_ghosts(filtered.screen, twins)


def lists_for(filtered: FilteredScreen, whole: Target, action: Action) -> list[Target]:
    """Those in one window that "any row" could mean."""
    kinds = {Kind.TAB_LIST} if action.role is Role.TAB else {Kind.LIST, Kind.TOOLBAR}
    found = (filtered.narrow(whole, each) for each in filtered.screen.search(whole.window, kinds, lambda _: True, True))
    wanted = replace(action.control, name=ANY_NAME).canonical
    members = ((each, each.any_member(action.role), each.legacy.any_member(action.role)) for each in found if each)
    return [
        each
        for each, *actions in members
        if wanted in (member.canonical for member in actions if member)
        and (each.ancestors[-1].kind in LISTS or not (each.page or each.down_to(*LISTS)))
    ]


def choose_control(screen: Screen, twins: Sequence[Target], clues: Clues) -> list[Target]:
    """The twins that the clues leave. Several mean doubt, and none that the right one is not there."""
    if len(twins) == 1 and clues.twins <= 1:
        own = screen.node(twins[0].handle).identifier if _HAND_WRITTEN_IDENTIFIER.fullmatch(clues.identifier) else ""
        return [] if _HAND_WRITTEN_IDENTIFIER.fullmatch(own) and own != clues.identifier else list(twins)
    if len(twins) > clues.twins > 0:
        twins = [each for each in twins if not _is_window_button(screen, each)] or twins
    return _narrow(screen, twins, clues, _CONTROL_CLUES, clues.position, clues.twins)


def choose_list(screen: Screen, lists: Sequence[Target], clues: Clues) -> list[Target]:
    if len(lists) == 1 and clues.holder_twins <= 1:
        return list(lists)
    return _narrow(screen, lists, clues, ("holder_identifier", "holder"), clues.holder_position, clues.holder_twins)


def read(screen: Screen, target: Target, clue: str) -> str:
    control, subject = target.ancestors[-1], target.down_to(*LISTS) if clue.startswith("holder") else target
    if clue == "label" or subject is None:
        text = (control.legacy_name or "") if subject else ""
    else:
        text = _READERS[clue](screen.node(subject.ancestors[-1].handle))
    text = labels.tidy(labels.wording(text))
    if clue in ("row", "caption") and not target.page and any(each in text for each in target.documents if "." in each):
        return ""  # From a title bar.
    return "" if text == labels.tidy(control.name) and "identifier" not in clue else text


def layer_of(target: Target) -> Layer:
    # What leads to an open menu is reached from its items, but lies in the menu bar.
    if target.window.is_popup and not (len(target.ancestors) > 1 and target.ancestors[-2].kind is Kind.MENU_BAR):
        return Layer.MENU
    if target.window.is_transient and not target.window.is_popup:
        return Layer.DIALOG
    is_item = (action := target.click) is not None and action.role is Role.MENU_ITEM and not target.page
    if target.down_to(Kind.MENU_BAR) and (is_item or (action and action.path)):
        return Layer.MENU
    return Layer.INLINE_DIALOG if target.down_to(Kind.DIALOG) else Layer.MAIN


def clues_of(filtered: FilteredScreen, target: Target, action: Action) -> Clues:
    """Gather the clues, and try them. Those that were read before the control went are kept."""
    target = replace(target, ancestors=target.control or target.ancestors)
    control, screen = target.ancestors[-1], filtered.screen
    clues = Clues(layer=layer_of(target).value, is_text=control.kind is Kind.TEXT, shortcut=control.keys.shortcut)
    clues = replace(clues, is_secret=privacy.holds_secret(target.ancestors))
    holders = [node.kind for node in target.ancestors[-2:-1]]
    clues = replace(
        clues, is_cell=control.kind is Kind.CHECK_BOX and not target.page and holders in ([Kind.LIST], [Kind.CELL])
    )
    if target.is_browsers_own and action.is_content:
        return clues
    with contextlib.suppress(Unanswered):
        if Role.DOCUMENT in (action.role, action.name) and not _is_box_in_form(screen, target):
            return clues
        for clue in _clues_worth_reading(action):
            if (text := read(screen, target, clue)) not in map(labels.tidy, filtered.consent.echoes.names):
                clues = replace(clues, **{clue: text})  # type: ignore[arg-type]
        clues, is_found = replace(clues, is_record=_is_record(screen, target, action, clues)), True
        if action.name != ANY_NAME:
            twins = controls_for(filtered, target, action, clues, scrolled=True)
            if position := _position(target, twins):
                clues = replace(clues, position=position, twins=len(twins))
            is_found = bool(position) and choose_control(screen, twins, clues) == [twins[position - 1]]
        if (holder := target.down_to(*LISTS)) and action.is_content and action.role is not Role.LIST:
            lists = lists_for(filtered, target, action)
            if position := _position(holder, lists, is_exact=True):
                clues = replace(clues, holder_position=position, holder_twins=len(lists))
        # A click on a list that tells no rows may have been on anything in it.
        is_opaque = action.role is Role.LIST and not _has_rows(screen.node(control.handle))
        if is_opaque or (not is_found and _is_still_there(filtered, target)):
            clues = replace(clues, is_findable=False)
    return replace(clues, caption="") if filtered.consent.echoes.may_show_typing and clues.twins <= 1 else clues


def _search(screen: Screen, whole: Target, action: Action, clues: Clues | None, scrolled: bool) -> Iterator[Ancestors]:
    if action.role is Role.CELL:
        if cell := _CELL_NAME.fullmatch(action.name):
            column = sum(26**power * (ord(letter) - 64) for power, letter in enumerate(reversed(cell[1])))
            for sheet in screen.search(whole.window, KINDS[Role.CELL], lambda _: True):
                if any(node.kind is Kind.DOCUMENT for node in sheet):
                    yield screen.cell(sheet, int(cell[2]) - 1, column - 1)
        return
    name = action.value or action.name
    is_any = name in (ANY_NAME, Role.DOCUMENT) or action.role is Role.DOCUMENT
    words = set(_WORD.findall(name)[: -1 if len(name) >= labels.LONGEST_LABEL - 1 else None])

    def is_wanted(own: str) -> bool:
        if is_any or not (own := labels.wording(own)):
            return is_any or not name or action.role in _NAMED_BY_NEIGHBOURS
        return bool(name) and words.issubset(_WORD.findall(labels.tidy(own) + " " + own))

    kinds = {Kind.TEXT} if clues and clues.is_text else KINDS[action.role]
    if clues and clues.is_cell:
        kinds = kinds | {Kind.CELL}  # GTK's tables have cells that are boxes.
    yield from screen.search(whole.window, kinds, is_wanted, scrolled)


def _without_ghosts(screen: Screen, twins: list[Target]) -> list[Target]:
    """LibreOffice keeps a second menu bar, which is never drawn."""
    nodes = [screen.node(each.ancestors[-1].handle) for each in twins]
    drawn = [node.parent if node.parent and node.parent.kind is Kind.MENU_BAR else node for node in nodes]
    return [each for each, node in zip(twins, drawn, strict=True) if node.place or out_of_view(node)]


def _is_window_button(screen: Screen, twin: Target) -> bool:
    """On some desktops an application draws its own title bar, and with it a second Close."""
    is_button = twin.ancestors[-1].kind is Kind.BUTTON and not twin.page
    box, window = screen.place(twin.window, twin.ancestors) if is_button else None, twin.window.place
    return bool(box and window and box.y - window.y < _TITLE_BAR * box.height and box.width < 2 * box.height)


def _narrow(
    screen: Screen, twins: Sequence[Target], clues: Clues, names: Sequence[str], position: int, count: int
) -> list[Target]:
    left = list(twins)
    for name in (name for name in names if getattr(clues, name)):
        values = [read(screen, each, name) for each in left]
        if getattr(clues, name) in values:
            left = [each for each, value in zip(left, values, strict=True) if value == getattr(clues, name)]
        # A caption that has changed for all of them, and names the record, says nothing against any.
        elif name in _BINDING_CLUES and (len(twins) != count or len(set(values)) > 1):
            return []
        if len(left) == 1 and len(twins) > 1:
            return left
    if len(twins) == count and 0 < position <= count and twins[position - 1] in left:
        return [twins[position - 1]]
    return left


def _clues_worth_reading(action: Action) -> Sequence[str]:
    if action.role in (Role.MENU, Role.MENU_ITEM, Role.CELL):
        return ("label",)
    is_row = action.role in (Role.ROW, Role.LIST, Role.TAB)
    return ("identifier", "label", "holder_identifier", "holder", "column", *(() if is_row else ("row", "caption")))


def _position(target: Target, twins: Sequence[Target], is_exact: bool = False) -> int:
    handles = {node.handle for node in target.ancestors[-1 if is_exact else 0 :]}
    found = ((each.ancestors[-1].handle, None if is_exact else each.handle) for each in twins)
    return next((place for place, own in enumerate(found, 1) if not handles.isdisjoint(filter(None, own))), 0)


def _is_still_there(filtered: FilteredScreen, target: Target) -> bool:
    is_open = target.window in filtered.screen.windows()
    return is_open and filtered.screen.place(target.window, target.ancestors) is not None


def _is_record(screen: Screen, target: Target, action: Action, clues: Clues) -> bool:
    holder, window = target.down_to(Kind.LIST), target.window.place
    if holder is None or window is None or action.role not in (Role.ROW, Role.LINK, Role.CELL):
        return False
    if action.role is Role.CELL or clues.column or labels.looks_like_content(action.name, ()):
        return True
    box = screen.place(holder.window, holder.ancestors)
    is_wide = box is not None and box.width > _WIDE_LIST * window.width
    return is_wide and action.role is Role.ROW and clues.layer == Layer.MAIN


def _is_box_in_form(screen: Screen, target: Target) -> bool:
    """A nameless box for several lines, such as an address, passes for a document but is small enough to ring."""
    is_box = target.ancestors[-1].kind is Kind.TEXT_AREA and not target.page
    box, window = screen.place(target.window, target.ancestors) if is_box else None, target.window.place
    return bool(box and window and box.width * box.height < _LARGEST_BOX * window.width * window.height)


def _has_rows(holder: Node) -> bool:
    return any(child.kind in (Kind.ROW, Kind.CELL, Kind.LIST) for child in holder.children)


_READERS: dict[str, Callable[[Node], str]] = {
    "row": surroundings.row_text,
    "caption": surroundings.caption,
    "column": surroundings.column_heading,
    "identifier": lambda node: node.identifier,
    "holder": lambda node: node.name or node.label or surroundings.caption(node),
    "holder_identifier": lambda node: node.identifier,
}
_CONTROL_CLUES = ("row", "caption", "holder", "column", "holder_identifier", "identifier", "label")
_BINDING_CLUES = ("row", "caption", "holder", "column")
"""What a person would go by. The others only help, since identifiers may be made up afresh and counts change."""

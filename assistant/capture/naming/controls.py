"""Turns a control and what holds it into an action, and tells commands from content."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.capture.actions import ANY_NAME, OFF, ON, Action, Role
from assistant.capture.backend import Ancestors, Control, Kind
from assistant.capture.naming import labels, wording

ROLES = {
    Kind.MENU: Role.MENU,
    Kind.MENU_ITEM: Role.MENU_ITEM,
    Kind.BUTTON: Role.BUTTON,
    Kind.TEXT: Role.BUTTON,
    Kind.CHECK_BOX: Role.CHECK_BOX,
    Kind.OPTION: Role.OPTION,
    Kind.CHOICE: Role.CHOICE,
    Kind.FIELD: Role.FIELD,
    Kind.TEXT_AREA: Role.FIELD,
    Kind.PASSWORD: Role.FIELD,
    Kind.SLIDER: Role.SLIDER,
    Kind.TAB: Role.TAB,
    Kind.LINK: Role.LINK,
    Kind.ROW: Role.ROW,
    Kind.CELL: Role.ROW,
    Kind.DOCUMENT: Role.DOCUMENT,
    Kind.PAGE: Role.DOCUMENT,
}
MENU_KINDS = frozenset({Kind.MENU, Kind.MENU_ITEM})
AREA_KINDS = frozenset({Kind.LIST, Kind.TAB_LIST, Kind.AREA, Kind.CHOICE})
_CONTENT_KINDS = frozenset({Kind.PAGE, Kind.DOCUMENT, Kind.LIST, Kind.ROW, Kind.CELL, Kind.TAB, Kind.LINK, Kind.TEXT})
_UNNAMED_AREAS = {Kind.LIST: "list", Kind.TAB_LIST: "tabs", Kind.CHOICE: "choices"}

_NUMBERED = re.compile(r"^(\d\d?)([.:)]?) +(?=\S)")


def control_of(ancestors: Ancestors) -> Ancestors:
    """The ancestors down to the control that a click on its last element works; empty if there is none."""
    for end in range(len(ancestors), 0, -1):
        node = ancestors[end - 1]
        if node.kind in (Kind.DIALOG, Kind.TOOLBAR) and not _has(ancestors[:end], Kind.PAGE):
            break
        if node.kind not in ROLES:
            continue
        if end > 1 and ancestors[end - 2].kind is Kind.CHOICE and node.kind in (Kind.BUTTON, Kind.FIELD):
            continue  # A choice's arrow or text box.
        if node.kind in (Kind.ROW, Kind.CELL) and not node.name and _has(ancestors[: end - 1], Kind.ROW):
            continue
        return ancestors[:end]
    return ()


def click_action(owner: str, ancestors: Ancestors, documents: tuple[str, ...] = ()) -> Action | None:
    """`owner` is the application or site; `documents` are the open document's names. None where there is no control."""
    if is_blank_list(ancestors):
        *holders, node = ancestors
        return Action(owner, Role.LIST, labels.tidy(node.name), dialog_of(holders, documents), is_content=True)
    control = control_of(ancestors)
    if not control:
        return None
    *holders, node = control
    role = Role.FIELD if node.kind is Kind.CHOICE and ancestors[-1].kind is Kind.FIELD else _role(control)
    if role is Role.DOCUMENT:
        dialog = dialog_of(holders, documents)
        return Action(owner, role, path=dialog, is_content=bool(dialog) and _has(control[:-1], Kind.PAGE))
    if role in (Role.MENU, Role.MENU_ITEM) and not _has(control, Kind.PAGE):
        return _menu_action(owner, role, control, documents)
    is_content = role is Role.ROW or any(each.kind in _CONTENT_KINDS for each in control if each.kind is not Kind.TAB)
    is_content |= role is Role.TAB
    name = labels.tidy(node.name) if is_content else labels.command(node.name)
    path = dialog_of(holders, documents) + (_area(holders, role) if is_content else ())
    bars = [each.name for each in holders if each.kind is Kind.TOOLBAR and _is_personal_bar(each.name)]
    if bars and not is_content:
        return Action(owner, role, name, (*path, labels.command(bars[-1])), is_content=True)
    return Action(owner, role, name, path, is_content or node.is_inferred or labels.looks_like_content(name, documents))


def valued_action(owner: str, ancestors: Ancestors, documents: tuple[str, ...] = ()) -> Action | None:
    """The click with the state or entry that it brings about, where it sets one."""
    action, control = click_action(owner, ancestors, documents), control_of(ancestors)
    if action is None or not control:
        return action
    node, choice = control[-1], down_to(control[:-1], Kind.CHOICE)
    if choice and action.role is Role.ROW and action.name and node.kind is not Kind.MENU:
        return entry_action(owner, choice, action.name, documents)
    if action.role is Role.OPTION and action.name:
        group = labels.command(node.group)
        is_content = action.is_content or labels.looks_like_content(group, documents)
        return replace(action, name=group, value=action.name, is_content=is_content)
    if node.is_on is not None and action.role in (Role.CHECK_BOX, Role.BUTTON, Role.MENU_ITEM):
        return replace(action, value=OFF if node.is_on else ON)
    return action


def entry_action(owner: str, choice: Ancestors, entry: str, documents: tuple[str, ...] = ()) -> Action | None:
    """Setting a drop-down. Its entries may be a person's folders or contacts."""
    action = click_action(owner, choice, documents)
    return action and replace(action, value=labels.tidy(entry), is_content=True)


def any_member(owner: str, holder: Ancestors, role: Role, documents: tuple[str, ...] = ()) -> Action | None:
    """A click on any control of this role in this list."""
    kind = Kind.CELL if role is Role.CELL else next((kind for kind in ROLES if ROLES[kind] is role), Kind.FIELD)
    member = (*holder, Control(kind, "any"))
    action = (typing_action if role is Role.TYPING else click_action)(owner, member, documents)
    return action and replace(action, name=ANY_NAME)


def is_blank_list(ancestors: Ancestors) -> bool:
    """Not in a page, which at first answers with the list that holds a link."""
    others = (Kind.PAGE, Kind.DOCUMENT, Kind.CHOICE)
    return bool(ancestors) and ancestors[-1].kind is Kind.LIST and all(node.kind not in others for node in ancestors)


def down_to(ancestors: Ancestors, *kinds: Kind) -> Ancestors:
    """As far as the innermost element of one of these kinds; empty if there is none."""
    return ancestors[: max((end for end, node in enumerate(ancestors, 1) if node.kind in kinds), default=0)]


def typing_action(owner: str, focus: Ancestors, documents: tuple[str, ...] = ()) -> Action | None:
    """None where keys write nothing, as on a button or a page."""
    if _has(focus, Kind.DOCUMENT) and not _has(focus, Kind.PAGE):
        return Action(owner, Role.TYPING, Role.DOCUMENT.value)
    if not focus or focus[-1].kind not in (Kind.FIELD, Kind.TEXT_AREA):
        return None
    field = click_action(owner, focus, documents)
    if field is None:
        return None
    name = Role.DOCUMENT.value if field.role is Role.DOCUMENT else field.name
    return Action(owner, Role.TYPING, name, field.path, field.is_content)


def scroll_action(owner: str, ancestors: Ancestors, documents: tuple[str, ...] = ()) -> Action:
    kinds = {node.kind for node in ancestors}
    if Kind.PAGE in kinds:
        return Action(owner, Role.SCROLL, "page")
    is_document = not kinds.isdisjoint({Kind.DOCUMENT, Kind.TEXT_AREA})
    name = Role.DOCUMENT.value if is_document else "list" if Kind.LIST in kinds else "window"
    return Action(owner, Role.SCROLL, name, dialog_of(ancestors, documents))


def as_ranked(node: Control) -> Control:
    """Format 1 took any number at the start of a menu item for its place in a list."""
    return replace(node, name=_NUMBERED.sub(r"\1. ", labels.tidy(node.name))) if _NUMBERED.match(node.name) else node


def _has(ancestors: Ancestors, kind: Kind) -> bool:
    return any(node.kind is kind for node in ancestors)


def _is_personal_bar(name: str) -> bool:
    """Also one that is named after what it shows, as "Address: Documents" holds the folders in a Windows dialog."""
    return wording.is_personal_list(name) or labels.command(name) != labels.tidy(name)


def _role(control: Ancestors) -> Role:
    node = control[-1]
    if node.kind in MENU_KINDS and _has(control, Kind.CHOICE):
        return Role.ROW
    if node.kind is Kind.MENU_ITEM and len(control) > 1 and control[-2].kind is Kind.MENU_BAR:
        return Role.MENU
    if node.kind is Kind.CELL and _has(control, Kind.DOCUMENT):
        return Role.CELL
    if node.kind is Kind.TEXT_AREA and not node.name and not _has(control, Kind.PAGE):
        return Role.DOCUMENT
    return ROLES[node.kind]


def dialog_of(holders: Sequence[Control], documents: tuple[str, ...]) -> tuple[str, ...]:
    """The outermost, since a file chooser nests one dialog in another."""
    dialog = next((node for node in holders if node.kind is Kind.DIALOG), None)
    return (labels.dialog_title(dialog.name, documents),) if dialog else ()


def _area(holders: list[Control], role: Role) -> tuple[str, ...]:
    """The nearest list or named part of the page."""
    if role is Role.CELL:
        return ("sheet",)  # Whatever the sheet is called.
    if role is Role.ROW and (choice := next((node for node in holders if node.kind is Kind.CHOICE), None)):
        holders = [choice]
    for node in reversed(holders):
        if node.kind in (Kind.PAGE, Kind.DOCUMENT, Kind.DIALOG):
            break
        if node.kind in AREA_KINDS and (name := labels.tidy(node.name) or _UNNAMED_AREAS.get(node.kind)):
            return (name,)
    return ()


def _menu_action(owner: str, role: Role, control: Ancestors, documents: tuple[str, ...]) -> Action | None:
    *holders, node = control
    # Some toolkits give both the entry and the menu that it opens, under one name.
    names = (labels.command(holder.name) for holder in holders if holder.kind in MENU_KINDS)
    menus = tuple(name for name, _ in itertools.groupby(filter(None, names)))
    label = labels.tidy(node.name)
    number, is_personal = _NUMBERED.match(label), any(map(wording.is_personal_list, menus))
    # A recent file's place in its list changes, but "5 minutes" is not "10 minutes".
    is_ranked = number and (number[2] or is_personal or labels.looks_like_content(label, documents))
    name = labels.command(_NUMBERED.sub("", label) if is_ranked else node.name)
    if not name:
        return None
    is_in_bar = _has(control, Kind.MENU_BAR) and bool(menus or holders[-1].kind is Kind.MENU_BAR)
    is_content = (
        is_personal
        or bool(number)
        or any(labels.looks_like_content(part, documents) for part in (*menus, name))
        # In a context menu any other lone word may be a spelling suggestion, which is as good as typed text.
        or (not is_in_bar and " " not in name and not wording.is_command(name))
    )
    return Action(owner, role, name, dialog_of(holders, documents) + menus, is_content)

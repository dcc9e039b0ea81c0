"""Puts actions into words for the person."""

from dataclasses import replace

from assistant.capture.actions import ANY_NAME, COLLAPSED, EXPANDED, OFF, ON, Action, Gesture, Role
from assistant.capture.clues import Clues
from assistant.capture.observe.privacy import is_site
from db.keys import is_token

_INSTRUCTIONS = {
    Role.MENU: "Open the {} menu",
    Role.MENU_ITEM: "Choose {}",
    Role.CHECK_BOX: "Tick or clear {}",
    Role.OPTION: "Select {}",
    Role.CHOICE: "Open the {} list",
    Role.FIELD: "Click in {}",
    Role.SLIDER: "Adjust {}",
    Role.TAB: "Open the {} tab",
    Role.LINK: "Follow the {} link",
    Role.ROW: "Select {}",
    Role.CELL: "Select cell {}",
    Role.TYPING: "Type in {}",
}
_GESTURES = {
    Gesture.RIGHT_CLICK: "Right-click",
    Gesture.MIDDLE_CLICK: "Middle-click",
    Gesture.DOUBLE_CLICK: "Double-click",
    Gesture.CTRL_CLICK: "Ctrl+click",
    Gesture.SHIFT_CLICK: "Shift+click",
    Gesture.ALT_CLICK: "Alt+click",
    Gesture.DRAG: "Drag",
}
_VERBS = {
    Role.MENU: "Open",
    Role.MENU_ITEM: "Choose",
    Role.OPTION: "Select",
    Role.CHOICE: "Open",
    Role.FIELD: "Click in",
    Role.SLIDER: "Adjust",
    Role.TAB: "Open",
    Role.LINK: "Follow",
    Role.ROW: "Select",
    Role.CELL: "Select",
    Role.TYPING: "Type in",
}
_NOUNS = {Role.ROW: "item", Role.MENU_ITEM: "item", Role.CHOICE: "drop-down", Role.TYPING: "field"}
_OPPOSITES = {ON: "off", OFF: "on", EXPANDED: "closed", COLLAPSED: "open"}
_STAND_INS = frozenset({"", ANY_NAME, "list", "tabs", "choices", "sheet", "document", "Dialog"})
"""What capture calls things that have no name. The screen shows none of these."""


def instruction(label: str, clues: Clues | None = None) -> str:
    """What to do for this step, such as "Choose “Export as PDF”"."""
    if is_token(label):
        return "Use a control whose name is kept private"
    action = Action.parse(label)
    if action is None:
        return label
    if action.role is Role.SHORTCUT:
        return f"Press {action.name}"
    if action.role is Role.WINDOW:
        return f"Switch to {action.app}"
    if action.role is Role.SCROLL:
        return "Scroll"
    if action.role is Role.UNKNOWN:
        return "Do the step that has no name"
    if action.role is Role.FIELD and clues and clues.is_secret and not action.gesture:
        action = replace(action, role=Role.TYPING)
    target = named_target(action, clues)
    if action.gesture is Gesture.DRAG:
        drop = _drop_target(action.onto, clues and clues.onto)
        return f"Drag {target} to {drop}"
    if action.gesture:
        return f"{_GESTURES[action.gesture]} {target}"
    if _is_toggle(action):
        return _toggling(action, target)
    if action.value:
        return f"{'Select' if action.role is Role.OPTION else 'Choose'} {target}"
    if action.role is Role.DOCUMENT:
        return f"Click {target}"
    if (action.role, action.name) == (Role.TYPING, Role.DOCUMENT):
        return "Type your text"
    if action.name in ("", ANY_NAME) or action.role is Role.LIST:
        return f"{_VERBS.get(action.role, 'Click')} {target}"
    return _INSTRUCTIONS.get(action.role, "Click {}").format(_quoted(action.name)) + _among_twins(action, clues)


def named_target(action: Action, clues: Clues | None = None) -> str:
    """The control as a noun phrase: "“Yes” under “Send a summary?”", "the item that you need in “Invoices”"."""
    if action.role is Role.DOCUMENT:
        return "an empty part of the page" if is_site(action.app) else f"in the text{_nearby(action, clues)}"
    if action.value and not _is_toggle(action):
        entry = "the entry that you need" if action.value == ANY_NAME else _quoted(action.value)
        group = _first_name(action.name, *((clues.holder, clues.caption) if clues else ()))
        return f"{entry} {'under' if action.role is Role.OPTION else 'in'} {_quoted(group)}" if group else entry
    if action.role is Role.LIST:
        # Of a list that does not tell its rows, only the author knows whether one was meant.
        part = "an empty part of" if clues is None or clues.is_findable else "the place that you need in"
        name = _first_name(action.name, clues.holder if clues else "")
        return f"{part} {_quoted(name) if name else 'the ringed area'}"
    noun = _NOUNS.get(action.role, action.role.value)
    if action.name == ANY_NAME:
        holder = _holder(action, clues)
        return f"the {noun} that you need" + (f" in {_quoted(holder)}" if holder else "")
    if not action.name:
        return f"the {noun}{nearby}" if (nearby := _nearby(action, clues)) else f"the ringed {noun}"
    return _quoted(action.name) + _among_twins(action, clues)


def is_per_row(action: Action, clues: Clues | None) -> bool:
    """Whether it is a control that each record has in its row, such as Edit, and any record may be meant."""
    if clues is None or action.name == ANY_NAME or action.role in (Role.ROW, Role.CELL):
        return False
    return clues.is_record and not (clues.row or clues.position)


def wrong_choice(action: Action) -> str:
    """What to say of a choice that was made in place of the step's own."""
    if _is_toggle(action):
        return f"{named_target(action)} should be {_OPPOSITES[action.value]}."
    chosen = _first_name(action.value or action.name)
    return f"{_quoted(chosen) if chosen else 'That'} is not the right choice."


def place_of(action: Action) -> str:
    """The application, and the dialog, menus or list that hold the control."""
    return " › ".join((action.app, *(part for part in action.path if part not in _STAND_INS)))


def _is_toggle(action: Action) -> bool:
    return action.value in _OPPOSITES and action.role not in (Role.CHOICE, Role.OPTION)


def _toggling(action: Action, target: str) -> str:
    if action.value in (EXPANDED, COLLAPSED):
        return f"Click the arrow beside {target} to {'open' if action.value == EXPANDED else 'close'} it"
    if action.role is Role.BUTTON:
        return f"Click {target} to turn it {action.value}"
    return f"{'Tick' if action.value == ON else 'Clear'} {target}"


def _drop_target(onto: Action | None, clues: Clues | None) -> str:
    if onto and onto.name not in _STAND_INS:
        return _quoted(onto.name)
    if onto and clues and clues.twins:
        # It was taught on one row, and on another each time. A drop on the list itself has no twins counted.
        return named_target(onto, clues)
    holder = _holder(onto, clues) if onto else ""
    return _quoted(holder) if holder else "the place that you need"


def _holder(action: Action, clues: Clues | None) -> str:
    names = (clues.holder if clues else "", *action.path[-1:], clues.caption if clues else "")
    # A sentence above a list explains it, and makes a poor name for it.
    return _first_name(*(name for name in names if not (name.endswith(".") and name.count(" ") > 2)))


def _among_twins(action: Action, clues: Clues | None) -> str:
    return _nearby(action, clues) if clues and (clues.twins > 1 or is_per_row(action, clues)) else ""


def _nearby(action: Action, clues: Clues | None) -> str:
    if clues is None:
        return ""
    if is_per_row(action, clues):
        return " beside the item that you need"
    if clues.row and clues.row != action.name:
        return f" beside {_quoted(clues.row)}"
    return f" under {_quoted(clues.caption)}" if clues.caption and clues.caption != action.name else ""


def _first_name(*names: str) -> str:
    return next((name for name in names if name not in _STAND_INS), "")


def _quoted(name: str) -> str:
    return f"“{name}”"

"""Puts actions into words for the person."""

from assistant.capture.actions import ANY_NAME, Action, Role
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
    Role.SCROLL: "Scroll in {}",
    Role.WINDOW: "Go to {}",
}
_UNNAMED_INSTRUCTIONS = {
    Role.DOCUMENT: "Click in the document",
    Role.FIELD: "Click in the field",
    Role.TYPING: "Type your text",
    Role.SCROLL: "Scroll",
    Role.LINK: "Follow the link that you need",
    Role.TAB: "Open the tab that you need",
}


def instruction(label: str) -> str:
    """What to do for this step, such as "Choose “Export as PDF”"."""
    if is_token(label):
        return "Use a control whose name is kept private"
    action = Action.parse(label)
    if action is None:
        return label
    if action.role is Role.SHORTCUT:
        return f"Press {action.name}"
    if action.name not in ("", ANY_NAME):
        return _INSTRUCTIONS.get(action.role, "Click {}").format(f"“{action.name}”")
    if action.role is Role.WINDOW:
        return f"Go to {action.app}"
    if action.name == ANY_NAME and action.path and action.role in (Role.ROW, Role.CELL, Role.LINK):
        return f"Choose any {action.role} in “{action.path[-1]}”"
    return _UNNAMED_INSTRUCTIONS.get(action.role, f"Click the {action.role} that you need")


def whereabouts(action: Action) -> str:
    """Where to look for a control that is not on screen; empty for a step that has no place."""
    if action.role in (Role.SHORTCUT, Role.WINDOW):
        return ""
    return f"Look in {' › '.join((action.app, *action.path))}"

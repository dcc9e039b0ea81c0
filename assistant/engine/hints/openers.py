"""Which of a way's steps open the menus and dialogs that its later steps are in."""

from collections.abc import Sequence

from assistant.capture.actions import Action, Role
from assistant.engine.hints.step import Step

_MENU_ROLES = (Role.MENU, Role.MENU_ITEM)


def dialog_opened(steps: Sequence[Step], index: int) -> int | None:
    """The index of the first step in the dialog that the menus from `index` on open, if they open one."""
    after = next((at for at in range(index, len(steps)) if steps[at].role is not Role.MENU), len(steps)) + 1
    action = steps[after].action if after < len(steps) and steps[after - 1].role is Role.MENU_ITEM else None
    if action is None or action.role in _MENU_ROLES or not steps[after].has_place:
        return None
    is_new = all(step.action is None or step.action.path[:1] != action.path[:1] for step in steps[:index])
    return after if steps[after].dialog and is_new else None


def menus_of(step: Step, way: Sequence[Step]) -> list[Step]:
    """The menus that lead to a menu's item, innermost first: as the way has them, since Qt calls a submenu an item."""
    action = step.action
    if action is None or action.role not in _MENU_ROLES:
        return []
    taught = {
        (*own.path, own.name): Step("", own, each.clues)
        for each in way
        if (own := each.action) and own.role in _MENU_ROLES and own.app == action.app
    }
    return [
        taught.get(action.path[: depth + 1]) or Step("", Action(action.app, Role.MENU, name, action.path[:depth]))
        for depth, name in reversed(list(enumerate(action.path)))
    ]


def opens_next(steps: Sequence[Step], index: int) -> bool:
    """Whether the steps on either side of this one lie in different dialogs or menus."""

    def holder(at: int) -> tuple[str, ...]:
        action = steps[at].action if at >= 0 else None
        return action.path[:1] if action else ()

    return holder(index + 1) not in ((), holder(index - 1))

"""Notices content that turns up where commands are expected, from what was clicked just before."""

import re
from collections import deque
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.naming import applications, wording

_RECORDS = (Role.ROW, Role.LINK, Role.MENU_ITEM)
_MENU_ROLES = (Role.MENU, Role.MENU_ITEM)
_LEAVING_MENUS_OPEN = (Role.SCROLL, Role.UNKNOWN)
_WORD = re.compile(r"\w{3,}")


class ContentTracker:
    def __init__(self) -> None:
        self._records: deque[set[str]] = deque(maxlen=8)
        self._is_menu_personal = False

    def marked(self, action: Action) -> Action:
        """The same identity, as content if it is in a dialog titled after a row, or in a menu of bookmarks or files."""
        is_browser = applications.is_browser(action.app)
        if action.role is Role.MENU and not (action.path or is_browser):
            self._is_menu_personal = False  # The menu bar is another way in.
        if action.role in _MENU_ROLES and self._is_menu_personal:
            return replace(action, is_content=True)
        if action.role not in _LEAVING_MENUS_OPEN:
            # Held down, a browser's arrows list the titles of earlier pages. A breadcrumb's arrow lists folders.
            self._is_menu_personal = action.role is Role.BUTTON and (
                (action.is_content or wording.is_history_button(action.name))
                if is_browser
                else not action.gesture and (action.is_content or wording.is_personal_list(action.name))
            )
        if action.is_content:
            if action.role in _RECORDS and (words := _words(action.name)):
                self._records.append(words)
            return action
        title = _words(action.path[0]) if action.path and action.role not in _MENU_ROLES else set()
        is_echo = any(2 * len(title & words) > len(words) or len(title & words) > 1 for words in self._records)
        return replace(action, is_content=True) if is_echo else action


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))

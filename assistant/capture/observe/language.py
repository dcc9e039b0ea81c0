"""Tells whether an application speaks a language whose words for personal lists are known."""

import functools
import itertools
import locale
import os
import sys
from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Kind, Screen, Unanswered, Window
from assistant.capture.naming import applications, wording

# Where an application's own words are, most telling first: the kinds, their holder, the fewest labels that count
# as evidence, and the share that must hold a command word. Neighbouring languages have a few words in common.
_SAMPLES = (({Kind.MENU, Kind.MENU_ITEM}, Kind.MENU_BAR, 3, 0.5), ({Kind.BUTTON}, None, 6, 0.3))
_MOST_LABELS = 30
_REMEMBERED_PROCESSES = 256
_CONTENT_HOLDERS = (Kind.PAGE, Kind.DOCUMENT, Kind.LIST)


@functools.cache
def desktop_language() -> str:
    if sys.platform == "darwin":
        from AppKit import NSLocale

        return str(next(iter(NSLocale.preferredLanguages()), ""))
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "C")


class InterfaceLanguages:
    """Judges by an application's own menu bar or buttons, since its language need not be the desktop's."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._is_known: dict[int, bool] = {}

    def is_known(self, window: Window) -> bool:
        """Asks a process once. Call it when the window comes to the front, so that no click waits for it."""
        if window.process not in self._is_known:
            try:
                main = next((each for each in self._screen.windows() if each.handle == window.main), window)
                verdict = self._judge(main)
            except Unanswered:
                return False
            if len(self._is_known) >= _REMEMBERED_PROCESSES:
                self._is_known.clear()
            self._is_known[window.process] = verdict
        return self._is_known[window.process]

    def marked(self, action: Action, window: Window) -> Action:
        """The same identity, as content if a list of files, windows or bookmarks may hold it unrecognised."""
        if action.is_content or not _may_be_listed(action) or self.is_known(window):
            return action
        return replace(action, is_content=True)

    def _judge(self, main: Window) -> bool:
        for kinds, holder, fewest, share in _SAMPLES:
            found = itertools.islice(self._screen.search(main, kinds, bool), _MOST_LABELS)
            labels = {
                control.name
                for *holders, control in found
                if (holders and holders[-1].kind is holder)
                or (holder is None and not any(each.kind in _CONTENT_HOLDERS for each in holders))
            }
            if len(labels) >= fewest:
                return wording.share_in_known_language(labels) > share
        return wording.is_known_language(desktop_language())


def _may_be_listed(action: Action) -> bool:
    if action.role in (Role.MENU_ITEM, Role.MENU):
        return action.role is Role.MENU_ITEM or bool(action.path) or applications.is_browser(action.app)
    # A dialog's buttons are the application's own, while a window's may be bookmarks or the folders of a path.
    return action.role in (Role.BUTTON, Role.CHECK_BOX, Role.OPTION) and not action.path

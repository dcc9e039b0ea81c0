"""Completes an event before it leaves capture: which of its names are content, and what else it counts as."""

from dataclasses import replace

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Kind
from assistant.capture.events import EventKind, Report
from assistant.capture.naming.content_tracker import ContentTracker
from assistant.capture.observe.filtered_screen import FilteredScreen, Observed
from assistant.capture.observe.gestures import clicked
from assistant.capture.observe.language import InterfaceLanguages
from assistant.capture.observe.privacy import bare_address
from assistant.capture.observe.teaching import Describer

_OPENING_ROLES = (Role.MENU, Role.MENU_ITEM, Role.ROW)
_DEEPEST_MENU = 8


class Reporter:
    def __init__(self, filtered: FilteredScreen, describer: Describer) -> None:
        self.is_teaching = False
        self.languages = InterfaceLanguages(filtered.screen)
        self._filtered = filtered
        self._describer = describer
        self._content_tracker = ContentTracker()
        self._open_menus: list[Action] = []

    def menus_leading_to(self, observed: Observed) -> list[Observed]:
        """Those that were opened by hovering or by arrow keys. Whoever follows the task must still be shown them."""
        event, target = observed.event, observed.target
        if not (self.is_teaching and event.kind is EventKind.CLICK and target.down_to(Kind.MENU)):
            return []
        menus: dict[str, Observed] = {}
        for end, node in enumerate(target.control[:-1], 1):
            # A menu right within a drop-down or a button is opened by that, and a window's own by a right-click.
            is_opener = end > 1 and target.control[end - 2].kind in (Kind.MENU_BAR, Kind.MENU)
            if is_opener and node.kind in (Kind.MENU, Kind.MENU_ITEM) and node.name:
                menus.setdefault(node.name, clicked(replace(target, ancestors=target.control[:end]), event.time))
        # An entry and the menu that it opens may differ in their role.
        opened = {(each.path, each.name) for each in self._open_menus}
        return [menu for menu in menus.values() if (menu.event.action.path, menu.event.action.name) not in opened]

    def report(self, observed: Observed) -> None:
        event, target = observed.event, observed.target
        if event.action.role in (Role.FIELD, Role.TYPING):
            self._filtered.consent.echoes.note_field(target.ancestors)
        elif event.kind is EventKind.CLICK and not target.window.is_popup:
            self._filtered.consent.echoes.note_click(target.ancestors)
        menus = [each for each in (event.action, *event.aliases) if each.role in _OPENING_ROLES]
        if event.kind is not EventKind.SCROLL:
            self._open_menus = [*self._open_menus[-_DEEPEST_MENU:], *menus] if menus else []
        action = self.languages.marked(self._content_tracker.marked(event.action), target.window)

        def marked(other: Action) -> Action:
            is_content = other.is_content or (action.is_content and other.role is not Role.SHORTCUT)
            return self.languages.marked(replace(other, is_content=is_content), target.window)

        if action.onto and marked(action.onto).is_content:
            action = replace(action, is_content=True)
        if any(node.is_inferred for node in target.ancestors) and event.kind is not EventKind.SHORTCUT:
            action = replace(action, is_content=True)
        legacy = event.legacy or _legacy_action(observed)
        aliases = tuple(map(marked, (*event.aliases, *_keys_that_do(observed))))
        event = replace(
            event, action=action, aliases=aliases, legacy=marked(legacy) if legacy and legacy != action else None
        )
        if self.is_teaching:
            event = replace(event, address=bare_address(target.page.address) if target.page else "")
            self._describer.describe(observed._replace(event=event), self._filtered.consent)
        else:
            self.pass_on(event)

    def pass_on(self, report: Report) -> None:
        """As it is, but not ahead of an event that waits for its clues."""
        self._describer.pass_on(report)


def _legacy_action(observed: Observed) -> Action | None:
    """What format 1 recorded for this. Of a double-click or a drag it had only the first click."""
    event, target = observed.event, observed.target.legacy
    if event.replaces_last or event.kind is EventKind.UNKNOWN:
        return None
    if event.kind is EventKind.SHORTCUT:
        return replace(event.action, app=target.app)
    if event.action.role is Role.FIELD and (choice := target.down_to(Kind.CHOICE)):
        return choice.click
    return {EventKind.TYPING: target.typing, EventKind.SCROLL: target.scroll}.get(event.kind, target.click)


def _keys_that_do(observed: Observed) -> list[Action]:
    """The shortcut of a menu item or button, and Enter for a default button."""
    event, target = observed.event, observed.target
    if event.kind is not EventKind.CLICK or event.action.gesture or not target.control:
        return []
    control = target.control[-1]
    return [
        Action(target.app, Role.SHORTCUT, keys)
        for keys in (control.keys.shortcut, "Enter" * control.is_default)
        if keys
    ]

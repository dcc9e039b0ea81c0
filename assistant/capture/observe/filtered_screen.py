"""Looks at the screen through the privacy filter. Applications that were not chosen are never asked anything."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from assistant.capture.actions import ANY_NAME, Action, Role
from assistant.capture.backend import Ancestors, Control, Kind, Screen, Window
from assistant.capture.events import Event
from assistant.capture.naming import applications, controls, labels
from assistant.capture.observe import privacy
from assistant.capture.observe.privacy import Consent


@dataclass(frozen=True, slots=True)
class Target:
    """An element that may be recorded."""

    window: Window
    app: str
    owner: str
    """The application or, in a page, the site."""
    documents: tuple[str, ...] = field(repr=False)
    ancestors: Ancestors

    @property
    def control(self) -> Ancestors:
        """Down to what a click works on; empty if there is nothing."""
        return self.ancestors if controls.is_blank_list(self.ancestors) else controls.control_of(self.ancestors)

    @property
    def handle(self) -> Hashable:
        """Of its control."""
        return next((node.handle for node in reversed(self.control)), None)

    @property
    def click(self) -> Action | None:
        return self.guarded(controls.click_action(self.owner, self.ancestors, self.documents))

    @property
    def valued_click(self) -> Action | None:
        """With the state or entry that the click brings about."""
        return self.guarded(controls.valued_action(self.owner, self.ancestors, self.documents))

    def any_member(self, role: Role) -> Action | None:
        """A click on any control of this role, where the target is a list."""
        return self.guarded(controls.any_member(self.owner, self.ancestors, role, self.documents))

    def down_to(self, *kinds: Kind) -> "Target | None":
        """The innermost element of one of these kinds that is, or holds, this one."""
        ancestors = controls.down_to(self.ancestors, *kinds)
        return replace(self, ancestors=ancestors) if ancestors else None

    @property
    def legacy(self) -> "Target":
        """As format 1 saw it, whose actions are in stored tasks, guides and history."""
        app = applications.name_with_channel(self.window.program)
        ancestors = tuple(
            node if node.legacy_name is None else replace(node, name=node.legacy_name)
            for node in self.ancestors
            if not node.is_stand_in
        )
        if ancestors and ancestors[-1].kind in controls.MENU_KINDS and not (self.page or self.down_to(Kind.CHOICE)):
            ancestors = (*ancestors[:-1], controls.as_ranked(ancestors[-1]))
        return replace(self, app=app, owner=app if self.owner == self.app else self.owner, ancestors=ancestors)

    @property
    def page(self) -> Control | None:
        return next((node for node in self.ancestors if node.kind is Kind.PAGE), None)

    @property
    def is_bare_page(self) -> bool:
        """Blank space, or a page that has not yet told what it holds."""
        return any(node.kind is Kind.PAGE for node in controls.control_of(self.ancestors)[-1:])

    @property
    def typing(self) -> Action | None:
        return self._marked_if_prompt(controls.typing_action(self.owner, self.ancestors, self.documents))

    @property
    def scroll(self) -> Action:
        return controls.scroll_action(self.owner, self.ancestors, self.documents)

    @property
    def is_browsers_own(self) -> bool:
        return self.owner == self.app and applications.is_browser(self.app)

    def guarded(self, action: Action | None) -> Action | None:
        """A browser's tabs, bookmarks and history name sites that were not chosen, so those names are left out."""
        if not (action and action.is_content and self.is_browsers_own):
            return self._marked_if_prompt(action)
        return replace(action, name=ANY_NAME, path=action.path[:1], value=ANY_NAME if action.value else "")

    def _marked_if_prompt(self, action: Action | None) -> Action | None:
        """The field of a page's prompt is labelled with the page's own words, whatever the dialog is called."""
        is_field = action is not None and action.role in (Role.FIELD, Role.TYPING)
        if action and is_field and self.is_browsers_own and self.down_to(Kind.DIALOG):
            return replace(action, is_content=True)
        return action


class Observed(NamedTuple):
    """An event, before it is marked and described."""

    event: Event
    target: Target
    drop: Target | None = None


class FilteredScreen:
    """Its methods return None for what may not be recorded, and pass on Unanswered."""

    def __init__(self, screen: Screen, consent: Consent) -> None:
        self.screen = screen
        self.consent = consent

    def enter(self, window: Window | None) -> Target | None:
        """The window as a whole."""
        app = self.consent.app_of(window) if window else None
        if window is None or app is None:
            return None
        title = self.screen.title(window)
        if self.consent.private_windows.include(window, app, title):
            return None
        return Target(window, app, app, labels.documents_in(title, app), ())

    def narrow(self, whole: Target, ancestors: Ancestors | None) -> Target | None:
        if ancestors is None:
            return None
        # The element's own window is checked too, in case it is not the window that was asked.
        titles = (node.name for node in ancestors[:1] if node.kind is Kind.WINDOW and node.name)
        owner = self.consent.owner_of(whole.app, ancestors)
        if owner is None or any(privacy.is_private_window(whole.app, title) for title in titles):
            return None
        if owner != whole.app and self._is_unknown_browser(whole):
            return None
        return replace(whole, owner=owner, ancestors=self.consent.echoes.removed_from(ancestors))

    def look(self, window: Window | None, find: Callable[[Window], Ancestors | None]) -> Target | None:
        whole = self.enter(window)
        return whole and self.narrow(whole, find(whole.window))

    def at(self, window: Window | None, x: int, y: int) -> Target | None:
        return self.look(window, lambda found: self.screen.control_at(found, x, y))

    def focus(self, clicked_field: Target | None = None) -> Target | None:
        """None also in a password field, and when the focus is unknown.

        A field that was clicked has the focus while nothing else in its window claims it: GTK 4 may never say so.
        """
        front = next(self.screen.popups(), None)
        if front and self.consent.is_own(front):
            return None  # The tray's menu takes the keys without becoming the active window.

        def find(window: Window) -> Ancestors | None:
            claim = self.screen.focus(window)
            is_clicked = clicked_field and clicked_field.window == window and not clicked_field.page
            return clicked_field.ancestors if clicked_field and is_clicked and len(claim or ()) < 2 else claim

        target = self.look(self.screen.active_window(), find)
        return (
            None
            if target is None or privacy.holds_secret(target.ancestors) or self._is_covered(target.window)
            else target
        )

    def _is_unknown_browser(self, whole: Target) -> bool:
        """A program that is one site has no field outside its page. One that has may have private windows too."""
        if applications.is_browser(whole.app):
            return False
        known, key = self.consent.private_windows.has_address_bar, (whole.window.main, whole.window.process)
        if key not in known:
            fields = self.screen.search(whole.window, {Kind.FIELD}, lambda _: True)
            known[key] = any(not privacy.is_in_site(each) for each in fields)
        return known[key]

    def _is_covered(self, window: Window) -> bool:
        """A screen locker or a launcher takes the keys, while a browser beneath it still claims the focus."""
        cover = window.place and self.screen.window_at(*window.place.middle)
        return bool(cover and cover.is_popup and cover.process != window.process and not self.consent.is_own(cover))

"""The part of a screen that needs AT-SPI alone, and so is the same under X11 and Wayland."""

import abc
import contextlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator

from jeepney import message_bus

from assistant.capture.backend import Ancestors, Kind, Node, Unanswered, Window
from assistant.capture.events import RunningApp
from assistant.capture.linux.atspi import firefox, nodes, walking
from assistant.capture.linux.atspi.bus import DESKTOP, Bus, Ref, attribute, method
from assistant.capture.linux.atspi.elements import FIREFOX, GTK_4, Elements, real
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.atspi.page_reading import AtspiPageReader
from assistant.capture.linux.atspi.roles import KINDS, AtspiRole, AtspiState
from assistant.capture.linux.versions import version_of
from assistant.capture.pages.meter import RawPage
from assistant.capture.tree.ancestors import name_of

_FOCUSABLE = frozenset(Kind) - {
    Kind.WINDOW,
    Kind.DIALOG,
    Kind.MENU_BAR,
    Kind.TOOLBAR,
    Kind.ROW,
    Kind.CELL,
    Kind.AREA,
    Kind.TEXT,
    Kind.SCROLL_BAR,
}


def ref_of(handle: Hashable) -> Ref:
    assert isinstance(handle, Ref)
    return handle


def processes_on(bus: Bus, known: dict[Ref, int]) -> dict[Ref, int]:
    """The applications on the bus, with their process ids. Only the bus and its registry are asked."""
    roots = [root for root in map(real, bus.ask(method(DESKTOP, "Accessible.GetChildren"))) if root]
    new = [root for root in roots if root not in known]
    found = bus.ask_all(message_bus.GetConnectionUnixProcessID(root.app) for root in new)
    known = known | dict(zip(new, found, strict=True))
    return {root: known[root] for root in roots if known[root]}


class AccessibleScreen(abc.ABC):
    def __init__(self, announcements: Announcements, timeout: float) -> None:
        self.bus = Bus(timeout)
        self.elements = Elements(self.bus)
        self._announcements = announcements
        self._reader = AtspiPageReader(self.elements)
        self._processes: dict[Ref, int] = {}
        self._woken: set[Ref] = set()
        self._searched_on: object = None
        self._last_focus: list[Ref] = []
        self._page: tuple[Hashable, Ref] | None = None

    @abc.abstractmethod
    def top_level(self, window: Window, main: bool = False) -> Ref:
        """The accessible object of the window, or of its main window."""

    def applications(self) -> dict[Ref, int]:
        self._processes = processes_on(self.bus, self._processes)
        return self._processes

    def woken(self, top_level: Ref) -> Ref:
        """Chromium builds its tree only once it has been asked what a screen reader asks."""
        if top_level not in self._woken:
            refs = (real(self.bus.ask(attribute(top_level, "Accessible.Parent"))) or top_level, top_level)
            questions = ("Accessible.GetAttributes", "Accessible.GetRelationSet")
            self.bus.ask_all(method(ref, question) for ref in refs for question in questions)
            self._woken = {*list(self._woken)[:100], top_level}
        return top_level

    def title(self, window: Window) -> str:
        return str(self.bus.ask(attribute(self.top_level(window, main=True), "Accessible.Name")))

    def ancestors(self, window: Window, handle: Hashable) -> Ancestors | None:
        return self.ancestors_of(ref_of(handle)) if ref_of(handle).app == self.top_level(window).app else None

    def ancestors_of(self, ref: Ref, seen: nodes.Seen | None = None) -> Ancestors:
        read = firefox.ancestors if self.elements.toolkit(ref) == FIREFOX else nodes.ancestors
        return read(self.elements, ref, seen)

    def focus(self, window: Window) -> Ancestors | None:
        top = self.top_level(window)
        announced = [ref for ref in reversed(self._announcements.focused.copy()) if ref.app == top.app]
        # LibreOffice announces only its window when a menu gives the focus back, so the last one is asked too.
        found = self._focused(top, [*announced, *(ref for ref in self._last_focus if ref.app == top.app)])
        occasion = (top, self._announcements.count)
        if (found is None or len(found[1]) < 2) and self._searched_on != occasion:
            found = self._focused(top, self._search_focus(top)) or found
            self._searched_on = occasion
        if found is None:
            return None
        if len(found[1]) > 1 and found[1][-1].kind not in (Kind.MENU, Kind.MENU_ITEM):
            self._last_focus = list(dict.fromkeys([found[0], *self._last_focus]))[:4]
        return found[1]

    def search(
        self, window: Window, kinds: Collection[Kind], wanted: Callable[[str], bool], scrolled: bool = False
    ) -> Iterator[Ancestors]:
        return self.describe(walking.walk(self.elements, self.top_level(window), kinds, scrolled), wanted)

    def node(self, handle: Hashable) -> Node:
        return nodes.chain_to(self.elements, ref_of(handle))[-1]

    def describe(self, groups: Iterable[list[Ref]], wanted: Callable[[str], bool]) -> Iterator[Ancestors]:
        seen: nodes.Seen = {}
        for refs in groups:
            for node in nodes.nodes_of(self.elements, refs):
                with contextlib.suppress(Unanswered):
                    kind = node.kind if node.role == AtspiRole.TOGGLE_BUTTON else KINDS.get(node.role)
                    if kind is not Kind.CHOICE and not node.may_be_named(wanted):
                        continue
                    if (kind or node.name) and (kind is Kind.CHOICE or wanted(name_of(node, kind))):
                        yield self.ancestors_of(seen.setdefault(node.ref, node).ref, seen)

    def cell(self, sheet: Ancestors, row: int, column: int) -> Ancestors:
        cell = real(self.bus.ask(method(ref_of(sheet[-1].handle), "Table.GetAccessibleAt", "ii", row, column)))
        return nodes.ancestors(self.elements, cell) if cell else sheet

    def page(self, window: Window) -> Ancestors | None:
        if self._page and self._page[0] == window.main and self.elements.showing(self._page[1:]):
            with contextlib.suppress(Unanswered):
                if not self.elements.is_in_left_page(self._page[1]):
                    return nodes.ancestors(self.elements, self._page[1])
        found = walking.walk(self.elements, self.top_level(window, main=True), {Kind.PAGE})
        pages = [page for group in found for page in group if self.elements.address(page)]
        areas = [box.width * box.height if box else 0 for box in self.elements.extents(pages)]
        if not pages:
            return None
        self._page = (window.main, max(zip(areas, pages, strict=True))[1])  # The others are side panels.
        if self.elements.toolkit(self._page[1]) == FIREFOX:
            firefox.wake(self.elements, self._page[1])
        return nodes.ancestors(self.elements, self._page[1])

    def read_page(self, page: Ancestors) -> RawPage:
        return self._reader.read(ref_of(page[-1].handle), page[-1].address)

    def running_app(self, program: str, process: int, root: Ref | None) -> RunningApp:
        locale = ""
        with contextlib.suppress(Unanswered):
            locale = str(self.bus.ask(attribute(root, "Accessible.Locale"))) if root else ""
        language = locale.partition(".")[0] if locale[:2].islower() else ""
        return RunningApp(program, version=version_of(process), language=language)

    def _focused(self, top: Ref, refs: list[Ref]) -> tuple[Ref, Ancestors] | None:
        """Several objects may claim the focus: a password field is believed first, then the first with a kind."""
        claims = []
        for ref in self.elements.having(AtspiState.FOCUSED, [*dict.fromkeys(refs)]):
            # In GTK 4 each window keeps a focus of its own, also behind a dialog that asks for a password.
            is_behind = self.elements.toolkit(ref) == GTK_4 and self.elements.ancestry(ref)[0] != top
            if not (is_behind or self.elements.is_in_left_page(ref)):
                claims.append((ref, self.ancestors_of(self._taking_keys(ref))))
        passwords = [claim for claim in claims if any(node.kind is Kind.PASSWORD for node in claim[1])]
        return next(iter([*passwords, *(claim for claim in claims if len(claim[1]) > 1), *claims]), None)

    def _taking_keys(self, focus: Ref) -> Ref:
        """Qt gives the focus to a drop-down and not to its field, and GTK to a list and not to its row."""
        kind = self.elements.kind(focus)
        if kind is Kind.CHOICE:
            return next(
                (each for each in self.elements.children(focus) if self.elements.kind(each) is Kind.FIELD), focus
            )
        if kind is Kind.LIST and not self.elements.holder(focus, Kind.DOCUMENT):
            return real(self.bus.ask_all([method(focus, "Selection.GetSelectedChild", "i", 0)])[0]) or focus
        return focus

    def _search_focus(self, top: Ref) -> list[Ref]:
        """For a focus that has not moved since listening began."""
        refs = [ref for group in walking.walk(self.elements, top, _FOCUSABLE) for ref in group]
        documents = [ref for ref in refs if self.elements.kind(ref) is Kind.DOCUMENT]
        refs += [child for document in documents for child in self.elements.children(document)]
        return self.elements.having(AtspiState.FOCUSED, refs)[::-1]

"""A `backend.Screen` made of a window system and a tree."""

import contextlib
import itertools
import time
from collections.abc import Callable, Collection, Hashable, Iterator

from assistant.capture.backend import Ancestors, Kind, Node, Unanswered, Window
from assistant.capture.events import Rect, RunningApp
from assistant.capture.naming import applications
from assistant.capture.observe import privacy
from assistant.capture.pages.meter import RawPage
from assistant.capture.tree import walking
from assistant.capture.tree.ancestors import ancestors_of
from assistant.capture.tree.element import Chain, Element, Frozen, Tree, WindowSystem, meet
from assistant.capture.tree.nodes import TreeNode
from assistant.capture.tree.page_reading import PageReader
from assistant.capture.tree.popups import Popups

_REST_SECONDS = 1.0
"""How long an application that did not answer is left alone, so that input does not pile up behind it."""
_SLACK = 4
_HOLDING_MENU_ITEMS = (Kind.MENU_BAR, Kind.MENU, Kind.MENU_ITEM, Kind.CHOICE, Kind.PAGE)


class TreeScreen:
    def __init__(self, window_system: WindowSystem, tree: Tree) -> None:
        self._window_system = window_system
        self._tree = tree
        self._popups = Popups(window_system, tree)
        self._reader = PageReader(tree)
        self._frozen: dict[int, float] = {}

    def active_window(self) -> Window | None:
        return self._window_system.active_window()

    def window_at(self, x: int, y: int) -> Window | None:
        return self._window_system.window_at(x, y)

    def popups(self) -> Iterator[Window]:
        return itertools.takewhile(lambda window: window.is_popup, self.windows())

    def windows(self) -> Iterator[Window]:
        return self._window_system.windows()

    def running(self) -> list[RunningApp]:
        return self._window_system.running()

    def title(self, window: Window) -> str:
        with self._asking(window.process):
            # What lies on a browser's window like a dialog may be a private window.
            if window.is_transient and not window.is_popup and applications.is_browser(window.program):
                own = self._tree.title(window)
                if own and privacy.is_private_window(window.program, own):
                    return own
            return self._tree.title(self._main(window))

    def control_at(self, window: Window, x: int, y: int) -> Ancestors:
        with self._asking(window.process):
            hit = self._tree.at(window, x, y)
            if not meet(hit.place, Rect(x, y, 1, 1), _SLACK):
                raise Unanswered  # A browser's first answer may be one that it remembered.
            return self._ancestors(self._chain(window, hit))

    def focus(self, window: Window) -> Ancestors | None:
        with self._asking(window.process):
            focus = self._tree.focused(window)
            if focus is None:
                return None
            under = (
                self._window_system.window_at(*focus.place.middle)
                if focus.kind is Kind.MENU_ITEM and focus.place
                else None
            )
            holder = under if under and under.is_popup and under.main == window.main else window
            return self._ancestors(self._chain(holder, focus), is_focus=True)

    def ancestors(self, window: Window, handle: Hashable) -> Ancestors | None:
        with self._asking(window.process):
            return self._ancestors(self._chain(window, self._tree.fresh(_element(handle))))

    def node(self, handle: Hashable) -> Node:
        with self._asking(_element(handle).process):
            return TreeNode(self._tree, self._tree.fresh(_element(handle)))

    def search(
        self, window: Window, kinds: Collection[Kind], wanted: Callable[[str], bool], scrolled: bool = False
    ) -> Iterator[Ancestors]:
        with self._asking(window.process):
            start = self._popups.chain_to(window) if window.is_popup else (self._tree.top(window),)
            others = {each.place for each in self.windows() if each.process == window.process} - {window.place}
            found: list[Ancestors] = []
            for root in _roots(start):
                for chain in walking.walk(self._tree, window, root, kinds, scrolled, others, lambda: bool(found)):
                    ancestors = self._ancestors(chain)
                    if ancestors[-1].kind in kinds and wanted(ancestors[-1].legacy_name or ancestors[-1].name):
                        found.append(ancestors)
                        yield ancestors

    def cell(self, sheet: Ancestors, row: int, column: int) -> Ancestors:
        grid = _element(sheet[-1].handle)
        with self._asking(grid.process):
            cell = self._tree.cell(grid, row, column)
            return sheet + self._ancestors((cell,))

    def place(self, window: Window, ancestors: Ancestors) -> Rect | None:
        with self._asking(window.process):
            now = self._tree.fresh(_element(ancestors[-1].handle))
            return None if now.is_hidden else now.place

    def page(self, window: Window) -> Ancestors | None:
        main = self._main(window)
        # Pointing at it is far quicker than searching the browser's toolbars, which clicks would have to wait for.
        if main.place and self._window_system.window_at(*main.place.middle) == main:
            with contextlib.suppress(Unanswered):
                ancestors = self.control_at(main, *main.place.middle)
                if ends := [end for end, node in enumerate(ancestors, 1) if node.kind is Kind.PAGE]:
                    return ancestors[: ends[0]]
        pages = [found for found in self.search(main, {Kind.PAGE}, lambda _: True) if found[-1].address]
        return max(pages, key=_area, default=None)  # The others are side panels.

    def read_page(self, page: Ancestors) -> RawPage:
        element = _element(page[-1].handle)
        with self._asking(element.process):
            return self._reader.read(element)

    def _ancestors(self, chain: Chain, is_focus: bool = False) -> Ancestors:
        nodes = [TreeNode(self._tree, element) for element in chain]
        # A ribbon's drop-down button is a menu item that no menu holds.
        if chain[-1].kind is Kind.MENU_ITEM and all(each.kind not in _HOLDING_MENU_ITEMS for each in chain[:-1]):
            nodes[-1].kind = Kind.BUTTON
        for holder, node in itertools.pairwise([each for each in nodes if each.kind]):
            holder.kind = None if _only_wraps(holder, node) else holder.kind
        for holder, node in itertools.pairwise(nodes):
            node.parent = holder
        return ancestors_of(nodes, is_focus)

    def _main(self, window: Window) -> Window:
        mains = (each for each in self._window_system.windows() if each.handle == window.main)
        main = next(mains, None) if window.is_transient else window
        if main is None:
            raise Unanswered
        return main

    def _chain(self, window: Window, element: Element) -> Chain:
        """Only of an element in this very window: another's title, and so its privacy, has not been checked."""
        chain = walking.ancestry(self._tree, element)
        start = self._popups.chain_to(window) if window.is_popup else (self._tree.top(window),)
        for root in _roots(start):
            if root[-1] in chain:
                return root + chain[chain.index(root[-1]) + 1 :]
        raise Unanswered

    @contextlib.contextmanager
    def _asking(self, process: int) -> Iterator[None]:
        if time.monotonic() < self._frozen.get(process, 0):
            raise Unanswered
        try:
            yield
        except Frozen:
            now = time.monotonic()
            self._frozen = {each: until for each, until in self._frozen.items() if until > now}
            self._frozen[process] = now + _REST_SECONDS
            raise


def _only_wraps(holder: Node, inner: Node) -> bool:
    """As the view round a page does, or the list within a strip of tabs."""
    if holder.kind is Kind.PAGE:
        return bool(inner.address) and not holder.address and holder.place == inner.place
    return holder.kind is Kind.LIST and inner.kind is Kind.TAB


def _roots(start: Chain) -> list[Chain]:
    """Where a window's contents are. The tree may show the entries of a drop-down within that, and not its pop-up."""
    return [start, *(start[:end] for end, each in enumerate(start[:-1], 1) if each.kind is Kind.CHOICE)]


def _element(handle: Hashable) -> Element:
    assert isinstance(handle, Element)
    return handle


def _area(ancestors: Ancestors) -> int:
    place = _element(ancestors[-1].handle).place
    return place.width * place.height if place else 0

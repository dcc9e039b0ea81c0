"""Asks about accessible objects, many at a time."""

import re
from collections.abc import Collection, Iterable, Sequence

from assistant.capture.backend import Kind, Unanswered
from assistant.capture.events import Rect
from assistant.capture.linux.atspi.bus import ROOT, Bus, Ref, attribute, method
from assistant.capture.linux.atspi.roles import KINDS, AtspiRole, AtspiState

MOST_CHILDREN = 400
FIREFOX, GTK_3, GTK_4 = "Gecko", "gtk", "GTK 4"
_TOOLKIT = ("Application.ToolkitName", "Application.Version")
_REMEMBERED = 5000
_DEEPEST = 100
_ALL, _ANY = 1, 2
_DOCUMENT_ORDER = 1
_MOST_MATCHES = 1000
_LAYOUT_BOXES = (AtspiRole.FILLER, AtspiRole.PANEL, AtspiRole.GROUPING, AtspiRole.SCROLL_PANE, AtspiRole.VIEWPORT)
_NOWHERE = -(2**30)
"""GTK 3 puts what is out of view further left than this."""
_SCREEN_COORDINATES, _WINDOW_COORDINATES = 0, 1
_GTK_CLASS = re.compile(r"(Gtk|Adw)[A-Z]\w+")
_WITH_MNEMONIC = re.compile(r"([^_]*)_?(.+) (\1\2)")


def real(reference: Sequence[str] | None) -> Ref | None:
    return Ref(*reference) if reference and reference[0] and not reference[1].endswith("/null") else None


def _gtk_4_label(name: str) -> str:
    """GTK 4 names a widget without a label after its class, and a button "_Save Save"."""
    twice = _WITH_MNEMONIC.fullmatch(name)
    return twice[3] if twice else "" if _GTK_CLASS.fullmatch(name) else name


class Elements:
    def __init__(self, bus: Bus) -> None:
        self.bus = bus
        self._roles: dict[Ref, int] = {}
        self._parents: dict[Ref, Ref | None] = {}
        self._toolkits: dict[str, str] = {}

    def toolkit(self, ref: Ref) -> str:
        if ref.app not in self._toolkits:
            name, version = map(str, self.bus.ask_all(attribute(Ref(ref.app, ROOT), each) for each in _TOOLKIT))
            is_gtk_4 = name.lower() == "gtk" and not version.startswith(("2", "3"))
            self._toolkits[ref.app] = GTK_4 if is_gtk_4 else name
        return self._toolkits[ref.app]

    def roles(self, refs: Sequence[Ref]) -> list[int]:
        if len(self._roles) > _REMEMBERED:
            self._roles.clear()
            self._parents.clear()
        new = [ref for ref in refs if ref not in self._roles]
        found = self.bus.ask_all(method(ref, "Accessible.GetRole") for ref in new)
        self._roles.update((ref, role) for ref, role in zip(new, found, strict=True) if role)
        return [self._roles.get(ref, 0) for ref in refs]

    def kind(self, ref: Ref) -> Kind | None:
        return KINDS.get(self.roles([ref])[0])

    def states(self, refs: Sequence[Ref]) -> list[int]:
        answers = self.bus.ask_all(method(ref, "Accessible.GetState") for ref in refs)
        found = [sum(word << 32 * index for index, word in enumerate(words or ())) for words in answers]
        if refs and self.toolkit(refs[0]) == GTK_4:  # It says of windows alone that they show.
            return [state | AtspiState.SHOWING if state & AtspiState.VISIBLE else state for state in found]
        return found

    def showing(self, refs: Sequence[Ref]) -> list[Ref]:
        return self.having(AtspiState.SHOWING, refs)

    def having(self, state: AtspiState, refs: Sequence[Ref]) -> list[Ref]:
        return [ref for ref, states in zip(refs, self.states(refs), strict=True) if states & state]

    def names(self, refs: Iterable[Ref]) -> list[str]:
        asked = list(refs)
        names = [name or "" for name in self.bus.ask_all(attribute(ref, "Accessible.Name") for ref in asked)]
        return list(map(_gtk_4_label, names)) if asked and self.toolkit(asked[0]) == GTK_4 else names

    def extents(self, refs: Iterable[Ref]) -> list[Rect | None]:
        """In the toolkit's own pixels."""
        found = self.bus.ask_all(method(ref, "Component.GetExtents", "u", self._coordinates(ref)) for ref in refs)
        return [Rect(*box) if box and box[2] > 0 and box[3] > 0 and box[0] > _NOWHERE else None for box in found]

    def have_size(self, refs: Iterable[Ref]) -> list[bool]:
        """True also of an object that has no place of its own."""
        found = self.bus.ask_all(method(ref, "Component.GetExtents", "u", _WINDOW_COORDINATES) for ref in refs)
        return [box is None or min(box[2:]) > 0 for box in found]

    def children(self, ref: Ref) -> list[Ref]:
        """Nothing for a sheet or a long list, whose application would hang while it made them all."""
        return self.children_of([ref])[0]

    def children_of(self, refs: Sequence[Ref]) -> list[list[Ref]]:
        risky = [ref for ref in refs if self._roles.get(ref) not in _LAYOUT_BOXES]
        counts = self.bus.ask_all(attribute(ref, "Accessible.ChildCount") for ref in risky)
        left_out = {ref for ref, count in zip(risky, counts, strict=True) if not 0 < (count or 0) <= MOST_CHILDREN}
        asked = [ref for ref in refs if ref not in left_out]
        found = dict(zip(asked, self.bus.ask_all(method(ref, "Accessible.GetChildren") for ref in asked), strict=True))
        return [[child for child in map(real, (found.get(ref) or ())[:MOST_CHILDREN]) if child] for ref in refs]

    def matches(self, root: Ref, roles: Collection[int], state: int = 0, most: int = _MOST_MATCHES) -> list[Ref] | None:
        """The application's own search for descendants in this state that have one of these roles, if it has one."""
        bits = sum(1 << role for role in set(roles))
        words = [(bits >> shift & 0xFFFFFFFF ^ 1 << 31) - (1 << 31) for shift in range(0, 160, 32)]
        rule: tuple[object, ...] = ([int(state), 0], _ALL, {}, _ALL, words, _ANY, [], _ALL, False)
        question = method(root, "Collection.GetMatches", "(aiia{ss}iaiiasib)uib", rule, _DOCUMENT_ORDER, most, True)
        (found,) = self.bus.ask_all([question])
        return None if found is None else [ref for ref in map(real, found) if ref]

    def child_at(self, ref: Ref, x: int, y: int) -> Ref | None:
        question = method(ref, "Component.GetAccessibleAtPoint", "iiu", x, y, self._coordinates(ref))
        return real(self.bus.ask_all([question])[0])

    def address(self, page: Ref) -> str:
        answers = self.bus.ask_all(method(page, "Document.GetAttributeValue", "s", key) for key in ("URI", "DocURL"))
        return next(filter(None, answers), "")

    def ancestry(self, ref: Ref) -> list[Ref]:
        """From the top-level window down to the object."""
        chain: list[Ref] = []
        current: Ref | None = ref
        while current and current.path != ROOT and len(chain) < _DEEPEST:
            chain.append(current)
            if current not in self._parents:
                self._parents[current] = real(self.bus.ask(attribute(current, "Accessible.Parent")))
            current = self._parents[current]
        # LibreOffice's own widgets lead up to a second frame, which has no parent.
        if (current is None or current.path != ROOT) and self.roles(chain[-1:]) != [AtspiRole.FRAME]:
            for orphan in chain:
                self._parents.pop(orphan, None)
            raise Unanswered  # Cut off from its window, it may have been in any page.
        return chain[::-1]

    def holder(self, ref: Ref, kind: Kind) -> Ref | None:
        """The outermost object of this kind that is, or holds, this one."""
        chain = self.ancestry(ref)
        return next(
            (each for each, role in zip(chain, self.roles(chain), strict=True) if KINDS.get(role) is kind), None
        )

    def is_in_left_page(self, ref: Ref) -> bool:
        """Chromium keeps a page for its Back button, and all of it still claims to show and to have the focus."""
        page = self.holder(ref, Kind.PAGE)
        return page is not None and self.bus.ask_all([method(page, "Accessible.GetIndexInParent")])[0] in (None, -1)

    def office_pane(self, ref: Ref) -> Ref | None:
        """The pane that holds this object, if it is one that LibreOffice draws itself."""
        chain = self.ancestry(ref)
        return (
            chain[1]
            if self._parents.get(chain[0]) is None and self.roles(chain[1:2]) == [AtspiRole.ROOT_PANE]
            else None
        )

    def forget_role(self, ref: Ref) -> None:
        self._roles.pop(ref, None)

    def _coordinates(self, ref: Ref) -> int:
        return _WINDOW_COORDINATES if self.toolkit(ref) == GTK_4 else _SCREEN_COORDINATES

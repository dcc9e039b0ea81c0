"""The eyes of the suite's people: finds controls on screen. It shares no code with capture, so that it can judge it."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from jeepney import DBusAddress, HeaderFields, MessageType, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection

from assistant.capture.events import Rect
from tests.desktop.foretask import APP

_DESKTOP = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
_STATES = {"active": 1, "checked": 4, "expanded": 10, "focused": 12, "pressed": 20, "selected": 23, "showing": 25}
_WORDS = ("label", "static", "paragraph", "heading", "section", "panel", "filler", "frame", "dialog", "form")
_VIEWPORTS = ("scroll pane", "viewport", "document web", "internal frame")
_MOST_CHILDREN = 400
_MOST_IN_FLIGHT = 100


@dataclass(frozen=True)
class Control:
    """A description of a control. Names and roles are AT-SPI's, as a failed task's `tree.txt` lists them."""

    name: str | re.Pattern | None = None
    role: str | None = None
    """Part of the role's name, such as "button"."""
    inside: "Control | str | None" = None
    after: "Control | str | None" = None
    """Something that comes earlier in reading order, such as the label of a nameless field."""
    beside: "Control | str | None" = None
    """A label to its left, on the same line."""
    nth: int = 0
    spot: tuple[float, float] = (0.5, 0.5)
    """Where to click, as fractions of its width and height."""
    part: Callable[[Rect], Rect] | None = None
    """For what an application draws but does not expose: gives its place from that of the control around it."""
    is_record: bool = False
    """It stands for the file, row or person that the task is done on, so a ring may mark its whole list."""

    def __str__(self):
        name = getattr(self.name, "pattern", self.name)
        clues = [f"{word} {getattr(self, word)}" for word in ("inside", "after", "beside") if getattr(self, word)]
        return " ".join(filter(None, (self.role, name and f"“{name}”", *clues, self.nth and f"[{self.nth}]")))


def control(description):
    return Control(description) if isinstance(description, str | re.Pattern) else description


def record(name, role=None, **more):
    return replace(Control(name, role, **more), is_record=True)


@dataclass(eq=False)
class Node:
    ref: tuple[str, str]
    parent: "Node | None" = None
    name: str = ""
    role: str = ""
    states: int = 0
    children: list["Node"] = field(default_factory=list)

    def has(self, state):
        return bool(self.states >> _STATES[state] & 1)

    def ancestors(self):
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def is_named(self, name):
        if isinstance(name, re.Pattern):
            return bool(name.search(self.name))
        return _plain(self.name) == _plain(name)


class Sight:
    """Reads one application, by its name on the accessibility bus."""

    def __init__(self, desktop, application):
        self._desktop, self._connection, self._name = desktop, desktop.tree.connection, application.lower()
        self._counts_from_window = False
        self._showings, self._shown = None, {}

    def find(self, description):
        """The first match. Pop-ups are searched first, then the window that has the focus."""
        wanted = control(description)
        for window in self.windows():
            found = [node for node in _matches(self.read(window), wanted) if self.place(node)]
            if wanted.beside:
                found = self._beside(window, control(wanted.beside), found)
            if -len(found) <= wanted.nth < len(found):
                return found[wanted.nth]
        return None

    def named(self, name):
        """All that goes by this name in the foremost window that has any."""
        for window in self.windows():
            if found := [node for node in _matches(self.read(window), Control(name)) if self.is_in_view(node)]:
                return found
        return []

    def windows(self):
        (applications,) = self._ask([_call(_DESKTOP, "GetChildren")])
        names = self._ask([_get(each, "Name") for each in applications])
        windows = []
        for application, name in zip(applications, names, strict=True):
            if name and name[1].lower() == self._name:
                children, toolkit = self._ask(
                    [_call(application, "GetChildren"), _get(application, "ToolkitName", "Application")]
                )
                self._counts_from_window = toolkit == ("s", "GTK")  # GTK 3 calls itself "gtk".
                windows += [Node(ref) for ref in reversed(children or [])]
                if toolkit and toolkit[1] == "Chromium":  # It builds its tree only once somebody asks these.
                    refs = (application, *(children or []))
                    self._ask([_call(ref, asked) for ref in refs for asked in ("GetAttributes", "GetRelationSet")])
                if toolkit and toolkit[1] in ("Qt", "gtk") and self._name != APP.lower():
                    windows += self._unlisted_menus(application[0])
        windows = self._describe(windows)
        return sorted(windows, key=lambda each: (each.role not in ("window", "popup menu"), not each.has("active")))

    def read(self, top):
        """Fill in all that shows below this node, with the parts of a page that are scrolled out of view."""
        level, top.children = [top], []
        while level:
            level = [node for node in level if not _is_closed_menu(node)]
            counts = self._ask([_get(node.ref, "ChildCount") for node in level])
            parents = [node for node, n in zip(level, counts, strict=True) if n and 0 < n[1] <= _MOST_CHILDREN]
            answers = self._ask([_call(node.ref, "GetChildren") for node in parents])
            level = self._describe(
                [Node(ref, parent) for parent, refs in zip(parents, answers, strict=True) for ref in refs or []]
            )
            for node in level:
                node.parent.children.append(node)
        return top

    def place(self, node):
        """On the screen, or None if it has gone."""
        if not (box := self._extents(node)):
            return None
        if not self._counts_from_window:
            return self._desktop.on_screen(node.ref, Rect(*box))
        left, top = self._origin(node)
        return Rect(box[0] + left, box[1] + top, *box[2:])

    def is_in_view(self, node):
        (states,) = self._ask([_call(node.ref, "GetState")])
        node.states = states[0] if states else 0
        place = self.place(node)
        if not (place and self._shows(node)):
            return False
        return node.role.endswith("menu item") or all(view.holds(*place.middle) for view in self.viewports(node))

    def viewports(self, node):
        """The places of all that may scroll this node out of view, the nearest first."""
        views = []
        for each in node.ancestors():
            if each.role in ("menu", "popup menu", "combo box"):
                break
            # Any block of a page may scroll, but one that its content merely overflows leaves it showing.
            is_block = each.role in ("section", "list box") and not self._shows(node)
            if is_block or each.role in _VIEWPORTS or any(child.role == "scroll bar" for child in each.children):
                views.append(self.place(each))
        return [view for view in views if view and (view.width > 50 and view.height > 50)]

    def text(self, node):
        """What a field holds, or a drop-down list shows."""
        text, chosen = self._ask(
            [
                _call(node.ref, "GetText", "ii", (0, -1), "Text"),
                _call(node.ref, "GetSelectedChild", "i", (0,), "Selection"),
            ]
        )
        (name,) = self._ask([_get(chosen, "Name")]) if chosen and chosen[0] else [None]
        return (name and name[1]) or (text or "").strip("\ufffc") or node.name

    def focused(self):
        nodes = [node for window in self.windows() if window.has("active") for node in self.read(window).walk()]
        return [node for node in nodes if node.has("focused")]

    def has_text_to_replace(self):
        texts = self._ask([_get(node.ref, "CharacterCount", "Text") for node in self.focused()])
        return not any(texts) or any(text[1] for text in texts if text)

    def description(self, node):
        (description,) = self._ask([_get(node.ref, "Description")])
        return description[1] if description else ""

    def outline(self):
        """All that shows, for whoever writes a task."""
        return "\n".join(
            f"{'  ' * len(node.ancestors())}{node.role} {node.name[:80]!r} {tuple(self.place(node) or ())} "
            + " ".join(state for state in _STATES if node.has(state) and state != "showing")
            for window in self.windows()
            for node in self.read(window).walk()
        )

    def _unlisted_menus(self, application):
        """Qt's context menus only announce that they show, and the menus of GTK's buttons that an item is lit."""
        if self._showings is None:
            self._showings = self._desktop.cleanup.enter_context(open_dbus_connection(self._desktop.accessibility_bus))
            for state in ("showing", "focused"):
                self._showings.send_and_get_reply(message_bus.AddMatch(f"member='StateChanged',arg0='{state}'"))
        with contextlib.suppress(TimeoutError):
            while fields := self._showings.receive(timeout=0).header.fields:
                self._shown[fields[HeaderFields.sender], fields[HeaderFields.path]] = None
        own = [ref for ref in self._shown if ref[0] == application]
        own += self._parents([ref for ref, role in zip(own, self._roles(own), strict=True) if role == "menu item"])
        roles = dict(zip(own, self._roles(own), strict=True))
        menus = [ref for ref in roles if roles[ref] in ("popup menu", "menu")]
        holders = zip(menus, self._roles(self._parents(menus)), strict=True)
        unlisted = (ref for ref, by in holders if (by == "push button" if roles[ref] == "menu" else by != "menu item"))
        self._shown = dict.fromkeys(unlisted)
        return list(map(Node, self._shown))

    def _parents(self, refs):
        return [tuple(parent[1]) if parent else _DESKTOP for parent in self._ask([_get(ref, "Parent") for ref in refs])]

    def _roles(self, refs):
        return self._ask([_call(ref, "GetRoleName") for ref in refs])

    def _beside(self, window, label, nodes):
        labels = sorted(filter(None, map(self.place, _matches(window, label))), key=lambda place: place.y)
        x, y = labels[label.nth].middle if labels else (0, -1)
        places = {node: self.place(node) for node in nodes}
        on_line = [node for node, place in places.items() if place.x > x and place.holds(place.x, y)]
        return sorted(on_line, key=lambda node: places[node].x)

    def _describe(self, nodes):
        for node, states in zip(nodes, self._ask([_call(node.ref, "GetState") for node in nodes]), strict=True):
            node.states = states[0] if states else 0
        nodes = [node for node in nodes if self._shows(node) or (node.states and _is_in_page(node))]
        names = self._ask([_get(node.ref, "Name") for node in nodes])
        roles = self._roles([node.ref for node in nodes])
        for node, name, role in zip(nodes, names, roles, strict=True):
            node.name, node.role = name[1] if name else "", role or ""
        return [node for node in nodes if not self._is_hidden(node)]

    def _is_hidden(self, node):
        """GTK 4's hidden widgets, and Qt's closed lists, differ only in having no place."""
        if self._counts_from_window or (node.role == "list" and node.parent and node.parent.role == "combo box"):
            return not self._extents(node)
        return not self._shows(node) and node.role in ("menu", "menu item", "document web", "internal frame")

    def _shows(self, node):
        # GTK 4 leaves the state unset.
        return node.has("showing") or (self._counts_from_window and node.states != 0)

    def _extents(self, node):
        (box,) = self._ask([_call(node.ref, "GetExtents", "u", (int(self._counts_from_window),), "Component")])
        return box if box and box[2] > 0 and box[3] > 0 and box[0] > -100_000 else None

    def _origin(self, node):
        """GTK 4 counts from the corner of the window, which only the desktop knows."""
        *inner, window = (node, *node.ancestors())
        for each in inner:
            # A pop-up has a window of its own, but gives the place of the button that opened it.
            if "Popover" in each.name and (box := self._extents(each)) and (at := self._desktop.popup_corner(box[2:])):
                return at[0] - box[0], at[1] - box[1]
        box = self._extents(window)
        return self._desktop.corner_of(window.name, box[2:]) if box else (0, 0)

    def _ask(self, messages):
        """The first value of each reply, or None for an error. Many questions are in flight at once."""
        answers = []
        for start in range(0, len(messages), _MOST_IN_FLIGHT):
            replies = {}
            for message in messages[start : start + _MOST_IN_FLIGHT]:
                serial = next(self._connection.outgoing_serial)
                self._connection.send(message, serial=serial)
                replies[serial] = None
            waiting = set(replies)
            while waiting:
                reply = self._connection.receive(timeout=60)
                if (serial := reply.header.fields.get(HeaderFields.reply_serial)) in waiting:
                    waiting.remove(serial)
                    if reply.header.message_type is MessageType.method_return and reply.body:
                        replies[serial] = reply.body[0]
            answers += replies.values()
        return answers


def _matches(top, wanted):
    """In reading order. Plain text counts only where no control has the name, and a cell gives way to its link."""
    found = _candidates(top, wanted)
    found = [node for node in found if node.role not in _WORDS] or found
    outer = {each for node in found for each in node.ancestors()} if wanted.name else ()
    return [node for node in found if node not in outer]


def _candidates(top, wanted):
    nodes = list(top.walk())
    if wanted.inside:
        boxes = set(_candidates(top, control(wanted.inside)))
        nodes = [node for node in nodes if boxes.intersection(node.ancestors())]
    if wanted.after:
        earlier = control(wanted.after)
        marks = [node for node in nodes if _fits(node, earlier)][earlier.nth :]
        nodes = nodes[nodes.index(marks[0]) + 1 :] if marks else []
    return [node for node in nodes if _fits(node, wanted)]


def _fits(node, wanted):
    return (wanted.name is None or node.is_named(wanted.name)) and (wanted.role or "") in node.role


def _plain(name):
    return re.sub(r"(\.\.\.|…|:)$", "", " ".join(re.sub("[\ue000-\uf8ff]", "", name).split()))


def _is_in_page(node):
    return any(each.role in ("document web", "internal frame") for each in node.ancestors())


def _is_closed_menu(node):
    """Asking after each of an office suite's hidden items would take most of the time."""
    is_entry = node.role == "menu" and node.parent and node.parent.role == "menu bar"
    return is_entry and not any(map(node.has, ("selected", "expanded", "focused")))


def _address(ref, interface):
    return DBusAddress(ref[1], ref[0], f"org.a11y.atspi.{interface}")


def _call(ref, method, signature=None, body=(), interface="Accessible"):
    return new_method_call(_address(ref, interface), method, signature, body)


def _get(ref, name, interface="Accessible"):
    return Properties(_address(ref, interface)).get(name)

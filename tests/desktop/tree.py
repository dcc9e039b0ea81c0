"""A plain reader of the accessibility tree. It shares no code with capture, so that it can judge it."""

import re

from jeepney import DBusAddress, DBusErrorResponse, Properties, message_bus, new_method_call
from jeepney.wrappers import unwrap_msg

from assistant.capture.events import Rect

_DESKTOP = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
_NAMES_ON_THE_BUS = {"writer": "soffice", "calc": "soffice"}
_SHOWING = 1 << 25
_MOST_CHILDREN = 500


def _plain(name):
    return re.sub(r"(\.\.\.|…|:)$", "", name.strip())


class Tree:
    def __init__(self, connection):
        self.connection = connection
        self._found = {}

    def place(self, app, name, role=None):
        """In the toolkit's own pixels. The newest window is searched first."""
        key = (app, name, role)
        try:
            if key in self._found and self._is_still_there(self._found[key], name, role):
                return self.extents(self._found[key])
        except DBusErrorResponse:
            del self._found[key]
        for node in self.showing(app):
            try:
                if self._matches(node, name, role) and (place := self.extents(node)):
                    self._found[key] = node
                    return place
            except DBusErrorResponse:
                continue
        return None

    def dump(self, app):
        """Role, name and place of all that shows: for writing tests."""
        return [
            (self.call(node, "GetRoleName"), self.get(node, "Name"), self.extents(node)) for node in self.showing(app)
        ]

    def showing(self, app):
        wanted = _NAMES_ON_THE_BUS.get(app.lower(), app.lower())
        for application in self.call(_DESKTOP, "GetChildren"):
            try:
                windows = self._children(application) if self.get(application, "Name").lower() == wanted else []
            except DBusErrorResponse:
                continue
            for window in reversed(windows):
                # Chromium builds its tree only once somebody asks these.
                for node in (application, window):
                    for question in ("GetAttributes", "GetRelationSet"):
                        self.connection.send_and_get_reply(new_method_call(_address(node), question), timeout=30)
                yield from self._walk(window)

    def node(self, app, name, role):
        """Of a control that was just placed."""
        return self._found[app, name, role]

    def lineage(self, node):
        """Its process, its toolkit, and the nodes and roles from it up to its window."""
        process = self._ask(message_bus.GetConnectionUnixProcessID(node[0]))
        toolkit, nodes = self.get((node[0], _DESKTOP[1]), "ToolkitName", "Application"), [node]
        while not (parent := self.get(nodes[-1], "Parent"))[1].endswith(("/root", "/null")):
            nodes.append(parent)
        return process, toolkit, nodes, [self.call(each, "GetRoleName") for each in nodes]

    def counts_logical_pixels(self, app, name, role):
        """Of a control that was just placed. Only Chromium's pages count device pixels."""
        return not any(self._pages_above(self._found[app, name, role]))

    def _walk(self, node):
        try:
            if not self._is_showing(node):
                return
            children = self._children(node)
        except DBusErrorResponse:
            return
        yield node
        for child in children:
            yield from self._walk(child)

    def _children(self, node):
        return self.call(node, "GetChildren") if 0 < self.get(node, "ChildCount") <= _MOST_CHILDREN else []

    def _is_showing(self, node):
        return self.call(node, "GetState")[0] & _SHOWING

    def _pages_above(self, node):
        while not node[1].endswith(("/root", "/null")):
            if self.call(node, "GetRoleName") == "document web":
                yield node
            node = self.get(node, "Parent")

    def _is_still_there(self, node, name, role):
        # A page that Chromium keeps for its Back button still claims to show.
        is_left = any(self.call(page, "GetIndexInParent") < 0 for page in self._pages_above(node))
        return not is_left and self._is_showing(node) and self._matches(node, name, role)

    def _matches(self, node, name, role):
        if _plain(self.get(node, "Name")) != _plain(name):
            return False
        found = self.call(node, "GetRoleName")
        return role in found if role else found not in ("label", "static", "frame", "dialog", "panel", "filler")

    def extents(self, node):
        place = Rect(*self.call(node, "GetExtents", "u", (0,), "Component"))
        return place if place.width > 0 and place.height > 0 and place.x > -10_000 else None

    def call(self, node, method, signature=None, body=(), interface="Accessible"):
        return self._ask(new_method_call(_address(node, interface), method, signature, body))

    def get(self, node, name, interface="Accessible"):
        return self._ask(Properties(_address(node, interface)).get(name))[1]

    def _ask(self, message):
        return unwrap_msg(self.connection.send_and_get_reply(message, timeout=30))[0]


def _address(node, interface="Accessible"):
    return DBusAddress(node[1], node[0], f"org.a11y.atspi.{interface}")

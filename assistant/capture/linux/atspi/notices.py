"""Threads that wait for what applications and the session announce."""

import contextlib
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable

from jeepney import DBusAddress, HeaderFields, Message, MessageType, message_bus, new_method_call
from jeepney.io.blocking import DBusConnection, open_dbus_connection

from assistant.capture.backend import Unavailable
from assistant.capture.events import GapReason
from assistant.capture.linux.atspi import bus
from assistant.capture.linux.atspi.bus import Ref
from assistant.capture.signals import Away, Broken, Changed, Signal

_REGISTRY = Ref("org.a11y.atspi.Registry", "/org/a11y/atspi/registry")
_TIMEOUT = 10
FOCUS_EVENTS = ("object:state-changed:focused", "window:activate", "window:deactivate", "document:load-complete")
_SHOWING = "object:state-changed:showing"
"""Qt sends it unasked. Asking would make every other toolkit send more."""
_SCREEN_SAVERS = ("freedesktop", "gnome", "cinnamon", "mate", "xfce")


class Subscription:
    """Hands each signal that matches a rule to `handle`, on a thread of its own."""

    def __init__(self, connection: DBusConnection, rules: Iterable[str]) -> None:
        self.connection = connection
        self._is_closed = False
        for rule in rules:
            connection.send_and_get_reply(message_bus.AddMatch(f"type='signal',{rule}"), timeout=_TIMEOUT)

    def start(self, handle: Callable[[Message], None], lost: Callable[[], None] = lambda: None) -> None:
        threading.Thread(target=self._run, args=(handle, lost), daemon=True).start()

    def close(self) -> None:
        self._is_closed = True
        with contextlib.suppress(OSError):
            self.connection.sock.shutdown(socket.SHUT_RDWR)

    def _run(self, handle: Callable[[Message], None], lost: Callable[[], None]) -> None:
        with self.connection, contextlib.suppress(ConnectionError):
            while True:
                message = self.connection.receive()
                if message.header.message_type is MessageType.signal:
                    handle(message)
        if not self._is_closed:
            lost()


class Announcements:
    """What applications have lately said, shared with the screens."""

    def __init__(self) -> None:
        self.focused: deque[Ref] = deque(maxlen=6)
        self.shown: deque[Ref] = deque(maxlen=12)
        self.active: Ref | None = None
        self.has_heard_of_windows = False
        self.count = 0
        self._subscriptions: list[Subscription] = []

    def listen(
        self,
        post: Callable[[Signal], None],
        more_events: Iterable[str] = (),
        handle_more: Callable[[str, Ref, bool], None] = lambda *_: None,
    ) -> None:
        def handle(message: Message) -> None:
            fields = message.header.fields
            if not fields[HeaderFields.interface].startswith("org.a11y.atspi.Event"):
                return
            source = Ref(fields[HeaderFields.sender], fields[HeaderFields.path])
            name = message.body[0] if fields[HeaderFields.member] == "StateChanged" else fields[HeaderFields.member]
            if name == "showing":
                self.shown.extend([source] if message.body[1] else [])
                return
            if name == "focused" and message.body[1] and source not in list(self.focused)[-1:]:
                self.focused.append(source)
            elif name == "Activate" or (name == "Deactivate" and self.active in (source, None)):
                self.active, self.has_heard_of_windows = source if name == "Activate" else None, True
            if name in ("focused", "Activate", "Deactivate", "LoadComplete"):
                self.count += 1
                post(Changed())
            handle_more(name, source, bool(message.body[1]))

        bus.enable()
        self.focused.clear()
        self.active, self.has_heard_of_windows = None, False
        self.count += 1
        events = [*FOCUS_EVENTS, *more_events]
        try:
            accessible = Subscription(bus.connect(), map(_rule, {*events, _SHOWING}))
            for event in events:
                request = bus.method(_REGISTRY, "Registry.RegisterEvent", "s", event)
                accessible.connection.send_and_get_reply(request, timeout=_TIMEOUT)
        except OSError as error:
            raise Unavailable(bus.BUS_LOST) from error
        accessible.start(handle, lambda: post(Broken(bus.BUS_LOST)))
        self._subscriptions = [accessible, *_watch_session(post)]

    def close(self) -> None:
        for subscription in self._subscriptions:
            subscription.close()


def _rule(event: str) -> str:
    """The match rule for an event such as "object:state-changed:focused"."""
    interface, member, *detail = event.split(":")
    rule = f"interface='org.a11y.atspi.Event.{interface.title()}',member='{member.title().replace('-', '')}'"
    return f"{rule},arg0='{detail[0]}'" if detail else rule


def _watch_session(post: Callable[[Signal], None]) -> list[Subscription]:
    """Sleep and locking. A desktop that announces neither still leaves an idle gap."""

    def handle(message: Message) -> None:
        match message.header.fields[HeaderFields.member], message.body:
            case "PrepareForSleep", (began,):
                post(Away(time.time(), GapReason.SLEEP, began))
            case ("ActiveChanged", (began,)) | ("PropertiesChanged", (_, {"LockedHint": (_, began)}, _)):
                post(Away(time.time(), GapReason.LOCK, began))

    subscriptions = []
    with contextlib.suppress(OSError, KeyError, ValueError, RuntimeError):
        savers = [f"interface='org.{name}.ScreenSaver',member='ActiveChanged'" for name in _SCREEN_SAVERS]
        subscriptions.append(Subscription(open_dbus_connection("SESSION"), savers))
    with contextlib.suppress(OSError, KeyError, ValueError, RuntimeError):
        system = open_dbus_connection("SYSTEM")
        rules = ["interface='org.freedesktop.login1.Manager',member='PrepareForSleep'"]
        if session := _own_session(system):
            rules.append(f"path='{session}',member='PropertiesChanged'")
        subscriptions.append(Subscription(system, rules))
    for subscription in subscriptions:
        subscription.start(handle)
    return subscriptions


def _own_session(system: DBusConnection) -> str | None:
    manager = DBusAddress("/org/freedesktop/login1", "org.freedesktop.login1", "org.freedesktop.login1.Manager")
    reply = system.send_and_get_reply(new_method_call(manager, "GetSession", "s", ("auto",)), timeout=_TIMEOUT)
    return None if reply.header.message_type is MessageType.error else str(reply.body[0])

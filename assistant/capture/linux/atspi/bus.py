"""Calls on the accessibility bus: many at a time, and never waiting twice for a frozen application."""

import os
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from jeepney import DBusAddress, DBusErrorResponse, HeaderFields, Message, MessageType, Properties, new_method_call
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from assistant.capture.backend import Unanswered, Unavailable

NO_BUS = "The accessibility bus is not running: install at-spi2-core, then log out and in again."
BUS_LOST = "The accessibility bus stopped: if recording does not resume, restart your applications."
ROOT = "/org/a11y/atspi/accessible/root"
_STATUS = DBusAddress("/org/a11y/bus", "org.a11y.Bus", "org.a11y.Status")
_SESSION_TIMEOUT = 10
_BATCH = 100
"""Fewer than the replies that a bus lets one connection wait for."""
_BUSY_SECONDS = 0.5
"""An application that has been silent for longer is frozen, and is not waited for."""


class Ref(NamedTuple):
    """An accessible object."""

    app: str
    path: str


DESKTOP = Ref("org.a11y.atspi.Registry", ROOT)


def method(ref: Ref, name: str, signature: str | None = None, *arguments: object) -> Message:
    """`name` is like "Component.GetExtents"."""
    interface, member = name.split(".")
    return new_method_call(DBusAddress(ref.path, ref.app, f"org.a11y.atspi.{interface}"), member, signature, arguments)


def attribute(ref: Ref, name: str) -> Message:
    interface, member = name.split(".")
    return Properties(DBusAddress(ref.path, ref.app, f"org.a11y.atspi.{interface}")).get(member)


def ask_session(message: Message) -> Any:
    try:
        with open_dbus_connection("SESSION", auth_timeout=_SESSION_TIMEOUT) as session:
            return unwrap_msg(session.send_and_get_reply(message, timeout=_SESSION_TIMEOUT))
    except (OSError, KeyError, ValueError, RuntimeError, DBusErrorResponse) as error:
        raise Unavailable(NO_BUS) from error


def is_enabled() -> bool:
    return bool(ask_session(Properties(_STATUS).get("IsEnabled"))[0][1])


def enable() -> None:
    """Chromium and Qt join the bus only if this is on. It stays on, since a screen reader may rely on it."""
    if not is_enabled():
        ask_session(Properties(_STATUS).set("IsEnabled", "b", True))


def connect() -> DBusConnection:
    request = new_method_call(_STATUS.with_interface("org.a11y.Bus"), "GetAddress")
    address = os.environ.get("AT_SPI_BUS_ADDRESS") or ask_session(request)[0]
    try:
        return open_dbus_connection(address, auth_timeout=_SESSION_TIMEOUT)
    except (OSError, ValueError, RuntimeError) as error:
        raise Unavailable(NO_BUS) from error


class Bus:
    """For one thread."""

    def __init__(self, timeout: float) -> None:
        self._connection = connect()
        self._timeout = timeout
        self._overdue: dict[str, tuple[int, float]] = {}
        """For each silent application, the call that it owes and since when."""

    def close(self) -> None:
        self._connection.close()

    def ask(self, message: Message) -> Any:
        (value,) = self.ask_all([message])
        if value is None:
            raise Unanswered
        return value

    def ask_all(self, messages: Iterable[Message]) -> list[Any]:
        """Calls to one application. An object that has gone, or lacks the interface, gives None."""
        waiting = list(messages)
        try:
            return [
                value for start in range(0, len(waiting), _BATCH) for value in self._exchange(waiting[start:][:_BATCH])
            ]
        except ConnectionError as error:
            raise Unavailable(BUS_LOST) from error

    def _exchange(self, messages: list[Message]) -> list[Any]:
        app = messages[0].header.fields[HeaderFields.destination]
        self._await_overdue(app)
        serials = [next(self._connection.outgoing_serial) for _ in messages]
        self._connection.sock.sendall(b"".join(map(Message.serialise, messages, serials)))
        values: dict[int, Any] = {}
        while len(values) < len(serials):
            try:
                serial, reply = self._receive(self._timeout)
            except TimeoutError:
                self._overdue[app] = (max(set(serials) - set(values)), time.monotonic())
                raise Unanswered from None
            if serials[0] <= serial <= serials[-1]:
                values[serial] = _value(reply)
        return [values[serial] for serial in serials]

    def _await_overdue(self, app: str) -> None:
        while app in self._overdue:
            is_frozen = time.monotonic() - self._overdue[app][1] > _BUSY_SECONDS
            try:
                self._receive(0 if is_frozen else self._timeout)
            except TimeoutError:
                raise Unanswered from None

    def _receive(self, timeout: float) -> tuple[int, Message]:
        reply = self._connection.receive(timeout=timeout)
        serial = reply.header.fields.get(HeaderFields.reply_serial, 0)
        if self._overdue:
            self._overdue = {app: owed for app, owed in self._overdue.items() if owed[0] != serial}
        return serial, reply


def _value(reply: Message) -> Any:
    if reply.header.message_type is MessageType.error or not reply.body:
        return None
    return reply.body[0][1] if reply.header.fields[HeaderFields.signature] == "v" else reply.body[0]

"""One desktop notification that is replaced in place, for a desktop on which no window can float."""

import html
import logging
import queue
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, Message, message_bus, new_method_call
from jeepney.io.threading import DBusRouter, RouterClosed, open_dbus_connection
from jeepney.wrappers import unwrap_msg

_SERVICE = "org.freedesktop.Notifications"
_ADDRESS = DBusAddress("/org/freedesktop/Notifications", _SERVICE, _SERVICE)
_TIMEOUT_SECONDS = 2.0
_UNTIL_CLOSED = 0
_log = logging.getLogger(__name__)


class Notification:
    """No method blocks."""

    def __init__(self, buttons: Mapping[str, Callable[[], object]]) -> None:
        """A button's function is called from another thread."""
        self._buttons = buttons
        self._sender = ThreadPoolExecutor(1, "notifications")
        self._number = 0

    def show(self, summary: str, body: str) -> None:
        self._sender.submit(self._notify, summary, body)

    def close(self) -> None:
        self._sender.submit(self._close)

    def _notify(self, summary: str, body: str) -> None:
        # The body is markup. A transient notification stays out of the desktop's history.
        text, hints = html.escape(body, quote=False), {"transient": ("b", True), "suppress-sound": ("b", True)}
        actions = [part for words in self._buttons for part in (words, words)]
        arguments = ("Foretask", self._number, "foretask", summary, text, actions, hints, _UNTIL_CLOSED)
        (self._number,) = self._call("Notify", "susssasa{sv}i", arguments) or (0,)

    def _close(self) -> None:
        if self._number:
            self._call("CloseNotification", "u", (self._number,))
            self._number = 0

    def _call(self, method: str, signature: str, arguments: tuple[object, ...]) -> tuple[int, ...]:
        try:
            call = new_method_call(_ADDRESS, method, signature, arguments)
            return tuple(unwrap_msg(self._bus.send_and_get_reply(call, timeout=_TIMEOUT_SECONDS)))
        except (OSError, KeyError, DBusErrorResponse, RouterClosed):
            _log.warning("No notification service answered, so a hint was not shown")
            return ()

    @cached_property
    def _bus(self) -> DBusRouter:
        """Kept open, since a service may tell only the sender which button was pressed."""
        bus, rule = DBusRouter(open_dbus_connection()), MatchRule(interface=_SERVICE, member="ActionInvoked")
        presses = bus.filter(rule, queue=queue.Queue()).queue
        bus.send_and_get_reply(message_bus.AddMatch(rule), timeout=_TIMEOUT_SECONDS)
        threading.Thread(target=self._follow, args=(presses,), daemon=True).start()
        return bus

    def _follow(self, presses: "queue.Queue[Message]") -> None:
        while True:
            number, words = presses.get().body
            if number == self._number and words in self._buttons:
                self._buttons[words]()

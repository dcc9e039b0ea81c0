"""The helper for KDE: a KWin effect, and a script that is loaded only while Foretask records."""

import contextlib
import json
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import platformdirs
from jeepney import DBusAddress, HeaderFields, Message, MessageType, message_bus, new_method_call, new_method_return
from jeepney.io.blocking import open_dbus_connection

from assistant.capture.backend import Unavailable
from assistant.capture.linux.atspi.bus import ask_session
from assistant.capture.linux.wayland.helper import Link, source

_KWIN = "org.kde.KWin"
_EFFECTS = DBusAddress("/Effects", _KWIN, "org.kde.kwin.Effects")
_SCRIPTING = DBusAddress("/Scripting", _KWIN, "org.kde.kwin.Scripting")
_EFFECT = "foretask_helper"
_ANSWER_SECONDS = 5
"""The script's question must be answered before its call times out, after 25 seconds."""


class KwinHelper:
    desktop = "KDE"
    hears_keys = False

    def files(self) -> dict[Path, str]:
        plugin = {
            "Id": _EFFECT,
            "Name": "Foretask",
            "Description": "Tells Foretask of clicks and windows in the applications that you chose to record.",
            "Category": "Accessibility",
            "EnabledByDefault": True,
            "License": "MIT",
        }
        metadata = {
            "KPackageStructure": "KWin/Effect",
            "KPlugin": plugin,
            "X-Plasma-API": "javascript",
            "X-Plasma-MainScript": "code/main.js",
        }
        folder = platformdirs.user_data_path("kwin") / "effects" / _EFFECT
        return {
            folder / "metadata.json": json.dumps(metadata, indent=2),
            folder / "contents" / "code" / "main.js": source("kwin-effect.js"),
        }

    def switch_on(self) -> None:
        self.switch_off()
        _ask(_EFFECTS, "loadEffect", _EFFECT)

    def switch_off(self) -> None:
        _ask(_EFFECTS, "unloadEffect", _EFFECT)

    def is_running(self) -> bool:
        return bool(_ask(_EFFECTS, "isEffectLoaded", _EFFECT))

    def how_to_start(self) -> str:
        return "Switch on Foretask under Desktop Effects in System Settings; KWin must be drawing with OpenGL."

    def connect(self, hear: Callable[[str], None], lost: Callable[[], None]) -> Link:
        return _ScriptLink(hear, lost)


class _ScriptLink:
    """A script can speak only by calling a name on the session bus. It is given this connection's unique one."""

    def __init__(self, hear: Callable[[str], None], lost: Callable[[], None]) -> None:
        self._hear, self._lost = hear, lost
        self._is_closed = False
        self._choice: list[str] = []
        self._is_choice_new = True
        self._question: Message | None = None
        self._answering = threading.Condition()
        self._bus = open_dbus_connection("SESSION")
        (self._kwin,) = self._bus.send_and_get_reply(message_bus.GetNameOwner(_KWIN)).body
        self._bus.send_and_get_reply(message_bus.AddMatch(f"member='NameOwnerChanged',arg0='{_KWIN}'"))
        self._name = f"foretask{self._bus.unique_name}"
        # A new folder each time, since KWin keeps what it has compiled by its path.
        self._folder = Path(tempfile.mkdtemp(prefix="foretask-", dir=platformdirs.user_runtime_path()))
        script = self._folder / "main.qml"
        script.write_text(source("kwin.qml").replace("@BUS_NAME@", self._bus.unique_name), encoding="utf-8")
        (self._folder / "reporter.js").write_text(source("reporter.js"), encoding="utf-8")
        _ask(_SCRIPTING, "loadDeclarativeScript", str(script), self._name)
        _ask(_SCRIPTING, "start")
        for work in (self._receive, self._answer):
            threading.Thread(target=work, daemon=True).start()

    def choose(self, programs: Collection[str]) -> None:
        with self._answering:
            self._choice, self._is_choice_new = sorted(programs), True
            self._answering.notify()

    def close(self) -> None:
        with self._answering:
            self._is_closed = True
            self._answering.notify()
        _ask(_SCRIPTING, "unloadScript", self._name)
        shutil.rmtree(self._folder, ignore_errors=True)
        with contextlib.suppress(OSError):
            self._bus.sock.shutdown(socket.SHUT_RDWR)

    def _receive(self) -> None:
        with self._bus, contextlib.suppress(OSError):
            while True:
                message = self._bus.receive()
                sender, member = (
                    message.header.fields.get(each) for each in (HeaderFields.sender, HeaderFields.member)
                )
                if (sender, member) == (message_bus.bus_name, "NameOwnerChanged"):
                    break
                if sender != self._kwin or message.header.message_type is not MessageType.method_call:
                    continue
                with self._answering:
                    if member == "AwaitChoice":
                        shutil.rmtree(self._folder, ignore_errors=True)  # KWin has read it.
                        self._question = message
                        self._answering.notify()
                    else:
                        self._bus.send(new_method_return(message))
                if member == "Report":
                    self._hear(message.body[0])
        if not self._is_closed:
            self._lost()

    def _answer(self) -> None:
        """Until the link is closed, or the person switches the effect off."""
        while not self._is_closed and _ask(_EFFECTS, "isEffectLoaded", _EFFECT):
            with self._answering, contextlib.suppress(OSError):
                self._answering.wait_for(self._has_answer, _ANSWER_SECONDS)
                if self._question and not self._is_closed:
                    self._bus.send(new_method_return(self._question, "s", (json.dumps(self._choice),)))
                    self._question, self._is_choice_new = None, False
        if not self._is_closed:
            self._lost()

    def _has_answer(self) -> bool:
        return self._is_closed or (self._question is not None and self._is_choice_new)


def _ask(address: DBusAddress, method: str, *arguments: str) -> Any:
    """None if KWin does not answer."""
    with contextlib.suppress(Unavailable):
        return next(iter(ask_session(new_method_call(address, method, "s" * len(arguments) or None, arguments))), None)
    return None

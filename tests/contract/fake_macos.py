"""macOS, faked at its edge: the modules that PyObjC provides. The constants are PyObjC's."""

import contextlib
import importlib
import sys
import tempfile
import time
from types import SimpleNamespace as Fields
from typing import NamedTuple

from tests.contract.simulated import CHROME, FILES, FORETASK, MAIL, NOTES, SAFARI, SECRET, Loop, SimulatedDesktop

_PACKAGE = "assistant.capture.macos"
_BUNDLES = {MAIL: "Python.app", CHROME: "Google Chrome.app", NOTES: "Notes.app"}
_BUNDLES |= {FILES: "Finder.app", SAFARI: "Safari.app", FORETASK: "Python.app"}
_LEVELS = {"menu": 101, "card": 102}
_ROLES = {
    **{"window": "AXWindow", "dialog": "AXSheet", "bar": "AXMenuBar", "menu": "AXMenu", "entry": "AXMenuItem"},
    **{"button": "AXButton", "text": "AXStaticText", "field": "AXTextField", "password": "AXTextField"},
    **{"lines": "AXTextArea", "list": "AXTable", "row": "AXRow", "page": "AXWebArea", "link": "AXLink"},
    **{"check box": "AXCheckBox", "choice": "AXPopUpButton", "tabs": "AXTabGroup", "tab": "AXRadioButton"},
    **{"box": "AXGroup", "form": "AXGroup", "view": "AXScrollArea", "document": "AXLayoutArea", "cell": "AXCell"},
    "card": "AXWindow",
}
_SUBROLES = {"password": "AXSecureTextField", "form": "AXLandmarkForm"}
_EVENT_TYPES = {"down": 1, "up": 2, "right": 3, "move": 5, "wheel": 22}
_FLAGS = {"shift": 1 << 17, "ctrl": 1 << 18, "alt": 1 << 19, "altgr": 1 << 19, "cmd": 1 << 20}
_KEY_CODES = {"s": 1, "h": 4, "q": 12, "r": 15, "=": 24, "enter": 36, ";": 41}
_CHARACTERS = {"us": {}, "russian": {"s": "ы", ";": "ж"}, "german": {"=": ""}}
_INVALID, _CANNOT_COMPLETE, _UNSUPPORTED, _DISABLED = -25202, -25204, -25205, -25211
_SCREEN_HEIGHT = 900
_MENU_BAR = 1
_SYSTEM = "system-wide"


class AXValueRef(NamedTuple):
    kind: int
    value: object


class _Application(NamedTuple):
    process: int


class _Label(NamedTuple):
    process: int
    text: str


class FakeMac(SimulatedDesktop):
    """All but Practice Mail have their menus at the top of the screen. A choice's menu has no link to the choice."""

    command = "Cmd"

    def __init__(self, cleanup, monkeypatch, folder):
        self.is_trusted = self.is_tap_on = True
        self.requests = 0
        self.keyboard_holder = None
        self._is_locked = False
        self._slept = 0
        self._loop, self._observers = Loop(), {}
        self._session_asked = 0
        super().__init__(cleanup)
        for name, module in self._modules().items():
            monkeypatch.setitem(sys.modules, name, module)
        _forget_package()
        cleanup.callback(_forget_package)
        self.backend = importlib.import_module(_PACKAGE).MacBackend
        window_system, watch = (sys.modules[f"{_PACKAGE}.{name}"] for name in ("window_system", "watch"))
        monkeypatch.setattr(window_system, "subprocess", Fields(run=_process_status, DEVNULL=None))
        monkeypatch.setattr(watch, "time", Fields(time=time.time, monotonic=lambda: time.monotonic() - self._slept))
        monkeypatch.setattr(watch, "_SECONDS", 0.02)
        monkeypatch.setattr(watch, "_AFTER_A_CLICK", ())  # This desktop announces its menus; a late look would race.
        monkeypatch.setattr(tempfile, "tempdir", str(folder))

    def open(self, window, process, *place):
        if process != MAIL and window.role == "window" and window.children[0].role == "bar":
            window.menu_bar, *window.children = window.children
            window.menu_bar.lay_out(0, 0, 1440, process)
        return super().open(window, process, *place)

    def _tops(self):
        return filter(None, [self._menu_bar, *self.windows])

    def control_at(self, x, y):
        return self._menu_bar.at(x, y) if y < 20 else super().control_at(x, y)

    def lock(self, is_locked):
        self._is_locked = is_locked
        self._session_asked = 0
        while self._session_asked < 2:
            time.sleep(0.01)
        self._capture.catch_up()

    def sleep(self):
        self._slept += 60

    def drop_hook(self):
        self.is_tap_on = False
        self._loop.call(self._tap, None, 0xFFFFFFFE, None, None)

    @property
    def _menu_bar(self):
        return getattr(self.front, "menu_bar", None)

    def _deliver(self, kind, **event):
        if self.is_tap_on:
            self._loop.call(self._tap, None, kind, Fields(**event), None)

    def _pointer(self, what, x, y, holding=()):
        flags = sum(map(_FLAGS.get, holding))
        self._deliver(_EVENT_TYPES[what], point=Fields(x=x + 0.4, y=y + 0.4), fields={123: 0}, flags=flags)

    def _key(self, key, modifiers):
        text = _CHARACTERS[self.layout].get(key, key)
        text = chr(ord(key) - 96) if "ctrl" in modifiers else "œ" if modifiers & {"alt", "altgr"} else text
        self._deliver(10, fields={9: _KEY_CODES.get(key, 0)}, flags=sum(map(_FLAGS.get, modifiers)), text=text)

    def _announce(self):
        for notify in list(self._observers.values()):
            self._loop.call(notify, None, None, "AXFocusedUIElementChanged", None)

    def _attribute(self, element, name, _=None):
        if element == _SYSTEM and self.front.process == CHROME and not self.keyboard_holder:
            return -25212, None  # kAXErrorNoValue, as is often reported for Chromium and Electron.
        if isinstance(element, _Application) and name == "AXFrontmost":
            return 0, element.process == self.front.process
        if element == _SYSTEM:
            return 0, _Application(self.keyboard_holder or self.front.process)
        self.asked.append(element.process)
        if not self.is_trusted or element.process in self.frozen:
            return _CANNOT_COMPLETE if self.is_trusted else _DISABLED, None
        if isinstance(element, _Application):
            tops = [each for each in self.windows if each.process == element.process and each.role == "window"]
            values = {"AXRole": "AXApplication", "AXWindows": tops, "AXMainWindow": tops[0]}
            values |= {"AXMenuBar": self._menu_bar, "AXFocusedUIElement": self.focus}
        elif isinstance(element, _Label):
            values = {"AXRole": "AXStaticText", "AXValue": element.text}
        elif element.top in self.windows or element.top is self._menu_bar:
            values = self._attributes(element)
            assert name != "AXValue" or element.role not in ("field", "lines", "password"), "a field's is not read"
        else:
            return _INVALID, None
        return (_UNSUPPORTED, None) if values.get(name) is None else (0, values[name])

    def _attributes(self, shown):
        x, y, width, height = shown.place
        if shown.role == "page" and not shown.facts:
            y, height = y - shown.scrolled * height, 4 * height
        is_labelled = shown.role in ("field", "lines", "password", "choice")
        opener = shown.opener if shown.opener and shown.opener.role != "choice" else None
        title = SECRET if shown.role == "choice" else shown.name + " (Incognito)" * shown.is_private
        attributes = {
            "AXRole": _ROLES.get(shown.role),
            "AXSubrole": _SUBROLES.get(shown.role),
            "AXTitle": title if shown.role == "choice" or not (is_labelled or shown.role == "text") else None,
            "AXTitleUIElement": _Label(shown.process, shown.name) if is_labelled else None,
            "AXValue": {"text": shown.name, "choice": shown.entry}.get(shown.role, int(shown.is_on)),
            "AXMenuItemCmdChar": shown.keys,
            "AXURL": Fields(absoluteString=lambda: shown.address),
            "AXPosition": AXValueRef(1, Fields(x=float(x), y=float(y))),
            "AXSize": AXValueRef(2, Fields(width=float(width), height=float(height))),
            "AXParent": shown.parent
            or (opener.top if shown.role == "dialog" else opener)
            or _Application(shown.process),
            "AXChildren": shown.children,
            "AXVisibleRows": shown.children if shown.role == "list" else None,
        }
        return attributes | _told(shown) if shown.facts else attributes

    def _several(self, element, names, options, _):
        answers = [self._attribute(element, name) for name in names]
        if answers[0][0]:
            return answers[0]
        return 0, [AXValueRef(5, error) if error else value for error, value in answers]

    def _children(self, element, name, first, most, _):
        assert (element.role, name) != ("list", "AXChildren") or most <= 100, "a list may be endless"
        return self._attribute(element, name)

    def _hit(self, application, x, y, _):
        error, _ = self._attribute(application, "AXRole")
        return error, None if error else self.control_at(x, y)

    def _window_list(self, options, relative_to):
        def described(number, process, level, place):
            bounds = dict(zip(("X", "Y", "Width", "Height"), map(float, place), strict=True))
            facts = {"Number": number, "OwnerPID": process, "Layer": level, "Bounds": bounds, "Alpha": 1.0}
            return {f"kCGWindow{name}": value for name, value in facts.items()}

        windows = [described(each.number, each.process, _LEVELS.get(each.role, 0), each.place) for each in self.windows]
        system = [described(_MENU_BAR, 1, 24, (0, 0, 1440, 20)), described(2, 2, 20, (-2000, 0, 4000, 900))]
        return sorted(windows + system, key=lambda each: -each["kCGWindowLayer"])

    def _window_number(self, point, below):
        x, y = point[0], _SCREEN_HEIGHT - point[1]
        window = self.window_at(x, y)
        return _MENU_BAR if y < 20 else window.number if window else 0

    def _create_tap(self, location, placement, options, mask, callback, data):
        assert options == 1, "a tap that can alter events can freeze all input"
        self._tap = callback
        return "tap" if self.is_trusted else None

    def _run_loop(self, mode, seconds, once):
        self._loop.run_one()
        return 3

    def _session(self):
        self._session_asked += 1
        return {"kCGSSessionOnConsoleKey": True} | ({"CGSSessionScreenIsLocked": True} if self._is_locked else {})

    def _observe(self, process, callback, _):
        self._observers[process] = callback
        return 0, process

    def _modules(self):
        def nothing(*_):
            return 0

        def running(process):
            return Fields(bundleURL=lambda: Fields(lastPathComponent=lambda: _BUNDLES[process]))

        workspace = Fields(activeApplication=lambda: {"NSApplicationProcessIdentifier": self.front.process})
        return {
            "objc": Fields(autorelease_pool=contextlib.nullcontext, callbackFor=lambda _: lambda function: function),
            "AppKit": Fields(
                NSApplication=Fields(sharedApplication=lambda: Fields(setActivationPolicy_=nothing)),
                NSApplicationActivationPolicyProhibited=2,
                NSBundle=Fields(bundleWithURL_=lambda _: Fields(objectForInfoDictionaryKey_=lambda _: "1.2")),
                NSRunningApplication=Fields(runningApplicationWithProcessIdentifier_=running),
                NSWindow=Fields(windowNumberAtPoint_belowWindowWithWindowNumber_=self._window_number),
                NSWorkspace=Fields(sharedWorkspace=lambda: workspace),
            ),
            "CoreFoundation": Fields(
                CFMachPortCreateRunLoopSource=nothing,
                CFMachPortInvalidate=nothing,
                CFRunLoopAddSource=nothing,
                CFRunLoopGetCurrent=nothing,
                CFRunLoopRunInMode=self._run_loop,
                CFRunLoopStop=lambda _: self._loop.post(nothing),
                kCFRunLoopDefaultMode="kCFRunLoopDefaultMode",
                kCFRunLoopRunFinished=1,
            ),
            "HIServices": Fields(
                AXIsProcessTrusted=lambda: self.is_trusted,
                AXIsProcessTrustedWithOptions=lambda _: setattr(self, "requests", self.requests + 1),
                AXObserverAddNotification=nothing,
                AXObserverCreate=self._observe,
                AXObserverGetRunLoopSource=nothing,
                AXUIElementCopyAttributeValue=self._attribute,
                AXUIElementCopyAttributeValues=self._children,
                AXUIElementCopyElementAtPosition=self._hit,
                AXUIElementCopyMultipleAttributeValues=self._several,
                AXUIElementCopyParameterizedAttributeValue=lambda table, name, at, _: (0, table.children[at[1]]),
                AXUIElementCreateApplication=_Application,
                AXUIElementCreateSystemWide=lambda: _SYSTEM,
                AXUIElementGetPid=lambda element, _: (0, element.process),
                AXUIElementSetAttributeValue=nothing,
                AXUIElementSetMessagingTimeout=nothing,
                AXValueGetValue=lambda value, kind, _: (True, value.value) if value.kind == kind else (False, None),
                AXValueRef=AXValueRef,
                kAXErrorAPIDisabled=_DISABLED,
                kAXErrorCannotComplete=_CANNOT_COMPLETE,
                kAXErrorInvalidUIElement=_INVALID,
                kAXTrustedCheckOptionPrompt="AXTrustedCheckOptionPrompt",
                kAXValueTypeCGPoint=1,
                kAXValueTypeCGSize=2,
            ),
            "Quartz": Fields(
                CGDisplayBounds=lambda _: Fields(size=Fields(height=_SCREEN_HEIGHT)),
                CGEventGetFlags=lambda event: event.flags,
                CGEventGetIntegerValueField=lambda event, number: event.fields[number],
                CGEventGetLocation=lambda event: event.point,
                CGEventKeyboardGetUnicodeString=lambda event, most, *_: (len(event.text[:most]), event.text[:most]),
                CGEventTapCreate=self._create_tap,
                CGEventTapEnable=lambda tap, is_on: setattr(self, "is_tap_on", is_on and self.is_trusted),
                CGEventTapIsEnabled=lambda tap: self.is_tap_on,
                CGMainDisplayID=nothing,
                CGSessionCopyCurrentDictionary=self._session,
                CGWindowListCopyWindowInfo=self._window_list,
                kCGEventFlagMaskAlternate=_FLAGS["alt"],
                kCGEventFlagMaskCommand=_FLAGS["cmd"],
                kCGEventFlagMaskControl=_FLAGS["ctrl"],
                kCGEventFlagMaskShift=_FLAGS["shift"],
                kCGEventTapOptionListenOnly=1,
                kCGHeadInsertEventTap=0,
                kCGKeyboardEventKeycode=9,
                kCGNullWindowID=0,
                kCGScrollWheelEventMomentumPhase=123,
                kCGSessionEventTap=1,
                kCGWindowListExcludeDesktopElements=16,
                kCGWindowListOptionOnScreenOnly=1,
            ),
        }


def _told(shown):
    """The attributes of an element from `trees`. Its label is the element before it."""
    facts, siblings = shown.facts, shown.parent.children if shown.parent else ()
    role, _, subrole = facts["type"].partition("/")
    return {
        "AXRole": role,
        "AXSubrole": subrole,
        "AXTitle": None,
        "AXTitleUIElement": siblings[siblings.index(shown) - 1] if "labelled" in facts else None,
        "AXValue": None if role == "AXMenuButton" else shown.entry if shown.role == "choice" else int(shown.is_on),
        "AXIdentifier": facts.get("id"),
        "AXDisclosing": shown.is_open if shown.role == "branch" else None,
        "AXNumberOfCharacters": 0 if "editable" in facts else None,
        "AXDOMIdentifier": "" if any(each.role == "page" and shown in each.all() for each in shown.top.all()) else None,
        facts.get("in", "AXValue" if role == "AXStaticText" else "AXTitle"): shown.name,
    }


def _process_status(command, **_):
    return Fields(stdout="python -P -m assistant" + " demo --app-only\n" * (command[-1] == str(MAIL)))


def _forget_package():
    """It binds the faked functions when it is imported."""
    for name in [name for name in sys.modules if name.startswith(_PACKAGE)]:
        del sys.modules[name]

"""Windows, faked at its edge: the functions of its DLLs, and UI Automation's COM objects."""

import ctypes
import os
import sys
from types import SimpleNamespace

from assistant.capture.windows import WindowsBackend, win32
from tests.contract.simulated import CHROME, FILES, FORETASK, MAIL, NOTES, SETTINGS, Loop, SimulatedDesktop, control

_FRAME_HOST = 99
_EXECUTABLES = {MAIL: r"C:\Python\pythonw.exe", CHROME: r"C:\Chrome\chrome.exe", NOTES: r"C:\Notes\NOTES.EXE"}
_EXECUTABLES |= {FILES: r"C:\Windows\explorer.exe", SETTINGS: r"C:\Windows\SystemSettings.exe"}
_EXECUTABLES |= {FORETASK: _EXECUTABLES[MAIL], _FRAME_HOST: r"C:\Windows\ApplicationFrameHost.exe"}
_TYPE_NAMES = """Button Calendar CheckBox ComboBox Edit Hyperlink Image ListItem List Menu MenuBar MenuItem ProgressBar
RadioButton ScrollBar Slider Spinner StatusBar Tab TabItem Text ToolBar ToolTip Tree TreeItem Custom Group Thumb
DataGrid DataItem Document SplitButton Window Pane Header HeaderItem Table TitleBar Separator SemanticZoom AppBar"""
_TYPE_IDS = {name: number for number, name in enumerate(_TYPE_NAMES.split(), 50000)}
_CONTROL_TYPES = {
    **{"split": 50031, "toolbar": 50021, "document": 50030, "cell": 50029},
    **{"window": 50032, "dialog": 50032, "bar": 50010, "menu": 50009, "entry": 50011, "button": 50000, "text": 50020},
    **{"field": 50004, "lines": 50004, "password": 50004, "list": 50008, "row": 50007, "page": 50030, "link": 50005},
    **{"check box": 50002, "choice": 50003, "tabs": 50018, "tab": 50019, "box": 50026, "form": 50026, "view": 50033},
    "card": 50032,
}
_MOUSE_MESSAGES = {"move": 0x200, "down": 0x201, "right": 0x204, "up": 0x202, "wheel": 0x20A}
_MODIFIERS = {"ctrl": {0x11}, "alt": {0x12}, "shift": {0x10}, "altgr": {0x11, 0x12, 0xA5}, "win": {0x5B}}
# Virtual-key and scan codes.
_KEYS = {"s": (0x53, 0x1F), "q": (0x51, 0x10), ";": (0xBA, 0x27), "=": (0xBB, 0x0D), "enter": (0x0D, 0x1C)}
_KEYS |= {"keypad2": (0x62, 0x50), "h": (0x48, 0x23), "r": (0x52, 0x13)}
_CHARACTERS = {"us": {0xBA: ";", 0xBB: "=", 0x62: "2"}, "russian": {0xBA: "ж"}, "german": {0xBA: "ö", 0x62: "2"}}
_KEYBOARD, _MOUSE = 13, 14
_TIMED_OUT, _NOT_AVAILABLE = 0x80131505 - 2**32, 0x80040201 - 2**32


class COMError(Exception):
    def __init__(self, hresult):
        self.hresult = hresult


class _Element:
    def __init__(self, desktop, shown):
        self._desktop, self.control = desktop, shown
        if shown is not desktop.root:
            desktop.ask(shown)

    def GetCachedPropertyValue(self, number):
        shown, facts = self.control, self.control.facts
        is_root_view = shown.role == "view" and shown.process == CHROME
        return {
            30000: (42, shown.number),
            30001: tuple(map(float, shown.place or ())),
            30002: shown.process,
            30003: _TYPE_IDS[facts["type"]] if facts else _CONTROL_TYPES[shown.role],
            30005: shown.top.name + " (Incognito)" * shown.top.is_private if is_root_view else shown.name,
            30012: facts.get("class", shown.class_name),
            30019: shown.role == "password" or "password" in facts,
            30020: 0 if shown.parent else shown.number,
            30022: False,
            30024: "Chrome" if shown.process == CHROME else "Win32",
            30040: "text_pattern" in facts,
            30070: 3,
            30101: facts.get("aria", "form" if shown.role == "form" else ""),
            30102: "multiline=true" if shown.role == "lines" else "",
            30174: "dialog" in facts,
        }[number]

    def GetCurrentPropertyValue(self, number):
        self._desktop.ask(self.control)
        shown = self.control
        assert number != 30045 or shown.role in ("page", "choice"), "a field's value may not be read"
        return {
            30006: shown.keys and f"Ctrl+{shown.keys}",
            30007: "",
            30011: shown.facts.get("id", ""),
            30045: shown.entry if shown.role == "choice" else shown.address,
            30055: 100 * shown.scrolled / 3,
            30056: 25.0,
            30079: shown.is_on,
            30086: int(shown.is_on) if shown.role == "check box" else 2,
            30096: 0,
        }[number]

    def GetCurrentPattern(self, number):
        assert number == 10006
        grid = SimpleNamespace(GetItem=lambda row, column: _Element(self._desktop, self.control.children[row]))
        return SimpleNamespace(QueryInterface=lambda interface: grid)

    def BuildUpdatedCache(self, request):
        return _Element(self._desktop, self.control)

    def FindAllBuildCache(self, scope, condition, request):
        assert scope == 2 and self.control.role != "list", "a list may be endless"
        found = [_Element(self._desktop, child) for child in self._desktop.children(self.control)]
        return SimpleNamespace(Length=len(found), GetElement=found.__getitem__)


class FakeWindows(SimulatedDesktop):
    """Its menus are children of the desktop with no link to what opened them, which is the hardest case."""

    command = "Ctrl"
    backend = WindowsBackend

    def __init__(self, cleanup, monkeypatch):
        self.root = control("view")
        self.hooks, self.elevated = {}, set()
        self.allows_hooks, self.cursor = True, (0, 0)
        self.dpi_awareness = None
        self._loop, self._held = Loop(), set()
        self._tick = self._last_input = 2**32 - 1500  # The count of milliseconds is about to start again from zero.
        self._on_event = self._on_message = None
        super().__init__(cleanup)
        monkeypatch.setattr(ctypes, "WinDLL", lambda name: _Library(self), raising=False)
        monkeypatch.setattr(ctypes, "WINFUNCTYPE", lambda *types: lambda function: function, raising=False)
        library = SimpleNamespace(CUIAutomation8="class", IUIAutomation2="interface", IUIAutomationGridPattern="grid")
        client = SimpleNamespace(GetModule=lambda name: library, CreateObject=lambda *_, interface: self._automation())
        comtypes = SimpleNamespace(client=client, COMError=COMError, CoInitializeEx=lambda flags: None)
        monkeypatch.setitem(sys.modules, "comtypes", comtypes)
        monkeypatch.setitem(sys.modules, "comtypes.client", client)

    def ask(self, shown):
        self.asked.append(shown.process)
        if shown.process in self.frozen:
            raise COMError(_TIMED_OUT)
        if shown.top not in self.windows:
            raise COMError(_NOT_AVAILABLE)

    def children(self, shown):
        """A pop-up may lend its contents to its opener, and what a window owns is among its children."""
        lent = shown.opens.children if shown.opens in self.windows and "lends" in shown.opens.facts else ()
        owned = [each for each in self.windows if self._parent(each) is shown]
        return [*(() if "lends" in shown.facts else shown.children), *lent, *owned]

    def owner(self, window):
        is_owned = window.role == "dialog" or "owned" in window.facts
        return (self.owner(window.opener.top) or window.opener.top) if is_owned else None

    def _parent(self, shown):
        if shown.parent:
            return shown.parent.opener if "lends" in shown.parent.facts else shown.parent
        return self.owner(shown) or self.root

    def lock(self, is_locked):
        self._send(0x2B1, 7 if is_locked else 8)

    def sleep(self):
        self._send(0x218, 0x4)
        self._send(0x218, 0x12)

    def drop_hook(self):
        self.hooks.clear()
        self._pointer("move", 7, 7)
        self._send(0x113, 1)

    def scroll_by_touchpad(self):
        self._tick = self._last_input = (self._tick + 1000) % 2**32
        self._send(0x113, 1)

    def _send(self, message, number):
        self._loop.call(self._on_message, 1, message, number, 0)
        self._capture.catch_up()

    def _automation(self):
        def first_child(element, request):
            return next((_Element(self, child) for child in self.children(element.control)), None)

        def next_sibling(element, request):
            siblings = self.children(self._parent(element.control))
            return next((_Element(self, each) for each in siblings[siblings.index(element.control) + 1 :]), None)

        return SimpleNamespace(
            CreateCacheRequest=lambda: SimpleNamespace(AddProperty=lambda number: None),
            RawViewCondition="true",
            RawViewWalker=SimpleNamespace(
                GetParentElementBuildCache=lambda element, request: _Element(self, self._parent(element.control)),
                GetFirstChildElementBuildCache=first_child,
                GetNextSiblingElementBuildCache=next_sibling,
            ),
            GetRootElementBuildCache=lambda request: _Element(self, self.root),
            ElementFromHandleBuildCache=lambda handle, request: _Element(self, self._window(handle)),
            ElementFromPointBuildCache=lambda point, request: _Element(self, self.control_at(point.x, point.y)),
            GetFocusedElementBuildCache=lambda request: self.focus and _Element(self, self.focus),
        )

    def _window(self, handle):
        gone = control("window", place=(0, 0, 0, 0))
        return next((each for top in self.windows for each in (top, *top.children) if each.number == handle), gone)

    def _hook(self, kind, message, details):
        self._tick = self._last_input = (self._tick + 1000) % 2**32
        if kind in self.hooks:
            self._loop.call(self.hooks[kind], 0, message, ctypes.addressof(details))

    def _pointer(self, what, x, y, holding=()):
        self.cursor = (x, y)
        self._held = {code for name in holding for code in _MODIFIERS[name]}
        self._hook(_MOUSE, _MOUSE_MESSAGES[what], win32.MSLLHOOKSTRUCT((x, y)))

    def _key(self, key, modifiers):
        self._held = {code for name in modifiers for code in _MODIFIERS[name]}
        details = win32.KBDLLHOOKSTRUCT(*_KEYS.get(key) or (ord(key.upper()), 0))
        self._hook(_KEYBOARD, 0x104 if modifiers == {"alt"} else 0x100, details)
        self._hook(_KEYBOARD, 0x101, details)

    def _announce(self):
        self._loop.call(self._on_event, 1, 0x8005, self.front.number, -4, 0, 0, 0)


class _Library:
    """Any of the DLLs. A function that is not written out here does nothing, and returns 0."""

    def __init__(self, desktop):
        self._functions = _Functions(desktop)

    def __getattr__(self, name):
        return lambda *arguments: getattr(self._functions, name, lambda *_: 0)(*arguments)


class _Functions:
    def __init__(self, desktop):
        self._desktop = desktop
        self._is_quitting = False

    def SetProcessDpiAwarenessContext(self, context):
        self._desktop.dpi_awareness = context

    def GetCursorPos(self, point):
        point.x, point.y = self._desktop.cursor

    def GetForegroundWindow(self):
        return self._desktop.front.number

    def WindowFromPoint(self, point):
        window = self._desktop.window_at(point.x, point.y)
        return window and window.number

    def GetAncestor(self, handle, which):
        return handle

    def GetWindow(self, handle, which):
        owner = self._desktop.owner(self._desktop._window(handle))
        return owner and owner.number

    def GetWindowLongW(self, handle, which):
        """WS_POPUP, and WS_EX_NOACTIVATE."""
        return {-16: 0x80000000, -20: 0x08000000}[which] * (self._desktop._window(handle).role in ("menu", "card"))

    def FindWindowExW(self, handle, after, class_name, title):
        window = self._desktop._window(handle)
        return next((each.number for each in window.children if each.facts.get("class") == class_name), None)

    def EnumWindows(self, note, parameter):
        return all(note(window.number, parameter) for window in self._desktop.windows)

    def IsWindowVisible(self, handle):
        return True

    def GetWindowRect(self, handle, box):
        box.left, box.top, width, height = self._desktop._window(handle).place
        box.right, box.bottom = box.left + width, box.top + height

    def ClientToScreen(self, handle, point):
        window = self._desktop._window(handle)
        point.y = window.children[0].place.y if window.children else 0

    def GetWindowThreadProcessId(self, handle, process):
        if process is not None:
            window = self._desktop._window(handle)
            process.value = _FRAME_HOST if window.facts.get("class") == "ApplicationFrameWindow" else window.process
        return 1

    def GetClassNameW(self, handle, text, size):
        window = self._desktop._window(handle)
        usual = "#32768" if window.role == "menu" else "Chrome_WidgetWin_1" if window.process == CHROME else "App"
        text.value = window.facts.get("class", usual)

    def InternalGetWindowText(self, handle, text, size):
        text.value = self._desktop._window(handle).name

    def OpenProcess(self, access, inherit, process):
        return process

    def QueryFullProcessImageNameW(self, process, flags, path, size):
        path.value = _EXECUTABLES[process]
        return True

    def OpenProcessToken(self, process, access, token):
        return process == os.getpid() or process not in self._desktop.elevated

    def GetAsyncKeyState(self, code):
        return -32768 * (code in self._desktop._held)

    def MapVirtualKeyExW(self, code, kind, layout):
        if (self._desktop.layout, code) == ("german", 0xBB):
            return 0x80000000 | 0xB4
        return ord(_CHARACTERS[self._desktop.layout].get(code, "\0"))

    def ToUnicodeEx(self, code, scan, state, typed, size, flags, layout):
        assert flags & 4, "a pending dead key would be lost"
        typed.value = "@" * ((self._desktop.layout, code) == ("german", 0x51) and state[0x11] == state[0x12] == 0x80)
        return len(typed.value)

    def GetTickCount(self):
        return self._desktop._tick

    def GetLastInputInfo(self, last):
        last.dwTime = self._desktop._last_input
        return True

    def SetWindowsHookExW(self, kind, procedure, module, thread):
        self._desktop.hooks[kind] = procedure
        return kind * self._desktop.allows_hooks

    def UnhookWindowsHookEx(self, kind):
        self._desktop.hooks.pop(kind, None)

    def SetWinEventHook(self, first, last, module, procedure, *_):
        self._desktop._on_event = procedure

    def CreateWindowExW(self, *_):
        return 1

    def SetWindowLongPtrW(self, window, index, procedure):
        self._desktop._on_message = procedure

    def PostMessageW(self, *message):
        self._desktop._loop.post(lambda: self._desktop._on_message(*message))

    def PostQuitMessage(self, code):
        self._is_quitting = True

    def GetMessageW(self, *_):
        self._desktop._loop.run_one()
        is_quitting, self._is_quitting = self._is_quitting, False
        return not is_quitting

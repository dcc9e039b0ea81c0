"""One thread hears keys, clicks, windows, locking and sleep, so that they keep their order.

The whole desktop's input waits for a low-level hook, so the hooks only post. pynput is not used: it allows one hook
to a thread, and its translation of keys disturbs dead keys.
"""

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable
from ctypes.wintypes import MSG, POINT

from assistant.capture.backend import Unavailable
from assistant.capture.events import GapReason
from assistant.capture.signals import Away, Broken, Button, Changed, Moved, Pressed, Released, Scrolled, Signal
from assistant.capture.windows import win32
from assistant.capture.windows.keyboard import held_modifiers, key_of

NO_HOOKS = "Windows would not let Foretask hear the keyboard and mouse: allow it in your security software."

_WH_KEYBOARD_LL, _WH_MOUSE_LL, _HC_ACTION = 13, 14, 0
_WM_CLOSE, _WM_TIMER, _WM_POWERBROADCAST, _WM_WTSSESSION_CHANGE = 0x10, 0x113, 0x218, 0x2B1
_KEY_DOWN = (0x100, 0x104)  # WM_KEYDOWN, WM_SYSKEYDOWN
_BUTTON_DOWN = {0x201: Button.LEFT, 0x204: Button.RIGHT, 0x207: Button.MIDDLE}
_POINTER: dict[int, Callable[[float, int, int], Signal]] = {
    0x200: Moved,
    **dict.fromkeys((0x202, 0x205, 0x208), Released),
    **dict.fromkeys((0x20A, 0x20E), Scrolled),  # WM_MOUSEWHEEL, WM_MOUSEHWHEEL
}
_ABSENCES = {
    (_WM_WTSSESSION_CHANGE, 0x7): (GapReason.LOCK, True),  # WTS_SESSION_LOCK
    (_WM_WTSSESSION_CHANGE, 0x8): (GapReason.LOCK, False),  # WTS_SESSION_UNLOCK
    (_WM_POWERBROADCAST, 0x4): (GapReason.SLEEP, True),  # PBT_APMSUSPEND
    (_WM_POWERBROADCAST, 0x12): (GapReason.SLEEP, False),  # PBT_APMRESUMEAUTOMATIC
}
_SHOW_OR_HIDE = (0x8002, 0x8003)  # EVENT_OBJECT_SHOW, EVENT_OBJECT_HIDE
_EVENT_RANGES = (
    (0x3, 0x7),  # From EVENT_SYSTEM_FOREGROUND to EVENT_SYSTEM_MENUPOPUPEND
    (0x105, 0x105),  # IA2_EVENT_DOCUMENT_LOAD_COMPLETE
    _SHOW_OR_HIDE,
    (0x8005, 0x8005),  # EVENT_OBJECT_FOCUS
)
_WINEVENT_OUTOFCONTEXT = _NOTIFY_FOR_THIS_SESSION = _DEVICE_NOTIFY_WINDOW_HANDLE = _OBJID_WINDOW = 0
_GWLP_WNDPROC = -4
_CHECK_MS = 2000
_UNHEARD_MS = 500
_TICKS = 1 << 32


class WindowsListener:
    def __init__(self, api: win32.Api, post: Callable[[Signal], None]) -> None:
        self._api = api
        self._post = post
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._ready = threading.Event()
        self._window: int | None = None
        self._hooks: list[int] = []
        self._is_listening = self._is_deaf = self._is_locked = False
        self._heard = (time.time(), api.GetTickCount())
        self._pointer = self._pointer_now()
        # Kept here, because Windows holds only their addresses.
        self._hook_procedures = {
            _WH_MOUSE_LL: api.HOOKPROC(self._on_mouse),
            _WH_KEYBOARD_LL: api.HOOKPROC(self._on_key),
        }
        self._event_procedure = api.WINEVENTPROC(self._on_event)
        self._window_procedure = api.WNDPROC(self._on_message)

    def start(self) -> None:
        self._thread.start()
        self._ready.wait()
        if not self._is_listening:
            raise Unavailable(NO_HOOKS)

    def stop(self) -> None:
        self._is_listening = False
        self._api.PostMessageW(self._window, _WM_CLOSE, 0, 0)
        self._thread.join()

    def _run(self) -> None:
        api = self._api
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._ready.set)
            cleanup.callback(self._unhook)
            window = self._window = api.CreateWindowExW(0, "STATIC", None, 0, 0, 0, 0, 0, None, None, None, None)
            cleanup.callback(api.DestroyWindow, window)
            if not (window and self._hook()):
                return
            api.SetWindowLongPtrW(window, _GWLP_WNDPROC, self._window_procedure)
            api.SetTimer(window, 1, _CHECK_MS, None)
            if api.WTSRegisterSessionNotification(window, _NOTIFY_FOR_THIS_SESSION):
                cleanup.callback(api.WTSUnRegisterSessionNotification, window)
            # Modern standby is announced only to those who ask.
            if power := api.RegisterSuspendResumeNotification(window, _DEVICE_NOTIFY_WINDOW_HANDLE):
                cleanup.callback(api.UnregisterSuspendResumeNotification, power)
            for first, last in _EVENT_RANGES:
                hook = api.SetWinEventHook(first, last, None, self._event_procedure, 0, 0, _WINEVENT_OUTOFCONTEXT)
                cleanup.callback(api.UnhookWinEvent, hook)
            self._is_listening = True
            self._ready.set()
            message = MSG()
            while api.GetMessageW(message, None, 0, 0) > 0:
                api.DispatchMessageW(message)
        if self._is_listening:
            self._post(Broken(NO_HOOKS))

    def _hook(self) -> bool:
        self._unhook()
        module = self._api.GetModuleHandleW(None)
        self._hooks = [self._api.SetWindowsHookExW(*hook, module, 0) for hook in self._hook_procedures.items()]
        return all(self._hooks)

    def _unhook(self) -> None:
        for hook in filter(None, self._hooks):
            self._api.UnhookWindowsHookEx(hook)

    def _on_mouse(self, code: int, message: int, details: int) -> int:
        if code == _HC_ACTION:
            now, point = self._hear(), win32.MSLLHOOKSTRUCT.from_address(details).pt
            self._pointer = (point.x, point.y)
            if button := _BUTTON_DOWN.get(message):
                self._post(Pressed(now, point.x, point.y, button, held_modifiers(self._api)))
            elif signal := _POINTER.get(message):
                self._post(signal(now, point.x, point.y))
        return int(self._api.CallNextHookEx(None, code, message, details))

    def _on_key(self, code: int, message: int, details: int) -> int:
        if code == _HC_ACTION:
            now = self._hear()
            if message in _KEY_DOWN and (key := key_of(self._api, win32.KBDLLHOOKSTRUCT.from_address(details), now)):
                self._post(key)
        return int(self._api.CallNextHookEx(None, code, message, details))

    def _hear(self) -> float:
        now = time.time()
        self._heard = (now, self._api.GetTickCount())
        if self._is_deaf:
            self._is_deaf = False
            self._post(Away(now, GapReason.LISTENER, began=False))
        return now

    def _on_event(self, _hook: int, event: int, window: int | None, thing: int, *_: int) -> None:
        if event in _SHOW_OR_HIDE and not (thing == _OBJID_WINDOW and self._takes_clicks(window)):
            return
        self._post(Changed())

    def _takes_clicks(self, window: int | None) -> bool:
        is_child = self._api.GetWindowLongW(window, win32.GWL_STYLE) & win32.WS_CHILD
        return not (is_child or self._api.GetWindowLongW(window, win32.GWL_EXSTYLE) & win32.WS_EX_TRANSPARENT)

    def _on_message(self, window: int, message: int, first: int, second: int) -> int:
        if message == _WM_CLOSE:
            self._api.PostQuitMessage(0)
            return 0
        if message == _WM_TIMER:
            self._check_hooks()
        elif absence := _ABSENCES.get((message, first)):
            reason, began = absence
            self._is_locked = began if reason is GapReason.LOCK else self._is_locked
            self._heard = (time.time(), self._api.GetTickCount())
            self._post(Away(time.time(), reason, began))
        return int(self._api.DefWindowProcW(window, message, first, second))

    def _pointer_now(self) -> tuple[int, int]:
        point = POINT()
        self._api.GetCursorPos(point)
        return point.x, point.y

    def _check_hooks(self) -> None:
        """Windows removes a hook that was once slow, and does not say so. The sign is input that was not heard.

        Hooks never hear a precision touchpad scroll, so only a pointer that has moved unheard counts as a gap.
        """
        last = win32.LASTINPUTINFO(ctypes.sizeof(win32.LASTINPUTINFO))
        since, tick = self._heard
        if self._is_locked or not self._api.GetLastInputInfo(last):
            return
        if _UNHEARD_MS < (last.dwTime - tick) % _TICKS < _TICKS // 2:
            self._heard = (since, last.dwTime)
            earlier, self._pointer = self._pointer, self._pointer_now()
            if self._pointer != earlier and not self._is_deaf:
                self._is_deaf = True
                self._post(Away(since, GapReason.LISTENER, began=True))
            if not self._hook():
                self._api.PostQuitMessage(0)

"""The Win32 functions in use, with their signatures. Structures are passed as they are: ctypes takes the address."""

import ctypes
from ctypes import POINTER, c_int, c_size_t, c_ssize_t, c_ubyte, c_void_p
from ctypes.wintypes import BOOL, DWORD, HANDLE, HWND, LONG, LPARAM, LPCWSTR, LPWSTR, MSG, POINT, RECT, UINT, WPARAM
from types import SimpleNamespace
from typing import Any, TypeAlias

Api: TypeAlias = SimpleNamespace

DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2 = -4
GA_ROOT = 2
GWL_STYLE, GWL_EXSTYLE = -16, -20
WS_CHILD = 0x40000000
WS_EX_TRANSPARENT = 0x20


class MSLLHOOKSTRUCT(ctypes.Structure):
    _fields_ = (("pt", POINT), ("mouseData", DWORD), ("flags", DWORD), ("time", DWORD), ("dwExtraInfo", c_size_t))


class KBDLLHOOKSTRUCT(ctypes.Structure):
    _fields_ = (("vkCode", DWORD), ("scanCode", DWORD), ("flags", DWORD), ("time", DWORD), ("dwExtraInfo", c_size_t))


class LASTINPUTINFO(ctypes.Structure):
    _fields_ = (("cbSize", UINT), ("dwTime", DWORD))


_CALLBACKS: dict[str, tuple[Any, ...]] = {
    "HOOKPROC": (c_ssize_t, c_int, WPARAM, LPARAM),
    "WINEVENTPROC": (None, HANDLE, DWORD, HWND, LONG, LONG, DWORD, DWORD),
    "WNDENUMPROC": (BOOL, HWND, LPARAM),
    "WNDPROC": (c_ssize_t, HWND, UINT, WPARAM, LPARAM),
}
# Each function's result, then its arguments.
_FUNCTIONS: dict[str, dict[str, tuple[Any, ...]]] = {
    "user32": {
        "CallNextHookEx": (c_ssize_t, HANDLE, c_int, WPARAM, LPARAM),
        "ClientToScreen": (BOOL, HWND, POINTER(POINT)),
        "CreateWindowExW": (HWND, DWORD, LPCWSTR, LPCWSTR, DWORD, *[c_int] * 4, HWND, HANDLE, HANDLE, c_void_p),
        "DefWindowProcW": (c_ssize_t, HWND, UINT, WPARAM, LPARAM),
        "DestroyWindow": (BOOL, HWND),
        "DispatchMessageW": (c_ssize_t, POINTER(MSG)),
        "EnumWindows": (BOOL, c_void_p, LPARAM),
        "FindWindowExW": (HWND, HWND, HWND, LPCWSTR, LPCWSTR),
        "GetAncestor": (HWND, HWND, UINT),
        "GetAsyncKeyState": (ctypes.c_short, c_int),
        "GetClassNameW": (c_int, HWND, LPWSTR, c_int),
        "GetCursorPos": (BOOL, POINTER(POINT)),
        "GetForegroundWindow": (HWND,),
        "GetKeyboardLayout": (HANDLE, DWORD),
        "GetLastInputInfo": (BOOL, POINTER(LASTINPUTINFO)),
        "GetMenu": (HANDLE, HWND),
        "GetMessageW": (BOOL, POINTER(MSG), HWND, UINT, UINT),
        "GetWindow": (HWND, HWND, UINT),
        "GetWindowLongW": (DWORD, HWND, c_int),
        "GetWindowRect": (BOOL, HWND, POINTER(RECT)),
        "GetWindowThreadProcessId": (DWORD, HWND, POINTER(DWORD)),
        "InternalGetWindowText": (c_int, HWND, LPWSTR, c_int),
        "IsHungAppWindow": (BOOL, HWND),
        "IsIconic": (BOOL, HWND),
        "IsWindowVisible": (BOOL, HWND),
        "MapVirtualKeyExW": (UINT, UINT, UINT, HANDLE),
        "PostMessageW": (BOOL, HWND, UINT, WPARAM, LPARAM),
        "PostQuitMessage": (None, c_int),
        "RegisterSuspendResumeNotification": (HANDLE, HANDLE, DWORD),
        "SetProcessDpiAwarenessContext": (BOOL, HANDLE),
        "SetTimer": (c_size_t, HWND, c_size_t, UINT, c_void_p),
        "SetWindowLongPtrW": (c_ssize_t, HWND, c_int, c_void_p),
        "SetWindowsHookExW": (HANDLE, c_int, c_void_p, HANDLE, DWORD),
        "SetWinEventHook": (HANDLE, DWORD, DWORD, HANDLE, c_void_p, DWORD, DWORD, DWORD),
        "ToUnicodeEx": (c_int, UINT, UINT, POINTER(c_ubyte), LPWSTR, c_int, UINT, HANDLE),
        "UnhookWindowsHookEx": (BOOL, HANDLE),
        "UnhookWinEvent": (BOOL, HANDLE),
        "UnregisterSuspendResumeNotification": (BOOL, HANDLE),
        "WindowFromPoint": (HWND, POINT),
    },
    "kernel32": {
        "CloseHandle": (BOOL, HANDLE),
        "GetModuleHandleW": (HANDLE, LPCWSTR),
        "GetTickCount": (DWORD,),
        "OpenProcess": (HANDLE, DWORD, BOOL, DWORD),
        "QueryFullProcessImageNameW": (BOOL, HANDLE, DWORD, LPWSTR, POINTER(DWORD)),
    },
    "advapi32": {
        "GetTokenInformation": (BOOL, HANDLE, c_int, POINTER(DWORD), DWORD, POINTER(DWORD)),
        "OpenProcessToken": (BOOL, HANDLE, DWORD, POINTER(HANDLE)),
    },
    "dwmapi": {"DwmGetWindowAttribute": (LONG, HWND, DWORD, POINTER(DWORD), DWORD)},
    "version": {
        "GetFileVersionInfoSizeW": (DWORD, LPCWSTR, POINTER(DWORD)),
        "GetFileVersionInfoW": (BOOL, LPCWSTR, DWORD, DWORD, c_void_p),
        "VerQueryValueW": (BOOL, c_void_p, LPCWSTR, POINTER(c_void_p), POINTER(UINT)),
    },
    "wtsapi32": {
        "WTSRegisterSessionNotification": (BOOL, HWND, DWORD),
        "WTSUnRegisterSessionNotification": (BOOL, HWND),
    },
}


def load() -> Api:
    loader: Any = ctypes  # WinDLL and WINFUNCTYPE exist on Windows alone.
    api = SimpleNamespace(**{name: loader.WINFUNCTYPE(*types) for name, types in _CALLBACKS.items()})
    for library, functions in _FUNCTIONS.items():
        # A copy of its own: the signatures on `ctypes.windll` are shared with other packages.
        dll = loader.WinDLL(library)
        for name, (result, *arguments) in functions.items():
            function = getattr(dll, name)
            function.restype, function.argtypes = result, arguments
            setattr(api, name, function)
    return api

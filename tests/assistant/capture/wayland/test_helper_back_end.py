import json
import sys
from unittest.mock import Mock

import pytest

if sys.platform != "linux":
    pytest.skip("Linux only", allow_module_level=True)

from assistant.capture.events import Rect
from assistant.capture.linux.wayland import gnome, installation, messages
from assistant.capture.linux.wayland.placing import pixels_in, scale_in
from assistant.capture.linux.wayland.programs import program_name
from assistant.capture.linux.wayland.untold_keys import UntoldKeys
from assistant.capture.linux.wayland.windows import CompositorWindows, Program, Surface
from assistant.capture.observe.keyboard import shortcut_name
from assistant.capture.signals import Aimed, Edited, Key, Moved, Pressed, Used
from assistant.errors import UserError


@pytest.mark.parametrize("scale", [1, 1.5, 2])
@pytest.mark.parametrize(
    ("frame", "buffer", "box", "corner"),
    [  # As GNOME Shell 43 and KWin 5.27 gave them, with the corner that their menus showed to be the true one.
        ((191, 104, 640, 517), (165, 81, 692, 569), (0, 0, 692, 569), (165, 81)),  # GTK 3 draws its shadow.
        ((192, 125, 640, 517), (192, 162, 640, 480), (0, 0, 640, 480), (192, 162)),  # KWin draws the title bar.
        ((109, 130, 402, 440), (99, 120, 422, 460), (0, 0, 400, 400), (110, 169)),  # Qt leaves out its own frame.
        ((100, 100, 800, 600), (90, 90, 820, 623), (0, 0, 820, 623), (90, 90)),  # Chromium.
    ],
)
def test_a_toolkits_window_is_placed_on_the_screen(frame, buffer, box, corner, scale):
    surface = Surface(1, *(Rect(*(round(scale * value) for value in each)) for each in (frame, buffer)))
    assert scale_in(surface, Rect(*box), desktop_scale=scale) == scale
    placed = pixels_in(surface, Rect(*box), scale).to_device(Rect(*box))
    assert placed[:2] == pytest.approx([scale * value for value in corner], abs=1)


@pytest.mark.parametrize(
    ("window_class", "bus_name", "expected"),
    [
        ("org.gnome.TextEditor", "gnome-text-editor", "gnome-text-editor"),
        ("python3", "Orders", "Orders"),
        ("libreoffice-calc", "soffice", "libreoffice-calc"),
        ("Tor Browser", "Firefox", "Tor Browser"),
        ("org.keepassxc.KeePassXC", "Notes", "org.keepassxc.KeePassXC"),
        ("org.kde.kate", "", "org.kde.kate"),
    ],
)
def test_a_program_is_named_as_under_x11_unless_that_would_hide_what_it_is(window_class, bus_name, expected):
    assert program_name(window_class, bus_name) == expected


@pytest.fixture
def reader(monkeypatch):
    monkeypatch.setattr(messages, "_device_scale", lambda width: 2000 / width)
    windows, posted = CompositorWindows(), []
    programs = Mock(named={"7 main editor": Program(7, "editor")}.get)
    hear = messages.MessageReader(windows, programs, posted.append).hear
    return lambda *message: hear(json.dumps(message)), windows, posted


def test_windows_and_clicks_are_scaled_alike_and_an_unchosen_window_only_covers(reader):
    hear, windows, posted = reader

    def chosen(number, frame, **more):
        return {"id": number, "frame": frame, "program": "7 main editor", "title": "", "is_popup": False} | more

    stack = [chosen("m", [10, 10, 50, 50], is_popup=True, parent="d"), chosen("d", [0, 0, 90, 90], parent="w")]
    stack += [{"id": "other", "frame": [200, 0, 50, 50]}, chosen("w", [0, 0, 500, 500])]
    hear("windows", stack, "d", 1000)
    hear("press", 20, 20, 1, 0)

    menu, main = windows.at(posted[-1].x, posted[-1].y), windows.at(900, 900)
    assert (menu.is_popup, menu.place, menu.main) == (True, Rect(20, 20, 100, 100), main.handle)
    assert windows.owner(menu) == windows.active() != main
    assert windows.at(410, 10).program == "" and list(windows.showing()) == [windows.active(), main]


@pytest.mark.parametrize(
    ("message", "name"),
    [
        (("shortcut", ord("S"), 39, 5), "Ctrl+Shift+S"),
        (("shortcut", ord("&"), 16, 5), "Ctrl+Shift+7"),
        (("shortcut", ord("ы"), 39, 4), "Ctrl+S"),
        (("shortcut", ord(" "), 65, 4), "Ctrl+Space"),
        (("key", 0xFE20, 1), "Shift+Tab"),
        (("key", 0xFF8D, 16), "Enter"),
    ],
)
def test_shortcuts_are_named_as_under_x11(reader, message, name):
    hear, _, posted = reader
    hear(*message)
    assert [shortcut_name(key) for key in posted] == [name]


@pytest.mark.parametrize(
    ("hears_keys", "heard", "inferred", "is_recorded"),
    [
        (True, Key(9.9, ""), Used(10), True),
        (True, Key(9.9, "Enter"), Used(10), False),
        (True, Pressed(9.9, 0, 0), Used(10), False),
        (True, Key(9.9, ""), Edited(10), False),
        (False, Moved(5, 0, 0), Used(10), True),
        (False, Moved(9.9, 0, 0), Used(10), False),
        (False, Moved(9.9, 0, 0), Edited(10), True),
        (False, Pressed(9.9, 0, 0), Edited(10), False),
    ],
)
def test_only_what_the_helper_could_not_tell_is_inferred(hears_keys, heard, inferred, is_recorded):
    posted = []
    keys = UntoldKeys(posted.append, hears_keys, clock=lambda: 10, sleep=lambda _: None)
    keys.post_heard(heard)
    keys.post_inferred(Aimed("control"))
    keys.post_inferred(inferred)
    assert any(each is inferred for each in posted) == is_recorded


@pytest.mark.parametrize(
    ("version", "entry"), [(43, "function init()"), (45, "export default"), (51, "export default")]
)
def test_the_extension_suits_the_running_shell(version, entry):
    files = {path.name: text for path, text in gnome.extension_files(version).items()}
    assert str(version) in json.loads(files["metadata.json"])["shell-version"]
    assert entry in files["extension.js"] and ("imports.gi" in files["extension.js"]) == (version < 45)


@pytest.mark.parametrize(
    ("session", "desktop", "words"), [("x11", "GNOME", "not a Wayland session"), ("wayland", "sway", "no helper")]
)
def test_where_no_helper_is_of_use_none_is_installed(monkeypatch, tmp_path, session, desktop, words):
    for name, value in (("SESSION_TYPE", session), ("CURRENT_DESKTOP", desktop), ("DATA_HOME", tmp_path / "data")):
        monkeypatch.setenv(f"XDG_{name}", str(value))
    with pytest.raises(UserError, match=words):
        installation.install()
    assert not (tmp_path / "data").exists()

"""Capture against real, uninstrumented applications."""

import sys
from pathlib import Path

import pytest

from assistant.capture.actions import Action
from assistant.capture.events import EventKind, Presence
from tests.desktop import click_tours
from tests.desktop.listening import Listening
from tests.desktop.x11 import centre

QT_SAMPLE = Path(__file__).with_name("qt_sample.py")
bare = pytest.mark.parametrize("desktop", [{"tray": False, "compositor": False}], indirect=True)


def located(desktop, listening, canonical):
    return desktop.wait_until(lambda: listening.locate(Action.parse(canonical)), canonical)


def hear(desktop, listening, canonical, app, name, role=None):
    """Click once capture can find the control, which shows that its application is not too busy to answer."""
    located(desktop, listening, canonical)
    desktop.click(app, name, role)
    return listening.wait_for(canonical).action


@pytest.mark.alone
@bare
def test_a_hundred_clicks_name_their_controls(desktop):
    listening = Listening(desktop, *click_tours.TOURS, sites=(click_tours.SITE,))
    score = click_tours.Score()
    for app in click_tours.TOURS:
        process = click_tours.start(desktop, app)
        click_tours.take_tour(desktop, listening, app, click_tours.HELD, score)
        desktop.end(process)
    assert score.clicks >= 100
    assert len(score.wrong) <= 0.005 * score.clicks, score.wrong
    assert score.right >= 0.98 * score.clicks, score.missed


@bare
def test_identities_outlive_a_move_and_a_new_name_and_content_is_marked(desktop):
    desktop.start_mousepad()
    listening = Listening(desktop, "mousepad")

    def save_as():
        hear(desktop, listening, "Mousepad: menu File", "mousepad", "File")
        desktop.click("mousepad", "Save As", hold=0)
        return located(desktop, listening, "Mousepad: field Save As > Name")

    desktop.click_at(*centre(save_as()))
    desktop.key("ctrl+a")
    desktop.type("Divorce.txt")
    desktop.click("mousepad", "Save", "button")
    desktop.xdotool("windowmove", "--sync", desktop.window("Divorce.txt - Mousepad"), 30, 300)
    desktop.wait_until(lambda: desktop.find("mousepad", "File").x < 100)
    save_as()
    desktop.click("mousepad", "Cancel", hold=0)
    listening.wait_for("Mousepad: button Save As > Cancel")
    assert (
        listening.names()[:2]
        == listening.names()[-3:-1]
        == ["Mousepad: menu File", "Mousepad: menu item File > Save As"]
    )
    assert "Mousepad: typing in Save As > Name" in listening.names()
    assert "Divorce" not in repr(listening.reports)

    desktop.click("mousepad", "File")
    desktop.click("mousepad", "Open Recent")
    recent = hear(desktop, listening, "Mousepad: menu item File > Open Recent > Divorce.txt", "mousepad", "Divorce.txt")
    assert recent.family.canonical == "Mousepad: menu item File > Open Recent > *"


@bare
def test_shortcuts_survive_a_russian_layout_and_altgr_is_typing(desktop):
    desktop.start_mousepad()
    listening = Listening(desktop, "mousepad")
    control, shift, right_alt, a, q, acute = 37, 50, 108, 38, 24, 21
    for layout, chords in (("ru", [(control, a)]), ("de", [(right_alt, q), (acute,), (a,), (control, shift, 52)])):
        desktop.key("shift")  # The test keyboard takes the layout that is set after its first key.
        desktop.run("setxkbmap", layout)
        for chord in chords:
            desktop.key("+".join(map(str, chord)))
        listening.catch_up()
    assert listening.names() == [
        "Mousepad: shortcut Ctrl+A",
        "Mousepad: typing in document",
        "Mousepad: shortcut Ctrl+Shift+Y",
    ]


@bare
def test_a_browser_shows_only_chosen_sites_and_no_passwords_or_private_windows(desktop):
    form = "<title>{}</title><input aria-label=Name><input type=password aria-label=Code><button>Send</button>"
    other = desktop.serve({"index.html": form.format("Bank").replace("Send", "Transfer")}, "bank.test")
    text = f"<a href={other}>Bank</a>" + "<p style='height: 100px; margin: 0'>Gardens</p>" * 40
    chosen = desktop.serve({"index.html": form.format("Shop") + text}, "shop.test")
    listening = Listening(desktop, "Chromium", sites=("shop.test",), read_pages=True)
    desktop.start_chromium(chosen)
    hear(desktop, listening, "shop.test: field Name", "chromium", "Name")
    desktop.type("Ann")
    listening.wait_for("shop.test: typing in Name")
    desktop.type("\thunter2")
    desktop.key("ctrl+a")
    hear(desktop, listening, "shop.test: button Send", "chromium", "Send")
    desktop.key("End")
    desktop.wait_until(lambda: any(e.numbers.get("bottom") == 1 for e in listening.events(EventKind.PAGE)), "the end")
    assert listening.events(EventKind.PAGE)[-1].numbers["top"] == pytest.approx(1 - 813 / 4040, abs=0.02)
    assert listening.locate(Action.parse("shop.test: button Send")) is None
    desktop.key("Home")
    hear(desktop, listening, "shop.test: link Bank", "chromium", "Bank", "link")

    desktop.click("chromium", "Transfer")
    desktop.click("chromium", "Name")
    desktop.type("Ann")
    desktop.wait_until(lambda: listening.of_type(Presence)[-1] == Presence(inside=False))
    desktop.start_chromium(chosen, "--incognito", wait=False)
    desktop.window("Shop")
    desktop.click("chromium", "Send")
    desktop.click("chromium", "Reload")
    desktop.key("ctrl+l")
    listening.catch_up()
    heard = ["field Name", "typing in Name", "button Send", "link Bank"]
    assert listening.names() == [f"shop.test: {name}" for name in heard]


@bare
def test_calcs_cells_are_named_and_found(desktop):
    desktop.start_calc()
    listening = Listening(desktop, "Calc")
    bold = located(desktop, listening, "Calc: button Bold")
    desktop.click_at(*centre(located(desktop, listening, "Calc: cell sheet > C5")))
    assert listening.wait_for("Calc: cell sheet > C5").action.family.canonical == "Calc: cell sheet > *"
    desktop.type("1234")
    desktop.find("Calc", "Accept", "button")
    desktop.key("Return")
    assert listening.locate(Action.parse("Calc: cell sheet > C5000")) is None
    assert bold == desktop.find("Calc", "Bold", "button")  # LibreOffice itself is right only now.
    listening.catch_up()
    assert listening.names() == ["Calc: cell sheet > C5", "Calc: typing in document"]


@pytest.mark.parametrize(
    "desktop", [{"scale": 2, "size": (800, 600), "tray": False, "compositor": False}], indirect=True
)
def test_at_double_size_a_click_where_a_control_was_found_reaches_it(desktop):
    listening = Listening(desktop, "mousepad", "Sample")

    def follow(app, *names):
        for name in names:
            desktop.click_at(*centre(located(desktop, listening, f"{app}: {name}")))
            listening.wait_for(f"{app}: {name}")

    process = desktop.start_mousepad()
    follow("Mousepad", "menu Search", "menu item Search > Go to")
    desktop.window("Go To")
    assert listening.locate(Action.parse("Mousepad: menu item Search > Go to")) is None
    desktop.end(process)

    desktop.launch(sys.executable, QT_SAMPLE)
    follow("Sample", "menu Message", "menu item Message > Attach report", "choice Size", "set choice Size = Large")
    desktop.find("Sample", "Large", "combo box")
    follow("Sample", "row Inbox > Invoice 1003", "field Key")
    desktop.type("hunter2")
    follow("Sample", "button Send")
    assert not listening.events(EventKind.TYPING)
    assert [(app.name, app.is_browser) for app in listening.running_apps()] == [("Sample", False)]


@pytest.mark.alone
def test_wayland_is_recorded_from_accessibility_events(wayland_desktop):
    desktop = wayland_desktop
    desktop.start_mousepad()
    listening = Listening(desktop, "mousepad")
    desktop.type("Dear")
    desktop.click("mousepad", "Edit")
    desktop.click_at(1000, 800)
    for name, role in (("Search", "menu"), ("Find and Replace", "item"), ("Match case", "box"), ("Close", "button")):
        desktop.click("mousepad", name, role)
    listening.wait_for("Mousepad: button Find and Replace > Close")
    assert [name.removeprefix("Mousepad: ") for name in listening.names()] == [
        "typing in document",
        "menu Edit",
        "menu Search",
        "menu item Search > Find and Replace",
        "set check box Find and Replace > Match case = on",
        "button Find and Replace > Close",
    ]
    assert not listening.health.can_locate
    doctor = desktop.foretask("doctor")
    assert doctor.wait() == 1
    assert listening.health.problem in doctor.log()
    assert "GNOME, KDE and X11 show them" in listening.health.problem


@pytest.mark.alone
def test_a_tap_that_closes_a_dialog_is_recorded_under_wayland(wayland_desktop):
    desktop = wayland_desktop
    desktop.start_mousepad()
    listening = Listening(desktop, "mousepad")
    for name, role in (("Search", "menu"), ("Find and Replace", "item")):
        desktop.click("mousepad", name, role)
    desktop.click("mousepad", "Close", "button", rest=1, hold=0)
    listening.wait_for("Mousepad: button Find and Replace > Close")

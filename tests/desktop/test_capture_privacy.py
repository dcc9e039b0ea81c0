"""What real applications show that must not be recorded."""

import functools
import sys

import pytest

from assistant.capture.actions import Action
from tests.desktop.listening import Listening
from tests.desktop.x11 import centre

bare = pytest.mark.parametrize("desktop", [{"tray": False, "compositor": False}], indirect=True)

# Chromium names its window after a dialog if the page's title changes while that dialog opens.
PAGE = """<title>Start</title><input aria-label=Name>
<button onclick="document.title = 'Asking'; prompt('Diagnosis of Ann')">Ask</button>"""
# As slock and i3lock do: no window manager is involved, and nothing is announced.
LOCKER = """
import signal
from Xlib import X, display
connection = display.Display()
screen = connection.screen()
size = (screen.width_in_pixels, screen.height_in_pixels)
window = screen.root.create_window(0, 0, *size, 0, X.CopyFromParent, override_redirect=True)
window.map()
print("grab", window.grab_keyboard(True, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime), flush=True)
signal.pause()
"""


def answer_the_page(desktop):
    desktop.click("chromium", "Ask")
    desktop.click("chromium", "Diagnosis of Ann", "entry")
    desktop.type("flu")
    desktop.click("chromium", "OK")
    desktop.wait_until(lambda: not desktop.shows("chromium", "OK"), "the dialog to close")


def fill_in_the_name(desktop):
    desktop.click("chromium", "Name")
    desktop.type("Ann")


@bare
def test_a_private_window_stays_private_while_it_bears_its_dialogs_name(desktop):
    all_along = Listening(desktop, "Chromium", sites=("shop.test",))
    desktop.start_chromium(desktop.serve({"index.html": PAGE}, "shop.test"), "--incognito")
    answer_the_page(desktop)
    started_late = Listening(desktop, "Chromium", sites=("shop.test",))
    fill_in_the_name(desktop)
    for listening in (all_along, started_late):
        listening.catch_up()
    assert (all_along.names(), started_late.names()) == ([], [])


@bare
def test_what_a_page_asks_in_the_browsers_dialog_belongs_to_its_site(desktop):
    chosen = Listening(desktop, "Chromium", sites=("shop.test",))
    not_chosen = Listening(desktop, "Chromium", sites=("news.test",))
    desktop.start_chromium(desktop.serve({"index.html": PAGE}, "shop.test"))
    fill_in_the_name(desktop)
    chosen.wait_for("shop.test: typing in Name")
    answer_the_page(desktop)
    assert chosen.wait_for("Chromium: typing in says > Diagnosis of Ann").action.is_content
    chosen.wait_for("Chromium: button says > OK")
    not_chosen.catch_up()
    assert not_chosen.names() == []


@bare
def test_a_password_given_to_a_screen_locker_is_not_put_down_to_the_page_beneath(desktop):
    listening = Listening(desktop, "Chromium", sites=("shop.test",))
    desktop.start_chromium(desktop.serve({"index.html": PAGE}, "shop.test"))
    fill_in_the_name(desktop)
    desktop.key("F9")
    listening.wait_for("Chromium: shortcut F9")
    before = listening.names()
    locker = desktop.launch(sys.executable, "-c", LOCKER)
    desktop.wait_until(lambda: "grab 0" in locker.log(), "the lock")
    listening.catch_up()
    desktop.type("hunter2\n")
    listening.catch_up()
    assert listening.names() == before
    desktop.end(locker)
    desktop.wait_until(lambda: desktop.type("e") or listening.names() != before, "typing to be heard again")


# A browser names each of these after the text in the field that it holds.
FORM = """<!doctype html><title>Form</title><body style="font: 16px sans-serif">
<table><tr><td>Remark <input aria-label=A value=zebra><td><button>Keep</button></table>
<p><label><input type=radio> Other: <input aria-label=B value=zebra></label>
<p><label><input type=checkbox> Repeat every <input aria-label=C value=zebra> days</label>
<p><input type=checkbox aria-labelledby="l e"><span id=l>Flash</span> <input id=e aria-label=D value=zebra>
<p><label><input type=checkbox> Limit the <b>rate</b></label> <input aria-label=E value=zebra>
<h2>Title <input aria-label=F value=zebra></h2><button>Send</button>
<fieldset><legend>Group <input aria-label=G value=zebra></legend><label><input type=radio name=s>Yes</label></fieldset>
<div><div contenteditable>zebra</div><input type=checkbox aria-label=Pin></div>"""


@bare
def test_the_text_in_a_field_is_in_no_name_or_clue_of_what_holds_it(desktop):
    listening = Listening(desktop, "Chromium", sites=("shop.test",), teaching=True)
    desktop.start_chromium(desktop.serve({"index.html": FORM}, "shop.test"))
    boxes = [f"set check box {name} = on" for name in ("Repeat every", "Flash", "Limit the rate", "Pin")]
    for step in ("field A", "button Keep", "set option = Other", *boxes, "button Send", "set option Group = Yes"):
        action = Action.parse(f"shop.test: {step}")
        desktop.click_at(*centre(desktop.wait_until(functools.partial(listening.locate, action))))
        listening.wait_for(action.canonical)
    assert "zebra" not in repr(listening.reports)

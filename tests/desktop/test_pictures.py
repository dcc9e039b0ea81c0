"""What the pictures of real applications show, and what they must not."""

import io
import sys

import pytest
from PIL import Image

from assistant.capture.events import PageReached, Picture
from assistant.capture.pictures.snapshots import BLANK, MOST_BYTES
from tests.desktop.listening import Listening

RED, GREEN = "rgb(255,0,0)", "rgb(0,255,0)"
PAGE = f"""<title>Sign in</title><body style="margin:40px">
<button onclick="code.type='text'">Reveal</button>
<input id=code type=password aria-label=Code style="background:{RED}">
<input aria-label=Password style="background:{RED}">
<iframe src="{{other}}" style="border:0"></iframe>
<p><button style="background:{GREEN};border:0;padding:20px" onclick="location='next.html'">Go on</button>"""
COVER = """
import signal
from Xlib import X, display
connection = display.Display()
root = connection.screen().root
root.create_window(700, 500, 200, 100, 0, X.CopyFromParent, background_pixel=0xFF0000, override_redirect=True).map()
connection.sync()
print("covering", flush=True)
signal.pause()
"""


def picture_at(desktop, listening, canonical):
    step = listening.wait_for(canonical)
    (picture,) = desktop.wait_until(lambda: [each for each in listening.of_type(Picture) if each.time == step.time])
    assert len(picture.png) <= MOST_BYTES
    return Image.open(io.BytesIO(picture.png)).convert("RGB"), picture.control


def pixels_like(image, colour):
    near = (
        count for count, each in image.getcolors() if max(abs(a - b) for a, b in zip(each, colour, strict=True)) < 24
    )
    return sum(near)


@pytest.mark.alone
@pytest.mark.parametrize("desktop", [{"tray": False, "compositor": on} for on in (True, False)], indirect=True)
def test_a_page_is_shown_as_it_was_without_passwords_other_sites_or_other_windows(desktop, tmp_path):
    other = desktop.serve({"index.html": f"<body style='background:{RED}'>Private"}, "other.test")
    site = desktop.serve({"index.html": PAGE.format(other=other), "next.html": "<title>Next</title>Done"}, "shop.test")
    chosen = Listening(desktop, "Chromium", sites=("shop.test",), pictures=True, follows_pages=True)
    unasked = Listening(desktop, "Chromium", sites=("shop.test",))
    elsewhere = Listening(desktop, "Chromium", sites=("news.test",), pictures=True, follows_pages=True)
    desktop.start_chromium(site)
    cover = desktop.launch(sys.executable, "-c", COVER)
    desktop.wait_until(lambda: "covering" in cover.log() and chosen.of_type(PageReached))
    desktop.click("chromium", "Reveal", rest=2)
    desktop.click("chromium", "Go on", rest=2)

    image, control = picture_at(desktop, chosen, "shop.test: button Go on")
    image.save(tmp_path / "picture.png")
    assert pixels_like(image, (255, 0, 0)) == 0
    assert pixels_like(image, BLANK) > 200 * 100 + 300 * 150
    button = image.crop((control.x, control.y, control.x + control.width, control.y + control.height))
    assert pixels_like(button, (0, 255, 0)) > 0.95 * pixels_like(image, (0, 255, 0)) > 2000
    desktop.wait_until(
        lambda: (
            (chosen.of_type(PageReached)[-1].address, chosen.of_type(PageReached)[-1].title)
            == (f"{site}next.html", "Next")
        )
    )
    desktop.click("chromium", "Reload", rest=1)
    elsewhere.wait_for("Chromium: button Reload")
    elsewhere.catch_up()
    assert unasked.of_type(Picture | PageReached) == elsewhere.of_type(Picture | PageReached) == []


@pytest.mark.alone
def test_a_menu_item_is_shown_in_its_open_menu(desktop, tmp_path):
    listening = Listening(desktop, "Mousepad", pictures=True)
    desktop.start_mousepad()
    desktop.click("mousepad", "Edit", "menu", rest=1)
    desktop.click("mousepad", "Select All", "menu item", rest=1)
    closed, menu = picture_at(desktop, listening, "Mousepad: menu Edit")
    opened, item = picture_at(desktop, listening, "Mousepad: menu item Edit > Select All")
    opened.save(tmp_path / "picture.png")
    assert item.y > menu.y + menu.height and item.width > 2 * menu.width
    box = (item.x, item.y, item.x + item.width, item.y + item.height)
    assert len(closed.crop(box).getcolors()) == 1 < len(opened.crop(box).getcolors())

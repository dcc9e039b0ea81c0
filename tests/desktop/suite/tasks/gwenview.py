"""Gwenview, KDE's picture viewer."""

import re

from PIL import Image

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, fill, press, tick

PHOTOS = ("ada", "ben", "cleo", "dev")


class Gwenview(Application):
    name, bus_name, landmark = "Gwenview", "gwenview", re.compile(r"^ben\b")

    def launch(self):
        for index, name in enumerate(("abel",) * self.is_colleague + PHOTOS):
            Image.new("RGB", (1600, 1200), (50 * index, 120, 160)).save(self.files / f"{name}.png")
        return self.desktop.launch("gwenview", self.files)

    def other_work(self):
        return [
            [click("Open Menu"), press("Escape")],
            [click(Control("View", "check box")), click("Next"), click("Previous"), click("Browse")],
            [press("F4"), press("F4")],
            [press("F5")],
        ]

    def picture(self, name):
        """Its format and size, once it can be read."""
        try:
            with Image.open(self.files / name) as picture:
                return picture.format, picture.size
        except OSError:
            return None


@Gwenview.task("Make a small JPEG copy of a photo, to send by mail", *PHOTOS)
def shrink_photo(app, name):
    steps = [
        double_click(record(f"{name}.png")),
        click("Show Editing Tools"),
        click(Control("Resize", "button")),
        fill(Control("New size", "spin", spot=(0.25, 0.5)), "800"),
        click(Control("Resize", "button")),
        click("Save As"),
        fill(Control(role="text", inside=Control(role="combo box")), f"{name}-small.jpg"),
        click(Control("Save", "button")),
    ]
    return steps, lambda: app.picture(f"{name}-small.jpg") == ("JPEG", (800, 600))


@Gwenview.task("Turn a photo upright and crop it square, for the staff list", *PHOTOS)
def crop_square(app, name):
    steps = [
        double_click(record(f"{name}.png")),
        press("ctrl+r"),
        click("Show Editing Tools"),
        click(Control("Crop", "button")),
        tick("Advanced settings"),
        choose(Control(role="combo box", beside="Aspect ratio", spot=(0.93, 0.5)), "Square"),
        click(Control("Crop", "button")),
        click(Control("Save", "button")),
    ]
    return steps, lambda: app.picture(f"{name}.png") == ("PNG", (1200, 1200))

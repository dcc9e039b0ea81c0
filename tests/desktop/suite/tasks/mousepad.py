"""Mousepad, Xfce's text editor (GTK 3)."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import CLOSE, choose, click, fill, glance, menu, press, tick, write

SETTINGS = ".config/glib-2.0/settings/keyfile"
TEXT = "Plum and plum\n\tPear and pear\n\tFig and fig\nLime and lime\n"


class Mousepad(Application):
    name = bus_name = "Mousepad"
    landmark = "Search"

    def launch(self):
        self.text = TEXT + "Date and date\n" * self.is_colleague
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", self.text)
        self.save(SETTINGS, "[org/xfce/mousepad/preferences/view]\n" + "auto-indent=true\n" * self.is_colleague)
        return self.desktop.launch("mousepad", "--disable-server", self.document, env={"GSETTINGS_BACKEND": "keyfile"})

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "Search", "View", "Document")),
            *([press(key)] for key in ("ctrl+c", "ctrl+s", "ctrl+End", "ctrl+Home")),
            [click(Control(role="text")), write("more words "), press("ctrl+z")],
            [*menu("Edit", "Select All"), *menu("Edit", "Copy"), press("End")],
            menu("Document", "Word Wrap"),
            menu("View", "Line Numbers"),
            menu("File", "Save"),
            [*menu("Search", "Go to"), click("Cancel")],
            [*menu("Search", "Find"), write("Fig"), press("Escape")],
        ]


@Mousepad.task("Replace a word, minding its case", "plum", "pear", "fig", "lime")
def replace_word(app, word):
    steps = [
        *menu("Search", "Find and Replace"),
        fill(Control(role="text", inside=Control(role="combo box")), word),
        fill(Control(role="text", inside=Control(role="combo box"), nth=1), "quince"),
        tick("Match case"),
        tick("Replace all in"),
        click("Replace All"),
        click(CLOSE),
        press("ctrl+s"),
    ]
    return steps, lambda: app.read(app.document) == app.text.replace(word, "quince")


@Mousepad.task("Save a copy for Windows", "north.txt", "south.txt", "east.txt", "west.txt")
def save_for_windows(app, name):
    steps = [
        *menu("Document", "Line Ending"),
        click("DOS / Windows (CR LF)"),
        click("File"),
        press(*["Down"] * 7, "Return", picking="Save As"),
        fill(Control(role="text", inside=Control(role="file chooser")), name),
        press("Return"),
    ]
    return steps, lambda: app.read(app.files / name) == app.text.replace("\n", "\r\n")


@Mousepad.task("Indent with spaces", "2", "3", "5", "4")
def indent_with_spaces(app, width):
    steps = [
        *menu("Edit", "Preferences"),
        click("Editor"),
        fill(Control(role="spin button", spot=(0.3, 0.5)), width),
        choose(Control(role="combo box", beside="Tab mode"), Control("Insert Spaces", "menu item")),
        tick(Control(re.compile("automatic indentation"), "check box")),
        press("Escape"),
    ]
    wanted = {f"tab-width={width}", "insert-spaces=true", "auto-indent=true"}
    return steps, lambda: wanted <= set(app.read(SETTINGS).splitlines())

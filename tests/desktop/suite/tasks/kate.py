"""Kate, KDE's text editor (Qt 5)."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import choose, click, fill, glance, menu, press, tick, write

SETTINGS = ".config/katerc"
TEXT_AREA = Control(re.compile(r"\.txt$"), "text")
TEXT = "Plum and plum\nPear and pear\nFig and fig\nLime and lime\n"


class Kate(Application):
    name = bus_name = "Kate"
    landmark = "Settings"

    def launch(self):
        self.text = TEXT + "Date and date\n" * self.is_colleague
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", self.text)
        return self.desktop.launch("kate", "--block", self.document)

    def other_work(self):
        return [
            *([*glance(name), press("Escape")] for name in ("File", "Edit", "View", "Tools", "Settings")),
            *([press(key)] for key in ("ctrl+c", "ctrl+s", "ctrl+End", "ctrl+Home")),
            [click(TEXT_AREA), write("1 2 "), click(Control("Undo", "button"))],
            [*menu("Selection", "Select All"), *menu("Edit", "Copy"), press("End")],
            [*menu("Edit", "Find"), write("Fig"), press("Escape")],
            menu("Settings", "Show Path in Titlebar"),
            [click("INSERT"), click("OVERWRITE")],
        ]


@Kate.task("Keep a backup of every file that is saved", ".old", ".bak", ".was", ".prev")
def keep_backups(app, suffix):
    steps = [
        *menu("Settings", "Configure Kate"),
        click("Open/Save"),
        click("Advanced"),
        tick("Local files"),
        fill(Control("Suffix for backup files", "text"), suffix),
        click(Control("Save", "button", inside=Control(role="dialog"))),
    ]
    return steps, lambda: {"Backup Local=true", f"Backup Suffix={suffix}"} <= set(app.read(SETTINGS).splitlines())


@Kate.task("Replace by a regular expression", "[Pp]lum", "[Pp]ear", "[Ff]ig", "[Ll]ime")
def replace_pattern(app, pattern):
    steps = [
        *menu("Edit", "Replace"),
        choose(Control("Plain text", "combo box"), "Regular expression"),
        fill(Control(role="text", inside=Control("Find", "combo box")), pattern),
        fill(Control(role="text", inside=Control("Replace", "combo box")), "quince"),
        click("Replace All"),
        click(Control("Save", "button")),
    ]
    return steps, lambda: app.read(app.document) == re.sub(pattern, "quince", app.text)


@Kate.task("Sort the lines of a file", *range(4))
def sort_lines(app, _):
    steps = [
        *menu("Selection", "Select All"),
        *menu("Tools", "Scripts", "Editing"),
        click(re.compile("^Sort Selected Text( Alphabetically)?$")),
        press("ctrl+s"),
    ]
    return steps, lambda: app.read(app.document).strip().splitlines() == sorted(app.text.splitlines())

"""Geany, a programmer's editor (GTK 3)."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import click, fill, glance, menu, press, tick

SETTINGS = ".config/geany/geany.conf"


class Geany(Application):
    name = bus_name = "Geany"
    landmark = "Document"

    def launch(self):
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", "plum\npear\nfig\n")
        return self.desktop.launch("geany", "--new-instance", "--no-terminal", self.document)

    def other_work(self):
        return [*map(glance, ("File", "Edit", "Search", "View", "Document")), [press("ctrl+c")]]


@Geany.task("Tidy white space on saving, and mark long lines", "80", "100", "120", "90")
def tidy_on_saving(app, column):
    steps = [
        *menu("Edit", "Preferences"),
        click(Control("Files", "page tab")),
        tick("Strip trailing spaces and tabs"),
        click(Control("Editor", "page tab")),
        click(Control("Display", "page tab")),
        fill(Control(role="spin button", beside="Column"), column),
        click("OK"),
    ]
    wanted = {"pref_editor_trail_space=true", f"long_line_column={column}"}
    return steps, lambda: wanted <= set(app.read(SETTINGS).splitlines())


@Geany.task("Make a file readable in old Windows programs", *range(4))
def convert_for_windows(app, _):
    steps = [
        *menu("Document", "Set Line Endings", re.compile("CR/LF")),
        *menu("Document", "Write Unicode BOM"),
        click(Control("Save", "button")),
    ]
    return steps, lambda: app.read(app.document) == "\ufeffplum\r\npear\r\nfig\r\n"

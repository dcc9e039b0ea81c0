"""PCManFM-Qt, LXQt's file manager (Qt 5)."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, glance, menu, tick, write

FOLDERS = ("Clients", "Drafts", "Projects", "Suppliers")
BOOKMARKS = ".gtk-bookmarks"
SETTINGS = ".config/pcmanfm-qt/default/settings.conf"


class PCManFM(Application):
    name = bus_name = "pcmanfm-qt"
    landmark = "Bookmarks"

    def launch(self):
        for folder in (*FOLDERS, *["Admin"] * self.is_colleague):
            self.save(f"Work/{folder}/notes.txt", folder)
        self.save(BOOKMARKS)
        self.save(SETTINGS, "[System]\nFallbackIconThemeName=breeze\n")
        return self.desktop.launch("pcmanfm-qt", self.files)

    def other_work(self):
        return [*([click(name)] for name in FOLDERS), menu("View", "Reload"), glance("Go")]


@PCManFM.task("Make a folder for the year, and bookmark its parent", *FOLDERS)
def make_folder(app, folder):
    steps = [
        double_click(record(folder)),
        *menu("File", "Create New", "Folder"),
        write("2027"),
        click("OK"),
        *menu("Bookmarks", "Add to Bookmarks"),
    ]
    return steps, lambda: (app.files / folder / "2027").is_dir() and folder in app.read(BOOKMARKS)


@PCManFM.task("Show details with sizes in kB, and ask before trashing", *range(4))
def set_preferences(app, _):
    steps = [
        *menu("Edit", "Preferences"),
        choose(Control(role="combo box", beside="Default view mode"), "Detailed List View"),
        tick('Confirm before moving files into "trash can"'),
        click("Display"),
        tick(re.compile("^Use SI decimal prefixes")),
        click("OK"),
    ]
    return steps, lambda: {"Mode=detailed", "ConfirmTrash=true", "SIUnit=true"} <= set(app.read(SETTINGS).splitlines())

"""Zim, a GTK 3 desktop wiki that keeps each page in a text file."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, glance, menu, press, right_click, tick, write

PROJECTS = ("Brochure", "Fair", "Move", "Website")


class Zim(Application):
    name, bus_name, landmark = "Zim", "zim", "Archive"

    def launch(self):
        self.save("Work/Notes/notebook.zim", "[Notebook]\nversion=0.4\nname=Notes\nhome=Home\n")
        for page in ("Home", "Archive", *("Audit",) * self.is_colleague, *PROJECTS):
            header = "Content-Type: text/x-zim-wiki\nWiki-Format: zim 0.6\n"
            self.save(f"Work/Notes/{page}.txt", f"{header}\n====== {page} ======\n\nNotes on the {page.lower()}.\n")
        cache = {"XDG_CACHE_HOME": str(self.home / ".local/cache")}  # Its index must not outlive the notebook.
        return self.desktop.launch("zim", "--standalone", self.files / "Notes", "Home", env=cache)

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Insert", "Search", "Tools", "Go")),
            [click(Control("Archive", "table cell")), click(Control("Home", "table cell"))],
            [*menu("File", "Properties"), click("Cancel")],
            [press("ctrl+f"), write("Notes"), press("Escape")],
        ]


@Zim.task("Export a page as a web page for printing", *PROJECTS)
def export_page(app, page):
    steps = [
        click(record(page, "table cell")),
        *menu("File", "Export"),
        tick("Single page"),
        click("Forward"),
        choose(Control(role="combo box", beside="Template"), "Print"),
        click("Forward"),
        fill(Control(role="text", beside="Output file"), str(app.files / f"{page}.html")),
        click("OK"),
    ]
    return steps, lambda: f"Notes on the {page.lower()}" in app.read(f"Work/{page}.html")


@Zim.task("Close a project: date it, rename it and move it to the archive", *PROJECTS)
def archive_page(app, page):
    steps = [
        click(record(page, "table cell")),
        click(Control(role="text")),
        write("Closed on "),
        *menu("Insert", "Date and Time"),
        click(Control("Insert", "button")),
        right_click(record(page, "table cell")),
        click(Control(re.compile("^Rename"), "menu item")),
        fill(Control(role="text", beside="Name"), f"{page} done"),
        fill(Control(role="text", beside="Location"), "Archive"),
        press("Return"),
    ]
    return steps, lambda: bool(re.search(r"Closed on .*\d", app.read(f"Work/Notes/Archive/{page}_done.txt")))

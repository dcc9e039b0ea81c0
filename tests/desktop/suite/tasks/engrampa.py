"""Engrampa, MATE's archive manager (GTK 3)."""

import tarfile

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import CLOSE, click, fill, glance, menu, right_click, tick

FILES = ("budget.txt", "minutes.txt", "rota.txt", "tender.txt")
DIALOG = Control(role="dialog")


class Engrampa(Application):
    name = bus_name = "Engrampa"
    landmark = "rota.txt"

    def launch(self):
        self.archive = self.files / ("letters.tar" if self.is_colleague else "papers.tar")
        with tarfile.open(self.archive, "w") as archive:
            for name in (*FILES, *["agenda.txt"] * self.is_colleague):
                path = self.save(f"Work/{name}", name)
                archive.add(path, name)
                path.unlink()
        return self.desktop.launch("engrampa", self.archive)

    def other_work(self):
        return [*map(glance, ("Archive", "Edit", "View")), *([click(name)] for name in FILES)]

    def names(self):
        try:
            with tarfile.open(self.archive) as archive:
                return set(archive.getnames())
        except (OSError, tarfile.TarError):  # It is being rewritten.
            return set()


@Engrampa.task("Rename a file inside an archive, and see its new size", *FILES)
def rename_inside(app, name):
    steps = [
        right_click(record(name, "table cell")),
        *menu("Rename"),
        fill(Control(role="text", inside=DIALOG), "final"),
        click(Control("Rename", "button")),
        *menu("Archive", "Properties"),
        click(CLOSE),
    ]
    return steps, lambda: name not in app.names() and any("final" in each for each in app.names())


@Engrampa.task("Extract only the files that match a pattern", *FILES)
def extract_matching(app, name):
    steps = [
        *menu("Archive", "Extract"),
        tick(Control("Files", "radio button")),
        fill(Control(role="text", beside=Control("Files", "radio button")), f"{name[:3]}*"),
        click(Control("Extract", "button")),
        click(CLOSE),
    ]
    return steps, lambda: [path.name for path in app.files.glob("*.txt")] == [name]

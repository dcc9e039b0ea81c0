"""PDF Arranger (GTK 3). Poppler's commands read the PDF files that it writes."""

import re
import subprocess

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import click, fill, menu, press, right_click
from tests.desktop.suite.tasks.okular import simple_pdf

CLIENTS = ("acme", "birch", "cobalt", "delta")


class PdfArranger(Application):
    name, bus_name, landmark = "PDF Arranger", "pdfarranger", Control(role="icon")

    def launch(self):
        for name in ("abbey",) * self.is_colleague + CLIENTS:
            self.save(f"Work/{name}.pdf", simple_pdf(1))
        return self.desktop.launch("pdfarranger", self.save("Work/contract.pdf", simple_pdf(4 + self.is_colleague)))

    def other_work(self):
        return [
            *([click(page(number))] for number in (1, 3, 4)),
            [click("Menu"), press("Escape")],
            [click("Menu"), *menu("Edit Properties"), click("Cancel")],
            [press("plus"), press("minus")],
        ]

    def clauses(self, name):
        """The number that each page says."""
        return re.findall(r"Clause (\d)", self.output("pdftotext", name, "-"))

    def output(self, *command):
        return subprocess.run(command, cwd=self.files, capture_output=True, text=True, check=False).stdout


def page(number):
    return Control(role="icon", inside=Control(role="layered pane"), nth=number - 1)


def save_as(name):
    return [
        click("Menu"),
        *menu("Save As"),
        fill(Control(role="text", beside=Control("Name", "label")), name),
        click(Control("Save", "button")),
    ]


@PdfArranger.task("Join a client's annex to the contract, as one PDF", *CLIENTS)
def join_files(app, client):
    steps = [
        click("Menu"),
        *menu("Import"),
        click(record(f"{client}.pdf", "table cell")),
        click(Control("Open", "button")),
        *save_as(f"{client}-complete.pdf"),
    ]
    wanted = [*map(str, range(1, 5 + app.is_colleague)), "1"]
    return steps, lambda: app.clauses(f"{client}-complete.pdf") == wanted


@PdfArranger.task("Turn the second page of a scan and leave out the third", *CLIENTS)
def mend_scan(app, client):
    name = f"{client}-contract.pdf"
    steps = [
        right_click(page(2)),
        *menu("Rotate Right"),
        right_click(page(3)),
        *menu("Delete"),
        *save_as(name),
    ]

    def is_mended():
        is_turned = re.search(r"2 rot: +90", app.output("pdfinfo", "-f", "2", "-l", "2", name))
        return is_turned and app.clauses(name)[:3] == ["1", "2", "4"]

    return steps, is_mended

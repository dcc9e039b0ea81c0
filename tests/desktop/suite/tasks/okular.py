"""Okular, KDE's document viewer. Poppler's commands read the PDF files that it writes."""

import re
import subprocess

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import (
    click,
    fill,
    glance,
    menu,
    press,
    tick,
    write,
)


def simple_pdf(pages):
    """Each page says its number."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(pages))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {pages}>>"]
    for number in range(1, pages + 1):
        text = f"BT /F 24 Tf 72 760 Td (Clause {number}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{font}/Contents {2 + 2 * number} 0 R>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


class Okular(Application):
    name, bus_name, landmark = "Okular", "okular", "Bookmarks"

    def launch(self):
        self.document = self.save(
            f"Work/{'lease' if self.is_colleague else 'offer'}.pdf", simple_pdf(6 + self.is_colleague)
        )
        no_printers = f"CUPS_SERVER={self.files}/none"
        return self.desktop.launch("env", no_printers, "okular", self.document)

    def other_work(self):
        return [
            *map(glance, ("File", "View", "Edit", "Go", "Bookmarks", "Tools", "Settings")),
            [click(Control("Zoom In", "button")), click(Control("Zoom Out", "button"))],
            [*menu("Go", "Next Page"), *menu("Go", "Previous Page")],
            [*menu("File", "Properties"), click("OK")],
            [press("ctrl+f"), write("Clause"), press("Escape")],
        ]


def text_of(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=False).stdout


@Okular.task("Save some of the pages as a grey PDF", (2, 3), (1, 2), (4, 5), (3, 4))
def extract_pages(app, pages):
    first, last = pages
    extract = app.files / f"from-{first}.pdf"
    steps = [
        *menu("File", "Print"),
        fill(Control("Output file", "text"), str(extract)),
        click("Options >>"),
        tick(Control("Pages from", "radio button")),
        fill(Control("Print range", "spin box", spot=(0.25, 0.5)), str(first)),
        fill(Control("Print range", "spin box", nth=1, spot=(0.25, 0.5)), str(last)),
        click(Control("Options", "page tab")),
        tick("Grayscale"),
        click(Control("Print", "button")),
    ]
    return steps, lambda: re.findall(r"Clause (\d)", text_of(extract)) == [str(first), str(last)]


@Okular.task("Leave a note on a page, in a copy", "2", "3", "5", "4")
def leave_note(app, page):
    copy = app.files / f"remarks-{page}.pdf"
    steps = [
        fill(Control(role="text", inside="Main Toolbar"), page),
        press("Return"),
        *menu("Tools", "Annotations"),
        click("Popup Note"),
        click(Control(role="splitter", spot=(0.7, 0.4))),
        write("Please check"),
        *menu("File", "Save As"),
        fill(Control("File name", "text"), copy.name),
        click(Control("Save", "button")),
    ]
    # A PDF keeps a note's words in UTF-16.
    return steps, lambda: "Please check".encode("utf-16-be").hex() in app.read(copy)

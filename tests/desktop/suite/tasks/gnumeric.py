"""Gnumeric, a GTK 3 spreadsheet. Its workbooks are XML, which it packs on saving."""

import gzip
import re
import subprocess

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import click, fill, glance, menu, press, tick

REGIONS = ("North", "South", "East", "West")


class Gnumeric(Application):
    name, bus_name, landmark = "Gnumeric", "gnumeric", "Statistics"

    def launch(self):
        self.workbook = self.files / f"{'orders' if self.is_colleague else 'sales'}.gnumeric"
        rows = "".join(f"Item {row},{row * 3},{row * 12.5}\n" for row in range(1, 9 + self.is_colleague))
        sheets = [self.save(f"Work/{name}", f"Item,Count,Amount\n{rows}") for name in ("Summary", *REGIONS)]
        merge = ["ssconvert", "--import-type=Gnumeric_stf:stf_csvtab", f"--merge-to={self.workbook}", *sheets]
        subprocess.run(merge, env=self.desktop.env, capture_output=True, check=True)
        return self.desktop.launch("gnumeric", "--no-splash", self.workbook, env={"GSETTINGS_BACKEND": "memory"})

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Insert", "Format", "Tools", "Data")),
            [*menu("View", "Zoom"), click("Cancel")],
            [press("Down"), press("Up")],
            [press("ctrl+b"), press("ctrl+z")],
        ]

    def sheet(self, name):
        """The XML of one sheet, as saved."""
        sheets = gzip.decompress(self.workbook.read_bytes()).decode().split("<gnm:Sheet ")
        return next((sheet for sheet in sheets if f"<gnm:Name>{name}</gnm:Name>" in sheet), "")


@Gnumeric.task("Print a region's sheet sideways, with grid lines and its headings on every page", *REGIONS)
def prepare_printing(app, region):
    steps = [
        click(record(region, "page tab")),
        *menu("File", "Page Setup"),
        tick(Control("Landscape", "radio button")),
        click(Control("Sheet", "page tab")),
        tick("Grid lines"),
        click(Control("Print Area", "page tab")),
        fill(Control(role="text", beside=re.compile("^Rows to repeat")), "1:1"),
        click("OK"),
        press("ctrl+s"),
    ]
    wanted = (">landscape<", 'grid value="1"', 'repeat_top value="1:1"')
    return steps, lambda: all(part in app.sheet(region) for part in wanted)


@Gnumeric.task("Show a range as bold whole percentages", "B2:B5", "C2:C6", "B3:B8", "C4:C9")
def format_percentages(app, cells):
    steps = [
        fill(Control(role="text", nth=1), cells),
        press("Return"),
        press("ctrl+1"),
        click("Percentage"),
        fill(Control(role="spin button"), "0"),
        click(Control("Font", "page tab")),
        click(Control(role="button", beside="Style")),
        click(Control("Bold", "menu item")),
        click("OK"),
        click(Control("Save", "button")),
    ]
    column, first, last = "ABC".index(cells[0]), int(cells[1]) - 1, int(cells[-1]) - 1
    region = f'startCol="{column}" startRow="{first}" endCol="{column}" endRow="{last}">'
    style = re.compile(region + r'\s*<gnm:Style [^>]*Format="0%"[^>]*>\s*<gnm:Font [^>]*Bold="1"')
    return steps, lambda: bool(style.search(app.sheet("Summary")))

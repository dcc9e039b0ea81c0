"""LibreOffice Calc and Writer. Their documents are flat OpenDocument files, in which a saved result can be read."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import choose, click, double_click, drag, fill, glance, menu, press, tick, write

_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)
SALES = [("Region", "Item", "Amount"), ("North", "Pens", 40), ("South", "Ink", 15), ("North", "Ink", 70)]
PARAGRAPHS = ["Notice to all staff", "The office is closed on Friday.", "Parcels go to the front desk."]
_COMMON_WORK = [
    *map(glance, ("File", "Edit", "View", "Insert", "Format", "Tools")),
    *([click(Control(name, "button"))] for name in ("Bold", "Italic", "Copy")),
    *([press(key)] for key in ("ctrl+b", "ctrl+c", "ctrl+s", "ctrl+Home")),
    menu("Format", "Clear Direct Formatting"),
]


def _document(kind, body):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><office:document {_NAMESPACES} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}"><office:body><office:{kind}>{body}'
        f"</office:{kind}></office:body></office:document>"
    )


def _cell(value):
    kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
    return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


class Calc(Application):
    name, bus_name, landmark = "Calc", "soffice", "Bold"

    def launch(self):
        self.rows = rows = SALES + [("East", "Pens", 25), ("South", "Paper", 90)] * self.is_colleague
        table = "".join(f"<table:table-row>{''.join(map(_cell, row))}</table:table-row>" for row in rows)
        body = f'<table:table table:name="Sales">{table}</table:table>'
        self.document = self.save(
            f"Work/{'may' if self.is_colleague else 'april'}.fods", _document("spreadsheet", body)
        )
        return self.desktop.start_calc(self.document)

    def other_work(self):
        return [
            *_COMMON_WORK,
            *map(glance, ("Sheet", "Data")),
            [write("12"), press("Return")],
            [*menu("Sheet", "Navigate", "Go to Sheet"), click("Cancel")],
            [*menu("Insert", "Headers and Footers"), click("Cancel")],
            menu("View", "Value Highlighting"),
        ]


class Writer(Application):
    name, bus_name, landmark = "Writer", "soffice", "Bold"

    def launch(self):
        body = "".join(f"<text:p>{text}</text:p>" for text in PARAGRAPHS + ["Thank you."] * self.is_colleague)
        self.document = self.save(f"Work/{'memo' if self.is_colleague else 'notice'}.fodt", _document("text", body))
        return self.desktop.start_writer(self.document)

    def other_work(self):
        return [
            *_COMMON_WORK,
            glance("Table"),
            [write("more words"), press("Return")],
            [*menu("Format", "Character"), click("OK")],
            [*menu("Tools", "Word Count"), click("Close")],
            [*menu("Insert", "Bookmark"), click("Close")],
        ]


def saved(app, pattern):
    return re.search(pattern, app.document.read_text(encoding="utf-8"), re.DOTALL)


@Calc.task("Average the amounts by region", *range(4))
def pivot_table(app, _):
    steps = [
        *menu("Insert", "Pivot Table"),
        click("OK"),
        drag("Region", Control(role="tree table", after="Row Fields")),
        drag("Amount", Control(role="tree table", after="Data Fields")),
        double_click("Sum - Amount"),
        click("Average"),
        click(Control("OK", inside=Control("Data Field", "dialog"))),
        click(Control("OK", inside="Pivot Table Layout")),
        press("ctrl+s"),
    ]
    fields = ('"Region" table:orientation="row"', '"Amount" table:orientation="data"[^>]*function="average"')
    return steps, lambda: all(saved(app, field) for field in fields)


@Calc.task("Sort by amount, the largest first", *range(4))
def sort_rows(app, _):
    steps = [
        *menu("Data", "Sort"),
        choose(Control(role="toggle button", inside="Sort Key 1"), "Amount"),
        tick(Control("Descending", inside="Sort Key 1")),
        click("OK"),
        *menu("File", "Save"),
    ]
    amounts = sorted((row[2] for row in app.rows[1:]), reverse=True)
    return steps, lambda: saved(app, ".*".join(f'office:value="{amount}"' for amount in amounts))


@Calc.task("Allow only whole numbers up to a limit", ("C2:C9", "90"), ("C3:C7", "75"), ("D2:D5", "60"), ("E2:E8", "99"))
def limit_values(app, wanted):
    cells, limit = wanted
    steps = [
        fill(Control(role="text", inside="Formula Tool Bar"), cells),
        press("Return"),
        *menu("Data", "Validity"),
        choose(Control(role="toggle button", beside="Allow"), "Whole Numbers"),
        choose(Control(role="toggle button", beside="Data"), "less than or equal"),
        fill(Control(role="text", beside="Maximum"), limit),
        click("OK"),
        press("ctrl+s"),
    ]
    rule = rf'is-whole-number\(\) and cell-content\(\)&lt;={limit}"[^>]*base-cell-address="Sales.{cells[:2]}"'
    return steps, lambda: saved(app, rule)


@Writer.task("Turn the page sideways, with a header", *range(4))
def landscape(app, _):
    steps = [
        *menu("Format", "Page Style"),
        click(Control("Page", "page tab")),
        choose(Control(role="toggle button", beside="Format"), "A5"),
        tick("Landscape"),
        click(Control("Header", "page tab")),
        tick("Header on"),
        click("OK"),
        press("ctrl+s"),
    ]
    page = r'page-width="(8.2|21)[^>]*print-orientation="landscape".*<style:header>'
    return steps, lambda: saved(app, page)


@Writer.task("Export a PDF for the archive", "march", "april", "may", "june")
def export_pdf(app, name):
    steps = [
        *menu("File", "Export As", "Export as PDF"),
        tick(re.compile("^Archive")),
        click(Control("Export", "button")),
        fill(Control(role="text", inside=Control(role="file chooser")), f"{name}.pdf"),
        press("Return"),
    ]
    return steps, lambda: "<pdfaid:part>" in app.read(app.files / f"{name}.pdf")


@Writer.task("Add a table with a heading row", "3", "5", "6", "4")
def insert_table(app, columns):
    steps = [
        press("ctrl+End"),
        *menu("Table", "Insert Table"),
        fill(Control(role="spin button", beside="Columns"), columns),
        tick("Heading"),
        tick(re.compile("^Don.t split")),
        click(Control("Insert", "button")),
        press("ctrl+s"),
    ]
    table = f'may-break-between-rows="false".*front desk.*<table:table .*number-columns-repeated="{columns}"'
    return steps, lambda: saved(app, table) and saved(app, "<table:table-header-rows")

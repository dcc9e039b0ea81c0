"""LibreOffice Calc and Writer. Their documents are flat OpenDocument files, in which a saved result can be read."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import (
    click,
    double_click,
    drag,
    menu,
    press,
)

_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)
SALES = [("Region", "Item", "Amount"), ("North", "Pens", 40), ("South", "Ink", 15), ("North", "Ink", 70)]
PARAGRAPHS = ["Notice to all staff", "The office is closed on Friday.", "Parcels go to the front desk."]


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
        rows = SALES + [("East", "Pens", 25), ("South", "Paper", 90)] * self.is_colleague
        table = "".join(f"<table:table-row>{''.join(map(_cell, row))}</table:table-row>" for row in rows)
        body = f'<table:table table:name="Sales">{table}</table:table>'
        self.document = self.save(
            f"Work/{'may' if self.is_colleague else 'april'}.fods", _document("spreadsheet", body)
        )
        return self.desktop.start_calc(self.document)


class Writer(Application):
    name, bus_name, landmark = "Writer", "soffice", "Bold"

    def launch(self):
        body = "".join(f"<text:p>{text}</text:p>" for text in PARAGRAPHS + ["Thank you."] * self.is_colleague)
        self.document = self.save(f"Work/{'memo' if self.is_colleague else 'notice'}.fodt", _document("text", body))
        return self.desktop.start_writer(self.document)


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

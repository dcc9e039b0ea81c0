"""GNOME Secrets, a password manager in GTK 4. Most of its buttons show an icon and have no name."""

from tests.desktop.suite.application import Application
from tests.desktop.suite.safe import PASSWORD, Safe
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import click, fill, press, right_click, tick

SUPPLIERS = ("Courier", "Florist", "Printer", "Stationer")
HEADER = "UnlockedHeaderBar"
ADD = Control("GtkMenuButton", inside=HEADER)
HOME = Control("GtkImage", "button", inside=HEADER)


class Secrets(Application):
    name = bus_name = "Secrets"
    landmark = Control("Suppliers", "list item")

    def launch(self):
        self.safe = Safe(self, {"Suppliers": ("Caterer",) * self.is_colleague + SUPPLIERS, "Retired": (), "Banks": ()})
        process = self.desktop.launch("secrets", self.safe.path)
        self.person.do(fill("GtkPasswordEntry", PASSWORD), press("Return"))
        return process

    def other_work(self):
        return [
            *([click(Control(group, "list item")), click(HOME)] for group in ("Suppliers", "Retired", "Banks")),
            *(
                [click(self.landmark), click(Control(name, "list item")), press("Escape"), click(HOME)]
                for name in SUPPLIERS
            ),
            [click(ADD), press("Escape")],
            [press("ctrl+f"), press("Escape")],
            [press("ctrl+s")],
        ]


@Secrets.task("Add a supplier's login with a long new password", "Plumber", "Cleaner", "Roofer", "Glazier")
def add_login(app, title):
    steps = [
        click(Control("Suppliers", "list item")),
        click(ADD),
        click(Control("New Entry", "menu item")),
        fill(Control("Title", "text box"), title),
        fill(Control("Username", "text box"), "orders"),
        click(Control("GtkMenuButton", inside=Control("Password", "text box"))),
        fill(Control(role="spin button", spot=(0.3, 0.5)), "24"),
        tick(Control("0-9", "button")),
        click(Control("_Generate Generate", "button")),
        press("Escape"),
        press("ctrl+s"),
    ]

    def is_saved():
        fields = app.safe.fields("Suppliers", title)
        return fields.get("UserName") == "orders" and len(fields["Password"]) == 24

    return steps, is_saved


@Secrets.task("Move a former supplier's login to another group", *SUPPLIERS)
def retire_login(app, title):
    bar = "SelectionModeHeaderbar"
    cut_or_paste = Control("GtkImage", "button", inside=bar, nth=1)
    steps = [
        click(Control("Suppliers", "list item")),
        right_click(record(title, "list item")),
        click(cut_or_paste),
        click(Control("GtkImage", "button", inside=bar)),
        click(Control("Retired", "list item")),
        click(cut_or_paste),
        click(Control("_Cancel Cancel", inside=bar)),
        press("ctrl+s"),
    ]
    return steps, lambda: app.safe.fields("Retired", title) and not app.safe.fields("Suppliers", title)

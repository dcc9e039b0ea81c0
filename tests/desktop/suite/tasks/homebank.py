"""HomeBank, a book of accounts in GTK 3. Its file is XML."""

import re
from xml.etree import ElementTree

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, fill, glance, menu, press, tick

ACCOUNTS = ("Canteen", "Petty cash", "Travel card", "Workshop")
CATEGORIES = ("Cleaning", "Postage", "Repairs", "Stationery")
_BOOK = """<?xml version="1.0"?>
<homebank v="1.4" d="050602">
<properties title="Office" curr="1"/>
<cur key="1" flags="0" iso="EUR" name="Euro" symb="E" syprf="0" dchar="." gchar="," frac="2" rate="0" mdate="0"/>
{}
<pay key="1" name="Corner shop"/>
</homebank>"""


class HomeBank(Application):
    name = bus_name = "HomeBank"
    landmark = "Manage"

    def launch(self):
        accounts = [
            f'<account key="{key}" pos="{key}" type="1" curr="1" name="{name}" initial="500"/>'
            for key, name in enumerate(("Building",) * self.is_colleague + ACCOUNTS, 1)
        ]
        categories = [
            f'<cat key="{key}" name="{name}"/>'
            for key, name in enumerate(("Books",) * self.is_colleague + CATEGORIES, 1)
        ]
        self.book = self.save("Work/office.xhb", _BOOK.format("\n".join(accounts + categories)))
        self.save(".config/homebank/preferences", "[General]\nVersion=50602\nShowSplash=false\n")
        return self.desktop.launch("homebank", self.book)

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Manage", "Transactions", "Reports", "Tools")),
            *([*menu("Manage", name), click(Control("Close", "button"))] for name in ("Payees", "Categories", "Tags")),
            *([click(name)] for name in ACCOUNTS),
        ]

    def saved(self, path):
        return ElementTree.parse(self.book).find(path)


@HomeBank.task("Enter a receipt that was paid in cash", *ACCOUNTS)
def enter_receipt(app, account):
    form = Control("Add transaction", "dialog")
    steps = [
        double_click(record(account)),
        click(Control("Add", "button")),
        fill(Control(role="spin button", beside="Amount", spot=(0.3, 0.5)), "12.50"),
        choose(Control(role="combo box", beside="Payment"), re.compile("(?i)cash$")),
        click(Control(role="toggle button", beside="Category")),
        click(re.compile("^Postage")),
        fill(Control(role="text", beside="Memo"), "Stamps"),
        click(Control("Add", "button", inside=form)),
        click(Control("Close", "button", inside=form)),
        *menu("Account", "Close"),
        click(Control("Save", "button")),
    ]
    key, postage = (app.saved(f"*[@name='{name}']").get("key") for name in (account, "Postage"))
    entry = f"ope[@account='{key}'][@amount='-12.5'][@paymode='3'][@category='{postage}'][@wording='Stamps']"
    return steps, lambda: app.saved(entry) is not None


@HomeBank.task("Budget for a category in June and December", *CATEGORIES)
def set_budget(app, category):
    steps = [
        *menu("Manage", "Budget"),
        click(record(re.compile(f"^{category}"), "table cell")),
        tick("is different per month"),
        fill(Control(role="spin button", beside="Jun", spot=(0.3, 0.5)), "-80"),
        fill(Control(role="spin button", beside="Dec", spot=(0.3, 0.5)), "-120"),
        tick("Force monitoring this category"),
        click(Control("Close", "button")),
        press("ctrl+s"),
    ]
    return steps, lambda: app.saved(f"cat[@name='{category}'][@b6='-80'][@b12='-120']") is not None

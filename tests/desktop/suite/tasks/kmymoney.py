"""KMyMoney, KDE's book of accounts (Qt 5), without its online banking. Its file is XML."""

from xml.etree import ElementTree

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, glance, menu

PAYEES = ("Acme Paper", "Birch Cleaning", "Cobalt Couriers", "Delta Repairs")
_GROUPS = {"Asset": 9, "Liability": 10, "Income": 12, "Expense": 13, "Equity": 16}
_BOOK = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE KMYMONEY-FILE>
<KMYMONEY-FILE>
<FILEINFO><CREATION_DATE date="2024-01-01"/><LAST_MODIFIED_DATE date="2024-01-01"/>
<VERSION id="1"/><FIXVERSION id="5"/></FILEINFO>
<PAYEES>{}</PAYEES>
<ACCOUNTS>{}</ACCOUNTS>
<KEYVALUEPAIRS><PAIR key="kmm-baseCurrency" value="EUR"/></KEYVALUEPAIRS>
<CURRENCIES><CURRENCY id="EUR" name="Euro" symbol="E" type="3" saf="100" scf="100" pp="4"/></CURRENCIES>
</KMYMONEY-FILE>"""
_SETTINGS = """[General Options]
ShowSplash=false
[TipOfDay]
RunOnStart=false
[Plugins]
kbankingEnabled=false
ofximporterEnabled=false
"""


class KMyMoney(Application):
    name, bus_name, landmark = "KMyMoney", "kmymoney", "Institutions"

    def launch(self):
        payees = "".join(
            f'<PAYEE id="P{key:06}" name="{name}"><ADDRESS/></PAYEE>'
            for key, name in enumerate(("Abbey Books",) * self.is_colleague + PAYEES, 1)
        )
        groups = "".join(
            f'<ACCOUNT id="AStd::{name}" name="{name}" type="{kind}" currency="EUR"/>' for name, kind in _GROUPS.items()
        )
        self.book = self.save("Work/office.xml", _BOOK.format(payees, groups))
        self.save(".config/kmymoney/kmymoneyrc", _SETTINGS)
        return self.desktop.launch("kmymoney", self.book)

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Institution", "Account", "Tools")),
            *([click(Control(name, "list item")), click("Home")] for name in ("Accounts", "Categories", "Tags")),
        ]

    def saved(self, path):
        return ElementTree.parse(self.book).find(path)


@KMyMoney.task("Open a savings account with its opening balance", "Reserve", "Tax", "Party", "Repairs")
def open_account(app, name):
    steps = [
        *menu("Account", "New account"),
        click("Next"),
        fill(Control(role="text", beside="Account name"), name),
        choose(Control(role="combo box", beside="Account type"), "Savings"),
        fill(Control(role="text", beside="Opening balance"), "250"),
        click("Next"),
        click("Next"),
        click("Finish"),
        click(Control("Save", "button")),
    ]
    wanted = (f".//ACCOUNT[@name='{name}'][@type='2']", ".//SPLIT[@value='250/1']")
    return steps, lambda: all(app.saved(path) is not None for path in wanted)


@KMyMoney.task("Enter a supplier's new address", *PAYEES)
def change_address(app, payee):
    steps = [
        click(Control("Payees", "list item")),
        click(record(payee, "list item")),
        click(Control("Address", "page tab")),
        fill(Control(role="text", beside=Control("Address", "label")), "4 Mill Lane"),
        fill(Control(role="text", beside="City"), "Leeds"),
        fill(Control(role="text", beside="Postal Code"), "LS1 4AB"),
        click("Update"),
        click(Control("Save", "button")),
    ]
    address = f".//PAYEE[@name='{payee}']/ADDRESS[@street='4 Mill Lane'][@city='Leeds'][@postcode='LS1 4AB']"
    return steps, lambda: app.saved(address) is not None

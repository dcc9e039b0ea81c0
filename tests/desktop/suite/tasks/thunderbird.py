"""Thunderbird, offline, with mail in its local folders."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, double_click, fill, menu, press, right_click, write

SUBJECTS = ("Invoice for paper", "Invoice for toner", "Invoice for chairs", "Invoice for lamps")
_PREFERENCES = {
    "mail.accountmanager.accounts": "account1",
    "mail.accountmanager.localfoldersserver": "server1",
    "mail.accountmanager.defaultaccount": "account1",
    "mail.account.account1.server": "server1",
    "mail.account.account1.identities": "id1",
    "mail.identity.id1.useremail": "office@example.test",
    "mail.identity.id1.valid": True,
    "mail.server.server1.type": "none",
    "mail.server.server1.hostname": "Local Folders",
    "mail.server.server1.name": "Local Folders",
    "mail.server.server1.userName": "nobody",
    "mail.server.server1.directory-rel": "[ProfD]Mail/Local Folders",
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.shell.checkDefaultClient": False,
    "mail.rights.version": 999,
    "mail.inappnotifications.enabled": False,
    "mailnews.start_page.enabled": False,
    "mailnews.start_page_override.mstone": "ignore",
    "mailnews.database.global.indexer.enabled": False,
    "offline.autoDetect": False,
    "offline.startup_state": 3,
}


def folder(name):
    return Control(re.compile(f"^{name}"), "tree item")


def message(subject):
    return record(re.compile(f", {subject}"))


class Thunderbird(Application):
    name = bus_name = "Thunderbird"
    landmark = "Local Folders"

    def launch(self):
        self.profile = new_profile(self, **_PREFERENCES)
        subjects = ("Lunch on Friday", "Parking") * self.is_colleague + SUBJECTS
        mail = "".join(
            f"From - Mon Mar  2 09:00:00 2026\nX-Mozilla-Status: 0001\nX-Mozilla-Status2: 00000000\n"
            f"X-Mozilla-Keys: {' ' * 80}\nFrom: shop@example.test\nTo: office@example.test\nSubject: {subject}\n"
            f"Date: {day} Mar 2026 09:00:00 +0000\nMessage-ID: <{day}@example.test>\n\nSee above.\n\n"
            for day, subject in enumerate(subjects, 2)
        )
        for name in ("Inbox", "Receipts", "Trash", *["Projects"] * self.is_colleague):
            self.mail = self.save(f"profile/Mail/Local Folders/{name}", mail * (name == "Inbox")).parent
        process = self.desktop.launch("thunderbird", "--no-remote", "--offline", "--profile", self.profile)
        self.person.do(double_click(Control("Local Folders", "tree item")), click(folder("Inbox")))
        return process

    def other_work(self):
        return [
            *([click(message(subject))] for subject in SUBJECTS),
            *([click(folder(name)), click(folder("Inbox"))] for name in ("Receipts", "Trash")),
            [click("AppMenu"), press("Escape")],
            [click("AppMenu"), click("View"), press("Escape")],
            [right_click(message("Parking")), press("Escape")],
            [click(message("Parking")), press("s")],
            [click("Quick Filter"), click("Quick Filter")],
            [click("Folder pane options"), press("Escape")],
            [click(re.compile("^Calendar")), click(re.compile(r"^Mail \("))],
        ]


@Thunderbird.task("File a sender's mail by a filter", "paper.test", "toner.test", "chairs.test", "lamps.test")
def make_filter(app, sender):
    conditions = Control(role="list box")
    steps = [
        click("AppMenu"),
        click("Tools"),
        click("Message Filters"),
        click("New"),
        fill(Control("Filter name", "entry"), f"Mail from {sender}"),
        choose(Control(role="combo box", inside=conditions), Control("From", "menu item")),
        choose(Control(role="combo box", inside=conditions, nth=1), "ends with"),
        fill(Control(role="entry", inside=conditions), sender),
        click(Control(role="combo box", inside="Perform these actions", nth=1)),
        *menu("Local Folders", "Receipts"),
        click("OK"),
        press("ctrl+w"),
    ]
    rules = app.mail / "msgFilterRules.dat"
    rule = rf'action="Move to folder"\s+actionValue="[^"]*/Receipts"\s+condition="AND \(from,ends with,{sender}\)"'
    return steps, lambda: rules.exists() and re.search(rule, rules.read_text())


@Thunderbird.task("Tag an invoice and file it", *SUBJECTS)
def tag_and_file(app, subject):
    steps = [
        right_click(message(subject)),
        *menu("Tag"),
        click(Control(re.compile("To Do"), "menu item")),
        right_click(message(subject)),
        *menu("Move To", "Local Folders", "Receipts"),
    ]
    filed = rf"X-Mozilla-Keys: \$label4 *\n(.+\n)*Subject: {subject}"
    return steps, lambda: re.search(filed, text := app.read(app.mail / "Receipts")) and text.count("Subject:") == 1


@Thunderbird.task("Add a supplier to the address book", "paper", "toner", "chairs", "lamps")
def add_contact(app, trade):
    steps = [
        click(Control(re.compile("^Address Book"), "button")),
        click(Control(re.compile("(?i)new contact"), "button")),
        fill(Control("Display name", "entry"), f"Shop for {trade}"),
        fill(Control(re.compile("(?i)^email"), "entry"), f"{trade}@example.test"),
        click(Control(re.compile("(?i)^add (a )?note"), "button")),
        write("Pays monthly"),
        click(Control("Save", "button")),
    ]
    # Thunderbird locks its address book, but a saved card is in the database's journal at once.
    lines = (f"FN:Shop for {trade}", f":{trade}@example.test", "NOTE:Pays monthly")
    return steps, lambda: all(line in app.read(app.profile / "abook.sqlite-wal") for line in lines)

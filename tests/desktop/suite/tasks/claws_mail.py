"""Claws Mail (GTK 3), offline, with an account that has no server."""

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import click, fill, glance, menu, tick

TEAMS = ("Accounts", "Sales", "Support", "Orders")
SETTINGS = "Work/claws"
ACCOUNT = "[Account: 1]\naccount_name=Office\nis_default=1\nname=Ada Brook\naddress=ada@example.org\nprotocol=5\n"
FOLDERS = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<folderlist><folder type="mh" name="Mailbox" path="{}"/></folderlist>'
)


class Claws(Application):
    name, bus_name, landmark = "Claws Mail", "claws-mail", "Configuration"

    def launch(self):
        for number, subject in enumerate(("Audit",) * self.is_colleague + ("Invoice", "Lunch", "Order"), 1):
            self.save(f"Work/Mail/inbox/{number}", f"From: ben@example.org\nSubject: {subject}\n\nPlease see to it.\n")
        self.save(f"{SETTINGS}/clawsrc", "[Common]\nconfig_version=4\nwork_offline=1\n")
        self.save(f"{SETTINGS}/accountrc", f"{ACCOUNT}auto_signature=0\nconfig_version=4\n")
        self.save(f"{SETTINGS}/folderlist.xml", FOLDERS.format(self.files / "Mail"))
        return self.desktop.launch("claws-mail", "--offline", "--alternate-config-dir", self.home / SETTINGS)

    def other_work(self):
        return [
            *map(glance, ("File", "Edit", "View", "Message", "Tools", "Configuration")),
            *([*menu("Configuration", name), click("Cancel")] for name in ("Filtering", "Actions")),
        ]


@Claws.task("Sign every message, and send a blind copy to the team", *TEAMS)
def sign_and_copy(app, team):
    signature, address = app.save("Work/signature.txt", "Ada Brook\n"), f"{team.lower()}@example.org"
    steps = [
        *menu("Configuration", "Preferences for current account"),
        click(Control("Compose", "table cell")),
        tick("Automatically insert signature"),
        click(Control("Browse", "button")),
        click(Control("Work", "table cell")),
        click(Control("Open", "button")),
        click(Control(signature.name, "table cell")),
        click(Control("Open", "button")),
        tick("Bcc"),
        fill(Control(role="text", beside="Bcc"), address),
        click("OK"),
    ]
    wanted = {"auto_signature=1", f"signature_path={signature}", "set_autobcc=1", f"auto_bcc={address}"}
    return steps, lambda: wanted <= set(app.read(f"{SETTINGS}/accountrc").splitlines())


@Claws.task("Make a template for a standard reply", *TEAMS)
def make_template(app, team):
    steps = [
        *menu("Configuration", "Templates"),
        fill(Control(role="text", beside="Name"), f"{team} reply"),
        fill(Control(role="text", beside="Subject"), "Your enquiry"),
        fill(Control(role="text", inside=Control(role="split pane"), nth=-1), "We will answer this week."),
        click(Control("Add", "button")),
        click("OK"),
    ]
    wanted = {f"Name: {team} reply", "Subject: Your enquiry", "We will answer this week."}
    templates = app.home / SETTINGS / "templates"
    return steps, lambda: any(wanted <= set(app.read(each).splitlines()) for each in templates.glob("*"))

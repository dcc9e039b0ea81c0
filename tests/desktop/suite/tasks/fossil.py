"""The ticket tracker and user list of Fossil, in Firefox. It is served on this machine and has no remote."""

import re
import sqlite3
import subprocess
from contextlib import closing

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press, tick

FAULTS = ("Export hangs", "Login is slow", "Logo is missing", "Totals are wrong")
PAGE = Control(role="document web")


def link(name):
    return Control(name, "link", inside=PAGE)


class Fossil(Application):
    name = bus_name = "Firefox"
    sites = ("127.0.0.1",)
    landmark = link("Timeline")

    def launch(self):
        self.repository = self.files / "shop.fossil"
        self._run("init", "--admin-user", "ada", "--project-name", "Shop", self.repository)
        self._run("settings", "backoffice-disable", "on", "-R", self.repository)  # It would outlive the desktop.
        for title in ("Mail bounces",) * self.is_colleague + FAULTS:
            fields = ("title", title, "status", "Open", "type", "Code_Defect", "severity", "Minor")
            self._run("ticket", "add", *fields, "--user", "ada", "-R", self.repository)
        server = self.desktop.launch("fossil", "server", "--localhost", "--localauth", "--nojail", self.repository)
        port = self.desktop.wait_until(lambda: re.search(r"TCP port (\d+)", server.log()), "Fossil")[1]
        address = f"http://127.0.0.1:{port}/"
        return self.desktop.launch("firefox-esr", "--no-remote", "--profile", new_profile(self), address)

    def other_work(self):
        home = click(link("Home"))
        return [
            *([click(link(name)), home] for name in ("Timeline", "Files", "ada")),
            *([click(link("Admin")), click(link(name)), home] for name in ("Settings", "Stats", "Skins")),
            [click(link("Site Map")), click(link("Site Map"))],
            [press("F5")],
        ]

    def rows(self, query, *values):
        with closing(sqlite3.connect(self.repository)) as database:
            return database.execute(query, values).fetchall()

    def _run(self, *arguments):
        subprocess.run(["fossil", *arguments], env=self.desktop.env, capture_output=True, check=True)


@Fossil.task("Close a ticket as fixed, with a remark", *FAULTS)
def close_ticket(app, title):
    ((number,),) = app.rows("select substr(tkt_uuid, 1, 10) from ticket where title = ?", title)
    remark = "Mended in the new version"
    steps = [
        click(link("Site Map")),  # A narrow window has no tab for the tickets.
        click(link("Tickets/Bug Reports")),
        click(link("All Tickets")),
        click(record(number, "link")),
        click(link("Edit")),
        choose(Control(role="combo box", beside="Status"), "Closed"),
        choose(Control(role="combo box", beside="Resolution"), "Fixed"),
        fill(Control(role="entry", after=Control(role="combo box", nth=-1), nth=-1), remark),
        click(Control("Preview", "button")),
        click(Control("Submit", "button")),
    ]
    query = "select status, resolution, icomment from ticket join ticketchng using (tkt_id) where title = ?"
    return steps, lambda: ("Closed", "Fixed", remark) in app.rows(query, title)


@Fossil.task("Add a tester who may only work on tickets", "ben", "cleo", "dev", "esme")
def add_tester(app, login):
    steps = [
        click(link("Admin")),
        click(link("Users")),
        click(link("Add")),
        fill(Control(role="entry", beside="Login"), login),
        fill(Control(role="entry", beside=re.compile("^Contact")), f"{login}@example.org"),
        *(
            tick(Control(re.compile(f"^{right}"), "check box"))
            for right in ("Read Ticket", "New Ticket", "Write Ticket")
        ),
        fill(Control(role="password text"), "made up"),
        click(Control("Apply Changes", "button")),
    ]
    query = "select cap, info from user where login = ?"
    return steps, lambda: app.rows(query, login) == [("nrw", f"{login}@example.org")]

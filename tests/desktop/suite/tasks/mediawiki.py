"""MediaWiki in Firefox. PHP serves it on this machine, without mail, pingback or shared pictures."""

import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press, untick

CODE = Path("/usr/share/mediawiki")
PAGES = ("Expenses", "Holidays", "Parking", "Travel")
PAGE = Control(role="document web")
SETTINGS = """
$wgServer = WebRequest::detectServer();
$wgEnableEmail = $wgPingback = $wgUseInstantCommons = false;
$wgCacheDirectory = __DIR__ . '/cache';
$wgGroupPermissions['*'] = array_merge($wgGroupPermissions['user'], $wgGroupPermissions['sysop']);
"""


def link(name, **more):
    return Control(name, "link", inside=PAGE, **more)


class MediaWiki(Application):
    name = bus_name = "Firefox"
    sites = ("127.0.0.1",)
    landmark = link("Special pages")

    def launch(self):
        settings = self.files / "LocalSettings.php"
        self._env = {"MW_CONFIG_FILE": str(settings)}
        self._run(
            "install",
            *("--dbtype=sqlite", f"--dbpath={self.files}", "--dbname=wiki", f"--confpath={self.files}"),
            *("--scriptpath=", "--skins=Vector", "--pass=made up for a test", "Handbook", "Ada"),
        )
        self.save(settings, self.read(settings) + SETTINGS)
        titles = ("Canteen",) * self.is_colleague + PAGES
        pages = [self.save(f"Work/{title}.txt", f"Our rules on {title.lower()}.") for title in titles]
        pages.append(self.save("Work/Main Page.txt", "".join(f"* [[{title}]]\n" for title in titles)))
        self._run("importTextFiles", "--overwrite", "--user=Ada", *pages)
        server = self.desktop.launch(
            "php", "-d", "opcache.enable_cli=1", "-S", "127.0.0.1:0", "-t", CODE, env=self._env
        )
        address = self.desktop.wait_until(lambda: re.search(r"http://127.0.0.1:\d+", server.log()), "PHP")[0]
        return self.desktop.launch("firefox-esr", "--no-remote", "--profile", new_profile(self), address)

    def other_work(self):
        home = click(link("Main page"))
        return [
            *([click(link(name)), home] for name in ("Recent changes", "Special pages", "Page information")),
            *([click(link(name)), home] for name in ("View history", "What links here", "Parking")),
            [press("F5")],
        ]

    def rows(self, query, *values):
        with closing(sqlite3.connect(self.files / "wiki.sqlite")) as database:
            return database.execute(query, values).fetchall()

    def _run(self, script, *arguments):
        command = ["php", CODE / "maintenance" / f"{script}.php", *arguments]
        subprocess.run(command, env=self.desktop.env | self._env, capture_output=True, check=True)


@MediaWiki.task("Move a page to the project's own pages, and leave no redirect", *PAGES)
def move_page(app, title):
    steps = [
        click(record(title, "link")),
        click(Control("More", inside=PAGE)),
        click(link("Move")),
        # A script replaces the plain list, and only its replacement has this name.
        choose(Control("(Main)", "combo box"), "Handbook"),
        fill(Control(re.compile("^Reason"), "entry"), "It is official now"),
        untick("Leave a redirect behind"),
        click(Control("Move page", "button")),
    ]
    return steps, lambda: app.rows("select page_namespace from page where page_title = ?", title) == [(4,)]


@MediaWiki.task("Let only administrators edit a page for a month", *PAGES)
def protect_page(app, title):
    steps = [
        fill(Control(re.compile("^Search"), inside=PAGE, role="entry"), title),
        press("Return"),
        click(Control("More", inside=PAGE)),
        click(link("Protect")),
        choose(Control(role="combo box", inside="Edit"), "Allow only administrators"),
        choose(Control(role="combo box", inside="Edit", nth=1), "1 month"),
        fill(Control(re.compile("^Other/additional"), "entry"), "Under review"),
        click(Control("Confirm", "button")),
    ]
    query = """select pr_level, pr_expiry != 'infinity' from page_restrictions join page on pr_page = page_id
        where pr_type = 'edit' and page_title = ?"""
    return steps, lambda: app.rows(query, title) == [("sysop", 1)]

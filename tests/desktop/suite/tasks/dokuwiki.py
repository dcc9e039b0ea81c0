"""DokuWiki in Firefox. PHP serves it on this machine, with its settings and pages in the home folder."""

import gzip
import hashlib
import os
import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press, tick

TEAMS = ("finance", "legal", "sales", "support")
PAGES = ("holidays", "parking", "printers", "travel")
PAGE = Control(role="document web")
_FOLDERS = ("attic", "cache", "index", "locks", "log", "media", "media_attic", "media_meta", "meta", "pages", "tmp")
_SETTINGS = """<?php
$conf['title'] = 'Office wiki';
$conf['savedir'] = '{data}';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['license'] = '';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
$conf['jquerycdn'] = 0;
"""
_PLUGINS = "<?php $plugins['popularity'] = $plugins['extension'] = $plugins['testing'] = 0;"
_FIRST_WRITTEN = 1_700_000_000


class DokuWiki(Application):
    name = bus_name = "Firefox"
    sites = ("127.0.0.1",)
    landmark = Control("Admin", "link")

    def launch(self):
        self.data = self.files / "data"
        for folder in _FOLDERS:
            (self.data / folder).mkdir(parents=True)
        links = "".join(f"  * [[{page}]]\n" for page in ("canteen",) * self.is_colleague + PAGES)
        self.save(self.data / "pages/start.txt", f"====== Handbook ======\n{links}")
        for team in ("design",) * self.is_colleague + TEAMS:
            self.save(self.data / f"pages/{team}/notes.txt", "Notes of the team.")
        for page in PAGES:
            self._write_history(page, {"created": "Ask the office.", "tidied": "Ask the front desk.", "oops": "asdf"})
        self.save("Work/conf/local.php", _SETTINGS.format(data=self.data))
        self.save("Work/conf/plugins.local.php", _PLUGINS)
        self.save(
            "Work/conf/users.auth.php", f"ada:{hashlib.md5(b'test').hexdigest()}:Ada:ada@example.org:admin,user\n"
        )
        self.rules = self.save("Work/conf/acl.auth.php", "*\t@ALL\t1\n")
        prelude = self.save("Work/prelude.php", f"<?php define('DOKU_CONF', '{self.files}/conf/');")
        server = self.desktop.launch(
            "php", "-d", f"auto_prepend_file={prelude}", "-S", "127.0.0.1:0", "-t", "/usr/share/dokuwiki"
        )
        address = self.desktop.wait_until(lambda: re.search(r"\((http://\S+)\) started", server.log()), "PHP")[1]
        signed_in = f"{address}/doku.php?id=start&u=ada&p=test"
        return self.desktop.launch("firefox-esr", "--no-remote", "--profile", new_profile(self), signed_in)

    def other_work(self):
        home = click(Control(re.compile("Office wiki"), "link", inside=PAGE))
        return [
            *([click(Control(name, "link")), home] for name in ("Sitemap", "Recent Changes", "Media Manager", *PAGES)),
            [click(Control("Admin", "link")), click(Control("User Manager", "link")), home],
            [click(Control(re.compile("^Edit this page"), "link")), click(Control("Cancel", "button"))],
            [fill(Control(role="entry", inside=PAGE), "desk"), press("Return"), home],
        ]

    def _write_history(self, page, versions):
        changes = ""
        for day, (summary, text) in enumerate(versions.items()):
            at = _FIRST_WRITTEN + day * 86_400
            os.utime(self.save(self.data / f"pages/{page}.txt", text), (at, at))
            (self.data / f"attic/{page}.{at}.txt.gz").write_bytes(gzip.compress(text.encode()))
            changes += f"{at}\t127.0.0.1\t{'E' if day else 'C'}\t{page}\tada\t{summary}\t\t0\n"
        self.save(self.data / f"meta/{page}.changes", changes)


@DokuWiki.task("Let only its own team into a part of the wiki", *TEAMS)
def restrict_namespace(app, team):
    who = Control(role="combo box", inside=PAGE)
    rule = Control(role="alert")
    steps = [
        click(Control("Admin", "link")),
        click(Control("Access Control List Management", "link")),
        click(record(team, "link")),
        choose(who, "Group"),
        fill(Control(role="entry", after=Control(role="tree")), team),
        click(Control("Select", "button")),
        tick(Control(re.compile("Upload"), "radio button", inside=rule)),
        click(Control("Save", "button")),
        choose(who, "@ALL"),
        tick(Control(re.compile("None"), "radio button", inside=rule)),
        click(Control("Save", "button")),
    ]
    return steps, lambda: all(f"{team}:*\t{line}\n" in app.read(app.rules) for line in (f"@{team}\t8", "@ALL\t0"))


@DokuWiki.task("Bring back the version of a page before it was spoilt", *PAGES)
def restore_page(app, page):
    steps = [
        click(record(page, "link")),
        click(Control(re.compile("^Old revisions"), "link")),
        tick(Control(role="check box", inside=PAGE)),
        tick(Control(role="check box", inside=PAGE, nth=1)),
        click(re.compile("^Show differences between")),
        click(Control(re.compile(rf"^{page} \[2023"), "link")),
        click(Control(re.compile("^Edit this page"), "link")),
        fill(Control(re.compile("^Edit summary"), "entry"), "Undo the damage"),
        click(Control("Save", "button")),
    ]
    return (
        steps,
        lambda: (
            app.read(app.data / f"pages/{page}.txt") == "Ask the front desk."
            and "Undo the damage" in app.read(app.data / f"meta/{page}.changes")
        ),
    )

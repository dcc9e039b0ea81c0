"""Chromium's own settings. It can resolve no name, and has no updates, metrics or account."""

import json
import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import click, fill, press, tick

_OPTIONS = (
    "--no-sandbox",
    "--test-type",
    "--no-first-run",
    "--no-default-browser-check",
    "--force-renderer-accessibility",
    "--password-store=basic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-breakpad",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
MAIN_MENU = Control("Chromium", "button")
OPEN_SETTINGS = (click(MAIN_MENU), click(Control("Settings", "menu item")))


class Chromium(Application):
    name = bus_name = "Chromium"
    landmark = "Reload"

    def launch(self):
        self.profile = self.home / ".config/chromium"
        options = (*_OPTIONS, f"--user-data-dir={self.profile}")
        page = self.save("Work/notice.html", "<title>Notice</title><p>The office is closed on Friday.")
        return self.desktop.launch("env", "ACCESSIBILITY_ENABLED=1", "chromium", *options, page)

    def other_work(self):
        return [
            [click(MAIN_MENU), press("Escape")],
            [click("Reload")],
            *([press(keys), press("ctrl+w")] for keys in ("ctrl+t", "ctrl+h", "ctrl+j")),
            [press("ctrl+f"), press("Escape")],
            *([*OPEN_SETTINGS, click(page), press("ctrl+w")] for page in ("Appearance", "Downloads", "Languages")),
        ]

    def setting(self, path):
        found = json.loads(self.read(self.profile / "Default/Preferences") or "{}")
        for key in path.split("."):
            found = found.get(key, {})
        return found


@Chromium.task("Open the intranet at the start, and show a home button", "news", "desk", "team", "start")
def start_page(app, page):
    address = f"http://intranet.test/{page}"
    steps = [
        *OPEN_SETTINGS,
        click("On startup"),
        tick(re.compile("^Open a specific page")),
        click("Add a new page"),
        fill("Site URL", address),
        click(Control("Add", "button")),
        click("Appearance"),
        tick(Control(re.compile("(?i)^Show home button"), "button")),
    ]
    return steps, lambda: app.setting("session.startup_urls") == [address] and app.setting("browser.show_home_button")


@Chromium.task("Allow one site's pop-ups", "payroll.test", "bank.test", "tax.test", "travel.test")
def allow_popups(app, site):
    steps = [
        *OPEN_SETTINGS,
        click("Privacy and security"),
        click(re.compile("^Site settings")),
        click(re.compile("^Pop-ups and redirects")),
        click(Control(re.compile("^Add"), "button", nth=-1)),
        fill(Control("Site", "entry"), site),
        click(Control("Add", "button", inside=Control(role="dialog"))),
    ]
    exceptions = "profile.content_settings.exceptions.popups"
    return steps, lambda: app.setting(exceptions).get(f"{site},*", {}).get("setting") == 1

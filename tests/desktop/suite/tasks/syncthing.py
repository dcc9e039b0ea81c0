"""Syncthing's web interface, a single-page application, in Firefox. It is served on this machine and has no peers."""

import os
import re
from xml.etree import ElementTree

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press, tick

FOLDERS = ("Contracts", "Photos", "Reports", "Scans")
PAGE = Control(role="document web")
_SWITCHED_OFF = ("globalAnnounce", "localAnnounce", "relays", "nat", "crashReporting")
_CONFIGURATION = """<configuration version="36">{folders}
<gui enabled="true" tls="false"><address>127.0.0.1:0</address></gui>
<options><listenAddress>tcp://127.0.0.1:0</listenAddress>{switches}<startBrowser>false</startBrowser>
<urAccepted>-1</urAccepted><autoUpgradeIntervalH>0</autoUpgradeIntervalH><stunKeepaliveStartS>0</stunKeepaliveStartS>
</options></configuration>"""


def heading(folder):
    return record(re.compile(f"Unshared {folder}$"), "button")


def back_to_the_list(app):
    return [press("F5")]


class Syncthing(Application):
    name = bus_name = "Firefox"
    sites = ("127.0.0.1",)
    landmark = heading("Contracts")

    def launch(self):
        folders = "".join(
            f'<folder id="{name.lower()}" label="{name}" path="{self.files / name}" rescanIntervalS="3600"/>'
            for name in FOLDERS + ("Accounts",) * self.is_colleague
        )
        switches = "".join(f"<{name}Enabled>false</{name}Enabled>" for name in _SWITCHED_OFF)
        self.settings = self.save(
            "Work/syncthing/config.xml", _CONFIGURATION.format(folders=folders, switches=switches)
        )
        options = ("--no-browser", "--no-restart", "--no-upgrade", "--no-default-folder")
        server = self.desktop.launch("syncthing", "serve", *options, f"--home={self.settings.parent}")
        address = self.desktop.wait_until(lambda: re.search(r"API listening on (\S+)\n", server.log()), "Syncthing")[1]
        return self.desktop.launch("firefox-esr", "--no-remote", "--profile", new_profile(self), f"http://{address}/")

    def start(self):
        super().start()
        if os.geteuid() == 0:  # Its warning of that comes late after each load, and pushes the page down.
            self.person.do(click(Control("OK", "button", inside=PAGE)))
        return self

    def other_work(self):
        close = click(Control("Close", "button", inside=PAGE))
        return [
            *([click(heading(name)), click(heading(name))] for name in FOLDERS),
            [click(heading("Scans")), click("Rescan"), click(heading("Scans"))],
            [click("Rescan All")],
            [click("Recent Changes"), close],
            [click("Actions"), click("About"), close],
            [click("Actions"), click("Show ID"), close],
            [click("English"), press("Escape")],
            [click("Add Remote Device"), close],
        ]

    def has_setting(self, path):
        return ElementTree.parse(self.settings).find(path) is not None


@Syncthing.task("Keep old versions of a folder's files", *FOLDERS, back=back_to_the_list)
def keep_versions(app, folder):
    steps = [
        click(heading(folder)),
        click("Edit"),
        click(Control("File Versioning", "link")),
        choose(Control(role="combo box", inside=Control(role="form")), "Simple File Versioning"),
        fill("Keep Versions", "12"),
        click("Save"),
    ]
    path = f"folder[@label='{folder}']/versioning[@type='simple']/param[@key='keep'][@val='12']"
    return steps, lambda: app.has_setting(path)


@Syncthing.task("Make a folder send only", *FOLDERS, back=back_to_the_list)
def send_only(app, folder):
    steps = [
        click(heading(folder)),
        click("Edit"),
        click(Control("Advanced", "link")),
        tick("Watch for Changes"),
        choose(Control(role="combo box", after="Folder Type"), "Send Only"),
        tick("Ignore Permissions"),
        click("Save"),
    ]
    path = f"folder[@label='{folder}'][@type='sendonly'][@fsWatcherEnabled='true'][@ignorePerms='true']"
    return steps, lambda: app.has_setting(path)


@Syncthing.task("Limit the speed", "200", "300", "400", "500", back=back_to_the_list)
def limit_speed(app, limit):
    steps = [
        click("Actions"),
        click("Settings"),
        click("Connections"),
        fill("Incoming Rate Limit (KiB/s)", f"{limit}0"),
        fill("Outgoing Rate Limit (KiB/s)", limit),
        click("Save"),
    ]
    return steps, lambda: app.has_setting(f"options[maxRecvKbps='{limit}0'][maxSendKbps='{limit}']")

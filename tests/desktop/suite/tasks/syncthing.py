"""Syncthing's web interface, a single-page application, in Firefox. It is served on this machine and has no peers."""

import re
from xml.etree import ElementTree

from tests.desktop.suite.application import Application
from tests.desktop.suite.mozilla import new_profile
from tests.desktop.suite.sight import Control

FOLDERS = ("Contracts", "Photos", "Reports", "Scans")
_SWITCHED_OFF = ("globalAnnounce", "localAnnounce", "relays", "nat", "crashReporting")
_CONFIGURATION = """<configuration version="36">{folders}
<gui enabled="true" tls="false"><address>127.0.0.1:0</address></gui>
<options><listenAddress>tcp://127.0.0.1:0</listenAddress>{switches}<startBrowser>false</startBrowser>
<urAccepted>-1</urAccepted><autoUpgradeIntervalH>0</autoUpgradeIntervalH><stunKeepaliveStartS>0</stunKeepaliveStartS>
</options></configuration>"""


class Syncthing(Application):
    name = bus_name = "Firefox"
    sites = ("127.0.0.1",)
    landmark = Control(re.compile("Contracts"), "button")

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

    def setting(self, path):
        return ElementTree.parse(self.settings).find(path)

"""KeePassXC, a password manager in Qt, which saves its safe after every change."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.safe import PASSWORD, Safe
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import (
    click,
    double_click,
    drag,
    fill,
    glance,
    menu,
    press,
    right_click,
    tick,
    write,
)

SERVICES = ("Booking", "Mailing", "Payroll", "Webshop")
_SETTINGS = """[General]
ConfigVersion=2
SingleInstance=false
UpdateCheckMessageShown=true
[GUI]
CheckForUpdates=false
[Security]
IconDownloadFallback=false
LockDatabaseScreenLock=false
"""


def menu_entry(opener, across, down, width):
    """Some pop-up menus are not in the accessible tree. An entry lies so far from the middle of what opened them."""

    def entry(place):
        x, y = place.middle
        return place._replace(x=x + across, y=y + down - 11, width=width, height=23)

    return Control(opener, part=entry)


class KeePassXC(Application):
    name = bus_name = "KeePassXC"
    landmark = "Services"

    def launch(self):
        self.safe = Safe(self, {"Services": ("Adverts",) * self.is_colleague + SERVICES, "Shared": (), "Banks": ()})
        self.save(".config/keepassxc/keepassxc.ini", _SETTINGS)
        process = self.desktop.launch("keepassxc", self.safe.path)
        self.person.do(fill("Password field", PASSWORD), press("Return"))
        return process

    def other_work(self):
        return [
            *map(glance, ("Database", "Entries", "Groups", "Tools", "View")),
            *([click(group), click("Office")] for group in ("Services", "Shared", "Banks")),
            [click("Password Generator"), click(Control("Close", "button"))],
            [*menu("Tools", "Settings"), click("Cancel")],
            [press("ctrl+f"), write("pay"), press("Escape")],
        ]


@KeePassXC.task("Note a login's customer number, and let it expire in a year", *SERVICES)
def set_expiry(app, title):
    steps = [
        click("Services"),
        double_click(record(title)),
        tick("Toggle expiration"),
        click("Expiration presets"),
        click(menu_entry("Expiration presets", across=-45, down=266, width=80)),
        click("Advanced"),
        click("Add a new attribute"),
        write("Customer number"),
        press("Return"),
        fill("Attribute value", "40771"),
        click("OK"),
    ]

    def is_saved():
        fields = app.safe.fields("Services", title)
        years = int(fields["ExpiryTime"][:4]) - int(fields["LastModificationTime"][:4])
        return (fields["Expires"], years, fields.get("Customer number")) == ("True", 1, "40771")

    return steps, is_saved


@KeePassXC.task("Put a copy of a login in a new group for the temps", *SERVICES)
def share_copy(app, title):
    steps = [
        right_click("Shared"),
        *menu("New Group"),
        fill("Name field", "Temps"),
        click("OK"),
        click("Services"),
        right_click(record(title)),
        click(menu_entry(title, across=0, down=194, width=256)),
        tick(re.compile("^Replace username and password")),
        click("OK"),
        drag(record(f"{title} - Clone"), "Temps"),
    ]
    return steps, lambda: "{REF:" in app.safe.fields("Temps", f"{title} - Clone").get("Password", "")

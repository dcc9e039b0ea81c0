"""GNOME's Contacts, which uses GTK 4. Evolution's data server keeps its local address book as vCards in SQLite."""

import re
import sqlite3
from contextlib import closing

from jeepney import DBusAddress, message_bus, new_method_call
from jeepney.io.blocking import Proxy, open_dbus_connection

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control, record
from tests.desktop.suite.steps import choose, click, fill, press

PEOPLE = ("Ada Brook", "Ben Carver", "Cleo Dunn", "Dev Ellis")
SERVER = "org.gnome.evolution.dataserver.AddressBook"
BOOK = ".local/share/evolution/addressbook/system/contacts.db"
NEW, EDIT = Control("GtkImage", "button", nth=-2), Control("GtkImage", "button", nth=1)
"""The buttons in the title bar have pictures and no names."""
# The bus would start the servers too, but they would then outlive the files that they read.
START = """
/usr/libexec/evolution-source-registry & gdbus wait --session org.gnome.evolution.dataserver.Sources5
/usr/libexec/evolution-addressbook-factory -r & gdbus wait --session org.gnome.evolution.dataserver.AddressBook10
gnome-contacts
"""


class Contacts(Application):
    name, bus_name, landmark = "Contacts", "gnome-contacts", "Ben Carver"

    def launch(self):
        cards = [
            f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nN:{';'.join(reversed(name.split()))};;;\n"
            f"EMAIL;TYPE=WORK:{name.split()[0].lower()}@example.org\nTEL;TYPE=WORK,VOICE:555 010{index}\nEND:VCARD"
            for index, name in enumerate(("Abel Ames",) * self.is_colleague + PEOPLE)
        ]
        self.save(".config/glib-2.0/settings/keyfile", "[org/gnome/Contacts]\ndid-initial-setup=true\n")
        process = self.desktop.launch("sh", "-c", START, env={"GSETTINGS_BACKEND": "keyfile"})
        self._add(cards)
        return process

    def other_work(self):
        return [
            *([click(name)] for name in PEOPLE),
            [click(Control("GtkMenuButton", "button")), press("Escape")],
            [fill(Control(role="search box"), "Cleo"), press("ctrl+a"), press("BackSpace")],
        ]

    def card(self, name):
        with closing(sqlite3.connect(self.home / BOOK)) as database:
            cards = [card for (card,) in database.execute("select vcard from folder_id")]
        return next((card for card in cards if f"FN:{name}" in card), "")

    def _add(self, cards):
        with open_dbus_connection(self.desktop.env["DBUS_SESSION_BUS_ADDRESS"]) as bus:
            self.desktop.wait_until(lambda: Proxy(message_bus, bus).NameHasOwner(f"{SERVER}10")[0], "the address book")
            factory = DBusAddress(f"/{SERVER.replace('.', '/')}Factory", f"{SERVER}10", f"{SERVER}Factory")
            opened = bus.send_and_get_reply(new_method_call(factory, "OpenAddressBook", "s", ("system-address-book",)))
            book = DBusAddress(*opened.body, SERVER)
            bus.send_and_get_reply(new_method_call(book, "Open"))
            bus.send_and_get_reply(new_method_call(book, "CreateContacts", "asu", (cards, 0)))


@Contacts.task(
    "Add a supplier with a work address and a mobile number", "Fay Gill", "Gus Hart", "Ida Jones", "Kit Lowe"
)
def add_supplier(app, name):
    address = f"{name.split()[0].lower()}@example.org"
    steps = [
        click(NEW),
        fill(Control("GtkEntry", "text box"), name),
        fill(Control("Add email", "text box"), address),
        choose(Control("Label", "combo box"), Control("Work", inside=re.compile("Popover"))),
        fill(Control("Add phone number", "text box"), "555 0199"),
        click(Control("_Add Add", "button")),
    ]
    return steps, lambda: re.search(f"EMAIL.*WORK.*:{address}", card := app.card(name)) and "555 0199" in card


@Contacts.task("Note somebody's new firm and job", *PEOPLE)
def change_job(app, name):
    steps = [
        click(record(name)),
        click(EDIT),
        click(Control("Show More", "button")),
        fill(Control("Organisation", "text box"), "Birch Ltd"),
        fill(Control("Role", "text box"), "Buyer"),
        click(Control("Done Done", "button")),
    ]
    return steps, lambda: all(part in app.card(name) for part in ("ORG:Birch Ltd", ":Buyer"))

"""A KeePass safe of made-up logins, written and read by KeePassXC's command."""

import subprocess
from base64 import b64encode
from uuid import uuid4
from xml.etree import ElementTree

PASSWORD = "test"


class Safe:
    def __init__(self, app, groups):
        """`groups` gives the titles of each group's entries."""
        self._env, self.path = app.desktop.env, app.files / "office.kdbx"
        inner = "".join(_group(name, "".join(map(_entry, titles))) for name, titles in groups.items())
        source = app.save("Work/office.xml", f"<KeePassFile><Root>{_group('Office', inner)}</Root></KeePassFile>")
        self._run("import", "--set-password", "--decryption-time", "100", source)
        source.unlink()

    def fields(self, group, title):
        """What was saved of an entry, its times included; empty if the group does not hold it."""
        for entry in ElementTree.fromstring(self._run("export")).iterfind(f".//Group[Name='{group}']/Entry"):
            fields = {each.findtext("Key"): each.findtext("Value") for each in entry.iterfind("String")}
            if fields.get("Title") == title:
                return fields | {each.tag: each.text for each in entry.iterfind("Times/*")}
        return {}

    def _run(self, *arguments):
        command, typed = ["keepassxc-cli", *arguments, self.path], f"{PASSWORD}\n" * 2
        return subprocess.run(command, input=typed, env=self._env, capture_output=True, text=True, check=True).stdout


def _identifier():
    return f"<UUID>{b64encode(uuid4().bytes).decode()}</UUID>"


def _group(name, content):
    return f"<Group>{_identifier()}<Name>{name}</Name><IconID>48</IconID>{content}</Group>"


def _entry(title):
    fields = {"Title": title, "UserName": "office", "Password": "made up", "URL": "", "Notes": ""}
    strings = "".join(f"<String><Key>{key}</Key><Value>{value}</Value></String>" for key, value in fields.items())
    return f"<Entry>{_identifier()}{strings}</Entry>"

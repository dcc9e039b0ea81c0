"""GNOME Text Editor (GTK 4)."""

import re

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import click, fill, press, tick, untick, write

SETTINGS = ".config/glib-2.0/settings/keyfile"
TEXT = "Plum and plum\nPear and pear\nFig and fig\nLime and lime\n"


class TextEditor(Application):
    name, bus_name = "Text Editor", "gnome-text-editor"
    landmark = "Open"

    def launch(self):
        self.text = TEXT + "Date and date\n" * self.is_colleague
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", self.text)
        self.save(SETTINGS, "[org/gnome/TextEditor]\n" + "highlight-current-line=true\n" * self.is_colleague)
        environment = {"GSETTINGS_BACKEND": "keyfile"}
        return self.desktop.launch("gnome-text-editor", "--standalone", self.document, env=environment)

    def has_settings(self, *lines):
        return set(lines) <= set(self.read(SETTINGS).splitlines())

    def other_work(self):
        return [
            *([click(name), press("Escape")] for name in ("Menu", "View")),
            *([press(key)] for key in ("ctrl+c", "ctrl+s", "ctrl+End", "ctrl+Home", "ctrl+a")),
            [click("EditorSourceView"), write("more words "), press("ctrl+z")],
            [click("Menu"), click("Zoom in"), click("Zoom out"), press("Escape")],
            [click("View"), click("Text Wrapping")],
            [click("View"), click("Line Numbers")],
            [click("Menu"), click("Document Properties"), press("Escape")],
            [click("New tab (Ctrl+T)"), press("ctrl+w")],
        ]


@TextEditor.task("Start without old documents, and mark the current line", *range(4))
def set_preferences(app, _):
    steps = [
        click("Menu"),
        click("Preferences"),
        tick(Control("Highlight Current Line", "switch")),
        tick(Control("Display Overview Map", "switch")),
        untick(Control(role="switch", inside=Control("Restore Session", "list item"))),
        click(Control("Close", inside=Control("Preferences", "window"))),
    ]
    return steps, lambda: app.has_settings("highlight-current-line=true", "show-map=true", "restore-session=false")


@TextEditor.task("Indent by four spaces", *range(4))
def indent_with_spaces(app, _):
    steps = [
        click("View"),
        click("Spaces"),
        click("View"),
        click("Spaces Per Tab"),
        click(Control("4", "menu item")),
        click("EditorSourceView"),
        press("Home"),
        press("Tab"),
        press("ctrl+s"),
    ]
    return steps, lambda: re.search(r"\n {4}\w.*\n$", app.read(app.document))


@TextEditor.task("Replace a word everywhere", "plum", "pear", "fig", "lime")
def replace_word(app, word):
    steps = [
        click("Menu"),
        click("Find/Replace"),
        fill("EditorSearchEntry", word),
        click(Control("GtkImage", "button", after="EditorSearchEntry", nth=2)),
        fill(Control(role="text box", after="EditorSearchEntry"), "quince"),
        click(Control(re.compile("Replace All"), "button")),
        click("Menu"),
        click(Control("Save", "menu item")),
    ]
    return steps, lambda: app.read(app.document) == re.sub(f"(?i){word}", "quince", app.text)

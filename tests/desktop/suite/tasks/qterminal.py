"""QTerminal, LXQt's terminal (Qt 5)."""

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import choose, click, fill, glance, menu, tick

SETTINGS = ".config/qterminal.org/qterminal.ini"


class QTerminal(Application):
    name = bus_name = "QTerminal"
    landmark = "Actions"

    def launch(self):
        return self.desktop.launch("qterminal", "--workdir", self.files, "-e", "cat")

    def other_work(self):
        return [*map(glance, ("File", "Actions", "Edit", "View"))]

    def has(self, *settings):
        return set(settings) <= set(self.read(SETTINGS).splitlines())


@QTerminal.task("Keep more lines, and open new tabs in the same folder", "5000", "8000", "20000", "9000")
def keep_history(app, lines):
    steps = [
        *menu("File", "Preferences"),
        click("Behavior"),
        fill(Control(role="spin box", beside="History size (in lines)"), lines),
        tick("Open new terminals in current working directory"),
        click("OK"),
    ]
    return steps, lambda: app.has(f"HistoryLimitedTo={lines}", "UseCWD=true")


@QTerminal.task("Use black on white, with the scroll bar on the left and no lone tab", *range(4))
def change_colours(app, _):
    steps = [
        *menu("File", "Preferences"),
        choose(Control(role="combo box", beside="Color scheme"), "BlackOnWhite"),
        choose(Control(role="combo box", beside="Scrollbar position"), "Left"),
        tick("Hide tab bar with only one tab"),
        click("OK"),
    ]
    return steps, lambda: app.has("colorScheme=BlackOnWhite", "ScrollbarPosition=1", "HideTabBarWithOneTab=true")

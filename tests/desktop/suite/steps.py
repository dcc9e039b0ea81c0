"""The words in which tasks are written. A control is a name, a pattern or a `Control`."""

from dataclasses import dataclass

from tests.desktop.suite.sight import Control, control

CLOSE = Control("Close", "button", nth=-1)
"""A dialog's own. Under Wayland its title bar has one too."""
_KEYS = {"enter": "Return", "esc": "Escape", "del": "Delete", "space": "space", "pageup": "Prior", "pagedown": "Next"}


@dataclass(frozen=True)
class Step:
    gesture: str
    target: Control | None = None
    second: Control | None = None
    """Where a drag ends, or the entry that is chosen from a drop-down list."""
    text: str = ""
    """What is typed, the keys that are pressed, or the key that is held during a click."""
    state: bool | None = None

    def __str__(self):
        gesture = {None: self.gesture, True: "tick", False: "untick"}[self.state]
        return " ".join(str(part) for part in (gesture, self.target, self.second, self.text) if part)


def click(target, holding=""):
    return Step("click", control(target), text=holding)


def right_click(target):
    return Step("right-click", control(target))


def double_click(target):
    return Step("double-click", control(target))


def drag(source, destination):
    return Step("drag", control(source), control(destination))


def tick(box, by=None):
    """A check box, switch or radio button; left alone if it is on. `by` is what to click, such as its label."""
    return Step("click", control(box), by and control(by), state=True)


def untick(box, by=None):
    return Step("click", control(box), by and control(by), state=False)


def choose(drop_down, entry):
    return Step("choose", control(drop_down), control(entry))


def fill(field, text):
    """Click in a field and type, over what it holds."""
    return Step("fill", control(field), text=text)


def write(text):
    """Type where the caret is."""
    return Step("write", text=text)


def press(*keys, picking=None):
    """Such as "ctrl+a", or "Down", "Down", "Return" for one choice in a menu. A ring may mark the control picked."""
    return Step("press", picking and control(picking), text=" ".join(keys))


def key_name(keys):
    """From "Ctrl+Enter", as people write it, to "ctrl+Return", as the desktop takes it."""
    *held, key = keys.lower().split("+")
    return "+".join([*held, _KEYS.get(key, key.capitalize() if len(key) > 1 else key)])


def glance(*names):
    """Open a menu and leave it again, for an application's other work."""
    return [*menu(*names), press(*["Escape"] * len(names))]


def menu(*names):
    """One step for each name: `*menu("File", "Save As")`."""
    return [click(Control(name, "menu")) for name in names]

"""An action: what a person did, reduced to an identity that outlives window positions and document names."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

ANY_NAME = "*"
ON, OFF = "on", "off"
"""The values of a check box, a switch or a toggle."""
EXPANDED, COLLAPSED = "expanded", "collapsed"
"""The values of a ROW in a tree, whose arrow was clicked. A ROW with a box of its own may also be ON or OFF."""
_PATH_SEPARATOR = " > "
_SET, _EQUALS, _ONTO = "set", " = ", " → "


class Role(StrEnum):
    """Platform-neutral kinds of action. The values are part of every stored identity."""

    MENU = "menu"
    MENU_ITEM = "menu item"
    BUTTON = "button"
    CHECK_BOX = "check box"
    OPTION = "option"
    CHOICE = "choice"
    FIELD = "field"
    SLIDER = "slider"
    TAB = "tab"
    LINK = "link"
    ROW = "row"
    CELL = "cell"
    LIST = "list"
    """The blank part of a list, or a list that does not tell its rows."""
    DOCUMENT = "document"
    SHORTCUT = "shortcut"
    TYPING = "typing in"
    SCROLL = "scroll in"
    WINDOW = "window"
    UNKNOWN = "unknown"


class Gesture(StrEnum):
    """How the pointer was used. The values are part of stored identities."""

    CLICK = ""
    """Also the key that does the same, and whatever needs no pointer."""
    RIGHT_CLICK = "right-click"
    MIDDLE_CLICK = "middle-click"
    DOUBLE_CLICK = "double-click"
    CTRL_CLICK = "ctrl-click"
    """With Command on macOS."""
    SHIFT_CLICK = "shift-click"
    ALT_CLICK = "alt-click"
    DRAG = "drag"


GETTING_ABOUT = frozenset({Role.MENU, Role.SCROLL, Role.WINDOW, Role.DOCUMENT})
_LONGEST_ROLE_FIRST = sorted(Role, key=len, reverse=True)


@dataclass(frozen=True, slots=True)
class Action:
    app: str
    """The application's everyday name ("Writer") or, inside a page, the site ("example.org")."""
    role: Role
    name: str = ""
    path: tuple[str, ...] = ()
    """The menus, dialog or list that hold the control, outermost first."""
    is_content: bool = field(default=False, compare=False)
    """Whether the name, path or value may be the person's content instead of the application's own command."""
    gesture: Gesture = Gesture.CLICK
    value: str = ""
    """What the control is set to: ON or OFF, or the entry chosen in a CHOICE or among OPTIONs.

    With an entry, `name` is that of the drop-down, list box or group of options, and may be empty.
    """
    onto: "Action | None" = None
    """Where a drag ends, as the click that would be made there. None if that place has no name."""

    @property
    def canonical(self) -> str:
        """The identity, in one of four forms.

        Writer: menu item File > Export as PDF
        Files: right-click row list > Notes
        Mail: set check box Options > Wrap lines = on
        Calc: drag row Layout > Fields > Region → Calc: row Layout > Rows > *
        """
        place = _PATH_SEPARATOR.join(part.replace(">", "›") for part in (*self.path, self.name))
        control = f"{self.role} {place}".rstrip()
        if self.gesture is Gesture.DRAG:
            control = control.replace("→", "⇢") + (f"{_ONTO}{self.onto.canonical}" if self.onto else "")
        elif self.value:
            control = f"{_SET} {control.replace('=', '═')}{_EQUALS}{self.value}"
        return f"{self.app.replace(': ', ' ')}: {f'{self.gesture} {control}'.lstrip()}"

    @property
    def control(self) -> "Action":
        """A plain click on the same control. A wrong choice has the right one's `control` and another value."""
        return replace(self, gesture=Gesture.CLICK, value="", onto=None)

    @property
    def family(self) -> "Action | None":
        """Any control of this kind in this place ("any row of this list"), or any entry of this choice.

        Only content has a family.
        """
        if not self.is_content:
            return None
        is_entry = bool(self.value) and self.role in (Role.CHOICE, Role.OPTION)
        family = replace(self, value=ANY_NAME) if is_entry else replace(self, name=ANY_NAME)
        return None if family == self else family

    @classmethod
    def parse(cls, canonical: str) -> "Action | None":
        """The action with this identity, or None for a name from elsewhere, such as an imported log."""
        app, _, rest = canonical.partition(": ")
        gesture = next((each for each in Gesture if each and rest.startswith(f"{each} ")), Gesture.CLICK)
        rest, value, onto = rest.removeprefix(f"{gesture} " if gesture else ""), "", ""
        if gesture is Gesture.DRAG:
            rest, _, onto = rest.partition(_ONTO)
        elif rest.startswith(f"{_SET} ") and _EQUALS in rest:
            rest, _, value = rest.removeprefix(f"{_SET} ").partition(_EQUALS)
        for role in _LONGEST_ROLE_FIRST:
            if rest == role or rest.startswith(f"{role} "):
                *path, name = f"{rest[len(role) + 1 :]} ".split(_PATH_SEPARATOR)
                return cls(
                    app, role, name.rstrip(), tuple(path), False, gesture, value, cls.parse(onto) if onto else None
                )
        return None

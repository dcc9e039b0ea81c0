"""What is kept of a taught control besides its action, so that it is found again and its twins are not."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any


class Layer(StrEnum):
    """Where a control is."""

    MAIN = "main"
    MENU = "menu"
    DIALOG = "dialog"
    """A window of its own."""
    INLINE_DIALOG = "inline dialog"
    """Drawn within the main window or the page."""


@dataclass(frozen=True, slots=True)
class Clues:
    """Gathered only while teaching, so any of it may be content. An empty or zero clue says nothing."""

    label: str = ""
    """Its whole label, where the action's name leaves out a count or a date."""
    caption: str = ""
    """The legend, group title or heading above the control: "Send a summary?"."""
    row: str = ""
    """The first text of its row or line, where the control is not that row itself."""
    column: str = ""
    """The heading of its table's column."""
    holder: str = ""
    """What a person would call the list that holds it, if anything on screen says so."""
    identifier: str = ""
    """The programmer's name for it."""
    holder_identifier: str = ""
    position: int = 0
    """Which one it is of the controls with the same action, in the application's order, from 1."""
    twins: int = 0
    """How many controls had that action, itself included. A position counts only among as many."""
    holder_position: int = 0
    holder_twins: int = 0
    """The same for its list, among the lists that "any row" could mean."""
    offset: int = 0
    """Of the arrow or box that a row was clicked on: from the row's left edge, in hundredths of its height."""
    layer: str = ""
    """A value of Layer."""
    is_text: bool = False
    """It is plain text that was clicked, and has no role."""
    is_cell: bool = False
    """It is a check box that its table gives as a cell."""
    is_secret: bool = False
    """It is a field for a password, whose keys are never heard: the click in it stands for the typing."""
    shortcut: str = ""
    """The keys that do the same, named as in a SHORTCUT action: "Ctrl+A"."""
    is_record: bool = False
    """It is one of the person's files, messages or table rows, not an entry that the application offers."""
    is_findable: bool = True
    """False if the action and these clues did not find this control, and no other, when it was taught."""
    onto: "Clues | None" = None
    """Of the place where a drag ends."""

    def to_json(self) -> dict[str, Any]:
        """Only the clues that say something."""
        known = {name: value for name, value in asdict(self).items() if value != getattr(_NONE, name)}
        return known | ({"onto": self.onto.to_json()} if self.onto else {})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Clues":
        """What is unknown or of the wrong type is left out, since a guide may come from anyone."""
        known = {name: value for name, value in stored.items() if type(value) is _TYPES.get(name)}
        onto = stored.get("onto")
        return cls(**known, onto=cls.from_json(onto | {"onto": None}) if isinstance(onto, dict) else None)

    @classmethod
    def shared(cls, examples: Sequence["Clues"]) -> "Clues":
        """The clues on which more than half of a step's examples agree. The others belong to the record at hand."""
        agreed: dict[str, Any] = {}
        # A control that went before it could be looked for has left only some of its clues.
        checked = [example for example in examples if example.twins or example.holder_twins] or examples
        for name in _TYPES if examples else ():
            value, count = Counter(getattr(example, name) for example in checked).most_common(1)[0]
            if 2 * count > len(checked):
                agreed[name] = value
        drops = [example.onto for example in examples if example.onto]
        return cls(**agreed, onto=cls.shared(drops) if drops else None)


_NONE = Clues()
_TYPES = {each.name: type(getattr(_NONE, each.name)) for each in fields(Clues) if each.name != "onto"}

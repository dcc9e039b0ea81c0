"""What a person agrees to: what is and is not recorded, and for how long it is kept."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout

from assistant.ui.widgets import STRETCH, Card, Glyph, choice, label, row
from trainer.runtime.trees.describe import counted

_RECORDED = (
    "The menus, buttons and shortcuts that you use, in the applications and sites that you choose",
    "That you typed in a field, and which field",
    "Names of links, rows, tabs and windows: scrambled, unless you are teaching a task",
    "Pictures of the window, only if you switch them on while teaching a task",
)
_NOT_RECORDED = (
    "What you type, or your clipboard. Only a picture that you asked for can show typed text",
    "Anything in a password field, a password manager or a private window that Foretask can detect",
    "Any other application or site",
)
STAYS_HERE = "Everything stays on this computer. You can see all of it, pause at any time, and erase it."
SHOW_SCRAMBLED_ONCE = "Hints can point at a step whose name is scrambled once you have taught the task yourself."
NEVER_EXPIRES = "Older history is deleted. Examples of tasks, studies, and imported or merged data never expire."


def privacy_facts() -> QHBoxLayout:
    cards = row(spacing=12)
    for title, facts, drawing, colour in (
        ("Recorded", _RECORDED, "tick", "good"),
        ("Never recorded", _NOT_RECORDED, "cross", "danger"),
    ):
        card = Card(title)
        for fact in facts:
            mark, text = Glyph(drawing, colour), label(fact)
            line = row(mark, text)
            line.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
            card.add(line)
        card.add(STRETCH)
        cards.addWidget(card, 1)
    return cards


def retention_text(days: int) -> str:
    return counted(days, "day") if days else "As long as I use Foretask"


def retention_choice(days: int) -> QComboBox:
    offered = [*sorted({7, 30, 90, 365, days} - {0}), 0]
    return choice("Keep history for", {retention_text(each): each for each in offered}, days)

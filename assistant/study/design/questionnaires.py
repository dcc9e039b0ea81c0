"""The standard questionnaires.

The Single Ease Question (Sauro and Dumas, 2009), the System Usability Scale (Brooke, 1996), UMUX-Lite (Lewis, Utesch
and Maher, 2013) and the NASA Task Load Index without its weights (Hart and Staveland, 1988).
"""

from collections.abc import Mapping
from typing import NamedTuple


class Item(NamedTuple):
    """A rating from 1 (`low`) to `points` (`high`), or an open question, which has no points."""

    name: str
    text: str
    low: str
    high: str
    points: int

    @property
    def is_open(self) -> bool:
        return not self.points


SEQ = Item("seq", "Overall, how difficult or easy was this task?", "Very difficult", "Very easy", 7)

SUS = tuple(
    Item(f"sus_{number}", text, "Strongly disagree", "Strongly agree", 5)
    for number, text in enumerate(
        (
            "I think that I would like to use this system frequently.",
            "I found the system unnecessarily complex.",
            "I thought the system was easy to use.",
            "I think that I would need the support of a technical person to be able to use this system.",
            "I found the various functions in this system were well integrated.",
            "I thought there was too much inconsistency in this system.",
            "I would imagine that most people would learn to use this system very quickly.",
            "I found the system very cumbersome to use.",
            "I felt very confident using the system.",
            "I needed to learn a lot of things before I could get going with this system.",
        ),
        start=1,
    )
)

UMUX_LITE = (
    Item("umux_1", "This system's capabilities meet my requirements.", "Strongly disagree", "Strongly agree", 7),
    Item("umux_2", "This system is easy to use.", "Strongly disagree", "Strongly agree", 7),
)

# The paper form has 21 ticks, which stand for 0, 5, ... 100.
NASA_TLX = tuple(
    Item(f"tlx_{name}", text, *(("Perfect", "Failure") if name == "performance" else ("Very low", "Very high")), 21)
    for name, text in {
        "mental": "How mentally demanding was the task?",
        "physical": "How physically demanding was the task?",
        "temporal": "How hurried or rushed was the pace of the task?",
        "performance": "How successful were you in accomplishing what you were asked to do?",
        "effort": "How hard did you have to work to accomplish your level of performance?",
        "frustration": "How insecure, discouraged, irritated, stressed, and annoyed were you?",
    }.items()
)

QUESTIONNAIRES = {"SEQ": (SEQ,), "NASA-TLX": NASA_TLX, "SUS": SUS, "UMUX-LITE": UMUX_LITE}


def sus_score(answers: Mapping[str, int | None]) -> float | None:
    """From 0 to 100; None unless all ten items were answered."""
    ratings = [rating for item in SUS if (rating := answers.get(item.name)) is not None]
    if len(ratings) < len(SUS):
        return None
    return 2.5 * (sum(rating - 1 for rating in ratings[::2]) + sum(5 - rating for rating in ratings[1::2]))

"""The Single Ease Question (Sauro and Dumas, 2009) and the System Usability Scale (Brooke, 1996)."""

from collections.abc import Mapping
from typing import NamedTuple


class Item(NamedTuple):
    """A rating from 1 (`low`) to `points` (`high`)."""

    name: str
    text: str
    low: str
    high: str
    points: int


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


def sus_score(answers: Mapping[str, int | None]) -> float | None:
    """From 0 to 100; None unless all ten items were answered."""
    ratings = [rating for item in SUS if (rating := answers.get(item.name)) is not None]
    if len(ratings) < len(SUS):
        return None
    return 2.5 * (sum(rating - 1 for rating in ratings[::2]) + sum(5 - rating for rating in ratings[1::2]))

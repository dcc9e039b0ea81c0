"""Scores from the answers to questionnaires. A score that lacks one of its answers is missing, never zero."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple, TypeAlias

from assistant.study.design.questionnaires import NASA_TLX, SEQ, SUS, UMUX_LITE, Item, sus_score

Ratings: TypeAlias = Mapping[str, int | None]


class Scale(NamedTuple):
    name: str
    lowest: int
    highest: int
    score: Callable[[Ratings], float | None]
    meaning: str


def _out_of_100(items: Iterable[Item], ratings: Ratings) -> float | None:
    """The mean of the items, each stretched from its own points to 0-100."""
    scores = []
    for item in items:
        if (rating := ratings.get(item.name)) is None:
            return None
        scores.append(100 * (rating - 1) / (item.points - 1))
    return sum(scores) / len(scores)


QUESTIONNAIRE_SCALES = {
    SUS: Scale("SUS", 0, 100, sus_score, "From 0 to 100, but not a percentage; the norm is 68."),
    UMUX_LITE: Scale("UMUX-Lite", 0, 100, partial(_out_of_100, UMUX_LITE), "Both items, from 0 to 100."),
    NASA_TLX: Scale(
        "NASA-TLX", 0, 100, partial(_out_of_100, NASA_TLX), "The unweighted mean of six scales; 0 is the least load."
    ),
}


def scales(items: Iterable[Item]) -> list[Scale]:
    """What these questions measure: a score for each questionnaire, the parts of the TLX, and each other rating."""
    found = []
    for item in items:
        found += [scale for own, scale in QUESTIONNAIRE_SCALES.items() if item == own[0]]
        if item in NASA_TLX:
            found.append(Scale(f"TLX {item.name.removeprefix('tlx_')}", 0, 100, partial(_out_of_100, [item]), ""))
        elif not item.is_open and item not in (*SUS, *UMUX_LITE):
            found.append(_single(item))
    return found


def _single(item: Item) -> Scale:
    meaning = f"“{item.text}” From 1 ({item.low}) to {item.points} ({item.high})."
    name, norm = ("SEQ", " The norm is about 5.5.") if item == SEQ else (item.name, "")
    return Scale(name, 1, item.points, lambda ratings: ratings.get(item.name), meaning + norm)

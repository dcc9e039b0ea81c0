"""Remembering what an author withheld, so that no later guide holds it until they tick it again."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from db.queries.withheld import changing_withheld, read_withheld
from db.store import Store

Key = TypeVar("Key")


class Identity(NamedTuple):
    """How something in a guide is known again."""

    content: str
    places: tuple[str, ...] = ()
    """Where it stands. What takes its place, such as the same picture cropped, may give away as much."""


def were_withheld(store: Store, candidates: Mapping[Key, Identity]) -> set[Key]:
    marks, token = read_withheld(store), store.key.token
    return {
        key
        for key, (content, places) in (candidates.items() if marks else ())
        if marks.get(token(content), any(token(place) in marks for place in places))
    }


def remember_choices(store: Store, withheld: Iterable[Identity], shared: Iterable[Identity]) -> None:
    def hashed(identities: Iterable[Identity]) -> list[list[str]]:
        return [list(map(store.key.token, (content, *places))) for content, places in identities]

    kept_back, given = hashed(withheld), hashed(shared)
    with changing_withheld(store) as marks:
        for mark in (mark for each in given for mark in each):
            marks.pop(mark, None)
        marks |= {mark: True for each in kept_back for mark in each}
        # Two uses of one control in a task have the same place.
        marks |= {content: False for content, *places in given if marks.keys() & places}

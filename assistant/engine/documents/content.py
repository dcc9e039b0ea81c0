"""What a document says, in whatever format."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from assistant.engine.hints.library import Library
from assistant.engine.hints.phrases import place_of
from assistant.engine.hints.step import Illustration, Step
from assistant.engine.procedures.paper import words_without_ring
from assistant.engine.procedures.pictures import picture_size
from assistant.engine.procedures.starting import is_address
from trainer.runtime.trees.describe import counted, listed, who

RING_COLOUR = "#f59e0b"
_Ways = tuple[tuple[Step, ...], ...]


class PrintedStep(NamedTuple):
    text: str
    place: str
    """The application, dialog and menus, where they are not those of the step before."""
    tag: str
    note: str
    warning: str
    picture: Illustration | None
    size: tuple[int, int]


class DocumentVariant(NamedTuple):
    heading: str
    """Whom it is for, and which of their ways it is. Empty if the task has one variant only."""
    steps: Sequence[PrintedStep]


class Chapter(NamedTuple):
    name: str
    description: str
    start: str
    variants: Sequence[DocumentVariant]

    @property
    def address(self) -> str:
        """The start, if it may be a link."""
        return self.start if is_address(self.start) else ""

    @property
    def length(self) -> str:
        least, *_, most = sorted([len(variant.steps) for variant in self.variants] * 2)
        return counted(most, "step") if least == most else f"{least} to {most} steps"


class Document(NamedTuple):
    title: str
    made: date
    chapters: Sequence[Chapter]

    @property
    def is_one_task(self) -> bool:
        """Then the title is the task's heading."""
        return [chapter.name for chapter in self.chapters] == [self.title]

    @property
    def made_on(self) -> str:
        return f"{self.made.day} {self.made:%B %Y}"


def compose(library: Library, tasks: Iterable[str], title: str, made: date) -> Document:
    return Document(title, made, [_chapter(library, task) for task in tasks])


def _chapter(library: Library, task: str) -> Chapter:
    approved, model = library.approved.get(task), library.model_of(task)
    leaves = [conditions for conditions, node in model.goals[task].walk() if not node.children] if model else [()]

    def ways_of(user_type: Iterable[str]) -> _Ways:
        return tuple(way.steps for way in library.ways_of_type(task, tuple(user_type)))

    audiences: dict[_Ways, list[str]] = {}
    for conditions in leaves:
        if ways := ways_of(value for _, value in conditions):
            audiences.setdefault(ways, []).append(who(conditions))
    if approved:
        audiences.setdefault(ways_of(()), ["Everyone else"])
    variants = [
        DocumentVariant(_heading(people if len(audiences) > 1 else [], number, len(ways)), _printed(steps))
        for ways, people in audiences.items()
        for number, steps in enumerate(ways, 1)
    ]
    description, start = (approved.procedure.description, approved.procedure.start) if approved else ("", "")
    return Chapter(task, description, start, variants or [DocumentVariant("", ())])


def _heading(people: Sequence[str], number: int, ways: int) -> str:
    audience = listed([each[0].lower() + each[1:] for each in people]) if people else ""
    heading = ": ".join(filter(None, (audience, f"way {number} of {ways}" * (ways > 1))))
    return heading[:1].upper() + heading[1:]


def _printed(steps: Iterable[Step]) -> list[PrintedStep]:
    printed, last_place = [], ""
    for step in steps:
        place = place_of(step.action) if step.action else last_place
        picture, size = None, (0, 0)
        with suppress(ValueError):
            if found := step.picture and step.picture():
                picture, size = found, picture_size(found.png)
        tag = "Optional" if step.is_optional and not step.is_manual else ""
        text = words_without_ring(step, is_marked=bool(picture and picture.control))
        printed.append(PrintedStep(text, place * (place != last_place), tag, step.note, step.warning, picture, size))
        last_place = place
    return printed

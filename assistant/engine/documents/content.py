"""What a document says, in whatever format."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from assistant.engine.hints.library import Library
from assistant.engine.hints.phrases import place_of
from assistant.engine.hints.step import Illustration, Step
from assistant.engine.procedures.pictures import picture_size
from assistant.engine.procedures.starting import is_address
from trainer.runtime.trees.describe import counted, listed, who

RING_COLOUR = "#f59e0b"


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
    audience: str
    """Empty if the task has one variant only."""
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
    audiences: dict[tuple[Step, ...], list[str]] = {}
    for conditions in leaves:
        if ways := library.ways_of_type(task, tuple(value for _, value in conditions)):
            audiences.setdefault(ways[0].steps, []).append(who(conditions))
    if approved:
        audiences.setdefault(library.ways_of_type(task, ())[0].steps, ["Everyone else"])
    variants = [
        DocumentVariant(
            listed([first, *(each[0].lower() + each[1:] for each in others)]) * (len(audiences) > 1), _printed(steps)
        )
        for steps, (first, *others) in audiences.items()
    ]
    description, start = (approved.procedure.description, approved.procedure.start) if approved else ("", "")
    return Chapter(task, description, start, variants or [DocumentVariant("", ())])


def _printed(steps: Iterable[Step]) -> list[PrintedStep]:
    printed, last_place = [], ""
    for step in steps:
        place = place_of(step.action) if step.action else last_place
        picture, size = None, (0, 0)
        with suppress(ValueError):
            if found := step.picture and step.picture():
                picture, size = found, picture_size(found.png)
        tag = "Optional" if step.is_optional and not step.is_manual else ""
        printed.append(
            PrintedStep(step.text, place * (place != last_place), tag, step.note, step.warning, picture, size)
        )
        last_place = place
    return printed

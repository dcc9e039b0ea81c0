"""The tasks that Foretask knows, one's own and the guides', and every edit of them and their examples."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from assistant.engine.hints.library import Library
from assistant.words import stored_name
from db.queries import goals
from db.queries.goals import Example
from db.store import Store
from db.tabular.episodes import MAX_NAME_LENGTH
from trainer.runtime.model import Model
from trainer.runtime.trees.describe import counted

LONGEST_NAME = MAX_NAME_LENGTH
EXAMPLES_PER_PAGE = 100
_TIMES = {1: "once", 2: "twice"}


class Edit(NamedTuple):
    """A change to the store, for `Assistant.apply`."""

    change: Callable[[Store], object]
    deletes: bool = False
    """Then it is slow, because it reaches the backups too."""
    outdates_model: bool = True


def guide_title(model: Model) -> str:
    """Empty for one's own model."""
    return str(model.notes.get("guide", {}).get("title", ""))


@dataclass(frozen=True)
class ListedTask:
    name: str
    examples: int
    model: Model | None
    """None until it has been learned."""
    flaws: tuple[str, ...] = ()
    """The steps that hints cannot name or find, such as "Step 3 has no name"."""
    is_approved: bool = False
    description: str = ""

    @property
    def guide(self) -> str:
        return guide_title(self.model) if self.model else ""

    @property
    def advice(self) -> str:
        recognition = self.model and self.model.stream.recognition.get(self.name)
        if self.guide or self.is_approved or not (recognition and recognition.examples_advised):
            return ""
        more = recognition.examples_advised
        return f"Show it {_TIMES.get(more, f'{more} times')} more"

    @property
    def summary(self) -> str:
        if self.guide:
            return f"Guide: {self.guide}"
        flawed = self.flaws and (self.flaws[0] if len(self.flaws) == 1 else f"{len(self.flaws)} steps need words")
        state = (
            flawed
            or (self.advice and "To review")
            or ("Ready" if self.model or self.is_approved else "Not learned yet")
        )
        return f"{counted(self.examples, 'example')} · {state}"

    @property
    def reliability(self) -> str:
        if self.model is None:
            return "Foretask has not learned to recognise this task yet."
        recognition = self.model.stream.recognition.get(self.name)
        if recognition is None or recognition.share is None:
            measured = "There are too few examples to test how well it is recognised."
            measured = "Its steps are approved." if self.is_approved else measured
        else:
            measured = f"Recognised in {recognition.share:.0%} of the examples that were held back for testing."
        said = f"{measured} {self.advice}, or approve it under “Edit steps”." if self.advice else measured
        if self.flaws:
            said = f"Not ready. {'. '.join(self.flaws)}. Say what to do there under “Edit steps”. {said}"
        return said


def list_tasks(store: Store, library: Library) -> list[ListedTask]:
    """One's own tasks, learned or not, and then those of the guides."""
    own = library.own_model

    def listed(name: str, examples: int, model: Model | None) -> ListedTask:
        approved = library.approved.get(name)
        flaws = tuple(library.flaws(name, {})) if examples and (model or approved) else ()
        return ListedTask(
            name, examples, model, flaws, bool(approved), approved.procedure.description if approved else ""
        )

    tasks = [
        listed(name, count, own if own and name in own.goals else None) for name, count in example_counts(store).items()
    ]
    return tasks + [
        listed(goal, 0, model) for model in library.models if model is not own for goal in sorted(model.goals)
    ]


def example_counts(store: Store) -> dict[str, int]:
    """By task, in alphabetical order."""
    return dict(goals.list_goals(store))


def task_name(store: Store, typed: str) -> str:
    """A known task's own spelling: "export" beside "Export" would share its belief, and neither give a hint."""
    name = " ".join(typed.split())
    known = [each for each in example_counts(store) if each.casefold() == name.casefold()]
    return known[0] if known and name not in known else name


def examples_from(store: Store, task: str, offset: int) -> list[Example]:
    return goals.list_examples(store, task, EXAMPLES_PER_PAGE, offset)


def steps_of(store: Store, example: Example) -> dict[int, str]:
    """Each step in words, by its sequence number."""
    return {step.sequence: stored_name(step.label) for step in goals.example_steps(store, example.id)}


def renaming(task: str, typed: str) -> Edit:
    """Refused if another task has that name, in any letter case."""

    def rename(store: Store) -> None:
        known = task_name(store, typed)
        goals.rename_goal(store, task, " ".join(typed.split()) if known == task else known)

    return Edit(rename)


def merger(task: str, into: str) -> Edit:
    return Edit(lambda store: goals.merge_goals(store, task, into))


def deletion(task: str) -> Edit:
    return Edit(lambda store: goals.delete_goal(store, task), deletes=True)


def example_removal(example: Example) -> Edit:
    return Edit(lambda store: goals.delete_example(store, example.id), deletes=True)


def trimming(example: Example, kept: list[int]) -> Edit:
    """`kept` holds sequence numbers."""
    return Edit(lambda store: goals.trim_example(store, example.id, min(kept), max(kept)), deletes=True)

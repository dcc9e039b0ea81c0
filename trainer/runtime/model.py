"""A trained model: every goal's tree, and what live prediction needs. It holds nobody's code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from trainer.runtime.errors import TrainerError
from trainer.runtime.model_file import read_fields, write_model
from trainer.runtime.stream.model import StreamModel
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.blend import Blend
from trainer.runtime.trees.prior import GoalPrior
from trainer.runtime.trees.tree import Node


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    method: str
    vocabulary: tuple[str, ...]  # The actions of the labelled episodes; node models hold indices into it.
    attributes: tuple[Attribute, ...]
    goals: Mapping[str, Node]
    prior: GoalPrior | None  # None when the nodes' scores are probabilities of their goals already.
    blend: Blend | None = None  # What `auto` adds to its trees.
    open_world: StreamModel | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)  # Free JSON for the application.

    def __repr__(self) -> str:
        return f"<Model {self.method}: {len(self.goals)} goals, {len(self.vocabulary)} actions>"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from trainer.runtime.trees.outline import outline_html

        return outline_html(self)

    @cached_property
    def action_codes(self) -> dict[str, int]:
        return {action: code for code, action in enumerate(self.vocabulary)}

    @property
    def stream(self) -> StreamModel:
        if self.open_world is None:
            raise TrainerError("This model was fitted for whole episodes only, so it cannot follow an unbroken stream.")
        return self.open_world

    def with_notes(self, notes: Mapping[str, Any] | None = None, /, **more: Any) -> "Model":
        """A copy with these notes added to its own."""
        return replace(self, notes={**self.notes, **(notes or {}), **more})

    def renamed(self, actions: Callable[[str], str] = str, goals: Callable[[str], str] = str) -> "Model":
        """The same model under other names, such as a store's tokens. The notes stay as they are."""
        trees = {goals(name): tree.renamed(actions) for name, tree in self.goals.items()}
        if len(trees) < len(self.goals):
            raise TrainerError("Two goals of one model cannot have the same name.")
        stream = self.open_world and self.open_world.renamed(actions=actions, goals=goals)
        return replace(self, vocabulary=tuple(map(actions, self.vocabulary)), goals=trees, open_world=stream)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file in one step: a failure leaves whatever was there."""
        write_model(Path(path), self)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Model":
        """Raises ModelFileError if the file is damaged, too large or from a newer version."""
        return Model(*read_fields(Path(path)))

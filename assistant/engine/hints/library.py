"""The tasks that can be guided now: one's own model and the installed guides, under this store's key."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event
from assistant.engine.guides.pictures import read_guide_picture
from assistant.engine.hints.step import (
    MANUAL,
    Deed,
    Step,
    TaughtControl,
    Way,
    is_moving_about,
    is_preparation,
    join_steps,
)
from assistant.engine.learning.any_row import known_form
from assistant.engine.procedures.mending import likeness, mend_way
from assistant.engine.procedures.procedure import PictureReader, Procedure
from assistant.errors import UserError, explain
from db.keys import ActionKey, is_token
from trainer.runtime.episodes import Profile
from trainer.runtime.model import Model
from trainer.runtime.predictor import Predictor

Wordings = Mapping[str, Mapping[str, str]]
"""Goal, then a step's label, then the author's own words for it."""

_BORROWED = 0.15
"""The share of another user type's way, as a part of the rarest way of one's own type."""
_MOST_WAYS = 40
_MOST_PRESUMED = 2


class Approved(NamedTuple):
    procedure: Procedure
    read_picture: PictureReader


class Library:
    def __init__(self, key: ActionKey, models: Iterable[Model] = (), wordings: Wordings | None = None) -> None:
        """`wordings` are for one's own goals; a guide brings its own."""
        self._key = key
        self.models: list[Model] = []
        self.problems: list[str] = []
        self.background: Model | None = None
        """Ordinary work on a machine that has no model of its own."""
        self.withdrawn: set[str] = set()
        """Goals that were renamed or deleted since their model was trained. They are offered no more."""
        self.approved: dict[str, Approved] = {}
        """By goal. One's own can be walked through before it has been learned."""
        self._steps: dict[str, tuple[Step, ...]] = {}
        self._labels: dict[str, str] = {}
        self._model_of: dict[str, Model] = {}
        self._wordings: dict[tuple[str, str], str] = {}
        self._clues: dict[tuple[str, str], Sequence[Mapping[str, object]]] = {}
        self._between: dict[tuple[str, str], Sequence[str]] = {}
        self._has_clues: set[str] = set()
        self._performed_by: dict[str, str] = {}
        """A step's token, by the token of another action that does the same."""
        self._history_tokens: frozenset[str] = frozenset()
        self._predictor: Predictor | None = None
        self._predicted_for: Profile = {}
        for model in models:
            self._add(model, wordings or {})

    @classmethod
    def open(
        cls,
        key: ActionKey,
        paths: Iterable[Path],
        wordings: Wordings | None = None,
        approved: Mapping[str, Approved] | None = None,
    ) -> "Library":
        """A file that cannot be opened is named in `problems` and does not keep the others from working."""
        library = cls(key)
        library.approved.update(approved or {})
        for path in paths:
            try:
                model = Model.load(path)
                if model.open_world is None:
                    raise UserError(f"{path} was fitted for whole episodes only, so it gives no hints. Train it again.")
                library._add(model, wordings or {}, partial(read_guide_picture, path))
            except ValidationError:
                library.problems.append(f"{path} is damaged: its steps cannot be read.")
            except Exception as error:
                library.problems.append(explain(error))
        return library

    @classmethod
    def failed(cls, key: ActionKey, problem: str) -> "Library":
        library = cls(key)
        library.problems.append(f"The tasks could not be loaded. {problem}")
        return library

    @property
    def goals(self) -> list[str]:
        return sorted({*self._model_of, *self.approved} - self.withdrawn, key=lambda name: (name.casefold(), name))

    @property
    def own_model(self) -> Model | None:
        return next((model for model in self.models if "guide" not in model.notes), None)

    def label(self, token: str) -> str:
        return self._labels.get(token, token)

    def model_of(self, goal: str) -> Model | None:
        return self._model_of.get(goal)

    def predictor(self, profile: Profile) -> Predictor | None:
        """The same one for as long as the profile is the same; None if there is nothing to predict."""
        if self.models and (self._predictor is None or profile != self._predicted_for):
            models = [*filter(None, [self.background]), *_without_twins(self.models)]
            self._predictor, self._predicted_for = Predictor(models, profile), dict(profile)
            self._history_tokens = frozenset(models[0].stream.vocabulary)
        return self._predictor

    def deed(self, event: Event) -> Deed:
        return Deed.of_event(event, self._key.token)

    def is_taught(self, deed: Deed) -> bool:
        """Whether some task holds this very action."""
        return deed.tokens[0] in self._labels

    def evidence(self, deed: Deed) -> list[str]:
        """The deed as the models know it. A shortcut that they know as a menu's item comes with that item's menus."""
        if deed.tokens[0].startswith(MANUAL):
            return []
        legacy = [token for token in deed.legacy if token not in self._has_clues]
        performed = self._performed_by.get(deed.tokens[0])
        token = known_form([*deed.tokens, *filter(None, [performed]), *legacy], self._labels, self._history_tokens)
        if token not in self._labels and is_preparation(deed.action):
            return []
        item = Action.parse(self._labels.get(token, "")) if token != deed.tokens[0] else None
        if not (item and item.role is Role.MENU_ITEM and deed.action and deed.action.role is Role.SHORTCUT):
            return [token]
        menus = (Action(item.app, Role.MENU, name, item.path[:depth]) for depth, name in enumerate(item.path))
        return [*(known for menu in menus if (known := self._key.token(menu.canonical)) in self._labels), token]

    def passed_over(self, previous: str, token: str) -> Sequence[str]:
        """What the models expect between these two steps, and needs no doing: see `unseen_steps`."""
        return self._between.get((previous, token), ())

    def unnamed_between(self, previous: str, token: str) -> list[str]:
        """The step that a click without a name must have been, between these two; nothing if no task has one there.

        It can be a task's first step only if that has no name of its own either.
        """
        for goal, model in self._model_of.items():
            for tokens, _ in chain.from_iterable(model.stream.goals[goal].routes.values()):
                for at in (at for at in range(1, len(tokens)) if tokens[at] == token):
                    step = self.step(goal, tokens[at - 1])
                    is_placed = tokens[at - 2] == previous if at > 1 else step.is_any_row or step.role is Role.UNKNOWN
                    if is_placed and step.token != previous and step.role not in (Role.SHORTCUT, Role.TYPING):
                        return [step.token]
        return []

    def step(self, goal: str, token: str, use: int = 0) -> Step:
        """`use` counts the earlier steps of the way that have this token: they may be this control's twins."""
        label = self._labels.get(token, token)
        action = Action.parse(label)
        words = self._wordings.get((goal, token)) or ("" if action or is_token(label) else label)
        step = Step(token, action, words=words)
        if uses := self._clues.get((goal, token)):
            noted = uses[min(use, len(uses) - 1)]
            clues, aliases = TaughtControl.from_json(noted)
            tokens = tuple(map(self._key.token, aliases))
            return replace(step, clues=clues, aliases=tokens, overwrites=noted.get("overwrites") is True)
        return step

    def own_ways(self, goal: str, profile: Profile) -> list[Way]:
        """The ways of this person's user type, the commonest first."""
        model = self._model_of.get(goal)
        return self.ways_of_type(goal, model.goals[goal].user_type(profile) if model else ())

    def ways_of_type(self, goal: str, user_type: tuple[str, ...]) -> list[Way]:
        """An approved procedure is the one way of everyone but the user types who were seen to do it otherwise."""
        model, approved = self._model_of.get(goal), self._approved_steps(goal)
        if model is None:
            return [Way(approved)]
        part = model.stream.goals[goal]
        if approved:
            labels = list(map(self._key.token, self.approved[goal].procedure.as_asked().labels))
            fits = {kind: likeness(routes[0].actions, labels) for kind, routes in part.routes.items() if routes}
            if not user_type or fits.get(user_type, 1.0) >= max(fits.values(), default=0.0):
                return [Way(approved)]
        return self._ways_of(goal, part.routes_for(user_type))

    def ways(self, goal: str, profile: Profile) -> list[Way]:
        """The person's own ways, then everyone else's, which are so rare that only someone on them is led along."""
        own = self.own_ways(goal, profile)
        ways = {_tokens(way.steps): way for way in own}
        borrowed = _BORROWED * min((way.share for way in own), default=1.0)
        model, approved = self._model_of.get(goal), _tokens(self._approved_steps(goal))
        required = set(approved) if approved in ways else set()
        for routes in model.stream.goals[goal].routes.values() if model else ():
            for way in self._ways_of(goal, routes) if len(ways) < _MOST_WAYS else ():
                # One that only leaves steps out of the person's approved way would excuse a mistake.
                if not set(_tokens(way.steps)) <= required:
                    ways.setdefault(_tokens(way.steps), Way(way.steps, borrowed * (1 + way.share) / 2))
        return list(ways.values())[:_MOST_WAYS] or [Way(())]

    def flaws(self, goal: str, profile: Profile) -> list[str]:
        """What keeps hints from leading through the usual way, such as "Step 3 has no name"."""
        steps = next((way.steps for way in self.own_ways(goal, profile)), ())
        return [f"Step {number} {step.flaw}" for number, step in enumerate(steps, 1) if step.flaw]

    def _ways_of(self, goal: str, routes: Iterable[tuple[Sequence[str], float]]) -> list[Way]:
        """Routes that differ only in how a step was begun are one way."""
        ways: dict[tuple[str, ...], Way] = {}
        approved = self._approved_steps(goal)
        for tokens, share in routes:
            uses: Counter[str] = Counter()
            steps = []
            for token in tokens:
                steps.append(self.step(goal, token, uses[token]))
                uses[token] += 1
            if joined := join_steps(steps):
                joined = mend_way(approved, joined) if approved else joined
                known = ways.get(_tokens(joined), Way(joined, 0.0))
                ways[_tokens(joined)] = Way(known.steps, known.share + share)
        return sorted(ways.values(), key=lambda way: -way.share)

    def _approved_steps(self, goal: str) -> tuple[Step, ...]:
        if (approved := self.approved.get(goal)) and goal not in self._steps:
            self._steps[goal] = approved.procedure.as_steps(self._key.token, approved.read_picture)
        return self._steps.get(goal, ())

    def _add(self, model: Model, own_wordings: Wordings, read_picture: PictureReader = lambda _: None) -> None:
        guide = model.notes.get("guide")
        names = {goal: self._free_name(goal, guide["title"]) if guide else goal for goal in model.goals}
        if guide and (shared := model.notes.get("procedures")):
            procedures = TypeAdapter(dict[str, Procedure]).validate_python(shared)
            for goal in procedures.keys() & names.keys():
                self.approved[names[goal]] = Approved(procedures[goal], read_picture)
        keyed = model.renamed(actions=self._key.token, goals=names.__getitem__)
        self.models.append(keyed)
        for ends, labels in unseen_steps(model).items():
            self._between[self._key.token(ends[0]), self._key.token(ends[1])] = tuple(map(self._key.token, labels))
        self._model_of.update(dict.fromkeys(names.values(), keyed))
        for label in model.vocabulary:
            token = self._key.token(label)
            if token not in self._labels or not is_token(label):
                self._labels[token] = label
        wordings = (
            model.notes.get("wordings", {}) if guide else renamed_wordings(own_wordings, model.notes.get("renames", {}))
        )
        for goal, name in names.items():
            for label, text in wordings.get(goal, {}).items():
                self._wordings[name, self._key.token(label)] = text
            for label, uses in model.notes.get("clues", {}).get(goal, {}).items():
                self._clues[name, self._key.token(label)] = uses
                self._has_clues.add(self._key.token(label))
                for alias in (alias for use in uses for alias in TaughtControl.from_json(use).aliases):
                    self._performed_by[self._key.token(alias)] = self._key.token(label)

    def _free_name(self, goal: str, guide_title: str) -> str:
        while goal in self._model_of or goal in self.approved:
            goal = f"{goal} ({guide_title})"
        return goal


def unseen_steps(model: Model) -> dict[tuple[str, str], Sequence[str]]:
    """By the steps on either side, the labels that a person may rightly leave out.

    A box may be ticked or a tab in front already, and a model of format 1 has scrolls among its steps. Leaving those
    out is no evidence against a task. Settings just before its last step are not presumed: anyone may close a dialog.
    """
    actions = {label: action for label in model.vocabulary if (action := Action.parse(label))}
    moves = {label for label, action in actions.items() if is_moving_about(action)}
    settings = {label for label, action in actions.items() if action.value or action.role is Role.TAB}
    if not (model.open_world and (moves or settings)):
        return {}
    routes = {route.actions for goal in model.stream.goals.values() for own in goal.routes.values() for route in own}
    adjacent = {pair for route in routes for pair in pairwise(route)}
    found: dict[tuple[str, str], Sequence[str]] = {}
    for route in sorted(routes):
        for start, first in enumerate(route):
            presumed = 0
            for end in range(start + 2, len(route)):
                presumed += route[end - 1] in settings
                is_unseen = route[end - 1] in moves or route[end - 1] in settings
                if not is_unseen or presumed > (_MOST_PRESUMED if end < len(route) - 1 else 0):
                    break
                if (first, route[end]) not in adjacent:
                    found.setdefault((first, route[end]), route[start + 1 : end])
    return found


def renamed_wordings(wordings: Wordings, renames: Mapping[str, str]) -> Wordings:
    """Words that were written under a step's legacy label stay with it, until it is given others."""
    return {
        goal: {renames[label]: text for label, text in texts.items() if label in renames} | dict(texts)
        for goal, texts in wordings.items()
    }


def _without_twins(models: Sequence[Model]) -> list[Model]:
    """Give a goal the name of an earlier model's goal that has its usual path, so that only the earlier one runs.

    Otherwise the two would share every belief, and neither could pass the threshold.
    """
    owners: dict[tuple[str, ...], str] = {}
    distinct = []
    for model in models:
        paths = {goal: [route.actions for route in part.routes_for(())] for goal, part in model.stream.goals.items()}
        names: dict[str, str] = {}
        for goal, routes in paths.items():
            twin = owners.get(routes[0], goal)
            names[goal] = goal if twin in names.values() else twin
        distinct.append(model if list(names) == list(names.values()) else model.renamed(goals=names.__getitem__))
        owners = {route: names[goal] for goal, routes in paths.items() for route in routes} | owners
    return distinct


def _tokens(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(step.token for step in steps)

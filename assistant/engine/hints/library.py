"""The tasks that can be guided now: one's own model and the installed guides, under this store's key."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant.capture.actions import GETTING_ABOUT, Action, Role
from assistant.engine.hints.phrases import instruction
from assistant.errors import UserError, explain
from db.keys import ActionKey, is_token
from trainer.runtime.episodes import Profile
from trainer.runtime.model import Model
from trainer.runtime.predictor import Predictor
from trainer.runtime.stream.route import Advice, advise

_TYPING_IN_DOCUMENT = (Role.TYPING, "document")

Wordings = Mapping[str, Mapping[str, str]]
"""Goal, then a step's label, then the author's own words for it."""


@dataclass(frozen=True, slots=True)
class Step:
    token: str
    text: str
    action: Action | None
    """What to look for on screen; None if the name is unreadable or comes from an imported log."""

    @property
    def clause(self) -> str:
        """The text for the middle of a sentence."""
        return self.text[:1].lower() + self.text[1:] if self.action else self.text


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
        self._labels: dict[str, str] = {}
        self._model_of: dict[str, Model] = {}
        self._wordings: dict[tuple[str, str], str] = {}
        self._predictor: Predictor | None = None
        self._predicted_for: Profile = {}
        for model in models:
            self._add(model, wordings or {})

    @classmethod
    def open(cls, key: ActionKey, paths: Iterable[Path], wordings: Wordings | None = None) -> "Library":
        """A file that cannot be opened is named in `problems` and does not keep the others from working."""
        library = cls(key)
        for path in paths:
            try:
                model = Model.load(path)
                if model.open_world is None:
                    raise UserError(f"{path} was fitted for whole episodes only, so it gives no hints. Train it again.")
                library._add(model, wordings or {})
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
        return sorted(self._model_of.keys() - self.withdrawn, key=str.casefold)

    @property
    def own_model(self) -> Model | None:
        return next((model for model in self.models if "guide" not in model.notes), None)

    def predictor(self, profile: Profile) -> Predictor | None:
        """The same one for as long as the profile is the same; None if there is nothing to predict."""
        if self.models and (self._predictor is None or profile != self._predicted_for):
            models = [*filter(None, [self.background]), *_without_twins(self.models)]
            self._predictor, self._predicted_for = Predictor(models, profile), dict(profile)
        return self._predictor

    def token(self, action: Action) -> str:
        """How the models know this action: as itself or, failing that, as any control of its kind."""
        exact = self._key.token(action.canonical)
        if exact in self._labels or action.family is None:
            return exact
        return self._key.token(action.family.canonical)

    def step(self, goal: str, token: str) -> Step:
        label = self._labels.get(token, token)
        return Step(token, self._wordings.get((goal, token)) or instruction(label), Action.parse(label))

    def is_getting_about(self, token: str) -> bool:
        """Whether this is something that all work is full of, such as opening a menu or typing in the document."""
        action = Action.parse(self._labels.get(token, token))
        return bool(action and (action.role in GETTING_ABOUT or (action.role, action.name) == _TYPING_IN_DOCUMENT))

    def advice(self, goal: str, profile: Profile, recent: Sequence[str]) -> Advice:
        """What to do next. A dialog that opens by itself is passed over: it is nothing that the person does."""
        model = self._model_of[goal]
        advice = advise(model, goal, profile, recent)
        if advice.steps and recent and advice.on_path:
            upcoming, latest = self.step(goal, advice.steps[0].action), self.step(goal, recent[-1])
            if _follows_by_itself(upcoming.action, latest.action):
                return advise(model, goal, profile, [*recent, upcoming.token])
        return advice

    def _add(self, model: Model, own_wordings: Wordings) -> None:
        guide = model.notes.get("guide")
        names = {goal: self._free_name(goal, guide["title"] if guide else "") for goal in model.goals}
        keyed = model.renamed(actions=self._key.token, goals=names.__getitem__)
        self.models.append(keyed)
        self._model_of.update(dict.fromkeys(names.values(), keyed))
        for label in model.vocabulary:
            token = self._key.token(label)
            if token not in self._labels or not is_token(label):
                self._labels[token] = label
        wordings = model.notes.get("wordings", {}) if guide else own_wordings
        for goal, name in names.items():
            for label, text in wordings.get(goal, {}).items():
                self._wordings[name, self._key.token(label)] = text

    def _free_name(self, goal: str, guide_title: str) -> str:
        while goal in self._model_of:
            goal = f"{goal} ({guide_title})"
        return goal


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


def _follows_by_itself(upcoming: Action | None, latest: Action | None) -> bool:
    return bool(upcoming and latest and upcoming.role is Role.WINDOW and upcoming.app == latest.app)

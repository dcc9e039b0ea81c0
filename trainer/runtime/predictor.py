"""The one streaming predictor behind the overlay, `foretask predict` and every evaluation."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from trainer.runtime.arrays import Floats, softmax
from trainer.runtime.episodes import Episode, Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.model import Model
from trainer.runtime.stream.belief import Belief
from trainer.runtime.trees.blend import BlendScorer
from trainer.runtime.trees.nodes import ForwardScorer, ScoringModel

_DROPPED = -1e200


class Prediction(NamedTuple):
    goal: str  # The likeliest trained goal.
    confidence: float
    beliefs: dict[str, float]  # In an unbroken stream, what is left to 1 is "none of them".
    next_action: str | None  # What the person will most likely do, which need not be what they should do.


class Predictor:
    """Follows one person, action by action.

    With `bounded`, an episode begins at each `reset` and pursues one of the model's goals: the paper's setting.
    Otherwise the actions are an unbroken stream in which tasks of any of the models may begin and end anywhere.
    """

    def __init__(self, models: Model | Sequence[Model], profile: Profile, bounded: bool = False) -> None:
        models = [models] if isinstance(models, Model) else models
        if not models or (bounded and len(models) > 1):
            raise TrainerError("Whole episodes need exactly one model, and a stream at least one.")
        self._belief = _EpisodeBelief(models[0], profile) if bounded else Belief(models, profile)
        self.goals: tuple[str, ...] = self._belief.goals

    def update(self, action: str) -> Prediction:
        beliefs = self._belief.update(action).tolist()
        confidence = max(beliefs)
        by_goal = dict(zip(self.goals, beliefs, strict=True))
        return Prediction(self.goals[beliefs.index(confidence)], confidence, by_goal, self._belief.next_action())

    def reset(self) -> None:
        """Forget every action so far."""
        self._belief.reset()

    def drop(self, goal: str) -> None:
        """That task is over or was rejected."""
        self._belief.drop(goal)


def predict(model: Model, episodes: Iterable[Episode], bounded: bool = True) -> list[list[Prediction]]:
    """The prediction after each action of each episode. The episodes' own goals are not looked at."""
    found = {number: list(predictions) for number, predictions in replay(model, list(episodes), bounded)}
    return [found[number] for number in range(len(found))]


def replay(model: Model, episodes: Sequence[Episode], bounded: bool) -> Iterator[tuple[int, Iterator[Prediction]]]:
    """Each episode's place and its predictions, which must be read before the next. Like people share a predictor."""
    alike: dict[tuple[int, ...], list[int]] = {}
    for number, episode in enumerate(episodes):
        alike.setdefault(tuple(attribute.code(episode.profile) for attribute in model.attributes), []).append(number)
    for numbers in alike.values():
        predictor = Predictor(model, episodes[numbers[0]].profile, bounded)
        for number in numbers:
            predictor.reset()
            yield number, map(predictor.update, episodes[number].actions)


class _EpisodeBelief:
    """Equation 3 of the paper: P(goal | actions, profile) is P(actions | the profile's leaf) x P(goal | profile)."""

    def __init__(self, model: Model, profile: Profile) -> None:
        self.goals = tuple(model.goals)
        self._vocabulary = model.vocabulary
        self._codes = model.action_codes
        trees, size = list(model.goals.values()), len(model.vocabulary)
        codes = [attribute.code(profile) for attribute in model.attributes]
        self._log_prior = np.zeros(len(trees))
        if model.prior:
            self._log_prior = model.prior.log_probabilities(np.array([codes], dtype=np.int64))[0]
        self._before_any_action: Floats = np.zeros(len(trees))
        if model.blend:
            self._scorer: ForwardScorer = BlendScorer(model.blend, trees, profile, codes, self._log_prior, size)
            self._before_any_action, self._log_prior = self._log_prior, np.zeros(len(trees))
        else:
            leaves = [cast(ScoringModel, tree.leaf(profile).model) for tree in trees]
            self._scorer = leaves[0].scorer(leaves, size)
        self.reset()

    def reset(self) -> None:
        self._scorer.reset()
        self._offsets = self._log_prior.copy()
        self._scores = self._before_any_action
        self._is_over = False

    def update(self, action: str) -> Floats:
        # An unknown action is no evidence. Scoring it would favour the goal that has seen least.
        if (code := self._codes.get(action)) is not None:
            self._scores = self._scorer.update(code)
        self._beliefs = softmax(self._scores + self._offsets)
        return np.zeros(len(self.goals)) if self._is_over else self._beliefs

    def next_action(self) -> str | None:
        action = self._scorer.next_action(self._beliefs)
        return None if action is None else self._vocabulary[action]

    def drop(self, goal: str) -> None:
        if goal in self.goals:
            self._offsets[self.goals.index(goal)] = _DROPPED
            self._is_over = bool((self._offsets == _DROPPED).all())

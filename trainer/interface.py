"""The functions of the Python interface that use a trained model."""

from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

from trainer.inputs import as_actions, as_episodes, as_name, as_profile
from trainer.runtime import predictor
from trainer.runtime.episodes import Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.model import Model
from trainer.runtime.predictor import Prediction, Predictor

ModelOrPath = Model | str | PathLike[str]


def save(model: Model, path: str | PathLike[str]) -> None:
    if not isinstance(model, Model) or not isinstance(path, str | PathLike):
        raise TrainerError("save takes a model and then a path.")
    model.save(path)


def load(path: ModelOrPath) -> Model:
    """The model in that file. A model is returned as it is, so that every function here takes either."""
    if not isinstance(path, Model | str | PathLike):
        raise TrainerError(f"Expected a model or the path of its file, not {path!r:.60}.")
    return path if isinstance(path, Model) else Model.load(path)


def predict(model: ModelOrPath, episodes: Any, bounded: bool = True) -> list[list[Prediction]]:
    """The prediction after each action of each episode. The episodes' own goals are not looked at."""
    return predictor.predict(load(model), as_episodes(episodes), bounded)


def stream(model: ModelOrPath, actions: Iterable[str], profile: Profile | None = None) -> Iterator[Prediction]:
    """A prediction after each action of one person's unbroken work, in which a task may begin anywhere or never."""
    return map(Predictor(load(model), as_profile(profile)).update, map(as_name, as_actions(actions)))

"""Sequences and frames in, models and scores out. The names below are the Python interface; see docs/python.md.

Each is imported when first used, so that `trainer.runtime` stays light enough for the tray.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainer.evaluation import evaluate
    from trainer.fitting import fit
    from trainer.interface import load, save, stream
    from trainer.runtime.episodes import Episode
    from trainer.runtime.errors import TrainerError
    from trainer.runtime.model import Model
    from trainer.runtime.predictor import Prediction, predict
    from trainer.trees.hmm.conversion import to_hmmlearn

__all__ = [
    "Episode",
    "Model",
    "Prediction",
    "TrainerError",
    "evaluate",
    "fit",
    "load",
    "predict",
    "save",
    "stream",
    "to_hmmlearn",
]
_MODULES = {
    "Episode": "runtime.episodes",
    "Model": "runtime.model",
    "Prediction": "runtime.predictor",
    "TrainerError": "runtime.errors",
    "evaluate": "evaluation",
    "fit": "fitting",
    "load": "interface",
    "predict": "runtime.predictor",
    "save": "interface",
    "stream": "interface",
    "to_hmmlearn": "trees.hmm.conversion",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'trainer' has no attribute '{name}'")
    return getattr(importlib.import_module(f"trainer.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

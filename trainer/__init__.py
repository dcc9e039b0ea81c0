"""Sequences and frames in, models and scores out. The names below are the Python interface; see docs/python.md.

Each is imported when first used, so that `trainer.runtime` stays light enough for the tray.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainer.evaluation import evaluate as evaluate
    from trainer.fitting import fit as fit
    from trainer.interface import load as load
    from trainer.interface import predict as predict
    from trainer.interface import save as save
    from trainer.interface import stream as stream
    from trainer.runtime.episodes import Episode as Episode
    from trainer.runtime.errors import TrainerError as TrainerError
    from trainer.runtime.model import Model as Model
    from trainer.runtime.predictor import Prediction as Prediction
    from trainer.trees.hmm.hmmlearn_nodes import to_hmmlearn as to_hmmlearn

_MODULES = dict.fromkeys(["load", "predict", "save", "stream"], "interface") | {
    "Episode": "runtime.episodes",
    "Model": "runtime.model",
    "Prediction": "runtime.predictor",
    "TrainerError": "runtime.errors",
    "evaluate": "evaluation",
    "fit": "fitting",
    "to_hmmlearn": "trees.hmm.hmmlearn_nodes",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'trainer' has no attribute '{name}'")
    return getattr(importlib.import_module(f"trainer.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

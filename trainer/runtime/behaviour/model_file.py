"""A behaviour model to and from its file."""

from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from trainer.runtime.archive import Arrays, read_archive, require, require_numbers, validating, write_archive
from trainer.runtime.behaviour.classifiers import Ensemble, Forest, Network, Perceptron
from trainer.runtime.behaviour.frames import Scaling
from trainer.runtime.behaviour.markov import MarkovModels, Stream
from trainer.runtime.behaviour.model import MAX_BEHAVIOURS, MAX_FEATURES, BehaviourModel, Tracker

_KIND = "behaviour"
_FORMAT: dict[type, tuple[str, tuple[str, ...]]] = {
    BehaviourModel: (
        "BehaviourModel",
        ("method", "features", "seconds", "labels", "scaling", "tracker", "preferences", "loyalty"),
    ),
    Ensemble: ("Committee", ("forest", "network", "switching")),
    Forest: ("Forest", ("roots", "tested", "thresholds", "targets", "shares")),
    MarkovModels: ("MarkovModels", ("streams", "leaving")),
    Network: ("Network", ("weights", "biases")),
    Perceptron: ("Perceptron", ("network", "leaving")),
    Scaling: ("Scaling", ("unit", "centre", "gain")),
    Stream: ("Stream", ("columns", "entry", "moves", "means", "variances")),
}
"""The name in a file of each class, and of its fields in their order. These never change when the code's names do."""
_PARTS = {name: (part, keys) for part, (name, keys) in _FORMAT.items()}


def save_model(model: BehaviourModel, path: Path) -> None:
    arrays: Arrays = {}
    write_archive(path, _KIND, _packed(model, arrays), arrays)


def load_model(path: Path) -> BehaviourModel:
    document, arrays = read_archive(path, _KIND)
    with validating(path):
        model: BehaviourModel = _unpacked(document, arrays)
        _check(model)
    return model


def _packed(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = value
        return {"array": name}
    if is_dataclass(value):
        name, keys = _FORMAT[type(value)]
        content = [_packed(getattr(value, field.name), arrays) for field in fields(value)]
        return {"part": name, "fields": dict(zip(keys, content, strict=True))}
    return [_packed(item, arrays) for item in value] if isinstance(value, tuple) else value


def _unpacked(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, list):
        return tuple(_unpacked(item, arrays) for item in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        return arrays[value["array"]]
    part, keys = _PARTS[value["part"]]
    return part(*(_unpacked(value["fields"][key], arrays) for key in keys))


def _check(model: BehaviourModel) -> None:
    features, behaviours = len(model.features), len(model.labels)
    require(1 <= features <= MAX_FEATURES and 2 <= behaviours <= MAX_BEHAVIOURS, "size")
    require(all(isinstance(name, str) for name in (model.method, *model.features, *model.labels)), "names")
    require(isinstance(model.tracker, Tracker) and isinstance(model.scaling, Scaling), "parts")
    require(0 < model.seconds < 1e12 and 1 <= model.stickiness < 1e3, "settings")
    require_numbers(model.class_weights, (behaviours,), "class_weights", least=0)
    model.scaling.check(features)
    model.tracker.check(features, behaviours)

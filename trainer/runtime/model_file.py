"""A goal model as a document and arrays, and back. Everything read is checked before it is used."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from trainer.runtime.archive import Arrays, Document, read_archive, require, validating, write_archive
from trainer.runtime.stream.model import StreamModel
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.blend import Blend
from trainer.runtime.trees.chain import Chain
from trainer.runtime.trees.crf import Crf
from trainer.runtime.trees.hmm import Hmm
from trainer.runtime.trees.nodes import NodeModel
from trainer.runtime.trees.prior import GoalPrior
from trainer.runtime.trees.tree import Node, Stop, UsualPath

if TYPE_CHECKING:
    from trainer.runtime.model import Model

KIND = "goal"
NODE_KINDS: dict[str, type[NodeModel]] = {Crf.kind: Crf, Chain.kind: Chain, Hmm.kind: Hmm}
MAX_GOALS = 2000
MAX_ACTIONS = 1_000_000


def write_model(path: Path, model: "Model") -> None:
    writer = _TreeWriter(model)
    document: Document = {
        "method": model.method,
        "vocabulary": model.vocabulary,
        "attributes": [{"name": own.name, "values": own.values, "cuts": own.cuts} for own in model.attributes],
        "nodes": next(iter(model.goals.values())).model.kind,
        "goals": {name: writer.write(tree) for name, tree in model.goals.items()},
        "notes": dict(model.notes),
    }
    arrays = {f"node_{name}": np.concatenate(pieces) for name, pieces in writer.pieces.items()}
    if model.prior:
        arrays["prior"] = model.prior.to_array()
    if model.blend:
        arrays |= {f"blend_{name}": array for name, array in model.blend.to_arrays().items()}
    if model.open_world:
        document["stream"], stream_arrays = model.open_world.to_archive()
        arrays |= stream_arrays
    write_archive(path, KIND, document, arrays)


def read_fields(path: Path) -> tuple[Any, ...]:
    """The fields of a `Model`, in their order."""
    document, arrays = read_archive(path, KIND)
    with validating(path):
        vocabulary = _names(document["vocabulary"], "actions")
        require(0 < len(document["goals"]) <= MAX_GOALS and 0 < len(vocabulary) <= MAX_ACTIONS, "size")
        require(isinstance(document["method"], str) and isinstance(document["notes"], dict), "method or notes")
        attributes = tuple(map(_read_attribute, document["attributes"]))
        reader = _TreeReader(NODE_KINDS[document["nodes"]], arrays, vocabulary, attributes)
        goals = {name: reader.read(tree, frozenset()) for name, tree in document["goals"].items()}
        prior = GoalPrior.from_array(arrays["prior"], attributes, len(goals)) if "prior" in arrays else None
        blend = _read_blend(arrays, len(vocabulary), goals) if document["nodes"] == Chain.kind else None
        stream = None
        if "stream" in document:
            stream = StreamModel.from_archive(document["stream"], arrays, goals, attributes, prior)
        return document["method"], vocabulary, attributes, goals, prior, blend, stream, document["notes"]


class _TreeWriter:
    """Arrays of the same name from all nodes are joined: a file of thousands of tiny members is slow to open."""

    def __init__(self, model: "Model") -> None:
        self._attributes = model.attributes
        self._actions = model.action_codes
        self.pieces: dict[str, list[Any]] = defaultdict(list)

    def write(self, node: Node) -> Document:
        arrays = node.model.to_arrays()
        for name, array in arrays.items():
            self.pieces[name].append(array.ravel())
        return {
            "shapes": {name: array.shape for name, array in arrays.items()},
            "people": node.people,
            "episodes": node.episodes,
            "paths": [[[self._actions[action] for action in path.actions], path.episodes] for path in node.paths],
            "stop": node.stop,
            "attribute": self._attributes.index(node.split) if node.split else None,
            "children": {value: self.write(child) for value, child in node.children.items()},
        }


class _TreeReader:
    def __init__(
        self, kind: type[NodeModel], arrays: Arrays, vocabulary: tuple[str, ...], attributes: tuple[Attribute, ...]
    ) -> None:
        self._kind, self._arrays, self._vocabulary, self._attributes = kind, arrays, vocabulary, attributes
        self._used: dict[str, int] = defaultdict(int)

    def read(self, node: Document, above: frozenset[Attribute]) -> Node:
        arrays = {name: self._take(name, shape) for name, shape in node["shapes"].items()}
        model = self._kind.from_arrays(arrays, len(self._vocabulary))
        paths = tuple(
            UsualPath(tuple(self._vocabulary[action] for action in actions), _count(episodes))
            for actions, episodes in node["paths"]
        )
        people, episodes = _count(node["people"]), _count(node["episodes"])
        if node["attribute"] is None:
            return Node(model, people, episodes, paths, stop=Stop(node["stop"]))
        split = self._attributes[node["attribute"]]
        require(split not in above and node["children"] and set(node["children"]) <= set(split.values), "split")
        children = {value: self.read(child, above | {split}) for value, child in node["children"].items()}
        return Node(model, people, episodes, paths, split, children)

    def _take(self, name: str, shape: list[int]) -> Any:
        require(all(isinstance(side, int) and side >= 0 for side in shape), "shape")
        first = self._used[name]
        self._used[name] += math.prod(shape)
        return self._arrays[f"node_{name}"][first : self._used[name]].reshape(shape)


def _read_attribute(attribute: Document) -> Attribute:
    values, cuts = _names(attribute["values"], "values"), tuple(map(float, attribute["cuts"]))
    require(isinstance(attribute["name"], str) and len(cuts) < len(values) and list(cuts) == sorted(cuts), "attribute")
    return Attribute(attribute["name"], values, cuts)


def _read_blend(arrays: Arrays, vocabulary_size: int, goals: dict[str, Node]) -> Blend:
    own = {name.removeprefix("blend_"): array for name, array in arrays.items() if name.startswith("blend_")}
    return Blend.from_arrays(own, vocabulary_size, len(goals), sum(len(tree.nodes) for tree in goals.values()))


def _names(names: Iterable[str], what: str) -> tuple[str, ...]:
    require(isinstance(names, list) and all(isinstance(name, str) for name in names), what)
    return tuple(names)


def _count(number: int) -> int:
    require(isinstance(number, int) and 0 < number < 2**53, "count")
    return number

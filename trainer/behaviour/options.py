"""The methods, and the choices that shape them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from trainer.runtime.arrays import Ints
from trainer.runtime.behaviour.markov import MAX_JOINT_STATES
from trainer.runtime.errors import TrainerError

Progress: TypeAlias = Callable[[float, str], None]

_STATES, _STATES_A_STREAM = 7, 3


def no_progress(fraction: float, text: str) -> None:
    """For callers that show none."""


class BehaviourMethod(StrEnum):
    AUTO = "auto"
    HMM = "hmm"
    MS_HMM = "ms-hmm"
    MC = "mc"
    MS_MC = "ms-mc"
    MLP = "mlp"

    @property
    def is_markov(self) -> bool:
        return self not in (BehaviourMethod.AUTO, BehaviourMethod.MLP)

    @property
    def is_gaussian(self) -> bool:
        return self in (BehaviourMethod.HMM, BehaviourMethod.MS_HMM)

    @property
    def is_multi_stream(self) -> bool:
        return self in (BehaviourMethod.MS_HMM, BehaviourMethod.MS_MC)


@dataclass(frozen=True)
class Options:
    method: BehaviourMethod = BehaviourMethod.AUTO
    streams: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The features of each stream. Without any, features named STREAM.FEATURE are grouped by their names."""
    states: int | None = None
    """States in each stream of a Markov model. The default is the paper's."""
    seed: int = 0

    def named_streams(self, features: Sequence[str]) -> Mapping[str, Sequence[str]]:
        if self.streams or not all("." in feature for feature in features):
            return self.streams
        streams: dict[str, list[str]] = {}
        for feature in features:
            streams.setdefault(feature.partition(".")[0], []).append(feature)
        return streams

    def layout(self, features: Sequence[str]) -> tuple[list[Ints], int]:
        """The columns of each stream of a Markov model, and the number of states in each."""
        if self.method.is_multi_stream:
            columns, states = _columns(self.named_streams(features), features), self.states or _STATES_A_STREAM
        else:
            columns, states = [np.arange(len(features))], self.states or _STATES
        if states ** len(columns) > MAX_JOINT_STATES:
            raise TrainerError(
                f"{len(columns)} stream(s) of {states} states make more than {MAX_JOINT_STATES} joint states."
                " Use fewer streams or fewer --states."
            )
        return columns, states


def _columns(streams: Mapping[str, Sequence[str]], features: Sequence[str]) -> list[Ints]:
    if not streams:
        raise TrainerError("A multi-stream model needs its streams: give --stream NAME=FEATURE,FEATURE for each.")
    named = [feature for stream in streams.values() for feature in stream]
    if unknown := [feature for feature in named if feature not in features]:
        raise TrainerError(f"No feature is called {unknown[0]!r}. The features are: {', '.join(features)}.")
    if misplaced := [feature for feature in features if named.count(feature) != 1]:
        raise TrainerError(f"Every feature must be in exactly one stream. Check: {', '.join(misplaced)}.")
    return [np.array([features.index(feature) for feature in stream]) for stream in streams.values()]

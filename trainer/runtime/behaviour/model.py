"""A trained behaviour model, whatever its method."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.classifiers import Ensemble, Perceptron
from trainer.runtime.behaviour.frames import Frames, Names, Scaling, by_step
from trainer.runtime.behaviour.markov import MarkovModels
from trainer.runtime.errors import TrainerError

Tracker: TypeAlias = Ensemble | MarkovModels | Perceptron

MAX_BEHAVIOURS = 20
MAX_FEATURES = 200


class FrameLabels(NamedTuple):
    labels: Names
    confidences: Floats


@dataclass(frozen=True)
class BehaviourModel:
    method: str
    features: tuple[str, ...]
    seconds: float
    """The length of the frames that it learned from."""
    labels: tuple[str, ...]
    """One for each of the tracker's behaviours. Clusters may share a label."""
    scaling: Scaling
    tracker: Tracker
    class_weights: Floats
    """[behaviour]: the label maximises probability x weight. `auto` uses frequency^-0.3, to name rare behaviours."""
    stickiness: float = 1.0
    """A further factor on the previous frame's label, so that a near tie does not flicker."""

    def track(self, frames: Frames) -> FrameLabels:
        """A label for every frame, from that frame and its session's earlier ones only."""
        beliefs = self.tracker.filtered(self._scaled(frames), frames.lengths)
        scores = self._by_label(beliefs * self.class_weights)
        chosen = scores.argmax(axis=1)
        for position, _, rows in by_step(frames.lengths):
            if position:
                scores[rows, chosen[rows - 1]] *= self.stickiness
                chosen[rows] = scores[rows].argmax(axis=1)
        return self.answers(chosen, beliefs)

    def best_path(self, frames: Frames) -> FrameLabels:
        """The likeliest labels given each whole session, with the on-line probability of each as its confidence."""
        scaled = self._scaled(frames)
        path = self.tracker.best_path(scaled, frames.lengths)
        return self.answers(path, self.tracker.filtered(scaled, frames.lengths))

    def classify(self, frames: Frames) -> FrameLabels:
        """One label for each session."""
        beliefs = self.tracker.classify(self._scaled(frames), frames.lengths)
        return self.answers(self._by_label(beliefs * self.class_weights).argmax(axis=1), beliefs)

    def _scaled(self, frames: Frames) -> Floats:
        if missing := [feature for feature in self.features if feature not in frames.features]:
            raise TrainerError(f"The frames lack features that the model learned from: {', '.join(missing)}.")
        return self.scaling(frames.values[:, [frames.features.index(feature) for feature in self.features]])

    def _by_label(self, beliefs: Floats) -> Floats:
        """Each behaviour's value becomes the total of all that share its label."""
        return beliefs @ np.equal.outer(self.labels, self.labels).astype(float)  # type: ignore[no-any-return]

    def answers(self, chosen: Ints, beliefs: Floats) -> FrameLabels:
        """The labels of chosen behaviours, each with its probability."""
        confidences = self._by_label(beliefs)[np.arange(len(chosen)), chosen]
        return FrameLabels(np.array(self.labels)[chosen], confidences.clip(0, 1))

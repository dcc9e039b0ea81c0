"""Supervised learning: labelled frames in, a behaviour model out."""

import numpy as np
from threadpoolctl import threadpool_limits

from trainer.behaviour.classifiers import fit_ensemble, fit_least_squares
from trainer.behaviour.markov import exit_probabilities, fit_stream, initial_stream
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.classifiers import Perceptron
from trainer.runtime.behaviour.frames import UNLABELLED, Frames, Scaling
from trainer.runtime.behaviour.markov import MarkovModels
from trainer.runtime.behaviour.model import MAX_BEHAVIOURS, MAX_FEATURES, BehaviourModel, Tracker
from trainer.runtime.errors import TrainerError

_BALANCE = 0.3
"""0 would aim at the share of frames right, 1 at the mean recall of the behaviours."""
_STICKINESS = 1.3


def fit(frames: Frames, options: Options) -> BehaviourModel:
    """Frames without a label teach nothing, but `auto` sees them as the past of those that follow."""
    check_trainable(frames)
    behaviours, scaling, recordings = frames.behaviours, Scaling.of(frames.values), frames.recordings()
    classes = np.searchsorted(behaviours, recordings.labels[recordings.starts])
    tracker: Tracker
    class_weights, stickiness = np.ones(len(behaviours)), 1.0
    with threadpool_limits(1):  # The matrices are small: more threads only wait for each other.
        if options.method is BehaviourMethod.AUTO:
            tracker = fit_ensemble(frames, scaling, options.seed)
            class_weights *= np.bincount(classes, recordings.lengths) ** -_BALANCE
            stickiness = _STICKINESS
        else:
            tracker = _fit_published(scaling(recordings.values), recordings, classes, options)
    method = options.method.value
    return BehaviourModel(
        method, frames.features, frames.seconds, behaviours, scaling, tracker, class_weights, stickiness
    )


def check_features(frames: Frames) -> None:
    if not 1 <= len(frames.features) <= MAX_FEATURES:
        raise TrainerError(f"A model takes 1 to {MAX_FEATURES} features; these frames have {len(frames.features):,}.")


def check_trainable(frames: Frames) -> None:
    check_features(frames)
    count = len(frames.behaviours)
    if count == 0:
        raise TrainerError("No frame has a label. Add a `label` column, or find groups with `behaviour cluster`.")
    if count == 1:
        raise TrainerError(f"Every labelled frame is {frames.behaviours[0]!r}; a model needs at least two behaviours.")
    if count > MAX_BEHAVIOURS:
        raise TrainerError(f"The frames have {count:,} different labels; a model holds at most {MAX_BEHAVIOURS}.")
    labelled = frames.values[frames.labels != UNLABELLED]
    if not (np.fmax.reduce(labelled) > np.fmin.reduce(labelled)).any():
        raise TrainerError("Every labelled frame has the same values, so nothing tells the behaviours apart.")


def _fit_published(scaled: Floats, recordings: Frames, classes: Ints, options: Options) -> MarkovModels | Perceptron:
    lengths, weights = recordings.lengths, np.eye(classes.max() + 1)[classes]
    members, exit_probability = np.repeat(weights, lengths, axis=0), exit_probabilities(lengths, weights)
    if options.method is BehaviourMethod.MLP:
        return Perceptron(fit_least_squares(scaled, members, options.seed), exit_probability)
    layout, states = options.layout(recordings.features)
    guesses = [
        initial_stream(scaled, members, part, states, options.method.is_gaussian, options.seed) for part in layout
    ]
    return MarkovModels(tuple(fit_stream(guess, scaled, lengths, weights) for guess in guesses), exit_probability)

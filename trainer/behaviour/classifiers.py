"""Fitting the default ensemble and the paper's perceptron with scikit-learn, keeping only their arrays."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.classifiers import LEAF, Ensemble, Forest, Network, with_history, with_previous
from trainer.runtime.behaviour.frames import UNLABELLED, Frames, Scaling

_BATCH = 256
_EPOCHS = 15
_FEWEST_UPDATES, _MOST_UPDATES = 150, 4000
_PRIOR_PRECISION = 5.0
_FRAMES_A_LEAF = 6
_MOST_LEAVES = 8000
_FRAMES_A_TREE = 100_000
_RECORDINGS_JOINED = 4
_CHANGES_TO_LEARN_FROM = 10
"""For each behaviour."""
_FRAMES_WANTED, _MOST_COPIES = 4000, 12


def fit_ensemble(frames: Frames, scaling: Scaling, seed: int) -> Ensemble:
    behaviours = frames.behaviours
    frames, copies = _with_changes(frames, seed)
    history = with_history(scaling(frames.values), frames.lengths)
    is_known = frames.labels != UNLABELLED
    current = np.where(is_known, np.searchsorted(behaviours, frames.labels), -1)
    previous = np.roll(current, 1)
    previous[frames.starts] = -1
    history, current, previous = history[is_known], current[is_known], previous[is_known]
    with ThreadPoolExecutor(1) as pool:  # Trees grow without the interpreter lock, so they cost no extra time.
        forest = pool.submit(fit_forest, history, current, copies, seed)
        network = fit_classifier(history, current, copies, seed)
        switching = fit_classifier(with_previous(history, previous, len(behaviours)), current, copies, seed + 1)
        return Ensemble(forest.result(), network, switching)


def _with_changes(frames: Frames, seed: int) -> tuple[Frames, int]:
    """Sessions to learn changes of behaviour from, and how often they hold each frame.

    A tracker that saw few changes would stick to its first answer, or expect the one order it was shown.
    So such recordings are joined at random, several times over if they are few.
    """
    is_known = frames.labels != UNLABELLED
    is_change = (frames.labels != np.roll(frames.labels, 1)) & is_known & np.roll(is_known, 1)
    needed = max(frames.labelled_sessions.sum(), _CHANGES_TO_LEARN_FROM * len(frames.behaviours))
    if np.delete(is_change, frames.starts).sum() >= needed:
        return frames, 1
    recordings = frames.recordings()
    copies = int(np.clip(_FRAMES_WANTED // len(recordings.values), 1, _MOST_COPIES))
    random = np.random.default_rng(seed)
    people = np.unique(recordings.users, return_inverse=True)[1]
    # A session should keep to one person's habits, unless each person shows one behaviour only.
    shown = len(set(zip(people, recordings.labels[recordings.starts], strict=True)))
    if shown < 2 * (people.max() + 1):
        people[:] = 0
    order = np.concatenate([np.lexsort((random.random(len(people)), people)) for _ in range(copies)])
    return recordings.select(order).joined(np.arange(len(order)) // _RECORDINGS_JOINED), copies


def fit_classifier(inputs: Floats, behaviours: Ints, copies: int, seed: int) -> Network:
    """A network whose outputs are log probabilities. `copies` is how often each frame is among the inputs."""
    network = _fit(MLPClassifier(hidden_layer_sizes=(96, 48), random_state=seed), inputs, behaviours, copies)
    if len(network.biases[-1]) > 1:
        return network
    # For two classes scikit-learn has one output: the second's log odds.
    weights, biases = np.pad(network.weights[-1], ((0, 0), (1, 0))), np.pad(network.biases[-1], (1, 0))
    return Network((*network.weights[:-1], weights), (*network.biases[:-1], biases))


def fit_least_squares(inputs: Floats, targets: Floats, seed: int) -> Network:
    """A network with one hidden layer, trained on squared error as in the paper."""
    return _fit(MLPRegressor(hidden_layer_sizes=(32,), random_state=seed), inputs, targets, copies=1)


def _fit(learner: MLPClassifier | MLPRegressor, inputs: Floats, targets: Floats | Ints, copies: int) -> Network:
    """Averaging the weights of the last epochs removes most of the noise of stochastic steps."""
    batch = min(_BATCH, len(inputs))
    updates = math.ceil(len(inputs) / batch)
    epochs = math.ceil(np.clip(_EPOCHS * updates, _FEWEST_UPDATES, _MOST_UPDATES) / updates)
    # scikit-learn divides the penalty by the batch size; this makes it one fixed prior, whatever the amount of data.
    alpha = _PRIOR_PRECISION * batch * copies / len(inputs)
    learner.set_params(alpha=alpha, batch_size=batch, learning_rate_init=0.003, shuffle=False)
    classes = {"classes": np.unique(targets)} if isinstance(learner, MLPClassifier) else {}
    random, narrow = np.random.default_rng(learner.random_state), inputs.astype(np.float32)
    late = []
    for epoch in range(epochs):
        order = random.permutation(len(inputs))
        learner.partial_fit(narrow[order], targets[order], **classes)
        if 3 * (epoch + 1) > 2 * epochs:
            late.append([layer.copy() for layer in learner.coefs_ + learner.intercepts_])
    layers = tuple(np.mean(versions, axis=0) for versions in zip(*late, strict=True))
    return Network(layers[: len(learner.coefs_)], layers[len(learner.coefs_) :])


def fit_forest(inputs: Floats, behaviours: Ints, copies: int, seed: int) -> Forest:
    """Extremely randomised trees: more of them for little data, where they are cheap and each is noisy."""
    used = min(len(inputs), _FRAMES_A_TREE)
    rarest = int(np.bincount(behaviours).min())
    learner = ExtraTreesClassifier(
        int(np.clip(1_000_000 // used, 30, 150)),
        min_samples_leaf=max(min(_FRAMES_A_LEAF * copies, rarest // 3), used // _MOST_LEAVES, 1),
        max_features=0.25,
        bootstrap=used < len(inputs),
        max_samples=used if used < len(inputs) else None,
        random_state=seed,
    )
    return forest_of(learner.fit(inputs, behaviours))


def forest_of(learner: ExtraTreesClassifier) -> Forest:
    trees = [estimator.tree_ for estimator in learner.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    is_leaf = np.concatenate([tree.children_left < 0 for tree in trees])
    right = np.concatenate([tree.children_right + root for tree, root in zip(trees, roots, strict=True)])
    return Forest(
        roots.astype(np.int32),
        np.where(is_leaf, LEAF, np.concatenate([tree.feature for tree in trees])).astype(np.int32),
        np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        np.where(is_leaf, np.cumsum(is_leaf) - 1, right).astype(np.int32),
        np.concatenate([tree.value[:, 0] for tree in trees])[is_leaf].astype(np.float16),
    )

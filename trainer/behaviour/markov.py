"""Fitting the streams of the Markov models: Baum-Welch, batched and weighted."""

from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.frames import by_step, starts_of
from trainer.runtime.behaviour.markov import Stream

MOST_ITERATIONS = 40
TOLERANCE = 1e-3
"""The gain in log-likelihood a frame below which EM stops."""
PSEUDO_COUNT = 0.2
MEAN_WEIGHT = 0.01
"""The weight, in frames, that pulls a state's mean toward the overall mean; it keeps an unused state finite."""
_VARIANCE_SHARE = 0.1
_FRAMES_FOR_CENTRES = 5000


def scatter_prior(frames: Floats, states: int) -> Floats:
    """Squared deviation added to every state, which also counts one frame more.

    It grows with the data, because a state on the zeros of a count would outweigh any fixed prior and collapse.
    """
    return 1 + _VARIANCE_SHARE * frames / states


def initial_stream(scaled: Floats, members: Floats, columns: Ints, states: int, is_gaussian: bool, seed: int) -> Stream:
    """Uniform transitions between k-means centres. `members` is [frame, behaviour], one or zero."""
    values, behaviours = scaled[:, columns], members.shape[1]
    if is_gaussian:
        means = np.array([_centres(values[is_member > 0], states, seed) for is_member in members.T])
    else:  # One code book for all, or the behaviours' likelihoods could not be compared.
        means = np.tile(_centres(values, states, seed), (behaviours, 1, 1))
    uniform = np.full((behaviours, states, states), 1 / states)
    return Stream(columns, uniform[:, 0], uniform, means, np.ones_like(means) if is_gaussian else None)


def _centres(values: Floats, count: int, seed: int) -> Floats:
    sample = np.random.default_rng(seed).permutation(values)[:_FRAMES_FOR_CENTRES]
    distinct = np.unique(sample.round(6), axis=0)
    if len(distinct) <= count:
        return np.resize(distinct, (count, values.shape[1]))
    return KMeans(count, n_init=1, random_state=seed).fit(sample).cluster_centers_  # type: ignore[no-any-return]


def fit_stream(guess: Stream, scaled: Floats, lengths: Ints, weights: Floats) -> Stream:
    """Each behaviour's model from its own recordings; `weights` is [recording, behaviour], one or zero."""
    if guess.variances is None:
        return reestimate(guess, np.exp(guess.log_emission(scaled)), scaled, lengths, weights)
    fitted = []
    for behaviour, is_own in enumerate(weights.T > 0):
        parameters = (part[behaviour, None] for part in (guess.initial, guess.transition, guess.means, guess.variances))
        hmm = _converged(Stream(guess.columns, *parameters), scaled[np.repeat(is_own, lengths)], lengths[is_own])
        fitted.append((hmm.initial, hmm.transition, hmm.means, hmm.variances))
    return Stream(guess.columns, *map(np.concatenate, zip(*fitted, strict=True)))


def _converged(hmm: Stream, scaled: Floats, lengths: Ints) -> Stream:
    best = -np.inf
    for _ in range(MOST_ITERATIONS):
        filtered, likelihoods = hmm.forward(hmm.log_emission(scaled), lengths)
        if likelihoods.sum() - best < TOLERANCE * len(scaled):
            break
        best, hmm = likelihoods.sum(), reestimate(hmm, filtered, scaled, lengths, np.ones_like(likelihoods))
    return hmm


def reestimate(stream: Stream, filtered: Floats, scaled: Floats, lengths: Ints, weights: Floats) -> Stream:
    """One Baum-Welch step in which each recording counts with `weights[recording, behaviour]`.

    A Markov chain's states are seen, so for it this one step is plain counting.
    """
    occupancy, transition = _smooth(stream, filtered, lengths, weights)
    stream = replace(
        stream, initial=_smoothed(occupancy[starts_of(lengths)].sum(axis=0)), transition=_smoothed(transition)
    )
    if stream.variances is None:
        return stream
    values, frames = scaled[:, stream.columns], occupancy.sum(axis=0)[..., None]
    sums = np.tensordot(occupancy, values, (0, 0))
    means = sums / (frames + MEAN_WEIGHT)
    scatter = np.tensordot(occupancy, values**2, (0, 0)) - means * sums
    prior = scatter_prior(frames.sum(axis=1, keepdims=True), frames.shape[1])
    return replace(stream, means=means, variances=(scatter + prior) / (frames + 1))


def _smooth(stream: Stream, filtered: Floats, lengths: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted P(state | whole recording) [frame, behaviour, state], and the expected transition counts."""
    occupancy = filtered * np.repeat(weights, lengths, axis=0)[..., None]
    transition = np.zeros_like(stream.transition)
    for position, _, rows in reversed(list(by_step(lengths))):
        if position:
            before = filtered[rows - 1].swapaxes(0, 1)
            ratio = occupancy[rows].swapaxes(0, 1) / (before @ stream.transition)
            transition += before.swapaxes(1, 2) @ ratio
            occupancy[rows - 1] = (before * (ratio @ stream.transition.swapaxes(1, 2))).swapaxes(0, 1)
    return occupancy, transition * stream.transition


def _smoothed(counts: Floats) -> Floats:
    smoothed = counts + PSEUDO_COUNT
    return smoothed / smoothed.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]


def exit_probabilities(lengths: Ints, weights: Floats) -> Floats:
    """P(the behaviour ends after a frame), as [behaviour]: (recordings + 0.5) / (frames + 1)."""
    return (weights.sum(axis=0) + 0.5) / (lengths @ weights + 1)  # type: ignore[no-any-return]

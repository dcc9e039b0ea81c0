"""One person's leaf as a probabilistic automaton: the sparse form in which chains and HMMs alike are filtered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trainer.runtime.arrays import Flags, Floats, Ints, distinct, sums
from trainer.runtime.stream.constants import Tuned
from trainer.runtime.stream.counts import BORDER, FIRST_ACTION, Transitions
from trainer.runtime.trees.chain import OWN_ACTION_SHARE, Smoothing, smoothed
from trainer.runtime.trees.hmm import Hmm

_LEAST_ARC = 1e-3  # An HMM's less likely arcs go to the backoff, so that a state has at most a thousand.


class Arcs(NamedTuple):
    """P(action, target state | source state, the task goes on); each array is (arcs,)."""

    source: Ints
    action: Ints
    target: Ints
    probability: Floats


class Landings(NamedTuple):
    """Where an action leads when it is drawn from the backoff; each array is (landings,)."""

    action: Ints
    target: Ints
    share: Floats  # P(target | action)
    frequency: Floats  # P(action, target) over all of the task's steps


class Automaton(NamedTuple):
    """State 0 is the start. For each state, its arcs, its backoff and its stray probability sum to at most 1."""

    arcs: Arcs
    landings: Landings
    end: Floats  # (states,) P(the task ends | state)
    backoff: Floats  # (states,)
    stray: Floats  # (states,)
    repetition: Floats  # (states,) the likelihood of merely repeating one of the latest actions


class Root:
    """What a tree's root says of all its user types: which actions are steps, and how often people stray."""

    def __init__(self, counts: Transitions) -> None:
        """`counts` is pooled and not empty."""
        self.tasks = max(counts.tasks, 1e-9)
        self.counts = counts
        actions = distinct(np.concatenate([counts.before, counts.after]))
        before, after = actions.searchsorted(counts.before), actions.searchsorted(counts.after)
        uses = sums(after, counts.times, len(actions)) * (actions != BORDER)
        inner = counts.times * (counts.before != BORDER) * (counts.after != BORDER)
        usual_neighbour = np.zeros(len(actions))
        np.maximum.at(usual_neighbour, np.append(before, after), np.append(inner, inner))
        is_habit = (usual_neighbour >= Tuned.habit_uses) & (2 * usual_neighbour > uses)
        is_step = ((uses > Tuned.rare_rate * self.tasks) | is_habit) & (actions >= FIRST_ACTION)

        self.steps = actions[is_step]
        self.strays, self.stray_uses = actions[~is_step], uses[~is_step]
        self.frequency = uses[is_step] / (uses[is_step].sum() + 1e-9)
        self.length = max(float(uses.sum()) / self.tasks, 1.0)
        strays, imagined = Tuned.stray_prior
        self.stray = (float(self.stray_uses.sum()) + strays) / (float(uses.sum()) + imagined)
        self._states = np.append(BORDER, self.steps)

    def chain(self, path: Sequence[tuple[Transitions, Smoothing]], opening: Floats) -> Automaton:
        """The chain of the last node of `path`, which begins with this root. A state is the latest step.

        `opening` is P(first action) over all tasks, for each action.
        """
        size, weight = len(self._states), max(1, Tuned.least_examples / self.tasks)
        counts, (strength, share) = path[0][0].scaled(weight), path[0][1]
        end = smoothed(*self._ends(counts), Tuned.end_strength, np.full(size, 1 / self.length))
        source, target, times = self._between_steps(counts)
        probability = (1 - share) * times / (sums(source, times, size) + strength)[source]
        backoff = 1 - sums(source, probability, size)
        for counts, (strength, _) in path[1:]:
            # Each probability is the parent's times observed over expected, so that a few uses change little.
            doubt = min(Tuned.leaf_caution * strength, Tuned.most_leaf_strength)
            ends, uses = self._ends(counts)
            ending = end * (ends + doubt) / (end * uses + doubt)
            end = ending / (ending + (1 - end) * (uses - ends + doubt) / ((1 - end) * uses + doubt))
            times = self._between_steps(counts).times_of(source, target)
            departures = sums(source, times, size)
            probability *= (times + doubt) / (probability * departures[source] + doubt)
            backoff *= doubt / (backoff * departures + doubt)
            total = sums(source, probability, size) + backoff
            probability, backoff = probability / total[source], backoff / total
        landings = Landings(self.steps, np.arange(1, size), np.ones(size - 1), self.frequency)
        return self._finish(Arcs(source, self._states[target], target, probability), landings, end, backoff, opening)

    def hmm(self, hmm: Hmm, codes: Ints, opening: Floats) -> Automaton:
        """A Baum-Welch leaf with its hidden states: an arc from i to j on action a has A[i, j] B[j, a]."""
        size, state = len(hmm.start) + 1, self._state_of(codes[hmm.actions])
        is_step = state < len(self._states)
        state, emission = state[is_step], hmm.emission[:, :-1][:, is_step]
        transition = np.vstack([hmm.start, hmm.transition])
        # Emissions of rare actions are the strays, which leave the state as it was.
        transition /= (transition @ emission.sum(axis=1))[:, None] + 1e-12
        hidden, symbol = np.nonzero(emission > _LEAST_ARC)
        action, emitted = self._states[state[symbol]], emission[hidden, symbol]
        joint = transition[:, hidden] * emitted
        source, pair = np.nonzero(joint > _LEAST_ARC)
        # Baum-Welch hardly smooths, so the leaf keeps the backoff of a chain that has seen as many tasks.
        tasks = max(self.tasks, Tuned.least_examples)
        arcs = Arcs(source, action[pair], hidden[pair] + 1, joint[source, pair] * tasks / (tasks + 1))

        share = emitted / sums(symbol, emitted, len(state))[symbol]
        landings = Landings(action, hidden + 1, share, share * self.frequency[state[symbol] - 1])
        ends, uses = self._ends(self.counts.scaled(tasks / self.tasks))
        end_after = smoothed(ends, uses, Tuned.end_strength, np.full(len(ends), 1 / self.length))
        end = np.append(0, emission @ end_after[state] / (emission.sum(axis=1) + 1e-12))
        return self._finish(arcs, landings, end, 1 - sums(source, arcs.probability, size), opening)

    def _state_of(self, actions: Ints) -> Ints:
        """The place among BORDER and the steps; one past the last for a stray."""
        places = self._states.searchsorted(actions)
        return np.where(self._states.take(places, mode="clip") == actions, places, len(self._states))

    def _between_steps(self, counts: Transitions) -> Transitions:
        """From state to state, without ends and strays."""
        source, target, size = self._state_of(counts.before), self._state_of(counts.after), len(self._states)
        return Transitions(source, target, counts.times).where((source < size) & (target < size) & (target > 0))

    def _ends(self, counts: Transitions) -> tuple[Floats, Floats]:
        """How often a task ended in each state, and how often it was there."""
        source, size = self._state_of(counts.before), len(self._states) + 1
        return sums(source, counts.times * (counts.after == BORDER), size)[:-1], sums(source, counts.times, size)[:-1]

    def _finish(self, arcs: Arcs, landings: Landings, end: Floats, backoff: Floats, opening: Floats) -> Automaton:
        """Make room for strays, and spell the start's backoff out as arcs: it depends on no earlier action."""
        shared = (1 - OWN_ACTION_SHARE) * opening[landings.action] * landings.share
        joining = backoff[0] * (OWN_ACTION_SHARE * landings.frequency + shared)
        arcs = _with_start(_with_missed_first_step(arcs, len(end)), landings, joining)
        backoff[0] = end[0] = 0
        steady = 1 - self.stray
        arcs = arcs._replace(probability=arcs.probability * steady)
        return Automaton(
            arcs, landings, end, backoff * steady, np.full(len(end), self.stray), np.full(len(end), Tuned.repetition)
        )


def look_alike(goal: Automaton, length: float, is_everyday: Flags) -> Automaton:
    """Untaught work that shares this goal's beginning, or a later stretch, and may part from it after any step.

    A long task leaves more room for that than a short one, so its first steps say less. An everyday action says
    next to nothing.
    """
    usual = float(np.interp(length, Tuned.look_alike_lengths, Tuned.look_alike_survival))
    arcs, landings, later = goal.arcs, goal.landings, Tuned.look_alike_later * (1 - goal.stray[0])
    # Only a step forward tells the two apart: straying or starting again is as likely in both.
    survival = np.where(is_everyday[arcs.action], Tuned.everyday_survival, usual)
    going_on = 1 - sums(arcs.source, (1 - survival) * arcs.probability, len(goal.end))
    going_on[0] = 1
    kept = np.where(arcs.source, survival / going_on[arcs.source], 1 - Tuned.look_alike_later)
    return Automaton(
        _with_start(arcs._replace(probability=arcs.probability * kept), landings, later * landings.frequency),
        landings,
        1 - (1 - goal.end) * going_on,
        goal.backoff / going_on,
        goal.stray / going_on,
        goal.repetition / going_on,
    )


def _with_missed_first_step(arcs: Arcs, states: int) -> Arcs:
    """A task may seem to begin at its second step, when the first was done another way or not captured."""
    is_first, missed = arcs.source == 0, Tuned.missed_first_step
    second = sums(arcs.target, arcs.probability * is_first, states)[arcs.source] * arcs.probability
    late = Arcs(0 * arcs.source, arcs.action, arcs.target, missed * second)
    arcs = arcs._replace(probability=arcs.probability * (1 - missed * is_first))
    return Arcs._make(np.append(own, more[second > _LEAST_ARC]) for own, more in zip(arcs, late, strict=True))


def _with_start(arcs: Arcs, landings: Landings, probability: Floats) -> Arcs:
    """With an arc more from the start to each landing."""
    first = Arcs(np.zeros_like(landings.target), landings.action, landings.target, probability)
    return Arcs._make(map(np.concatenate, zip(arcs, first, strict=True)))

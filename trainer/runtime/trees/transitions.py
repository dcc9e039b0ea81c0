"""A node's transition probabilities between actions, as in Table 1 of Antwarg, Rokach and Shapira (2012)."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from trainer.runtime.arrays import Floats
from trainer.runtime.trees.chain import START, Chain
from trainer.runtime.trees.hmm import Hmm
from trainer.runtime.trees.tree import Node

Transitions: TypeAlias = dict[str | None, dict[str, float]]
"""P(next action | current action), by current action and then likeliest first. The key None is an episode's start."""

SHOWN_ACTIONS = 12
_LEAST_PROBABILITY = 0.001
_FLAT = 1.5  # A row whose probabilities differ by a smaller factor is just the prior.


class TransitionTable(NamedTuple):
    """Rows are the start and then the actions; columns are the actions, by number, and then any left out."""

    actions: list[str]
    header: list[str]
    probabilities: list[list[float]]

    def cells(self) -> list[list[str]]:
        return [[f"{value:.2f}" if value >= 0.005 else "·" for value in row] for row in self.probabilities]


def transitions(node: Node, vocabulary: Sequence[str]) -> Transitions:
    """Commonest current action first. An action that nothing follows has an empty row, and a CRF has no rows."""
    if isinstance(node.model, Chain):
        found = _of_chain(node.model, vocabulary)
    elif isinstance(node.model, Hmm):
        found = _of_hmm(node.model, vocabulary, {action for path in node.paths for action in path.actions[:-1]})
    else:
        return {}
    return {action: dict(sorted(row.items(), key=lambda item: -item[1])) for action, row in found.items()}


def transition_table(node: Node, vocabulary: Sequence[str]) -> TransitionTable | None:
    """The matrix of the node's commonest actions, in the order in which its usual paths reach them."""
    rows = transitions(node, vocabulary)
    if not rows:
        return None
    shown = [action for action in rows if action is not None][:SHOWN_ACTIONS]
    on_paths = [action for path in node.paths for action in path.actions if action in shown]
    actions = list(dict.fromkeys(on_paths + shown))
    header = [str(number) for number in range(1, len(actions) + 1)]
    matrix = [[rows[current].get(action, 0.0) for action in actions] for current in (None, *actions)]
    if len(rows) - 1 > len(actions):
        header.append("other")
        matrix = [[*row, bool(rows[current]) - sum(row)] for current, row in zip((None, *actions), matrix, strict=True)]
    return TransitionTable(actions, header, matrix)


def _of_chain(chain: Chain, vocabulary: Sequence[str]) -> Transitions:
    """Relative frequencies in the node's own episodes, before smoothing."""
    before, after, counts = chain.moves.T
    arrivals, departures = np.bincount(after, counts), np.bincount(before - START, counts)
    commonest = np.argsort(-arrivals, kind="stable")[: np.count_nonzero(arrivals)]
    rows: Transitions = {None: {}} | {vocabulary[action]: {} for action in commonest}
    for current, action, share in zip(before, after, (counts / departures[before - START]).tolist(), strict=True):
        rows.setdefault(None if current == START else vocabulary[current], {})[vocabulary[action]] = share
    return rows


def _of_hmm(hmm: Hmm, vocabulary: Sequence[str], followed: set[str]) -> Transitions:
    """Σ P(state | current) P(next state | state) P(next | next state), with P(state | current) by Bayes' rule.

    A state's share of the training data is in inverse proportion to its probability of an action never seen, which
    comes from the prior alone. An HMM has no end, so an action that nothing `followed` keeps the prior's flat row.
    """
    names, emission = [vocabulary[action] for action in hmm.actions], hmm.emission[:, :-1]
    joint = emission / hmm.emission[:, -1:]
    frequencies, onward = joint.sum(axis=0), hmm.transition @ emission

    def likely(row: Floats) -> dict[str, float]:
        return {names[action]: float(row[action]) for action in np.flatnonzero(row >= _LEAST_PROBABILITY)}

    rows: Transitions = {None: likely(hmm.start @ emission)}
    for current in np.argsort(-frequencies, kind="stable"):
        state = hmm.transition[joint[:, current].argmax()]
        is_last = len(state) > 1 and state.max() < _FLAT * state.min() and names[current] not in followed
        rows[names[current]] = {} if is_last else likely(joint[:, current] @ onward / frequencies[current])
    return rows

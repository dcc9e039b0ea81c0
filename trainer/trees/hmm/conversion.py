"""Any HMM node as an hmmlearn model."""

from typing import cast

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from trainer.runtime.episodes import Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.model import Model
from trainer.runtime.trees.chain import START, Chain, ChainSet
from trainer.runtime.trees.hmm import Hmm

MAX_DENSE_STATES = 5000


def to_hmmlearn(model: Model, goal: str, profile: Profile | None = None) -> CategoricalHMM:
    """The node of a goal's tree that this profile leads to; without a profile, the root.

    Symbol `i` is `model.vocabulary[i]`, and one more symbol stands for every other action.
    """
    if goal not in model.goals:
        raise TrainerError(f"The model has no goal '{goal}'.")
    ancestors = [node.model for node in model.goals[goal].ancestors(profile or {})]
    leaf, size = ancestors[-1], len(model.vocabulary)
    if isinstance(leaf, Hmm):
        start, transition = leaf.start.copy(), leaf.transition.copy()
        emission = leaf.action_emission(size)[:, leaf.symbols(np.arange(size + 1))]
    elif model.blend is None:
        raise TrainerError(f"The nodes of a {model.method} model are not HMMs.")
    elif size >= MAX_DENSE_STATES:
        raise TrainerError(f"hmmlearn's tables are dense, and this model has too many actions for that: {size:,}.")
    else:
        chains = ChainSet(model.blend.shared, [cast(list[Chain], ancestors)], size)
        rows = (
            np.array([chains.probabilities(before, after)[0] for after in range(size + 1)])
            for before in range(START, size + 1)
        )
        start, *moves = rows
        transition, emission = np.array(moves), np.eye(size + 1)
    converted = CategoricalHMM(len(start), n_features=size + 1, init_params="", implementation="scaling")
    converted.startprob_, converted.transmat_, converted.emissionprob_ = start, transition, emission
    return converted

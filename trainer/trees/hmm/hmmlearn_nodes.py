"""hmmlearn as a node learner, and any HMM node as an hmmlearn model."""

import logging
from collections.abc import Sequence
from typing import cast

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from trainer.inputs import as_name, as_profile
from trainer.interface import ModelOrPath, load
from trainer.parallel import in_parallel
from trainer.runtime.episodes import Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.trees.chain import START, Chain, ChainSet
from trainer.runtime.trees.hmm import Hmm
from trainer.trees.corpus import Corpus
from trainer.trees.hmm.baum_welch import SMOOTHING
from trainer.trees.hmm.learner import HmmLearner
from trainer.trees.learner import Fitted, Group

MAX_DENSE_STATES = 5000


class HmmlearnLearner(HmmLearner):
    """hmmlearn makes every Baum-Welch step, one node at a time, with `HmmLearner`'s start and Dirichlet priors."""

    def fit(self, corpus: Corpus, groups: Sequence[Group]) -> list[Fitted]:
        # It warns of more parameters than actions and of a falling likelihood; the priors account for both.
        logging.getLogger("hmmlearn").setLevel(logging.ERROR)
        initial = HmmLearner(self.states, iterations=0).fit(corpus, groups)
        hmms = in_parallel(lambda node: self._train(corpus, node), initial, self.jobs)
        prefixes = self.prefix_scores(corpus, hmms, [group.episodes for group in groups])
        return [
            Fitted(hmm, group.episodes, scores[corpus.lengths[group.episodes].cumsum() - 1])
            for hmm, group, scores in zip(hmms, groups, prefixes, strict=True)
        ]

    def _train(self, corpus: Corpus, node: Fitted) -> Hmm:
        hmm, symbols = cast(Hmm, node.model), len(corpus.vocabulary) + 1
        states, actions_of_column = len(hmm.start), np.append(np.ones(len(hmm.actions)), symbols - len(hmm.actions))
        peer = CategoricalHMM(states, n_iter=self.iterations, tol=-np.inf, init_params="", implementation="scaling")
        peer.startprob_prior = peer.transmat_prior = 1 + SMOOTHING / states
        peer.emissionprob_prior, peer.n_features = 1 + SMOOTHING / symbols * actions_of_column, len(actions_of_column)
        peer.startprob_, peer.transmat_, peer.emissionprob_ = hmm.start, hmm.transition, hmm.emission
        peer.fit(hmm.symbols(corpus.actions[corpus.positions(node.episodes)])[:, None], corpus.lengths[node.episodes])
        return Hmm(hmm.actions, peer.startprob_, peer.transmat_, peer.emissionprob_)


def to_hmmlearn(model: ModelOrPath, goal: str, profile: Profile | None = None) -> CategoricalHMM:
    """The node of a goal's tree that this profile leads to; without a profile, the root.

    Symbol `i` is `model.vocabulary[i]`, and one more symbol stands for every other action.
    """
    model, goal = load(model), as_name(goal, "goal")
    if goal not in model.goals:
        raise TrainerError(f"The model has no goal '{goal}'.")
    ancestors = [node.model for node in model.goals[goal].ancestors(as_profile(profile))]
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
        start, *later = rows
        transition, emission = np.array(later), np.eye(size + 1)
    converted = CategoricalHMM(len(start), n_features=size + 1, init_params="", implementation="scaling")
    converted.startprob_, converted.transmat_, converted.emissionprob_ = start, transition, emission
    return converted

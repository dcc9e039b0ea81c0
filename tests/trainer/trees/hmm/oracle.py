"""The same fit in hmmlearn."""

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from trainer.trees.hmm.baum_welch import SMOOTHING


def fit_with_hmmlearn(start, sequences, vocabulary_size, iterations):
    """From the same start, with the same smoothing and iterations: the model, and the sequences' log-likelihood."""
    states = np.full(len(start.start), SMOOTHING / len(start.start))
    others = vocabulary_size + 1 - len(start.actions)
    symbols = np.append(np.ones(len(start.actions)), others) * SMOOTHING / (vocabulary_size + 1)
    model = CategoricalHMM(
        len(states),
        n_features=len(symbols),
        n_iter=iterations,
        tol=-np.inf,
        init_params="",
        implementation="scaling",
        startprob_prior=1 + states,
        transmat_prior=1 + states,
        emissionprob_prior=1 + symbols,
    )
    model.startprob_, model.transmat_, model.emissionprob_ = start.start, start.transition, start.emission
    observed, lengths = start.symbols(np.concatenate(sequences))[:, None], [len(sequence) for sequence in sequences]
    return model.fit(observed, lengths), model.score(observed, lengths)

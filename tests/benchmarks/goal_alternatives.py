"""What people would use in place of the goal trees. Each answers after the first `STEPS` actions of every episode."""

import logging
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from lightgbm import LGBMClassifier
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from trainer.runtime.trees.attributes import as_number

STEPS = 10


def boosted_trees():
    settings = {"learning_rate": 0.05, "colsample_bytree": 0.5, "reg_lambda": 1.0, "random_state": 0}
    return LGBMClassifier(n_estimators=150, num_leaves=15, n_jobs=1, verbose=-1, **settings)


CLASSIFIERS = {
    "LightGBM": boosted_trees,
    "logistic": lambda: LogisticRegression(C=0.3, max_iter=300),
    "forest": lambda: RandomForestClassifier(200, min_samples_leaf=2, random_state=0),
}


def prefixes(episodes):
    return [(episode, step) for episode in episodes for step in range(1, min(len(episode.actions), STEPS) + 1)]


def prefix_features(known, asked):
    """Sparse matrices of counts, pairs, first and latest actions, the step and the standardised profile."""
    columns = defaultdict(list)
    for profile in {episode.user: episode.profile for episode in known}.values():
        for name, text in profile.items():
            columns[name].append(as_number(text))
    scales = {name: (np.mean(own), np.std(own) or 1) for name, own in columns.items() if None not in own}

    def features(episode, step):
        seen = list(episode.actions[:step])
        row = Counter(
            map(repr, [*seen, *pairwise(seen), *enumerate(seen[:3]), *zip((-1, -2), seen[::-1], strict=False)])
        )
        for name, text in episode.profile.items():
            if name not in scales:
                row[f"profile {name}: {text}"] = 1
            elif (number := as_number(text)) is not None:
                row[f"profile {name}"] = (number - scales[name][0]) / scales[name][1]
        return {**row, "step": step / STEPS}

    encoder = DictVectorizer(dtype=np.float32)
    rows = [[features(*prefix) for prefix in prefixes(part)] for part in (known, asked)]
    matrices = encoder.fit_transform(rows[0]), encoder.transform(rows[1])
    for matrix in matrices:  # The forest refuses 64-bit indices.
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrices


def classify(name, known, features):
    """The goals, and P(goal | prefix) as (prefixes, goals)."""
    classifier = CLASSIFIERS[name]().fit(features[0], [episode.goal for episode, _ in prefixes(known)])
    return classifier.classes_, classifier.predict_proba(features[1])


def one_hmm_a_goal(known, asked):
    """As `classify`, by hmmlearn: up to 16 states, 20 iterations from a random start, and light smoothing."""
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    codes = {action: code for code, action in enumerate(sorted({a for episode in known for a in episode.actions}))}
    goals, scores = sorted({episode.goal for episode in known}), []
    judged = prefixes(asked)
    symbols = np.array([codes.get(episode.actions[step - 1], len(codes)) for episode, step in judged])
    steps = np.array([step for _, step in judged])
    priors = {"startprob_prior": 1.05, "transmat_prior": 1.05, "emissionprob_prior": 1.01}
    for goal in goals:
        own = [episode.actions for episode in known if episode.goal == goal]
        observed = np.array([[codes[action]] for actions in own for action in actions])
        states = min(len(np.unique(observed)), 16)
        hmm = CategoricalHMM(
            states, n_features=len(codes) + 1, n_iter=20, random_state=0, implementation="scaling", **priors
        ).fit(observed, list(map(len, own)))
        # Ten steps cannot underflow, so the forward probabilities need no scaling.
        forward = hmm.emissionprob_.T[symbols]
        forward[steps == 1] *= hmm.startprob_
        for step in range(2, STEPS + 1):
            rows = np.flatnonzero(steps == step)
            forward[rows] *= forward[rows - 1] @ hmm.transmat_
        scores.append(np.log(forward.sum(axis=1) * len(own)))
    return np.array(goals), softmax(np.transpose(scores), axis=1)


def ngram_next_actions(known, asked):
    """What most often followed the last two actions; failing that the last one, or anything."""
    followers = defaultdict(Counter)
    for episode in known:
        for step, action in enumerate(episode.actions[1:], 1):
            for context in _contexts(episode, step):
                followers[context][action] += 1
    commonest = {context: max(counts, key=counts.get) for context, counts in followers.items()}
    return [
        next((commonest[context] for context in _contexts(*prefix) if context in commonest), None)
        for prefix in prefixes(asked)
    ]


def _contexts(episode, step):
    return [tuple(episode.actions[step - length : step]) for length in (2, 1, 0) if length <= step]

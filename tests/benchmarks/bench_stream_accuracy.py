"""The tables of docs/methods/streams.md: hints in unbroken work beside the alternatives, on every set with episodes."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.feature_extraction import DictVectorizer

from tests.benchmarks.datasets import folders, read_episodes
from tests.benchmarks.figure import Figure
from tests.benchmarks.goal_alternatives import boosted_trees
from tests.trainer.streams.simulated import three_example_scores
from trainer.evaluation.streams import as_streams, mean_score, score_answers, score_model, split_streams
from trainer.fitting import fit
from trainer.runtime.trees.attributes import as_number

SPLITS, THRESHOLD, WINDOW = 10, 0.7, 4
LARGE_SET, SPLITS_OF_LARGE_SET = 5000, 3
SETTINGS = {
    "all named": {},
    "30 examples": {"examples": 30},
    "3 examples": {"examples": 3},
    "broken off": {"interleave": True},
    "profiles shuffled": {},
}


def run(data):
    for slips, times_in_history in product((0.1, 0.25), (0, 30)):
        precision, helped = np.mean([three_example_scores(times_in_history, slips, seed) for seed in range(10)], axis=0)
        name = f"simulated desktop, {slips:.0%} slips, {'with' if times_in_history else 'no'} history"
        yield from (Figure(f"{name}: precision", precision, ""), Figure(f"{name}: helped", helped, ""))
    for (name, folder), setting in product(folders(data).items(), SETTINGS):
        for system, score in scores(read_episodes(folder), setting).items():
            yield from (
                Figure(f"{name}, {setting}, {system}: {key}", value, "") for key, value in score._asdict().items()
            )


def scores(episodes, setting, methods=("auto", "hmm-tree")):
    if setting == "profiles shuffled":
        episodes = with_shuffled_profiles(episodes)
    found = defaultdict(list)
    for seed in range(SPLITS if len(episodes) < LARGE_SET else SPLITS_OF_LARGE_SET):
        training, streams = split_streams(episodes, seed, **SETTINGS[setting])
        for method in methods:
            found[method].append(score_model(fit(training, method), streams, THRESHOLD))
        found["LightGBM"].append(score_answers(streams, classify(training, streams), THRESHOLD))
    return {system: mean_score(each) for system, each in found.items()}


def with_shuffled_profiles(episodes):
    profiles = {episode.user: episode.profile for episode in episodes}
    shuffled = dict(
        zip(np.random.default_rng(0).permutation(sorted(profiles)), map(profiles.get, sorted(profiles)), strict=True)
    )
    return [replace(episode, profile=shuffled[episode.user]) for episode in episodes]


def classify(training, streams):
    """LightGBM on the latest actions and the profile, with unlabelled activity as one more class."""

    def features(streams):
        for stream in streams:
            numbers = {name: as_number(text) for name, text in stream.profile.items()}
            profile = {f"@{name}": stream.profile[name] if own is None else own for name, own in numbers.items()}
            for step in range(1, len(stream.actions) + 1):
                seen = stream.actions[max(0, step - WINDOW) : step]
                yield {**Counter(seen), **{f"last{at}:{own}": 1 for at, own in enumerate(seen[::-1])}, **profile}

    known, encoder = as_streams(training, np.random.default_rng(0)), DictVectorizer(dtype=np.float32)
    goals = [goal or "" for stream in known for goal in stream.goals]
    model = boosted_trees().fit(encoder.fit_transform(features(known)), goals)
    is_named = model.classes_ != ""
    probabilities = model.predict_proba(encoder.transform(features(streams)))[:, is_named]
    return zip(model.classes_[is_named][probabilities.argmax(axis=1)], probabilities.max(axis=1), strict=True)

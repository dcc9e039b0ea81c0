"""The tables of docs/methods/goal-trees.md: goal prediction beside the alternatives, on every set with episodes."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tests.benchmarks import goal_alternatives as alternatives
from tests.benchmarks.datasets import folders, read_episodes, split
from tests.benchmarks.figure import Figure
from tests.benchmarks.goal_alternatives import STEPS, prefixes
from tests.trainer.simulated import planted
from trainer.evaluation.answers import PrefixAnswers
from trainer.evaluation.trials import SplitRun
from trainer.fitting import grow_trees

SPLITS, SHUFFLES, THRESHOLD = 10, 20, 0.7
MOST_EPISODES_FOR_FOREST = 5000


def run(data):
    sets = {name: read_episodes(folder) for name, folder in folders(data).items()} or {"simulated": planted(120)}
    accuracies = defaultdict(list)
    for name, episodes in sets.items():
        for system, parts in answers_by_system(episodes, SPLITS).items():
            figures = measures(parts)
            accuracies[system].append(figures["accuracy"])
            yield from (Figure(f"{name}, {system}: {key}", value, "") for key, value in figures.items() if value >= 0)
        if any(episode.profile for episode in episodes):
            split_trees = sum(splits_with_shuffled_profiles(episodes, seed) for seed in range(SHUFFLES))
            yield Figure(f"{name}, auto: trees that split in {SHUFFLES} shuffles of the profiles", split_trees, "")
    for system, values in accuracies.items():
        if len(values) == len(sets) and not np.isnan(values).any():
            yield Figure(f"mean of {len(sets)} sets, {system}: accuracy", np.mean(values), "")


def answers_by_system(episodes, splits):
    goals, answers = sorted({episode.goal for episode in episodes}), defaultdict(list)
    for seed in range(splits):
        known, asked = split(episodes, seed)
        trial = SplitRun(known, asked, goals, STEPS, seed=0)
        found = trial.run(["auto"]) | trial.run(["hmm-tree", "single-hmm"])
        features = alternatives.prefix_features(known, asked)
        posteriors = {"hmmlearn": alternatives.one_hmm_a_goal(known, asked)} | {
            name: alternatives.classify(name, known, features)
            for name in alternatives.CLASSIFIERS
            if name != "forest" or len(episodes) <= MOST_EPISODES_FOR_FOREST
        }
        none = np.full(len(found["auto"].step), np.nan)
        for name, (classes, probabilities) in posteriors.items():
            best = np.searchsorted(goals, classes[probabilities.argmax(axis=1)])
            found[name] = replace(found["auto"], goal=best, confidence=probabilities.max(axis=1), next_right=none)
        guesses = zip(alternatives.ngram_next_actions(known, asked), prefixes(asked), strict=True)
        right = [guess == own.actions[step] if step < len(own.actions) else np.nan for guess, (own, step) in guesses]
        found["n-gram"] = replace(found["auto"], confidence=none, next_right=np.array(right, dtype=float))
        for name, own in found.items():
            answers[name].append(own)
    return answers


def measures(parts):
    """Means over the splits, but precision is pooled. NaN for what a system does not predict."""
    names_goals = parts[0].has_confidence
    return {
        "accuracy": np.mean([part.accuracy().value for part in parts]) if names_goals else np.nan,
        "precision": PrefixAnswers.pooled(parts).precision(THRESHOLD).value,
        "helped": np.mean([part.precision(THRESHOLD).hits / len(part.step) for part in parts])
        if names_goals
        else np.nan,
        "calibration error": np.mean([part.calibration_error() for part in parts]),
        "next action": np.mean([part.next_action_accuracy().value for part in parts]),
    }


def splits_with_shuffled_profiles(episodes, seed):
    profiles = {episode.user: episode.profile for episode in episodes}
    dealt = dict(zip(np.random.default_rng(seed).permutation(list(profiles)).tolist(), profiles.values(), strict=True))
    model = grow_trees(replace(episode, profile=dealt[episode.user]) for episode in episodes)
    return sum(bool(root.children) for root in model.goals.values())

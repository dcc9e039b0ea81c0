"""The data sets under `--data`, and the splits on which every accuracy table is measured."""

import numpy as np

from db.importing import read_log
from trainer.runtime.episodes import Episode


def folders(data, file="events.csv"):
    """The folders of `data` that hold `file`, by name; none without a data folder."""
    return {path.parent.name: path.parent for path in sorted(data.glob(f"*/{file}"))} if data else {}


def read_episodes(folder, unlabelled=False):
    """The folder's episodes with their profiles, in the file's order; with `unlabelled`, also those without a goal."""
    log = read_log(folder / "events.csv", folder / "users.csv")
    episodes = (Episode(e.user, e.goal, e.actions, log.profiles.get(e.user, {})) for e in log.episodes)
    return [episode for episode in episodes if unlabelled or episode.goal]


def held_out_people(users, seed):
    """A random 30% of the distinct `users`, as a set."""
    people = sorted(set(users))
    return {people[index] for index in np.random.default_rng(seed).permutation(len(people))[: round(0.3 * len(people))]}


def split(episodes, seed):
    """Training and test episodes, with nobody in both."""
    held = held_out_people((episode.user for episode in episodes), seed)
    return [e for e in episodes if e.user not in held], [e for e in episodes if e.user in held]

"""The tree search beside hmmlearn, the whole `train` and `predict` commands, and one live update."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np

from db.importing import import_file
from db.store import Store
from tests.benchmarks.datasets import folders, read_episodes
from tests.benchmarks.figure import Figure
from tests.trainer.simulated import office, planted, write_files
from trainer.fitting import fit
from trainer.runtime.predictor import Predictor
from trainer.runtime.trees.hmm import MAX_STATES
from trainer.trees.corpus import Corpus
from trainer.trees.growth import grow
from trainer.trees.hmm.hmmlearn_nodes import HmmlearnLearner
from trainer.trees.hmm.learner import HmmLearner

MOST_TURNS, ENOUGH_SECONDS = 9, 3


class Recording:
    """A learner that notes every fit of a search."""

    def __init__(self, learner):
        self.learner, self.log_likelihoods = learner, []

    def fit(self, corpus, groups):
        fits = self.learner.fit(corpus, groups)
        self.log_likelihoods += [fitted.log_likelihoods for fitted in fits]
        return fits


def run(data):
    sets = {name: read_episodes(folder) for name, folder in folders(data).items()}
    yield from tree_search(sets or {"simulated": planted(400), "simulated office": office(600, 5, 60)})
    yield from live_update()
    yield from commands("five tasks shown three times (simulated)", office(15, goals=5, people=1), "< 2")
    for name, episodes in sets.items():
        yield from commands(name, episodes)
    yield from commands("100,000 actions (simulated)", office(10_000))
    yield from commands("a million actions (simulated)", office(100_000), "< 60", "< 1024")


def tree_search(sets):
    """The whole search by each engine, in turns. A short one is repeated, and the median ratio counts."""
    ratios, errors = [], []
    for name, episodes in sets.items():
        turns = []
        while len(turns) < MOST_TURNS and sum(peer for _, peer in turns) < ENOUGH_SECONDS:
            (before, ours), (peer, peers), (after, _) = (
                search(episodes, learner) for learner in (HmmLearner, HmmlearnLearner, HmmLearner)
            )
            turns.append(((before + after) / 2, peer))
        errors.append(np.abs(np.subtract(ours, peers)).max())
        ratios.append(statistics.median(peer / own for own, peer in turns))
        yield Figure(f"tree search, {name}: {len(ours):,} fits", statistics.median(own for own, _ in turns), "s")
        yield Figure(f"tree search, {name}: speed over hmmlearn", ratios[-1], "times", ">= 8")
    yield Figure(
        "tree search: speed over hmmlearn, geometric mean", statistics.geometric_mean(ratios), "times", ">= 25"
    )
    yield Figure("tree search: largest difference from hmmlearn's log-likelihoods", max(errors), "", "< 1e-6")


def search(episodes, learner):
    """Processor seconds, and the log-likelihood of every fit."""
    corpus = Corpus.of(episodes)
    recording = Recording(learner((MAX_STATES,) * len(corpus.goal_names)))
    return processor_time(grow, corpus, recording)[0], [fitted.sum() for fitted in recording.log_likelihoods]


def processor_time(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result


def live_update():
    episodes = office(4000)
    model, sequences = fit(episodes[:2000]), [episode.actions for episode in episodes[2000:]]
    for name, bounded in ("whole episodes", True), ("an unbroken stream", False):
        predictor = Predictor(model, episodes[0].profile, bounded)
        actions = [action for sequence in sequences for action in sequence]
        for part in "first", "next":
            seconds, _ = processor_time(deque, map(predictor.update, actions), 0)
            label = f"live update, 20 goals, {name}: {part} {len(actions):,}"
            yield Figure(label, 1e6 * seconds / len(actions), "µs", "< 100")


def commands(name, episodes, time_target="", memory_target=""):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        events, users = write_files(folder, episodes)
        with Store.open(folder / "store.db") as store:
            import_file(store, events, users)
        seconds, memory = foretask(folder, "train", "--db", "store.db", "--out", "model.foretask")
        yield Figure(f"train, {name}", seconds, "s", time_target)
        if memory_target:
            yield Figure(f"train, {name}: peak memory", memory, "MiB", memory_target)
            yield Figure(f"train, {name}: model file", (folder / "model.foretask").stat().st_size / 2**20, "MiB")
        else:
            seconds, _ = foretask(folder, "predict", "model.foretask", events, "--users", users, "--out", "answers.csv")
            yield Figure(f"predict, {name}", seconds, "s")


def foretask(folder, *arguments):
    """Wall-clock seconds and peak MiB of one command. A small process starts it, or it would inherit our peak."""
    watcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True);"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", watcher, sys.executable, "-m", "assistant", *arguments]
    environment = os.environ | {"FORETASK_HOME": str(folder / "home")}
    output = subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout
    return np.array(output.split(), dtype=float).tolist()

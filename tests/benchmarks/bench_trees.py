"""The tree search beside hmmlearn, the whole `train` and `predict` commands, and one live update."""

import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from db.importing import import_file, read_log
from db.store import Store
from tests.benchmarks.figure import Figure
from tests.trainer.simulated import office, planted, write_files
from tests.trainer.trees.hmm.oracle import fit_with_hmmlearn
from trainer.fitting import fit
from trainer.runtime.episodes import Episode
from trainer.runtime.predictor import Predictor
from trainer.runtime.trees.hmm import MAX_STATES
from trainer.trees.corpus import Corpus
from trainer.trees.growth import grow
from trainer.trees.hmm.learner import ITERATIONS, HmmLearner

MOST_PEER_FITS = 100


class Recording:
    """A learner that notes every fit of a search."""

    def __init__(self, learner):
        self.learner, self.fits = learner, []

    def fit(self, corpus, groups):
        fits = self.learner.fit(corpus, groups)
        self.fits += [(group, fitted.log_likelihoods) for group, fitted in zip(groups, fits, strict=True)]
        return fits


def run(data):
    folders = sorted(path.parent for path in data.glob("*/events.csv")) if data else []
    sets = {folder.name: read_episodes(folder) for folder in folders}
    yield from tree_search(sets or {"simulated": planted(400), "simulated office": office(600, 5, 60)})
    yield from live_update()
    yield from commands("five tasks shown three times (simulated)", office(15, goals=5, people=1), "< 2")
    for name, episodes in sets.items():
        yield from commands(name, episodes)
    yield from commands("100,000 actions (simulated)", office(10_000))
    yield from commands("a million actions (simulated)", office(100_000), "< 60", "< 1024")


def read_episodes(folder):
    log = read_log(folder / "events.csv", folder / "users.csv")
    return [Episode(e.user, e.goal, e.actions, log.profiles.get(e.user, {})) for e in log.episodes if e.goal]


def tree_search(sets):
    """Our time is the whole search. hmmlearn's is its fits alone; of a long search, every nth by size, scaled up."""
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    ratios, errors = [], []
    for name, episodes in sets.items():
        times = []
        for _ in range(3):
            corpus = Corpus.of(episodes)
            search = Recording(HmmLearner((MAX_STATES,) * len(corpus.goal_names)))
            times.append(processor_time(grow, corpus, search)[0])
        fits = sorted(search.fits, key=lambda own: corpus.lengths[own[0].episodes].sum())
        stride = -(-len(fits) // MOST_PEER_FITS)
        timed, peer_time = fits[stride // 2 :: stride], 0.0
        for group, log_likelihoods in timed:
            start = replace(search.learner, iterations=0).fit(corpus, [group])[0].model
            sequences = [corpus.sequence(episode) for episode in group.episodes]
            seconds, (_, peers) = processor_time(
                fit_with_hmmlearn, start, sequences, len(corpus.vocabulary), ITERATIONS
            )
            peer_time += seconds
            errors.append(abs(peers - log_likelihoods.sum()))
        peer_time *= sum(len(own) for _, own in fits) / sum(len(own) for _, own in timed)
        ratios.append(peer_time / statistics.median(times))
        yield Figure(f"tree search, {name}: {len(fits):,} fits", statistics.median(times), "s")
        yield Figure(f"tree search, {name}: speed over hmmlearn", ratios[-1], "times", ">= 8")
    yield Figure(
        "tree search: speed over hmmlearn, geometric mean", statistics.geometric_mean(ratios), "times", ">= 25"
    )
    yield Figure("tree search: largest difference from hmmlearn's log-likelihoods", max(errors), "", "< 1e-6")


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

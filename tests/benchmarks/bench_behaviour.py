"""The whole `behaviour train` and `behaviour track` commands, plain hmmlearn beside the HMM, and the tray's share."""

import logging
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM

from assistant.engine.behaviour.frames_file import read_frames_file
from assistant.engine.behaviour.live import LiveBehaviour
from assistant.engine.behaviour.training import read_frames, train_from_store
from assistant.processes import own_command
from db.store import Store
from db.tabular.tables import write_table
from tests.assistant.engine.behaviour.scripted_browsing import MANNERS, START, SimulatedBrowser, record_manners
from tests.benchmarks.figure import Figure
from tests.trainer.behaviour.simulated import simulate
from trainer.behaviour.fitting import fit
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.runtime.behaviour.frames import Scaling

MOST_SESSIONS_FOR_HMMLEARN = 60


def run(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {path.parent.name: path for path in sorted(data.glob("*/frames.csv"))} if data else {}
        for title, file in (files or {"simulated": write_simulated(folder / "frames.csv")}).items():
            frames = read_frames_file(file).frames
            title = f"{title} ({len(frames.values):,} frames)"
            yield Figure(f"behaviour train, {title}", command("train", file, "--out", folder / "m"), "s", "< 20")
            yield Figure(f"behaviour track, {title}", command("track", folder / "m", file), "s")
            yield Figure(f"behaviour HMMs, faster than hmmlearn alone, {title}", speed_up(frames), "times", "> 1")
        yield from in_the_tray(folder)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*arguments):
    line = own_command("behaviour", *map(str, arguments))
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def write_simulated(path):
    frames = simulate(people=2000)
    users = np.repeat(frames.users, frames.lengths)
    rows = zip(users, users, 60 * np.arange(len(users)), frames.labels, *frames.values.T, strict=True)
    write_table(path, ["session", "user", "time", "label", *frames.features], rows)
    return path


def speed_up(frames):
    """Seven states a behaviour. hmmlearn gets its default ten iterations, which is fewer than Foretask makes."""
    recordings = frames.select(np.arange(min(len(frames.lengths), MOST_SESSIONS_FOR_HMMLEARN))).recordings()
    scaled, owners = Scaling.of(recordings.values)(recordings.values), recordings.labels[recordings.starts]
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)

    def plain():
        for name in recordings.behaviours:
            hmm = GaussianHMM(7, random_state=0, startprob_prior=1.2, transmat_prior=1.2, means_weight=0.01)
            hmm.fit(scaled[recordings.labels == name], recordings.lengths[owners == name])

    return seconds(plain) / seconds(lambda: fit(recordings, Options(BehaviourMethod.HMM)))


def in_the_tray(folder):
    with Store.open(folder / "store.db") as store:
        record_manners(store, "simulated", seed=0, rounds=60)
        yield Figure(
            "frames of eight hours from the store (simulated)", 1000 * seconds(lambda: read_frames(store, 20)), "ms"
        )
        train_from_store(store, folder / "own", Options(), 20, None)
    live, browser = LiveBehaviour(folder / "own"), SimulatedBrowser(seed=1)
    events = browser.browse([step for steps in MANNERS.values() for step in steps] * 15)
    spent = seconds(lambda: list(map(live.observe, events)))
    yield Figure("live behaviour tracking, for each frame (simulated)", 1000 * spent * 20 / (browser.now - START), "ms")

"""The stream model's share of training, a live update and discovery, in processor time."""

import tracemalloc
from collections import deque

from tests.benchmarks.bench_trees import processor_time
from tests.benchmarks.datasets import read_episodes
from tests.benchmarks.figure import Figure
from tests.trainer.simulated import office
from tests.trainer.streams.simulated import examples, make_tasks, teach, working_day
from trainer.discovery import discover
from trainer.fitting import fit
from trainer.runtime.episodes import Episode
from trainer.runtime.predictor import Predictor


def run(data):
    tasks = make_tasks(5, seed=0)
    long_history = working_day(tasks, 13_000, seed=0, slips=0.05)[0][:1_000_000]
    yield training("five tasks shown three times (simulated)", examples(tasks), "< 0.3")
    for length in (1000, len(long_history)):
        history = Episode("me", None, long_history[:length])
        yield training(f"the same with {length:,} actions of history", [*examples(tasks), history])
    for path in sorted(data.glob("*/events.csv")) if data else ():
        yield training(path.parent.name, read_episodes(path.parent), "< 4")
    yield training("a million actions (simulated)", office(100_000), "< 20")
    yield from live()
    seconds, _ = processor_time(discover, [long_history])
    yield Figure(f"discovery in {len(long_history):,} actions (simulated)", seconds, "s")


def training(name, episodes, target=""):
    seconds = processor_time(fit, episodes)[0] - processor_time(lambda: fit(episodes, stream=False))[0]
    return Figure(f"stream model, {name}", seconds, "s", target)


def live():
    tasks = make_tasks(20, seed=1)
    stream = working_day(tasks, 100, seed=1, slips=0.05)[0]
    model = teach(tasks, history=stream[:5000])
    seconds, predictor = processor_time(Predictor, model, {})
    yield Figure("opening a predictor, 20 goals", 1e3 * seconds, "ms")
    for part in "first", "next":
        seconds, _ = processor_time(deque, map(predictor.update, stream), 0)
        yield Figure(f"live update, 20 goals: {part} {len(stream):,}", 1e6 * seconds / len(stream), "µs", "< 100")
    tracemalloc.start()
    deque(map(predictor.update, stream), 0)
    kept, _ = tracemalloc.get_traced_memory()
    yield Figure(f"memory kept by {len(stream):,} more updates", kept / 1024, "KiB", "< 64")
    tracemalloc.stop()

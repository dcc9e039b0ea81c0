"""The suite's results, in words and in figures."""

from pathlib import Path

import numpy as np

from tests.benchmarks.figure import Figure

FOLDER = Path(__file__).parents[3] / "build" / "tasks"


def in_words(result):
    rings = f"{result.ringed}/{result.pointer_steps} ringed, {result.wrong_rings} wrong"
    outcome = f"FAILED: {result.problem}" if result.problem else "finished"
    return f"{result.name:<36}{result.steps:>2} steps, {result.unaided} unaided, {rings}: {outcome}"


def summary(results):
    total = lambda name: sum(getattr(result, name) for result in results)  # noqa: E731
    yield Figure(f"finished, of {len(results)} tasks", sum(not result.problem for result in results), "tasks", "90%")
    yield Figure("the same, however late the hints began", total("has_result"), "tasks")
    yield Figure("wrong rings", total("wrong_rings"), "", "none")
    if delays := [pair for result in results for pair in result.delays]:
        share = 100 * total("ringed") / total("pointer_steps")
        yield Figure(f"rightly ringed, of {total('pointer_steps')} pointer steps", share, "%", "at least 95")
        for name, seconds in zip(("the step before", "the window that it opened"), np.transpose(delays), strict=True):
            yield Figure(f"from {name} to the ring, median", 1000 * np.median(seconds), "ms")
            yield Figure(f"from {name} to the ring, 95th percentile", 1000 * np.quantile(seconds, 0.95), "ms", "150")

"""Past behaviour as stretches of time, for the Activity view."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from assistant.engine.behaviour.frames import gather
from assistant.engine.behaviour.live import load_page_model
from assistant.engine.behaviour.training import read_frames
from assistant.errors import EXPECTED_ERRORS
from db.store import Store


class BehaviourStretch(NamedTuple):
    start: float
    end: float
    label: str
    confidence: float


def behaviour_band(
    store: Store, model_path: Path, start: float, end: float, person: str | None = None
) -> list[BehaviourStretch]:
    """The best path between two times, in order. Empty without a usable model, which the tray already reports."""
    try:
        model = load_page_model(model_path)
    except EXPECTED_ERRORS:
        return []
    frames = read_frames(store, model.seconds, start, end, person)
    if not frames:
        return []
    labels, confidences = model.best_path(gather(frames, model.seconds))
    starts = np.array([frame.start for frame in frames])
    is_border = (labels[1:] != labels[:-1]) | ~np.isclose(np.diff(starts), model.seconds, atol=0.01)
    return sorted(
        BehaviourStretch(
            float(starts[run[0]]),
            min(float(starts[run[-1]]) + model.seconds, end),
            str(labels[run[0]]),
            float(confidences[run].mean()),
        )
        for run in np.split(np.arange(len(frames)), np.flatnonzero(is_border) + 1)
    )

"""The behaviour of the person at the machine, from the frames so far."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.capture.events import Event, Gap, Report
from assistant.engine.behaviour.frame_features import FEATURES
from assistant.engine.behaviour.frames import Frame, FrameMaker, gather
from assistant.engine.settings_file import WatchedFile
from assistant.errors import EXPECTED_ERRORS, UserError

if TYPE_CHECKING:
    from trainer.runtime.behaviour.model import BehaviourModel

FEWEST_FRAMES = 2
LEAST_CONFIDENCE = 0.5
_REMEMBERED_FRAMES = 120
_LATENESS = 2.0
"""Seconds that a frame waits for events still on their way."""


@dataclass(frozen=True, slots=True)
class BehaviourState:
    label: str | None
    """None with no model or too little evidence."""
    confidence: float
    text: str
    """One line for the tray."""

    @property
    def is_reading_closely(self) -> bool:
        return self._is("exploring")

    @property
    def is_wandering(self) -> bool:
        return self._is("wandering")

    def _is(self, behaviour: str) -> bool:
        return self.label is not None and self.label.casefold() == behaviour


def _unknown(reason: str) -> BehaviourState:
    return BehaviourState(None, 0.0, f"Behaviour: {reason}")


_TOO_LITTLE = _unknown("too little browsing to tell")


def load_page_model(path: Path) -> "BehaviourModel":
    """A model that can run on what Foretask itself measures."""
    path.stat()  # Most people have no model, and their tray need not hold the code for one.
    from trainer.runtime.behaviour.model_file import load_model

    model = load_model(path)
    if not set(model.features) <= set(FEATURES) or model.seconds < 1:
        raise UserError(f"{path} learned from other frames than those that Foretask measures in a browser.")
    return model


class LiveBehaviour:
    """Follows the file at `model_path`. Without a usable model there it does nothing, and `current` says why."""

    def __init__(self, model_path: Path) -> None:
        self._file = WatchedFile(model_path)
        self._file.has_changed()
        self._open()

    def _open(self) -> None:
        self.current = _TOO_LITTLE
        self._frames: deque[Frame] = deque(maxlen=_REMEMBERED_FRAMES)
        self._maker: FrameMaker | None = None
        try:
            self._model = load_page_model(self._file.path)
        except FileNotFoundError:
            self.current = _unknown("no model yet")
        except UserError:
            self.current = _unknown("the model is for other features")
        except EXPECTED_ERRORS:
            self.current = _unknown("the model cannot be opened")
        else:
            self._maker = FrameMaker(self._model.seconds, self._judge)

    def observe(self, report: Report) -> None:
        if self._maker and isinstance(report, Event):
            self._maker.add(report.time, report.kind, report.numbers)
        elif self._maker and isinstance(report, Gap):
            self._maker.end_session(report.start)
            self.current = _TOO_LITTLE

    def tick(self, now: float) -> None:
        """`now` is in seconds since the Unix epoch, like the events' times."""
        if self._file.has_changed():
            self._open()
        if self._maker:
            self._maker.advance(now - _LATENESS)
            if self._frames and now - _LATENESS > self._frames[-1].start + 2 * self._model.seconds:
                self.current = _TOO_LITTLE  # A whole frame has passed without reading.

    def _judge(self, frame: Frame) -> None:
        if self._frames and self._frames[-1].session_start != frame.session_start:
            self._frames.clear()
        self._frames.append(frame)
        labels, confidences = self._model.track(gather(list(self._frames), self._model.seconds))
        label, confidence = str(labels[-1]), float(confidences[-1])
        if len(self._frames) < FEWEST_FRAMES:
            self.current = _TOO_LITTLE
        elif confidence < LEAST_CONFIDENCE:
            self.current = _unknown("unclear")
        else:
            self.current = BehaviourState(label, confidence, f"Behaviour: probably {label}")

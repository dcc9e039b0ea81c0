"""The confidence that a hint needs, and what that value gave on held-out examples."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.topics import Topic
from assistant.ui.widgets import Card, attempt, column, label, row
from assistant.ui.widgets.watcher import Watcher
from trainer.runtime.stream.model import CurvePoint

_LOWEST, _HIGHEST = 50, 95


def measured_at(curve: Sequence[CurvePoint], threshold: float) -> str:
    if not curve:
        return "With a few more examples, this will show how often hints are right at each value."
    thresholds = [point.threshold for point in curve]
    if not thresholds[0] - 1e-9 <= threshold <= thresholds[-1] + 1e-9:
        return "This value was not tested."
    coverage = np.interp(threshold, thresholds, [point.coverage for point in curve])
    if not coverage:
        return "On examples held back for testing, no task was recognised as surely as this."
    # A precision over no hints means nothing.
    precision = np.interp(threshold, *zip(*(point[:2] for point in curve if point.coverage), strict=True))
    return (
        f"On examples held back for testing, {precision:.0%} of hints named the right task (precision), "
        f"and {coverage:.0%} of the tasks’ steps got such a hint (coverage)."
    )


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a page must not change what the pointer happens to cross."""
        event.ignore()


class ThresholdSlider(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._slider = _Slider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName("Confidence that a hint needs, in per cent")
        self._slider.setPageStep(5)
        self._slider.setTracking(False)
        self._slider.sliderMoved.connect(self._describe)
        self._slider.valueChanged.connect(self._save)
        self._value, self._measured = label(role="heading", wrap=False), label(role="muted")
        self._value.setMinimumWidth(self.fontMetrics().horizontalAdvance("00000%"))
        self._value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(row(self._slider, self._value), self._measured, spacing=6))
        Watcher(self, assistant, (Topic.SETTINGS, Topic.LIBRARY), self._refresh)

    def _refresh(self) -> None:
        if self._slider.isSliderDown():
            return
        percent = round(self._assistant.settings.threshold * 100)
        self._slider.blockSignals(True)
        # The settings file may hold a value outside the usual range.
        self._slider.setRange(min(_LOWEST, percent), max(_HIGHEST, percent))
        self._slider.setValue(percent)
        self._slider.blockSignals(False)
        self._describe(percent)

    def _describe(self, percent: int) -> None:
        model = self._assistant.library.own_model
        self._value.setText(f"{percent}%")
        self._measured.setText(measured_at(model.stream.curve if model else (), percent / 100))
        self._slider.setAccessibleDescription(self._measured.text())

    def _save(self, percent: int) -> None:
        attempt(self, lambda: self._assistant.update_settings(threshold=percent / 100))


def threshold_card(assistant: Assistant) -> Card:
    return Card("Threshold", "A hint shows only above this confidence.", ThresholdSlider(assistant))

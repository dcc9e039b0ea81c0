"""The Model view: training, the trees, the live belief and the threshold."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QProgressBar, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.topics import Topic
from assistant.ui.views.model.threshold import threshold_card
from assistant.ui.views.model.trees import TreeBrowser
from assistant.ui.widgets import (
    STRETCH,
    Card,
    EmptyState,
    Notice,
    Page,
    add,
    attempt,
    button,
    column,
    label,
    row,
    scrolling,
    tabs,
)
from assistant.ui.widgets.watcher import Watcher
from assistant.words import when
from trainer.runtime.trees.describe import counted

_MOST_BELIEFS = 8


class LiveConfidence(QWidget):
    """The likeliest tasks at this moment, and the chance that it is none of them."""

    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._lines = [(label(), QProgressBar(), label(wrap=False)) for _ in range(_MOST_BELIEFS + 1)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 4, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(10)
        for index, line in enumerate(self._lines):
            for place, part in enumerate(line):
                grid.addWidget(part, index, place)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        grid.setColumnMinimumWidth(2, self.fontMetrics().horizontalAdvance("100%"))
        Watcher(self, assistant, (Topic.EVENT, Topic.LIBRARY, Topic.STATE), self._refresh, delay_ms=150)

    def _refresh(self) -> None:
        beliefs, goals = self._assistant.guidance.coach.beliefs, self._assistant.library.goals
        likeliest = set(sorted(goals, key=lambda goal: -beliefs.get(goal, 0))[:_MOST_BELIEFS])
        # By name, so that the bars do not change places with every click.
        shown = [(goal, beliefs.get(goal, 0)) for goal in goals if goal in likeliest]
        shown.append(("None of these", max(0, 1 - sum(chance for _, chance in shown))))
        for index, line in enumerate(self._lines):
            for part in line:
                part.setVisible(index < len(shown))
        for (goal, chance), (name, bar, figure) in zip(shown, self._lines, strict=False):
            name.setText(goal)
            bar.setAccessibleName(goal)
            bar.setValue(round(chance * 100))
            figure.setText(f"{chance:.0%}")


def _confidence_page(assistant: Assistant) -> QWidget:
    live = Card("Right now", "What Foretask believes that you are doing.", LiveConfidence(assistant))
    return scrolling(column(16, threshold_card(assistant), live, STRETCH, spacing=14))


class ModelView(Page):
    def __init__(self, assistant: Assistant) -> None:
        train = button("Train now", lambda: attempt(self, assistant.retrain))
        super().__init__("Model", "", train)
        self._assistant, self._train = assistant, train
        self._bar, self._stage = QProgressBar(), label(role="muted")
        self._bar.setAccessibleName("Training")
        progress = column(self._stage, self._bar, spacing=6)
        cancel = button("Cancel", assistant.training.cancel, name="Cancel training")
        self._training = Card("", "", row(progress, cancel, spacing=18, grow=progress))
        self._problem = Notice(warning=True)
        pages: dict[str, Callable[[], QWidget]] = {
            "Trees": partial(TreeBrowser, assistant),
            "Confidence": partial(_confidence_page, assistant),
        }
        advice = "Teach a task or open a guide. You will see here how different people do it, and how sure Foretask is."
        self._training.hide()
        add(self.body, self._training, self._problem)
        self.set_content(tabs("Trees or confidence", pages), EmptyState("model", "No model yet", advice))
        Watcher(self, assistant, (Topic.TRAINING, Topic.LIBRARY), self._refresh)

    def _refresh(self) -> None:
        status, library = self._assistant.training, self._assistant.library
        self._training.setVisible(status.running)
        self._train.setEnabled(not status.running)
        self._stage.setText(f"{status.text}…")
        self._bar.setValue(round(status.fraction * 100))
        self._problem.say(status.problem)
        self.show_filled(bool(library.models))
        self.subtitle.setText(self._summary())

    def _summary(self) -> str:
        model, path = self._assistant.library.own_model, self._assistant.home.model
        if model is None or not path.exists():
            return "Foretask trains by itself whenever you teach it."
        examples = sum(root.episodes for root in model.goals.values())
        learned = f"{counted(len(model.goals), 'task')}, learned from {counted(examples, 'example')}"
        return f"{learned}. Last trained {when(path.stat().st_mtime)}."

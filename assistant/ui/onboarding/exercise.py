"""The window that leads a person through the behaviour exercise."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.behaviour.exercise import TASK_SECONDS, TASKS, TaskClock, train_own_model
from assistant.engine.topics import Topic
from assistant.errors import EXPECTED_ERRORS, explain
from assistant.jobs import Job
from assistant.ui.background import run_in_background
from assistant.ui.widgets import STRETCH, Notice, button, column, label, row

_INTRODUCTION = (
    "Browse in four ways, for two and a half minutes each, and Foretask learns to tell them apart. It then keeps quiet"
    " while you read closely, and helps sooner when you wander. A site with many articles and a search box works best."
)
_PAGE_READING = (
    "This needs page reading. On the sites that you chose, Foretask then measures what kind of page is open, how far"
    " you have scrolled and how far the subject moves from page to page. It keeps those numbers, never the text."
    " You can switch it off again in the settings."
)
_RESULT = (
    "The tray menu now shows how you seem to be browsing. The model rests on ten minutes and has not been checked"
    " against anything, so expect mistakes. Doing the exercise again, on another site, adds to it."
)


class ExerciseWindow(QWidget):
    """Stays above the browser, and deletes itself when closed."""

    def __init__(self, assistant: Assistant, wall_clock: Callable[[], float] = time.time) -> None:
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Behaviour exercise")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._assistant, self._wall_clock = assistant, wall_clock
        self._task = 0
        self._clock: TaskClock | None = None
        self._next: Callable[[], object] = self.close
        self._step, self._heading, self._text = label(role="caption"), label(role="heading"), label()
        self._bar, self._status, self._notice = QProgressBar(), label(role="muted"), Notice(warning=True)
        self._bar.setAccessibleName("Progress")
        self._close, self._go = button("Close", self.close), button("", self._go_on, "primary")
        parts = self._step, self._heading, self._text, 4, self._bar, self._status, self._notice
        self._layout = column(*parts, STRETCH, 8, row(STRETCH, self._close, self._go), margins=(22, 20, 22, 18))
        self.setLayout(self._layout)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * 64)
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self._tick)
        unsubscribe = assistant.subscribe(Topic.EVENT, self._observe)
        self.destroyed.connect(lambda: unsubscribe())
        self._introduce()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._end_task(keep=False)
        super().closeEvent(event)

    def _show(
        self, step: str, heading: str, text: str, verb: str = "", then: Callable[[], object] | None = None
    ) -> None:
        self._step.setText(step)
        self._heading.setText(heading)
        self._text.setText(text)
        self._go.setText(verb)
        self._go.setVisible(then is not None)
        self._next = then or self.close
        self._notice.say("")
        self._bar.hide()
        self._status.hide()
        self._fit()

    def _fit(self) -> None:
        self._layout.activate()
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _warn(self, text: str) -> None:
        self._notice.say(text)
        self._fit()

    def _go_on(self) -> None:
        try:
            self._next()
        except EXPECTED_ERRORS as error:
            self._warn(explain(error))

    def _introduce(self) -> None:
        if self._assistant.settings.read_pages:
            text, verb = _INTRODUCTION, "Begin"
        else:
            text, verb = f"{_INTRODUCTION}\n\n{_PAGE_READING}", "Allow page reading and begin"
        self._show("Ten minutes", "Teach Foretask how you browse", text, verb, self._begin)
        if self._assistant.home.behaviour_model.exists():
            self._warn("A model learned from all your exercises will replace the behaviour model that you have now.")

    def _begin(self) -> None:
        if not self._assistant.settings.sites:
            self._warn("Choose a browser and at least one site in the settings first.")
            return
        self._assistant.update_settings(read_pages=True)
        self._offer_task()

    def _offer_task(self) -> None:
        task = TASKS[self._task]
        self._show(f"Task {self._task + 1} of {len(TASKS)}", task.title, task.instruction, "Start", self._start_task)
        self._go.setFocus()

    def _start_task(self) -> None:
        self._assistant.teaching.start(TASKS[self._task].behaviour, is_exercise=True)
        self._clock = TaskClock()
        self._timer.start()
        self._notice.say("")
        self._go.hide()
        self._bar.setRange(0, TASK_SECONDS)
        self._bar.show()
        self._status.show()
        self._tick()
        self._fit()

    def _tick(self) -> None:
        if self._clock is None:
            return
        if not (self._assistant.teaching.name and self._assistant.teaching.is_exercise):
            self._end_task(keep=False)
            self._offer_task()
            self._warn("The task was interrupted. Start it again when you are ready.")
            return
        self._clock.tick(self._wall_clock())
        self._bar.setValue(min(self._clock.seconds, TASK_SECONDS))
        self._status.setText(self._time_left(self._clock.seconds))

    def _time_left(self, done: int) -> str:
        if done == 0:
            return "The clock starts when you open or scroll a page on one of the sites that you chose."
        if done >= TASK_SECONDS:
            return "Scroll the page once more to finish."
        minutes, seconds = divmod(TASK_SECONDS - done, 60)
        return f"{minutes}:{seconds:02} left. The clock runs only on the sites that you chose."

    def _observe(self) -> None:
        if self._clock is None or self._assistant.latest_event is None or not self._assistant.teaching.name:
            return
        self._clock.observe(self._assistant.latest_event)
        if self._clock.is_finished:
            self._end_task(keep=True)
            self._task += 1
            QApplication.beep()
            if self._task < len(TASKS):
                self._offer_task()
            else:
                self._train()

    def _end_task(self, keep: bool) -> None:
        if self._clock is not None and self._assistant.teaching.is_exercise:
            self._assistant.teaching.finish() if keep else self._assistant.teaching.discard()
        self._clock = None
        self._timer.stop()

    def _train(self) -> None:
        self._show("All tasks done", "Learning…", "This takes a few seconds, and goes on if you close the window.")
        self._bar.setRange(0, 0)
        self._bar.show()
        self._fit()
        home, person = self._assistant.home, self._assistant.settings.person

        def learn() -> None:
            self._assistant.flush()
            Job(partial(train_own_model, self._assistant.store, home.behaviour_model, person)).run()

        run_in_background(
            self,
            learn,
            lambda _: self._show("Finished", "You have a behaviour model", _RESULT),
            lambda problem: self._show("Not finished", "No model could be learned", problem, "Try again", self._train),
        )

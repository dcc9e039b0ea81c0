"""Keeps a widget in step with the assistant, at no cost while it is hidden."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from assistant.capture.events import RunningApp
from assistant.engine.assistant import Assistant
from assistant.engine.topics import Topic
from assistant.ui.background import on_interface_thread


class Watcher(QObject):
    """Calls `refresh` when `widget` is shown and, while it stays so, after the topics or every `poll_ms`.

    A topic only starts a timer, so that a view is never in the way between a click and its hint.
    """

    def __init__(
        self,
        widget: QWidget,
        assistant: Assistant,
        topics: Iterable[Topic],
        refresh: Callable[[], object],
        delay_ms: int = 0,
        poll_ms: int = 0,
    ) -> None:
        super().__init__(widget)
        self._refresh, self._visible = refresh, False
        self._soon = QTimer(self, singleShot=True, interval=delay_ms)
        self._poll = QTimer(self, interval=poll_ms)
        self._soon.timeout.connect(self._run)
        self._poll.timeout.connect(self._run)
        cancellations = [assistant.subscribe(topic, self._schedule) for topic in topics]
        self.destroyed.connect(lambda: [cancel() for cancel in cancellations])
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._visible = True
            if self._poll.interval():
                self._poll.start()
            self._refresh()
        elif event.type() == QEvent.Type.Hide:
            self._visible = False
            self._soon.stop()
            self._poll.stop()
        return False

    def _schedule(self) -> None:
        if self._visible and not self._soon.isActive():
            self._soon.start()

    def _run(self) -> None:
        self._refresh()


class RunningApps:
    """`apps` lists the running applications while `widget` is shown. `changed` is called when they are others."""

    def __init__(self, widget: QWidget, assistant: Assistant, changed: Callable[[], object]) -> None:
        self.apps: list[RunningApp] = []

        def hear(apps: list[RunningApp]) -> None:
            if apps != self.apps:
                self.apps = apps
                changed()

        answer = on_interface_thread(widget, hear)
        Watcher(widget, assistant, (), lambda: assistant.capture.running_apps(answer), poll_ms=2000)

"""Uses the main window on the home that is named, and prints the figures of bench_window as JSON."""

import json
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QListWidget, QTabWidget, QTreeWidget

from assistant.engine.assistant import Assistant
from assistant.engine.guides.drafts import draft_guide
from assistant.home import Home
from assistant.ui.background import is_idle, on_interface_thread
from assistant.ui.qt import start_qt
from tests.assistant.engine.traces import event
from tests.assistant.ui.views.samples import ListingCapture


def watch(assistant, command, at_least=0.1):
    """Run a command until its background work is shown. Gives the whole time, and the longest that a timer waited."""
    loop, timer, beats = QEventLoop(), QTimer(interval=1), [time.perf_counter()]
    start = finish = time.perf_counter()

    def beat():
        nonlocal finish
        beats.append(time.perf_counter())
        if len(beats) < 4 or not is_idle() or assistant.is_reloading:
            finish = time.perf_counter()
        elif time.perf_counter() - finish > at_least:
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    QTimer.singleShot(0, command)
    loop.exec()
    return 1000 * (finish - start), 1000 * max(later - earlier for earlier, later in pairwise(beats))


def measure(assistant):
    assert assistant.library.goals, assistant.library.problems
    opened = []

    def open_window():
        from assistant.ui.views.main_window import MainWindow

        opened.append(MainWindow(assistant))
        opened[0].show()

    def stall(name, *commands, at_least=0.1):
        longest = max(watch(assistant, command, at_least)[1] for command in commands)
        return f"5 million events, longest stall: {name}", longest, "ms", "under 100"

    def shown(kind, name=""):
        return [each for each in window.findChildren(kind) if each.isVisible() and name in each.accessibleName()]

    yield (
        "5 million events: the window opens, with its tasks listed",
        watch(assistant, open_window)[0],
        "ms",
        "under 1,000",
    )
    window = opened[0]
    yield stall("choosing a task", *(partial(shown(QListWidget, "Tasks")[0].setCurrentRow, row) for row in range(1, 6)))
    for view in ("tasks", "guides", "model", "studies", "settings", "activity"):
        first = watch(assistant, partial(window.show_view, view))[1]
        pages = [
            watch(assistant, partial(tabs.setCurrentIndex, n))[1]
            for tabs in shown(QTabWidget)
            for n in range(tabs.count())
        ]
        yield f"5 million events, longest stall: {view}, every tab", max(first, *pages, 0), "ms", "under 100"
    yield stall("scrolling back 2,000 events", *[shown(QTreeWidget)[0].scrollToBottom] * 20, at_least=0.02)
    yield stall("a new event", lambda: assistant.capture.report(event("Writer: menu File", time.time())), at_least=0.6)
    yield stall("reloading the model after an edit or a training", assistant.reload)
    from assistant.ui.views.guides.sharing import ReviewDialog

    draft = draft_guide(assistant.store, assistant.library.goals)
    yield stall(
        "reviewing a guide of every task", lambda: ReviewDialog(window, assistant, assistant.store, "All", draft).open()
    )


def main():
    application = start_qt()
    assistant = Assistant(Home(Path(sys.argv[1])), ListingCapture(), on_interface_thread(application, lambda f: f()))
    try:
        print(json.dumps(list(measure(assistant))))
    finally:
        assistant.close()


if __name__ == "__main__":
    main()

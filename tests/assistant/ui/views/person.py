"""Uses a window as a person does: by what is visible and enabled, and by the names on screen."""

import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog, QLabel, QTabWidget, QWidget

from assistant.ui.background import is_idle
from tests.assistant.engine.traces import event


class Person:
    def __init__(self, qtbot, assistant, window):
        self._qtbot, self.assistant, self.window = qtbot, assistant, window
        window.show()
        self.settle()

    def leave(self):
        self.settle()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.assistant.close()

    def settle(self):
        """Twice, because a result may start a timer that starts more work."""
        deadline = time.monotonic() + 120
        for _ in range(2):
            QApplication.processEvents()
            while not is_idle() or self.assistant.is_reloading:
                assert time.monotonic() < deadline
                QTest.qWait(1)
                time.sleep(0.001)
        QApplication.processEvents()

    def wait_until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    @property
    def front(self):
        dialogs = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return dialogs[-1] if dialogs else self.window

    def visible(self, kind):
        return [each for each in self.front.findChildren(kind) if each.isVisible()]

    @property
    def text(self):
        return "\n".join(each.text() for each in self.visible(QLabel))

    def find(self, name, kind=QWidget):
        def names(widget):
            return widget.accessibleName(), widget.text() if isinstance(widget, QAbstractButton) else ""

        found = [each for each in self.visible(kind) if name in names(each)]
        assert found, f"Nothing on screen is called {name!r}:\n{self.text}"
        return found[-1]

    def go(self, view, tab=None):
        self.window.show_view(view)
        self.settle()
        if tab:
            (tabs,) = self.visible(QTabWidget)
            tabs.setCurrentIndex([tabs.tabText(index) for index in range(tabs.count())].index(tab))
            self.settle()

    def press(self, name, menu_entry=None):
        button = self.find(name, QAbstractButton)
        assert button.isEnabled()
        if menu_entry:
            next(entry for entry in button.menu().actions() if entry.text() == menu_entry).trigger()
        else:
            button.click()
        self.settle()

    def type(self, name, text):
        field = self.find(name)
        field.selectAll()
        field.insert(text) if hasattr(field, "insert") else field.setPlainText(text)

    def choose(self, name, text):
        field = self.find(name, QComboBox)
        assert field.findText(text) >= 0
        field.setCurrentText(text)
        field.activated.emit(field.currentIndex())
        self.settle()

    def rows(self, name, column=0):
        model = self.find(name).model()
        return [model.index(row, column).data() for row in range(model.rowCount())]

    def select(self, name, first, last=None):
        view = self.find(name)
        for row, modifier in ((first, Qt.KeyboardModifier.NoModifier), (last, Qt.KeyboardModifier.ShiftModifier)):
            if row is not None:
                view.scrollTo(view.model().index(row, 0))
                place = view.visualRect(view.model().index(row, 0)).center()
                QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, place)
        self.settle()

    def do(self, *actions):
        """Work in another application."""
        for action in actions:
            self.assistant.capture.report(event(action, time.time()))
            self.settle()

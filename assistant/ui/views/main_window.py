"""The main window: a sidebar, and one view at a time, each built when it is first shown."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QLabel, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from assistant.engine.assistant import Assistant
from assistant.ui.icons import app_icon, glyph
from assistant.ui.theme import colours
from assistant.ui.views.status import Banners, StatusPanel
from assistant.ui.widgets import STRETCH, column, holding, label, move_focus, row

VIEWS = ("tasks", "guides", "activity", "model", "studies", "settings")


class MainWindow(QWidget):
    demo_requested = Signal()
    exercise_requested = Signal()

    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._views: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._navigation = QListWidget()
        self.setWindowTitle("Foretask")
        self.setWindowIcon(app_icon())
        self.resize(QSize(1060, 700).boundedTo(self.screen().availableSize()))
        content = holding(column(Banners(assistant, self.set_up), self._stack, spacing=0, grow=self._stack))
        self.setLayout(row(self._sidebar(), content, spacing=0, grow=content))
        self._navigation.currentRowChanged.connect(lambda index: self.show_view(VIEWS[index]))
        for number, name in enumerate(VIEWS, 1):
            QShortcut(QKeySequence(f"Ctrl+{number}"), self).activated.connect(partial(self.show_view, name))
        QShortcut(QKeySequence("Ctrl+W"), self).activated.connect(self.close)
        QShortcut(QKeySequence("Ctrl+Q"), self).activated.connect(QApplication.quit)
        # No control wears the focus ring until the keyboard is used.
        self.setFocus()

    def show_view(self, name: str) -> QWidget:
        """Turn to one of VIEWS, and return it. "routines" is the Tasks view, looking for routines."""
        if name == "routines":
            from assistant.ui.views.tasks.routines import RoutinesDialog

            RoutinesDialog(self, self._assistant).open()
            name = "tasks"
        if name not in self._views:
            self._views[name] = self._build(name)
            self._stack.addWidget(self._views[name])
        self._stack.setCurrentWidget(self._views[name])
        self._navigation.setCurrentRow(VIEWS.index(name))
        return self._views[name]

    def open_guide(self, path: Path) -> None:
        from assistant.ui.views.guides.opening import open_guide

        open_guide(self.show_view("guides"), self._assistant, path)

    def set_up(self) -> None:
        from assistant.ui.onboarding.first_run import FirstRun

        flow = FirstRun(self._assistant)
        flow.setParent(self, Qt.WindowType.Dialog)
        flow.setWindowModality(Qt.WindowModality.WindowModal)
        flow.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        flow.demo_requested.connect(self.demo_requested)
        flow.studies_requested.connect(lambda: self.show_view("studies"))
        flow.set_up()
        flow.show()

    def setVisible(self, visible: bool) -> None:
        if visible and not self._views:
            self.show_view(VIEWS[0])
        super().setVisible(visible)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_glyphs()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def _build(self, name: str) -> QWidget:
        # Imported here, so that opening the window pays for one view only.
        assistant = self._assistant
        match name:
            case "tasks":
                from assistant.ui.views.tasks.view import TasksView

                return TasksView(assistant, self.demo_requested.emit, partial(self.show_view, "routines"))
            case "guides":
                from assistant.ui.views.guides.view import GuidesView

                return GuidesView(assistant)
            case "activity":
                from assistant.ui.views.activity.view import ActivityView

                return ActivityView(assistant, self.exercise_requested.emit)
            case "model":
                from assistant.ui.views.model.view import ModelView

                return ModelView(assistant)
            case "studies":
                from assistant.ui.study.view import StudiesView

                return StudiesView(assistant)
        from assistant.ui.views.settings.view import SettingsView

        return SettingsView(assistant, self.demo_requested.emit)

    def _sidebar(self) -> QFrame:
        navigation = self._navigation
        navigation.setAccessibleName("Views")
        navigation.setProperty("role", "navigation")
        navigation.setIconSize(QSize(20, 20))
        navigation.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        height = self.fontMetrics().height() + 24
        for name in VIEWS:
            QListWidgetItem(name.capitalize(), navigation).setSizeHint(QSize(0, height))
        navigation.setMinimumHeight(height * len(VIEWS))
        self._draw_glyphs()
        picture = QLabel()
        picture.setPixmap(app_icon().pixmap(28, 28))
        brand = row(6, picture, label("Foretask", "heading", wrap=False), STRETCH)
        whole = column(brand, navigation, StatusPanel(self._assistant), spacing=18, margins=(12, 22, 12, 18))
        sidebar = QFrame()
        sidebar.setProperty("role", "sidebar")
        sidebar.setFixedWidth(max(196, self.fontMetrics().horizontalAdvance("Resume") * 4))
        sidebar.setLayout(whole)
        return sidebar

    def _draw_glyphs(self) -> None:
        for index in range(self._navigation.count()):
            self._navigation.item(index).setIcon(glyph(VIEWS[index], colours().muted))

"""Pages, cards, notices and what a view shows while it has nothing to show."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QTabWidget, QWidget

from assistant.ui.widgets.controls import Glyph, label
from assistant.ui.widgets.layouts import STRETCH, Item, add, column, holding, row


def scrolling(content: QLayout) -> QScrollArea:
    holder = holding(content)
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder)
    holder.setAutoFillBackground(False)
    return area


def tabs(name: str, pages: Mapping[str, Callable[[], QWidget]]) -> QTabWidget:
    """Each page is built when its tab is first chosen."""
    made = QTabWidget()
    made.tabBar().setAccessibleName(name)
    holders = [column() for _ in pages]
    for title, holder in zip(pages, holders, strict=True):
        made.addTab(holding(holder), title)

    def build(index: int) -> None:
        if not holders[index].count():
            holders[index].addWidget(list(pages.values())[index]())

    made.currentChanged.connect(build)
    build(0)
    return made


class Page(QWidget):
    """A view of the main window: a title with buttons beside it, then `body`."""

    def __init__(self, title: str, subtitle: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.subtitle = label(subtitle, "muted")
        self.body = column(spacing=14)
        heading = label(title, "title", wrap=False)
        # As tall as a button, so that the title stays put from one page to the next.
        heading.setMinimumHeight(self.fontMetrics().height() + 16)
        header = column(row(heading, STRETCH, *buttons), self.subtitle, spacing=4)
        self.setLayout(column(header, self.body, spacing=18, grow=self.body, margins=(28, 22, 28, 22)))

    def set_content(self, filled: QWidget, empty: "EmptyState") -> None:
        """End the body with two alternatives, of which neither shows until `show_filled` says which."""
        self._filled, self._empty = filled, empty
        for part in (filled, empty):
            part.hide()
            self.body.addWidget(part, 1)
        self.body.addStretch()

    def show_filled(self, is_filled: bool) -> None:
        self._filled.setVisible(is_filled)
        self._empty.setVisible(not is_filled)


class Card(QFrame):
    def __init__(self, title: str = "", text: str = "", *items: Item) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(title)
        self.body = column(spacing=10, margins=(18, 16, 18, 16))
        self.setLayout(self.body)
        if title:
            self.add(column(label(title, "heading"), *([label(text, "muted")] if text else []), spacing=3))
        self.add(*items)

    def add(self, *items: Item) -> None:
        add(self.body, *items)


class Notice(QFrame):
    """A tinted line with optional buttons, hidden while it has nothing to say."""

    def __init__(self, text: str = "", *buttons: QWidget, warning: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "warning" if warning else "notice")
        self._text = label(text)
        self.setLayout(row(self._text, *buttons, grow=self._text, margins=(14, 10, 10, 10)))
        if not text:
            self.hide()

    @property
    def text(self) -> str:
        return self._text.text()

    def say(self, text: str) -> None:
        self._text.setText(text)
        self.setVisible(bool(text))


class EmptyState(QWidget):
    """Says what will appear here and offers the way to get it. `drawing` names one of the icons' glyphs."""

    def __init__(self, drawing: str, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.drawing = Glyph(drawing, size=40)
        self.heading, self.explanation = heading, explanation = label(title, "heading"), label(text, "muted")
        for each in (heading, explanation):
            each.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        explanation.setFixedWidth(self.fontMetrics().averageCharWidth() * 58)
        whole = column(
            STRETCH,
            row(STRETCH, self.drawing, STRETCH),
            4,
            heading,
            row(STRETCH, explanation, STRETCH),
            10,
            row(STRETCH, *buttons, STRETCH),
            STRETCH,
            40,
        )
        self.setLayout(whole)

"""A goal's tree, growing from left to right. A click or the arrow keys choose a node."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from assistant.ui.theme import colours
from trainer.runtime.trees.describe import Box, counted, lay_out
from trainer.runtime.trees.tree import Node

_GAP_ACROSS, _GAP_DOWN, _MARGIN = 40, 8, 12


class TreeDrawing(QWidget):
    chosen_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[Box] = []
        self.chosen = 0
        """An index into `boxes`, which are in the order of `Node.walk`."""
        self._own: Node | None = None
        self._box_size = QSize()
        self.setAccessibleName("Goal tree")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_tree(self, root: Node, own: Node) -> None:
        """`own` is the node of the person at the desk; it is marked, and chosen first."""
        self.boxes, self._own = lay_out(root), own
        metrics = self.fontMetrics()
        advance = metrics.horizontalAdvance
        # Labels are bold, and so wider than they measure here.
        widest = max(max(round(advance(box.label) * 1.15), advance(self._size_of(box))) for box in self.boxes)
        self._box_size = QSize(min(widest, metrics.height() * 15) + 24, metrics.height() * 2 + 16)
        corners = [self.place(index).bottomRight() for index in range(len(self.boxes))]
        self.setMinimumSize(int(max(c.x() for c in corners)) + _MARGIN, int(max(c.y() for c in corners)) + _MARGIN)
        self._choose(next(index for index, box in enumerate(self.boxes) if box.node is own))

    def place(self, index: int) -> QRectF:
        box, size = self.boxes[index], self._box_size
        corner = QPointF(box.depth * (size.width() + _GAP_ACROSS), box.row * (size.height() + _GAP_DOWN))
        return QRectF(corner + QPointF(_MARGIN, _MARGIN), size)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index in range(len(self.boxes)):
            if self.place(index).contains(event.position()):
                self._choose(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = self.boxes[self.chosen]
        level = [index for index, box in enumerate(self.boxes) if box.depth == here.depth]
        targets: dict[int, int | None] = {
            Qt.Key.Key_Left: here.parent,
            Qt.Key.Key_Right: self.chosen + 1 if here.node.children else None,
            Qt.Key.Key_Up: max((index for index in level if index < self.chosen), default=None),
            Qt.Key.Key_Down: min((index for index in level if index > self.chosen), default=None),
        }
        if event.key() not in targets:
            event.ignore()
        elif (target := targets[event.key()]) is not None:
            self._choose(target)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, box in enumerate(self.boxes):
                place = self.place(index)
                reach = place if box.parent is None else place.united(self.place(box.parent))
                if box.parent is not None and reach.intersects(event.rect()):
                    self._paint_branch(painter, self.place(box.parent), place)
                if place.adjusted(-2, -2, 2, 2).intersects(event.rect()):
                    self._paint_box(painter, box, place, index == self.chosen)

    def _choose(self, index: int) -> None:
        self.chosen = index
        self.setAccessibleDescription(f"{self.boxes[index].label}, {self._size_of(self.boxes[index])}")
        self.update()
        self.chosen_changed.emit()

    def _size_of(self, box: Box) -> str:
        return counted(box.node.people, "person", "people") + (" · used for you" if box.node is self._own else "")

    def _paint_branch(self, painter: QPainter, parent: QRectF, child: QRectF) -> None:
        start, end = QPointF(parent.right() + 1, parent.center().y()), QPointF(child.left(), child.center().y())
        middle = (start.x() + end.x()) / 2
        curve = QPainterPath(start)
        curve.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
        painter.strokePath(curve, QPen(QColor(colours().edge), 1.5))

    def _paint_box(self, painter: QPainter, box: Box, place: QRectF, is_chosen: bool) -> None:
        theme = colours()
        painter.setPen(
            QPen(QColor(theme.link if is_chosen else theme.edge), 2.5 if is_chosen and self.hasFocus() else 1)
        )
        painter.setBrush(QColor(theme.tint if is_chosen else theme.surface))
        painter.drawRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        area, strong = place.adjusted(12, 7, -8, -7), QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)
        for text, font, colour, alignment in (
            (box.label, strong, theme.text, Qt.AlignmentFlag.AlignTop),
            (self._size_of(box), self.font(), theme.muted, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
            painter.drawText(area, alignment | Qt.TextFlag.TextSingleLine, fitted)

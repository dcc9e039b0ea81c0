"""A step's picture, with a ring round its control."""

from PySide6.QtCore import QMarginsF, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from assistant.ui.theme import colours

_RING = "#f59e0b"
_PADDING = 12
_CLOSE_UP = QSize(460, 270)


def close_up(whole: QSize, control: QRect, size: QSize) -> QRect:
    """The part of a picture round its control: of this size, or more if the control needs it."""
    part = QRect(QPoint(), size.expandedTo(control.size() * 1.2).boundedTo(whole))
    part.moveCenter(control.center())
    part.moveLeft(min(max(part.left(), 0), whole.width() - part.width()))
    part.moveTop(min(max(part.top(), 0), whole.height() - part.height()))
    return part


class PictureView(QWidget):
    """Fits the picture in, but never enlarges it. Without one it shows `placeholder`."""

    def __init__(self, placeholder: str = "No picture") -> None:
        super().__init__()
        self.placeholder = placeholder
        self._pixmap, self._control = QPixmap(), QRectF()
        self.setAccessibleName("Picture")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def has_picture(self) -> bool:
        return not self._pixmap.isNull()

    @property
    def scale(self) -> float:
        room, size = self._room, self._pixmap.size().expandedTo(QSize(1, 1))
        return min(room.width() / size.width(), room.height() / size.height(), 1.0)

    @property
    def place(self) -> QRectF:
        """Where the picture is drawn."""
        place = QRectF(self._room.topLeft(), self._pixmap.size().toSizeF() * self.scale)
        place.moveCenter(self._room.center())
        return place

    @property
    def _room(self) -> QRectF:
        return QRectF(self.rect()).marginsRemoved(QMarginsF() + _PADDING)

    def show_picture(
        self, png: bytes | None, control: tuple[int, int, int, int] | None = None, is_close_up: bool = False
    ) -> None:
        """A close-up is the part round the control, for a view too small to make out a whole window."""
        self._pixmap, self._control = QPixmap(), QRectF(*control) if control else QRectF()
        if png:
            self._pixmap.loadFromData(png)
        if is_close_up and control and self.has_picture:
            part = close_up(self._pixmap.size(), QRect(*control), _CLOSE_UP)
            self._pixmap = self._pixmap.copy(part)
            self._control.translate(-part.topLeft())
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, room = colours(), self._room
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(QColor(theme.line))
            painter.setBrush(QColor(theme.sidebar))
            painter.drawRoundedRect(QRectF(self.rect()).marginsRemoved(QMarginsF() + 0.5), 10, 10)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if not self.has_picture:
                painter.setPen(QColor(theme.muted))
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.placeholder)
                return
            place, scale, ratio = self.place, self.scale, self.devicePixelRatioF()
            # Scaled apart, because a painter's own scaling drops pixels and makes small text ragged.
            fitted = self._pixmap.scaledToWidth(
                round(place.width() * ratio), Qt.TransformationMode.SmoothTransformation
            )
            painter.drawPixmap(place.toRect(), fitted)
            painter.setPen(QColor(theme.edge))
            painter.drawRect(place.toRect())
            if not self._control.isEmpty():
                ring = QRectF(place.topLeft() + self._control.topLeft() * scale, self._control.size() * scale)
                painter.setPen(QPen(QColor(_RING), 3))
                painter.drawRoundedRect(ring.marginsAdded(QMarginsF() + 3), 6, 6)

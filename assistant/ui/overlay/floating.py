"""Small windows that float over another application and never take its focus."""

import sys

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QRegion,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from assistant.capture.linux.session import is_wayland
from assistant.ui.theme import colours

_PANEL_RADIUS = 10


def rounded_region(area: QRect, radius: float) -> QRegion:
    """Shapes are cut with a mask: a translucent window is a black box where there is no compositor."""
    outline = QPainterPath()
    outline.addRoundedRect(QRectF(area), radius, radius)
    return QRegion(outline.toFillPolygon().toPolygon())


def is_on_xwayland() -> bool:
    return QGuiApplication.platformName() == "xcb" and is_wayland()


class Floating(QWidget):
    def __init__(self, title: str) -> None:
        flag = Qt.WindowType
        super().__init__(None, flag.Tool | flag.FramelessWindowHint | flag.WindowStaysOnTopHint)
        self.setWindowFlag(flag.WindowDoesNotAcceptFocus)
        # QUIRK: on X11 only an unmanaged window is drawn above open menus; on Wayland Qt would never show one.
        self.setWindowFlag(flag.X11BypassWindowManagerHint, QGuiApplication.platformName() == "xcb")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setWindowTitle(title)
        self.setAccessibleName(title)

    if sys.platform == "darwin":

        def showEvent(self, event: QShowEvent) -> None:
            from assistant.capture.macos.own_windows import float_above_menus

            if QGuiApplication.platformName() == "cocoa":
                float_above_menus(self.winId())


class Panel(Floating):
    """A floating card in the theme's colours, which can be dragged out of the way."""

    _grip = QPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move(event.globalPosition().toPoint() - self._grip)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMask(rounded_region(self.rect(), _PANEL_RADIUS))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(colours().accent))
            painter.setPen(QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(colours().surface))
            painter.drawRoundedRect(self.rect().adjusted(2, 2, -2, -2), _PANEL_RADIUS - 2, _PANEL_RADIUS - 2)

"""The one place where capture's device pixels become Qt's, and where the hint card is put."""

import sys
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QGuiApplication

from assistant.capture.events import Rect

_EDGE = 20


def screen_scales() -> list[tuple[QRect, float]]:
    """On macOS capture works in points, as Qt does, however many pixels a point has."""
    is_in_points = sys.platform == "darwin"
    return [(each.geometry(), 1 if is_in_points else each.devicePixelRatio()) for each in QGuiApplication.screens()]


def to_logical(place: Rect, screens: Sequence[tuple[QRect, float]]) -> QRect | None:
    """The part of `place` on the screen that holds most of it, or None if it is on none."""
    device = QRectF(*place)
    parts = []
    for geometry, scale in screens:
        # Qt scales each screen about its own top left corner, which it leaves in device pixels.
        origin = QPointF(geometry.topLeft())
        part = device & QRectF(origin, QSizeF(geometry.size()) * scale)
        if not part.isEmpty():
            parts.append(QRectF(origin + (part.topLeft() - origin) / scale, part.size() / scale).toRect())
    return max(parts, key=lambda part: part.width() * part.height(), default=None)


def card_place(size: QSize, free: QRect, avoid: QRect | None, on_left: bool = False) -> QRect:
    """A bottom corner, so that the card is always found in one place; another corner if the control is there."""
    area = free.adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE)
    left, top = area.left(), area.top()
    right, bottom = max(left, area.right() + 1 - size.width()), max(top, area.bottom() + 1 - size.height())
    sides = (left, right) if on_left else (right, left)
    corners = [QRect(x, y, size.width(), size.height()) for x in sides for y in (bottom, top)]
    return next((corner for corner in corners if not (avoid and corner.intersects(avoid))), corners[0])

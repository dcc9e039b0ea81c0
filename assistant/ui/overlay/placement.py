"""The one place where capture's device pixels become Qt's, and where the hint card is put."""

import sys
from collections.abc import Sequence

from PySide6.QtCore import QMargins, QPoint, QPointF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QGuiApplication

from assistant.capture.events import Rect

_EDGE = 20
_GAP = 20
_CLEARANCE = 8
_NEAR = 120
_WORDS = QMargins(160, 40, 240, 40)
"""Round a control of one line lie its label, its heading and the other choices."""
_TALLEST_LINE = 60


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


def on_screen(place: Rect | None) -> QRect | None:
    return to_logical(place, screen_scales()) if place else None


def corner_place(size: QSize, free: QRect, avoid: Sequence[QRect] = (), on_left: bool = False) -> QRect:
    """A bottom corner, so that the window is always found in one place; another corner if a control is there."""
    area = free.adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE)
    left, top = area.left(), area.top()
    right, bottom = max(left, area.right() + 1 - size.width()), max(top, area.bottom() + 1 - size.height())
    sides = (left, right) if on_left else (right, left)
    corners = [QRect(x, y, size.width(), size.height()) for x in sides for y in (bottom, top)]
    return min(corners, key=lambda corner: _covered(corner, avoid))


def card_place(size: QSize, free: QRect, rings: Sequence[QRect], work: Sequence[QRect], now: QRect | None) -> QRect:
    """Near the first ring, covering no ring and as little as can be of the work, such as the control's dialog.

    The card stays where it is `now` if that will do, so that it does not jump at every step.
    """
    target, area = rings[0], free.adjusted(_GAP, _GAP, -_GAP, -_GAP)
    work = [*work, target.marginsAdded(_WORDS) if target.height() < _TALLEST_LINE else target]
    places = []
    for around in (*(each for each in reversed(work) if each.intersects(target)), target):
        level, flush = target.top() - _GAP, target.left()
        places += [
            QRect(QPoint(*corner), size)
            for corner in (
                (around.right() + _GAP, level),
                (flush, around.bottom() + _GAP),
                (around.left() - _GAP - size.width(), level),
                (flush, around.top() - _GAP - size.height()),
            )
        ]

    def harm(place: QRect) -> tuple[int, int]:
        return _covered(place, rings), _covered(place, work)

    best = min((*(_moved_into(place, area) for place in places), corner_place(size, free, rings)), key=harm)
    if now and _distance(now, target) <= _distance(best, target) + _NEAR:
        return min(_moved_into(QRect(now.topLeft(), size), area), best, key=harm)
    return best


def _covered(place: QRect, others: Sequence[QRect]) -> int:
    parts = (place.adjusted(-_CLEARANCE, -_CLEARANCE, _CLEARANCE, _CLEARANCE) & other for other in others)
    return sum(part.width() * part.height() for part in parts)


def _distance(one: QRect, other: QRect) -> int:
    across = max(one.left() - other.right(), other.left() - one.right())
    return max(across, one.top() - other.bottom(), other.top() - one.bottom())


def _moved_into(place: QRect, area: QRect) -> QRect:
    x = max(min(place.left(), area.right() + 1 - place.width()), area.left())
    y = max(min(place.top(), area.bottom() + 1 - place.height()), area.top())
    return QRect(QPoint(x, y), place.size())

"""The application's icon, the tray's states and the small line drawings used in windows."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from assistant.ui.theme import ASSETS

APP_ICON_FILE = ASSETS / "foretask.svg"

# White on a coloured shape shows on a light panel and on a dark one; no two states share a drawing.
_TRAY_STATES = {
    "off": '<circle cx="12" cy="12" r="9" stroke="#8a90a0" stroke-width="2.6"/>'
    '<path d="M5.8 18.2L18.2 5.8" stroke="#8a90a0" stroke-width="2.6"/>',
    "recording": '<rect x="1" y="1" width="22" height="22" rx="5.5" fill="#4f5ae0" stroke="none"/>'
    '<path d="M15.6 9.4A5.3 5.3 0 1 0 9.4 15.6" stroke="#ffc857"/>'
    '<path d="M10.8 10.8l8.6 3.3-3.7 1.6-1.6 3.7z" fill="#fff" stroke-width="1"/>',
    "paused": '<circle cx="12" cy="12" r="11" fill="#6d7385" stroke="none"/>'
    '<path d="M9 7.5v9M15 7.5v9" stroke-width="2.8"/>',
    "teaching": '<circle cx="12" cy="12" r="11" fill="#d93644" stroke="none"/>'
    '<circle cx="12" cy="12" r="4.6" fill="#fff" stroke="none"/>',
    "training": '<path d="M12 1.8l8.9 5.1v10.2L12 22.2l-8.9-5.1V6.9z" fill="#12857f" stroke="#12857f"/>'
    '<path d="M8 15.5v-2M12 15.5v-5M16 15.5v-7.5" stroke-width="2.4"/>',
    "problem": '<path d="M12 3l9.8 17.5H2.2z" fill="#f2a71b" stroke="#f2a71b" stroke-width="3"/>'
    '<path d="M12 8.5v5.5M12 17.9v.1" stroke="#2b2000" stroke-width="2.6"/>',
}

_GLYPHS = {
    "tasks": '<path d="M3.5 7l2 2L9 5.5M3.5 17l2 2L9 15.5M13 7.5h7.5M13 17.5h7.5"/>',
    "guides": '<path d="M12 6.5C10 4.8 7 4.5 3.5 5v13.5c3.5-.5 6.5-.2 8.5 1.5 2-1.7 5-2 8.5-1.5V5'
    'C17 4.5 14 4.8 12 6.5zM12 6.5V20"/>',
    "activity": '<path d="M3 12h4l2.5-6.5 5 13L17 12h4"/>',
    "model": '<circle cx="12" cy="5.5" r="2.5"/><circle cx="5.5" cy="18.5" r="2.5"/>'
    '<circle cx="18.5" cy="18.5" r="2.5"/><path d="M12 8v4M5.5 16v-4h13v4"/>',
    "studies": '<path d="M9 3.5h6M10 3.5v6L4.8 18.4a1.4 1.4 0 0 0 1.2 2.1h12a1.4 1.4 0 0 0 1.2-2.1L14 9.5v-6'
    'M7.3 14.5h9.4"/>',
    "settings": '<path d="M3.5 7.5h9M17.5 7.5h3M3.5 16.5h3M11.5 16.5h9"/><circle cx="15" cy="7.5" r="2.5"/>'
    '<circle cx="9" cy="16.5" r="2.5"/>',
    "tick": '<path d="M5 12.5l4.5 4.5L19 7.5"/>',
    "cross": '<path d="M6.5 6.5l11 11M17.5 6.5l-11 11"/>',
    "lock": '<rect x="5" y="10.5" width="14" height="10" rx="2"/><path d="M8 10.5v-3a4 4 0 0 1 8 0v3"/>',
    "pointer": '<path d="M15.5 8.8A6.2 6.2 0 1 0 8.8 15.5M10.5 10.5l10.5 4-4.6 1.9-1.9 4.6z"/>',
}


@cache
def app_icon() -> QIcon:
    return QIcon(str(APP_ICON_FILE))


@cache
def tray_icon(state: str) -> QIcon:
    """The icon for one of the assistant's states."""
    return _icon(_TRAY_STATES[state], "#fff", 2.2, (16, 22, 24, 32, 48, 64))


@cache
def glyph(name: str, colour: str) -> QIcon:
    """A line drawing, sharp at 20 and 40 pixels on screens of either density."""
    return _icon(_GLYPHS[name], colour, 1.7, (20, 40, 80))


def _icon(shapes: str, stroke: str, stroke_width: float, sizes: tuple[int, ...]) -> QIcon:
    renderer = QSvgRenderer(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><g fill="none" stroke="{stroke}" '
        f'stroke-width="{stroke_width}" stroke-linecap="round" stroke-linejoin="round">{shapes}</g></svg>'.encode()
    )
    icon = QIcon()
    for size in sizes:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter, QRectF(0, 0, size, size))
        icon.addPixmap(pixmap)
        icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon

"""A document as A4 pages. Text is drawn and never parsed, and a step stays on one page with its picture."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import (
    QBuffer,
    QCoreApplication,
    QLineF,
    QLoggingCategory,
    QMarginsF,
    QPoint,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QGuiApplication,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QTextLayout,
    QTextLine,
    QTextOption,
)

from assistant.engine.documents.content import RING_COLOUR, Chapter, Document, PrintedStep
from assistant.engine.hints.step import Illustration
from assistant.errors import UserError
from assistant.ui.theme import LIGHT
from assistant.ui.widgets.picture import close_up

# In hundredths of an inch.
_PER_INCH = 100
_LEFT, _WIDTH, _TOP, _BOTTOM, _FOOT = 75, 677, 75, 1085, 1110
_INDENT, _DISC = 42, 28
_TALLEST_PICTURE = 340
"""A title and two steps with pictures fit on a page."""
_READABLE = QSize(990, 530)
"""In pixels. Of a larger picture only this much round the control is printed, or its text would be too small."""
_LARGEST_SCALE = 0.8
"""Of a picture's pixels: text in it is then the size of the text round it."""
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


class _Strip(NamedTuple):
    """Something that no page break may cut."""

    height: float
    draw: Callable[[float], object] = lambda top: None


def as_pdf(document: Document) -> bytes:
    """Raises UserError if it has a character that no installed font can draw."""
    _need_fonts()
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(file)
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(_PER_INCH)
    writer.setTitle(document.title)
    writer.setCreator("Foretask")
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        setter = _Typesetter(painter)
        pages = _paginated(list(setter.blocks(document)))
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            for top, strip in page:
                strip.draw(top)
            setter.draw_foot(f"{document.title} · {document.made_on}", f"{number} of {len(pages)}")
    return bytes(file.data().data())


@cache
def _need_fonts() -> QCoreApplication:
    """Qt has fonts only once there is an application. On Linux that needs a display, unless it is off-screen."""
    QLoggingCategory.setFilterRules("qt.text.font.db=false")  # A line for each font that lacks a script.
    return QGuiApplication.instance() or QGuiApplication(
        ["foretask", *["-platform", "offscreen"] * (sys.platform == "linux")]
    )


def _paginated(blocks: Sequence[Sequence[_Strip] | None]) -> list[list[tuple[float, _Strip]]]:
    """None begins a page. A block is broken only if it is longer than a page."""
    pages: list[list[tuple[float, _Strip]]] = [[]]
    top: float = _TOP
    for block in blocks:
        whole = sum(strip.height for strip in block) if block else 0
        if pages[-1] and (block is None or _BOTTOM - top < whole <= _BOTTOM - _TOP):
            pages.append([])
            top = _TOP
        for strip in block or ():
            if top + strip.height > _BOTTOM:
                pages.append([])
                top = _TOP
            pages[-1].append((top, strip))
            top += strip.height
    return pages


def _refuse_boxes(layout: QTextLayout) -> None:
    """A character that no font has is drawn as a font's glyph 0, or by Qt's own nameless font of boxes."""

    def has_boxes(start: int, length: int) -> bool:
        return any(0 in run.glyphIndexes() or not run.rawFont().familyName() for run in layout.glyphRuns(start, length))

    units = layout.text().encode("utf-16-le")  # Qt counts in these.
    if has_boxes(0, len(units) // 2):
        first = next((at for at in range(len(units) // 2) if has_boxes(at, 1)), 0)
        sample = units[2 * first :].decode("utf-16-le", "ignore")[:20].partition("\N{LINE SEPARATOR}")[0]
        raise UserError(
            f"No font on this computer can print “{sample}”, so the PDF was not written. Install a font that has it, "
            "such as one of the Noto fonts, or save the document as a web page or as Markdown."
        )


class _Typesetter:
    def __init__(self, painter: QPainter) -> None:
        self._painter = painter

    def blocks(self, document: Document) -> Iterator[list[_Strip] | None]:
        """A heading is in one block with the step that follows it."""
        heading = [self._bar(), *self._text(document.title, 22, is_bold=True), _Strip(8)]
        if len(document.chapters) > 1:
            yield heading
            for chapter in document.chapters:
                yield [self._rule(), *self._text(chapter.name, 12), *self._text(chapter.length, 9, LIGHT.muted)]
            heading = []
        for chapter in document.chapters:
            if not heading and any(step.picture for variant in chapter.variants for step in variant.steps):
                yield None
            elif not heading:
                heading.append(_Strip(36))
            heading += self._introduction(chapter, is_named=not document.is_one_task)
            for variant in chapter.variants:
                if variant.heading:
                    heading += [_Strip(22), *self._text(variant.heading, 12, LIGHT.link, is_bold=True), _Strip(2)]
                for number, step in enumerate(variant.steps, 1):
                    yield [*heading, *self._step(number, step)]
                    heading = []
            if heading:
                yield heading
            heading = []

    def draw_foot(self, title: str, page: str) -> None:
        painter, line = self._painter, QRectF(_LEFT, _FOOT, _WIDTH, 20)
        painter.setFont(self._font(8))
        painter.setPen(QColor(LIGHT.muted))
        title = painter.fontMetrics().elidedText(" ".join(title.split()), Qt.TextElideMode.ElideMiddle, _WIDTH - 90)
        painter.drawText(line, Qt.AlignmentFlag.AlignLeft, title)
        painter.drawText(line, Qt.AlignmentFlag.AlignRight, page)

    def _introduction(self, chapter: Chapter, is_named: bool) -> list[_Strip]:
        start = chapter.start and f" · Starts {'at' if chapter.address else 'in'} {chapter.start}"
        return [
            *self._text(chapter.name * is_named, 16, is_bold=True),
            *self._text(chapter.description, 11),
            _Strip(4),
            *self._text(chapter.length + start, 9, LIGHT.muted),
            _Strip(6),
        ]

    def _step(self, number: int, step: PrintedStep) -> list[_Strip]:
        text = partial(self._text, indent=_INDENT)
        strips = [self._rule(), _Strip(4, partial(self._draw_number, number)), *text(step.text, 11.5, is_bold=True)]
        strips += text(" · ".join(filter(None, (step.tag, step.place))), 9, LIGHT.muted)
        if step.note:
            strips += [_Strip(4), *text(step.note, 10)]
        if step.warning:
            lines = [_Strip(6), *self._text(f"Warning: {step.warning}", 10, indent=_INDENT + 10, outdent=10), _Strip(6)]
            strips += [_Strip(6), *(_Strip(line.height, partial(self._draw_tinted, line)) for line in lines)]
        if step.picture:
            whole, control = QSize(*step.size), step.picture.control
            part = close_up(whole, QRect(*control), _READABLE) if control else QRect(QPoint(), whole)
            scale = min((_WIDTH - _INDENT) / part.width(), _TALLEST_PICTURE / part.height(), _LARGEST_SCALE)
            strips += [_Strip(8), _Strip(part.height() * scale, partial(self._draw_picture, step.picture, part, scale))]
        return [*strips, _Strip(4)]

    def _font(self, points: float, is_bold: bool = False) -> QFont:
        font = QFont(QGuiApplication.font(), self._painter.device())
        font.setPointSizeF(points)
        font.setBold(is_bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    def _text(
        self,
        text: str,
        points: float,
        colour: str = LIGHT.text,
        is_bold: bool = False,
        indent: int = 0,
        outdent: int = 0,
    ) -> list[_Strip]:
        """One strip for each line."""
        text = _CONTROL_CHARACTERS.sub(" ", "\N{LINE SEPARATOR}".join(text.splitlines()))
        layout = QTextLayout(text, self._font(points, is_bold), self._painter.device())
        wrapping = QTextOption()
        wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        wrapping.setUseDesignMetrics(True)
        layout.setTextOption(wrapping)

        def draw(number: int, top: float) -> None:
            self._painter.setPen(QColor(colour))
            layout.lineAt(number).draw(self._painter, QPointF(_LEFT + indent, top))

        lines: list[QTextLine] = []
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(_WIDTH - indent - outdent)
            lines.append(line)
        layout.endLayout()
        _refuse_boxes(layout)
        return [_Strip(line.height() * 1.12, partial(draw, number)) for number, line in enumerate(lines)]

    def _bar(self) -> _Strip:
        return _Strip(20, lambda top: self._painter.fillRect(QRectF(_LEFT, top, 56, 5), QColor(LIGHT.accent)))

    def _rule(self) -> _Strip:
        def draw(top: float) -> None:
            self._painter.setPen(QPen(QColor(LIGHT.line), 1))
            self._painter.drawLine(QLineF(_LEFT, top + 10, _LEFT + _WIDTH, top + 10))

        return _Strip(20, draw)

    def _draw_number(self, number: int, top: float) -> None:
        painter, disc = self._painter, QRectF(_LEFT, top, _DISC, _DISC)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(LIGHT.accent))
        painter.drawEllipse(disc)
        painter.setFont(self._font(10 if number < 100 else 8, is_bold=True))
        painter.setPen(QColor(LIGHT.on_accent))
        painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(number))

    def _draw_tinted(self, strip: _Strip, top: float) -> None:
        # A little more than its height, or readers would show hairlines between the strips.
        area = QRectF(_LEFT + _INDENT, top, _WIDTH - _INDENT, strip.height + 0.5)
        self._painter.fillRect(area, QColor(LIGHT.warning_tint))
        strip.draw(top)

    def _draw_picture(self, picture: Illustration, part: QRect, scale: float, top: float) -> None:
        painter, place = self._painter, QRectF(QPointF(_LEFT + _INDENT, top), part.size().toSizeF() * scale)
        painter.drawImage(place, QImage.fromData(picture.png).copy(part))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(LIGHT.edge), 0.75))
        painter.drawRect(place)
        if picture.control:
            control = QRectF(*picture.control).translated(-part.topLeft())
            ring = QRectF(place.topLeft() + control.topLeft() * scale, control.size() * scale) & place
            painter.setPen(QPen(QColor(RING_COLOUR), 2.5))
            painter.drawRoundedRect(ring.marginsAdded(QMarginsF() + 2.5), 4, 4)

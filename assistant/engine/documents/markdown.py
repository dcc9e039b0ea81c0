"""A document as one CommonMark file. Its pictures are at the end, so that the text can be read and edited."""

import io
import re
from base64 import b64encode
from urllib.parse import quote

from PIL import Image, ImageDraw

from assistant.engine.documents.content import RING_COLOUR, Chapter, Document, PrintedStep
from assistant.engine.hints.step import Illustration

_MARKUP = re.compile(r"[\\`*_{}\[\]<>&#|~$!@]|^[-+=:]|(?<=\d)[.)](?=\s|$)|:(?=//)|(?<=www)\.")
_RING_GAP, _RING_WIDTH = 7, 4


def as_markdown(document: Document) -> str:
    blocks, pictures = [f"# {_line(document.title)}"], dict[Illustration, int]()
    for chapter in document.chapters:
        heading = "" if document.is_one_task else f"## {_line(chapter.name)}"
        blocks += [heading, _lines(chapter.description), _facts(chapter)]
        for variant in chapter.variants:
            blocks.append(variant.heading and f"### {_line(variant.heading)}")
            for number, step in enumerate(variant.steps, 1):
                picture = pictures.setdefault(step.picture, len(pictures) + 1) if step.picture else 0
                blocks.append(_item(number, step, picture))
    blocks += ["---", f"Made with Foretask on {document.made_on}"]
    blocks += (
        f"[picture-{at}]: data:image/png;base64,{b64encode(_ringed(each)).decode()}" for each, at in pictures.items()
    )
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(chapter: Chapter) -> str:
    if chapter.address:
        target = quote(chapter.address, safe="%/:?#@!$&'*+,;=~").replace("&", r"\&")
        return f"{chapter.length} · Starts at [{_line(chapter.address)}]({target})"
    return f"{chapter.length} · Starts in {_line(chapter.start)}" if chapter.start else chapter.length


def _item(number: int, step: PrintedStep, picture: int) -> str:
    parts = (
        f"**{_line(step.text)}**"
        + (step.tag and f" ({step.tag.lower()})")
        + (step.place and f"\\\n{_line(step.place)}"),
        _lines(step.note),
        step.warning and f"> **Warning:** {_line(step.warning)}",
        f"![The window at step {number}][picture-{picture}]" if picture else "",
    )
    marker = f"{number}. "
    return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), "\n\n".join(filter(None, parts)))


def _line(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _lines(text: str) -> str:
    return "\\\n".join(filter(None, map(_line, text.splitlines())))


def _ringed(picture: Illustration) -> bytes:
    if picture.control is None:
        return picture.png
    x, y, width, height = picture.control
    image, encoded = Image.open(io.BytesIO(picture.png), formats=["PNG"]).convert("RGB"), io.BytesIO()
    corners = (x - _RING_GAP, y - _RING_GAP, x + width + _RING_GAP, y + height + _RING_GAP)
    ImageDraw.Draw(image).rounded_rectangle(corners, _RING_GAP, outline=RING_COLOUR, width=_RING_WIDTH)
    image.quantize(256, Image.Quantize.FASTOCTREE).save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()

"""Cropping and blacking out a step's picture, and checking one that came from elsewhere."""

import io

from PIL import Image

from assistant.engine.hints.step import Box, Illustration

MAX_PICTURE_BYTES = 1024 * 1024
MAX_PICTURE_SIDE = 4096


def cropped(picture: Illustration, box: Box) -> Illustration:
    """The control's mark moves along, and goes if the control is cut off."""
    image = _opened(picture.png)
    left, top, right, bottom = _corners(box, image)
    control = None
    if picture.control:
        x, y, x_end, y_end = _corners(picture.control, image)
        x, y, x_end, y_end = max(x, left), max(y, top), min(x_end, right), min(y_end, bottom)
        control = (x - left, y - top, x_end - x, y_end - y) if x < x_end and y < y_end else None
    return Illustration(_encoded(image.crop((left, top, right, bottom))), control)


def blacked_out(picture: Illustration, box: Box) -> Illustration:
    image = _opened(picture.png)
    image.paste((0, 0, 0), _corners(box, image))
    return Illustration(_encoded(image), picture.control)


def picture_size(png: bytes) -> tuple[int, int]:
    """Raises ValueError unless this is a sound PNG within the limits. No pixels are decoded."""
    if len(png) > MAX_PICTURE_BYTES:
        raise ValueError(f"a picture is larger than {MAX_PICTURE_BYTES >> 20} MiB")
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            image.verify()
    except (OSError, SyntaxError, IndexError, Image.DecompressionBombError):
        raise ValueError("a picture is not a sound PNG") from None
    if max(image.size) > MAX_PICTURE_SIDE:
        raise ValueError(f"a picture is more than {MAX_PICTURE_SIDE} pixels wide or high")
    return image.size


def _opened(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB")


def _corners(box: Box, image: Image.Image) -> Box:
    """Within the picture, and at least one pixel."""
    x, y, width, height = box
    left, top = min(max(x, 0), image.width - 1), min(max(y, 0), image.height - 1)
    return left, top, max(min(x + width, image.width), left + 1), max(min(y + height, image.height), top + 1)


def _encoded(image: Image.Image) -> bytes:
    """The palette is made anew and the metadata dropped, so that not even a colour is left of what was removed."""
    fresh = Image.frombytes("RGB", image.size, image.tobytes()).quantize(256, Image.Quantize.MAXCOVERAGE)
    encoded = io.BytesIO()
    fresh.save(encoded, "PNG")
    return encoded.getvalue()

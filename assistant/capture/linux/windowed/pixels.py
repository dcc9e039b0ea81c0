"""The one place where a toolkit's pixels become the device's."""

from typing import NamedTuple

from assistant.capture.events import Rect

EXACT_TOOLKITS = ("Chromium", "Qt")
"""Their idea of a window leaves out the title bar, and their scale may be a fraction."""


class Pixels(NamedTuple):
    """device = (x, y) + scale * toolkit's"""

    scale: float = 1
    x: int = 0
    y: int = 0

    def to_device(self, box: Rect) -> Rect:
        x, y, width, height = (round(value * self.scale) for value in box)
        return Rect(self.x + x, self.y + y, width, height)

    def from_device(self, x: int, y: int) -> tuple[int, int]:
        return int((x - self.x) // self.scale), int((y - self.y) // self.scale)

    def centred(self, box: Rect, place: Rect) -> "Pixels":
        """Moved so that the box lies in the middle of the place, which may include a shadow all round."""
        now = self.to_device(box)
        return self._moved(
            place.x - now.x + (place.width - now.width) // 2, place.y - now.y + (place.height - now.height) // 2
        )

    def grounded(self, box: Rect, place: Rect) -> "Pixels":
        """Moved so that the box and the place share their bottom left corner."""
        now = self.to_device(box)
        return self._moved(place.x - now.x, place.y + place.height - now.y - now.height)

    def _moved(self, x: int, y: int) -> "Pixels":
        is_rounding = max(abs(x), abs(y)) <= 2 * self.scale
        return self if is_rounding else Pixels(self.scale, self.x + x, self.y + y)


def scale_of(place: Rect, box: Rect, toolkit: str) -> float | None:
    """Of a window. None if the two shapes differ, as they do for a moment while it is resized."""
    across, down = place.width / box.width, place.height / box.height
    if toolkit not in EXACT_TOOLKITS:
        return max(round(across), 1)
    if abs(across - 1) < 0.03:
        return 1
    return round(across, 2) if abs(across - down) < 0.02 else None


def misfit(one: Rect, other: Rect) -> int:
    return sum(abs(a - b) for a, b in zip(one, other, strict=True))

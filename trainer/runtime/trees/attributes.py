"""How a profile's values, as typed, map to the branches of a tree."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from trainer.runtime.episodes import Profile


def spelling_key(text: str) -> str:
    """What stays the same when letter case or spacing differs."""
    return " ".join(text.split()).casefold()


def as_text(value: object) -> str:
    """Notebooks give numbers too, and None or one of NumPy's and pandas' marks for a missing value."""
    text = str(value)
    return "" if not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT") else text


def as_number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@dataclass(frozen=True)
class Attribute:
    """With `cuts`, the first len(cuts) + 1 values are ranges of numbers, each including its upper cut."""

    name: str
    values: tuple[str, ...]
    cuts: tuple[float, ...] = ()

    def code(self, profile: Profile) -> int:
        """The index of the profile's value, or -1 if it is missing or was not seen in training."""
        text = profile.get(self.name)
        if text is None:
            wanted = spelling_key(self.name)
            text = next((value for name, value in profile.items() if spelling_key(name) == wanted), "")
        return self.code_of_text(as_text(text))

    def code_of_text(self, text: str) -> int:
        key = value_key(text)
        return bisect_left(self.cuts, key) if self.cuts and isinstance(key, float) else self._codes.get(key, -1)

    def value(self, profile: Profile) -> str | None:
        code = self.code(profile)
        return self.values[code] if code >= 0 else None

    @cached_property
    def _codes(self) -> dict[str | float, int]:
        return {value_key(value): code for code, value in enumerate(self.values)}


def value_key(text: str) -> str | float:
    """Equal for two spellings of one value, such as "Male" and "male ", or "2" and "2.0"."""
    number = as_number(text)
    return spelling_key(text) if number is None else number

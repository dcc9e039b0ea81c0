"""Comparing what a person did with the actions that a protocol spells out by hand."""

import re
import unicodedata

from assistant.capture.actions import ANY_NAME

_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")
_SEPARATOR = re.compile(r"\s*>\s*")


def step_key(label: str) -> str:
    """Letter case, spacing, typography and a menu's ellipsis do not tell two actions apart."""
    plain = unicodedata.normalize("NFKC", label).translate(_STRAIGHT).replace("...", "").casefold()
    return _SEPARATOR.sub(" > ", " ".join(plain.split()))


def matches(wanted: str, done: str) -> bool:
    """Both are step keys. A wanted name of "*" stands for any control of that kind in that place."""
    if wanted.endswith(f" {ANY_NAME}"):
        place = wanted.removesuffix(ANY_NAME)
        return done.startswith(place)
    return wanted == done

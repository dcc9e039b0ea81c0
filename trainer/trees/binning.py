"""Finding the attributes in a set of profiles: spellings merged, numbers binned, rare values left out."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from trainer.runtime.arrays import Ints
from trainer.runtime.episodes import Profile
from trainer.runtime.trees.attributes import Attribute, as_text, spelling_key, value_key

MAX_VALUES = 20
MAX_UNBINNED_NUMBERS = 5
BINS = 4


def code_profiles(profiles: Sequence[Profile]) -> tuple[tuple[Attribute, ...], Ints]:
    """The attributes that tell some profiles apart, and each profile's value codes, shape (profiles, attributes)."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(set().union(*profiles)):
        spellings.setdefault(spelling_key(name), []).append(name)
    attributes, columns = [], []
    for _, (name, *others) in sorted(spellings.items()):
        texts = [as_text(profile.get(name)) for profile in profiles]
        for other in others:
            texts = [text or as_text(profile.get(other)) for text, profile in zip(texts, profiles, strict=True)]
        attribute = _describe(name, Counter(texts))
        if attribute:
            codes = {text: attribute.code_of_text(text) for text in set(texts)}
            attributes.append(attribute)
            columns.append([codes[text] for text in texts])
    return tuple(attributes), np.array(columns, dtype=np.int64).reshape(len(columns), len(profiles)).T


def _describe(name: str, texts: Counter[str]) -> Attribute | None:
    counts: Counter[str | float] = Counter()
    spelling: dict[str | float, str] = {}
    for text, count in sorted(texts.items(), key=lambda item: (-item[1], item[0])):
        if text.strip():
            counts[value_key(text)] += count
            spelling.setdefault(value_key(text), text.strip())
    numbers = {key: count for key, count in counts.items() if isinstance(key, float)}
    cuts = _cuts(numbers) if len(numbers) > MAX_UNBINNED_NUMBERS else ()
    named = [key for key, _ in counts.most_common() if not (cuts and key in numbers)][:MAX_VALUES]
    covered = sum(counts[key] for key in named) + (sum(numbers.values()) if cuts else 0)
    values = (*_range_names(cuts), *sorted(spelling[key] for key in named))
    # A column of names or addresses describes individuals, not kinds of people.
    return Attribute(name, values, cuts) if len(values) > 1 and 2 * covered >= counts.total() else None


def _cuts(numbers: dict[float, int]) -> tuple[float, ...]:
    """Quartiles, without the empty ranges that a very common number would make."""
    ordered = sorted(numbers)
    shares = np.cumsum([numbers[number] for number in ordered]) / sum(numbers.values())
    places = np.minimum(np.searchsorted(shares, np.arange(1, BINS) / BINS), len(ordered) - 2)
    return tuple(ordered[place] for place in np.unique(places))


def _range_names(cuts: tuple[float, ...]) -> list[str]:
    if not cuts:
        return []
    texts = [repr(cut).removesuffix(".0") for cut in cuts]
    return [f"up to {texts[0]}", *(f"over {low} to {high}" for low, high in pairwise(texts)), f"over {texts[-1]}"]

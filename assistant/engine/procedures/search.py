"""Finds tasks by their names, descriptions and steps, whatever the order of the words and despite typing mistakes."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from assistant.capture.actions import Action
from assistant.engine.hints.library import Library
from assistant.engine.hints.step import Step
from assistant.engine.tasks import guide_title
from trainer.runtime.episodes import Profile

_FILLERS = frozenset("a an and can do for from how i in into my of on the to with".split())  # noqa: SIM905
_MOST_WORDS = 12
_MOST_LETTERS = 40
# What a word counts for by where it stands, and by how it matches.
_NAME, _ABOUT, _STEPS = 1.0, 0.5, 0.25
_BEGINNING, _WITHIN, _PER_MISTAKE = 0.85, 0.6, 0.65
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese."""
_VOWEL_SIGNS = "".join(sign for sign in map(chr, range(0x900, 0xE00)) if unicodedata.category(sign).startswith("M"))
"""Of the Indian scripts. Python does not count them as letters."""
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]+|[{_VOWEL_SIGNS}])+|[{_EMOJI}]")
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")


class SearchEntry(NamedTuple):
    task: str
    description: str = ""
    guide: str = ""
    apps: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    """Each with its note."""
    other_steps: tuple[str, ...] = ()
    """Of the task's less usual paths."""


def entries_of(library: Library, profile: Profile) -> Iterator[SearchEntry]:
    """Steps are taken as their labels, which hold every name. Putting them into words would take far longer."""
    for task in library.goals:
        approved, model = library.approved.get(task), library.model_of(task)
        others: list[Step] = []
        if approved:
            steps = [(step.label, f"{step.words} {step.note} {step.warning}") for step in approved.procedure.steps]
        else:
            ways = library.own_ways(task, profile)
            steps = [(library.label(step.token), step.words) for way in ways[:1] for step in way.steps]
            others = [step for way in ways[1:] for step in way.steps]
        by_app = {label.partition(": ")[0]: label for label, _ in steps}
        yield SearchEntry(
            task,
            approved.procedure.description if approved else "",
            guide_title(model) if model else "",
            tuple(app for app, label in by_app.items() if Action.parse(label)),
            tuple(map(" ".join, steps)),
            tuple({f"{library.label(step.token)} {step.words}" for step in others}),
        )


class TaskIndex:
    def __init__(self, entries: Iterable[SearchEntry]) -> None:
        self.entries = list(entries)
        self._weights: dict[str, dict[int, float]] = defaultdict(dict)
        """By word, then by entry."""
        for at, entry in enumerate(self.entries):
            about = (entry.description, entry.guide, *entry.apps)
            for weight, texts in ((_STEPS, entry.steps + entry.other_steps), (_ABOUT, about), (_NAME, (entry.task,))):
                words = set(_words(" ".join(texts)))
                for word in (*words, *chain.from_iterable(map(_parts, words))):
                    self._weights[word.casefold()][at] = weight
        self._words = list(self._weights)
        self._scores = lru_cache(2 * _MOST_WORDS)(self._score_word)
        """A keystroke changes only one word."""
        self._places = {entry.task: at for at, entry in enumerate(self.entries)}
        self._name_lengths = [len(_words(entry.task)) for entry in self.entries]

    def search(self, query: str, front_app: str = "", most: int = 50) -> list[SearchEntry]:
        """Those that hold most of the words; among equals the front application's, then the best match."""
        words = _sought(query)
        listed = () if query.strip() else range(len(self.entries))
        scores: dict[int, list[float]] = defaultdict(list, {at: [] for at in listed})
        for word in words:
            for at, score in self._scores(word[:_MOST_LETTERS]).items():
                scores[at].append(score)
        best = max(map(sum, scores.values()), default=0.0)

        def rank(at: int) -> tuple[bool, int, bool, float, int]:
            # Words that are strewn over some long task's steps must not beat the task that is named by one of them.
            score, is_in_front = sum(scores[at]), front_app in self.entries[at].apps
            return score < best / 2, -len(scores[at]), not is_in_front, -score, self._name_lengths[at] * bool(words)

        return [self.entries[at] for at in sorted(scores, key=rank)[:most]]

    def unmatched(self, query: str, entry: SearchEntry) -> list[str]:
        """The query's words of which nothing is found in this entry. With any, it is only a loose match."""
        at, sought = self._places[entry.task], _sought(query)
        found = {word for word in sought if at in self._scores(word[:_MOST_LETTERS])}
        words = dict.fromkeys(word for word in _words(query) if word.casefold() in sought)
        return [word for word in words if found.isdisjoint(_sought(word))]

    def _score_word(self, word: str) -> dict[int, float]:
        """By entry: the product of the word's place's weight, its closeness and its inverse document frequency."""
        found: dict[int, float] = {}
        for known, closeness in self._near(word).items():
            for at, weight in self._weights[known].items():
                if weight * closeness > found.get(at, 0.0):
                    found[at] = weight * closeness
        rarity = math.log1p(len(self.entries) / max(len(found), 1))
        return {at: score * rarity for at, score in found.items()}

    def _near(self, word: str) -> dict[str, float]:
        """The known words that this one may stand for, each with its closeness from 0 to 1."""
        near: dict[str, float] = {}
        mistakes = 0 if len(word) < 3 or word.isdecimal() else 1 if len(word) < 7 else 2
        if len(word) >= 5:
            beginnings = [known[: len(word)] for known in self._words]
            for _, _, at in process.extract(word, beginnings, scorer=OSA.distance, score_cutoff=1, limit=None):
                near[self._words[at]] = _BEGINNING * _PER_MISTAKE * (mistakes > 0)
        for known, count, _ in process.extract(
            word, self._words, scorer=OSA.distance, score_cutoff=mistakes, limit=None
        ):
            near[known] = max(_PER_MISTAKE**count, near.get(known, 0.0))
        # Compounds, and scripts without spaces, hold a word anywhere.
        may_be_within = len(word) >= 3 or not word.isascii()
        for known in self._words:
            if word in known and known != word and (may_be_within or known.startswith(word)):
                near[known] = max(_BEGINNING if known.startswith(word) else _WITHIN, near.get(known, 0.0))
        return near


def _sought(query: str) -> list[str]:
    """Its words, then their pieces. Where a script has no spaces, each two neighbouring letters stand for a word."""
    words = _words(query)
    pieces = [part for word in words for part in _parts(word) if len(part) > 1]
    pieces += ["".join(pair) for word in words if _UNSPACED_LETTER.match(word) for pair in pairwise(word)]
    typed = list(dict.fromkeys(map(str.casefold, words + pieces)))
    return ([word for word in typed if word not in _FILLERS] or typed)[:_MOST_WORDS]


def _words(text: str) -> list[str]:
    """Without accents, and without the vowel points of Hebrew and Arabic. An emoji is a word."""
    plain = re.sub(r"[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652]", "", unicodedata.normalize("NFKD", text))
    return _WORD.findall(unicodedata.normalize("NFC", plain))


def _parts(word: str) -> list[str]:
    """Those of "ExportPDF2" are "Export", "PDF" and "2". A plain word has none."""
    if word.isalpha() and word[1:].islower():
        return []
    shape = "".join("A" if letter.isupper() else "0" if letter.isdecimal() else "a" for letter in word)
    return [word[part.start() : part.end()] for part in re.finditer("A+(?=Aaa)|A*a+|A+|0+", shape)]

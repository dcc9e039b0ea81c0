"""What a label's words say about it, in the languages of `wording.toml`."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Collection
from importlib import resources
from typing import Any

_WORD = re.compile(r"[^\W\d_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_SECRET_NUMBER = re.compile(r"\b(pin|cvv|cvc)\b")


def is_known_language(code: str) -> bool:
    """`code` is such as "de", "pt_BR.UTF-8" or "zh-Hans". The plain "C" locale is English."""
    language = re.split(r"[-_.@:]", code)[0].casefold()
    return language in _table() or language in ("c", "posix")


def share_in_known_language(labels: Collection[str]) -> float:
    """The share of these labels that hold a command word, in the language where that share is largest."""
    return max(sum(_has_any(label, words) for label in labels) for words in _commands().values()) / len(labels)


def is_command(label: str) -> bool:
    """Whether a label without spaces is made of ordinary command words, as "Duplicate" and "Find/Replace" are."""
    words = _WORD.findall(_plain(label))
    return bool(words) and any(all(_has_any(word, known) for word in words) for known in _commands().values())


def is_personal_list(label: str) -> bool:
    label = _plain(label)
    return label in _entries("window_menus") or any(part in label for part in _entries("personal_lists"))


def is_history_button(label: str) -> bool:
    return _plain(label) in _entries("history_buttons")


def says_private(label: str) -> bool:
    label = _plain(label)
    return any(part in label for part in _entries("private"))


def asks_for_secret(label: str) -> bool:
    label = _plain(label)
    return bool(_SECRET_NUMBER.search(label)) or any(part in label for part in _entries("passwords"))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))).replace(
        "ı", "i"
    )


def _has_any(label: str, words: frozenset[str]) -> bool:
    label = _plain(label)
    if _UNSPACED_SCRIPT.search(label):
        return any(word in label for word in words if not word.isascii())
    return not words.isdisjoint(_WORD.findall(label))


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / "wording.toml").read_text(encoding="utf-8"))


@functools.cache
def _commands() -> dict[str, frozenset[str]]:
    lists = {language: [*words["commands"].split(), *words["window_menus"]] for language, words in _table().items()}
    return {language: frozenset(map(_plain, words)) for language, words in lists.items()}


@functools.cache
def _entries(key: str) -> frozenset[str]:
    """Of all languages together, since applications mix them and a wrong match errs toward privacy."""
    return frozenset(_plain(entry) for words in _table().values() for entry in words[key])

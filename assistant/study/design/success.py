"""A task's success rule: an action or a page to reach, a file's content, and an answer. All that it names must hold."""

import hashlib
import re
import zipfile
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import parse_qsl, unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from assistant.study.design.protocol import FileCheck, Task
from assistant.study.design.steps import matches, step_key

MOST_FILE_BYTES = 20 << 20
_OFFICE_TEXT = re.compile(r"content\.xml|word/document\.xml|xl/(sharedStrings|worksheets/\w+)\.xml|ppt/slides/\w+\.xml")
_OFFICE_BREAKS = frozenset({"p", "h", "s", "tab", "br", "line-break", "si", "c", "f"})
_ORIGIN = re.compile(r"^(?:\w+://)?(?:www\.)?([^/:]*)(?::\d+)?")
_THOUSANDS = re.compile(r"(?<=\d)[, ](?=\d{3}\b)")
_ROUND_AN_ANSWER = " .,;:!?'\"$€£¥"


def succeeds(task: Task, *, has_reached: bool, file_is_right: bool, answer: str | None) -> bool:
    return (
        (has_reached or not (task.success or task.success_page))
        and (file_is_right or not task.success_file)
        and (not task.success_answer or _answer_key(answer or "") in map(_answer_key, task.success_answer))
    )


def ends_by_itself(task: Task) -> bool:
    """Someone who is asked a question needs the screen until they have answered it."""
    return task.has_success_rule and not task.question


def is_success_action(task: Task, names: Iterable[str]) -> bool:
    """`names` are the forms of one action."""
    return any(matches(step_key(wanted), done) for done in map(step_key, names) for wanted in task.success)


def is_success_page(task: Task, address: str, title: str) -> bool:
    return any(_is_page(wanted, address, title) for wanted in task.success_page)


def page_key(address: str) -> str:
    """An address without what does not tell pages apart, and without its query, which may hold typed text."""
    page, _, anchor = address.partition("#")
    path = re.sub(r"/(index\.html?)?$", "", _ORIGIN.sub(r"\1", unquote(page.partition("?")[0]).casefold()))
    route = anchor.partition("?")[0].rstrip("/").casefold()
    return f"{path}#{route}" if route.startswith(("/", "!")) else path


def _is_page(wanted: str, address: str, title: str) -> bool:
    if _fits(step_key(wanted), step_key(title)):
        return True
    pattern = "*" * wanted.startswith("/") + page_key(wanted)
    return _fits(pattern, page_key(address)) and _query(wanted) <= _query(address)


def _fits(pattern: str, text: str) -> bool:
    """Only * is special."""
    return fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _query(address: str) -> set[tuple[str, str]]:
    return set(parse_qsl(address.partition("?")[2].partition("#")[0].casefold()))


def _answer_key(answer: str) -> str | Decimal:
    """Letter case, spacing and punctuation round an answer do not count, nor how a number is written."""
    text = step_key(answer).strip(_ROUND_AN_ANSWER)
    try:
        number = Decimal(_THOUSANDS.sub("", text).replace(",", "."))
    except InvalidOperation:
        return text
    return number if number.is_finite() else text


def check_digest(check: FileCheck) -> str:
    return hashlib.sha256(check.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]


def is_file_right(check: FileCheck, workspace: Path, study_folder: Path) -> bool:
    text = text_of(workspace / check.path)
    return (
        text is not None
        and all(_spaced(part) in text for part in check.contains)
        and not any(_spaced(part) in text for part in check.lacks)
        and (check.same_as is None or text == text_of(study_folder / check.same_as))
    )


def text_of(path: Path) -> str | None:
    """Of a text file or an office document. None if it is missing, too large or half written."""
    try:
        if not zipfile.is_zipfile(path):
            is_small = path.stat().st_size <= MOST_FILE_BYTES
            return _spaced(path.read_text(encoding="utf-8-sig", errors="replace")) if is_small else None
        with zipfile.ZipFile(path) as document:
            parts = [each for each in document.infolist() if _OFFICE_TEXT.fullmatch(each.filename)]
            if sum(each.file_size for each in parts) > MOST_FILE_BYTES:
                return None
            return _spaced(" ".join(_words_in(ElementTree.fromstring(document.read(each))) for each in parts))
    except (OSError, ValueError, zipfile.BadZipFile, ParseError):
        return None


def _words_in(element: Element) -> str:
    inner = (element.text or "") + "".join(_words_in(child) + (child.tail or "") for child in element)
    return f" {inner} " if element.tag.rpartition("}")[2] in _OFFICE_BREAKS else inner


def _spaced(text: str) -> str:
    return " ".join(text.split())

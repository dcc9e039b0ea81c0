"""Reading a hand-written TOML file into a pydantic model, with each mistake named by its line."""

import bisect
import difflib
import re
import tomllib
import typing
import unicodedata
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from assistant.errors import UserError

MAX_BYTES = 256 << 10
MAX_LINES = 5000
_MOST_MISTAKES = 8
_PLAIN_WORDS = {
    "missing": "this is required",
    "tuple_type": "give a list in square brackets, or [[sections]] in double brackets",
    "model_type": "this should be a section",
    "string_type": "give text in straight double quotes",
    "string_too_short": "this must not be empty",
    "too_short": "this list must not be empty",
}
_SYNTAX_ADVICE = {
    "“": 'Text needs straight quotes ("), not curly ones.',
    "```": "Remove the lines of backticks, which are not TOML.",
    "\\": "In double quotes a backslash must be doubled; in single quotes it need not be.",
}

Place: TypeAlias = tuple[str | int, ...]
ModelT = TypeVar("ModelT", bound=BaseModel)


class Mistake(ValueError):
    """Raised by a model's validator to blame something inside that model."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place: Place = place


def read_toml_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than the {MAX_BYTES >> 10} KiB that such a file may be.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_toml(model: type[ModelT], text: str, source: str) -> ModelT:
    """Keys may be in any letter case. `source` names the file in messages."""
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{source} has more than the {MAX_LINES:,} lines that such a file may have.")
    # Text pasted from a document looks the same but for these.
    text = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return model.model_validate(_values(text))
    except ValidationError as error:
        raise UserError("\n".join(locate(_mistake(model, detail), text, source) for detail in _causes(error))) from None
    except (tomllib.TOMLDecodeError, Mistake) as error:
        raise UserError(f"{source}: {error}.{_quote_line(str(error), text)}") from None
    except RecursionError:
        raise UserError(f"{source} is nested too deeply.") from None


def locate(mistake: Mistake, text: str, source: str) -> str:
    """The message for a mistake that was found after reading, such as a file that is not there."""
    return _located(str(mistake), mistake.place, text, source)


def first_mistake(model: type[BaseModel], text: str) -> Mistake | None:
    """For an editor, which shows places in its own way. The text must be valid TOML."""
    try:
        model.model_validate(_values(text))
    except ValidationError as error:
        return _mistake(model, _causes(error)[0])
    return None


def _quote_line(message: str, text: str) -> str:
    if not (found := re.search(r"at line (\d+)", message)):
        return ""
    line = text.split("\n")[int(found[1]) - 1].strip()
    advice = next((advice for sign, advice in _SYNTAX_ADVICE.items() if sign in line), "")
    return f" The line reads: {line[:100]}" + f"\n{advice}" * bool(advice)


def _values(text: str) -> Any:
    return _lower_keys(tomllib.loads(text))


def _lower_keys(value: Any) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    lowered: dict[str, Any] = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise Mistake(f"“{key}” is given twice, in different letter case")
        lowered[key.lower()] = _lower_keys(item)
    return lowered


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """A misspelt key also goes missing, and a list of faulty items is also too short: the causes come first."""
    details = error.errors()
    details = [detail for detail in details if detail["type"] != "too_short"] or details
    return sorted(details, key=lambda detail: detail["type"] != "extra_forbidden")[:_MOST_MISTAKES]


def _mistake(model: type[BaseModel], detail: ErrorDetails) -> Mistake:
    place, cause = detail["loc"], detail.get("ctx", {}).get("error")
    if isinstance(cause, Mistake):
        place += cause.place
    if cause is not None:
        message = str(cause)
    elif detail["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(place[-1]), _keys_at(model, place[:-1]), n=1)
        message = "there is no such key here" + (f"; did you mean “{close[0]}”?" if close else "")
    else:
        message = _PLAIN_WORDS.get(detail["type"], detail["msg"][0].lower() + detail["msg"][1:])
    return Mistake(message, *place)


def _located(message: str, place: Place, text: str, source: str) -> str:
    keys = ".".join(part for part in place if isinstance(part, str))
    line = _line_of(place, text.split("\n"))
    where = f"{source}, line {line}" if line else source
    return f"{where}: {keys + ': ' if keys else ''}{message}{'' if message.endswith('?') else '.'}"


def _keys_at(model: Any, place: Place) -> list[str]:
    for key in place:
        if isinstance(key, str):
            model = model.model_fields[key].annotation
            while typing.get_args(model):
                model = typing.get_args(model)[0]
    return list(model.model_fields)


def _line_of(place: Place, lines: list[str]) -> int | None:
    """tomllib keeps no positions, so find the shortest start of the file that holds the place, or its section."""

    def whole_statements(count: int) -> tuple[int, Any]:
        while True:
            try:
                return count, _values("\n".join(lines[:count]) + "\n")
            except tomllib.TOMLDecodeError:
                count -= 1

    def depth(count: int) -> int:
        value = whole_statements(count)[1]
        for found, key in enumerate(place):
            if key not in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
                return found
            value = value[key]
        return len(place)

    if not (deepest := depth(len(lines))):
        return None
    last_line = bisect.bisect_left(range(len(lines) + 1), deepest, key=depth)
    return whole_statements(last_line - 1)[0] + 1


def as_list(value: Any) -> Any:
    """People leave out the brackets round a list of one."""
    return [value] if isinstance(value, str) else value

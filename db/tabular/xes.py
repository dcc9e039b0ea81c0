"""XES event logs (IEEE 1849): a trace is an episode, and an event's name is its action."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from db.errors import StoreError
from db.files import replacing
from db.tabular.cells import Moment, tidy
from db.tabular.episodes import LoggedEpisode
from db.tabular.layout import MAX_CELL_LENGTH
from db.tabular.options import ReadingOptions
from db.tabular.sheets import CHUNK_BYTES, read_chunks, refuse_many_rows
from db.tabular.tables import FileTable

MAX_DEPTH = 32
_MAX_BYTES_WITHOUT_ELEMENT = 8 * CHUNK_BYTES
_NAME, _RESOURCE, _TIME = "concept:name", "org:resource", "time:timestamp"
_GOAL, _SECONDS, _TRAINABLE = "goal", "foretask:seconds", "foretask:trainable"
_KEEP_ORDER = "foretask:keep_order"
_TRACE_KEYS = {
    "episode": _NAME,
    "user": _RESOURCE,
    "goal": _GOAL,
    "trainable": _TRAINABLE,
    "outcome": "outcome",
    "condition": "condition",
    "keep_order": _KEEP_ORDER,
}
_EVENT_KEYS = {"action": _NAME, "time": f"{_TIME}+{_SECONDS}", "lifecycle": "lifecycle:transition"}
# Not xml.sax's quoteattr, which takes longer to import than all the rest of reading.
_ESCAPES = str.maketrans({character: f"&#{ord(character)};" for character in '&<>"\n\r\t'})
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
XES_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xes.features="" xmlns="http://www.xes-standard.org/">
  <extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
  <extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
  <extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
  <classifier name="Action" keys="concept:name"/>
"""


def is_xes(path: Path) -> bool:
    return path.name.lower().endswith((".xes", ".xes.gz"))


def read_xes(path: Path, options: ReadingOptions) -> FileTable:
    """One row for each event, in the columns that have any value. The options may name other attributes for them."""
    reader = _Reader(path, options.columns)
    size = 0
    try:
        for chunk in read_chunks(path):
            size += len(chunk)
            reader.parser.Parse(chunk)
            if size - reader.parser.CurrentByteIndex > _MAX_BYTES_WITHOUT_ELEMENT:
                reader.refuse("a value is too long")
        reader.parser.Parse(b"", True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise StoreError(f"{path} is not a complete XES file: {error}.") from None
    for column, key in options.columns.items():
        if reader.lines and not any(reader.columns[column]):
            raise StoreError(f'No trace or event in {path} has the attribute "{key}".')
    sources = _TRACE_KEYS | _EVENT_KEYS | dict(options.columns)
    columns = {
        name: column
        for name, column in reader.columns.items()
        if name == "action" or (any(column) and {name, sources[name]}.isdisjoint(options.ignored))
    }
    return FileTable(path, columns, reader.lines, options=options, sources=sources, is_xml=True)


class _Reader:
    def __init__(self, path: Path, keys: Mapping[str, str]) -> None:
        self._path = path
        self._trace_keys = {name: keys.get(name, key).split("+") for name, key in _TRACE_KEYS.items()}
        self._event_keys = {name: keys.get(name, key).split("+") for name, key in _EVENT_KEYS.items()}
        self._inherited = {name for name in ("user", "goal", *keys) if keys.get(name) != _NAME}
        self.columns: dict[str, list[str]] = {name: [] for name in (*_TRACE_KEYS, *_EVENT_KEYS)}
        self.lines: list[int] = []
        self._open: list[str] = []
        self._trace: dict[str, str] = {}
        self._event: dict[str, str] = {}
        self._from_events: dict[str, str] = {}
        self._names: dict[tuple[str, str], int] = {}
        self.parser = expat.ParserCreate(namespace_separator=" ")
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        # Entities, which can expand without limit or name other files, need a document type; XES has none.
        self.parser.StartDoctypeDeclHandler = lambda *_: self.refuse("XES has no document type declaration")

    def refuse(self, problem: str) -> NoReturn:
        raise StoreError(f"{self._path}, line {self.parser.CurrentLineNumber}: {problem}.")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag, depth = name.rpartition(" ")[2], len(self._open)
        if depth == 3 and self._open[2] == "event":
            self._event[attributes.get("key", "")] = attributes.get("value", "")
        elif depth == 2 and self._open[1] == "trace":
            if tag == "event":
                self._event = {}
                self.lines.append(self.parser.CurrentLineNumber)
            else:
                self._trace[attributes.get("key", "")] = attributes.get("value", "")
        elif depth == 1 and tag == "event":
            self.refuse("an event stands outside any trace")
        elif depth == 0 and tag != "log":
            self.refuse("this is not an XES log")
        elif depth >= MAX_DEPTH:
            self.refuse(f"elements are nested more than {MAX_DEPTH} deep")
        self._open.append(tag)

    def _end(self, name: str) -> None:
        tag = self._open.pop()
        if tag == "event" and self._open[1:] == ["trace"]:
            self._end_event()
        elif tag == "trace" and len(self._open) == 1:
            self._end_trace()

    def _end_event(self) -> None:
        refuse_many_rows(self._path, len(self.lines))
        for column, keys in self._event_keys.items():
            self.columns[column].append(self._value(self._event, keys))
        # A trace is one person's episode, so a case that several people worked on goes to the one who began it.
        for column, keys in self._trace_keys.items():
            if column in self._inherited and not self._from_events.get(column):
                self._from_events[column] = self._value(self._event, keys)

    def _end_trace(self) -> None:
        count = len(self.lines) - len(self.columns["episode"])
        values = {
            column: self._value(self._trace, keys) or self._from_events.get(column, "")
            for column, keys in self._trace_keys.items()
        }
        name = values["episode"] or "trace"
        seen = self._names[values["user"], name] = self._names.get((values["user"], name), 0) + 1
        values["episode"] = name if seen == 1 else f"{name} ({seen})"
        for column, value in values.items():
            self.columns[column] += [value] * count
        self._trace, self._from_events = {}, {}

    def _value(self, attributes: Mapping[str, str], keys: list[str]) -> str:
        value = " ".join(filter(None, map(attributes.get, keys)))
        if len(value) > MAX_CELL_LENGTH:
            self.refuse(f"a value is longer than {MAX_CELL_LENGTH:,} characters")
        return tidy(value)


def write_xes(path: Path, episodes: Iterable[LoggedEpisode]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(XES_HEAD)
        for episode in episodes:
            file.write(_trace(episode))
        file.write("</log>\n")


def _trace(episode: LoggedEpisode) -> str:
    resource = _attribute("string", _RESOURCE, episode.user)
    parts = [_attribute("string", _NAME, episode.name)]
    if episode.goal:
        parts.append(_attribute("string", _GOAL, episode.goal))
    if not episode.is_trainable:
        parts.append(_attribute("boolean", _TRAINABLE, "false"))
    if episode.outcome:
        parts.append(_attribute("string", "outcome", episode.outcome))
    if episode.condition:
        parts.append(_attribute("string", "condition", episode.condition))
    if episode.times_go_back:
        parts.append(_attribute("boolean", _KEEP_ORDER, "true"))
    for action, moment in zip(episode.actions, episode.times, strict=True):
        parts.append(f"<event>{_attribute('string', _NAME, action)}{resource}{_time(moment)}</event>")
    return "  <trace>\n    " + "\n    ".join(parts) + "\n  </trace>\n"


def _time(moment: Moment | None) -> str:
    if moment is None:
        return ""
    kind, key = ("float", _SECONDS) if moment.utc_offset is None else ("date", _TIME)
    return f'<{kind} key="{key}" value="{moment}"/>'


@lru_cache(maxsize=10_000)
def _attribute(kind: str, key: str, value: str) -> str:
    return f'<{kind} key="{key}" value="{_NOT_IN_XML.sub("�", value).translate(_ESCAPES)}"/>'

"""A protocol while it is edited in the window. The file's comments and layout are kept."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from assistant.engine.demo import PRACTICE_APP
from assistant.errors import UserError
from assistant.study.design.protocol import FORMAT_VERSION, Protocol
from assistant.study.design.versions import check_against_frozen, frozen_versions
from assistant.study.folder import Study
from assistant.toml_files import Mistake, Place, first_mistake, read_toml_text
from db.files import write_text


class ProtocolDraft:
    """A place is the keys and list positions that lead to a value, such as ("tasks", 0, "prompt")."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._document: Any = tomlkit.parse(study.text)
        self._is_frozen = bool(frozen_versions(study.records()))

    @property
    def text(self) -> str:
        return str(tomlkit.dumps(self._document))

    @property
    def is_changed(self) -> bool:
        return bool(tomlkit.parse(self.text).unwrap() != tomlkit.parse(self.study.text).unwrap())

    def get(self, place: Place, default: Any = None) -> Any:
        found = self._find(place)
        return default if found is None else found.unwrap() if hasattr(found, "unwrap") else found

    def get_list(self, place: Place) -> list[Any]:
        """A protocol may give one value in place of a list."""
        value = self.get(place, [])
        return value if isinstance(value, list) else [value]

    def set(self, place: Place, value: Any) -> None:
        """None removes the key, and an inner section that this leaves empty."""
        if value == self.get(place):
            return
        if place[0] == "conditions" and place[-1] == "name":
            for variant in self._variants_of(self.get(place)):
                self.set((*variant, "condition"), value or "")
        if self._find(place[:-1]) is None:
            self.set(place[:-1], tomlkit.inline_table() if len(place) > 2 else tomlkit.table())
        holder = self._find(place[:-1])
        if value is not None:
            holder[_spelt(holder, place[-1])] = _item(value)
            return
        del holder[_spelt(holder, place[-1])]
        if not holder and len(place) > 1 and isinstance(place[-2], str):
            self.set(place[:-1], None)

    def add(self, place: Place, values: Mapping[str, Any], at: int | None = None) -> int:
        """Add an entry to a list of sections, and give its position."""
        if not self._find(place):
            self.set(place, None)
            holder = self._find(place[:-1])
            holder[place[-1]] = [] if isinstance(holder, InlineTable) else tomlkit.aot()
        entries = self._find(place)
        entries.insert(position := len(entries) if at is None else at, dict(values))
        self._document = tomlkit.parse(self.text)
        return position

    def remove(self, place: Place) -> None:
        for variant in self._variants_of(self.get((*place, "name"))) if place[0] == "conditions" else ():
            self.remove(variant)
        entries = self._find(place[:-1])
        del entries[place[-1]]
        if not entries:
            holder = self._find(place[:-2])
            del holder[_spelt(holder, place[-2])]

    def move(self, section: str, index: int, to: int) -> None:
        entries = self._find((section,))
        entries.insert(to, entries.pop(index))
        self._document = tomlkit.parse(self.text)

    def variant(self, task: int, condition: str) -> Place:
        """The place of what differs about a task in this condition, which is made if there is none."""
        known = next((place for place in self._variants_of(condition) if place[1] == task), None)
        return known or ("tasks", task, "variants", self.add(("tasks", task, "variants"), {"condition": condition}))

    def drop_empty_variants(self) -> None:
        for name in [each.get("name") for each in self.get(("conditions",), [])]:
            for place in self._variants_of(name):
                if len(self.get(place)) == 1:
                    self.remove(place)

    def mistake(self) -> Mistake | None:
        """The first, with its place."""
        return first_mistake(Protocol, self.text)

    def needs_amendment(self) -> bool:
        """A version that nobody has followed yet has its reason already, and may be changed further."""
        frozen = {stored.digest for stored in frozen_versions(self.study.records())}
        return self.study.digest in frozen and self._as_study().digest not in frozen

    def save(self, amendment: str = "") -> None:
        if read_toml_text(self.study.path) != self.study.text:
            raise UserError(f"{self.study.path} was changed in another program. Cancel, and edit it again.")
        before = self.text
        try:
            if amendment:
                self.set(("amendments",), [*self.get_list(("amendments",)), amendment])
            if not self._is_frozen:
                self.set(("version",), FORMAT_VERSION)
            changed = self._as_study()
            if self._is_frozen:
                with self.study.open_store() as store:
                    check_against_frozen(changed, store)
        except UserError:
            self._document = tomlkit.parse(before)
            raise
        write_text(self.study.path, changed.text)
        self.study = changed

    def _as_study(self) -> Study:
        return Study.of_text(self.text, self.study.path, self.study.store_path)

    def _find(self, place: Place) -> Any:
        found = self._document
        for part in place:
            if isinstance(part, int):
                found = found[part] if found is not None and part < len(found) else None
            else:
                found = None if found is None else found.get(_spelt(found, part))
        return found

    def _variants_of(self, condition: str | None) -> list[Place]:
        return [
            place
            for task in range(len(self.get(("tasks",), [])))
            for number in range(len(self.get(("tasks", task, "variants"), [])))
            if self.get((*(place := ("tasks", task, "variants", number)), "condition")) == (condition or "")
        ]


def split_command(text: str) -> list[str]:
    """A command as it is typed in a terminal, though no shell will run it."""
    if text.strip() == PRACTICE_APP:
        return [PRACTICE_APP]
    try:
        return shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError:
        return text.split()  # A quotation that is still being typed.


def join_command(command: Sequence[str]) -> str:
    return PRACTICE_APP if list(command) == [PRACTICE_APP] else shlex.join(command)


def within_study(path: Path, study: Study) -> str:
    if not path.resolve().is_relative_to(study.folder.resolve()):
        raise UserError(f"Put {path.name} in {study.folder} first, so that it travels with the study.")
    return path.resolve().relative_to(study.folder.resolve()).as_posix()


def _spelt(section: Any, key: Any) -> Any:
    """Keys may be in any letter case."""
    return next((each for each in section if each.lower() == key), key)


def _item(value: Any) -> Any:
    if isinstance(value, list) and len(str(value)) > 90:
        array = tomlkit.array()
        array.extend(value)
        return array.multiline(True)
    return value

"""Keeps the settings in step with their file, which a person may edit at any time."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from assistant.errors import EXPECTED_ERRORS, UserError, explain
from assistant.settings import Settings, load_settings, save_settings
from assistant.toml_files import read_toml_text
from db.files import write_text


class WatchedFile:
    """At first a file that exists counts as changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp: tuple[int, int, int] | None = None

    def has_changed(self) -> bool:
        """Whether it was written, made or removed since this was last asked."""
        try:
            status = self.path.stat()
            stamp = status.st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            stamp = None
        changed, self._stamp = stamp != self._stamp, stamp
        return changed


class SettingsFile:
    """Calls `changed` when `settings` or `problem` may have changed."""

    def __init__(self, path: Path, changed: Callable[[], None]) -> None:
        self._file, self._changed = WatchedFile(path), changed
        self.settings = Settings()
        self.problem = ""
        """Why the file cannot be used; the last good settings stand in for display only."""
        self.read()

    def refresh(self) -> None:
        if self._file.has_changed():
            self.read()
            self._changed()

    def read(self) -> None:
        self._file.has_changed()
        try:
            self.settings, self.problem = self._load(), ""
        except EXPECTED_ERRORS as error:
            self.problem = f"{explain(error)} Recording is stopped until the file is mended."

    def update(self, **changes: Any) -> None:
        """Validate, save and apply. A change of `person` switches to that person's profile and feedback."""
        self.refresh()
        try:
            if self.problem:
                # Saving would overwrite what the person typed.
                raise UserError(self.problem)
            # Applied before it is saved: a pause must take effect even on a full disk.
            self.settings = self.settings.changed(**changes)
            save_settings(self.settings, self._file.path)
            self._file.has_changed()
        finally:
            self._changed()

    def _load(self) -> Settings:
        path = self._file.path
        settings = load_settings(path)
        if path.exists() and "person" not in settings.model_fields_set:
            # The default is random: unless it is written down, every reading would begin another person.
            settings = settings.changed(person=self.settings.person)
            write_text(path, f"person = {json.dumps(settings.person, ensure_ascii=False)}\n{read_toml_text(path)}")
            self._file.has_changed()
        return settings

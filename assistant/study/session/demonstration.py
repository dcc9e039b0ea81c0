"""The researcher does a task once, which gives its shortest path and what may count as success. Nothing is stored."""

import filecmp
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assistant.capture.actions import Role
from assistant.capture.events import Event, EventKind, Health, Obstacle, PageReached, Report, Unheard
from assistant.study.design.protocol import MATERIALS_FOLDER
from assistant.study.design.success import text_of
from assistant.study.folder import file_digest
from assistant.study.session.launcher import Launcher

EXPECTED_FOLDER = "expected"
_STEPS = (EventKind.CLICK, EventKind.SHORTCUT, EventKind.TYPING)
_NO_RULE: dict[str, Any] = {"success": None, "success_page": None, "success_file": None}


class Demonstration:
    def __init__(self, folder: Path, start: Sequence[str], materials: str | None) -> None:
        self.steps: list[Event] = []
        self.health = Health(listening=False)
        self.obstacle = ""
        """Why the latest click could not be followed."""
        self._folder, self._originals = folder, folder / (materials or MATERIALS_FOLDER)
        self._pages: list[PageReached] = []
        self._launcher = Launcher(folder)
        if start:
            self._launcher.start(start, materials)

    def observe(self, report: Report) -> None:
        if isinstance(report, Health):
            self.health = report
        elif isinstance(report, Unheard):
            is_unlisted = report.obstacle in (Obstacle.APP_NOT_CHOSEN, Obstacle.SITE_NOT_CHOSEN)
            unlisted = f"{report.name} is not among the study's applications and sites. Add it under Study."
            self.obstacle = unlisted if is_unlisted else report.message
        elif isinstance(report, PageReached):
            self._pages.append(report)
        elif isinstance(report, Event) and report.kind in _STEPS and report.action.role is not Role.DOCUMENT:
            self.steps[len(self.steps) - report.replaces_last :] = [report]
            self.obstacle = ""

    def rules(self) -> dict[str, dict[str, Any]]:
        """What could count as success, by its description, as a task's keys. A result comes before a way to it."""
        rules: dict[str, dict[str, Any]] = {}
        for name, result in self._changed_files().items():
            check, text, original = {"path": f"{MATERIALS_FOLDER}/{name}"}, text_of(result), self._originals / name
            # Only text can be compared: a PDF or an image differs each time that it is saved.
            if text and not {"\0", "\ufffd"} & set(text):
                if text != text_of(original):
                    # Named by its content, so that it never replaces a file that a frozen version names.
                    expected = f"{EXPECTED_FOLDER}/{result.stem}-{file_digest(result).hex()[:8]}{result.suffix}"
                    rules[f"{name} is as I left it"] = {"success_file": check | {"same_as": expected}}
            elif not original.exists():
                rules[f"{name} is saved"] = {"success_file": check}
        if self.steps and self._pages and self._pages[-1].time > self.steps[-1].time:
            page = self._pages[-1]
            # The query may tell pages apart, or only say how this one was reached; the researcher can cut it.
            rules[f"The page “{page.title or page.address}” is reached"] = {"success_page": [page.address]}
        if self.steps:
            last = self.steps[-1]
            rules["The last step is made"] = {"success": [each.canonical for each in (last.action, *last.aliases)]}
        return rules

    def finish(self, rule: str) -> dict[str, Any]:
        """The task's keys. A file that success is held against is copied into the study's folder."""
        keys = _NO_RULE | self.rules().get(rule, {})
        if "same_as" in (check := keys["success_file"] or {}) and self._launcher.workspace:
            (self._folder / EXPECTED_FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(self._launcher.workspace / check["path"], self._folder / check["same_as"])
        return keys | {"shortest_path": [step.action.canonical for step in self.steps]}

    def close(self) -> None:
        self._launcher.close()

    def _changed_files(self) -> dict[str, Path]:
        """Without the lock files and backups that programs keep beside a document."""
        if self._launcher.workspace is None:
            return {}
        copy = self._launcher.workspace / MATERIALS_FOLDER
        names = (path.relative_to(copy) for path in sorted(copy.rglob("*")) if path.is_file())
        own = [name.as_posix() for name in names if not (name.name.startswith((".", "~")) or name.name.endswith("~"))]
        _, changed, new = filecmp.cmpfiles(copy, self._originals, own, shallow=False)
        return {name: copy / name for name in changed + new}

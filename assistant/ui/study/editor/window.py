"""The protocol editor: its tabs, saying what is wrong, and saving."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from assistant.capture.events import Policy
from assistant.capture.process.supervisor import CaptureProcess
from assistant.engine.assistant import Assistant
from assistant.errors import EXPECTED_ERRORS, UserError, explain
from assistant.study.design.draft import ProtocolDraft
from assistant.study.session.demonstration import Demonstration
from assistant.ui.instance import is_study_running
from assistant.ui.study.editor import tabs
from assistant.ui.study.editor.fields import EntryList
from assistant.ui.study.editor.recording import RecordingWindow
from assistant.ui.study.editor.tasks import tasks_tab
from assistant.ui.widgets import (
    STRETCH,
    Notice,
    ask_text,
    attempt,
    button,
    clear,
    column,
    confirm,
    holding,
    label,
    move_focus,
    row,
)

_TAB_OF_KEY = {
    "tasks": "Tasks",
    "conditions": "Conditions",
    "design": "Conditions",
    "guidance": "Conditions",
    "attributes": "About the person",
    "questions": "Questions",
}


class ProtocolEditor(QDialog):
    def __init__(
        self, parent: QWidget, assistant: Assistant, draft: ProtocolDraft, saved: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Edit the protocol")
        self._assistant, self._draft, self._saved = assistant, draft, saved
        self._builders: dict[str, Callable[[], QWidget]] = {
            "Study": lambda: tabs.study_tab(draft, assistant.capture),
            "Conditions": lambda: tabs.conditions_tab(draft),
            "Tasks": lambda: tasks_tab(draft, self._record),
            "About the person": lambda: tabs.attributes_tab(draft),
            "Questions": lambda: tabs.questions_tab(draft),
        }
        self._tabs, self._holders, self._mistake = (
            QTabWidget(),
            [column() for _ in self._builders],
            Notice(warning=True),
        )
        self._tabs.tabBar().setAccessibleName("Parts of the protocol")
        for title, holder in zip(self._builders, self._holders, strict=True):
            self._tabs.addTab(holding(holder), title)
        self._tabs.currentChanged.connect(lambda: self._build())
        self._build()
        buttons = row(STRETCH, button("Cancel", self.reject), button("Save", self._save, "primary"))
        whole = column(label("Protocol", "title"), self._tabs, self._mistake, buttons, spacing=12, grow=self._tabs)
        whole.setContentsMargins(24, 20, 24, 18)
        self.setLayout(whole)
        self.resize(QSize(1000, 800).boundedTo(self.screen().availableSize() * 0.92))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field must press no button."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def reject(self) -> None:
        self._draft.drop_empty_variants()
        if self._draft.is_changed:
            self._build()
            confirm(
                self, "Discard the changes?", "The protocol stays as it was.", "Discard", lambda: QDialog.reject(self)
            )
        else:
            super().reject()

    def _build(self) -> QWidget:
        """Afresh each time, because one tab's changes show in the others."""
        for holder in self._holders:
            clear(holder)
        index = self._tabs.currentIndex()
        self._holders[index].addWidget(tab := list(self._builders.values())[index]())
        return tab

    def _save(self, amendment: str = "") -> None:
        draft = self._draft
        draft.drop_empty_variants()
        if mistake := draft.mistake():
            self._show_mistake(str(mistake), mistake.place)
            return
        try:
            if not amendment and draft.needs_amendment():
                self._build()
                text = "Participants have followed this protocol. The report lists each version with its reason."
                ask_text(self, "What changed, and why?", text, "Save the amendment", self._save, longest=2000)
                return
            draft.save(amendment)
        except EXPECTED_ERRORS as error:
            self._build()
            self._mistake.say(explain(error))
            return
        self.accept()
        self._saved()

    def _show_mistake(self, message: str, place: Sequence[str | int]) -> None:
        section, index = (*place, "", "")[:2]
        self._tabs.setCurrentIndex(list(self._builders).index(_TAB_OF_KEY.get(str(section), "Study")))
        tab, where = self._build(), [part.replace("_", " ") for part in place if isinstance(part, str)][-1:]
        if isinstance(index, int) and section in _TAB_OF_KEY:
            entries = tab if isinstance(tab, EntryList) else tab.findChildren(EntryList)[0]
            entries.choose(index)
            where = [self._draft.get((section, index, "name"), ""), *where[: len(place) > 2]]
        named = ", ".join(filter(None, where))
        self._mistake.say(f"{named[:1].upper()}{named[1:]}: {message.rstrip('.')}.")

    def _record(
        self, prompt: str, start: Sequence[str], materials: str | None, take: Callable[[Mapping[str, Any]], None]
    ) -> None:
        def begin() -> None:
            if is_study_running(self._assistant.home):
                raise UserError("A session is running on this desktop. Finish that first.")
            apps, sites = (tuple(self._draft.get_list((key,))) for key in ("applications", "sites"))
            if not apps:
                raise UserError("Name the application first, under Study.")
            demonstration = Demonstration(self._draft.study.folder, start, materials)
            policy = Policy(apps, sites, teaching=True, follows_pages=True)
            window = RecordingWindow(self, prompt, demonstration, CaptureProcess(), policy, take)
            # The demonstration is no part of the researcher's own history.
            self._assistant.switch.suspend()
            window.finished.connect(lambda: self._assistant.switch.unsuspend())
            window.open()

        attempt(self, begin)

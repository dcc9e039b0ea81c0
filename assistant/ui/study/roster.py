"""The list of a study's participants, and what can be done about one of them."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from assistant.study.analysis.outcomes import Participant, StudyRecords
from assistant.study.analysis.progress import standing
from assistant.ui.study.dialogs import ask_to_mark_person, ask_to_withdraw
from assistant.ui.widgets import STRETCH, button, column, label, row
from assistant.ui.widgets.tables import current_row, table, table_row


class Roster(QWidget):
    def __init__(
        self,
        review: Callable[[Participant], object],
        save: Callable[[Participant], object],
        withdraw: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._review, self._save, self._withdraw = review, save, withdraw
        self._records = StudyRecords()
        self.rows = table("Participants", {"Code": 14, "Machine": 10, "Condition": 0, "Tasks": 10, "Status": 20})
        self._see = button("See the session", self._open_session)
        self._buttons = [self._see, button("Exclude…", self._ask_about_person)]
        self._buttons.append(button("Withdraw…", self._ask_to_withdraw, "danger"))
        heading = row(label("Participants", "heading", wrap=False), STRETCH, *self._buttons)
        self.setLayout(column(heading, self.rows, grow=self.rows))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.rows.currentItemChanged.connect(self._allow)
        self.rows.itemActivated.connect(self._open_session)

    def show_records(self, records: StudyRecords) -> None:
        if records == self._records:
            self._allow()
            return
        selected = self._selected
        self.rows.clear()
        self._records = records
        for participant in records.participants:
            code, machine, condition, tasks, status = standing(records, participant)
            item = table_row([code, str(machine or "here"), condition, tasks, status])
            self.rows.addTopLevelItem(item)
            if selected and selected.id == participant.id:
                self.rows.setCurrentItem(item)
        self._allow()

    @property
    def _selected(self) -> Participant | None:
        index = current_row(self.rows)
        return self._records.participants[index] if index >= 0 else None

    def _code(self, participant: Participant) -> str:
        return self._records.people[participant.person_id].code

    def _allow(self) -> None:
        selected = self._selected
        for each in self._buttons:
            each.setEnabled(selected is not None)
        self._see.setEnabled(bool(selected and self._records.trials[selected.id]))

    def _open_session(self) -> None:
        if (selected := self._selected) and self._records.trials[selected.id]:
            self._review(selected)

    def _ask_about_person(self) -> None:
        if selected := self._selected:
            ask_to_mark_person(self, self._code(selected), selected, self._save)

    def _ask_to_withdraw(self) -> None:
        if selected := self._selected:
            ask_to_withdraw(self, self._code(selected), self._withdraw)

"""The Studies view: one study at a time, from its protocol to its report."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QProgressBar

from assistant.engine.assistant import Assistant
from assistant.engine.tasks import Store
from assistant.jobs import Job, start_thread
from assistant.study import commands
from assistant.study.analysis.outcomes import Participant, StudyRecords, save_changes
from assistant.study.analysis.progress import flow, summary
from assistant.study.commands import recent_studies, remember_study
from assistant.study.design.checking import check_study
from assistant.study.design.versions import frozen_versions
from assistant.study.field.status import STATUS_COLUMNS, FieldTotals, count_packages, status_rows, study_totals
from assistant.study.folder import EXPORT_FOLDER, REPORT_FILE, Study, write_example
from assistant.study.session.enrolment import unfinished_here
from assistant.ui.background import Loader, post, run_in_background
from assistant.ui.instance import is_study_running
from assistant.ui.study import dialogs
from assistant.ui.study.roster import Roster
from assistant.ui.views.guides.sharing import share_tasks
from assistant.ui.widgets import (
    STRETCH,
    Card,
    EmptyState,
    Notice,
    Page,
    add,
    ask_for_files,
    attempt,
    button,
    column,
    confirm,
    holding,
    label,
    literal,
    menu_button,
    row,
)
from assistant.ui.widgets.tables import table, table_row
from assistant.ui.widgets.watcher import Watcher

_POLL_MS = 3000
"""The protocol is edited, and participants run, in other programs."""


class _Found(NamedTuple):
    study: Study
    records: StudyRecords
    state: str
    field: FieldTotals | None


class StudiesView(Page):
    def __init__(self, assistant: Assistant) -> None:
        self._opener = menu_button("Open", {})
        new = button("New study…", self._ask_for_new)
        super().__init__(
            "Studies", "Run participants through a protocol, and get the standard measures.", self._opener, new
        )
        self._assistant = assistant
        self._path: Path | None = next(iter(recent_studies(assistant.home)), None)
        self._found: _Found | None = None
        self._shown_totals: FieldTotals | None = None
        self._is_busy = False
        self._sharing = sharing = ExitStack()
        self.destroyed.connect(lambda: sharing.close())
        self.message, self.failure = Notice(), Notice(warning=True)
        self.mistake = Notice("", button("Edit the file", self._edit_file), warning=True)
        self.roster = Roster(self._review, self._save, partial(self._run_job, "Erasing…", commands.withdraw))
        self.field_roster = table("Participants", dict.fromkeys(STATUS_COLUMNS, 10))
        self.field_roster.header().setStretchLastSection(True)
        self.field_roster.itemSelectionChanged.connect(self._allow_field_commands)
        self._session_roster = holding(column(self.roster))
        rosters = column(self._session_roster, self.field_roster)
        invitation = "Begin from an example that runs as it is, or open a protocol or a machine's bundle."
        add(self.body, self.mistake, self.failure, self.message)
        self.set_content(
            holding(column(self._card(), rosters, spacing=16, grow=rosters)),
            EmptyState("studies", "No study yet", invitation, button("New study…", self._ask_for_new, "primary")),
        )
        self._opener.menu().aboutToShow.connect(self._list_recent)
        self._loader = Loader(
            self, lambda: partial(_load, self._path, self._shown_totals), self._fill, self._show_mistake
        )
        Watcher(self, assistant, (), self._loader.request, poll_ms=_POLL_MS)

    def open_study(self, path: Path) -> None:
        self._path = path.absolute()
        self._say("")
        attempt(self, lambda: remember_study(self._assistant.home, path.absolute()))
        self._loader.request()

    def run_participant(self, pilot: bool = False, condition: str | None = None) -> None:
        from assistant.ui.study.session import run

        def end(message: str, failure: str = "") -> None:
            self._assistant.switch.unsuspend()
            self._end_job(message, failure)

        self._assistant.switch.suspend()
        self._begin_job("A session is running in its own window. Until it ends, your own recording and hints are off.")
        job = Job(partial(run, self._study, pilot, condition), low_priority=False)
        start_thread(job.run, post, end, partial(end, ""))

    @property
    def _study(self) -> Study:
        """As it was last read without a mistake."""
        assert self._found
        return self._found.study

    def _card(self) -> Card:
        self._name, self._state = label(role="heading"), label(role="pill")
        self._place, self._summary, self._bar = label(role="caption"), label(), QProgressBar()
        self._bar.setAccessibleName("Participants finished")
        self._run = button("Run the next participant", self.run_participant, "primary")
        reveal, train = lambda: self._show_file(self._study.folder), partial(self._run_job, "Training…", commands.train)
        protocol = menu_button(
            "Protocol",
            {
                "Edit the file": self._edit_file,
                "Check…": self._check,
                "Rescore past trials": partial(self._run_job, "Rescoring…", commands.rescore),
                "Show the folder": reveal,
            },
        )
        machines = menu_button(
            "Machines", {"Prepare bundles…": self._prepare, "Merge their stores…": self._ask_to_merge}
        )
        learning = menu_button("Learn", {"Train a model": train, "Make a guide…": self._make_guide})
        self._results = [learning, button("Export…", self._export), button("Open the report", self._report)]
        edit = button("Edit…", self._edit, name="Edit the protocol")
        self._commands = [self._run, button("Run a pilot", self._pilot), machines, protocol, edit]
        title = column(self._name, self._place, spacing=2)
        self._withdraw = button("Withdraw…", self._ask_to_withdraw, name="Withdraw the selected participant")
        self._field_commands = [
            button("Invite…", self._invite, "primary"),
            button("Collect…", self._ask_to_collect),
            self._withdraw,
        ]
        running = row(*self._commands[:2], *self._field_commands, STRETCH, *self._results)
        return Card(
            "", "", row(title, self._state, edit, protocol, machines, grow=title), self._bar, self._summary, running
        )

    def _fill(self, found: _Found | None) -> None:
        self._found = found
        self.mistake.say("")
        if found:
            self._show_parts_for(is_field=found.field is not None)
        self.show_filled(found is not None)
        if found is None:
            return
        study, records, state, field = found
        planned, unfinished = study.protocol.participants, unfinished_here(study, records)
        self._name.setText(study.protocol.name)
        self._state.setText(state)
        self._place.setText(str(study.folder))
        self._bar.setRange(0, planned)
        self._bar.setValue(min(planned, flow(records).finished))
        is_shared_out = bool(records.machines) and not study.ticket
        elsewhere = ". Participants run from the machines' bundles." * is_shared_out
        self._summary.setText(summary(records, planned) + elsewhere)
        self._run.setText("Resume the participant" if unfinished else "Run the next participant")
        for command in (*self._commands, self.roster):
            command.setEnabled(not self._is_busy)
        self._run.setEnabled(not self._is_busy and (bool(unfinished) or not is_shared_out))
        for command in self._results:
            command.setEnabled(not self._is_busy and bool(records.participants))
        if field:
            self._fill_field(field)
            return
        self.roster.show_records(records)
        # A participant at this computer must see neither their condition nor the others' codes.
        self.roster.setVisible(not is_study_running(self._assistant.home))

    def _show_parts_for(self, is_field: bool) -> None:
        """Hiding comes first: with both kinds' buttons the window would grow, and it never shrinks again."""
        sessions, field = [*self._commands[:3], self._session_roster], [*self._field_commands, self.field_roster]
        for part in sessions if is_field else field:
            part.hide()
        for part in field if is_field else sessions:
            part.show()

    def _allow_field_commands(self) -> None:
        for command in self._field_commands:
            command.setEnabled(not self._is_busy)
        self._withdraw.setEnabled(not self._is_busy and bool(self.field_roster.selectedItems()))

    def _fill_field(self, totals: FieldTotals) -> None:
        self._summary.setText(totals.summary)
        self._allow_field_commands()
        if totals is not self._shown_totals:
            self._shown_totals = totals
            self.field_roster.clear()
            self.field_roster.addTopLevelItems([table_row(cells) for cells in status_rows(totals)])
            for at in range(len(STATUS_COLUMNS)):
                self.field_roster.resizeColumnToContents(at)

    def _invite(self) -> None:
        open_places = self._study.protocol.participants - (len(self._found.records.participants) if self._found else 0)
        dialogs.ask_to_invite(self, open_places, partial(self._run_job, "Inviting…", commands.invite))

    def _ask_to_collect(self) -> None:
        collect = partial(self._run_job, "Collecting…", commands.collect)
        ask_for_files(self, "The folder of packages", self._study.folder, "", QFileDialog.FileMode.Directory, collect)

    def _ask_to_withdraw(self) -> None:
        for selected in self.field_roster.selectedItems():
            erase = partial(self._run_job, "Erasing…", commands.withdraw)
            dialogs.ask_to_withdraw(self, selected.text(0), erase, "Collect again to delete their packages too.")

    def _show_mistake(self, message: str) -> None:
        self._empty.hide()
        self._filled.hide()
        self.mistake.say(message)

    def _say(self, message: str, failure: str = "") -> None:
        self.message.say(message)
        self.failure.say(failure)

    def _list_recent(self) -> None:
        menu = self._opener.menu()
        menu.clear()
        menu.addAction("Choose a protocol…").triggered.connect(self._ask_to_open)
        menu.addSeparator()
        for path in recent_studies(self._assistant.home):
            menu.addAction(literal(str(path.parent))).triggered.connect(lambda _=False, it=path: self.open_study(it))

    def _ask_for_new(self) -> None:
        def create(folder: Path, example: str) -> None:
            def show(path: Path) -> None:
                self.open_study(path)
                if example == "blank":
                    self._edit()

            run_in_background(self, lambda: write_example(folder, example), show)

        dialogs.ask_for_new_study(self, create)

    def _ask_to_open(self) -> None:
        mode = QFileDialog.FileMode.ExistingFile
        ask_for_files(self, "Open a protocol", Path.home(), "Protocols (*.toml)", mode, self.open_study)

    def _edit(self) -> None:
        from assistant.study.design.draft import ProtocolDraft
        from assistant.ui.study.editor.window import ProtocolEditor

        def show(draft: ProtocolDraft) -> None:
            ProtocolEditor(self, self._assistant, draft, self._loader.request).open()

        if self._found and self._found.study.ticket:
            self._say("", "This is a machine's bundle. Edit the protocol in the study's own folder, and prepare again.")
        elif self._found and self._found.field:
            self._edit_file()
        elif path := self._path:
            run_in_background(self, lambda: ProtocolDraft(Study.open(path)), show)

    def _edit_file(self) -> None:
        if self._path:
            self._show_file(self._path)

    def _show_file(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._say("", f"No program offered to open {path}.")

    def _check(self) -> None:
        run_in_background(self, partial(check_study, self._study), partial(dialogs.show_sheet, self, self._study))

    def _pilot(self) -> None:
        dialogs.ask_for_pilot(self, self._study.protocol, partial(self.run_participant, True))

    def _prepare(self) -> None:
        prepared = len(self._found.records.machines) if self._found else 0
        dialogs.ask_for_machines(self, prepared, partial(self._run_job, "Preparing…", commands.prepare))

    def _ask_to_merge(self) -> None:
        def merge(*stores: Path) -> None:
            self._run_job("Merging…", commands.merge, stores)

        mode = QFileDialog.FileMode.ExistingFiles
        ask_for_files(self, "Merge a machine's study.db", self._study.folder, "Stores (*.db)", mode, merge)

    def _export(self) -> None:
        export = partial(self._run_job, "Exporting…", commands.export, opens=EXPORT_FOLDER)
        # A field study's export never includes everyone, so there is nothing to ask.
        export(False) if self._study.protocol.field else dialogs.ask_to_export(self, export)

    def _report(self) -> None:
        self._run_job("Writing the report…", commands.report, opens=REPORT_FILE)

    def _make_guide(self) -> None:
        def share(store: Store) -> None:
            # The dialogs outlive this call, so the store stays open until the next guide or the view's end.
            self._sharing.close()
            share_tasks(self, self._assistant, self._sharing.enter_context(store))

        run_in_background(self, self._study.open_store, share)

    def _review(self, participant: Participant) -> None:
        from assistant.ui.study.review import open_review

        open_review(self, self._study, participant, self._loader.request)

    def _save(self, changed: Participant) -> None:
        run_in_background(self, partial(save_changes, self._study, changed), lambda _: self._loader.request())

    def _run_job(
        self, busy: str, command: Callable[..., str | commands.Confirmation], *arguments: object, opens: str = ""
    ) -> None:
        """`opens` names what the command writes in the study's folder."""
        study = self._study

        def done(answer: str | commands.Confirmation) -> None:
            if isinstance(answer, commands.Confirmation):
                self._end_job(answer.done_so_far)
                confirm(self, answer.title, answer.text, answer.verb, partial(self._run_job, busy, answer.command))
                return
            self._end_job(answer)
            if opens:
                self._show_file(study.folder / opens)

        self._begin_job(busy)
        run_in_background(self, Job(partial(command, study, *arguments)).run, done, partial(self._end_job, ""))

    def _begin_job(self, busy: str) -> None:
        self._is_busy = True
        self._say(busy)
        self._fill(self._found)
        self._loader.request()

    def _end_job(self, message: str, failure: str = "") -> None:
        self._is_busy = False
        self._say(message, failure)
        self._loader.request()


def _load(path: Path | None, totals: FieldTotals | None) -> _Found | None:
    if path is None:
        return None
    study = Study.open(path)
    records = study.records()
    frozen = {stored.digest for stored in frozen_versions(records)}
    version = len(study.protocol.amendments) + 1
    state = "Frozen" if study.digest in frozen else "Changed since it was frozen" if frozen else "Draft"
    machine = f"Machine {study.ticket.machine}, " if study.ticket else ""
    if not study.protocol.field:
        totals = None
    elif totals is None or (totals.records, len(totals.packages)) != (records, count_packages(study)):
        # Only then, because adding up reads every event.
        totals = study_totals(study)
    return _Found(study, records, f"{machine}{state}" + f", version {version}" * (version > 1), totals)

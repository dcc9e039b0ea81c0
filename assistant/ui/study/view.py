"""The Studies view: one study at a time, from its protocol to its report."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QProgressBar, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.guides.installed import SUFFIX
from assistant.study.analysis.outcomes import save_changes
from assistant.study.analysis.progress import flow, summary
from assistant.study.design.checking import check_study
from assistant.study.design.ethics import ethics_sheet
from assistant.study.design.versions import frozen_versions
from assistant.study.folder import EXPORT_FOLDER, REPORT_FILE, Study, write_example
from assistant.study.session.enrolment import unfinished_here
from assistant.ui.background import Loader, run_in_background
from assistant.ui.instance import is_desk_taken
from assistant.ui.study import dialogs
from assistant.ui.study.jobs import Job
from assistant.ui.study.recent import recent_studies, remember_study
from assistant.ui.study.roster import Roster
from assistant.ui.views.guides.sharing import share_tasks
from assistant.ui.widgets import (
    STRETCH,
    Card,
    EmptyState,
    Notice,
    Page,
    attempt,
    button,
    column,
    label,
    literal,
    menu_button,
    row,
)
from assistant.ui.widgets.watcher import Watcher
from db.queries.studies import Participant, StudyRecords, Trial
from db.store import Store

_POLL_MS = 3000
"""The protocol is edited, and participants run, in other programs."""


class _Found(NamedTuple):
    study: Study
    records: StudyRecords
    state: str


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
        self._is_busy = False
        self._sharing = sharing = ExitStack()
        self.destroyed.connect(lambda: sharing.close())
        self.message, self.failure = Notice(), Notice(warning=True)
        self.mistake = Notice("", button("Edit the protocol", self._edit), warning=True)
        self.roster = Roster(self._save, self._withdraw)
        self._details = QWidget()
        self._details.setLayout(column(self._card(), self.roster, spacing=16, grow=self.roster))
        invitation = "Begin from an example that runs as it is, or open a protocol or a machine's bundle."
        self._empty = EmptyState(
            "studies", "No study yet", invitation, button("New study…", self._ask_for_new, "primary")
        )
        for notice in (self.mistake, self.failure, self.message):
            self.body.addWidget(notice)
        for part in (self._details, self._empty):
            part.hide()
            self.body.addWidget(part, 1)
        self.body.addStretch()
        self._opener.menu().aboutToShow.connect(self._list_recent)
        self._loader = Loader(self, lambda: partial(_load, self._path), self._fill, self._show_mistake)
        Watcher(self, assistant, (), self._loader.request, poll_ms=_POLL_MS)

    def open_study(self, path: Path) -> None:
        self._path = path.absolute()
        self._say("")
        attempt(self, lambda: remember_study(self._assistant.home, path.absolute()))
        self._loader.request()

    def run_participant(self, *options: str) -> None:
        self._assistant.suspend()
        busy = "A session is running in its own window. Until it ends, your own recording and hints are off."
        self._start(busy, "run", *options, finally_=self._assistant.unsuspend)

    def merge(self, *stores: Path) -> None:
        if self._found:
            self._job("Merging…", ["merge", f"--db={self._found.study.store_path}", "--", *map(str, stores)])

    def _card(self) -> Card:
        self._name, self._state = label(role="heading"), label(role="pill")
        self._place, self._summary, self._bar = label(role="caption"), label(), QProgressBar()
        self._bar.setAccessibleName("Participants finished")
        self._run = button("Run the next participant", self.run_participant, "primary")
        protocol = menu_button("Protocol", {"Edit": self._edit, "Check…": self._check, "Show the folder": self._reveal})
        machines = menu_button(
            "Machines", {"Prepare bundles…": self._prepare, "Merge their stores…": self._ask_to_merge}
        )
        learning = menu_button("Learn", {"Train a model": self._train, "Make a guide…": self._make_guide})
        self._results = [learning, button("Export…", self._export), button("Open the report", self._report)]
        self._commands = [self._run, button("Run a pilot", self._pilot), machines]
        title = column(self._name, self._place, spacing=2)
        running = row(*self._commands[:2], STRETCH, *self._results)
        return Card("", "", row(title, self._state, protocol, machines, grow=title), self._bar, self._summary, running)

    def _fill(self, found: _Found | None) -> None:
        self._found = found
        self.mistake.say("")
        self._empty.setVisible(found is None)
        self._details.setVisible(found is not None)
        if found is None:
            return
        study, records, state = found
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
        self.roster.show_records(records)
        # A participant at this desk must see neither their condition nor the others' codes.
        self.roster.setVisible(not is_desk_taken(self._assistant.home))

    def _show_mistake(self, message: str) -> None:
        self._found = None
        self._empty.hide()
        self._details.hide()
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
            run_in_background(self, lambda: write_example(folder, example), self.open_study)

        dialogs.ask_for_new_study(self, create)

    def _ask_to_open(self) -> None:
        mode = QFileDialog.FileMode.ExistingFile
        dialogs.ask_for_files(self, "Open a protocol", Path.home(), "Protocols (*.toml)", mode, self.open_study)

    def _edit(self) -> None:
        if self._path:
            self._show_file(self._path)

    def _reveal(self) -> None:
        if self._path:
            self._show_file(self._path.parent)

    def _show_file(self, path: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._say("", f"No program offered to open {path}.")

    def _check(self) -> None:
        if found := self._found:
            study = found.study
            show = partial(dialogs.show_sheet, self, study.folder, ethics_sheet(study))
            run_in_background(self, lambda: check_study(study), show)

    def _pilot(self) -> None:
        if found := self._found:
            dialogs.ask_for_pilot(
                self, found.study.protocol, lambda name: self.run_participant("--pilot", f"--condition={name}")
            )

    def _prepare(self) -> None:
        def tell(folders: str) -> None:
            self._say(f"Copy each folder to its own machine, and open its protocol there:\n{folders}")

        if found := self._found:
            dialogs.ask_for_machines(
                self,
                len(found.records.machines),
                lambda count: self._start("Preparing…", "prepare", f"--machines={count}", then=tell),
            )

    def _ask_to_merge(self) -> None:
        if found := self._found:
            mode, title = QFileDialog.FileMode.ExistingFiles, "Merge a machine's study.db"
            dialogs.ask_for_files(self, title, found.study.folder, "Stores (*.db)", mode, self.merge)

    def _export(self) -> None:
        def start(everyone: bool) -> None:
            self._start("Exporting…", "export", *["--everyone"] * everyone, opens=EXPORT_FOLDER)

        dialogs.ask_to_export(self, start)

    def _report(self) -> None:
        self._start("Writing the report…", "report", then=lambda path: self._say(f"Wrote {path}."), opens=REPORT_FILE)

    def _train(self) -> None:
        if found := self._found:
            self._job("Training…", ["train", f"--db={found.study.store_path}"], self._tell_of_model)

    def _tell_of_model(self, _: str) -> None:
        if found := self._found:
            self._say(f"Wrote {found.study.store_path.with_suffix(SUFFIX)}, for the [guidance] of a later study.")

    def _make_guide(self) -> None:
        def share(store: Store) -> None:
            # The dialogs outlive this call, so the store stays open until the next guide or the view's end.
            self._sharing.close()
            share_tasks(self, self._assistant, self._sharing.enter_context(store))

        if found := self._found:
            run_in_background(self, found.study.open_store, share)

    def _withdraw(self, code: str) -> None:
        self._start("Erasing…", "withdraw", "--yes", "--", code)

    def _save(self, changed: Participant | Trial) -> None:
        if found := self._found:
            run_in_background(self, lambda: save_changes(found.study, changed), lambda _: self._loader.request())

    def _start(
        self,
        busy: str,
        command: str,
        *options: str,
        then: Callable[[str], object] | None = None,
        opens: str = "",
        finally_: Callable[[], object] = lambda: None,
    ) -> None:
        """Run `foretask study COMMAND` on this study; `opens` names what it writes in the folder."""
        if (path := self._path) is None:
            return

        def done(output: str) -> None:
            (then or self._say)(output)
            if opens:
                self._show_file(path.parent / opens)

        self._job(busy, ["study", command, str(path), *options], done, finally_)

    def _job(
        self,
        busy: str,
        arguments: list[str],
        done: Callable[[str], object] | None = None,
        finally_: Callable[[], object] = lambda: None,
    ) -> None:
        def end(tell: Callable[[str], object], text: str) -> None:
            self._is_busy = False
            finally_()
            tell(text)
            self._loader.request()

        self._is_busy = True
        self._say(busy)
        self._fill(self._found)
        failed = partial(end, partial(self._say, ""))
        if not attempt(self, lambda: Job(self, arguments, partial(end, done or self._say), failed)):
            failed("")


def _load(path: Path | None) -> _Found | None:
    if path is None:
        return None
    study = Study.open(path)
    records = study.records()
    frozen = {stored.digest for stored in frozen_versions(records)}
    version = len(study.protocol.amendments) + 1
    state = "Frozen" if study.digest in frozen else "Changed since it was frozen" if frozen else "Draft"
    machine = f"Machine {study.ticket.machine}, " if study.ticket else ""
    return _Found(study, records, f"{machine}{state}" + f", version {version}" * (version > 1))

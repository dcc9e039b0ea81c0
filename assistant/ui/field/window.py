"""The participant's window: how the study stands, exactly what would be sent, and sending or leaving."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QFileDialog, QTabWidget, QTreeWidget

from assistant.capture import autostart
from assistant.engine.assistant import Assistant
from assistant.jobs import Result
from assistant.study.field.recording import FieldPhase, FieldRecording
from assistant.study.field.review import ReviewedEvent, UnsentData, review_of
from assistant.ui.background import Loader, run_in_background
from assistant.ui.field.prompts import ask_closing_questions
from assistant.ui.widgets import (
    Dialog,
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
    menu_button,
    row,
    show_message,
)
from assistant.ui.widgets.tables import current_row, table, table_row
from assistant.words import first_few, moment, stored_name, when
from trainer.runtime.trees.describe import counted, listed


def phase_in_words(recording: FieldRecording) -> str:
    participation = recording.participation
    if recording.problem:
        return f"Not recording: {recording.problem}"
    apps = first_few(participation.invitation.protocol.applications)
    return {
        FieldPhase.NOT_BEGUN: f"Recording begins on {participation.first_day}",
        FieldPhase.RECORDING: f"Recording {apps} for the study" if recording.is_listening else "Starting to record…",
        FieldPhase.OUTSIDE_HOURS: "Not recording: outside the study’s hours",
        FieldPhase.PAUSED: "The study is paused",
        FieldPhase.OVER: "The study is over",
    }[recording.phase]


class _Removal(NamedTuple):
    what: str
    events: Sequence[ReviewedEvent]
    erase: Callable[[], None]


class ParticipantWindow(Page):
    left = Signal()
    """The study has been removed from this computer."""

    def __init__(self, assistant: Assistant, recording: FieldRecording) -> None:
        self._assistant, self._recording, self._participation = assistant, recording, recording.participation
        invitation = self._participation.invitation
        self._pause = button("Pause", lambda: attempt(self, assistant.switch.pause))
        self._resume = button("Resume", lambda: attempt(self, assistant.switch.resume), "primary")
        self._more = menu_button("More", {})
        super().__init__(invitation.protocol.name, "", self._pause, self._resume, self._more)
        self.setWindowTitle(invitation.protocol.name)
        self._more.menu().aboutToShow.connect(self._fill_menu)
        self._review: UnsentData | None = None
        self._is_busy = False
        self._state, self._summary, self._sending = label(role="strong"), label(role="muted"), label(role="caption")
        self._last, self.message, self.failure = Notice(), Notice(), Notice(warning=True)
        self._closing = Notice(
            "", button("Answer them…", lambda: ask_closing_questions(self, recording, self.reload), "primary")
        )
        self.stretches = table("Stretches", {"From": 18, "To": 8, "Actions": 0})
        self.events = table("Actions in the stretch", {"Time": 11, "Action": 0})
        self.apps = table("Applications", {"Application or site": 0, "Actions": 12})
        self.answers = table("Answers", {"Time": 18, "Question": 0, "Answer": 34})
        self.stretches.currentItemChanged.connect(self._show_stretch)
        self.stretches.itemSelectionChanged.connect(self.events.clearSelection)
        self.stretches.itemPressed.connect(self.events.clearSelection)
        side_by_side = row(self.stretches, self.events)
        side_by_side.setStretch(0, 2)
        side_by_side.setStretch(1, 3)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("What would be sent")
        for title, layout in (
            ("By time", side_by_side),
            ("By application", row(self.apps)),
            ("Answers", row(self.answers)),
        ):
            layout.setContentsMargins(0, 10, 0, 0)
            self.tabs.addTab(holding(layout), title)
        for rows in (self.stretches, self.events, self.apps, self.answers):
            rows.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
            rows.itemSelectionChanged.connect(self.refresh)
        self.tabs.currentChanged.connect(self.refresh)
        self._remove = button("", self._ask_to_remove)
        self._send = button(
            "Save a package…", partial(self._ask_for_folder, "Save the package in", self.send), "primary"
        )
        foot = row(self._remove, button("Refresh", self.reload), 8, self._sending, self._send, grow=self._sending)
        heading = column(label("What would be sent", "heading"), self._summary, spacing=3)
        add(self.body, self._state, self._closing, self._last, self.failure, self.message, heading)
        self.body.addWidget(self.tabs, 1)
        self.body.addLayout(foot)
        self.resize(self.fontMetrics().averageCharWidth() * 150, 700)
        self._loader = Loader(self, lambda: self._read, self._fill, self.failure.say)
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.reload()

    def reload(self) -> None:
        if not self._is_busy:
            self._review = None
            self._loader.request()
            self.refresh()

    def refresh(self) -> None:
        recording, is_ready = self._recording, self._review is not None and not self._is_busy
        is_over, is_paused = recording.phase is FieldPhase.OVER, self._assistant.settings.paused
        invitation, membership = self._participation.invitation, self._participation.membership
        end = invitation.plan.end_in_words(self._participation.last_day)
        self.subtitle.setText(
            f"Your code is {invitation.code}. It {'recorded' if is_over else 'records'} "
            f"{invitation.plan.hours_in_words}, until {end}. Contact: {invitation.protocol.consent.contact}"
        )
        self._state.setText(phase_in_words(recording))
        self._pause.setVisible(not (is_paused or is_over))
        self._resume.setVisible(is_paused and not is_over)
        self._closing.say("Thank you. There are a few last questions before you send." * bool(recording.closing_items))
        self._last.say(self._last_step() if is_over and not recording.closing_items else "")
        folder = membership.daily_folder
        daily = f"Each day, what is over a day old goes to {folder}."
        self._sending.setText(daily if folder else "Nothing leaves this computer until you save a package and send it.")
        removal = self._removal()
        self._remove.setText(f"Remove {removal.what}…" if removal else "Remove…")
        self._remove.setEnabled(is_ready and removal is not None)
        self._send.setEnabled(is_ready)
        self._more.setEnabled(not self._is_busy)

    def send(self, folder: Path) -> None:
        if review := self._review:
            self._run(lambda: _saved(self._participation.send(review.parts, folder, time.time())))

    def leave(self, folder: Path) -> None:
        def tell(package: Path) -> None:
            self._erase(f"Send {package} to the researcher. It erases what you have sent so far.")

        self._run_then(partial(self._participation.withdraw, folder, time.time()), tell)

    def _erase(self, farewell: str) -> None:
        def end(text: str) -> None:
            # In this order, because without a tray Foretask ends with its last window.
            show_message(None, "You are no longer in the study", text)
            self.left.emit()

        self._is_busy = True
        self.refresh()
        self._recording.close()
        if self._participation.membership.has_set_autostart and attempt(None, autostart.disable):
            farewell += " Foretask no longer starts when you log in."
        gone = f"Its recordings are erased from this computer. {farewell}"
        run_in_background(
            self,
            self._participation.erase,
            lambda _: end(gone),
            lambda problem: end(f"{farewell} Not all could be erased here: {problem}"),
        )

    def _read(self) -> UnsentData:
        self._recording.flush()
        return review_of(self._participation.unsent())

    def _fill(self, review: UnsentData) -> None:
        self._review = review
        protocol, consent = self._participation.invitation.protocol, self._participation.membership.consent
        prompts = self._participation.invitation.plan.prompts
        questions = {item.name: item.text for item in (*(each.item for each in prompts), *protocol.field_closing_items)}
        _set_rows(
            self.stretches,
            [(moment(each[0].time), _clock(each[-1].time)[:5], f"{len(each):,}") for each in review.stretches],
        )
        _set_rows(self.apps, [(app, f"{count:,}") for app, count in review.apps.most_common()])
        answers = [
            (moment(each.time), questions[each.name], str(each.value or each.text or f"({each.outcome})"))
            for each in review.prompts
        ]
        _set_rows(self.answers, answers)
        self.stretches.setCurrentIndex(self.stretches.model().index(0, 0))
        self._show_stretch()
        gaps = sum(len(part.gaps) for part in review.parts)
        counts = [
            counted(review.apps.total(), "action"),
            counted(len(answers), "question"),
            f"the times of {counted(gaps, 'break')}",
        ]
        profile = ", ".join(f"{name}: {value}" for name, value in consent.profile.items()) or "none"
        self._summary.setText(f"{listed(counts)}, with your time zone, your consent and your profile ({profile}).")
        self.refresh()

    @property
    def _shown_events(self) -> list[ReviewedEvent]:
        at = current_row(self.stretches)
        return self._review.stretches[at] if self._review and 0 <= at < len(self._review.stretches) else []

    def _show_stretch(self) -> None:
        events = self._shown_events
        _set_rows(
            self.events,
            [(_clock(each.time), f"{_named(each.app, each.label)} {each.numbers}".strip()) for each in events],
        )

    def _fill_menu(self) -> None:
        participation, entries = self._participation, dict[str, Callable[[], object]]()
        if participation.membership.daily_folder:
            entries["Stop sending daily"] = partial(self._set_daily, None)
        else:
            entries["Send daily into a folder…"] = partial(self._ask_for_folder, "Send daily into", self._set_daily)
        if participation.membership.sealed:
            entries["Save all earlier packages again…"] = partial(
                self._ask_for_folder, "Save them in", self._save_again
            )
        if self._recording.phase is FieldPhase.OVER:
            entries["Remove the study from this computer…"] = self._ask_to_remove_study
        text = "Its recordings are erased from this computer, and you get a package that erases what you have sent."
        choose = partial(self._ask_for_folder, "Save the withdrawal package in", self.leave)
        entries["Leave the study…"] = partial(confirm, self, "Leave the study?", text, "Leave", choose)
        self._more.menu().clear()
        for entry, command in entries.items():
            self._more.menu().addAction(entry).triggered.connect(lambda _=False, call=command: call())

    def _set_daily(self, folder: Path | None) -> None:
        self._run_then(partial(self._participation.set_daily_folder, folder), lambda _: self.reload())

    def _save_again(self, folder: Path) -> None:
        self._run(lambda: _saved(self._participation.save_again(folder)))

    def _removal(self) -> _Removal | None:
        """Actions that are selected go alone, although the stretch that holds them is selected too."""
        review, remove, tab = self._review, self._participation.remove, self.tabs.currentWidget()
        if review is None:
            return None
        if tab.isAncestorOf(self.events) and (events := _selected(self.events, self._shown_events)):
            places = [(each.recording, each.sequence) for each in events]
            return _Removal(counted(len(events), "action"), events, partial(remove, single_events=places))
        if tab.isAncestorOf(self.stretches) and (stretches := _selected(self.stretches, review.stretches)):
            events = [event for each in stretches for event in each]
            what = f"{counted(len(stretches), 'stretch', 'stretches')} of {counted(len(events), 'action')}"
            return _Removal(what, events, partial(remove, spans=[(each[0].time, each[-1].time) for each in stretches]))
        if tab.isAncestorOf(self.apps) and (
            apps := _selected(self.apps, [app for app, _ in review.apps.most_common()])
        ):
            events = [event for each in review.stretches for event in each if event.app in apps]
            what = f"{counted(len(apps), 'application')} with {counted(len(events), 'action')}"
            return _Removal(what, events, partial(remove, apps=apps))
        if tab.isAncestorOf(self.answers) and (answers := _selected(self.answers, review.prompts)):
            return _Removal(counted(len(answers), "answer"), (), partial(remove, answers=[each.id for each in answers]))
        return None

    def _ask_to_remove(self) -> None:
        if not (self._review and (removal := self._removal())):
            return

        def erase() -> str:
            self._recording.flush()
            removal.erase()
            return f"Removed {removal.what}. That will be in no package."

        def begin() -> None:
            self._recording.forget_recent()
            self._run(erase)

        answers = self._review.count_answers_about(removal.events)
        text = f"{_in_brief(removal.events)} This is erased from this computer for good"
        text += f", with {counted(answers, 'answer')} about it." if answers else "."
        confirm(self, f"Remove {removal.what}?", text.strip(), "Remove", begin)

    @property
    def _has_saved_all(self) -> bool:
        membership, has_unsent = self._participation.membership, bool(self._review and self._review.parts)
        return membership.has_sent_all and membership.delivered == membership.sealed and not has_unsent

    def _last_step(self) -> str:
        if self._has_saved_all:
            return "Everything is in packages. Once the researcher has them, remove the study under More."
        if self._participation.membership.daily_folder:
            return "The last package will be sent within two days if Foretask is running. You can also save it now."
        return "One step is left: save the last package, and send it to the researcher."

    def _ask_to_remove_study(self) -> None:
        """What was meant for the researcher must not go with it."""
        if self._review is None or not self._has_saved_all:
            text = "The study can be removed once its last package is saved. First remove what you want to keep back."
            save = partial(self._ask_for_folder, "Save the package in", self.send)
            Dialog(self, "The last package has not been saved", text, "Save a package…").ask(save)
            return
        text = "What you have sent stays in the study. A package that was lost can then no longer be saved again."
        farewell = f"Keep your code, {self._participation.invitation.code}: with it the researcher can erase your data."
        confirm(self, "Remove the study?", text, "Remove", partial(self._erase, farewell))

    def _ask_for_folder(self, title: str, then: Callable[[Path], object]) -> None:
        place = self._participation.membership.daily_folder or Path.home()
        ask_for_files(self, title, place, "", QFileDialog.FileMode.Directory, then)

    def _run(self, work: Callable[[], str]) -> None:
        def tell(message: str) -> None:
            self.message.say(message)
            self.reload()

        self._run_then(work, tell)

    def _run_then(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        def done(result: Result) -> None:
            self._is_busy = False
            then(result)

        def failed(problem: str) -> None:
            self._is_busy = False
            self.failure.say(problem)
            self.reload()

        self._is_busy = True
        self.message.say("")
        self.failure.say("")
        self.refresh()
        run_in_background(self, work, done, failed)


def _selected(rows: QTreeWidget, shown: Sequence[Result]) -> list[Result]:
    """While a list is being filled, its rows may still be those of before."""
    return [shown[index.row()] for index in rows.selectionModel().selectedRows() if index.row() < len(shown)]


def _set_rows(rows: QTreeWidget, cells: Sequence[Sequence[str]]) -> None:
    rows.clear()
    rows.addTopLevelItems([table_row(each) for each in cells])


def _clock(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%H:%M:%S}"


def _named(app: str, label: str) -> str:
    """A scrambled name does not say its application, which is sent all the same."""
    name = stored_name(label)
    return name if name.startswith(app) else f"{app}: {name}"


def _in_brief(events: Sequence[ReviewedEvent]) -> str:
    if len(events) <= 1:
        return "".join(f"{_named(each.app, each.label)}, at {_clock(each.time)}." for each in events)
    apps, times = first_few(sorted({each.app for each in events})), [each.time for each in events]
    return f"In {apps}, the first {when(min(times))} and the last {when(max(times))}."


def _saved(packages: Sequence[Path]) -> str:
    if not packages:
        return "There is nothing new to send."
    names, them = first_few([path.name for path in packages]), "them" if packages[1:] else "it"
    return f"Saved {names} in {packages[0].parent}. Send {them} to the researcher; nobody else can open {them}."

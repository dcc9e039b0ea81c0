"""One participant's session: each trial's timeline beside its pictures, to step or play through."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, QSize, Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from assistant.study.analysis.outcomes import Participant, SessionNote, Trial, save_changes
from assistant.study.folder import Study
from assistant.study.session.subtitles import parse_video_time, write_subtitles
from assistant.study.session.timeline import (
    Entry,
    EntryKind,
    Pictures,
    Timeline,
    TrialTimeline,
    minutes_and_seconds,
    read_pictures,
    read_timeline,
    remarks_on,
)
from assistant.ui.background import run_in_background
from assistant.ui.study.moderator import NoteFields, OutcomeFields
from assistant.ui.study.time_strip import TimeStrip, colour_of
from assistant.ui.widgets import (
    STRETCH,
    Dialog,
    Notice,
    ask_for_files,
    attempt,
    button,
    choice,
    column,
    form,
    holding,
    label,
    line_edit,
    move_focus,
    row,
)
from assistant.ui.widgets.picture import PictureView
from assistant.ui.widgets.tables import current_row, table, table_row

_FRAME_MS = 40
_LINGER_SECONDS = 1.0
"""How long playing stays on a trial's last picture."""
_MOST_TRIAL_ROWS = 6


def open_review(parent: QWidget, study: Study, participant: Participant, changed: Callable[[], object]) -> None:
    read = partial(read_timeline, study, participant.id)
    run_in_background(parent, read, lambda timeline: SessionReview(parent, study, timeline, changed).open())


class SessionReview(QDialog):
    def __init__(self, parent: QWidget, study: Study, timeline: Timeline, changed: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"The session of {timeline.code}")
        self._study, self._timeline, self._changed = study, timeline, changed
        self._pictures: Pictures = {}
        self._position = 0.0
        self._frames, self._since_frame = QTimer(self, interval=_FRAME_MS), QElapsedTimer()
        self._frames.timeout.connect(self._advance)

        self._trials = table("Trials", {"Task": 0, "Outcome": 17, "Time": 8})
        self._entries = table("Timeline", {"At": 7, "Kind": 12, "What happened": 0})
        self.picture, self._strip = PictureView(), TimeStrip(self._seek)
        self._caption, self._remarks = label(role="strong"), Notice(warning=True)
        self._play = button("Play", self._toggle, "primary")
        self._play.setMinimumWidth(self.fontMetrics().averageCharWidth() * 12)
        self._speed = choice("Speed", {f"{speed}×": speed for speed in (1, 2, 4, 8)})
        controls = row(
            self._play,
            self._speed,
            STRETCH,
            button("Add a note…", self._ask_for_note),
            button("Change the outcome…", self._ask_for_outcome),
        )
        lists = holding(column(self._trials, self._entries, spacing=12, grow=self._entries))
        lists.setFixedWidth(self.fontMetrics().averageCharWidth() * 64)
        stage = column(self._remarks, self.picture, self._caption, self._strip, controls, spacing=10, grow=self.picture)
        conditions = ", then ".join(timeline.participant.condition_order)
        pills = [label(conditions, "pill")] if len(timeline.protocol.conditions) > 1 else []
        title = label(timeline.code, "title", wrap=False)
        heading = row(
            title,
            4,
            *pills,
            STRETCH,
            button("Save as subtitles…", self._ask_for_subtitles),
            button("Close", self.reject),
        )
        body = row(lists, stage, spacing=18, grow=stage)
        self.setLayout(column(heading, body, spacing=16, grow=body, margins=(24, 20, 24, 20)))
        self.resize(QSize(1240, 760).boundedTo(self.screen().availableSize() * 0.94))

        self._trials.currentItemChanged.connect(self._show_trial)
        self._entries.currentItemChanged.connect(self._show_chosen_entry)
        self._fill(timeline)
        self._entries.setFocus()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    @property
    def _trial(self) -> TrialTimeline:
        return self._timeline.trials[max(current_row(self._trials), 0)]

    def _fill(self, timeline: Timeline) -> None:
        index, position = max(current_row(self._trials), 0), self._position
        self._timeline = timeline
        self._trials.clear()
        for each in timeline.trials:
            seconds = "" if each.trial.seconds is None else minutes_and_seconds(each.trial.seconds)
            outcome = each.outcome.capitalize() + " ⚑" * bool(remarks_on(each.trial))
            self._trials.addTopLevelItem(table_row([each.title, outcome, seconds]))
        rows = min(len(timeline.trials), _MOST_TRIAL_ROWS)
        self._trials.setFixedHeight(
            self._trials.header().sizeHint().height() + rows * self._trials.sizeHintForRow(0) + 14
        )
        self._trials.setCurrentIndex(self._trials.model().index(index, 0))
        self._seek(max(position, self._trial.trial.started_at))

    def _show_trial(self) -> None:
        if current_row(self._trials) < 0:
            return
        shown, self._pictures = self._trial, {}
        self._remarks.say("\n".join(remarks_on(shown.trial)))
        self._entries.clear()
        for entry in shown.entries:
            item = table_row(
                [minutes_and_seconds(entry.time - shown.trial.started_at), entry.kind, " ".join(entry.text.split())]
            )
            item.setForeground(0, colour_of(EntryKind.TASK))
            item.setForeground(1, colour_of(entry.kind))
            self._entries.addTopLevelItem(item)
        self._entries.setCurrentIndex(self._entries.model().index(0, 0))

        def keep(pictures: Pictures) -> None:
            if self._trial is shown:
                self._pictures = pictures
                self._show_entry()

        run_in_background(self, partial(read_pictures, self._study, shown.trial), keep)

    def _show_chosen_entry(self) -> None:
        if (index := current_row(self._entries)) >= 0:
            self._position = self._trial.entries[index].time
            self._show_entry()

    def _show_entry(self) -> None:
        shown, index = self._trial, max(current_row(self._entries), 0)
        entry = shown.entries[index]
        step = _step_to_show(shown.entries, index)
        picture = self._pictures.get(step.picture) if step and step.picture is not None else None
        has_any = any(each.picture is not None for each in shown.entries)
        self.picture.placeholder = "This step has no picture." if has_any else "This trial has no pictures."
        self.picture.show_picture(picture and picture.png, picture.control if picture and step is entry else None)
        self._caption.setText(" ".join(entry.text.split()))
        self._strip.show_moment(shown, self._position)

    def _seek(self, position: float) -> None:
        index = max(bisect_right(self._trial.entries, position, key=lambda entry: entry.time) - 1, 0)
        # A pause begins with the step before it, which is what is worth seeing.
        if (
            index
            and self._trial.entries[index].kind is EntryKind.PAUSE
            and position < self._trial.entries[index].time + 2
        ):
            index -= 1
        self._entries.setCurrentIndex(self._entries.model().index(index, 0))
        self._position = position
        self._strip.show_moment(self._trial, min(position, self._trial.end))

    def _toggle(self) -> None:
        if self._frames.isActive():
            self._stop()
            return
        if self._position >= self._trial.end:
            self._seek(self._trial.trial.started_at)
        self._since_frame.start()
        self._frames.start()
        self._play.setText("Pause")

    def _stop(self) -> None:
        self._frames.stop()
        self._play.setText("Play")

    def _advance(self) -> None:
        speed = self._speed.currentData()
        self._seek(self._position + self._since_frame.restart() / 1000 * speed)
        if self._position > self._trial.end + _LINGER_SECONDS * speed:
            following = self._trials.model().index(current_row(self._trials) + 1, 0)
            self._trials.setCurrentIndex(following) if following.isValid() else self._stop()

    def _ask_for_note(self) -> None:
        self._stop()
        trial, time, note = self._trial.trial, self._position, NoteFields(self._timeline.protocol.note_tags)

        def save() -> None:
            tag, text = note.values
            owner = self._timeline.participant
            self._save(
                SessionNote(
                    person_id=owner.person_id, participant_id=owner.id, trial_id=trial.id, time=time, tag=tag, text=text
                )
            )

        dialog = Dialog(self, f"A note at {minutes_and_seconds(time - trial.started_at)}", "", "Add", form(note.fields))
        dialog.require(lambda: note.values[1], note.text.textChanged)
        dialog.ask(save)

    def _ask_for_outcome(self) -> None:
        self._stop()
        trial = self._trial.trial
        dialog = Dialog(
            self, self._trial.title, "The scored outcome is kept, and the report counts every change.", "Save"
        )
        outcome = OutcomeFields(trial, dialog.verb)
        dialog.body.addLayout(form(outcome.fields))
        dialog.ask(lambda: self._save(outcome.apply(trial)))
        outcome.fields["Counts as"].setFocus()

    def _save(self, changed: Trial | SessionNote) -> None:
        def work() -> Timeline:
            save_changes(self._study, changed)
            return read_timeline(self._study, changed.participant_id)

        def done(timeline: Timeline) -> None:
            self._fill(timeline)
            self._changed()

        run_in_background(self, work, done)

    def _ask_for_subtitles(self) -> None:
        self._stop()
        count = sum(entry.kind is EntryKind.SYNC for entry in self._timeline.entries)
        marks = {f"Sync mark {number + 1}": number + 1 for number in range(count)} or {"The first press of Start": 1}
        mark, at = choice("Moment", marks), line_edit("In the video at", "0:00")

        def choose_file() -> None:
            write = partial(
                write_subtitles,
                self._study,
                self._timeline,
                sync_at=parse_video_time(at.text()),
                mark=mark.currentData(),
            )
            suggested, mode = Path.home() / f"{self._timeline.code}.srt", QFileDialog.FileMode.AnyFile
            ask_for_files(
                self, "Save", suggested, "Subtitles (*.srt *.vtt)", mode, lambda out: attempt(self, lambda: write(out))
            )

        text = "Find this moment in your video, and any player will show the steps and notes in time with it."
        Dialog(self, "Save as subtitles", text, "Save…", form({"Moment": mark, "In the video at": at})).ask(choose_file)


def _step_to_show(entries: list[Entry], index: int) -> Entry | None:
    """A picture shows the screen before its step, so between two steps the later one's is what the person saw."""
    steps = [each for each in (*entries[index:], *reversed(entries[:index])) if each.kind is EntryKind.STEP]
    if entries[index].kind is EntryKind.STEP:
        return entries[index]
    return next((each for each in steps if each.picture is not None), None)

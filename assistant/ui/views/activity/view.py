"""The Activity view: what was stored, whether capture is well, and deleting."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QDate, QDateTime
from PySide6.QtWidgets import QDateEdit, QDateTimeEdit, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.behaviour.band import BehaviourStretch, behaviour_band
from assistant.engine.history import Period, StoredEvent, entry_time, example_of, recorded_apps
from assistant.engine.tasks import Edit
from assistant.engine.topics import Topic
from assistant.ui.background import Loader, run_in_background
from assistant.ui.views.activity.band import BAND_SECONDS, Band
from assistant.ui.views.activity.timeline import ActivityTimeline
from assistant.ui.views.edits import EditNotice
from assistant.ui.views.settings.privacy import SHOW_SCRAMBLED_ONCE
from assistant.ui.widgets import (
    Dialog,
    EmptyState,
    Notice,
    Page,
    add,
    ask_text,
    attempt,
    button,
    choice,
    column,
    confirm,
    form,
    holding,
    label,
    row,
)
from assistant.ui.widgets.watcher import Watcher
from assistant.words import day, duration
from trainer.runtime.trees.describe import counted

_BETWEEN = 0.0
_PERIODS = {
    "The last 15 minutes": 900.0,
    "The last hour": 3600.0,
    "The last 24 hours": 86400.0,
    "The last 7 days": 7 * 86400.0,
    "All time": math.inf,
    "Between two times": _BETWEEN,
}
LOSES_EXAMPLES = "Steps of examples in it are deleted too. This cannot be undone."


def ask_what_to_delete(parent: QWidget, delete: Callable[[Period], object], apps: Sequence[str]) -> None:
    period = choice("Time", _PERIODS)
    app = choice("Application or site", {"Every application and site": ""} | {name: name for name in apps})
    now = QDateTime.currentDateTime()
    first, last = QDateTimeEdit(now.addSecs(-3600)), QDateTimeEdit(now)
    for field in (first, last):
        field.setDisplayFormat("d MMM yyyy HH:mm")
    fields = form({"Time": period, "From": first, "To": last, "Application or site": app})
    dialog = Dialog(parent, "Delete activity", LOSES_EXAMPLES, "Delete", fields, danger=True)

    def span() -> tuple[float, float]:
        if period.currentData() != _BETWEEN:
            return time.time() - period.currentData(), math.inf
        # The fields show whole minutes, and both ends count.
        start, end = (field.dateTime().toSecsSinceEpoch() // 60 * 60 for field in (first, last))
        return start, end + 60

    def arrange() -> None:
        for field in (first, last):
            fields.setRowVisible(field, period.currentData() == _BETWEEN)

    arrange()
    period.currentIndexChanged.connect(arrange)
    dialog.require(
        lambda: span()[0] < span()[1], period.currentIndexChanged, first.dateTimeChanged, last.dateTimeChanged
    )
    dialog.ask(lambda: delete(Period(*span(), app.currentData() or None)))


class ActivityView(Page):
    def __init__(self, assistant: Assistant, start_exercise: Callable[[], object]) -> None:
        super().__init__(
            "Activity",
            "",
            button("Behaviour exercise…", start_exercise),
            button("Delete activity…", self._delete_by_time, "danger"),
        )
        self._assistant = assistant
        self._edits = EditNotice(self, assistant)
        self._warning = Notice(warning=True)
        self._band = Band()
        self._timeline = ActivityTimeline(assistant, self._edits.say)
        self._timeline.changed.connect(self._arrange)
        self._note = label(role="caption")
        self._now = button("Back to now", partial(self._go_to, None), "quiet")
        self._make = button("Make an example…", lambda: attempt(self, self._make_example))
        self._delete = button("Delete selected…", self._delete_selected)
        go = button("Go to a day…", self._ask_for_day, "quiet")
        footer = row(self._note, self._now, go, self._delete, self._make, grow=self._note)
        advice = "Use an application that you chose, and each click appears here exactly as Foretask keeps it."
        self._band.hide()
        add(self.body, self._edits, self._warning, self._band)
        self.set_content(
            holding(column(self._timeline, footer, spacing=10)), EmptyState("activity", "No activity yet", advice)
        )
        self._band_loader = Loader(
            self, self._read_band, lambda found: self._band.show_stretches(*found), self._edits.say
        )
        topics = (Topic.EVENT, Topic.HINT, Topic.STATE, Topic.LIBRARY)
        Watcher(self, assistant, topics, self._timeline.refresh, delay_ms=400)
        Watcher(self, assistant, (), self._timeline.start_afresh)
        Watcher(self, assistant, (Topic.STATE,), self._show_health, poll_ms=1000)
        Watcher(self, assistant, (Topic.BEHAVIOUR, Topic.LIBRARY), self._band_loader.request, poll_ms=60_000)

    def _show_health(self) -> None:
        assistant = self._assistant
        health, latest = assistant.health, assistant.latest_event
        facts = [
            "Exactly what is stored.",
            "Capture is listening." if health.listening else "Capture is not listening.",
        ]
        if latest:
            facts.append(f"The last event was {duration(time.time() - latest.time)} ago.")
        if health.dropped_events:
            facts.append(f"{counted(health.dropped_events, 'event')} could not be recorded.")
        self.subtitle.setText(" ".join(facts))
        # A problem that stops recording is above every view already.
        self._warning.say("" if assistant.problem else health.problem)

    def _read_band(self) -> Callable[[], tuple[list[BehaviourStretch], float]]:
        store, model = self._assistant.store, self._assistant.home.behaviour_model
        end = self._shown_end()
        return lambda: (behaviour_band(store, model, end - BAND_SECONDS, end), end)

    def _shown_end(self) -> float:
        if self._timeline.before is None or not self._timeline.entries:
            return time.time()
        return entry_time(self._timeline.entries[0])

    def _selected(self) -> list[StoredEvent]:
        return [entry for entry in self._timeline.selected() if isinstance(entry, StoredEvent)]

    def _arrange(self) -> None:
        before, selected = self._timeline.before, self._selected()
        self.show_filled(bool(self._timeline.entries) or before is not None)
        self._now.setVisible(before is not None)
        for command in (self._make, self._delete):
            command.setEnabled(bool(selected))
        if selected:
            self._note.setText(f"{counted(len(selected), 'event')} selected")
        else:
            self._note.setText(f"{day(before - 1)} and earlier" if before else "Shift-click to select a stretch.")
            if before:
                self._band_loader.request()

    def _go_to(self, before: float | None) -> None:
        self._timeline.go_to(before)
        self._band_loader.request()

    def _ask_for_day(self) -> None:
        field = QDateEdit(QDate.currentDate().addDays(-1))
        field.setAccessibleName("Day")
        field.setDisplayFormat("d MMM yyyy")
        field.setCalendarPopup(True)
        dialog = Dialog(self, "Go to a day", "", "Go", field)
        dialog.ask(lambda: self._go_to(field.date().addDays(1).startOfDay().toSecsSinceEpoch()))

    def _make_example(self) -> None:
        edit, text = example_of(self._selected()), f"Name a new task or a known one. {SHOW_SCRAMBLED_ONCE}"
        ask_text(self, "Which task is this?", text, "Make an example", lambda name: self._change(edit(name)))

    def _delete_selected(self) -> None:
        period, selected = Period.covering(self._timeline.selected()), len(self._selected())

        def ask(count: int) -> None:
            # Deletion goes by time, and an imported log may give many events the same one.
            more = "Events of the same moment as those that you selected go with them. " if count > selected else ""
            title = f"Delete {counted(count, 'event')}?"
            confirm(self, title, more + LOSES_EXAMPLES, "Delete", partial(self._change, period.deletion()))

        run_in_background(self, partial(period.count_events, self._assistant.store), ask)

    def _delete_by_time(self) -> None:
        ask = partial(ask_what_to_delete, self, lambda period: self._change(period.deletion()))
        run_in_background(self, partial(recorded_apps, self._assistant), ask)

    def _change(self, edit: Edit) -> None:
        self._edits.run(edit, self._timeline.start_afresh)

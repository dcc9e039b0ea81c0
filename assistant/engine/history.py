"""What was recorded, as the Activity view shows it, and the edits that it offers."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from assistant.engine.assistant import Assistant
from assistant.engine.tasks import Edit, task_name
from assistant.errors import UserError
from assistant.words import duration, moment, stored_name
from db.deletion.events import delete_events
from db.queries.activity import Entry, EventPage, StoredEvent, StoredGap, entry_time, list_apps, read_events, timeline
from db.queries.goals import add_example
from db.queries.hints import StoredHint
from db.store import Store

PAGE_SIZE = 100
_GAP_REASONS = {
    "idle": "idle",
    "sleep": "the computer slept",
    "lock": "the screen was locked",
    "listener": "capture had stopped",
    "pause": "paused",
    "storage": "the store could not be written",
}


class Period(NamedTuple):
    """The events with `start <= time < end`, of one application or of all."""

    start: float
    end: float
    app: str | None = None

    @classmethod
    def covering(cls, entries: Sequence[Entry]) -> "Period":
        times = [entry_time(entry) for entry in entries if not isinstance(entry, StoredGap)]
        return cls(min(times), math.nextafter(max(times), math.inf))

    def count_events(self, store: Store) -> int:
        return sum(self.app in (None, event.app) for event in read_events(store, self.start, self.end))

    def deletion(self) -> Edit:
        return Edit(lambda store: delete_events(store, *self), deletes=True)


def read_page(assistant: Assistant, before: tuple[float, int, int] | float | None) -> EventPage:
    """The newest entries before a time or an earlier page's `older`, with those that were still waiting."""
    assistant.flush()
    return timeline(assistant.store, before, PAGE_SIZE)


def recorded_apps(assistant: Assistant) -> list[str]:
    assistant.flush()
    return list_apps(assistant.store)


def example_of(events: Sequence[StoredEvent]) -> Callable[[str], Edit]:
    """Refuses a stretch that cannot be an example before a name is asked for; then takes the task's name."""
    if len({event.recording for event in events}) > 1:
        raise UserError("That stretch spans a restart of Foretask or a change of person. Select a shorter one.")
    numbers = [event.sequence for event in events]
    stretch = events[0].recording, min(numbers), max(numbers)
    return lambda typed: Edit(lambda store: add_example(store, task_name(store, typed), *stretch))


def describe(entry: Entry) -> tuple[str, ...]:
    """When, in which application, what was stored, the task of which it is an example, and the person."""
    if isinstance(entry, StoredGap):
        text = f"— Nothing for {duration(entry.end - entry.start)}: {_GAP_REASONS.get(entry.reason, entry.reason)}"
        return moment(entry.end, with_seconds=True), "", text, "", entry.person
    if isinstance(entry, StoredHint):
        said = f"{stored_name(entry.step_label, with_app=False)}, for “{entry.goal}”"
        text = f"— Hint, {entry.outcome or 'unanswered'}: {said} ({entry.confidence:.0%}, {entry.reason})"
        return moment(entry.time, with_seconds=True), "", text, "", entry.person
    what = stored_name(entry.label, with_app=False)
    numbers = ", ".join(f"{name} {value:.4g}" for name, value in entry.numbers.items())
    what = {"unknown": "A click on a control without a name", "page": "Page measurements"}.get(entry.kind, what)
    text = f"{what}  ({numbers})" if numbers else what
    return moment(entry.time, with_seconds=True), entry.app, text, entry.goal or "", entry.person

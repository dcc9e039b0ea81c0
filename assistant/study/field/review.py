"""What would be sent, arranged for its owner to read."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from db.queries.field import AskedPrompt, RecordingPart

_BREAK_SECONDS = 300
_LONGEST_SECONDS = 3600


class ReviewedEvent(NamedTuple):
    time: float
    app: str
    label: str
    numbers: str
    """About the page or the scroll, as JSON; empty if there are none."""
    recording: UUID
    sequence: int


class UnsentData(NamedTuple):
    parts: Sequence[RecordingPart]
    """Exactly what the rest describes, to be handed to `Participation.send`."""
    stretches: list[list[ReviewedEvent]]
    """The events in the order of time, cut at breaks and after an hour."""
    apps: Counter[str]
    prompts: list[AskedPrompt]

    def count_answers_about(self, events: Sequence[ReviewedEvent]) -> int:
        places = {(event.recording, event.sequence) for event in events}
        return sum(
            any((part.recording, at) in places for at in range(prompt.first, prompt.last + 1))
            for part in self.parts
            for prompt in part.prompts
        )


def review_of(parts: Sequence[RecordingPart]) -> UnsentData:
    events = sorted(
        ReviewedEvent(time, (row := part.actions[action]).app, row.name or row.token, numbers or "", part.recording, at)
        for part in parts
        for at, action, _, time, _, numbers in part.events
    )
    stretches: list[list[ReviewedEvent]] = []
    for event in events:
        last = stretches[-1] if stretches else None
        if last and event.time - last[-1].time < _BREAK_SECONDS and event.time - last[0].time < _LONGEST_SECONDS:
            last.append(event)
        else:
            stretches.append([event])
    prompts = [prompt for part in parts for prompt in part.prompts]
    return UnsentData(parts, stretches, Counter(event.app for event in events), prompts)

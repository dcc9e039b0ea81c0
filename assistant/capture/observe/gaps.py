"""Notices the stretches in which a person was away. It needs no timer, since a gap is reported when it ends."""

from assistant.capture.events import Gap, GapReason
from assistant.capture.signals import Away

IDLE_SECONDS = 300


class Absence:
    def __init__(self, now: float) -> None:
        self._last_input = now
        self._reasons: set[GapReason] = set()
        self._began = (GapReason.IDLE, now)

    @property
    def is_locked(self) -> bool:
        return GapReason.LOCK in self._reasons

    def note_input(self, time: float) -> Gap | None:
        if self._reasons == {GapReason.SLEEP} and time - self._began[1] > IDLE_SECONDS:
            return self.note(Away(time, GapReason.SLEEP, began=False))  # The notice of waking was missed.
        last, self._last_input = self._last_input, time
        return Gap(GapReason.IDLE, last, time) if time - last >= IDLE_SECONDS and not self._reasons else None

    def note(self, away: Away) -> Gap | None:
        """Sleep within a lock, or the reverse, is one gap, under the reason that came first."""
        if away.began:
            idle = None
            if not self._reasons:
                idle = self.note_input(away.time)
                self._began = (away.reason, away.time)
            self._reasons.add(away.reason)
            return idle
        if away.reason not in self._reasons:
            return None
        self._reasons.remove(away.reason)
        if self._reasons:
            return None
        self._last_input = away.time
        reason, start = self._began
        return Gap(reason, min(start, away.time), away.time)

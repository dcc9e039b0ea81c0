"""Switches recording and hints off and on: for a pause, a snooze, or while a study or an erasure is under way."""

from collections.abc import Callable
from datetime import UTC, datetime

from assistant.capture.events import Capture, Gap, GapReason, Policy
from assistant.engine.settings_file import SettingsFile


class Switch:
    """`changed` must call `apply`, which tells capture what it may listen to."""

    def __init__(
        self, capture: Capture, file: SettingsFile, wall_clock: Callable[[], float], changed: Callable[[], None]
    ) -> None:
        self._capture, self._file, self._wall_clock, self._changed = capture, file, wall_clock, changed
        self.policy = Policy()
        self._suspensions = 0
        """Counted, because a study and an erasure may overlap, and neither may end the other's."""
        self._paused_since: float | None = None

    @property
    def is_open(self) -> bool:
        return bool(self.policy.apps)

    @property
    def is_held(self) -> bool:
        """Whether a field study must not record either."""
        return self._file.settings.paused or self._suspensions > 0 or bool(self._file.problem)

    def pause(self, minutes: float | None = None) -> None:
        self._file.update(paused=True, paused_until=self._in_minutes(minutes) if minutes else None)

    def resume(self) -> None:
        self._file.update(paused=False, paused_until=None)

    def snooze(self, minutes: float = 60) -> None:
        self._file.update(snoozed_until=self._in_minutes(minutes))

    def end_snooze(self) -> None:
        self._file.update(snoozed_until=None)

    def suspend(self) -> None:
        """Neither record nor hint, and leave the settings as they are."""
        self._suspensions += 1
        self._changed()

    def unsuspend(self) -> None:
        self._suspensions = max(self._suspensions - 1, 0)
        self._changed()

    def tick(self) -> None:
        settings, now = self._file.settings, self._wall_clock()
        if settings.paused and settings.paused_until and settings.paused_until.timestamp() <= now:
            self.resume()
        if settings.snoozed_until and settings.snoozed_until.timestamp() <= now:
            self.end_snooze()

    def apply(self, is_teaching: bool, takes_pictures: bool = False) -> Gap | None:
        """Gives the pause that this ends, if any."""
        settings = self._file.settings
        allowed = settings.consented and not self._file.problem
        paused = settings.paused or self._suspensions > 0
        policy = Policy()
        if allowed and not paused:
            policy = Policy(
                settings.apps, settings.sites, settings.read_pages, settings.site_map, is_teaching, takes_pictures
            )
        if policy != self.policy:
            self.policy = policy
            self._capture.set_policy(policy)
        since, now = self._paused_since, self._wall_clock()
        self._paused_since = (since or now) if allowed and paused else None
        return Gap(GapReason.PAUSE, since, now) if since and allowed and not paused else None

    def _in_minutes(self, minutes: float) -> datetime:
        return datetime.fromtimestamp(round(self._wall_clock() + 60 * minutes), UTC)

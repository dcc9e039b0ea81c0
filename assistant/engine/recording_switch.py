"""Tells capture what it may listen to, and remembers for how long that was nothing because of a pause."""

from collections.abc import Callable

from assistant.capture.events import Capture, Gap, GapReason, Policy
from assistant.settings import Settings


class RecordingSwitch:
    def __init__(self, capture: Capture, wall_clock: Callable[[], float]) -> None:
        self._capture, self._wall_clock = capture, wall_clock
        self.policy = Policy()
        self.suspensions = 0
        """Counted, because a study and an erasure may overlap, and neither may end the other's."""
        self._paused_since: float | None = None

    @property
    def is_open(self) -> bool:
        return bool(self.policy.apps)

    def apply(self, settings: Settings, is_valid: bool) -> Gap | None:
        """Gives the pause that this ends, if any."""
        allowed = settings.consented and is_valid
        paused = settings.paused or self.suspensions > 0
        policy = Policy()
        if allowed and not paused:
            policy = Policy(settings.apps, settings.sites, settings.read_pages, settings.site_map)
        if policy != self.policy:
            self.policy = policy
            self._capture.set_policy(policy)
        since, now = self._paused_since, self._wall_clock()
        self._paused_since = (since or now) if allowed and paused else None
        return Gap(GapReason.PAUSE, since, now) if since and allowed and not paused else None

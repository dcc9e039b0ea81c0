"""Leads through one task that the person picked by name, so nothing has to be predicted."""

from collections import deque
from collections.abc import Sequence

from assistant.capture.events import Event
from assistant.engine.hints.coach import RECENT_ACTIONS
from assistant.engine.hints.hint import Hint, Reason, compose_hint
from assistant.engine.hints.library import Library
from assistant.engine.recorder import NOT_ACTIONS
from trainer.runtime.episodes import Profile


class Walkthrough:
    def __init__(self, library: Library, goal: str, profile: Profile, already_done: Sequence[str] = ()) -> None:
        self.goal = goal
        self.was_offered = bool(already_done)
        """Whether it carries on from a hint, which the person may still turn down."""
        self._library, self._profile = library, profile
        self._recent = deque(already_done, maxlen=RECENT_ACTIONS)
        self.hint = self._next_hint()
        """None once the task is finished."""

    def use(self, library: Library, profile: Profile) -> None:
        """Go on from the same place with other models, wordings or another profile."""
        self._library, self._profile = library, profile
        if self.hint:
            self.hint = self._next_hint()

    def observe(self, event: Event) -> None:
        if event.kind not in NOT_ACTIONS:
            self._advance(self._library.token(event.action))

    def skip_step(self) -> None:
        if self.hint:
            self._advance(self.hint.steps[0].token)

    def _advance(self, token: str) -> None:
        if self.hint:
            self._recent.append(token)
            self.hint = self._next_hint()

    def _next_hint(self) -> Hint | None:
        advice = self._library.advice(self.goal, self._profile, list(self._recent))
        if advice.finished or not advice.steps:
            return None
        return compose_hint(self._library, self.goal, 1.0, Reason.ASKED, advice)

"""Decides, action by action, whether a hint is both sure enough and welcome."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from assistant.capture.events import Event, EventKind
from assistant.engine.hints.feedback import Feedback
from assistant.engine.hints.hint import Hint, HintLog, HintOutcome, Reason, compose_hint
from assistant.engine.hints.library import Library
from assistant.engine.recorder import NOT_ACTIONS
from assistant.settings import HintPolicy
from trainer.runtime.episodes import Profile
from trainer.runtime.stream.route import Advice

RECENT_ACTIONS = 60
HINT_SECONDS = 45.0
"""With no action for this long, the person is busy with something else and the hint goes."""
_ACTIONS_TO_LEAVE = 8
_STEPS_THAT_TELL = 3
_HOUR = 3600.0


@dataclass(slots=True)
class _Attempt:
    """One go at a task, from its first recognition until it is finished or left."""

    goal: str
    advice: Advice
    tokens: set[str] = field(default_factory=set)
    help_reason: Reason | None = None
    offered: bool = False
    heeded: bool = False
    stumbled: bool = False
    unsure_actions: int = 0
    history: tuple[str, ...] = ()
    """The recent actions, as of its latest step."""
    interrupted: tuple[str, ...] = ()
    """The same of the attempt that this one cut short, which may be taken up again."""

    @property
    def is_at_last_step(self) -> bool:
        return self.advice.remaining == 1 and self.advice.on_path and not self.unsure_actions


class Coach:
    """Call `observe` for each event and `tick` about twice a second; then `hint` is what to show."""

    def __init__(
        self,
        library: Library,
        profile: Profile,
        threshold: float,
        manners: HintPolicy,
        clock: Callable[[], float] = time.monotonic,
        feedback: Feedback | None = None,
        log: HintLog | None = None,
    ) -> None:
        self.threshold, self.manners, self.feedback = threshold, manners, feedback or Feedback()
        self.hint: Hint | None = None
        self.beliefs: Mapping[str, float] = {}
        self.recent: deque[str] = deque(maxlen=RECENT_ACTIONS)
        self.latest_token = ""
        self.silenced = False
        """Follow the belief, but show nothing."""
        self.reading_closely = self.wandering = self.away = False
        self._clock, self._log = clock, log
        self._attempt: _Attempt | None = None
        self._confidence = 0.0
        self._last_activity = self._quiet_until = clock()
        self._offers: deque[float] = deque()
        self.use(library, profile)

    def use(self, library: Library, profile: Profile) -> None:
        """Go on with other models or another profile; the task under way, the cap and the cool-down carry over."""
        attempt, recent = self._attempt, list(self.recent)
        self.library, self.profile = library, profile
        self._predictor = library.predictor(profile)
        if not (attempt and self._predictor and attempt.goal in library.goals):
            self.restart()
            return
        self._predictor.reset()
        self.beliefs = [self._predictor.update(token) for token in recent][-1].beliefs
        self._confidence = self.feedback.discounted(attempt.goal, recent[-1], self.beliefs.get(attempt.goal, 0.0))
        attempt.advice = library.advice(attempt.goal, profile, recent)
        self._show(attempt)

    def restart(self) -> None:
        """Forget what was being done, as after a gap."""
        self._close(HintOutcome.IGNORED)
        self._attempt, self.beliefs = None, {}
        self.recent.clear()
        if self._predictor:
            self._predictor.reset()

    def observe(self, event: Event) -> None:
        if event.kind not in NOT_ACTIONS:
            self._advance(self.library.token(event.action), HintOutcome.FOLLOWED)
        elif event.kind is EventKind.UNKNOWN and self._attempt and self._attempt.is_at_last_step:
            # A last step often closes its window before capture can name it; its hint must not outstay the task.
            self._advance(self._attempt.advice.steps[0].action, HintOutcome.PRESUMED)

    def skip_step(self) -> None:
        """Carry on as if the hinted step were done, for a control that is missing."""
        if self.hint:
            self._advance(self.hint.steps[0].token, HintOutcome.SKIPPED)

    def dismiss(self, outcome: HintOutcome) -> None:
        """The person sent the hint away."""
        if self.hint and self._predictor:
            self._predictor.drop(self.hint.goal)
            self._close(outcome)
            self._attempt = None

    def cool_down(self) -> None:
        self._quiet_until = self._clock() + self.manners.cool_down_seconds

    def end_cool_down(self) -> None:
        self._quiet_until = self._clock()

    def tick(self) -> None:
        attempt = self._attempt
        if attempt is None:
            return
        waited = self._clock() - self._last_activity
        if waited > HINT_SECONDS + self.manners.hesitation_seconds:
            self._leave()
            return
        hesitant = waited >= self.manners.hesitation_seconds * (0.5 if self.wandering else 1)
        if hesitant and self._confidence > self.threshold and not (self.reading_closely or self.away):
            self._stumble(attempt, Reason.HESITATION)
        self._show(attempt)

    def _advance(self, token: str, outcome_if_hinted: HintOutcome) -> None:
        if self._predictor is None:
            return
        self._last_activity = self._clock()
        self.latest_token = token
        self.recent.append(token)
        prediction = self._predictor.update(token)
        self.beliefs = prediction.beliefs
        if self.hint and self._attempt and any(step.token == token for step in self.hint.steps):
            self._attempt.heeded = True
            self._close(outcome_if_hinted)
        if self._attempt and self._follow(self._attempt, token):
            return
        goal = "" if prediction.goal in self.library.withdrawn else prediction.goal
        confidence = self.feedback.discounted(goal, token, prediction.confidence) if goal else 0.0
        if goal and confidence > self.threshold and not (self._attempt and self._attempt.goal == goal):
            begun = self._begin(goal)
            # The belief knows no roles, and is sure too soon of a task that begins as all work does.
            if begun.advice.done >= _STEPS_THAT_TELL or not self.library.is_getting_about(token):
                self._leave()
                self._attempt = begun
                if self._finish_if_done(begun):
                    return
        if attempt := self._attempt:
            self._confidence = confidence if attempt.goal == goal else 0.0
            self._weigh(attempt)

    def _begin(self, goal: str) -> _Attempt:
        advice = self.library.advice(goal, self.profile, list(self.recent))
        known = self.feedback[goal].fluent_runs >= self.manners.fluent_after
        # The steps before recognition belong to the attempt too: a rejection may have been holding it back.
        tokens = set(list(self.recent)[-max(advice.done, 1) :])
        reason, interrupted = None if known else Reason.LEARNING, self._attempt.history if self._attempt else ()
        return _Attempt(goal, advice, tokens, reason, history=tuple(self.recent), interrupted=interrupted)

    def _follow(self, attempt: _Attempt, token: str) -> bool:
        attempt.advice = self.library.advice(attempt.goal, self.profile, list(self.recent))
        if attempt.advice.on_path:
            attempt.tokens.add(token)
            attempt.history = tuple(self.recent)
        else:
            self._stumble(attempt, Reason.ASTRAY)
        return self._finish_if_done(attempt)

    def _finish_if_done(self, attempt: _Attempt) -> bool:
        if attempt.advice.finished and self._predictor:
            self._close(HintOutcome.IGNORED)
            self._attempt = None
            self._predictor.drop(attempt.goal)
            self.recent.clear()
            self.recent.extend(attempt.interrupted)
            self.feedback.forgive(attempt.goal, attempt.tokens)
            if not attempt.stumbled:
                self.feedback.add_fluent_run(attempt.goal)
        return attempt.advice.finished

    def _weigh(self, attempt: _Attempt) -> None:
        # Against flicker: once a hint has gone, it takes more than scraping over the threshold to bring it back.
        margin = (1 - self.threshold) / 3 if attempt.offered and attempt.unsure_actions else 0.0
        attempt.unsure_actions = 0 if self._confidence > self.threshold + margin else attempt.unsure_actions + 1
        self._show(attempt)
        if attempt.unsure_actions >= _ACTIONS_TO_LEAVE:
            self._leave()

    @staticmethod
    def _stumble(attempt: _Attempt, reason: Reason) -> None:
        attempt.stumbled = True
        attempt.help_reason = attempt.help_reason or reason
        if reason is Reason.HESITATION:
            attempt.unsure_actions = 0

    def _show(self, attempt: _Attempt) -> None:
        sure = self._confidence > self.threshold and not attempt.unsure_actions
        if not (sure and attempt.help_reason and attempt.advice.steps and self._is_welcome(attempt)):
            self._close(HintOutcome.IGNORED)
            return
        hint = compose_hint(self.library, attempt.goal, self._confidence, attempt.help_reason, attempt.advice)
        if not (self.hint and self.hint.steps[0] == hint.steps[0]):
            self._close(HintOutcome.IGNORED)
            if self._log:
                self._log.opened(hint)
        if not attempt.offered:
            attempt.offered = True
            self._offers.append(self._clock())
        self.hint = hint

    def _is_welcome(self, attempt: _Attempt) -> bool:
        if self.silenced or self.manners.on_demand or self.feedback[attempt.goal].muted:
            return False
        if attempt.offered:
            return True
        now = self._clock()
        while self._offers and self._offers[0] <= now - _HOUR:
            self._offers.popleft()
        return now >= self._quiet_until and len(self._offers) < self.manners.hourly_cap and not self.reading_closely

    def _leave(self) -> None:
        self._close(HintOutcome.IGNORED)
        if self._attempt and self._attempt.offered and not self._attempt.heeded:
            self.cool_down()
        self._attempt = None

    def _close(self, outcome: HintOutcome) -> None:
        if self.hint and self._log:
            self._log.closed(outcome)
        self.hint = None

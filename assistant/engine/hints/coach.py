"""Decides, action by action, whether a hint is both sure enough and welcome."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from assistant.capture.events import Event, EventKind
from assistant.engine.hints.feedback import Feedback
from assistant.engine.hints.follower import Follower
from assistant.engine.hints.hint import Hint, HintLog, HintOutcome, Reason
from assistant.engine.hints.library import Library
from assistant.engine.hints.progress import Verdict
from assistant.engine.hints.step import Deed, Step, is_moving_about
from assistant.settings import HintPolicy
from trainer.runtime.episodes import Profile

_RECENT_ACTIONS = 60
HINT_SECONDS = 45.0
"""With no action for this long, the person is busy with something else and the hint goes."""
_ACTIONS_TO_LEAVE = 8
_STEPS_THAT_CONFIRM = 2
_HOUR = 3600.0


@dataclass(slots=True)
class _Attempt:
    """One go at a task, from its first recognition until it is finished or left."""

    goal: str
    follower: Follower
    tokens: set[str] = field(default_factory=set)
    help_reason: Reason | None = None
    offered: bool = False
    steps_followed: int = 0
    hinted_after: set[str] = field(default_factory=set)
    """The tokens of the actions after which its hints showed."""
    stumbled: bool = False
    has_slipped: bool = False
    """Whether the latest action was a stray."""
    furthest: int = 0
    """How many of the way's steps the belief has heard of."""
    unsure_actions: int = 0
    history: tuple[Deed, ...] = ()
    """The recent actions, as of its latest step."""
    interrupted: tuple[Deed, ...] = ()
    """The same of the attempt that this one cut short, which may be taken up again."""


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
        self.latest_token = ""
        self.silenced = False
        """Follow the belief, but show nothing."""
        self.reading_closely = self.wandering = self.away = False
        self.clock, self._log = clock, log
        self._attempt: _Attempt | None = None
        self._recent: deque[Deed] = deque(maxlen=_RECENT_ACTIONS)
        self._logged_step: Step | None = None
        self._is_last_unnamed = False
        self._confidence = 0.0
        self._last_activity = self._quiet_until = clock()
        self._offers: deque[float] = deque()
        self.use(library, profile)

    @property
    def follower(self) -> Follower | None:
        """That of the hint which is showing."""
        return self._attempt.follower if self._attempt and self.hint else None

    def use(self, library: Library, profile: Profile) -> None:
        """Go on with other models or another profile; the task under way, the cap and the cool-down carry over."""
        attempt, recent = self._attempt, list(self._recent)
        self.library, self.profile = library, profile
        self._predictor = library.predictor(profile)
        if not (attempt and self._predictor and attempt.goal in library.goals):
            self.restart()
            return
        self._predictor.reset()
        self._recent.clear()
        for deed in recent:
            self._believe(deed)
        self._confidence = self._confidence_in(attempt.goal)
        attempt.follower = Follower(library.ways(attempt.goal, profile), self.clock, attempt.follower.deeds)
        attempt.furthest = attempt.follower.position
        self._show(attempt)

    def restart(self) -> None:
        """Forget what was being done, as after a gap."""
        self._close(HintOutcome.IGNORED)
        self._attempt, self.beliefs = None, {}
        self._recent.clear()
        if self._predictor:
            self._predictor.reset()

    def observe(self, event: Event) -> None:
        if self._predictor is None or event.kind is EventKind.PAGE:
            return
        self._last_activity = self.clock()
        attempt, deed, is_named = self._attempt, self.library.deed(event), event.kind is not EventKind.UNKNOWN
        verdict = attempt.follower.hear(deed) if attempt else Verdict.STRAY
        if is_moving_about(event.action):
            return
        follows_unnamed, self._is_last_unnamed = self._is_last_unnamed, not is_named
        if not (is_named or verdict is Verdict.STEP):
            return
        if attempt and verdict in (Verdict.STRAY, Verdict.WRONG_CHOICE):
            self._stumble(attempt, Reason.ASTRAY)
        if attempt and self.hint:
            if verdict is Verdict.STEP:
                attempt.steps_followed += 1
                if attempt.follower.position > self.hint.cue.done:
                    self._close(HintOutcome.FOLLOWED if is_named else HintOutcome.PRESUMED)
                self._believe_steps(attempt)
            elif self._is_evidence(attempt, deed, verdict):
                self._believe(deed)
            attempt.has_slipped = verdict is Verdict.STRAY or (attempt.has_slipped and verdict is not Verdict.STEP)
        elif is_named:
            for first in self.library.evidence(deed)[:1] if follows_unnamed else ():
                for token in self.library.unnamed_between(self.latest_token, first):
                    self._believe(Deed(None, (token,)))
            self._believe(deed)
        was_showing = self.hint is not None
        self._decide(verdict)
        if attempt and was_showing and not (self.hint and self.hint.goal == attempt.goal) and verdict is Verdict.STRAY:
            self._learn_from_leaving(attempt)

    def skip_step(self) -> None:
        """Carry on as if the hinted step were done."""
        if self._attempt and self.hint:
            self._last_activity = self.clock()
            self._attempt.follower.skip()
            self._close(HintOutcome.SKIPPED)
            self._believe_steps(self._attempt)
            self._decide(Verdict.STEP)

    def follow_screen(self) -> None:
        """Call when the follower has seen something."""
        if (attempt := self._attempt) and attempt.follower.position > attempt.furthest:
            self._close(HintOutcome.SATISFIED)
            self._believe_steps(attempt)
            self._decide(Verdict.STEP)
        elif attempt:
            self._show(attempt)

    def dismiss(self, outcome: HintOutcome) -> None:
        """The person sent the hint away."""
        if self.hint and self._predictor:
            self._predictor.drop(self.hint.goal)
            self._close(outcome)
            self._attempt = None

    def cool_down(self) -> None:
        self._quiet_until = self.clock() + self.manners.cool_down_seconds

    def end_cool_down(self) -> None:
        self._quiet_until = self.clock()

    def tick(self) -> None:
        attempt = self._attempt
        if attempt is None:
            return
        waited = self.clock() - self._last_activity
        if waited > HINT_SECONDS + self.manners.hesitation_seconds:
            self._leave()
            return
        hesitant = waited >= self.manners.hesitation_seconds * (0.5 if self.wandering else 1)
        if hesitant and self._confidence > self.threshold and not (self.reading_closely or self.away):
            self._stumble(attempt, Reason.HESITATION)
        self._show(attempt)

    def _is_evidence(self, attempt: _Attempt, deed: Deed, verdict: Verdict) -> bool:
        """While a hint shows, a wrong choice or one stray is a slip to mend, unless some task holds it."""
        if verdict is Verdict.NEUTRAL:
            return False
        if any(map(deed.does, attempt.follower.steps)):
            return attempt.has_slipped
        return self.library.is_taught(deed) or (verdict is Verdict.STRAY and attempt.has_slipped)

    def _believe_steps(self, attempt: _Attempt) -> None:
        """Tell the belief of each step once, as it was taught: whether it was done, done another way or satisfied."""
        for step in attempt.follower.steps[attempt.furthest : attempt.follower.position]:
            for token in step.lead_in:
                if token != self.latest_token and self.library.is_taught(deed := Deed(None, (token,))):
                    self._believe(deed)
            self._believe(Deed.of_step(step))
        attempt.furthest = max(attempt.furthest, attempt.follower.position)

    def _believe(self, deed: Deed) -> None:
        if self._predictor:
            self._recent.append(deed)
            for token in self.library.evidence(deed):
                for move in self.library.passed_over(self.latest_token, token):
                    self._predictor.update(move)
                self.latest_token, self.beliefs = token, self._predictor.update(token).beliefs

    def _confidence_in(self, goal: str) -> float:
        return self.feedback.discounted(goal, self.latest_token, self.beliefs.get(goal, 0.0))

    def _decide(self, verdict: Verdict) -> None:
        if attempt := self._attempt:
            attempt.furthest = max(attempt.furthest, attempt.follower.position)
            if verdict is Verdict.STEP:
                attempt.tokens.add(self.latest_token)
                attempt.history = tuple(self._recent)
            if self._finish_if_done(attempt):
                return
        goal = max(self.beliefs, key=self.beliefs.__getitem__, default="")
        is_new = goal not in self.library.withdrawn and not (attempt and attempt.goal == goal)
        if goal and is_new and self._confidence_in(goal) > self.threshold:
            begun = self._begin(goal)
            # A hint says that the latest steps match its task, so none begins, or comes back, on a stray.
            if begun.follower.latest is not Verdict.STRAY:
                self._leave()
                self._attempt = attempt = begun
                verdict = begun.follower.latest
                if self._finish_if_done(begun):
                    return
        if attempt:
            is_leading = attempt.goal == goal and not (attempt.unsure_actions and verdict is Verdict.STRAY)
            self._confidence = self._confidence_in(attempt.goal) if is_leading else 0.0
            self._weigh(attempt)

    def _learn_from_leaving(self, attempt: _Attempt) -> None:
        """Going another way at once is as good as "Not this": this person's other work begins as the task does."""
        if attempt.steps_followed < _STEPS_THAT_CONFIRM:
            for token in attempt.hinted_after:
                self.feedback.reject(attempt.goal, token)
            attempt.hinted_after.clear()

    def _begin(self, goal: str) -> _Attempt:
        recent = tuple(self._recent)
        follower = Follower.joining(self.library.ways(goal, self.profile), self.clock, recent)
        known = self.feedback[goal].fluent_runs >= self.manners.fluent_after
        # The steps before recognition belong to the attempt too: a rejection may have been holding it back.
        tokens = {self.latest_token, *(token for deed in follower.deeds for token in self.library.evidence(deed))}
        reason, interrupted = None if known else Reason.LEARNING, self._attempt.history if self._attempt else ()
        return _Attempt(
            goal, follower, tokens, reason, furthest=follower.position, history=recent, interrupted=interrupted
        )

    def _finish_if_done(self, attempt: _Attempt) -> bool:
        if attempt.follower.is_finished and self._predictor:
            self._close(HintOutcome.IGNORED)
            self._attempt = None
            self._predictor.drop(attempt.goal)
            self.beliefs = {**self.beliefs, attempt.goal: 0.0}
            self._recent.clear()
            self._recent.extend(attempt.interrupted)
            self.feedback.forgive(attempt.goal, attempt.tokens)
            if not attempt.stumbled:
                self.feedback.add_fluent_run(attempt.goal)
        return attempt.follower.is_finished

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
        cue, due = attempt.follower.cue, attempt.follower.due
        if not (sure and attempt.help_reason and cue and due and self._is_welcome(attempt)):
            self._close(HintOutcome.IGNORED)
            return
        hint = Hint(attempt.goal, self._confidence, attempt.help_reason, cue, self.away)
        if not (self.hint and self._logged_step and self._logged_step.token == due.token):
            self._close(HintOutcome.IGNORED)
            self._logged_step = due
            attempt.hinted_after |= {self.latest_token} & attempt.tokens
            if self._log:
                self._log.opened(hint, due)
        if not attempt.offered:
            attempt.offered = True
            self._offers.append(self.clock())
        self.hint = hint

    def _is_welcome(self, attempt: _Attempt) -> bool:
        if self.silenced or self.manners.on_demand or self.feedback[attempt.goal].muted:
            return False
        if attempt.offered:
            return True
        now = self.clock()
        while self._offers and self._offers[0] <= now - _HOUR:
            self._offers.popleft()
        return now >= self._quiet_until and len(self._offers) < self.manners.hourly_cap and not self.reading_closely

    def _leave(self) -> None:
        self._close(HintOutcome.IGNORED)
        if self._attempt and self._attempt.offered and not self._attempt.steps_followed:
            self.cool_down()
        self._attempt = None

    def _close(self, outcome: HintOutcome) -> None:
        if self.hint and self._log:
            self._log.closed(outcome)
        self.hint = None

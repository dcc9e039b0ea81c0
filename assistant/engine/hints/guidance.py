"""Everything that a person can be shown or say about hints: the coach, walk-throughs, and undoing."""

from collections.abc import Callable
from typing import NamedTuple

from assistant.capture.events import Capture, Event, Gap, Location, Presence, Report
from assistant.engine.hints.coach import Coach
from assistant.engine.hints.follower import Follower, Survey
from assistant.engine.hints.hint import Hint, HintOutcome
from assistant.engine.hints.library import Library
from assistant.engine.hints.walkthrough import Walkthrough
from assistant.jobs import Post
from trainer.runtime.episodes import Profile


class Rejection(NamedTuple):
    goal: str
    after: str
    """The token of the action that raised the hint."""


class Guidance:
    """Calls `changed` after anything that may alter `hint`, `walkthrough` or the muted goals."""

    def __init__(self, coach: Coach, changed: Callable[[], None], capture: Capture, post: Post) -> None:
        self.coach = coach
        self._capture, self._post = capture, post
        self._looking: tuple[Follower, int] | None = None
        self.walkthrough: Walkthrough | None = None
        self.last_rejection: Rejection | None = None
        self._changed = changed
        self._silenced = False
        self._latest_app = ""
        self._announced: tuple[object, ...] = ()

    @property
    def hint(self) -> Hint | None:
        """What the overlay shows."""
        hint = self.coach.hint
        if hint and self.coach.away:
            # In another application, only a step that leads on to a further one still makes sense.
            upcoming = hint.steps[0].action
            return hint if upcoming and upcoming.app != self._latest_app else None
        return hint

    def use(self, library: Library, profile: Profile) -> None:
        self.coach.use(library, profile)
        if self.walkthrough and self.walkthrough.goal not in library.goals:
            self.end_walkthrough()
        elif self.walkthrough:
            self.walkthrough.use(library, profile)
        if self.last_rejection and self.last_rejection.goal not in library.goals:
            self.last_rejection = None
        self._announce()

    def silence(self, silenced: bool) -> None:
        self._silenced = silenced
        self.tick()

    def observe(self, report: Report) -> None:
        if isinstance(report, Presence):
            self._set_away(not report.inside)
        elif isinstance(report, Gap):
            self.coach.restart()
        elif isinstance(report, Event):
            self._latest_app = report.action.app
            self._set_away(False)
            self._leader.observe(report)
        self._announce()

    def tick(self) -> None:
        self.coach.silenced = self._silenced
        self.coach.tick()
        self._announce()

    def look(self) -> None:
        """Check the hint or the walk-through against the screen. Whatever shows one calls this again and again."""
        follower = self._leader.follower
        if follower and self._looking != (follower, follower.changes):
            self._survey(follower, follower.survey(), None)

    def skip_step(self) -> None:
        self._leader.skip_step()
        self._announce()

    def go_to_step(self, index: int) -> None:
        """Of the walk-through."""
        if self.walkthrough and 0 <= index < len(self.walkthrough.follower.steps):
            self.walkthrough.follower.go_to(index)
            self._announce()

    def reject(self, goal: str) -> None:
        """The person said "Not this": the same beginning will be less sure of this goal from now on."""
        self.last_rejection = Rejection(goal, self.coach.latest_token)
        self.coach.feedback.reject(*self.last_rejection)
        self.coach.cool_down()
        self.dismiss(HintOutcome.REJECTED)

    def undo_rejection(self) -> None:
        if self.last_rejection:
            self.coach.feedback.forgive(self.last_rejection.goal, [self.last_rejection.after])
            self.last_rejection = None
            self.coach.end_cool_down()
            self._announce()

    def mute(self, goal: str) -> None:
        self.coach.feedback.set_muted(goal, True)
        self.dismiss(HintOutcome.MUTED, goal)

    def unmute(self, goal: str) -> None:
        self.coach.feedback.set_muted(goal, False)
        self._announce()

    def unsilence_all(self) -> None:
        """Take back every mute and every "Not this"."""
        for goal in self.coach.feedback.silenced_goals:
            self.coach.feedback.unsilence(goal)
        self.undo_rejection()
        self._announce()

    def dismiss(self, outcome: HintOutcome, goal: str | None = None) -> None:
        """Send the hint away; given a goal, only a hint for that one."""
        if self.coach.hint and goal in (None, self.coach.hint.goal):
            self.coach.dismiss(outcome)
        self._announce()

    def walk_through(self, goal: str) -> None:
        """Begin this task, or carry on with it if it is the one being hinted."""
        coach = self.coach
        if goal not in coach.library.goals:
            return  # It has gone since a menu or list was filled.
        done = coach.follower.deeds if coach.follower and coach.hint and coach.hint.goal == goal else []
        self.walkthrough = Walkthrough(coach.library, goal, coach.profile, coach.clock, done)
        if done:
            coach.dismiss(HintOutcome.OPENED)
        coach.restart()
        self._announce()

    def end_walkthrough(self) -> None:
        self.walkthrough = None
        self._announce()

    @property
    def _leader(self) -> Walkthrough | Coach:
        """A walk-through that is finished, though its window stays open, must not keep the coach from hearing."""
        return self.walkthrough if self.walkthrough and self.walkthrough.hint else self.coach

    def _survey(self, follower: Follower, survey: Survey, location: Location | None) -> None:
        """Take the survey one question further. An answer that the person's action has overtaken is dropped."""
        try:
            step = next(survey) if location is None else survey.send(location)
        except StopIteration:
            step = None
        self._looking = asked = (follower, follower.changes) if step else None

        def answer(found: Location) -> None:
            if self._looking is asked and asked == (self._leader.follower, follower.changes):
                self._survey(follower, survey, found)
            elif self._looking is asked:
                self._looking = None

        if step and step.action:
            self._capture.locate(step.action, step.clues, lambda found: self._post(lambda: answer(found)))
        if self._leader is self.coach:
            self.coach.follow_screen()
        self._announce()

    def _set_away(self, is_away: bool) -> None:
        self.coach.away = is_away
        self.coach.follow_screen()
        if self.walkthrough:
            self.walkthrough.is_away = is_away

    def _announce(self) -> None:
        walk, feedback = self.walkthrough, self.coach.feedback
        showing = (
            self.hint,
            walk,
            walk and walk.hint,
            feedback.muted_goals,
            feedback.silenced_goals,
            self.last_rejection,
        )
        if showing != self._announced:
            self._announced = showing
            self._changed()

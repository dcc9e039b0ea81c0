"""Leads through one task that the person picked by name, so nothing has to be predicted."""

from collections.abc import Callable, Sequence

from assistant.capture.events import Event, EventKind
from assistant.engine.hints.follower import Follower
from assistant.engine.hints.hint import Cue, Hint, Reason
from assistant.engine.hints.library import Library
from assistant.engine.hints.step import Deed
from assistant.engine.procedures.starting import starting_place
from trainer.runtime.episodes import Profile


class Walkthrough:
    def __init__(
        self, library: Library, goal: str, profile: Profile, clock: Callable[[], float], done: Sequence[Deed] = ()
    ) -> None:
        self.goal = goal
        self.was_offered = bool(done)
        """Whether it carries on from a hint, which the person may still turn down."""
        self.is_away = False
        self._library, self._clock = library, clock
        self.follower = Follower(library.ways(goal, profile), clock, done)
        approved, first = library.approved.get(goal), self.follower.steps[:1]
        self.start = approved.procedure.start if approved else starting_place(step.action for step in first)
        """The address or application at which the task begins."""

    @property
    def hint(self) -> Hint | None:
        """None once the task is finished."""
        cue = self.follower.cue
        return Hint(self.goal, 1.0, Reason.ASKED, cue, self.is_away) if cue else None

    @property
    def unseen_hint(self) -> Hint | None:
        """The step as it reads while the screen cannot be followed."""
        steps, at = self.follower.steps, self.follower.position
        return Hint(self.goal, 1.0, Reason.ASKED, Cue((steps[at],), at, len(steps) - at)) if steps[at:] else None

    @property
    def position(self) -> int:
        """The index of the step that is shown; once the task is finished, the number of steps."""
        return cue.done if (cue := self.follower.cue) else len(self.follower.steps)

    @property
    def has_begun(self) -> bool:
        return any(deed.action for deed in self.follower.deeds)

    @property
    def ending(self) -> str:
        """What to say once the task is finished."""
        unmet = "; ".join(step.clause for step in self.follower.unmet)
        return f"Finished, but this was not done: {unmet}" if unmet else "Done"

    def use(self, library: Library, profile: Profile) -> None:
        """Go on from the same place with other models, wordings or another profile."""
        self._library = library
        if not self.follower.is_finished:
            self.follower = Follower(library.ways(self.goal, profile), self._clock, self.follower.deeds)

    def observe(self, event: Event) -> None:
        if event.kind is not EventKind.PAGE:
            self.follower.hear(self._library.deed(event))

    def skip_step(self) -> None:
        self.follower.skip()

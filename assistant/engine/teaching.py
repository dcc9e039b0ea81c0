"""Teaching: recording what a person does as an example of a task, or as a stretch of a named behaviour."""

from collections.abc import Callable, Sequence

from assistant.engine.session import Session
from assistant.engine.tasks import task_name
from assistant.engine.topics import Topic
from assistant.errors import UserError
from db.queries.goals import goal_name


class Teaching:
    """Lasts as long as its session. Hints are off while it is under way.

    `refusal` says why teaching cannot begin now, or "". `apps` gives the applications that are recorded.
    """

    def __init__(
        self,
        session: Session,
        refusal: Callable[[], str],
        apps: Callable[[], Sequence[str]],
        retrain: Callable[[], None],
    ) -> None:
        self._session, self._refusal, self._apps, self._retrain = session, refusal, apps, retrain
        self.name: str | None = None
        """The task being shown; None while nothing is taught."""
        self.is_exercise = False
        """Whether `name` is a behaviour and not a task."""
        self._has_new_examples = False

    @property
    def steps(self) -> int:
        return len(self._session.recorder.episode_actions)

    def start(self, name: str, is_exercise: bool = False) -> None:
        name = goal_name(" ".join(name.split()))
        if refusal := self._refusal():
            raise UserError(refusal)
        self._session.guidance.end_walkthrough()
        self._session.recorder.begin_episode()
        self.is_exercise = is_exercise
        self._set_name(name if is_exercise else task_name(self._session.store, name))

    def finish(self, repeat: bool = False) -> None:
        """Keep the example. With `repeat` the next one begins at once, and training waits for the last."""
        session = self._session
        if self.name is None:
            return
        if self.is_exercise:
            session.recorder.end_behaviour(self.name)
        elif self.steps:
            session.recorder.end_episode(self.name)
            session.writer.when_stored(lambda: session.post(lambda: session.notify(Topic.LIBRARY)))
            self._has_new_examples = True
        elif repeat or not self._has_new_examples:
            raise UserError(f"No step was recorded yet. Do the task in {' or '.join(self._apps())}, then finish.")
        if repeat:
            session.recorder.begin_episode()
            session.notify(Topic.STATE)
        else:
            self.discard()

    def discard(self) -> None:
        """End teaching without the example under way. Those that were finished before it are learned."""
        self._session.recorder.discard_episode()
        self._set_name(None)
        if self._has_new_examples:
            self._has_new_examples = False
            self._retrain()

    def _set_name(self, name: str | None) -> None:
        if name != self.name:
            self.name = name
            self._session.is_guiding = name is None
            self._session.coach.restart()
            self._session.guidance.tick()
        self._session.notify(Topic.STATE)

"""Keeps one's own model current: after teaching, and at a quiet moment once much history has been added."""

from collections.abc import Callable
from pathlib import Path

from assistant.engine.learning.training_job import TrainingJob, TrainingStatus
from assistant.errors import EXPECTED_ERRORS, explain
from assistant.home import Home
from assistant.processes import child_command
from db.queries.activity import count_events
from db.queries.goals import last_example_change, list_goals
from db.store import Store
from db.writer import Writer

_EVENTS_BETWEEN_TRAININGS = 1000
_LEAST_HISTORY = 200
"""With fewer events than this, a guide's cautious default background is as good as a learned one."""
_QUIET_SECONDS = 120


class Retraining:
    def __init__(
        self,
        home: Home,
        store: Store,
        post: Callable[[Callable[[], None]], None],
        clock: Callable[[], float],
        changed: Callable[[], None],
    ) -> None:
        self._home, self._store, self._post, self._clock, self._changed = home, store, post, clock, changed
        self.status = TrainingStatus()
        self._job: TrainingJob | None = None
        self._request: object | None = None
        # Short sittings add up.
        trained_at = max(_written_at(home.model), _written_at(home.background))
        self._new_events = count_events(store, trained_at, _EVENTS_BETWEEN_TRAININGS)
        self._last_event = clock()

    @property
    def is_due(self) -> bool:
        return self._new_events >= _EVENTS_BETWEEN_TRAININGS and self._clock() - self._last_event > _QUIET_SECONDS

    def is_behind(self) -> bool:
        """A deletion retires the model, a command may have added examples, and a training may never have finished."""
        if list_goals(self._store):
            return last_example_change(self._store) >= _written_at(self._home.model)
        return not self._home.background.exists() and self._wants_background()

    def count_event(self) -> None:
        self._new_events += 1
        self._last_event = self._clock()

    def start(self, writer: Writer) -> None:
        """Train once the writer has stored what it holds, which a deletion or a full disk may put off."""
        self._stop()
        self._new_events = 0
        self._request = request = object()
        writer.when_stored(lambda: self._post(lambda: self._launch(request)))
        self._set(TrainingStatus(running=True, text="Starting"))

    def cancel(self) -> None:
        if self.status.running:
            self._stop()
            self._set(TrainingStatus())

    def _launch(self, request: object) -> None:
        if request is not self._request:
            return
        try:
            if not list_goals(self._store):
                self._home.model.unlink(missing_ok=True)
                if not self._wants_background():
                    self._set(TrainingStatus())
                    return
            command = child_command("training", str(self._home.folder))
            self._job = TrainingJob(command, lambda job, status: self._post(lambda: self._hear(job, status)))
        except EXPECTED_ERRORS as error:
            self._set(TrainingStatus(problem=explain(error)))

    def _wants_background(self) -> bool:
        return bool(self._home.guide_files) and count_events(self._store, 0, _LEAST_HISTORY) == _LEAST_HISTORY

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self._request = None

    def _hear(self, job: TrainingJob, status: TrainingStatus) -> None:
        if job is self._job:
            self._job = job if status.running else None
            self._set(status)

    def _set(self, status: TrainingStatus) -> None:
        self.status = status
        self._changed()


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0.0

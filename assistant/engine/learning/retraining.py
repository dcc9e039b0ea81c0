"""Keeps one's own model current: after teaching, and at a quiet moment once much history has been added."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from assistant.errors import explain
from assistant.home import Home
from assistant.jobs import Job, Post, report_progress, start_thread
from db.deletion.model_files import is_outdated
from db.queries.activity import count_events
from db.queries.goals import last_example_change, list_goals
from db.store import Store
from db.writer import Writer

_EVENTS_BETWEEN_TRAININGS = 1000
_LEAST_HISTORY = 200
"""With fewer events than this, a guide's cautious default background is as good as a learned one."""
_QUIET_SECONDS = 120


class Retraining:
    """Calls `changed` when `running`, `fraction`, `text` or `problem` has changed."""

    def __init__(self, home: Home, store: Store, post: Post, clock: Callable[[], float], changed: Callable[[], None]):
        self._home, self._store, self._post, self._clock, self._changed = home, store, post, clock, changed
        self.fraction, self.text = 0.0, ""
        self.problem = ""
        """Why the last training failed."""
        self._job: Job[None] | None = None
        # Short sittings add up.
        trained_at = max(_written_at(home.model), _written_at(home.background))
        self._new_events = count_events(store, trained_at, _EVENTS_BETWEEN_TRAININGS)
        self._last_event = clock()

    @property
    def running(self) -> bool:
        return self._job is not None

    @property
    def is_due(self) -> bool:
        return self._new_events >= _EVENTS_BETWEEN_TRAININGS and self._clock() - self._last_event > _QUIET_SECONDS

    def is_behind(self) -> bool:
        """A deletion outdates the models, a command may have added examples, and a training may never have finished."""
        home = self._home
        if any(is_outdated(self._store, model) for model in (home.model, home.background, home.behaviour_model)):
            return True
        if list_goals(self._store):
            return last_example_change(self._store) >= _written_at(self._home.model)
        return not self._home.background.exists() and self._wants_background()

    def count_event(self) -> None:
        self._new_events += 1
        self._last_event = self._clock()

    def start(self, writer: Writer) -> None:
        """Train once the writer has stored what it holds, which a deletion or a full disk may put off."""

        def post(news: Callable[[], object]) -> None:
            self._post(lambda: job is self._job and news())

        def launch() -> None:
            try:
                home, has_goals = self._home, bool(list_goals(self._store))
                if not has_goals:
                    home.model.unlink(missing_ok=True)
                if not self._wants_background() and is_outdated(self._store, home.background):
                    home.background.unlink()
                if has_goals or self._wants_background() or is_outdated(self._store, home.behaviour_model):
                    start_thread(job.run, post, lambda _: self._end(), self._end)
                else:
                    self._end()
            except Exception as error:
                self._end(explain(error))

        if self._job:
            self._job.cancel()
        job = Job(partial(_train, self._store, self._home), lambda *progress: post(partial(self._show, *progress)))
        self._job, self._new_events, self.problem = job, 0, ""
        writer.when_stored(partial(post, launch))
        self._show(0.0, "Starting")

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._end()

    def _wants_background(self) -> bool:
        return bool(self._home.guide_files) and count_events(self._store, 0, _LEAST_HISTORY) == _LEAST_HISTORY

    def _show(self, fraction: float, text: str) -> None:
        self.fraction, self.text = fraction, text
        self._changed()

    def _end(self, problem: str = "") -> None:
        self._job, self.problem = None, problem
        self._show(0.0, "")


def _train(store: Store, home: Home) -> None:
    from assistant.engine.learning.training import train_home

    try:
        if list_goals(store) or count_events(store, 0, _LEAST_HISTORY) == _LEAST_HISTORY:
            train_home(store, home, report_progress)
    finally:
        if is_outdated(store, home.behaviour_model):
            from assistant.engine.behaviour.training import train_again

            train_again(store, home.behaviour_model)


def _written_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0.0

"""One task while it is being done: its clock, its recording, its hints and how it ends."""

from dataclasses import replace

from assistant.capture.events import Event, Gap, GapReason, Report
from assistant.engine.recorder import NOT_ACTIONS
from assistant.engine.session import Session
from assistant.study.design.protocol import Task
from assistant.study.design.steps import matches, step_key
from db.errors import StoreError
from db.queries.studies import Ending, Mark, Trial

SETTLING_SECONDS = 0.5
"""Capture takes a moment to name a control, so an action made just before the end may be reported after it."""
_SHORTEST_SECONDS = 0.001
_FAULTS = {
    GapReason.SLEEP: "The machine went to sleep.",
    GapReason.LOCK: "The screen was locked.",
    GapReason.LISTENER: "Capture stopped listening.",
}


class LiveTrial:
    """The guidance is handed the events and nothing else, so it never knows the task."""

    def __init__(self, task: Task, record: Trial, session: Session) -> None:
        self.task, self.record, self.session, self.guidance = task, record, session, session.guidance
        self._clocks = session.clocks
        self._began = session.clocks.steady()
        self._closes_at: float | None = None
        self._success = [step_key(action) for action in task.success]
        session.recorder.begin_episode()

    @property
    def has_ended(self) -> bool:
        return self._closes_at is not None

    @property
    def has_settled(self) -> bool:
        return self._closes_at is not None and self._elapsed() >= self._closes_at

    def observe(self, report: Report) -> None:
        self._check_time()
        if isinstance(report, Event):
            moment = self._elapsed() - max(0.0, self._clocks.wall() - report.time)
            if moment < 0 or (self.record.seconds is not None and moment > self.record.seconds):
                return
        elif isinstance(report, Gap):
            if report.end <= self.record.started_at:
                return
            report = replace(report, start=max(report.start, self.record.started_at))
            if report.reason in _FAULTS:
                self.fault(_FAULTS[report.reason])
        self.session.observe(report)
        if isinstance(report, Event) and self._is_success(report):
            self._end(Ending.REACHED, moment, succeeded=True)
            self._closes_at = 0.0

    def tick(self) -> None:
        self._check_time()
        self.session.tick()

    def end(self, ending: Ending) -> None:
        """Where there is a success action, saying "Done" without it is a failure."""
        self._check_time()
        if not self.has_ended:
            self._end(ending, self._elapsed(), succeeded=ending is Ending.DONE and not self._success)

    def fault(self, reason: str) -> None:
        if self.record.mark in (Mark.NONE, Mark.ASSISTED):
            self.record = replace(self.record, mark=Mark.FAULTY, reason=reason)

    def close(self, readable: bool) -> Trial:
        """Label the episode. It stays out of training until the record is saved. After a failure, call again."""
        source = "behaviour" if self.task.behaviour else "study"
        self.session.recorder.end_episode(self.task.label, source, readable=readable, trainable=False)
        self.session.close()
        if self.session.writer.problem:
            raise StoreError(self.session.writer.problem)
        return self.record

    def _elapsed(self) -> float:
        return self._clocks.steady() - self._began

    def _check_time(self) -> None:
        limit = self.task.time_limit
        if limit and not self.has_ended and self._elapsed() >= limit:
            self._end(Ending.TIMED_OUT, limit, succeeded=False)

    def _end(self, ending: Ending, seconds: float, succeeded: bool) -> None:
        seconds = max(round(seconds, 3), _SHORTEST_SECONDS)
        self.record = replace(self.record, ending=ending, seconds=seconds, succeeded=succeeded)
        self._closes_at = self._elapsed() + SETTLING_SECONDS
        self.session.is_guiding = False
        self.session.coach.restart()

    def _is_success(self, event: Event) -> bool:
        names = [step_key(action.canonical) for action in (event.action, event.legacy, *event.aliases) if action]
        return event.kind not in NOT_ACTIONS and any(
            matches(wanted, done) for wanted in self._success for done in names
        )

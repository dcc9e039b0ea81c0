"""One task while it is being done: its clock, its recording, its hints and how it ends."""

from collections.abc import Callable
from dataclasses import replace

from assistant.capture.events import Event, EventKind, Gap, GapReason, PageReached, Picture, Report
from assistant.engine.recorder import NOT_ACTIONS
from assistant.engine.session import Session
from assistant.study.design import success
from assistant.study.design.protocol import FileCheck, Task
from assistant.study.design.steps import step_key
from db.errors import StoreError
from db.queries.studies import Ending, Flag, Mark, Trial

SETTLING_SECONDS = 0.5
"""Capture takes a moment to name a control, so an action made just before the end may be reported after it."""
_PICTURE_SECONDS = 1.5
"""The longest wait for the last step's picture."""
_PAGE_LAG_SECONDS = 5.0
"""Browsers tell of a page late and unevenly, so one that comes this soon after a step is dated at that step."""
_FILE_CHECK_SECONDS = 0.25
_SHORTEST_SECONDS = 0.001
_MOST_PAGES = 1000
_FAULTS = {
    GapReason.SLEEP: "The machine went to sleep.",
    GapReason.LOCK: "The screen was locked.",
    GapReason.LISTENER: "Capture stopped listening.",
}


class LiveTrial:
    """The guidance is handed the events and nothing else, so its hints never know the task."""

    def __init__(
        self,
        task: Task,
        record: Trial,
        session: Session,
        is_file_right: Callable[[FileCheck], bool],
        *,
        readable: bool,
        has_pictures: bool,
    ) -> None:
        self.task, self.record, self.session, self.guidance = task, record, session, session.guidance
        self._is_file_right, self._readable, self._has_pictures = is_file_right, readable, has_pictures
        self._clocks = session.clocks
        self._began = session.clocks.steady()
        self._paused: tuple[float, float] | None = None
        """Since when, on the wall and on the steady clock."""
        self._closes_at: float | None = None
        self._file_check_at = self._began
        self._has_reached = False
        self._pictured = 0.0
        self._last_input = 0.0
        session.recorder.begin_episode()

    @property
    def has_ended(self) -> bool:
        return self._closes_at is not None

    @property
    def is_paused(self) -> bool:
        return self._paused is not None

    @property
    def has_settled(self) -> bool:
        if self._closes_at is None or self.is_paused:
            return False
        awaits_picture = (
            self._has_pictures and self._pictured < self._last_input and self.record.ending == Ending.REACHED
        )
        return self._clocks.steady() >= self._closes_at + _PICTURE_SECONDS * awaits_picture

    def observe(self, report: Report) -> None:
        self._check_time()
        if isinstance(report, PageReached) and 0 < report.time - self._last_input < _PAGE_LAG_SECONDS:
            report = replace(report, time=self._last_input)
        if isinstance(report, Event | PageReached):
            moment = self._moment_of(report.time)
            if moment is None:
                return
            if isinstance(report, PageReached):
                self.note_page(report)
                is_goal = success.is_success_page(self.task, report.address, report.title)
            else:
                self.session.observe(report)
                names = [each.canonical for each in (report.action, report.legacy, *report.aliases) if each]
                is_goal = report.kind not in NOT_ACTIONS and success.is_success_action(self.task, names)
                if report.kind not in (EventKind.SCROLL, EventKind.WINDOW, EventKind.PAGE):
                    self._last_input = report.time
            if is_goal:
                self._has_reached = True
                self._judge(moment)
        elif isinstance(report, Gap):
            if report.end > self.record.started_at:
                if report.reason in _FAULTS and not self._was_paused(report.start):
                    self.fault(_FAULTS[report.reason])
                self.session.observe(replace(report, start=max(report.start, self.record.started_at)))
        else:
            self._pictured = report.time if isinstance(report, Picture) else self._pictured
            self.session.observe(report)

    def note_page(self, visit: PageReached) -> None:
        names = [success.page_key(visit.address), visit.title]
        if not self._readable:
            names = [self.session.store.key.token(name) for name in (names[0], step_key(visit.title))]
        pages = self.record.pages
        if not pages or pages[-1][1:] != names:
            # A page's title often comes a moment after its address.
            earlier = pages[:-1] if pages and pages[-1][1] == names[0] and visit.time - pages[-1][0] < 1 else pages
            page = [max(visit.time, self.record.started_at), *names]
            self.record = replace(self.record, pages=[*earlier[: _MOST_PAGES - 1], page])

    def tick(self) -> None:
        self._check_time()
        if self.task.success_file and not self.is_paused and self._clocks.steady() >= self._file_check_at:
            self._judge(self.record.seconds or self._elapsed())
        self.session.tick()

    def pause(self) -> None:
        """Stop the clock, and record nothing, while the moderator has the screen."""
        self._check_time()
        self._paused = self._paused or (self._clocks.wall(), self._clocks.steady())
        self.guidance.silence(True)

    def resume(self) -> None:
        if self._paused:
            (wall, steady), self._paused = self._paused, None
            length = self._clocks.steady() - steady
            self._began += length
            if not self.has_ended:
                self.record = replace(self.record, pauses=[*self.record.pauses, [wall, wall + length]])
            self.guidance.silence(False)

    def end(self, ending: Ending) -> None:
        """Where there is a success rule, saying "Done" without meeting it is a failure."""
        self._check_time()
        if not self.has_ended:
            self._end(ending, self._elapsed(), SETTLING_SECONDS)
            self._judge(self._elapsed())

    def fault(self, reason: str) -> None:
        if self.record.mark in (Mark.NONE, Mark.ASSISTED):
            self.record = replace(self.record, mark=Mark.FAULTY, reason=reason)

    def flag(self, flag: Flag) -> None:
        self.record = replace(self.record, flags=list(dict.fromkeys([*self.record.flags, str(flag)])))

    def close(self) -> Trial:
        """Label the episode. It stays out of training until the record is saved. After a failure, call again."""
        self.resume()
        source = "behaviour" if self.task.behaviour else "study"
        self.session.recorder.end_episode(self.task.label, source, readable=self._readable, trainable=False)
        self.session.close()
        if self.session.writer.problem:
            raise StoreError(self.session.writer.problem)
        return self.record

    def _elapsed(self) -> float:
        return (self._paused[1] if self._paused else self._clocks.steady()) - self._began

    def _was_paused(self, time: float) -> bool:
        is_now = self._paused is not None and time >= self._paused[0]
        return is_now or any(start <= time < end for start, end in self.record.pauses)

    def _moment_of(self, time: float) -> float | None:
        """On the task's clock; None if that was not running."""
        now = self._paused[0] if self._paused else self._clocks.wall()
        if self._was_paused(time):
            return None
        moment = self._elapsed() - max(0.0, self.record.clock_at(now) - self.record.clock_at(time))
        is_over = self.record.seconds is not None and moment > self.record.seconds
        return None if moment < 0 or is_over else moment

    def _check_time(self) -> None:
        limit = self.task.time_limit
        if limit and not self.has_ended and self._elapsed() >= limit:
            self._end(Ending.TIMED_OUT, limit, SETTLING_SECONDS)

    def _judge(self, moment: float) -> None:
        task, file_is_right = self.task, False
        if task.success_file:
            before = self._clocks.steady()
            file_is_right = self._is_file_right(task.success_file)
            self.record = replace(self.record, files={success.check_digest(task.success_file): file_is_right})
            # A large document must not take all of the interface's time.
            self._file_check_at = before + max(_FILE_CHECK_SECONDS, 10 * (self._clocks.steady() - before))
        holds = success.succeeds(
            task, has_reached=self._has_reached, file_is_right=file_is_right, answer=self.record.answer
        )
        if self.record.ending == Ending.REACHED or not holds:
            return
        if success.ends_by_itself(task):
            # The action that wrote the file may not have been reported yet.
            self._end(Ending.REACHED, min(moment, self.record.seconds or moment), SETTLING_SECONDS * file_is_right)
        self.record = replace(self.record, succeeded=self.record.ending in (Ending.REACHED, Ending.DONE))

    def _end(self, ending: Ending, seconds: float, settling: float) -> None:
        self.record = replace(self.record, ending=ending, seconds=max(round(seconds, 3), _SHORTEST_SECONDS))
        self._closes_at = self._clocks.steady() + settling
        self.session.is_guiding = False
        self.session.coach.restart()
        self.guidance.end_walkthrough()

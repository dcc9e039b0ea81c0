"""Recording a joined study within its dates and hours, and asking its prompts."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from enum import StrEnum
from typing import NamedTuple

from assistant.capture.events import Capture, Event, Gap, GapReason, Health, Keying, Policy, Report
from assistant.engine.session import Clocks, Session, Surroundings
from assistant.jobs import Post
from assistant.study.design.field_plan import SamplingPrompt
from assistant.study.design.questionnaires import Item
from assistant.study.field.participation import Participation
from assistant.study.field.sampling import Sampler
from db.queries.field import AskedPrompt, PromptOutcome
from db.queries.field_totals import read_all_prompts

ANSWER_SECONDS = 120.0
MOST_LETTERS = 5000
_ZONE_CHECK_SECONDS = 60.0


class FieldPhase(StrEnum):
    NOT_BEGUN = "not begun"
    RECORDING = "recording"
    OUTSIDE_HOURS = "outside its hours"
    PAUSED = "paused"
    OVER = "over"


class OpenPrompt(NamedTuple):
    prompt: SamplingPrompt
    record: AskedPrompt
    closes_at: float


class FieldRecording:
    """Has a capture and a store of its own, so nothing reaches the person's own history or comes from it.

    Use it from one thread, and call `tick` about once a second. `changed` hears of a new phase, problem or prompt.
    """

    def __init__(
        self,
        participation: Participation,
        capture: Capture,
        post: Post,
        is_paused: Callable[[], bool],
        clocks: Clocks = Clocks(),  # noqa: B008
    ) -> None:
        self.participation, self._capture, self._post = participation, capture, post
        self._is_paused, self._wall = is_paused, clocks.wall
        self.changed: Callable[[], None] = lambda: None
        self.phase = FieldPhase.NOT_BEGUN
        self.open_prompt: OpenPrompt | None = None
        invitation, protocol = participation.invitation, participation.invitation.protocol
        self._policy = Policy(protocol.applications, protocol.sites, protocol.read_pages, tells_keying=True)
        surroundings = Surroundings(participation.store, capture, post, lambda _: self.changed(), clocks)
        self._session = Session(surroundings, invitation.code)
        self._session.is_guiding = False
        earlier = [prompt for _, prompt in read_all_prompts(participation.store)]
        self._sampler = Sampler(invitation.plan, invitation.person.hex, earlier)
        self._asked_names = {prompt.name for prompt in earlier}
        self._health = Health(listening=False)
        self._has_capture = self._is_closed = False
        self._since = self._zone_checked = 0.0
        """When recording last began or stopped, and when the time zone was last read."""
        self.tick()

    @property
    def problem(self) -> str:
        """Why nothing is recorded although it should be."""
        is_deaf = self.phase is FieldPhase.RECORDING and not self._health.listening
        return self._session.writer.problem or (self._health.problem if is_deaf else "")

    @property
    def is_listening(self) -> bool:
        return self.phase is FieldPhase.RECORDING and self._health.listening

    @property
    def closing_items(self) -> list[Item]:
        """What is still to be asked, once the study is over."""
        items = self.participation.invitation.protocol.field_closing_items if self.phase is FieldPhase.OVER else ()
        return [item for item in items if item.name not in self._asked_names]

    def tick(self) -> None:
        if self._is_closed:
            return
        now = self._wall()
        self._follow_clock(now)
        if self.open_prompt and now > self.open_prompt.closes_at:
            self._close_prompt()
        elif self.phase is FieldPhase.RECORDING and not self.open_prompt and (due := self._sampler.take_due(now)):
            prompt, first, last = due
            record = replace(_asked(prompt.name, now), first=first, last=last)
            self._session.writer.prompt(asdict(record), is_new=True)
            self.open_prompt = OpenPrompt(prompt, record, now + ANSWER_SECONDS)
            self.changed()

    def hold_prompt(self) -> None:
        """The person has begun to answer, and may take their time."""
        if self.open_prompt:
            self.open_prompt = self.open_prompt._replace(closes_at=float("inf"))

    def answer(self, answer: int | str | None) -> None:
        """A rating, a text or one of the prompt's options. "" is none of the options, and None declines."""
        if self.open_prompt:
            self._session.writer.prompt(asdict(_answered(self.open_prompt.record, answer)), is_new=False)
            self._close_prompt()

    def answer_closing(self, answers: Mapping[str, int | str | None]) -> None:
        for item in self.closing_items:
            record = _answered(_asked(item.name, self._wall()), answers.get(item.name))
            self._session.writer.prompt(asdict(record), is_new=True)
            self._asked_names.add(item.name)
        self.changed()

    def forget_recent(self) -> None:
        """Something is being removed in review, and must not be asked about."""
        self._sampler.interrupt()
        self._close_prompt()

    def flush(self) -> None:
        """It may wait: use another thread."""
        self._session.writer.flush()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._stop_capture()
            self._session.close()

    def observe(self, report: Report) -> None:
        if self._is_closed:
            return
        now = self._wall()
        self._follow_clock(now)  # After sleep, a report may come before the next tick.
        if isinstance(report, Health):
            self._health = report
            self.changed()
        elif self.phase is not FieldPhase.RECORDING:
            return
        elif isinstance(report, Keying):
            self._sampler.note_input(now)
        elif isinstance(report, Gap) and report.end > self._since:
            self._session.observe(replace(report, start=max(report.start, self._since)))
            self._sampler.interrupt()
        elif isinstance(report, Event) and self._phase_at(report.time) is FieldPhase.RECORDING:
            sequence = self._session.writer.next_sequence
            self._session.observe(report)
            self._sampler.observe(sequence, report, now)

    def _phase_at(self, now: float) -> FieldPhase:
        plan = self.participation.invitation.plan
        if self.participation.is_over(now):
            return FieldPhase.OVER
        if plan.day_of(now) < self.participation.first_day:
            return FieldPhase.NOT_BEGUN
        if self._is_paused():
            return FieldPhase.PAUSED
        return FieldPhase.RECORDING if plan.is_in_hours(now) else FieldPhase.OUTSIDE_HOURS

    def _follow_clock(self, now: float) -> None:
        if abs(now - self._zone_checked) > _ZONE_CHECK_SECONDS and hasattr(time, "tzset"):
            self._zone_checked = now
            time.tzset()  # QUIRK: a running process otherwise keeps the zone in which it started.
        earlier, self.phase = self.phase, self._phase_at(now)
        if self.phase is earlier:
            return
        if self.phase is FieldPhase.RECORDING:
            if self._since:
                self._session.observe(Gap(GapReason.PAUSE, min(self._since, now), now))
            self._since = now
            self._listen()
        elif earlier is FieldPhase.RECORDING:
            self._since = now
            self._capture.set_policy(Policy())
            self.forget_recent()
        if self.phase is FieldPhase.OVER:
            self._stop_capture()
        self.changed()

    def _listen(self) -> None:
        if self._has_capture:
            self._capture.set_policy(self._policy)
        else:
            self._has_capture = True
            self._capture.start(self._policy, lambda report: self._post(lambda: self.observe(report)))

    def _stop_capture(self) -> None:
        if self._has_capture:
            self._has_capture = False
            self._capture.stop()

    def _close_prompt(self) -> None:
        self.open_prompt = None
        self.changed()


def _asked(name: str, now: float) -> AskedPrompt:
    return AskedPrompt(name=name, time=now, utc_offset=time.localtime(now).tm_gmtoff // 60)


def _answered(record: AskedPrompt, answer: int | str | None) -> AskedPrompt:
    if isinstance(answer, str):
        text = answer[:MOST_LETTERS].encode(errors="replace").decode()
        return replace(record, outcome=PromptOutcome.ANSWERED, text=text or None)
    return replace(record, outcome=PromptOutcome.DECLINED if answer is None else PromptOutcome.ANSWERED, value=answer)

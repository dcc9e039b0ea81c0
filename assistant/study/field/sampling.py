"""Experience sampling: when to ask, and which stretch of events an answer is about."""

import random
from collections import deque
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from assistant.capture.events import Event, EventKind
from assistant.study.design.field_plan import FieldPlan, SamplingPrompt
from assistant.study.design.steps import matches, step_key
from db.queries.field import AskedPrompt

QUIET_SECONDS = 4.0
"""A prompt waits until there has been no key and no action for this long."""
BREAK_SECONDS = {"behaviour": 180.0, "goal": 60.0, "rating": 60.0, "open": 60.0}
"""A pause this long ends a stretch. Reading has longer pauses than other work."""
_FEWEST_ACTIONS = 2
_MOST_REMEMBERED = 5000


class _Seen(NamedTuple):
    sequence: int
    time: float
    kind: EventKind


def random_times(plan: FieldPlan, prompt: SamplingPrompt, seed: str, day: date) -> list[float]:
    """One time in each equal part of the day's hours, the same after a restart."""
    start, end = (each.timestamp() for each in plan.hours_of(day))
    draw = random.Random(f"{seed} {prompt.name} {day}")
    return [start + (end - start) * (part + draw.random()) / prompt.times_a_day for part in range(prompt.times_a_day)]


class Sampler:
    """A prompt whose time has come waits for work to ask about, so nobody is asked while away or in another program."""

    def __init__(self, plan: FieldPlan, seed: str, earlier: Iterable[AskedPrompt]) -> None:
        self._plan, self._seed = plan, seed
        self._asked = [(each.name, each.time) for each in earlier]
        self._seen: deque[_Seen] = deque(maxlen=_MOST_REMEMBERED)
        self._triggers = {each.name: list(map(step_key, each.after)) for each in plan.prompts if each.after}
        self._triggered: dict[str, _Seen] = {}
        self._labelled_until = {"goal": -1, "behaviour": -1}
        self._last_input = 0.0

    def observe(self, sequence: int, event: Event, now: float) -> None:
        self._seen.append(seen := _Seen(sequence, event.time, event.kind))
        if event.kind is not EventKind.PAGE:
            self.note_input(now)
        done = [step_key(each.canonical) for each in (event.action, *event.aliases)] if self._triggers else []
        for name, wanted in self._triggers.items():
            if any(matches(one, other) for one in wanted for other in done):
                self._triggered[name] = seen

    def note_input(self, now: float) -> None:
        self._last_input = now

    def interrupt(self) -> None:
        """No stretch reaches across a gap in the recording."""
        self._seen.clear()
        self._triggered.clear()

    def take_due(self, now: float) -> tuple[SamplingPrompt, int, int] | None:
        """The prompt to show now, with the first and last event that it is about. It then counts as asked."""
        if not self._seen or now - self._last_input < QUIET_SECONDS:
            return None
        plan, today = self._plan, self._plan.day_of(now)
        self._asked = [(name, time) for name, time in self._asked if abs(now - time) < 2 * 86_400]
        asked_today = [(name, time) for name, time in self._asked if plan.day_of(time) == today]
        is_too_soon = any(abs(now - time) < 60 * plan.minutes_between_prompts for _, time in self._asked)
        if is_too_soon or len(asked_today) >= plan.most_prompts_a_day:
            return None
        times = {each.name: [time for name, time in asked_today if name == each.name] for each in plan.prompts}
        # A named action's moment will not come again; of the rest, the one asked least has its turn.
        for prompt in sorted(plan.prompts, key=lambda each: (not each.after, len(times[each.name]))):
            if (end := self._end_if_due(prompt, times[prompt.name], now)) and (first := self._start(prompt, end)):
                self._asked.append((prompt.name, now))
                self._triggered.pop(prompt.name, None)
                if prompt.kind in self._labelled_until:
                    self._labelled_until[prompt.kind] = end.sequence
                return prompt, first.sequence, end.sequence
        return None

    def _end_if_due(self, prompt: SamplingPrompt, asked: list[float], now: float) -> _Seen | None:
        end = self._triggered.get(prompt.name) if prompt.after else self._seen[-1]
        if end is None or len(asked) >= prompt.times_a_day or now - end.time > BREAK_SECONDS[prompt.kind]:
            return None
        if prompt.after:
            return end
        times = random_times(self._plan, prompt, self._seed, self._plan.day_of(now))
        return end if any(max(asked, default=0) < time <= now for time in times) else None

    def _start(self, prompt: SamplingPrompt, end: _Seen) -> _Seen | None:
        """None if the stretch holds too little to ask about."""
        stretch, floor = [end], self._labelled_until.get(prompt.kind, -1)
        for seen in (each for each in reversed(self._seen) if each.sequence < end.sequence):
            is_break = stretch[-1].time - seen.time > BREAK_SECONDS[prompt.kind]
            if is_break or seen.sequence <= floor or end.time - seen.time > 60 * prompt.minutes:
                break
            stretch.append(seen)
        kinds = [seen.kind for seen in stretch]
        if prompt.kind == "behaviour":
            is_enough = EventKind.PAGE in kinds and len(kinds) >= _FEWEST_ACTIONS
        else:
            actions = sum(kind not in (EventKind.PAGE, EventKind.UNKNOWN, EventKind.WINDOW) for kind in kinds)
            is_enough = actions >= (_FEWEST_ACTIONS if prompt.kind == "goal" else 1)
        return stretch[-1] if is_enough and end.sequence > floor else None

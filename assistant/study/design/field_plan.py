"""A protocol's [field] section: when a field study records, and what it asks meanwhile."""

from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from assistant.settings import Name
from assistant.study.design.questionnaires import Item
from assistant.toml_files import Mistake, as_list

Weekday = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
_BEHAVIOURS = ("scanning", "exploring", "searching", "wandering")
_QUESTIONS = {"goal": "What were you just doing?", "behaviour": "How were you browsing?"}


def _as_weekday(value: Any) -> Any:
    return value.strip()[:3].title() if isinstance(value, str) else value


def _as_time(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return time.max if value.strip() == "24:00" else time.fromisoformat(value.strip().zfill(5))
    except ValueError:
        raise Mistake(f'“{value}” is no time on the 24-hour clock, such as "17:00"') from None


class SamplingPrompt(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: Name
    kind: Annotated[Literal["goal", "behaviour", "rating", "open"], BeforeValidator(lambda kind: str(kind).lower())]
    text: Name | None = None
    choices: tuple[Name, ...] = Field((), max_length=12)
    low: Name | None = None
    high: Name | None = None
    points: int = Field(5, ge=2, le=11)
    times_a_day: int = Field(2, ge=1, le=50)
    after: Annotated[tuple[Name, ...], BeforeValidator(as_list)] = Field((), max_length=200)
    minutes: float = Field(5, gt=0, le=60)
    """The longest stretch that an answer is about."""

    @property
    def options(self) -> tuple[str, ...]:
        """The labels that an answer can give a stretch."""
        return self.choices or (_BEHAVIOURS if self.kind == "behaviour" else ())

    @property
    def item(self) -> Item:
        points = self.points if self.kind == "rating" else 0
        return Item(self.name, self.text or _QUESTIONS[self.kind], self.low or "", self.high or "", points)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.text and self.kind not in _QUESTIONS:
            raise Mistake("give the question's text", "text")
        if self.kind == "goal" and not self.choices:
            raise Mistake("list the goals to choose from, so that everyone's labels agree", "choices")
        if self.choices and self.kind not in _QUESTIONS:
            raise Mistake("only a goal or a behaviour is chosen from a list", "choices")
        for end in ("low", "high"):
            if (self.kind == "rating") != bool(getattr(self, end)):
                raise Mistake("a rating names its low and high ends; other prompts have none", end)
        return self


class FieldPlan(BaseModel):
    """Dates and hours are those of the participant's own clock. Hours past midnight belong to the day before."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    first_day: date | None = None
    last_day: date | None = None
    days: int | None = Field(None, ge=1, le=366)
    hours: tuple[Annotated[time, BeforeValidator(_as_time)], Annotated[time, BeforeValidator(_as_time)]] = (
        time.min,
        time.max,
    )
    weekdays: tuple[Annotated[Weekday, BeforeValidator(_as_weekday)], ...] = Field(WEEKDAYS, min_length=1)
    most_prompts_a_day: int = Field(6, ge=1, le=50)
    minutes_between_prompts: float = Field(30, ge=0, le=1440)
    prompts: tuple[SamplingPrompt, ...] = Field((), max_length=20)

    def dates(self, joined: date) -> tuple[date, date]:
        """The first and the last day of someone who joined on a day."""
        first = max(joined, self.first_day or joined)
        by_length = first + timedelta(self.days - 1) if self.days else date.max
        return first, min(by_length, self.last_day or date.max)

    def has_day_to_record(self, joined: date) -> bool:
        first, last = self.dates(joined)
        return any(self._is_weekday(first + timedelta(later)) for later in range(min((last - first).days + 1, 7)))

    @property
    def is_overnight(self) -> bool:
        return self.hours[0] > self.hours[1]

    def day_of(self, now: float) -> date:
        moment = datetime.fromtimestamp(now)
        return moment.date() - timedelta(self.is_overnight and moment.time() <= self.hours[1])

    def hours_of(self, day: date) -> tuple[datetime, datetime]:
        start, end = (datetime.combine(day, each) for each in self.hours)
        return start, end + timedelta(self.is_overnight)

    def is_in_hours(self, now: float) -> bool:
        start, end = self.hours_of(day := self.day_of(now))
        return self._is_weekday(day) and start <= datetime.fromtimestamp(now) <= end

    def _is_weekday(self, day: date) -> bool:
        return WEEKDAYS[day.weekday()] in self.weekdays

    def end_in_words(self, last_day: date) -> str:
        return f"the night that begins on {last_day}" if self.is_overnight else str(last_day)

    @property
    def hours_in_words(self) -> str:
        days = "every day" if set(self.weekdays) == set(WEEKDAYS) else f"on {', '.join(self.weekdays)}"
        start, end = (f"{each:%H:%M}" for each in self.hours)
        return f"from {start} {days} to {end} the day after" if self.is_overnight else f"from {start} to {end} {days}"

    @property
    def dates_in_words(self) -> str:
        parts = (
            f"for {self.days} day{'s' * (self.days > 1)}" if self.days else "",
            f"from {self.first_day} at the earliest" if self.first_day else "from the day of joining",
            f"until {self.end_in_words(self.last_day)} at the latest" if self.last_day else "",
        )
        return " ".join(filter(None, parts))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.days or self.last_day):
            raise Mistake("a field study must end: give its days, its last_day, or both", "days")
        if self.first_day and self.first_day.year > 9000:
            raise Mistake("this is too far ahead", "first_day")
        if self.first_day and self.last_day and self.last_day < self.first_day:
            raise Mistake("this is before the first day", "last_day")
        if any(each.tzinfo for each in self.hours) or self.hours[0] == self.hours[1]:
            raise Mistake('give a start and a different end, such as ["09:00", "17:00"]', "hours")
        return self

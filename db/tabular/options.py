"""What a person can say about a file that does not explain itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


class TimeUnit(StrEnum):
    SECONDS = "seconds"
    MILLISECONDS = "milliseconds"
    DAY_NUMBERS = "day-numbers"
    HOURS_MINUTES = "hours-minutes"
    MINUTES_SECONDS = "minutes-seconds"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


@dataclass(frozen=True)
class ReadingOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's own name for a column that is asked for; several joined by "+" make one."""
    user: str | None = None
    """For rows that name nobody."""
    dates: DateOrder | None = None
    times: TimeUnit | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    """A worksheet's name, or a pattern such as "P*" for several."""
    ignored: Sequence[str] = ()
    keep_order: bool = False
    """Whether rows give the order of events, whatever their times."""
    whole_cases: bool = False
    """Whether rows with one episode name belong together even if they name several users."""

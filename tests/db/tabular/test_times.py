from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from db.errors import StoreError
from db.tabular.options import DateOrder, ReadingOptions, TimeUnit
from db.tabular.tables import FileTable

EVENING = datetime(2024, 1, 31, 21, 30, tzinfo=UTC).timestamp()


def times(*cells, **options):
    table = FileTable("log.csv", {"x": list(cells)}, range(2, len(cells) + 2), ",", ReadingOptions(**options))
    return table.times("x")


def days(*cells, **options):
    return [str(moment)[:10] for moment in times(*cells, **options)]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T21:30:00",
        "2024-01-31 22:30+01:00",
        "2024-01-31 21:30:00 UTC",
        "2024/01/31 21:30",
        "2024/01/31 10:30:00 PM GMT+1",
        "2024-01-31 16:30:00 UTC-05:00",
        "2024-01-31 22:30:00.000 +0100 CET",
        "2024-01-31T22:30:00+01:00[Europe/Paris]",
        "31/01/2024 21:30:00",
        "1/31/24 9:30 PM",
        "1/31/2024, 9:30:00\u202fPM",
        "Feb 1 2024 12:30 AM +0300",
        "31.01.2024 16:30 -0500",
        "31.01.24 21:30",
        "31 Jan 2024 21:30",
        "31-JAN-24 21:30",
        "January 31st, 2024 at 9:30 pm",
        "Wed, 31 Jan 2024 16:30:00 EST",
        "Wed, 31 Jan 2024 22:30:00 +0100 (CET)",
        "Wed Jan 31 22:30:00 CET 2024",
        "[31/Jan/2024:22:30:00 +0100]",
        "Wed Jan 31 2024 22:30:00 GMT+0100 (Central European Standard Time)",
        "20240131T213000Z",
        "20240131213000",
        "45322.895833333336",
        "1706736600",
        "1706736600000",
        "1706736600000000",
        "1706736600000000000",
        "1.7067366E+12",
    ],
)
def test_dates_as_people_and_programs_write_them(cell):
    (moment,) = times(cell)
    assert moment.seconds == EVENING and moment.utc_offset is not None
    assert times(cell, "NA") == [moment, None]


@pytest.mark.parametrize(
    ("cells", "options", "first"),
    [
        (["01/02/2024", "13/02/2024"], {}, "2024-02-01"),
        (["01/02/2024", "01/13/2024"], {}, "2024-01-02"),
        (["01.02.2024"], {}, "2024-02-01"),
        (["15.01.24"], {}, "2024-01-15"),
        (["15-Jan-24"], {}, "2024-01-15"),
        (["15/01/24", "16/01/24"], {}, "2024-01-15"),
        (["99-01-31"], {}, "1999-01-31"),
        (["31/12/99"], {}, "1999-12-31"),
        (["2024/02/01", "13/02/2024"], {}, "2024-02-01"),
        (["01/02/2024"], {"dates": DateOrder.MONTH_FIRST}, "2024-01-02"),
        (["24-01-30"], {"dates": DateOrder.YEAR_FIRST}, "2024-01-30"),
        (["45322.5"], {"times": TimeUnit.DAY_NUMBERS}, "2024-01-31"),
    ],
)
def test_the_whole_column_or_an_option_settles_the_order(cells, options, first):
    assert days(*cells, **options)[0] == first


@pytest.mark.parametrize(
    ("cells", "unit", "seconds"),
    [
        (["9:30:01", "12.5", "26:00:00"], None, [34201, 12.5, 93600]),
        (["00:47", "31:05"], None, [47, 1865]),
        (["00:47.5"], None, [47.5]),
        (["12:05 AM", "9:30 PM"], None, [300, 77400]),
        (["00:47"], TimeUnit.MINUTES_SECONDS, [47]),
        (["00:47"], TimeUnit.HOURS_MINUTES, [2820]),
        (["45322.5"], TimeUnit.SECONDS, [45322.5]),
        (["0", "1500"], TimeUnit.MILLISECONDS, [0, 1.5]),
    ],
)
def test_times_without_a_date_are_seconds(cells, unit, seconds):
    assert times(*cells, times=unit) == [(each, None) for each in seconds]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["01/02/2024"], "the day, the month or the year first"),
        (["24-01-30 09:30:00", "24-01-31 09:30:00"], "ambiguous"),
        (["24/01/15", "24/01/16"], "ambiguous"),
        (["45322.5"], "spreadsheet's day number"),
        (["45322", "45323"], "spreadsheet's day number"),
        (["00:47", "01:05"], "or minutes and seconds"),
        (["2024-01-31 09:30 IST"], 'time zone "IST"'),
        (["0", "1706736600000"], "row 3.*too large"),
        (["2024-02-30"], "not a time"),
        (["2024-01-31 09:61"], "not a time"),
        (["0001-01-01"], "not a time"),
        (["Jan 31 09:30:00"], "not a time"),
        (["soon"], "not a time"),
        (["13/01/2024", "01/13/2024"], "row 3.*not a time"),
        (["2024-01-31", "12"], "row 3.*mixes"),
    ],
)
def test_an_unclear_time_is_refused(cells, problem):
    with pytest.raises(StoreError, match=problem):
        times(*cells)


zones = st.integers(-720, 840).map(lambda minutes: timezone(timedelta(minutes=minutes)))
dates = st.lists(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1), timezones=zones), min_size=1, max_size=5)


@settings(deadline=None)
@given(dates, st.sampled_from(["%d/%b/%Y:%H:%M:%S %z", "%Y/%m/%d %I:%M:%S %p GMT%z", "%d.%m.%Y %H:%M:%S%z"]))
def test_any_date_is_read_back_from_any_spelling(dates, spelling):
    dates = [date.replace(microsecond=0) for date in dates]
    for spell in (datetime.isoformat, format_datetime, lambda date: date.strftime(spelling)):
        assert [str(moment) for moment in times(*map(spell, dates))] == [date.isoformat() for date in dates]


def test_durations_as_pandas_and_python_write_them():
    cells = "0 days 00:00:01.500000", str(timedelta(seconds=3)), str(timedelta(days=1, seconds=5))
    assert times(*cells) == [(1.5, None), (3, None), (86_405, None)]


@pytest.mark.parametrize("cut", ["2024-01-31 09:3", "2024-01-31 09:30:1", "2024-01-3"])
def test_a_last_date_that_was_cut_short_is_refused(cut):
    with pytest.raises(StoreError, match=r"row 3: .* cut short"):
        times("2024-01-31 09:30:00", cut)

import csv
import math
import zipfile
from datetime import UTC, datetime, timedelta, timezone

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from db.errors import StoreError
from db.tabular import sheets
from db.tabular.cells import DateOrder, parse_times, tidy, usual_times
from db.tabular.tables import read_table, write_table

EXPECTED = {"user": ["007", "NA"], "action": ["1.0", "Café, open"]}
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(path, **options):
    return read_table(path, ("user", "action"), **options)


def column(file, *cells, separator=";"):
    return read_table(file(f"n{separator}x\n" + "".join(f'1{separator}"{cell}"\n' for cell in cells)), ("n", "x"))


@pytest.mark.parametrize(
    "text",
    [
        'user,action\n007,1.0\nNA,"Café, open"\n',
        '\ufeffUSER ,Action\r\n007,1.0\r\nNA,"Café, open"',
        "user;action\r007;1.0\rNA;Café, open\r",
        '"user"\t"action"\n"007"\t"1.0"\n"NA"\t"Café, open"\n',
        "sep=;\nuser;action;\n007;1.0;\n;;\n  \nNA;Café, open;\n;;\n",
        'User\nExported by,someone\n\nuser, action\n 007 , 1.0\nNA, "Cafe\u0301,\u00a0open"\n',
        ',user,action\n0,007,1.0\n,user,action\n1,NA,"Café, open"\n',
        '```csv\nuser,action\n007,1.0\nNA,"Café, open"\n```\n',
    ],
    ids=["clean", "windows", "semicolons", "tabs", "empty rows", "title", "joined files", "fenced"],
)
def test_a_table_reads_the_same_however_it_was_saved(file, text):
    assert read(file(text)).columns == EXPECTED


def test_a_workbook_reads_like_its_csv(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("data")
    for row in (
        ["A title"],
        [],
        ["User", "Action", "time"],
        [7, "1.0", datetime(2024, 1, 31, 9)],
        ["NA", "Café, open"],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    workbook.save(path := tmp_path / "events.XLSX")
    table = read(path)
    assert table.columns == EXPECTED | {"time": ["2024-01-31T09:00:00", ""]}
    assert list(table.row_numbers) == [4, 5]


def test_columns_can_be_renamed_and_joined(file):
    table = read(
        file("Who,app,event,a+b\nann,Mail,click,1\nann,,copy,2\n"),
        renames={"user": "who", "action": "app+event", "goal": "a+b"},
    )
    assert table.columns == {"user": ["ann", "ann"], "action": ["Mail click", "copy"], "goal": ["1", "2"]}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is empty"),
        ("user,verb\nu,a\n", 'no column "action". Its columns are: user, verb'),
        ("user,action,User\n", 'row 1: two columns are called "User"'),
        ("user,action\n\nu,a,b\n", "row 3: it has 3 cells, but the header has 2"),
        ("user,action\nu,a\nu\n", "row 3: it has 1 cell,"),
        ('user,action\nu,a\nu,"never closed\nu,b\n', "row 3: a quotation mark"),
        ("user,action\n" + "u,a\n" * 700 + "u," + "x" * 10_001, "row 702: .* longer than 10,000"),
        ("user,action," + ",".join(map(str, range(1000))), "more than 1,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(file, text, problem):
    with pytest.raises(StoreError, match=problem):
        read(file(text))


def test_other_formats_and_sizes_are_refused(file, monkeypatch):
    (latin := file("")).write_bytes("user,action\nu,Café\n".encode("cp1252"))
    for path, problem in ((latin, "CSV UTF-8"), (file("x", "a.xlsx"), "not an Excel"), (file("x", "a.xls"), "Save it")):
        with pytest.raises(StoreError, match=problem):
            read(path)
    with zipfile.ZipFile(swollen := file("", "b.xlsx"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 9_000_000)
    for path, problem in ((swollen, "unpacks to over"), (file("," * 17_000_000), "a line of more")):
        with pytest.raises(StoreError, match=problem):
            read(path)
    monkeypatch.setattr(sheets, "MAX_ROWS", 3)
    with pytest.raises(StoreError, match="more than 3 rows"):
        read(file("user,action\n" + "u,a\n" * 3))
    monkeypatch.setattr(sheets, "MAX_FILE_BYTES", 10)
    with pytest.raises(StoreError, match="Split it"):
        read(file("user,action\n"))


@pytest.mark.parametrize(
    "cells",
    [
        ("1234.5", "-2"),
        ("1,234.5", "-2"),
        ("1234,5", "-2"),
        ("1.234,5", "−2"),
        ("1\u00a0234,5", "-2"),
        ("1.2345e3", "-２"),
    ],
)
def test_numbers_as_people_write_them(file, cells):
    *numbers, missing = column(file, *cells, "n/a").numbers("x")
    assert numbers == [1234.5, -2] and math.isnan(missing)


@pytest.mark.parametrize("cells", [("1", "1,234"), ("1.5", "2,5"), ("1", "inf"), ("1", "1e999"), ("1", "#DIV/0!")])
def test_an_unclear_number_names_its_row(file, cells):
    with pytest.raises(StoreError, match='row 3: in the column "x"'):
        column(file, *cells).numbers("x")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T21:30:00",
        "2024-01-31 22:30+01:00",
        "2024-01-31 21:30:00 UTC",
        "2024/01/31 21:30",
        "31/01/2024 21:30:00",
        "1/31/24 9:30 PM",
        "31.01.2024 16:30 -0500",
        "31 Jan 2024 21:30",
        "January 31, 2024, 9:30 pm",
    ],
)
def test_dates_as_people_write_them(file, cell):
    assert column(file, cell).times("x")[0].seconds == datetime(2024, 1, 31, 21, 30, tzinfo=UTC).timestamp()


def test_the_whole_column_or_an_option_settles_day_and_month(file):
    assert str(column(file, "01/02/2024", "13/02/2024").times("x")[0]) == "2024-02-01T00:00:00+00:00"
    assert str(column(file, "01/02/2024").times("x", DateOrder.MONTH_FIRST)[0]) == "2024-01-02T00:00:00+00:00"
    assert column(file, "9:30:01", "12,5", "").times("x") == [(34201, None), (12.5, None), None]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["01/02/2024"], "day or the month first"),
        (["45322.385417"], "spreadsheet's day number"),
        (["2024-02-30"], "not a time"),
        (["soon"], "not a time"),
        (["13/01/2024", "01/13/2024"], "row 3.*not a time"),
        (["2024-01-31", "12"], "row 3.*mixes"),
    ],
)
def test_an_unclear_time_is_refused(file, cells, problem):
    with pytest.raises(StoreError, match=problem):
        column(file, *cells).times("x")


def test_formulas_stay_text(tmp_path):
    names = ["=1+1", "+cmd", "-x", "@SUM(A1)", "'=1", "-5", "'tis", "<b>x</b>"]
    write_table(path := tmp_path / "out.csv", ["=x"], ([name] for name in names))
    with path.open(newline="") as written:
        cells = [cell for (cell,) in csv.reader(written)]
    assert cells == ["'=x", "'=1+1", "'+cmd", "'-x", "'@SUM(A1)", "''=1", "-5", "'tis", "<b>x</b>"]
    assert read_table(path, ["=x"]).columns == {"=x": names}


awkward_text = st.text(st.sampled_from("ab1 ,;\t|\"'=-\r\né❤"), min_size=1).map(tidy).filter(bool)


@reusing_files
@given(st.lists(st.tuples(awkward_text, awkward_text), min_size=1))
def test_what_is_written_is_read_back(tmp_path, rows):
    write_table(path := tmp_path / "out.csv", ["user", "action"], rows)
    assert list(zip(*read(path).columns.values(), strict=True)) == rows


@reusing_files
@given(st.text(st.sampled_from('01259 ,;:./-+"\r\n\0TJan٣')))
def test_any_text_gives_a_table_or_a_clear_error(file, text):
    try:
        table = read(file(f"user,action\nu,{text}"))
        assert len(table.times("action", may_mix=True)) == len(table)
    except StoreError as error:
        assert ", row " in str(error)


zones = st.integers(-720, 840).map(lambda minutes: timezone(timedelta(minutes=minutes)))


@given(st.lists(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1), timezones=zones), min_size=1))
def test_the_quick_and_the_general_reading_of_dates_agree_and_print_back(dates):
    cells = [date.isoformat() for date in dates]
    quick = usual_times(cells)
    assert quick == [parse_times(cells, ",")[cell] for cell in cells]
    assert [str(moment) for moment in quick] == cells

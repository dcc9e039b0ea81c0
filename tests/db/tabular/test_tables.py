import csv
import gzip
import math
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from db.errors import StoreError
from db.tabular import sheets
from db.tabular.cells import tidy
from db.tabular.options import ReadingOptions
from db.tabular.profiles import read_users_file
from db.tabular.tables import read_table, write_table

EXPECTED = {"user": ["007", "NA"], "action": ["1.0", "Café, open"]}
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(path, **options):
    return read_table(path, ("user", "action"), options=ReadingOptions(**options))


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
        "| user | action |\n|:---|---:|\n| 007 | 1.0 |\n| NA | Café, open |\n",
    ],
    ids=["clean", "windows", "semicolons", "tabs", "empty rows", "title", "joined files", "fenced", "markdown"],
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
        columns={"user": "who", "action": "app+event", "goal": "a+b"},
    )
    assert table.columns == {"user": ["ann", "ann"], "action": ["Mail click", "copy"], "goal": ["1", "2"]}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is empty"),
        ("user,verb\nu,a\n", 'no column "action". Its columns are: user, verb'),
        ("user,action,User\nu,a,v\n", 'row 1: two columns are called "User"'),
        ("user,action\n\nu,a,b\n", "row 3: it has 3 cells, but the header has 2"),
        ("user,action\nu,a\nu\n", "row 3: it has 1 cell,"),
        ('user,action\nu,a\nu,"never closed\nu,b\n', "row 3: a quotation mark"),
        ('user\taction\nu\t"Save\nu\tb\nu\t5"\nu\tc\n', "row 2: a quotation mark joins"),
        ('user,action,x\nu,"Save,1\nu,5",2\n', "row 2: a quotation mark joins"),
        ("user,action\n" + "u,a\n" * 700 + "u," + "x" * 10_001, "row 702: .* longer than 10,000"),
        ("user,action," + ",".join(map(str, range(1000))), "more than 1,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(file, text, problem):
    with pytest.raises(StoreError, match=problem):
        read(file(text))


def test_other_formats_and_sizes_are_refused(file, monkeypatch):
    (latin := file("")).write_bytes(("user,action\n" + "u,Привет мир\n" * 50).encode("cp1251"))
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


@pytest.mark.parametrize(
    "cells", [("1", "1,234"), ("1", "1.020"), ("1.5", "2,5"), ("1", "inf"), ("1", "1e999"), ("1", "#DIV/0!")]
)
def test_an_unclear_number_names_its_row(file, cells):
    with pytest.raises(StoreError, match='row 3: in the column "x"'):
        column(file, *cells).numbers("x")


@pytest.mark.parametrize(
    ("text", "options", "number"),
    [
        ("x;y\n1.020;0,5", {}, 1020),
        ("x;y\n1,020;0,5", {}, 1.02),
        ("x;y\n1.020;0.5", {}, 1.02),
        ("x;y\n1,020;0.5", {}, 1020),
        ("x\ty\n1.020\t0,5", {}, 1020),
        ("x,y\n1.020,5", {}, 1.02),
        ("x;y\n1.020;5", {"decimal": "comma"}, 1020),
    ],
)
def test_the_other_columns_settle_what_a_mark_means(file, text, options, number):
    assert read_table(file(text), ["x", "y"], options=ReadingOptions(**options)).numbers("x") == [number]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("packs", [False, True])
def test_excels_encodings_are_read_packed_or_not(tmp_path, encoding, packs):
    data = "user\taction\r\nZoë\tCréer “€”\r\n".encode(encoding)
    (path := tmp_path / ("a.csv.gz" if packs else "a.txt")).write_bytes(gzip.compress(data) if packs else data)
    assert read(path).columns == {"user": ["Zoë"], "action": ["Créer “€”"]}


@pytest.mark.parametrize("action", ["Päätä käyttö", "Éléments créés", "Opções", "½ € °"])
def test_windows_1252_full_of_accents_is_read(tmp_path, action):
    text = "user;goal;action;time\n" + f"u1;Export;{action};2024-01-31 09:30:00\n" * 200
    (path := tmp_path / "a.csv").write_bytes(text.encode("cp1252"))
    assert set(read(path).columns["action"]) == {action}


@reusing_files
@given(st.text(st.characters(min_codepoint=0xA1, exclude_categories=["Cs"]), min_size=1).map(tidy).filter(bool))
def test_sound_utf8_is_never_taken_for_another_encoding(file, text):
    assert read(file(f"user,action\nu,{text}")).columns["action"] == [text]


def workbook_of(path, sheets, hidden=(), merged=()):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    workbook.active = len(sheets) - 1
    workbook.save(path)
    return path


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    sheets = {"draft": [["user", "action", "x"], ["u", "old"]], "final": [["Title"], ["user", "action"], ["u", "new"]]}
    path = workbook_of(tmp_path / "a.xlsx", sheets, hidden=["draft"])
    assert [read(path, sheet=name).columns["action"] for name in (None, "*", "Draft")] == [["new"], ["new"], ["old"]]


def test_a_sheet_for_each_person_is_named_or_joined(tmp_path):
    sheets = {"P1": [["user", "action"], ["p1", "a"]], "P2": [["action", "user"], [None, "p2"]], "Notes": [["Hello"]]}
    path = workbook_of(tmp_path / "a.xlsx", sheets)
    with pytest.raises(StoreError, match='several sheets: "P1", "P2"'):
        read(path)
    assert read(path, sheet="*").columns == {"user": ["p1", "p2"], "action": ["a", ""]}
    with pytest.raises(StoreError, match='sheet "P2", row 2'):
        read(path, sheet="*").filled("action")


def test_one_workbook_can_hold_the_events_and_the_users(tmp_path):
    sheets = {"events": [["user", "action", "x"], ["u", "a"]], "users": [["user", "age"], ["u", 30]]}
    assert read_users_file(workbook_of(tmp_path / "a.xlsx", sheets)) == {"u": {"age": "30"}}


def test_a_merged_cell_fills_its_rows(tmp_path):
    rows = [["Title"], ["user", "action", "goal"], ["u", "a", "g"], [None, "b"], ["v", "c"]]
    path = workbook_of(tmp_path / "a.xlsx", {"s": rows}, merged=["A1:C1", "A3:A4", "C3:C4"])
    assert read(path).columns == {"user": ["u", "u", "v"], "action": ["a", "b", "c"], "goal": ["g", "g", ""]}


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


@pytest.mark.parametrize("rows", [1, 700])
@pytest.mark.parametrize("again", ["\ufeffuser,action", '\ufeff"user","action"', "User, ACTION"])
def test_the_header_of_a_joined_file_is_no_row_however_it_is_spelled(file, again, rows):
    table = read(file("user,action\n" + "ann,a\n" * rows + f"{again}\nbob,b\n"))
    assert table.columns["user"] == ["ann"] * rows + ["bob"]


@pytest.mark.parametrize("rows", [1, 700])
def test_joined_files_with_columns_in_another_order_are_refused(file, rows):
    with pytest.raises(StoreError, match=f"row {rows + 2}: .* another order"):
        read(file("user,action\n" + "ann,a\n" * rows + "action,user\nb,bob\n"))

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.engine.hints.library import Library
from assistant.engine.procedures.search import SearchEntry, TaskIndex, entries_of
from assistant.engine.procedures.starting import checked_start, is_address
from assistant.errors import UserError
from db.keys import ActionKey
from trainer.fitting import fit
from trainer.runtime.episodes import Episode

INDEX = TaskIndex(
    [
        SearchEntry(
            "Approve an invoice", "Before the monthly payment run", "Accounts", ("erp.example",), ("Click “Release”",)
        ),
        SearchEntry("Export as PDF", "", "", ("Writer",), ("Open the “File” menu", "Tick “Tagged PDF”")),
        SearchEntry("Export a sheet as PDF", "", "", ("Calc",), ("Open the “File” menu",)),
        SearchEntry(
            "Insert a table", "", "", ("Writer",), ("Choose “Insert Table”", "Type in “Rows” as on the invoice")
        ),
        SearchEntry("Reisekostenabrechnung prüfen"),
        SearchEntry("請求書を承認する"),
        SearchEntry("Form 1040"),
        SearchEntry("Form 1041"),
    ]
)


@pytest.mark.parametrize(
    ("query", "task"),
    [
        ("how do I aprove the invocie?", "Approve an invoice"),
        ("invoices approving", "Approve an invoice"),
        ("pdf exprot", "Export as PDF"),
        ("shet pfd", "Export a sheet as PDF"),
        ("monthly paymnt", "Approve an invoice"),
        ("tagged", "Export as PDF"),
        ("inse", "Insert a table"),
        ("PRUFEN abrechnung", "Reisekostenabrechnung prüfen"),
        ("承認", "請求書を承認する"),
        ("form 1041", "Form 1041"),
    ],
)
def test_a_task_is_found_as_people_type(query, task):
    assert INDEX.search(query)[0].task == task


def test_the_front_applications_tasks_come_first_unless_they_hardly_match():
    assert [INDEX.search("export pdf", app)[0].apps for app in ("Calc", "Writer")] == [("Calc",), ("Writer",)]
    assert [entry.apps for entry in INDEX.search("", "Writer")[:2]] == [("Writer",)] * 2
    assert [entry.task for entry in INDEX.search("invoice", "Writer")] == ["Approve an invoice", "Insert a table"]
    assert INDEX.search("zebra") == []


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("pdf", "ExportPDF"),
        ("pdf", "exportpdf"),
        ("pfd", "PDFExport"),
        ("hr", "OpenHRPortal"),
        ("пдф", "СохранитьПДФ"),
        ("ExportPDF", "Export as PDF"),
        ("exportpdf", "ExportPDF"),
        ("powerpoint", "PowerPoint"),
        ("24", "Budget24"),
        ("form1040", "Form 1040"),
        ("pdf", "文書をPDFに書き出す"),
        ("データ", "売上データを送る"),
        ("請求書の承認方法", "請求書を承認する"),
        ("如何导出发票", "发票导出"),
        ("ส่งออกใบแจ้งหนี้", "ใบแจ้งหนี้ส่งออก"),
        ("किताब", "किताब भेजें"),
        ("كتاب", "كِتَاب"),
        ("🧾", "🧾Receipts"),
    ],
)
def test_a_word_is_found_where_no_space_sets_it_apart(query, name):
    others = ["Print a letter", "テストを消す", "打印文件", "कुत्ता बुलाओ", "📎 Attach"]
    assert [entry.task for entry in TaskIndex(map(SearchEntry, [*others, name])).search(query)] == [name]


def test_a_task_is_found_by_a_step_of_its_less_usual_path():
    examples = [Episode("me", "Buy", ["Open the cart", way, "Pay"]) for way in ["Enter a card"] * 3 + ["Use cash"] * 2]
    (entry,) = TaskIndex(entries_of(Library(ActionKey(), [fit(examples)]), {})).search("cash")
    assert (entry.task, len(entry.steps)) == ("Buy", 3)


def test_only_an_empty_query_lists_everything():
    assert [INDEX.search(query) for query in ("?!", "🙂", "… —", "_")] == [[]] * 4
    assert INDEX.search(" ") == INDEX.entries


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text())
def test_any_text_may_be_typed(query):
    assert set(INDEX.search(query)) <= set(INDEX.entries)


@pytest.mark.parametrize(
    "start",
    ["file:///etc/hosts", "javascript:alert(1)", "/usr/bin/xterm", "https://bank.example@other.example/", "http://"],
)
def test_only_a_web_address_or_a_name_is_a_start(start):
    assert not is_address(start)
    with pytest.raises(UserError, match="Starts at"):
        checked_start(start)


def test_an_address_is_completed():
    typed = ["Writer", "intranet.example/hr?x=1", "http://localhost:8000/"]
    assert list(map(checked_start, typed)) == ["Writer", "https://intranet.example/hr?x=1", "http://localhost:8000/"]


@pytest.mark.parametrize(
    ("query", "lacking"),
    [("delete a tabel", ["delete"]), ("ExportPDF", []), ("請求書の承認方法", []), ("", [])],
)
def test_the_words_that_a_result_lacks_are_named(query, lacking):
    assert INDEX.unmatched(query, INDEX.search(query)[0]) == lacking

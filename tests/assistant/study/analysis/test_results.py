"""The report and the export of one small study, whose figures are worked out by hand."""

import csv
import json
from itertools import groupby

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import UserError
from assistant.study.analysis.outcomes import excluded, marked, save_changes
from assistant.study.analysis.paths import Basis, TaskPath, forks, travelled_way
from assistant.study.analysis.results import read_results
from assistant.study.design.allocation import slot
from assistant.study.export import export_study
from assistant.study.report import write_report
from db.importing import import_file
from db.keys import ActionKey
from db.queries.studies import Ending, Mark
from db.queries.study_traces import TracedAction
from db.store import Store
from db.tabular.event_logs import read_events_file
from tests.assistant.study.lab import DIRECT, EDIT, FILE, SAVE, session_at, sus, take_part, write_study
from tests.assistant.study.pages import ReportPage

HOSTILE = "=1+1 <b>x</b>, 'é'"
KEY = ActionKey()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Four in one condition. Their Save tasks: 2 s; 8 s with a detour; given up; and one that is excluded."""
    study = write_study(tmp_path_factory.mktemp("study"), ("seasoned", HOSTILE), ('[[conditions]]\nname = "new"', ""))
    take_part(study, DIRECT | {"Save": [Ending.GAVE_UP]}, pilot=True)
    take_part(study, answers={"seq": 7, "trust": 4, **sus(*[5, 1] * 5)}, experience=HOSTILE)
    take_part(study, DIRECT | {"Save": [EDIT, FILE, EDIT, SAVE]}, {"seq": 5, **sus(*[3] * 10)}, 2, experience="new")
    take_part(study, DIRECT | {"Save": [FILE, Ending.GAVE_UP]}, sus(*[1] * 9), may_share=False)
    take_part(study)
    records = study.records()
    (trial,) = [each for each in records.trials[records.participants[-1].id] if each.task == "Save"]
    save_changes(study, marked(trial, Mark.EXCLUDED, HOSTILE))
    return study


def report_on(store_path, out, **options):
    with Store.open(store_path) as store:
        write_report(store, out, **options)
    return out.read_text(encoding="utf-8")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_gives_the_figures_of_the_script(study, tmp_path):
    html = report_on(study.store_path, tmp_path / "report.html")
    page = ReportPage(html)
    assert page.row("Participants", "Analysed")["People"] == "4"
    assert page.row("Participants", "Save: excluded", table=1)["Reason"] == HOSTILE
    success = page.row("Success", "Save")
    assert (success["Trials"], success["Success"], success["Gave up"]) == ("3", "67% (20% to 94%)", "1")
    assert "could verify it: Open." in page.text["Success"]
    assert page.row("Time", "Save")["Seconds"].startswith("4.0 (")
    assert page.row("Time", "Save")["Half succeeded by (s)"] == "8.0"
    # The detour: 3 distinct of 4 steps against 2, so sqrt(1/16 + 1/9) = 0.417; the direct one is 0.
    assert page.row("Steps and lostness", "Save")["Mean lostness"].startswith("0.21 (")
    assert page.row("Ratings", "Save") == {"Task": "Save", "People": "2", "Mean": "6.0 (1.0† to 7.0†)"}
    assert page.row("Ratings", "SUS", table=1)["Mean"] == "75.0 (0.0† to 100.0†)"
    assert "1 of 3 kept to it throughout" in page.text["Paths"] and "stopped here" in page.text["Paths"]
    assert "<b>x" not in html and "<script" not in html
    assert not [person for person in study.records().people.values() if person.code in html]


def test_conditions_are_compared_against_the_first(tmp_path):
    study = write_study(tmp_path, ('["SEQ", "SUS"]', '["SEQ"]'))
    paces = {"old": [8, 4], "new": [2, 1]}
    for number in range(4):
        pace = paces[slot(study.protocol, number).condition].pop()
        take_part(study, answers={"seq": 7 - pace // 2}, pace=pace)
    page = ReportPage(report_on(study.store_path, tmp_path / "report.html"))
    time = page.row("Conditions compared", "Save", "new against old", table=3)
    # Logs differ by 2 ln 2 with a deviation of ln 2 / sqrt 2: t = -2.83 on 2 degrees of freedom, g = -2.83 * 4/7.
    assert time["Difference"].startswith("×0.25 (")
    assert (time["People"], time["Effect size"], time["p"], time["Adjusted p"]) == (
        "2 and 2",
        "−1.62",
        "0.106",
        "0.211",
    )


def test_a_study_that_has_barely_begun_has_a_report(tmp_path):
    study = write_study(tmp_path)
    with session_at(study, pilot=True) as booth:
        booth.enrol()
        booth.runner.start_task()
    page = ReportPage(report_on(study.store_path, tmp_path / "report.html"))
    assert "These are pilots" in page.text["Summary"] and "Success" not in page.tables
    take_part(study, dict.fromkeys(DIRECT, (Ending.GAVE_UP,)))
    page = ReportPage(report_on(study.store_path, tmp_path / "report.html"))
    assert page.row("Time", "Save")["Seconds"] == "–" and "No comparison" in page.text["Conditions compared"]


def test_imported_episodes_are_held_against_their_usual_path(tmp_path):
    paths = {"Find": ["a b"] * 3 + ["c a b", "a a b", "a d"], "Roam": ["a b c", "a b d", "a e", "f"]}
    lines = [
        f"{goal}{number},u{number},{goal},{step}"
        for goal in paths
        for number, path in enumerate(paths[goal])
        for step in path.split()
    ]
    (tmp_path / "events.csv").write_text("\n".join(["episode,user,goal,action", *lines]))
    with Store.open(tmp_path / "store.db") as store:
        with pytest.raises(UserError, match="nothing to measure"):
            write_report(store, tmp_path / "report.html")
        import_file(store, tmp_path / "events.csv")
    page = ReportPage(report_on(tmp_path / "store.db", tmp_path / "report.html"))
    steps = page.row("Steps and lostness", "Find")
    assert steps["Usual end"].startswith("83% (") and steps["Mean lostness"].startswith("0.13 (")
    assert "4 of 6 kept to it" in page.text["Paths"] and "Success" not in page.tables
    roaming = page.row("Steps and lostness", "Roam")
    assert (roaming["Usual end"], roaming["Mean lostness"]) == ("–", "–")
    assert "commonest next step. 2 of 4 kept to it" in page.text["Paths"]


def test_user_types_say_what_sets_them_apart(tmp_path):
    ways = {"mouse": ["File", "Save", "Close"], "keys": ["Ctrl+S", "Close"]}
    people = [(f"{hand}{number}", hand) for hand in ways for number in range(12)]
    events = [f"1,{user},Save,{step}" for user, hand in people for step in ways[hand]]
    (tmp_path / "events.csv").write_text("\n".join(["episode,user,goal,action", *events]))
    (tmp_path / "users.csv").write_text("\n".join(["user,hand", *map(",".join, people)]))
    with Store.open(tmp_path / "store.db") as store:
        import_file(store, tmp_path / "events.csv", tmp_path / "users.csv")
    page = ReportPage(report_on(tmp_path / "store.db", tmp_path / "report.html"))
    found = page.row("User types", "People whose hand is keys")
    assert (found["Telling step"], found["Median steps"]) == ("Ctrl+S (100% against 0%)", "2")


@given(st.lists(st.text("abc", max_size=6), min_size=1, max_size=12))
def test_everyone_on_the_way_either_takes_its_next_step_or_leaves(paths):
    attempts = [tuple(TracedAction(step, KEY.token(step), None) for step in path) for path in paths]
    route, way = TaskPath((), attempts, KEY, Basis.EVERYONE), travelled_way(map(tuple, paths))
    on_the_way = len(paths)
    for length, fork in enumerate(forks(route, way, [(tuple(path), True) for path in paths]), start=1):
        assert fork.kept + fork.left.total() + fork.equal.total() == on_the_way
        on_the_way = fork.kept
        collapsed = ["".join(step for step, _ in groupby(path)) for path in paths]
        assert on_the_way == sum(path.startswith("".join(way[:length])) for path in collapsed)


def test_the_export_holds_those_who_agreed_to_share_and_explains_every_column(study, tmp_path):
    with study.open_store() as store:
        assert export_study(store, tmp_path / "all", everyone=True)[1:3] == (4, 0)
        assert export_study(store, tmp_path)[1:3] == (3, 1)
    (unwilling,) = [person.code for person in study.records().people.values() if not person.may_share]
    assert not [path for path in tmp_path.glob("*.*") if unwilling.encode() in path.read_bytes()]
    codebook = rows(tmp_path / "codebook.csv")
    for table, count in json.loads((tmp_path / "manifest.json").read_text(encoding="utf-8"))["rows"].items():
        assert len(rows(tmp_path / f"{table}.csv")) == count
        header = (tmp_path / f"{table}.csv").read_text(encoding="utf-8-sig").splitlines()[0].split(",")
        assert table == "codebook" or header == [entry["variable"] for entry in codebook if entry["table"] == table]
    wide = [
        (row["sus"], row["task1_seconds"], row["task1_lostness"], row["task1_seq"])
        for row in rows(tmp_path / "wide.csv")
    ]
    assert wide == [("100.0", "2.0", "0.0", "7"), ("50.0", "8.0", "0.4167", "5"), ("", "", "", "")]
    assert [(row["seconds"], row["action"]) for row in rows(tmp_path / "events.csv")[:2]] == [
        ("1.0", FILE),
        ("2.0", SAVE),
    ]


def test_text_stays_text_in_a_spreadsheet(study, tmp_path):
    with study.open_store() as store:
        export_study(store, tmp_path)
    assert rows(tmp_path / "participants.csv")[0]["profile_experience"] == f"'{HOSTILE}"
    header, first, *_ = openpyxl.load_workbook(tmp_path / "study.xlsx")["participants"].rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, first, strict=True)}
    assert (cells["profile_experience"], cells["sus"]) == ((HOSTILE, "s"), (100, "n"))


def test_a_whole_number_in_a_profile_stays_whole(tmp_path):
    (tmp_path / "events.csv").write_text("user,goal,action\nann,Pay,a\nann,Pay,b\nbob,Pay,a\nbob,Pay,b\n")
    (tmp_path / "users.csv").write_text("user,age\nann,20\nbob,31.5\n")
    with Store.open(tmp_path / "store.db") as store:
        import_file(store, tmp_path / "events.csv", tmp_path / "users.csv")
        export_study(store, tmp_path / "export", everyone=True)
    assert [row["profile_age"] for row in rows(tmp_path / "export" / "participants.csv")] == ["20", "31.5"]


def test_an_export_does_not_overwrite_other_tables(study, tmp_path):
    (tmp_path / "events.csv").write_text("mine")
    with study.open_store() as store, pytest.raises(UserError, match="another folder"):
        export_study(store, tmp_path)
    assert (tmp_path / "events.csv").read_text() == "mine"


def test_a_way_that_repeats_a_step_can_be_taken_without_being_lost(tmp_path):
    study = write_study(tmp_path, (f'["{FILE}", "{SAVE}"]', f'["{FILE}", "{EDIT}", "{FILE}", "{SAVE}"]'))
    take_part(study, DIRECT | {"Save": [FILE, EDIT, FILE, SAVE]})
    take_part(study, DIRECT | {"Save": [FILE, EDIT, FILE, FILE, SAVE]})
    with study.open_store() as store:
        results = read_results(store)
    assert list(map(results.lostness, results.measured["Save"])) == pytest.approx([0, 1 / 5])


def test_a_column_of_the_wide_table_always_means_the_same_task(tmp_path):
    study = write_study(tmp_path, ('high = "Completely"', 'high = "Completely"\nafter_each_task = true'))
    take_part(study, answers={"trust": 4})
    records = study.records()
    save_changes(study, marked(records.trials[records.participants[0].id][0], Mark.FAULTY, "It froze"))
    with study.open_store() as store:
        export_study(store, tmp_path / "export")
    (row,) = rows(tmp_path / "export" / "wide.csv")
    assert (row["task1_success"], row["task2_success"], row["task2_rating_trust"]) == ("", "1", "4")


def test_the_export_has_a_trace_for_each_measured_trial_of_those_who_share(study, tmp_path):
    with study.open_store() as store:
        export_study(store, tmp_path)
    measured = [row for row in rows(tmp_path / "trials.csv") if row["measured"] == "1"]
    log = read_events_file(tmp_path / "events.xes").table.columns
    assert list(dict.fromkeys(zip(log["episode"], log["user"], strict=True))) == [
        (row["trial"], row["participant"]) for row in measured
    ]
    assert (log["goal"][0], log["action"][:2]) == ("Save a note", [FILE, SAVE])


def test_a_study_whose_only_participant_is_excluded_has_a_report_and_an_export(tmp_path):
    study = write_study(tmp_path)
    take_part(study)
    save_changes(study, excluded(study.records().participants[0], "Works here"))
    page = ReportPage(report_on(study.store_path, tmp_path / "report.html"))
    assert page.row("Participants", "Analysed")["People"] == "0" and "Success" not in page.tables
    with study.open_store() as store:
        export_study(store, tmp_path / "export")
    assert [row["measured"] for row in rows(tmp_path / "export" / "trials.csv")] == ["0", "0"]

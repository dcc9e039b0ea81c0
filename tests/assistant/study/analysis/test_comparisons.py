"""Reports and exports of within-subjects, mixed and imported studies, against direct computations."""

import csv
import gzip
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from assistant.errors import UserError
from assistant.study.analysis.outcomes import TrialOutcome, overruled, save_changes
from assistant.study.analysis.results import EpisodeOptions
from assistant.study.design.questionnaires import NASA_TLX
from assistant.study.export import export_study
from assistant.study.folder import Study
from assistant.study.report import write_report
from assistant.study.session.runner import Stage
from db.importing import import_file
from db.queries.studies import Ending, Flag
from db.store import Store
from tests.assistant.study.lab import FILE, FIXTURE, SAVE, session_at, write_study
from tests.assistant.study.pages import ReportPage
from trainer.report.page import p_value

MIXED = '''[[conditions]]\nname = "menu"\ngroup = "desk"\n[[conditions]]\nname = "toolbar"\ngroup = "desk"
[[conditions]]\nname = "phone menu"\ngroup = "phone"\n[[conditions]]\nname = "phone bar"\ngroup = "phone"'''


def run_study(folder, people, *changes):
    """Everyone saves in each condition, at a pace and with ratings that are drawn at random."""
    text, chance = FIXTURE.with_name("protocol-2.toml").read_text(), random.Random(1)
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "protocol.toml").write_text(text)
    study = Study.open(folder)
    for number in range(people):
        with session_at(study) as booth:
            booth.enrol(may_share=number > 0, age=str(20 + 5 * number))
            runner = booth.runner
            while runner.stage is not Stage.FINISHED:
                if runner.stage is Stage.QUESTIONS:
                    names = ["seq", "umux_1", "umux_2", *(item.name for item in NASA_TLX)]
                    runner.answer({name: chance.randint(1, 7) for name in names} | {"better": f"<i>View {number}"})
                else:
                    success = runner.session.next_task.success
                    booth.do_task([FILE, *success] if success else [Ending.DONE], chance.randint(1, 9))
    return study


def report_of(store, folder, **options):
    write_report(store, folder / "report.html", **options)
    return ReportPage((folder / "report.html").read_text(encoding="utf-8"))


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(table, name, condition):
    return np.array([float(row[name]) for row in table if row["condition"] == condition and row.get("practice") != "1"])


def test_conditions_that_everyone_meets_are_compared_in_pairs(tmp_path):
    study = run_study(tmp_path, 6)
    with study.open_store() as store:
        page = report_of(store, tmp_path)
        export_study(store, tmp_path / "export", everyone=True)
    trials, periods = (rows(tmp_path / "export" / f"{name}.csv") for name in ("trials", "periods"))
    for measure, table, name, change in (
        ("Time on task", trials, "seconds", np.log),
        ("SEQ", trials, "seq", np.array),
        ("UMUX-Lite", periods, "umux_lite", np.array),
        ("NASA-TLX", periods, "nasa_tlx", np.array),
    ):
        expected = stats.ttest_rel(*(change(column(table, name, condition)) for condition in ("toolbar", "menu")))
        row = page.row("Conditions compared", measure, "toolbar against menu", table=1)
        assert (row["Test"], row["People"], row["p"]) == ("paired t", "6 pairs", p_value(expected.pvalue))
    by_period = [[float(row["seconds"]) for row in trials if (row["task"], row["period"]) == ("Save", n)] for n in "21"]
    order = page.row("Conditions compared", "Time on task", "Period 2 against 1", table=2)
    assert order["p"] == p_value(stats.ttest_rel(*np.log(by_period)).pvalue)
    assert "<i>View 1" in page.text["Open answers"] and "View 0" not in page.text["Open answers"]
    assert page.row("Participants", "age", table=2)["Mean"] == "32.5"
    assert "menu then toolbar (3), toolbar then menu (3)" in page.text["Method"]
    wide = rows(tmp_path / "export" / "wide.csv")
    assert [float(row["condition2_task1_seconds"]) for row in wide] == column(trials, "seconds", "toolbar").tolist()
    assert "<i>View 0" in [row["text"] for row in rows(tmp_path / "export" / "answers.csv")]


def test_a_mixed_design_gets_its_main_effects_and_interaction(tmp_path):
    conditions = '[[conditions]]\nname = "menu"\n\n[[conditions]]\nname = "toolbar"'
    study = run_study(tmp_path, 8, ('"within"', '"mixed"'), (conditions, MIXED))
    with study.open_store() as store:
        page = report_of(store, tmp_path)
        export_study(store, tmp_path / "export", everyone=True)
    periods = rows(tmp_path / "export" / "periods.csv")
    a, b, c, d = (column(periods, "nasa_tlx", name) for name in ("menu", "toolbar", "phone menu", "phone bar"))
    expected = {
        "phone bar against phone menu": stats.ttest_rel(d, c),
        "phone menu against menu": stats.ttest_ind(c, a, equal_var=False),
        "Group phone against desk": stats.ttest_ind(c + d, a + b, equal_var=False),
        "toolbar and phone bar against menu and phone menu": stats.ttest_rel([*b, *d], [*a, *c]),
        "Interaction: (phone bar against phone menu) against (toolbar against menu)": stats.ttest_ind(
            d - c, b - a, equal_var=False
        ),
    }
    for name, test in expected.items():
        assert page.row("Conditions compared", "NASA-TLX", name, table=1)["p"] == p_value(test.pvalue)


def test_changed_and_flagged_trials_are_counted(tmp_path):
    study = run_study(tmp_path, 1)
    ((_, first, second),) = study.records().trials.values()
    save_changes(study, overruled(first, TrialOutcome.FAILURE, "Saved the wrong note"))
    earlier = {"succeeded": False, "ending": Ending.DONE, "seconds": 99}
    save_changes(study, replace(second, flags=[Flag.RETRY], first_score=earlier))
    with study.open_store() as store:
        page = report_of(store, tmp_path)
    assert "Of 2 trials: 1 overruled, 1 rescored, 1 flagged" in page.text["Summary"]
    row = page.row("Participants", "Save: overruled from success to failure", table=1)
    assert row["Reason"] == "Saved the wrong note" and "from no success to success" in page.text["Participants"]


def test_a_study_of_the_first_release_has_a_report_and_an_export(tmp_path):
    study = write_study(tmp_path)
    study.store_path.write_bytes(gzip.decompress(FIXTURE.with_name("study-1.db.gz").read_bytes()))
    with study.open_store() as store:
        page = report_of(store, tmp_path)
        export_study(store, tmp_path / "export", everyone=True)
    assert page.row("Participants", "Analysed")["People"] == "3"
    assert page.row("Success", "Save", "new", table=1)["Assisted"] == "1"
    assert SAVE in [row["destination"] for row in rows(tmp_path / "export" / "trials.csv")]


def imported(folder, header, lines, users=None):
    (folder / "events.csv").write_text("\n".join([header, *lines]))
    if users:
        (folder / "users.csv").write_text("\n".join(users))
    store = Store.open(folder / "store.db")
    import_file(store, folder / "events.csv", users and folder / "users.csv")
    return store


def test_four_people_with_fifty_attempts_each_are_four_people(tmp_path):
    lines = [f"{n},u{user},Find,a,{user > 0}" for user in range(4) for n in range(50)]
    with imported(tmp_path, "episode,user,goal,action,outcome", lines) as store:
        row = report_of(store, tmp_path).row("Success", "Find")
    assert (row["People"], row["Attempts"], row["Success"]) == ("4", "200", "75% (29% to 97%)")


def test_imported_conditions_are_paired_where_people_met_both(tmp_path):
    lines = [
        f"{design},u{user},Find,a,{'yes' if user < successes else 'no'},{design}"
        for design, successes in (("A", 3), ("B", 10))
        for user in range(12)
    ]
    with imported(tmp_path, "episode,user,goal,action,outcome,condition", lines) as store:
        row = report_of(store, tmp_path).row("Conditions compared", "Success", "B against A", table=1)
    assert (row["Test"], row["People"], row["p"]) == ("McNemar mid-p", "12 pairs", p_value(0.5**7))


def test_right_endings_and_a_condition_attribute_judge_imported_episodes(tmp_path):
    ends = ["Wrong"] * 14 + ["Right"] * 7 + ["Also right"] * 3
    lines = [f"1,u{user},Find,{step}" for user, end in enumerate(ends) for step in ("Top", end)]
    users = ["user,Site", *(f"u{user},{'xyz'[user // 8]}" for user in range(24))]
    key = tmp_path / "key.csv"
    key.write_text("Task;Answer\nfind;right\nFind;Also right\nFind;Rihgt\n")
    options = EpisodeOptions(key, "site")
    with imported(tmp_path, "episode,user,goal,action", lines, users) as store:
        page = report_of(store, tmp_path, options=options)
        export_study(store, tmp_path / "export", options=options)
        with pytest.raises(UserError, match=r"Nobody has the attribute “arm”\. There are Site"):
            report_of(store, tmp_path, options=EpisodeOptions(condition="arm"))
        key.write_text("goal,action\nFnid,Right\n")
        with pytest.raises(UserError, match="No episode has the goal “Fnid”"):
            report_of(store, tmp_path, options=options)
    assert page.row("Success", "Find")["Succeeded"] == "10" and "Nobody ever took “Rihgt”" in page.text["Summary"]
    assert "went wrong after “Top”" in page.text["Findings"] and "chose “Wrong” (14)" in page.text["Findings"]
    expected = stats.kruskal([0] * 8, [0] * 6 + [1] * 2, [1] * 8).pvalue
    assert page.row("Conditions compared", "Success", table=1)["p"] == p_value(expected)
    assert page.row("Paths", "Wrong", table=1)["y"] == "75%"
    trials = rows(tmp_path / "export" / "trials.csv")
    assert {row["hesitated"] for row in trials} == {""} and sum(int(row["went_wrong"]) for row in trials) == 14
    assert [(row["success"], row["destination"]) for row in trials] == [(str(int(end != "Wrong")), end) for end in ends]

import random
import re

import pytest

from assistant.study.field import report
from assistant.study.field.collecting import collect
from assistant.study.report.cells import step_names
from assistant.words import stored_name
from tests.assistant.study.field.deployment import PROTOCOL, SimulatedDesk, at, invited
from tests.assistant.study.pages import ReportPage


def report_on(folder, people, live):
    study, paths = invited(folder / "study", people, re.sub("conditions = .*", "", PROTOCOL))
    for number, path in enumerate(paths):
        desk = SimulatedDesk(folder / f"home-{number}", path, may_train=True)
        live(desk)
        collect(study, *desk.send(folder / "post"))
        desk.stop()
    with study.open_store() as store:
        report.write_field_report(store, folder / "report.html", study.protocol.name)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_charts_of_one_day_and_one_condition(tmp_path):
    def live(desk):
        desk.work(at(1, 15), "Layout", "Send")
        desk.recording.answer(4)
        desk.work(at(1, 16), "Open", "Write")
        desk.recording.answer("Export")

    texts = re.findall(r"<text[^>]*>([^<]*)<", report_on(tmp_path, 1, live))
    assert {"05 May", "11 May", "Mean rating", "Export"} <= set(texts) and "all" not in texts
    assert not [text for text in texts[texts.index("Each person's day of use") :] if re.fullmatch(r"\d\.\d+", text)]


def test_goals_that_an_amendment_dropped_still_count(tmp_path):
    amended = PROTOCOL.replace('"Export"', '"Publish"').replace(
        "seed = 3", 'seed = 3\namendments = ["Renamed a goal."]'
    )
    for protocol, goal in ((PROTOCOL, "Export"), (amended, "Publish")):
        study, (path,) = invited(tmp_path / "study", 1, protocol)
        desk = SimulatedDesk(tmp_path / goal, path, may_train=True)
        desk.work(at(1, 16), "Open", "Write")
        desk.recording.answer(goal)
        collect(study, *desk.send(tmp_path / "post"))
        desk.stop()
    with study.open_store() as store:
        report.write_field_report(store, tmp_path / "report.html", study.protocol.name)
    page = ReportPage((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert [page.row("Tasks that people named", goal)["Times"] for goal in ("Export", "Publish")] == ["1", "1"]
    assert "Renamed a goal." in page.text["Method"]


def test_routines_are_searched_in_everyones_work_and_timed_without_breaks(tmp_path, monkeypatch):
    rng = random.Random(1)

    def live(desk):
        for minute in range(0, 400, 10):
            desk.work(at(1, 9) + 60 * minute, *(f"Other {rng.randrange(40)}" for _ in range(6)), "Open", "Choose")
            desk.work(desk.now + 200, "Format", "Write")

    for module in ("trainer.discovery", report.__name__):
        monkeypatch.setattr(f"{module}.MOST_ACTIONS", 360)
    page = ReportPage(report_on(tmp_path, 3, live))
    routine = page.row("Routines", "Write in Editor")
    assert (routine["People"], routine["Median seconds"]) == ("3", "4.0")
    assert "latest 120 events of each person" in page.text["Routines"]


@pytest.mark.parametrize(
    ("label", "spoken", "short"),
    [
        ("Editor: typing in", "Typing in an unnamed field", "typing in (unnamed)"),
        ("Editor: typing in Find >", "Typing in an unnamed field in Find", "typing in Find > (unnamed)"),
        ("Editor: scroll in", "Scroll in an unnamed area", "scroll in (unnamed)"),
        ("Editor: button Log in", "Button “Log in”", "button Log in"),
    ],
)
def test_a_control_without_a_name_is_called_so(label, spoken, short):
    assert (stored_name(label, with_app=False), step_names([label])[label]) == (spoken, short)

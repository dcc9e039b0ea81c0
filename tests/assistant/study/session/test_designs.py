"""Within-subjects studies, walk-throughs, looking at a session, and studies of format 1."""

import gzip
import shutil
from pathlib import Path

import pytest

from assistant.capture.events import Picture, Rect
from assistant.engine.behaviour.training import train_from_store
from assistant.errors import UserError
from assistant.study import commands
from assistant.study.design.checking import check_study
from assistant.study.folder import Study
from assistant.study.session.runner import Stage
from assistant.study.session.subtitles import parse_video_time, write_subtitles
from assistant.study.session.timeline import read_pictures, read_timeline
from db.errors import StoreError
from db.queries.studies import Ending
from db.store import Store
from tests.assistant.engine.behaviour.scripted_browsing import MANNERS, SimulatedBrowser, record_manners
from tests.assistant.study.lab import DIRECT, FILE, FIXTURE, SAVE, session_at, take_part, write_study
from tests.assistant.study.simulated import write_guided_example
from trainer.behaviour.options import BehaviourMethod, Options

FORMAT_2 = FIXTURE.with_name("protocol-2.toml")


def test_everyone_meets_both_designs_and_is_asked_after_each(tmp_path):
    study = Study.open(Path(shutil.copy(FORMAT_2, tmp_path)))
    assert study.digest == "87aa3e33872876bad904cab713e03bdad641c6a1c83f183b8c08916a754c774e"
    for _ in range(2):
        pages = []
        with session_at(study) as booth:
            booth.check()
            booth.runner.consent(may_train=True, may_share=True)
            with pytest.raises(UserError, match="from 18 to 99"):
                booth.runner.give_profile({"age": "4o"})
            booth.runner.give_profile({"age": "41,0"})
            while booth.runner.stage is not Stage.FINISHED:
                if questions := booth.runner.session.open_questions:
                    pages.append([item.name for item in questions.items])
                    booth.runner.answer({"seq": 5, "umux_1": 7, "better": " The second. "})
                else:
                    booth.do_task([FILE, SAVE, Ending.DONE])
        assert [page[0] for page in pages] == ["seq", "tlx_mental", "seq", "tlx_mental", "better"]
    records = study.records()
    assert [[(it.period, it.condition, it.task, it.succeeded) for it in own] for own in records.trials.values()] == [
        [(1, "menu", "Warm-up", True), (1, "menu", "Save", True), (2, "toolbar", "Save", False)],
        [(1, "toolbar", "Warm-up", True), (1, "toolbar", "Save", False), (2, "menu", "Save", True)],
    ]
    answers = records.answers[records.participants[0].id]
    assert sorted((it.period, it.value) for it in answers if it.item == "umux_1") == [(1, 7), (2, 7)]
    assert [(it.period, it.text) for it in answers if it.item == "better"] == [(0, "The second.")]
    assert [person.profile for person in records.people.values()] == [{"age": "41"}] * 2


def test_the_check_says_when_a_guided_arm_would_get_no_hint_and_a_walkthrough_always_leads(tmp_path):
    study = write_guided_example(tmp_path)
    assert not [line for line in check_study(study) if "would get a hint" in line and "weekly" in line]
    text = study.text.replace('"Practice Mail: button Use weekly template",', "").replace("New message", "Reply")
    study.path.write_text(text := text.replace('"Practice Mail: button Attach report",', ""))
    (line,) = [line for line in check_study(Study.open(tmp_path)) if "weekly" in line]
    assert line.startswith("Nobody in “guided” would get a hint")
    study.path.write_text(text.replace("guidance = true", "walkthrough = true"))
    assert not [line for line in check_study(Study.open(tmp_path)) if "hint" in line]
    with session_at(Study.open(tmp_path), pilot=True, condition="guided") as booth:
        booth.enrol()
        booth.do_task([Ending.DONE])
        booth.runner.start_task()
        assert booth.runner.walkthrough_hint.goal == booth.runner.trial.task.name and booth.runner.hint is None


@pytest.mark.parametrize("allows_pictures", [True, False])
def test_a_session_is_a_timeline_with_pictures_and_subtitles_until_it_is_withdrawn(tmp_path, allows_pictures):
    study = write_study(tmp_path, ("readable_content = true", "pictures = true"))
    with session_at(study) as booth:
        booth.check()
        booth.runner.consent(may_train=False, may_share=False, allows_pictures=allows_pictures)
        booth.runner.give_profile({})
        assert booth.policy.pictures == allows_pictures
        booth.runner.add_sync_mark()
        booth.wait(10)
        booth.runner.start_task()
        booth.click(FILE)
        booth.wait(2)
        booth.runner.take_screen()
        booth.wait(20)
        booth.runner.add_note("Quote", "Where is <it>?")
        booth.runner.return_screen()
        booth.click(SAVE, after=6)
        if allows_pictures:
            booth.runner.observe(Picture(booth.now, b"telling pixels", Rect(1, 2, 3, 4)))
        assert not booth.policy.pictures
        code = booth.finish()
    timeline = read_timeline(study, study.records().participants[0].id)
    first = timeline.trials[0]
    assert [(each.time - first.trial.started_at, each.kind, each.text) for each in first.entries] == [
        (0, "Task", "Save"),
        (1, "Step", "Menu File"),
        (1, "Pause", "Nothing for 8 s"),
        (3, "Moderator", "The clock stood still"),
        (3, "Note", "Quote: Where is <it>?"),
        (29, "Step", "Menu item File › Save"),
        (29, "End", "Reached the goal; counts as success"),
    ]
    assert read_pictures(study, first.trial) == (
        {first.entries[5].picture: (b"telling pixels", (1, 2, 3, 4))} if allows_pictures else {}
    )
    for name, cue in (
        ("a.srt", "00:01:36,500 --> 00:01:40,500\n[Note] Quote: Where is ‹it›?\n"),
        ("a.VTT", "00:01:36.500 --> 00:01:40.500\n[Note] Quote: Where is &lt;it&gt;?\n"),
    ):
        write_subtitles(study, timeline, tmp_path / name, parse_video_time("1:23,5"))
        assert cue in (tmp_path / name).read_text(encoding="utf-8")
    assert str(tmp_path / "a.srt") in commands.withdraw(study, code)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"telling pixels" in path.read_bytes()]


def test_a_timeline_has_behaviours_by_the_studys_own_model(tmp_path):
    browsing = ('["Editor"]', '["Editor", "Chromium"]\nsites = ["*"]\nread_pages = true')
    study, browser = write_study(tmp_path / "study", browsing, ("time_limit = 60", "")), SimulatedBrowser()
    with Store.open(tmp_path / "simulated.db") as store:
        record_manners(store, "ann", seed=0)
        train_from_store(store, study.folder / "behaviour.foretask", Options(BehaviourMethod.MLP), 60, None)
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        browser.now = booth.now + 1
        for event in browser.browse(MANNERS["exploring"]):
            booth.wait(event.time - booth.now)
            booth.runner.observe(event)
        booth.click(SAVE)
    (trial,) = read_timeline(study, study.records().participants[0].id).trials
    assert [entry.text for entry in trial.entries if entry.kind == "Behaviour"] == ["Probably exploring"]


def test_another_studys_store_is_refused(tmp_path):
    ours, twin = write_study(tmp_path / "ours"), write_study(tmp_path / "twin")
    other = write_study(tmp_path / "other", ('name = "Notes"', 'name = "Mail"'))
    namesake = write_study(tmp_path / "namesake", ("Save the note.", "Print it."))
    for study in (twin, other, namesake):
        take_part(study)
    with pytest.raises(StoreError, match="holds the study “Mail”, not “Notes”"):
        commands.merge(ours, [other.store_path])
    take_part(ours)
    with pytest.raises(StoreError, match="also called “Notes”"):
        commands.merge(ours, [twin.store_path, namesake.store_path])
    commands.merge(ours, [twin.store_path])
    assert len(ours.records().participants) == 2


def test_a_study_of_format_1_resumes_goes_on_and_reports(tmp_path):
    """The first release made the store: two people finished, and a third stopped after one assisted task."""
    study = write_study(tmp_path)
    study.store_path.write_bytes(gzip.decompress(FIXTURE.with_name("study-1.db.gz").read_bytes()))
    assert check_study(study) == []
    with session_at(study) as booth:
        booth.check()
        assert booth.runner.session.next_task.name == "Open" and not booth.policy.follows_pages
        booth.finish(DIRECT)
    take_part(study)
    records = study.records()
    assert [each.condition_order for each in records.participants] == [["old"], ["old"], ["new"], ["new"]]
    assert [trial.condition for own in records.trials.values() for trial in own] == ["old"] * 4 + ["new"] * 4
    resumed = read_timeline(study, records.participants[2].id).trials[0]
    assert resumed.outcome == "assisted" and "Looked under Edit" in [entry.text for entry in resumed.entries]
    commands.report(study)
    commands.export(study, everyone=True)
    assert "I trusted the editor." in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Looked under Edit" in "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("export/*.csv"))

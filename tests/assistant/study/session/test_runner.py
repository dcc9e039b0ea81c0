import shutil
import sys
import time

import pytest

from assistant.capture.events import Gap, GapReason, Health, Policy
from assistant.errors import UserError
from assistant.study.analysis.outcomes import TrialOutcome, excluded, marked, save_changes
from assistant.study.analysis.progress import flow
from assistant.study.analysis.results import read_results
from assistant.study.folder import Study
from assistant.study.session.launcher import Launcher
from assistant.study.session.runner import Stage
from db.errors import StoreError
from db.queries.activity import read_behaviour_stretches, read_events
from db.queries.people import list_people
from db.queries.sequences import read_sequences
from db.queries.studies import Ending, Mark
from tests.assistant.study.lab import DIRECT, EDIT, FILE, NOTE, OPEN, SAVE, session_at, take_part, write_study
from tests.assistant.study.simulated import write_guided_example


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


def attempts(study):
    with study.open_store() as store:
        return read_results(store).attempts


def examples(study):
    with study.open_store() as store:
        return [(each.goal, each.labels) for each in read_sequences(store)]


def test_nothing_goes_on_without_a_click_and_nothing_is_stored_without_consent(study):
    with session_at(study) as booth:
        with pytest.raises(UserError, match="click"):
            booth.runner.begin()
        booth.check()
        assert booth.runner.policy == Policy()
        booth.click(EDIT)
        booth.runner.decline()
        assert (list_people(booth.store), list(read_events(booth.store))) == ([], [])
    assert flow(study.records())[:2] == (1, 0)
    assert not study.records().protocols


def test_only_what_happens_between_start_and_the_end_is_recorded(study):
    with session_at(study) as booth:
        booth.enrol(experience="new")
        assert booth.policy.apps == ("Editor",)
        booth.click(EDIT)
        booth.runner.start_task()
        booth.click(EDIT, after=0.1, delay=0.2)
        booth.click(FILE)
        booth.click(SAVE, after=2, delay=0.25)
        assert booth.runner.stage is Stage.QUESTIONS
        booth.click(EDIT)
        booth.finish()
        assert booth.policy == Policy()
        assert len(list(read_events(booth.store))) == 4
    assert sorted(examples(study)) == [("Open", [OPEN, NOTE]), ("Save a note", [FILE, SAVE])]
    assert attempts(study)[0].seconds == 2.85


@pytest.mark.parametrize(
    ("script", "outcome", "seconds"),
    [
        ([FILE, "Editor: menu item file > SAVE…"], TrialOutcome.SUCCESS, 2),
        ([FILE, Ending.DONE], TrialOutcome.FAILURE, 2),
        ([Ending.GAVE_UP], TrialOutcome.ABANDONED, 1),
        ([FILE, 58.1, SAVE], TrialOutcome.TIMED_OUT, 60),
    ],
)
def test_how_a_task_ends_and_only_a_success_is_learned(study, script, outcome, seconds):
    take_part(study, DIRECT | {"Save": script})
    assert (attempts(study)[0].outcome, attempts(study)[0].seconds) == (outcome, seconds)
    assert ("Save a note" in dict(examples(study))) == (outcome is TrialOutcome.SUCCESS)


def test_a_success_that_capture_reports_just_after_done_counts(study):
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        booth.wait(5)
        booth.runner.end_task(Ending.DONE)
        booth.click(SAVE, after=0.1, delay=0.3)
    assert (attempts(study)[0].outcome, attempts(study)[0].seconds) == (TrialOutcome.SUCCESS, 4.8)


@pytest.mark.parametrize("report", [Gap(GapReason.SLEEP, 0, 2e9), Health(False), Health(True, dropped_events=3)])
def test_a_trial_that_capture_did_not_see_whole_is_a_fault(study, report):
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        booth.runner.observe(report)
        booth.click(SAVE)
    assert (attempts(study)[0].outcome, examples(study)) == (TrialOutcome.FAULT, [])


def test_a_crash_resumes_at_the_same_task_and_its_fragment_is_never_learned(study, tmp_path):
    with session_at(study) as booth:
        booth.enrol(experience="new")
        booth.do_task(DIRECT["Save"])
        booth.runner.answer({"seq": 6})
        booth.runner.start_task()
        booth.click(EDIT)
        booth.runner.trial.session.writer.flush()
        code = booth.runner.session.code
        shutil.copytree(study.folder, tmp_path / "as the crash left it")
    crashed = Study.open(tmp_path / "as the crash left it")
    with session_at(crashed) as booth:
        booth.check()
        assert (booth.runner.stage, booth.runner.session.next_task.name) == (Stage.PROMPT, "Open")
        assert booth.finish() == code
    assert [each.outcome for each in attempts(crashed)] == [
        TrialOutcome.SUCCESS,
        TrialOutcome.FAULT,
        TrialOutcome.SUCCESS,
    ]
    assert sorted(examples(crashed)) == [("Open", [OPEN, NOTE]), ("Save a note", [FILE, SAVE])]


def test_a_trial_waits_while_the_store_cannot_be_written(study, monkeypatch):
    def refuse(*_):
        raise StoreError("The disk is full.")

    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        with monkeypatch.context() as full_disk:
            full_disk.setattr(booth.store, "writing", refuse)
            booth.click(SAVE)
            booth.wait(100)
            assert booth.runner.stage is Stage.TASK and "The disk is full." in booth.runner.problem
        booth.wait(1)
        assert (booth.runner.stage, booth.runner.problem) == (Stage.QUESTIONS, "")
    assert (attempts(study)[0].seconds, examples(study)) == (1, [("Save a note", [SAVE])])


def test_open_questions_are_asked_on_resuming_and_declined_ones_are_not(study):
    with session_at(study) as booth:
        booth.enrol()
        booth.do_task(DIRECT["Save"])
    for stage in (Stage.QUESTIONS, Stage.PROMPT):
        with session_at(study) as booth:
            booth.check()
            assert booth.runner.stage is stage
            if stage is Stage.QUESTIONS:
                booth.runner.answer({})
    assert attempts(study)[0].ratings == {"seq": None}


def test_a_dropout_and_an_excluded_person_are_replaced_in_their_slots(study):
    take_part(study, pilot=True)
    take_part(study)
    with session_at(study) as booth:
        booth.enrol()
    with session_at(study) as booth:
        booth.runner.replace_dropout("Did not come back")
        booth.enrol()
        booth.finish()
    save_changes(study, excluded(study.records().participants[1], "Knew the editor"))
    assert len(examples(study)) == 2
    take_part(study)
    people = study.records().participants
    assert [each.slot for each in people] == [None, 0, 1, 1, 0]
    assert (people[2].condition, people[2].task_order) == (people[3].condition, people[3].task_order)


def test_marks_need_a_reason_and_decide_what_is_learned(study):
    with session_at(study) as booth:
        booth.enrol()
        booth.runner.start_task()
        with pytest.raises(UserError, match="reason"):
            booth.runner.change_trial(lambda trial: marked(trial, Mark.ASSISTED, " "))
        booth.click(SAVE)
        booth.runner.change_trial(lambda trial: marked(trial, Mark.ASSISTED, "Pointed at File"))
    (attempt,) = attempts(study)
    assert (attempt.outcome, attempt.seconds) == (TrialOutcome.ASSISTED, 1)
    assert examples(study) == []
    save_changes(study, marked(attempt.trial, Mark.NONE, ""))
    assert examples(study) == [("Save a note", [SAVE])]


def test_nothing_is_learned_from_someone_who_did_not_agree_to_it(study):
    take_part(study, may_train=False)
    assert (len(attempts(study)), examples(study)) == (2, [])


def test_content_is_in_no_byte_unless_the_consent_says_so_and_still_matches_the_path(tmp_path):
    study = write_study(tmp_path, ("readable_content = true", ""))
    take_part(study)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"Salary" in path.read_bytes()]
    with study.open_store() as store:
        results = read_results(store)
    (opened,) = results.measured["Open"]
    assert results.route(opened).names(opened.steps) == (OPEN, "Editor: row Notes > *")


def test_a_behaviour_task_cannot_fail_and_labels_a_stretch_but_not_for_a_pilot(tmp_path):
    study = write_study(
        tmp_path, ('prompt = "Open a note."', 'prompt = "Look."\nbehaviour = "scanning"\ntime_limit = 9')
    )
    take_part(study, DIRECT | {"Open": [OPEN, 20]}, pilot=True)
    code = take_part(study, DIRECT | {"Open": [OPEN, 20]})
    assert attempts(study)[1].outcome is TrialOutcome.RECORDED
    with study.open_store() as store:
        assert [stretch[:2] for stretch in read_behaviour_stretches(store)] == [("scanning", code)]


def test_both_arms_log_the_same_hints_but_only_one_sees_them_or_is_learned_from(tmp_path):
    study, seen = write_guided_example(tmp_path), {}
    for _ in range(4):
        with session_at(study) as booth:
            booth.enrol(experience="expert")
            booth.do_task([Ending.DONE])
            booth.runner.start_task()
            # The same steps whatever was assigned: the hints must name what is being done.
            for name in ("New message", "Use weekly template"):
                booth.click(f"Practice Mail: button {name}")
            seen[booth.runner.session.participant.condition] = booth.runner.hint
            booth.click("Practice Mail: button Attach report")
            booth.runner.end_task(Ending.GAVE_UP)
            booth.wait(1)
            booth.finish({task.name: ["Practice Mail: button Send", Ending.DONE] for task in study.protocol.tasks})
    assert seen["control"] is None and seen["guided"].goal == "Send the weekly report"
    logs = {
        (each.condition, each.task): [(hint.goal, hint.step, hint.outcome) for hint in each.trace.hints]
        for each in attempts(study)
        if each.trial.ending == Ending.GAVE_UP
    }
    assert len(logs) == 4 and len({tuple(log) for log in logs.values()}) == 1
    assert ("Send the weekly report", "Practice Mail: button Attach report", "followed") in logs.popitem()[1]
    shown = {(each.condition, hint.is_shown) for each in attempts(study) for hint in each.trace.hints}
    assert shown == {("control", False), ("guided", True)}
    with study.open_store() as store:
        control = {each.member.person.code for each in read_results(store).attempts if each.condition == "control"}
        assert {each.person for each in read_sequences(store)} == control


def test_a_start_command_gets_its_arguments_as_typed(tmp_path):
    launcher, script = Launcher(tmp_path), "import os, sys, time; os.mkdir(sys.argv[1]); time.sleep(60)"
    launcher.start([sys.executable, "-c", script, "$HOME; a b"])
    deadline = time.monotonic() + 60
    while not (launcher.workspace / "$HOME; a b").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    launcher.close()


def test_a_missing_program_is_said_and_the_task_can_still_be_done(tmp_path):
    study = write_study(tmp_path, ("time_limit = 60", 'start = "no-such-editor"'))
    with session_at(study) as booth:
        booth.enrol()
        assert "no-such-editor is not on this machine" in booth.runner.problem
        booth.finish()

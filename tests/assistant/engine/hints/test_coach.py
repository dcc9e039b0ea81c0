import random

import pytest

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Gap, GapReason, Presence
from assistant.engine.guides.drafts import draft_guide, export_guide
from assistant.engine.guides.installed import install_guide, read_guide
from assistant.engine.hints.hint import Reason
from assistant.settings import HintPolicy
from db.queries.hints import read_hints
from tests.assistant.engine.traces import EXPORT, TABLE, UNRELATED

GUIDED = [None, *EXPORT[2:], None]
SILENT = [None] * len(EXPORT)


def test_a_task_is_hinted_from_its_second_step_until_it_is_done(taught):
    assert taught.do(*EXPORT) == GUIDED
    assert taught.do(*TABLE) == [None, *TABLE[2:], None]


def test_unrelated_work_shows_nothing(taught):
    assert not any(taught.do(*UNRELATED, EXPORT[0], *UNRELATED, EXPORT[-1]))


@pytest.mark.parametrize("threshold", [0.3, 0.7, 0.95])
def test_no_hint_is_ever_at_or_below_the_threshold(taught, threshold):
    taught.assistant.update_settings(threshold=threshold, manners=HintPolicy(cool_down_seconds=0, hourly_cap=999))
    chance, shown = random.Random(1), 0
    for _ in range(100):
        for name in chance.choice([EXPORT, TABLE, chance.sample(UNRELATED, 3)])[: chance.randint(1, 5)]:
            taught.do(name)
            taught.wait(chance.choice([0, 0, 6]))
            if taught.hint:
                shown += 1
                assert taught.assistant.guidance.coach.beliefs[taught.hint.goal] >= taught.hint.confidence > threshold
    assert shown


def test_raising_the_threshold_takes_the_hint_away_at_once(taught):
    taught.do(*EXPORT[:2])
    assert taught.hint.confidence < 0.99
    taught.assistant.update_settings(threshold=0.99)
    assert taught.hint is None


def test_a_fluent_person_gets_nothing_until_they_hesitate(taught):
    assert [taught.do(*EXPORT) for _ in range(4)] == [GUIDED] * 3 + [SILENT]
    taught.restart()
    assert taught.do(*EXPORT[:3]) == SILENT[:3]
    taught.wait(5)
    assert (taught.hinted, taught.hint.reason) == (EXPORT[3], Reason.HESITATION)


def test_going_astray_brings_the_hint_back(taught):
    for _ in range(3):
        taught.do(*EXPORT)
    taught.do(*EXPORT[:2], UNRELATED[0], EXPORT[2])
    assert (taught.hinted, taught.hint.reason) == (EXPORT[3], Reason.ASTRAY)


def test_a_hesitant_run_does_not_count_as_fluent(taught):
    taught.do(*EXPORT[:2])
    taught.wait(10)
    taught.do(*EXPORT[2:])
    assert taught.assistant.guidance.coach.feedback["Export"].fluent_runs == 0


def test_a_hint_goes_when_the_person_does_nothing_or_a_gap_begins(taught):
    taught.do(*EXPORT[:2])
    taught.wait(60)
    assert taught.hint is None
    taught.wait(100)
    assert taught.do(*TABLE[:2])[-1]
    taught.report(Gap(GapReason.LOCK, taught.now, taught.now))
    assert taught.hint is None


def test_a_hint_waits_while_the_person_is_in_another_application(taught):
    taught.do(*EXPORT[:2])
    taught.report(Presence(inside=False))
    assert taught.hint is None
    taught.report(Presence(inside=True))
    assert taught.hinted == EXPORT[2]


def test_not_this_cools_down_and_is_learned_from(taught):
    taught.do(*EXPORT[:2])
    taught.assistant.guidance.reject("Export")
    assert not any(taught.do(*TABLE))
    taught.wait(100)
    taught.restart()
    assert taught.do(*EXPORT) == [None, None, *GUIDED[2:]]
    assert taught.do(*EXPORT) == GUIDED, "finishing the task shows that the beginning did mean it"


def test_not_this_can_be_undone(taught):
    taught.do(*EXPORT[:2])
    taught.assistant.guidance.reject("Export")
    taught.assistant.guidance.undo_rejection()
    assert taught.do(*EXPORT) == GUIDED


def test_mute_holds_for_one_task_until_it_is_undone(taught):
    taught.assistant.guidance.mute("Export")
    taught.restart()
    assert taught.do(*EXPORT) == SILENT
    assert any(taught.do(*TABLE))
    taught.assistant.guidance.unmute("Export")
    assert taught.do(*EXPORT) == GUIDED


def test_a_snooze_ends_by_itself(taught):
    taught.assistant.switch.snooze(10)
    assert taught.do(*EXPORT) == SILENT
    taught.wait(600)
    assert taught.do(*EXPORT) == GUIDED


def test_the_hourly_cap_counts_tasks_and_not_steps(taught):
    taught.assistant.update_settings(manners=HintPolicy(hourly_cap=2, fluent_after=99))
    assert [taught.do(*EXPORT) for _ in range(3)] == [GUIDED, GUIDED, SILENT]
    taught.wait(3600)
    assert taught.do(*EXPORT) == GUIDED


def test_close_reading_is_not_interrupted_and_wandering_waits_less(taught):
    coach = taught.assistant.guidance.coach
    taught.assistant.update_settings(manners=HintPolicy(fluent_after=1))
    taught.do(*EXPORT, *EXPORT[:2])
    coach.reading_closely = True
    taught.now += 6
    coach.tick()
    assert coach.hint is None
    taught.do(EXPORT[2])
    coach.wandering = True
    taught.now += 3
    coach.tick()
    assert coach.hint.reason is Reason.HESITATION


def test_each_hint_is_logged_with_its_outcome(taught):
    taught.do(*EXPORT[:3])
    taught.assistant.guidance.skip_step()
    taught.assistant.guidance.reject("Export")
    taught.assistant.flush()
    assert sorted(hint.outcome for hint in read_hints(taught.assistant.store)) == ["followed", "rejected", "skipped"]


def test_a_task_that_is_also_in_a_guide_is_still_hinted(taught, tmp_path):
    assistant = taught.assistant
    export_guide(assistant.store, draft_guide(assistant.store, ["Export"]), "Mine", (), tmp_path / "guide")
    install_guide(assistant.home, assistant.store, read_guide(tmp_path / "guide"))
    taught.restart()
    assert taught.assistant.library.goals == ["Export", "Export (Mine)", "Table"]
    assert taught.do(*EXPORT) == GUIDED


def test_a_record_never_seen_before_is_any_row(desk):
    def pay(invoice):
        return [
            "Writer: button Invoices",
            "Writer: button Unpaid",
            f"Writer: row List > {invoice}",
            "Writer: button Pay",
        ]

    desk.teach("Pay", pay("Invoice 1"), pay("Invoice 2"), pay("Invoice 2"))
    desk.do(*pay("")[:2])
    assert desk.hint.steps[0].text == "Select the item that you need in “List”"
    assert desk.do(pay("Invoice 77")[2]) == ["Writer: button Pay"]


def test_a_dialog_that_opens_by_itself_is_not_a_step(desk):
    path = [*EXPORT[:2], "Writer: window PDF Options", *EXPORT[2:]]
    desk.teach("Export", *[["Writer: window", *path, "Writer: window"]] * 3)
    assert desk.do(*path) == [None, EXPORT[2], *EXPORT[2:], None]


def test_a_walkthrough_begins_at_the_first_step_and_survives_a_slip(taught):
    guidance = taught.assistant.guidance
    guidance.walk_through("Export")
    followed = []
    while guidance.walkthrough.hint:
        followed.append(guidance.walkthrough.hint.steps[0].action.canonical)
        assert taught.do(followed[-1], UNRELATED[0]) == [None, None]
    assert followed == EXPORT


def test_an_interrupted_task_is_taken_up_where_it_was_left(desk):
    looping = [f"Writer: button {name}" for name in ("Open", "Next", "Tick", "Next", "Sign", "Open")]
    desk.teach("Sign", *[looping] * 3)
    desk.teach("Table", *[TABLE] * 3)
    assert desk.do(*looping[:4])[2:] == looping[3:5]
    assert desk.do(*TABLE)[-2:] == [TABLE[-1], None]
    assert desk.do(*looping[4:])[-1] is None, "it is finished, not begun again"


def test_a_task_of_three_menu_steps_gets_a_hint(desk):
    path = ["Writer: menu Format", "Writer: menu Format > Text", "Writer: menu item Format > Text > Bold"]
    desk.teach("Embolden", *[path] * 3)
    assert desk.do(*path) == [None, path[2], None]


def test_a_new_model_neither_takes_a_hint_away_nor_counts_it_again(taught):
    taught.assistant.update_settings(manners=HintPolicy(hourly_cap=1))
    taught.do(*EXPORT[:2])
    taught.assistant.reload()
    taught.settle()
    assert [taught.hinted, *taught.do(*EXPORT[2:])] == GUIDED[1:]
    taught.assistant.flush()
    assert [hint.outcome for hint in read_hints(taught.assistant.store)] == ["followed"] * 3


def test_not_this_by_keyboard_cools_down_too(taught):
    guidance = taught.assistant.guidance
    taught.do(*EXPORT[:2])
    guidance.walk_through("Export")
    guidance.reject("Export")
    guidance.end_walkthrough()
    assert not any(taught.do(*TABLE))
    taught.assistant.flush()
    assert [(hint.outcome, hint.sequence) for hint in read_hints(taught.assistant.store)] == [("opened", 27 + 2)]


def test_hints_go_on_while_a_finished_walkthrough_stays_open(taught):
    taught.assistant.guidance.walk_through("Table")
    taught.do(*TABLE)
    assert taught.do(*EXPORT) == GUIDED


def test_a_click_without_a_name_ends_a_task_only_at_its_last_step(taught):
    unnamed = Event(taught.now, EventKind.UNKNOWN, Action("Writer", Role.UNKNOWN))
    taught.do(*EXPORT[:3])
    taught.report(unnamed)
    assert taught.hinted == EXPORT[3]
    taught.do(EXPORT[3])
    taught.report(unnamed)
    taught.wait(10)
    assert (taught.hint, taught.assistant.guidance.coach.feedback["Export"].fluent_runs) == (None, 1)


def test_a_click_without_a_name_between_two_steps_was_the_step_between_them(taught):
    assert taught.do(EXPORT[0], "Writer: unknown", EXPORT[2]) == [None, None, EXPORT[3]]


def test_a_task_that_begins_with_an_unnamed_step_is_recognised_as_soon_as_any(desk):
    path = ["Writer: right-click unknown", "Writer: menu item Cut", "Writer: button Up", "Writer: button Paste"]
    desk.teach("Move", *[path] * 3)
    assert desk.do(*path) == [None, *path[2:], None]


def test_a_beginning_that_led_elsewhere_waits_for_a_further_step_until_the_task_is_done(taught):
    taught.assistant.update_settings(manners=HintPolicy(cool_down_seconds=0))
    assert taught.do(*EXPORT[:2], *UNRELATED)[1] == EXPORT[2]
    assert not any(taught.do(*EXPORT[:2], *UNRELATED))
    assert taught.do(*EXPORT) == [None, None, *GUIDED[2:]]
    assert taught.do(*EXPORT) == GUIDED


def test_a_click_in_a_field_and_the_typing_there_are_one_step_s_evidence(desk):
    search = ["Writer: button Users", "Writer: field Find", "Writer: shortcut Ctrl+A", "Writer: typing in Find"]
    rest = [f"Writer: button {name}" for name in ("Find", "Open", "Grant", "Add", "Save")]
    desk.teach("Grant", *[search + rest] * 3)
    assert desk.do(*search, rest[0]) == [None] * 4 + [rest[1]]


def test_time_in_another_application_is_no_hesitation(taught):
    taught.assistant.update_settings(manners=HintPolicy(fluent_after=1))
    taught.do(*EXPORT, *EXPORT[:2])
    taught.report(Presence(inside=False))
    taught.wait(20)
    assert taught.do(*EXPORT[2:]) == SILENT[2:]

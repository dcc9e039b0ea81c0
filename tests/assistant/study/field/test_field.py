import codecs
import json
import random
import sqlite3
import zlib
from contextlib import closing
from datetime import date

import pytest
from nacl.public import PublicKey, SealedBox

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Gap, GapReason, Keying, Policy
from assistant.engine.behaviour.training import read_frames, train_from_store
from assistant.errors import UserError
from assistant.home import Home
from assistant.study.design.ethics import ethics_sheet
from assistant.study.field.collecting import collect
from assistant.study.field.export import export_field_study
from assistant.study.field.invitations import invite, private_key, read_invitation
from assistant.study.field.packages import MOST_BYTES, PACKAGE_SUFFIX, seal, unseal
from assistant.study.field.participation import join
from assistant.study.field.recording import FieldPhase
from assistant.study.field.sampling import random_times
from assistant.study.field.status import study_totals
from assistant.study.folder import Study, write_example
from assistant.study.session.workspace import hold_workspaces
from assistant.study.withdrawal import withdraw
from db.queries.activity import read_behaviour_stretches, read_events
from db.queries.sequences import read_sequences
from tests.assistant.study.field.deployment import PROTOCOL, SimulatedDesk, at, invited
from trainer.behaviour.options import Options


@pytest.fixture
def study(tmp_path):
    return invited(tmp_path / "study", 2)[0]


@pytest.fixture
def desk(tmp_path, study):
    made = SimulatedDesk(tmp_path / "home", min((study.folder / "invitations").iterdir()), may_train=True)
    yield made
    made.stop()


def dump(study):
    with closing(sqlite3.connect(study.store_path)) as connection:
        return list(connection.iterdump())


def test_the_example_needs_no_tasks_and_has_an_ethics_sheet(tmp_path):
    study = Study.open(write_example(tmp_path, "field"))
    sheet = " ".join(ethics_sheet(study).split())
    assert "from 09:00 to 17:00 on Mon, Tue, Wed, Thu, Fri, for 14 days" in sheet and "sealed box" in sheet
    assert "What were you just doing?" in sheet and "While a task runs" not in sheet
    assert len({read_invitation(path).code for path in invite(study, at(0, 12))}) == 20
    with pytest.raises(UserError, match="have an invitation"):
        invite(study, at(0, 12))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("days = 14", "", "must end"),
        ('"17:00"', '"9:00"', "different end"),
        ('"17:00"', '"5pm"', "“5pm” is no time on the 24-hour clock"),
        ('["Editor", "Diary"]', "[]", "applications: this list must not be empty"),
        ('"Print"]', '"export"]', "choices: “export” is there twice"),
        ("days = 14", "last_day = 2025-05-03", "last_day: this day has passed"),
        ("days = 14", 'first_day = 2025-05-10\nlast_day = 2025-05-11\nweekdays = ["Mon"]', "nothing would be recorded"),
        ('{ name = "old" }', '{ name = "old", start = "editor" }', "only a name"),
        ("seed = 3", 'seed = 3\ntasks = [{ name = "a", prompt = "b" }]', "cannot have"),
        ('text = "Simulated."', 'text = "Simulated.", pictures = true', "never stored"),
        ("Editor: button Send", "Mail: button Send", "not among the applications"),
        ('kind = "goal"', 'kind = "behaviour"', "read_pages"),
    ],
)
def test_a_mistaken_field_protocol_is_named(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        invited(tmp_path, 1, PROTOCOL.replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "asked_as"),
    [
        ("ease", 'low = "No"', 'low = "No"\npoints = 7', "a rating from 1 to 5"),
        ("wish", "open = true", 'low = "Nothing", high = "All"', "an open question"),
        ("doing", 'kind = "goal"\nchoices = ["Export", "Print"]', 'kind = "open"\ntext = "What?"', "a goal"),
    ],
)
def test_an_amended_question_needs_a_new_name_for_another_kind_of_answer(study, name, old, new, asked_as):
    amended = PROTOCOL.replace(old, new).replace("seed = 3", 'seed = 3\namendments = ["Asked differently."]')
    with pytest.raises(UserError, match=f"“{name}” was asked as {asked_as},"):
        invited(study.folder, 1, amended)
    assert len(invited(study.folder, 1, amended.replace(f'"{name}"', '"renamed"'))[1]) == 1


def test_an_invitation_names_no_program_and_no_other_condition(study):
    path = min((study.folder / "invitations").iterdir())
    said = json.loads(path.read_text())
    assert len(said["protocol"]["conditions"]) == 1
    said["protocol"]["conditions"][0]["start"] = ["editor"]
    path.write_text(json.dumps(said))
    with pytest.raises(UserError, match="damaged"):
        read_invitation(path)


def test_a_study_that_has_ended_or_a_second_one_cannot_be_joined(tmp_path, desk):
    with pytest.raises(UserError, match="already in a study"):
        join(desk.home, desk.invitation, at(2, 9), profile={})
    _, (path,) = invited(tmp_path / "old", 1, PROTOCOL.replace("days = 14", "last_day = 2025-05-06"))
    with pytest.raises(UserError, match="ended on 2025-05-06"):
        join(Home(tmp_path / "late"), read_invitation(path), at(3, 9), profile={})


def test_capture_listens_only_within_the_hours(desk):
    assert desk.recording.phase is FieldPhase.OUTSIDE_HOURS and not hasattr(desk.capture, "policy")
    desk.work(at(1, 9))
    assert desk.capture.policy.apps == ("Editor", "Diary")
    desk.work(at(1, 17, 1))
    assert desk.capture.policy == Policy()


def test_a_prompt_waits_for_typing_to_end_and_labels_the_work_since_the_last_break(tmp_path, study, desk):
    desk.work(at(1, 16, 40), "Earlier")
    desk.now = at(1, 16, 42)
    for name in ("Open", "Write"):
        desk.recording.observe(Event(desk.now, EventKind.CLICK, Action("Editor", Role.BUTTON, name)))
    for _ in range(20):
        desk.recording.observe(Keying())
        desk.wait(1)
        assert not desk.recording.open_prompt
    desk.wait(4)
    desk.send(tmp_path / "post")  # While the prompt is still open.
    desk.recording.answer("Export")
    for package in reversed([*(tmp_path / "post").iterdir(), *desk.send(tmp_path / "post")]):
        collect(study, package)
    with study.open_store() as store:
        (example,) = read_sequences(store, goals=["Export"])
    assert example.labels == ["Editor: button Open", "Editor: button Write"]


def test_prompts_keep_their_cap_and_distance_over_restarts(desk):
    asked = []
    for minute in range(0, 480, 10):
        desk.work(at(1, 9) + 60 * minute, "Layout", "Send")
        if desk.recording.open_prompt:
            asked.append(desk.now)
            desk.stop()
            desk.start()
    assert len(asked) == 3 and min(later - earlier for earlier, later in zip(asked, asked[1:])) >= 1800  # noqa: B905, RUF007


def test_nothing_from_before_sleep_is_asked_about(desk):
    desk.now = at(1, 16, 50)
    for name in ("Open", "Write"):
        desk.recording.observe(Event(desk.now, EventKind.CLICK, Action("Editor", Role.BUTTON, name)))
    desk.now += 30
    desk.recording.observe(Gap(GapReason.SLEEP, desk.now - 29, desk.now))
    desk.wait(5)
    assert not desk.recording.open_prompt


def test_an_answer_about_browsing_labels_pages(tmp_path):
    protocol = PROTOCOL.replace('kind = "goal"\nchoices = ["Export", "Print"]', 'kind = "behaviour"')
    study, (path,) = invited(tmp_path / "study", 1, 'sites = ["example.org"]\nread_pages = true\n' + protocol)
    desk = SimulatedDesk(tmp_path / "home", path)
    desk.now = at(1, 16, 50)
    for visit in range(3):
        desk.now += 20
        desk.recording.observe(Event(desk.now, EventKind.PAGE, Action("example.org", Role.DOCUMENT), {"visit": visit}))
    desk.wait(5)
    desk.recording.answer("scanning")
    collect(study, *desk.send(tmp_path / "post"))
    desk.stop()
    with study.open_store() as store:
        assert [(each.name, each.first, each.last) for each in read_behaviour_stretches(store)] == [("scanning", 0, 2)]
        assert [each.numbers["visit"] for each in read_events(store)] == [0, 1, 2]


def test_a_package_holds_only_what_was_reviewed_and_daily_sending_waits_a_day(tmp_path, study, desk):
    desk.work(at(1, 10), "Reviewed")
    desk.recording.flush()
    reviewed = desk.participation.unsent()
    desk.work(at(1, 11), "Later")
    desk.recording.flush()
    assert collect(study, *desk.participation.send(reviewed, tmp_path, desk.now)).events == 1
    desk.participation.set_daily_folder(tmp_path / "drive")
    with pytest.raises(UserError, match="no folder"):
        desk.participation.send_daily(at(2, 9))
    (tmp_path / "drive").mkdir()
    assert desk.participation.send_daily(at(2, 9)) == []
    assert collect(study, *desk.participation.send_daily(at(3, 9))).events == 1


def test_a_damaged_foreign_or_oversized_package_is_named_and_changes_nothing(tmp_path, study, desk):
    desk.work(at(1, 16), "Open", "Write")
    desk.recording.answer("Export")
    good = desk.send(tmp_path / "post")[0].read_bytes()
    stranger = SimulatedDesk(tmp_path / "stranger", invited(tmp_path / "other", 1)[1][0])
    foreign = stranger.send(tmp_path / "post")[0].read_bytes()
    stranger.stop()
    with study.open_store() as store:
        package, key = unseal(good, private_key(study, store)), desk.invitation.public_key
    head = good[: good.index(b"\n") + 33]

    def sealed(text):
        return head + SealedBox(PublicKey(bytes.fromhex(key))).encrypt(zlib.compress(text.encode()))

    bad = {
        "cut": (good[:-9], "damaged"),
        "changed": (good[:-1] + bytes([good[-1] ^ 1]), "damaged"),
        "empty": (b"", "no package"),
        "foreign": (foreign, "another study"),
        "large": (good + bytes(MOST_BYTES), "32 MiB"),
        "swelling": (sealed(" " * (MOST_BYTES + 2**20)), "32 MiB"),
        "uninvited": (seal(package.model_copy(update={"person": stranger.invitation.person}), key), "nobody"),
        "unsound": (sealed(package.model_dump_json().replace('[1,1,"click"', '[1,7,"click"')), "damaged"),
        "off the list": (sealed(package.model_dump_json().replace('"Export"', '"Other"')), "does not allow"),
    }
    (inbox := tmp_path / "inbox").mkdir()
    for name, (content, _) in bad.items():
        (inbox / f"{name}{PACKAGE_SUFFIX}").write_bytes(content)
    before = dump(study)
    refused = collect(study, inbox).refused
    assert {path.stem: bad[path.stem][1] in reason for path, reason in refused.items()} == dict.fromkeys(bad, True)
    assert dump(study) == before


def test_a_lost_key_is_never_replaced(study):
    (study.folder / "private.key").unlink()
    with pytest.raises(UserError, match="your copy"):
        invite(study, at(1, 9), 1)


def test_withdrawal_clears_what_a_crashed_trial_left_but_not_a_running_one(study):
    first, second = (path.stem for path in (study.folder / "invitations").iterdir())
    root = Home.default().workspaces
    (root / "trial-1").mkdir(parents=True)
    with closing(hold_workspaces(root)):
        withdraw(study.path, first)
        assert root.exists()
    withdraw(study.path, second)
    assert not root.exists()


def test_an_invitation_that_an_editor_saved_again_still_opens(study):
    path = min((study.folder / "invitations").iterdir())
    before = read_invitation(path)
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_invitation(path) == before


def test_nobody_joins_for_days_on_which_nothing_is_recorded(tmp_path):
    _, (path,) = invited(tmp_path / "study", 1, PROTOCOL.replace("days = 14", 'days = 2\nweekdays = ["Mon"]'))
    with pytest.raises(UserError, match="on no day from 2025-05-06 to 2025-05-07"):
        join(Home(tmp_path / "home"), read_invitation(path), at(2, 9), profile={})


def test_a_night_shift_belongs_to_the_day_on_which_it_begins(tmp_path):
    protocol = PROTOCOL.replace('["9:00", "17:00"]', '["22:00", "6:00"]\nweekdays = ["Mon", "Wed"]')
    study, (path,) = invited(tmp_path / "study", 1, protocol.replace("days = 14", "days = 3"))
    assert "from 22:00 on Mon, Wed to 06:00 the day after" in " ".join(ethics_sheet(study).split())
    desk = SimulatedDesk(tmp_path / "home", path)
    recorded, asked = [], []
    for hour in range(9, 24 * 4):
        desk.work(at(1 + hour // 24, hour % 24, 30), "Layout", "Send")
        recorded += [hour] * (desk.recording.phase is FieldPhase.RECORDING)
        asked += [hour] * bool(desk.recording.open_prompt)
        assert (desk.recording.phase is FieldPhase.OVER) == (hour >= 78)
    desk.stop()
    assert recorded == [*range(22, 30), *range(70, 78)]
    assert [sum(hour < 30 for hour in asked), sum(hour > 30 for hour in asked)] == [3, 3]
    plan = desk.invitation.plan
    times = random_times(plan, plan.prompts[0], "seed", date(2025, 5, 5))
    assert at(1, 22) < times[0] < at(2, 0) < times[1] < times[-1] < at(2, 6)


def test_daily_sending_sends_nothing_on_the_day_of_joining(tmp_path, study, desk):
    desk.participation.set_daily_folder(tmp_path)
    assert desk.participation.send_daily(at(1, 8, 1)) == desk.participation.send_daily(at(2, 7)) == []
    assert collect(study, *desk.participation.send_daily(at(2, 9))).packages == 1


def test_an_invitation_is_spent_by_leaving(tmp_path, study, desk):
    (post := tmp_path / "post").mkdir()
    desk.recording.close()
    desk.participation.withdraw(post, at(1, 7))
    desk.participation.erase()
    with pytest.raises(UserError, match="ask for a new invitation"):
        join(desk.home, desk.invitation, at(2, 9), profile={})
    collect(study, post)

    # Another computer cannot know, so the researcher is told, and the new work is not deleted.
    (path := tmp_path / "kept").write_text(desk.invitation.model_dump_json(exclude_defaults=True))
    other = SimulatedDesk(tmp_path / "other", path)
    other.work(at(2, 10), "Open")
    (package,) = other.send(post)
    other.stop()
    assert "joined again" in collect(study, post).refused[package] and package.exists()

    join(desk.home, read_invitation(min((study.folder / "invitations").iterdir())), at(2, 9), profile={})
    assert desk.home.membership.exists()


def test_someone_not_heard_from_has_refused_nothing_and_counts_when_withdrawn(tmp_path, study, desk):
    collect(study, *desk.send(tmp_path / "post"))
    with study.open_store() as store:
        assert "Left out: 1 person who" in export_field_study(store, study.folder / "export")
    silent = max((study.folder / "invitations").iterdir()).stem
    account = withdraw(study.path, silent.lower())
    assert account.startswith(f"{silent} has withdrawn.") and "Deleted the data in" in account
    assert study_totals(study).summary == "2 invited, 1 heard from, 0 finished, 1 withdrawn"
    assert "Deleted" not in withdraw(study.path, desk.code)
    assert study_totals(study).summary == "2 invited, 0 heard from, 0 finished, 2 withdrawn"


def test_collecting_from_nowhere_says_so(tmp_path, study):
    with pytest.raises(UserError, match="no folder or file"):
        collect(study, tmp_path / "nowhere")


def test_answers_about_browsing_train_a_behaviour_model_within_consent(tmp_path):
    protocol = PROTOCOL.replace('kind = "goal"\nchoices = ["Export", "Print"]', 'kind = "behaviour"')
    study, paths = invited(tmp_path / "study", 3, 'sites = ["example.org"]\nread_pages = true\n' + protocol)
    rng, page = random.Random(1), Action("example.org", Role.DOCUMENT)
    for number, path in enumerate(paths):
        desk, visit = SimulatedDesk(tmp_path / f"home-{number}", path, may_train=number < 2), 0
        for day, hour in ((day, hour) for day in (1, 2) for hour in (11, 13, 15)):
            behaviour, seconds = [("scanning", 10), ("exploring", 70)][(day + hour // 2) % 2]
            desk.now = at(day, hour)
            while desk.now < at(day, hour, 4):
                desk.now, visit = desk.now + seconds * rng.uniform(0.8, 1.2), visit + 1
                numbers = {"visit": visit, "kind": 1, "reading": 100, "top": 0, "bottom": 0.5}
                desk.recording.observe(Event(desk.now, EventKind.PAGE, page, numbers))
            desk.wait(5)
            desk.recording.answer(behaviour)
        collect(study, *desk.send(tmp_path / "post"))
        desk.stop()
    with study.open_store() as store:
        learned = train_from_store(store, model := study.folder / "browsing.foretask", Options(), 60, None)
        frames = read_frames(store, 60)
    assert set(learned.behaviours) == {"scanning", "exploring"}
    assert set(learned.users) == {path.stem for path in paths[:2]}
    stay = {name: [each.values[2] for each in frames if each.label == name] for name in learned.behaviours}
    assert max(stay["scanning"]) < min(stay["exploring"])
    withdraw(study.path, paths[0].stem)
    assert not model.exists()

import csv
from itertools import count

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from db.exporting import export_store
from db.importing import import_file
from db.merging import merge_stores
from db.queries import goals, people
from db.queries.study_traces import read_labelled_episodes
from db.tabular.tables import write_table
from tests.db.helpers import NOON, learned, record

HEADER = "episode,user,goal,action\n"


def held(store):
    return [(goal, "".join(labels)) for _, goal, labels in learned(store)]


def event_count(store):
    with store.reading() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM events").scalar_one()


def exported(store, folder, change=lambda row: None):
    path = export_store(store, folder).files[0]
    rows = list(csv.DictReader(path.read_text().splitlines()))
    for row in rows:
        change(row)
    write_table(path, list(rows[0]), [list(row.values()) for row in rows])
    return path


def test_a_deleted_task_comes_back_from_an_export(store, tmp_path):
    record(store, "me", "ab", "Reply")
    record(store, "me", "cd", at=NOON + 60)
    path = exported(store, tmp_path / "out")
    goals.delete_goal(store, "Reply")
    assert [import_file(store, path).events for _ in range(2)] == [2, 0]
    assert sorted(held(store), key=str) == [("Reply", "ab"), (None, "cd")]


@pytest.mark.parametrize("renames", [False, True])
@pytest.mark.parametrize("source", ["recorded", "imported", "imported with names"])
@pytest.mark.parametrize("chosen", ["abcde", "ab", "bc", "e"])
def test_goals_filled_in_label_the_stored_events(store, file, tmp_path, source, chosen, renames):
    def fill_in(row):
        if row["action"] in chosen:
            row["goal"] = "Reply"
            if renames or source == "imported with names":
                row["episode"] = "mine"

    if source == "recorded":
        record(store, "me", "abcde")
    else:
        import_file(store, file(HEADER + "".join(f"{'e' * ('names' in source)},me,,{name}\n" for name in "abcde")))
    path = exported(store, tmp_path / "out", fill_in)
    assert [import_file(store, path).events for _ in range(2)] == [0, 0]
    before, _, after = "abcde".partition(chosen)
    assert held(store) == [each for each in [(None, before), ("Reply", chosen), (None, after)] if each[1]]


def test_an_export_is_known_even_if_a_spreadsheet_cut_its_seconds(store, tmp_path):
    record(store, "me", "abc")
    path = exported(store, tmp_path / "out", lambda row: row.update(time=row["time"][:16], goal="Reply"))
    assert import_file(store, path).events == 0 and held(store) == [("Reply", "abc")]


def test_a_renamed_or_trimmed_example_stays_so(store, file):
    import_file(store, path := file(f"{HEADER}1,u,g,a\n1,u,g,b\n"))
    goals.rename_goal(store, "g", "better")
    goals.trim_example(store, goals.list_examples(store, "better")[0].id, 0, 0)
    assert import_file(store, path).events == 0 and held(store) == [("better", "a")]


def test_a_corrected_goal_outcome_or_condition_replaces_the_stored_one(store, file):
    header = "episode,user,goal,action,outcome,condition\n"
    for row, expected in [
        ("g,a,pass,A", ("g", True, "A")),
        ("g,a,fail,", ("g", False, None)),
        ("h,a,,B", ("h", None, "B")),
    ]:
        import_file(store, file(f"{header}1,u,{row}\n"))
        assert [(each.goal, each.succeeded, each.condition) for each in read_labelled_episodes(store)] == [expected]


def test_an_emptied_profile_cell_empties_and_a_column_left_out_does_not(store, file):
    events = file(f"{HEADER}1,u,g,a\n")
    import_file(store, events, file("user,age,role,team\nu,30,clerk,x\n", "users.csv"))
    import_file(store, events, file("user,AGE,role\nu,,boss\n", "users.csv"))
    assert people.profile_of(store, "u") == {"role": "boss", "team": "x"}


def test_equal_steps_in_another_episode_or_at_another_time_are_new(store, file):
    for name, time in (
        ("1", ""),
        ("2", ""),
        ("", "2024-01-30"),
        ("", "2024-01-31"),
        ("3", "2024-02-01"),
        ("4", "2024-02-01"),
    ):
        assert import_file(store, file(f"episode,user,goal,action,time\n{name},u,g,a,{time}\n")).events == 1


def test_a_log_that_rolls_over_adds_its_new_rows(store, file):
    for window in (range(4), range(2, 6), range(5, 8)):
        import_file(store, file("user,action,time\n" + "".join(f"u,{n},2024-01-31 09:0{n}\n" for n in window)))
    assert held(store) == [(None, "01234567")]


def test_a_log_can_grow_and_get_goals_at_once(store, file):
    import_file(store, file("user,action\nu,a\nu,b\nu,c\n"))
    assert import_file(store, file("user,goal,action\nu,g,a\nu,h,b\nu,h,c\nu,h,d\n")).events == 1
    assert held(store) == [("g", "a"), ("h", "bcd")]


def test_a_merge_takes_a_grown_episode_in_place_of_its_beginning(store, new_store, file):
    other = new_store("other")
    for actions in ("ab", "abc"):
        import_file(other, file(HEADER + "".join(f"1,u,g,{action}\n" for action in actions)))
        for _ in range(2):
            merge_stores(store, [other.path])
        assert held(store) == [("g", actions)]


runs = st.lists(
    st.tuples(st.sampled_from("uv"), st.sampled_from(["", "g", "h"]), st.text("ab", min_size=1, max_size=3)),
    min_size=1,
    max_size=6,
)
stores = count()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40, deadline=None, derandomize=True)
@given(
    runs,
    st.lists(st.integers(1, 18), min_size=1, max_size=3),
    st.booleans(),
    st.sampled_from(["", "{}", "2024-01-31 09:{:02}"]),
)
@example([("u", "", "aa"), ("u", "g", "a"), ("u", "", "a")], [1], False, "")
def test_a_log_imported_as_it_grows_ends_as_if_imported_once(new_store, file, runs, sizes, has_names, time):
    steps = [
        (f"e{n}" * has_names, user, goal, action) for n, (user, goal, actions) in enumerate(runs) for action in actions
    ]
    rows = [f"{','.join(step)},{time.format(n)}\n" for n, step in enumerate(steps)]
    once, often = new_store(f"once {next(stores)}"), new_store(f"often {next(stores)}")
    header = "episode,user,goal,action,time\n"
    added = sum(import_file(often, file(header + "".join(rows[:size]))).events for size in [*sorted(sizes), None, None])
    import_file(once, file(header + "".join(rows)))
    assert added == event_count(often) == len(rows)
    assert learned(often) == learned(once)
    once.close()
    often.close()


PRECISE = ["2024-01-31 09:30:00.250", "2024-01-31 09:30:44.750", "2024-01-31 09:31:07.100", "2024-01-31 09:31:09.900"]
TO_SECONDS = ["1/31/2024 9:30:00", "1/31/2024 9:30:45", "1/31/2024 9:31:07", "1/31/2024 9:31:10"]
TO_MINUTES = ["1/31/2024 9:30", "1/31/2024 9:30", "1/31/2024 9:31", "1/31/2024 9:31"]


def dated(times, labels="gghh"):
    rows = zip(labels, "abcd", times, strict=True)
    return "user,goal,action,time\n" + "".join(f"me,{goal},{action},{time}\n" for goal, action, time in rows)


@pytest.mark.parametrize("labels", ["gghh", [""] * 4])
@pytest.mark.parametrize(
    ("first", "second"), [(PRECISE, TO_SECONDS), (PRECISE, TO_MINUTES), (TO_SECONDS, TO_MINUTES), (TO_MINUTES, PRECISE)]
)
def test_a_log_whose_dates_a_spreadsheet_has_rounded_is_not_added_again(store, file, first, second, labels):
    import_file(store, file(dated(first, labels)))
    assert import_file(store, file(dated(second))).events == 0
    assert event_count(store) == 4
    assert sorted(each for each in held(store) if each[0]) == [("g", "ab"), ("h", "cd")]


def test_the_same_steps_a_little_later_are_new(store, file):
    import_file(store, file(dated([f"2024-01-31 09:30:0{second}" for second in range(4)])))
    assert import_file(store, file(dated([f"2024-01-31 09:30:0{second}" for second in range(4, 8)]))).events == 4
    assert import_file(store, file(dated(["2024-01-31 09:31"] * 4))).events == 4

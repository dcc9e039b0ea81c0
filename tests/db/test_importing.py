import gzip
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from db import batches, importing
from db.errors import StoreError
from db.exporting import export_store
from db.importing import import_file, read_log
from db.merging import merge_stores
from db.queries import goals, people
from db.queries.sequences import read_sequences
from db.queries.study_traces import read_labelled_episodes
from db.tabular.cells import Moment, tidy
from db.tabular.episodes import LoggedEpisode
from db.tabular.options import ReadingOptions
from db.tabular.profiles import read_users_file
from db.tabular.xes import write_xes
from db.writer import Writer
from tests.db.helpers import click, files_holding, learned, record, teach

HEADER = "episode,user,goal,action\n"
XES = """<?xml version="1.0" encoding="UTF-8"?>
<log xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="UNKNOWN"/></global>
  <trace>
    <event>
      <string key="concept:name" value="Open &amp; read"><string key="concept:name" value="nested"/></string>
      <string key="org:resource" value="ann"/><string key="lifecycle:transition" value="start"/>
      <date key="time:timestamp" value="2024-01-31T09:00:00.000+01:00"/>
    </event>
    <event><string key="concept:name" value="Send"/><string key="org:resource" value="bob"/></event>
    <string key="concept:name" value="Case 1"/><string key="channel" value="Desk"/>
  </trace>
  <trace/>
  <trace><event><string key="concept:name" value="Send"/></event></trace>
</log>"""


def test_rows_are_grouped_by_user_and_episode_and_values_stay_as_typed(store, file):
    events = file(f"{HEADER}1,007,g,1.0\n1,7,g,NA\n2,007,,x\n1,007,g,b\n3,007,,y\n")
    result = import_file(store, events, file("User,Role,age\n007,NA,034\n7,,1.0\n", "users.csv"))
    assert (result.events, result.episodes, result.people, result.goals) == (5, 4, 2, 1)
    assert learned(store) == [
        ("007", "g", ["1.0", "b"]),
        ("007", None, ["x"]),
        ("007", None, ["y"]),
        ("7", "g", ["NA"]),
    ]
    assert [people.profile_of(store, code) for code in ("007", "7")] == [{"Role": "NA", "age": "034"}, {"age": "1.0"}]


def test_without_an_episode_column_each_run_of_a_goal_is_one(store, file):
    import_file(store, file("user,goal,action\nu,g,a\nv,,z\nu,g,b\nu,,c\nu,g,a\nu,g,b\n"))
    assert [each[1:] for each in learned(store)] == [("g", ["a", "b"]), (None, ["c"]), ("g", ["a", "b"]), (None, ["z"])]


def test_a_second_import_adds_only_what_is_new_even_if_saved_differently(store, file):
    import_file(store, file(f"{HEADER}1,u,g,a\n"), file("user,age\nu,29\n", "users.csv"))
    assert import_file(store, file(f"{HEADER}1,u,g,a\n")).events == 0
    grown = file("ACTION;goal;user;episode\r\na;g;u;1\r\nb;g;u;2\r\n")
    assert import_file(store, grown, file("user,AGE\nu,30\n", "users.csv")).events == 1
    assert [(each.labels, each.profile) for each in read_sequences(store)] == [([name], {"age": "30"}) for name in "ab"]


def test_a_changed_episode_is_pointed_out(store, file):
    import_file(store, file(f"{HEADER}e5,u,g,a\n"))
    assert "other rows: e5." in str(import_file(store, file(f"{HEADER}e5,u,g,b\n")))


def test_an_imported_name_is_the_same_action_as_a_recorded_one(store, file):
    record(store, "me", ["<row>"])
    import_file(store, file(f"{HEADER}1,u,g,<row>\n"))
    assert learned(store)[0] == ("me", None, ["<row>"])
    goals.delete_goal(store, "g")
    assert files_holding(store, "<row>") == []


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("", "has no events"),
        ("1,u,g,a,1\n\n1,u,g,,2\n", 'row 4: the column "action" is empty'),
        ("1,,g,a,1\n", 'row 2: the column "user" is empty'),
        ("1,u,g,a,1\n,u,g,b,2\n", 'row 3: the column "episode" is empty'),
        ("1,u,g,a,1\n1,u,h,b,2\n", 'row 3: the episode "1" has the goal "h" here, but "g" earlier'),
        ("1,u,g,a,1\n1,u,g,b,later\n", 'row 3: in the column "time", "later" is not a time'),
    ],
)
def test_a_mistake_names_its_row(file, rows, problem):
    with pytest.raises(StoreError, match=problem):
        read_log(file(f"episode,user,goal,action,time\n{rows}"))


def test_users_files_as_spreadsheets_leave_them(file):
    assert read_users_file(file("user;pay\nu;1.234,5\nv;NA\n")) == {"u": {"pay": "1234.5"}, "v": {"pay": "NA"}}
    assert read_users_file(file('user,ticked\nu,"1,3"\nv,2\n')) == {"u": {"ticked": "1,3"}, "v": {"ticked": "2"}}
    profiles = read_users_file(file('user,pay,weight,net\nu,"$1,200",70 kg,5G\nv,$9.5,NA,4G\n'))
    assert [list(each.values()) for each in profiles.values()] == [["1200", "70", "5G"], ["9.5", "NA", "4G"]]
    events = file(f"{HEADER}1,007,g,a\n")
    assert read_log(events, file("user,age\n007,30\nTotal,30\n", "users.csv")).profiles == {"007": {"age": "30"}}
    for rows, problem in (("7,30\n", 'has "7"'), ("007,30\n007,31\n", "row 3: .* earlier row")):
        with pytest.raises(StoreError, match=problem):
            read_log(events, file(f"user,age\n{rows}", "users.csv"))


def test_an_import_is_hidden_until_whole_and_leaves_nothing_if_it_fails(store, file, monkeypatch):
    def fail(*_):
        assert learned(store) == goals.list_goals(store) == people.list_people(store) == []
        raise KeyboardInterrupt

    monkeypatch.setattr(batches, "ROWS_PER_TRANSACTION", 2)
    events = file(HEADER + "1,u,g,a\n" * 5)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(importing, "_publish", fail)
        import_file(store, events)
    assert import_file(store, events).events == 5 and learned(store) == [("u", "g", ["a"] * 5)]


def test_xes_traces_become_episodes(file):
    (packed := file("", "log.XES.gz")).write_bytes(gzip.compress(XES.encode()))
    assert read_log(packed).episodes == [
        LoggedEpisode("ann", "Case 1", None, ["Open & read", "Send"], [(1706688000, 60), None], True),
        LoggedEpisode("unknown", "trace (2)", None, ["Send"], [None], True),
    ]
    options = ReadingOptions({"goal": "channel", "action": "concept:name+lifecycle:transition"})
    assert read_log(file(XES, "log.xes"), options=options).episodes[0][2:4] == ("Desk", ["Open & read start", "Send"])


@pytest.mark.parametrize(
    ("make", "problem"),
    [
        (lambda: XES[:-30], "not a complete XES"),
        (lambda: "<html/>", "not an XES log"),
        (lambda: '<!DOCTYPE log [<!ENTITY a "aaaa">]><log/>', "document type"),
        (lambda: "<log>" + "<list>" * 99, "nested more than 32"),
        (lambda: "<log><trace>\n<event/></trace></log>", 'line 2: the column "action" is empty'),
        (lambda: "<log>" + " " * 20_000_000, "unpacks to over 200 times"),
    ],
)
def test_bad_xes_is_refused(file, make, problem):
    (path := file("", "log.xes.gz")).write_bytes(gzip.compress(make().encode()))
    with pytest.raises(StoreError, match=problem):
        read_log(path)


names = st.text(st.sampled_from("ab <>&\"'=\t\né❤"), min_size=1).map(tidy).filter(bool)
moments = st.none() | st.builds(Moment, st.integers(0, 2**31).map(lambda n: n / 4), st.sampled_from([None, 0, -330]))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(names, names, st.none() | names, st.lists(st.tuples(names, moments), min_size=1, max_size=2), st.booleans())
def test_written_xes_is_read_back(tmp_path, user, name, goal, steps, is_trainable):
    episode = LoggedEpisode(user, name, goal, *map(list, zip(*steps, strict=True)), is_trainable)
    write_xes(path := tmp_path / "log.xes", [episode])
    assert read_log(path).episodes == [episode]
    assert len(ElementTree.parse(path).findall("{*}trace/{*}event")) == len(steps)


@pytest.mark.parametrize("as_xes", [False, True])
def test_export_then_import_gives_the_same_data(store, new_store, file, tmp_path, as_xes):
    events = "episode,user,goal,action,time\n=e,007,=1+1,<b>x</b>,0.5\n=e,007,=1+1,1.0,\n=e,-u,,'@a,2024-01-31\n"
    import_file(store, file(events), file("user,role\n007,NA\nidle,+1 year\n", "users.csv"))
    with Writer(store, "me") as writer:
        writer.add(click("<private>", 1_700_000_000.1234567))
        teach(writer, "Reply", ["a", "<row>"])
        teach(writer, "Reply", ["guided"], trainable=False)
    first = export_store(store, tmp_path / "first", as_xes)
    copy = new_store("copy")
    import_file(copy, *first.files)
    second = export_store(copy, tmp_path / "second", as_xes)
    assert first.events == 7 and learned(copy) == learned(store)
    assert [path.read_text() for path in second.files] == [path.read_text() for path in first.files]
    assert "private" not in first.files[0].read_text()
    assert import_file(store, *first.files).events == 0


@pytest.mark.parametrize("as_xes", [False, True])
def test_an_export_keeps_its_order_when_the_clock_went_back_and_a_goal_called_na(store, tmp_path, as_xes):
    with Writer(store, "me") as writer:
        numbers = [writer.add(click(name, 1_700_000_000 - step)) for step, name in enumerate("abc")]
        writer.episode("NA", numbers[0], numbers[-1])
    (episode,) = read_log(export_store(store, tmp_path / "out", as_xes).files[0]).episodes
    assert (episode.goal, episode.actions) == ("NA", ["a", "b", "c"])


@pytest.mark.parametrize("as_xes", [False, True])
def test_outcomes_and_conditions_survive_export_and_merge(store, new_store, file, tmp_path, as_xes):
    rows = "1,u,g,a,,A\n1,u,g,b,Pass,A\n2,v,g,a,0,B\n3,w,g,a,NA,\n"
    import_file(store, file(f"episode,user,goal,action,outcome,condition\n{rows}"))
    import_file(copy := new_store("copy"), export_store(store, tmp_path / "out", as_xes).files[0])
    merge_stores(merged := new_store("merged"), [copy.path])
    for each in (store, copy, merged):
        found = [(len(e.events), e.succeeded, e.condition) for e in read_labelled_episodes(each)]
        assert sorted(found, key=str) == [(1, False, "B"), (1, None, None), (2, True, "A")]


def test_an_export_brings_an_earlier_one_in_the_other_format_up_to_date(store, file, tmp_path):
    import_file(store, file(f"{HEADER}1,ann,g,a\n2,bob,h,b\n"))
    export_store(store, tmp_path / "out", as_xes=True)
    goals.delete_goal(store, "h")
    export_store(store, tmp_path / "out")
    assert [each.user for each in read_log(tmp_path / "out" / "events.xes").episodes] == ["ann"]


def test_an_export_does_not_replace_a_file_from_elsewhere(store, file):
    original = file(text := "episode,user,goal,action,notes\ne,u,g,a,keep me\n", "events.csv")
    import_file(store, original)
    with pytest.raises(StoreError, match="another folder"):
        export_store(store, original.parent)
    assert original.read_text() == text


def test_an_export_leaves_out_those_who_refused_sharing(store, tmp_path):
    for code in ("ann", "bob"):
        people.set_profile(store, code, {f"about {code}": "x"})
        record(store, code, [f"step of {code}"], goal="Reply")
    people.set_consent(store, "bob", may_train=True, may_share=False)
    result = export_store(store, tmp_path / "out")
    assert [("ann" in path.read_text(), "bob" in path.read_text()) for path in result.files] == [(True, False)] * 2
    assert "1 person who did not agree" in str(result)


def test_recording_loads_no_reader_of_tables():
    program = "import sys, db.keys, db.writer, db.queries.goals; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert {"dateutil", "charset_normalizer", "openpyxl", "db.tabular.tables"}.isdisjoint(loaded)

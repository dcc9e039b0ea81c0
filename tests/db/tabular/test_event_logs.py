import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from db.errors import StoreError
from db.importing import read_log
from db.tabular.options import ReadingOptions

CASES = [
    ("1", "open", "clerk", "start", 0),
    ("1", "open", "clerk", "complete", 1),
    ("1", "check", "boss", "schedule", 2),
    ("1", "check", "boss", "start", 3),
    ("1", "pay", "", "COMPLETE", 4),
    ("2", "open", "boss", "complete", 5),
]


@pytest.fixture
def read(file):
    return lambda text, **options: read_log(file(text), options=ReadingOptions(**options)).episodes


def steps(episodes):
    return ["".join(episode.actions) for episode in episodes]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30, deadline=None)
@given(st.permutations(range(8)), st.sampled_from(["episode", "unused"]))
def test_dated_rows_in_any_order_give_the_same_episodes(read, order, column):
    rows = [f"e{n // 4},u,{'gh'[n // 4]},{n},2024-01-31 09:0{n}\n" for n in order]
    assert sorted(steps(read(f"{column},user,goal,action,time\n{''.join(rows)}"))) == ["0123", "4567"]


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        ("e", "a,1 d,9 b,5 c,5 e,10", "abcde"),
        ("e", "d,9 c,5 b,5 a,1", "abcd"),
        ("e", "b,5 c, a,1 d,9", "abcd"),
        ("e", "a,23:59:58 b,23:59:59 c,00:00:03", "abc"),
        ("e", "c,00:00:03 b,23:59:59 a,23:59:58", "abc"),
        ("", "a,0 b,7 c,9 d,0 e,4 f,8", "abcdef"),
        ("", "a,16:00:00 b,17:00:00 c,09:00:00 d,09:10:00", "abcd"),
        ("", "a,0 c,9 b,7 d,12", "abcd"),
    ],
    ids=["ties", "newest first", "no time", "midnight", "midnight reversed", "restart", "next day", "a swap"],
)
def test_times_give_the_order(read, name, rows, expected):
    text = "episode,user,action,time\n" + "".join(f"{name},u,{row}\n" for row in rows.split())
    assert steps(read(text)) == [expected]
    assert steps(read(text, keep_order=True)) == ["".join(row[0] for row in rows.split())]


def test_a_case_log_reads_the_same_as_xes_and_as_pm4pys_csv(file):
    def attribute(key, value):
        return f'<string key="{key}" value="{value}"/>' if value else ""

    keys = ["concept:name", "org:resource", "lifecycle:transition", "time:timestamp"]
    rows = [(*row[:4], f"2024-03-19T09:0{row[4]}:00+01:00") for row in CASES]
    events = {
        c: "".join(f"<event>{''.join(map(attribute, keys, r[1:]))}</event>" for r in rows if r[0] == c) for c in "12"
    }
    traces = "".join(f"<trace>{attribute('concept:name', case)}{own}</trace>" for case, own in events.items())
    from_xes = read_log(file(f"<log>{traces}</log>", "log.xes"))
    from_csv = read_log(file("\n".join(map(",".join, [["case:concept:name", *keys], *rows]))))
    assert from_csv.episodes == from_xes.episodes
    assert [(each.user, each.actions) for each in from_csv.episodes] == [
        ("clerk", ["open", "check", "pay"]),
        ("boss", ["open"]),
    ]
    assert "left out 2 events" in from_xes.notes[0] and "Several people worked on 1 case" in from_csv.notes[1]


def test_cases_under_other_names_are_pointed_out_and_can_be_kept_whole(file, read):
    text = "claim,user,action\n1,ann,a\n1,bob,b\n"
    assert "--whole-cases" in read_log(file(text), options=ReadingOptions({"episode": "claim"})).notes[-1]
    assert steps(read(text, columns={"episode": "claim"}, whole_cases=True)) == ["ab"]
    assert [each.user for each in read("case:concept:name,concept:name\n1,a\n")] == ["unknown"]


def test_a_missing_goal_is_no_goal(read):
    text = '"","episode","user","goal","action"\n' + "".join(
        f'"{n}","e{n}","NA",{goal},"NA"\n' for n, goal in enumerate(["G", "NA", "NULL", "#N/A", "nan"])
    )
    assert [(each.user, each.goal, each.actions) for each in read(text)] == [
        ("NA", goal, ["NA"]) for goal in ("G", None, None, None, None)
    ]


def test_columns_that_are_not_used_may_be_long_or_repeated(file):
    log = read_log(file(f"user,html,action,note,note,user\nu,{'x' * 200_000},a,1,2,u\n"))
    assert steps(log.episodes) == ["a"] and log.notes[0] == "Columns not used: html, note."


@pytest.mark.parametrize(
    "words", ["success failure", "1 0", "1.0 0.0", "TRUE false", "Yes NO", "pass Fail.", "Direct_Success gave-up"]
)
def test_outcomes_as_people_write_them(read, words):
    rows = "".join(f"{n},u,a,{word}\n" for n, word in enumerate([*words.split(), "n/a"]))
    assert [each.succeeded for each in read(f"episode,user,action,Outcome\n{rows}")] == [True, False, None]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("1,u,a,pass\n2,u,a,partly\n", 'row 3: "outcome" must be success or failure, not "partly"'),
        ("1,u,a,pass\n1,u,b,fail\n", 'row 3: the episode "1" has the outcome "failure" here'),
    ],
)
def test_an_unclear_outcome_is_refused_unless_ignored(read, rows, problem):
    with pytest.raises(StoreError, match=problem):
        read(f"episode,user,action,outcome\n{rows}")
    assert {each.succeeded for each in read(f"episode,user,action,outcome\n{rows}", ignored=["outcome"])} == {None}


def test_another_kind_of_outcome_is_left_out(file):
    assert "not used: outcome" in read_log(file("user,action,outcome\nu,a,approved\n")).notes[0]

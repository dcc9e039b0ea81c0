import csv

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.engine.behaviour.frames_file import read_frames_file
from assistant.errors import EXPECTED_ERRORS
from db.tabular.options import ReadingOptions
from trainer.runtime.behaviour.model import FrameLabels

HEADER = "session,user,time,label,x\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "frames.csv").write_text(text)
        return read_frames_file(tmp_path / "frames.csv", options=ReadingOptions(**options))

    return read_text


def test_a_spreadsheets_file_is_read_as_typed(read):
    title = "My frames\n\nSession;User;Time;Label;Pace;Notes\n"
    frames = read(f"{title}1;007;23:59;NA;1,5;\n1;007;00:00;Busy;;\n1;007;00:03;busy;2;\n1;7;00:00;busy;3;\n").frames
    assert (frames.features, frames.users.tolist(), frames.seconds) == (("Pace",), ["007", "7"], 60)
    assert frames.labels.tolist() == ["", "busy", "busy", "busy"]
    np.testing.assert_array_equal(frames.values[:, 0], [1.5, np.nan, 2, 3])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.permutations([(session, time) for session in "ab" for time in (0, 20, 40, 100)]))
def test_rows_in_any_order_are_tracked_by_time_and_answered_in_place(read, tmp_path, rows):
    file = read(HEADER + "".join(f"{session},u,{time},{session}{time},{time}\n" for session, time in rows))
    assert (file.frames.values[:, 0].tolist(), file.frames.seconds) == ([0, 20, 40, 100] * 2, 20)
    file.write_frame_answers(FrameLabels(file.frames.labels, np.ones(8)), tmp_path / "out.csv")
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["session"], row["label"]) for row in written] == [(s, f"{s}{time}") for s, time in rows]


def test_a_point_marks_thousands_beside_decimal_commas(read):
    frames = read("session;user;time;n;share\na;u;960;1.020;0,25\na;u;1.020;7;0,5\n").frames
    assert (frames.values.tolist(), frames.seconds) == ([[1020, 0.25], [7, 0.5]], 60)


def test_columns_can_be_named_and_long_or_repeated_remarks_do_no_harm(read):
    text = f"visit,at,x,note,note\na,00:00,1,{'long' * 50_000},b\na,00:30,2,c,d\n"
    frames = read(text, columns={"session": "visit", "time": "at"}, user="me", times="minutes-seconds").frames
    assert (frames.features, frames.users.tolist(), frames.seconds) == (("x",), ["me"], 30)


def test_remarks_and_ignored_columns_are_not_features(read):
    file = read("session,user,time,Age,x,Remarks\na,u,0,34,1,checked\n", ignored=["age"])
    assert (file.frames.features, file.left_out) == (("x",), ["Remarks"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "has no frames"),
        ("a,u,0,busy,\n", "has no features"),
        ("a,u,0,busy,1\na,u,60,busy,many\n", 'row 3: in the column "x", "many" is not a number.*--ignore'),
        ("a,u,0,busy,1\na,u,,busy,1\n", "row 3: the frame has no time"),
        ("a,,0,busy,1\n", 'row 2: the column "user" is empty'),
        ("a,u,0,busy,1\na,u,60,busy,1\na,u,0,busy,1\n", "row 4: this session's times go back"),
    ],
)
def test_mistakes_are_named(read, rows, message):
    with pytest.raises(EXPECTED_ERRORS, match=message):
        read(HEADER + rows)

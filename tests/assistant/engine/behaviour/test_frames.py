import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.capture.events import EventKind, Gap, GapReason
from assistant.engine.behaviour.frames import FrameMaker
from assistant.engine.behaviour.training import read_frames
from assistant.engine.recorder import Recorder
from db.store import Store
from db.writer import Writer
from tests.assistant.engine.behaviour.scripted_browsing import (
    EXPECTED_FRAMES,
    MANNERS,
    START,
    SimulatedBrowser,
    Step,
    event_at,
    record_manners,
)

STEPS = [step for steps in MANNERS.values() for step in steps]
ARTICLE = {"visit": 1, "kind": 1, "top": 0, "bottom": 0.5, "reading": 200}


def frames_of(reports, seconds=60, ticks=()):
    frames, ticks = [], sorted(ticks)
    maker = FrameMaker(seconds, frames.append)
    for report in reports:
        if isinstance(report, Gap):
            maker.end_session(report.start)
            continue
        while ticks and ticks[0] < report.time:
            maker.advance(ticks.pop(0))
        maker.add(report.time, report.kind, report.numbers)
    maker.end_session(report.time)
    return frames


def page(time, **changes):
    return event_at(time, EventKind.PAGE, ARTICLE | changes)


def key(time):
    return event_at(time, EventKind.SHORTCUT)


def test_the_scripted_manners_give_the_worked_features():
    frames = frames_of(SimulatedBrowser().browse(STEPS)[1:])
    np.testing.assert_allclose([frame.values for frame in frames], EXPECTED_FRAMES, atol=0.001)
    assert [frame.start - START for frame in frames] == list(range(0, 480, 60))


def test_a_view_across_the_first_quarter_shares_its_time():
    (frame,) = frames_of([page(0), page(40, top=0.4, bottom=0.9), key(60)])
    assert frame.values[:2] == pytest.approx((20 / 50, 40 / 130))


def test_time_and_clicks_away_from_the_page_do_not_count():
    away = [event_at(20, EventKind.PAGE, {"visit": 0}), event_at(25, EventKind.CLICK)]
    (frame,) = frames_of([page(0), event_at(5, EventKind.CLICK), *away, page(40), page(70, visit=0), key(200)])
    assert frame.values[2:5] == (40, 1.5, 1)


def test_a_page_left_open_stops_counting_and_a_break_starts_a_session():
    frames = frames_of([page(0), key(10**7), key(10**7 + 60)])
    assert [(frame.session_start, frame.start) for frame in frames] == [(0, 0), (0, 60), (0, 120), (10**7, 10**7)]


def test_a_clock_set_back_starts_a_session():
    frames = frames_of([page(5000), key(5060), page(1000, visit=2), key(1060)])
    assert [frame.session_start for frame in frames] == [5000, 1000]


def test_more_pages_in_a_frame_than_are_compared_keep_their_spread():
    (frame,) = frames_of(SimulatedBrowser().browse([Step("article", "music", 1.5)] * 40))
    assert frame.values[7:] == (0, 0)


@given(st.integers(0, 99), st.lists(st.floats(0, 600)))
def test_the_trays_ticks_change_no_frame(seed, ticks):
    events = SimulatedBrowser(seed).browse(STEPS)
    ticked = frames_of(events, 20, [START + tick for tick in ticks])
    np.testing.assert_allclose([frame.values for frame in ticked], [f.values for f in frames_of(events, 20)], atol=1e-5)


def test_stored_frames_are_the_live_ones(tmp_path):
    browser = SimulatedBrowser()
    reports = [*browser.browse(STEPS[:13]), Gap(GapReason.LOCK, browser.now + 15, browser.now + 100)]
    browser.now += 100
    reports += browser.browse(STEPS)
    with Store.open(tmp_path / "store.db") as store:
        writer = Writer(store, "ann")
        for report in reports:
            Recorder(writer).record(report)
        writer.close()
        stored, live = read_frames(store, 60), frames_of(reports)
    assert [frame[:2] for frame in stored] == [frame[:2] for frame in live]
    assert len({frame.session_start for frame in stored}) == 2
    np.testing.assert_allclose([frame.values for frame in stored], [frame.values for frame in live], atol=1e-3)


def test_frames_carry_the_behaviour_they_were_recorded_under(tmp_path):
    with Store.open(tmp_path / "store.db") as store:
        record_manners(store, "ann", seed=None, rounds=1)
        record_manners(store, "bob", seed=None, rounds=1)
        frames = read_frames(store, 60, person="bob")
    assert [(frame.user, frame.label) for frame in frames] == [("bob", name) for name in MANNERS for _ in range(2)]

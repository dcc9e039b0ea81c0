"""Scripted browsing in Chromium, from the accessibility tree to the behaviour in the tray.

The input, the browser and capture are real. Only the waiting is skipped: each step's page is checked to have been read
during that step, and its events are then given the script's time, so that eight minutes pass in seconds and load
changes nothing.
"""

import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from assistant.capture.events import Event, EventKind
from assistant.engine.behaviour.live import LiveBehaviour
from assistant.engine.behaviour.training import read_frames, train_from_store
from assistant.engine.recorder import Recorder
from db.store import Store
from db.writer import Writer
from tests.assistant.engine.behaviour.scripted_browsing import (
    EXPECTED_FRAMES,
    MANNERS,
    SCREENS,
    event_at,
    record_manners,
    times_of,
)
from tests.desktop.listening import Listening
from tests.desktop.session import wait_until
from trainer.behaviour.options import Options

STEPS = [step for steps in MANNERS.values() for step in steps]
# On a busy machine capture may drop an input that it cannot place in time. So that the script can repeat one,
# the click and the wheel do nothing themselves: a key then follows the link or moves the page.
PAGE = """<!doctype html><title>-</title><body style="margin:0">
<a id="next" href="{next}" onclick="return false" style="position:fixed;top:0;right:0;padding:20px">Next</a>{screens}
<script>
addEventListener("wheel", event => event.preventDefault(), {{passive: false}})
addEventListener("keydown", event => event.key == "F8" ? location = next.href : scrollBy(0, innerHeight))
// Chromium drops input until a page has been painted.
new PerformanceObserver(() => {{ document.title = "Painted {number}." }}).observe({{type: "paint", buffered: true}})
</script>"""


def site():
    opened = [step for step in STEPS if step.kind != "scroll"]
    addresses = [step.address(number) for number, step in enumerate(opened)]
    pages = {}
    for number, step in enumerate(opened):
        text = f'<a href="#">{step.screen_text}</a>' if step.kind == "contents" else step.screen_text
        screens = f'<p style="margin:0;height:100vh">{text}</p>' * SCREENS
        pages[f"page{number}.html"] = PAGE.format(
            next=addresses[(number + 1) % len(opened)], screens=screens, number=number + 1
        )
    return pages


def browse(desktop):
    """The captured events, on the script's clock."""
    address = desktop.serve(site(), "site.test")
    listening = Listening(desktop, "chromium", sites=("site.test",), read_pages=True)
    events, visit, screen = [], 0, 0
    for number, (step, scripted_time) in enumerate(zip(STEPS, times_of(STEPS), strict=False)):
        began, first_report = time.time(), len(listening.reports)
        visit, screen = (visit, screen + 1) if step.kind == "scroll" else (visit + 1, 0)
        if number == 0:
            desktop.start_chromium(f"{address}page0.html")
            link = desktop.find("chromium", "Next", "link")
            desktop.xdotool("mousemove", link.x + link.width // 2, link.y + link.height // 2)
        elif step.kind == "scroll":
            repeat_until_counted(desktop, listening, "sleep", 0.6, "click", 5)  # Sooner, it would be the same scroll.
            desktop.key("F9")
        else:
            repeat_until_counted(desktop, listening, "mousedown", 1, "sleep", 0.08, "mouseup", 1)
            desktop.key("F8")
        desktop.window(f"Painted {visit}[.]")
        found = wait_for_step(listening, first_report, visit, screen)
        assert began <= max(event.time for event in found if event.kind == EventKind.PAGE) <= time.time()
        events += [replace(event, time=scripted_time) for event in found]
    return [*events, event_at(times_of(STEPS)[-1], EventKind.SHORTCUT)]


def repeat_until_counted(desktop, listening, *command):
    counted = EventKind.CLICK, EventKind.UNKNOWN, EventKind.SCROLL
    before = len(listening.events(*counted))

    def is_counted():
        desktop.xdotool(*command)
        with suppress(TimeoutError):
            return wait_until(lambda: len(listening.events(*counted)) > before, timeout=6)

    wait_until(is_counted, "an input to be reported")


def wait_for_step(listening, first_report, visit, screen):
    def arrived():
        found = [report for report in listening.reports[first_report:] if isinstance(report, Event)]
        page = next((event.numbers for event in reversed(found) if event.kind == EventKind.PAGE), {})
        is_loaded = page.get("visit") == visit and page["reading"] > 1 and page["bottom"] < (screen + 1.5) / SCREENS
        return is_loaded and page["top"] > (screen - 0.5) / SCREENS and found

    return wait_until(arrived, f"screen {screen} of page {visit}")


def test_scripted_manners_give_the_worked_features_and_are_tracked(desktop, tmp_path):
    events, model = browse(desktop), tmp_path / "behaviour.foretask"
    with Store.open(tmp_path / "store.db") as store:
        writer = Writer(store, "script")
        recorder = Recorder(writer)
        for event in events:
            recorder.record(event)
        writer.close()
        frames = read_frames(store, 60)
        np.testing.assert_allclose([frame.values for frame in frames], EXPECTED_FRAMES, atol=0.01)
        for seed in range(3):
            record_manners(store, f"simulated {seed}", seed)
        train_from_store(store, model, Options(), 60, person=None)

    live, said = LiveBehaviour(model), {}
    for event in events:
        live.observe(event)
        said[event.time] = live.current.label
    assert [said[events[0].time + 120 * (number + 1)] for number in range(len(MANNERS))] == list(MANNERS)

    stored = b"".join(path.read_bytes() for path in tmp_path.glob("store.db*") if path.is_file())
    assert not any(word in stored for word in (b"river", b"viola", b"page1.html"))

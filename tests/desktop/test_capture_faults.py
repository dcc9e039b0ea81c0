"""Capture when things go wrong, and the two commands that use it."""

import os
import signal
from pathlib import Path

import pytest
from jeepney import DBusAddress, Properties, new_signal

from assistant.capture.events import EventKind, Gap, GapReason, Policy
from db.queries.sequences import read_sequences
from db.store import Store
from tests.desktop.listening import Listening
from tests.desktop.session import ACCESSIBILITY_STATUS
from tests.desktop.x11 import centre

BARE = {"tray": False, "compositor": False}
bare = pytest.mark.parametrize("desktop", [BARE], indirect=True)
inaccessible = pytest.mark.parametrize("desktop", [BARE | {"accessibility": False}], indirect=True)


def gap_reasons(listening):
    return [gap.reason for gap in listening.of_type(Gap)]


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@bare
def test_a_frozen_application_stalls_nothing_and_is_heard_again(desktop):
    frozen = desktop.start_mousepad()
    desktop.xdotool("windowmove", "--sync", desktop.window("Mousepad"), 0, 30)
    desktop.wait_until(lambda: desktop.find("mousepad", "File").x < 20)
    menu = desktop.find("mousepad", "Help")
    desktop.start_mousepad()
    desktop.wait_until(lambda: len(desktop.xdotool("search", "--onlyvisible", "--name", "Mousepad").split()) == 2)
    healthy = desktop.xdotool("getactivewindow")
    desktop.xdotool("windowmove", "--sync", healthy, 640, 30)
    listening = Listening(desktop, "mousepad")
    os.kill(frozen.pid, signal.SIGSTOP)
    for x in (300, 320, 340):
        desktop.click_at(x, 300)
    desktop.click_at(1000, 300)
    listening.wait_for("Mousepad: document")
    assert listening.names() == ["Mousepad: unknown"] * 3 + ["Mousepad: document"]
    os.kill(frozen.pid, signal.SIGCONT)
    desktop.find("mousepad", "File")
    desktop.click_at(*centre(menu))
    listening.wait_for("Mousepad: menu Help")


@bare
def test_a_killed_child_and_a_restarted_bus_leave_gaps_and_recording_goes_on(desktop):
    process = desktop.start_mousepad()
    listening = Listening(desktop, "mousepad")
    os.kill(listening.capture.process_id, signal.SIGKILL)
    desktop.wait_until(lambda: gap_reasons(listening) == [GapReason.LISTENER] and listening.health.listening)
    desktop.click("mousepad", "Help")
    listening.wait_for("Mousepad: menu Help")

    desktop.stop_accessibility()
    desktop.wait_until(lambda: "accessibility bus" in listening.health.problem)
    doctor = desktop.foretask("doctor")
    doctor.wait()
    assert "The accessibility bus is not running: install at-spi2-core" in doctor.log()
    desktop.end(process)
    desktop.start_accessibility()
    desktop.start_mousepad()
    desktop.wait_until(lambda: listening.health.listening)
    desktop.click("mousepad", "View")
    listening.wait_for("Mousepad: menu View")
    assert gap_reasons(listening) == [GapReason.LISTENER] * 2


@pytest.mark.alone
@bare
def test_a_burst_of_ten_thousand_events_loses_none(desktop):
    desktop.start_mousepad()
    listening = Listening(desktop, "mousepad")
    desktop.key("F9")
    listening.wait_for("Mousepad: shortcut F9")
    desktop.xdotool("key", "--delay", 0, "--repeat", 5000, "--repeat-delay", 0, "F7", "F9")
    desktop.wait_until(lambda: len(listening.reports) > 10_000, "the burst")
    listening.catch_up()
    assert [event.action.name for event in listening.events(EventKind.SHORTCUT)] == ["F9", *["F7", "F9"] * 5000]
    assert listening.health.dropped_events == 0


@inaccessible
def test_nothing_is_heard_or_switched_on_without_consent_and_absences_leave_gaps(desktop):
    def is_enabled():
        return desktop.bus.send_and_get_reply(Properties(ACCESSIBILITY_STATUS).get("IsEnabled")).body[0][1]

    def set_policy(*apps):
        listening.capture.set_policy(Policy(apps))
        desktop.wait_until(lambda: listening.health.listening == bool(apps))

    def announce(interface, name, began):
        desktop.bus.send(new_signal(DBusAddress("/", interface=interface), name, "b", (began,)))

    desktop.start_mousepad()
    listening = Listening(desktop)
    desktop.key("F7")
    assert [app.name for app in listening.running_apps()] == ["Mousepad"]
    assert not is_enabled()
    set_policy("mousepad")
    assert is_enabled()
    set_policy()
    desktop.key("F7")
    set_policy("mousepad")
    for count, away in enumerate(
        [("org.freedesktop.login1.Manager", "PrepareForSleep"), ("org.gnome.ScreenSaver", "ActiveChanged")], 1
    ):
        announce(*away, began=True)
        announce(*away, began=False)
        desktop.wait_until(lambda count=count: len(gap_reasons(listening)) == count)
    desktop.key("F9")
    listening.wait_for("Mousepad: shortcut F9")
    assert listening.names() == ["Mousepad: shortcut F9"]
    assert gap_reasons(listening) == [GapReason.SLEEP, GapReason.LOCK]


@inaccessible
def test_a_browser_started_too_early_and_a_missing_tray_are_explained(desktop):
    desktop.start_chromium("about:blank", wait=False)
    desktop.window("Chromium")
    listening = Listening(desktop, "chromium")
    remedy = (
        "Chromium was started before accessibility was on, or does not support it: quit it fully and start it again."
    )
    desktop.wait_until(lambda: listening.health.problem == remedy)
    doctor = desktop.foretask("doctor")
    assert doctor.wait() == 1
    problems = [line for line in doctor.log().splitlines() if line.startswith("PROBLEM")]
    assert len(problems) == 2
    assert problems[0].endswith(remedy)
    assert "There is no tray" in problems[1]


def test_record_teaches_one_example_and_its_child_ends_with_it(desktop, tmp_path):
    def start(*options):
        process = desktop.foretask("record", "--app", "mousepad", "--db", tmp_path / "store.db", *options)
        desktop.wait_until(lambda: process.log().startswith("Recording"), "recording")
        return process

    desktop.start_mousepad()
    assert desktop.foretask("doctor").wait() == 0
    process = start("--goal", "Select", "--user", "007")
    desktop.type("zanzibar")
    desktop.click("mousepad", "Edit")
    desktop.click("mousepad", "Select All")
    desktop.wait_until(lambda: not desktop.shows("mousepad", "Select All"))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0, process.log()
    with Store.open(tmp_path / "store.db") as store:
        (example,) = read_sequences(store)
    steps = ["Mousepad: typing in document", "Mousepad: menu Edit", "Mousepad: menu item Edit > Select All"]
    assert (example.person, example.goal, example.labels) == ("007", "Select", steps)
    assert not any(b"zanzibar" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    process = start()
    (child,) = desktop.run("pgrep", "--parent", process.pid).split()
    process.kill()
    desktop.wait_until(lambda: not is_running(child), "the capture process to end")


@bare
def test_pausing_amid_input_leaves_capture_running(desktop):
    listening = Listening(desktop, "mousepad")
    process = listening.capture.process_id
    desktop.launch("xdotool", "key", "--delay", 0, "--repeat", 100_000, "--repeat-delay", 0, "Shift_L")
    for apps in [(), ("mousepad",)] * 10:
        listening.capture.set_policy(Policy(apps))
        desktop.wait_until(lambda apps=apps: listening.health.listening == bool(apps))
    assert listening.capture.process_id == process

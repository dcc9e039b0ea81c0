"""GNOME Shell and KWin with Foretask's helpers. `python -m tests.benchmarks wayland` takes the other toolkits."""

import json
import os
import re
import signal
from contextlib import suppress

import pytest
from jeepney import HeaderFields, message_bus
from jeepney.io.blocking import open_dbus_connection

from assistant.capture.linux.wayland.desktops import desktop_helper
from tests.desktop.listening import Listening
from tests.desktop.wayland_tasks import TASKS, teach_and_follow


@pytest.mark.alone
def test_a_task_is_taught_and_finished_by_the_ring_and_pausing_silences_the_helper(compositor):
    foretask, guided_steps = teach_and_follow(compositor, TASKS["GTK 3"])
    assert guided_steps >= 4

    assert compositor.is_helper_watching()
    foretask.click("Pause", "button")
    foretask.wait_for("Paused")
    compositor.wait_until(lambda: not compositor.is_helper_watching(), "the helper to stop")
    foretask.click("Resume", "button")
    compositor.wait_until(compositor.is_helper_watching, "the helper to start")
    assert foretask.home.log.read_text() == ""


def test_the_helper_tells_foretask_alone_of_chosen_programs_and_never_a_character(compositor, monkeypatch):
    desktop, heard = compositor, []
    for name, value in desktop.env.items():
        monkeypatch.setenv(name, value)
    bystander = desktop.cleanup.enter_context(open_dbus_connection(desktop.env["DBUS_SESSION_BUS_ADDRESS"]))
    bystander.send_and_get_reply(message_bus.AddMatch(""))
    link = desktop_helper().connect(lambda text: heard.append(json.loads(text)), lambda: None)
    desktop.cleanup.callback(link.close)

    def told(kind):
        return [message[1:] for message in heard if message[0] == kind]

    def work(text, x):
        desktop.click_at(x, 400)
        desktop.type(text)
        desktop.key("ctrl+a")

    mousepad = desktop.start_mousepad()
    desktop.click("mousepad", "", "text")
    work("unchosen", 400)
    desktop.wait_until(lambda: desktop.active_title().startswith("*"), "the text to arrive")
    label = f"{mousepad.pid} main mousepad"
    desktop.wait_until(lambda: told("programs") and label in told("programs")[-1][0], "the program")
    assert {message[0] for message in heard} == {"programs", "windows"}
    assert {key for windows, *_ in told("windows") for window in windows for key in window} == {"id", "frame"}

    link.choose([label])
    desktop.wait_until(lambda: any("title" in window for window in told("windows")[-1][0]), "the choice to arrive")
    work("Se cret!", 413)
    desktop.click_at(437, 400)
    desktop.wait_until(lambda: len(told("release")) == 2, "both clicks")
    assert [press[:3] for press in told("press")] == [[413, 400, 1], [437, 400, 1]]
    assert told("typing") == [[]] * 8 * desktop.hears_keys and not told("key")
    assert [chr(shortcut[0]) for shortcut in told("shortcut")] == ["a"] * desktop.hears_keys

    overheard = []
    with suppress(TimeoutError):
        while True:
            message = bystander.receive(timeout=0.2)
            overheard.append((message.header.fields[HeaderFields.member], message.body))
    assert overheard and not [each for each in overheard if re.search(r"Report|\b413\b.*\b400\b", str(each))]


@pytest.mark.alone
def test_the_desktop_outlives_a_crash_of_capture_and_capture_the_loss_of_the_helper(compositor):
    desktop = compositor
    desktop.start_mousepad()
    listening = Listening(desktop, "Mousepad")

    def has_menu():
        return any(each.is_popup for each in desktop.surfaces())

    def open_menu(name):
        desktop.click("mousepad", name, "menu")
        listening.wait_for(f"Mousepad: menu {name}")
        desktop.wait_until(has_menu, "the menu to open")
        desktop.key("Escape")
        desktop.wait_until(lambda: not has_menu(), "the menu to close")

    open_menu("File")
    crashed = listening.capture.process_id
    os.kill(crashed, signal.SIGKILL)
    desktop.wait_until(lambda: listening.capture.process_id not in (crashed, None) and listening.health.listening)
    open_menu("Edit")
    listening.capture.stop()
    desktop.wait_until(lambda: not desktop.is_helper_watching(), "the helper to notice")

    listening = Listening(desktop, "Mousepad")
    assert desktop.foretask("helper", "remove").wait() == 0
    desktop.wait_until(lambda: listening.health.listening and not listening.health.can_locate, "capture to go on")
    assert "doctor" in listening.health.problem
    desktop.click("mousepad", "View", "menu")
    listening.wait_for("Mousepad: menu View")

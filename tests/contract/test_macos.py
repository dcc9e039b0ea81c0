"""What is particular to macOS, on the faked one."""

import importlib
import sys
from unittest.mock import Mock

from tests.contract.hearing import wait_until
from tests.contract.simulated import CHROME, browser

SETTINGS = "Privacy & Security > Accessibility"


def test_the_permission_is_asked_for_once_however_often_capture_restarts(faked_macos):
    faked_macos.is_trusted = False
    for _ in range(3):
        health = faked_macos.listen("Practice Mail").health
        assert not health.listening and SETTINGS in health.problem
    assert faked_macos.requests == 1


def test_a_withdrawn_permission_stops_recording_and_says_so(faked_macos):
    heard = faked_macos.listen("Practice Mail")
    assert heard.health.listening
    faked_macos.is_trusted = False
    wait_until(lambda: not heard.health.listening, "listening to end")
    assert SETTINGS in heard.health.problem


def test_keys_that_go_to_a_panel_such_as_spotlight_leave_nothing(faked_macos):
    heard = faked_macos.listen("Practice Mail")
    faked_macos.click("Subject")
    faked_macos.keyboard_holder = 99
    faked_macos.press("Cmd+S")
    faked_macos.type("sq")
    assert "Practice Mail: typing in Subject" not in heard.names()


def test_a_pages_drop_down_list_is_not_taken_for_a_menu_of_the_browser(faked_macos):
    window = faked_macos.open(browser("https://bank.test/"), CHROME)
    heard = faked_macos.listen("Chrome", sites=("shop.test",))
    # A clicked choice need not take the focus, and then nothing ties its menu to the page.
    faked_macos.open(faked_macos.find("Size").opens, CHROME, *window.place[:2], 150)
    faked_macos.click("Extra large")
    assert heard.names() == []


def test_the_doctor_explains_the_permission_without_asking_for_it(faked_macos):
    checks = importlib.import_module("assistant.capture.macos.checks").checks
    assert all(check.ok for check in checks())
    faked_macos.is_trusted = False
    (fault,) = [check for check in checks() if not check.ok]
    assert SETTINGS in fault.message and faked_macos.requests == 0


def test_the_card_floats_above_menus_on_every_space_and_a_click_on_it_leaves_the_focus(faked_macos):
    panel = Mock(styleMask=lambda: 0)
    sys.modules["objc"].objc_object = lambda c_void_p: Mock(window=lambda: panel)
    importlib.import_module("assistant.capture.macos.own_windows").float_above_menus(1)
    assert panel.setLevel_.call_args.args[0] > 101 and panel.setCollectionBehavior_.call_args.args[0] & 1
    panel.setStyleMask_.assert_called_once_with(1 << 7)
    panel._setPreventsActivation_.assert_called_once_with(True)

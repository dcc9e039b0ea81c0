"""What is particular to Windows, on the faked one."""

import pytest

from assistant.capture.events import Gap
from assistant.capture.windows.checks import checks
from tests.contract.simulated import MAIL, NOTES, control, entry


def office():
    """The nesting, control types and classes that UI Automation reports for Excel."""
    paste = control("split", "Paste", control("button", "Paste"), entry("More Options"))
    margins = control("entry", "Margins", class_name="NetUIAnchor")
    tabs = control("tabs", "Ribbon Tabs", control("tab", "Layout", class_name="NetUIRibbonTab"))
    ribbon = control("view", "Ribbon", tabs, control("box", "Page Setup", margins, paste))
    bar = control(
        "window", "Ribbon", control("view", "", ribbon, class_name="NetUIHWNDElement"), class_name="MsoWorkPane"
    )
    inner = control("window", "", control("button", "Discard"), class_name="NetUIHWNDElement")
    close = control("button", "Close", opens=control("dialog", "Unsaved work", inner, class_name="NUIDialog"))
    grid = control("list", "Grid", control("cell", "A1"), class_name="XLSpreadsheetGrid")
    sheet = control("view", "", control("view", "Book", grid, class_name="ExcelGrid"), class_name="XLDESK")
    return control("window", "Book - Notes", bar, close, sheet)


def test_a_ribbon_and_its_dialogs_are_commands_and_get_a_ring(faked_windows):
    faked_windows.open(office(), NOTES)
    heard = faked_windows.listen("Notes")
    names = ("Layout", "Margins", "More Options", "Close", "Unsaved work > Discard")
    for step in (f"Notes: button {name}" for name in names):
        assert heard.find(step) == faked_windows.find(step).place
        faked_windows.click(step)
        assert not heard.wait_for(step).action.is_content


def test_typing_in_a_sheet_is_typing_in_the_document(faked_windows):
    faked_windows.open(office(), NOTES)
    heard = faked_windows.listen("Notes")
    faked_windows.click("A1")
    faked_windows.type("sq")
    assert heard.names() == ["Notes: cell sheet > A1", "Notes: typing in document"]


def test_scrolling_that_hooks_cannot_hear_is_no_gap(faked_windows):
    heard = faked_windows.listen("Practice Mail")
    faked_windows.click("Subject")
    faked_windows.scroll_by_touchpad()
    faked_windows.click("Reply")
    assert heard.names()[-1] == "Practice Mail: button Reply" and not heard.of_type(Gap)


@pytest.mark.parametrize(
    ("layout", "keys", "expected"),
    [
        ("german", "Ctrl+Alt+Q", ["typing in Subject"]),
        ("us", "Ctrl+Alt+Q", ["shortcut Ctrl+Alt+Q"]),
        ("us", "Alt+keypad2", ["typing in Subject"]),
        ("us", "Win+R", []),
    ],
)
def test_characters_typed_with_ctrl_alt_or_an_alt_code_are_no_shortcuts(faked_windows, layout, keys, expected):
    heard = faked_windows.listen("Practice Mail")
    faked_windows.layout = layout
    faked_windows.click("Subject")
    faked_windows.press(keys)
    assert heard.names()[1:] == [f"Practice Mail: {name}" for name in expected]


def test_the_process_counts_each_monitors_own_pixels_and_unhooks_when_it_stops(faked_windows):
    backend = faked_windows.backend()
    backend.listen(lambda signal: None)
    assert faked_windows.dpi_awareness == -4 and len(faked_windows.hooks) == 2
    backend.stop_listening()
    assert not faked_windows.hooks


def test_an_administrators_window_is_explained(faked_windows):
    faked_windows.elevated.add(MAIL)
    assert faked_windows.listen("Practice Mail").health.problem.startswith("Practice Mail runs as an administrator")


def test_refused_hooks_are_explained(faked_windows):
    faked_windows.allows_hooks = False
    health = faked_windows.listen("Practice Mail").health
    assert not health.listening and "security software" in health.problem


def test_the_doctor_names_each_fault(faked_windows):
    assert [check.name for check in checks() if not check.ok] == ["Tray"]
    faked_windows.elevated.add(MAIL)
    faked_windows.allows_hooks = False
    assert [check.name for check in checks() if not check.ok] == ["Input", "Applications", "Tray"]

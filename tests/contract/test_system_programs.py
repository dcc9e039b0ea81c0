"""Tasks in Explorer, Settings and Finder, on simulated trees."""

import pytest

from tests.contract.simulated import FILES, SETTINGS
from tests.contract.tasks import take, take_all
from tests.contract.trees import tree


@pytest.fixture
def explorer(faked_windows):
    faked_windows.open(tree("explorer"), FILES)
    return faked_windows, faked_windows.listen("Explorer", teaching=True)


@pytest.fixture
def settings(faked_windows):
    faked_windows.open(tree("settings"), SETTINGS)
    return faked_windows, faked_windows.listen("SystemSettings", teaching=True)


@pytest.fixture
def finder(faked_macos):
    faked_macos.open(tree("finder"), FILES)
    return faked_macos, faked_macos.listen("Finder", teaching=True)


def test_explorers_commands_are_readable_and_its_devices_are_not(explorer):
    steps = {
        "New": "Explorer: button New",
        "Text Document": "Explorer: menu item Text Document",
        "Large Icons": "Explorer: set option View Modes = Large Icons",
        "See more": "Explorer: button See more",
        "Send to": "Explorer: menu item Send to",
        "Phone of Ada": "Explorer: menu item Send to > Phone of Ada",
    }
    assert take_all(*explorer, steps) == ["New", "Text Document", "View Modes", "See more", "Send to"]


@pytest.mark.parametrize(
    ("target", "step"),
    [
        ("beach", "row Items View > Beach.jpg"),
        ("Pictures", "row Navigation Pane > Pictures"),
        ("Date modified", "button Items View > Date modified"),
        ("Downloads", "tab tabs > Downloads"),
        ("crumb", "link Divorce papers"),
        ("Search Holiday", "field Search Holiday"),
    ],
)
def test_whatever_may_name_a_file_or_folder_is_content(explorer, target, step):
    assert take(*explorer, target, f"Explorer: {step}").action.is_content


def test_the_folders_that_drop_from_a_breadcrumb_are_content(explorer):
    desktop, heard = explorer
    desktop.click("chevron")
    assert take(*explorer, "Letters to the lawyer", "Explorer: menu item Letters to the lawyer").action.is_content
    assert all(event.action.is_content for event in heard.events())


def test_a_file_is_dragged_onto_a_folder(explorer):
    desktop, heard = explorer
    desktop.drag("beach", "receipts")
    step = "Explorer: drag row Items View > Beach.jpg → Explorer: row Items View > Receipts"
    assert heard.location(step, heard.wait_for(step).clues).drop == desktop.find("Receipts").place


def test_a_right_click_on_a_lists_blank_part_is_ringed_there(explorer):
    desktop, heard = explorer
    step = "Explorer: right-click list Items View"
    spot = heard.find(step)
    assert desktop.control_at(*spot.middle) is desktop.find("Items View")
    desktop.click_at(*spot.middle, down="right")
    assert heard.wait_for(step).clues.is_findable


def test_a_list_too_long_to_go_through_has_its_rows_in_view_found(explorer, monkeypatch):
    monkeypatch.setattr("assistant.capture.windows.automation.MOST_ROWS", 2)
    take(*explorer, "receipts", "Explorer: row Items View > Receipts")


def test_explorers_dialogs_are_recorded_and_its_taskbar_is_not(explorer):
    desktop, heard = explorer
    for class_name, button in (("Shell_TrayWnd", "Diary"), ("#32770", "Apply")):
        desktop.open(tree("shell_window", class_name=class_name, button=button), FILES)
        desktop.click(button)
    assert not heard.wait_for("Explorer: button Dialog > Apply").action.is_content
    assert "Diary" not in repr(heard.names())


def test_a_tile_is_found_in_any_column(settings):
    take(*settings, "devices", "SystemSettings: row list > Devices")


def test_a_switch_within_a_list_has_its_state(settings):
    step = "SystemSettings: set button list > Allow the camera = on"
    take(*settings, "Allow the camera", step)
    assert settings[1].location(step).is_satisfied


def test_a_drop_down_whose_entries_are_not_within_their_window_is_set(settings):
    steps = {
        "Orientation": "SystemSettings: choice Orientation",
        "Portrait": "SystemSettings: set choice Orientation = Portrait",
    }
    assert take_all(*settings, steps) == ["Orientation"]


def test_a_dialog_within_the_window_names_its_controls_and_keeps_its_password(settings):
    desktop, heard = settings
    field, button = (f"SystemSettings: {each}" for each in ("field {} > Current", "button {} > Next"))
    steps = [each.format("Change your sign-in") for each in (field, button)]
    take(desktop, heard, "Current", steps[0])
    desktop.type("sq")
    take(desktop, heard, "Next", steps[1])
    assert heard.names() == steps


def test_finders_rows_go_by_their_files(finder):
    assert take(*finder, "Receipts", "Finder: row list view > Receipts").action.is_content


def test_a_rows_triangle_expands_it(finder):
    desktop, heard = finder
    step = "Finder: set row list view > Receipts = expanded"
    desktop.click("triangle")
    assert heard.location(step, heard.wait_for(step).clues).is_satisfied


def test_a_button_that_opens_a_menu_is_no_drop_down(finder):
    steps = {"Action": "Finder: button Action", "New Folder": "Finder: menu item New Folder"}
    assert take_all(*finder, steps) == ["Action", "New Folder"]

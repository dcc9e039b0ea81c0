"""What Practice Mail cannot show, on the faked Windows and macOS. `tests/desktop` shows it on real Linux desktops."""

import pytest

from assistant.capture.events import Event, EventKind, Gap, GapReason, Health, Presence, Sight
from tests.contract.hearing import wait_until
from tests.contract.simulated import CHROME, FORETASK, MAIL, NOTES, SECRET, browser, control, notes

SHOP = "https://www.shop.test/orders?id=7"


@pytest.fixture
def in_notes(faked):
    faked.open(notes(), NOTES)
    return faked.listen("notes")


@pytest.fixture
def in_shop(faked):
    faked.open(browser(SHOP), CHROME)
    return faked.listen("Google Chrome", sites=("shop.test",), read_pages=True)


def click_through(desktop, heard, *steps):
    """Each control is found where it is, and a click on it is that very step."""
    for step in steps:
        assert heard.find(step) == desktop.find(step).place
        desktop.click(step)
    assert heard.names() == list(steps)


def test_a_submenu_is_named_by_its_path_and_a_recent_file_is_content(faked, in_notes):
    recent = "Notes: menu item File > Open recent > My tax return"
    click_through(faked, in_notes, "Notes: menu File", "Notes: menu item File > Open recent", recent)
    assert in_notes.wait_for(recent).action.is_content


def test_a_dialog_names_its_buttons_and_is_no_change_of_window(faked, in_notes):
    click_through(faked, in_notes, "Notes: button Export", "Notes: button Export options > Done")
    assert {event.kind for event in in_notes.of_type(Event)} == {EventKind.CLICK}


def test_tabs_do_not_make_content_of_their_page(faked, in_notes):
    click_through(faked, in_notes, "Notes: tab tabs > General", "Notes: button Apply")
    assert not in_notes.wait_for("Notes: button Apply").action.is_content


def test_a_choice_is_named_by_its_label_and_its_options_are_content(faked, in_notes):
    click_through(faked, in_notes, "Notes: choice Font", "Notes: set choice Font = Sans")
    assert in_notes.wait_for("Notes: set choice Font = Sans").action.is_content
    assert SECRET not in repr(in_notes.reports)


def test_a_check_box_has_the_state_to_reach_and_is_found_with_the_one_it_has(faked, in_notes):
    step = "Notes: set check box Export options > Open it afterwards = on"
    faked.click("Export")
    assert (in_notes.location(step).value, in_notes.location(step).is_satisfied) == ("off", False)
    faked.click(step)
    assert in_notes.wait_for(step).legacy.canonical == "Notes: check box Export options > Open it afterwards"
    assert in_notes.location(step).sight is Sight.CLOSED
    faked.click("Export")
    assert in_notes.location(step).is_satisfied


def test_a_control_under_the_hints_card_is_still_found(faked, in_notes):
    place = faked.find("Apply").place
    faked.open(control("card", "Foretask hint"), FORETASK, *place[:3])
    assert in_notes.locate("Notes: button Apply") == place


def test_a_right_click_and_a_click_with_a_key_held_are_gestures(faked):
    heard = faked.listen("Practice Mail")
    faked.click("Lunch", down="right")
    faked.click("Minutes", holding=[faked.command.lower()])
    assert heard.names() == [
        "Practice Mail: right-click row Messages > Lunch",
        "Practice Mail: ctrl-click row Messages > Minutes",
    ]


def test_a_menu_item_also_counts_as_its_shortcut(faked, in_notes):
    click_through(faked, in_notes, "Notes: menu File", "Notes: menu item File > Save as")
    aliases = in_notes.wait_for("Notes: menu item File > Save as").aliases
    assert [each.canonical for each in aliases] == [f"Notes: shortcut {faked.command}+S"]


def test_a_sheets_cell_is_found_without_walking_the_sheet(faked, in_notes):
    click_through(faked, in_notes, "Notes: cell sheet > A2")


def test_a_menu_item_chosen_with_the_keyboard_is_the_same_action(faked, in_notes):
    faked.click("Notes: menu File")
    faked.focus = faked.find("Save as")
    faked.announce_change()
    faked.press("Enter")
    assert in_notes.names() == ["Notes: menu File", "Notes: menu item File > Save as"]


def test_keys_leave_nothing_in_a_password_field_or_an_unknown_focus(faked, in_notes):
    faked.click("Key")
    faked.type("sqrh")
    faked.press(f"{faked.command}+S")
    faked.focus = None
    faked.announce_change()
    faked.type("sqrh")
    assert in_notes.names() == ["Notes: field Key"]


def test_a_focus_that_moves_by_itself_is_followed(faked, in_notes):
    faked.click("Body")
    faked.focus = faked.find("Key")
    faked.announce_change()
    faked.type("sqrh")
    assert in_notes.names() == ["Notes: field Body"]


@pytest.mark.parametrize(
    ("layout", "keys", "expected"),
    [
        ("us", "{command}+Shift+S", "shortcut {command}+Shift+S"),
        ("us", "Ctrl+Alt+H", "shortcut Ctrl+Alt+H"),
        ("us", "{command}+Alt+S", "shortcut {command}+Alt+S"),
        ("russian", "{command}+S", "shortcut {command}+S"),
        ("russian", "{command}+;", "shortcut {command}+;"),
        ("russian", "S", "typing in Body"),
        ("german", "AltGr+Q", "typing in Body"),
        ("german", "AltGr+S", "typing in Body"),
        ("german", "=", "typing in Body"),
        ("us", "Enter", "typing in Body"),
    ],
)
def test_shortcuts_are_told_from_typing_in_any_layout(faked, in_notes, layout, keys, expected):
    faked.layout = layout
    faked.click("Body")
    faked.press(keys.format(command=faked.command))
    assert in_notes.names()[1:] == [f"Notes: {expected.format(command=faked.command)}"]


def test_an_application_that_was_not_chosen_is_never_asked(faked):
    heard = faked.listen("Notes")
    faked.click("Subject")
    faked.type("sq")
    faked.scroll("Messages")
    assert heard.of_type(Presence) == [Presence(inside=False)]
    assert not heard.of_type(Event) and MAIL not in faked.asked


def test_a_frozen_application_is_left_alone_and_heard_again_later(faked, in_notes):
    faked.frozen.add(NOTES)
    faked.click("Apply")
    faked.asked.clear()
    faked.type("sqrh" * 5)
    assert len(faked.asked) < 10, "not every key waits for the time-out"
    assert in_notes.names() == ["Notes: unknown"]
    faked.frozen.clear()
    wait_until(lambda: faked.click("Apply") or "Notes: button Apply" in in_notes.names(), "a click to be named")


def test_controls_in_a_page_belong_to_its_site(faked, in_shop):
    click_through(faked, in_shop, "shop.test: link Orders > Invoice 7", "Chrome: button Reload")
    faked.scroll("Search")
    assert in_shop.names()[-1] == "shop.test: scroll in page"
    assert in_shop.running()["Chrome"].is_browser


@pytest.mark.parametrize(("address", "is_private"), [(SHOP, True), ("https://bank.test/", False), ("", False)])
def test_private_windows_and_other_sites_leave_nothing(faked, address, is_private):
    faked.open(browser(SHOP), CHROME)
    # In the middle of an ordinary window, as a dialog would be.
    faked.open(browser(address, is_private), CHROME, -800, 100, 400)
    heard = faked.listen("Chrome", sites=("shop.test",), read_pages=True)
    for name in ("Invoice 7", "Size", "Extra large", "Search"):
        faked.click(name)
    faked.type("sq")
    # The chosen page behind an unchosen one may still be measured.
    assert not [event for event in heard.of_type(Event) if is_private or event.kind is not EventKind.PAGE]
    assert {event.action.app for event in heard.of_type(Event)} <= {"shop.test"}
    assert not (is_private and Presence(inside=True) in heard.reports)


def test_a_page_is_read_without_its_fields_and_its_scrolling_is_followed(faked, in_shop):
    def reading():
        return next((event.numbers for event in reversed(in_shop.of_type(Event)) if event.kind is EventKind.PAGE), {})

    assert (wait_until(reading, "a reading")["top"], reading()["bottom"]) == (0, 0.25)
    assert reading()["reading"] == pytest.approx(len("Welcome to the shopInvoice 7") / 24, abs=0.05)
    faked.find("Search").parent.parent.scrolled = 2
    faked.scroll("Search")
    wait_until(lambda: (reading()["top"], reading()["bottom"]) == (0.5, 0.75), reading)


def test_locking_and_sleep_are_gaps_and_nothing_is_heard_while_locked(faked, in_notes):
    faked.click("Body")
    faked.lock(True)
    faked.type("sq")
    faked.lock(False)
    faked.sleep()
    faked.click("Apply")
    assert [gap.reason for gap in in_notes.of_type(Gap)] == [GapReason.LOCK, GapReason.SLEEP]
    assert in_notes.names() == ["Notes: field Body", "Notes: button Apply"]


def test_a_dropped_hook_is_renewed_and_leaves_a_gap(faked, in_notes):
    faked.click("Body")
    faked.drop_hook()
    faked.click("Apply")
    assert [gap.reason for gap in in_notes.of_type(Gap)] == [GapReason.LISTENER]
    assert in_notes.names() == ["Notes: field Body", "Notes: button Apply"]
    assert all(health.listening for health in in_notes.of_type(Health))

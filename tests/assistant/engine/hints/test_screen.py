"""Hints and walk-throughs against a simulated screen."""

import pytest

from assistant.capture.actions import Action
from assistant.capture.clues import Clues
from assistant.capture.events import Location, Presence, Rect, Sight
from db.queries.hints import read_hints
from tests.assistant.engine.traces import event

MENU, ITEM, TAB, OPEN_SIZE, SIZE, GRID, FIELD, TITLE, OK = PAGE = [
    "Writer: menu Format",
    "Writer: menu item Format > Page Style",
    "Writer: tab Page > Paper",
    "Writer: choice Page > Size",
    "Writer: set choice Page > Size = A5",
    "Writer: set check box Page > Grid = on",
    "Writer: field Page > Title",
    "Writer: typing in Page > Title",
    "Writer: button Page > OK",
]
PLACE = Rect(10, 10, 80, 20)
SHOWING = Location(Sight.SHOWING, PLACE)
SATISFIED = Location(Sight.SHOWING, PLACE, is_satisfied=True)
MAIN = {MENU: SHOWING}
DIALOG = dict.fromkeys((TAB, SIZE, GRID, TITLE, OK), SHOWING)


def walk(desk, *steps):
    desk.teach("Task", *[steps] * 3)
    desk.assistant.guidance.walk_through("Task")
    return desk


@pytest.fixture(params=["hint", "walk-through"])
def led(request, desk):
    """Somebody who is asked to choose the size."""
    desk.teach("Page", *[PAGE] * 3)
    if request.param == "walk-through":
        desk.assistant.guidance.walk_through("Page")
    desk.do(MENU, ITEM, TAB)
    assert desk.look(DIALOG) == "Choose “A5” in “Size”"
    return desk


def test_opening_a_drop_down_and_clicking_in_a_field_are_part_of_their_steps(led):
    said = []
    for action in PAGE[3:]:
        led.do(action)
        said.append(led.look())
    assert said == ["Choose “A5” in “Size”", "Tick “Grid”", "Type in “Title”", "Type in “Title”", "Click “OK”", None]


def test_what_is_satisfied_is_passed(led):
    assert led.look(DIALOG | {SIZE: SATISFIED, GRID: SATISFIED}) == "Type in “Title”"


def test_a_wrong_choice_is_pointed_out_until_it_is_mended(led):
    led.do(OPEN_SIZE, "Writer: set choice Page > Size = A3")
    assert led.look() == "“A3” is not the right choice. Choose “A5” in “Size”"
    led.do(OPEN_SIZE, SIZE)
    assert led.look() == "Tick “Grid”"


def test_a_step_that_is_undone_or_left_out_is_asked_for_again(led):
    led.do(GRID)
    assert led.look() == "Choose “A5” in “Size”"
    led.do(SIZE, "Writer: set check box Page > Grid = off")
    assert led.look() == "“Grid” should be on. Tick “Grid”"
    led.do(GRID)
    assert led.look() == "Type in “Title”"


@pytest.mark.parametrize("closing", [["Writer: button Page > Cancel"], []], ids=["cancel", "title bar"])
def test_a_closed_dialog_goes_back_to_the_step_that_opens_it(led, closing):
    led.do(SIZE)
    led.look()
    led.do(*closing)
    assert led.look(MAIN, seconds=1) == "Open the “Format” menu"
    led.do(MENU)
    assert led.look(MAIN | {ITEM: SHOWING}) == "Choose “Page Style”"
    led.do(ITEM)
    assert led.look(DIALOG | {TAB: SATISFIED}) == "Choose “A5” in “Size”"


def test_scrolling_is_asked_for_and_is_no_stray(led):
    assert led.look(DIALOG | {SIZE: Location(Sight.BELOW)}) == "Scroll down to “A5” in “Size”"
    led.do(*["Writer: scroll in Page > window", "Writer: window"] * 10)
    assert led.look(DIALOG) == "Choose “A5” in “Size”"


def test_a_control_that_is_still_gliding_is_not_ringed(desk):
    walk(desk, OK, GRID).look({OK: Location(Sight.BELOW)})
    guidance, ringed = desk.assistant.guidance, []
    for top in (300, 200, 200, 200):
        desk.now += 0.1
        desk.capture.screen = {OK: Location(Sight.SHOWING, PLACE._replace(y=top))}
        guidance.look()
        desk.settle()
        ringed.append(guidance.walkthrough.hint.cue.location.place)
    assert ringed == [None, None, None, PLACE._replace(y=200)]


def test_a_step_passed_by_the_screen_is_logged_as_satisfied(desk):
    desk.teach("Page", *[PAGE] * 3)
    desk.do(MENU, ITEM, TAB)
    desk.look(DIALOG | {SIZE: SATISFIED})
    desk.assistant.flush()
    assert [hint.outcome for hint in read_hints(desk.assistant.store)].count("satisfied") == 1


def test_a_box_that_was_ticked_already_does_not_keep_the_hint_from_coming(desk):
    ruler = "Writer: set check box Page > Ruler = on"
    desk.teach("Page", *[[MENU, ITEM, GRID, ruler, SIZE, TITLE, OK]] * 3)
    assert desk.do(MENU, ITEM, ruler)[-1] == SIZE
    assert desk.look(DIALOG) == "Tick “Grid”", "only the screen can say that it was"
    assert desk.look(DIALOG | {GRID: SATISFIED}) == "Choose “A5” in “Size”"


def test_a_slow_dialog_is_waited_for(desk):
    walk(desk, *PAGE).do(MENU, ITEM)
    assert desk.look(MAIN, seconds=20) == "Open the “Paper” tab"
    assert desk.assistant.guidance.walkthrough.hint.note == "Look in Writer › Page"


def test_a_dialog_that_is_open_already_needs_no_menu(desk):
    assert walk(desk, MENU, ITEM, event(GRID, clues=Clues(layer="dialog")), OK).look(MAIN | DIALOG) == "Tick “Grid”"


def test_a_dialog_that_keys_open_is_opened_by_them_again(desk):
    walk(desk, "Writer: shortcut Ctrl+P", GRID, OK).do("Writer: shortcut Ctrl+P")
    desk.look(DIALOG)
    assert desk.look({}, seconds=1) == "Press Ctrl+P"


def test_a_walk_through_that_ends_with_a_wrong_choice_says_so(desk):
    walk(desk, *PAGE).do(*PAGE[:4], "Writer: set choice Page > Size = A3", *PAGE[5:])
    assert desk.assistant.guidance.walkthrough.ending == "Finished, but this was not done: choose “A5” in “Size”"


def test_a_submenu_that_the_author_only_hovered_over_is_asked_for(desk):
    submenu, item = "Writer: menu Format > Text", "Writer: menu item Format > Text > Bold"
    walk(desk, MENU, item, OK).do(MENU)
    assert desk.look(MAIN) == "Choose “Bold”"
    assert desk.look(MAIN | {submenu: SHOWING}) == "Open the “Text” menu"
    assert desk.look(MAIN | {submenu: SHOWING, item: SHOWING}) == "Choose “Bold”"


def test_a_submenu_that_is_called_an_item_is_waited_for_and_opened_again(desk):
    submenu, item = "Writer: menu item Format > Text", "Writer: menu item Format > Text > Bold"
    walk(desk, MENU, submenu, item, OK).do(MENU, submenu)
    assert desk.look(MAIN | {submenu: SHOWING}, seconds=1) == "Choose “Bold”"
    assert desk.look(seconds=3) == "Choose “Text”"


def test_a_menu_whose_item_is_as_wanted_is_closed_first(desk):
    item = "Writer: set menu item Format > Ruler = on"
    walk(desk, MENU, item, "Writer: button Save").do(MENU)
    assert desk.look(MAIN | {item: SATISFIED}) == "Press Escape"
    assert desk.look(MAIN) == "Click “Save”"


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("Writer: double-click row Fields > Sum", "Double-click “Sum”"),
        ("Writer: right-click row Fields > Sum", "Right-click “Sum”"),
        ("Writer: ctrl-click row Fields > Sum", "Ctrl+click “Sum”"),
        ("Writer: drag row Fields > Sum → Writer: row Rows > *", "Drag “Sum” to “Rows”"),
    ],
)
def test_a_plain_click_does_not_do_another_gesture(desk, step, words):
    walk(desk, step, OK).look({step: SHOWING})
    desk.do(event("Writer: row Fields > Sum", point=PLACE.middle))
    assert desk.look() == words
    desk.do(step)
    assert desk.look() == "Click “OK”"


def test_a_shortcut_and_enter_count_as_the_steps_that_they_perform(desk):
    search = Action.parse("Writer: button Search")
    walk(desk, MENU, ITEM, event("Writer: shortcut Enter", aliases=(search,)), OK)
    desk.do(event("Writer: shortcut Alt+P", aliases=(Action.parse(ITEM),)))
    assert desk.look() == "Press Enter"
    desk.do(search.canonical)
    assert desk.look() == "Click “OK”"


def test_a_twin_is_named_by_its_heading_and_the_other_one_is_wrong(desk):
    yes, clues = "Writer: button Yes", Clues(caption="Send a summary?", position=2, twins=2)
    assert walk(desk, event(yes, clues=clues), OK).look({yes: SHOWING}) == "Click “Yes” under “Send a summary?”"
    assert desk.capture.asked == (yes, clues)
    desk.do(event(yes, point=(20, 300)))
    assert desk.look().startswith("That is not the right choice.")
    desk.do(event(yes, point=PLACE.middle))
    assert desk.look() == "Click “OK”"


def test_a_click_in_the_ring_counts_although_capture_cannot_name_it(desk):
    walk(desk, "Writer: button Next", GRID, OK).look({"Writer: button Next": SHOWING})
    desk.do(event("Writer: unknown", point=(500, 500)))
    assert desk.look() == "Click “Next”"
    desk.do(event("Writer: unknown", point=PLACE.middle))
    assert desk.look() == "Tick “Grid”"


def test_another_window_in_front_is_left_first(desk):
    walk(desk, *PAGE).report(Presence(inside=False))
    assert desk.look({MENU: Location(Sight.COVERED)}) == "Switch to Writer"


def test_a_step_in_another_application_asks_for_its_window(desk):
    paste = "Calc: button Paste"
    walk(desk, "Writer: button Copy", paste).do("Writer: button Copy")
    assert desk.look({paste: Location(Sight.COVERED)}) == "Switch to Calc"
    assert desk.look({paste: SHOWING}) == "Click “Paste”"


def test_typing_in_the_ringed_field_counts_whatever_it_is_called_now(desk):
    walk(desk, TITLE, OK).look(DIALOG)
    desk.do(event("Writer: field Page > Untitled", point=PLACE.middle), "Writer: typing in Page > Untitled")
    assert desk.look() == "Click “OK”"


def test_an_answer_that_an_action_has_overtaken_rings_nothing(desk):
    guidance, answers = walk(desk, *PAGE).assistant.guidance, []
    desk.capture.locate = lambda action, clues, answer: answers.append(answer)
    guidance.look()
    desk.do(MENU)
    answers[0](SHOWING)
    desk.settle()
    assert guidance.walkthrough.hint.cue.location.place is None


def test_unrelated_work_still_ends_a_hint(desk):
    desk.teach("Page", *[PAGE] * 3)
    assert desk.do(MENU, ITEM, TAB)[-1] == SIZE
    assert desk.do(*(f"Writer: button Tool {number}" for number in range(6)))[-1] is None


def in_dialog(name):
    return event(name, clues=Clues(layer="dialog", twins=1, position=1))


def test_closing_a_dialog_without_its_command_goes_back_to_the_step_that_opens_it(desk):
    replace_all, close = "Writer: button Page > Replace All", "Writer: button Page > Close"
    walk(desk, MENU, ITEM, *map(in_dialog, (TITLE, replace_all, close)), "Writer: shortcut Ctrl+S").do(MENU, ITEM)
    desk.look(DIALOG)
    desk.do(close)
    assert desk.look(MAIN, seconds=1) == "Open the “Format” menu"


def test_keys_may_stand_for_a_dialogs_command(desk):
    replace_all, close = "Writer: button Page > Replace All", "Writer: button Page > Close"
    walk(desk, *map(in_dialog, (replace_all, close)), "Writer: shortcut Ctrl+S").do("Writer: shortcut Alt+A", close)
    assert desk.look() == "Press Ctrl+S"


def test_a_ringed_box_that_is_left_out_is_named_at_the_end(desk):
    walk(desk, GRID, OK).look(DIALOG)
    desk.do(OK)
    assert desk.assistant.guidance.walkthrough.ending == "Finished, but this was not done: tick “Grid”"


def test_enter_is_not_asked_for_or_counted_once_its_dialog_is_cancelled(desk):
    walk(desk, MENU, ITEM, in_dialog(TITLE), "Writer: shortcut Enter").do(MENU, ITEM, TITLE)
    assert desk.look(DIALOG) == "Press Enter"
    desk.do("Writer: button Page > Cancel")
    assert desk.look(MAIN, seconds=1) == "Open the “Format” menu"
    desk.do("Writer: shortcut Enter")
    assert desk.look() == "Open the “Format” menu"


def test_a_wrong_menu_item_is_pointed_out_and_its_dialog_is_to_be_closed(desk):
    walk(desk, *PAGE).do(MENU, "Writer: menu item Format > Columns")
    assert desk.look({MENU: Location(Sight.COVERED)}, 1) == "“Columns” is not the right choice. Open the “Format” menu"
    assert desk.assistant.guidance.walkthrough.hint.note == "Close the menu or window that covers it."
    desk.do("Writer: button Columns > Cancel", MENU, ITEM)
    assert desk.look(DIALOG) == "Open the “Paper” tab"


def test_a_password_is_asked_for_although_its_keys_are_never_heard(desk):
    field = "Writer: field Page > Password"
    assert walk(desk, event(field, clues=Clues(is_secret=True)), OK).look({field: SHOWING}) == "Type in “Password”"
    desk.do(field)
    hint = desk.assistant.guidance.walkthrough.hint
    assert (hint.typing_note, hint.instruction) == ("First type in “Password”.", "Click “OK”")


def test_a_popover_that_has_closed_is_opened_again_by_its_button(desk):
    button, row = "Writer: set button Colours = on", "Writer: row list > Teal"
    walk(desk, button, row, OK).do(button)
    assert desk.look({button: SATISFIED, row: SHOWING}) == "Select “Teal”"
    assert desk.look({button: SHOWING}, seconds=1) == "Click “Colours” to turn it on"
    desk.do(button)
    assert desk.look({button: SATISFIED, row: SHOWING}) == "Select “Teal”"

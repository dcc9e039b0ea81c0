import pytest

from assistant.capture.backend import Control, Kind, Unanswered
from assistant.capture.events import Event, Gap, GapReason, Presence
from assistant.capture.signals import Away, Key, Modifier, Scrolled
from tests.assistant.capture.stage import OWN_PROCESS, Stage, ancestors

BOLD, ITALIC = ancestors("TOOLBAR Format", "BUTTON Bold"), ancestors("TOOLBAR Format", "BUTTON Italic")
DOCUMENT, NAME, SECRET = ancestors("DOCUMENT Notes"), ancestors("FIELD Name"), ancestors("PASSWORD Key")
CANCEL, SAVE = ancestors("DIALOG Print", "BUTTON Cancel"), ancestors("MENU_BAR", "MENU File", "MENU_ITEM Save")


@pytest.fixture
def stage():
    stage = Stage("Editor")
    stage.main = stage.open("editor", BOLD, ITALIC, DOCUMENT, NAME, SECRET)
    stage.focus_on(DOCUMENT)
    stage.run()
    return stage


def test_a_tap_that_closes_its_dialog_is_named_from_where_the_pointer_rested(stage):
    stage.open("editor", CANCEL, over=stage.main)
    stage.move(0)
    stage.run(2)
    stage.now += 2
    stage.tap(0)
    stage.close()
    stage.run()
    assert stage.names == ["Editor: button Print > Cancel"]


@pytest.mark.parametrize(("is_listed", "name"), [(True, "Editor: menu item File > Save"), (False, "Editor: unknown")])
def test_a_jump_into_a_menu_never_names_the_control_beneath(stage, is_listed, name):
    stage.open("editor", SAVE, over=stage.main, is_popup=True)
    stage.run()
    if is_listed:
        stage.prefetcher.list_next(stage)
    stage.tap(0)
    stage.close()
    stage.run()
    assert stage.names == [name]


def test_a_dialog_that_a_click_opened_is_not_taken_for_its_target(stage):
    stage.tap(0)
    stage.open("editor", CANCEL, over=stage.main)
    stage.run()
    assert stage.names == ["Editor: unknown"]


def test_a_double_click_is_one_action_in_text_and_two_on_a_button(stage):
    for index in (2, 2, 0, 0):
        stage.click(index)
    assert stage.names == ["Editor: document", "Editor: button Bold", "Editor: button Bold"]


def test_typing_is_one_action_at_its_first_key_until_something_else_is_done(stage):
    stage.press("a")
    assert stage.names == ["Editor: typing in document"]
    stage.press("Space", "Enter", "Backspace", "Left", "Tab", "b")
    stage.press("s", modifiers=Modifier.CTRL)
    stage.press("c")
    assert stage.names == ["Editor: typing in document", "Editor: shortcut Ctrl+S", "Editor: typing in document"]
    assert not any(report.numbers for report in stage.reports if isinstance(report, Event))


@pytest.mark.parametrize("focus", [SECRET, None, ancestors("FIELD Password")], ids=["password", "unknown", "revealed"])
def test_keys_leave_nothing_in_a_password_field_or_an_unknown_focus(stage, focus):
    stage.focus_on(focus)
    stage.press("a", "b", "Enter")
    stage.press("v", modifiers=Modifier.CTRL)
    assert stage.names == []


def test_a_password_is_not_put_down_to_the_field_before_it_while_the_focus_lags(stage):
    stage.focus_on(NAME)
    stage.run()
    stage.press("Tab", "p", "w")
    stage.focus_on(SECRET)
    stage.run(1)
    assert stage.names == []


def test_typing_that_outran_the_focus_is_named_once_it_arrives(stage):
    stage.focus_on(NAME)
    stage.run()
    stage.press("Tab", "4", "2")
    stage.focus_on(ancestors("FIELD Count"))
    stage.run()
    assert stage.names == ["Editor: typing in Count"]


def test_a_password_is_not_put_down_to_the_field_after_it(stage):
    stage.focus_on(SECRET)
    for symbol in ("p", "w", "Enter"):
        stage.inbox.post(Key(stage.now, symbol))
    stage.focus_on(NAME)
    stage.run()
    assert stage.names == []


def test_enter_on_a_button_is_the_same_action_as_a_click(stage):
    stage.focus_on(CANCEL)
    stage.press("Enter")
    assert stage.names == ["Editor: button Print > Cancel"]


def test_turns_of_the_wheel_in_quick_succession_are_one_action(stage):
    for pause in (0.1, 0.1, 2, 0.1):
        stage.inbox.post(Scrolled(stage.now, 25, 5))
        stage.run(pause)
    assert stage.names == ["Editor: scroll in document"] * 2


@pytest.mark.parametrize(
    ("program", "process"), [("mail", 2), ("keepassxc", 2), ("editor", OWN_PROCESS), ("Foretask", 2)]
)
def test_other_windows_are_neither_recorded_nor_asked(program, process):
    stage = Stage("Editor", "KeePassXC", "Foretask")
    stage.open(program, BOLD, process=process)
    stage.focus_on(NAME)
    stage.click(0)
    stage.press("a")
    assert (stage.names, stage.asked) == ([], set())


def test_leaving_and_coming_back_is_told_but_foretasks_own_windows_change_nothing(stage):
    for program, process in (("Foretask", OWN_PROCESS), ("mail", 3)):
        stage.open(program, process=process)
        stage.run()
        stage.close()
        stage.run()
    assert [report.inside for report in stage.reports if isinstance(report, Presence)] == [True, False, True]
    assert stage.names == ["Editor: window"]


@pytest.mark.parametrize(
    ("address", "title", "names"),
    [
        ("https://www.Shop.example/a?b", "A - Chromium", ["shop.example: link Pay", "shop.example: typing in Name"]),
        ("https://shop.example", "A - Chromium (Inkognito)", []),
        ("https://othershop.example", "A - Chromium", []),
        ("https://shop.example.evil.test", "A - Chromium", []),
        ("chrome://history", "A - Chromium", []),
        ("", "A - Chromium", []),
    ],
)
def test_a_page_is_recorded_only_on_a_chosen_site_in_an_ordinary_window(address, title, names):
    stage = Stage("Chromium", sites=("https://shop.example/start",))
    stage.open("chromium", ancestors(f"PAGE {address}", "LINK Pay"), title=title)
    stage.click(0)
    stage.focus_on(ancestors(f"PAGE {address}", "FIELD Name"))
    stage.press("a")
    assert stage.names == names


def test_a_browsers_tabs_and_bookmarks_do_not_name_other_sites():
    stage = Stage("Chromium")
    stage.open("chromium", ancestors("TAB_LIST", "TAB Clinic"), ancestors("TOOLBAR Bookmarks", "BUTTON Clinic"))
    stage.click(0)
    stage.click(1)
    assert stage.names == ["Chromium: tab tabs > *", "Chromium: button Bookmarks > *"]


def test_a_frozen_application_gives_unknown_clicks_and_no_keys(stage):
    stage.frozen.add("editor")
    stage.focus_on(DOCUMENT)
    stage.click(0)
    stage.press("a")
    assert stage.names == ["Editor: unknown"]


def test_a_window_that_cannot_be_described_stops_nothing(stage, monkeypatch):
    def unanswered():
        raise Unanswered  # Under Wayland even the active window is learned from its application.

    with monkeypatch.context() as patch:
        patch.setattr(stage, "active_window", unanswered)
        stage.focus_on(SECRET)
        stage.press("p")
    stage.click(0)
    assert stage.names == ["Editor: button Bold"]


def gaps(stage):
    return [(report.reason, round(report.end - report.start)) for report in stage.reports if isinstance(report, Gap)]


def test_five_idle_minutes_leave_a_gap_and_end_a_run_of_typing(stage):
    for pause in (299, 301, -5000):
        stage.press("a")
        stage.now += pause
    stage.press("a")
    assert gaps(stage) == [(GapReason.IDLE, 301)]
    assert stage.names == ["Editor: typing in document"] * 2


def test_sleep_within_a_lock_is_one_gap_and_unlocking_leaves_no_keys(stage):
    for reason, began in ((GapReason.LOCK, True), (GapReason.SLEEP, True), (GapReason.SLEEP, False)):
        stage.inbox.post(Away(stage.now, reason, began))
        stage.run(1000)
    stage.press("p")
    stage.inbox.post(Away(stage.now, GapReason.LOCK, False))
    stage.click(0)
    assert gaps(stage) == [(GapReason.LOCK, 3000)]
    assert stage.names == ["Editor: button Bold"]


def content_marks(stage):
    return [report.action.is_content for report in stage.reports if isinstance(report, Event)]


def test_a_dialog_titled_after_the_row_just_opened_is_content():
    stage = Stage("Contacts")
    stage.open("contacts", ancestors("LIST", "ROW Ann Smith"), ancestors("DIALOG Edit Ann Smith", "BUTTON OK"), CANCEL)
    for index in range(3):
        stage.click(index)
    assert content_marks(stage) == [True, True, False]


def test_the_menu_of_a_bookmark_folder_is_content_and_the_browsers_own_is_not():
    stage = Stage("Chromium")
    folder, main_menu = ancestors("TOOLBAR Bookmarks", "BUTTON Health"), ancestors("BUTTON Chromium")
    stage.open(
        "chromium", folder, ancestors("MENU", "MENU_ITEM My clinic"), main_menu, ancestors("MENU", "MENU_ITEM New tab")
    )
    for index in range(4):
        stage.click(index)
    assert content_marks(stage) == [True, True, False, False]


def test_scrolling_a_long_folder_of_bookmarks_does_not_make_them_readable():
    stage = Stage("Chromium")
    stage.open("chromium", ancestors("TOOLBAR Bookmarks", "BUTTON Health"), ancestors("MENU", "MENU_ITEM My clinic"))
    stage.click(0)
    stage.inbox.post(Scrolled(stage.now, 15, 5))
    stage.click(1)
    assert content_marks(stage) == [True, False, True]


def test_a_new_page_that_answers_only_with_a_list_gives_an_unknown_click():
    stage = Stage("Chromium", sites=("shop.test",))
    stage.open("chromium", ancestors("PAGE https://shop.test", "LIST Invoices"))
    stage.click(0)
    assert stage.names == ["shop.test: unknown"]


@pytest.mark.parametrize("later_title", ["Find in page", ""])
@pytest.mark.parametrize(("title", "names"), [("A - Chrome (Incognito)", []), ("A - Chrome", ["shop.test: link Pay"])])
def test_a_browsers_window_is_as_private_as_it_was_when_its_title_no_longer_says(title, later_title, names):
    stage = Stage("Chrome", sites=("shop.test",))
    stage.open("chrome", ancestors("PAGE https://shop.test", "LINK Pay"), title=title)
    stage.run()
    stage.retitle(later_title)
    stage.click(0)
    assert stage.names == names


@pytest.mark.parametrize(
    ("title", "is_recorded"),
    [
        ("www.shop.test:8000 says", True),
        ("This page says", True),
        ("Bookmark added", True),
        ("Auf bank.test wird Folgendes angezeigt", False),
        ("An embedded page at bank.test says", False),
        ("intranet says", False),
        ("http://localhost:8000 wants to: Know your location", False),
    ],
)
def test_a_browsers_dialog_that_speaks_for_a_site_needs_that_site_to_be_chosen(title, is_recorded):
    stage = Stage("Chrome", sites=("shop.test", "local files"))
    stage.open("chrome", ancestors(f"DIALOG {title}", "BUTTON OK"))
    stage.click(0)
    assert bool(stage.names) is is_recorded


def test_a_page_whose_title_looks_private_does_not_close_its_window_for_good():
    stage = Stage("Edge", sites=("shop.test",))
    stage.open("msedge", ancestors("PAGE https://shop.test", "LINK Pay"), title="About InPrivate - Microsoft Edge")
    stage.run()
    stage.retitle("Shop - Microsoft Edge")
    stage.click(0)
    assert stage.names == ["shop.test: link Pay"]


def test_a_dialog_is_the_same_for_every_record_that_it_is_titled_after():
    stage = Stage("Contacts")
    people = ("Ann Smith", "Bob")
    rows = [ancestors("LIST", f"ROW {name}") for name in people]
    buttons = [ancestors(f"DIALOG Details ({name})", "BUTTON OK") for name in people]
    stage.open("contacts", rows[0], buttons[0], rows[1], buttons[1])
    for index in range(4):
        stage.click(index)
    assert stage.names[1::2] == ["Contacts: button Details > OK"] * 2
    assert all(report.legacy.is_content for report in stage.reports if isinstance(report, Event) and report.legacy)


def test_going_to_a_lines_start_and_indenting_it_are_steps_unless_text_is_being_typed(stage):
    stage.press("Home", "Tab", "a", "Home", "Tab")
    assert stage.names == ["Editor: shortcut Home", "Editor: shortcut Tab", "Editor: typing in document"]


def test_typing_in_two_nameless_fields_is_two_actions(stage):
    for handle in (1, 2):
        stage.focus_on((Control(Kind.FIELD, "", handle),))
        stage.press("a", "b")
    assert stage.names == ["Editor: typing in"] * 2


def test_a_menu_item_that_went_before_it_was_seen_is_an_unknown_step_and_not_the_one_before(stage):
    stage.focus_on(SAVE)
    stage.run()
    stage.inbox.post(Key(stage.now, "Down"))
    stage.inbox.post(Key(stage.now, "Enter"))
    stage.observer.observe(stage.inbox.take(0))
    stage.focus_on(DOCUMENT)
    stage.run()
    assert stage.names == ["Editor: unknown"]


def test_a_check_box_that_is_read_long_after_its_click_already_shows_the_state_reached():
    stage = Stage("Editor")
    main = stage.open("editor")
    stage.open("editor", (Control(Kind.DIALOG, "Options"), Control(Kind.CHECK_BOX, "Archive", is_on=True)), over=main)
    stage.run()
    stage.tap(0)
    stage.now += 2
    stage.run()
    assert stage.names == ["Editor: set check box Options > Archive = on"]


@pytest.mark.parametrize(("is_teaching", "address"), [(True, "http://wiki:8080/pages/"), (False, "")])
def test_a_page_tells_its_address_only_while_teaching_and_without_what_may_be_secret(is_teaching, address):
    stage = Stage("Chromium", sites=("wiki",))
    stage.observer.reporter.is_teaching = is_teaching
    stage.open("chromium", ancestors("PAGE http://ann:pw@wiki:8080/pages/;id=7?token=1#top", "BUTTON Edit"))
    stage.run()
    stage.click(0)
    assert [report.address for report in stage.reports if isinstance(report, Event)] == [address]


def test_a_shortcut_in_the_instant_after_a_menu_closes_is_heard(stage):
    stage.focus_on(SAVE)
    stage.run()
    stage.focus_on(DOCUMENT)
    stage.press("p", modifiers=Modifier.CTRL)
    assert stage.names == ["Editor: shortcut Ctrl+P"]

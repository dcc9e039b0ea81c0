from types import SimpleNamespace

import pytest

from assistant.capture.actions import Action
from assistant.capture.backend import Control, Kind, Window
from assistant.capture.clues import Clues
from assistant.capture.events import Rect, Sight
from assistant.capture.locating.locator import Locator
from assistant.capture.locating.matching import choose_control
from assistant.capture.observe.filtered_screen import Target
from tests.assistant.capture.stage import Stage, ancestors

CONTROLS = (
    ancestors("BUTTON Save"),
    ancestors("DIALOG Print", "BUTTON Save"),
    ancestors("LIST Inbox"),
    ancestors("FIELD To"),
)


def left_edge(locator, canonical):
    place = locator.locate(Action.parse(canonical)).place
    return place and place.x


def test_a_control_is_found_by_its_whole_identity():
    stage = Stage()
    stage.open("mail", *CONTROLS)
    wanted = ["button Save", "button Print > Save", "row Inbox > *", "typing in To", "row Sent > *", "shortcut Ctrl+S"]
    assert [left_edge(Locator(stage), f"Mail: {name}") for name in wanted] == [0, 10, 20, 30, None, None]


def test_a_covered_or_frozen_control_is_not_found_until_it_shows_again():
    stage = Stage()
    locator = Locator(stage)
    stage.open("mail", *CONTROLS)
    seen = [left_edge(locator, "Mail: field To")]
    stage.open("editor", *CONTROLS)
    seen.append(left_edge(locator, "Mail: field To"))
    stage.close()
    seen.append(left_edge(locator, "Mail: field To"))
    stage.frozen.add("mail")
    assert [*seen, left_edge(locator, "Mail: field To")] == [30, None, 30, None]
    assert stage.asked == {"mail"}


def test_a_site_without_a_dot_is_found():
    stage = Stage()
    stage.open("chromium", ancestors("PAGE http://wiki/", "LINK Edit"))
    assert left_edge(Locator(stage), "wiki: link Edit") == 0


def test_the_close_button_of_a_title_bar_is_no_twin_of_the_one_that_was_taught():
    in_title, below = ((Control(Kind.BUTTON, "Close", handle),) for handle in (1, 2))
    places = {in_title: Rect(440, 6, 28, 28), below: Rect(361, 309, 109, 34)}
    screen = SimpleNamespace(place=lambda _, control: places[control])
    window = Window(1, 1, 2, "mail", Rect(0, 0, 472, 345))
    twins = [Target(window, "Mail", "Mail", (), control) for control in places]
    assert choose_control(screen, twins, Clues(position=1, twins=1)) == twins[1:]
    assert choose_control(screen, twins, Clues(position=1, twins=2)) == twins[:1]


@pytest.mark.parametrize(("is_modal", "sight"), [(True, Sight.COVERED), (False, Sight.SHOWING)])
def test_a_control_beside_a_dialog_is_ringed_unless_that_is_modal(is_modal, sight):
    stage = Stage()
    main = stage.open("mail", *CONTROLS)
    stage.open("mail", ancestors("DIALOG Go To", "BUTTON Jump"), over=main, is_modal=is_modal)
    stage.window_at = lambda x, y: main
    assert Locator(stage).locate(Action.parse("Mail: field To")).sight is sight

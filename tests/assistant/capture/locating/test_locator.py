from assistant.capture.actions import Action
from assistant.capture.locating.locator import Locator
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

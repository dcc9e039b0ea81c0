"""The same steps give the same actions on this machine's real desktop, and on the faked Windows and macOS."""

from assistant.capture.events import Event

MAIL = "Practice Mail"


def test_controls_are_found_and_clicks_are_named_as_the_demos_model_names_them(any_desktop):
    heard = any_desktop.listen(MAIL)
    assert MAIL in heard.running()
    assert heard.locate(f"{MAIL}: menu item Tools > Out of office") is None, "its menu is closed"
    steps = [
        f"{MAIL}: row Messages > Invoice 1043",
        f"{MAIL}: menu Tools",
        f"{MAIL}: menu item Tools > Out of office",
        f"{MAIL}: set check box Send automatic replies = on",
        f"{MAIL}: button Suggest a reply",
    ]
    steps = [step for step in steps if any_desktop.reads_states or " = " not in step]
    for step in steps:
        place = heard.find(step)
        any_desktop.click_at(place.x + place.width // 2, place.y + place.height // 2)
        assert heard.wait_for(step).action.is_content == (": row" in step)
    assert heard.names() == steps


def test_typing_is_one_action_without_its_text_and_a_shortcut_is_kept(any_desktop):
    heard = any_desktop.listen(MAIL)
    steps = [f"{MAIL}: button New message", f"{MAIL}: field Subject"]
    for step in steps:
        any_desktop.click(step)
        heard.wait_for(step)
    any_desktop.type("zebra")
    any_desktop.press(f"{any_desktop.command}+R")
    shortcut = f"{MAIL}: shortcut {any_desktop.command}+R"
    heard.wait_for(shortcut)
    assert heard.names() == [*steps, f"{MAIL}: typing in Subject", shortcut]
    assert not any(event.numbers for event in heard.of_type(Event))

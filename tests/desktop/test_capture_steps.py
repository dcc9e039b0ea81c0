"""In real applications, a step says what was done, and its control is found again or not at all."""

import functools
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from assistant.capture.actions import Action
from assistant.capture.events import Obstacle, Policy, Sight, Unheard
from assistant.engine.hints.step import Step
from assistant.home import Home
from assistant.settings import Settings, save_settings
from tests.desktop.listening import Listening
from tests.desktop.x11 import centre

bare = pytest.mark.parametrize("desktop", [{"tray": False, "compositor": False}], indirect=True)
UNHURRIED = {"rest": 0.4, "hold": 0.12}
# With ?later, the questions change places, the count and the rows differ, and a button is far down in its box.
PAGE = """<!doctype html><meta charset=utf-8><title>Office</title><body style="font: 16px sans-serif"><script>
const later = location.search.length > 1;
const ask = (words, name) => `<fieldset><legend>${words}</legend>
  <label><input type=radio name=${name}> Yes</label> <label><input type=radio name=${name}> No</label></fieldset>`;
const questions = [ask("Delete old files?", "a"), ask("Send a summary?", "b")];
const row = name => `<tr><td>${name}<td><button>Edit</button>`;
document.write(`${(later ? questions.reverse() : questions).join("")}
<p><button>Pending (${later ? 8 : 3})</button> <button>Inbox <span>${later ? 12 : 4}</span></button>
<p><input type=checkbox id=staff ${later ? "checked" : ""}><label for=staff>Staff status</label>
<div><span>Colour</span> <select><option>Red<option>Green<option>Blue</select></div>
<div role=combobox aria-label=Size aria-expanded=false tabindex=0 id=size style="width: 200px"
  onclick="sizes.hidden = false; this.ariaExpanded = true">Small</div>
<ul role=listbox id=sizes hidden style="width: 200px; margin: 0"
  onclick="size.textContent = event.target.textContent; this.hidden = true; size.ariaExpanded = false">
  <li role=option>Small<li role=option>Large</ul>
<div onclick="this.style.color = 'red'" style="width: 200px; padding: 10px"><b>Billing</b></div>
<table><tr><th>Name<th>Change${(later ? ["Zoe", "Bob", "Ann"] : ["Ann", "Bob"]).map(row).join("")}</table>
<form onsubmit="return false" aria-labelledby=echo><h4 id=echo style="margin: 0">Search</h4>
  <input aria-label=Query oninput="echo.textContent = this.value"><button>Look up</button></form>
<div style="height: 90px; width: 400px; overflow: auto"><div style="height: ${later ? 300 : 10}px"></div>
  <button>Transfer ownership</button><div style="height: 40px"></div></div>
<a href="?${later ? "" : "later"}">Later</a>`);
</script>"""


def sighted(desktop, listening, event, sight=Sight.SHOWING, **changed_clues):
    def look():
        location = listening.location(event.action, replace(event.clues, **changed_clues))
        return location if location.sight is sight else None

    return desktop.wait_until(look, f"{event.action.canonical} to be {sight}")


@pytest.mark.alone
@bare
def test_steps_taught_in_a_page_are_found_again_when_it_has_changed(desktop):
    listening = Listening(desktop, "Chromium", teaching=True)
    desktop.start_chromium(desktop.serve({"index.html": PAGE}, "localhost") + "?later")
    desktop.click("chromium", "Later", "link", rest=1)
    unheard = desktop.wait_until(lambda: listening.of_type(Unheard))
    assert [(each.obstacle, each.name) for each in unheard] == [(Obstacle.SITE_NOT_CHOSEN, "localhost")]
    listening.capture.set_policy(Policy(("Chromium",), ("localhost",), teaching=True))

    def teach(step, point):
        desktop.click_at(*point, **UNHURRIED)
        return listening.wait_for(f"localhost: {step}")

    def find(name, role=None):
        return desktop.find("chromium", name, role)

    def yes_under(legend):
        under, yes = find(legend, "panel"), find("Yes", "radio")
        return yes.middle[0], under.y + under.height * 3 // 5

    pending = teach("button Pending", centre(find("Pending (3)")))
    summary = teach("set option Send a summary? = Yes", yes_under("Send a summary?"))
    inbox = teach("button Inbox", centre(find("Inbox 4")))
    box = find("Staff status")
    staff = teach("set check box Staff status = on", (box.x + 60, box.middle[1]))
    teach("choice Colour", centre(colour := find("", "combo box")))
    desktop.key("Down")
    desktop.key("Return")
    green = listening.wait_for("localhost: set choice Colour = Green")
    teach("choice Size", centre(find("Size")))
    large = teach("set choice Size = Large", centre(find("Large", "list item")))
    billing = teach("button Billing", centre(find("Billing", "static")))
    edit = teach("button list > Edit", (find("Edit", "button").middle[0], find("Bob", "cell").middle[1]))
    transfer = teach("button Transfer ownership", centre(find("Transfer ownership")))
    teach("field Search > Query", centre(find("Query")))
    desktop.type("Divorce")
    find("Divorce", "heading")
    listening.catch_up()
    desktop.key("Return")
    assert listening.wait_for("Chromium: shortcut Enter").aliases == (
        Action.parse("localhost: button Search > Look up"),
    )
    teach("button Search > Look up", centre(find("Look up")))
    assert "Divorce" not in repr(listening.reports) and "localhost: document" not in listening.names()
    assert [each.legacy.name for each in (pending, summary)] == ["Pending (3)", "Yes"]
    assert all(each.clues.is_findable for each in (pending, summary, inbox, staff, green, large, billing, edit))

    desktop.click("chromium", "Later", "link")
    assert find("Pending (8)") == sighted(desktop, listening, pending).place
    assert sighted(desktop, listening, inbox).place == find("Inbox 12")
    assert find("Send a summary?", "panel").holds(*sighted(desktop, listening, summary).place.middle)
    assert listening.location(Action.parse("localhost: option Yes")).sight is Sight.AMBIGUOUS
    assert sighted(desktop, listening, staff).is_satisfied
    closed = sighted(desktop, listening, green)
    assert (closed.place[2:], closed.value, closed.is_satisfied) == (colour[2:], "Red", False)
    assert sighted(desktop, listening, billing).place.holds(*find("Billing", "static").middle)
    assert find("Bob", "cell").y <= sighted(desktop, listening, edit).place.middle[1] < find("Ann", "cell").y
    assert sighted(desktop, listening, edit, row="", position=0).place.height > 2 * find("Bob", "cell").height
    sighted(desktop, listening, edit, Sight.MISSING, row="Eve")
    desktop.move(*sighted(desktop, listening, transfer, Sight.BELOW).scroller.middle)
    desktop.scroll("down", 6)
    desktop.wait_until(lambda: sighted(desktop, listening, transfer).place == find("Transfer ownership"))
    desktop.click_at(*centre(sighted(desktop, listening, large).place))
    desktop.wait_until(lambda: sighted(desktop, listening, large).place == find("Large", "list item"))


@pytest.mark.alone
@bare
def test_menus_work_by_keyboard_and_a_shortcut_counts_as_its_item(desktop):
    desktop.start_mousepad()
    listening = Listening(desktop, "mousepad", teaching=True)

    def press(*keys):
        for key in keys:
            listening.catch_up()
            desktop.key(key)

    def aliases_of(key, name):
        press(key)
        listening.catch_up()
        return [alias.canonical for alias in listening.wait_for(f"Mousepad: shortcut {name}").aliases]

    assert desktop.wait_until(lambda: aliases_of("ctrl+a", "Ctrl+A")) == ["Mousepad: menu item Edit > Select All"]
    assert aliases_of("alt+d", "Alt+D") == ["Mousepad: menu Document"]
    press("Return")
    wrap = listening.wait_for("Mousepad: menu item Document > Word Wrap")
    assert listening.location(wrap.action, wrap.clues).sight is Sight.CLOSED
    press("alt+s", "g")
    listening.wait_for("Mousepad: menu item Search > Go to")
    assert not any("typing" in name for name in listening.names())


@pytest.mark.alone
@bare
def test_gestures_on_a_list_and_word_of_an_application_that_was_not_chosen(desktop):
    listening = Listening(desktop, "mousepad", teaching=True)
    desktop.launch(sys.executable, Path(__file__).with_name("qt_sample.py"))
    wanted = [Action.parse(f"Sample: row Inbox > Invoice {number}") for number in (1001, 1002, 1003)]
    rows = [centre(desktop.wait_until(functools.partial(listening.locate, row))) for row in wanted]
    desktop.click_at(*rows[0])
    (unheard,) = desktop.wait_until(lambda: listening.of_type(Unheard))
    assert (unheard.obstacle, unheard.name, listening.names()) == (Obstacle.APP_NOT_CHOSEN, "Sample", [])

    listening.capture.set_policy(Policy(("Sample",), teaching=True))
    desktop.click_at(*rows[1], button=3, rest=1)
    desktop.click_at(*rows[2], holding="ctrl", **UNHURRIED)
    desktop.click_at(*rows[0], times=2, **UNHURRIED)
    listening.catch_up()
    desktop.key("Down")
    listening.wait_for("Sample: row Inbox > Invoice 1002")
    desktop.drag(rows[2], rows[0])
    listening.wait_for("Sample: drag row Inbox > Invoice 1003 → Sample: row Inbox > Invoice 1001")
    assert [
        (event.action.gesture.value, event.action.name[-1], event.replaces_last) for event in listening.events()
    ] == [
        ("right-click", "2", False),
        ("ctrl-click", "3", False),
        ("", "1", False),
        ("double-click", "1", True),
        ("", "2", False),
        ("", "3", False),
        ("drag", "3", True),
    ]


@bare
def test_qt_fields_in_a_group_go_by_their_own_labels_and_old_tasks_still_know_them(desktop):
    listening = Listening(desktop, "Sample", teaching=True)
    desktop.launch(sys.executable, Path(__file__).with_name("qt_sample.py"))
    place = desktop.wait_until(lambda: listening.locate(Action.parse("Sample: field Bottom")))
    desktop.click_at(*centre(place), **UNHURRIED)
    listening.wait_for("Sample: field Bottom")
    assert listening.events()[-1].legacy.canonical == "Sample: field Margins"


@bare
def test_the_ring_of_a_drop_down_that_can_be_typed_in_is_where_a_click_opens_it(desktop):
    listening = Listening(desktop, "Sample", teaching=True)
    desktop.launch(sys.executable, Path(__file__).with_name("qt_sample.py"))
    locate = functools.partial(listening.locate, Action.parse("Sample: set choice Zoom = Fit width"))
    arrow = desktop.wait_until(locate)
    desktop.click_at(*centre(arrow), **UNHURRIED)
    entry = desktop.wait_until(lambda: (place := locate()) != arrow and place)
    desktop.click_at(*centre(entry), **UNHURRIED)
    listening.wait_for("Sample: set choice Zoom = Fit width")


@bare
def test_a_nameless_box_for_several_lines_is_told_from_its_twin_and_ringed(desktop):
    listening = Listening(desktop, "Sample", teaching=True)
    desktop.launch(sys.executable, Path(__file__).with_name("qt_sample.py"))
    label = desktop.find("Sample", "Notes", "label")
    point = (label.x + label.width + 40, label.middle[1])
    desktop.click_at(*point, **UNHURRIED)
    click = listening.wait_for("Sample: document")
    assert Step("", click.action, click.clues).text == "Click in the text beside “Notes”"
    assert Step("", click.action, click.clues).has_place
    assert listening.locate(click.action, click.clues).holds(*point)


@bare
def test_a_qt_context_menu_is_named_and_ringed(desktop):
    listening = Listening(desktop, "Sample", teaching=True)
    sample = desktop.launch(sys.executable, Path(__file__).with_name("qt_sample.py"))
    steps = ("right-click button Send", "menu item Send later", "menu item Send later > Tomorrow morning")
    for action in (Action.parse(f"Sample: {step}") for step in steps):
        place = desktop.wait_until(functools.partial(listening.locate, action))
        desktop.click_at(*centre(place), button=3 if action.gesture else 1, **UNHURRIED)
        listening.wait_for(action.canonical)
    desktop.wait_until(lambda: "sent tomorrow" in sample.log(), "the item to be chosen")


@bare
def test_an_application_without_accessibility_is_named_while_teaching_and_by_the_doctor(desktop):
    listening = Listening(desktop, "mousepad", teaching=True)
    desktop.launch("mousepad", "--disable-server", env={"NO_AT_BRIDGE": "1"})
    desktop.activate("Mousepad")
    desktop.click_at(640, 450)
    (unheard,) = desktop.wait_until(lambda: listening.of_type(Unheard))
    assert (unheard.obstacle, unheard.name) == (Obstacle.INACCESSIBLE, "Mousepad")
    save_settings(Settings(apps=("Mousepad",)), Home.default().create().settings)
    doctor = desktop.foretask("doctor")
    doctor.wait()
    assert any(line.startswith("PROBLEM") and unheard.message in line for line in doctor.log().splitlines())

"""The rules that every platform shares, on hand-made trees."""

from dataclasses import dataclass

import pytest

from assistant.capture.backend import Keys, Kind, Window
from assistant.capture.events import Rect
from assistant.capture.naming import labels
from assistant.capture.observe.filtered_screen import Target
from assistant.capture.tree import surroundings
from assistant.capture.tree.ancestors import ancestors_of
from assistant.capture.tree.scrolling import out_of_view


@dataclass(eq=False)
class Widget:
    kind: Kind | None = None
    name: str = ""
    place: Rect | None = None
    is_text: bool = False
    is_on: bool | None = None
    is_scroller: bool = False
    tooltip: str = ""
    children: tuple = ()
    parent: "Widget | None" = None
    label = address = entry = identifier = ""
    is_heading = is_clickable = is_open = is_default = is_column = False
    labelled, keys = None, Keys()

    @property
    def handle(self):
        return self

    def holding(self, *children):
        self.children = children
        for child in children:
            child.parent = self
        return self


def at(column, line):
    return Rect(110 * column, 30 * line, 100, 24)


def text(words, *place):
    return Widget(None, words, at(*place), is_text=True)


def window(*children):
    return Widget(Kind.WINDOW, place=Rect(0, 0, 800, 600)).holding(*children)


def hit(node):
    chain = [*reversed([*surroundings.holders(node)]), node]
    return Target(Window(1, 1, 1, "app"), "App", "App", (), ancestors_of(chain))


def step(node):
    return hit(node).valued_click.canonical.removeprefix("App: ")


def test_a_nameless_control_goes_by_the_text_beside_or_above_it_but_not_past_another_control():
    beside, second, below = (
        Widget(Kind.FIELD, place=at(1, 0)),
        Widget(Kind.FIELD, place=at(2, 0)),
        Widget(Kind.FIELD, place=at(0, 3)),
    )
    window(below, text("Notes", 0, 2), second, beside, text("Town:", 0, 0))
    assert [step(each) for each in (beside, second, below)] == ["field Town", "field", "field Notes"]
    assert [hit(each).click.is_content for each in (beside, below)] == [False, True], (
        "only a prompt is surely no content"
    )
    assert hit(beside).legacy.click.canonical == "App: field"


def test_a_label_beats_a_tooltip_that_is_a_sentence():
    field = Widget(Kind.FIELD, place=at(1, 0), tooltip="Enter the largest value to allow.")
    window(text("Maximum:", 0, 0), field)
    assert (step(field), hit(field).legacy.click.name) == ("field Maximum", field.tooltip)


def test_a_click_on_a_label_is_a_click_on_its_control():
    words = text("Wrap lines", 1, 0)
    window(Widget(Kind.CHECK_BOX, "Wrap lines", at(0, 0), is_on=True), words)
    assert step(words) == "set check box Wrap lines = off"


def test_an_option_is_the_value_of_the_question_above_it():
    options = [
        Widget(Kind.OPTION, name, at(column, line)) for line in (1, 3) for column, name in enumerate(("Yes", "No"))
    ]
    window(*options, text("Keep drafts?", 0, 0), text("Send a copy?", 0, 2))
    assert [step(each) for each in options[::2]] == ["set option Keep drafts? = Yes", "set option Send a copy? = Yes"]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["Pending (8)", "Archive"], ["Pending", "Archive"]),
        (["Delete 3 items"], ["Delete items"]),
        (["Export to 4 March 2027", "Due 2027-03-04"], ["Export to", "Due"]),
        (["Last 7 days", "Last 30 days"], ["Last 7 days", "Last 30 days"]),
        (["Heading 1", "100%", "A4", "12"], ["Heading 1", "100%", "A4", "12"]),
        (["\uf040\xa0Edit"], ["Edit"]),
    ],
)
def test_a_count_or_date_is_no_part_of_a_name_unless_it_tells_neighbours_apart(given, names):
    buttons = [Widget(Kind.BUTTON, label) for label in given]
    window(*buttons)
    assert [hit(each).click.name for each in buttons] == names
    assert [hit(each).legacy.click.name for each in buttons] == list(map(labels.tidy, given))


def test_the_way_to_scroll_is_told_from_places_or_else_from_the_order():
    placed, first, last = Widget(Kind.BUTTON, place=at(0, 9)), Widget(Kind.BUTTON), Widget(Kind.BUTTON)
    box = Widget(place=Rect(0, 0, 300, 100), is_scroller=True)
    window(box.holding(first, text("Shown", 0, 1), last, placed))
    assert out_of_view(placed) == (box, True)
    box.children = box.children[:-1]
    assert [out_of_view(each) for each in (first, last)] == [(box, False), (box, True)]


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ("<Primary><Shift>s", "Ctrl+Shift+S"),
        ("Ctrl++", "Ctrl++"),
        ("<Alt>Page_Up", "Alt+PageUp"),
        ("<Super>a", ""),
        ("", ""),
    ],
)
def test_toolkits_names_for_keys_become_those_of_shortcuts(keys, name):
    assert labels.shortcut(keys) == name


def test_a_menu_item_keeps_its_amount_but_not_its_rank_and_old_tasks_still_know_it():
    items = [Widget(Kind.MENU_ITEM, label) for label in ("5 minutes", "10 minutes", "2 Plan.odt", "3. Plan")]
    window(Widget(Kind.MENU).holding(*items))
    assert [hit(each).click.name for each in items] == ["5 minutes", "10 minutes", "Plan.odt", "Plan"]
    assert [hit(each).legacy.click.name for each in items] == ["minutes", "minutes", "Plan.odt", "Plan"]
    assert all(hit(each).click.is_content and hit(each).legacy.click.is_content for each in items)


def test_the_text_on_a_nameless_button_is_content_and_its_tooltip_is_not():
    titled = Widget(Kind.BUTTON).holding(Widget(name="Divorce hearing", is_text=True))
    pictured = Widget(Kind.BUTTON, tooltip="Print")
    window(titled, pictured)
    assert [(hit(each).click.name, hit(each).click.is_content) for each in (titled, pictured)] == [
        ("Divorce hearing", True),
        ("Print", False),
    ]

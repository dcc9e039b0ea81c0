"""Firefox's and GTK 4's oddities, on trees cut down from those that Firefox 153 and GTK 4.8 gave."""

from dataclasses import dataclass, field
from unittest.mock import Mock

import pytest

pytest.importorskip("jeepney")
pytest.importorskip("Xlib")

from jeepney import HeaderFields

from assistant.capture.backend import Kind, Unanswered, Window
from assistant.capture.events import Policy, Rect
from assistant.capture.linux.atspi.bus import ROOT, Bus, Ref
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.atspi.roles import AtspiRole as Role
from assistant.capture.linux.atspi.roles import AtspiState
from assistant.capture.linux.x11 import backend
from assistant.capture.naming import controls
from assistant.capture.observe.privacy import Consent

FILLER, IMAGE = 20, 27
MAIN = Window(1, 1, 7, "app", Rect(200, 100, 700, 520))


@dataclass(eq=False)
class Widget:
    role: int
    name: str = ""
    box: tuple = (0, 0, 690, 510)
    attributes: dict = field(default_factory=dict)
    state: int = 0
    children: tuple = ()
    parent: "Widget | None" = None

    @property
    def ref(self):
        return Ref(":1.1", ROOT if self.role == Role.APPLICATION else f"/widget/{id(self)}")

    def holding(self, *children):
        self.children = children
        for child in children:
            child.parent = self
        return self

    def family(self):
        return [self, *(each for child in self.children for each in child.family())]


class FakeBus(Bus):
    def __init__(self, toolkit, windows):
        self._toolkit = toolkit
        self._widgets = {each.ref.path: each for each in Widget(Role.APPLICATION).holding(*windows).family()}

    def ask_all(self, messages):
        return [self._answer(message.header.fields, message.body) for message in messages]

    def _answer(self, fields, body):
        widget = self._widgets[fields[HeaderFields.path]]
        question = body[1] if fields[HeaderFields.member] == "Get" else fields[HeaderFields.member]
        if question == "GetAccessibleAtPoint":
            hit = [each for each in widget.family() if Rect(*each.box).holds(*body[:2])][-1]
            return None if hit.role == IMAGE else hit.ref
        if question == "GetMatches":
            return [each.ref for each in widget.family() if each.role == Role.COMBO_BOX]
        return {
            "ToolkitName": self._toolkit[0],
            "Version": self._toolkit[1],
            "Name": widget.name,
            "Parent": widget.parent and widget.parent.ref,
            "ChildCount": len(widget.children),
            "GetChildren": [child.ref for child in widget.children],
            "GetRole": widget.role,
            "GetState": [widget.state | (AtspiState.VISIBLE if self._toolkit[0] == "GTK" else AtspiState.SHOWING)],
            "GetExtents": widget.box,
            "GetAttributes": widget.attributes,
            "GetAttributeValue": "https://shop.test/",
        }.get(question)


@pytest.fixture
def screen_of(monkeypatch):
    """The real X11 screen. The first of the windows is MAIN, and is in front."""

    def make(toolkit, *windows):
        x_server = Mock(
            active=lambda: MAIN,
            popups=lambda _: [],
            showing=lambda: [MAIN],
            outline=lambda _: (MAIN.place, windows[0].name),
        )
        monkeypatch.setattr("assistant.capture.linux.atspi.screen.Bus", lambda _: FakeBus(toolkit, windows))
        monkeypatch.setattr(
            "assistant.capture.linux.atspi.screen.processes_on", lambda *_: {windows[0].parent.ref: MAIN.process}
        )
        monkeypatch.setattr("assistant.capture.linux.x11.backend.X11Windows", lambda: x_server)
        announcements = Announcements()
        announcements.focused.extend(each.ref for window in windows for each in window.family() if each.state)
        return backend.X11Screen(Mock(), announcements, 1)

    return make


@pytest.fixture
def firefox(screen_of):
    return lambda *parts: screen_of(("Gecko", "153.9.0"), Widget(Role.FRAME, "Mozilla Firefox").holding(*parts))


@pytest.fixture
def gtk_4(screen_of):
    return lambda *windows: screen_of(("GTK", "4.8.3"), *windows)


def clicked(ancestors):
    action = controls.click_action("App", ancestors)
    return action and (action.canonical, action.is_content)


def owner(ancestors, site):
    return Consent(Policy(("Firefox",), (site,))).owner_of("Firefox", ancestors)


def popup(*place):
    return Window(2, MAIN.main, MAIN.process, MAIN.program, Rect(*place), is_popup=True)


@pytest.mark.parametrize("style", ["autocomplete-richlistbox", "popup-notification-panel panel-no-padding"])
def test_firefoxs_saved_entries_and_a_sites_requests_are_never_named(firefox, style):
    item = Widget(Role.MENU_ITEM, "Ann Smith")
    screen = firefox(Widget(Role.MENU, attributes={"class": style}).holding(item))
    with pytest.raises(Unanswered):
        screen.ancestors(MAIN, item.ref)


def test_firefoxs_main_menu_holds_commands_and_history(firefox):
    command = Widget(Role.PUSH_BUTTON, "Manage history", (400, 50, 200, 30), {"tag": "toolbarbutton", "id": "more"})
    visited = Widget(Role.PUSH_BUTTON, "Test results", (400, 80, 200, 30), {"tag": "toolbarbutton"})
    screen = firefox(Widget(Role.PANEL, box=(400, 50, 200, 300)).holding(command, visited))
    menu = popup(400, 50, 200, 300)
    assert clicked(screen.control_at(menu, 450, 60)) == ("App: button Manage history", False)
    assert clicked(screen.control_at(menu, 450, 90)) == ("App: row Test results", True)


def test_firefox_is_asked_in_device_pixels_though_it_answers_in_its_own(screen_of, monkeypatch):
    reload = Widget(Role.PUSH_BUTTON, "Reload", (178, 103, 36, 40))
    screen = screen_of(("Gecko", "153.9.0"), Widget(Role.FRAME, "Firefox", (100, 50, 350, 260)).holding(reload))
    monkeypatch.setattr(screen.elements, "child_at", lambda _, *point: reload.ref if point == (392, 246) else None)
    assert clicked(screen.control_at(MAIN, 392, 246)) == ("App: button Reload", False)


def test_firefoxs_address_bar_is_a_field_with_one_name(firefox):
    bar = Widget(Role.COMBO_BOX, "Search with Google or enter address", attributes={"id": "urlbar-input"})
    assert (
        controls.typing_action("App", firefox(bar).ancestors(MAIN, bar.ref)).canonical == "App: typing in Address bar"
    )


def test_a_drop_down_list_in_firefox_belongs_to_the_choice_that_it_hangs_from(firefox):
    item = Widget(Role.MENU_ITEM, "Large")
    menu = Widget(Role.MENU, "Small", (242, 274, 104, 65)).holding(item)
    choices = Widget(Role.COMBO_BOX, "Size", (246, 256, 97, 23)), Widget(Role.COMBO_BOX, "Hue", (246, 290, 97, 23))
    drop_down = Widget(Role.COMBO_BOX, attributes={"id": "ContentSelectDropdown"}).holding(menu)
    screen = firefox(Widget(Role.DOCUMENT_WEB).holding(*choices), drop_down)
    found = screen.ancestors(MAIN, item.ref)
    assert clicked(found) == ("App: row Size > Large", True)
    assert (owner(found, "shop.test"), owner(found, "news.test")) == ("shop.test", None)
    menu.box = (500, 274, 104, 65)
    with pytest.raises(Unanswered):
        screen.ancestors(MAIN, item.ref)


def test_a_pages_prompt_in_firefox_needs_a_chosen_site_also_when_it_passes_for_a_panel(firefox):
    answer = Widget(Role.ENTRY, "Diagnosis of Ann")
    attributes = {"id": "commonDialogWindow", "xml-roles": "dialog"}
    prompt = Widget(Role.PANEL, "The page at http://shop.test:80 says:", attributes=attributes).holding(answer)
    screen = firefox(Widget(Role.PANEL, attributes={"id": "tabbrowser-tabpanels"}).holding(prompt))
    found = screen.ancestors(MAIN, answer.ref)
    assert (owner(found, "shop.test"), owner(found, "news.test")) == ("Firefox", None)
    prompt.name = "[JavaScript Application]"
    with pytest.raises(Unanswered):
        screen.ancestors(MAIN, answer.ref)


@pytest.mark.parametrize(
    ("given", "name"),
    [("New tab", "New tab"), ("_Save Save", "Save"), ("Cancel Cancel", "Cancel"), ("GtkImage", "")],
)
def test_a_gtk_4_button_is_named_through_its_icon(gtk_4, given, name):
    button = Widget(Role.PUSH_BUTTON, given, (94, 11, 24, 24)).holding(Widget(IMAGE, box=(98, 15, 16, 16)))
    screen = gtk_4(Widget(Role.FRAME, "Editor").holding(button))
    assert clicked(screen.control_at(MAIN, 311, 128)) == (f"App: button {name}".strip(), False)


def test_a_gtk_4_click_is_not_put_down_to_a_neighbour(gtk_4):
    parts = Widget(Role.PUSH_BUTTON, "Open", (0, 0, 50, 30)), Widget(IMAGE, box=(50, 0, 50, 30))
    with pytest.raises(Unanswered):
        gtk_4(Widget(Role.FRAME, "Editor").holding(*parts)).control_at(MAIN, 280, 110)


def test_a_gtk_4_menu_item_is_where_its_pop_up_is(gtk_4):
    menu = Widget(Role.MENU, "GtkPopoverMenu", (536, 6, 263, 587))
    menu.holding(Widget(Role.MENU_ITEM, "Save As…", (578, 247, 179, 32)))
    screen = gtk_4(Widget(Role.FRAME, "Editor").holding(Widget(Role.PUSH_BUTTON, "Menu").holding(menu)))
    shown = popup(627, 124, 263, 587)
    assert clicked(screen.control_at(shown, 700, 380)) == ("App: menu item Save As", False)
    (found,) = screen.search(shown, {Kind.MENU_ITEM}, bool)
    assert screen.place(shown, found) == Rect(669, 365, 179, 32)


def test_the_folders_of_gtk_4s_file_chooser_are_content(gtk_4):
    folder = Widget(Role.PUSH_BUTTON, "GtkToggleButton").holding(Widget(Role.LABEL, "Divorce"))
    screen = gtk_4(Widget(FILLER, "Save As").holding(Widget(FILLER, "GtkPathBar").holding(folder)))
    found = screen.ancestors(MAIN, folder.ref)
    assert (found[0].name, clicked(found)) == ("Save As", ("App: row Divorce", True))


def test_the_focus_of_a_gtk_4_window_behind_is_not_believed(gtk_4):
    behind = Widget(Role.FRAME, "Editor").holding(Widget(Role.TEXT, state=AtspiState.FOCUSED))
    assert gtk_4(Widget(Role.DIALOG, "Unlock"), behind).focus(MAIN) is None

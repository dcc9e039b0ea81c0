"""One page in Chrome on Windows, Chrome on macOS and Safari. Its steps have the names that Chromium gives on Linux."""

import pytest

from assistant.capture.events import Event
from tests.contract.simulated import CHROME, SAFARI
from tests.contract.tasks import take, take_all
from tests.contract.trees import tree

SHOP = "https://www.shop.test/orders"
_BROWSERS = {
    "chromium_windows": ("faked_windows", CHROME, "Chrome", " (Incognito)"),
    "chromium_macos": ("faked_macos", CHROME, "Chrome", " (Incognito)"),
    "safari": ("faked_macos", SAFARI, "Safari", ", Private Browsing"),
}


class Browser:
    def __init__(self, request):
        system, self._process, self.name, self.private_mark = _BROWSERS[request.param]
        self.tree, self.desktop = request.param, request.getfixturevalue(system)

    def listen(self, **words):
        words = {"address": SHOP, "frame": SHOP, "mark": "", "before": ""} | words
        self.desktop.open(tree(self.tree, **words), self._process)
        return self.desktop.listen(self.name, sites=("shop.test",), teaching=True)


@pytest.fixture(params=_BROWSERS)
def browser(request, monkeypatch):
    monkeypatch.setattr("assistant.capture.observe.privacy.desktop_language", lambda: "en")
    return Browser(request)


@pytest.mark.parametrize(
    ("target", "step"),
    [
        ("heading", "link Open orders"),
        ("Invoices", "link list > Invoices"),
        ("Lunch", "row list > Lunch"),
        ("Gift wrap", "set check box Order > Gift wrap = on"),
        ("Courier", "set option Order > Delivery = Courier"),
        ("Express", "set button Order > Express = on"),
        ("Blue", "row Colour > Blue"),
        ("Actions", "button Order > Actions"),
        ("Show paid", "menu item Show paid"),
        ("Details", "tab tabs > Details"),
        ("Bob", "row Orders > Bob"),
        ("Confirm", "button Cancel order > Confirm"),
        ("Pay", "button Pay"),
    ],
)
def test_a_pages_controls_are_named_and_found(browser, target, step):
    if (target, browser.desktop.command) == ("Show paid", "Ctrl"):
        step = f"set {step} = on"  # macOS does not tell an item without its tick from one that has none.
    assert take(browser.desktop, browser.listen(), target, f"shop.test: {step}").action.is_content


@pytest.mark.parametrize("field", ["Customer", "Note", "Quantity", "Town"])
def test_typing_is_named_by_its_field(browser, field):
    heard = browser.listen()
    take(browser.desktop, heard, field.replace("Customer", "customer"), f"shop.test: field Order > {field}")
    browser.desktop.type("sq")
    heard.wait_for(f"shop.test: typing in Order > {field}")


def test_a_drop_downs_entry_is_ringed_and_set(browser):
    heard, step = browser.listen(), "shop.test: set choice Order > Size = Large"
    take_all(browser.desktop, heard, {"size": "shop.test: choice Order > Size", "Large": step})
    assert heard.location(step).is_satisfied


def test_the_button_of_one_row_is_found_by_that_row(browser):
    heard, step = browser.listen(), "shop.test: button Orders > Edit"
    browser.desktop.click("edit")
    clues = heard.wait_for(step).clues
    assert clues.row == "Bob" and heard.location(step, clues).place == browser.desktop.find("edit").place


def test_shortcuts_and_gestures_work_in_a_page(browser):
    heard, command = browser.listen(), browser.desktop.command
    take(browser.desktop, heard, "Invoices", "shop.test: right-click link list > Invoices", down="right")
    take(browser.desktop, heard, "heading", "shop.test: ctrl-click link Open orders", holding=[command.lower()])
    browser.desktop.press(f"{command}+S")
    heard.wait_for(f"{browser.name}: shortcut {command}+S")


def test_keys_in_a_password_field_leave_nothing(browser):
    heard = browser.listen()
    browser.desktop.click("Key")
    browser.desktop.type("sq")
    take(browser.desktop, heard, "Reload", f"{browser.name}: button Reload")
    assert heard.names() == ["shop.test: field Order > Key", f"{browser.name}: button Reload"]


def test_the_browsers_own_controls_never_name_a_page(browser):
    heard = browser.listen()
    own = {
        "chromium_windows": ["Learn more", "Chrome", "History", "Balance at my bank"],
        "chromium_macos": ["Tab", "Balance at my bank"],
        "safari": ["Debt advice", "History", "Balance at my bank"],
    }
    for target in ("My bank", *own[browser.tree], "address"):
        browser.desktop.click(target)
    browser.desktop.type("sq")
    field = browser.desktop.find("address").name
    heard.wait_for(f"{browser.name}: typing in {field}")
    assert any(name.endswith(("History > *", "Tab > *")) for name in heard.names())
    assert not [name for name in heard.names() if any(word in name for word in ("bank", "Shop", "Debt"))]


@pytest.mark.parametrize("hidden", ["private window", "other site", "no address"])
def test_what_was_not_chosen_leaves_nothing(browser, hidden):
    address = {"private window": SHOP, "other site": "https://bank.test/", "no address": ""}[hidden]
    heard = browser.listen(address=address, mark=browser.private_mark * (hidden == "private window"))
    for target in ("heading", "size", "Large", "Confirm", "Pay", "Note"):
        browser.desktop.click(target)
    browser.desktop.type("sq")
    assert not heard.of_type(Event) and heard.locate("shop.test: link Open orders") is None


def test_another_sites_frame_leaves_nothing(browser):
    heard = browser.listen(frame="https://bank.test/")
    browser.desktop.click("Pay")
    take(browser.desktop, heard, "Reload", f"{browser.name}: button Reload")
    assert heard.names() == [f"{browser.name}: button Reload"]


@pytest.mark.parametrize("browser", ["safari"], indirect=True)
@pytest.mark.parametrize(("before", "is_recorded"), [("Work — ", True), ("Private Browsing — ", False)])
def test_safari_may_mark_a_private_window_where_it_puts_the_profile(browser, before, is_recorded):
    assert bool(browser.listen(before=before).locate("Safari: button Share")) == is_recorded


@pytest.mark.parametrize("browser", ["chromium_windows"], indirect=True)
def test_a_row_is_named_without_the_text_in_its_field(browser):
    heard = browser.listen()
    browser.desktop.click("Engraving")
    assert "birthday" not in repr(heard.wait_for("shop.test: row Extras > Engraving"))

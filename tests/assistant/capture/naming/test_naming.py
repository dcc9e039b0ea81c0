import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from assistant.capture.actions import Action
from assistant.capture.backend import Control, Kind
from assistant.capture.events import Policy
from assistant.capture.naming import applications, labels
from assistant.capture.naming.controls import click_action
from assistant.capture.observe import privacy
from tests.assistant.capture.stage import ancestors

BAR = ("MENU_BAR", "MENU File")


def name(*parts, title="Tax return.odt - LibreOffice Writer"):
    return click_action("Writer", ancestors(*parts), labels.documents_in(title, "Writer"))


@pytest.mark.parametrize(
    ("parts", "canonical"),
    [
        ((*BAR, "MENU_ITEM Save As...      "), "menu item File > Save As"),
        (("MENU_BAR", "MENU_ITEM File"), "menu File"),
        (("MENU_BAR", "MENU_ITEM File", "MENU File", "MENU_ITEM Print… Ctrl+P"), "menu item File > Print"),
        ((*BAR, "MENU_ITEM 保存(S)..."), "menu item File > 保存"),
        (("MENU_BAR", "MENU Edit", "MENU_ITEM Undo: Typing: “my secret”"), "menu item Edit > Undo"),
        (("MENU", "MENU_ITEM Search Google for “my secret”"), "menu item Search Google for"),
        (("MENU", 'MENU_ITEM Search Google for "' + "my secret " * 50 + '"'), "menu item Search Google for"),
        (("MENU", "MENU_ITEM Search Google for ‘" + "my secret " * 9 + "’"), "menu item Search Google for"),
        (("DIALOG Eigenschaften von »Scheidung«", "BUTTON OK"), "button Eigenschaften von > OK"),
        (("DIALOG Egenskaper för ”Skilsmässa”", "BUTTON OK"), "button Egenskaper för > OK"),
        (("MENU", "MENU_ITEM Paste"), "menu item Paste"),
        (("TOOLBAR Standard", "BUTTON Bold (Ctrl+B)"), "button Bold"),
        (("DIALOG Properties of “Tax return”", "BUTTON OK"), "button Properties of > OK"),
        (("DIALOG Tax return Properties", "BUTTON OK"), "button Properties > OK"),
        (("DIALOG Text Import - [salaries.csv]", "BUTTON OK"), "button Text Import > OK"),
        (("DIALOG Reply to ann@example.org", "FIELD Subject:"), "field Reply to > Subject"),
        (("DIALOG Edit invoice 1042", "BUTTON Don't Save"), "button Edit invoice > Don't Save"),
        (("DIALOG Tax return.odt", "BUTTON OK"), "button Dialog > OK"),
        (("CHOICE Paper", "BUTTON A4"), "choice Paper"),
        (("WINDOW Tax return.odt", "DOCUMENT Tax return.odt"), "document"),
    ],
)
def test_commands_are_readable_and_hold_no_content(parts, canonical):
    action = name(*parts)
    assert (action.canonical, action.is_content) == (f"Writer: {canonical}", False)


@pytest.mark.parametrize(
    ("parts", "family"),
    [
        ((*BAR, "MENU Recent Documents", "MENU_ITEM 1. Divorce"), "menu item File > Recent Documents > *"),
        ((*BAR, "MENU Zuletzt verwendet", "MENU_ITEM Scheidung"), "menu item File > Zuletzt verwendet > *"),
        ((*BAR, "MENU_ITEM 2 Divorce"), "menu item File > *"),
        ((*BAR, "MENU_ITEM ~/letters/divorce"), "menu item File > *"),
        (("MENU_BAR", "MENU Window", "MENU_ITEM Divorce"), "menu item Window > *"),
        (("MENU_BAR", "MENU Ikkuna", "MENU_ITEM Tax return"), "menu item Ikkuna > *"),
        (("MENU", "MENU_ITEM Chlamydia"), "menu item *"),
        (("DIALOG Save As", "TOOLBAR Address: C:\\Ann\\Divorce", "BUTTON Divorce"), "button Save As > Address > *"),
        (("PAGE https://a.test", "DIALOG Chat with Ann", "DOCUMENT"), "document Chat with Ann > *"),
        (("TAB_LIST", "TAB Divorce"), "tab tabs > *"),
        (("DIALOG Open", "LIST Files", "CELL Divorce"), "row Open > Files > *"),
        (("LIST", "ROW Ann", "BUTTON Call Ann"), "button list > *"),
        (("CHOICE Account", "MENU", "MENU_ITEM Ann"), "row Account > *"),
        (("DOCUMENT Tax return", "LIST Sheet Debts", "CELL B2"), "cell sheet > *"),
        (("PAGE https://a.test", "AREA Orders", "LINK Invoice 7"), "link Orders > *"),
        (("PAGE https://a.test", "BUTTON Pay"), "button *"),
        (("PAGE https://a.test", "MENU Account", "MENU_ITEM Ann"), "menu item *"),
    ],
)
def test_content_is_marked_and_belongs_to_its_list(parts, family):
    action = name(*parts)
    assert action.is_content
    assert action.family.canonical == f"Writer: {family}"


def test_a_recent_file_keeps_its_identity_as_it_moves_down_the_list():
    assert name(*BAR, "MENU Recent", "MENU_ITEM 1. Plan.odt") == name(*BAR, "MENU Recent", "MENU_ITEM 4. Plan.odt")


@given(
    st.from_regex(r"[A-Z][a-z]{3,9}( [a-z]{4,8})?", fullmatch=True), st.sampled_from(["{}", "“{}”", "{}.odt", "'{}'"])
)
@example("Long" + " name" * 20, "{}")
def test_no_document_name_reaches_a_dialogs_identity(document, form):
    title = f"*{document}x.odt (read-only) - LibreOffice Writer"
    action = name(f"DIALOG Versions of {form.format(document + 'x')}", "BUTTON OK", title=title)
    assert action.canonical == "Writer: button Versions of > OK"


@given(st.lists(st.builds(Control, st.sampled_from(Kind), st.text(max_size=30)), max_size=5))
def test_any_control_gets_a_one_line_name_that_parses_back(nodes):
    if action := click_action("App", tuple(nodes), ("Notes",)):
        assert action.canonical.splitlines() == [action.canonical]
        assert Action.parse(action.canonical).canonical == action.canonical


@pytest.mark.parametrize(
    ("program", "everyday"),
    [
        ("libreoffice-writer", "Writer"),
        ("LibreOffice Calc", "Calc"),
        ("Google-chrome-stable", "Chrome"),
        ("firefox-esr", "Firefox"),
        ("org.xfce.mousepad", "Mousepad"),
        ("thunderbird-default", "Thunderbird"),
        ("WINWORD.EXE", "Word"),
        ("Practice Mail", "Practice Mail"),
    ],
)
def test_programs_have_everyday_names(program, everyday):
    assert applications.everyday_name(program) == everyday
    assert applications.is_named_by(everyday, program.lower())


def test_every_site_never_includes_a_password_manager_or_an_unchosen_frame():
    every, one = (privacy.Consent(Policy(("Chromium",), (site,))) for site in ("*", "shop.test"))
    assert every.owner_of("Chromium", ancestors("PAGE https://news.test")) == "news.test"
    assert every.owner_of("Chromium", ancestors("PAGE https://vault.bitwarden.com")) is None
    assert one.owner_of("Chromium", ancestors("PAGE https://shop.test", "PAGE about:blank")) == "shop.test"
    assert one.owner_of("Chromium", ancestors("PAGE https://shop.test", "PAGE https://bank.test")) is None
    assert one.owner_of("Chromium", ancestors("PAGE https://shop.test", "PAGE chrome-extension://abc/")) is None


@pytest.mark.parametrize(
    "program",
    ["firefox_firefox", "Firefox Nightly", "Google-chrome-beta", "Google Chrome Canary.app", "Microsoft-edge-dev"],
)
def test_other_editions_of_a_browser_are_browsers(program):
    assert privacy.is_private_window(applications.everyday_name(program), "News (Incognito)")
    assert not applications.is_browser("Monochrome Edge Finder")

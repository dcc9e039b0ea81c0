"""What cannot be told safe is private, in any language and any browser."""

import sys

import pytest

from assistant.capture.events import Event
from assistant.capture.naming import applications
from assistant.capture.observe import language, privacy
from tests.assistant.capture.stage import Stage, ancestors

ENGLISH, FINNISH = ("File", "Edit", "Sheet", "Data"), ("Tiedosto", "Muokkaa", "Näytä", "Ohje")


def clicked(bar, *parts):
    stage = Stage("Writer")
    stage.open("Writer", ancestors(*parts), *(ancestors("MENU_BAR", f"MENU {menu}") for menu in bar))
    stage.click(0)
    return next(report.action for report in stage.reports if isinstance(report, Event))


@pytest.mark.parametrize(
    ("bar", "recent"),
    [
        (("Bestand", "Bewerken", "Beeld"), "Onlangs geopend"),
        (("Soubor", "Úpravy", "Zobrazit"), "Nedávné dokumenty"),
        (("Dosya", "Düzen", "Görünüm"), "Son Kullanılanlar"),
        (("ファイル(F)", "編集(E)", "表示(V)"), "最近使用したドキュメント"),
    ],
)
def test_in_a_known_language_recent_files_are_content_and_commands_are_not(bar, recent):
    assert clicked(bar, "MENU_BAR", f"MENU {bar[0]}", f"MENU {recent}", "MENU_ITEM Divorce plan").is_content
    assert not clicked(bar, "MENU_BAR", f"MENU {bar[0]}", "MENU_ITEM Any command").is_content


@pytest.mark.parametrize(
    ("parts", "is_content"),
    [
        (("MENU_BAR", "MENU Tiedosto", "MENU Viimeisimmät asiakirjat", "MENU_ITEM Avioero"), True),
        (("MENU_BAR", "MENU Ikkuna", "MENU_ITEM Toinen kirje"), True),
        (("TOOLBAR Kirjanmerkit", "BUTTON Avioero"), True),
        (("MENU_BAR", "MENU Tiedosto"), False),
        (("DIALOG Tulosta", "BUTTON Peruuta"), False),
    ],
)
def test_in_an_unknown_language_whatever_a_list_may_hold_is_content(parts, is_content):
    assert clicked(FINNISH, *parts).is_content is is_content
    assert not clicked(ENGLISH, *parts).is_content


@pytest.mark.parametrize(("code", "is_content"), [("de_AT.UTF-8", False), ("C.UTF-8", False), ("hu_HU", True)])
def test_an_application_with_few_words_is_taken_to_speak_the_desktops_language(monkeypatch, code, is_content):
    monkeypatch.setattr(language, "desktop_language", lambda: code)
    assert clicked((), "TOOLBAR", "BUTTON Start").is_content is is_content


@pytest.mark.parametrize("word", ["Duplicate", "Kopieren", "Find/Replace", "Yapıştır", "Supprimer", "コピー"])
def test_a_lone_command_in_a_context_menu_is_readable(word):
    assert not clicked(ENGLISH, "MENU", f"MENU_ITEM {word}").is_content


def is_recorded(program, title):
    stage = Stage(program, sites=("*",))
    stage.open(program, ancestors("PAGE https://news.test", "LINK Story"), title=title)
    stage.click(0)
    return bool(stage.names)


@pytest.mark.parametrize(
    ("program", "title", "is_ordinary"),
    [
        ("chromium", "News - Chromium", True),
        ("chromium", "„News“ – „Chromium“", True),
        ("chrome", "Chrome (film) - Wikipedia - Google Chrome - Work", True),
        ("msedge", "News - Personal - Microsoft\u200b Edge", True),
        ("firefox", "Private browsing explained — Mozilla Firefox", True),
        ("floorp", "News — Ablaze Floorp", True),
        ("chrome", "News - Google Chrome (Navigation privée)", False),
        ("chromium", "News - Chromium（シークレット モード）", False),
        ("Comet.app", "News - Comet (Incognito)", False),
        ("chromium", "Find in page", False),
        ("msedge", "News - [InPrivate] - Microsoft Edge", False),
        ("firefox", "News — Mozilla Firefox Gizli Gezinti", False),
        ("firefox", "News — Mozilla Firefox — Yksityinen selaus", False),
        ("firefox", "News — גלישה פרטית של Mozilla Firefox", False),
        ("firefox", "News — Tor Browser", False),
        ("firefox", "", False),
        ("Safari.app", "Private equity, explained", True),
        ("Safari.app", "News, Privates Surfen", False),
        ("Orion.app", "News", False),
        ("DuckDuckGo.exe", "News - DuckDuckGo", False),
    ],
)
def test_a_browsers_window_is_recorded_only_if_its_title_shows_it_to_be_ordinary(
    monkeypatch, program, title, is_ordinary
):
    monkeypatch.setattr(privacy, "desktop_language", lambda: "de_DE")
    assert is_recorded(program, title) is is_ordinary


def test_a_browser_that_marks_by_words_is_not_recorded_in_an_unknown_language(monkeypatch):
    monkeypatch.setattr(privacy, "desktop_language", lambda: "fi-FI")
    assert not is_recorded("Safari.app", "Uutiset")


def test_pages_in_an_unknown_program_are_recorded_only_if_it_has_no_address_bar():
    link = ancestors("PAGE https://chat.test", "LINK General")
    for field, names in ((("PAGE https://chat.test", "FIELD Search"), 1), (("TOOLBAR", "FIELD Address"), 0)):
        stage = Stage("Newcomer", sites=("*",))
        stage.open("newcomer", link, ancestors(*field))
        stage.click(0)
        assert len(stage.names) == names


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries")
def test_a_program_whose_desktop_entry_calls_it_a_browser_is_one(tmp_path, monkeypatch):
    (tmp_path / "applications").mkdir()
    (tmp_path / "applications" / "org.example.Surfer.desktop").write_text("Categories=Network;WebBrowser;\n")
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    applications._installed_browsers.cache_clear()
    assert "private windows cannot be told" in applications.why_not_recorded("Surfer")
    assert not is_recorded("surfer", "News")
    applications._installed_browsers.cache_clear()

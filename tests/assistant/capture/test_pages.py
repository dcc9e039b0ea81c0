from dataclasses import replace

import pytest

from assistant.capture.pages.meter import REMEMBERED_VISITS, PageMeter, RawPage
from assistant.capture.pages.site_map import ListedPage, PageKind, SiteMap
from assistant.errors import EXPECTED_ERRORS

PAGE = RawPage("https://site.test/a", "River river water, and so on", 2410, 0, 0, 500, 2000)


def site_map(tmp_path, text):
    (tmp_path / "map.csv").write_text(text)
    return SiteMap.load(str(tmp_path / "map.csv"))


def test_a_page_becomes_numbers_and_only_changes_are_reported():
    meter = PageMeter()
    assert meter.measure(None) is None
    assert meter.measure(PAGE) == {"visit": 1, "kind": 1, "top": 0, "bottom": 0.25, "reading": 100}
    assert meter.measure(replace(PAGE, address=f"{PAGE.address}#part")) is None
    assert meter.measure(replace(PAGE, scroll_top=9000))["top"] == 0.75
    assert meter.measure(None) == {"visit": 0}
    assert meter.measure(PAGE)["visit"] == 1
    assert meter.measure(replace(PAGE, address=f"{PAGE.address}#/route"))["visit"] == 2


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"link_length": 1300}, PageKind.CONTENTS),
        ({"address": "https://site.test/w?q=boats", "link_length": 2000}, PageKind.SEARCH),
        ({"address": "https://site.test/Search.php"}, PageKind.SEARCH),
        ({"address": "https://site.test/research?faq=1"}, PageKind.ARTICLE),
        ({"address": "http://[broken"}, PageKind.ARTICLE),
    ],
)
def test_the_kind_is_derived(changes, kind):
    assert PageMeter().measure(replace(PAGE, **changes))["kind"] == kind


def test_distances_are_cosines_and_follow_text_that_comes_late():
    meter = PageMeter()
    meter.measure(PAGE)
    assert meter.measure(replace(PAGE, address="b", text=""))["distance_1"] == 1
    assert meter.measure(replace(PAGE, address="b", text="water boats"))["distance_1"] == round(1 - 10**-0.5, 2)
    assert meter.measure(replace(PAGE, address="c"))["distance_2"] == 0


def test_a_page_being_left_keeps_what_it_held():
    meter = PageMeter()
    meter.measure(PAGE)
    assert meter.measure(replace(PAGE, text="", text_length=0)) is None
    assert meter.measure(replace(PAGE, address="b"))["distance_1"] == 0


def test_text_without_spaces_has_a_theme():
    meter = PageMeter()
    meter.measure(replace(PAGE, text="長江流域"))
    assert meter.measure(replace(PAGE, address="b", text="黄河流域"))["distance_1"] == 0.67


def test_nothing_but_a_few_numbers_comes_out():
    meter = PageMeter()
    numbers = [meter.measure(replace(PAGE, address=str(number))) for number in range(50)][-1]
    assert len(numbers) == 5 + REMEMBERED_VISITS
    assert "river" not in repr(PAGE).lower()


def test_a_site_map_overrides_what_it_gives(tmp_path):
    text = "Address;Kind;Keywords;Reading seconds\nsite.test/a/;Contents;art, war;12,5\nwww.site.test/*;;war;\n"
    meter = PageMeter(site_map(tmp_path, text))
    assert meter.measure(replace(PAGE, address=f"{PAGE.address}?from=b"))["reading"] == 12.5
    other = meter.measure(replace(PAGE, address="http://site.test/ab"))
    assert (other["kind"], other["reading"], other["distance_1"]) == (PageKind.ARTICLE, 100, 0.29)


def test_the_longest_beginning_wins(tmp_path):
    pages = site_map(tmp_path, "address,kind\nsite.test/*,article\nsite.test/index/*,contents\n")
    assert pages.find("https://site.test/index").kind is PageKind.CONTENTS
    assert pages.find("https://site.test/indexes").kind is PageKind.ARTICLE
    assert pages.find("https://site.test.example/") == ListedPage()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("address,kind\na,essay\n", 'row 2: the kind "essay"'),
        ("address,kind\na,article\nA/,search\n", "row 3: .* described differently"),
        ("address,reading_seconds\na,0\n", "above zero"),
        ("address,type\na,article\n", "at least one of these columns"),
    ],
)
def test_mistakes_in_a_site_map_are_named(tmp_path, text, message):
    with pytest.raises(EXPECTED_ERRORS, match=message):
        site_map(tmp_path, text)

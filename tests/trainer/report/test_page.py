import math
from html.parser import HTMLParser

from trainer.report.charts import Estimate, Line, chart, draw_estimates, draw_lines
from trainer.report.page import (
    Bullets,
    Cell,
    Columns,
    Details,
    Fact,
    Facts,
    Heading,
    Note,
    Paragraph,
    Report,
    Section,
    Steps,
    Table,
    decimal,
    p_value,
    percent,
)

NAME = '_<b>"x"</b> $\\frac$ #1f63c6 & 表'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.attributes = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data.strip())


def page_of(*blocks):
    return Page(Report("Title", "", [Section("Section", blocks)]).html())


def test_names_stay_text_in_every_block():
    table = Table([NAME, NAME, NAME], [[NAME, Cell(NAME, NAME, strong=True, shade=0.5), Steps([NAME])]], NAME)
    folded = Details(NAME, [Columns([table, Bullets([NAME])])])
    blocks = [Heading(NAME), Paragraph(NAME), Note(NAME), Facts([Fact(NAME, NAME, NAME)]), folded]
    page = Page(Report(NAME, NAME, [Section(NAME, blocks)], NAME).html())
    assert "b" not in page.tags
    assert page.texts.count(NAME) == 21


def test_names_stay_text_in_charts_and_colours_follow_the_page():
    lines = chart(lambda axes: draw_lines(axes, {NAME: Line([1, 2], [0, 1])}), NAME)
    dots = chart(lambda axes: draw_estimates(axes, [NAME], {"a": [Estimate(1, 0, 2)]}), "Dots")
    page = page_of(lines, dots)
    assert "b" not in page.tags
    assert page.texts.count(NAME) == 2
    assert ("aria-label", NAME) in page.attributes
    assert not any("#" in value for name, value in page.attributes if name == "style")
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))


def test_a_missing_figure_is_a_dash():
    assert [decimal(math.nan), percent(None), p_value(math.nan)] == ["–"] * 3
    assert [decimal(-0.0001), decimal(-0.5, 1), percent(0.704), p_value(1e-5)] == ["0.000", "−0.5", "70%", "< 0.001"]

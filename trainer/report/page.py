"""A report: one HTML file with no scripts that fetches nothing. Every string is shown as text, never as markup.

    Report("Pilot", "12 participants", [Section("Results", [Table(["Task", "Success"], [["Export", percent(0.8)]])])])

Each block is drawn by the macro of its name in `templates/blocks.html`. A missing number is a dash, never zero.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

MISSING = "–"
TEMPLATES = Environment(
    loader=PackageLoader("trainer.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["kind"] = lambda value: type(value).__name__


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Note:
    """Something the reader must not miss, such as a limit of the data."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


class Fact(NamedTuple):
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    """A row of headline figures."""

    items: Sequence[Fact]


@dataclass(frozen=True)
class Steps:
    """A path of actions, drawn as a chain after an optional `lead`. A table's cell may be one, or a list of them."""

    items: Sequence[str]
    lead: str = ""


@dataclass(frozen=True)
class Cell:
    """A table cell with a quieter `detail` (an interval, a count) and an optional `shade` from 0 to 1."""

    text: str
    detail: str = ""
    strong: bool = False
    shade: float = 0.0


@dataclass(frozen=True)
class Table:
    """The first column names the rows. The first `text_columns` columns are aligned as text, the rest as numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | int | Cell | Steps | list[Steps]]]
    caption: str = ""
    text_columns: int = 1


@dataclass(frozen=True)
class Chart:
    """An inline drawing. `description` is read out in its place; `svg` must already be escaped."""

    svg: Markup
    description: str
    caption: str = ""


@dataclass(frozen=True)
class Columns:
    """Blocks side by side, where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Details:
    """Blocks that fold away under a summary line."""

    summary: str
    blocks: Sequence["Block"]
    is_open: bool = False


Block: TypeAlias = Heading | Paragraph | Note | Bullets | Facts | Steps | Table | Chart | Columns | Details


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]
    footer: str = "Made by Foretask."

    def html(self) -> str:
        """The page, to be saved as UTF-8."""
        return TEMPLATES.get_template("page.html").render(report=self)


def decimal(value: float | None, places: int = 3) -> str:
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:z,.{places}f}".replace("-", "−")


def percent(share: float | None, places: int = 0) -> str:
    if share is None or math.isnan(share):
        return MISSING
    return f"{decimal(100 * share, places)}%"


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else decimal(value)

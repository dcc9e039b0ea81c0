"""matplotlib charts as inline SVG that follows the page's light or dark colours."""

import io
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from trainer.report.page import Chart

# Drawing with these colours, and no others, lets the page swap them for its own.
PAPER, RULE, INK, MUTED = "#ffffff", "#dde2e7", "#1b2229", "#58636f"
SERIES = ("#1f63c6", "#d1600a", "#0b8a6a", "#a4479b", "#8a7500", "#2a93b8", "#c23b4e", "#6b7480")
FULL_WIDTH, HALF_WIDTH = 10.0, 4.9
"""Inches: a chart alone, and one of two in `Columns`."""

_VARIABLES = {PAPER: "paper", RULE: "rule", INK: "ink", MUTED: "muted"} | {
    colour: f"series-{index}" for index, colour in enumerate(SERIES)
}
_HANDLE_LETTERS = 7
_MARKERS = "osD^vPX*"
_STYLE = {
    "text.parse_math": False,  # A name such as "$5 or $10" is text.
    "svg.fonttype": "none",
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={list(SERIES)})",
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.7,
    "lines.markersize": 4,
    "legend.frameon": False,
    "savefig.transparent": True,
}


class Line(NamedTuple):
    x: ArrayLike
    y: ArrayLike


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def chart(
    draw: Callable[[Axes], object], description: str, caption: str = "", width: float = FULL_WIDTH, height: float = 3.3
) -> Chart:
    """Call `draw` on styled axes. `description` says what the chart shows to someone who cannot see it."""
    svg = io.StringIO()
    with matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": description}]), warnings.catch_warnings():
        # The browser sets the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure.add_subplot())
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Chart(_inline(svg.getvalue()), description, caption)


def draw_lines(axes: Axes, lines: Mapping[str, Line]) -> None:
    """One line a name, told apart by marker as well as colour, with a legend."""
    handles = [
        axes.plot(*line, marker=_MARKERS[index % len(_MARKERS)], clip_on=False)[0]
        for index, line in enumerate(lines.values())
    ]
    for index, handle in enumerate(handles):
        handle.set_zorder(4 - index / len(handles))  # The first line matters most, and stays on top.
    add_legend(axes, handles, list(lines))


def draw_estimates(axes: Axes, rows: Sequence[str], series: Mapping[str, Sequence[Estimate]]) -> None:
    """A dot and an interval for each row, from the top down; several series sit side by side with a legend."""
    handles = []
    for index, estimates in enumerate(series.values()):
        value, low, high = np.array(estimates, dtype=float).reshape(-1, 3).T
        heights = np.arange(len(rows)) + 0.6 * (index - (len(series) - 1) / 2) / len(series)
        handles += axes.plot(value, heights, _MARKERS[index % len(_MARKERS)], markersize=5.5, clip_on=False)
        axes.hlines(heights, low, high, color=handles[-1].get_color())
    axes.set_yticks(range(len(rows)), [shortened(row) for row in rows], color=INK)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.yaxis.grid(False)
    axes.xaxis.grid(True)
    if len(series) > 1:
        add_legend(axes, handles, list(series))


def add_legend(axes: Axes, handles: Sequence[matplotlib.artist.Artist], names: Sequence[str]) -> None:
    """Above the axes, in as many columns as fit."""
    names = [shortened(name) for name in names]
    letters_across = 13 * axes.figure.bbox.width / axes.figure.dpi
    letters = np.array([len(name) + _HANDLE_LETTERS for name in names])
    columns = len(names)
    while columns > 1 and sum(column.max() for column in np.array_split(letters, columns)) > letters_across:
        columns -= 1
    axes.figure.legend(handles, names, loc="outside upper left", ncols=columns)


def percent_axis(axis: matplotlib.axis.Axis) -> None:
    """Label shares from 0 to 1 as percentages."""
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%")


def shortened(name: str, letters: int = 40) -> str:
    return name if len(name) <= letters else name[: letters - 1] + "…"


def _inline(document: str) -> Markup:
    # matplotlib escapes "<" in text, so only real tags match.
    return Markup(re.sub(r"<[^>]+>", _themed_tag, document[document.index("<svg") :]))


def _themed_tag(match: re.Match[str]) -> str:
    tag = re.sub(r'^<g id="[^"]*"', "<g", match[0])  # Every chart repeats these ids.
    tag = re.sub(r' xmlns(:\w+)?="[^"]*"', "", tag)
    return re.sub(
        r"(?<=: )#[0-9a-f]{6}\b",
        lambda colour: f"var(--{_VARIABLES[colour[0]]})" if colour[0] in _VARIABLES else colour[0],
        tag,
    )

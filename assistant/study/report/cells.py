"""Groups of attempts, and figures with their intervals, as the report's tables and charts show them."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from matplotlib.axes import Axes
from matplotlib.markers import CARETLEFTBASE, CARETRIGHTBASE

from assistant.capture.actions import Action, Role
from assistant.study.analysis import measures
from assistant.study.analysis.measures import Interval
from assistant.study.analysis.results import Attempt, Results
from db.keys import is_token
from trainer.report.charts import SERIES, Estimate, chart, draw_estimates
from trainer.report.page import Cell, Chart, Table, decimal, percent

MOST_TASKS_DRAWN = 30
CUT = "†"
"""Follows a bound that was cut at the end of its scale."""

Row: TypeAlias = list[str | int | Cell]


class AttemptGroup(NamedTuple):
    task: str
    condition: str
    attempts: list[Attempt]


def groups(results: Results, keep: Callable[[Attempt], bool] = lambda attempt: True) -> list[AttemptGroup]:
    """Each task's measured attempts, condition by condition; a group of none is left out."""
    found = (AttemptGroup(*cell, list(filter(keep, attempts))) for cell, attempts in results.cells.items())
    return [group for group in found if group.attempts]


def group_table(
    results: Results, header: Sequence[str], rows: Iterable[tuple[AttemptGroup, Row]], caption: str
) -> Table:
    names = ["Task", "Condition"][: 1 + (len(results.conditions) > 1)]
    body = [[*(group.task, group.condition)[: len(names)], *row] for group, row in rows]
    return Table([*names, *header], body, caption, text_columns=len(names))


def group_chart(
    estimates: Iterable[tuple[AttemptGroup, Interval]], description: str, finish: Callable[[Axes], object]
) -> Chart:
    found = {(group.task, group.condition): Estimate(*interval) for group, interval in estimates}
    tasks = list(dict.fromkeys(task for task, _ in found))[:MOST_TASKS_DRAWN]
    missing = Estimate(*Interval())
    conditions = dict.fromkeys(condition for _, condition in found)
    series = {condition: [found.get((task, condition), missing) for task in tasks] for condition in conditions}

    def draw(axes: Axes) -> None:
        draw_estimates(axes, tasks, series)
        finish(axes)
        _mark_cuts(axes, list(series.values()))

    height = 0.75 + 0.25 * (len(series) > 1) + len(tasks) * (0.18 + 0.12 * len(series))
    return chart(
        draw,
        description,
        f"{description}, with 95% intervals. An arrowhead marks one that goes on past the axis.",
        height=height,
    )


def _mark_cuts(axes: Axes, series: Sequence[Sequence[Estimate]]) -> None:
    least, most = axes.get_xlim()
    for index, estimates in enumerate(series):
        offset, colour = 0.6 * (index - (len(series) - 1) / 2) / len(series), SERIES[index % len(SERIES)]
        for edge, head, rows in (
            (least, CARETLEFTBASE, [row for row, each in enumerate(estimates) if each.low < least]),
            (most, CARETRIGHTBASE, [row for row, each in enumerate(estimates) if each.high > most]),
        ):
            heights = [row + offset for row in rows]
            if rows:
                axes.plot([edge] * len(rows), heights, marker=head, ms=9, ls="", color=colour, clip_on=False)


def with_interval(
    interval: Interval,
    show: Callable[[float], str],
    scale: tuple[float, float] = (-math.inf, math.inf),
    strong: bool = False,
) -> Cell:
    if math.isnan(interval.low):
        return Cell(show(interval.value), strong=strong)
    low = show(interval.low) if interval.low >= scale[0] else show(scale[0]) + CUT
    high = show(interval.high) if interval.high <= scale[1] else show(scale[1]) + CUT
    return Cell(show(interval.value), f"({low} to {high})", strong)


def rate_cell(shares: Collection[float]) -> Cell:
    """From one share a person."""
    return with_interval(measures.rate(list(shares)), percent, (0, 1))


def mean_cell(values: Collection[float], lowest: float, highest: float, digits: int = 1) -> Cell:
    return with_interval(measures.mean(list(values)), places(digits), (lowest, highest))


def places(count: int) -> Callable[[float], str]:
    return lambda value: decimal(value, count)


def step_names(labels: Iterable[str]) -> dict[str, str]:
    """Short names for steps that are shown together: without the application, if they all share one."""
    readable = {label: Action.parse(label) for label in labels}
    apps = {action.app for action in readable.values() if action}
    names = {}
    for label, action in readable.items():
        if is_token(label):
            names[label] = f"(unreadable name {label[-4:]})"
        else:
            names[label] = label.partition(": ")[2] if action and len(apps) == 1 else label
            if action and label.endswith((" >", f" {Role.TYPING}", f" {Role.SCROLL}")) and not action.name:
                names[label] += " (unnamed)"
    return names

"""Groups of attempts, and figures with their intervals, as the report's tables and charts show them."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from matplotlib.axes import Axes

from assistant.capture.actions import Action
from assistant.study.analysis.measures import Interval
from assistant.study.analysis.results import Attempt, Results
from db.keys import is_token
from trainer.report.charts import Estimate, chart, draw_estimates
from trainer.report.page import Cell, Chart, Table, decimal

MOST_TASKS_DRAWN = 30

Row: TypeAlias = list[str | int | Cell]


class AttemptGroup(NamedTuple):
    task: str
    condition: str
    attempts: list[Attempt]


def groups(results: Results, keep: Callable[[Attempt], bool] = lambda attempt: True) -> list[AttemptGroup]:
    """Each task's measured attempts, condition by condition; a group of none is left out."""
    conditions = results.conditions
    found = (
        AttemptGroup(task, condition, [each for each in attempts if each.member.condition == condition and keep(each)])
        for task, attempts in results.measured.items()
        for condition in conditions
    )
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

    height = 0.75 + 0.25 * (len(series) > 1) + len(tasks) * (0.16 + 0.14 * len(series))
    return chart(draw, description, f"{description}, with 95% intervals.", height=height)


def with_interval(interval: Interval, show: Callable[[float], str], strong: bool = False) -> Cell:
    return Cell(show(interval.value), span(interval, show), strong)


def span(interval: Interval, show: Callable[[float], str]) -> str:
    return "" if math.isnan(interval.low) else f"({show(interval.low)} to {show(interval.high)})"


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
    return names

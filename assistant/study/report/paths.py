"""A diagram for each task: the way runs down as a band, and those who left it peel off to the right."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import resources
from typing import NamedTuple

from markupsafe import Markup

from assistant.study.analysis.paths import Fork, TaskPath, forks
from assistant.study.analysis.results import Results
from assistant.study.report.cells import MOST_TASKS_DRAWN, step_names
from db.words import counted
from trainer.report.charts import shortened
from trainer.report.page import TEMPLATES, Block, Chart, Heading, Note, Paragraph, percent

_MOST_STEPS = 12
_MOST_BRANCHES = 3
_BAND_LEFT, _BAND_WIDTH, _LINE = 270.0, 84.0, 17.0
"""Pixels."""
_STEP_LETTERS, _BRANCH_LETTERS = 29, 46
_TEMPLATE = TEMPLATES.from_string((resources.files(__package__) / "path_diagram.svg").read_text(encoding="utf-8"))


class _Stop(NamedTuple):
    y: float
    width: float
    lines: list[str]
    name: str
    share: str


class _Branch(NamedTuple):
    x: float
    top: float
    y: float
    width: float
    radius: float
    attempts: int
    name: str
    short_name: str
    is_action: bool
    arrived: int


@dataclass
class _Drawing:
    total: int
    stops: list[_Stop] = field(default_factory=list)
    branches: list[_Branch] = field(default_factory=list)
    bottom: float = 14.0

    def add_stop(self, name: str, count: int) -> None:
        lines = textwrap.wrap(name, _STEP_LETTERS, max_lines=3, placeholder="…") or [name]
        share = f"{count:,} ({percent(count / self.total)})" if self.stops else counted(count, "attempt")
        self.stops.append(_Stop(self.bottom, count * _BAND_WIDTH / self.total, lines, name, share))

    def add_fork(self, fork: Fork, names: Mapping[str, str]) -> None:
        stop = self.stops[-1]
        right, free = _BAND_LEFT + stop.width, stop.y + 12
        for name, is_action, count, arrived in _branches(fork, names):
            width = count * _BAND_WIDTH / self.total
            half_row = max(width / 2, _LINE / 2)
            y, free = free + half_row, free + 2 * half_row + 5
            short = shortened(name, _BRANCH_LETTERS)
            self.branches.append(
                _Branch(right - width / 2, stop.y, y, width, width / 2 + 10, count, name, short, is_action, arrived)
            )
            right -= width
        self.bottom = max(free + 8, stop.y + _LINE * (len(stop.lines) + 1) + 14)


def diagrams(results: Results) -> list[Block]:
    routes = list(results.routes.items())
    if not routes:
        return []
    blocks: list[Block] = [
        Paragraph(
            "The blue band follows the way through each task and narrows as people leave it. Each branch is "
            "the first other thing that they did. Doing a step twice is not leaving."
        )
    ]
    for task, route in routes[:MOST_TASKS_DRAWN]:
        blocks += [Heading(task), _diagram(results, task, route)]
    if len(routes) > MOST_TASKS_DRAWN:
        blocks.append(Note(f"The first {MOST_TASKS_DRAWN} of {len(routes):,} tasks are drawn."))
    return blocks


def _diagram(results: Results, task: str, route: TaskPath) -> Chart:
    attempts = results.measured[task]
    found = forks(route, ((attempt.steps, results.arrived(attempt)) for attempt in attempts))
    names = step_names([*route.steps, *(label for fork in found for label in fork.left if label)])
    drawing = _Drawing(len(attempts))
    drawing.add_stop("Start", len(attempts))
    for step, fork in zip(route.steps[:_MOST_STEPS], found, strict=False):
        drawing.add_fork(fork, names)
        drawing.add_stop(names[step], fork.kept)
    svg = _TEMPLATE.render(
        drawing=drawing,
        left=_BAND_LEFT,
        band=_BAND_WIDTH,
        line=_LINE,
        height=drawing.bottom + _LINE * len(drawing.stops[-1].lines) + 10,
        arrival="still succeeded" if results.protocol else "still reached the usual end",
    )
    caption = str(route.basis)
    if len(route.steps) > _MOST_STEPS:
        caption += f" The first {_MOST_STEPS} of its {len(route.steps)} steps are drawn."
    caption += f" {found[-1].kept:,} of {len(attempts):,} kept to it throughout."
    worst = max(range(len(found)), key=lambda index: found[index].left.total())
    if found[worst].left:
        caption += f" The largest loss came before “{names[route.steps[worst]]}”."
    return Chart(Markup(svg), f"Paths through {task}. {caption}", caption)


def _branches(fork: Fork, names: Mapping[str, str]) -> list[tuple[str, bool, int, int]]:
    """Name, whether that is an action's, attempts, and how many of them arrived anyway."""
    actions = sorted((label for label in fork.left if label), key=lambda label: (-fork.left[label], label))
    shown = len(actions) if len(actions) <= _MOST_BRANCHES + 1 else _MOST_BRANCHES
    branches = [(names[label], True, fork.left[label], fork.arrived_anyway[label]) for label in actions[:shown]]
    if rest := actions[shown:]:
        attempts, arrived = (sum(counts[label] for label in rest) for counts in (fork.left, fork.arrived_anyway))
        branches.append((f"{len(rest)} other actions", False, attempts, arrived))
    if fork.left[None]:
        branches.append(("stopped here", False, fork.left[None], fork.arrived_anyway[None]))
    return branches

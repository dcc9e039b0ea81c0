"""Each task's first clicks and final destinations, and for each condition a diagram of its way.

In a diagram the way runs down as a band, and those who left it peel off to the right.
"""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup

from assistant.study.analysis.paths import Basis, Fork, forks, travelled_way
from assistant.study.analysis.results import Attempt, Results, by_person, success
from assistant.study.report.cells import MOST_TASKS_DRAWN, AttemptGroup, Row, groups, rate_cell, step_names
from db.words import counted
from trainer.report.charts import shortened
from trainer.report.page import TEMPLATES, Block, Cell, Chart, Details, Heading, Note, Paragraph, Table, percent

_MOST_CHOICES = 6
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
    is_equal: bool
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
        for name, is_action, is_equal, count, arrived in _branches(fork, names):
            width = count * _BAND_WIDTH / self.total
            half_row = max(width / 2, _LINE / 2)
            y, free = free + half_row, free + 2 * half_row + 5
            short = shortened(name, _BRANCH_LETTERS)
            self.branches.append(
                _Branch(
                    right - width / 2,
                    stop.y,
                    y,
                    width,
                    width / 2 + 10,
                    count,
                    name,
                    short,
                    is_action,
                    is_equal,
                    arrived,
                )
            )
            right -= width
        self.bottom = max(free + 8, stop.y + _LINE * (len(stop.lines) + 1) + 14)


def by_task(results: Results) -> list[Block]:
    tasks = [task for task, attempts in results.measured.items() if any(each.steps for each in attempts)]
    if not tasks:
        return []
    blocks: list[Block] = [
        Paragraph(
            "In each diagram the blue band follows the way through a task, and narrows as attempts leave it. A branch "
            "is the first other thing that they did. A green one is an equal way, such as a shortcut, and no loss."
        )
    ]
    every = groups(results)
    for task in tasks[:MOST_TASKS_DRAWN]:
        own = [group for group in every if group.task == task]
        parts: list[Block] = [
            _choices(own, "First click", lambda attempt: attempt.first_step),
            _choices(own, "Final destination", lambda attempt: attempt.destination),
        ]
        for group in own:
            if diagram := _diagram(results, group):
                parts += [Heading(group.condition), diagram] if len(results.conditions) > 1 else [diagram]
        blocks.append(Details(task, parts, is_open=task == tasks[0]))
    if len(tasks) > MOST_TASKS_DRAWN:
        blocks.append(Note(f"The first {MOST_TASKS_DRAWN} of {len(tasks):,} tasks are shown."))
    return blocks


def _choices(of_task: Sequence[AttemptGroup], title: str, choice: Callable[[Attempt], str]) -> Table:
    attempts = [attempt for group in of_task for attempt in group.attempts]
    sizes = Counter(attempt.member for attempt in attempts)
    weights: dict[str, float] = defaultdict(float)
    for attempt in attempts:
        weights[choice(attempt)] += 1 / sizes[attempt.member]
    ranked = sorted(weights, key=lambda name: (-weights[name], name))
    shown = ranked if len(ranked) <= _MOST_CHOICES + 1 else ranked[:_MOST_CHOICES]
    names = step_names(shown) | {"": "(no step)"}
    sets = [(names[name], {name}) for name in shown]
    if rest := ranked[len(shown) :]:
        sets.append((f"({len(rest):,} others)", set(rest)))
    apart = of_task if len(of_task) > 1 else []
    is_judged = any(attempt.has_verdict for attempt in attempts)
    rows: list[Row] = []
    for name, chosen in sets:
        made = {attempt: choice(attempt) in chosen for attempt in attempts}
        row: Row = [name, rate_cell(by_person(attempts, made.get).values())]
        for group in apart:
            share = fmean(by_person(group.attempts, made.get).values())
            row.append(Cell(percent(share), shade=share))
        if is_judged:
            row.append(rate_cell(by_person(filter(made.get, attempts), success).values()))
        rows.append(row)
    return Table([title, "Of people", *(group.condition for group in apart), *["Succeeded"] * is_judged], rows)


def _diagram(results: Results, group: AttemptGroup) -> Chart | None:
    route, total = results.routes[group.task, group.condition], len(group.attempts)
    paths = [route.names(attempt.steps) for attempt in group.attempts]
    way = route.ways[0] if route.ways else travelled_way(paths)
    if not way:
        return None
    found = forks(route, way, zip(paths, (bool(results.arrived(each)) for each in group.attempts), strict=True))
    names = step_names([*way, *(label for fork in found for label in fork.left + fork.equal if label)])
    drawing = _Drawing(total)
    drawing.add_stop("Start", total)
    for step, fork in zip(way[:_MOST_STEPS], found, strict=False):
        drawing.add_fork(fork, names)
        drawing.add_stop(names[step], fork.kept)
    svg = _TEMPLATE.render(
        drawing=drawing,
        left=_BAND_LEFT,
        band=_BAND_WIDTH,
        line=_LINE,
        height=drawing.bottom + _LINE * len(drawing.stops[-1].lines) + 10,
        arrival="still reached the usual end" if route.basis is Basis.EVERYONE else "still succeeded",
    )
    caption = str(route.basis) if route.ways else "No whole path is common, so this follows the commonest next step."
    if len(way) > _MOST_STEPS:
        caption += f" The first {_MOST_STEPS} of its {len(way)} steps are drawn."
    caption += f" {found[-1].kept:,} of {total:,} kept to it throughout"
    equal = sum(fork.equal.total() for fork in found)
    caption += f", and {equal:,} took an equal way." if equal else "."
    worst = max(range(len(found)), key=lambda index: found[index].left.total())
    if found[worst].left:
        caption += f" The largest loss came before “{names[way[worst]]}”."
    return Chart(Markup(svg), f"Paths through {group.task}. {caption}", caption)


def _branches(fork: Fork, names: Mapping[str, str]) -> list[tuple[str, bool, bool, int, int]]:
    """Name, whether that is an action's, whether it is an equal way, attempts, and how many arrived after a loss."""
    branches = []
    for counts, is_equal in ((fork.equal, True), (fork.left, False)):
        arrivals: Counter[str] = Counter() if is_equal else fork.arrived_anyway
        actions = sorted(filter(None, counts), key=lambda label: (-counts[label], label))
        shown = len(actions) if len(actions) <= _MOST_BRANCHES + 1 else _MOST_BRANCHES
        branches += [(names[label], True, is_equal, counts[label], arrivals[label]) for label in actions[:shown]]
        if rest := actions[shown:]:
            attempts, arrived = (sum(each[label] for label in rest) for each in (counts, arrivals))
            branches.append((f"{len(rest)} other actions", False, is_equal, attempts, arrived))
        if counts[""]:
            branches.append(
                ("finished here" if is_equal else "stopped here", False, is_equal, counts[""], arrivals[""])
            )
    return branches

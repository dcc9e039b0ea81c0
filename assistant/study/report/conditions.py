"""Conditions compared, over the whole study and task by task. A person counts once in any test."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from assistant.study.analysis.contrasts import Compare, Contrast, Design, Sample, contrast_of
from assistant.study.analysis.measures import compare_means, compare_rates, holm, mean
from assistant.study.analysis.results import Attempt, Results, by_person, log_seconds, success
from assistant.study.analysis.scales import Scale, scales
from assistant.study.report.cells import Row, mean_cell, places, rate_cell, with_interval
from assistant.study.report.ratings import personal_scores, rating
from db.words import counted
from trainer.report.page import Block, Cell, Details, Heading, Paragraph, Table, decimal, p_value

_LEVEL = 0.05
_UNFOLDED_ROWS = 12


class _Measure(NamedTuple):
    name: str
    of: Callable[[Attempt], float | None]
    summary: Callable[[Sequence[float]], Cell]
    compare: Compare = compare_means
    show: Callable[[float], str] = places(2)
    scale: tuple[float, float] = (-math.inf, math.inf)
    """Of a difference."""


class _Tested(NamedTuple):
    name: str
    measure: _Measure
    samples: Mapping[str, Sample]


def _ratio(difference_of_logs: float) -> str:
    return f"×{decimal(math.exp(min(difference_of_logs, 700)), 2)}"


_SUCCESS = _Measure("Success", success, rate_cell, compare_rates, lambda share: decimal(100 * share, 0), (-1, 1))
_TIME = _Measure("Time on task", log_seconds, lambda logs: with_interval(mean(logs).exp(), places(1)), show=_ratio)
_STEPS = _Measure("Steps", lambda attempt: len(attempt.steps), lambda counts: mean_cell(counts, 0, math.inf))
_READING = (
    "Success differs in percentage points; where most pairs tie, its interval is wider than a t test's. Time is a "
    "ratio of geometric means, and under 1 is faster; only successes are timed, so where success differs too, read the "
    "Kaplan-Meier curves. The effect size is Cohen's h for success and otherwise Hedges' g, of the differences where "
    "people are paired."
)


def compared(results: Results) -> list[Block]:
    design = Design(results)
    if len(design.conditions) < 2:
        return []
    lostness = _Measure("Lostness", results.lostness, lambda values: mean_cell(values, 0, math.sqrt(2), 2))
    across_tasks = [_SUCCESS, _levelled(_TIME, results), _STEPS, lostness]
    overall = _overall(results, design, across_tasks)
    tests = _tests(design, "Measure", overall, is_overall=True)
    if not tests.rows:
        return [Paragraph("No comparison can be made until two conditions have results.")]
    introduction = (
        "People who met both conditions are compared with themselves; others as independent groups. Holm's method "
        "adjusts p for the other tests in its table, and those still under 0.05 are bold."
    )
    blocks: list[Block] = [Paragraph(introduction), Heading("Over the whole study"), _means(design, overall)]
    if omnibus := [(each.name, found) for each in overall if (found := design.any_difference(each.samples))]:
        adjusted = holm([p for _, (p, _) in omnibus])
        rows = [[name, test, *_p_cells(p, own)] for (name, (p, test)), own in zip(omnibus, adjusted, strict=True)]
        blocks.append(Table(["Measure", "Test", "p", "Adjusted p"], rows, "Whether the conditions differ at all.", 2))
    blocks.append(tests if len(tests.rows) <= _UNFOLDED_ROWS else Details(_title("Two at a time", tests), [tests]))
    if (order := _order_effects(results, across_tasks)).rows:
        blocks.append(Details(_title("Order effects", order), [order]))
    blocks.append(Heading("Task by task"))
    ratings = scales(results.protocol.task_items) if results.protocol else []
    for measure in (_SUCCESS, _TIME, lostness, *(_rated(each) for each in ratings if each.meaning)):
        tested = [
            _Tested(
                task,
                measure,
                {name: by_person(results.cells.get((task, name), ()), measure.of) for name in design.conditions},
            )
            for task in results.measured
        ]
        if (table := _tests(design, "Task", tested)).rows:
            blocks.append(Details(_title(measure.name, table), [table]))
    return blocks


def _levelled(measure: _Measure, results: Results) -> _Measure:
    """Without each task's own level, so that succeeding in a long task does not make someone look slow."""
    values = {task: by_person(attempts, measure.of).values() for task, attempts in results.measured.items()}
    levels = {task: fmean(own) for task, own in values.items() if own}
    middle = fmean(levels.values()) if levels else 0.0
    return measure._replace(of=lambda it: None if (own := measure.of(it)) is None else own - levels[it.task] + middle)


def _order_effects(results: Results, measures: Sequence[_Measure]) -> Table:
    """Practice and tiredness: each later period against the first, whatever their conditions."""
    periods: dict[int, list[Attempt]] = defaultdict(list)
    for attempt in results.counted:
        periods[attempt.trial.period if attempt.trial else 1].append(attempt)
    found = []
    for measure in measures:
        samples = {period: by_person(attempts, measure.of) for period, attempts in sorted(periods.items())}
        first = samples.pop(1, {})
        for period, sample in samples.items():
            contrast = contrast_of(f"Period {period} against 1", sample, first, measure.compare, paired=True)
            found += [(measure.name, measure, contrast)] * all(contrast.sizes)
    return _table("Measure", found)


def _rated(scale: Scale) -> _Measure:
    width = scale.highest - scale.lowest
    summary = partial(mean_cell, lowest=scale.lowest, highest=scale.highest)
    return _Measure(scale.name, rating(scale), summary, scale=(-width, width))


def _overall(results: Results, design: Design, measures: Sequence[_Measure]) -> list[_Tested]:
    attempts = {name: [each for each in results.counted if each.condition == name] for name in design.conditions}
    tested = [_Tested(it.name, it, {name: by_person(own, it.of) for name, own in attempts.items()}) for it in measures]
    for by_condition in zip(*(personal_scores(results, [name]) for name in design.conditions), strict=True):
        # The parts of the TLX are described under Ratings; testing them too would only weaken the other tests.
        if (scale := by_condition[0][0]).meaning:
            samples = {name: scores for name, (_, scores) in zip(design.conditions, by_condition, strict=True)}
            tested.append(_Tested(scale.name, _rated(scale), samples))
    return [each for each in tested if any(each.samples.values())]


def _means(design: Design, overall: Sequence[_Tested]) -> Table:
    caption = "Means of one figure a person, with 95% intervals."
    caption += " Time is the geometric mean of successes in seconds, allowing for which tasks they were." * any(
        each.name == _TIME.name for each in overall
    )
    cells = [
        [each.measure.summary(list(each.samples[name].values())) for name in design.conditions] for each in overall
    ]
    names = [each.name for each in overall]
    if len(design.conditions) <= len(overall):
        rows: list[Row] = [[name, *row] for name, row in zip(names, cells, strict=True)]
        return Table(["Measure", *design.conditions], rows, caption)
    rows = [[name, *column] for name, column in zip(design.conditions, zip(*cells, strict=True), strict=True)]
    return Table(["Condition", *names], rows, caption)


def _tests(design: Design, rows_are: str, tested: Sequence[_Tested], is_overall: bool = False) -> Table:
    found = ((each, design.contrasts(each.samples, each.measure.compare, is_overall)) for each in tested)
    return _table(rows_are, [(each.name, each.measure, contrast) for each, own in found for contrast in own])


def _table(rows_are: str, found: Sequence[tuple[str, _Measure, Contrast]]) -> Table:
    rows: list[Row] = []
    for (name, measure, contrast), adjusted in zip(found, holm([it.result.p for *_, it in found]), strict=True):
        result, sizes = contrast.result, contrast.sizes
        rows.append(
            [
                name,
                contrast.name,
                result.test,
                counted(sizes[0], "pair") if len(sizes) == 1 else f"{sizes[0]:,} and {sizes[1]:,}",
                with_interval(result.difference, measure.show, measure.scale, adjusted < _LEVEL),
                decimal(result.effect_size, 2),
                *_p_cells(result.p, adjusted),
            ]
        )
    header = [rows_are, "Comparison", "Test", "People", "Difference", "Effect size", "p", "Adjusted p"]
    return Table(header, rows, _READING, text_columns=3)


def _p_cells(p: float, adjusted: float) -> Row:
    return [p_value(p), Cell(p_value(adjusted), strong=adjusted < _LEVEL)]


def _title(name: str, tests: Table) -> str:
    held = sum(isinstance(row[-1], Cell) and row[-1].strong for row in tests.rows)
    return f"{name}: {held or 'none'} of {counted(len(tests.rows), 'comparison')} under 0.05"

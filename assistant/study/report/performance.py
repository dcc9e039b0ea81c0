"""Effectiveness and efficiency, task by task. Each person counts once in every figure."""

import math
from collections import Counter
from collections.abc import Sequence

from matplotlib.axes import Axes

from assistant.study.analysis import measures
from assistant.study.analysis.outcomes import TrialOutcome
from assistant.study.analysis.paths import Basis
from assistant.study.analysis.results import Attempt, Member, Results, by_person, log_seconds
from assistant.study.analysis.results import success as succeeded
from assistant.study.report.cells import (
    AttemptGroup,
    Row,
    group_chart,
    group_table,
    groups,
    mean_cell,
    places,
    rate_cell,
    with_interval,
)
from trainer.report.charts import HALF_WIDTH, add_legend, chart, percent_axis
from trainer.report.page import MISSING, Block, Cell, Columns, Details, Note, Paragraph, Table, decimal

_OTHER_OUTCOMES = {
    TrialOutcome.ASSISTED: "Assisted",
    TrialOutcome.FAILURE: "Failed",
    TrialOutcome.ABANDONED: "Gave up",
    TrialOutcome.TIMED_OUT: "Timed out",
}
_MOST_CURVES = 12
_UNFOLDED_ROWS = 24


def success(results: Results) -> list[Block]:
    judged = groups(results, lambda attempt: attempt.has_verdict)
    if not judged:
        return []
    others = _OTHER_OUTCOMES if results.protocol else {}
    rates = [measures.rate(list(by_person(group.attempts, succeeded).values())) for group in judged]
    header = ["People", "Trials" if results.protocol else "Attempts", "Succeeded", "Success", *others.values()]
    caption = "The mean of each person's share of successes, with its adjusted-Wald 95% interval."
    if results.protocol:
        caption += " Assisted: succeeded with the moderator's help, which is not counted. Failed: said Done too soon."
    table = group_table(
        results, header, [(each, _success_row(each.attempts, list(others))) for each in judged], caption
    )
    blocks: list[Block] = [group_chart(zip(judged, rates, strict=True), "Success by task", _as_shares)]
    if len(results.conditions) > 1:
        tasks = {task: [each for each in own if each.has_verdict] for task, own in results.measured.items()}
        rows = [[task, *_success_row(own, list(others))] for task, own in tasks.items() if own]
        blocks.append(Table(["Task", *header], rows, "All conditions together."))
    blocks.append(_folded(table))
    unverified = {
        each.task: None
        for group in judged
        for each in group.attempts
        if each.definition and not each.definition.has_success_rule
    }
    if unverified:
        blocks.append(Note(f"Self-reported, because no rule could verify it: {'; '.join(unverified)}."))
    return blocks


def time_on_task(results: Results) -> list[Block]:
    timed = groups(results, lambda attempt: attempt.seconds is not None)
    if not timed:
        return []
    times = [[math.exp(value) for value in by_person(group.attempts, log_seconds).values()] for group in timed]
    typical = [measures.typical_time(own) for own in times]
    rows: list[Row] = []
    for own, interval in zip(times, typical, strict=True):
        kind = "geometric mean" if len(own) < measures.FEWEST_FOR_MEDIAN else "median"
        rows.append([len(own), with_interval(interval, places(1)), kind if own else ""])
    header = ["People", "Seconds", "As"]
    clock = "From Start" if results.protocol else "From the first action to the last"
    caption = f"{clock}, with 95% intervals; of successes only, where success is known."
    judged = [group for group in timed if group.attempts[0].has_verdict]
    if judged:
        header.append("Half succeeded by (s)")
        caption += (
            " The last column is the Kaplan-Meier median of everyone's first attempt; whoever failed counts as trying "
            "to the end."
        )
        for group, row in zip(timed, rows, strict=True):
            row.append(decimal(measures.half_completed_at(_curve(group)), 1))
    longest = max((time for own in times for time in own), default=1.0)
    blocks: list[Block] = [
        group_chart(zip(timed, typical, strict=True), "Time on task", lambda axes: _as_seconds(axes, longest)),
        _folded(group_table(results, header, zip(timed, rows, strict=True), caption)),
    ]
    if judged:
        tasks = list(dict.fromkeys(group.task for group in judged))[:_MOST_CURVES]
        charts = [_curve_chart([group for group in judged if group.task == task]) for task in tasks]
        blocks.append(Details("Success over time (Kaplan-Meier)", [Columns(charts)]))
    return blocks


def steps(results: Results) -> list[Block]:
    every = groups(results)
    if not every:
        return []
    shows_usual_end = not all(each.has_verdict or each.trial for each in results.counted)
    rows: list[Row] = []
    for group in every:
        route = results.routes[group.task, group.condition]
        lostness = by_person(group.attempts, results.lostness).values()
        counts = list(by_person(group.attempts, lambda attempt: len(attempt.steps)).values())
        unjudged = [each for each in group.attempts if not each.has_verdict]
        is_inferred = results.protocol and route.basis is not Basis.GIVEN
        rows.append(
            [
                len(counts),
                *([rate_cell(by_person(unjudged, results.arrived).values())] if shows_usual_end else []),
                with_interval(measures.median(counts), lambda count: f"{round(count, 1):g}"),
                Cell(str(len(route.ways[0])), "usual" if is_inferred else "") if route.ways else MISSING,
                mean_cell(lostness, 0, math.sqrt(2), 2),
                Cell(str(sum(value > measures.LOST_ABOVE for value in lostness)), f"of {len(lostness)}")
                if lostness
                else MISSING,
            ]
        )
    header = ["People", *["Usual end"] * shows_usual_end, "Median steps", "Steps of the way", "Mean lostness", "Lost"]
    caption = (
        f"With 95% intervals. Lostness is of {'attempts with the usual end' if shows_usual_end else 'successes'} only, "
        "and leaves out any with fewer distinct steps than the way, for which its formula misleads. A task with no "
        "common path has no lostness."
    )
    return [
        Paragraph(
            "Lostness is 0 for someone who takes the way, or an equal one, and no other step; under 0.4 is not lost, "
            "and over 0.5 is lost."
        ),
        _folded(group_table(results, header, zip(every, rows, strict=True), caption)),
    ]


def _folded(table: Table) -> Block:
    is_long = len(table.rows) > _UNFOLDED_ROWS and table.text_columns > 1
    return Details("Each task in each condition", [table]) if is_long else table


def _success_row(attempts: Sequence[Attempt], others: Sequence[TrialOutcome]) -> Row:
    counts, shares = Counter(each.outcome for each in attempts), by_person(attempts, succeeded).values()
    return [
        len(shares),
        len(attempts),
        counts[TrialOutcome.SUCCESS],
        rate_cell(shares),
        *map(counts.__getitem__, others),
    ]


def _curve(group: AttemptGroup) -> list[tuple[float, float]]:
    first: dict[Member, Attempt] = {each.member: each for each in reversed(group.attempts)}
    # Censoring those who gave up when they did would assume that they were as likely to succeed as anyone.
    end = max(each.seconds or 0.0 for each in first.values())
    seconds = [each.seconds or 0.0 if each.succeeded else end for each in first.values()]
    return measures.completion_curve(seconds, [each.succeeded for each in first.values()])


def _curve_chart(of_task: Sequence[AttemptGroup]) -> Block:
    def draw(axes: Axes) -> None:
        handles = []
        for index, group in enumerate(of_task):
            points = [(0.0, 0.0), *_curve(group)]
            points.append((max(each.seconds or 0.0 for each in group.attempts), points[-1][1]))
            handles += axes.step(*zip(*points, strict=True), where="post", linestyle=("-", "--", ":", "-.")[index % 4])
        axes.set(ylim=(0, 1.02), xlim=(0, None), xlabel="Seconds")
        percent_axis(axes.yaxis)
        if len(of_task) > 1:
            add_legend(axes, handles, [group.condition for group in of_task])

    task = of_task[0].task
    return chart(draw, f"The share who had succeeded in {task} by each time", task, HALF_WIDTH, 2.4)


def _as_shares(axes: Axes) -> None:
    axes.set_xlim(0, 1)
    percent_axis(axes.xaxis)


def _as_seconds(axes: Axes, longest: float) -> None:
    # The interval of two or three times may be enormous, and would squeeze all the others.
    axes.set(xlim=(0, min(axes.get_xlim()[1], 1.5 * longest)), xlabel="Seconds")

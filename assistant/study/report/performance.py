"""Effectiveness, efficiency and satisfaction, task by task."""

import math
from collections import Counter
from collections.abc import Sequence

from matplotlib.axes import Axes

from assistant.study.analysis import measures
from assistant.study.analysis.measures import Interval, adjusted_wald
from assistant.study.analysis.outcomes import TrialOutcome
from assistant.study.analysis.paths import Basis
from assistant.study.analysis.results import Attempt, Results
from assistant.study.design.questionnaires import SEQ, Item
from assistant.study.report.cells import AttemptGroup, Row, group_chart, group_table, groups, places, with_interval
from trainer.report.charts import HALF_WIDTH, add_legend, chart, percent_axis
from trainer.report.page import Block, Cell, Columns, Details, Heading, Note, Paragraph, Table, decimal, percent

_OTHER_OUTCOMES = (TrialOutcome.ASSISTED, TrialOutcome.FAILURE, TrialOutcome.ABANDONED, TrialOutcome.TIMED_OUT)
_MOST_CURVES = 12


def counted_times(attempts: Sequence[Attempt]) -> list[float]:
    """Of successes; or of every attempt, where nothing says which succeeded."""
    return [each.seconds for each in attempts if each.seconds and (each.succeeded or not each.has_verdict)]


def lostness_values(results: Results, attempts: Sequence[Attempt]) -> list[float]:
    return [value for each in attempts if not math.isnan(value := results.lostness(each))]


def given(item: Item, attempts: Sequence[Attempt]) -> list[float]:
    return [rating for each in attempts if (rating := each.ratings.get(item.name)) is not None]


def success(results: Results) -> list[Block]:
    judged = groups(results, lambda attempt: attempt.has_verdict)
    if not judged:
        return []
    rates = [adjusted_wald(sum(each.succeeded for each in group.attempts), len(group.attempts)) for group in judged]
    rows = [_success_row(group, rate) for group, rate in zip(judged, rates, strict=True)]
    table = group_table(
        results,
        ["Trials", "Succeeded", "Success", "Assisted", "Failed", "Gave up", "Timed out"],
        zip(judged, rows, strict=True),
        "Success is without help, with its adjusted-Wald 95% interval. Assisted: succeeded with the moderator's help. "
        "Failed: said Done without the success action.",
    )
    blocks: list[Block] = [group_chart(zip(judged, rates, strict=True), "Success by task", _as_shares), table]
    unverified = {
        each.task: None
        for group in judged
        for each in group.attempts
        if each.definition and not each.definition.success
    }
    if unverified:
        blocks.append(Note(f"Self-reported, because no success action could verify it: {'; '.join(unverified)}."))
    return blocks


def time_on_task(results: Results) -> list[Block]:
    timed = groups(results, lambda attempt: attempt.seconds is not None)
    if not timed:
        return []
    typical = [measures.typical_time(counted_times(group.attempts)) for group in timed]
    rows: list[Row] = []
    for group, interval in zip(timed, typical, strict=True):
        count = len(counted_times(group.attempts))
        kind = "geometric mean" if count < measures.FEWEST_FOR_MEDIAN else "median"
        rows.append([count, with_interval(interval, places(1)), kind if count else ""])
    header = ["Times", "Seconds", "As"]
    caption = "From the first action to the last, with 95% intervals."
    curves = {(group.task, group.condition): _curve(group) for group in timed if group.attempts[0].has_verdict}
    if results.protocol:
        caption = "From Start, with 95% intervals; of successes only, where a task can fail."
    if curves:
        header.append("Half succeeded by (s)")
        caption += (
            " The last column is the Kaplan-Meier median of all trials; whoever failed counts as trying to the end."
        )
        for group, row in zip(timed, rows, strict=True):
            row.append(decimal(measures.half_completed_at(curves.get((group.task, group.condition), [])), 1))
    longest = max((time for group in timed for time in counted_times(group.attempts)), default=1.0)
    blocks: list[Block] = [
        group_chart(zip(timed, typical, strict=True), "Time on task", lambda axes: _as_seconds(axes, longest)),
        group_table(results, header, zip(timed, rows, strict=True), caption),
    ]
    if curves:
        tasks = list(dict.fromkeys(task for task, _ in curves))[:_MOST_CURVES]
        charts = [_curve_chart([group for group in timed if group.task == task]) for task in tasks]
        blocks.append(Details("Success over time (Kaplan-Meier)", [Columns(charts)]))
    return blocks


def steps(results: Results) -> list[Block]:
    every = groups(results)
    if not every:
        return []
    rows: list[Row] = []
    for group in every:
        values, route = lostness_values(results, group.attempts), results.whole_routes.get(group.task)
        arrived = adjusted_wald(sum(map(results.arrived, group.attempts)), sum(map(results.can_arrive, group.attempts)))
        rows.append(
            [
                len(group.attempts),
                *([] if results.protocol else [with_interval(arrived, percent)]),
                with_interval(measures.median([len(each.steps) for each in group.attempts]), lambda n: f"{n:g}"),
                Cell(str(len(route.steps)), "" if route.basis is Basis.GIVEN or not results.protocol else "commonest")
                if route
                else decimal(None),
                with_interval(measures.mean(values).clipped(0, math.sqrt(2)), places(2)),
                Cell(str(sum(value > measures.LOST_ABOVE for value in values)), f"of {len(values)}")
                if values
                else decimal(None),
            ]
        )
    counted, way = (
        ("successes", "the way") if results.protocol else ("attempts with the usual end", "the commonest way")
    )
    header = ["Attempts", *([] if results.protocol else ["Usual end"]), "Median steps", "Steps of the way"]
    return [
        Paragraph(
            f"Lostness is 0 for someone who takes {way} and no other step; under 0.4 is not lost, and over 0.5 is lost."
        ),
        group_table(
            results,
            [*header, "Mean lostness", "Lost"],
            zip(every, rows, strict=True),
            f"With 95% intervals. Lostness is of {counted} only, and leaves out any with fewer distinct steps than "
            f"{way}, for which its formula misleads. A task with no common path has no lostness.",
        ),
    ]


def ratings(results: Results) -> list[Block]:
    protocol = results.protocol
    if protocol is None:
        return []
    blocks: list[Block] = []
    for item in protocol.task_items:
        if rated := [(group, values) for group in groups(results) if (values := given(item, group.attempts))]:
            rows = [(group, _rating_row(values, 1, item.points)) for group, values in rated]
            norm = " The norm is about 5.5." if item is SEQ else ""
            blocks += [
                Heading("Single Ease Question" if item is SEQ else item.name),
                group_table(results, ["Answers", "Mean"], rows, f"{_scale(item)} With 95% t intervals.{norm}"),
            ]
    closing: list[Row] = []
    for name, lowest, highest, scores in closing_scores(results):
        for condition, values in scores.items():
            closing.append([name, *([condition] if len(scores) > 1 else []), *_rating_row(values, lowest, highest)])
    if closing:
        names = ["Rating", "Condition"][: len(closing[0]) - 2]
        own = [f"{each.name}: {_scale(each.item)}" for each in protocol.questions if not each.after_each_task]
        sus = "The SUS runs from 0 to 100 but is not a percentage; its norm is 68. It needs all ten answers."
        caption = " ".join(["With 95% t intervals.", *([sus] if "SUS" in protocol.questionnaires else []), *own])
        blocks += [Heading("At the end"), Table([*names, "Answers", "Mean"], closing, caption, len(names))]
    return blocks


def closing_scores(results: Results) -> list[tuple[str, int, int, dict[str, list[float]]]]:
    """For the SUS and each closing question that anyone answered: name, range, and the scores by condition."""
    questions = results.protocol.questions if results.protocol else ()
    scales = [("SUS", 0, 100), *((each.name, 1, each.points) for each in questions if not each.after_each_task)]
    found = []
    for name, lowest, highest in scales:
        scores: dict[str, list[float]] = {condition: [] for condition in results.conditions}
        for member in results.included:
            if (score := member.sus if name == "SUS" else member.ratings.get(name)) is not None:
                scores[member.condition].append(score)
        if any(scores.values()):
            found.append((name, lowest, highest, scores))
    return found


def _success_row(group: AttemptGroup, rate: Interval) -> Row:
    counts = Counter(each.outcome for each in group.attempts)
    others = [counts[outcome] for outcome in _OTHER_OUTCOMES]
    return [len(group.attempts), counts[TrialOutcome.SUCCESS], with_interval(rate, percent), *others]


def _rating_row(values: Sequence[float], lowest: int, highest: int) -> Row:
    return [len(values), with_interval(measures.mean(values).clipped(lowest, highest), places(1))]


def _scale(item: Item) -> str:
    return f"“{item.text}” From 1 ({item.low}) to {item.points} ({item.high})."


def _curve(group: AttemptGroup) -> list[tuple[float, float]]:
    # Censoring those who gave up when they did would assume that they were as likely to succeed as anyone.
    end = max(each.seconds or 0.0 for each in group.attempts)
    seconds = [each.seconds or 0.0 if each.succeeded else end for each in group.attempts]
    return measures.completion_curve(seconds, [each.succeeded for each in group.attempts])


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

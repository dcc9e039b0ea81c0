"""Each condition against the protocol's first. A person is in one condition and counts once in any test."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from assistant.study.analysis.measures import Comparison, compare_means, compare_rates, compare_times, holm
from assistant.study.analysis.results import Attempt, Results
from assistant.study.design.questionnaires import SEQ
from assistant.study.report.cells import groups, places, with_interval
from assistant.study.report.performance import closing_scores, counted_times, given, lostness_values
from trainer.report.page import Block, Cell, Heading, Paragraph, Table, decimal, p_value

_LEVEL = 0.05
_TWO_PLACES = places(2)

Samples = Mapping[str, Mapping[str, Sequence[Any]]]
"""By the name of a row, then by condition."""


def compared(results: Results) -> list[Block]:
    if results.protocol is None or len(results.conditions) < 2:
        return []

    def by_task(values: Callable[[Sequence[Attempt]], Sequence[Any]]) -> Samples:
        samples: dict[str, dict[str, Sequence[Any]]] = defaultdict(dict)
        for group in groups(results):
            samples[group.task][group.condition] = values(group.attempts)
        return samples

    table = partial(_table, results.conditions)
    blocks = [
        *table(
            "Over the whole study",
            _overall(results),
            "Difference",
            "Welch's t test on one figure a person.",
            rows_are="Measure",
        ),
        *table(
            "Success",
            by_task(lambda attempts: [each.succeeded for each in attempts if each.has_verdict]),
            "Difference (points)",
            "N−1 chi-square test, or Fisher's where a count under 1 is expected; Agresti-Caffo interval.",
            compare=compare_rates,
            show=lambda share: decimal(100 * share, 0),
            effect="Cohen's h",
        ),
        *table(
            "Time on task",
            by_task(counted_times),
            "Ratio",
            "Welch's t test on the logarithms; a ratio under 1 is faster. Only successes are timed, so where success "
            "differs too, read the Kaplan-Meier curves.",
            compare=compare_times,
        ),
        *table("Lostness", by_task(partial(lostness_values, results)), "Difference", "Welch's t test."),
    ]
    for item in results.protocol.task_items:
        samples = by_task(partial(given, item))
        blocks += table("SEQ" if item is SEQ else item.name, samples, "Difference", "Welch's t test.")
    if not blocks:
        return [Paragraph("No comparison can be made until two conditions have results.")]
    introduction = (
        f"Each condition is compared with “{results.conditions[0]}”, with 95% intervals. Holm's method adjusts p for "
        "the other tests in its table; those still under 0.05 are bold."
    )
    return [Paragraph(introduction), *blocks]


def personal_success(results: Results) -> dict[str, float]:
    """Each person's share of successes, by code."""
    verdicts: dict[str, list[bool]] = defaultdict(list)
    for group in groups(results, lambda attempt: attempt.has_verdict):
        for attempt in group.attempts:
            verdicts[attempt.member.person.code].append(attempt.succeeded)
    return {code: fmean(own) for code, own in verdicts.items()}


def _overall(results: Results) -> Samples:
    shares = personal_success(results)
    success: dict[str, list[float]] = defaultdict(list)
    for member in results.included:
        if member.person.code in shares:
            success[member.condition].append(100 * shares[member.person.code])
    return {"Tasks succeeded (%)": success} | {name: scores for name, _, _, scores in closing_scores(results)}


def _table(
    conditions: Sequence[str],
    title: str,
    samples: Samples,
    difference: str,
    caption: str,
    compare: Callable[[Sequence[Any], Sequence[Any]], Comparison] = compare_means,
    show: Callable[[float], str] = _TWO_PLACES,
    effect: str = "Hedges' g",
    rows_are: str = "Task",
) -> list[Block]:
    reference, *others = conditions
    pairs = [
        (name, other, sample.get(other, ()), sample.get(reference, ()))
        for name, sample in samples.items()
        for other in others
        if sample.get(other) and sample.get(reference)
    ]
    if not pairs:
        return []
    found = [compare(first, second) for _, _, first, second in pairs]
    rows: list[list[str | Cell]] = []
    for (name, other, first, second), result, adjusted in zip(pairs, found, holm([it.p for it in found]), strict=True):
        holds = not math.isnan(adjusted) and adjusted < _LEVEL
        rows.append(
            [
                name,
                other,
                f"{len(first)} and {len(second)}",
                with_interval(result.difference, show, holds),
                decimal(result.effect_size, 2),
                p_value(result.p),
                Cell(p_value(adjusted), strong=holds),
            ]
        )
    header = [rows_are, "Condition", "People", difference]
    return [Heading(title), Table([*header, effect, "p", "Adjusted p"], rows, caption, text_columns=2)]

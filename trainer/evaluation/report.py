"""An evaluation as a report, with its charts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from trainer.evaluation.answers import THRESHOLDS, PrefixAnswers, Share
from trainer.evaluation.methods import BASELINES, METHODS
from trainer.report.charts import HALF_WIDTH, MUTED, Estimate, Line, chart, draw_estimates, draw_lines, percent_axis
from trainer.report.models import confusion_table, goal_details
from trainer.report.page import (
    Block,
    Bullets,
    Cell,
    Chart,
    Columns,
    Details,
    Fact,
    Facts,
    Heading,
    Note,
    Paragraph,
    Report,
    Section,
    Table,
    decimal,
    p_value,
    percent,
)
from trainer.runtime.trees.describe import counted, user_types

if TYPE_CHECKING:
    from trainer.evaluation.results import Evaluation, MethodComparison

FEWEST_ANSWERS = 10
"""A point that rests on fewer answers is noise, and is not drawn."""
_HEIGHT = 3.7
SIGNIFICANCE = 0.05
_FEWEST_SPLITS = 6  # With fewer, the two-sided signed-rank test cannot reach 0.05.
_MOST_LINES = 6
_OPEN_USER_TYPES = 30


def build_report(evaluation: Evaluation) -> Report:
    sections = {
        "Summary": _summary(evaluation),
        "Differences": _differences(evaluation),
        "By step": _by_step(evaluation),
        "By goal": _by_goal(evaluation),
        "Confidence": _confidence(evaluation),
        "User types": _user_types(evaluation),
        "Method": _method(evaluation),
    }
    data = [
        counted(evaluation.episodes, "episode"),
        counted(evaluation.people, "person", "people"),
        counted(len(evaluation.goals), "goal"),
        counted(evaluation.splits, "split"),
    ]
    filled = [Section(title, blocks) for title, found in sections.items() if (blocks := list(found))]
    return Report("Goal recognition", " · ".join(data), filled)


def _summary(evaluation: Evaluation) -> Iterator[Block]:
    name, score = next(iter(evaluation.scores.items()))
    threshold = percent(evaluation.threshold)
    yield Paragraph(f"How {_title(name)} does on episodes that it was not trained on, asked after each action:")
    yield Facts(
        [
            Fact("Goal", percent(score.accuracy, 1), "of answers name the right goal"),
            Fact("Next action", percent(score.next_action, 1), "of next actions are foreseen"),
            Fact("Coverage", percent(score.coverage, 1), f"of answers are more than {threshold} sure"),
            Fact("Precision", percent(score.precision, 1), "of those sure answers are right"),
        ]
    )
    yield from map(Note, evaluation.cautions())
    scores = evaluation.scores.values()
    accuracies = _shares([score.accuracy for score in scores])
    next_actions = _shares([score.next_action for score in scores])
    yield Table(
        ["Method", "Goal", "95% interval", "Next action", "Coverage", "Precision", "Calibration error"],
        [
            [
                _title(name),
                accuracy,
                percent(None) if math.isnan(own.low) else f"{decimal(100 * own.low, 1)} to {percent(own.high, 1)}",
                next_action,
                percent(own.coverage, 1),
                percent(own.precision, 1),
                decimal(own.calibration_error),
            ]
            for (name, own), accuracy, next_action in zip(
                evaluation.scores.items(), accuracies, next_actions, strict=True
            )
        ],
        f"The best are bold. Coverage and precision are at the {threshold} threshold. A dash: no such figure.",
    )


def _differences(evaluation: Evaluation) -> Iterator[Block]:
    if not evaluation.comparisons:
        return
    yield accuracy_chart(evaluation)
    if evaluation.splits < _FEWEST_SPLITS:
        yield Note(f"With fewer than {_FEWEST_SPLITS} splits the test cannot find any difference.")
    yield Table(
        ["Method", "Against", "Outcome", "Points", "Splits won", "Lost", "p"],
        [
            [
                _title(pair.method),
                _title(pair.other),
                _verdict(pair, evaluation),
                _points(pair),
                pair.wins,
                pair.losses,
                p_value(pair.p),
            ]
            for pair in evaluation.comparisons
        ],
        "Two-sided Wilcoxon signed-rank test on the splits' accuracies, at 0.05 and uncorrected, as in the paper."
        " Splits share data, so a small p says that a difference is steady on this data, not that it holds elsewhere.",
        text_columns=3,
    )


def _by_step(evaluation: Evaluation) -> Iterator[Block]:
    names = _drawn_methods(evaluation)
    charts = [step_chart(evaluation, names, PrefixAnswers.accuracy, "Goal named correctly")]
    if models := [name for name in names if not math.isnan(evaluation.scores[name].next_action)]:
        charts.append(step_chart(evaluation, models, PrefixAnswers.next_action_accuracy, "Next action foreseen"))
    yield Paragraph("Short episodes drop out as the steps go on, so later steps describe the longer episodes only.")
    yield Columns(charts)
    steps = range(1, evaluation.pooled[names[0]].step.max() + 1)
    rows = [(str(step), [own.at_step(step) for own in evaluation.pooled.values()]) for step in steps]
    yield Details("Accuracy of every method by step", [_accuracy_table("Step", list(evaluation.answers), rows)])


def _by_goal(evaluation: Evaluation) -> Iterator[Block]:
    def table(names: Sequence[str]) -> Table:
        parts = [evaluation.pooled[name] for name in names]
        rows = [(goal, [own.of_goal(number) for own in parts]) for number, goal in enumerate(evaluation.goals)]
        return _accuracy_table("Goal", names, [*rows, ("All, pooled", parts)])

    models = [name for name in evaluation.answers if METHODS[name].family != BASELINES]
    baselines = [name for name in evaluation.answers if name not in models]
    yield table(models or baselines)
    if models and baselines:
        yield Details("Accuracy of the classifiers by goal", [table(baselines)])
    name, answers = next(iter(evaluation.pooled.items()))
    yield Heading(f"What {_title(name)} confuses")
    yield confusion_table(evaluation.goals, answers.confusion(len(evaluation.goals)), "goal")


def _confidence(evaluation: Evaluation) -> Iterator[Block]:
    names = [name for name in _drawn_methods(evaluation) if evaluation.pooled[name].has_confidence]
    if not names:
        return
    yield Paragraph(
        "An answer is sure when its confidence exceeds the threshold. Here every episode starts at its first action and"
        " pursues a trained goal. On a desktop other work comes between, so these figures do not measure live hints."
    )
    precision = f"Precision. The dotted line is the threshold, {percent(evaluation.threshold)}."
    yield Columns(
        [
            threshold_chart(evaluation, names, PrefixAnswers.precision, "Sure answers that are right", precision),
            threshold_chart(
                evaluation,
                names,
                PrefixAnswers.coverage,
                "Answers that are sure",
                "Coverage: how often a method speaks.",
            ),
            reliability_chart(evaluation, names),
            _threshold_table(evaluation, names[0]),
        ]
    )


def _threshold_table(evaluation: Evaluation, name: str) -> Table:
    answers = evaluation.pooled[name]
    rows = []
    for threshold in sorted({0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, evaluation.threshold}):
        shares = answers.coverage(threshold).value, answers.precision(threshold).value
        texts = [percent(threshold), *(percent(share, 1) for share in shares)]
        rows.append([Cell(text, strong=threshold == evaluation.threshold) for text in texts])
    return Table(["Threshold", "Coverage", "Precision"], rows, f"{_title(name)} at other thresholds.")


def _user_types(evaluation: Evaluation) -> Iterator[Block]:
    if model := evaluation.model:
        yield Paragraph(
            f"Each goal's tree, trained by the method {model.method} on all the episodes. Its leaves are user types:"
            " people who go about the goal in a way of their own. Someone whose value is missing or not listed gets the"
            " model of the box before."
        )
        is_short = sum(len(user_types(root)) for root in model.goals.values()) <= _OPEN_USER_TYPES
        yield from (goal_details(model, goal, is_short or not number) for number, goal in enumerate(model.goals))


def _method(evaluation: Evaluation) -> Iterator[Block]:
    held = "a third of each goal's episodes" if evaluation.people == 1 else "30% of the people, with all their episodes"
    yield Bullets(
        [
            f"Each of {counted(evaluation.splits, 'random split')} (first seed {evaluation.seed}) held out {held}."
            " Every method was trained, pruned and calibrated on the rest alone.",
            f"Each held-out episode was replayed, and an answer taken after each of its first"
            f" {counted(evaluation.steps, 'action')}, from those actions and the person's attributes only.",
            "Accuracy and calibration error are means over the splits; all other figures pool the splits' answers."
            " Intervals are Nadeau and Bengio's corrected resampled t, which allows for splits that share data.",
            "Calibration error is the mean gap between confidence and accuracy, in ten equal bins of confidence.",
            "The trees, the classifiers and the protocol follow Antwarg, Rokach and Shapira, “Attribute-driven Hidden"
            " Markov Model Trees for Intention Prediction”, but for pruning on held-out people.",
        ]
    )


def _drawn_methods(evaluation: Evaluation) -> list[str]:
    """Few enough to tell apart: unpruned trees, then all classifiers but the best, give way."""
    names = list(evaluation.answers)
    classifiers = sorted(
        (n for n in names if METHODS[n].family == BASELINES), key=lambda n: evaluation.scores[n].accuracy
    )
    spare = [*classifiers[:-1], *(name for name in reversed(names) if METHODS[name].variant == "unpruned")]
    return [name for name in names if name not in spare[: max(0, len(names) - _MOST_LINES)]]


def _accuracy_table(kind: str, names: Sequence[str], rows: Sequence[tuple[str, Sequence[PrefixAnswers]]]) -> Table:
    return Table(
        [kind, "Answers", *map(_title, names)],
        [
            [label, f"{parts[0].step.size:,}", *_shares([own.accuracy().value for own in parts])]
            for label, parts in rows
        ],
        "The share of answers that name the right goal, over all splits. The best in each row are bold.",
    )


def _shares(values: Sequence[float]) -> list[Cell]:
    texts = [percent(value, 1) for value in values]
    best = percent(max((value for value in values if not math.isnan(value)), default=None), 1)
    return [Cell(text, strong=text == best and len(set(texts)) > 1) for text in texts]


def _verdict(pair: MethodComparison, evaluation: Evaluation) -> Cell:
    if evaluation.has_few_examples:
        return Cell("Too few examples")
    if evaluation.splits < _FEWEST_SPLITS:
        return Cell("Too few splits")
    if pair.p >= SIGNIFICANCE:
        return Cell("No clear difference")
    return Cell("Better" if pair.difference > 0 else "Worse", strong=True)


def _points(pair: MethodComparison) -> str:
    return ("+" if round(100 * pair.difference, 1) > 0 else "") + decimal(100 * pair.difference, 1)


def _title(name: str) -> str:
    return METHODS[name].title


def accuracy_chart(evaluation: Evaluation) -> Chart:
    scores = evaluation.scores

    def draw(axes: Axes) -> None:
        estimates = [Estimate(score.accuracy, score.low, score.high) for score in scores.values()]
        draw_estimates(axes, [METHODS[name].title for name in scores], {"": estimates})
        axes.set(xlim=(0, 1), xlabel="Goal named correctly")
        percent_axis(axes.xaxis)

    description = "Each method's accuracy with its 95% interval; the table has the figures."
    return chart(draw, description, height=0.7 + 0.26 * len(scores))


def step_chart(
    evaluation: Evaluation, names: Sequence[str], measure: Callable[[PrefixAnswers], Share], label: str
) -> Chart:
    steps = range(1, evaluation.pooled[names[0]].step.max() + 1)

    def draw(axes: Axes) -> None:
        _draw_methods(axes, evaluation, names, lambda own: Line(steps, [measure(own.at_step(n)).value for n in steps]))
        axes.set(xlabel="Actions seen", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    return chart(draw, f"{label}, against the number of actions seen.", width=HALF_WIDTH, height=_HEIGHT)


def reliability_chart(evaluation: Evaluation, names: Sequence[str]) -> Chart:
    def line(answers: PrefixAnswers) -> Line:
        bins = [own for own in answers.reliability() if own.right.total >= FEWEST_ANSWERS]
        return Line([own.confidence for own in bins], [own.right.value for own in bins])

    def draw(axes: Axes) -> None:
        axes.axline((0, 0), slope=1, color=MUTED, linestyle=":", linewidth=1)
        _draw_methods(axes, evaluation, names, line)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Confidence", ylabel="Goal named correctly")
        percent_axis(axes.xaxis)

    caption = "Reliability. On the dotted line confidence means what it says; below it a method is too sure of itself."
    return chart(draw, "Accuracy against confidence.", caption, HALF_WIDTH, _HEIGHT)


def threshold_chart(
    evaluation: Evaluation,
    names: Sequence[str],
    measure: Callable[[PrefixAnswers, float], Share],
    label: str,
    caption: str,
) -> Chart:
    def line(answers: PrefixAnswers) -> Line:
        shares = [measure(answers, threshold) for threshold in THRESHOLDS]
        return Line(THRESHOLDS, [share.value if share.total >= FEWEST_ANSWERS else math.nan for share in shares])

    def draw(axes: Axes) -> None:
        axes.axvline(evaluation.threshold, color=MUTED, linestyle=":", linewidth=1)
        _draw_methods(axes, evaluation, names, line)
        axes.set(xlim=(0, 1), xlabel="Threshold", ylabel=label)
        percent_axis(axes.xaxis)

    return chart(draw, f"{label}, against the threshold.", caption, HALF_WIDTH, _HEIGHT)


def _draw_methods(
    axes: Axes, evaluation: Evaluation, names: Sequence[str], line: Callable[[PrefixAnswers], Line]
) -> None:
    draw_lines(axes, {METHODS[name].title: line(evaluation.pooled[name]) for name in names})
    # Methods differ by a few points, which the whole range would hide.
    low, high = np.clip(np.nan_to_num(axes.dataLim.intervaly, posinf=0, neginf=1), 0, 1)
    tenth = min(math.floor(10 * low), 9)
    axes.set_ylim(tenth / 10, max(math.ceil(10 * high), tenth + 1) / 10)
    percent_axis(axes.yaxis)

"""The charts of the evaluation report."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from trainer.evaluation.answers import PrefixAnswers, Share
from trainer.evaluation.methods import METHODS
from trainer.evaluation.results import THRESHOLDS, Evaluation
from trainer.report.charts import HALF_WIDTH, MUTED, Estimate, Line, chart, draw_estimates, draw_lines, percent_axis
from trainer.report.page import Chart

FEWEST_ANSWERS = 10
"""A point that rests on fewer answers is noise, and is not drawn."""
_HEIGHT = 3.7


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

"""An evaluation as a page: the paper's two tables, on-line scores, and behaviour along time."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from trainer.behaviour.evaluation import (
    BehaviourEvaluation,
    Scores,
    System,
    accuracy,
    count_changes,
    count_confusions,
    credit_for,
    mean_recall,
)
from trainer.behaviour.options import BehaviourMethod
from trainer.report.charts import INK, SERIES, add_legend, chart, shortened
from trainer.report.models import confusion_table
from trainer.report.page import Block, Details, Fact, Facts, Note, Paragraph, Report, Section, Table, decimal, percent
from trainer.runtime.arrays import Ints
from trainer.runtime.behaviour.frames import UNLABELLED, Frames, Names

_SESSIONS_DRAWN = 12
_FRAMES_DRAWN = 300
_FEW_PEOPLE = 10


def report_of(evaluation: BehaviourEvaluation, source: str, similar: Sequence[Sequence[str]]) -> Report:
    frames = evaluation.frames
    sections = [
        Section("Summary", _summary(evaluation)),
        Section("Classifying whole recordings", _classification(evaluation, similar)),
        Section("Tracking by best path", _segmentation(evaluation)),
        Section("Tracking on line", _on_line(evaluation)),
    ]
    subtitle = f"{source}: {len(frames.values):,} frames of {frames.seconds:g} s in {len(frames.lengths):,} sessions"
    return Report("Behaviour tracking", subtitle, sections)


def tables_as_text(report: Report) -> str:
    return "\n\n".join(
        f"{section.title}\n{_aligned(block)}"
        for section in report.sections
        for block in section.blocks
        if isinstance(block, Table)
    )


def _aligned(table: Table) -> str:
    columns = [list(map(str, cells)) for cells in zip(table.header, *table.rows, strict=True)]
    padded = [
        [(str.ljust if place < table.text_columns else str.rjust)(cell, max(map(len, cells))) for cell in cells]
        for place, cells in enumerate(columns)
    ]
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


def _name(method: BehaviourMethod) -> str:
    return method.value if method is BehaviourMethod.AUTO else method.value.upper()


def _row_start(system: System) -> list[str]:
    return ["Supervised" if system.is_supervised else "Unsupervised", _name(system.method)]


def _frame_confusions(frames: Frames, tracked: Names) -> Ints:
    is_known = frames.labels != UNLABELLED
    return count_confusions(frames.behaviours, frames.labels[is_known], tracked[is_known])


def _summary(evaluation: BehaviourEvaluation) -> list[Block]:
    frames, (system, scores) = evaluation.frames, next(iter(evaluation.scores.items()))
    people, confusions = len(set(frames.users)), _frame_confusions(frames, scores.tracked)
    commonest, name = confusions.sum(axis=1), _name(system.method)
    if people == 1:
        held_out = f"All frames are one person's, so sessions were left out, in {evaluation.folds} folds."
    elif evaluation.folds == people:
        held_out = f"Each of the {people} people was left out of training in turn, and then scored."
    else:
        held_out = f"The {people:,} people were left out of training in {evaluation.folds} groups, and then scored."
    blocks: list[Block] = [
        Facts(
            [
                Fact("Recordings classified right", percent(accuracy(scores.confusions)), name),
                Fact("Frames right, on line", percent(accuracy(confusions)), name),
                Fact(
                    "Frames right by guessing",
                    percent(commonest.max() / commonest.sum()),
                    f"always {frames.behaviours[commonest.argmax()]}",
                ),
            ]
        ),
        Paragraph(f"{held_out} A recording is a stretch under one label; there are {scores.confusions.sum():,}."),
    ]
    if people < _FEW_PEOPLE:
        blocks.append(Note(f"With fewer than {_FEW_PEOPLE} people these figures say little about anyone else."))
    return blocks


def _classification(evaluation: BehaviourEvaluation, similar: Sequence[Sequence[str]]) -> list[Block]:
    behaviours = evaluation.frames.behaviours
    credit = credit_for(behaviours, similar)
    pairs = [f"{behaviours[one]} with {behaviours[other]}" for one, other in np.argwhere(np.triu(credit, 1))]
    weighting = (
        f"Weighted accuracy gives half marks for confusing {' or '.join(pairs)}."
        if pairs
        else "No behaviours were named as similar (--similar), so weighted accuracy equals correct classification."
    )
    rows = [
        [
            *_row_start(system),
            percent(accuracy(scores.confusions)),
            percent(accuracy(scores.confusions, credit)),
            _cluster_range(scores),
        ]
        for system, scores in evaluation.scores.items()
    ]
    header = ["Training", "Model", "Correct classification", "Weighted accuracy", "Clusters"]
    return [
        Paragraph(f"{weighting} An unsupervised cluster answers with the commonest label of its training recordings."),
        Table(header, rows, "As Table 1 of Bidel et al.", text_columns=2),
        *(
            Details(
                f"Confusions of {_name(system.method)}", [confusion_table(behaviours, each.confusions, "behaviour")]
            )
            for system, each in evaluation.scores.items()
            if system.is_supervised
        ),
    ]


def _cluster_range(scores: Scores) -> str:
    counts = scores.cluster_counts
    return "–".join(map(str, sorted({min(counts), max(counts)}))) if counts else ""


def _segmentation(evaluation: BehaviourEvaluation) -> list[Block]:
    rows = [[*_row_start(system), *map(percent, scores.edits.shares)] for system, scores in evaluation.scores.items()]
    header = ["Training", "Model", "Correct", "Substituted", "Deleted", "Inserted"]
    return [
        Paragraph(
            "Each person's recordings are joined in random order and decoded. The sequence of behaviours found is"
            " compared with the true one by edit distance, whatever their durations. Read the first and last columns"
            " together: a model that keeps changing its mind gets much correct by inserting much."
        ),
        Table(header, rows, "As Table 2 of Bidel et al.", text_columns=2),
    ]


def _on_line(evaluation: BehaviourEvaluation) -> list[Block]:
    frames, (shown, shown_scores) = evaluation.frames, next(iter(evaluation.scores.items()))
    true_changes = count_changes(frames.labels, frames.starts)
    rows = []
    for system, scores in evaluation.scores.items():
        confusions = _frame_confusions(frames, scores.tracked)
        changes = count_changes(scores.tracked, frames.starts) / true_changes if true_changes else None
        rows.append(
            [*_row_start(system), percent(accuracy(confusions)), percent(mean_recall(confusions)), decimal(changes, 2)]
        )
    header = ["Training", "Model", "Frames right", "Mean recall", "Changes found / true"]
    drawn = np.unique(np.linspace(0, len(frames.lengths) - 1, _SESSIONS_DRAWN).astype(int))
    return [
        Paragraph("The sessions as they were recorded, each frame labelled from itself and earlier ones only."),
        Table(header, rows, "Frame by frame, as in the tray.", text_columns=2),
        chart(
            partial(_draw_sessions, frames, shown_scores.tracked, drawn),
            "True and tracked behaviour along time, as pairs of coloured bands",
            f"{len(drawn)} of {len(frames.lengths):,} sessions, evenly spaced."
            f" The upper band is the true behaviour; the lower is what {_name(shown.method)} said at the time.",
            height=1.1 + 0.42 * len(drawn),
        ),
    ]


def _draw_sessions(frames: Frames, tracked: Names, sessions: Ints, axes: Axes) -> None:
    # Past the palette's end, colours come round again, paler.
    looks = {
        name: {"facecolor": SERIES[index % len(SERIES)], "alpha": 0.55 ** (index // len(SERIES))}
        for index, name in enumerate(frames.behaviours)
    }
    for place, session in enumerate(sessions):
        rows = frames.starts[session] + np.arange(min(frames.lengths[session], _FRAMES_DRAWN))
        for top, labels in ((place - 0.3, frames.labels[rows]), (place + 0.02, tracked[rows])):
            for name, look in looks.items():
                edges = np.flatnonzero(np.diff(labels == name, prepend=False, append=False)) * frames.seconds / 60
                spans = list(zip(edges[::2], edges[1::2] - edges[::2], strict=True))
                axes.broken_barh(spans, (top, 0.28), linewidth=0, **look)  # type: ignore[arg-type]
    axes.set_yticks(range(len(sessions)), [shortened(user, 20) for user in frames.users[sessions]], color=INK)
    axes.set(xlabel="Minutes", xlim=(0, None), ylim=(len(sessions) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
    axes.grid(False)
    add_legend(axes, [Patch(**look) for look in looks.values()], list(looks))  # type: ignore[arg-type]

"""What else the recordings hold: hints, and stretches in which capture saw nothing."""

from collections import defaultdict

from assistant.capture.events import EventKind
from assistant.engine.hints.hint import HintOutcome
from assistant.study.analysis.results import Results
from assistant.study.report.cells import Row, group_table, groups
from db.words import counted
from trainer.report.page import Block, Cell, Paragraph, Table, decimal, percent


def hints(results: Results) -> list[Block]:
    protocol = results.protocol
    if protocol is None or protocol.guidance is None:
        return []
    rows = []
    for group in groups(results):
        given = [(hint, each.definition) for each in group.attempts for hint in each.trace.hints]
        row: Row = [
            "yes" if protocol.is_guided(group.condition) else "no",
            _share(sum(bool(each.trace.hints) for each in group.attempts), len(group.attempts)),
            len(given),
            _share(sum(bool(task and hint.goal == task.label) for hint, task in given), len(given)),
            _share(sum(hint.outcome == HintOutcome.FOLLOWED for hint, _ in given), len(given)),
            sum(hint.outcome == HintOutcome.REJECTED for hint, _ in given),
        ]
        rows.append((group, row))
    caption = (
        f"A hint needed a confidence above {protocol.guidance.threshold:g}. Where hints were not shown, these are the "
        "ones that would have been, and “followed” is how often people took that step by themselves."
    )
    header = ["Shown", "Trials with hints", "Hints", "Named the task", "Followed", "Rejected"]
    return [group_table(results, header, rows, caption)]


def gaps(results: Results) -> list[Block]:
    if results.protocol is None:
        return []
    lengths: dict[str, list[float]] = defaultdict(list)
    trials: dict[str, set[int]] = defaultdict(set)
    clicks = unknown = 0
    for index, attempt in enumerate(results.attempts):
        for gap in attempt.trace.gaps:
            lengths[gap.reason].append(gap.seconds)
            trials[gap.reason].add(index)
        clicks += sum(event.kind in (EventKind.CLICK, EventKind.UNKNOWN) for event in attempt.trace.events)
        unknown += sum(event.kind == EventKind.UNKNOWN for event in attempt.trace.events)
    named = (
        f"Of {counted(clicks, 'click')}, {unknown:,} hit a control that capture could not name; those are not steps."
    )
    if not lengths:
        return [Paragraph(f"No trial's recording has a gap. {named}")]
    rows: list[Row] = [[why, len(own), len(trials[why]), decimal(sum(own), 1)] for why, own in sorted(lengths.items())]
    caption = "A trial in which the machine slept or was locked, or capture stopped listening, is marked as faulty."
    return [Table(["Cause", "Gaps", "Trials", "Seconds"], rows, caption), Paragraph(named)]


def _share(count: int, total: int) -> Cell:
    return Cell(str(count), f"({percent(count / total)})" if total else "")

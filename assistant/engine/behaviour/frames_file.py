"""frames.csv, in and out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from assistant.engine.behaviour.frame_features import FEATURES
from assistant.engine.behaviour.frames import Frame
from assistant.errors import UserError
from db.errors import StoreError
from db.tabular.cells import name_or_empty
from db.tabular.options import ReadingOptions, TimeUnit
from db.tabular.tables import FileTable, read_table, write_table
from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.behaviour.frames import DEFAULT_SECONDS, UNLABELLED, Frames, Names
from trainer.runtime.behaviour.model import FrameLabels

KEYS = ("session", "user", "time")
_DAY = 86_400
_HOURS_MINUTES = re.compile(r"([01]?[0-9]|2[0-4]):[0-5][0-9]")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class FramesFile:
    frames: Frames
    table: FileTable
    rows: Ints
    """The table's row for each frame."""
    is_timed: bool
    """Whether any session has two times, from which to tell the length of a frame."""
    left_out: list[str]
    """Columns that hold no number, such as remarks."""

    def write_frame_answers(self, answers: FrameLabels, out: Path | None) -> None:
        """One row for each of the file's rows, in its order."""
        labels, confidences = (column[np.argsort(self.rows)] for column in answers)
        keys = (self.table.columns[key] for key in KEYS)
        rows = zip(*keys, labels.tolist(), confidences.round(4).tolist(), strict=True)
        write_table(out, [*KEYS, "label", "confidence"], rows)

    def write_session_answers(self, sessions: Frames, answers: FrameLabels, out: Path | None) -> None:
        """One row for each session of `sessions`, which are this file's frames, cut in any way."""
        keys = ([self.table.columns[key][row] for row in self.rows[sessions.starts]] for key in KEYS)
        rows = zip(*keys, sessions.lengths, answers.labels.tolist(), answers.confidences.round(4), strict=True)
        write_table(out, [*KEYS, "frames", "label", "confidence"], rows)


def read_frames_file(path: Path, features: Sequence[str] = (), options: ReadingOptions | None = None) -> FramesFile:
    """`features` defaults to every column with numbers that is not a key, the label or ignored."""
    options = options or ReadingOptions()
    keys_needed = [key for key in KEYS if key != "user" or not options.user]
    table = read_table(path, [*keys_needed, *features], ["user", "label"], options)
    if options.user:
        table.columns["user"] = [named or options.user for named in table.columns.get("user", [""] * len(table))]
    if not len(table):
        raise UserError(f"{path} has no frames.")
    is_chosen = bool(features)
    candidates = [] if is_chosen else [name for name in table.columns if name not in (*KEYS, "label")]
    left_out = [name for name in candidates if not any(map(_DIGIT.search, table.columns[name]))]
    features = features or [name for name in candidates if name not in left_out]
    if not features:
        raise UserError(f"{path} has no features: add numeric columns beside {', '.join(KEYS)} and label.")
    numbers: dict[tuple[str, str], int] = {}
    keys = zip(table.filled("user"), table.filled("session"), strict=True)
    sessions = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    rows, steps = _in_time_order(table, sessions, _times(table))
    frames = Frames(
        tuple(features),
        np.array([_numbers(table, feature, is_chosen) for feature in features]).T[rows],
        _labels(table)[rows],
        np.bincount(sessions),
        np.array([user for user, _ in numbers]),
        _commonest(steps) if len(steps) else DEFAULT_SECONDS,
    )
    return FramesFile(frames, table, rows, len(steps) > 0, left_out)


def _numbers(table: FileTable, feature: str, is_chosen: bool) -> list[float]:
    try:
        return table.numbers(feature)
    except StoreError as error:
        if is_chosen or "thousands mark" in str(error):
            raise
        raise UserError(f'{error} If the column is not a feature, add --ignore "{feature}".') from None


def _times(table: FileTable) -> Floats:
    if table.options.times is None and _is_minute_by_minute(table.columns["time"]):
        table = replace(table, options=replace(table.options, times=TimeUnit.HOURS_MINUTES))
    moments = table.times("time")
    if None in moments:
        raise table.error(moments.index(None), "the frame has no time.")
    return np.array([moment.seconds for moment in moments if moment is not None])


def _is_minute_by_minute(cells: Sequence[str]) -> bool:
    """Whether times run like 09:30, 09:31, as frames of the usual length do if those are hours and minutes."""
    if not all(map(_HOURS_MINUTES.fullmatch, cells)):
        return False
    return any((int(later[-2:]) - int(earlier[-2:])) % 60 in (1, 59) for earlier, later in pairwise(cells))


def _in_time_order(table: FileTable, sessions: Ints, times: Floats) -> tuple[Ints, Floats]:
    """The rows, session by session, and the steps of time between neighbours."""
    rows = np.argsort(sessions, kind="stable")
    is_inside = np.diff(sessions[rows]) == 0
    if ":" in table.columns["time"][0] and times.max() <= _DAY:  # Times of day may pass midnight.
        times[rows] = np.unwrap(times[rows], period=_DAY)
    is_disordered = np.isin(sessions[rows[1:]], sessions[rows[1:]][is_inside & (np.diff(times[rows]) < 0)])
    rows = np.lexsort((times, sessions))
    steps = np.diff(times[rows])
    if (is_unclear := is_inside & is_disordered & (steps == 0)).any():
        raise table.error(
            int(rows[1:][is_unclear][0]),
            "this session's times go back and repeat, so the order of its frames is unclear."
            " If the clock started again, give those frames a session of their own.",
        )
    return rows, steps[is_inside & (steps > 0)]


def _commonest(steps: Floats) -> float:
    """Dropped frames leave longer steps, which a mean would take in."""
    values, counts = np.unique(steps.round(2).clip(0.01, _DAY), return_counts=True)
    return float(values[counts.argmax()])


def _labels(table: FileTable) -> Names:
    """Labels that differ only in letter case, letter width or a full stop are one, spelled the commonest way."""
    labels = [name_or_empty(label) or UNLABELLED for label in table.columns.get("label", [""] * len(table))]
    keys = {label: unicodedata.normalize("NFKC", label).casefold().removesuffix(".") for label in set(labels)}
    spellings = {keys[label]: label for label, _ in reversed(Counter(labels).most_common())}
    return np.array([spellings[keys[label]] for label in labels])


def write_frames_file(frames: Sequence[Frame], out: Path | None) -> None:
    write_table(out, [*KEYS, "label", *FEATURES], _rows(frames))


def _rows(frames: Sequence[Frame]) -> Iterator[list[object]]:
    sessions: dict[tuple[str, float], int] = {}
    for frame in frames:
        session = sessions.setdefault((frame.user, frame.session_start), len(sessions) + 1)
        time = datetime.fromtimestamp(frame.start).astimezone().isoformat(timespec="seconds")
        yield [f"s{session}", frame.user, time, frame.label, *(round(value, 4) for value in frame.values)]

"""A timeline as SubRip or WebVTT subtitles, for a video of the session made by any recorder."""

import html
import re
from pathlib import Path

from assistant.errors import UserError
from assistant.study.folder import Study
from assistant.study.session.timeline import Entry, EntryKind, Timeline
from db.deletion.copies import note_export
from db.files import write_text

SUFFIXES = (".srt", ".vtt")
_SHOWN_SECONDS = 4.0
_SHORTEST_SECONDS = 0.2
_VIDEO_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,3}):)?(\d{1,6}(?:[.,]\d+)?)")


def parse_video_time(text: str) -> float:
    if not (parts := _VIDEO_TIME.fullmatch(text.strip())):
        raise UserError(f"“{text}” is not a time in a video. Write it as 83.5, 1:23.5 or 0:01:23.5.")
    hours, minutes, seconds = parts.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))


def write_subtitles(study: Study, timeline: Timeline, out: Path, sync_at: float = 0.0, mark: int = 1) -> None:
    """`sync_at` is where the video shows the sync mark with this number or, if none was made, the first Start."""
    is_vtt = out.suffix.lower() == ".vtt"
    if out.suffix.lower() not in SUFFIXES:
        raise UserError(f"Subtitles go into a file that ends in {' or '.join(SUFFIXES)}.")
    if not timeline.trials:
        raise UserError(f"{timeline.code} has not begun a task.")
    entries = timeline.entries
    if not any(entry.kind is EntryKind.SYNC for entry in entries):
        start = timeline.trials[0].trial.started_at
        entries = sorted([Entry(start, EntryKind.SYNC, "Sync mark: the first Start"), *entries], key=lambda it: it.time)
    marks = [entry.time for entry in entries if entry.kind is EntryKind.SYNC]
    if not 1 <= mark <= len(marks):
        raise UserError(f"There is no sync mark {mark}: this session has {len(marks)}.")
    cues: list[str] = []
    zero = marks[mark - 1] - sync_at
    for index, entry in enumerate(entries):
        # A step gives way to the next; what lasts, and what needs reading, stays beside it.
        following = (each.time for each in entries[index + 1 : index + 20] if each.kind is entry.kind)
        end = entry.time + (entry.seconds or _SHOWN_SECONDS)
        if entry.kind in (EntryKind.STEP, EntryKind.PAGE):
            end = max(min(end, next(following, end)), entry.time + _SHORTEST_SECONDS)
        if end > zero:
            times = " --> ".join(_stamp(max(time - zero, 0), "." if is_vtt else ",") for time in (entry.time, end))
            cues.append(f"{len(cues) + 1}\n{times}\n{_line(entry, is_vtt)}\n\n")
    write_text(out, "WEBVTT\n\n" * is_vtt + "".join(cues))
    with study.open_store() as store:
        note_export(store, out, [timeline.code])


def _line(entry: Entry, is_vtt: bool) -> str:
    """Players read angle brackets and braces as markup, and SubRip has no way to escape them."""
    text = " ".join(entry.text.split())
    text = text if entry.kind in (EntryKind.STEP, EntryKind.SYNC) else f"[{entry.kind}] {text}"
    return html.escape(text, quote=False) if is_vtt else text.translate(str.maketrans("<>{}", "‹›()"))


def _stamp(seconds: float, separator: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{milliseconds:03}"

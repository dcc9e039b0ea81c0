"""Exporting the store as files that `import` reads back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from sqlalchemy import Connection, exists, func, or_, select

from db.connections import run_sql
from db.deletion.copies import note_export, was_exported_to
from db.errors import StoreError
from db.queries.hints import StoredHint, read_hints
from db.queries.people import read_profiles
from db.queries.sequences import walk_sequences
from db.queries.studies import NOT_JOINED
from db.schema import Source, attributes, episodes, events, participants, people, recordings
from db.store import Store
from db.tabular.cells import NO_NAME, Moment
from db.tabular.episodes import LoggedEpisode, run_prefix
from db.tabular.tables import write_table
from db.tabular.xes import XES_HEAD, write_xes
from db.words import counted, listed

_HINT_COLUMNS = ["user", "time", "goal", "step", "confidence", "reason", "shown", "outcome"]


@dataclass
class ExportResult:
    files: list[Path] = field(default_factory=list)
    events: int = 0
    episodes: int = 0
    people: int = 0
    withheld: int = 0
    """People who did not agree to sharing."""

    def __str__(self) -> str:
        text = (
            f"Exported {counted(self.events, 'event')} in {counted(self.episodes, 'episode')}, "
            f"and {counted(self.people, 'person', 'people')}, to {listed([str(file) for file in self.files])}."
        )
        if self.withheld:
            text += f"\nLeft out: {counted(self.withheld, 'person', 'people')} who did not agree to sharing."
        return text


def export_store(store: Store, folder: Path, as_xes: bool = False) -> ExportResult:
    """Write events.csv or events.xes, users.csv and any hints.csv, for those who agreed to sharing."""
    if folder.exists() and not folder.is_dir():
        raise StoreError(f"{folder} is a file. An export needs a folder.")
    log, users = folder / ("events.xes" if as_xes else "events.csv"), folder / "users.csv"
    hints_file, other_log = folder / "hints.csv", folder / ("events.csv" if as_xes else "events.xes")
    present = [file for file in (log, users, hints_file) if file.exists()]
    # A study's export has files of the same names in another layout, but no users.csv.
    if present and not (users in present and was_exported_to(store, folder)):
        raise StoreError(
            f"{present[0]} is not from an export like this one. Choose another folder, or remove that file."
        )
    result = ExportResult([log, users])
    # An earlier export in the other format may hold someone who has since been forgotten.
    is_other_ours = bool(present) and other_log.exists() and _is_own_export(store, other_log)
    with store.reading() as connection:
        codes = list(connection.scalars(select(people.c.code).where(people.c.may_share).order_by(people.c.code)))
        result.people = len(codes)
        unasked = select(participants.c.person_id).filter_by(consented_at=NOT_JOINED)
        refusing = select(func.count()).where(~people.c.may_share, people.c.id.not_in(unasked))
        result.withheld = connection.execute(refusing).scalar_one()
        for path in [log, other_log] if is_other_ours else [log]:
            if path.suffix == ".xes":
                write_xes(path, _read_episodes(connection, result))
            else:
                _write_events(connection, path, result)
        profiles = read_profiles(connection)
        held = {name for code in codes for name in profiles.get(code, ())}
        names = [name for name in connection.scalars(select(attributes.c.name).order_by("position")) if name in held]
        write_table(users, ["user", *names], ([code, *map(profiles.get(code, {}).get, names)] for code in codes))
    given = read_hints(store, shared_only=True)
    # An earlier export's file may hold someone who has since been forgotten.
    if given or hints_file.exists():
        write_table(hints_file, _HINT_COLUMNS, map(_hint_row, given))
        result.files.append(hints_file)
    if is_other_ours:
        result.files.append(other_log)
    note_export(store, folder, codes)
    note_export(store, log, ())
    return result


def _is_own_export(store: Store, path: Path) -> bool:
    """Only an XES file shows that by itself: a person's own CSV file may look just like ours."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(len(XES_HEAD)) == XES_HEAD or was_exported_to(store, path)


def _hint_row(hint: StoredHint) -> list[object]:
    said = [hint.goal, hint.step_label, round(hint.confidence, 6), hint.reason]
    return [hint.person, Moment(hint.time, 0), *said, str(hint.is_shown).lower(), hint.outcome]


def _read_episodes(connection: Connection, result: ExportResult) -> Iterator[LoggedEpisode]:
    result.events = result.episodes = 0
    query = (
        "SELECT sequence, time, utc_offset FROM events JOIN recordings ON number = recording "
        "WHERE id = ? AND sequence BETWEEN ? AND ? AND time IS NOT NULL"
    )
    for person, sequences in groupby(walk_sequences(connection, shared_only=True), lambda sequence: sequence.person):
        taken: set[str] = set()
        for sequence in sequences:
            recording, numbers = sequence.recording.hex, sequence.sequence_numbers
            name = sequence.name
            if not name or name in taken:
                name = f"{run_prefix(recording)}-{numbers[0]}"
            taken.add(name)
            rows = run_sql(connection, query, recording, numbers[0], numbers[-1])
            times = {number: Moment(seconds, offset) for number, seconds, offset in rows}
            result.events += len(numbers)
            result.episodes += 1
            yield LoggedEpisode(
                person,
                name,
                sequence.goal,
                sequence.labels,
                list(map(times.get, numbers)),
                sequence.is_trainable,
                sequence.succeeded,
                sequence.condition,
            )


class _TimesGoBackError(Exception):
    """An import would sort this episode's rows, unless a column tells it not to."""


def _write_events(connection: Connection, path: Path, result: ExportResult) -> None:
    """The optional columns appear only if they have something to say."""
    limits = (
        exists().where(~episodes.c.is_trainable, episodes.c.goal.is_not(None)),
        exists().where(~people.c.may_train),
        exists().where(recordings.c.source == Source.STUDY),
    )
    needs = {
        "time": exists().where(events.c.time.is_not(None)),
        "outcome": exists().where(episodes.c.succeeded.is_not(None)),
        "condition": exists().where(episodes.c.condition.is_not(None)),
        "trainable": or_(*limits),
    }
    optional = [name for name, need in needs.items() if connection.scalar(select(need))]
    header = ["episode", "user", "goal", "action", *optional]
    try:
        write_table(path, header, _event_rows(_read_episodes(connection, result), optional))
    except _TimesGoBackError:
        optional.append("keep_order")
        write_table(path, [*header, "keep_order"], _event_rows(_read_episodes(connection, result), optional))


def _event_rows(found: Iterable[LoggedEpisode], optional: Sequence[str]) -> Iterator[list[object]]:
    has_times = "time" in optional
    for episode in found:
        if (goes_back := episode.times_go_back) and "keep_order" not in optional:
            raise _TimesGoBackError
        values = {
            "outcome": episode.outcome,
            "condition": _as_text(episode.condition),
            "trainable": str(episode.is_trainable).lower(),
            "keep_order": str(goes_back).lower(),
        }
        before = _as_text(episode.name), episode.user, _as_text(episode.goal)
        after = [values[name] for name in optional if name != "time"]
        for action, moment in zip(episode.actions, episode.times, strict=True):
            yield [*before, action, moment, *after] if has_times else [*before, action, *after]


def _as_text(name: str | None) -> str | None:
    return f"'{name}" if name in NO_NAME else name

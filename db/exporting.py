"""Exporting the store as files that `import` reads back."""

from collections.abc import Iterable, Iterator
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
from db.schema import Source, attributes, episodes, events, people, recordings
from db.store import Store
from db.tabular.cells import Moment
from db.tabular.episodes import LoggedEpisode, run_prefix
from db.tabular.tables import write_table
from db.tabular.xes import write_xes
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
    hints_file = folder / "hints.csv"
    present = [file for file in (log, users, hints_file) if file.exists()]
    # A study's export has files of the same names in another layout, but no users.csv.
    if present and not (users in present and was_exported_to(store, folder)):
        raise StoreError(
            f"{present[0]} is not from an export like this one. Choose another folder, or remove that file."
        )
    result = ExportResult([log, users])
    with store.reading() as connection:
        codes = list(connection.scalars(select(people.c.code).where(people.c.may_share).order_by(people.c.code)))
        result.people = len(codes)
        result.withheld = connection.execute(select(func.count()).where(~people.c.may_share)).scalar_one()
        if as_xes:
            write_xes(log, _read_episodes(connection, result))
        else:
            _write_events(connection, log, _read_episodes(connection, result))
        profiles = read_profiles(connection)
        held = {name for code in codes for name in profiles.get(code, ())}
        names = [name for name in connection.scalars(select(attributes.c.name).order_by("position")) if name in held]
        write_table(users, ["user", *names], ([code, *map(profiles.get(code, {}).get, names)] for code in codes))
    given = read_hints(store, shared_only=True)
    # An earlier export's file may hold someone who has since been forgotten.
    if given or hints_file.exists():
        write_table(hints_file, _HINT_COLUMNS, map(_hint_row, given))
        result.files.append(hints_file)
    note_export(store, folder, codes)
    return result


def _hint_row(hint: StoredHint) -> list[object]:
    said = [hint.goal, hint.step_label, round(hint.confidence, 6), hint.reason]
    return [hint.person, Moment(hint.time, 0), *said, str(hint.is_shown).lower(), hint.outcome]


def _read_episodes(connection: Connection, result: ExportResult) -> Iterator[LoggedEpisode]:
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
                person, name, sequence.goal, sequence.labels, list(map(times.get, numbers)), sequence.is_trainable
            )


def _write_events(connection: Connection, path: Path, found: Iterable[LoggedEpisode]) -> None:
    """The optional columns appear only if they have something to say."""
    has_times = connection.scalar(select(exists().where(events.c.time.is_not(None))))
    limits = (
        exists().where(~episodes.c.is_trainable, episodes.c.goal.is_not(None)),
        exists().where(~people.c.may_train),
        exists().where(recordings.c.source == Source.STUDY),
    )
    has_limits = connection.scalar(select(or_(*limits)))

    def rows() -> Iterator[list[object]]:
        for episode in found:
            trainable = [str(episode.is_trainable).lower()] if has_limits else []
            for action, moment in zip(episode.actions, episode.times, strict=True):
                time = [moment] if has_times else []
                yield [episode.name, episode.user, episode.goal, action, *time, *trainable]

    optional = [name for name, is_needed in (("time", has_times), ("trainable", has_limits)) if is_needed]
    write_table(path, ["episode", "user", "goal", "action", *optional], rows())

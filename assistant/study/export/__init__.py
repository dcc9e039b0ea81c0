"""A study as tidy CSV files with a codebook, and the means to open them in a spreadsheet, R and SPSS; and as XES."""

import json
from collections.abc import Iterator, Sequence
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from assistant.errors import UserError
from assistant.study.analysis.outcomes import is_trainable
from assistant.study.analysis.progress import flow
from assistant.study.analysis.results import EpisodeOptions, Member, Results, read_results, success
from assistant.study.design.versions import frozen_versions, version_number
from assistant.study.export.spss import spss_syntax
from assistant.study.export.tables import TABLE_NAMES, ColumnType, TidyTable, Value, numbered_attempts, tidy_tables
from assistant.study.folder import protocol_of
from db.deletion.copies import note_export
from db.files import replacing, write_text
from db.store import Store
from db.tabular.cells import Moment
from db.tabular.episodes import LoggedEpisode
from db.tabular.tables import write_table
from db.tabular.xes import write_xes
from db.words import counted

_MANIFEST = "manifest.json"
_LOG = "events.xes"
_WORKBOOK = "study.xlsx"
_DATA_FILES = (*(f"{table}.csv" for table in TABLE_NAMES), _WORKBOOK, _LOG)
_OTHER_FILES = (_MANIFEST, "codebook.csv", "load.R", "load.sps")
_CODEBOOK_HEADER = ("table", "variable", "type", "meaning", "values")

Sheet = tuple[Sequence[str], Sequence[Sequence[Value]]]


class Exported(NamedTuple):
    folder: Path
    participants: int
    withheld: int
    noun: str

    def __str__(self) -> str:
        text = f"Exported {counted(self.participants, self.noun)} to {self.folder}."
        return text + f" Left out {self.withheld} who did not agree to sharing." * bool(self.withheld)


def export_study(
    store: Store,
    folder: Path,
    study: str | None = None,
    *,
    everyone: bool = False,
    pilots: bool = False,
    options: EpisodeOptions | None = None,
) -> Exported:
    """Without `everyone`, only those who agreed to their data being passed on."""
    results = read_results(store, study, pilots, options)
    members = [member for member in results.members if everyone or member.person.may_share]
    if not members:
        raise UserError("Nobody agreed to sharing. For the research team's own analysis, export everyone.")
    tables = tidy_tables(results, members)
    sheets: dict[str, Sheet] = {table.name: ([column.name for column in table.columns], table.rows) for table in tables}
    sheets["codebook"] = (_CODEBOOK_HEADER, _codebook(tables))
    if not _is_export(folder) and any((folder / name).exists() for name in (*_DATA_FILES, *_OTHER_FILES)):
        raise UserError(f"{folder} holds other files that this export would overwrite. Choose another folder.")
    note_export(store, folder, [member.person.code for member in members])
    noun = "pilot" if results.are_pilots else "participant"
    exported = Exported(folder, len(members), len(results.members) - len(members), noun)
    for name in _DATA_FILES:  # An earlier export may have tables that this one lacks.
        (folder / name).unlink(missing_ok=True)
    write_text(folder / _MANIFEST, _manifest(results, exported, sheets))
    for name, (header, rows) in sheets.items():
        write_table(folder / f"{name}.csv", header, rows, byte_order_mark=True)
    _write_workbook(folder / _WORKBOOK, {name: sheet for name, sheet in sheets.items() if name != "events"})
    if results.protocol:  # “foretask export” writes imported episodes as XES.
        write_xes(folder / _LOG, _traces(results, members))
    write_text(folder / "load.R", (resources.files(__package__) / "load.R").read_text(encoding="utf-8"))
    write_text(folder / "load.sps", spss_syntax(tables))
    return exported


def remove_export(folder: Path) -> bool:
    """Delete the files that hold data, and leave whatever else was put beside them. False if there were none."""
    names = (*_DATA_FILES, "users.csv") if _is_export(folder) else ()  # `foretask export` may have written there too.
    present = [folder / name for name in names if (folder / name).exists()]
    for path in present:
        path.unlink()
    return bool(present)


def _is_export(folder: Path) -> bool:
    """Other programs write a manifest.json too."""
    return (folder / _MANIFEST).is_file() and b'"foretask":' in (folder / _MANIFEST).read_bytes()


def _traces(results: Results, members: Sequence[Member]) -> Iterator[LoggedEpisode]:
    """The steps of each measured trial, under its number in the tables."""
    for number, attempt in numbered_attempts(results, members):
        person, participant, events = attempt.member.person, attempt.member.participant, attempt.step_events
        if attempt.is_measured and events and participant and attempt.trial and attempt.definition:
            followed = protocol_of(results.records.protocols[participant.protocol_id])
            yield LoggedEpisode(
                person.code,
                str(number),
                attempt.definition.label,
                [event.control.label for event in events],
                [None if event.time is None else Moment(event.time, 0) for event in events],
                person.may_train and is_trainable(followed, participant, attempt.trial),
                success(attempt),
                attempt.condition if len(results.conditions) > 1 else None,
            )


def _codebook(tables: Sequence[TidyTable]) -> list[Sequence[Value]]:
    return [
        (
            table.name,
            column.name,
            str(column.kind),
            " ".join(column.meaning.split()),
            "0 no | 1 yes" if column.kind is ColumnType.FLAG else " | ".join(column.values) or None,
        )
        for table in tables
        for column in table.columns
    ]


def _manifest(results: Results, exported: Exported, sheets: dict[str, Sheet]) -> str:
    protocol = results.protocol
    facts = {
        "foretask": metadata.version("foretask"),
        "study": protocol and protocol.name,
        "seed": protocol and protocol.seed,
        "amendments": protocol and protocol.amendments,
        "protocols": [
            {"version": version_number(stored), "sha256": stored.digest} for stored in frozen_versions(results.records)
        ],
        "pilots": results.are_pilots,
        "flow": protocol and flow(results.records)._asdict(),
        "right_endings": results.endings,
        "left_out_for_lack_of_consent_to_share": exported.withheld,
        "rows": {name: len(rows) for name, (_, rows) in sheets.items()},
    }
    return json.dumps(facts, indent=2, ensure_ascii=False) + "\n"


def _write_workbook(path: Path, sheets: dict[str, Sheet]) -> None:
    """A spreadsheet guesses the types in a CSV file, and takes an age band such as 5-9 for a date. Here it need not."""
    workbook = Workbook(write_only=True)
    for name, (header, rows) in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.freeze_panes = "A2"
        for row in (header, *rows):
            cells: list[object] = list(row)
            for index, value in enumerate(row):
                if isinstance(value, str):
                    cells[index] = cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
                    cell.data_type = "s"  # Not a formula, whatever it starts with.
            sheet.append(cells)
    with replacing(path) as draft:
        workbook.save(draft)

"""Commands that take a study from its protocol to its report."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from assistant.cli.evaluation import check_report_name
from assistant.cli.options import check_output, existing_store
from assistant.cli.progress import progress_bar
from assistant.errors import UserError

if TYPE_CHECKING:
    from db.store import Store

app = typer.Typer()

_STUDY = typer.Argument(metavar="STUDY", help="The study's folder, or its protocol.")
StudyArgument = Annotated[Path, _STUDY]
OptionalStudy = Annotated[Path | None, _STUDY]
StoreOption = Annotated[
    Path | None, typer.Option("--db", metavar="FILE", help="The store. Default: study.db beside the protocol.")
]
CodeArgument = Annotated[str, typer.Argument(metavar="CODE", help="The participant's code.")]
PilotsOption = Annotated[bool, typer.Option("--pilots", help="Use the pilots instead of the participants.")]
EndingsOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="For imported episodes: a table of goal and action, the right last steps."),
]
ConditionAttribute = Annotated[
    str | None,
    typer.Option(metavar="ATTRIBUTE", help="For imported episodes: the attribute that is each person's condition."),
]
ExampleProtocol = Literal["usability", "behaviours", "field", "blank"]
Verdict = Literal[
    "success", "failure", "abandoned", "timed-out", "assisted", "faulty", "excluded", "dropout", "unmarked"
]


@app.command()
def new(
    place: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the study will live.")] = Path(),
    example: Annotated[ExampleProtocol, typer.Option(help="The protocol to begin from.")] = "usability",
) -> None:
    """Write a commented protocol that runs as it is."""
    from assistant.study.folder import write_example

    print(write_example(place, example))


@app.command()
def check(
    place: StudyArgument = Path(),
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the sheet here.")] = None,
    db: StoreOption = None,
) -> None:
    """Name a protocol's mistakes, and print what it stores, for an ethics board."""
    from assistant.study.design.checking import check_study
    from assistant.study.design.ethics import ethics_sheet, write_sheet
    from assistant.study.folder import Study

    study = Study.open(place, db)
    check_output(out, study.path)
    advice = check_study(study)
    write_sheet(study, out) if out else typer.echo(ethics_sheet(study))
    print(*(f"Note: {line}" for line in advice), "The protocol is ready to run.", sep="\n", file=sys.stderr)


@app.command()
def prepare(
    machines: Annotated[int, typer.Option(metavar="N", help="How many machines will run participants.")],
    place: StudyArgument = Path(),
    db: StoreOption = None,
) -> None:
    """Write one bundle for each machine, with the study's key, its model and a share of the slots."""
    from assistant.study.design import bundles
    from assistant.study.folder import Study

    print(*bundles.prepare(Study.open(place, db), machines), sep="\n")
    print("Copy each folder to its own machine, and there: foretask study run FOLDER", file=sys.stderr)


@app.command()
def run(
    place: StudyArgument = Path(),
    pilot: Annotated[bool, typer.Option("--pilot", help="Freeze nothing, and stay out of the results.")] = False,
    condition: Annotated[str | None, typer.Option(metavar="NAME", help="The pilot's condition.")] = None,
    db: StoreOption = None,
) -> None:
    """Run the next participant, or resume with one who did not finish."""
    from assistant.study.analysis.progress import summary
    from assistant.study.folder import Study

    study = Study.open(place, db)
    study.require_tasks()
    from assistant.ui.study.session import run as run_session

    if outcome := run_session(study, pilot, condition):
        print(outcome)
    print(summary(study.records(), study.protocol.participants), file=sys.stderr)


@app.command()
def invite(
    place: StudyArgument = Path(),
    count: Annotated[int | None, typer.Option(metavar="N", help="Default: as many as fill the planned places.")] = None,
) -> None:
    """Write one invitation to a field study for each participant."""
    from assistant.study.field import invitations
    from assistant.study.folder import Study

    study = Study.open(place)
    print(*invitations.invite(study, time.time(), count), sep="\n")
    print(invitations.advice_on_inviting(study), file=sys.stderr)


@app.command()
def join(
    invitation: Annotated[Path, typer.Argument(metavar="INVITATION", help="The file that you were sent.")],
) -> None:
    """Read a field study's consent form and, if you agree, take part from the tray."""
    from assistant.cli.tray import start_tray
    from assistant.home import INVITATION_SUFFIX, Home
    from assistant.study.field.invitations import read_invitation
    from assistant.study.field.participation import check_can_join

    check_can_join(Home.default(), read_invitation(invitation), time.time())
    if invitation.suffix.lower() != INVITATION_SUFFIX:
        raise UserError(f"An invitation's name ends in {INVITATION_SUFFIX}. Rename {invitation}.")
    start_tray(str(invitation.absolute()))


@app.command()
def collect(
    packages: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of packages, or one package.")],
    place: Annotated[
        Path | None, typer.Option("--study", metavar="STUDY", help="Default: the study in or around FOLDER, or here.")
    ] = None,
) -> None:
    """Take a field study's packages into its store, in any order and as often as you like."""
    from assistant.study.field import collecting
    from assistant.study.folder import PROTOCOL_FILE, Study

    around = (each for each in (packages, *packages.absolute().parents) if (each / PROTOCOL_FILE).is_file())
    with progress_bar("Collecting") as progress:
        collected = collecting.collect(Study.open(place or next(around, Path())), packages, progress)
    print(collected)
    if collected.refused:
        raise typer.Exit(1)


@app.command()
def status(place: StudyArgument = Path(), db: StoreOption = None) -> None:
    """List the participants and how far each has come."""
    from assistant.study.analysis.progress import Standing, standing, summary
    from assistant.study.folder import Study

    study = Study.open(place, db)
    rows: list[Sequence[object]]
    if study.protocol.field:
        from assistant.study.field.status import STATUS_COLUMNS, status_rows, study_totals

        totals = study_totals(study)
        rows, last_line = [STATUS_COLUMNS, *status_rows(totals)], totals.summary
    else:
        records = study.records()
        rows = [Standing._fields, *(standing(records, participant) for participant in records.participants)]
        last_line = summary(records, study.protocol.participants)
    widths = [max(len(str(cell)) for cell in cells) for cells in zip(*rows, strict=True)]
    for row in rows if len(rows) > 1 else ():
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print(last_line)


@app.command()
def mark(
    place: StudyArgument,
    code: CodeArgument,
    verdict: Annotated[
        Verdict, typer.Option("--as", help="An outcome, assisted and faulty are for a trial; dropout for a person.")
    ],
    task: Annotated[str | None, typer.Option(metavar="NAME", help="Mark this trial, not the person.")] = None,
    condition: Annotated[str | None, typer.Option(metavar="NAME", help="If the task was done in several.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown in the report.")] = "",
    db: StoreOption = None,
) -> None:
    """Overrule or mark a trial, or mark a participant. One who is left out is replaced on their own machine."""
    from assistant.study.analysis import outcomes
    from assistant.study.folder import Study
    from db.queries.studies import Mark, Participant, Trial

    study = Study.open(place, db)
    records = study.records()
    participant = outcomes.find_participant(records, code)
    changed: Participant | Trial
    if task and verdict != "dropout":
        trial = outcomes.find_trial(records, participant, task, condition)
        if verdict == "unmarked":
            changed = outcomes.marked(outcomes.overruled(trial, None, ""), Mark.NONE, "")
        elif verdict in ("assisted", "faulty", "excluded"):
            changed = outcomes.marked(trial, Mark(verdict), reason)
        elif trial.mark == Mark.EXCLUDED:
            raise UserError("This trial is excluded, so it has no outcome. Undo that first, with --as unmarked.")
        else:
            changed = outcomes.overruled(trial, outcomes.TrialOutcome(verdict.replace("-", " ")), reason)
    elif task or verdict not in ("dropout", "excluded", "unmarked"):
        raise UserError("A dropout is a person, so it takes no --task." if task else "Name the trial with --task.")
    elif verdict == "dropout":
        changed = outcomes.dropped_out(participant, reason)
    elif verdict == "excluded":
        changed = outcomes.excluded(participant, reason)
    else:
        changed = outcomes.reinstated(participant)
    outcomes.save_changes(study, changed)
    print(f"{code}{f', {task}' if task else ''}: {verdict}.", file=sys.stderr)


@app.command()
def rescore(place: StudyArgument = Path(), db: StoreOption = None) -> None:
    """Score past trials by the amended protocol's success rules."""
    from assistant.study import commands
    from assistant.study.folder import Study

    print(commands.rescore(Study.open(place, db)))


@app.command()
def timeline(
    place: StudyArgument,
    code: CodeArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write subtitles here: .srt or .vtt.")] = None,
    sync_at: Annotated[str, typer.Option(metavar="TIME", help="When the video shows the sync mark.")] = "0:00",
    mark: Annotated[int, typer.Option(metavar="N", help="Which sync mark that is.")] = 1,
    db: StoreOption = None,
) -> None:
    """List a participant's session in the order of time, or write it as subtitles for a video."""
    from assistant.study.analysis.outcomes import find_participant
    from assistant.study.folder import Study
    from assistant.study.session.subtitles import parse_video_time, write_subtitles
    from assistant.study.session.timeline import minutes_and_seconds, read_timeline

    study = Study.open(place, db)
    session = read_timeline(study, find_participant(study.records(), code).id)
    if out:
        write_subtitles(study, session, out, parse_video_time(sync_at), mark)
        print(out)
        return
    entries = session.entries
    for entry in entries:
        print(f"{minutes_and_seconds(entry.time - entries[0].time):>6}  {entry.kind:9}  {' '.join(entry.text.split())}")


@app.command()
def withdraw(
    place: StudyArgument,
    code: CodeArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Erase without asking.")] = False,
) -> None:
    """Forget a participant in every store in the study's folder, and delete its report and export."""
    from assistant.study import withdrawal

    if not yes:
        raise UserError(f"This erases {code} for good. Add --yes to do it.")
    print(withdrawal.withdraw(place, code))


@app.command()
def report(
    place: OptionalStudy = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: report.html in the study's folder.")
    ] = None,
    pilots: PilotsOption = False,
    endings: EndingsOption = None,
    condition: ConditionAttribute = None,
    db: StoreOption = None,
) -> None:
    """Write the findings and results as one HTML page. With no study, report on the episodes in a store."""
    from assistant.study.folder import REPORT_FILE

    if out:
        check_report_name(out)
    store, name, folder = _open(place, db)
    with store, progress_bar("Report") as progress:
        from assistant.study.analysis.results import EpisodeOptions
        from assistant.study.report import write_report

        out = out or folder / REPORT_FILE
        if field_study := _field_study(store, name):
            from assistant.study.field.report import write_field_report

            write_field_report(store, out, field_study, progress)
        else:
            write_report(store, out, name, pilots, progress, EpisodeOptions(endings, condition))
    print(out)


@app.command()
def export(
    place: OptionalStudy = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Default: export in the study's folder.")] = None,
    everyone: Annotated[bool, typer.Option("--everyone", help="Include those who did not agree to sharing.")] = False,
    pilots: PilotsOption = False,
    endings: EndingsOption = None,
    condition: ConditionAttribute = None,
    db: StoreOption = None,
) -> None:
    """Write tidy tables with a codebook, for a spreadsheet, R and SPSS. With no study, of a store's episodes."""
    from assistant.study.folder import EXPORT_FOLDER

    store, name, folder = _open(place, db)
    with store:
        from assistant.study.analysis.results import EpisodeOptions
        from assistant.study.export import export_study

        out, options = out or folder / EXPORT_FOLDER, EpisodeOptions(endings, condition)
        if not _field_study(store, name):
            print(export_study(store, out, name, everyone=everyone, pilots=pilots, options=options))
        elif everyone:
            raise UserError("A field study's export holds only those who agreed to sharing. Leave out --everyone.")
        else:
            from assistant.study.field.export import export_field_study

            print(export_field_study(store, out))


def _field_study(store: "Store", name: str | None) -> str | None:
    """The name of the store's study, if that is a field study."""
    from assistant.study.folder import protocol_of
    from db.queries.studies import read_study, study_names

    names = [name] if name else study_names(store)
    stored = read_study(store, names[0]).protocols.values() if len(names) == 1 else ()
    return names[0] if any(protocol_of(each).field for each in stored) else None


def _open(place: Path | None, db: Path | None) -> tuple["Store", str | None, Path]:
    """The store, the study's name if a protocol gives one, and the folder for results."""
    from assistant.study.folder import PROTOCOL_FILE, STORE_FILE, Study, protocol_path
    from db.queries.studies import study_names
    from db.store import Store

    if place is None and (db or not Path(PROTOCOL_FILE).exists()):
        return existing_store(db), None, Path()
    path = protocol_path(place or Path()).absolute()
    beside = path if path.suffix.lower() == ".db" else path.parent / STORE_FILE
    if not db and Store.exists(beside):
        # A store holds the protocols that were followed. Today's file is needed only to choose among several studies.
        store = Store.open(beside)
        if beside == path or len(study_names(store)) == 1:
            return store, None, path.parent
        store.close()
    study = Study.open(place or Path(), db)
    if not Store.exists(study.store_path):
        raise UserError(f"Nobody has taken part in “{study.protocol.name}” yet: there is no {study.store_path}.")
    return study.open_store(), study.protocol.name, study.folder

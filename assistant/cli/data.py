"""Commands that move data into and out of the store."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import DatesOption, StoreOption, existing_store, store_path
from assistant.errors import UserError

app = typer.Typer()
_OPTION_ADVICE = {
    "has no column": "To use another column, give for example --column action=NAME.",
    'the column "user" is empty': "Fill it in, or give --default-user ID.",
    "the day or the month first": "Or give --dates day-first or --dates month-first.",
}


@app.command("import")
def import_events(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Events as CSV, .xlsx, .xes or .xes.gz.")],
    users: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Profiles: user and one column per attribute.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OURS=THEIRS",
            help="The file's name for episode, user, goal, action or time. THEIRS may join several: action=app+event.",
        ),
    ] = None,
    default_user: Annotated[str | None, typer.Option(metavar="ID", help="The user of rows that name none.")] = None,
    dates: DatesOption = None,
    db: StoreOption = None,
) -> None:
    """Add a file of events to the store: all of it or nothing, and nothing twice."""
    from db.errors import StoreError
    from db.importing import import_log, read_log
    from db.store import Store
    from db.tabular.cells import DateOrder
    from db.tabular.event_logs import LogOptions

    options = LogOptions(dict(map(_mapping, column or ())), default_user, DateOrder(dates) if dates else None)
    try:
        log = read_log(file, users, options)
    except StoreError as error:
        is_about_events = str(error).startswith(str(file))
        advice = [text for sign, text in _OPTION_ADVICE.items() if is_about_events and sign in str(error)]
        raise UserError(" ".join([str(error), *advice])) from None
    with Store.open(store_path(db)) as store:
        typer.echo(import_log(store, log))


def _mapping(given: str) -> tuple[str, str]:
    ours, _, theirs = given.partition("=")
    if not theirs.strip():
        raise UserError(f'--column takes OURS=THEIRS, such as action=eventType, not "{given}".')
    return ours.strip().lower(), theirs.strip()


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write events.csv, users.csv and hints.csv.")],
    xes: Annotated[bool, typer.Option("--xes", help="Write events.xes instead of events.csv.")] = False,
    db: StoreOption = None,
) -> None:
    """Write the store's events and people as files that import reads back."""
    from db.exporting import export_store

    with existing_store(db) as store:
        typer.echo(export_store(store, out, xes))

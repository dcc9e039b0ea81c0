"""Commands that move data into and out of the store."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import StoreOption, existing_store, store_path
from assistant.cli.reading import reads_events
from db.tabular.memory import without_cycle_collection
from db.tabular.options import ReadingOptions

app = typer.Typer()


@app.command("import")
@reads_events
def import_events(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Events as CSV, .xlsx or .xes, packed as .gz or not.")],
    users: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Profiles: user and one column per attribute.")
    ] = None,
    db: StoreOption = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Add a file of events to the store: all of it or nothing, and nothing twice."""
    with without_cycle_collection():  # Loading SQLAlchemy makes many objects too.
        from db.importing import import_log, read_log
        from db.store import Store

        log = read_log(file, users, reading)
        with Store.open(store_path(db)) as store:
            typer.echo(import_log(store, log))
        del log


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

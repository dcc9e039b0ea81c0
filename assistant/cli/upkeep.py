"""Commands that merge stores, delete from them and look after their backups."""

import sys
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.options import StoreOption, store_path
from assistant.errors import UserError
from assistant.home import Home

if TYPE_CHECKING:
    from db.recovery.backups import Backups

app = typer.Typer()


@app.command()
def merge(
    others: Annotated[
        list[Path], typer.Argument(metavar="OTHER.db...", help="Stores to take from; they stay unchanged.")
    ],
    preview: Annotated[bool, typer.Option("--preview", help="Say what would be added, and add nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Remove people whom another store has forgotten.")] = False,
    other_study: Annotated[bool, typer.Option("--other-study", help="Take in another study's store too.")] = False,
    db: StoreOption = None,
) -> None:
    """Add what other stores hold and this one lacks: all of it or nothing, and nothing twice."""
    from assistant.study.folder import study_beside
    from db.merging import RemovalNotAgreedError, merge_stores
    from db.store import Store

    path = store_path(db)
    is_new = not Store.exists(path)
    is_kept = not is_new
    try:
        with Store.open(path) as store:
            run = partial(merge_stores, store, others, preview, adopt_key=is_new, takes_studies=db is not None)
            run = partial(run, study=study_beside(path), mixes_studies=other_study)
            try:
                result = run(may_remove=yes)
            except RemovalNotAgreedError as warning:
                if not _agrees(f"{warning} Go ahead?"):
                    raise UserError(f"{warning}\nNothing was merged. Add --yes to go ahead.") from None
                result = run(may_remove=True)
            typer.echo(result)
            is_kept |= not preview
    finally:
        if not is_kept:
            path.unlink(missing_ok=True)


@app.command()
def forget(
    user: Annotated[str, typer.Argument(metavar="USER", help="The person's code.")],
    yes: Annotated[bool, typer.Option("--yes", help="Confirm; this cannot be undone.")] = False,
    db: StoreOption = None,
) -> None:
    """Remove a person from the store, its backups and the models trained on them, for good."""
    if not yes:
        raise UserError(f'This deletes everything about "{user}" and cannot be undone. Add --yes to go ahead.')
    from assistant.settings import Settings, load_settings, save_settings
    from db.deletion import forgetting
    from db.store import Store

    with Store.open(store_path(db), create=False) as store:
        typer.echo(forgotten := forgetting.forget(store, user))
    home = Home.default()
    if store.path == home.store.resolve() and (settings := load_settings(home.settings)).person == user:
        # The settings hold the code too, and whoever sits here next has agreed to nothing.
        save_settings(settings.changed(person=Settings().person, consented=False), home.settings)
    if forgotten.set_aside and _agrees("Delete the damaged files too, with whatever else they hold?"):
        _delete_set_aside(store.backups, forgotten.set_aside)


@app.command()
def backups(
    delete_set_aside: Annotated[
        bool, typer.Option("--delete-set-aside", help="Delete the files set aside, with whatever only they hold.")
    ] = False,
    db: StoreOption = None,
) -> None:
    """List a store's backups, and the files that were set aside after damage."""
    from db.store import Store

    with Store.open(store_path(db), create=False) as store:
        kept = store.backups
    if delete_set_aside:
        _delete_set_aside(kept, kept.set_aside_files())
    for file in kept.newest_first():
        typer.echo(f"Backup of {datetime.fromtimestamp(file.stat().st_mtime):%Y-%m-%d %H:%M}: {file}")
    for file in kept.set_aside_files():
        holds = "the store has all that it holds" if kept.is_salvaged(file) else "merge it to take what can be read"
        typer.echo(f"Set aside ({holds}): {file}")
    if not kept.newest_first():
        typer.echo("There is no backup yet.")


def _delete_set_aside(kept: "Backups", files: list[Path]) -> None:
    for file in kept.delete_set_aside(files):
        typer.echo(f"Deleted {file}")


def _agrees(question: str) -> bool:
    """A script, which cannot be asked, has not agreed."""
    return sys.stdin.isatty() and typer.confirm(question, err=True)

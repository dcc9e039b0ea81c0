"""Commands that merge stores and delete from them."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import StoreOption, store_path
from assistant.errors import UserError
from assistant.home import Home

app = typer.Typer()


@app.command()
def merge(
    others: Annotated[
        list[Path], typer.Argument(metavar="OTHER.db...", help="Stores to take from; they stay unchanged.")
    ],
    preview: Annotated[bool, typer.Option("--preview", help="Say what would be added, and add nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Remove people whom another store has forgotten.")] = False,
    db: StoreOption = None,
) -> None:
    """Add what other stores hold and this one lacks: all of it or nothing, and nothing twice."""
    from db.merging import RemovalNotAgreedError, merge_stores
    from db.store import Store

    path = store_path(db)
    is_new = not path.exists()
    is_kept = not is_new
    try:
        with Store.open(path) as store:
            run = partial(merge_stores, store, others, preview, adopt_key=is_new, takes_studies=db is not None)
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
        typer.echo(forgetting.forget(store, user))
    home = Home.default()
    if store.path == home.store.resolve() and (settings := load_settings(home.settings)).person == user:
        # The settings hold the code too, and whoever sits here next has agreed to nothing.
        save_settings(settings.changed(person=Settings().person, consented=False), home.settings)


def _agrees(question: str) -> bool:
    """A script, which cannot be asked, has not agreed."""
    return sys.stdin.isatty() and typer.confirm(question, err=True)

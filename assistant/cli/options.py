"""Options that several commands share, and their checks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.errors import UserError
from assistant.home import Home

if TYPE_CHECKING:
    from db.store import Store

_SQLITE_HEADER = b"SQLite format 3\0"

StoreOption = Annotated[Path | None, typer.Option("--db", metavar="FILE", help="The store. Default: your own.")]


def store_path(chosen: Path | None) -> Path:
    return chosen or Home.default().create().store


def existing_store(chosen: Path | None) -> "Store":
    from db.store import Store  # Like every import inside a command, it would slow `--help` down.

    return Store.open(store_path(chosen), create=False)


def check_output(out: Path | None, *inputs: Path | None) -> None:
    """An output takes the place of whatever has its name, so a slip must be caught before the work."""
    if out is None or not out.exists():
        return
    if not out.is_file():
        raise UserError(f"{out} is not a file. Give the name of a file for the output.")
    if out.resolve() in [path.resolve() for path in inputs if path]:
        raise UserError(f"{out} is being read. Choose another name for the output.")
    with out.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
            raise UserError(f"{out} is a database and would be replaced. Choose another name for the output.")


def check_model_output(out: Path | None, source: Path) -> None:
    from trainer.runtime.archive import is_archive

    check_output(out, source)
    if out and out.exists() and out.stat().st_size and out.suffix != ".foretask" and not is_archive(out):
        raise UserError(f"{out} exists and is not a model. Choose another name, such as model.foretask.")

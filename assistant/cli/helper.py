"""`helper install` and `helper remove`."""

import sys
from typing import TYPE_CHECKING

import typer

from assistant.errors import UserError

if TYPE_CHECKING:
    from assistant.capture.linux.wayland.helper import Helper

app = typer.Typer()


@app.command()
def install() -> None:
    """Install the helper for your account, and say if a new login is needed."""
    from assistant.capture.linux.wayland import installation

    typer.echo(installation.install(_helper()).message)


@app.command()
def remove() -> None:
    """Stop the helper and delete its files."""
    from assistant.capture.linux.wayland import installation

    typer.echo("The helper is removed." if installation.remove(_helper()) else "The helper was not installed.")


def _helper() -> "Helper":
    from assistant.capture.linux import is_wayland
    from assistant.capture.linux.wayland.helper import desktop_helper

    if sys.platform != "linux" or not is_wayland():
        raise UserError("This is not a Wayland session. Only GNOME and KDE under Wayland need the helper.")
    if (helper := desktop_helper()) is None:
        raise UserError("There is no helper for this desktop, only for GNOME and KDE.")
    return helper

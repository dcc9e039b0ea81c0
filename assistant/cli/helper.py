"""`helper install` and `helper remove`."""

import typer

app = typer.Typer()


@app.command()
def install() -> None:
    """Install the helper for your account, and say if a new login is needed."""
    from assistant.capture.linux.wayland import installation

    typer.echo(installation.install().message)


@app.command()
def remove() -> None:
    """Stop the helper and delete its files."""
    from assistant.capture.linux.wayland import installation

    typer.echo("The helper is removed." if installation.remove() else "The helper was not installed.")

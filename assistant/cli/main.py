"""Gathers the commands."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli import behaviour, capture, data, discovery, evaluation, guide, helper, models, study, upkeep
from assistant.cli.tray import start_tray
from assistant.home import Home

# Plain help: Rich's takes longer to import than everything else here.
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for commands in (capture, data, upkeep, models, evaluation, discovery):
    app.add_typer(commands.app)
app.add_typer(behaviour.app, name="behaviour", help="Track how a person is navigating.", no_args_is_help=True)
app.add_typer(guide.app, name="guide", help="Pass tasks on to colleagues.", no_args_is_help=True)
app.add_typer(helper.app, name="helper", help="Hear clicks on GNOME and KDE under Wayland.", no_args_is_help=True)
app.add_typer(study.app, name="study", help="Run a usability study or a data collection.", no_args_is_help=True)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        typer.echo(f"foretask {metadata.version('foretask')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def tray(
    context: typer.Context,
    guide: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, help="Open a guide or an invitation.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Foretask learns desktop tasks and points at the next step. With no command, it starts in the tray."""
    if context.invoked_subcommand is None:
        start_tray(str(guide.absolute()) if guide else "")


@app.command()
def demo(
    app_only: Annotated[bool, typer.Option("--app-only", help="Start the practice application alone.")] = False,
) -> None:
    """A guided first try on a practice application, with a model of simulated users."""
    if app_only:
        from assistant.ui.onboarding.practice_mail import main

        main([])
    else:
        from assistant.ui.onboarding.demo import run_demo

        run_demo(Home.default().create().demo)

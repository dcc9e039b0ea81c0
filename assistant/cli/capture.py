"""`record` and `doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import StoreOption, store_path

app = typer.Typer()


@app.command()
def record(
    apps: Annotated[
        list[str], typer.Option("--app", metavar="NAME", help="An application to record. Naming it is the consent.")
    ],
    more_apps: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="More applications.")] = None,
    sites: Annotated[
        list[str] | None, typer.Option("--site", metavar="SITE", help="A site to record in a browser; '*' for all.")
    ] = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Who is recorded. Default: you.")] = None,
    goal: Annotated[
        str | None, typer.Option(metavar="NAME", help="Teach: the recording is one example of this task.")
    ] = None,
    behaviour: Annotated[str | None, typer.Option(metavar="NAME", help="Label the recording with a behaviour.")] = None,
    read_pages: Annotated[bool, typer.Option("--read-pages", help="Measure pages, for behaviour tracking.")] = False,
    site_map: Annotated[Path | None, typer.Option(metavar="FILE", help="A site map; implies --read-pages.")] = None,
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Stop after this long. Default: Ctrl+C.")] = None,
    db: StoreOption = None,
) -> None:
    """Record chosen applications, without windows."""
    from assistant.capture.events import Policy
    from assistant.capture.process.supervisor import CaptureProcess
    from assistant.engine import headless
    from db.store import Store

    policy = Policy(
        apps=(*apps, *(more_apps or ())),
        sites=tuple(sites or ()),
        read_pages=read_pages or site_map is not None,
        site_map=str(site_map.absolute()) if site_map else "",
    )
    plan = headless.RecordingPlan(
        policy, headless.own_code() if user is None else user.strip(), goal, behaviour, seconds
    )
    plan.check()
    with Store.open(store_path(db)) as store:
        if store.notice:
            typer.echo(store.notice, err=True)
        headless.record(store, CaptureProcess(), plan, lambda line: typer.echo(line, err=True))


@app.command()
def doctor() -> None:
    """Show what works on this desktop, and how to mend what does not."""
    from assistant.capture.platforms import checks
    from assistant.home import Home
    from assistant.settings import load_settings

    found = checks(load_settings(Home.default().settings).apps)
    width = max(len(check.name) for check in found)
    for check in found:
        typer.echo(f"{'ok' if check.ok else 'PROBLEM':<9}{check.name:<{width + 2}}{check.message}")
    if not all(check.ok for check in found):
        raise typer.Exit(1)

"""Passing tasks on as a guide or a document, and finding them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import StoreOption, check_model_output, check_output, store_path
from assistant.errors import UserError
from assistant.home import SEARCH, Home

app = typer.Typer()


@app.command()
def export(
    title: Annotated[str, typer.Option(metavar="T", help="A later edition with the same title replaces this one.")],
    out: Annotated[Path, typer.Option(metavar="GUIDE", help="The file to write, such as invoices.foretask.")],
    tasks: Annotated[
        list[str] | None,
        typer.Option(
            "--task",
            metavar="NAME",
            help="A task to share. Repeatable. Default: all but those left out last time.",
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the review without being asked.")] = False,
    db: StoreOption = None,
) -> None:
    """Print every name that the guide will hold, and write the guide once you accept them."""
    from assistant.engine.guides.drafts import draft_guide, export_guide, guide_title
    from assistant.engine.guides.written import left_out_of, note_written, written_guides
    from db.queries.goals import list_goals
    from db.store import Store
    from db.words import counted

    title, source, home = guide_title(title), store_path(db), Home.default()
    check_model_output(out, source)
    with Store.open(source, create=False) as store:
        taught = [goal.name for goal in list_goals(store)]
        if not taught:
            raise UserError("There is nothing to share yet. Teach a task first.")
        omitted = [] if tasks else left_out_of(written_guides(home, store), store, title)
        if omitted := [name for name in taught if name in omitted]:
            typer.echo(f"Left out, as in the last edition: {', '.join(omitted)}. Choose tasks with --task.", err=True)
        draft = draft_guide(store, [name for name in _chosen(tasks, taught, "store") if name not in omitted])
        if withheld := draft.withheld.intersection(draft.whole.names()):
            advice = "To share them, tick them in “Share tasks” under Guides."
            typer.echo(f"Names and pictures that stay withheld: {len(withheld):,}. {advice}", err=True)
        apps = draft.needed_apps(())
        _review("title", title)
        for needed in apps:
            _review("site" if needed.is_site else "application", needed.name)
        for name in draft.names():
            _review(name.kind, f"{name.attribute} = {name.text}" if name.attribute else name.text)
        if draft.unreadable_steps:
            left_out = counted(draft.unreadable_steps, "step")
            typer.echo(f"Left out because their names are scrambled: {left_out}.", err=True)
        if not (yes or typer.confirm("These are all the names in the guide. Write it?", err=True)):
            raise UserError("Nothing was written. To leave names out, use “Share tasks” under Guides.")
        note_written(home, store, export_guide(store, draft, title, apps, out), out, draft.tasks)
    typer.echo(f"Wrote {out}. A colleague opens it under Guides.", err=True)


@app.command()
def document(
    guide: Annotated[Path, typer.Argument(metavar="GUIDE", exists=True, dir_okay=False, help="A guide's file.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write: .html, .pdf or .md.")],
    tasks: Annotated[
        list[str] | None, typer.Option("--task", metavar="NAME", help="A task to print. Repeatable. Default: all.")
    ] = None,
) -> None:
    """Write a guide as one file of numbered steps, with their notes and pictures."""
    from datetime import date

    from assistant.engine.documents.content import compose
    from assistant.engine.guides.installed import read_guide
    from assistant.engine.hints.library import Library
    from assistant.ui.documents.saving import format_of, save_document
    from db.keys import ActionKey

    format_of(out)
    check_output(out, guide)
    edition, library = read_guide(guide).edition, Library.open(ActionKey(), [guide])
    if library.problems:
        raise UserError(library.problems[0])
    chosen = _chosen(tasks, library.goals, "guide")
    title = chosen[0] if tasks and len(chosen) == 1 else edition.title
    save_document(compose(library, chosen, title, date.fromtimestamp(edition.exported_at)), out)
    typer.echo(f"Wrote {out}.", err=True)


@app.command()
def team(
    folder: Annotated[Path | None, typer.Argument(metavar="FOLDER", help="Default: print the present one.")] = None,
    stop: Annotated[bool, typer.Option("--stop", help="Follow no folder. Its guides stay.")] = False,
) -> None:
    """Follow a shared folder, whose guides then appear and update by themselves while Foretask runs."""
    from assistant.engine.guides.team import set_team_folder, team_folder

    home = Home.default()
    if folder or stop:
        set_team_folder(home.create(), None if stop else folder)
    typer.echo(team_folder(home) or "No folder is followed.")


@app.command()
def search() -> None:
    """Open “How do I…?”. Give this command a shortcut of your desktop, and it works in every application."""
    from assistant.cli.tray import start_tray

    start_tray(SEARCH)


def _review(kind: str, text: str) -> None:
    """One line for each name: line breaks, and whatever else a terminal would act on, are written as escapes."""
    escaped = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)
    typer.echo(f"{kind}: {escaped}")


def _chosen(typed: Sequence[str] | None, known: Sequence[str], holder: str) -> list[str]:
    from trainer.runtime.trees.attributes import spelling_key

    spellings = {spelling_key(name): name for name in known}
    if unknown := [name for name in typed or () if spelling_key(name) not in spellings]:
        raise UserError(f"There is no task “{unknown[0]}”. The {holder} has: {', '.join(known)}.")
    # Two tasks may differ only in their spelling, so the exact name comes first.
    return list(dict.fromkeys(name if name in known else spellings[spelling_key(name)] for name in typed or known))

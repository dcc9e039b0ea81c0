"""Passing tasks on as a guide."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import StoreOption, check_model_output, store_path
from assistant.errors import UserError

app = typer.Typer()


@app.command()
def export(
    title: Annotated[str, typer.Option(metavar="T", help="A later edition with the same title replaces this one.")],
    out: Annotated[Path, typer.Option(metavar="GUIDE", help="The file to write, such as invoices.foretask.")],
    tasks: Annotated[
        list[str] | None, typer.Option("--task", metavar="NAME", help="A task to share. Repeatable. Default: all.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the review without being asked.")] = False,
    db: StoreOption = None,
) -> None:
    """Print every name that the guide will hold, and write the guide once you accept them."""
    from assistant.engine.guides.drafts import draft_guide, export_guide
    from db.queries.goals import goal_name, list_goals
    from db.store import Store
    from db.words import counted
    from trainer.runtime.trees.attributes import spelling_key

    title, source = goal_name(title), store_path(db)
    check_model_output(out, source)
    with Store.open(source, create=False) as store:
        taught = {spelling_key(goal.name): goal.name for goal in list_goals(store) if goal.examples}
        if not taught:
            raise UserError("There is nothing to share yet. Teach a task first.")
        if unknown := [name for name in tasks or () if spelling_key(name) not in taught]:
            raise UserError(f"There is no task “{unknown[0]}”. The store has: {', '.join(taught.values())}.")
        draft = draft_guide(store, {taught[spelling_key(name)] for name in tasks or taught.values()})
        apps = draft.needed_apps(())
        typer.echo(f"title: {title}")
        for needed in apps:
            typer.echo(f"{'site' if needed.is_site else 'application'}: {needed.name}")
        for name in draft.names():
            typer.echo(f"{name.kind}: {f'{name.attribute} = ' if name.attribute else ''}{name.text}")
        if draft.unreadable_steps:
            left_out = counted(draft.unreadable_steps, "step")
            typer.echo(f"Left out because their names are scrambled: {left_out}.", err=True)
        if not (yes or typer.confirm("These are all the names in the guide. Write it?", err=True)):
            raise UserError("Nothing was written. To leave names out, use “Share tasks” under Guides.")
        export_guide(store, draft, title, apps, out)
    typer.echo(f"Wrote {out}. A colleague opens it under Guides.", err=True)

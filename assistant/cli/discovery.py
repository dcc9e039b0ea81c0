"""Finding routines in unlabelled history."""

from typing import Annotated

import typer

from assistant.cli.options import StoreOption, existing_store
from assistant.errors import UserError

app = typer.Typer()


@app.command()
def discover(
    db: StoreOption = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Search only this person's history.")] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="N=NAME", help="Make routine N a task, with its occurrences as examples. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="List the routines with every occurrence.")] = False,
) -> None:
    """List the routines that are repeated but were never taught, or name some."""
    from assistant.engine.learning.routines import adopt_routine, find_routines, routines_to_json
    from db.keys import is_token
    from db.queries.people import list_people

    names = dict(map(_numbered, name or ()))
    with existing_store(db) as store:
        if user is not None and user not in list_people(store):
            raise UserError(f"The store has nobody with the id '{user}'.")
        routines = find_routines(store, user)
        if max(names, default=0) > len(routines):
            raise UserError(f"There is no routine {max(names)}: {len(routines)} found. List them without --name.")
        for number, goal in names.items():
            typer.echo(f"“{goal}” has {adopt_routine(store, routines[number - 1], goal)} new examples.")
    if names:
        typer.echo("Run `foretask train` to learn from them. The remaining routines have new numbers.", err=True)
    elif as_json:
        typer.echo(routines_to_json(routines))
    elif not routines:
        typer.echo("No routines found. A routine is a run of steps done at least three times, and not yet taught.")
    else:
        for number, routine in enumerate(routines, 1):
            people = f" by {routine.people} people" if routine.people > 1 else ""
            typer.echo(f"{number}. {len(routine.steps)} steps, done {len(routine.occurrences)} times{people}")
            for step in routine.steps:
                typer.echo(f"     {'(a control whose name is kept private)' if is_token(step) else step}")
        typer.echo('To make one a task, run this again with, for example, --name "1=File a report".', err=True)


def _numbered(text: str) -> tuple[int, str]:
    number, _, goal = (part.strip() for part in text.partition("="))
    if not (number.isdecimal() and len(number) < 6 and int(number) > 0 and goal):
        raise UserError(f"--name needs a routine's number and a name, as in \"1=File a report\", not '{text}'.")
    return int(number), goal

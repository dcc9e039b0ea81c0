"""Training goal models and predicting with them."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from assistant.cli.options import StoreOption, check_model_output, check_output, existing_store, store_path
from assistant.cli.progress import progress_bar
from assistant.cli.reading import reads_events
from assistant.errors import UserError
from assistant.home import Home
from db.tabular.options import ReadingOptions

app = typer.Typer()
GoalMethodOption = Literal["auto", "hmm-tree", "single-hmm", "crf-tree", "single-crf"]


@app.command()
def train(
    db: StoreOption = None,
    out: Annotated[Path | None, typer.Option(metavar="MODEL", help="Default: the model that guides you.")] = None,
    method: Annotated[
        GoalMethodOption | None,
        typer.Option(help="auto, the default, is the most accurate; the rest are as published."),
    ] = None,
    engine: Annotated[
        str, typer.Option(metavar="numpy|hmmlearn", help="What runs Baum-Welch. hmmlearn alone means hmm-tree.")
    ] = "numpy",
    prune: Annotated[bool, typer.Option(help="Keep only the splits that hold up on held-out people.")] = True,
    iterations: Annotated[int | None, typer.Option(min=1, metavar="N", help="Steps of each iterative fit.")] = None,
    states: Annotated[
        str | None,
        typer.Option(metavar="N|cv", help="Hidden states of hmm-tree and single-hmm. Default: one for each action."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="Cores to use; the model is the same.")] = 1,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Decides who is held out.")] = 0,
) -> None:
    """Learn a model from the store's episodes."""
    from assistant.engine.learning.training import keep_options, train_store

    source = store_path(db)
    if out is None and db is not None and db.resolve() != Home.default().store.resolve():
        out = db.with_suffix(".foretask")  # Another store's model must not replace the one that guides its owner.
    out = out or Home.default().create().model
    check_model_output(out, source)
    chosen_states = int(states) if states and states.isdecimal() else states
    options = {"method": method, "engine": engine, "prune": prune, "iterations": iterations, "states": chosen_states}
    with existing_store(db) as store, progress_bar("Training") as progress:
        model = train_store(store, out, progress, None, jobs=jobs, seed=seed, **options)
    if out.resolve() == Home.default().model.resolve():
        keep_options(Home.default(), options)
    episodes = sum(tree.episodes for tree in model.goals.values())
    typer.echo(f"Wrote {out} (goals: {len(model.goals):,}, episodes: {episodes:,}).", err=True)


@app.command()
@reads_events
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Actions: user, action and, if known, episode.")],
    users: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Profiles: user and one column per attribute.")
    ] = None,
    threshold: Annotated[float, typer.Option(metavar="0..1", help="The confidence above which a row is shown.")] = 0.7,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Default: standard output.")] = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Give the likeliest goal and next action after each row of a file."""
    from assistant.engine.learning.predicting import HEADER, answer_rows, cautions
    from db.tabular.event_logs import read_events_file
    from db.tabular.profiles import read_profiles_for
    from db.tabular.tables import write_table
    from trainer.runtime.model import Model

    if not 0 <= threshold <= 1:
        raise UserError("The threshold must be from 0 to 1, such as 0.7 for 70%.")
    check_output(out, model, file, users)
    trained, log = Model.load(model), read_events_file(file, reading, with_labels=False)
    table, remarks = log.table, log.notes
    profiles: dict[str, dict[str, str]] = {}
    if users and len(table):
        profiles, _, notes = read_profiles_for(users, set(table.columns["user"]), reading.decimal)
        remarks += notes
    answers = answer_rows(trained, table, profiles, threshold)
    for caution in (*remarks, *cautions(trained, table, profiles)):
        typer.echo(caution, err=True)
    write_table(out, HEADER, (row for _, row in sorted(zip(log.positions, answers, strict=True))))

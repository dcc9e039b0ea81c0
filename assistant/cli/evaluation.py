"""Looking inside a model, and comparing methods."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli.options import StoreOption, existing_store
from assistant.cli.progress import progress_bar
from assistant.errors import UserError
from assistant.home import Home

app = typer.Typer()

_METHODS_HELP = (
    "Separated by commas: auto, single-hmm, hmm-tree, hmm-tree-unpruned, the same three with crf,"
    " {bayes,svm,tree}-{attributes,trigrams}, or the groups hmm, crf, baselines and all. "
    "Default: all but CRF trees; with --stream, auto."
)


@app.command()
def show(
    model: Annotated[Path | None, typer.Argument(metavar="[MODEL]", help="Default: the model that guides you.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the trees as JSON.")] = False,
) -> None:
    """Print each goal's tree, user types, usual paths and transition probabilities."""
    from trainer.runtime.model import Model
    from trainer.runtime.trees.outline import outline, outline_document

    if model is None and not Home.default().model.exists():
        raise UserError("You have no model yet. Teach a task, or name a model file.")
    opened = Model.load(model or Home.default().model)
    text = json.dumps(outline_document(opened), indent=2) if as_json else outline(opened)
    typer.echo(text.encode(errors="replace"))  # UTF-8 in any locale, as all other output is.


@app.command()
def evaluate(
    db: StoreOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="REPORT.html", dir_okay=False, help="Write the report, and REPORT.csv beside it."),
    ] = None,
    methods: Annotated[str, typer.Option(metavar="NAMES", show_default=False, help=_METHODS_HELP)] = "default",
    splits: Annotated[int, typer.Option(metavar="N", help="Random 70/30 splits of the people.")] = 10,
    steps: Annotated[int, typer.Option(metavar="N", help="Judge the first N actions of each episode.")] = 10,
    threshold: Annotated[float, typer.Option(metavar="SHARE", help="Confidence that a hint must exceed.")] = 0.7,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Cores to use. Default: all.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides who is held out.")] = 0,
    stream: Annotated[
        bool, typer.Option("--stream", help="Score the live hints in unbroken work, with and without profiles.")
    ] = False,
) -> None:
    """Compare the methods on people they were not trained on."""
    from assistant.engine.learning.corpus import load_corpus
    from assistant.engine.learning.everyday import everyday_actions
    from db.deletion.copies import note_export
    from db.files import write_text
    from db.tabular.tables import write_table
    from trainer.evaluation import evaluate as run_protocol
    from trainer.evaluation.results import Evaluation, Row
    from trainer.evaluation.streams import StreamEvaluation, StreamRow, evaluate_streams

    columns = StreamRow._fields if stream else Row._fields
    if out:
        _check_destination(out, (Row._fields, StreamRow._fields))
    with existing_store(db) as store:
        episodes = load_corpus(store)
    evaluation: Evaluation | StreamEvaluation
    with progress_bar("Evaluating") as progress:
        if stream:
            methods = "auto" if methods == "default" else methods
            everyday = everyday_actions(episodes)
            evaluation = evaluate_streams(episodes, methods, splits, threshold, jobs, seed, progress, everyday)
        else:
            evaluation = run_protocol(episodes, methods, splits, steps, threshold, jobs, seed, progress)
    typer.echo(evaluation.summary())
    for caution in evaluation.cautions():
        typer.echo(caution, err=True)
    if out is None:
        typer.echo("Add --out REPORT.html for the full report.", err=True)
        return
    write_text(out, evaluation.html())
    write_table(out.with_suffix(".csv"), columns, evaluation.rows())
    typer.echo(f"Wrote {out} and {out.with_suffix('.csv')}.", err=True)
    with existing_store(db) as store:
        # A usual path may be one person's, so forgetting them must mention the report.
        note_export(store, out, {episode.user for episode in episodes if episode.goal})


def check_report_name(report: Path) -> None:
    if report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The report is a web page: give --out a name that ends in .html, not {report.name}.")


def _check_destination(report: Path, headers: Sequence[Sequence[str]]) -> None:
    """Before the long run. The table's name is implied, so it must never replace somebody's data."""
    check_report_name(report)
    table = report.with_suffix(".csv")
    if table.exists():
        with table.open("rb") as file:
            if not file.read(1000).startswith(tuple(",".join(columns).encode() for columns in headers)):
                raise UserError(f"{table} is not from an evaluation and would be replaced. Choose another --out.")
    report.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(report.parent, os.W_OK):
        raise UserError(f"{report.parent} cannot be written to. Choose another --out.")

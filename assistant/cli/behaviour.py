"""Learning, tracking and evaluating how people navigate."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli.options import StoreOption, check_model_output, check_output, existing_store, store_path
from assistant.cli.progress import progress_bar
from assistant.cli.reading import reads_frames
from assistant.errors import UserError
from assistant.home import Home
from db.tabular.options import ReadingOptions

if TYPE_CHECKING:
    from collections.abc import Sequence

    from assistant.engine.behaviour.frames_file import FramesFile
    from trainer.behaviour.options import Options
    from trainer.runtime.behaviour.model import BehaviourModel

app = typer.Typer()


class BehaviourMethodOption(StrEnum):
    AUTO = "auto"
    HMM = "hmm"
    MS_HMM = "ms-hmm"
    MC = "mc"
    MS_MC = "ms-mc"
    MLP = "mlp"


FramesArgument = Annotated[Path, typer.Argument(metavar="FRAMES.csv")]
ModelArgument = Annotated[Path, typer.Argument(metavar="MODEL")]
TableOption = Annotated[Path | None, typer.Option(metavar="CSV", help="Default: standard output.")]
StreamsOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=FEATURE,...", help="A stream of ms-hmm or ms-mc. Default: by names like STREAM.FEATURE."
    ),
]
StatesOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="States of a Markov model. Default: 7, or 3 in each stream.")
]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31, metavar="N", help="The same seed gives the same result.")]
ClustersOption = Annotated[int | None, typer.Option(min=2, metavar="N", help="Default: the best by F-statistic.")]
UserOption = Annotated[str | None, typer.Option(metavar="ID", help="Only this person in the store.")]
SecondsOption = Annotated[int, typer.Option(min=1, max=3600, metavar="N", help="Length of a frame cut from the store.")]


@app.command()
def frames(
    db: StoreOption = None, out: TableOption = None, seconds: SecondsOption = 60, user: UserOption = None
) -> None:
    """Export the nine features of what was recorded in a browser."""
    from assistant.engine.behaviour.training import export_frames

    check_output(out, store_path(db))
    with existing_store(db) as store:
        count, refusing = export_frames(store, out, seconds, user)
    typer.echo(
        f"Frames: {count:,}." + f" Left out, as they refused sharing: {refusing} people." * bool(refusing), err=True
    )


@app.command()
@reads_frames
def train(
    file: Annotated[Path | None, typer.Argument(metavar="[FRAMES.csv]", help="Default: frames from the store.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Default, from your store: the tray's model.")
    ] = None,
    method: Annotated[
        BehaviourMethodOption, typer.Option(help="auto tracks best; the rest are as published.")
    ] = BehaviourMethodOption.AUTO,
    stream: StreamsOption = None,
    states: StatesOption = None,
    seed: SeedOption = 0,
    db: StoreOption = None,
    user: UserOption = None,
    seconds: SecondsOption = 60,
    *,
    reading: ReadingOptions,
) -> None:
    """Learn a behaviour model from labelled frames."""
    if out is None and (file or db):
        raise UserError("Give --out MODEL. Only a model of your own store goes to the tray by default.")
    if file and (db or user):
        raise UserError("Give either a frames file or --db and --user, not both.")
    out, options = out or Home.default().create().behaviour_model, _options(method, stream, states, seed)
    check_model_output(out, file or store_path(db))
    if file:
        from trainer.behaviour.fitting import fit
        from trainer.runtime.behaviour.model_file import save_model

        learned = _read(file, reading).frames
        save_model(fit(learned, options), out)
    else:
        from assistant.engine.behaviour.training import train_from_store

        with existing_store(db) as store:
            learned = train_from_store(store, out, options, seconds, user)
    counts = ", ".join(f"{name}: {(learned.labels == name).sum():,}" for name in learned.behaviours)
    typer.echo(f"Wrote {out} (frames of {counts}).", err=True)


@app.command()
@reads_frames
def track(
    model: ModelArgument,
    file: FramesArgument,
    out: TableOption = None,
    best_path: Annotated[bool, typer.Option("--best-path", help="Use later frames too, as the paper does.")] = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Label each frame from itself and earlier frames."""
    loaded, asked = _open(model, file, out, reading)
    asked.write_frame_answers(loaded.best_path(asked.frames) if best_path else loaded.track(asked.frames), out)


@app.command()
@reads_frames
def classify(model: ModelArgument, file: FramesArgument, out: TableOption = None, *, reading: ReadingOptions) -> None:
    """Give each whole session one label."""
    loaded, asked = _open(model, file, out, reading)
    asked.write_session_answers(asked.frames, loaded.classify(asked.frames), out)


@app.command()
@reads_frames
def cluster(
    file: FramesArgument,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Write each recording's cluster.")] = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Save the clusters as a model.")
    ] = None,
    clusters: ClustersOption = None,
    name: Annotated[
        list[str] | None, typer.Option(metavar="N=NAME", help="Name a cluster; several may share one.")
    ] = None,
    cut: Annotated[int | None, typer.Option(min=1, metavar="N", help="Cut sessions into pieces of N frames.")] = None,
    method: Annotated[
        BehaviourMethodOption, typer.Option(metavar="hmm|ms-hmm|mc|ms-mc", help="Each cluster's model.")
    ] = BehaviourMethodOption.HMM,
    stream: StreamsOption = None,
    states: StatesOption = None,
    seed: SeedOption = 0,
    *,
    reading: ReadingOptions,
) -> None:
    """Find behaviours without labels, and describe each."""
    from trainer.behaviour.mixture import describe_clusters, fit_mixture, named
    from trainer.runtime.behaviour.model_file import save_model

    check_output(out, file)
    check_model_output(model, file)
    names, read = _pairs("--name", name), _read(file, reading)
    recordings = read.frames.cut(cut)
    mixture = named(fit_mixture(recordings, _options(method, stream, states, seed), clusters), names)
    if out:
        read.write_session_answers(recordings, mixture.answers, out)
    if model:
        save_model(mixture.model, model)
    typer.echo(describe_clusters(mixture, recordings))


@app.command()
@reads_frames
def evaluate(
    file: FramesArgument,
    out: Annotated[Path | None, typer.Option(metavar="REPORT.html", help="Default: the tables as text.")] = None,
    method: Annotated[
        list[BehaviourMethodOption] | None, typer.Option(help="Only these. Default: all that apply.")
    ] = None,
    unsupervised: Annotated[bool, typer.Option(help="Also score mixtures learned without the labels.")] = True,
    similar: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Confusing these costs a half. Default: the paper's pairs.")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Default: one for each person, or 5 above 30 people.")
    ] = None,
    clusters: ClustersOption = None,
    stream: StreamsOption = None,
    states: StatesOption = None,
    seed: SeedOption = 0,
    *,
    reading: ReadingOptions,
) -> None:
    """Compare the models on people they have not seen."""
    from db.files import write_text
    from trainer.behaviour import evaluation
    from trainer.behaviour.report import report_of, tables_as_text

    check_output(out, file)
    labelled = _read(file, reading).frames
    options = _options(BehaviourMethodOption.AUTO, stream, states, seed)
    pairs = evaluation.similar_pairs(labelled.behaviours, [_listed(pair) for pair in similar or ()])
    if not method and not options.named_streams(labelled.features):
        typer.echo("The multi-stream models are left out: no --stream was given.", err=True)
    systems = evaluation.systems_for(labelled, options, method or (), unsupervised)
    with progress_bar("Evaluating") as progress:
        scores = evaluation.evaluate(labelled, systems, options, folds, clusters, progress)
    report = report_of(scores, file.name, pairs)
    if out:
        write_text(out, report.html())
    typer.echo(f"Wrote {out}." if out else tables_as_text(report), err=bool(out))


def _read(file: Path, reading: ReadingOptions, features: "Sequence[str]" = ()) -> "FramesFile":
    from assistant.engine.behaviour.frames_file import read_frames_file

    read = read_frames_file(file, features, reading)
    if read.left_out:
        typer.echo(f"Not used as features, because they hold no numbers: {', '.join(read.left_out)}.", err=True)
    return read


def _open(model: Path, file: Path, out: Path | None, reading: ReadingOptions) -> "tuple[BehaviourModel, FramesFile]":
    from trainer.runtime.behaviour.model_file import load_model

    check_output(out, model, file)
    loaded = load_model(model)
    asked = _read(file, reading, loaded.features)
    if asked.is_timed and not 0.8 < asked.frames.seconds / loaded.seconds < 1.25:
        typer.echo(
            f"Warning: these frames are {asked.frames.seconds:g} s apart; the model's were {loaded.seconds:g} s.",
            err=True,
        )
    return loaded, asked


def _options(method: BehaviourMethodOption, streams: list[str] | None, states: int | None, seed: int) -> "Options":
    from trainer.behaviour import options

    named = {name: _listed(features) for name, features in _pairs("--stream", streams).items()}
    return options.Options(options.BehaviourMethod(method), named, states, seed)


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    pairs = {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in given or ())}
    if not all(pairs.values()) or len(pairs) < len(given or ()):
        raise UserError(f"Write each {option} as one name or number, then =, then its value, and give each only once.")
    return pairs


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]

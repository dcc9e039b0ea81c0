"""The file in which a machine with guides, but no task of its own, keeps what its ordinary work looks like."""

from pathlib import Path

from trainer.runtime.archive import read_archive, validating, write_archive
from trainer.runtime.model import Model
from trainer.runtime.stream.model import StreamModel

_KIND = "background"


def save_background(background: StreamModel, path: Path) -> None:
    write_archive(path, _KIND, *background.to_archive())


def load_background(path: Path) -> Model:
    """As a model without goals, which a predictor takes before the guides. Its actions are tokens already."""
    document, arrays = read_archive(path, _KIND)
    with validating(path):
        return Model(_KIND, (), (), {}, None, open_world=StreamModel.from_archive(document, arrays, {}))

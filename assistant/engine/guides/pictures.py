"""A guide's pictures: arrays of PNG bytes beside the model's own, in its ZIP file. They are read one at a time."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from assistant.engine.procedures.procedure import picture_name

_MOST_BYTES = 1024 * 1024 + 1024
"""A picture and its array's header."""


def add_guide_pictures(path: Path, pngs: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(path, "a") as archive:
        for name, png in pngs.items():
            with archive.open(_member(name), "w") as member:
                np.save(member, np.frombuffer(png, np.uint8), allow_pickle=False)


def read_guide_picture(path: Path, name: str) -> bytes | None:
    """None if it is missing, too large, or not what its name says, as after the guide was replaced."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_member(name)) as member:
            stored = io.BytesIO(member.read(_MOST_BYTES))
        np.lib.format.read_magic(stored)
        np.lib.format.read_array_header_1_0(stored)
    except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        return None
    png = stored.read()
    return png if picture_name(png) == name else None


def _member(name: str) -> str:
    return f"picture_{name}.npy"

"""The container of every model file: a ZIP of one JSON document and NumPy arrays. Nothing is ever unpickled."""

import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trainer.runtime.errors import ModelFileError

Document: TypeAlias = dict[str, Any]
Arrays: TypeAlias = dict[str, NDArray[Any]]

FORMAT_VERSIONS = {"goal": 2, "background": 2}  # By kind; any other kind is at 1.
MAX_BYTES = 512 * 2**20
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_ARRAYS = 20_000
MAX_COMPRESSION = 250
"""`write_archive` packs even zeros only about 230 to 1."""
_ALWAYS_UNPACKED_BYTES = 8 * 2**20
_DOCUMENT = "model.json"
_WRONG_CONTENT = (ArithmeticError, AttributeError, LookupError, MemoryError, RecursionError, TypeError, ValueError)
_WRONG_CONTAINER = (EOFError, RuntimeError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


def write_archive(path: Path, kind: str, document: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Replace `path` in one step with a file that only its owner can read. Equal content gives equal bytes."""
    version = FORMAT_VERSIONS.get(kind, 1)
    text = json.dumps({"kind": kind, "version": version, "document": document}, allow_nan=False).encode()
    _check_limits(path, len(text), [array.nbytes for array in arrays.values()])
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                with archive.open(_DOCUMENT, "w") as member:
                    member.write(text)
                for name, array in arrays.items():
                    with archive.open(f"{name}.npy", "w") as member:
                        np.save(member, array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def read_archive(path: Path, kind: str) -> tuple[Document, Arrays]:
    """Open a model file of the given kind. Its arrays hold numbers only, and no NaN."""
    with path.open("rb") as file, validating(path), zipfile.ZipFile(file) as archive:
        require(all(member.compress_type in (0, zipfile.ZIP_DEFLATED) for member in archive.infolist()), "compression")
        require(all(member.header_offset >= 0 for member in archive.infolist()), "member positions")
        members = [member for member in archive.infolist() if member.filename != _DOCUMENT]
        size = archive.getinfo(_DOCUMENT).file_size
        _check_limits(path, size, [member.file_size for member in members])
        unpacked = size + sum(member.file_size for member in members)
        if unpacked > max(_ALWAYS_UNPACKED_BYTES, MAX_COMPRESSION * os.fstat(file.fileno()).st_size):
            raise ModelFileError(f"{path} unpacks to over {MAX_COMPRESSION} times its size, which no real model does.")
        with archive.open(_DOCUMENT) as text:
            header = json.loads(text.read(size), parse_constant=lambda name: require(False, name))
        if header["kind"] != kind:
            raise ModelFileError(f"{path} is a {header['kind']!s:.40} model, but a {kind} model is needed here.")
        if header["version"] > FORMAT_VERSIONS.get(kind, 1):
            raise ModelFileError(f"{path} was made by a newer version of Foretask. Update Foretask to open it.")
        require(isinstance(header["document"], dict), "document")
        return header["document"], {
            member.filename.removesuffix(".npy"): _read_array(archive, member) for member in members
        }


def is_archive(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, _DOCUMENT).exists()


@contextmanager
def validating(path: Path) -> Iterator[None]:
    """Wrap the code that turns a file's content into objects: whatever is missing or misshapen becomes one message."""
    try:
        yield
    except (*_WRONG_CONTENT, *_WRONG_CONTAINER) as error:
        raise ModelFileError(f"{path} is damaged or is not a Foretask model ({error!s:.100}).") from error


def require(condition: object, what: str) -> None:
    """State something that a sound file satisfies; for use inside `validating`."""
    if not condition:
        raise ValueError(f"invalid {what}")


def require_indices(array: NDArray[Any], size: int, what: str) -> None:
    require(array.dtype.kind in "iu" and ((array >= 0) & (array < size)).all(), what)


def require_numbers(array: NDArray[Any], shape: tuple[int, ...], what: str, least: float = -1e12) -> None:
    """The upper bound is far above any real value, and low enough that sums and products stay finite."""
    require(array.shape == shape and ((array >= least) & (array <= 1e12)).all(), what)


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(member) as file:
        array: NDArray[Any] = np.lib.format.read_array(file, allow_pickle=False)
    require(array.dtype.kind in "biuf" and not np.isnan(array).any(), member.filename)
    return array


def _check_limits(path: Path, document_bytes: int, array_bytes: list[int]) -> None:
    if document_bytes > MAX_DOCUMENT_BYTES or sum(array_bytes) > MAX_BYTES or len(array_bytes) > MAX_ARRAYS:
        raise ModelFileError(
            f"{path} is too large: a model holds at most {MAX_DOCUMENT_BYTES >> 20} MiB of text"
            f" and {MAX_BYTES >> 20} MiB in {MAX_ARRAYS:,} arrays."
        )

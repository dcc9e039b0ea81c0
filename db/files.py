"""Writing files that only their owner can read and that are never half written."""

import glob
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_RETRY_SECONDS = (0.02, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a private sibling file to write; it takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    os.close(handle)
    draft = Path(name)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while a reader or a virus scanner has either file open, which is seldom for long."""
    for pause in _RETRY_SECONDS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def drafts_of(path: Path) -> list[Path]:
    """What a process that was killed while replacing the file has left beside it."""
    with suppress(OSError):
        return list(path.parent.glob(f".{glob.escape(path.name)}.*.part"))
    return []


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")

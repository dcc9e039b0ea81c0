"""A small, private log of faults. Nothing that was recorded is ever written to it."""

import logging
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from assistant.errors import EXPECTED_ERRORS

_MAX_BYTES = 1 << 20
_log = logging.getLogger("foretask")


def where_raised(error: BaseException) -> str:
    """An exception's place and type but not its message, which may quote a name, a person's code or a query."""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


class _PlacesOnly(logging.Formatter):
    def formatException(self, failure: Any) -> str:
        return where_raised(failure[1])


def log_to(path: Path, show_fault: Callable[[], object]) -> None:
    """Log what any thread fails to catch. `show_fault` is called, on that thread, once for each distinct fault."""
    seen: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        error = record.exc_info and record.exc_info[1]
        if error and record.levelno >= logging.ERROR:
            if where_raised(error) in seen:
                return False
            seen.add(where_raised(error))
            # Whoever catches an expected error also decides how it is shown.
            if record.name == _log.name or not isinstance(error, EXPECTED_ERRORS):
                show_fault()
        return True

    handler: logging.Handler = logging.StreamHandler()
    with suppress(OSError):  # A full or read-only disk is reported by the store, on screen.
        path.touch(mode=0o600)
        handler = logging.FileHandler(path, "w" if path.stat().st_size > _MAX_BYTES else "a", encoding="utf-8")
    handler.addFilter(is_news)
    handler.setFormatter(_PlacesOnly("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    sys.excepthook = lambda kind, error, trace: _log.error("Unexpected fault", exc_info=error)
    threading.excepthook = lambda failure: _log.error("Unexpected fault", exc_info=failure.exc_value)

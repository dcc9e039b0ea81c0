"""The entry point of every Foretask process. It turns a person's mistake into one message."""

import atexit
import gc
import importlib
import io
import os
import sys

from assistant.errors import EXPECTED_ERRORS, explain
from assistant.processes import CHILD_FLAG, CHILD_MODULES


def main() -> None:
    # The matrices are small: BLAS threads would only add start-up time, memory and results that vary by machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    try:
        _dispatch(sys.argv[1:])
    except EXPECTED_ERRORS as error:
        sys.exit(f"foretask: {explain(error)}")


def _dispatch(words: list[str]) -> None:
    match words:
        case [flag, name, *arguments] if flag == CHILD_FLAG and name in CHILD_MODULES:
            importlib.import_module(CHILD_MODULES[name]).main(arguments)
        case []:
            from assistant.cli.tray import start_tray

            start_tray()
        case _:
            from assistant.cli.main import app

            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="backslashreplace")  # A folder's name need not be valid text.
            atexit.register(gc.freeze)  # Or Python would spend 50 ms collecting what is about to go anyway.
            app(prog_name="foretask")


if __name__ == "__main__":
    main()

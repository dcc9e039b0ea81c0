"""The training process. It reports on standard output, one JSON object a line."""

import json
import os
import sys
from pathlib import Path

from assistant.engine.learning.training import train_home
from assistant.errors import EXPECTED_ERRORS, explain
from assistant.home import Home
from db.store import Store


def _report(**message: object) -> None:
    # If the tray has gone this write fails, which ends the process as it should.
    print(json.dumps(message), flush=True)


def main(arguments: list[str]) -> None:
    if sys.platform != "win32":
        # The person goes on working meanwhile, and capture must answer within a click.
        os.nice(10)
    home = Home(Path(arguments[0]))
    try:
        with Store.open(home.store, create=False) as store:
            train_home(store, home, lambda fraction, text: _report(fraction=fraction, text=text))
    except EXPECTED_ERRORS as error:
        _report(problem=explain(error))
        sys.exit(1)

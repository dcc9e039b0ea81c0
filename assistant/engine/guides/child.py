"""The process that fits a guide. It never opens the store: all that it knows comes on standard input."""

import json
import sys

from assistant.errors import EXPECTED_ERRORS, explain
from trainer.fitting import fit
from trainer.runtime.episodes import Episode


def main(arguments: list[str]) -> None:
    order = json.load(sys.stdin.buffer)
    try:
        fit(Episode(*fields) for fields in order["episodes"]).with_notes(order["notes"]).save(arguments[0])
    except EXPECTED_ERRORS as error:
        sys.stdout.buffer.write(explain(error).encode(errors="replace"))
        sys.exit(1)

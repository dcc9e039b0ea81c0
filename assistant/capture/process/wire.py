"""What the tray and the capture process say to each other over their private pipes."""

import pickle
from collections.abc import Iterator
from typing import IO, NamedTuple

from assistant.capture.actions import Action
from assistant.capture.clues import Clues


class Locate(NamedTuple):
    number: int
    action: Action
    clues: Clues | None


class ListApps(NamedTuple):
    number: int


class Ping(NamedTuple):
    """Sent back by the thread that reads the input, to show that it is alive."""


class Reply(NamedTuple):
    number: int
    value: object


class Failure(NamedTuple):
    """Where an unexpected error arose, for the log. An error's message may quote content, so it is left out."""

    trace: str


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Iterator[object]:
    """Until the other process ends."""
    while True:
        try:
            yield pickle.load(pipe)
        except (EOFError, OSError, pickle.UnpicklingError):
            return

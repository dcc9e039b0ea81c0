"""What a person is told of a failure: how to mend it if they can, and never a traceback."""

import logging

from db.errors import StoreError
from trainer.runtime.errors import TrainerError


class UserError(Exception):
    """Something was asked that cannot be done; the message says why and how to mend it."""


EXPECTED_ERRORS = (UserError, StoreError, TrainerError, OSError)
FAULT = "Something went wrong inside Foretask. The details are in foretask.log."


def explain(error: BaseException) -> str:
    """The message to show. An unexpected error is logged, and its own text, meant for programmers, is not shown."""
    if not isinstance(error, EXPECTED_ERRORS):
        logging.getLogger(__name__).warning("Unexpected fault", exc_info=error)
        return FAULT
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)

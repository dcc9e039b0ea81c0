"""The procedures in a store."""

from contextlib import suppress

from pydantic import ValidationError

from assistant.engine.procedures.procedure import Procedure
from db.queries.procedures import UNAPPROVED, read_procedures
from db.store import Store


def unapproved_procedure(store: Store, task: str) -> Procedure | None:
    with suppress(KeyError, TypeError, ValidationError):
        return Procedure.model_validate(read_procedures(store)[task][UNAPPROVED])
    return None


def stored_procedures(store: Store, shared_only: bool = False) -> dict[str, Procedure]:
    """By task. A task whose procedure is damaged goes by its examples, and can be reviewed anew."""
    found = {}
    for task, document in read_procedures(store, shared_only).items():
        with suppress(ValidationError):
            found[task] = Procedure.model_validate(document)
    return found

"""Identities: an action's is a keyed hash of its canonical name, and an imported person's a hash of their code.

An action's *label* is its readable name where the store may hold that, and its *token* otherwise.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID, uuid5

from db.tabular.cells import tidy

_NAMING_VERSION = b"foretask-name-1"
_TOKEN = re.compile(r"#[0-9a-f]{8}:[0-9a-f]{24}")
_IMPORTED_CODES = UUID("6f0c1f0e-5a53-4b0b-9d52-8e0d3c1b7a41")


def imported_id(code: str) -> UUID:
    """An imported code means the same person in stores that are merged; a recorded one, such as "me", need not."""
    return uuid5(_IMPORTED_CODES, code)


def is_imported_id(person: UUID) -> bool:
    return person.version == 5


def is_token(label: str) -> bool:
    return _TOKEN.fullmatch(label) is not None


@dataclass(frozen=True)
class ActionKey:
    """`ActionKey()` is a new key; `ActionKey(other.secret)` gives the same tokens as `other`."""

    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    @cached_property
    def id(self) -> str:
        return hashlib.blake2b(key=self.secret, digest_size=4, person=b"foretask-key").hexdigest()

    def token(self, label: str) -> str:
        if is_token(label):
            return label
        digest = hashlib.blake2b(
            tidy(label).encode(errors="replace"), key=self.secret, digest_size=12, person=_NAMING_VERSION
        )
        return f"#{self.id}:{digest.hexdigest()}"

    def mark(self, person: UUID, evidence: str = "") -> UUID:
        """A tombstone's hash of a person, or of something of theirs. Without the key it confirms no guess."""
        message = person.bytes + evidence.encode(errors="replace")
        return UUID(bytes=hashlib.blake2b(message, key=self.secret, digest_size=16, person=b"foretask-grave").digest())

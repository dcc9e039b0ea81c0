"""An action's identity: a keyed hash of its canonical name.

An action's *label* is its readable name where the store may hold that, and its *token* otherwise.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass, field
from functools import cached_property

from db.tabular.cells import tidy

_NAMING_VERSION = b"foretask-name-1"
_TOKEN = re.compile(r"#[0-9a-f]{8}:[0-9a-f]{24}")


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

"""A package: compressed JSON in a libsodium sealed box, which only the researcher's private key opens."""

import math
import zlib
from pathlib import Path
from typing import Literal, Self
from uuid import UUID

from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, PublicKey, SealedBox
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from assistant.capture.events import EventKind
from assistant.errors import UserError
from db.keys import is_token
from db.queries.field import RecordingPart

PACKAGE_SUFFIX = ".foretask-package"
MOST_EVENTS = 50_000
MOST_BYTES = 32 * 2**20
"""Both sealed and unpacked."""
_HEADER = b"Foretask package 1\n"
_KEY_BYTES = PublicKey.SIZE
_LATEST_TIME = 2**33
_MOST_SEQUENCE = 2**40
_MINUTES_A_DAY = 1440
_NUMBERS = TypeAdapter(dict[str, float])


class GivenConsent(BaseModel):
    """What a participant said on joining."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    time: float = Field(gt=0, lt=_LATEST_TIME)
    may_train: bool
    may_share: bool
    profile: dict[str, str]


class Package(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["data", "withdrawal"]
    person: UUID
    number: int = Field(0, ge=0, le=100_000)
    """A participant's packages count from 1."""
    made_at: float = Field(0, ge=0, lt=_LATEST_TIME)
    is_last: bool = False
    consent: GivenConsent | None = None
    parts: list[RecordingPart] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind == "data") != bool(self.consent) or not all(map(_is_sound, self.parts)):
            raise ValueError("unsound")
        return self


def _is_sound(part: RecordingPart) -> bool:
    """Whether everything that reads a store can cope with it. It comes from a computer that is not the researcher's."""
    previous, kinds = -1, set(map(str, EventKind))
    for sequence, action, kind, time, offset, numbers in part.events:
        if not (previous < sequence and 0 <= action < len(part.actions) and kind in kinds and _is_moment(time, offset)):
            return False
        if numbers is not None:
            _NUMBERS.validate_json(numbers)
        previous = sequence
    return (
        bool(part.events or part.prompts)
        and previous < _MOST_SEQUENCE
        and all(is_token(row.token) and is_token(row.family or row.token) for row in part.actions)
        and all(0 <= at < _MOST_SEQUENCE and math.isfinite(start + end) for at, start, _, end in part.gaps)
        and all(
            _is_moment(each.time, each.utc_offset) and 0 <= each.first <= each.last + 1 < _MOST_SEQUENCE
            for each in part.prompts
        )
    )


def _is_moment(time: float, utc_offset: int) -> bool:
    return 0 < time < _LATEST_TIME and -_MINUTES_A_DAY < utc_offset < _MINUTES_A_DAY


def seal(package: Package, public_key: str) -> bytes:
    """The key stands before the box, so that another study's package can be told from a damaged one."""
    key = bytes.fromhex(public_key)
    return _HEADER + key + SealedBox(PublicKey(key)).encrypt(zlib.compress(package.model_dump_json().encode()))


def read_sealed(path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        raise _too_large()
    return path.read_bytes()


def unseal(sealed: bytes, key: PrivateKey) -> Package:
    if not sealed.startswith(_HEADER):
        raise UserError("It is no package, or one from a newer Foretask.")
    addressee, box = sealed[len(_HEADER) :][:_KEY_BYTES], sealed[len(_HEADER) + _KEY_BYTES :]
    if box and addressee != bytes(key.public_key):
        raise UserError("It was sealed for another study.")
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(SealedBox(key).decrypt(box), MOST_BYTES)
        if unpacker.unconsumed_tail:
            raise _too_large()
        return Package.model_validate_json(text)
    except (CryptoError, zlib.error, ValidationError):
        raise UserError("It is damaged, or has not arrived whole yet.") from None


def _too_large() -> UserError:
    return UserError(f"It holds more than the {MOST_BYTES >> 20} MiB that a package may.")

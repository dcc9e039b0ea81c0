"""A study's folder: its protocol, the files that this names, and the store beside it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib import resources
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from assistant.errors import UserError
from assistant.study.design.allocation import Machine
from assistant.study.design.protocol import FileCheck, Protocol
from assistant.toml_files import Mistake, Place, locate, parse_toml, read_toml_text
from db.files import write_text
from db.keys import ActionKey
from db.queries.studies import StoredProtocol, StudyRecords, read_study
from db.store import Store

PROTOCOL_FILE = "protocol.toml"
STORE_FILE = "study.db"
TICKET_FILE = "machine.json"
REPORT_FILE = "report.html"
EXPORT_FOLDER = "export"
INVITATIONS_FOLDER = "invitations"


class Ticket(BaseModel):
    """What makes a folder the bundle of one machine."""

    machine: int = Field(ge=1)
    machines: int = Field(ge=1)
    first_block: int = Field(ge=0)
    is_staggered: bool = False
    """False in a bundle of format 1, whose allocation must not change halfway."""
    digest: str
    key: str = Field(pattern="^[0-9a-f]{64}$")


@dataclass(frozen=True)
class Study:
    path: Path
    """Of the protocol."""
    text: str
    protocol: Protocol
    digest: str
    """Of what the protocol says and the files that it names; comments and layout do not count."""
    store_path: Path
    ticket: Ticket | None

    @classmethod
    def open(cls, place: Path, store_path: Path | None = None) -> "Study":
        """`place` is a protocol or the folder that holds one."""
        path = protocol_path(place).absolute()
        if not path.is_file():
            raise UserError(f"There is no protocol at {path}. “foretask study new FOLDER” writes one.")
        return cls.of_text(read_toml_text(path), path, store_path)

    @classmethod
    def of_text(cls, text: str, path: Path, store_path: Path | None = None) -> "Study":
        """The study as it would be with this text in its protocol."""
        protocol = parse_toml(Protocol, text, str(path))
        try:
            digest = _digest(protocol, path.parent)
        except Mistake as mistake:
            raise UserError(locate(mistake, text, str(path))) from None
        ticket = read_ticket(path.parent / TICKET_FILE)
        if ticket and ticket.digest != digest:
            raise UserError(
                f"{path} is not what was prepared for this machine. "
                "Change the protocol in the study's own folder, prepare again, and copy the bundle over this one."
            )
        return cls(path, text, protocol, digest, store_path or path.parent / STORE_FILE, ticket)

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def machine(self) -> Machine:
        ticket = self.ticket
        return (
            Machine(ticket.machine, ticket.machines, ticket.first_block, ticket.is_staggered) if ticket else Machine()
        )

    def open_store(self) -> Store:
        return Store.open(self.store_path, key=ActionKey(bytes.fromhex(self.ticket.key)) if self.ticket else None)

    def records(self) -> StudyRecords:
        """Looking makes no store."""
        if not Store.exists(self.store_path):
            return StudyRecords()
        with self.open_store() as store:
            return read_study(store, self.protocol.name)

    def require_tasks(self) -> None:
        if self.protocol.field:
            raise UserError(
                f"“{self.protocol.name}” is a field study, which has no sessions. Use “foretask study invite”."
            )

    def refuse(self, message: str, *place: str | int) -> UserError:
        return UserError(locate(Mistake(message, *place), self.text, str(self.path)))


def protocol_path(place: Path) -> Path:
    return place if place.suffix.lower() == ".toml" or place.is_file() else place / PROTOCOL_FILE


def study_beside(store: Path) -> str | None:
    """The name of the study whose own store this is."""
    with suppress(UserError):
        return Study.open(store.parent).protocol.name if store.name == STORE_FILE else None
    return None


def write_example(place: Path, example: str = "usability") -> Path:
    path = protocol_path(place)
    if path.exists():
        raise UserError(f"{path} is already there. Choose another folder.")
    write_text(
        path, (resources.files("assistant.study.design") / "examples" / f"{example}.toml").read_text(encoding="utf-8")
    )
    return path


@lru_cache(maxsize=32)
def protocol_of(stored: StoredProtocol) -> Protocol:
    return parse_toml(Protocol, stored.text, "The stored protocol")


def named_files(protocol: Protocol) -> dict[Place, str]:
    """The files that belong to a protocol, by the key that names them."""
    named: dict[Place, str | None] = {
        ("guidance", "model"): protocol.guidance.model if protocol.guidance else None,
        ("site_map",): protocol.site_map,
    }
    for index, task in enumerate(protocol.tasks):
        checks: dict[Place, FileCheck | None] = {(): task.success_file}
        checks |= {("variants", number): each.success_file for number, each in enumerate(task.variants)}
        named |= {("tasks", index, *place, "success_file"): each.same_as for place, each in checks.items() if each}
    return {key: name for key, name in named.items() if name}


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _digest(protocol: Protocol, folder: Path) -> str:
    # Without defaults, so that a key added by a later version leaves the hash alone.
    said = protocol.model_dump(mode="json", exclude_defaults=True)
    digest = hashlib.sha256(json.dumps(said, sort_keys=True).encode())
    for key, name in named_files(protocol).items():
        if Path(name).anchor or ".." in Path(name).parts:
            raise Mistake("put this file in the study's folder and name it from there, so that it travels along", *key)
        if not (folder / name).is_file():
            raise Mistake(f"there is no file {folder / name}", *key)
        digest.update(file_digest(folder / name))
    return digest.hexdigest()


def read_ticket(path: Path) -> Ticket | None:
    try:
        return Ticket.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise UserError(f"{path} is damaged. Copy it again from the bundle that was prepared.") from None

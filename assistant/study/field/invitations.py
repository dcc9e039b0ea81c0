"""Inviting people: the researcher's key, and one file for each participant."""

import codecs
from pathlib import Path
from typing import Annotated, Literal, Self
from uuid import UUID

from nacl.public import PrivateKey
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from assistant.errors import UserError
from assistant.home import INVITATION_SUFFIX
from assistant.study.design.allocation import next_slot
from assistant.study.design.checking import check_study
from assistant.study.design.field_plan import FieldPlan
from assistant.study.design.protocol import Condition, Protocol
from assistant.study.design.versions import stored_protocol
from assistant.study.folder import INVITATIONS_FOLDER, Study
from assistant.study.session.enrolment import holds_slot, new_code
from db.facts import read_fact, write_fact
from db.files import write_text
from db.queries.people import define_attribute, ensure_person, set_consent
from db.queries.studies import NOT_JOINED, Participant, read_study, save
from db.store import Store
from db.words import counted

KEY_FILE = "private.key"
MOST_INVITATIONS = 1000
_PUBLIC_KEY = "public key"
_MOST_BYTES = 2**20

_Key = Annotated[str, Field(pattern="^[0-9a-f]{64}$", repr=False)]


class Invitation(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    person: UUID = Field(repr=False)
    """Random, and known only to this participant and the researcher, so a package that holds it is theirs."""
    code: str = Field(pattern="^[A-Z0-9-]{1,20}$")
    public_key: _Key
    action_key: _Key
    protocol: Protocol
    """With this participant's condition as its only one."""

    @property
    def plan(self) -> FieldPlan:
        assert self.protocol.field
        return self.protocol.field

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.protocol.field:  # Only a field protocol is sure to name no program and no file.
            raise ValueError("not a field study")
        return self


def read_invitation(path: Path) -> Invitation:
    with path.open("rb") as file:
        text = file.read(_MOST_BYTES).removeprefix(codecs.BOM_UTF8)
    try:
        return Invitation.model_validate_json(text)
    except ValidationError:
        raise UserError(
            f"{path} is damaged, is no invitation, or is for a newer Foretask. Ask the researcher for another."
        ) from None


def require_field(study: Study) -> None:
    if not study.protocol.field:
        raise UserError(
            f"“{study.protocol.name}” is not a field study: its protocol has no [field] section. "
            "“foretask study new FOLDER --example field” writes one."
        )


def private_key(study: Study, store: Store) -> PrivateKey:
    """Made with the first invitation. It is never replaced, since every invitation depends on it."""
    path = study.folder / KEY_FILE
    with store.writing() as connection:
        expected = read_fact(connection, _PUBLIC_KEY)
        if not (expected or path.exists()):
            write_text(path, bytes(PrivateKey.generate()).hex() + "\n")
        advice = "No package can be opened without the study's key: put your copy of it there."
        try:
            key = PrivateKey(bytes.fromhex(path.read_text(encoding="ascii")))
        except (FileNotFoundError, ValueError):
            raise UserError(f"{path} is missing or damaged. {advice}") from None
        if expected not in ("", public := bytes(key.public_key).hex()):
            raise UserError(f"{path} belongs to another study. {advice}")
        write_fact(connection, _PUBLIC_KEY, public)
    return key


def invite(study: Study, now: float, count: int | None = None) -> list[Path]:
    """Write `count` more invitations; by default, enough to fill the planned places. The first freezes the protocol."""
    require_field(study)
    check_study(study, now)
    protocol, written = study.protocol, []
    with study.open_store() as store:
        records = read_study(store, protocol.name)
        taken = {each.slot for each in records.participants if holds_slot(each)}
        if count is None:
            count = protocol.participants - len(taken)
            if count < 1:
                raise UserError(f"All {counted(len(taken), 'place')} have an invitation. Add more with --count.")
        if not 1 <= count <= MOST_INVITATIONS:
            raise UserError(f"Write from 1 to {MOST_INVITATIONS:,} invitations at a time, with --count.")
        public_key = bytes(private_key(study, store).public_key).hex()
        stored = stored_protocol(study, records, now)
        for attribute in protocol.attributes:
            define_attribute(store, attribute.name, attribute.values)
        for _ in range(count):
            slot, code = next_slot(protocol, study.machine, taken), new_code()
            taken.add(slot.number)
            # The other conditions and the seed would tell a participant what is being compared.
            own = {"conditions": (Condition(name=slot.condition),), "seed": 0, "amendments": ()}
            invitation = Invitation(
                format=1,
                person=ensure_person(store, code),
                code=code,
                public_key=public_key,
                action_key=store.key.secret.hex(),
                protocol=protocol.model_copy(update=own),
            )
            set_consent(store, code, may_train=False, may_share=False)
            participant = Participant(
                person_id=invitation.person,
                protocol_id=stored.id,
                machine=0,
                slot=slot.number,
                condition=slot.condition,
                condition_order=[slot.condition],
                task_order=[],
                consented_at=NOT_JOINED,
            )
            save(store, stored, participant)
            written.append(study.folder / INVITATIONS_FOLDER / f"{code}{INVITATION_SUFFIX}")
            write_text(written[-1], invitation.model_dump_json(indent=1, exclude_defaults=True))
    return written


def advice_on_inviting(study: Study) -> str:
    return (
        f"Give each participant one file from {study.folder / INVITATIONS_FOLDER}, and note who has which code.\n"
        f"Keep a copy of {study.folder / KEY_FILE} and {study.store_path.name} somewhere safe, and send them to "
        "nobody. Without them no package can be collected."
    )

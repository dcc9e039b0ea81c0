"""Taking a person into a study: a code, a slot, and what they agreed to."""

import secrets

from assistant.errors import UserError
from assistant.study.design.allocation import Slot, next_slot, slot
from assistant.study.design.versions import stored_protocol
from assistant.study.folder import Study
from db.queries.people import define_attribute, ensure_person, set_consent
from db.queries.studies import Arrival, Participant, Status, StudyRecords, read_study, save
from db.store import Store

_CODE_LETTERS = "BCDFGHJKMNPQRTVWXY34679"
"""No vowels, so no words; nothing that is mistaken for something else in handwriting."""


def new_code(machine: int = 0) -> str:
    """The machine's number keeps codes apart across machines."""
    return f"P{machine or ''}-{''.join(secrets.choice(_CODE_LETTERS) for _ in range(6))}"


def holds_slot(participant: Participant) -> bool:
    """Whoever dropped out or was excluded leaves their slot to a replacement."""
    return not (participant.is_pilot or participant.is_excluded or participant.status == Status.DROPPED_OUT)


def unfinished_here(study: Study, records: StudyRecords) -> Participant | None:
    here = (each for each in records.participants if each.machine == study.machine.number)
    return next((each for each in here if each.status == Status.UNFINISHED and not each.is_excluded), None)


def choose_slot(study: Study, records: StudyRecords, pilot: bool, condition: str | None = None) -> Slot:
    """A pilot uses up no slot, and may begin in any condition."""
    protocol = study.protocol
    if pilot:
        names = [each.name for each in protocol.conditions]
        pilots = sum(each.is_pilot for each in records.participants)
        chosen = next((name for name in names if name.casefold() == (condition or "").casefold()), None)
        if condition and chosen is None:
            raise UserError(f"There is no condition “{condition}”. The protocol has: {', '.join(names)}.")
        first = chosen or names[pilots % len(names)]
        group, members = next(each for each in protocol.groups.items() if first in each[1])
        order = (first, *(name for name in members if name != first))
        return slot(protocol, pilots)._replace(condition=group, condition_order=order)
    if condition:
        raise UserError("Only a pilot's condition can be chosen; everyone else's comes from the allocation.")
    if records.machines and not study.ticket:
        raise UserError(
            "This study's slots were shared out among its machines. Run a bundle from the “machines” folder; "
            "only pilots run here."
        )
    return next_slot(protocol, study.machine, {each.slot for each in records.participants if holds_slot(each)})


def enrol(
    study: Study,
    store: Store,
    place: Slot,
    *,
    pilot: bool,
    may_train: bool,
    may_share: bool,
    now: float,
    allows_pictures: bool = False,
) -> Participant:
    protocol = study.protocol
    code = new_code(study.machine.number)
    stored = stored_protocol(study, read_study(store, protocol.name), None if pilot else now)
    for attribute in protocol.attributes:
        define_attribute(store, attribute.name, attribute.values)
    participant = Participant(
        person_id=ensure_person(store, code),
        protocol_id=stored.id,
        machine=study.machine.number,
        slot=None if pilot else place.number,
        condition=place.condition,
        condition_order=list(place.condition_order),
        task_order=list(place.task_order),
        consented_at=now,
        allows_pictures=allows_pictures and protocol.consent.pictures,
    )
    set_consent(store, code, may_train=may_train, may_share=may_share)
    save(store, stored, participant, *([] if pilot else [Arrival(study=protocol.name, consented=True)]))
    return participant

"""One folder for each machine of a study, with the protocol, its files, the study's key and a share of the slots."""

import shutil
from pathlib import Path

from assistant.errors import UserError
from assistant.study.design.allocation import block_size
from assistant.study.design.checking import check_study
from assistant.study.design.protocol import MATERIALS_FOLDER
from assistant.study.folder import PROTOCOL_FILE, TICKET_FILE, Study, Ticket, named_files, read_ticket
from db.files import replacing, write_text
from db.queries.studies import PreparedMachine, read_study, save

_MACHINES_FOLDER = "machines"
MOST_MACHINES = 99


def bundle_folder(study: Study, number: int) -> Path:
    return study.folder / _MACHINES_FOLDER / f"machine-{number}"


def prepare(study: Study, machines: int) -> list[Path]:
    """Write or update the bundles. A new one holds no store, so copying it over one in use loses nothing."""
    study.require_tasks()
    if study.ticket:
        raise UserError(f"{study.folder} is itself a bundle. Prepare in the study's own folder.")
    if not 1 <= machines <= MOST_MACHINES:
        raise UserError(f"A study may have from 1 to {MOST_MACHINES} machines.")
    check_study(study)
    name = study.protocol.name
    with study.open_store() as store:
        records = read_study(store, name)
        if not records.machines:
            used = max((each.slot for each in records.participants if each.slot is not None), default=-1)
            first_block = used // block_size(study.protocol) + 1
            numbers = range(1, machines + 1)
            save(store, *(PreparedMachine(study=name, number=number, first_block=first_block) for number in numbers))
        elif len(records.machines) != machines:
            raise UserError(
                f"The slots are already shared among {len(records.machines)} machines; with another number, "
                "two machines would hand out the same ones."
            )
        prepared, key = read_study(store, name).machines, store.key.secret.hex()
    earlier = (read_ticket(bundle_folder(study, machine.number) / TICKET_FILE) for machine in records.machines)
    is_staggered = all(ticket.is_staggered for ticket in earlier if ticket)
    for machine in prepared:
        ticket = Ticket(
            machine=machine.number,
            machines=machines,
            first_block=machine.first_block,
            is_staggered=is_staggered,
            digest=study.digest,
            key=key,
        )
        _write_bundle(study, ticket)
    return [bundle_folder(study, machine.number) for machine in prepared]


def _write_bundle(study: Study, ticket: Ticket) -> None:
    bundle = bundle_folder(study, ticket.machine)
    write_text(bundle / PROTOCOL_FILE, study.text)
    for name in named_files(study.protocol).values():
        with replacing(bundle / name) as draft:
            shutil.copyfile(study.folder / name, draft)
    for name in {each.materials or MATERIALS_FOLDER for each in study.protocol.conditions}:
        if (study.folder / name).is_dir():
            shutil.copytree(study.folder / name, bundle / name, dirs_exist_ok=True)
    write_text(bundle / TICKET_FILE, ticket.model_dump_json(indent=2) + "\n")

"""A field study's data as tables, for those who agreed to sharing."""

import json
from importlib import metadata
from pathlib import Path

from assistant.errors import UserError
from db.deletion.copies import was_exported_to
from db.exporting import export_store
from db.files import write_text
from db.queries.field_totals import read_all_prompts
from db.queries.studies import read_people, read_study, study_names
from db.store import Store
from db.tabular.cells import Moment
from db.tabular.tables import write_table

_HEADER = ("user", "condition", "question", "time", "outcome", "rating", "text")


def export_field_study(store: Store, folder: Path) -> str:
    """`foretask export`'s files, answers.csv, and the manifest by which a withdrawal knows the folder."""
    answers, manifest = folder / "answers.csv", folder / "manifest.json"
    if (answers.exists() or manifest.exists()) and not was_exported_to(store, folder):
        raise UserError(f"{folder} holds other files that this export would overwrite. Choose another folder.")
    result = export_store(store, folder)
    with store.reading() as connection:
        people = read_people(connection)
    conditions = {
        each.person_id: each.condition for name in study_names(store) for each in read_study(store, name).participants
    }
    rows = (
        (
            people[person].code,
            conditions.get(person),
            each.name,
            Moment(each.time, each.utc_offset),
            str(each.outcome),
            each.value,
            each.text,
        )
        for person, each in read_all_prompts(store)
        if people[person].may_share
    )
    write_table(answers, _HEADER, rows, byte_order_mark=True)
    write_text(manifest, json.dumps({"foretask": metadata.version("foretask")}, indent=1))
    result.files.append(answers)
    return str(result)

"""What the Studies view does to a study, and the studies that it opened lately.

Each function that takes a study runs as a job, and returns what to tell the researcher, or to ask them first.
"""

import copyreg
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from assistant.engine.guides.installed import SUFFIX
from assistant.home import Home
from assistant.study.design import bundles
from assistant.study.folder import EXPORT_FOLDER, REPORT_FILE, Study
from db.files import write_text
from db.recovery.backups import remove_database
from db.store import Store
from db.words import counted

_MOST_RECENT = 12

# A study travels to a job as its path, so that the job follows a protocol that was saved a moment ago.
copyreg.pickle(Study, lambda study: (Study.open, (study.path, study.store_path)))


class Confirmation(NamedTuple):
    """What a command will not do unasked, because it cannot be undone."""

    done_so_far: str
    title: str
    text: str
    verb: str
    command: Callable[[Study], "str | Confirmation"]


def recent_studies(home: Home) -> list[Path]:
    path = home.recent_studies
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else []
    return [Path(line) for line in lines if line]


def remember_study(home: Home, protocol: Path) -> None:
    kept = dict.fromkeys([protocol, *(path for path in recent_studies(home) if path.exists())])
    write_text(home.recent_studies, "".join(f"{path}\n" for path in list(kept)[:_MOST_RECENT]))


def prepare(study: Study, machines: int) -> str:
    folders = "\n".join(map(str, bundles.prepare(study, machines)))
    return f"Copy each folder to its own machine, and open its protocol there:\n{folders}"


def merge(study: Study, stores: Sequence[Path], may_remove: bool = False) -> str | Confirmation:
    from db.merging import RemovalNotAgreedError, merge_stores

    is_new = not Store.exists(study.store_path)
    try:
        with study.open_store() as store:
            return str(merge_stores(store, stores, adopt_key=is_new, may_remove=may_remove, study=study.protocol.name))
    except RemovalNotAgreedError as warning:
        agreed = partial(merge, stores=stores, may_remove=True)
        return Confirmation("Nothing was merged.", "Remove people?", str(warning), "Merge and remove", agreed)
    except Exception:
        if is_new:  # An empty store with a key of its own would keep the next merge from adopting the machines' key.
            study.store_path.unlink(missing_ok=True)
        raise


def rescore(study: Study) -> str:
    from assistant.study.session import rescoring

    return str(rescoring.rescore(study))


def train(study: Study) -> str:
    from assistant.engine.learning.training import train_store

    out = study.store_path.with_suffix(SUFFIX)
    with study.open_store() as store:
        train_store(store, out, lambda *_: None)
    return f"Wrote {out}, for the [guidance] of a later study."


def invite(study: Study, count: int) -> str:
    from assistant.study.field import invitations

    written = invitations.invite(study, time.time(), count)
    return f"Wrote {counted(len(written), 'invitation')}. {invitations.advice_on_inviting(study)}"


def collect(study: Study, folder: Path) -> str:
    from assistant.study.field import collecting

    return str(collecting.collect(study, folder))


def export(study: Study, everyone: bool) -> str:
    from assistant.study.export import export_study
    from assistant.study.field.export import export_field_study

    with study.open_store() as store:
        if study.protocol.field:
            return export_field_study(store, study.folder / EXPORT_FOLDER)
        return str(export_study(store, study.folder / EXPORT_FOLDER, study.protocol.name, everyone=everyone))


def report(study: Study) -> str:
    from assistant.study.field.report import write_field_report
    from assistant.study.report import write_report

    with study.open_store() as store:
        write = write_field_report if study.protocol.field else write_report
        write(store, study.folder / REPORT_FILE, study.protocol.name)
    return f"Wrote {study.folder / REPORT_FILE}."


def withdraw(study: Study, code: str) -> str | Confirmation:
    from assistant.study import withdrawal

    account = withdrawal.withdraw(study.path, code)
    if files := withdrawal.set_aside_with_code(study.path, code):
        text = "\n".join([f"These may hold {code}, and also data that the study has lost:", *map(str, files)])
        return Confirmation(
            account, "Delete the damaged files too?", text, "Delete", partial(_delete_files, files=files)
        )
    return account


def _delete_files(_: Study, files: Sequence[Path]) -> str:
    for file in files:
        remove_database(file)
    return "\n".join(f"Deleted {file}." for file in files)

"""What the Studies view does to a study, and the studies that it opened lately.

Each function that takes a study runs as a job, and returns what to tell the researcher.
"""

import copyreg
from collections.abc import Sequence
from pathlib import Path

from assistant.engine.guides.installed import SUFFIX
from assistant.home import Home
from assistant.study.design import bundles
from assistant.study.folder import EXPORT_FOLDER, REPORT_FILE, Study
from db.files import write_text

_MOST_RECENT = 12

# A study travels to a job as its path, so that the job follows a protocol that was saved a moment ago.
copyreg.pickle(Study, lambda study: (Study.open, (study.path, study.store_path)))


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


def merge(study: Study, stores: Sequence[Path]) -> str:
    from db.merging import merge_stores

    is_new = not study.store_path.exists()
    try:
        with study.open_store() as store:
            return str(merge_stores(store, stores, adopt_key=is_new))
    except Exception:
        if is_new:  # An empty store with a key of its own would keep the next merge from adopting the machines' key.
            study.store_path.unlink(missing_ok=True)
        raise


def train(study: Study) -> str:
    from assistant.engine.learning.training import train_store

    out = study.store_path.with_suffix(SUFFIX)
    with study.open_store() as store:
        train_store(store, out, lambda *_: None)
    return f"Wrote {out}, for the [guidance] of a later study."


def export(study: Study, everyone: bool) -> str:
    from assistant.study.export import export_study

    with study.open_store() as store:
        return str(export_study(store, study.folder / EXPORT_FOLDER, study.protocol.name, everyone=everyone))


def report(study: Study) -> str:
    from assistant.study.report import write_report

    with study.open_store() as store:
        write_report(store, study.folder / REPORT_FILE, study.protocol.name)
    return f"Wrote {study.folder / REPORT_FILE}."


def withdraw(study: Study, code: str) -> str:
    from assistant.study import withdrawal

    return withdrawal.withdraw(study.path, code)

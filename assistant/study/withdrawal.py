"""Erasing a participant from everything in a study's folder, whatever state its protocol is in."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from assistant.engine.guides.installed import SUFFIX
from assistant.errors import UserError
from assistant.study.export import remove_export
from assistant.study.folder import EXPORT_FOLDER, REPORT_FILE, STORE_FILE, file_digest, protocol_path
from db.backups import Backups
from db.deletion.forgetting import Forgotten, forget
from db.errors import StoreError
from db.queries.studies import known_code, model_digests
from db.store import Store, read_version


def withdraw(place: Path, code: str) -> str:
    """Returns an account of what was erased, and of what lies beyond this folder. Repeating it does no harm."""
    folder = protocol_path(place).parent.resolve()
    if not (protocol_path(place).exists() or (folder / STORE_FILE).exists()):
        raise UserError(f"There is no study in {folder}.")
    holders, digests, unchecked = _search(folder, code)
    if not holders:
        advice = "If they took part on another machine, withdraw them there."
        raise UserError("\n".join([f"Nobody in {folder} has the code {code}. {advice}", *unchecked]))
    # Found by place and content, because the paths that a store noted go stale when a folder is moved or copied.
    models = [path for path in sorted(folder.rglob(f"*{SUFFIX}")) if file_digest(path).hex().startswith(tuple(digests))]
    for model in models:
        model.unlink()
    results = list(_remove_results({folder, *(path.parent for path in holders)}))
    whole = Forgotten(retired_models=models)
    for path, spelling in holders.items():
        with Store.open(path, create=False) as store:
            forgotten = forget(store, spelling)
        whole.events = max(whole.events, forgotten.events)
        whole.retired_models += forgotten.retired_models
        whole.exports += forgotten.exports
        whole.machines += forgotten.machines
    whole.exports = sorted(set(whole.exports) - set(map(str, results)))
    whole.machines = sorted({each for each in whole.machines if not each.startswith(tuple(map(str, holders)))})
    erased = [f"Erased from {path}." for path in holders]
    return "\n".join([str(whole), *erased, *(f"Deleted {path}; make it again." for path in results), *unchecked])


def _search(folder: Path, code: str) -> tuple[dict[Path, str], set[str], list[str]]:
    """The stores that know the code, with their spelling of it; the digests of the person's models; and problems."""
    files = sorted(path for path in folder.rglob("*.db") if path.is_file())
    backups = {Backups(path).folder for path in files}
    holders, digests, unchecked = {}, set(), []
    for path in files:
        try:
            # Opening would set aside a file that is no store, as if it were a damaged one.
            if backups.isdisjoint(path.parents) and read_version(path):
                with Store.open(path, create=False) as store:
                    if spelling := known_code(store, code):
                        holders[path] = spelling
                        digests |= model_digests(store, spelling)
        except StoreError:
            unchecked.append(f"Not checked, because it cannot be read as a store: {path}")
    return holders, digests, unchecked


def _remove_results(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in sorted(folders):
        if (report := folder / REPORT_FILE).is_file():
            report.unlink()
            yield report
        if remove_export(folder / EXPORT_FOLDER):
            yield folder / EXPORT_FOLDER

"""Erasing a participant from everything in a study's folder, whatever state its protocol is in."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from assistant.engine.guides.installed import SUFFIX
from assistant.errors import UserError, explain
from assistant.home import INVITATION_SUFFIX, Home
from assistant.study.export import remove_export
from assistant.study.folder import (
    EXPORT_FOLDER,
    INVITATIONS_FOLDER,
    REPORT_FILE,
    STORE_FILE,
    file_digest,
    protocol_path,
)
from assistant.study.session.workspace import clear_abandoned_workspaces
from db.deletion.forgetting import Forgotten, forget, set_aside_with
from db.errors import StoreError
from db.queries.studies import NOT_JOINED, Arrival, known_code, model_digests, read_study, save, study_names
from db.recovery.backups import Backups
from db.store import Store
from db.versions import read_version


def withdraw(place: Path, code: str) -> str:
    """Returns an account of what was erased, and of what lies beyond this folder. Repeating it does no harm."""
    folder = protocol_path(place).parent.resolve()
    if not (protocol_path(place).exists() or Store.exists(folder / STORE_FILE)):
        raise UserError(f"There is no study in {folder}.")
    clear_abandoned_workspaces(Home.default().workspaces)
    holders, digests, unchecked = _search(folder, code)
    if not holders:
        advice = "If they took part on another machine, withdraw them there."
        damaged = Forgotten(set_aside=set_aside_with_code(place, code)).file_lines()
        raise UserError("\n".join([f"Nobody in {folder} has the code {code}. {advice}", *unchecked, *damaged]))
    # Found by place and content, because the paths that a store noted go stale when a folder is moved or copied.
    whole = Forgotten()
    whole.delete_models(path for path in sorted(folder.rglob(f"*{SUFFIX}")) if _is_among(path, digests))
    results = list(_remove_results({folder, *(path.parent for path in holders)}, whole.undeletable))
    erased, failures = [], []
    for path, spelling in holders.items():
        try:
            with Store.open(path, create=False) as store:
                forgotten = _forget_and_count(store, spelling)
        except (StoreError, OSError) as error:
            failures.append(f"Not erased from {path}: {explain(error)}")
            continue
        (folder / INVITATIONS_FOLDER / f"{spelling}{INVITATION_SUFFIX}").unlink(missing_ok=True)
        erased.append(f"Erased from {path}.")
        whole.events = max(whole.events, forgotten.events)
        whole.deleted_models += forgotten.deleted_models
        whole.undeletable += forgotten.undeletable
        whole.exports += forgotten.exports
        whole.machines += forgotten.machines
    whole.set_aside = set_aside_with_code(place, code)
    whole.exports = sorted(set(whole.exports) - set(map(str, results)))
    whole.machines = sorted({each for each in whole.machines if not each.startswith(tuple(map(str, holders)))})
    details = [*erased, *map(_deletion_in_words, results), *unchecked]
    if failures:
        raise UserError("\n".join([*failures, "Mend that and withdraw them again.", *whole.file_lines(), *details]))
    return "\n".join([f"{next(iter(holders.values()))} has withdrawn. {whole}", *details])


def _forget_and_count(store: Store, code: str) -> Forgotten:
    """The count of who withdrew rests on arrivals, and someone invited has none until a package of theirs comes."""
    studies = {name: read_study(store, name) for name in study_names(store)}
    uncounted = [
        Arrival(study=name, consented=True)
        for name, records in studies.items()
        for each in records.participants
        if each.consented_at == NOT_JOINED and records.people[each.person_id].code == code
    ]
    forgotten = forget(store, code)
    save(store, *uncounted)
    return forgotten


def _deletion_in_words(result: Path) -> str:
    return f"Deleted {'the data in ' * result.is_dir()}{result}; make it again."


def set_aside_with_code(place: Path, code: str) -> list[Path]:
    """The damaged files in a study's folder that may hold someone, even if no store there knows them any more."""
    folders = sorted(protocol_path(place).parent.resolve().rglob("*.db.backups"))
    spellings = {code, code.strip().upper()}
    return [file for folder in folders for file in set_aside_with(Backups(folder.with_suffix("")), spellings)]


def _is_among(model: Path, digests: set[str]) -> bool:
    with suppress(OSError):
        return file_digest(model).hex().startswith(tuple(digests))
    return False


def _search(folder: Path, code: str) -> tuple[dict[Path, str], set[str], list[str]]:
    """The stores that know the code, with their spelling of it; the digests of the person's models; and problems."""
    backed_up = (path.with_suffix("") for path in folder.rglob("*.db.backups"))  # The store itself may be missing.
    files = sorted({path for path in (*folder.rglob("*.db"), *backed_up) if Store.exists(path) and not path.is_dir()})
    backups = {Backups(path).folder for path in files}
    holders, digests, unchecked = {}, set(), []
    for path in files:
        try:
            # Opening would set aside a file that is no store, as if it were a damaged one.
            if backups.isdisjoint(path.parents) and (Backups(path).folder.is_dir() or read_version(path)):
                with Store.open(path, create=False) as store:
                    if spelling := known_code(store, code):
                        holders[path] = spelling
                        digests |= model_digests(store, spelling)
        except StoreError:
            unchecked.append(f"Not checked, because it cannot be read as a store: {path}")
    return holders, digests, unchecked


def _remove_results(folders: Iterable[Path], undeletable: list[Path]) -> Iterator[Path]:
    for folder in sorted(folders):
        for result, remove in ((folder / REPORT_FILE, _remove_file), (folder / EXPORT_FOLDER, remove_export)):
            try:
                if remove(result):
                    yield result
            except OSError:
                undeletable.append(result)


def _remove_file(path: Path) -> bool:
    if was_there := path.is_file():
        path.unlink()
    return was_there

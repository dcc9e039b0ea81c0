"""The team's folder: its guides are added, updated and withdrawn by themselves. Nothing in it is ever changed."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from assistant.engine.guides.installed import (
    SUFFIX,
    Edition,
    guide_identity,
    install_guide,
    installed_path,
    read_guide,
    remove_guide,
)
from assistant.errors import EXPECTED_ERRORS, UserError, explain
from assistant.home import Home
from assistant.settings import Settings
from db.files import write_text
from db.store import Store

_changing = threading.Lock()


class Offer(NamedTuple):
    path: Path
    edition: Edition
    lacking: tuple[str, ...]
    """The applications and sites that it needs and that may not be recorded. None if the person removed it."""


class TeamNews(NamedTuple):
    offers: list[Offer]
    problems: list[str]
    has_new_guides: bool


class _SeenFile(BaseModel):
    stamp: tuple[int, int]
    """When it was written, and its size. It is read again only when these change."""
    edition: Edition | None = None
    problem: str = ""


class _Team(BaseModel):
    folder: str
    files: dict[str, _SeenFile] = {}
    taken: set[str] = set()
    """The ids of the guides that came from the folder. One of these that is not installed was removed by the person."""


def team_folder(home: Home) -> Path | None:
    return Path(team.folder) if (team := _read(home)) else None


def set_team_folder(home: Home, folder: Path | None) -> None:
    """The guides of a folder that is no longer followed stay, as if they had been opened by hand."""
    if folder and not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    if folder and folder.resolve().is_relative_to(home.folder.resolve()):
        raise UserError("That is Foretask’s own folder. Choose one that your team shares.")
    with _changing:
        if folder is None:
            home.team.unlink(missing_ok=True)
        elif folder.absolute() != team_folder(home):
            write_text(home.team, _Team(folder=str(folder.absolute())).model_dump_json())


def follow_team(home: Home, store: Store, settings: Settings) -> TeamNews:
    """A guide is taken without asking only if all that it needs is recorded already."""
    if (before := _read(home)) is None:
        return TeamNews([], ["The team’s folder has been forgotten. Choose it again."], False)
    folder, team = Path(before.folder), before.model_copy(deep=True)
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        return TeamNews([], [f"{folder} cannot be reached. Its guides go on working as they were."], False)
    guides = [path for path in paths if path.suffix.casefold() == SUFFIX and not path.name.startswith(".")]
    team.files = {path.name: _seen(path, before.files.get(path.name)) for path in guides}
    problems = [file.problem for file in team.files.values() if file.problem]
    editions = [(folder / name, file.edition) for name, file in team.files.items() if file.edition]
    latest = {edition.id: (path, edition) for path, edition in sorted(editions, key=lambda each: each[1].exported_at)}
    offers, has_new_guides = [], False
    for path, edition in latest.values():
        own = installed_path(home, edition.id)
        if edition.id == guide_identity(store, edition.title) or _is_current(own, edition):
            continue
        lacking = tuple(app.name for app in edition.apps if not (settings.consented and app.is_allowed_by(settings)))
        if edition.id in team.taken and not own.exists():
            offers.append(Offer(path, edition, ()))
        elif lacking:
            offers.append(Offer(path, edition, lacking))
        else:
            try:
                guide = read_guide(path)
                # The file may have been replaced since it was judged, or the folder given up.
                if guide.edition == edition and team_folder(home) == folder:
                    install_guide(home, store, guide)
                    has_new_guides = True
            except EXPECTED_ERRORS as error:
                problems.append(explain(error))
    team.taken |= {identity for identity in latest if installed_path(home, identity).exists()}
    # A drive that is not mounted looks like an empty folder, and a file that is being copied like a damaged one.
    for identity in team.taken - latest.keys() if paths and not problems else ():
        remove_guide(installed_path(home, identity))
        team.taken.remove(identity)
        has_new_guides = True
    with _changing:
        if team != before and team_folder(home) == folder:
            write_text(home.team, team.model_dump_json())
    return TeamNews(offers, problems, has_new_guides)


def _read(home: Home) -> _Team | None:
    with suppress(FileNotFoundError, ValidationError):
        return _Team.model_validate_json(home.team.read_bytes())
    return None


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _seen(path: Path, before: _SeenFile | None) -> _SeenFile:
    stamp = (0, 0)
    try:
        stamp = _stamp(path)
        if before and before.stamp == stamp:
            return before
        if not path.is_file():
            raise UserError(f"{path.name} is not a file.")
        return _SeenFile(stamp=stamp, edition=read_guide(path).edition)
    except OSError as error:
        # Permissions and networks are mended without the file changing, so it is tried again.
        return _SeenFile(stamp=(0, 0), problem=explain(error))
    except EXPECTED_ERRORS as error:
        return _SeenFile(stamp=stamp, problem=explain(error))


_installed: dict[Path, _SeenFile] = {}


def _is_current(own: Path, offered: Edition) -> bool:
    """Whether this edition, or a later one, is installed."""
    if not own.exists():
        return False
    _installed[own] = seen = _seen(own, _installed.get(own))
    return seen.edition is not None and seen.edition.exported_at >= offered.exported_at

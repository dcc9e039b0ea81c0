"""Guides: models that were reviewed and exported for other people. Opening, installing, listing and removing them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from assistant.capture.events import Policy, RunningApp
from assistant.capture.naming.applications import is_browser, is_named_by
from assistant.capture.observe.privacy import EVERY_SITE, Consent, site_named
from assistant.engine.guides.pictures import add_guide_pictures, read_guide_picture
from assistant.engine.procedures.procedure import MAX_WORDING, Procedure
from assistant.errors import EXPECTED_ERRORS, UserError, explain
from assistant.home import Home
from assistant.settings import Name, Settings
from db.files import replacing
from db.queries.people import define_attribute, list_attributes
from db.store import Store
from trainer.runtime.model import Model
from trainer.runtime.trees.attributes import spelling_key, value_key

SUFFIX = ".foretask"
MAX_PICTURES_BYTES = 100 * 2**20
_MOST_APPS = 100
_YEAR_3000 = 32_503_680_000

_Short = Annotated[str, StringConstraints(max_length=200)]


class _Checked(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class NeededApp(_Checked):
    """An application or site in which a guide's steps are taken. What is not known of it is empty."""

    name: Name
    is_site: bool = False
    version: _Short = ""
    language: _Short = ""

    @property
    def described(self) -> str:
        return " ".join(filter(None, (self.name, self.version, self.language and f"({self.language})")))

    def is_allowed_by(self, settings: Settings) -> bool:
        if self.is_site:
            return Consent(Policy(sites=settings.sites)).allows_site(self.name) and any(map(is_browser, settings.apps))
        return any(is_named_by(self.name, chosen) for chosen in settings.apps)

    @model_validator(mode="after")
    def _is_no_wildcard(self) -> Self:
        if site_named(self.name) == EVERY_SITE:
            raise ValueError("a guide may not ask for every site")
        return self


class Edition(_Checked):
    id: str = Field(pattern=r"^[0-9a-f]{24}$")
    """The same for every edition that one author exports under one title. It names the installed file."""
    title: Name
    exported_at: float = Field(ge=86400, le=_YEAR_3000)
    apps: tuple[NeededApp, ...] = Field(max_length=_MOST_APPS)


class GuideNotes(_Checked):
    guide: Edition
    wordings: dict[str, dict[str, Annotated[str, StringConstraints(max_length=MAX_WORDING)]]] = {}
    clues: Mapping[str, Mapping[str, Sequence[Mapping[str, Any]]]] = {}
    procedures: dict[str, Procedure] = {}


@dataclass(frozen=True)
class Guide:
    path: Path
    edition: Edition
    model: Model
    procedures: Mapping[str, Procedure] = field(default_factory=dict)
    pngs: Mapping[str, bytes] = field(default_factory=dict)
    """By name."""


def guide_identity(store: Store, title: str) -> str:
    """A keyed hash: stable from one edition to the next, and it tells nothing of the key."""
    return store.key.token(f"guide {spelling_key(title)}").partition(":")[2]


def read_guide(path: Path, with_pictures: bool = True) -> Guide:
    model = Model.load(path)
    if "guide" not in model.notes or model.open_world is None:
        raise UserError(f"{path.name} is a model, not a guide. Ask its author to use “Share tasks” under Guides.")
    try:
        notes = GuideNotes.model_validate(model.notes)
    except ValidationError:
        raise UserError(f"{path.name} is damaged: its description cannot be read. Ask for a new copy.") from None
    procedures = {goal: procedure for goal, procedure in notes.procedures.items() if goal in model.goals}
    names = {name for procedure in procedures.values() for name in procedure.picture_names}
    return Guide(
        path, notes.guide, model, procedures, _checked_pictures(path, names) if with_pictures and names else {}
    )


def _checked_pictures(path: Path, names: Iterable[str]) -> dict[str, bytes]:
    from assistant.engine.procedures.pictures import picture_size  # Pillow is large, and most guides have none.

    pngs, total = {}, 0
    for name in names:
        pngs[name] = png = read_guide_picture(path, name) or b""
        try:
            picture_size(png)
        except ValueError as error:
            raise UserError(f"{path.name} cannot be used: {error}. Ask for a new copy.") from None
        if (total := total + len(png)) > MAX_PICTURES_BYTES:
            raise UserError(f"{path.name} cannot be used: it has over {MAX_PICTURES_BYTES >> 20} MiB of pictures.")
    return pngs


@contextmanager
def sharing(path: Path) -> Iterator[Path]:
    """Like `replacing`, for a file that is made for colleagues: they may read it."""
    with replacing(path) as draft:
        yield draft
        draft.chmod(0o644)


def write_guide(path: Path, model: Model, pngs: Mapping[str, bytes], is_shared: bool = False) -> None:
    with (sharing if is_shared else replacing)(path) as draft:
        model.save(draft)
        add_guide_pictures(draft, pngs)


def installed_path(home: Home, identity: str) -> Path:
    return home.guides / f"{identity}{SUFFIX}"


def installed_guides(home: Home) -> tuple[list[Guide], dict[Path, str]]:
    """The guides by title, and what is wrong with each file that cannot be opened."""
    guides, problems = [], {}
    for path in home.guide_files:
        try:
            guides.append(read_guide(path, with_pictures=False))
        except EXPECTED_ERRORS as error:
            problems[path] = explain(error)
    return sorted(guides, key=lambda guide: guide.edition.title.casefold()), problems


def replaced_by(home: Home, guide: Guide) -> list[Guide]:
    """The installed editions whose place this one would take. An older edition than those is refused."""
    editions = [other for other in installed_guides(home)[0] if other.edition.id == guide.edition.id]
    if any(other.edition.exported_at > guide.edition.exported_at for other in editions):
        raise UserError(
            f"You already have a newer edition of “{guide.edition.title}”. To go back to this one, remove that first."
        )
    return editions


def install_guide(home: Home, store: Store, guide: Guide) -> None:
    """Then have the assistant reload."""
    older = replaced_by(home, guide)
    place = installed_path(home, guide.edition.id)
    # What was checked is written, not the file, which may have changed since.
    write_guide(place, guide.model, guide.pngs)
    for other in older:
        if other.path != place:
            remove_guide(other.path)
    free_text = {name for name, values in list_attributes(store).items() if not values}
    for name, values in needed_attributes(store, guide).items():
        if name not in free_text:
            define_attribute(store, name, values)


def remove_guide(path: Path) -> None:
    path.unlink(missing_ok=True)


def needed_attributes(store: Store, guide: Guide) -> dict[str, tuple[str, ...]]:
    """What to ask the person, in this store's spelling and with its own values too. No values means free text."""
    known = {spelling_key(name): (name, values) for name, values in list_attributes(store).items()}
    needed = {}
    for attribute in guide.model.attributes:
        name, own = known.get(spelling_key(attribute.name), (attribute.name, ()))
        owned = set(map(value_key, own))
        new = () if attribute.cuts else tuple(value for value in attribute.values if value_key(value) not in owned)
        needed[name] = (*own, *new)
    return needed


def mismatches(edition: Edition, running: Iterable[RunningApp]) -> list[str]:
    """Warnings about applications that run here in another version or language than the guide was made in."""
    here = {app.name.casefold(): app for app in running}
    warnings = []
    for needed in edition.apps:
        if (app := here.get(needed.name.casefold())) is None:
            continue
        if _differ(_release(needed.version), _release(app.version)):
            warnings.append(
                f"Made with {needed.name} {needed.version}; you have {app.version}. "
                "A control may have moved: skip any step that you cannot find."
            )
        if _differ(_tongue(needed.language), _tongue(app.language)):
            warnings.append(
                f"Made with {needed.name} in the language “{needed.language}”; yours is in “{app.language}”. "
                "Controls are found by name, so most steps will not be recognised."
            )
    return warnings


def _release(version: str) -> list[str]:
    """Menus do not change with the third number of a version."""
    return re.findall(r"\d+", version)[:2]


def _tongue(language: str) -> list[str]:
    """The language without its country. The locale "C" shows the untranslated names, which are English."""
    return ["en" if code in ("c", "posix") else code for code in re.findall(r"^[a-z]+", language.casefold())]


def _differ(one: list[str], other: list[str]) -> bool:
    return any(mine != theirs for mine, theirs in zip(one, other, strict=False))

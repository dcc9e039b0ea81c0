"""The settings file: each setting is declared once, here, and a file that does not fit is refused."""

import secrets
from pathlib import Path
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from assistant.errors import UserError
from assistant.toml_files import parse_toml, read_toml_text
from db.files import write_text

FORMAT_VERSION = 1

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class HintPolicy(_Section):
    """When a hint that is sure enough is also welcome."""

    on_demand: bool = Field(False, description="Give no hints unless a task is picked by name.")
    fluent_after: int = Field(3, ge=1, description="Fluent runs after which a task counts as known.")
    hesitation_seconds: float = Field(5, gt=0, description="A pause this long in a known task brings its hint back.")
    cool_down_seconds: float = Field(60, ge=0, description="Silence after a hint that was rejected or ignored.")
    hourly_cap: int = Field(12, ge=1, description="Most tasks that get hints in any hour.")


class Settings(_Section):
    version: int = Field(FORMAT_VERSION, ge=1, description="The format of this file.")
    consented: bool = Field(False, description="Nothing is recorded until this is true.")
    apps: tuple[Name, ...] = Field((), description="The applications that may be recorded.")
    sites: tuple[Name, ...] = Field((), description="The sites that may be recorded in a chosen browser.")
    read_pages: bool = Field(False, description="Measure pages on those sites for behaviour tracking.")
    site_map: str = Field("", description="Path of a site map for behaviour tracking.")
    # Random, so that the stores of two machines never mistake their owners for one person.
    person: Name = Field(default_factory=lambda: f"user-{secrets.token_hex(3)}", description="Who is recorded.")
    threshold: float = Field(0.7, ge=0.05, le=0.99, description="A hint needs a confidence above this.")
    keep_days: int = Field(90, ge=0, le=36500, description="Days that passive history is kept; 0 keeps it for ever.")
    paused: bool = Field(False, description="Recording is paused.")
    paused_until: AwareDatetime | None = Field(None, description="When a timed pause ends.")
    snoozed_until: AwareDatetime | None = Field(None, description="No hints before this time.")
    manners: HintPolicy = HintPolicy()

    @field_validator("version")
    @classmethod
    def _is_not_newer(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError("this file was written by a newer Foretask; update Foretask to use it")
        return version

    def changed(self, **changes: Any) -> "Settings":
        try:
            return Settings.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            mistake = error.errors()[0]
            raise UserError(f"{mistake['loc'][0]}: {mistake['msg']}.") from None


def load_settings(path: Path) -> Settings:
    return parse_toml(Settings, read_toml_text(path), str(path)) if path.exists() else Settings()


def save_settings(settings: Settings, path: Path) -> None:
    """Write every setting under its description, so that the file explains itself."""
    import tomlkit  # Only writing needs it, and the tray should start without it.

    def fill(table: Any, section: _Section) -> Any:
        for key, declared in type(section).model_fields.items():
            value = getattr(section, key)
            if isinstance(value, _Section):
                table.add(key, fill(tomlkit.table(), value))
            elif value is not None:
                table.add(tomlkit.comment(declared.description or key))
                table.add(key, value)
        return table

    write_text(path, tomlkit.dumps(fill(tomlkit.document(), settings)))

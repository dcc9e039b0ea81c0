"""Where Foretask keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

INVITATION_SUFFIX = ".foretask-invitation"
SEARCH = "search"
"""A request for “How do I…?” in place of a guide, whose path is absolute."""


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def default(cls) -> "Home":
        chosen = os.environ.get("FORETASK_HOME")
        return cls(Path(chosen).absolute() if chosen else platformdirs.user_data_path("foretask", appauthor=False))

    def create(self) -> "Home":
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self

    def leave_request(self, guide: str) -> None:
        """Ask the running tray to open its window, and a guide unless this is empty."""
        from db.files import write_text

        write_text(self.folder / "open.request", guide)

    def take_request(self) -> str | None:
        if not (request := self.folder / "open.request").exists():
            return None
        guide = request.read_text(encoding="utf-8")
        request.unlink()
        return guide

    @property
    def store(self) -> Path:
        return self.folder / "store.db"

    @property
    def settings(self) -> Path:
        return self.folder / "settings.toml"

    @property
    def model(self) -> Path:
        return self.folder / "model.foretask"

    @property
    def training_options(self) -> Path:
        return self.folder / "training.json"

    @property
    def background(self) -> Path:
        return self.folder / "background.foretask"

    @property
    def behaviour_model(self) -> Path:
        return self.folder / "behaviour.foretask"

    @property
    def guides(self) -> Path:
        return self.folder / "guides"

    @property
    def team(self) -> Path:
        """Which shared folder is followed, and what has been taken from it."""
        return self.guides / "team.json"

    @property
    def written_guides(self) -> Path:
        return self.guides / "written.json"

    @property
    def guide_files(self) -> list[Path]:
        return sorted(self.guides.glob("*.foretask"))

    @property
    def recent_studies(self) -> Path:
        return self.folder / "studies.txt"

    @property
    def workspaces(self) -> Path:
        """Holds the copy of a study's materials that a participant is working on."""
        return self.folder / "trials"

    @property
    def membership(self) -> Path:
        """There once a field study is joined. Its folder holds all of that study's data."""
        return self.folder / "field" / "membership.json"

    @property
    def used_invitations(self) -> Path:
        """A hash of each invitation whose study was left or removed."""
        return self.folder / "used-invitations.txt"

    @property
    def log(self) -> Path:
        return self.folder / "foretask.log"

    @property
    def demo(self) -> "Home":
        return Home(self.folder / "demo")

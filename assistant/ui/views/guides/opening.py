"""Opening a guide: what it holds, and what it needs of this person."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.guides.installed import (
    SUFFIX,
    Guide,
    install_guide,
    mismatches,
    needed_attributes,
    read_guide,
    replaced_by,
)
from assistant.engine.profiles import Attributes
from assistant.ui.background import run_in_background
from assistant.ui.views.settings.privacy import STAYS_HERE, privacy_facts, retention_choice
from assistant.ui.views.settings.sources import SourcesPicker
from assistant.ui.widgets import (
    Card,
    Dialog,
    Notice,
    ProfileForm,
    ask_for_files,
    attempt,
    column,
    form,
    label,
    scrolling,
)
from assistant.words import file_name, first_few, when
from trainer.runtime.trees.describe import counted, listed

_GUIDES = f"Foretask guides (*{SUFFIX})"


def ask_for_guide(parent: QWidget, then: Callable[[Path], object]) -> None:
    ask_for_files(parent, "Open a guide", Path.home(), _GUIDES, QFileDialog.FileMode.ExistingFile, then)


def ask_where_to_save(parent: QWidget, title: str, folder: Path | None, then: Callable[[Path], object]) -> None:
    place = (folder or Path.home()) / file_name(title, SUFFIX)
    ask_for_files(parent, "Save the guide", place, _GUIDES, QFileDialog.FileMode.AnyFile, then)


def open_guide(parent: QWidget, assistant: Assistant, path: Path) -> None:
    def read() -> tuple[Guide, list[Guide], Attributes]:
        guide = read_guide(path)
        return guide, replaced_by(assistant.home, guide), needed_attributes(assistant.store, guide)

    run_in_background(parent, read, lambda found: OpenGuideDialog(parent, assistant, *found).open())


class OpenGuideDialog(Dialog):
    """Nothing is installed, and nothing more is recorded, until its button is pressed."""

    enter_accepts = False

    def __init__(
        self, parent: QWidget, assistant: Assistant, guide: Guide, older: list[Guide], attributes: Attributes
    ) -> None:
        edition, settings, goals = guide.edition, assistant.settings, sorted(guide.model.goals)
        text = f"{counted(len(goals), 'task')}: {first_few(goals, 5)}."
        if edition.apps:
            text += f" It needs {listed([app.name for app in edition.apps])} to be recorded."
        if older and older[0].edition != edition:
            text += f" It replaces the edition made {when(older[0].edition.exported_at)}."
        super().__init__(parent, edition.title, text, "Add guide" if settings.consented else "Agree and add guide")
        self.setWindowTitle("Add a guide")
        self._owner, self._assistant, self._guide = parent, assistant, guide
        self._warnings = Notice(warning=True)
        self._sources = SourcesPicker(assistant)
        self._sources.running_changed.connect(self._compare)
        lacking = [app for app in edition.apps if not app.is_allowed_by(settings)]
        self._sources.choose(
            (*settings.apps, *(app.name for app in lacking if not app.is_site)),
            (*settings.sites, *(app.name for app in lacking if app.is_site)),
        )
        self._needs_browser = any(app.is_site for app in edition.apps)
        if not self._needs_browser:
            self._sources.site_part.hide()
        self._profile = ProfileForm(attributes, assistant.profile)
        self._asked = set(attributes)
        self._retention = retention_choice(settings.keep_days)
        parts = column(self._warnings, spacing=12)
        if not settings.consented:
            parts.addLayout(privacy_facts())
        if attributes:
            parts.addWidget(Card("About you", "The guide has different paths for different people.", self._profile))
        parts.addWidget(Card("Let Foretask record", "", self._sources))
        if not settings.consented:
            parts.addWidget(Card("", "", form({"Keep history for": self._retention}), label(STAYS_HERE, "caption")))
        parts.addStretch()
        self.body.addWidget(scrolling(parts), 1)
        self.fit(700, 400 + 110 * (bool(attributes) + self._needs_browser) + 250 * (not settings.consented))
        self.setFocus()

    def accept(self) -> None:
        if self._sources.add_typed_site() and attempt(self, self._allow):
            assistant = self._assistant
            kept = {name: value for name, value in assistant.profile.items() if name not in self._asked}
            profile, owner = kept | self._profile.values(), self._owner

            def use(_: None) -> None:
                attempt(owner, partial(assistant.set_profile, profile))
                assistant.reload()
                assistant.catch_up()
                assistant.team.look_soon()

            run_in_background(owner, partial(install_guide, assistant.home, assistant.store, self._guide), use)
            super().accept()

    def _allow(self) -> None:
        self._assistant.update_settings(
            consented=True, apps=self._sources.apps, sites=self._sources.sites, keep_days=self._retention.currentData()
        )

    def _compare(self) -> None:
        self._warnings.say("\n".join(mismatches(self._guide.edition, self._sources.running.apps)))
        browsers = [app.name for app in self._sources.running.apps if app.is_browser]
        if self._needs_browser and len(browsers) == 1:
            # Suggested once only, so that unticking it holds.
            self._needs_browser = False
            if not self._sources.has_browser:
                self._sources.choose((*self._sources.apps, *browsers), self._sources.sites)

"""The Guides view."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.guides.installed import Guide, installed_guides, mismatches, remove_guide
from assistant.engine.topics import Topic
from assistant.ui.background import Loader
from assistant.ui.views.guides.opening import ask_for_guide, open_guide
from assistant.ui.views.guides.sharing import share_tasks
from assistant.ui.widgets import (
    STRETCH,
    Card,
    EmptyState,
    Notice,
    Page,
    add,
    button,
    clear,
    column,
    confirm,
    label,
    row,
    scrolling,
)
from assistant.ui.widgets.watcher import RunningApps, Watcher
from assistant.words import first_few, when


class GuidesView(Page):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__(
            "Guides",
            "A guide is one file of tasks to pass to a colleague. It holds no history and runs no code.",
            button("Share tasks…", lambda: share_tasks(self, assistant, assistant.store)),
            button("Open a guide…", lambda: ask_for_guide(self, partial(open_guide, self, assistant)), "primary"),
        )
        self._assistant = assistant
        self._found: tuple[list[Guide], dict[Path, str]] | None = None
        self._running = RunningApps(self, assistant, lambda: self._fill(self._found) if self._found else None)
        self._cards = column(spacing=12)
        advice = (
            "Open a colleague’s guide to be guided through their tasks at once, or share the tasks that you taught."
        )
        self.set_content(scrolling(self._cards), EmptyState("guides", "No guides yet", advice))
        loader = Loader(self, lambda: partial(installed_guides, assistant.home), self._fill, self.subtitle.setText)
        Watcher(self, assistant, (Topic.LIBRARY, Topic.SETTINGS), loader.request)

    def _fill(self, found: tuple[list[Guide], dict[Path, str]]) -> None:
        self._found = guides, problems = found
        clear(self._cards)
        add(self._cards, *map(self._card, guides))
        for path, problem in problems.items():
            add(self._cards, Notice(problem, self._remove_button(path, path.name), warning=True))
        add(self._cards, STRETCH)
        self.show_filled(bool(guides or problems))

    def _card(self, guide: Guide) -> Card:
        edition, settings = guide.edition, self._assistant.settings
        title = label(edition.title, "heading")
        made = f"Made {when(edition.exported_at)}"
        apps = f" · For {first_few([app.described for app in edition.apps], 5)}" if edition.apps else ""
        heading = row(
            column(title, label(made + apps, "muted"), spacing=3), self._remove_button(guide.path, edition.title)
        )
        card = Card("", "", heading, label(first_few(sorted(guide.model.goals), 12)))
        card.setAccessibleName(edition.title)
        card.add(*(Notice(warning, warning=True) for warning in mismatches(edition, self._running.apps)))
        if lacking := [app.name for app in edition.apps if not app.is_allowed_by(settings)]:
            choose = button(
                "Choose…", partial(open_guide, self, self._assistant, guide.path), name="Choose applications"
            )
            card.add(
                Notice(f"It cannot help in {first_few(lacking)}, which Foretask may not record.", choose, warning=True)
            )
        return card

    def _remove_button(self, path: Path, title: str) -> QWidget:
        def remove() -> None:
            remove_guide(path)
            self._assistant.reload()

        ask = partial(confirm, self, f"Remove “{title}”?", "Its tasks will give no more hints.", "Remove", remove)
        return button("Remove…", ask, name=f"Remove {title}")

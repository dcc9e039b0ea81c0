"""The Guides view."""

from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from PySide6.QtWidgets import QLayout

from assistant.engine.assistant import Assistant
from assistant.engine.guides.installed import Guide, installed_guides, mismatches, remove_guide
from assistant.engine.guides.written import WrittenGuide, unlist_written, written_guides
from assistant.engine.tasks import ListedTask, list_tasks
from assistant.engine.topics import Topic
from assistant.ui.background import Loader
from assistant.ui.views.guides.opening import ask_for_guide, open_guide
from assistant.ui.views.guides.sharing import share_tasks
from assistant.ui.views.guides.team import TeamCard
from assistant.ui.views.tasks.commands import copy_and_edit, edit_steps, save_as_document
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
    menu_button,
    row,
    rule,
    scrolling,
)
from assistant.ui.widgets.watcher import RunningApps, Watcher
from assistant.words import first_few, when

_FIRST_TASKS = 6


class _Listing(NamedTuple):
    tasks: list[ListedTask]
    written: list[WrittenGuide]
    guides: list[Guide]
    problems: dict[Path, str]


class GuidesView(Page):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__(
            "Guides",
            "A guide is one file of tasks to pass to a colleague. It holds no history and runs no code.",
            button("Share tasks…", self._share),
            button("Open a guide…", lambda: ask_for_guide(self, partial(open_guide, self, assistant)), "primary"),
        )
        self._assistant = assistant
        self._found: _Listing | None = None
        self._unfolded: set[str] = set()
        self._running = RunningApps(self, assistant, self._fill_again)
        self._cards = column(spacing=12)
        self.body.addWidget(scrolling(column(TeamCard(assistant), self._cards, STRETCH, spacing=12)), 1)

        def read() -> _Listing:
            home, store = assistant.home, assistant.store
            return _Listing(list_tasks(store, assistant.library), written_guides(home, store), *installed_guides(home))

        self._loader = Loader(self, lambda: read, self._fill, self.subtitle.setText)
        Watcher(self, assistant, (Topic.LIBRARY, Topic.SETTINGS), self._loader.request)

    def _share(self, title: str = "") -> None:
        share_tasks(self, self._assistant, self._assistant.store, title, self._loader.request)

    def _fill_again(self) -> None:
        if self._found:
            self._fill(self._found)

    def _fill(self, found: _Listing) -> None:
        self._found = found
        clear(self._cards)
        if own := [task for task in found.tasks if not task.guide]:
            card = Card("Written by me")
            self._add_tasks(card, "", own)
            add(self._cards, card)
        add(self._cards, *map(self._written_card, found.written))
        add(self._cards, *(self._card(guide, found.tasks) for guide in found.guides))
        for path, problem in found.problems.items():
            remove = button("Remove…", partial(self._remove, path, path.name), name=f"Remove {path.name}")
            add(self._cards, Notice(problem, remove, warning=True))
        if not (found.written or found.guides or found.problems):
            advice = "Open a colleague’s guide to be guided through their tasks, or share the tasks that you taught."
            add(self._cards, 24, EmptyState("guides", "No guides yet", advice))

    def _add_tasks(self, card: Card, key: str, tasks: list[ListedTask]) -> None:
        def unfold() -> None:
            self._unfolded.add(key)
            self._fill_again()

        shown = tasks if key in self._unfolded else tasks[:_FIRST_TASKS]
        card.add(*(part for task in shown for part in (rule(), self._task_row(task))))
        if len(shown) < len(tasks):
            card.add(button(f"Show all {len(tasks):,} tasks", unfold, "quiet"))

    def _task_row(self, task: ListedTask) -> QLayout:
        assistant, name = self._assistant, task.name
        description = label(role="muted")
        text = column(label(name, "strong"), description, spacing=1)
        verb, command = ("Copy and edit…", copy_and_edit) if task.guide else ("Edit steps…", edit_steps)
        edit = button(verb, partial(command, self, assistant, name), "quiet", f"{verb[:-1]}: {name}")
        saving = partial(save_as_document, self, assistant, [name], name)
        document = button("Document…", saving, "quiet", f"Save as a document: {name}")
        start = button("Start", lambda: assistant.guidance.walk_through(name), name=f"Start: {name}")
        start.setEnabled(name in assistant.library.goals)
        description.setText(shorten(task.description, 200, placeholder="…"))
        if not task.description:
            description.hide()
        return row(text, edit, document, 6, start, grow=text, spacing=2)

    def _written_card(self, guide: WrittenGuide) -> Card:
        title = guide.edition.title

        def unlist() -> None:
            unlist_written(self._assistant.home, guide.edition.id)
            self._loader.request()

        advice = "Its file stays where it is, and what you withheld stays withheld."
        ask = partial(confirm, self, f"Remove “{title}” from this list?", advice, "Remove", unlist)
        tasks = f" · {first_few(guide.tasks, 5)}" if guide.tasks else ""
        made = label(f"Shared by me · Made {when(guide.edition.exported_at)}{tasks}", "muted")
        about = column(label(title, "heading"), made, label(f"Saved as {guide.place}", "muted"), spacing=3)
        again = button("New edition…", partial(self._share, title), name=f"New edition: {title}")
        more = menu_button("More", {"Remove from this list…": ask}, f"More for {title}")
        card = Card("", "", row(about, again, more, grow=about))
        card.setAccessibleName(title)
        return card

    def _card(self, guide: Guide, listed: list[ListedTask]) -> Card:
        edition, settings = guide.edition, self._assistant.settings
        tasks = [task for task in listed if task.guide and task.model and task.model.notes["guide"]["id"] == edition.id]
        title = label(edition.title, "heading")
        made = f"Received · Made {when(edition.exported_at)}"
        apps = f" · For {first_few([app.described for app in edition.apps], 5)}" if edition.apps else ""
        names = [task.name for task in tasks]
        commands = {
            "Save as a document…": partial(save_as_document, self, self._assistant, names, edition.title),
            "Remove…": partial(self._remove, guide.path, edition.title),
        }
        about = column(title, label(made + apps, "muted"), spacing=3)
        card = Card("", "", row(about, menu_button("More", commands, f"More for {edition.title}")))
        card.setAccessibleName(edition.title)
        card.add(*(Notice(warning, warning=True) for warning in mismatches(edition, self._running.apps)))
        if lacking := [app.name for app in edition.apps if not app.is_allowed_by(settings)]:
            choose = button(
                "Choose…", partial(open_guide, self, self._assistant, guide.path), name="Choose applications"
            )
            card.add(
                Notice(f"It cannot help in {first_few(lacking)}, which Foretask may not record.", choose, warning=True)
            )
        self._add_tasks(card, edition.id, tasks)
        return card

    def _remove(self, path: Path, title: str) -> None:
        def remove() -> None:
            remove_guide(path)
            self._assistant.reload()
            self._assistant.team.look_soon()

        confirm(self, f"Remove “{title}”?", "Its tasks will give no more hints.", "Remove", remove)

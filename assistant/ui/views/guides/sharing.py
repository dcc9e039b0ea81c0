"""Sharing tasks as a guide: choosing them, reviewing every name, and writing the file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.guides.drafts import (
    FEWEST_PEOPLE,
    Draft,
    Name,
    NameKind,
    draft_guide,
    draft_picture,
    export_guide,
)
from assistant.engine.guides.installed import NeededApp
from assistant.engine.guides.team import team_folder
from assistant.engine.guides.written import WrittenGuide, left_out_of, note_written, written_guides
from assistant.engine.tasks import LONGEST_NAME, Store, example_counts
from assistant.ui.background import run_in_background
from assistant.ui.views.guides.opening import ask_where_to_save
from assistant.ui.widgets import Dialog, Notice, choice, form, label, line_edit, row, show_error, show_message
from assistant.ui.widgets.picture import PictureView
from assistant.ui.widgets.tables import table, table_row, wrap_first_column
from assistant.ui.widgets.watcher import RunningApps
from assistant.words import stored_name
from trainer.runtime.trees.describe import counted, listed

_KINDS = {
    NameKind.TASK: "Task",
    NameKind.STEP: "Step",
    NameKind.WORDING: "Your wording",
    NameKind.CLUE: "Clue to a step",
    NameKind.VALUE: "Attribute",
    NameKind.PICTURE: "Picture",
}


def share_tasks(
    parent: QWidget, assistant: Assistant, store: Store, title: str = "", saved: Callable[[], object] = lambda: None
) -> None:
    """From the person's own store, or a study's."""

    def review(named: str, draft: Draft) -> None:
        ReviewDialog(parent, assistant, store, named, draft).ask(saved)

    run_in_background(
        parent,
        lambda: (example_counts(store), written_guides(assistant.home, store)),
        lambda found: _choose_tasks(parent, store, *found, title, review),
    )


def _choose_tasks(
    parent: QWidget,
    store: Store,
    goals: dict[str, int],
    written: list[WrittenGuide],
    first_title: str,
    then: Callable[[str, Draft], object],
) -> None:
    if not goals:
        show_message(parent, "Nothing to share yet", "Teach a task first. Then you can pass it on as a guide.")
        return
    title = line_edit("Title", placeholder="Getting started with invoices", longest=LONGEST_NAME)
    ticks = table("Tasks to share", {"Task": 0, "Examples": 12})
    items = {name: table_row((name, f"{count:,}")) for name, count in goals.items()}
    for item in items.values():
        item.setCheckState(0, Qt.CheckState.Checked)
        ticks.addTopLevelItem(item)
    text = "Use the same title again later, and that edition will replace this one for whoever opens it."
    fields: dict[str, QWidget] = {"Title": title}
    if written:
        titles = {f"A new edition of “{guide.edition.title}”": guide.edition.title for guide in written}
        fields = {"Make": choice("Make", {"A new guide": ""} | titles, first_title, title.setText)} | fields
    dialog = Dialog(parent, "Share tasks", text, "Review the names", form(fields), ticks)

    def follow_last_edition(typed: str) -> None:
        for name in items.keys() & left_out_of(written, store, typed.strip()):
            items[name].setCheckState(0, Qt.CheckState.Unchecked)

    def chosen() -> list[str]:
        return [name for name, item in items.items() if item.checkState(0) == Qt.CheckState.Checked]

    def review() -> None:
        named = title.text().strip()
        run_in_background(parent, partial(draft_guide, store, chosen()), partial(then, named))

    title.textChanged.connect(follow_last_edition)
    title.setText(first_title)
    title.setFocus()
    dialog.fit(520, 400)
    dialog.require(lambda: chosen() and title.text().strip(), title.textChanged, ticks.itemChanged)
    dialog.ask(review)


class ReviewDialog(Dialog):
    def __init__(self, parent: QWidget, assistant: Assistant, store: Store, title: str, draft: Draft) -> None:
        text = (
            "Apart from its title and applications, these are all the names in the guide. Untick any that must stay "
            f"with you. It holds no history, no people, and no attribute value that fewer than {FEWEST_PEOPLE} have."
        )
        super().__init__(parent, f"Review “{title}”", text, "Save guide…")
        self.setWindowTitle("Review the guide")
        self._owner, self._home, self._store, self._title = parent, assistant.home, store, title
        self._team_folder = team_folder(assistant.home)
        self._whole, self._draft = draft.whole, draft
        names = self._whole.names()
        if earlier := len(draft.withheld.intersection(names)):
            self.body.addWidget(Notice(f"What you withheld before is still unticked: {counted(earlier, 'item')}."))
        self._running = RunningApps(self, assistant, lambda: self._explain() if self.isEnabled() else None)
        self._items: dict[Name, QTreeWidgetItem] = {}
        self._rows = table("Names in the guide", {"Name": 0, "Kind": 15})
        # A name that is cut short has not been reviewed.
        wrap_first_column(self._rows)
        self._rows.setMinimumWidth(self.fontMetrics().averageCharWidth() * 55)
        self._notes = label(role="muted")
        self._picture = PictureView("Choose a picture in the list to see it here.")
        beside = row(spacing=12)
        beside.addWidget(self._rows, 2)
        beside.addWidget(self._picture, 3)
        self.body.addLayout(beside, 1)
        self.body.addWidget(self._notes)
        self._rows.currentItemChanged.connect(self._show_picture)
        has_pictures = bool(self._whole.picture_names())
        self._picture.setVisible(has_pictures)
        self.fit(*((1280, 680) if has_pictures else (720, 560)))
        self._rows.setFocus()
        # Pictures give away most, so they come first.
        self._list(sorted(names, key=lambda name: name.kind is not NameKind.PICTURE))
        self._show_draft(after=self._rows.topLevelItem(len(names) - 1))
        self._rows.setCurrentIndex(self._rows.model().index(0, 0))
        self._rows.itemChanged.connect(self._withhold)

    def accept(self) -> None:
        ask_where_to_save(self, self._title, self._team_folder, self.save)

    def save(self, path: Path) -> None:
        def finish(_: None) -> None:
            self.done(Dialog.DialogCode.Accepted)
            advice = f"Send {path} to a colleague, who opens it under Guides."
            if path.parent == self._team_folder:
                advice = "Everyone who follows the team’s folder gets it within a minute."
            show_message(self._owner, "The guide is saved", advice)

        def fail(problem: str) -> None:
            self.setEnabled(True)
            self._explain()
            show_error(self, problem)

        self.setEnabled(False)
        self._notes.setText("Making the guide…")
        home, store, draft = self._home, self._store, self._draft
        export = partial(export_guide, store, draft, self._title, self._apps(), path)
        run_in_background(self, lambda: note_written(home, store, export(), path, draft.tasks), finish, fail)

    def _show_picture(self, current: QTreeWidgetItem) -> None:
        name = next((name for name, item in self._items.items() if item is current), None)
        self._picture.show_picture(draft_picture(self._store, self._whole, name) if name else None)

    def _apps(self) -> tuple[NeededApp, ...]:
        return self._draft.needed_apps(self._running.apps)

    def _list(self, names: list[Name], after: QTreeWidgetItem | None = None) -> None:
        new = [name for name in names if name not in self._items]
        for name in new:
            text = {NameKind.VALUE: f"{name.attribute}: {name.text}", NameKind.STEP: stored_name(name.text)}.get(
                name.kind, name.text
            )
            self._items[name] = table_row((text, _KINDS[name.kind]))
            is_withheld = name in self._draft.withheld
            self._items[name].setCheckState(0, Qt.CheckState.Unchecked if is_withheld else Qt.CheckState.Checked)
        place = self._rows.indexOfTopLevelItem(after) + 1 if after else 0
        self._rows.insertTopLevelItems(place, [self._items[name] for name in new])
        self._explain()

    def _withhold(self, changed: QTreeWidgetItem) -> None:
        withheld = {name for name, item in self._items.items() if item.checkState(0) != Qt.CheckState.Checked}
        self._draft = self._whole.without(withheld | (self._draft.withheld - self._items.keys()))
        self._show_draft(after=changed)

    def _show_draft(self, after: QTreeWidgetItem | None) -> None:
        withheld, families = self._draft.withheld, self._whole.families
        steps = (name.text for name in withheld if name.kind is NameKind.STEP and name in self._items)
        stand_ins = withheld & {Name(NameKind.STEP, families[label]) for label in steps if label in families}
        names = [*self._draft.names(), *sorted(stand_ins)]
        self._list(names, after)
        shown = withheld.union(names)
        for name, item in self._items.items():
            item.setHidden(name not in shown)

    def _explain(self) -> None:
        apps, running = self._apps(), {app.name.casefold() for app in self._running.apps}
        notes = [f"Applications: {listed([app.described for app in apps])}."] if apps else []
        if closed := [app.name for app in apps if not app.is_site and app.name.casefold() not in running]:
            notes.append(f"Open {listed(closed)} now, and the guide will note the version and language.")
        if self._whole.unreadable_steps:
            notes.append(
                f"Left out because their names are scrambled: {counted(self._whole.unreadable_steps, 'step')}."
            )
        self._notes.setText(" ".join(notes))
        self.verb.setEnabled(bool(self._draft.episodes))

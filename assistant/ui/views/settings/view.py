"""The Settings view. Every change is saved at once."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from assistant.capture import autostart
from assistant.engine.assistant import Assistant
from assistant.engine.topics import Topic
from assistant.processes import login_command
from assistant.ui.background import awaited, run_in_background
from assistant.ui.views.edits import EditNotice
from assistant.ui.views.model.threshold import threshold_card
from assistant.ui.views.settings.privacy import (
    NEVER_EXPIRES,
    STAYS_HERE,
    privacy_facts,
    retention_choice,
    retention_text,
)
from assistant.ui.views.settings.profile import ProfileEditor
from assistant.ui.views.settings.sources import SourcesPicker
from assistant.ui.widgets import (
    STRETCH,
    Card,
    Page,
    add,
    attempt,
    button,
    check_box,
    choice,
    clear,
    column,
    confirm,
    form,
    holding,
    label,
    row,
    scrolling,
    show_error,
    tabs,
)
from assistant.ui.widgets.watcher import Watcher
from trainer.runtime.trees.describe import counted

_MANNERS: Mapping[str, tuple[str, str, tuple[int, ...]]] = {
    "fluent_after": ("A task is known, and left alone, after", "fluent run", (1, 2, 3, 5, 10, 25)),
    "hesitation_seconds": ("Its hints return after a pause of", "second", (2, 3, 5, 10, 20, 30)),
    "cool_down_seconds": ("After an unwanted hint, stay quiet for", "second", (0, 30, 60, 120, 300, 900)),
    "hourly_cap": ("In any hour, help with at most", "task", (1, 3, 6, 12, 24, 60)),
}


def _select(field: QComboBox, value: float, text: str) -> None:
    """The settings file may hold a value that the list does not offer."""
    values = [field.itemData(index) for index in range(field.count())]
    if value not in values:
        field.addItem(text, value)
    field.setCurrentIndex([*values, value].index(value))


class SettingsView(Page):
    def __init__(self, assistant: Assistant, start_demo: Callable[[], object]) -> None:
        super().__init__("Settings", "Changes take effect at once.")
        self._assistant, self._start_demo = assistant, start_demo
        self._edits = EditNotice(self, assistant)
        self._sections = column()
        add(self.body, self._edits, self._sections)
        self._build_sections()

    def _build_sections(self) -> None:
        sections = {
            "Recording": self._recording,
            "Profile": self._profile,
            "Hints": self._hints,
            "Privacy": self._privacy,
            "General": self._general,
        }
        clear(self._sections)
        add(self._sections, tabs("Sections", {name: partial(_cards, make) for name, make in sections.items()}))

    def _change(self, **changes: Any) -> None:
        attempt(self, partial(self._assistant.update_settings, **changes))

    def _keep_current(self, card: Card, refresh: Callable[[], object]) -> Card:
        Watcher(card, self._assistant, (Topic.SETTINGS, Topic.HINT), refresh)
        return card

    def _recording(self) -> list[QWidget]:
        assistant = self._assistant
        sources = SourcesPicker(assistant)
        sources.changed.connect(lambda: self._change(apps=sources.apps, sites=sources.sites))
        pages = check_box(
            "Measure the pages that I read on those sites", lambda ticked: self._change(read_pages=ticked)
        )

        def refresh() -> None:
            sources.choose(assistant.settings.apps, assistant.settings.sites)
            pages.setChecked(assistant.settings.read_pages)

        why = "Foretask can keep quiet while you read closely. Only numbers about a page are stored, never its text."
        return [self._keep_current(Card("", "", sources), refresh), Card("Behaviour", why, pages)]

    def _profile(self) -> list[QWidget]:
        why = "Foretask suggests the path that people like you take. Any answer may be left out."
        return [Card("Your profile", why, ProfileEditor(self._assistant, self._edits))]

    def _hints(self) -> list[QWidget]:
        assistant = self._assistant

        def change(key: str, value: object) -> None:
            self._change(manners=assistant.settings.manners.model_dump() | {key: value})

        on_demand = check_box("Give hints only when I pick a task", lambda ticked: change("on_demand", ticked))
        fields = {
            key: choice(caption, {counted(each, unit): each for each in offered}, on_change=partial(change, key))
            for key, (caption, unit, offered) in _MANNERS.items()
        }
        muted = label(role="muted")
        unmute = button("Unmute all", self._unmute_all)
        snooze = button("Snooze for an hour", lambda: attempt(self, assistant.switch.snooze))
        undo = button("Undo the last “Not this”", lambda: assistant.guidance.undo_rejection())

        def refresh() -> None:
            manners = assistant.settings.manners
            on_demand.setChecked(manners.on_demand)
            for key, field in fields.items():
                _select(field, getattr(manners, key), f"{getattr(manners, key):g} {_MANNERS[key][1]}s")
            muted.setText(f"Muted: {', '.join(self._muted())}" if self._muted() else "No task is muted.")
            unmute.setEnabled(bool(self._muted()))
            snooze.setEnabled(assistant.settings.snoozed_until is None)
            undo.setEnabled(assistant.guidance.last_rejection is not None)

        captioned = form({field.accessibleName(): field for field in fields.values()})
        return [
            threshold_card(assistant),
            self._keep_current(Card("Manners", "", on_demand, captioned), refresh),
            Card("Silence", "", muted, row(snooze, unmute, undo, STRETCH)),
        ]

    def _muted(self) -> list[str]:
        return self._assistant.guidance.coach.feedback.muted_goals

    def _unmute_all(self) -> None:
        for goal in self._muted():
            self._assistant.guidance.unmute(goal)

    def _privacy(self) -> list[QWidget]:
        assistant = self._assistant
        retention = retention_choice(assistant.settings.keep_days)

        def refresh() -> None:
            _select(retention, assistant.settings.keep_days, retention_text(assistant.settings.keep_days))

        def choose() -> None:
            days, before = retention.currentData(), assistant.settings.keep_days
            if days and (before == 0 or days < before):
                refresh()
                text = f"History older than {retention_text(days)} will be deleted. This cannot be undone."
                confirm(self, "Keep less history?", text, "Delete older history", partial(self._change, keep_days=days))
            else:
                self._change(keep_days=days)

        retention.activated.connect(choose)
        return [
            holding(privacy_facts()),
            self._keep_current(Card("History", NEVER_EXPIRES, form({"Keep history for": retention})), refresh),
            *self._damaged_files(),
            Card("Start afresh", STAYS_HERE, row(button("Erase everything…", self._erase, "danger"), STRETCH)),
        ]

    def _damaged_files(self) -> list[QWidget]:
        backups = self._assistant.store.backups
        if not (files := backups.set_aside_files()):
            return []

        def delete() -> None:
            run_in_background(self, backups.delete_set_aside, lambda _: card.hide())

        warning = "Whatever only they hold will be lost. This cannot be undone."
        ask = partial(confirm, self, "Delete the damaged files?", warning, "Delete", delete)
        card = Card(
            "Damaged files",
            f"A repair set these aside in {backups.folder}. They may hold data that was lost, so deleting history or a"
            " task may leave it in them.",
            *(label(file.name, "muted") for file in files),
            row(button("Delete the damaged files…", ask, "danger"), STRETCH),
        )
        return [card]

    def _erase(self) -> None:
        confirm(
            self,
            "Erase everything?",
            "All history, tasks, profiles, models, guides, backups and settings in Foretask’s folder will be deleted. "
            "Studies and files that you saved elsewhere stay. This cannot be undone.",
            "Erase everything",
            self._erase_now,
        )

    def _erase_now(self) -> None:
        window = self.window()

        def finish(problem: str) -> None:
            window.setEnabled(True)
            self._edits.say("")
            # Their lists keep every application and site that was ever chosen.
            self._build_sections()
            if problem:
                show_error(self, problem)

        self._edits.say("Erasing everything…")
        window.setEnabled(False)
        self._assistant.erase_everything(awaited(self, finish))

    def _general(self) -> list[QWidget]:
        assistant = self._assistant

        def refresh() -> None:
            at_login.setChecked(autostart.is_enabled())

        def set_autostart(ticked: bool) -> None:
            attempt(self, partial(autostart.enable, login_command()) if ticked else autostart.disable)
            refresh()

        at_login = check_box("Start Foretask when I log in", set_autostart)
        place = label(str(assistant.home.settings))
        place.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        demo = row(button("Try the demo", self._start_demo), STRETCH)
        return [
            self._keep_current(Card("Starting", "", at_login), refresh),
            Card("Demo", "A practice application, with a model trained on simulated people.", demo),
            Card("Settings file", "You may edit it by hand. A mistake stops recording until it is mended.", place),
        ]


def _cards(make: Callable[[], list[QWidget]]) -> QWidget:
    return scrolling(column(16, *make(), STRETCH, spacing=14))

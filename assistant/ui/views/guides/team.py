"""The team's folder in the Guides view: which it is, and what in it waits for the person."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from assistant.engine.assistant import Assistant
from assistant.engine.guides.team import set_team_folder, team_folder
from assistant.engine.topics import Topic
from assistant.ui.views.guides.opening import open_guide
from assistant.ui.widgets import Card, Notice, add, ask_for_files, attempt, button, clear, column, label, row
from assistant.ui.widgets.watcher import Watcher
from assistant.words import first_few

_MOST_NOTICES = 5


class TeamCard(Card):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._text, self._notices = label(role="muted"), column()
        self._choose = button("", self._ask_for_folder)
        self._stop = button("Stop", partial(self._follow, None), name="Stop following the folder")
        about = column(label("Team folder", "heading"), self._text, spacing=3)
        self.add(row(about, self._choose, self._stop, grow=about), self._notices)
        Watcher(self, assistant, (Topic.TEAM, Topic.LIBRARY), self._refresh)

    def showEvent(self, event: object) -> None:
        self._assistant.team.look_soon()

    def _refresh(self) -> None:
        assistant = self._assistant
        folder, team = team_folder(assistant.home), assistant.team
        self._text.setText(f"{folder}" if folder else "Choose a shared folder, and its guides appear and update here.")
        self._choose.setText("Change…" if folder else "Choose a folder…")
        self._stop.setVisible(folder is not None)
        clear(self._notices)
        for offer in sorted(team.offers, key=lambda offer: not offer.lacking) if folder else ():
            title = offer.edition.title
            why = f"needs {first_few(offer.lacking)} to be recorded" if offer.lacking else "was removed by you"
            look = button("Add…", partial(open_guide, self, assistant, offer.path), name=f"Add {title}")
            add(self._notices, Notice(f"“{title}” {why}.", look))
        add(self._notices, *(Notice(problem, warning=True) for problem in team.problems[:_MOST_NOTICES] if folder))

    def _ask_for_folder(self) -> None:
        place = team_folder(self._assistant.home) or Path.home()
        ask_for_files(self, "Choose the team’s folder", place, "", QFileDialog.FileMode.Directory, self._follow)

    def _follow(self, folder: Path | None) -> None:
        attempt(self, partial(set_team_folder, self._assistant.home, folder))
        self._assistant.team.look_soon()
        self._refresh()

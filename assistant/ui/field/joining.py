"""The consent form that an invitation opens."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit

from assistant.capture import autostart
from assistant.home import Home
from assistant.processes import login_command
from assistant.study.design.ethics import SHARING_QUESTION, TRAINING_QUESTION, never_stored, what_is_stored
from assistant.study.field.invitations import Invitation, read_invitation
from assistant.study.field.participation import check_can_join, join
from assistant.ui.study.pages import attribute_field, bullet
from assistant.ui.widgets import (
    STRETCH,
    Card,
    Dialog,
    ask_for_files,
    attempt,
    check_box,
    column,
    label,
    row,
    rule,
    scrolling,
)

_DAILY = "Send daily into a synchronised folder, a day after recording"


def open_invitation(home: Home, path: Path, joined: Callable[[], object]) -> "JoinDialog":
    invitation = read_invitation(path)
    check_can_join(home, invitation, time.time())
    return JoinDialog(home, invitation, joined)


class JoinDialog(Dialog):
    enter_accepts = False

    def __init__(self, home: Home, invitation: Invitation, joined: Callable[[], object]) -> None:
        protocol, consent = invitation.protocol, invitation.protocol.consent
        text = "Please read this before you decide. Nothing has been stored yet."
        super().__init__(None, protocol.name, text, "I agree to take part")
        self._home, self._invitation, self._joined = home, invitation, joined
        self._folder: Path | None = None
        self._fields = {each.name: attribute_field(each) for each in protocol.attributes}
        self._train, self._share = check_box(TRAINING_QUESTION), check_box(SHARING_QUESTION)
        self._daily = check_box(_DAILY, self._choose_folder)
        self._at_login = check_box("Start Foretask when I log in, so that recording goes on after a restart")
        self._at_login.setChecked(True)
        content = column(
            label(consent.text),
            Card("What is stored", "", *map(bullet, what_is_stored(protocol))),
            Card("What is never stored", "", label(never_stored(protocol))),
            column(label(f"Kept: {consent.retention}"), label(f"Contact: {consent.contact}"), spacing=4),
            spacing=14,
            margins=(0, 0, 10, 0),
        )
        if self._fields:
            questions = (
                column(label(each.accessibleName()), row(each, STRETCH), spacing=4) for each in self._fields.values()
            )
            content.addWidget(Card("About you", "Answer only what you wish to.", *questions))
        content.addStretch()
        self._has_unseen_profile = bool(self._fields)
        self._area = area = scrolling(content)
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        area.setAccessibleName(protocol.name)
        self.body.addWidget(area, 1)
        optional = label("Optional. You can take part without these.", "caption")
        self.body.addLayout(column(rule(), optional, self._train, self._share, self._daily, self._at_login, spacing=6))
        self.fit(self.fontMetrics().averageCharWidth() * 112, 860)
        area.setFocus()

    def accept(self) -> None:
        """It stays open if an answer needs mending."""
        if self._has_unseen_profile and not any(self._profile().values()):
            # Once: the questions may be declined, but must not be missed below the fold.
            self._has_unseen_profile = False
            self._area.verticalScrollBar().setValue(self._area.verticalScrollBar().maximum())
            next(iter(self._fields.values())).setFocus()
            self.verb.setText("Join the study")
        elif attempt(self, self._join):
            attempt(None, self._joined)  # First, so that there is no moment without a window.
            if self._at_login.isChecked():
                attempt(None, lambda: autostart.enable(login_command()))
            super().accept()

    def _profile(self) -> dict[str, str]:
        return {
            name: field.text().strip() if isinstance(field, QLineEdit) else field.currentData()
            for name, field in self._fields.items()
        }

    def _join(self) -> None:
        join(
            self._home,
            self._invitation,
            time.time(),
            profile=self._profile(),
            may_train=self._train.isChecked(),
            may_share=self._share.isChecked(),
            daily_folder=self._folder if self._daily.isChecked() else None,
        )

    def _choose_folder(self, is_ticked: bool) -> None:
        def use(folder: Path) -> None:
            self._folder = folder
            self._daily.setChecked(True)

        self._daily.setChecked(False)
        if is_ticked:
            ask_for_files(
                self, "The folder that the researcher shares", Path.home(), "", QFileDialog.FileMode.Directory, use
            )

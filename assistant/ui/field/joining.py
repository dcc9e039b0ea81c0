"""The consent form that an invitation opens."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLayout, QLineEdit, QStackedWidget

from assistant.capture import autostart
from assistant.engine.assistant import Assistant, State
from assistant.processes import login_command
from assistant.study.design.ethics import SHARING_QUESTION, TRAINING_QUESTION, never_stored, what_is_stored
from assistant.study.field.invitations import Invitation, read_invitation
from assistant.study.field.participation import check_can_join, join
from assistant.ui.study.pages import NoDoubleClick, attribute_field, bullet
from assistant.ui.widgets import (
    STRETCH,
    Card,
    Dialog,
    Notice,
    ask_for_files,
    attempt,
    button,
    check_box,
    column,
    holding,
    label,
    row,
    rule,
    scrolling,
)

_DAILY = "Send daily into a synchronised folder, a day after recording"
_AGREE = "I agree to take part"
_READ = "Please read this before you decide. Nothing has been stored yet."


def open_invitation(assistant: Assistant, path: Path, joined: Callable[[], object]) -> "JoinDialog":
    invitation = read_invitation(path)
    check_can_join(assistant.home, invitation, time.time())
    return JoinDialog(assistant, invitation, joined)


class JoinDialog(Dialog):
    """The profile has a page of its own, where it cannot be missed. Only the last page offers to agree."""

    enter_accepts = False

    def __init__(self, assistant: Assistant, invitation: Invitation, joined: Callable[[], object]) -> None:
        protocol, consent = invitation.protocol, invitation.protocol.consent
        super().__init__(None, protocol.name, "", _AGREE)
        self._assistant, self._invitation, self._joined = assistant, invitation, joined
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
        content.addStretch()
        self._pages = QStackedWidget()
        self._add_page(content, protocol.name)
        if self._fields:
            questions = (
                column(label(each.accessibleName()), row(each, STRETCH), spacing=4) for each in self._fields.values()
            )
            profile = Card("About you", "Answer only what you wish to.", *questions)
            back = button("Back to the consent form", lambda: self._turn_to(0), "quiet")
            self._add_page(column(profile, row(back, STRETCH), STRETCH, margins=(0, 0, 10, 0)), "About you")
        optional = label("Optional. You can take part without these.", "caption")
        is_own_paused = assistant.settings.paused and assistant.state is not State.OFF
        pause = Notice("Foretask is paused. Joining ends the pause, for your own history too." * is_own_paused)
        self._choices = holding(
            column(rule(), optional, self._train, self._share, self._daily, self._at_login, pause, spacing=6)
        )
        self._step = label(role="muted")
        self.body.addWidget(self._step)
        self.body.addWidget(self._pages, 1)
        self.body.addWidget(self._choices)
        self.verb.installEventFilter(NoDoubleClick(self.verb))
        self.fit(self.fontMetrics().averageCharWidth() * 112, 860)
        self._turn_to(0)

    def accept(self) -> None:
        """It stays open if an answer needs mending."""
        if not self._is_on_last_page:
            self._turn_to(1)
        elif attempt(self, self._join):
            if self._assistant.settings.paused:
                attempt(None, self._assistant.switch.resume)
            attempt(None, self._joined)  # First, so that there is no moment without a window.
            if self._at_login.isChecked():
                attempt(None, lambda: autostart.enable(login_command()))
            super().accept()

    @property
    def _is_on_last_page(self) -> bool:
        return self._pages.currentIndex() == self._pages.count() - 1

    def _add_page(self, content: QLayout, name: str) -> None:
        area = scrolling(content)
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        area.setAccessibleName(name)
        self._pages.addWidget(area)

    def _turn_to(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        if shown := self._pages.currentWidget():
            shown.setFocus()
        self._choices.setVisible(self._is_on_last_page)
        self.verb.setText(_AGREE if self._is_on_last_page else "Continue")
        step = f"Step {page + 1} of 2. " * bool(self._fields)
        self._step.setText(step + ("You have not joined yet, and nothing has been stored." if page else _READ))
        self.setAccessibleDescription(self._step.text())

    def _profile(self) -> dict[str, str]:
        return {
            name: field.text().strip() if isinstance(field, QLineEdit) else field.currentData()
            for name, field in self._fields.items()
        }

    def _join(self) -> None:
        join(
            self._assistant.home,
            self._invitation,
            time.time(),
            profile=self._profile(),
            may_train=self._train.isChecked(),
            may_share=self._share.isChecked(),
            daily_folder=self._folder if self._daily.isChecked() else None,
            has_set_autostart=self._at_login.isChecked() and not autostart.is_enabled(),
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

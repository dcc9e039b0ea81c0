"""The first minute: the demo at once, or consent, applications, profile and a check that capture works."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QLayout, QStackedWidget, QWidget

from assistant.capture.events import EventKind
from assistant.engine.assistant import Assistant
from assistant.engine.profiles import first_attributes, give_first_profile
from assistant.engine.topics import Topic
from assistant.ui.icons import app_icon
from assistant.ui.onboarding.helper_offer import HelperOffer
from assistant.ui.views.settings.privacy import NEVER_EXPIRES, STAYS_HERE, privacy_facts, retention_choice
from assistant.ui.views.settings.sources import SourcesPicker
from assistant.ui.widgets import (
    STRETCH,
    Card,
    EmptyState,
    Glyph,
    Notice,
    Page,
    ProfileForm,
    add,
    attempt,
    button,
    column,
    form,
    holding,
    label,
    move_focus,
    row,
    scrolling,
)
from assistant.ui.widgets.watcher import Watcher
from assistant.words import first_few

_WELCOME, _CONSENT, _SOURCES, _PROFILE, _CHECK = range(5)
_FORWARD = {_CONSENT: "I agree", _SOURCES: "Continue", _PROFILE: "Start recording", _CHECK: "Finish"}


class FirstRun(QWidget):
    """Nothing is saved or recorded until "Start recording"."""

    demo_requested = Signal()
    studies_requested = Signal()
    finished = Signal()

    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self.setWindowTitle("Welcome to Foretask")
        self.setWindowIcon(app_icon())
        self.resize(720, 480)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._welcome())
        self._position = label(role="caption", wrap=False)
        self._forward = button("", self._go_forward, "primary")
        buttons = row(self._position, STRETCH, button("Back", self._go_back), self._forward, margins=(28, 0, 28, 22))
        self._footer = holding(buttons)
        self._footer.hide()
        self.setLayout(column(self._pages, self._footer, spacing=0))
        # No control wears the focus ring until the keyboard is used.
        self.setFocus()

    def set_up(self) -> None:
        """Go past the welcome. The steps are built only now, so that the first page is there at once."""
        if self._pages.count() == 1:
            self._build_steps()
        self._turn_to(_CONSENT)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def _welcome(self) -> QWidget:
        picture = QLabel()
        picture.setPixmap(app_icon().pixmap(88, 88))
        title = label("Foretask points at your next step", "title")
        text = label(
            "Show it a task once, in the applications that you already use, or open a colleague’s guide. "
            "When you begin that task again it rings the next control, and only when it is sure.",
            "muted",
        )
        text.setFixedWidth(self.fontMetrics().averageCharWidth() * 70)
        note = label("The demo takes a minute, in a practice application. It records nothing else.", "caption")
        for each in (picture, title, text, note):
            each.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        demo = button("Try the demo", self.demo_requested.emit, "primary")
        choices = row(STRETCH, demo, button("Set up Foretask", self.set_up), STRETCH, spacing=10)
        studies = row(STRETCH, button("Run a study, without recording yourself", self._go_to_studies, "quiet"), STRETCH)
        words = (picture, 6, title, row(STRETCH, text, STRETCH), 16, choices, note, studies)
        return holding(column(STRETCH, *words, STRETCH, row(HelperOffer(), margins=(28, 0, 28, 0)), 24, spacing=12))

    def _go_to_studies(self) -> None:
        self.studies_requested.emit()  # First, so that there is no moment without a window.
        self.close()

    def _build_steps(self) -> None:
        assistant = self._assistant
        self._sources = SourcesPicker(assistant)
        self._sources.changed.connect(self._allow_forward)
        self._attributes = first_attributes(assistant.store)
        self._profile = ProfileForm(self._attributes, assistant.profile)
        self._retention = retention_choice(assistant.settings.keep_days)
        self._add_step(
            "What Foretask records",
            "Nothing is recorded until you have agreed and chosen where.",
            privacy_facts(),
            row(Glyph("lock", "muted"), label(STAYS_HERE, "muted")),
        )
        self._add_step(
            "Where may it help?",
            "Tick at least one application. You can change this later in Settings.",
            Card("", "", self._sources),
        )
        self._add_step(
            "You and your history",
            "Both can be changed later in Settings.",
            Card("Profile", "Foretask suggests the path that people like you take.", self._profile),
            Card("History", NEVER_EXPIRES, form({"Keep history for": self._retention})),
        )
        check = Page("Check that it works", "Foretask is recording now. Leave this window open, and click elsewhere.")
        add(check.body, CaptureCheck(assistant))
        self._pages.addWidget(check)

    def _add_step(self, title: str, subtitle: str, *parts: QWidget | QLayout) -> None:
        page = Page(title, subtitle)
        add(page.body, scrolling(column(*parts, STRETCH, spacing=14)))
        self._pages.addWidget(page)

    def _turn_to(self, index: int) -> None:
        self.setFocus()
        self._pages.setCurrentIndex(index)
        self._footer.setVisible(index != _WELCOME)
        if index != _WELCOME:
            self._position.setText(f"Step {index} of {len(_FORWARD)}")
            self._forward.setText(_FORWARD[index])
            self._allow_forward()

    def _allow_forward(self) -> None:
        self._forward.setEnabled(self._pages.currentIndex() != _SOURCES or bool(self._sources.apps))

    def _go_back(self) -> None:
        self._turn_to(self._pages.currentIndex() - 1)

    def _go_forward(self) -> None:
        index = self._pages.currentIndex()
        if index == _SOURCES and not self._sources.add_typed_site():
            return
        if index == _PROFILE and not attempt(self, self._save):
            return
        if index == _CHECK:
            self.finished.emit()
            self.close()
        else:
            self._turn_to(index + 1)

    def _save(self) -> None:
        self._assistant.update_settings(
            consented=True,
            apps=self._sources.apps,
            sites=self._sources.sites,
            keep_days=self._retention.currentData(),
            paused=False,
        )
        give_first_profile(self._assistant, self._attributes, self._profile.values())


class CaptureCheck(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__()
        self._assistant = assistant
        self._before = assistant.latest_event
        self._passed = False
        self._verdict = EmptyState("pointer", "", "")
        self._problem = Notice(warning=True)
        self.setLayout(column(self._problem, self._verdict, grow=self._verdict))
        Watcher(self, assistant, (Topic.EVENT, Topic.STATE), self._refresh)

    def _refresh(self) -> None:
        assistant = self._assistant
        event = assistant.latest_event if assistant.latest_event is not self._before else None
        self._problem.say(assistant.problem or assistant.health.problem)
        if event and event.kind is EventKind.CLICK:
            self._passed = True
            self._verdict.drawing.change("tick", "good")
            self._say(
                "It works", f"Foretask recognised “{event.action.name or event.action.role}” in {event.action.app}."
            )
        elif self._passed:
            return
        elif event and event.kind is EventKind.UNKNOWN:
            self._say(
                "That click had no name",
                f"Try a menu or a button. If those have none either, restart {event.action.app}.",
            )
        else:
            self._say("Waiting for a click…", f"Click a menu or a button in {first_few(assistant.settings.apps)}.")

    def _say(self, verdict: str, detail: str) -> None:
        self._verdict.heading.setText(verdict)
        self._verdict.explanation.setText(detail)

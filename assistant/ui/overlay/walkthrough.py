"""A task's steps in a small ordinary window, for whoever picks it by name or reaches for a hint by keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMargins, Qt, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QWidget

from assistant.capture.events import Sight
from assistant.capture.installed_apps import Opener, opener_of
from assistant.capture.observe.privacy import is_site
from assistant.engine.assistant import Assistant, State
from assistant.engine.guides.installed import NeededApp
from assistant.engine.hints.hint import Hint
from assistant.engine.hints.walkthrough import Walkthrough
from assistant.engine.procedures.starting import is_address
from assistant.engine.topics import Topic
from assistant.ui.background import run_in_background
from assistant.ui.overlay.hint_text import HintText, set_line
from assistant.ui.overlay.placement import corner_place
from assistant.ui.overlay.ring import Rings
from assistant.ui.qt import bring_forward
from assistant.ui.widgets import STRETCH, Notice, attempt, button, column, holding, label, row
from assistant.ui.widgets.step_list import StepList, StepMark, StepRow

_TITLE_BAR = QMargins(0, 40, 0, 0)
"""Its real height is not known before the window is shown."""
_WHY_BLIND = {State.PAUSED: "recording is paused", State.TEACHING: "you are teaching"}
_LISTED_STEPS = 4
_LONGEST_START = 120


class WalkthroughWindow(QWidget):
    def __init__(self, assistant: Assistant) -> None:
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Foretask walk-through")
        self._assistant = assistant
        self._walk: Walkthrough | None = None
        self._opener: Opener | None = None
        self.rings = Rings(lambda: assistant.guidance.look())
        self._goal, self._text, self._done = label(role="strong"), HintText(), label(role="heading")
        self._start = Notice("", button("Open", self._open_start, name="Open the starting place"))
        self._blind = label(role="caption")
        self._steps = StepList(has_details=False)
        self._steps.currentRowChanged.connect(lambda index: assistant.guidance.go_to_step(index))
        self._back = button("Back", self._go_back)
        self._next = button("Skip step", lambda: assistant.guidance.skip_step())
        choices = {
            "Not this": lambda goal: assistant.guidance.reject(goal),
            "Snooze": lambda _: attempt(None, assistant.switch.snooze),
            "Mute task": lambda goal: assistant.guidance.mute(goal),
        }
        self._choices = holding(row(*(self._choice(text, act) for text, act in choices.items()), STRETCH, spacing=0))
        buttons = row(self._back, self._next, STRETCH, button("Close", self.close, "quiet"))
        parts = (self._goal, self._start, self._text, self._done, self._steps, self._blind, self._choices, buttons)
        self._layout = column(*parts, margins=(16, 12, 16, 12))
        self.setLayout(self._layout)
        self.setFixedWidth(max(self.fontMetrics().averageCharWidth() * 50, self._layout.minimumSize().width()))
        QShortcut(QKeySequence(QKeySequence.StandardKey.Cancel), self, self.close)
        for topic in (Topic.HINT, Topic.STATE):
            assistant.subscribe(topic, self._refresh)
        self._refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._assistant.guidance.end_walkthrough()

    def _choice(self, text: str, act: Callable[[str], object]) -> QWidget:
        def choose() -> None:
            if walk := self._assistant.guidance.walkthrough:
                act(walk.goal)
                self.close()

        return button(text, choose, "quiet")

    def _refresh(self) -> None:
        walk, is_new = self._assistant.guidance.walkthrough, self._assistant.guidance.walkthrough is not self._walk
        self._walk = walk
        if walk is None:
            self.rings.follow(None)
            self.hide()
            return
        if is_new:
            self._find_start(walk)
        why_blind = self._why_blind(walk.hint)
        hint, can_locate = walk.unseen_hint if why_blind else walk.hint, self._assistant.health.can_locate
        self.rings.follow(hint if can_locate and not why_blind else None)
        set_line(self._goal, walk.goal)
        set_line(self._done, "" if hint else walk.ending)
        set_line(self._blind, why_blind and f"Foretask cannot follow your steps while {why_blind}. Go on with Next.")
        self._choices.setVisible(walk.was_offered and hint is not None)
        self._text.setVisible(hint is not None)
        self._next.setVisible(hint is not None)
        if hint:
            self._text.show_hint(hint, can_locate and not why_blind, says_why=False)
            self._next.setText("Next" if why_blind else "Done" if hint.steps[0].is_manual else "Skip step")
        self._offer_start(walk, hint)
        self._list_steps(walk)
        self._fit(is_new)

    def _why_blind(self, hint: Hint | None) -> str:
        state, action = self._assistant.state, hint and hint.steps[0].action
        if hint and state not in (State.RECORDING, State.TRAINING):
            return _WHY_BLIND.get(state, "nothing is being recorded")
        if action and action.app.strip("* "):
            needed = NeededApp.model_construct(name=action.app, is_site=is_site(action.app))
            return "" if needed.is_allowed_by(self._assistant.settings) else f"{action.app} is not recorded"
        return ""

    def _list_steps(self, walk: Walkthrough) -> None:
        steps, at = walk.follower.steps, walk.position
        rows = [
            StepRow(step.text, mark=StepMark.DONE if own < at else StepMark.PLAIN) for own, step in enumerate(steps)
        ]
        if (rows, at) != (self._steps.rows, self._steps.currentRow()):
            self._steps.setFixedHeight(min(len(steps), _LISTED_STEPS) * self._steps.row_height + 10)
            self._steps.fill(rows, at)
            before = self._steps.model().index(max(at - 1, 0), 0)
            self._steps.scrollTo(before, QAbstractItemView.ScrollHint.PositionAtTop)
        self._back.setEnabled(at > 0)

    def _go_back(self) -> None:
        if self._walk:
            self._assistant.guidance.go_to_step(self._walk.position - 1)

    def _find_start(self, walk: Walkthrough) -> None:
        def found(opener: Opener | None) -> None:
            if self._walk is walk and opener:
                self._opener = opener
                self._refresh()

        self._opener = partial(QDesktopServices.openUrl, QUrl(walk.start)) if is_address(walk.start) else None
        if walk.start and not self._opener:
            run_in_background(self, partial(opener_of, walk.start), found)

    def _offer_start(self, walk: Walkthrough, hint: Hint | None) -> None:
        """Until the first control is on screen."""
        if hint is None or walk.has_begun or hint.cue.location.sight in (Sight.SHOWING, Sight.ABOVE, Sight.BELOW):
            self._opener = None
        start = walk.start if len(walk.start) <= _LONGEST_START else f"{walk.start[:_LONGEST_START]}…"
        self._start.say(f"It starts {'at' if is_address(walk.start) else 'in'} {start}" if self._opener else "")

    def _open_start(self) -> None:
        if self._opener and attempt(self, self._opener):
            self._opener = None
            self._refresh()

    def _fit(self, is_new: bool) -> None:
        """Qt does not size a window for wrapped text. Low on the screen it grows upward: the buttons stay put."""
        self._layout.invalidate()
        height, free = self._layout.totalHeightForWidth(self.width()), self.screen().availableGeometry()
        growth = height - self.height()
        if growth:
            is_low = self.geometry().center().y() > free.center().y()
            rise = min(growth, self.y() - free.top()) if is_low else 0
            place = self.geometry().adjusted(0, -rise, 0, growth - rise)
            self.setMinimumHeight(min(height, self.height()))
            self.setGeometry(place)
        if self.isHidden() or any(map(self.frameGeometry().intersects, self.rings.places)):
            self.move(corner_place(self.size().grownBy(_TITLE_BAR), free, self.rings.places, on_left=True).topLeft())
        if is_new:
            bring_forward(self)
            self.setFocus()  # An Enter that was meant for the search or the application must skip no step.

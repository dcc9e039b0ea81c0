"""The pages that a participant reads and fills in."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QButtonGroup,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QWidget,
)

from assistant.study.analysis.outcomes import Status
from assistant.study.design.ethics import (
    PICTURES_QUESTION,
    SHARING_QUESTION,
    TRAINING_QUESTION,
    never_stored,
    start_commands,
    what_is_stored,
)
from assistant.study.design.protocol import AttributeQuestion
from assistant.study.design.questionnaires import Item
from assistant.study.session.runner import Runner, SessionKey
from assistant.ui.study.moderator import moderator_button
from assistant.ui.widgets import (
    STRETCH,
    Card,
    Notice,
    ask_text,
    attempt,
    button,
    check_box,
    choice,
    column,
    label,
    line_edit,
    row,
    rule,
    scrolling,
)
from assistant.ui.widgets.layouts import Item as Part
from assistant.ui.widgets.profile_form import DECLINED
from trainer.runtime.trees.describe import counted

_MOST_NUMBERED = 11
_BARE_POINT_PIXELS = 20
_OPTIONAL = "Answer only what you wish to."


class SessionPage(QWidget):
    """A title, a body that scrolls, and a foot that stays in view."""

    def __init__(self, title: str, subtitle: str, body: Sequence[Part], foot: Sequence[Part]) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setAccessibleDescription(subtitle)
        self._content = content = column(
            column(label(title, "title"), label(subtitle, "muted"), spacing=4), *body, STRETCH, spacing=14
        )
        content.setContentsMargins(32, 26, 32, 18)
        self._foot = column(*foot, spacing=10, margins=(32, 14, 32, 18))
        self._area: QScrollArea = scrolling(content)
        # Long text must be readable by keyboard.
        self._area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._area.setAccessibleName(title)
        self.setLayout(column(self._area, rule(), self._foot, spacing=0, grow=self._area))

    def take_focus(self) -> None:
        """Never on a button: a key meant for the task that just ended must not answer anything."""
        self._area.setFocus()

    def refresh(self) -> None:
        """Follow a change within the stage."""

    def reveal(self, part: QWidget) -> None:
        self._area.ensureWidgetVisible(part)
        part.setFocus()

    def height_needed(self, width: int) -> int:
        return self._content.totalHeightForWidth(width) + self._foot.sizeHint().height() + 2


class Rating(QWidget):
    """A digit chooses its point."""

    def __init__(self, item: Item) -> None:
        super().__init__()
        self.setAccessibleName(item.text)
        self._points = QButtonGroup(self)
        for point in range(1, item.points + 1):
            option = QRadioButton(str(point) if item.points <= _MOST_NUMBERED else "")
            option.setMinimumWidth(0 if option.text() else _BARE_POINT_PIXELS)
            end = {1: f", {item.low}", item.points: f", {item.high}"}.get(point, "")
            option.setAccessibleName(f"{point} of {item.points}{end}: {item.text}")
            self._points.addButton(option, point)
        spread = [part for option in self._points.buttons() for part in (STRETCH, option)]
        low, high = (label(end, "caption", wrap=False) for end in (item.low, item.high))
        if item.points <= _MOST_NUMBERED:
            scale = [row(low, *spread, STRETCH, high)]
        else:
            scale = [row(*spread[1:], spacing=0), row(low, STRETCH, high)]
        self.setLayout(column(label(item.text, "strong"), *scale, spacing=10))
        self.setFocusProxy(self._points.button(1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isdecimal() and (option := self._points.button(int(event.text()))) and option.text():
            option.setChecked(True)
            option.setFocus()
        else:
            event.ignore()

    @property
    def value(self) -> int | None:
        return self._points.checkedId() if self._points.checkedButton() else None


class OpenAnswer(QWidget):
    def __init__(self, item: Item) -> None:
        super().__init__()
        self._text = QPlainTextEdit(tabChangesFocus=True, placeholderText="In your own words. Please use no names.")
        self._text.setAccessibleName(item.text)
        self._text.setFixedHeight(self.fontMetrics().lineSpacing() * 5)
        self.setLayout(column(label(item.text, "strong"), self._text, spacing=10))
        self.setFocusProxy(self._text)

    @property
    def value(self) -> str | None:
        return self._text.toPlainText().strip() or None


class NoDoubleClick(QObject):
    """The second half of a double click on the page before lands on whichever button is now under the pointer."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.MouseButtonDblClick


def action(text: str, command: Callable[[], object], primary: bool = False) -> QPushButton:
    """A button whose failure is shown."""
    made: QPushButton = button(text, lambda: attempt(made.window(), command), "primary" if primary else "normal")
    return made


def consent_page(runner: Runner) -> SessionPage:
    protocol, consent = runner.protocol, runner.protocol.consent
    train, share, pictures = map(check_box, (TRAINING_QUESTION, SHARING_QUESTION, PICTURES_QUESTION))
    body: list[Part] = [
        label(consent.text),
        Card("What is stored", "", *map(bullet, what_is_stored(protocol))),
        Card("What is never stored", "", label(never_stored(protocol))),
        column(label(f"Kept: {consent.retention}"), label(f"Contact: {consent.contact}"), spacing=4),
    ]
    agree = action(
        "I agree to take part",
        lambda: runner.consent(
            may_train=train.isChecked(), may_share=share.isChecked(), allows_pictures=pictures.isChecked()
        ),
        True,
    )
    decline = action("I do not agree", runner.decline)
    for decision in (agree, decline):
        decision.installEventFilter(NoDoubleClick(decision))
    optional = label("Optional. You can take part without these.", "caption")
    foot: list[Part] = [optional, train, share, *[pictures] * consent.pictures, row(STRETCH, decline, agree)]
    return SessionPage(protocol.name, "Please read this before you decide. Nothing has been stored yet.", body, foot)


def profile_page(runner: Runner) -> SessionPage:
    fields = {each.name: attribute_field(each) for each in runner.protocol.attributes}
    cards = [Card("", "", label(field.accessibleName(), "strong"), row(field, STRETCH)) for field in fields.values()]
    code = Notice(f"Your code is {runner.seated.code}. Note it down: it is how you can have your data erased.")

    def send() -> None:
        runner.give_profile(
            {
                name: field.text().strip() if isinstance(field, QLineEdit) else field.currentData()
                for name, field in fields.items()
            }
        )

    foot = row(moderator_button(runner), STRETCH, action("Continue", send, primary=True))
    return SessionPage("About you", _OPTIONAL, [*cards, code], [foot])


def attribute_field(attribute: AttributeQuestion) -> QComboBox | QLineEdit:
    question = attribute.question or attribute.name
    if attribute.range:
        return line_edit(question, placeholder="From {:g} to {:g}".format(*attribute.range), longest=20)
    return choice(question, {DECLINED: ""} | {value: value for value in attribute.values})


def questions_page(runner: Runner) -> SessionPage:
    session, questions = runner.seated, runner.seated.open_questions
    assert questions
    ratings: dict[str, Rating | OpenAnswer] = {
        item.name: OpenAnswer(item) if item.is_open else Rating(item) for item in questions.items
    }
    reminder = label(role="muted")

    def send() -> None:
        # Once: a question may be declined, but one below the fold must not be missed.
        skipped = [rating for rating in ratings.values() if rating.value is None]
        if skipped and not reminder.text():
            reminder.setText(f"{counted(len(skipped), 'question')} unanswered. Continue again to skip.")
            page.reveal(skipped[0])
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(reminder, reminder.text()))
        else:
            runner.answer({name: rating.value for name, rating in ratings.items()})

    is_about_part = questions.period and len(session.participant.condition_order) > 1
    closing = "About the version that you have just used" if is_about_part else "A few last questions"
    title = "That task is over" if questions.trial_id else closing
    foot = row(moderator_button(runner), 12, reminder, action("Continue", send, primary=True), grow=reminder)
    page = SessionPage(title, _OPTIONAL, [Card("", "", rating) for rating in ratings.values()], [foot])
    return page


def finished_page(runner: Runner) -> SessionPage:
    foot = [row(STRETCH, action("Close", QApplication.exit, primary=True))]
    if runner.session is None:
        return SessionPage("Thank you", "Nothing about you has been stored.", [], foot)
    code = label(runner.session.code, "title", wrap=False)
    code.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    card = Card(
        "Your code",
        "Keep it. To have your data erased, give it to the contact below.",
        code,
        label(runner.protocol.consent.contact),
    )
    ended = "That was everything." if runner.session.participant.status == Status.FINISHED else "The session has ended."
    return SessionPage("Thank you", f"{ended} Recording has stopped.", [card], foot)


def bullet(text: str) -> Part:
    dot, words = label("•", wrap=False), label(text)
    dot.setAlignment(Qt.AlignmentFlag.AlignTop)
    return row(dot, words, grow=words)


class CheckPage(SessionPage):
    def __init__(self, runner: Runner) -> None:
        self._runner, session = runner, runner.session
        self._verdict, self._problem = label(role="strong"), Notice(warning=True)
        self._heard = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._heard.setAccessibleName("Actions seen")
        self._heard.setPlaceholderText("Actions appear here, named as a protocol names them. They are not stored.")
        self._heard.setFixedHeight(self._heard.fontMetrics().lineSpacing() * 7)
        self._begin = action(f"Resume with {session.code}" if session else "Go to consent", runner.begin, primary=True)
        body: list[Part] = []
        if session:
            done = counted(len(session.finished_trials), "task")
            who = f"{'Pilot ' * session.participant.is_pilot}{session.code} stopped after {done}."
            body.append(Notice(f"{who} Resume only with the same person.", button("They dropped out…", self._replace)))
        if commands := start_commands(runner.protocol):
            opener = row(action("Run the first now", runner.open_application), STRETCH)
            warning = "Go on only if you trust them: they run with your rights."
            body.append(Card("The tasks start these programs", warning, *map(label, commands), opener))
        body += [Card("Capture check", "", self._verdict, self._heard), self._problem]
        keys = ", ".join(f"{key} for {key.name.replace('_', ' ').capitalize()}" for key in SessionKey)
        if runner.health.can_locate:
            body.append(label(f"These keys work in the application too: {keys}.", "caption"))
        is_pilot = session.participant.is_pilot if session else runner.pilot
        subtitle = "For the moderator." + " This is a pilot: it is left out of the results." * is_pilot
        super().__init__("Before the participant begins", subtitle, body, [row(STRETCH, self._begin)])

    def refresh(self) -> None:
        runner, protocol = self._runner, self._runner.protocol
        places = " or ".join(protocol.sites or protocol.applications).replace("*", "any site")
        waiting = f"Click a button, menu or link in {places}." if runner.health.listening else "Capture is starting…"
        self._verdict.setText("Capture works." if runner.capture_works else waiting)
        self._heard.setPlainText("\n".join(runner.heard))
        self._heard.verticalScrollBar().setValue(self._heard.verticalScrollBar().maximum())
        self._problem.say(runner.problem)
        self._begin.setEnabled(runner.capture_works)

    def _replace(self) -> None:
        ask_text(
            self,
            "Why did they drop out?",
            "The tasks that they finished are kept, and the next participant takes their place in the allocation.",
            "Record the dropout",
            lambda reason: attempt(self.window(), lambda: self._runner.replace_dropout(reason)),
        )

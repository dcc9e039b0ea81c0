import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from assistant.capture.events import Health
from assistant.study.analysis.results import read_results
from assistant.study.design.questionnaires import sus_score
from assistant.study.session.runner import Stage
from assistant.ui.study.session import StudyWindows
from db.queries.studies import Ending, Status
from tests.assistant.study.lab import FILE, SAVE, session_at, write_study
from tests.assistant.ui.views.person import Person

MARKUP = "<h1>R&D</h1>"


class Visitor(Person):
    """Looks at whichever of the session's two windows is up."""

    def __init__(self, qtbot, booth):
        self._qtbot, self.booth, self.session = qtbot, booth, StudyWindows(booth.runner, booth)

    @property
    def window(self):
        (shown,) = [each for each in (self.session.window, self.session.prompt) if each.isVisible()]
        return shown

    def settle(self):
        QApplication.processEvents()

    def keys(self, *keys):
        for key in keys:
            self.settle()
            QTest.keyClick(self.front.focusWidget(), key)
        self.settle()

    def tab_to(self, text):
        for _ in range(40):
            self.keys(Qt.Key.Key_Tab)
            focused = self.front.focusWidget()
            assert focused.accessibleName() or focused.text()
            if isinstance(focused, QAbstractButton) and focused.text().startswith(text):
                return
        raise AssertionError(f"Tab never reaches {text}")

    def press_by_keyboard(self, text):
        assert all(each.textFormat() == Qt.TextFormat.PlainText for each in self.visible(QLabel))
        self.tab_to(text)
        self.keys(Qt.Key.Key_Space)

    def pass_the_check(self):
        self.booth.runner.observe(Health(listening=True))
        self.booth.click(FILE)


@pytest.fixture
def visitor(qtbot, tmp_path):
    study = write_study(tmp_path, ("Save the note.", MARKUP), ("We test an editor.", MARKUP))
    with session_at(study) as booth:
        made = Visitor(qtbot, booth)
        yield made
        booth.runner.changed = lambda: None
        for part in (made.session.window, made.session.prompt, made.session):
            part.deleteLater()
        QApplication.processEvents()


def test_a_whole_session_by_keyboard(visitor):
    booth = visitor.booth
    assert not visitor.find("Go to consent").isEnabled()
    visitor.pass_the_check()
    visitor.press_by_keyboard("Go to consent")
    assert MARKUP in visitor.text
    visitor.press_by_keyboard("My data may be passed on")
    visitor.press_by_keyboard("I agree")
    visitor.keys(Qt.Key.Key_Tab, Qt.Key.Key_Down, Qt.Key.Key_Down)
    visitor.press_by_keyboard("Continue")
    assert MARKUP in visitor.text and "Not recording" in visitor.text
    visitor.press_by_keyboard("Start")
    visitor.keys(Qt.Key.Key_Space)
    booth.click(SAVE)
    visitor.keys(Qt.Key.Key_Tab, "6")
    visitor.press_by_keyboard("Continue")
    visitor.press_by_keyboard("Start")
    visitor.press_by_keyboard("Give up")
    booth.wait(1)
    visitor.press_by_keyboard("Continue")
    assert "1 question unanswered" in visitor.text
    visitor.press_by_keyboard("Continue")
    visitor.keys(*[Qt.Key.Key_Tab, "4", Qt.Key.Key_Tab, "2"] * 5, Qt.Key.Key_Tab, "1")
    visitor.press_by_keyboard("Continue")
    results = read_results(booth.store)
    (member,) = results.members
    assert member.person.code in visitor.text
    assert member.person[1:] == (False, True, {"experience": "seasoned"})
    (ratings,) = member.closing_ratings.values()
    assert (sus_score(ratings), ratings["trust"]) == (75, 1)
    assert [(each.outcome, each.ratings) for each in results.attempts] == [
        ("success", {"seq": 6}),
        ("abandoned", {"seq": None}),
    ]


def test_the_moderator_marks_restarts_and_ends(visitor):
    booth = visitor.booth
    booth.enrol()
    visitor.press("Start")
    visitor.press("Moderator")
    visitor.choose("Counts as", "Faulty: something broke")
    assert not visitor.find("Save").isEnabled()
    visitor.type("Reason", "The editor froze")
    visitor.press("Begin this task again")
    assert (booth.runner.stage, booth.runner.session.next_task.name) == (Stage.PROMPT, "Save")
    visitor.window.close()
    visitor.press("Cancel")
    visitor.press("Moderator")
    visitor.press("End the session…")
    visitor.type("Why does the session end?", "Had to leave")
    visitor.press("Record a dropout")
    (attempt,) = read_results(booth.store).attempts
    assert (attempt.trial.ending, attempt.trial.reason) == (Ending.INTERRUPTED, "The editor froze")
    assert (attempt.member.participant.status, attempt.member.participant.reason) == (
        Status.DROPPED_OUT,
        "Had to leave",
    )


def test_the_moderators_double_click_does_not_consent_for_the_participant(visitor):
    visitor.pass_the_check()
    visitor.press("Go to consent")
    agree = visitor.find("I agree to take part")
    left, centre = Qt.MouseButton.LeftButton, QPointF(agree.rect().center())
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        QApplication.sendEvent(agree, QMouseEvent(kind, centre, centre, left, left, Qt.KeyboardModifier.NoModifier))
    assert visitor.booth.runner.stage is Stage.CONSENT
    QTest.mouseClick(agree, left)
    assert visitor.booth.runner.stage is Stage.PROFILE

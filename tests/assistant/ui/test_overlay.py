from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLabel, QPushButton

from assistant.capture.actions import Action
from assistant.capture.events import Location, Rect, Sight
from assistant.engine.hints.hint import Hint, Reason
from assistant.engine.hints.library import Step
from assistant.engine.hints.phrases import instruction
from assistant.ui.overlay.card import Overlay
from assistant.ui.overlay.placement import card_place, to_logical

SCREENS = [(QRect(-3840, 0, 1920, 1080), 2.0), (QRect(0, 0, 1280, 720), 1.5)]


class Screen:
    place = Rect(100, 100, 80, 20)

    def locate(self, action, clues, answer):
        answer(Location(Sight.SHOWING if self.place else Sight.MISSING, self.place))


def hint(goal="Export", label="Writer: menu item File > Export"):
    return Hint(goal, 0.9, Reason.LEARNING, (Step(label, instruction(label), Action.parse(label)),), 1, 2)


def words(card):
    return [each.text() for kind in (QLabel, QPushButton) for each in card.findChildren(kind) if each.isVisible()]


@pytest.fixture
def screen():
    return Screen()


@pytest.fixture
def overlay(qtbot, screen):
    made = Overlay(screen)
    yield made
    made.present(None)


def test_the_ring_follows_its_control_and_goes_with_the_hint(qtbot, overlay, screen):
    overlay.present(hint())
    qtbot.waitUntil(lambda: overlay.ring.target == QRect(100, 100, 80, 20))
    screen.place = Rect(300, 50, 80, 20)
    qtbot.waitUntil(lambda: overlay.ring.geometry().center() == QRect(300, 50, 80, 20).center())
    overlay.present(None)
    assert overlay.ring.isHidden() and overlay.card.isHidden()


def test_a_missing_control_is_described_and_can_be_skipped(qtbot, overlay, screen):
    screen.place = None
    overlay.present(hint())
    assert "Skip step" not in words(overlay.card)
    qtbot.waitUntil(lambda: {"Look in Writer › File", "Skip step"} <= set(words(overlay.card)))
    assert overlay.ring.isHidden()


def test_markup_stays_text_and_a_long_name_stays_on_screen(overlay):
    overlay.present(hint("<b>x</b>", "shop.test: link " + "word " * 2000))
    assert "<b>x</b>" in words(overlay.card)
    assert {each.textFormat() for each in overlay.card.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert overlay.card.screen().availableGeometry().contains(overlay.card.geometry())


def test_the_card_grows_with_its_text(overlay):
    overlay.present(short := hint())
    low = overlay.card.height()
    overlay.present(replace(short, steps=short.steps * 3))
    assert overlay.card.height() >= low + 2 * overlay.card.fontMetrics().height()


@pytest.mark.parametrize(
    ("device", "logical"),
    [
        (Rect(-3640, 400, 200, 40), QRect(-3740, 200, 100, 20)),
        (Rect(300, 150, 90, 30), QRect(200, 100, 60, 20)),
        (Rect(1890, 0, 90, 30), QRect(1260, 0, 20, 20)),
        (Rect(5000, 0, 90, 30), None),
    ],
)
def test_device_pixels_are_scaled_by_the_screen_they_are_on(device, logical):
    assert to_logical(device, SCREENS) == logical


@given(x=st.integers(-1280, -100), y=st.integers(0, 680))
def test_the_card_is_on_screen_and_never_covers_the_control(x, y):
    free, control = QRect(-1280, 0, 1280, 720), QRect(x, y, 100, 40)
    place = card_place(QSize(380, 200), free, control)
    assert free.contains(place) and not place.intersects(control)

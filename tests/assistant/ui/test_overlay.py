from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLabel, QPushButton

from assistant.capture.actions import Action
from assistant.capture.events import Location, Rect, Sight
from assistant.engine.hints.hint import Cue, Hint, Reason
from assistant.engine.hints.step import Step
from assistant.ui.overlay.card import Overlay
from assistant.ui.overlay.placement import card_place, to_logical

SCREENS = [(QRect(-3840, 0, 1920, 1080), 2.0), (QRect(0, 0, 1280, 720), 1.5)]
SHOWING = Location(Sight.SHOWING, Rect(100, 100, 80, 20))
FREE, CARD = QRect(-1280, 0, 1280, 720), QSize(380, 200)


def hint(goal="Export", label="Writer: menu item File > Export", location=SHOWING, **more):
    return Hint(goal, 0.9, Reason.LEARNING, Cue((Step(label, Action.parse(label)),), 1, 2, location, **more))


def words(card):
    return [each.text() for kind in (QLabel, QPushButton) for each in card.findChildren(kind) if each.isVisible()]


@pytest.fixture
def looks():
    return []


@pytest.fixture
def overlay(qtbot, looks):
    made = Overlay(lambda: looks.append(None))
    yield made
    made.present(None)


def test_the_ring_follows_its_control_and_goes_with_the_hint(qtbot, overlay, looks):
    overlay.present(hint())
    assert overlay.rings.places == [QRect(100, 100, 80, 20)]
    qtbot.waitUntil(lambda: len(looks) > 1)
    overlay.present(hint(location=Location(Sight.SHOWING, Rect(300, 50, 80, 20))))
    assert overlay.rings.control.windows[0].geometry().center() == QRect(300, 50, 80, 20).center()
    overlay.present(None)
    assert overlay.rings.control.windows[0].isHidden() and overlay.card.isHidden()


def test_a_drag_is_ringed_at_both_ends(overlay):
    drag = "Calc: drag row Fields > Region → Calc: row Rows > *"
    overlay.present(hint(label=drag, location=replace(SHOWING, drop=Rect(220, 100, 90, 90))))
    assert overlay.rings.places == [QRect(100, 100, 80, 20), QRect(220, 100, 90, 90)]
    assert "Drag “Region” to “Rows”" in words(overlay.card)
    assert not any(map(overlay.card.geometry().intersects, overlay.rings.places))


def test_a_missing_control_is_described_and_can_be_skipped(overlay):
    overlay.present(hint(location=Location(Sight.MISSING), is_missing=True))
    assert {"Look in Writer › File", "Skip step"} <= set(words(overlay.card))
    assert overlay.rings.control.windows[0].isHidden()


def test_markup_stays_text_and_a_long_name_stays_on_screen(overlay):
    overlay.present(hint("<b>x</b>", "shop.test: link " + "word " * 2000))
    assert "<b>x</b>" in words(overlay.card)
    assert {each.textFormat() for each in overlay.card.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert overlay.card.screen().availableGeometry().contains(overlay.card.geometry())


def test_the_card_grows_with_its_text(overlay):
    overlay.present(short := hint())
    low = overlay.card.height()
    overlay.present(replace(short, cue=replace(short.cue, steps=short.steps * 3)))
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
def test_the_card_is_on_screen_near_its_ring_and_never_covers_it(x, y):
    control = QRect(x, y, 100, 40)
    place = card_place(CARD, FREE, [control], [], None)
    assert FREE.contains(place) and not place.intersects(control.adjusted(-100, -30, 200, 30)), "nor its label"
    assert place.intersects(control.adjusted(-300, -100, 300, 100))


@given(x=st.integers(-1280, -480), y=st.integers(0, 320))
def test_the_card_sits_beside_a_dialog_and_stays_while_the_ring_moves_within_reach(x, y):
    dialog = QRect(x, y, 400, 400)
    place = card_place(CARD, FREE, [QRect(x + 150, y + 100, 100, 20)], [dialog], None)
    assert not place.intersects(dialog)
    assert card_place(CARD, FREE, [QRect(x + 150, y + 130, 100, 20)], [dialog], place) == place

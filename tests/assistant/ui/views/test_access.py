"""What holds for every view and dialog: the keyboard, names for screen readers, contrast, and text staying text."""

import itertools

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QTabWidget,
    QWidget,
)

from assistant.engine.assistant import State
from assistant.home import Home
from assistant.ui import theme
from assistant.ui.icons import tray_icon
from assistant.ui.onboarding.first_run import FirstRun
from assistant.ui.views.main_window import VIEWS
from db.queries.goals import list_goals, rename_goal

MARKUP = "<h1>R&D</h1>"


def controls(person):
    return [
        each
        for each in person.visible(QWidget)
        if each.isEnabled() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        if not each.focusProxy() and not isinstance(each.parent(), QComboBox | QAbstractSpinBox)
    ]


def check_screen(person):
    """Every control has a name and is reached by Tab, and no label reads markup."""
    front, reached = person.front, []
    front.activateWindow()
    person.settle()
    for _ in range(len(controls(person)) + 1):
        QTest.keyClick(front.focusWidget() or front, Qt.Key.Key_Tab)
        reached.append(front.focusWidget())
    for control in controls(person):
        name = control.accessibleName() or (control.text() if isinstance(control, QAbstractButton) else "")
        assert name, f"{control} has no name"
        assert control in reached, f"Tab does not reach {name}"
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in person.visible(QLabel) if each.text())
    return reached


@pytest.mark.parametrize("who", ["newcomer", "person"])
def test_every_view_and_tab(who, request):
    person = request.getfixturevalue(who)
    for view in VIEWS:
        person.go(view)
        check_screen(person)
        for tabs in person.visible(QTabWidget):
            for index in range(1, tabs.count()):
                person.go(view, tabs.tabText(index))
                check_screen(person)


def test_every_page_of_the_first_run(start):
    visitor = start(Home.default(), FirstRun)
    for name in ("Set up Foretask", "I agree", "Writer", "Continue", "Start recording", "Finish"):
        check_screen(visitor)
        visitor.press(name)


def test_the_dialogs(person):
    for view, tab, presses in (
        ("tasks", None, ("More for this task", "Merge into another task…")),
        ("tasks", "Examples", ("Look and trim…",)),
        ("guides", None, ("Share tasks…",)),
        ("activity", None, ("Delete activity…",)),
        ("activity", None, ("Go to a day…",)),
        ("settings", "Profile", ("Attributes", "Add an attribute…")),
    ):
        person.go(view, tab)
        person.press(*presses)
        check_screen(person)
        QTest.keyClick(person.front, Qt.Key.Key_Escape)
        assert person.front is person.window


def test_tab_follows_reading_order_although_views_are_built_late(person):
    person.go("settings")
    person.go("tasks")
    person.window.setFocus()
    names = [each.accessibleName() or each.text() for each in check_screen(person)]
    start = names.index("Views")
    expected = ["Views", "Pause", "Quit", "Find my routines…", "Teach a task…", "Tasks", "Walk me through"]
    assert (names[:-1] * 2)[start : start + len(expected)] == expected


def test_enter_never_deletes_by_accident(person):
    person.press("More for this task", "Delete…")
    QTest.keyClick(person.front.focusWidget() or person.front, Qt.Key.Key_Return)
    person.settle()
    assert (person.front, len(list_goals(person.assistant.store))) == (person.window, 2)


def test_a_name_that_looks_like_markup_is_shown_as_typed(person):
    rename_goal(person.assistant.store, "Export", f"{MARKUP} and a long enough tail")
    person.assistant.retrain()
    person.settle()
    person.select("Tasks", 0)
    assert MARKUP in person.text
    person.go("activity")
    rows = person.find("Timeline")
    assert rows.topLevelItem(rows.topLevelItemCount() - 1).toolTip(3).startswith("<qt>&lt;h1&gt;R&amp;D")


def luminance(colour):
    parts = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in QColor(colour).getRgbF()]
    return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks_for(colours):
    inks = (colours.text, colours.muted, colours.link, colours.danger, colours.good)
    grounds = (colours.window, colours.sidebar, colours.surface, colours.hover, colours.tint, colours.warning_tint)
    fills = [(colours.on_accent, colours.accent), (colours.on_accent, colours.accent_hover)]
    for pair in (*itertools.product(inks, grounds), *fills):
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_the_theme_follows_the_system(qapp):
    theme.apply_theme(qapp)
    for scheme, colours in ((Qt.ColorScheme.Dark, theme.DARK), (Qt.ColorScheme.Light, theme.LIGHT)):
        QApplication.styleHints().colorSchemeChanged.emit(scheme)
        assert theme.colours() is colours


def test_tray_states_differ_in_shape_and_not_only_in_colour(qapp):
    def shape(state):
        image = tray_icon(state).pixmap(22, 22).toImage()
        pixels = (image.pixelColor(x, y) for x in range(22) for y in range(22))
        return [pixel.alpha() > 128 and 40 < pixel.lightness() < 230 for pixel in pixels]

    for one, other in itertools.combinations(map(shape, State), 2):
        assert sum(a != b for a, b in zip(one, other, strict=True)) > 0.1 * len(one)

"""The parts that every window is made of. All of them show a person's text as text, never as markup."""

from assistant.ui.widgets.containers import Card, EmptyState, Notice, Page, scrolling, tabs
from assistant.ui.widgets.controls import (
    Glyph,
    button,
    check_box,
    choice,
    label,
    line_edit,
    literal,
    menu_button,
    plain_tooltip,
    rule,
)
from assistant.ui.widgets.dialogs import Dialog, ask_for_files, ask_text, attempt, confirm, show_error, show_message
from assistant.ui.widgets.focus import move_focus
from assistant.ui.widgets.layouts import STRETCH, add, clear, column, form, holding, row
from assistant.ui.widgets.profile_form import ProfileForm

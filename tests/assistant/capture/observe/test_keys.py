import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.capture.observe.keyboard import Meaning, meaning_of, shortcut_name
from assistant.capture.signals import Key, Modifier

CTRL, ALT, SHIFT, ALT_GR = Modifier.CTRL, Modifier.ALT, Modifier.SHIFT, Modifier.ALT_GR


@pytest.mark.parametrize(
    ("symbol", "modifiers", "latin", "name"),
    [
        ("s", CTRL | SHIFT, "s", "Ctrl+Shift+S"),
        ("ы", CTRL, "s", "Ctrl+S"),
        ("σ", CTRL, "s", "Ctrl+S"),
        ("a", CTRL, "q", "Ctrl+A"),
        ("ß", CTRL, "-", "Ctrl+ß"),
        ("h", CTRL | ALT, "h", "Ctrl+Alt+H"),
        ("s", Modifier.COMMAND, "s", "Cmd+S"),
        ("F5", Modifier.NONE, "", "F5"),
        ("Enter", Modifier.NONE, "", "Enter"),
        ("Tab", CTRL, "", "Ctrl+Tab"),
    ],
)
def test_shortcuts_are_named_alike_on_every_layout(symbol, modifiers, latin, name):
    key = Key(0, symbol, modifiers, latin)
    assert (meaning_of(key, in_text=True, in_lines=False), shortcut_name(key)) == (Meaning.SHORTCUT, name)


@given(
    st.characters(), st.sampled_from([ALT_GR, ALT_GR | SHIFT, ALT_GR | CTRL | ALT, SHIFT, Modifier.NONE]), st.booleans()
)
def test_a_typed_character_is_never_a_shortcut(character, modifiers, in_text):
    assert meaning_of(Key(0, character, modifiers, "q"), in_text, in_lines=False) is Meaning.TEXT


@pytest.mark.parametrize("modifiers", [Modifier.NONE, ALT, CTRL | ALT])
def test_a_dead_key_is_never_a_shortcut(modifiers):
    assert meaning_of(Key(0, "", modifiers, "="), in_text=True, in_lines=False) is Meaning.TEXT


@pytest.mark.parametrize(("symbol", "modifiers"), [("Left", CTRL | SHIFT), ("Tab", ALT), ("l", Modifier.SUPER)])
def test_moving_about_is_no_action(symbol, modifiers):
    assert meaning_of(Key(0, symbol, modifiers), in_text=True, in_lines=True) is Meaning.MOVEMENT

import stat
import sys
import unicodedata
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import UserError
from assistant.settings import HintPolicy, Settings, load_settings, save_settings

# Reading composes accents and takes a no-break space for a space.
letters = st.characters(exclude_categories=["Cs"], exclude_characters="\N{NO-BREAK SPACE}")
names = st.text(letters, min_size=1, max_size=20).map(partial(unicodedata.normalize, "NFC")).filter(str.split)


@given(apps=st.lists(names, max_size=3), threshold=st.floats(0.05, 0.99), cap=st.integers(1, 99))
def test_saved_settings_read_back_the_same(tmp_path_factory, apps, threshold, cap):
    path = tmp_path_factory.mktemp("home") / "settings.toml"
    until = datetime(2030, 1, 2, 3, 4, tzinfo=UTC)
    settings = Settings(apps=apps, threshold=threshold, paused_until=until, manners=HintPolicy(hourly_cap=cap))
    save_settings(settings, path)
    assert load_settings(path) == settings
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_defaults_record_nothing(tmp_path):
    settings = load_settings(tmp_path / "absent.toml")
    assert (settings.consented, settings.apps, settings.threshold) == (False, (), 0.7)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("consented = true\nthreshold = 70", "line 2: threshold"),
        ("treshold = 0.8", "did you mean “threshold”"),
        ("threshold = nan", "threshold"),
        ("version = 2", "newer Foretask"),
        ("apps = [", "settings.toml"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, complaint):
    (path := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(UserError, match=complaint):
        load_settings(path)


def test_format_1_opens():
    settings = load_settings(Path(__file__).parent / "fixtures" / "settings-1.toml")
    assert (settings.apps, settings.sites, settings.person) == (("Writer", "Chromium"), ("example.org",), "007")
    assert (settings.threshold, settings.manners.hourly_cap, settings.paused_until.year) == (0.8, 5, 2030)

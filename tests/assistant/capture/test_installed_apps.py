import sys

import pytest

from assistant.capture.installed_apps import opener_of
from tests.assistant.engine.traces import wait_until


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries")
def test_an_application_is_opened_by_its_menu_entry_and_never_by_a_command(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path))
    (entries := tmp_path / "applications").mkdir()
    entry = f'[Desktop Entry]\nName=Office\nExec=touch "{tmp_path}/was opened" %U\n'
    (entries / "libreoffice-writer.desktop").write_text(entry)
    (entries / "concealed.desktop").write_text(f"{entry}NoDisplay=true\n")
    (entries / "broken.desktop").write_bytes(b"\xff")
    assert [opener_of(name) for name in ("touch", "touch x", "Concealed", "Calc")] == [None] * 4
    opener_of("Writer")()
    wait_until((tmp_path / "was opened").exists)

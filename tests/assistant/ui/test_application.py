import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from assistant.home import Home
from assistant.ui import application
from db.errors import StoreError


def test_without_a_terminal_a_store_that_cannot_be_opened_is_explained_in_a_window(qtbot, monkeypatch):
    monkeypatch.setattr(application, "start_qt", lambda: None)
    monkeypatch.setattr(application, "report_faults", lambda home: None)
    home, said = Home.default().create(), []
    home.store.write_text("Something else altogether")

    def read_and_close():
        dialog = QApplication.activeModalWidget()
        said.append(dialog.accessibleDescription())
        dialog.accept()

    QTimer.singleShot(0, read_and_close)
    with pytest.raises(StoreError), application.running(home):
        pass
    assert said == [f"{home.store} is not a Foretask store."]

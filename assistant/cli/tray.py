"""Starts the tray application. It stays resident, so it does without the command-line parser's memory."""

from assistant.home import Home


def start_tray(guide: str = "") -> None:
    # QUIRK: PySide6 reads, and keeps in memory, the source of every module that is imported after it.
    import assistant.engine.assistant  # noqa: F401
    from assistant.ui.application import run

    run(Home.default(), guide)

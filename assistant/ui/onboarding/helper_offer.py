"""Offers to install the helper that GNOME and KDE need under Wayland, and says what is left to do."""

from contextlib import suppress

from assistant.capture.linux.session import helper_desktop
from assistant.errors import UserError
from assistant.ui.widgets import Notice, attempt, button

_PURPOSE = "It tells Foretask alone of clicks in the applications that you choose, and never of what you type."


class HelperOffer(Notice):
    """Hidden where no helper is needed, and while it runs."""

    def __init__(self) -> None:
        self._install_button = button("Install the helper", lambda: attempt(self, self._install))
        super().__init__("", self._install_button, warning=True)
        self.is_awaited = False
        """The helper is needed, and does not run yet."""
        if helper_desktop():
            with suppress(UserError):
                self._refresh()

    def _install(self) -> None:
        from assistant.capture.linux.wayland import installation

        installation.install()
        self._refresh()

    def _refresh(self) -> None:
        from assistant.capture.linux.wayland import installation

        status = installation.status()
        self.is_awaited = status.state is not installation.HelperState.RUNNING
        self._install_button.setVisible(status.needs_installing)
        self.say(f"{status.message} {_PURPOSE * status.needs_installing}".strip() if self.is_awaited else "")

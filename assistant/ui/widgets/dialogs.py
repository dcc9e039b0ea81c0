"""Questions and messages. None waits in a loop of its own: the answer goes to a callback."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, SignalInstance
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from assistant.errors import EXPECTED_ERRORS, explain
from assistant.ui.widgets.controls import button, label, line_edit
from assistant.ui.widgets.focus import move_focus
from assistant.ui.widgets.layouts import STRETCH, Item, add, column, row


class Dialog(QDialog):
    """A heading, `body`, and a button named after what it does. Show it with `ask`, or `open` if nothing follows."""

    enter_accepts = True
    """False where Enter has another use, or where the button gives consent. A button with the focus still takes it."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        text: str,
        verb: str,
        *items: Item,
        danger: bool = False,
        can_cancel: bool = True,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAccessibleDescription(text)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = column(spacing=12)
        add(self.body, *([label(text, "muted")] if text else []), *items)
        self.verb = button(verb, self.accept, "danger" if danger else "primary")
        cancel = [button("Cancel", self.reject)] if can_cancel else []
        whole = column(
            label(title, "heading"), self.body, 8, row(STRETCH, *cancel, self.verb), spacing=8, grow=self.body
        )
        whole.setContentsMargins(22, 20, 22, 18)
        self.setLayout(whole)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 62)
        # Enter must never destroy anything by accident.
        (cancel[0] if danger and cancel else self.verb).setDefault(True)
        _open_dialogs.add(self)
        self.finished.connect(lambda: _open_dialogs.discard(self))

    def ask(self, then: Callable[[], object]) -> None:
        """Open it. The button calls `then`, whose failure is shown."""
        parent = self.parentWidget()
        self.accepted.connect(lambda: attempt(parent, then))
        self.open()

    def require(self, condition: Callable[[], object], *changes: SignalInstance) -> None:
        """The button works only while `condition` holds, which is checked now and after each of these signals."""
        self.verb.setEnabled(bool(condition()))
        for change in changes:
            change.connect(lambda: self.verb.setEnabled(bool(condition())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.enter_accepts or event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def reject(self) -> None:
        """A dialog is disabled while its work is under way, and must be there to hear the end of it."""
        if self.isEnabled():
            super().reject()

    def sizeHint(self) -> QSize:
        """Qt's own hint wraps the text at a narrower width than the dialog gets, and so is too tall."""
        width = max(super().sizeHint().width(), self.minimumWidth())
        return QSize(width, self.heightForWidth(width))

    def fit(self, width: int, height: int) -> None:
        """Take this size, or what the screen has room for."""
        self.resize(QSize(width, height).boundedTo(self.screen().availableSize() * 0.92))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)


# A dialog without a parent would otherwise be collected while it is on screen.
_open_dialogs: set[Dialog] = set()


def show_message(parent: QWidget | None, title: str, text: str) -> None:
    Dialog(parent, title, text, "OK", can_cancel=False).open()


def show_error(parent: QWidget | None, message: str) -> None:
    show_message(parent, "That did not work", message)


def attempt(parent: QWidget | None, command: Callable[[], object]) -> bool:
    """Run a quick command; if the person can mend its failure, tell them. True if it worked."""
    try:
        command()
    except EXPECTED_ERRORS as error:
        show_error(parent, explain(error))
        return False
    return True


def confirm(parent: QWidget | None, title: str, text: str, verb: str, then: Callable[[], object]) -> None:
    """Ask before something that cannot be undone."""
    Dialog(parent, title, text, verb, danger=True).ask(then)


def ask_text(
    parent: QWidget | None,
    title: str,
    text: str,
    verb: str,
    then: Callable[[str], object],
    current: str = "",
    may_be_empty: bool = False,
    longest: int = 200,
) -> None:
    field = line_edit(title, current, longest=longest)
    field.selectAll()
    dialog = Dialog(parent, title, text, verb, field)
    dialog.require(lambda: may_be_empty or field.text().strip(), field.textChanged)
    dialog.ask(lambda: then(field.text().strip()))


def ask_for_files(
    parent: QWidget, title: str, place: Path, pattern: str, mode: QFileDialog.FileMode, then: Callable[..., object]
) -> None:
    """`then` gets each chosen path as an argument. To save, `place` is the suggested file and not a folder."""
    dialog = QFileDialog(parent, title, str(place), pattern)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    if mode is QFileDialog.FileMode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(place.suffix)
    dialog.accepted.connect(lambda: then(*map(Path, dialog.selectedFiles())))
    dialog.open()

"""A small mail-like application to practise on. It sends and stores nothing, and is recorded like any other.

Most commands have a menu item, a button and a shortcut, as in real applications.
"""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QListWidget, QMainWindow, QMenu, QPlainTextEdit, QStackedWidget, QWidget

from assistant.engine.demo import PRACTICE_APP
from assistant.ui.qt import start_qt
from assistant.ui.widgets import STRETCH, Card, button, check_box, column, form, label, line_edit, row

FOLDERS = ("Inbox", "Invoices", "Archive", "Sent")


@dataclass
class Message:
    sender: str
    subject: str
    body: str
    folder: str = "Inbox"
    is_paid: bool = False


def sample_messages() -> list[Message]:
    invoices = [(1042, "printer paper", 84), (1043, "window cleaning", 120), (1044, "coffee beans", 56)]
    return [
        *(
            Message("Accounts", f"Invoice {number}", f"Please pay £{amount} for {goods} within 30 days.")
            for number, goods, amount in invoices
        ),
        Message("Travel desk", "Your train tickets", "Your tickets for Thursday are ready at the station."),
        Message("Facilities", "Lift out of service", "The east lift is being repaired until Friday."),
        Message("Team lead", "Weekly report", "Could you send this week's report when it is ready?"),
    ]


class PracticeMail(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(PRACTICE_APP)
        self._all = sample_messages()
        self._listed: list[Message] = []
        self._folders, self._messages = _named_list("Folders", 130), _named_list("Messages", 210)
        self._folders.addItems(FOLDERS)
        self._panes = QStackedWidget()
        self._reading, self._writing, self._away = self._reading_pane(), self._writing_pane(), self._away_pane()
        for pane in (self._reading, self._writing, self._away):
            self._panes.addWidget(pane)
        self._add_menus()
        commands = row(
            button("New message", self._compose),
            button("Reply", self._reply),
            button("Archive", lambda: self._move("Archive")),
            button("File invoice", lambda: self._move("Invoices")),
            button("Attach report", self._attach),
            STRETCH,
        )
        body = row(self._folders, self._messages, self._panes, spacing=10, grow=self._panes)
        layout = column(commands, body, spacing=10, grow=body, margins=(12, 10, 12, 4))
        central = QWidget()
        central.setLayout(layout)
        self.setCentralWidget(central)
        self._folders.currentRowChanged.connect(self._list_folder)
        self._messages.currentRowChanged.connect(self._read)
        self._messages.clicked.connect(self._read)
        self._folders.setCurrentRow(0)
        self._say("Nothing here is real, and nothing is sent.")
        self.resize(800, 480)
        self.setFocus()

    def _add_menus(self) -> None:
        file, message, tools = (self.menuBar().addMenu(name) for name in ("&File", "&Message", "&Tools"))
        _add_command(file, "New message", self._compose, "Ctrl+N")
        _add_command(file, "Quit", self.close, "Ctrl+Q")
        _add_command(message, "Reply", self._reply, "Ctrl+R")
        _add_command(message, "Attach report", self._attach, "Ctrl+T")
        _add_command(message, "Move to Invoices", lambda: self._move("Invoices"), "Ctrl+I")
        _add_command(message, "Move to Archive", lambda: self._move("Archive"), "Ctrl+E")
        _add_command(tools, "Out of office", lambda: self._panes.setCurrentWidget(self._away))
        _add_command(tools, "Count messages", lambda: self._say(f"{len(self._listed)} messages in this folder."))

    def _reading_pane(self) -> QWidget:
        self._subject, self._sender, self._body = label(role="heading"), label(role="muted"), label()
        self._pay = button("Mark as paid", self._mark_paid)
        return Card("", "", self._subject, self._sender, self._body, row(self._pay, STRETCH), STRETCH)

    def _writing_pane(self) -> QWidget:
        self._to, self._topic, self._text = line_edit("To"), line_edit("Subject"), QPlainTextEdit()
        self._text.setAccessibleName("Text")
        self._text.setTabChangesFocus(True)
        self._attachment = label(role="muted")
        send, discard = button("Send", self._send, "primary"), button("Discard", self._read)
        buttons = row(button("Use weekly template", self._use_template), STRETCH, discard, send)
        return Card("", "", form({"To": self._to, "Subject": self._topic}), self._text, self._attachment, buttons)

    def _away_pane(self) -> QWidget:
        replies, text = check_box("Send automatic replies"), line_edit("Automatic reply", "", "What people will read")

        def save() -> None:
            self._say(f"Automatic replies are {'on' if replies.isChecked() else 'off'}.")
            self._read()

        suggest = button("Suggest a reply", lambda: text.setText("I am away and will answer when I am back."))
        buttons = row(suggest, STRETCH, button("Cancel", self._read), button("Save", save, "primary"))
        return Card("Out of office", "", replies, text, buttons, STRETCH)

    @property
    def _selected(self) -> Message | None:
        index = self._messages.currentRow()
        return self._listed[index] if self._messages.selectedItems() else None

    def _say(self, text: str) -> None:
        self.statusBar().showMessage(text)

    def _list_folder(self) -> None:
        self._messages.clear()
        self._listed = [message for message in self._all if message.folder == FOLDERS[self._folders.currentRow()]]
        self._messages.addItems([message.subject for message in self._listed])
        self._read()

    def _read(self) -> None:
        message = self._selected
        self._subject.setText(message.subject if message else "No message selected")
        self._sender.setText(f"From {message.sender}" if message else "")
        self._body.setText(message.body + " (Paid.)" * message.is_paid if message else "")
        self._pay.setVisible(bool(message and message.sender == "Accounts"))
        self._panes.setCurrentWidget(self._reading)

    def _mark_paid(self) -> None:
        if message := self._selected:
            message.is_paid = True
            self._read()

    def _move(self, folder: str) -> None:
        if message := self._selected:
            message.folder = folder
            self._list_folder()
        self._say(f"Moved to {folder}." if message else "Select a message first.")

    def _compose(self, to: str = "", subject: str = "") -> None:
        self._to.setText(to)
        self._topic.setText(subject)
        self._text.clear()
        self._attachment.clear()
        self._panes.setCurrentWidget(self._writing)

    def _reply(self) -> None:
        if message := self._selected:
            self._compose(message.sender, f"Re: {message.subject}")
        else:
            self._say("Select a message first.")

    def _use_template(self) -> None:
        self._compose("team@example.org", "Weekly report")
        self._text.setPlainText("This week's report is attached.")

    def _attach(self) -> None:
        if self._panes.currentWidget() is self._writing:
            self._attachment.setText("Attached: report.pdf")
        else:
            self._say("Start a message first.")

    def _send(self) -> None:
        self._all.append(Message("You", self._topic.text() or "(No subject)", self._text.toPlainText(), "Sent"))
        self._list_folder()
        self._say("Put in Sent.")


def _named_list(name: str, width: int) -> QListWidget:
    made = QListWidget()
    made.setAccessibleName(name)
    made.setFixedWidth(width)
    # Rows that are laid out before the theme is applied overlap.
    made.ensurePolished()
    return made


def _add_command(menu: QMenu, text: str, command: Callable[[], object], shortcut: str = "") -> None:
    action = menu.addAction(text)
    action.setShortcut(shortcut)
    action.triggered.connect(lambda: command())


def main(arguments: list[str]) -> None:
    app = start_qt(PRACTICE_APP)
    app.setQuitOnLastWindowClosed(True)
    window = PracticeMail()
    # A menu bar of the window's own has the same names on every system.
    window.menuBar().setNativeMenuBar(False)
    window.move(window.screen().availableGeometry().topLeft() + QPoint(40, 60))
    window.show()
    app.exec()

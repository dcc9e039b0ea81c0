"""The moderator's page before a participant sits down: what will be started, and proof that capture works."""

from PySide6.QtWidgets import QPlainTextEdit

from assistant.study.design.ethics import start_commands
from assistant.study.session.runner import Runner
from assistant.ui.study.pages import SessionPage, action
from assistant.ui.widgets import STRETCH, Card, Notice, ask_text, attempt, button, label, row
from assistant.ui.widgets.layouts import Item
from trainer.runtime.trees.describe import counted


class CheckPage(SessionPage):
    def __init__(self, runner: Runner) -> None:
        self._runner, session = runner, runner.session
        self._verdict, self._problem = label(role="strong"), Notice(warning=True)
        self._heard = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._heard.setAccessibleName("Actions seen")
        self._heard.setPlaceholderText("Actions appear here, named as a protocol names them. They are not stored.")
        self._heard.setFixedHeight(self._heard.fontMetrics().lineSpacing() * 7)
        self._begin = action(f"Resume with {session.code}" if session else "Go to consent", runner.begin, primary=True)
        body: list[Item] = []
        if session:
            done = counted(len(session.finished_trials), "task")
            who = f"{'Pilot ' * session.participant.is_pilot}{session.code} stopped after {done}."
            body.append(Notice(f"{who} Resume only with the same person.", button("They dropped out…", self._replace)))
        if commands := start_commands(runner.protocol):
            opener = row(action("Run the first now", runner.open_application), STRETCH)
            warning = "Go on only if you trust them: they run with your rights."
            body.append(Card("The tasks start these programs", warning, *map(label, commands), opener))
        body += [Card("Capture check", "", self._verdict, self._heard), self._problem]
        is_pilot = session.participant.is_pilot if session else runner.pilot
        subtitle = "For the moderator." + " This is a pilot: it is left out of the results." * is_pilot
        super().__init__("Before the participant begins", subtitle, body, [row(STRETCH, self._begin)])

    def refresh(self) -> None:
        runner, protocol = self._runner, self._runner.protocol
        places = " or ".join(protocol.sites or protocol.applications).replace("*", "any site")
        waiting = f"Click a button, menu or link in {places}." if runner.health.listening else "Capture is starting…"
        self._verdict.setText("Capture works." if runner.capture_works else waiting)
        self._heard.setPlainText("\n".join(runner.heard))
        self._heard.verticalScrollBar().setValue(self._heard.verticalScrollBar().maximum())
        self._problem.say(runner.problem)
        self._begin.setEnabled(runner.capture_works)

    def _replace(self) -> None:
        ask_text(
            self,
            "Why did they drop out?",
            "The tasks that they finished are kept, and the next participant takes their place in the allocation.",
            "Record the dropout",
            lambda reason: attempt(self.window(), lambda: self._runner.replace_dropout(reason)),
        )

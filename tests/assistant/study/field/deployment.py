"""Simulated participants at simulated desks, each with a home and a clock of their own."""

from datetime import datetime

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind
from assistant.engine.session import Clocks
from assistant.home import Home
from assistant.study.field.invitations import invite, read_invitation
from assistant.study.field.participation import Participation, join
from assistant.study.field.recording import FieldRecording
from assistant.study.folder import Study
from tests.assistant.engine.traces import SilentCapture

PROTOCOL = """
version = 2
name = "Simulated desks"
seed = 3
participants = 20
applications = ["Editor", "Diary"]
questionnaires = ["UMUX-Lite"]
consent = { text = "Simulated.", contact = "Nobody.", retention = "Briefly." }
conditions = [{ name = "old" }, { name = "new" }]
attributes = [{ name = "role", values = ["clerk", "manager"] }, { name = "site", values = ["north", "south"] }]
questions = [{ name = "wish", text = "What would you change?", open = true }]

[field]
days = 14
hours = ["9:00", "17:00"]
most_prompts_a_day = 3

[[field.prompts]]
name = "doing"
kind = "goal"
choices = ["Export", "Print"]
times_a_day = 4

[[field.prompts]]
name = "ease"
kind = "rating"
text = "Was that easy?"
low = "No"
high = "Yes"
after = "Editor: button Send"
times_a_day = 1
"""


def at(day, hour, minute=0):
    """On the local clock; day 1 is a Monday."""
    return datetime(2025, 5, 4 + day, hour, minute).timestamp()


def invited(folder, count=None, protocol=PROTOCOL):
    folder.mkdir(exist_ok=True)
    (folder / "protocol.toml").write_text(protocol, encoding="utf-8")
    study = Study.open(folder)
    return study, invite(study, at(0, 12), count)


class SimulatedDesk:
    def __init__(self, folder, invitation, profile=(), **choices):
        self.home, self.now, self.is_paused = Home(folder), at(1, 8), False
        self.invitation = read_invitation(invitation)
        self.code = self.invitation.code
        join(self.home, self.invitation, self.now, profile=dict(profile), **choices)
        self.start()

    def start(self):
        self.participation, self.capture = Participation(self.home), SilentCapture()
        clocks = Clocks(lambda: self.now, lambda: self.now)
        self.recording = FieldRecording(
            self.participation, self.capture, lambda work: work(), lambda: self.is_paused, clocks
        )

    def stop(self):
        self.recording.close()
        self.participation.store.close()

    def wait(self, seconds):
        self.now += seconds
        self.recording.tick()

    def work(self, when, *buttons, app="Editor"):
        """Gives the time and name of each click. Reports come whatever the policy says."""
        self.now, done = when, []
        for name in buttons:
            self.wait(2)
            action = Action(app, Role.BUTTON, name)
            self.recording.observe(Event(self.now, EventKind.CLICK, action))
            done.append((self.now, action.canonical))
        self.wait(5)
        return done

    def send(self, folder):
        self.recording.flush()
        folder.mkdir(exist_ok=True)
        return self.participation.send(self.participation.unsent(), folder, self.now)

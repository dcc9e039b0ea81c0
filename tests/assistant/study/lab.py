"""Scripted participants, who go through the real runner with a clock that only the script moves."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Health, Location, PageReached, Policy
from assistant.engine.session import Clocks
from assistant.study.folder import Study
from assistant.study.session.runner import Runner, Stage
from db.queries.studies import Ending

FIXTURE = Path(__file__).parent / "formats" / "protocol-1.toml"
FILE, SAVE, OPEN = "Editor: menu File", "Editor: menu item File > Save", "Editor: button Open"
EDIT, NOTE = "Editor: menu Edit", "Editor: row Notes > Salary review"
DIRECT = {"Save": [FILE, SAVE], "Open": [OPEN, NOTE, Ending.DONE]}


def write_study(folder, *changes, add=""):
    """The fixture protocol with each (old, new) text replaced."""
    text = FIXTURE.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "protocol.toml").write_text(text + add, encoding="utf-8")
    return Study.open(folder)


class Booth:
    """Stands in for capture, and is the participant's hand."""

    def __init__(self):
        self.now, self.policy, self.runner = 1_800_000_000.0, Policy(), None

    def start(self, policy, report):
        self.policy = policy

    def set_policy(self, policy):
        self.policy = policy

    def locate(self, action, clues, answer):
        answer(Location())

    def wait(self, seconds):
        self.now += seconds
        self.runner.tick()

    def click(self, label, after=1.0, delay=0.0):
        """`delay` is how long capture takes to report it."""
        self.wait(after)
        action = Action.parse(label)
        action = replace(action, is_content=action.role is Role.ROW)
        self.runner.observe(Event(self.now - delay, EventKind.CLICK, action))

    def visit(self, address, title="", after=1.0):
        self.wait(after)
        self.runner.observe(PageReached(self.now, address, title))

    def check(self):
        self.runner.observe(Health(listening=True))
        self.click(FILE)
        self.runner.begin()

    def enrol(self, may_train=True, may_share=True, **profile):
        self.check()
        self.runner.consent(may_train=may_train, may_share=may_share)
        if self.runner.stage is Stage.PROFILE:
            self.runner.give_profile(profile)

    def do_task(self, script, pace=1.0):
        """Each of `script` takes `pace` seconds, and is an action, an Ending, or seconds to wait."""
        self.runner.start_task()
        for step in script:
            if isinstance(step, Ending):
                self.wait(pace)
                self.runner.end_task(step)
            elif isinstance(step, str):
                self.click(step, pace)
            else:
                self.wait(step)
        self.wait(1)

    def finish(self, scripts=DIRECT, answers=(), pace=1.0):
        runner = self.runner
        while runner.stage is not Stage.FINISHED:
            if runner.stage is Stage.QUESTIONS:
                runner.answer(dict(answers))
            else:
                assert runner.stage is Stage.PROMPT
                self.do_task(scripts[runner.session.next_task.name], pace)
        return runner.session.code


@contextmanager
def session_at(study, **options):
    booth = Booth()
    with study.open_store() as store:
        booth.now += 1000 * len(study.records().participants)
        booth.store = store
        booth.runner = Runner(study, store, booth, clocks=Clocks(lambda: booth.now, lambda: booth.now - 1e9), **options)
        try:
            yield booth
        finally:
            booth.runner.close()


def take_part(study, scripts=DIRECT, answers=(), pace=1.0, pilot=False, **consent_and_profile):
    """Run one whole participant, and return their code."""
    with session_at(study, pilot=pilot) as booth:
        booth.enrol(**consent_and_profile)
        return booth.finish(scripts, answers, pace)


def sus(*ratings):
    return {f"sus_{number}": rating for number, rating in enumerate(ratings, start=1)}

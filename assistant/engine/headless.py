"""Records without any window, for `foretask record`."""

import queue
import signal
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from assistant.capture.events import Capture, Event, Health, Obstacle, Policy, Report, Unheard
from assistant.capture.naming import applications
from assistant.capture.pages.site_map import SiteMap
from assistant.engine.recorder import NOT_ACTIONS
from assistant.engine.session import Session, Surroundings
from assistant.engine.topics import Topic
from assistant.errors import UserError
from assistant.home import Home
from assistant.settings import load_settings, save_settings
from db.errors import StoreError
from db.queries.goals import goal_name
from db.store import Store

_START_SECONDS = 60
_WAKE_SECONDS = 0.5
"""Windows runs a signal's handler only between waits."""


@dataclass(frozen=True)
class RecordingPlan:
    policy: Policy
    person: str
    goal: str | None = None
    behaviour: str | None = None
    seconds: float | None = None

    def check(self) -> None:
        """Refuse now what would otherwise fail after the person has done the work."""
        if not self.policy.apps or not all(
            name.strip() for name in (*self.policy.apps, *self.policy.sites, self.person)
        ):
            raise UserError("An application, site or user has an empty name.")
        for reason in filter(None, map(applications.why_not_recorded, self.policy.apps)):
            raise UserError(reason)
        if self.goal is not None and self.behaviour is not None:
            raise UserError("Give --goal or --behaviour, not both.")
        if self.seconds is not None and not self.seconds > 0:
            raise UserError("--seconds must be more than 0.")
        if self.policy.read_pages and not self.policy.sites:
            raise UserError("Pages are read only on chosen sites: add --site.")
        if self.policy.sites and not any(map(applications.is_browser, self.policy.apps)):
            raise UserError("A site is recorded only in a chosen browser: add one with --app.")
        for label in (self.goal, self.behaviour):
            if label is not None:
                goal_name(label)
        SiteMap.load(self.policy.site_map)


def own_code() -> str:
    """The code under which the tray records this machine's person."""
    path = Home.default().settings
    settings = load_settings(path)
    if not path.exists():
        save_settings(settings, path)  # The code is drawn at random, and must be the same next time.
    return settings.person


def record(store: Store, capture: Capture, plan: RecordingPlan, say: Callable[[str], None]) -> None:
    """Until the time is up, or the process is interrupted or told to end. Call it on the main thread."""
    work: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
    end, has_begun, problem, actions = time.monotonic() + _START_SECONDS, False, "", 0

    def take(report: Report) -> None:
        nonlocal end, has_begun, problem, actions
        session.observe(report)
        if isinstance(report, Event) and report.kind not in NOT_ACTIONS:
            actions += 1
        elif isinstance(report, Unheard) and report.obstacle is Obstacle.INACCESSIBLE:
            say(report.message)
        elif isinstance(report, Health) and end:
            if not has_begun:
                if not report.listening:
                    raise UserError(report.problem)
                has_begun, end = True, time.monotonic() + (plan.seconds or float("inf"))
                _announce(plan, say)
            if report.problem and report.problem != problem:
                say(report.problem)
            problem = report.problem

    def stop() -> None:
        nonlocal end
        end = 0

    def notify(topic: Topic) -> None:
        if topic is Topic.STATE:
            say(session.writer.problem or "The store works again.")

    session = Session(Surroundings(store, capture, work.put, notify), plan.person)
    endings = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = {ending: signal.signal(ending, lambda *_: work.put(stop)) for ending in endings}
    with closing(session):
        if plan.goal or plan.behaviour:
            session.recorder.begin_episode(keeps_unnamed=bool(plan.goal))
        capture.start(replace(plan.policy, teaching=bool(plan.goal)), lambda report: work.put(lambda: take(report)))
        try:
            while (left := end - time.monotonic()) > 0:
                with suppress(queue.Empty):
                    work.get(timeout=min(left, _WAKE_SECONDS))()
            if end and not has_begun:
                raise UserError("Listening did not begin: `foretask doctor` shows what works on this desktop.")
        finally:
            stop()
            capture.stop()
            for ending, handler in handlers.items():
                signal.signal(ending, handler)
        while not work.empty():
            work.get()()
        episode = None
        if plan.goal:
            episode = session.recorder.end_episode(plan.goal)
        elif plan.behaviour:
            episode = session.recorder.end_behaviour(plan.behaviour)
    if session.writer.problem:
        raise StoreError(f"The latest actions could not be stored. {session.writer.problem}")
    label = f" as an example of “{plan.goal or plan.behaviour}”" if episode else ""
    hint = "" if actions else " `foretask doctor` shows what works on this desktop."
    say(f"Stored {actions} action{'' if actions == 1 else 's'}{label}.{hint}")


def _announce(plan: RecordingPlan, say: Callable[[str], None]) -> None:
    names = [*map(applications.everyday_name, plan.policy.apps), *plan.policy.sites]
    until = f"for {plan.seconds:g} seconds" if plan.seconds else "until Ctrl+C"
    say(f"Recording {', '.join(names)} {until}.")
    if not plan.policy.sites and any(map(applications.is_browser, plan.policy.apps)):
        say("Only the browser's own menus and buttons are recorded: name each site with --site.")

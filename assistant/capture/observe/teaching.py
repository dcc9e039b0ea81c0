"""What capture adds while a task is taught: clues to each control, and word of work that cannot be recorded."""

import contextlib
import queue
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

from assistant.capture.actions import Action, Role
from assistant.capture.backend import Inaccessible, Kind, Screen, Unanswered
from assistant.capture.clues import Clues
from assistant.capture.events import EventKind, Obstacle, Report, Unheard
from assistant.capture.locating import matching
from assistant.capture.naming import applications
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Observed, Target
from assistant.capture.observe.privacy import Consent
from assistant.capture.signals import Pressed


class _Job(NamedTuple):
    subject: Observed | Target | Report
    consent: Consent | None = None


class Describer:
    """Gathers clues on a thread of its own, so that no click waits for a search, and keeps the reports in order.

    It begins when the pointer comes to rest on a control, since the click may remove that control.
    """

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report = report
        self._jobs: queue.Queue[_Job] = queue.Queue()
        self._known: dict[tuple[Hashable, Action], Clues] = {}

    def pass_on(self, report: Report) -> None:
        if self._jobs.unfinished_tasks:
            self._jobs.put(_Job(report))
        else:
            self._report(report)

    def anticipate(self, target: Target, consent: Consent) -> None:
        self._jobs.put(_Job(target, consent))

    def describe(self, observed: Observed, consent: Consent) -> None:
        self._jobs.put(_Job(observed, consent))

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs.unfinished_tasks)

    def finish(self) -> None:
        self._jobs.join()

    def work_next(self, open_screen: Callable[[], Screen]) -> None:
        """Wait for a job, and do it."""
        subject, consent = self._jobs.get()
        if isinstance(subject, Observed) and consent:
            self._report(replace(subject.event, clues=self._of_event(FilteredScreen(open_screen(), consent), subject)))
        elif not isinstance(subject, Observed | Target):
            self._report(subject)
        elif isinstance(subject, Target) and consent and self._jobs.empty() and (action := subject.valued_click):
            self._clues(FilteredScreen(open_screen(), consent), subject, action)
        self._jobs.task_done()

    def _of_event(self, filtered: FilteredScreen, observed: Observed) -> Clues | None:
        event, target, drop = observed
        if event.kind not in (EventKind.CLICK, EventKind.TYPING):
            return None
        clues = self._clues(filtered, target, event.action)
        if event.action.role is Role.ROW and event.action.value and event.point:
            with contextlib.suppress(Unanswered):
                row = filtered.screen.place(target.window, target.control)
                clues = replace(clues, offset=round(100 * (event.point[0] - row.x) / row.height) or 1) if row else clues
        if drop and event.action.onto:
            clues = replace(clues, onto=self._clues(filtered, drop, event.action.onto))
        # The screen has changed. Only this control's clues still serve: for its second click, or for its entry.
        handles = {node.handle for node in target.ancestors}
        self._known = {key: known for key, known in self._known.items() if key[0] in handles}
        return clues

    def _clues(self, filtered: FilteredScreen, target: Target, action: Action) -> Clues:
        if action.role is Role.CHOICE and (choice := target.down_to(Kind.CHOICE)):
            active = filtered.screen.active_window() if target.window.is_popup else None
            target = replace(choice, window=active if active and active.main == target.window.main else target.window)
        key = (target.handle, matching.sought(action))
        if key not in self._known or not (self._known[key].twins or self._known[key].holder_twins):
            self._known[key] = matching.clues_of(filtered, target, key[1])
        return self._known[key]


def why_unheard(filtered: FilteredScreen, press: Pressed) -> Unheard | None:
    """Why this click was not recorded. None for the desktop, its panels and Foretask's own windows."""
    screen, consent = filtered.screen, filtered.consent
    window, active = screen.window_at(press.x, press.y), screen.active_window()
    if not (window and active and window.program and window.main == active.main) or consent.is_own(window):
        return None
    app = applications.everyday_name(window.program)
    if reason := applications.why_not_recorded(app):
        return Unheard(Obstacle.PRIVATE, app, reason)
    if consent.app_of(window) is None:
        return Unheard(
            Obstacle.APP_NOT_CHOSEN, app, f"{app} is not recorded. Add it to your applications to teach there."
        )
    try:
        if filtered.enter(window) is None:
            return Unheard(Obstacle.PRIVATE, app, f"Private windows are never recorded. Use an ordinary {app} window.")
    except Inaccessible as error:
        return Unheard(Obstacle.INACCESSIBLE, app, f"{app} {error}")
    for page in (node for node in screen.control_at(window, press.x, press.y) if node.kind is Kind.PAGE):
        site = privacy.site_of(page.address)
        if site and not consent.allows_site(site):
            message = f"{site} is not recorded. Add it to your sites to teach there."
            if privacy.keeps_passwords(site):
                return Unheard(Obstacle.PRIVATE, site, f"{site} keeps passwords, and is never recorded.")
            return Unheard(Obstacle.SITE_NOT_CHOSEN, site, message)
        if page.address and site is None and applications.is_browser(app):
            return Unheard(
                Obstacle.PRIVATE, app, f"{app}'s own pages hold history and passwords, and are never recorded."
            )
    return None

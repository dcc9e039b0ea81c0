"""One task from end to end: taught, exported as a guide, and followed by a colleague on another desktop."""

import contextlib
import itertools
import random
import shutil
import subprocess
import time
import traceback
from dataclasses import dataclass, field

from assistant.capture.events import Rect
from assistant.home import Home
from tests.desktop.foretask import APP, Foretask
from tests.desktop.suite.follower import Follower, Lost, needs_pointer
from tests.desktop.suite.judge import Judge
from tests.desktop.suite.overlay import BAR, Overlay
from tests.desktop.suite.review import review
from tests.desktop.x11 import Desktop

AUTHOR = (1440, 1040), Rect(0, 0, 1280, 820)
COLLEAGUE = (1640, 960), Rect(440, 40, 1170, 700)
"""The size of each one's screen, and the place of the application's window on it."""
MOST_UNAIDED = 3
_GLANCE, _HESITATION = 2.0, 7.0
"""Seconds that the colleague waits for a card after a step that they know, and after the last one that they may."""
_READING, _GIVING_UP = 0.5, 8.0
"""Seconds that a card must hold still to be obeyed, and that the colleague waits for it to change or gain a ring."""


@dataclass
class Result:
    name: str
    steps: int = 0
    unaided: int = 0
    problem: str = ""
    """Why the task does not count as finished."""
    has_result: bool = False
    """The hints led to the application's result, however late they began."""
    pointer_steps: int = 0
    ringed: int = 0
    wrong_rings: int = 0
    delays: list[tuple[float, float]] = field(default_factory=list)
    """For each right ring, as `Overlay.ring_delays` gives them."""


class Trace:
    """A folder with what happened, line by line, and pictures of what went wrong."""

    def __init__(self, folder, name):
        self.folder, self._name, self._began, self._pictures = folder, name, time.monotonic(), 0
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob(f"{name}*"):
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        self.home = Home(folder / f"{name}-home")

    def __call__(self, line):
        with (self.folder / f"{self._name}.txt").open("a", encoding="utf-8") as file:
            print(f"{time.monotonic() - self._began:6.1f} {line}", file=file)

    def picture(self, application):
        self._pictures += 1
        stem = self.folder / f"{self._name}-{self._pictures}"
        application.desktop.screenshot(f"{stem}.png")
        stem.with_suffix(".tree.txt").write_text(application.sight.outline(), encoding="utf-8")
        self(f"    see {stem.name}.png and {stem.name}.tree.txt")


@contextlib.contextmanager
def workplace(kind, seat, trace, display=Desktop):
    with display(size=seat[0]) as desktop:
        desktop.env["FORETASK_HOME"] = str(trace.home.folder)
        application = kind(desktop, seat[1], is_colleague=seat is COLLEAGUE)
        try:
            yield application.start()
        except Exception:
            trace(traceback.format_exc())
            trace.picture(application)
            raise


def run_task(task, folder, examples=3, edits=0, walk_through=False, reuse_guide=False, pictures=False, display=Desktop):
    """`display` is the kind of desktop that the colleague has. The author's is X11."""
    result, guide = Result(task.name), folder / "guide.foretask"
    try:
        if not (reuse_guide and guide.exists()):
            guide.unlink(missing_ok=True)
            teach(task, examples, edits, guide, Trace(folder, "teaching"))
        follow(task, guide, result, Trace(folder, "following"), walk_through, pictures, display)
    except (TimeoutError, subprocess.SubprocessError) as error:
        result.problem = f"{'following' if guide.exists() else 'teaching'} broke off: {error}"
    return result


def rehearse(task, folder, display=Desktop):
    """Check the task itself, without Foretask: its steps must give its result for the author and for the colleague."""
    result, trace = Result(task.name), Trace(folder, "rehearsal")
    try:
        for seat, wanted in ((AUTHOR, task.records[0]), (COLLEAGUE, task.records[-1])):
            with workplace(task.application, seat, trace, display if seat is COLLEAGUE else Desktop) as application:
                result.steps = len(_demonstrate(task, application, wanted, trace))
                application.person.do(*task.back(application) if task.back else ())
    except TimeoutError as error:
        result.problem = str(error)
    return result


def teach(task, examples, edits, guide, trace):
    with workplace(task.application, AUTHOR, trace) as application:
        desktop = application.desktop
        overlay, foretask = Overlay(desktop), Foretask(desktop, apps=(application.name,), sites=application.sites)
        foretask.start_teaching(task.title)
        application.focus()
        application.person.make_way = overlay.drag_bar_from
        for number in range(examples):
            wanted = task.records[number % (len(task.records) - 1)]
            trace(f"example {number + 1}: {wanted}")
            bar = lambda: " | ".join(label.name for label in overlay.labels(BAR)[1:])  # noqa: E731
            steps = _demonstrate(task, application, wanted, lambda step, bar=bar: trace(f"  {step}  ->  {bar()}"))
            time.sleep(1)
            if number + 1 < examples:
                foretask.click("Finish and repeat")
                application.person.do(*task.back(application)) if task.back else application.start()
                time.sleep(3)  # A page that is still loading would move under the pointer.
        foretask.click("Finish")
        review(foretask, steps, wanted, edits, trace)
        desktop.end(foretask.process)
        export = desktop.foretask("guide", "export", "--title", task.title, "--out", guide, "--yes")
        status = export.wait()
        trace(export.log())
        if status:
            raise subprocess.SubprocessError(export.log().strip().splitlines()[-1])


def follow(task, guide, result, trace, walk_through=False, pictures=False, display=Desktop):
    with workplace(task.application, COLLEAGUE, trace, display) as application:
        desktop, person = application.desktop, application.person
        steps, is_done = task.script(application, task.records[-1])
        assert not is_done(), "the result is there before the task is done"
        result.steps, overlay = len(steps), Overlay(desktop)
        foretask = _add_guide(application, guide, task.title)
        if walk_through:
            foretask.choose("w", "Return")
            desktop.wait_until(lambda: overlay.view().instruction, "the walk-through")
        application.focus()
        allowed = min(MOST_UNAIDED, len(steps) // 2)
        begun = 0
        while not walk_through and begun < len(steps):
            idle_since = person.acted_at
            person.do(steps[begun])
            trace(f"unaided: {steps[begun]}")
            begun += 1
            result.unaided += person.acted_at != idle_since  # A box that was ticked already needs no doing.
            if overlay.wait_for_card(_HESITATION if result.unaided == allowed else _GLANCE):
                break
        try:
            _obey_until_the_end(application, overlay, steps, begun, is_done, result, trace, pictures)
            ending = "the hints ended without the result"
        except Lost as error:
            ending = str(error)
        trace(f"last: {overlay.view()}")
        with contextlib.suppress(TimeoutError):
            ending = desktop.wait_until(is_done, timeout=_GIVING_UP) and ""
        result.has_result = not ending and begun < len(steps)
        late = f"no hint until {result.unaided} steps were done" if result.unaided > allowed else ""
        result.problem = "; ".join(filter(None, (late, ending)))
        trace(result.problem or "finished")
        if result.problem:
            trace.picture(application)


def count_false_hints(kind, guides, folder, actions=300):
    """How often the card appears in work that belongs to none of these guides' tasks."""
    trace, chance = Trace(folder, "other-work"), random.Random(0)
    trace.home.create().guides.mkdir()
    for number, guide in enumerate(guides):
        shutil.copy(guide, trace.home.guides / f"{number}.foretask")
    with workplace(kind, COLLEAGUE, trace) as application:
        overlay, done, shown, restarts = Overlay(application.desktop), 0, 0, 0
        # With a cool-down or a cap, one false hint could hide the next.
        eager = {"cool_down_seconds": 0, "hourly_cap": actions}
        foretask = Foretask(application.desktop, apps=(kind.name,), sites=kind.sites, manners=eager)
        foretask.wait_until_recording()
        application.focus()
        while done < actions:
            work = application.other_work()
            try:
                for step in list(itertools.chain(*chance.sample(work, len(work))))[: actions - done]:
                    application.person.do(step)
                    done += 1
                    trace(step)
                    if overlay.cards_shown() > shown:
                        shown = overlay.cards_shown()
                        trace(f"    FALSE HINT: {overlay.view()}")
            except TimeoutError as error:  # A false hint's card may have taken a click.
                trace(f"{error}; starting afresh")
                trace.picture(application)
                if (restarts := restarts + 1) > shown + 2:
                    raise
                application.start()
        overlay.wait_for_card(_GLANCE)
        return overlay.cards_shown()


def _demonstrate(task, application, wanted, after_each):
    steps, is_done = task.script(application, wanted)
    assert not is_done(), "the result is there before the task is done"
    for step in steps:
        application.person.do(step)
        after_each(step)
    application.desktop.wait_until(is_done, "the task's result")
    return steps


def _add_guide(application, guide, title):
    """As a colleague who has never run Foretask."""
    desktop = application.desktop
    foretask = Foretask(desktop, "--guide", guide)
    desktop.find(APP, "Agree and add guide")
    if application.sites:
        desktop.find(APP, application.name, "check box")
    foretask.click("Agree and add guide", "button")
    foretask.wait_for(title)
    foretask.wait_for("Recording")
    desktop.activate("^Foretask$")
    desktop.key("ctrl+w")
    time.sleep(1)
    return foretask


def _obey_until_the_end(application, overlay, steps, begun, is_done, result, trace, pictures):
    rest = steps[begun:]
    judge = Judge(application.sight, steps, begun)
    values = [step.text for step in rest if step.gesture in ("fill", "write")]
    records = [each for step in rest for each in (step.target, step.second) if each and each.is_record]
    follower, obeyed = Follower(application, overlay, values, records, judge), []
    while (view := _next_view(overlay, obeyed[-1] if obeyed else None, is_done)).instruction:
        is_scroll = view.instruction.startswith("Scroll ")
        if obeyed.count(view) >= (40 if is_scroll else 2) or len(obeyed) > 10 * len(steps):
            raise Lost(f"the card keeps saying “{view.instruction}”")
        trace(f"card: {view}")
        judge.look()
        is_wrong = any(not judge.is_right(ring) for ring in (view.ring, view.drop) if ring)
        is_bare = needs_pointer(view) and not (view.drop if view.instruction.startswith("Drag ") else view.ring)
        if view not in obeyed:
            result.pointer_steps += needs_pointer(view)
            result.ringed += needs_pointer(view) and not (is_bare or is_wrong)
            result.wrong_rings += is_wrong
            if view.ring and not is_wrong and application.person.acted_at:
                result.delays.append(overlay.ring_delays(application.person.acted_at))
                trace("    ring after {:.3f} s, or {:.3f} s after the last window opened".format(*result.delays[-1]))
            if is_wrong or is_bare:
                trace(f"    {'WRONG' if is_wrong else 'NO'} RING; expected {judge.expected}")
            if is_wrong or is_bare or pictures:
                trace.picture(application)
        follower.obey(view)
        obeyed.append(view)


def _next_view(overlay, last, is_done):
    """Wait for the card to change and hold still. One that lacks its ring, or has gone, is given time."""
    began = changed = time.monotonic()
    view = overlay.view()
    while time.monotonic() - began < _GIVING_UP or time.monotonic() - changed < _READING:
        if view.instruction.startswith("Scroll "):
            patience = _READING if view == last else 3 * _READING
        elif not view.instruction:
            patience = _READING if is_done() else _GIVING_UP / 2
        else:
            patience = _GIVING_UP if view == last or (needs_pointer(view) and not view.ring) else _READING
        if time.monotonic() - changed >= patience or time.monotonic() - began > 3 * _GIVING_UP:
            break
        time.sleep(_READING / 2)
        if (now := overlay.view()) != view:
            view, changed = now, time.monotonic()
    return view

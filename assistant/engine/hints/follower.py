"""Follows a person through a task, by what they do and by what the screen shows. Hints and walk-throughs both use it.

It runs on lists of steps and knows nothing of models.
"""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from assistant.capture.actions import Action, Gesture, Role
from assistant.capture.events import Location, Rect, Sight
from assistant.capture.naming.applications import is_browser
from assistant.capture.observe.privacy import is_site
from assistant.engine.hints.hint import Cue
from assistant.engine.hints.openers import dialog_opened, menus_of, opens_next
from assistant.engine.hints.progress import STRAY_COST, Progress, Verdict, Ways
from assistant.engine.hints.step import Deed, Step, Way, is_moving_about

Survey: TypeAlias = Generator[Step, Location, None]
"""One look at the screen: it yields each step whose control it needs, and is sent that control's location."""

OPENING_SECONDS = 0.7
"""A menu, dialog or page may take this long to open or close. Until then its control is not called missing."""
_CHANGE_SECONDS = 1.2
"""A click is heard at its press, and its control may show the old state for this long."""
_SLOW_OPENING_SECONDS = 2.5
_RESTING_SECONDS = 0.12
"""A browser tells where a gliding page is about ten times a second."""
_THERE = frozenset({Sight.SHOWING, Sight.ABOVE, Sight.BELOW})
_GONE = frozenset({Sight.CLOSED, Sight.MISSING})
_FURTHEST_LOOK = 12
_STARTS_TRIED = 4


@dataclass(frozen=True, slots=True)
class _Detour:
    """What must come before the step that is due: an earlier step, or opening or closing a menu."""

    step: Step
    index: int | None = None


class Follower:
    def __init__(self, ways: Sequence[Way], clock: Callable[[], float], deeds: Sequence[Deed] = ()) -> None:
        """`deeds` were done toward the task already."""
        self._clock = clock
        self._spoiled_at = -_CHANGE_SECONDS
        self._ways = Ways(map(Progress, ways))
        self.deeds: list[Deed] = []
        """What counted as a step, done or passed."""
        self.latest = Verdict.STRAY
        """What the latest deed was, when this follower joined a task under way."""
        self.changes = 0
        """Rises with everything that makes a look at the screen out of date."""
        self._open_menu: Step | None = None
        self._last_action: Action | None = None
        self._absent_since: float | None = None
        self._last_place: tuple[Rect | None, float] = (None, 0.0)
        """Where the control was last seen, and since when."""
        self._begin_step()
        for deed in deeds:
            self.hear(deed)

    @classmethod
    def joining(cls, ways: Sequence[Way], clock: Callable[[], float], recent: Sequence[Deed]) -> "Follower":
        """A follower for a task that began somewhere among these deeds, related or not."""

        def places(steps: Sequence[Step]) -> list[int]:
            distinct = {step.token: step for step in steps}.values()
            return [at for at, deed in enumerate(recent) if any(map(deed.does, distinct))]

        # It began at one of the latest uses of a first step or, if that went unseen, among the latest steps.
        firsts = places([step for way in ways for step in way.steps[:1]])
        starts = {*firsts[-_STARTS_TRIED:], *places([step for way in ways for step in way.steps])[-_STARTS_TRIED:]}
        best, least = cls(ways, clock), math.inf
        for start in sorted(starts):
            # An action before the task costs a little less than a stray, so that old progress fades.
            if (before := (STRAY_COST - 1) * start) > least:
                break
            follower = cls(ways, clock, recent[start:-1])
            if not follower.is_finished:
                follower.latest = follower.hear(recent[-1])
                if before + follower._ways.best.cost <= least:
                    best, least = follower, before + follower._ways.best.cost
        return best

    @property
    def is_finished(self) -> bool:
        return not self._ways.best.remaining

    @property
    def due(self) -> Step | None:
        return self._ways.best.due

    @property
    def steps(self) -> tuple[Step, ...]:
        """Of the way that the person is on."""
        return self._ways.best.steps

    @property
    def position(self) -> int:
        return self._ways.best.position

    @property
    def unmet(self) -> list[Step]:
        """The steps that are known to have been left wrong."""
        return [self.steps[at] for at in sorted(self._ways.best.mistakes)]

    @property
    def cue(self) -> Cue | None:
        """None once the task is finished."""
        best, detour = self._ways.best, self._detour
        if best.due is None:
            return None
        index = self._shown_index
        steps = (detour.step,) if detour else self._ways.next_steps()
        correction = best.mistakes.get(index, "")
        remaining = len(best.steps) - index
        last, wanted = self._last_action, steps[0].action
        changes_app = bool(last and wanted and last.app != wanted.app and not _is_within(last.app, wanted.app))
        seen = (self._location, self._is_missing)
        earlier = best.steps[best.position - 1] if best.position else None
        typing = earlier if earlier and last and earlier.asks_for_text and earlier.role is last.role else None
        return Cue(steps, index, remaining, *seen, correction, self._ways.quicker(), changes_app, self.changes, typing)

    @property
    def _shown_index(self) -> int:
        detour = self._detour
        return detour.index if detour and detour.index is not None else self.position

    # What the person does

    def hear(self, deed: Deed) -> Verdict:
        best, detour = self._ways.best, self._detour
        if best.due is None:
            return Verdict.NEUTRAL
        self.changes += 1
        if is_moving_about(deed.action):
            self._is_ring_fresh, self._last_place = False, (None, 0.0)
            self._is_scrolling |= deed.action is not None and deed.action.role is Role.SCROLL
            return Verdict.NEUTRAL
        self._is_held = False
        shown = detour.step if detour else best.due
        if self._is_other_twin(deed, shown):
            best.fault(self._shown_index, "That is not the right choice.")
            self._has_strayed = True
            return Verdict.WRONG_CHOICE
        if self._is_in_effect(deed, shown):
            deed = Deed.of_step(shown)
        self._last_action = deed.action
        if shown.fills_in and self._is_in_ring(deed) and deed.action and not deed.action.value and not deed.does(shown):
            self._has_entered = True
            return Verdict.NEUTRAL
        if detour and not shown.token and deed.action == shown.action:
            if detour.index is not None:
                best.go_to(detour.index)
            self._begin_step()
            return Verdict.NEUTRAL
        if detour and _submitted(best) and deed.does(best.due):
            return Verdict.STRAY  # Its dialog has gone, so Enter did something else.
        self._has_entered &= deed.point is None
        was_unsatisfied = best.position if self._is_ring_fresh and shown is best.due and shown.fills_in else None
        may_return = detour is not None or self._location.sight not in _THERE
        verdicts = {way: way.hear(deed, may_return) for way in self._ways}
        best = self._ways.best
        verdict = verdicts[best]
        if verdict is Verdict.STEP:
            if was_unsatisfied is not None and was_unsatisfied in best.owed:
                best.mistakes.setdefault(was_unsatisfied, "")
            self.deeds.append(deed)
            self._open_menu = None
            self._begin_step()
        elif verdict is not Verdict.NEUTRAL:
            self._has_strayed, self._is_ring_fresh, self._absent_since = True, False, None
            if verdict is Verdict.WRONG_CHOICE and (undone := best.owed & best.mistakes.keys()):
                self._spoiled_at = self._clock()
                self._show(_Detour(best.steps[max(undone)], max(undone)), Location())
        return verdict

    def skip(self) -> None:
        """Carry on as if the step that is shown were done."""
        detour = self._detour
        if detour and detour.index in self._ways.best.owed:
            self._ways.best.settle(detour.index)
            self._begin_step()
        elif not self.is_finished:
            self._open_menu = None
            self._pass()

    def go_to(self, index: int) -> None:
        """Make this step of the present way the one that is due. The screen will not pass it before the person acts."""
        best = self._ways.best
        best.go_to(index)
        self._ways, self._open_menu = Ways([best]), None
        self.deeds = [Deed.of_step(step) for step in best.steps[:index]]
        self._begin_step()
        self._is_held = True

    def _is_other_twin(self, deed: Deed, shown: Step) -> bool:
        """The same name as the ringed control, or a row of a list with the same name, but somewhere else."""
        place, clues = self._location.place, shown.clues
        if not (deed.point and place and self._is_ring_fresh and clues and deed.does(shown)):
            return False
        has_twins = clues.holder_twins > 1 if shown.is_any_row else clues.twins > 1
        # A drop-down's entry opens away from the ring.
        return has_twins and shown.role is not Role.CHOICE and not _is_near(place, deed.point, shown.fills_in)

    def _is_in_ring(self, deed: Deed) -> bool:
        place = self._location.place
        return bool(deed.point and place and self._is_ring_fresh and place.holds(*deed.point))

    def _is_in_effect(self, deed: Deed, shown: Step) -> bool:
        """Whether the deed does the step although capture gave it another name, or none."""
        done, wanted = deed.action, shown.action
        if done is None or wanted is None or done.gesture != wanted.gesture or deed.does(shown):
            return False
        if wanted.role is Role.UNKNOWN:
            is_click = done.role not in (Role.SHORTCUT, Role.TYPING)
            return is_click and done.app == wanted.app and not any(map(deed.does, self.steps))
        if wanted.gesture is Gesture.DRAG and not (wanted.onto and done.onto):
            return self._is_in_ring(deed) or shown.is_begun_by(done.control)
        if wanted.role is Role.TYPING:
            return done.role is Role.TYPING and self._has_entered
        if deed.point and self._is_ring_fresh:
            is_alike = done.role in (wanted.role, Role.UNKNOWN) or not shown.is_any_row
            return is_alike and self._is_in_ring(deed) and not (shown.fills_in or wanted.onto)
        # A last step often closes its window before capture can name it; its hint must not outstay the task.
        return done.role is Role.UNKNOWN and self._ways.best.remaining == 1 and not (self._has_strayed or self._detour)

    # What the screen shows

    def survey(self) -> Survey:
        """Pass what is satisfied, and find what to ring. Drop the survey if `changes` rises while it waits."""
        while (yield from self._look()):
            pass

    def _look(self) -> Generator[Step, Location, bool]:
        """True if a step was passed, so that the next must be looked for."""
        best = self._ways.best
        due = best.due
        if due is None or (yield from self._close_menu()) or (yield from self._mend_owed(best)):
            return False
        if not due.has_place:
            field = None if self._is_held else _submitted(best)
            if field and (location := (yield field)).sight is Sight.CLOSED:
                return (yield from self._find_way_back(best, due, location))
            self._was_seen |= field is not None
            self._show(None, Location())
            return False
        location = yield due
        if self._is_held:
            self._show(None, location, is_missing=location.sight in _GONE)
            return False
        if location.is_satisfied and not due.is_any_row and (due.fills_in or due.role is not Role.ROW):
            self._open_menu = due if due.role is Role.MENU_ITEM and location.sight is Sight.SHOWING else None
            self._pass()
            return True
        if location.sight in _THERE or location.sight is Sight.UNKNOWN:
            self._was_seen |= location.sight in _THERE
            self._absent_since = None
            self._show(None, location if self._has_come_to_rest(location) else Location())
        elif (yield from self._find_way_back(best, due, location)):
            return True
        return (yield from self._pass_open(best, due))

    def _has_come_to_rest(self, location: Location) -> bool:
        """A page glides on after the wheel has stopped, and a ring that lags behind marks another control."""
        if location.place != self._last_place[0]:
            self._last_place = (location.place, self._clock())
        if location.place is None:
            self._is_scrolling |= location.sight in _THERE
            return True
        self._is_scrolling &= self._clock() - self._last_place[1] < _RESTING_SECONDS
        return not self._is_scrolling

    def _close_menu(self) -> Generator[Step, Location, bool]:
        """An item that was as wanted leaves its menu open, over the next control."""
        if (item := self._open_menu) and item.action:
            for step in (item, *(menu for menu in menus_of(item, self.steps) if menu.action and menu.action.path)):
                if (yield step).sight is Sight.SHOWING:
                    self._show(_Detour(Step("", Action(item.action.app, Role.SHORTCUT, "Escape"))), Location())
                    return True
        self._open_menu = None
        return False

    def _mend_owed(self, best: Progress) -> Generator[Step, Location, bool]:
        for at in sorted(best.owed)[-_FURTHEST_LOOK:]:
            step = best.steps[at]
            location = (yield step) if step.has_place else Location()
            is_changing = at in best.mistakes and self._clock() - self._spoiled_at < _CHANGE_SECONDS
            if location.is_satisfied and not is_changing:
                best.settle(at)
            elif location.sight in _THERE:
                if location.value and step.action and step.action.value and not step.is_any_row:
                    best.mistakes.setdefault(at, "")
                self._show(_Detour(step, at), location)
                return True
        return False

    def _pass_open(self, best: Progress, due: Step) -> Generator[Step, Location, bool]:
        """Pass a menu that is open already, as a submenu is once the pointer rests on it, or whose dialog is open."""
        if due.action is None or due.role is not Role.MENU or best.remaining < 2:
            return False
        item = best.position + 1 if best.steps[best.position + 1].is_begun_by(due.action) else None
        for later in (item, dialog_opened(best.steps, best.position)):
            if later is not None and (yield best.steps[later]).sight is Sight.SHOWING:
                for _ in range(later - best.position):
                    self._pass()
                return True
        return False

    def _find_way_back(self, best: Progress, due: Step, location: Location) -> Generator[Step, Location, bool]:
        """The control is not in sight: wait for it, open its menu, take another way, or go back to what opens it."""
        now = self._clock()
        self._absent_since = now if self._absent_since is None else self._absent_since
        waited = now - self._absent_since
        if self._detour is None:
            self._show(None, location, is_missing=waited >= OPENING_SECONDS)
        # Without a sign that the person left the way, the application may just be slow.
        has_left = (self._was_seen or self._has_strayed) and waited >= OPENING_SECONDS
        is_overdue = waited >= _SLOW_OPENING_SECONDS
        may_reopen = has_left or (is_overdue and location.sight is Sight.CLOSED)
        if location.sight in _GONE:
            for menu in menus_of(due, best.steps):
                if menu.action == self._last_action and not may_reopen:
                    break
                found = yield menu
                if found.sight is Sight.SHOWING or (found.sight is Sight.COVERED and has_left):
                    self._show(_Detour(menu), found, is_missing=found.sight is Sight.COVERED)
                    return False
            if has_left and (yield from self._show_opener(best, location)):
                return False
            if is_overdue and (yield from self._take_other_way(best, due)):
                return True
        self._show(None, location, is_missing=waited >= OPENING_SECONDS)
        return False

    def _show_opener(self, best: Progress, absence: Location) -> Generator[Step, Location, bool]:
        """Show the latest earlier step that leads somewhere and can be done now."""
        for at in reversed(range(max(best.position - _FURTHEST_LOOK, 0), best.position)):
            step = best.steps[at]
            is_toggle = step.fills_in and step.role is Role.BUTTON  # Such as one that holds a popover open.
            if (step.fills_in and not is_toggle) or step.role is Role.FIELD:
                continue
            location = (yield step) if step.has_place else Location()
            if is_toggle and location.is_satisfied:
                continue
            is_opener = absence.sight is Sight.CLOSED and not step.has_place and opens_next(best.steps, at)
            if is_opener or (location.sight in _THERE and not (step.role is Role.TAB and location.is_satisfied)):
                self._show(_Detour(step, at), location)
                return True
            for menu in menus_of(step, best.steps):
                if (location := (yield menu)).sight is Sight.SHOWING:
                    own = next((own for own in range(at, -1, -1) if best.steps[own].action == menu.action), None)
                    self._show(_Detour(menu, at) if own is None else _Detour(best.steps[own], own), location)
                    return True
        return False

    def _take_other_way(self, best: Progress, due: Step) -> Generator[Step, Location, bool]:
        """Go by a way that does without the missing control, such as a question that is not always asked."""
        following = best.steps[best.position + 1] if best.remaining > 1 else None
        if due.is_optional and (not (following and following.has_place) or (yield following).sight in _THERE):
            self._pass()
            return True
        for way in self._ways.rivals():
            if way.due and way.due.token != due.token and way.due.has_place and (yield way.due).sight in _THERE:
                for other in self._ways:
                    if other.due and other.due.token == due.token:
                        other.cost += STRAY_COST
                self._begin_step()
                return True
        return False

    def _show(self, detour: _Detour | None, location: Location, is_missing: bool = False) -> None:
        self._detour, self._location, self._is_missing = detour, location, is_missing
        self._is_ring_fresh = location.sight is Sight.SHOWING

    def _pass(self) -> None:
        due = self._ways.best.due
        for way in self._ways:
            if due and way.due and way.due.token == due.token:
                way.settle(way.position)
        self.deeds += [Deed.of_step(due)] if due else []
        self._begin_step()

    def _begin_step(self) -> None:
        self.changes += 1
        self._is_scrolling = False
        self._was_seen = self._has_strayed = self._has_entered = self._is_held = False
        self._absent_since = None
        self._show(None, Location())


def _is_within(one: str, other: str) -> bool:
    """Whether one is a site and the other a browser, whose keys are named for the browser even in a page."""
    return (is_site(one) and is_browser(other)) or (is_site(other) and is_browser(one))


def _is_near(place: Rect, point: tuple[int, int], is_labelled: bool) -> bool:
    """A label beside a check box or an option works it too."""
    return place.holds(place.x if is_labelled else point[0], point[1])


def _submitted(progress: Progress) -> Step | None:
    """If Enter is due in a dialog, the field there that was filled in just before."""
    keys, earlier = progress.due and progress.due.action, progress.steps[: progress.position][-1:]
    is_enter = keys and (keys.role, keys.name) == (Role.SHORTCUT, "Enter")
    return next((step for step in earlier if is_enter and step.fills_in and step.dialog), None)

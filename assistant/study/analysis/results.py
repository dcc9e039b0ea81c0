"""A store's trials, or its labelled episodes, as attempts at tasks: what the report and the export both start from."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from assistant.capture.events import EventKind
from assistant.errors import UserError
from assistant.study.analysis.measures import lostness
from assistant.study.analysis.outcomes import UNMEASURED, TrialOutcome, outcome_of
from assistant.study.analysis.paths import Basis, TaskPath, distinct_steps
from assistant.study.analysis.scales import Ratings
from assistant.study.design.protocol import ONLY_CONDITION, Protocol, Task
from assistant.study.design.steps import matches, step_key
from assistant.study.design.versions import version_number
from assistant.study.folder import protocol_of
from db.keys import ActionKey
from db.queries.studies import Answer, Participant, Person, StudyRecords, Trial, read_study, study_names
from db.queries.study_traces import (
    LabelledEpisode,
    Trace,
    TracedAction,
    TracedEvent,
    read_labelled_episodes,
    read_traces,
)
from db.store import Store
from db.tabular.tables import read_table
from db.words import listed
from trainer.runtime.trees.attributes import as_number

NOT_STEPS = frozenset({EventKind.SCROLL, EventKind.WINDOW, EventKind.UNKNOWN, EventKind.PAGE})
NO_CONDITION = "(none)"
_MOST_CONDITIONS = 20
_FEWEST_NUMBERS_TO_BAND = 6


class EpisodeOptions(NamedTuple):
    """What a researcher knows about episodes from outside a study."""

    endings: Path | None = None
    """A table of `goal` and `action`: the last steps that count as success."""
    condition: str | None = None
    """The attribute that holds each person's condition."""


@dataclass(frozen=True, eq=False)
class Member:
    """Someone whose data is measured. Outside a study there is no `participant`."""

    person: Person
    participant: Participant | None = None
    version: int = 1
    answers: Sequence[Answer] = ()

    @property
    def is_excluded(self) -> bool:
        return bool(self.participant and self.participant.is_excluded)

    @cached_property
    def closing_ratings(self) -> dict[str, Ratings]:
        """By the condition after which they were given."""
        order = self.participant.condition_order if self.participant else []
        return {condition: self._ratings(period) for period, condition in enumerate(order, start=1)}

    @cached_property
    def final_ratings(self) -> Ratings:
        return self._ratings(0)

    def _ratings(self, period: int) -> Ratings:
        return {each.item: each.value for each in self.answers if each.trial_id is None and each.period == period}


@dataclass(frozen=True, eq=False)
class Attempt:
    """Outside a study there is no `trial`, and no `definition` of the task."""

    member: Member
    task: str
    condition: str
    outcome: TrialOutcome
    seconds: float | None
    trace: Trace
    trial: Trial | None = None
    definition: Task | None = None
    ratings: Ratings = field(default_factory=dict)

    @cached_property
    def step_events(self) -> list[TracedEvent]:
        return [event for event in self.trace.events if event.kind not in NOT_STEPS and self._counts(event.time)]

    @cached_property
    def steps(self) -> tuple[TracedAction, ...]:
        return tuple(event.control for event in self.step_events)

    @property
    def first_step(self) -> str:
        return self.steps[0].label if self.steps else ""

    @property
    def destination(self) -> str:
        """The last page reached, where pages were followed, and otherwise the last step."""
        for time, address, title in reversed(self.trial.pages if self.trial else ()):
            if self._counts(time):
                return str(address or title)
        return self.steps[-1].label if self.steps else ""

    def clock_at(self, time: float | None) -> float:
        """Seconds on the task's clock or, outside a study, since the first event. NaN if that is unknown."""
        if time is None:
            return math.nan
        if self.trial:
            return self.trial.clock_at(time)
        return math.nan if (first := self.trace.events[0].time) is None else time - first

    def _counts(self, time: float | None) -> bool:
        """A trial that was rescored as a success ends where it first met the new rule."""
        if not (self.trial and self.trial.first_score and self.trial.seconds):
            return True
        return self.clock_at(time) <= self.trial.seconds + 1e-3

    @property
    def succeeded(self) -> bool:
        return self.outcome is TrialOutcome.SUCCESS

    @property
    def has_verdict(self) -> bool:
        return self.outcome is not TrialOutcome.RECORDED

    @property
    def is_practice(self) -> bool:
        return bool(self.definition and self.definition.practice)

    @property
    def is_measured(self) -> bool:
        return not (self.outcome in UNMEASURED or self.is_practice or self.member.is_excluded)


@dataclass(frozen=True)
class Results:
    members: Sequence[Member]
    attempts: Sequence[Attempt]
    key: ActionKey
    records: StudyRecords = field(default_factory=StudyRecords)
    protocol: Protocol | None = None
    """The latest version that anyone here followed."""
    are_pilots: bool = False
    endings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The right last steps of imported tasks."""
    condition_attribute: str | None = None

    @cached_property
    def measured(self) -> dict[str, list[Attempt]]:
        """The attempts that count, by task: in the protocol's order, or else the most attempted first."""
        by_task: dict[str, list[Attempt]] = defaultdict(list)
        for attempt in self.attempts:
            if attempt.is_measured:
                by_task[attempt.task].append(attempt)
        places = {task.name: place for place, task in enumerate(self.protocol.tasks if self.protocol else ())}
        return dict(sorted(by_task.items(), key=lambda it: (places.get(it[0], math.inf), -len(it[1]), it[0])))

    @cached_property
    def included(self) -> list[Member]:
        return [member for member in self.members if not member.is_excluded]

    @cached_property
    def counted(self) -> list[Attempt]:
        return [attempt for attempts in self.measured.values() for attempt in attempts]

    @cached_property
    def conditions(self) -> list[str]:
        planned = [each.name for each in self.protocol.conditions] if self.protocol else []
        return list(dict.fromkeys([*planned, *(attempt.condition for attempt in self.attempts)]))

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[Attempt]]:
        """The attempts that count, by task and condition, where there are any."""
        cells: dict[tuple[str, str], list[Attempt]] = {(t, c): [] for t in self.measured for c in self.conditions}
        for attempt in self.counted:
            cells[attempt.task, attempt.condition].append(attempt)
        return {cell: attempts for cell, attempts in cells.items() if attempts}

    @cached_property
    def routes(self) -> dict[tuple[str, str], TaskPath]:
        """By task and condition. Conditions share one, unless the protocol or their paths show another design."""
        alike: dict[tuple[str, tuple[str, ...]], dict[str, list[Attempt]]] = defaultdict(dict)
        for (task, condition), attempts in self.cells.items():
            definition = max(attempts, key=lambda attempt: attempt.member.version).definition
            alike[task, definition.shortest_path if definition else ()][condition] = attempts
        routes = {}
        for (task, given), cells in alike.items():
            shared = self._route(given, [attempt for attempts in cells.values() for attempt in attempts])
            for condition, attempts in cells.items():
                is_shared = given or len(cells) == 1 or shared.fits(_examples(attempts))
                routes[task, condition] = shared if is_shared else self._route(given, attempts)
        return routes

    @cached_property
    def traits(self) -> dict[str, dict[Member, str]]:
        """Each attribute's value for those who gave one. Numbers become bands of about a third of the people."""
        values: dict[str, dict[Member, str]] = (
            {each.name: {} for each in self.protocol.attributes} if self.protocol else {}
        )
        for member in self.included:
            for name, value in member.person.profile.items():
                values.setdefault(name, {})[member] = value
        return {name: _banded(own) for name, own in values.items() if name != self.condition_attribute}

    def route(self, attempt: Attempt) -> TaskPath:
        return self.routes[attempt.task, attempt.condition]

    def arrived(self, attempt: Attempt) -> bool | None:
        """Succeeded or, where nothing says what success is, ended where a usual path does. None without either."""
        if attempt.has_verdict:
            return attempt.succeeded
        route = self.route(attempt)
        if attempt.trial or not route.ways:
            return None
        return route.names(attempt.steps[-1:]) in [way[-1:] for way in route.ways]

    def lostness(self, attempt: Attempt) -> float | None:
        """Against the way that the attempt took, so that a menu is not lost beside its shortcut."""
        if not (attempt.is_measured and self.arrived(attempt) and (route := self.route(attempt)).ways):
            return None
        path = route.names(attempt.steps)
        way = route.align(path, arrived=True).way
        value = lostness(distinct_steps(path, way), len(path), len(way))
        return None if math.isnan(value) else value

    def _route(self, given: Sequence[str], attempts: Sequence[Attempt]) -> TaskPath:
        basis = Basis.SUCCESSES if any(attempt.has_verdict for attempt in attempts) else Basis.EVERYONE
        return TaskPath(given, _examples(attempts), self.key, basis)


def _examples(attempts: Sequence[Attempt]) -> list[tuple[TracedAction, ...]]:
    is_judged = any(attempt.has_verdict for attempt in attempts)
    return [attempt.steps for attempt in attempts if attempt.succeeded or not is_judged]


def by_person(attempts: Iterable[Attempt], measure: Callable[[Attempt], float | None]) -> dict[Member, float]:
    """Each person's mean over the attempts that have a value, so that nobody counts twice."""
    values: dict[Member, list[float]] = defaultdict(list)
    for attempt in attempts:
        if (value := measure(attempt)) is not None:
            values[attempt.member].append(value)
    return {member: fmean(own) for member, own in values.items()}


def success(attempt: Attempt) -> bool | None:
    return attempt.succeeded if attempt.is_measured and attempt.has_verdict else None


def log_seconds(attempt: Attempt) -> float | None:
    """Of a success; or of any attempt, where nothing says which succeeded."""
    return math.log(attempt.seconds) if attempt.seconds and (attempt.succeeded or not attempt.has_verdict) else None


def read_results(
    store: Store, study: str | None = None, pilots: bool = False, options: EpisodeOptions | None = None
) -> Results:
    """A study's results; without a name, those of the store's only study, or else of its labelled episodes."""
    names = [study] if study else study_names(store)
    if len(names) > 1:
        raise UserError(f"This store holds several studies ({', '.join(names)}). Name the protocol of one.")
    if names and options and any(options):
        raise UserError("--endings and --condition are for imported episodes. A study's protocol says both.")
    return _of_study(store, names[0], pilots) if names else _of_episodes(store, options or EpisodeOptions())


def _of_study(store: Store, study: str, pilots: bool) -> Results:
    records, traces = read_study(store, study), read_traces(store)
    if not records.participants:
        raise UserError(f"{store.path} holds no participant of “{study}”. Run one, or merge the machines' stores.")
    pilots = pilots or all(participant.is_pilot for participant in records.participants)
    chosen = [participant for participant in records.participants if participant.is_pilot == pilots]
    if not chosen:
        raise UserError(f"{store.path} holds no pilot of “{study}”.")
    members, attempts = [], []
    for participant in chosen:
        stored = records.protocols[participant.protocol_id]
        answers = records.answers[participant.id]
        member = Member(records.people[participant.person_id], participant, version_number(stored), answers)
        members.append(member)
        followed = protocol_of(stored)
        for trial in records.trials[participant.id]:
            task, trace = followed.task(trial.task, trial.condition), traces.get(trial.recording, Trace())
            ratings = {answer.item: answer.value for answer in answers if answer.trial_id == trial.id}
            outcome = outcome_of(trial, task)
            attempts.append(
                Attempt(member, task.name, trial.condition, outcome, trial.seconds, trace, trial, task, ratings)
            )
    latest = max((records.protocols[participant.protocol_id] for participant in reversed(chosen)), key=version_number)
    return Results(members, attempts, store.key, records, protocol_of(latest), pilots)


def _of_episodes(store: Store, options: EpisodeOptions) -> Results:
    episodes = read_labelled_episodes(store)
    if not episodes:
        raise UserError(f"{store.path} holds no study and no episode with a goal, so there is nothing to measure.")
    members = {episode.person.code: Member(episode.person) for episode in episodes}
    endings = _read_endings(options.endings, {episode.goal for episode in episodes}) if options.endings else {}
    attribute = _attribute_named(options.condition, members.values()) if options.condition else None
    conditions = [each.person.profile.get(attribute) if attribute else each.condition for each in episodes]
    if len(set(conditions)) > _MOST_CONDITIONS:
        raise UserError(f"There are {len(set(conditions)):,} conditions; at most {_MOST_CONDITIONS} can be compared.")
    unnamed = NO_CONDITION if any(conditions) else ONLY_CONDITION
    attempts = []
    for episode, condition in zip(episodes, conditions, strict=True):
        first, last = episode.events[0].time, episode.events[-1].time
        seconds = last - first if first is not None and last is not None and last > first else None
        outcome = _outcome(episode, endings.get(episode.goal, ()), store.key)
        member = members[episode.person.code]
        attempts.append(Attempt(member, episode.goal, condition or unnamed, outcome, seconds, Trace(episode.events)))
    return Results(list(members.values()), attempts, store.key, endings=endings, condition_attribute=attribute)


def is_ending(step: TracedAction, endings: Iterable[str], key: ActionKey) -> bool:
    return any(matches(step_key(each), step_key(step.label)) or key.token(each) == step.token for each in endings)


def _outcome(episode: LabelledEpisode, endings: Sequence[str], key: ActionKey) -> TrialOutcome:
    succeeded = episode.succeeded
    if endings:
        last = next((event.control for event in reversed(episode.events) if event.kind not in NOT_STEPS), None)
        succeeded = last is not None and is_ending(last, endings, key)
    return {True: TrialOutcome.SUCCESS, False: TrialOutcome.FAILURE, None: TrialOutcome.RECORDED}[succeeded]


def _read_endings(path: Path, goals: set[str]) -> dict[str, list[str]]:
    aliases = {"goal": ["task"], "action": ["ending", "answer"]}
    columns = read_table(path, ["goal", "action"], aliases=aliases, others=False).columns
    spellings = {step_key(goal): goal for goal in goals}
    endings: dict[str, list[str]] = defaultdict(list)
    for goal, action in zip(columns["goal"], columns["action"], strict=True):
        if action.strip():
            endings[goal if goal in goals else spellings.get(step_key(goal), goal)].append(action)
    if unknown := sorted(set(endings) - goals):
        raise UserError(f"No episode has the goal “{unknown[0]}” of {path}. The goals are {listed(sorted(goals))}.")
    if not endings:
        raise UserError(f"{path} lists no ending. Give a row of goal and action for each right last step.")
    return dict(endings)


def _attribute_named(typed: str, members: Iterable[Member]) -> str:
    names = sorted({name for member in members for name in member.person.profile})
    for name in names:
        if name.casefold() == typed.strip().casefold():
            return name
    known = f"There are {listed(names)}." if names else "Import the people's attributes with --users."
    raise UserError(f"Nobody has the attribute “{typed}”. {known}")


def _banded(values: dict[Member, str]) -> dict[Member, str]:
    """In rising order, if they are numbers. Text among many numbers, such as "NA", stays a value of its own."""
    numbers = {member: number for member, text in values.items() if (number := as_number(text)) is not None}
    if len(set(numbers.values())) < _FEWEST_NUMBERS_TO_BAND or 2 * len(numbers) < len(values):
        return values
    cuts = np.quantile(list(numbers.values()), [1 / 3, 2 / 3], method="lower")
    bands: dict[int, list[Member]] = defaultdict(list)
    for member in sorted(numbers, key=numbers.__getitem__):
        bands[int(np.searchsorted(cuts, numbers[member]))].append(member)
    banded: dict[Member, str] = {}
    for band in bands.values():
        banded |= dict.fromkeys(band, " to ".join(dict.fromkeys([values[band[0]], values[band[-1]]])))
    return banded | {member: text for member, text in values.items() if member not in numbers}

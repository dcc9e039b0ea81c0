"""A store's trials, or its labelled episodes, as attempts at tasks: what the report and the export both start from."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from assistant.capture.events import EventKind
from assistant.errors import UserError
from assistant.study.analysis.measures import lostness
from assistant.study.analysis.outcomes import UNMEASURED, TrialOutcome, outcome_of
from assistant.study.analysis.paths import Basis, TaskPath, commonest_route, travelled_route
from assistant.study.design.protocol import ONLY_CONDITION, Protocol, Task
from assistant.study.design.questionnaires import sus_score
from assistant.study.design.versions import version_number
from assistant.study.folder import protocol_of
from db.keys import ActionKey
from db.queries.studies import Participant, Person, StudyRecords, Trial, read_study, study_names
from db.queries.study_traces import Control, Trace, read_labelled_episodes, read_traces
from db.store import Store

NOT_STEPS = frozenset({EventKind.SCROLL, EventKind.WINDOW, EventKind.UNKNOWN, EventKind.PAGE})


@dataclass(frozen=True)
class Member:
    """Someone whose data is measured. Outside a study there is no `participant`."""

    person: Person
    participant: Participant | None = None
    version: int = 1
    ratings: Mapping[str, int | None] = field(default_factory=dict)

    @property
    def condition(self) -> str:
        return self.participant.condition if self.participant else ONLY_CONDITION

    @property
    def is_excluded(self) -> bool:
        return bool(self.participant and self.participant.is_excluded)

    @property
    def sus(self) -> float | None:
        return sus_score(self.ratings)


@dataclass(frozen=True)
class Attempt:
    """Outside a study there is no `trial`, and no `definition` of the task."""

    member: Member
    task: str
    outcome: TrialOutcome
    seconds: float | None
    trace: Trace
    trial: Trial | None = None
    definition: Task | None = None
    ratings: Mapping[str, int | None] = field(default_factory=dict)

    @cached_property
    def steps(self) -> tuple[Control, ...]:
        return tuple(event.control for event in self.trace.events if event.kind not in NOT_STEPS)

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
    def conditions(self) -> list[str]:
        planned = [each.name for each in self.protocol.conditions] if self.protocol else []
        return list(dict.fromkeys([*planned, *(member.condition for member in self.members)]))

    @cached_property
    def routes(self) -> dict[str, TaskPath]:
        """The way that each task's attempts are held against. There is none where no two begin alike."""
        routes = {task: self._route(attempts) for task, attempts in self.measured.items()}
        return {task: route for task, route in routes.items() if route}

    @cached_property
    def whole_routes(self) -> dict[str, TaskPath]:
        return {task: route for task, route in self.routes.items() if route.has_end}

    def can_arrive(self, attempt: Attempt) -> bool:
        return attempt.has_verdict if attempt.trial else attempt.task in self.whole_routes

    def arrived(self, attempt: Attempt) -> bool:
        """Succeeded or, where nothing says what success is, ended at the commonest last step."""
        if attempt.trial:
            return attempt.succeeded
        route = self.whole_routes.get(attempt.task)
        return bool(route and attempt.steps and route.is_step(-1, attempt.steps[-1]))

    def lostness(self, attempt: Attempt) -> float:
        route = self.whole_routes.get(attempt.task)
        if route is None or not self.arrived(attempt):
            return math.nan
        fewest = attempt.definition.shortest_path if attempt.definition else ()
        return lostness(route.distinct(attempt.steps), len(attempt.steps), len(fewest or route.steps))

    def _route(self, attempts: Sequence[Attempt]) -> TaskPath | None:
        definition = max(attempts, key=lambda attempt: attempt.member.version).definition
        if definition and definition.shortest_path:
            return TaskPath(definition.shortest_path, self.key, Basis.GIVEN)
        whole = commonest_route((each.steps for each in attempts if each.succeeded or not each.trial), self.key)
        return whole or travelled_route((each.steps for each in attempts), self.key)


def read_results(store: Store, study: str | None = None, pilots: bool = False) -> Results:
    """A study's results; without a name, those of the store's only study, or else of its labelled episodes."""
    names = [study] if study else study_names(store)
    if len(names) > 1:
        raise UserError(f"This store holds several studies ({', '.join(names)}). Name the protocol of one.")
    return _of_study(store, names[0], pilots) if names else _of_episodes(store)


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
        ratings: dict[object, dict[str, int | None]] = defaultdict(dict)
        for answer in records.answers[participant.id]:
            ratings[answer.trial_id][answer.item] = answer.value
        member = Member(records.people[participant.person_id], participant, version_number(stored), ratings[None])
        members.append(member)
        for trial in records.trials[participant.id]:
            task, trace = protocol_of(stored).task(trial.task), traces.get(trial.recording, Trace())
            outcome = outcome_of(trial, task)
            attempts.append(Attempt(member, task.name, outcome, trial.seconds, trace, trial, task, ratings[trial.id]))
    latest = max((records.protocols[participant.protocol_id] for participant in reversed(chosen)), key=version_number)
    return Results(members, attempts, store.key, records, protocol_of(latest), pilots)


def _of_episodes(store: Store) -> Results:
    episodes = read_labelled_episodes(store)
    if not episodes:
        raise UserError(f"{store.path} holds no study and no episode with a goal, so there is nothing to measure.")
    members = {episode.person.code: Member(episode.person) for episode in episodes}
    attempts = []
    for person, goal, events, *_ in episodes:
        first, last = events[0].time, events[-1].time
        seconds = last - first if first is not None and last is not None and last > first else None
        attempts.append(Attempt(members[person.code], goal, TrialOutcome.RECORDED, seconds, Trace(events)))
    return Results(list(members.values()), attempts, store.key)

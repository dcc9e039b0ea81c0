"""The tidy tables of a study. Each column is declared once, for its values, the codebook and the SPSS syntax."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

from assistant.capture.events import EventKind
from assistant.engine.hints.hint import HintOutcome
from assistant.study.analysis.outcomes import TrialOutcome
from assistant.study.analysis.results import Attempt, Member, Results, success
from assistant.study.analysis.scales import QUESTIONNAIRE_SCALES
from assistant.study.analysis.visits import PlaceVisit, Trouble, visits
from assistant.study.design.protocol import Protocol
from assistant.study.design.questionnaires import QUESTIONNAIRES, Item
from assistant.study.folder import protocol_of
from db.queries.studies import Ending, Status, Trial
from trainer.runtime.trees.attributes import as_number

TABLE_NAMES = ("participants", "trials", "wide", "periods", "answers", "hints", "troubles", "events")

Value: TypeAlias = str | int | float | None


class ColumnType(StrEnum):
    TEXT = "text"
    CATEGORY = "category"
    FLAG = "flag"
    INTEGER = "integer"
    NUMBER = "number"


class Column(NamedTuple):
    name: str
    kind: ColumnType
    meaning: str
    read: Callable[[Any], Any]
    values: Sequence[str] = ()


@dataclass(frozen=True)
class TidyTable:
    name: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Value]]


def numbered_attempts(results: Results, members: Sequence[Member]) -> list[tuple[int, Attempt]]:
    codes = {member.person.code for member in members}
    return list(enumerate((each for each in results.attempts if each.member.person.code in codes), start=1))


def tidy_tables(results: Results, members: Sequence[Member]) -> list[TidyTable]:
    numbered = numbered_attempts(results, members)
    followed = dict.fromkeys(member.participant.protocol_id for member in results.members if member.participant)
    versions = [protocol_of(results.records.protocols[each]) for each in followed]
    # The latest version first: it gives the order and the wording.
    protocols = [results.protocol, *versions] if results.protocol else []
    visited: dict[Attempt, list[PlaceVisit]] = defaultdict(list)
    for visit in visits(results):
        visited[visit.attempt].append(visit)
    about_people, about_trials = _people_columns(results, protocols), _trial_columns(results, protocols, visited)
    trial_number = Column("trial", ColumnType.INTEGER, "The trial's number in this export", lambda row: row[0])
    keys = [trial_number, *_through(lambda row: row[1], about_trials[:2])]
    events = [
        (number, each, event)
        for number, each in numbered
        for event in each.trace.events
        if event.kind != EventKind.PAGE
    ]
    hints = [(number, each, hint) for number, each in numbered for hint in each.trace.hints]
    troubles = [
        (number, each, visit) for number, each in numbered for visit in visited[each] if any(visit.troubles.values())
    ]
    numbers: dict[UUID | None, int] = {each.trial.id: number for number, each in numbered if each.trial}
    answers = [(numbers.get(each.trial_id), member, each) for member in members for each in member.answers]
    periods = [(member, condition) for member in members for condition in member.closing_ratings]
    contents: dict[str, tuple[Sequence[Column], Sequence[Any]]] = {
        "participants": (about_people, members),
        "trials": ([trial_number, *_through(lambda row: row[1], about_trials)], numbered),
        "troubles": ([*keys, *_through(lambda row: row[2], _TROUBLE_COLUMNS)], troubles),
        "events": ([*keys, _SINCE_START, *_EVENT_COLUMNS], events),
    }
    if protocols:
        contents |= {
            "wide": ([*about_people, *_wide_columns(results, protocols, about_trials)], members),
            "periods": (_period_columns(results, protocols), periods),
            "answers": (_ANSWER_COLUMNS, answers),
            "hints": ([*keys, _SINCE_START, *_through(lambda row: row[2], _HINT_COLUMNS)], hints),
        }
    return [_table(name, *contents[name]) for name in TABLE_NAMES if name in contents]


def _people_columns(results: Results, protocols: Sequence[Protocol]) -> list[Column]:
    code = Column("participant", ColumnType.TEXT, "The participant's code", lambda it: it.person.code)
    if not protocols:
        names = dict.fromkeys(name for member in results.members for name in member.person.profile)
        return [code, *(_attribute_column(name, [], _holds_numbers(results, name)) for name in names)]
    offered: dict[str, dict[str, None]] = {}
    for attribute in (attribute for protocol in protocols for attribute in protocol.attributes):
        offered.setdefault(attribute.name, {}).update(dict.fromkeys(attribute.values))
    groups = list(protocols[0].groups)
    closing = _rating_columns(item for protocol in protocols for item in protocol.closing_items)
    own = [
        Column(
            "machine", ColumnType.INTEGER, "The bundle's number; 0 is the study's own folder", lambda it: it.machine
        ),
        Column("slot", ColumnType.INTEGER, "Place in the allocation; a replacement repeats one", lambda it: it.slot),
        Column("status", ColumnType.CATEGORY, "How far the person came", lambda it: it.status, list(Status)),
        Column("excluded", ColumnType.FLAG, "Excluded from the analysis", lambda it: it.is_excluded),
        Column("reason", ColumnType.TEXT, "Why the person dropped out or was excluded", lambda it: it.reason),
        Column("consented_at", ColumnType.TEXT, "Time of consent, in UTC", lambda it: _utc(it.consented_at)),
    ]
    return [
        code,
        Column(
            "condition",
            ColumnType.CATEGORY,
            "The allocated condition, or group of them",
            lambda it: it.participant.condition,
            groups,
        ),
        Column("version", ColumnType.INTEGER, "The version of the protocol that was followed", lambda it: it.version),
        *_through(lambda member: member.participant, own),
        Column("may_train", ColumnType.FLAG, "Agreed to the training of models", lambda it: it.person.may_train),
        Column("may_share", ColumnType.FLAG, "Agreed to the data being passed on", lambda it: it.person.may_share),
        *(_attribute_column(name, list(values), not values) for name, values in offered.items()),
        # Someone who met several conditions has these once for each: see the tables "periods" and "wide".
        *_through(lambda it: it.closing_ratings[it.participant.condition_order[0]], closing * _is_between(protocols)),
        *_through(
            lambda it: it.final_ratings, _rating_columns(item for each in protocols for item in each.final_items)
        ),
    ]


def _period_columns(results: Results, protocols: Sequence[Protocol]) -> list[Column]:
    closing = _rating_columns(item for protocol in protocols for item in protocol.closing_items)
    return [
        Column("participant", ColumnType.TEXT, "The participant's code", lambda row: row[0].person.code),
        Column("condition", ColumnType.CATEGORY, "The condition", lambda row: row[1], results.conditions),
        Column("period", ColumnType.INTEGER, _PERIOD, lambda row: list(row[0].closing_ratings).index(row[1]) + 1),
        *_through(lambda row: row[0].closing_ratings[row[1]], closing),
    ]


def _trial_columns(
    results: Results, protocols: Sequence[Protocol], visited: Mapping[Attempt, Sequence[PlaceVisit]]
) -> list[Column]:
    tasks = list(dict.fromkeys([*(task.name for each in protocols for task in each.tasks), *results.measured]))

    def trouble_count(trouble: Trouble) -> Column:
        def count(attempt: Attempt) -> int | None:
            known = [each for visit in visited[attempt] if (each := _occurred(trouble, visit)) is not None]
            return sum(known) if known else None

        return Column(trouble, ColumnType.INTEGER, f"Places where the person {trouble}", count)

    columns = [
        Column("participant", ColumnType.TEXT, "The participant's code", lambda it: it.member.person.code),
        Column("task", ColumnType.CATEGORY, "The task", lambda it: it.task, tasks),
        Column("condition", ColumnType.CATEGORY, "The condition", lambda it: it.condition, results.conditions),
        Column(
            "measured",
            ColumnType.FLAG,
            "Counted in the report: no practice, fault or exclusion",
            lambda it: it.is_measured,
        ),
        Column("outcome", ColumnType.CATEGORY, "What the trial counts as", lambda it: it.outcome, list(TrialOutcome)),
        Column("success", ColumnType.FLAG, "Succeeded without help; empty if not measured or not judged", success),
        Column(
            "seconds", ColumnType.NUMBER, "Seconds on the task's clock, whatever the outcome", lambda it: it.seconds
        ),
        Column(
            "steps", ColumnType.INTEGER, "Actions but for scrolling and changes of window", lambda it: len(it.steps)
        ),
        Column("distinct_steps", ColumnType.INTEGER, "Different steps", lambda it: len(set(it.steps))),
        Column("lostness", ColumnType.NUMBER, "Smith's lostness; of successes only", results.lostness),
        Column("first_step", ColumnType.TEXT, "The first step", lambda it: it.first_step),
        Column(
            "destination", ColumnType.TEXT, "The last page reached, or else the last step", lambda it: it.destination
        ),
        *map(trouble_count, Trouble),
    ]
    if not protocols:
        return columns
    return [
        *columns,
        Column("period", ColumnType.INTEGER, _PERIOD, lambda it: it.trial.period),
        Column("position", ColumnType.INTEGER, "The task's place in the person's order, practice included", _position),
        Column("practice", ColumnType.FLAG, "A practice task", lambda it: it.is_practice),
        Column("verifiable", ColumnType.FLAG, "The task has a success rule", lambda it: it.definition.has_success_rule),
        Column("ending", ColumnType.CATEGORY, "What ended the trial", lambda it: it.trial.ending, list(Ending)),
        Column("started_at", ColumnType.TEXT, "Time of Start, in UTC", lambda it: _utc(it.trial.started_at)),
        Column("answer", ColumnType.TEXT, "The answer to the task's question", lambda it: it.trial.answer),
        *_through(lambda it: it.ratings, _rating_columns(item for each in protocols for item in each.task_items)),
        Column(
            "hints", ColumnType.INTEGER, "Hints shown or, without guidance, withheld", lambda it: len(it.trace.hints)
        ),
        Column(
            "gap_seconds", ColumnType.NUMBER, "Gaps in the recording", lambda it: sum(g.seconds for g in it.trace.gaps)
        ),
        Column("mark", ColumnType.TEXT, "The moderator's mark: assisted, faulty or excluded", lambda it: it.trial.mark),
        Column("reason", ColumnType.TEXT, "The reason for the mark", lambda it: it.trial.reason),
        Column("overruled", ColumnType.FLAG, "The researcher set the outcome", lambda it: bool(it.trial.overruled_as)),
        Column("overruled_because", ColumnType.TEXT, "Their reason", lambda it: it.trial.overruled_because),
        Column("rescored", ColumnType.FLAG, "An amended rule changed it", lambda it: it.trial.first_score is not None),
        Column("flags", ColumnType.TEXT, "Why it deserves a second look", lambda it: "; ".join(it.trial.flags)),
        Column("note", ColumnType.TEXT, "The moderator's notes", lambda it: _notes(results, it.trial)),
    ]


def _notes(results: Results, trial: Trial) -> str:
    notes = (note for note in results.records.notes[trial.participant_id] if note.trial_id == trial.id)
    return "\n".join(": ".join(filter(None, (note.tag, note.text))) for note in notes)


def _wide_columns(results: Results, protocols: Sequence[Protocol], about_trials: Sequence[Column]) -> Iterable[Column]:
    spread = [each for each in about_trials if each.name in {"success", "seconds", "steps", "lostness"}]
    spread += _through(lambda it: it.ratings, _rating_columns(item for each in protocols for item in each.task_items))
    closing = _rating_columns(item for protocol in protocols for item in protocol.closing_items)
    # Numbered from the earliest version on, so that a script's column means the same task in every later export.
    in_order = sorted(protocols, key=lambda protocol: len(protocol.amendments))
    tasks = dict.fromkeys(task.name for protocol in in_order for task in protocol.tasks if not task.practice)
    if _is_between(protocols):
        yield from _task_columns(tasks, results.counted, spread)
        return
    for number, condition in enumerate(results.conditions, start=1):
        columns = _through(lambda member, name=condition: member.closing_ratings.get(name), closing)
        columns += _task_columns(tasks, [each for each in results.counted if each.condition == condition], spread)
        yield from (_prefixed(column, f"condition{number}", condition) for column in columns)


def _task_columns(tasks: Iterable[str], attempts: Sequence[Attempt], spread: Sequence[Column]) -> Iterable[Column]:
    for number, task in enumerate(tasks, start=1):
        by_member = {attempt.member: attempt for attempt in attempts if attempt.task == task}
        yield from (_prefixed(column, f"task{number}", task) for column in _through(by_member.get, spread))


def _prefixed(column: Column, name: str, meaning: str) -> Column:
    return column._replace(name=f"{name}_{column.name}", meaning=f"{meaning}: {column.meaning}")


def _is_between(protocols: Sequence[Protocol]) -> bool:
    return protocols[0].design == "between"


def _holds_numbers(results: Results, name: str) -> bool:
    """A code such as 007 is text."""
    values = {member.person.profile.get(name, "0") for member in results.members}
    return all(re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", value) for value in values)


def _attribute_column(name: str, values: Sequence[str], is_numeric: bool) -> Column:
    def read(member: Member) -> Value:
        text = member.person.profile.get(name)
        if not (text and is_numeric):
            return text
        number = as_number(text)
        return int(number) if number is not None and number.is_integer() else number

    return Column(f"profile_{name}", ColumnType.NUMBER if is_numeric else ColumnType.CATEGORY, name, read, values)


def _rating_columns(items: Iterable[Item]) -> list[Column]:
    """Read from a mapping of ratings: each item as it was answered, then each questionnaire's score."""

    def column(item: Item) -> Column:
        name = item.name if any(item in own for own in QUESTIONNAIRES.values()) else f"rating_{item.name}"
        meaning = f"{item.text} From 1 ({item.low}) to {item.points} ({item.high})"
        return Column(name, ColumnType.INTEGER, meaning, lambda ratings: ratings.get(item.name))

    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.name, item)
    scores = [scale for own, scale in QUESTIONNAIRE_SCALES.items() if own[0] in first.values()]
    return [
        *(column(item) for item in first.values() if not item.is_open),
        *(Column(each.name, ColumnType.NUMBER, f"{each.name}. {each.meaning}", each.score) for each in scores),
    ]


def _position(attempt: Attempt) -> int | None:
    participant = attempt.member.participant
    return participant.task_order.index(attempt.task) + 1 if participant else None


def _occurred(trouble: Trouble, visit: PlaceVisit) -> bool | None:
    """Without times, nothing says whether someone hesitated."""
    return visit.troubles.get(trouble, None if trouble is Trouble.HESITATED else False)


def _utc(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _through(part: Callable[..., Any], columns: Iterable[Column]) -> list[Column]:
    """The same columns, read from a part of each row; empty where a row has no such part."""

    def adapted(column: Column) -> Column:
        return column._replace(read=lambda row: None if (found := part(row)) is None else column.read(found))

    return [adapted(column) for column in columns]


def _table(name: str, columns: Sequence[Column], rows: Iterable[Any]) -> TidyTable:
    named: dict[str, Column] = {}
    for column in columns:
        # Names that SPSS and R take as they are.
        ascii_name = unicodedata.normalize("NFKD", column.name).encode("ascii", "ignore").decode()
        plain = re.sub("[^a-z0-9]+", "_", ascii_name.lower())[:56].rstrip("_")
        free = plain if plain not in named else f"{plain}_{len(named) + 1}"
        named[free] = column._replace(name=free)
    return TidyTable(name, list(named.values()), [[_cell(column.read(row)) for column in columns] for row in rows])


def _cell(value: Any) -> Value:
    if isinstance(value, str):
        return " ".join(value.splitlines()) or None  # SPSS cannot read a line break in a cell.
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4)
    return None if value is None else int(value)


_PERIOD = "The condition's place in the person's order"
_TROUBLE_COLUMNS = (
    Column("after", ColumnType.TEXT, "The step that led to the place; empty at the start", lambda it: it.place.after),
    Column("due", ColumnType.TEXT, "The way's next step", lambda it: it.place.due),
    *(Column(kind, ColumnType.FLAG, f"The person {kind} here", partial(_occurred, kind)) for kind in Trouble),
    Column("instead", ColumnType.TEXT, "The first step off the way", lambda it: it.instead),
    Column("repeated", ColumnType.TEXT, "The control that was clicked repeatedly", lambda it: it.repeated),
    Column("steps_lost", ColumnType.INTEGER, "Steps beyond those of the way", lambda it: it.steps_lost),
    Column("seconds_lost", ColumnType.NUMBER, "Seconds beyond the person's usual pace", lambda it: it.seconds_lost),
)
_SINCE_START = Column(
    "seconds", ColumnType.NUMBER, "Seconds on the task's clock", lambda row: row[1].clock_at(row[2].time)
)
_EVENT_COLUMNS = (
    Column(
        "kind", ColumnType.CATEGORY, "The kind of input", lambda row: row[2].kind, [k for k in EventKind if k != "page"]
    ),
    Column(
        "action", ColumnType.TEXT, "The action; a name that starts with # is a hash", lambda row: row[2].control.label
    ),
)
_HINT_COLUMNS = (
    Column("goal", ColumnType.TEXT, "The goal that the model inferred", lambda it: it.goal),
    Column("step", ColumnType.TEXT, "The step that it advised", lambda it: it.step),
    Column("confidence", ColumnType.NUMBER, "Its confidence in the goal, 0 to 1", lambda it: it.confidence),
    Column("shown", ColumnType.FLAG, "The participant saw it", lambda it: it.is_shown),
    Column("outcome", ColumnType.CATEGORY, "What became of it", lambda it: it.outcome, list(HintOutcome)),
)
_ANSWER_COLUMNS = (
    Column("trial", ColumnType.INTEGER, "The trial that was rated; empty for a closing question", lambda row: row[0]),
    Column("participant", ColumnType.TEXT, "The participant's code", lambda row: row[1].person.code),
    Column("item", ColumnType.TEXT, "The question's name", lambda row: row[2].item),
    Column("value", ColumnType.INTEGER, "The rating; empty if it was declined", lambda row: row[2].value),
    Column("period", ColumnType.INTEGER, f"{_PERIOD}; empty at the very end", lambda row: row[2].period or None),
    Column("text", ColumnType.TEXT, "The answer to an open question", lambda row: row[2].text),
)

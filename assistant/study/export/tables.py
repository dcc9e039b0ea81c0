"""The tidy tables of a study. Each column is declared once, for its values, the codebook and the SPSS syntax."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from assistant.capture.events import EventKind
from assistant.engine.hints.hint import HintOutcome as HintOutcome
from assistant.study.analysis.outcomes import TrialOutcome
from assistant.study.analysis.results import Attempt, Member, Results
from assistant.study.design.protocol import Protocol
from assistant.study.design.questionnaires import SEQ, SUS, Item
from assistant.study.folder import protocol_of
from db.queries.studies import Ending, Status, Trial

TABLE_NAMES = ("participants", "trials", "wide", "answers", "hints", "events")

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
    about_people, about_trials = _people_columns(results, protocols), _trial_columns(results, protocols)
    trial_number = Column("trial", ColumnType.INTEGER, "The trial's number in this export", lambda row: row[0])
    keys = [trial_number, *_through(lambda row: row[1], about_trials[:2])]
    events = [
        (number, each, event)
        for number, each in numbered
        for event in each.trace.events
        if event.kind != EventKind.PAGE
    ]
    hints = [(number, each, hint) for number, each in numbered for hint in each.trace.hints]
    answers = [(number, each.member, *answer) for number, each in numbered for answer in each.ratings.items()]
    answers += [(0, member, *answer) for member in members for answer in member.ratings.items()]
    contents: list[tuple[Sequence[Column], Sequence[Any]]] = [
        (about_people, members),
        ([trial_number, *_through(lambda row: row[1], about_trials)], numbered),
        ([*about_people, *_wide_columns(results, protocols, about_trials)], members),
        (_ANSWER_COLUMNS, answers),
        ([*keys, _SINCE_START, *_through(lambda row: row[2], _HINT_COLUMNS)], hints),
        ([*keys, _SINCE_START, *_EVENT_COLUMNS], events),
    ]
    return [_table(name, *content) for name, content in zip(TABLE_NAMES, contents, strict=True)]


def _people_columns(results: Results, protocols: Sequence[Protocol]) -> list[Column]:
    offered: dict[str, dict[str, None]] = {}
    for attribute in (attribute for protocol in protocols for attribute in protocol.attributes):
        offered.setdefault(attribute.name, {}).update(dict.fromkeys(attribute.values))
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
        Column("participant", ColumnType.TEXT, "The participant's code", lambda it: it.person.code),
        Column(
            "condition", ColumnType.CATEGORY, "The allocated condition", lambda it: it.condition, results.conditions
        ),
        Column("version", ColumnType.INTEGER, "The version of the protocol that was followed", lambda it: it.version),
        *_through(lambda member: member.participant, own),
        Column("may_train", ColumnType.FLAG, "Agreed to the training of models", lambda it: it.person.may_train),
        Column("may_share", ColumnType.FLAG, "Agreed to the data being passed on", lambda it: it.person.may_share),
        *(_attribute_column(name, list(values)) for name, values in offered.items()),
        *_rating_columns(item for protocol in protocols for item in protocol.closing_items),
        Column("sus", ColumnType.NUMBER, "System Usability Scale, 0 to 100; needs all ten items", lambda it: it.sus),
    ]


def _trial_columns(results: Results, protocols: Sequence[Protocol]) -> list[Column]:
    tasks = list(dict.fromkeys(task.name for protocol in protocols for task in protocol.tasks))
    return [
        Column("participant", ColumnType.TEXT, "The participant's code", lambda it: it.member.person.code),
        Column("task", ColumnType.CATEGORY, "The task", lambda it: it.task, tasks),
        Column("condition", ColumnType.CATEGORY, "The condition", lambda it: it.member.condition, results.conditions),
        Column("position", ColumnType.INTEGER, "The task's place in the person's order, practice included", _position),
        Column("practice", ColumnType.FLAG, "A practice task", lambda it: it.is_practice),
        Column(
            "measured",
            ColumnType.FLAG,
            "Counted in the report: no practice, fault or exclusion",
            lambda it: it.is_measured,
        ),
        Column("outcome", ColumnType.CATEGORY, "What the trial counts as", lambda it: it.outcome, list(TrialOutcome)),
        Column("success", ColumnType.FLAG, "Succeeded without help; empty if not measured or not judged", _success),
        Column("verifiable", ColumnType.FLAG, "The task has a success action", lambda it: bool(it.definition.success)),
        Column("ending", ColumnType.CATEGORY, "What ended the trial", lambda it: it.trial.ending, list(Ending)),
        Column("started_at", ColumnType.TEXT, "Time of Start, in UTC", lambda it: _utc(it.trial.started_at)),
        Column(
            "seconds", ColumnType.NUMBER, "Seconds from Start to the end, whatever the outcome", lambda it: it.seconds
        ),
        Column(
            "steps", ColumnType.INTEGER, "Actions but for scrolling and changes of window", lambda it: len(it.steps)
        ),
        Column("distinct_steps", ColumnType.INTEGER, "Different steps", lambda it: len(set(it.steps))),
        Column("lostness", ColumnType.NUMBER, "Smith's lostness; of successes only", results.lostness),
        *_rating_columns(item for protocol in protocols for item in protocol.task_items),
        Column(
            "hints", ColumnType.INTEGER, "Hints shown or, without guidance, withheld", lambda it: len(it.trace.hints)
        ),
        Column(
            "gap_seconds", ColumnType.NUMBER, "Gaps in the recording", lambda it: sum(g.seconds for g in it.trace.gaps)
        ),
        Column("mark", ColumnType.TEXT, "The moderator's mark: assisted, faulty or excluded", lambda it: it.trial.mark),
        Column("reason", ColumnType.TEXT, "The reason for the mark", lambda it: it.trial.reason),
        Column("note", ColumnType.TEXT, "The moderator's notes", lambda it: _notes(results, it.trial)),
    ]


def _notes(results: Results, trial: Trial) -> str:
    notes = (note for note in results.records.notes[trial.participant_id] if note.trial_id == trial.id)
    return "\n".join(": ".join(filter(None, (note.tag, note.text))) for note in notes)


def _wide_columns(results: Results, protocols: Sequence[Protocol], about_trials: Sequence[Column]) -> Iterable[Column]:
    spread = [each for each in about_trials if each.name in {"success", "seconds", "steps", "lostness"}]
    spread += _rating_columns(item for protocol in protocols for item in protocol.task_items)
    # Numbered from the earliest version on, so that a script's column means the same task in every later export.
    in_order = sorted(protocols, key=lambda protocol: len(protocol.amendments))
    tasks = dict.fromkeys(task.name for protocol in in_order for task in protocol.tasks if not task.practice)
    for number, task in enumerate(tasks, start=1):
        by_code = {attempt.member.person.code: attempt for attempt in results.measured.get(task, ())}
        for column in _through(lambda member, found=by_code: found.get(member.person.code), spread):
            yield column._replace(name=f"task{number}_{column.name}", meaning=f"{task}: {column.meaning}")


def _attribute_column(name: str, values: Sequence[str]) -> Column:
    return Column(f"profile_{name}", ColumnType.CATEGORY, name, lambda member: member.person.profile.get(name), values)


def _rating_columns(items: Iterable[Item]) -> list[Column]:
    def column(item: Item) -> Column:
        name = item.name if item in (SEQ, *SUS) else f"rating_{item.name}"
        meaning = f"{item.text} From 1 ({item.low}) to {item.points} ({item.high})"
        return Column(name, ColumnType.INTEGER, meaning, lambda row: row.ratings.get(item.name))

    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.name, item)
    return [column(item) for item in first.values()]


def _position(attempt: Attempt) -> int | None:
    participant = attempt.member.participant
    return participant.task_order.index(attempt.task) + 1 if participant else None


def _success(attempt: Attempt) -> bool | None:
    return attempt.succeeded if attempt.is_measured and attempt.has_verdict else None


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


_SINCE_START = Column(
    "seconds", ColumnType.NUMBER, "Seconds since Start", lambda row: row[2].time - row[1].trial.started_at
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
    Column(
        "trial",
        ColumnType.INTEGER,
        "The trial that was rated; empty at the end of the session",
        lambda row: row[0] or None,
    ),
    Column("participant", ColumnType.TEXT, "The participant's code", lambda row: row[1].person.code),
    Column("item", ColumnType.TEXT, "The question's name", lambda row: row[2]),
    Column("value", ColumnType.INTEGER, "The rating; empty if it was declined", lambda row: row[3]),
)

"""The tables. Times are seconds since the Unix epoch, in UTC. A change here needs a migration."""

import os
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    Uuid,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


class Source(StrEnum):
    """Where a recording or an episode came from."""

    PASSIVE = "passive"
    TAUGHT = "taught"
    STUDY = "study"
    IMPORT = "import"
    BEHAVIOUR = "behaviour"


NOT_ACTIONS = ("unknown", "page")
"""Kinds of event that are counted but never learned from."""


class PathText(TypeDecorator[str]):
    """A path as text, or as its bytes if it is not valid text, which a folder's name need not be."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: object) -> str | bytes | None:
        return value if value is None or value.encode(errors="replace").decode() == value else os.fsencode(value)

    def process_result_value(self, value: str | bytes | None, dialect: object) -> str | None:
        return None if value is None else os.fsdecode(value)


def _owned_by(target: str) -> ForeignKey:
    return ForeignKey(target, ondelete="CASCADE")


facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

people = Table(
    "people",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("code", Text, nullable=False, unique=True),
    Column("may_train", Boolean, nullable=False, server_default=text("1")),
    Column("may_share", Boolean, nullable=False, server_default=text("1")),
    Column("is_merged", Boolean, nullable=False, server_default=text("0")),
    Column("key_id", Text),  # Of the store that a merged person was first in.
)

attributes = Table(
    "attributes",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("choices", JSON, nullable=False),
)

attribute_values = Table(
    "attribute_values",
    metadata,
    Column("person_id", Uuid, _owned_by("people.id"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("updated_at", Float, nullable=False),
    sqlite_with_rowid=False,
)

recordings = Table(
    "recordings",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Uuid, nullable=False, unique=True),
    # A recording without a person belongs to an unfinished import or merge, and every query leaves it out.
    Column("person_id", Uuid, _owned_by("people.id"), index=True),
    Column("source", Text, nullable=False),
    Column("started_at", Float, nullable=False),
    # How many sequence numbers it has used, so that a merge does not bring back events deleted since.
    Column("length", Integer, nullable=False, server_default=text("0")),
    Column("is_merged", Boolean, nullable=False, server_default=text("0")),  # If so, it never expires.
)

actions = Table(
    "actions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("name", Text),
    Column("app", Text, nullable=False),
    Column("is_content", Boolean, nullable=False),
    Column("family", Text),  # The token of another row.
)

events = Table(
    "events",
    metadata,
    Column("recording", Integer, _owned_by("recordings.number"), primary_key=True),
    Column("sequence", Integer, primary_key=True),
    # No foreign key: it would need an index a third the size of this table.
    Column("action", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("time", Float),
    Column("utc_offset", Integer),  # Minutes. Without one, an imported time is a plain number of seconds.
    Column("numbers", JSON(none_as_null=True)),
    Index("ix_events_time", "time", sqlite_where=text("utc_offset IS NOT NULL")),
    sqlite_with_rowid=False,
)

EVENT_ROW = f"events ({', '.join(events.c.keys())})"
"""The target for inserting whole rows as tuples."""

gaps = Table(
    "gaps",
    metadata,
    Column("recording", Integer, _owned_by("recordings.number"), primary_key=True),
    Column("sequence", Integer, primary_key=True),  # Of the first event after the gap.
    Column("start", Float, primary_key=True),
    Column("reason", Text, primary_key=True),
    Column("end", Float, nullable=False, index=True),
    sqlite_with_rowid=False,
)

pictures = Table(
    "pictures",
    metadata,
    Column("recording", Integer, _owned_by("recordings.number"), primary_key=True),
    Column("sequence", Integer, primary_key=True),  # Of its event.
    Column("control", JSON(none_as_null=True)),
    Column("png", LargeBinary, nullable=False),
)

goals = Table(
    "goals",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Uuid, nullable=False, unique=True),
    Column("name", Text, nullable=False, unique=True),
)

episodes = Table(
    "episodes",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("recording", Integer, _owned_by("recordings.number"), nullable=False),
    Column("first", Integer, nullable=False),
    Column("last", Integer, nullable=False),
    Column("goal", Integer, _owned_by("goals.number")),
    Column("source", Text, nullable=False),
    Column("name", Text),  # An imported episode's own name, or a behaviour's label.
    Column("profile", JSON(none_as_null=True)),  # As it was. An imported episode follows the person's.
    Column("is_trainable", Boolean, nullable=False),
    Column("is_readable", Boolean, nullable=False),  # Whether it keeps the content names in it readable.
    Column("updated_at", Float, nullable=False),
    # Descriptions of a taught example's controls, for finding them again. They may be content.
    Column("clues", JSON(none_as_null=True)),
    Column("succeeded", Boolean),  # An imported episode's outcome and condition.
    Column("condition", Text),
    Index(None, "recording", "first"),
    Index(None, "goal", "recording", "first"),
)

IN_EPISODE = (events.c.recording == episodes.c.recording) & events.c.sequence.between(episodes.c.first, episodes.c.last)

wordings = Table(
    "wordings",
    metadata,
    Column("goal", Integer, _owned_by("goals.number"), primary_key=True),
    Column("token", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("updated_at", Float, nullable=False),
)

procedures = Table(
    "procedures",
    metadata,
    Column("id", Uuid, primary_key=True),  # New with each approval, so that a purge takes the old one from backups.
    Column("goal", Integer, _owned_by("goals.number"), nullable=False, unique=True),
    Column("person_id", Uuid, _owned_by("people.id"), nullable=False),  # From whose example it was made.
    Column("document", JSON, nullable=False),
    Column("updated_at", Float, nullable=False),
)

procedure_pictures = Table(
    "procedure_pictures",
    metadata,
    Column("name", Text, primary_key=True),
    Column("procedure", Uuid, _owned_by("procedures.id"), primary_key=True),
    Column("png", LargeBinary, nullable=False),
)

hints = Table(
    "hints",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("recording", Integer, _owned_by("recordings.number"), nullable=False, index=True),
    Column("sequence", Integer, nullable=False),  # Of the first event after the hint.
    Column("time", Float, nullable=False, index=True),
    Column("goal", Integer, _owned_by("goals.number"), nullable=False, index=True),
    Column("token", Text, nullable=False),
    Column("confidence", Float, nullable=False),
    Column("reason", Text, nullable=False),
    Column("is_shown", Boolean, nullable=False),
    Column("episode_first", Integer),
    Column("outcome", Text),
)

manners = Table(
    "manners",
    metadata,
    Column("person_id", Uuid, _owned_by("people.id"), primary_key=True),
    Column("goal", Integer, _owned_by("goals.number"), primary_key=True),
    Column("value", JSON, nullable=False),
)

copies = Table(
    "copies",
    metadata,
    Column("person_id", Uuid, _owned_by("people.id"), primary_key=True),
    Column("kind", Text, primary_key=True),  # A model, an export or another machine.
    Column("place", PathText, primary_key=True),
    Column("digest", Text),
    Column("is_outdated", Boolean, nullable=False, server_default=text("0")),  # Some of its data has been deleted.
    sqlite_with_rowid=False,
)

# The marks that forgotten people leave; db.deletion.tombstones explains them.
tombstones = Table("tombstones", metadata, Column("id", Uuid, primary_key=True))


def _table(name: str, *columns: Column[Any]) -> Table:
    return Table(
        name, metadata, Column("id", Uuid, primary_key=True), Column("updated_at", Float, nullable=False), *columns
    )


def _owner(name: str, target: str, nullable: bool = False) -> Column[Any]:
    return Column(name, Uuid, ForeignKey(target, ondelete="CASCADE"), nullable=nullable, index=True)


protocols = _table(
    "study_protocols",
    Column("study", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("frozen_at", Float),  # Empty for a draft that only pilots followed.
)

machines = _table(
    "study_machines",
    Column("study", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("first_block", Integer, nullable=False),  # Blocks before it were used in the study's own folder.
)

# One row for everyone who saw the consent form, tied to nobody: it keeps the count of those who later withdrew.
arrivals = _table(
    "study_arrivals",
    Column("study", Text, nullable=False),
    Column("consented", Boolean, nullable=False),
)

participants = _table(
    "study_participants",
    _owner("person_id", "people.id"),
    Column("protocol_id", Uuid, ForeignKey("study_protocols.id"), nullable=False),
    Column("machine", Integer, nullable=False),  # 0 is the study's own folder.
    Column("slot", Integer),  # Empty for a pilot.
    Column("condition", Text, nullable=False),
    Column("task_order", JSON, nullable=False),
    Column("consented_at", Float, nullable=False),
    Column("status", Text, nullable=False),
    Column("is_excluded", Boolean, nullable=False),
    Column("reason", Text, nullable=False),
    Column("condition_order", JSON, nullable=False, server_default="[]"),
    Column("allows_pictures", Boolean, nullable=False, server_default=text("0")),
)

trials = _table(
    "study_trials",
    _owner("person_id", "people.id"),
    _owner("participant_id", "study_participants.id"),
    Column("task", Text, nullable=False),
    Column("recording", Uuid, nullable=False),  # Each trial has its own, which holds its events, gaps and hints.
    Column("started_at", Float, nullable=False),
    Column("seconds", Float),
    Column("ending", Text, nullable=False),
    Column("succeeded", Boolean, nullable=False),
    Column("mark", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("condition", Text, nullable=False, server_default=""),
    Column("period", Integer, nullable=False, server_default=text("1")),
    Column("flags", JSON, nullable=False, server_default="[]"),
    Column("pauses", JSON, nullable=False, server_default="[]"),
    Column("pages", JSON, nullable=False, server_default="[]"),
    Column("files", JSON, nullable=False, server_default="{}"),
    Column("answer", Text),
    Column("overruled_as", Text, nullable=False, server_default=""),
    Column("overruled_because", Text, nullable=False, server_default=""),
    Column("first_score", JSON(none_as_null=True)),
)

answers = _table(
    "study_answers",
    _owner("person_id", "people.id"),
    _owner("participant_id", "study_participants.id"),
    _owner("trial_id", "study_trials.id", nullable=True),
    Column("item", Text, nullable=False),
    Column("value", Integer),  # Empty when the person declined.
    Column("text", Text),  # The answer to an open question.
    Column("period", Integer, nullable=False, server_default=text("1")),
)

notes = _table(
    "study_notes",
    _owner("person_id", "people.id"),
    _owner("participant_id", "study_participants.id"),
    _owner("trial_id", "study_trials.id", nullable=True),
    Column("time", Float, nullable=False),
    Column("tag", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# A field study's prompts and closing questions, each with its answer.
prompts = _table(
    "study_prompts",
    Column("recording", Integer, _owned_by("recordings.number"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("time", Float, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("first", Integer, nullable=False),  # The events that it asks about.
    Column("last", Integer, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("value", Integer),
    Column("text", Text),
    Column("is_sent", Boolean, nullable=False),
)

# The packages that were collected. The id is the start of the file's SHA-256.
packages = _table(
    "study_packages",
    _owner("person_id", "people.id"),
    Column("number", Integer, nullable=False),
    Column("made_at", Float, nullable=False),
)

STUDY_TABLES = (protocols, machines, arrivals, participants, trials, answers, notes, prompts, packages)

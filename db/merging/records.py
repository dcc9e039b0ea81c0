"""The small tables of a merge, written in the transaction that publishes it. Where two differ, the newer wins."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Row, Table, delete, exists, select, update
from sqlalchemy.dialects.sqlite import insert

from db import schema
from db.deletion.copies import CopyKind
from db.deletion.tombstones import forgotten_codes
from db.merging.result import MergeResult
from db.queries.goals import add_goal
from db.queries.people import own_spellings
from db.queries.procedures import IS_APPROVED, UNAPPROVED, drop_reviewed_pictures
from db.schema import STUDY_TABLES, attribute_values, attributes, copies, goals, metadata, people, wordings

_MERGED_BY_OWN_RULE = {
    *(schema.facts, schema.tombstones, people, attributes, attribute_values, copies, goals, wordings),
    *(schema.recordings, schema.actions, schema.events, schema.episodes, schema.gaps, schema.hints, schema.pictures),
    *(schema.procedures, schema.procedure_pictures),
}


def merge_people(theirs: Connection, ours: Connection, result: MergeResult, reserves_forgotten_codes: bool) -> None:
    known = {person.id: person for person in ours.execute(select(people))}
    new = []
    for person in theirs.execute(select(people)):
        if (same := known.get(person.id)) is None:
            new.append(person)
        elif (same.may_train, same.may_share) != (person.may_train, person.may_share):
            consent = {
                "may_train": same.may_train and person.may_train,
                "may_share": same.may_share and person.may_share,
            }
            ours.execute(update(people).where(people.c.id == person.id).values(consent))
            result.conflicts.append(f'"{same.code}" has given different consents; kept the stricter.')
    namesakes = defaultdict(list)
    for person in (*known.values(), *new):
        namesakes[_plain_code(person)].append(person)
    # Under a forgotten code, a namesake would be given that person's next import, or be forgotten in their place.
    reserved = forgotten_codes(ours, namesakes) if reserves_forgotten_codes else set()
    rows = []
    for person in new:
        code = _plain_code(person)
        if len(namesakes[code]) > 1 or code in reserved:
            # Every namesake who came by a merge is marked, so that the codes do not depend on who came first.
            for other in namesakes[code]:
                if other.id in known and other.is_merged:
                    ours.execute(update(people).where(people.c.id == other.id).values(code=code + _mark(other.id)))
            result.conflicts.append(f'different people have the code "{code}"; one is now "{code}{_mark(person.id)}".')
            code += _mark(person.id)
        rows.append({**person._asdict(), "code": code, "is_merged": True})
    _insert_missing(ours, people, rows)
    result.people = len(new)


def _mark(person: UUID) -> str:
    return f"~{person.hex[:6]}"


def _plain_code(person: Row[Any]) -> str:
    return str(person.code).removesuffix(_mark(person.id))


def merge_records(theirs: Connection, ours: Connection, tokens: Mapping[str, str], result: MergeResult) -> None:
    """`tokens` gives our token for each of theirs."""
    spelling = own_spellings(ours, theirs.scalars(select(attributes.c.name)))
    _merge_attributes(theirs, ours, spelling)
    _merge_profiles(theirs, ours, spelling, result)
    _merge_wordings(theirs, ours, tokens)
    _merge_procedures(theirs, ours)
    elsewhere = theirs.execute(select(copies).where(copies.c.kind.in_([CopyKind.EXPORT, CopyKind.MACHINE])))
    _insert_missing(ours, copies, [row._asdict() for row in elsewhere])
    for table in metadata.sorted_tables:
        if table not in _MERGED_BY_OWN_RULE:
            _merge_table(theirs, ours, table, result)


def _insert_missing(ours: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        ours.execute(insert(table).on_conflict_do_nothing(), rows)


def _merge_attributes(theirs: Connection, ours: Connection, spelling: Mapping[str, str]) -> None:
    known = {attribute.name: attribute.choices for attribute in ours.execute(select(attributes))}
    for attribute in theirs.execute(select(attributes).order_by("position")):
        name, choices = spelling[attribute.name], attribute.choices
        if name not in known:
            ours.execute(insert(attributes).values(name=name, choices=choices))
        elif choices != known[name]:
            fuller, other = sorted((choices, known[name]), key=lambda values: (-len(values), values))
            joined = list(dict.fromkeys((*fuller, *other)))
            ours.execute(update(attributes).where(attributes.c.name == name).values(choices=joined))


def _merge_profiles(theirs: Connection, ours: Connection, spelling: Mapping[str, str], result: MergeResult) -> None:
    query = select(attribute_values, people.c.code).join_from(attribute_values, people)
    known = {(row.person_id, row.name): row for row in ours.execute(query)}
    newer = []
    for row in theirs.execute(query):
        same = known.get((row.person_id, spelling[row.name]))
        if same is None or (row.updated_at, row.value) > (same.updated_at, same.value):
            newer.append(row._asdict() | {"name": spelling[row.name]})
        if same is not None and same.value != row.value:
            old, kept = sorted((row, same), key=lambda each: (each.updated_at, each.value))
            result.conflicts.append(
                f'"{same.code}" has the {row.name} "{old.value}" and "{kept.value}"; kept the second, which is newer.'
            )
    if newer:
        ours.execute(insert(attribute_values).prefix_with("OR REPLACE"), newer)


def _merge_wordings(theirs: Connection, ours: Connection, tokens: Mapping[str, str]) -> None:
    for row in theirs.execute(select(wordings, goals.c.name).join_from(wordings, goals)):
        values = {"text": row.text, "updated_at": row.updated_at}
        statement = insert(wordings).values(
            goal=add_goal(ours, row.name), token=tokens.get(row.token, row.token), **values
        )
        ours.execute(statement.on_conflict_do_update(set_=values, where=wordings.c.updated_at < row.updated_at))


def _merge_procedures(theirs: Connection, ours: Connection) -> None:
    """The later approval replaces the earlier one whole, so that what was blacked out in it does not come back."""
    procedures, pictures = schema.procedures, schema.procedure_pictures
    has_examples = exists().where(schema.episodes.c.goal == goals.c.number)
    for row in theirs.execute(select(procedures, goals.c.name).join_from(procedures, goals)).all():
        goal = ours.scalar(select(goals.c.number).where(goals.c.name == row.name, has_examples))
        is_later = procedures.c.updated_at > row.updated_at
        ours_wins = IS_APPROVED | is_later if UNAPPROVED in row.document else IS_APPROVED & is_later
        is_held = (procedures.c.id == row.id) | (procedures.c.goal == goal) & ours_wins
        has_owner = exists().where(people.c.id == row.person_id)
        if goal is not None and ours.scalar(select(has_owner & ~exists().where(is_held))):
            ours.execute(delete(procedures).where(procedures.c.goal == goal))
            own = {name: getattr(row, name) for name in procedures.c.keys()} | {"goal": goal}  # noqa: SIM118
            ours.execute(insert(procedures).values(own))
            found = theirs.execute(select(pictures).where(pictures.c.procedure == row.id))
            _insert_missing(ours, pictures, [picture._asdict() for picture in found])
    drop_reviewed_pictures(ours)


def _merge_table(theirs: Connection, ours: Connection, table: Table, result: MergeResult) -> None:
    """The rule for every other table: add the rows that we lack and, if it has `updated_at`, take the newer ones."""
    key = table.primary_key.columns.keys()
    known = {tuple(row[name] for name in key): dict(row) for row in ours.execute(select(table)).mappings()}
    new = []
    for row in _rows_in_our_terms(theirs, ours, table):
        if (same := known.get(tuple(row[name] for name in key))) is None:
            new.append(row)
        elif "updated_at" in row:
            if (row["updated_at"], repr(row)) > (same["updated_at"], repr(same)):
                ours.execute(update(table).filter_by(**{name: row[name] for name in key}).values(row))
                result.updated += 1
            if changed := [name for name in row if name != "updated_at" and row[name] != same[name]]:
                owner = ours.scalar(select(people.c.code).where(people.c.id == row.get("person_id")))
                subject = table.name.replace("_", " ") + (f' of "{owner}"' if owner else "")
                result.conflicts.append(f"the {subject} differ in {', '.join(changed)}; kept the newer.")
    _insert_missing(ours, table, new)
    if table in STUDY_TABLES:
        result.study_records += len(new)


def _rows_in_our_terms(theirs: Connection, ours: Connection, table: Table) -> list[dict[str, Any]]:
    """Their rows with our numbers for goals and recordings, but for those whose owner was deleted here."""
    rows = [dict(row) for row in theirs.execute(select(table)).mappings()]
    for reference in table.foreign_keys if rows else ():
        name, target = reference.parent.name, reference.column
        ours_for: dict[Any, Any]
        if target.table is goals:
            used = {row[name] for row in rows}
            ours_for = {g.number: add_goal(ours, g.name) for g in theirs.execute(select(goals)) if g.number in used}
        else:
            pairs = select(target.table.c.get("id", target).label("identity"), target.label("value"))
            held = {row.identity: row.value for row in ours.execute(pairs)}
            ours_for = {row.value: held[row.identity] for row in theirs.execute(pairs) if row.identity in held}
        ours_for[None] = None
        rows = [row | {name: ours_for[row[name]]} for row in rows if row[name] in ours_for]
    return rows

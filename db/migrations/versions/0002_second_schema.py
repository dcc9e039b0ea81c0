"""The second schema."""

from uuid import UUID

import sqlalchemy as sa
from alembic import op

from db.keys import ActionKey, is_imported_id

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("episodes", sa.Column("clues", sa.JSON(), nullable=True))
    op.add_column("episodes", sa.Column("succeeded", sa.Boolean(), nullable=True))
    op.add_column("episodes", sa.Column("condition", sa.Text(), nullable=True))
    op.add_column("people", sa.Column("key_id", sa.Text(), nullable=True))
    op.add_column("copies", sa.Column("is_outdated", sa.Boolean(), server_default=sa.text("0"), nullable=False))
    op.add_column("recordings", sa.Column("is_merged", sa.Boolean(), server_default=sa.text("0"), nullable=False))
    op.execute("UPDATE recordings SET is_merged = 1 WHERE person_id IN (SELECT id FROM people WHERE is_merged)")
    op.execute("UPDATE people SET key_id = 'unknown' WHERE is_merged")
    _key_tombstones()
    _extend_studies()
    _time_notes()
    _add_procedures()
    _add_field_studies()
    op.create_table(
        "pictures",
        sa.Column("recording", sa.Integer(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("control", sa.JSON(), nullable=True),
        sa.Column("png", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("recording", "sequence", name="pk_pictures"),
        sa.ForeignKeyConstraint(["recording"], ["recordings.number"], name="fk_pictures_recording", ondelete="CASCADE"),
    )


def _add_procedures() -> None:
    op.create_table(
        "procedures",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("goal", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Uuid(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("updated_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_procedures"),
        sa.UniqueConstraint("goal", name="uq_procedures_goal"),
        sa.ForeignKeyConstraint(["goal"], ["goals.number"], name="fk_procedures_goal", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_procedures_person_id", ondelete="CASCADE"),
    )
    op.create_table(
        "procedure_pictures",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("procedure", sa.Uuid(), nullable=False),
        sa.Column("png", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("name", "procedure", name="pk_procedure_pictures"),
        sa.ForeignKeyConstraint(
            ["procedure"], ["procedures.id"], name="fk_procedure_pictures_procedure", ondelete="CASCADE"
        ),
    )


def _key_tombstones() -> None:
    """Format 1 kept a plain hash of each forgotten code, which was an imported person's id too."""
    connection = op.get_bind()
    stones = connection.exec_driver_sql("SELECT id, code_hash FROM tombstones").all()
    op.drop_table("tombstones")
    op.create_table(
        "tombstones", sa.Column("id", sa.Uuid(), nullable=False), sa.PrimaryKeyConstraint("id", name="pk_tombstones")
    )
    if not stones:
        return
    secret = connection.exec_driver_sql("SELECT value FROM facts WHERE name = 'key'").scalar_one()
    key, marks = ActionKey(bytes.fromhex(secret)), set()
    for person, code_hash in ((UUID(person), UUID(code_hash)) for person, code_hash in stones):
        for each in (person, code_hash):
            marks |= {key.mark(each), key.mark(each, "format 1") if is_imported_id(each) else each}
    connection.exec_driver_sql("INSERT INTO tombstones VALUES (?)", [(mark.hex,) for mark in sorted(marks)])
    # The backups hold the plain hashes too.
    op.execute("INSERT OR IGNORE INTO facts VALUES ('purge due', 'yes')")


def _extend_studies() -> None:
    """In format 1 each participant had one condition, and so one period."""
    for table, name, kind, default in (
        ("study_participants", "condition_order", sa.JSON(), "'[]'"),
        ("study_participants", "allows_pictures", sa.Boolean(), "0"),
        ("study_trials", "condition", sa.Text(), "''"),
        ("study_trials", "period", sa.Integer(), "1"),
        ("study_trials", "flags", sa.JSON(), "'[]'"),
        ("study_trials", "pauses", sa.JSON(), "'[]'"),
        ("study_trials", "pages", sa.JSON(), "'[]'"),
        ("study_trials", "files", sa.JSON(), "'{}'"),
        ("study_trials", "answer", sa.Text(), None),
        ("study_trials", "overruled_as", sa.Text(), "''"),
        ("study_trials", "overruled_because", sa.Text(), "''"),
        ("study_trials", "first_score", sa.JSON(), None),
        ("study_answers", "text", sa.Text(), None),
        ("study_answers", "period", sa.Integer(), "1"),
    ):
        server_default = sa.text(default) if default else None
        op.add_column(table, sa.Column(name, kind, server_default=server_default, nullable=default is None))
    op.execute("UPDATE study_participants SET condition_order = json_array(condition)")
    op.execute(
        "UPDATE study_trials SET condition = (SELECT condition FROM study_participants WHERE id = participant_id)"
    )


def _time_notes() -> None:
    """A trial's one note becomes a note at its start. It takes the trial's id, so that all copies of a store agree."""
    owners = {"person_id": "people", "participant_id": "study_participants", "trial_id": "study_trials"}
    op.create_table(
        "study_notes",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("updated_at", sa.Float(), nullable=False),
        *(sa.Column(name, sa.Uuid(), nullable=name == "trial_id") for name in owners),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_study_notes"),
        *(
            sa.ForeignKeyConstraint([name], [f"{table}.id"], name=f"fk_study_notes_{name}", ondelete="CASCADE")
            for name, table in owners.items()
        ),
    )
    for name in owners:
        op.create_index(f"ix_study_notes_{name}", "study_notes", [name])
    op.execute(
        "INSERT INTO study_notes SELECT id, updated_at, person_id, participant_id, id, started_at, '', note"
        " FROM study_trials WHERE note != ''"
    )
    op.drop_column("study_trials", "note")


def _add_field_studies() -> None:
    op.create_table(
        "study_prompts",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("updated_at", sa.Float(), nullable=False),
        sa.Column("recording", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("utc_offset", "first", "last")),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("value", sa.Integer(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("is_sent", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_study_prompts"),
        sa.ForeignKeyConstraint(
            ["recording"], ["recordings.number"], name="fk_study_prompts_recording", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_study_prompts_recording", "study_prompts", ["recording"])
    op.create_table(
        "study_packages",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("updated_at", sa.Float(), nullable=False),
        sa.Column("person_id", sa.Uuid(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_study_packages"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_study_packages_person_id", ondelete="CASCADE"),
    )
    op.create_index("ix_study_packages_person_id", "study_packages", ["person_id"])

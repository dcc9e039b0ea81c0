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

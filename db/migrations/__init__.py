"""Alembic's migrations, imported only when one is due.

To change the schema, edit the tables, add `versions/NNNN_what.py` and raise `db.versions.FORMAT_VERSION`.
A test checks that the migrations build exactly the tables that a new store gets.
"""

from pathlib import Path

from alembic import command
from alembic.config import Config

from db.connections import transaction_on

SCRIPTS = Path(__file__).parent


def upgrade(path: Path, version: int | None = None) -> None:
    """Bring a store to a format, by default the newest, in one transaction, so that a failure changes nothing."""
    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    # SQLite alters a table by copying it and dropping the old one, which would cascade.
    with transaction_on(path, foreign_keys=False) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, f"{version:04}" if version else "head")

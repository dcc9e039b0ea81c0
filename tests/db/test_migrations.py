import gzip
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, nullcontext
from pathlib import Path

import pytest

from db import migrations, versions
from db import store as store_module
from db.errors import StoreError
from db.importing import import_file
from db.keys import imported_id
from db.merging import merge_stores
from db.queries import goals
from db.queries.hints import read_feedback, read_hints
from db.queries.people import profile_of
from db.recovery.upkeep import keep_up
from db.store import Store
from db.versions import FORMAT_VERSION, read_version
from tests.db.helpers import files_holding, learned, record
from tests.db.test_faults import posix_only, run_fault

NEXT_MIGRATION = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "{FORMAT_VERSION + 1:04}", "{FORMAT_VERSION:04}"

def upgrade():
    with op.batch_alter_table("people", recreate="always") as people:
        people.add_column(sa.Column("nickname", sa.Text))
"""


def structure(path):
    """Every table and index as SQLite holds it, whatever the order of a table's constraints."""
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute("SELECT name, sql FROM sqlite_master WHERE sql NOT LIKE '%alembic_version%'")
        return {name: sorted(part.strip(", \t") for part in re.split(r"\s*(?:,\s|\n)\s*", sql)) for name, sql in rows}


def test_the_migrations_build_exactly_what_a_new_store_has(store, file):
    migrations.upgrade(migrated := file("", "migrated.db"))
    assert len(structure(migrated)) > 20 and structure(migrated) == structure(store.path)
    with closing(sqlite3.connect(migrated)) as connection:
        assert connection.execute("SELECT * FROM alembic_version").fetchall() == [(f"{FORMAT_VERSION:04}",)]


def test_alembic_is_not_imported_to_create_or_open_a_store(tmp_path):
    program = (
        "import sys, db.writer, db.store; [db.store.Store.open(sys.argv[1]) for _ in range(2)];"
        "print([name for name in ('alembic', 'sqlalchemy.orm', 'openpyxl') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "new.db"], text=True).strip() == "[]"


@pytest.mark.parametrize("fails", [False, True])
def test_a_migration_makes_a_backup_first_and_is_all_or_nothing(store, tmp_path, monkeypatch, fails):
    record(store, "me", ["a"], goal="Reply")
    store.close()
    before = structure(store.path)
    scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "scripts")
    (scripts / "versions" / "next.py").write_text(NEXT_MIGRATION + "    1 / 0\n" * fails)
    monkeypatch.setattr(migrations, "SCRIPTS", scripts)
    for module in (store_module, versions):
        monkeypatch.setattr(module, "FORMAT_VERSION", FORMAT_VERSION + 1)
    with pytest.raises(ZeroDivisionError) if fails else nullcontext():
        Store.open(store.path).close()
    assert read_version(store.path) == FORMAT_VERSION + (not fails)
    assert (structure(store.path) == before) == fails
    assert learned(store) == [("me", "Reply", ["a"])]
    assert [structure(backup) for backup in store.backups.newest_first()] == [before]


def test_a_newer_store_is_refused_untouched(store, new_store):
    with store.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    store.close()
    before = store.path.read_bytes(), sorted(store.path.parent.rglob("*"))
    with pytest.raises(StoreError, match="newer Foretask"):
        Store.open(store.path)
    with pytest.raises(StoreError, match=r"home.store\.db is from a newer Foretask"):
        merge_stores(new_store("other"), [store.path])
    assert (store.path.read_bytes(), sorted(store.path.parent.rglob("*"))) == before


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_every_format_opens(tmp_path, version):
    kept = Path(__file__).with_name("formats") / f"store-{version}.db.gz"
    (path := tmp_path / "store.db").write_bytes(gzip.decompress(kept.read_bytes()))
    with Store.open(path) as store:
        record(store, "new", ["<private>"])
        private = [store.key.token("<private>")]
        assert learned(store) == [
            ("007", "Print", ["print"]),
            ("me", None, private),
            ("me", "Reply", ["<row>", "send"]),
            ("new", None, private),
        ]
        assert store.notice == "" and profile_of(store, "me") == {"role": "clerk"}
        assert goals.read_wordings(store) == {"Reply": {"send": "Send it off"}}
        assert read_feedback(store, "me") == {"Reply": {"muted": True}}
        assert [hint.outcome for hint in read_hints(store)] == ["followed"]


@pytest.fixture
def first_format(tmp_path):
    """In it the recorded "withdrawn" has been forgotten. So has the imported "P01", as format 1 noted that."""
    (path := tmp_path / "old" / "store.db").parent.mkdir()
    path.write_bytes(gzip.decompress((Path(__file__).with_name("formats") / "store-1.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("INSERT INTO tombstones VALUES (?, ?)", [imported_id("P01").hex] * 2)
    return path


def rows(path, columns=None):
    """By table and its columns, which may be given."""
    with closing(sqlite3.connect(path)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        names = "SELECT group_concat('[' || name || ']') FROM pragma_table_info(?)"
        columns = columns or [(table[0], connection.execute(names, table).fetchone()[0]) for table in tables]
        return {key: set(connection.execute(f"SELECT {key[1]} FROM {key[0]}")) for key in columns}


@posix_only
def test_the_first_format_migrates_whole_also_after_a_kill_halfway(first_format):
    before = rows(first_format)
    assert run_fault("killed_migration", first_format).returncode == -signal.SIGKILL
    assert read_version(first_format) == 1 and rows(first_format) == before
    with Store.open(first_format) as store:
        keep_up(store)
    kept = {key: held for key, held in before.items() if held and key[0] not in ("tombstones", "alembic_version")}
    assert rows(first_format, kept) == kept


def test_old_tombstones_still_protect_but_confirm_no_guess_and_spare_a_namesake(first_format, new_store, file):
    log = file("user,action\nP01,a\nwithdrawn,b\n")
    import_file(other := new_store("other"), log)
    with Store.open(first_format) as store:
        assert import_file(store, log).events == 0
        assert merge_stores(store, [other.path]).left_out == ["P01", "withdrawn"]
        assert files_holding(store, imported_id("P01").hex) == files_holding(store, imported_id("withdrawn").hex) == []
    assert merge_stores(other, [first_format]).removed == []

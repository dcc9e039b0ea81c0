from typer.testing import CliRunner

from assistant.cli.main import app
from db.store import Store
from tests.db.helpers import learned, record, zero_page


def foretask(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def backed_up(path, code):
    with Store.open(path) as store:
        record(store, code, ["a"])
        store.backups.make()
    return store


def test_forget_names_a_damaged_file_and_yes_does_not_delete_it(tmp_path):
    store = backed_up(tmp_path / "store.db", "ann-42")
    zero_page(store.path, "events")
    account = foretask("forget", "ann-42", "--yes", "--db", store.path)
    (kept,) = store.backups.set_aside_files()
    assert str(kept) in account and str(kept) in foretask("backups", "--db", store.path)
    assert f"Deleted {kept}" in foretask("backups", "--delete-set-aside", "--db", store.path) and not kept.exists()


def test_merging_into_a_missing_store_restores_it_and_keeps_its_key(tmp_path):
    store, other = backed_up(tmp_path / "store.db", "ann"), backed_up(tmp_path / "other.db", "bob")
    store.path.unlink()
    foretask("merge", other.path, "--db", store.path)
    with Store.open(store.path) as restored:
        assert restored.key == store.key and [person for person, _, _ in learned(restored)] == ["ann", "bob"]

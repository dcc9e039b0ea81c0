"""However a researcher has arranged the study's folder, nothing in it holds someone who withdrew."""

import shutil

import pytest

from assistant.errors import UserError
from assistant.study.design.bundles import prepare
from assistant.study.export import export_study, remove_export
from assistant.study.folder import Study
from db.deletion.forgetting import forget
from db.deletion.model_files import register_model
from db.errors import StoreError
from db.exporting import export_store
from db.merging import merge_stores
from tests.assistant.cli.test_study import study_command
from tests.assistant.study.lab import take_part, write_study
from tests.db.helpers import refuse_to_delete, zero_page


def withdraw_and_search(folder, code):
    """What the command said, after checking that no file holds the code."""
    account = study_command("withdraw", folder, code, "--yes")
    assert not [path for path in folder.rglob("*") if path.is_file() and code.encode() in path.read_bytes()]
    return account


def export_and_train(study, code):
    with study.open_store() as store:
        export_study(store, study.folder / "export")
        register_model(store, study.folder / "trained.foretask", [code], None, lambda out: out.write_text(code))


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


@pytest.fixture
def machine(study, tmp_path):
    return Study.open(shutil.copytree(prepare(study, 1)[0], tmp_path / "machine"))


def test_in_a_folder_that_was_renamed(study, tmp_path):
    code = take_part(study)
    export_and_train(study, code)
    withdraw_and_search(study.folder.rename(tmp_path / "renamed"), code)


def test_in_an_export_folder_that_both_kinds_of_export_wrote_to(study):
    code = take_part(study)
    export_and_train(study, code)
    with study.open_store() as store:
        with pytest.raises(StoreError, match="another folder"):
            export_store(store, study.folder / "export")
        remove_export(study.folder / "export")
        export_store(store, study.folder / "export")
    withdraw_and_search(study.folder, code)


def test_in_what_came_back_from_a_machine_and_is_not_merged_yet(study, machine):
    code = take_part(machine)
    export_and_train(machine, code)
    shutil.copytree(machine.folder, study.folder / "returned" / "machine-1")
    shutil.copy(machine.store_path, study.folder / "study (1).db")
    (study.folder / "Thumbs.db").write_text("Not a store.")
    account = withdraw_and_search(study.folder, code)
    assert str(machine.folder / "export") in account and "Thumbs.db" in account
    assert (study.folder / "Thumbs.db").read_text() == "Not a store."


def test_after_a_merge_brought_the_news_from_their_machine(study, machine):
    code = take_part(machine)
    with study.open_store() as store:
        merge_stores(store, [machine.store_path])
        export_study(store, study.folder / "export")
        with machine.open_store() as theirs:
            forget(theirs, code)
        merge_stores(store, [machine.store_path], may_remove=True)
    withdraw_and_search(study.folder, code)


def test_a_pilot_of_an_earlier_name_while_the_protocol_has_a_mistake(study):
    code = take_part(study, pilot=True)
    study.path.write_text('name = "Renamed')
    withdraw_and_search(study.folder, code)


def test_a_mistyped_code_deletes_nothing(study):
    export_and_train(study, take_part(study))
    with pytest.raises(UserError, match="Nobody"):
        study_command("withdraw", study.folder, "P-NOBODY", "--yes")
    assert (study.folder / "export" / "trials.csv").exists()


def test_ten_participants_outlive_a_wiped_index_and_one_of_them_withdrawing(study):
    codes = [take_part(study, pilot=True) for _ in range(10)]
    zero_page(study.store_path, "ix_study_trials_person_id")
    withdraw_and_search(study.folder, codes.pop(3))
    assert {person.code for person in study.records().people.values()} == set(codes)


def test_a_study_is_backed_up_after_each_participant_and_comes_back_from_that(study):
    codes = [take_part(study) for _ in range(2)]
    before = study.records()
    study.store_path.unlink()
    assert study.records() == before
    study.store_path.unlink()
    withdraw_and_search(study.folder, codes[0])
    assert [person.code for person in study.records().people.values()] == codes[1:]


def test_a_model_that_cannot_be_deleted_is_named_and_the_rest_goes(study, monkeypatch):
    export_and_train(study, code := take_part(study))
    refuse_to_delete(monkeypatch, model := study.folder / "trained.foretask")
    assert f"by hand):\n  {model}" in study_command("withdraw", study.folder, code, "--yes")
    assert [path for path in study.folder.rglob("*") if path.is_file() and code.encode() in path.read_bytes()] == [
        model
    ]

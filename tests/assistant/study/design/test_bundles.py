import shutil
import time

import pytest

from assistant.errors import UserError
from assistant.study.analysis.outcomes import excluded, marked, save_changes
from assistant.study.analysis.progress import flow
from assistant.study.analysis.results import read_results
from assistant.study.design.bundles import prepare
from assistant.study.export import export_study
from assistant.study.folder import Study
from assistant.study.report import write_report
from assistant.study.withdrawal import withdraw
from db.merging import merge_stores
from db.queries.sequences import read_sequences
from db.queries.studies import Mark
from tests.assistant.study.lab import session_at, take_part, write_study


def test_bundles_share_a_key_and_take_up_the_slots_where_the_study_left_off(tmp_path):
    study = write_study(tmp_path, ("readable_content = true", ""))
    (tmp_path / "materials").mkdir()
    (tmp_path / "materials" / "note.txt").write_text("A note")
    take_part(study)
    bundles = [Study.open(folder) for folder in prepare(study, 2)]
    for bundle in bundles:
        assert (bundle.folder / "materials" / "note.txt").read_text() == "A note"
        take_part(bundle)
    with pytest.raises(UserError, match="only pilots run here"):
        take_part(study)
    with pytest.raises(UserError, match="already shared among 2"):
        prepare(study, 3)
    with study.open_store() as store:
        merge_stores(store, [bundle.store_path for bundle in bundles])
        results = read_results(store)
    assert sorted((each.participant.machine, each.participant.slot) for each in results.members) == [
        (0, 0),
        (1, 4),
        (2, 8),
    ]
    (hashed,) = {attempt.steps[1].label for attempt in results.measured["Open"]}
    assert hashed.startswith("#")


def test_an_amendment_reaches_a_machine_by_copying_the_bundle_over_it(tmp_path):
    (bundle,) = prepare(write_study(tmp_path / "study"), 1)
    machine = shutil.copytree(bundle, tmp_path / "machine")
    take_part(Study.open(machine))
    changes = ("Save the note.", "Keep it."), ("seed = 7", 'seed = 7\namendments = ["Reworded."]')
    with pytest.raises(UserError, match="not what was prepared"):
        write_study(machine, *changes)
    prepare(write_study(tmp_path / "study", *changes), 1)
    shutil.copytree(bundle, machine, dirs_exist_ok=True)
    take_part(Study.open(machine))
    with Study.open(machine).open_store() as store:
        assert [member.version for member in read_results(store).members] == [1, 2]


def test_withdrawal_leaves_a_count_and_no_byte_anywhere_in_the_folder(tmp_path):
    study = write_study(tmp_path / "study")
    bundle = Study.open(prepare(study, 1)[0])
    with session_at(bundle) as booth:
        booth.enrol(experience="new")
        code = booth.finish()
        booth.runner.change_trial(lambda trial: marked(trial, Mark.EXCLUDED, "a telling reason"))
        booth.runner.add_note("", "a telling note")
    other = take_part(bundle)
    taken_away = shutil.copy(bundle.store_path, tmp_path / "taken away.db")
    with study.open_store() as store:
        merge_stores(store, [bundle.store_path])
        store.backups.make()
        write_report(store, study.folder / "report.html")
        export_study(store, study.folder / "export")
        export_study(store, tmp_path / "elsewhere")
    (study.folder / "export" / "my analysis.R").write_text("mine")

    account = withdraw(study.folder, code.lower())

    assert str(tmp_path / "elsewhere") in account and "machine 1" in account
    assert sorted(path.name for path in (study.folder / "export").iterdir()) == [
        "codebook.csv",
        "load.R",
        "load.sps",
        "manifest.json",
        "my analysis.R",
    ]
    with study.open_store() as store:
        merge_stores(store, [taken_away])
    kept = b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
    assert other.encode() in kept and code.encode() not in kept and b"a telling" not in kept
    counts = flow(study.records())
    assert (counts.enrolled, counts.withdrawn, counts.finished) == (2, 1, 1)


def test_a_later_mark_survives_merging_again_from_a_machine_whose_clock_is_ahead(tmp_path, monkeypatch):
    study = write_study(tmp_path)
    bundle = Study.open(prepare(study, 1)[0])
    with monkeypatch.context() as ahead:
        ahead.setattr(time, "time", lambda now=time.time: now() + 3600)
        take_part(bundle)
    with study.open_store() as store:
        merge_stores(store, [bundle.store_path])
        save_changes(study, excluded(study.records().participants[0], "Works here"))
        merge_stores(store, [bundle.store_path])
        assert study.records().participants[0].is_excluded
        assert not read_sequences(store)

import io
import json
import pickle
import stat
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.engine.learning.background_file import load_background
from tests.trainer.simulated import planted
from tests.trainer.streams.simulated import count_hints, hinted, make_tasks, unrelated_work
from trainer import Episode, Model, fit, predict
from trainer.runtime import archive
from trainer.runtime.errors import ModelFileError

ASKED = [Episode("new", None, ["file", "export", "unseen"], {"habit": "mouse", "age": "33"})]
FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module", params=["auto", "hmm-tree"])
def saved(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "model.foretask"
    model = fit(planted(24), request.param).with_notes(title="<b>é</b>")
    model.save(path)
    return model, path


def members_of(path):
    with zipfile.ZipFile(path) as source:
        return {name: source.read(name) for name in source.namelist()}


def rewritten(path, changes):
    target = path.with_name("changed.foretask")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as changed:
        for name, content in (members_of(path) | changes).items():
            changed.writestr(name, content)
    return target


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def assert_refused_or_sound(path):
    with suppress(ModelFileError):
        model = Model.load(path)
        assert all(0 <= found.confidence <= 1 for found in predict(model, ASKED)[0])
        if model.open_world:
            assert all(0 <= found.confidence <= 1 for found in predict(model, ASKED, bounded=False)[0])


def test_a_model_comes_back_the_same(saved):
    model, path = saved
    loaded = Model.load(path)
    assert [predict(loaded, ASKED, bounded) for bounded in (True, False)] == [
        predict(model, ASKED, b) for b in (True, False)
    ]
    assert loaded.notes == {"title": "<b>é</b>"}
    loaded.save(path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_the_file_is_private_and_names_nobody(saved):
    _, path = saved
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not any(b"person-" in content for content in members_of(path).values())


def test_renaming_changes_names_only(saved):
    model, _ = saved
    asked = [Episode("new", None, [action.upper() for action in ASKED[0].actions], ASKED[0].profile)]
    renamed = model.renamed(actions=str.upper, goals=str.title)
    expected = [(own.goal.title(), own.confidence, own.next_action.upper()) for own in predict(model, ASKED)[0]]
    assert [(own.goal, own.confidence, own.next_action) for own in predict(renamed, asked)[0]] == expected
    assert renamed.goals["Search"].paths[0].actions == ("EDIT", "FIND", "NAME", "OK")


@pytest.mark.parametrize("method", ["auto", "hmm-tree", "crf-tree"])
def test_files_of_format_1_still_open(method):
    """Trained on simulated data, `planted(24)`. Never regenerate these: a new format gets new files."""
    model = Model.load(FIXTURES / f"{method}-1.foretask")
    asked = [Episode("new", None, ["file", "export"], {"habit": "mouse"})]
    for bounded in True, False:
        last = predict(model, asked, bounded)[0][-1]
        assert (last.goal, last.next_action) == ("export", "name")


@pytest.mark.parametrize("files", [["history"], ["guide"], ["background", "guide"]])
@pytest.mark.parametrize("version", [1, 2])
def test_models_guides_and_backgrounds_of_every_format_still_guide(files, version):
    """Trained on simulated data: `make_tasks(3, seed=0)` shown three times, and twelve times in a working day."""
    paths = [FIXTURES / f"{name}-{version}.foretask" for name in files]
    models = [load_background(path) if "background" in path.name else Model.load(path) for path in paths]
    for name, actions in make_tasks(3, seed=0).items():
        assert list(models[-1].stream.goals[name].routes_for(())[0].actions) == actions
        assert hinted(models, actions)[2:] == [name] * (len(actions) - 2)
    assert count_hints(models, unrelated_work(500, seed=3)) <= 1


def test_a_failed_save_leaves_the_old_file(saved, tmp_path, monkeypatch):
    (tmp_path / "model").write_text("old")

    def fill_disk(*arguments, **options):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", fill_disk)
    with pytest.raises(OSError, match="No space"):
        saved[0].save(tmp_path / "model")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model", "old")]


@pytest.mark.parametrize(
    ("header", "message"), [({"version": 3}, "newer version"), ({"kind": "behaviour"}, "a goal model is needed")]
)
def test_other_versions_and_kinds_are_refused(saved, header, message):
    text = json.dumps(json.loads(members_of(saved[1])["model.json"]) | header)
    with pytest.raises(ModelFileError, match=message):
        Model.load(rewritten(saved[1], {"model.json": text}))


@pytest.mark.parametrize(
    "changes",
    [
        {"prior.npy": as_npy(np.array([{}], dtype=object))},
        {"prior.npy": pickle.dumps([1.0])},
        {"prior.npy": as_npy(np.full((10, 3), np.nan))},
        {"prior.npy": as_npy(np.zeros(1)).replace(b"(1,), }            ", b"(9999999999999,), }")},
        {"model.json": "[" * 100_000},
    ],
)
def test_pickles_and_absurd_content_are_refused(saved, changes):
    with pytest.raises(ModelFileError, match="damaged"):
        Model.load(rewritten(saved[1], changes))


def test_size_is_checked_before_anything_is_unpacked(saved, monkeypatch):
    path = rewritten(saved[1], {"padding.npy": bytes(2**21)})
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)
    with pytest.raises(ModelFileError, match="too large"):
        Model.load(path)


@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_damaged_bytes_never_crash(saved, place, noise, is_cut):
    content = saved[1].read_bytes()
    at = int(place * len(content))
    saved[1].with_name("damaged").write_bytes(content[:at] + noise + (b"" if is_cut else content[at + len(noise) :]))
    assert_refused_or_sound(saved[1].with_name("damaged"))


@settings(max_examples=80)
@given(st.randoms(use_true_random=False), st.sampled_from([None, -1, 10**30, 0.5, "text", [], {}, [[0]], True]))
def test_a_wrong_value_anywhere_in_the_document_never_crashes(saved, random, wrong):
    header = json.loads(members_of(saved[1])["model.json"])
    holder, key = header, "document"
    while isinstance(inner := holder[key], dict | list) and inner and random.random() < 0.9:
        holder, key = inner, random.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    holder[key] = wrong
    assert_refused_or_sound(rewritten(saved[1], {"model.json": json.dumps(header)}))


@pytest.mark.parametrize(
    "change", [np.negative, np.zeros_like, lambda a: a[:-1], lambda a: a * 1e6, lambda a: a > 0, lambda a: a[None]]
)
def test_a_wrong_array_never_crashes(saved, change):
    for name, content in members_of(saved[1]).items():
        if name.endswith(".npy"):
            assert_refused_or_sound(rewritten(saved[1], {name: as_npy(change(np.load(io.BytesIO(content))))}))


def test_a_model_that_is_packed_too_tightly_is_refused_but_never_our_own(tmp_path):
    archive.write_archive(own := tmp_path / "own", "goal", {}, {"zeros": np.zeros(2**22)})
    assert archive.read_archive(own, "goal")[1]["zeros"].size == 2**22
    with (
        zipfile.ZipFile(own) as source,
        zipfile.ZipFile(tight := tmp_path / "tight", "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name), compresslevel=9)
    with pytest.raises(ModelFileError, match="unpacks to over 250 times"):
        archive.read_archive(tight, "goal")

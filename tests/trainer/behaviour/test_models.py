"""What every method promises."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from tests.trainer.behaviour.simulated import FEATURES, simulate
from trainer.behaviour.classifiers import forest_of
from trainer.behaviour.fitting import fit
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.runtime.archive import read_archive, write_archive
from trainer.runtime.behaviour.classifiers import with_history
from trainer.runtime.behaviour.model_file import load_model, save_model
from trainer.runtime.errors import ModelFileError, TrainerError

UNSEEN = simulate(people=4, seed=1)
FORMATS = Path(__file__).parent / "formats"
every_method = pytest.mark.parametrize("method", BehaviourMethod)


@cache
def trained(method):
    """On homogeneous recordings only, as in the paper."""
    return fit(simulate().recordings(), Options(method))


@every_method
def test_changes_of_behaviour_are_followed_in_unseen_people(method):
    model, recordings = trained(method), UNSEEN.recordings()
    assert (model.track(UNSEEN).labels == UNSEEN.labels).mean() > 0.8
    assert (model.best_path(UNSEEN).labels == UNSEEN.labels).mean() > 0.85
    np.testing.assert_array_equal(model.classify(recordings).labels, recordings.labels[recordings.starts])


@every_method
def test_an_answer_depends_only_on_its_sessions_earlier_frames(method):
    whole = trained(method).track(UNSEEN)
    rows = UNSEEN.starts[2] + np.arange(11)
    alone = replace(UNSEEN, values=UNSEEN.values[rows], lengths=np.array([11]))
    np.testing.assert_array_equal(trained(method).track(alone).labels, whole.labels[rows])
    np.testing.assert_allclose(trained(method).track(alone).confidences, whole.confidences[rows])


@every_method
def test_constant_sparse_missing_and_huge_values_in_few_frames_stay_finite(method):
    frames = simulate(people=1, behaviours=2, length=3)
    values = np.array([[7, 0, np.nan, 1]] * 3 + [[7, 0, np.nan, 90]] * 3, dtype=float)
    values[0, 1] = 1.7e308
    model = fit(replace(frames, values=values), Options(method))
    asked = replace(frames, values=np.vstack([values[1:], [-1.7e308, np.nan, 5, 1e-320]]))
    for answers in (model.track(asked), model.best_path(asked), model.classify(asked)):
        assert ((answers.confidences >= 0) & (answers.confidences <= 1)).all()
    assert model.track(asked).labels[[1, 4]].tolist() == frames.labels[[1, 4]].tolist()


def test_no_variance_collapses_on_a_count_that_is_nearly_always_zero():
    frames = simulate(length=60)
    frames.values[:, 0] = np.arange(len(frames.values)) % 200 == 0
    assert fit(frames, Options(BehaviourMethod.HMM)).tracker.streams[0].variances.min() > 0.01


@every_method
def test_a_saved_model_gives_the_same_answers_for_columns_in_any_order(method, tmp_path):
    save_model(trained(method), tmp_path / "model")
    reordered = replace(UNSEEN, features=FEATURES[::-1], values=UNSEEN.values[:, ::-1])
    answers = load_model(tmp_path / "model").track(reordered)
    np.testing.assert_allclose(answers.confidences, trained(method).track(UNSEEN).confidences)


@pytest.mark.parametrize(
    "method", [BehaviourMethod.AUTO, BehaviourMethod.MS_HMM, BehaviourMethod.MC, BehaviourMethod.MLP]
)
def test_files_of_the_first_format_still_track(method):
    """They were trained on simulated frames."""
    model = load_model(FORMATS / f"version-1-{method}.foretask")
    assert (model.track(UNSEEN).labels == UNSEEN.labels).mean() > 0.75


@pytest.mark.parametrize("method", [BehaviourMethod.AUTO, BehaviourMethod.MS_HMM, BehaviourMethod.MLP])
def test_a_file_with_any_array_cut_short_is_refused(method, tmp_path):
    document, arrays = read_archive(FORMATS / f"version-1-{method}.foretask", "behaviour")
    for name, array in arrays.items():
        write_archive(tmp_path / "model", "behaviour", document, arrays | {name: array[:0]})
        with pytest.raises(ModelFileError, match="damaged"):
            load_model(tmp_path / "model")


def test_a_tree_that_loops_is_refused(tmp_path):
    model = trained(BehaviourMethod.AUTO)
    forest = replace(model.tracker.forest, targets=np.zeros_like(model.tracker.forest.targets))
    save_model(replace(model, tracker=replace(model.tracker, forest=forest)), tmp_path / "model")
    with pytest.raises(ModelFileError, match="order of nodes"):
        load_model(tmp_path / "model")


def test_the_forest_votes_as_scikit_learns_does():
    inputs = np.random.default_rng(0).normal(size=(2500, 5))
    learner = ExtraTreesClassifier(5, min_samples_leaf=4, random_state=0).fit(inputs[:300], inputs[:300].argmax(axis=1))
    np.testing.assert_allclose(forest_of(learner)(inputs), learner.predict_proba(inputs), atol=1e-3)


def test_history_of_a_worked_session():
    history = with_history(np.array([[9.0], [2.0], [4.0], [1.0]]), np.array([1, 3]))
    ten_frames = (1 + 0.82 * 4 + 0.82**2 * 2) / (1 + 0.82 + 0.82**2)
    np.testing.assert_allclose(history[1], [2, 2, 0, 2, 2, 2, 1])
    np.testing.assert_allclose(history[3], [1, 4, 3, (1 + 4 / 2 + 2 / 4) / 1.75, ten_frames, 7 / 3, 0])


def test_unlabelled_frames_are_never_a_behaviour():
    frames = simulate(people=20, length=5)
    frames.labels[2::5] = ""
    model = fit(frames, Options())
    assert model.labels == UNSEEN.behaviours
    assert (model.track(UNSEEN).labels == UNSEEN.labels).mean() > 0.85


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (Options(BehaviourMethod.MS_HMM, {"a": ["pace.pages"], "b": ["speed"]}), "No feature is called 'speed'"),
        (
            Options(BehaviourMethod.MS_MC, {"a": FEATURES[:3], "b": FEATURES[2:]}),
            "exactly one stream. Check: place.searches",
        ),
        (Options(BehaviourMethod.MS_HMM, states=17), "joint states"),
    ],
)
def test_mistakes_in_streams_are_named(options, message):
    with pytest.raises(TrainerError, match=message):
        fit(UNSEEN, options)


def test_one_behaviour_is_not_enough():
    with pytest.raises(TrainerError, match="at least two behaviours"):
        fit(simulate(behaviours=1), Options())


@pytest.mark.parametrize("value", [5.0, np.nan])
def test_frames_that_are_all_alike_are_refused(value):
    with pytest.raises(TrainerError, match="same values"):
        fit(replace(UNSEEN, values=np.full_like(UNSEEN.values, value)), Options())

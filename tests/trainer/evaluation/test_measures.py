import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from trainer.evaluation.answers import PrefixAnswers, mean_interval, wilcoxon_p


@given(st.integers(0, 999), st.integers(1, 200))
@settings(max_examples=15, derandomize=True, deadline=None)
def test_measures_match_scikit_learn(seed, count):
    random = np.random.default_rng(seed)
    truth, goal = random.integers(3, size=(2, count))
    confidence = random.random(count)
    answers = PrefixAnswers(np.ones(count, int), truth, goal, confidence, np.full(count, np.nan))
    assert answers.accuracy().value == pytest.approx(metrics.accuracy_score(truth, goal))
    assert (answers.confusion(3) == metrics.confusion_matrix(truth, goal, labels=range(3))).all()
    precision = metrics.precision_score(truth == goal, confidence > 0.7, zero_division=np.nan)
    assert answers.precision(0.7).value == pytest.approx(precision, nan_ok=True)
    right, sure = calibration_curve(truth == goal, confidence, n_bins=10)
    bins = np.array([(own.right.value, own.confidence) for own in answers.reliability()])
    assert bins == pytest.approx(np.column_stack([right, sure]))
    sizes = np.histogram(confidence, 10, (0, 1))[0]
    assert answers.calibration_error() == pytest.approx(np.average(abs(right - sure), weights=sizes[sizes > 0]))


def test_the_threshold_must_be_exceeded_and_missing_figures_are_not_zero():
    goals = np.zeros(3, int)
    answers = PrefixAnswers(goals + 1, goals, goals, np.array([0.7, 0.71, 1.0]), np.array([1, 0, np.nan]))
    assert (answers.coverage(0.7), answers.next_action_accuracy()) == ((2, 3), (1, 2))
    assert answers.reliability()[-1] == (1.0, (1, 1))
    silent = PrefixAnswers(goals + 1, goals, goals, np.full(3, np.nan), np.full(3, np.nan))
    assert all(map(math.isnan, [silent.coverage(0.7).value, silent.precision(0.7).value, silent.calibration_error()]))


@pytest.mark.parametrize("gaps", [range(1, 11), [3, -1, 4, 7, -5, 9, 2], [1, 1, -1, 2, 0, 2, 3]])
def test_wilcoxon_matches_every_assignment_of_signs(gaps):
    signed = np.array([gap for gap in gaps if gap])
    ranks = stats.rankdata(abs(signed))
    as_extreme = [abs(ranks @ signs) >= abs(ranks @ np.sign(signed)) for signs in product((-1, 1), repeat=len(ranks))]
    others = np.linspace(0.1, 0.8, len(gaps))
    assert wilcoxon_p(others + np.array(gaps) / 100, others) == pytest.approx(np.mean(as_extreme))


def test_equal_methods_do_not_differ():
    assert wilcoxon_p([0.5, 0.6], [0.5, 0.6]) == 1


def test_overlapping_splits_widen_the_t_interval():
    scores = [0.61, 0.58, 0.66, 0.6]
    mean, low, high = mean_interval(scores)
    assert (low, high) == pytest.approx(stats.ttest_1samp(scores, 0).confidence_interval())
    assert mean_interval(scores, overlap=0.75)[2] - mean == pytest.approx(2 * (high - mean))

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats

from assistant.study.analysis import measures
from assistant.study.analysis.measures import compare_means, compare_rates, holm
from assistant.study.analysis.scales import scales
from assistant.study.design.ethics import detectable_effect
from assistant.study.design.questionnaires import NASA_TLX, UMUX_LITE, sus_score
from tests.assistant.study.lab import sus

times = st.lists(st.integers(1, 300).map(float), min_size=2, max_size=40)
verdicts = st.lists(st.booleans(), min_size=1, max_size=30)


def test_adjusted_wald_matches_the_published_example():
    assert measures.rate([1, 1, 1, 1, 0]) == approx((0.8, 0.3596, 0.9797), abs=5e-5)
    assert measures.rate([1] * 10).high == approx(1.04, abs=0.005)


def test_repeated_attempts_do_not_make_four_people_many():
    assert measures.rate([1, 1, 1, 0]) == approx((0.75, 0.289, 0.966), abs=1e-3)
    assert measures.rate([0.74, 0.76, 0.72, 0.78]).low < 0.4


@pytest.mark.parametrize("people", [4, 12, 40])
@pytest.mark.parametrize(("alpha", "beta"), [(0.9, 0.1), (3, 1), (30, 30)])
def test_intervals_of_rates_cover_the_truth_when_people_repeat_a_task(people, alpha, beta):
    chance, truth = np.random.default_rng(0), alpha / (alpha + beta)
    studies = chance.binomial(50, chance.beta(alpha, beta, (1000, people))) / 50
    assert np.mean([low <= truth <= high for _, low, high in map(measures.rate, studies.tolist())]) >= 0.93


@pytest.mark.parametrize("paired", [False, True])
def test_the_difference_of_repeated_attempts_is_a_t_test_on_people(paired):
    first, second = [0.9, 0.5, 0.7, 1.0, 0.6], [0.6, 0.5, 0.2, 0.7, 0.5]
    expected = stats.ttest_rel(first, second) if paired else stats.ttest_ind(first, second, equal_var=False)
    found = compare_rates(first, second, paired)
    assert (found.p, *found.difference) == approx((expected.pvalue, 0.24, *expected.confidence_interval()))


def test_few_times_give_the_geometric_mean_of_sauro_and_lewis():
    assert measures.typical_time([40, 36, 53, 56, 110, 48, 34, 44, 30, 40]) == approx((45.8, 35.3, 59.4), abs=0.05)


def test_twenty_five_times_give_the_median():
    assert measures.typical_time([float(n * n) for n in range(1, 26)]).value == 169


@given(times)
def test_the_medians_interval_leaves_out_the_binomial_tails(values):
    count, ordered = len(values), sorted(values)
    outside = np.sum(np.cumsum([math.comb(count, k) / 2**count for k in range(count)]) <= 0.025)
    expected = (ordered[outside - 1], ordered[-outside]) if outside else (math.nan, math.nan)
    assert measures.median(values) == approx((np.median(values), *expected), nan_ok=True)


@given(times)
def test_the_means_interval_is_scipys(values):
    assume(np.ptp(values))
    assert measures.mean(values) == approx((np.mean(values), *stats.ttest_1samp(values, 0).confidence_interval()))


@given(st.lists(st.tuples(st.integers(1, 12), st.booleans()), min_size=1, max_size=30))
def test_the_completion_curve_is_the_product_limit_estimate(trials):
    expected, still_trying = {}, 1.0
    for time in sorted({time for time, success in trials if success}):
        still_trying *= 1 - trials.count((time, True)) / sum(other >= time for other, _ in trials)
        expected[time] = 1 - still_trying
    assert dict(measures.completion_curve(*zip(*trials, strict=True))) == approx(expected)


def test_half_may_never_complete():
    assert measures.half_completed_at(measures.completion_curve([5, 7, 9, 9], [True, True, False, False])) == 7
    assert math.isnan(measures.half_completed_at(measures.completion_curve([5, 9, 9], [True, False, False])))


def test_lostness_matches_the_published_example_and_has_no_value_below_the_shortest_path():
    assert measures.lostness(distinct=6, total=9, fewest=3) == approx(0.60, abs=0.005)
    assert measures.lostness(3, 3, 3) == 0
    assert math.isnan(measures.lostness(1, 1, 3))


def test_sus_scores_and_never_takes_a_missing_answer_for_zero():
    assert sus_score(sus(*[3] * 10)) == 50
    assert sus_score(sus(*[5, 1] * 5)) == 100
    assert sus_score(sus(4, 2, 5, 1, 3, 2, 4, 3, 5, 2)) == 77.5
    assert sus_score(sus(*[3] * 9, None)) is None


@pytest.mark.parametrize("measure", [measures.mean, measures.geometric_mean, measures.median])
def test_one_value_has_no_interval_and_none_has_no_figure(measure):
    assert measure([4.0]) == approx((4, math.nan, math.nan), nan_ok=True)
    assert all(map(math.isnan, measure([])))


@given(verdicts, verdicts)
def test_rates_are_tested_by_the_n_minus_one_formula_or_exactly(first, second):
    table = [[sum(group), len(group) - sum(group)] for group in (first, second)]
    total = len(first) + len(second)
    if stats.contingency.expected_freq(table).min() < 1 - 1e-9:
        expected = stats.fisher_exact(table).pvalue
    else:
        (a, b), (c, d) = table
        expected = stats.chi2.sf((a * d - b * c) ** 2 * (total - 1) / ((a + b) * (c + d) * (a + c) * (b + d)), 1)
    assert compare_rates(first, second).p == approx(expected)


def test_the_difference_of_rates_adds_one_success_and_one_failure_to_each_group():
    found = compare_rates([True] * 11 + [False], [True] * 5 + [False] * 5)
    first, second = 12 / 14, 6 / 12
    bounds = stats.norm.interval(0.95, first - second, math.sqrt(first * (1 - first) / 14 + second * (1 - second) / 12))
    assert found.difference == approx((11 / 12 - 0.5, *bounds))
    # Cohen's table of transformed proportions: 0.75 is 2.094 and 0.50 is 1.571.
    assert compare_rates([True] * 3 + [False], [True, False]).effect_size == approx(2.094 - 1.571, abs=1e-3)


@pytest.mark.filterwarnings("ignore:Precision loss")
@given(times, times)
def test_means_are_compared_by_welchs_test(first, second):
    assume(np.ptp(first) or np.ptp(second))
    sizes, found = np.array([len(first), len(second)]), compare_means(first, second)
    gap, variances = np.mean(first) - np.mean(second), np.array([np.var(first, ddof=1), np.var(second, ddof=1)])
    squares = variances / sizes
    null = stats.t(squares.sum() ** 2 / np.sum(squares**2 / (sizes - 1)), scale=squares.sum() ** 0.5)
    assert (found.p, *found.difference[1:]) == approx((2 * null.sf(abs(gap)), *(gap + null.interval(0.95))))
    cohens_d = gap / math.sqrt((sizes - 1) @ variances / (sizes.sum() - 2))
    assert found.effect_size == approx(cohens_d * (1 - 3 / (4 * sum(sizes) - 9)))


@given(st.lists(st.tuples(st.integers(1, 300), st.integers(1, 300)), min_size=2, max_size=30))
def test_pairs_are_compared_by_scipys_paired_test(pairs):
    first, second = zip(*pairs, strict=True)
    assume(np.ptp(np.subtract(first, second)))
    found, expected = compare_means(first, second, paired=True), stats.ttest_rel(first, second)
    assert (found.p, *found.difference[1:]) == approx((expected.pvalue, *expected.confidence_interval()))


def test_paired_rates_get_mcnemars_mid_p_and_add_one_pair_to_each_kind_of_change():
    pairs = [(1, 1)] + [(1, 0)] + [(0, 1)] * 7 + [(0, 0)] * 12
    found = compare_rates(*zip(*pairs, strict=True), paired=True)
    assert found.p == approx(stats.binomtest(1, 8).pvalue - stats.binom.pmf(1, 8, 0.5))
    gained, lost = 2 / 23, 8 / 23
    bounds = stats.norm.interval(0.95, gained - lost, math.sqrt((gained + lost - (gained - lost) ** 2) / 23))
    assert found.difference == approx((-6 / 21, *bounds))


def test_umux_lite_and_the_tlx_run_from_0_to_100():
    umux, tlx, mental, *_ = scales([*UMUX_LITE, *NASA_TLX])
    assert [umux.score({"umux_1": a, "umux_2": b}) for a, b in ((1, 1), (7, 4), (7, None))] == [0, 75, None]
    ratings = dict(zip([item.name for item in NASA_TLX], (21, 1, 11, 5, 17, 8), strict=True))
    assert (tlx.score(ratings), mental.score(ratings)) == ((100 + 0 + 50 + 20 + 80 + 35) / 6, 100)


def test_groups_without_spread_give_a_difference_but_no_test():
    found = compare_means([7, 7], [5, 5])
    assert found.difference.value == 2 and math.isnan(found.p)


def test_holm_steps_down_and_skips_tests_that_were_not_made():
    assert holm([0.04, 0.01, math.nan, 0.03, 0.005]) == approx([0.06, 0.03, math.nan, 0.06, 0.02], nan_ok=True)


@pytest.mark.parametrize(("per_group", "published"), [(26, 0.8), (64, 0.5)])
def test_the_detectable_effect_matches_the_t_tests_power(per_group, published):
    freedom = 2 * per_group - 2
    power = lambda d: stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, d * math.sqrt(per_group / 2))  # noqa: E731
    assert detectable_effect(per_group) == approx(optimize.brentq(lambda d: power(d) - 0.8, 0.1, 1), abs=0.001)
    assert detectable_effect(per_group) == approx(published, abs=0.01)

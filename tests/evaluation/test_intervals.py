import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from cellwarden.evaluation import intervals
from cellwarden.evaluation.curves import Curve


@pytest.mark.parametrize(("count", "total"), [(0, 41), (3, 20), (7, 7)])
def test_a_proportion_s_interval_is_scipy_s(count, total):
    found = intervals.proportion(count, total)
    assert (found.low, found.high) == pytest.approx(stats.binomtest(count, total).proportion_ci())


@pytest.mark.parametrize(("count", "low", "high"), [(0, 0, 3.689), (5, 1.623, 11.668)])
def test_a_rate_s_interval_is_garwood_s(count, low, high):
    found = intervals.rate(count, 2)
    assert (found.low, found.high) == pytest.approx((low / 2, high / 2), abs=0.001)


@pytest.mark.parametrize(("size", "low", "high"), [(5, None, None), (6, 1, 6), (20, 6, 15)])
def test_a_median_s_interval_takes_the_tabled_ranks(size, low, high):
    found = intervals.median(range(size, 0, -1))
    assert (found.value, found.low, found.high) == ((size + 1) / 2, low, high)


@pytest.mark.parametrize(("misses", "needed"), [(0, 299), (1, 473), (2, 628)])
def test_the_events_needed_to_show_a_miss_rate_under_one_percent(misses, needed):
    assert intervals.trials_needed(misses, 0.01) == needed


def test_three_hours_without_a_stop_show_under_one_an_hour():
    assert intervals.exposure_needed(0, 1) == pytest.approx(2.996, abs=0.001)


SCORES = st.lists(st.integers(-5, 5), min_size=1, max_size=30)


@given(SCORES, SCORES)
def test_areas_equal_scikit_learn_s_with_ties(normal, unsafe):
    truth, curve = [0] * len(normal) + [1] * len(unsafe), Curve.of(normal, unsafe)
    assert curve.pr_auc == pytest.approx(metrics.average_precision_score(truth, normal + unsafe))
    assert curve.roc_auc == pytest.approx(metrics.roc_auc_score(truth, normal + unsafe))

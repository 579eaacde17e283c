"""What holds for any input. Splits, boxes and the chain have theirs beside their other tests."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cellwarden.evaluation import intervals
from cellwarden.evaluation.thresholds import Tail
from cellwarden.media.spreadsheets import from_cell, to_cell


@given(st.integers(0, 500), st.integers(1, 5000))
def test_an_interval_leaves_two_and_a_half_percent_on_each_side(count, others):
    share, rate = intervals.proportion(count, count + others), intervals.rate(count, 1)
    assert share.low <= share.value <= share.high
    assert stats.binom.cdf(count, count + others, share.high) == pytest.approx(0.025)
    assert stats.poisson.cdf(count, rate.high) == pytest.approx(0.025)
    if count:
        assert stats.binom.sf(count - 1, count + others, share.low) == pytest.approx(0.025)
        assert stats.poisson.sf(count - 1, rate.low) == pytest.approx(0.025)


@given(st.integers(0, 30), st.floats(0.001, 0.5))
def test_the_events_asked_for_are_enough_and_one_fewer_is_not(misses, limit):
    needed = intervals.trials_needed(misses, limit)
    assert (
        stats.binom.cdf(misses, needed, limit) <= 0.05 < stats.binom.cdf(misses, needed - 1, limit)
    )


@given(st.integers(0, 999), st.floats(1e-5, 0.1), st.floats(0.01, 100), st.floats(-100, 100))
def test_a_threshold_follows_the_scores_units_and_rises_for_fewer_alarms(seed, rate, scale, shift):
    scores = np.random.default_rng(seed).lognormal(size=50 + seed)
    tail, moved = Tail.fit(scores), Tail.fit(scores * scale + shift)
    assert moved.threshold(rate) == pytest.approx(tail.threshold(rate) * scale + shift, abs=1e-6)
    assert tail.threshold(rate / 2) >= tail.threshold(rate)
    assert (scores > tail.threshold(rate)).sum() <= max(2, rate * len(scores) + 1)


@given(st.text("=+-@';a \t", max_size=8))
def test_no_text_is_a_formula_in_any_spreadsheet_and_all_of_it_comes_back(text):
    assert not re.search(r"(^|;)[=+\-@\t]", to_cell(text))
    assert from_cell(to_cell(text)) == text

import math

import numpy as np
import pytest
from scipy import stats

import scenes
from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmRule, AlarmSettings, calibrate
from cellwarden.evaluation.thresholds import Tail
from cellwarden.models import HeldOut

THREE_OF_FOUR = AlarmRule(
    threshold=0, k=3, n=4, fps=30, delay_s=0.1, false_alarm_rate=0.01, false_stops_per_hour=1
)


def held_out(scores, disturbed=(), fps=30):
    return HeldOut(scenes.items("day", ["ok"] * len(scores), fps=fps), scores, np.array(disturbed))


def normal(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def bits(text):
    return np.array([character == "1" for character in text])


@pytest.mark.parametrize(
    ("unsafe", "fps", "stops"),
    [
        ("0111000", None, "0001100"),
        ("1011010", None, "0001010"),
        ("1100110", None, "0000000"),
        ("0111000", 30, "0001100"),
        ("0111000", 15, "0011000"),
        ("0100100", 1, "0100100"),
        ("0111110", 60, "0000011"),
        ("", 30, ""),
    ],
)
def test_k_of_n_takes_the_same_time_at_any_rate(unsafe, fps, stops):
    times = None if fps is None else np.arange(len(unsafe)) / fps
    assert THREE_OF_FOUR.stops(bits(unsafe), times).tolist() == bits(stops).tolist()


def test_a_stop_depends_on_no_later_frame():
    unsafe, times = normal(60) > 0, np.cumsum(np.abs(normal(60, 1))) / 30
    whole = THREE_OF_FOUR.stops(unsafe, times)
    for end in range(1, 60):
        assert THREE_OF_FOUR.stops(unsafe[:end], times[:end])[-1] == whole[end - 1]


def test_the_tail_of_an_exponential_is_found_beyond_the_sample():
    scores = stats.expon.ppf((np.arange(400) + 0.5) / 400)
    assert Tail.fit(scores).threshold(1e-4) == pytest.approx(stats.expon.isf(1e-4), rel=0.03)


def test_one_wild_score_in_a_hundred_does_not_set_the_threshold():
    scores = normal(100)
    wild = np.append(scores[:-1], 1e6)
    assert Tail.fit(wild).threshold(0.01) < 1.5 * scores.max()


def test_a_heavy_tail_still_keeps_its_rate():
    scores = np.random.default_rng(0).standard_t(2, 5000)
    rule = calibrate(held_out(scores), AlarmSettings())
    assert stats.t.sf(rule.threshold, 2) < 0.013


def test_scores_may_have_any_sign_and_scale():
    plain = calibrate(held_out(normal(300)), AlarmSettings())
    moved = calibrate(held_out(normal(300) * 50 - 4000), AlarmSettings())
    assert moved.threshold == pytest.approx(plain.threshold * 50 - 4000)
    assert (moved.k, moved.n) == (plain.k, plain.n)


def test_ordinary_change_lifts_the_threshold():
    assert calibrate(held_out(normal(300), normal(300) + 5), AlarmSettings()).threshold > 6.5


def test_false_stops_on_new_correlated_footage_stay_within_the_estimate():
    def footage(count, seed):
        return np.convolve(normal(count + 7, seed), np.ones(8), "valid")

    rule = calibrate(held_out(footage(5000, 0)), AlarmSettings(false_stops_per_hour=30))
    stopped = rule.stops(footage(30 * 3600, 1) > rule.threshold)
    assert (np.diff(stopped.astype(int)) > 0).sum() <= rule.false_stops_per_hour <= 30 + 1e-6
    assert rule.delay_s <= 0.3


def test_ten_seconds_cannot_show_one_stop_an_hour():
    rule = calibrate(held_out(normal(300)), AlarmSettings())
    assert (rule.held_out_stops, rule.held_out_s) == (0, pytest.approx(10))
    assert rule.supported_stops_per_hour == pytest.approx(-math.log(0.05) * 360)
    assert rule.needed_s == pytest.approx(-math.log(0.05) * 3600)


@pytest.mark.parametrize("scores", [[], [1.0], [1.0, np.nan, 2.0]])
def test_too_few_or_broken_scores_are_refused(scores):
    with pytest.raises(InputError):
        calibrate(held_out(np.array(scores)), AlarmSettings())

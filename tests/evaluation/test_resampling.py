import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from cellwarden.evaluation.resampling import Resampler, Standing, standing


def events(count, length, seed=0, lift=1.5):
    """`count` events of each kind, whose frames are near copies of each other."""
    random = np.random.default_rng(seed)
    units = np.repeat(np.arange(2 * count), length)
    unsafe = units >= count
    scores = random.normal(size=2 * count)[units] + random.normal(0, 0.05, len(units))
    return unsafe, units, scores + lift * unsafe


def test_areas_and_their_spread_match_a_plain_bootstrap_with_scikit_learn():
    unsafe, units, scores = events(30, 20)
    areas = Resampler(unsafe, units).areas(scores)
    random = np.random.default_rng(1)
    drawn = [np.r_[random.integers(0, 30, 30), random.integers(30, 60, 30)] for _ in range(300)]
    rows = [(draw[:, None] * 20 + np.arange(20)).ravel() for draw in drawn]
    for metric, plain in (("pr_auc", average_precision_score), ("roc_auc", roc_auc_score)):
        expected = [plain(unsafe[row], scores[row]) for row in rows]
        assert areas[metric].value == pytest.approx(plain(unsafe, scores))
        assert areas[metric].draws.mean() == pytest.approx(np.mean(expected), abs=0.01)
        assert areas[metric].draws.std() == pytest.approx(np.std(expected), rel=0.15)


def test_more_frames_of_the_same_events_do_not_narrow_the_interval():
    unsafe, units, scores = events(12, 1)
    once = Resampler(unsafe, units).areas(scores)["roc_auc"].estimate
    often = Resampler(unsafe.repeat(9), units.repeat(9)).areas(scores.repeat(9))["roc_auc"].estimate
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


def test_the_interval_covers_the_true_area():
    true = 0.8556  # Phi(1.5 / sqrt(2)), for two unit normals 1.5 apart.
    covered = 0
    for seed in range(100):
        unsafe, units, scores = events(10, 3, seed)
        found = Resampler(unsafe, units).areas(scores)["roc_auc"].estimate
        covered += found.low <= true <= found.high
    assert covered >= 90


def test_a_faultless_model_on_few_events_is_not_certain():
    unsafe, units, _ = events(10, 5)
    found = Resampler(unsafe, units).areas(unsafe)["roc_auc"].estimate
    # 0 misses in 10 leaves up to 30.85% unseen, and those would score 0.5.
    assert (found.value, found.low, found.high) == pytest.approx((1, 1 - 0.3085 / 2, 1), abs=1e-4)


def test_too_few_events_give_no_interval():
    unsafe, units, scores = events(5, 200)
    resampler = Resampler(unsafe, units)
    area = resampler.areas(scores)["pr_auc"]
    assert area.estimate.low is None
    assert standing(area.minus(resampler.areas(-scores)["pr_auc"])) == Standing.UNKNOWN
    assert resampler.lacking == "6 separate intrusions (it has 5)"


def test_pairing_shows_a_gain_that_the_two_intervals_hide():
    unsafe, units, scores = events(40, 4)
    resampler = Resampler(unsafe, units)
    plain, lifted, rescaled = (
        resampler.areas(s)["roc_auc"] for s in (scores, scores + 0.3 * unsafe, 7 * scores)
    )
    assert lifted.estimate.low < plain.estimate.high
    assert standing(lifted.minus(plain)) == Standing.BETTER
    assert standing(plain.minus(lifted)) == Standing.WORSE
    assert standing(rescaled.minus(plain)) == Standing.TIE

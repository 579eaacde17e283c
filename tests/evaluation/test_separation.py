"""The paper's statistics, and the pointing game, against scipy and hand calculations."""

import numpy as np
import pytest
from scipy import stats

from cellwarden.evaluation.pointing import box_region, points_at
from cellwarden.evaluation.separation import bell_curve, nearest_distances, overlap, separation
from cellwarden.items import Box


def test_the_distance_is_to_the_nearest_supplementary_frame():
    assert nearest_distances([(3, 4), (10, 1)], [(0, 0), (10, 0)]).tolist() == [5, 1]


def test_a_bell_curve_is_scipy_s_kernel_density():
    sample, grid = np.random.default_rng(0).gamma(2, size=2500), np.linspace(-1, 9, 50)
    assert bell_curve(sample, grid) == pytest.approx(stats.gaussian_kde(sample)(grid))


@pytest.mark.parametrize("apart", [0, 1, 3])
def test_the_overlap_of_two_normal_samples(apart):
    sample = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    # The kernel adds its own variance, by Scott's rule, to the sample's.
    expected = 2 * stats.norm.cdf(-apart / 2 / np.sqrt(1 + 2000**-0.4))
    assert overlap(sample, sample + apart) == pytest.approx(expected, abs=0.002)


def test_the_paper_s_p_value_for_146_ok_and_162_ko_frames_wholly_apart():
    found = separation("ko", np.linspace(2, 4, 162), np.linspace(1e-4, 1e-3, 146))
    assert (found.u, found.median) == (146 * 162, 3)
    assert found.p_value == pytest.approx(7.24e-52, rel=0.005, abs=0)
    assert found.overlap < 1e-9


def test_u_counts_the_pairs_in_which_the_unsafe_frame_is_further():
    found = separation("box", np.array([2.0, 5, 6]), np.array([1.0, 3, 4]))
    # Of the 20 ways to deal 6 ranks, 4 give a U of 7 or more.
    assert (found.u, found.p_value) == (7, pytest.approx(2 * 4 / 20))


def test_distances_that_are_all_alike_overlap_wholly():
    found = separation("box", np.zeros(1), np.zeros(5))
    assert (found.overlap, found.p_value) == (pytest.approx(1), 1)


@pytest.mark.parametrize(("column", "hit"), [(2, True), (4, True), (5, False), (None, False)])
def test_a_peak_counts_on_the_intruder_or_within_a_twentieth_of_the_height(column, hit):
    region = box_region([Box("person", -10, 0, 41, 30)], 200, 100)
    values = np.zeros((10, 20), np.float32)
    if column is not None:
        values[1, column] = 1
    assert points_at(values, region) == hit

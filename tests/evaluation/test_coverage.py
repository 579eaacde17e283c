import math

import numpy as np
import pytest
from scipy.stats import gaussian_kde

from cellwarden.cell.positions import locate
from cellwarden.evaluation.coverage import Position, densest, density, location_map, untested
from cellwarden.items import Box, Item

GRID = 200, 200


def frame(number=1, label="ko", split="test"):
    return Item(number, "", "clip", number, None, "", 200, 100, label, split)


def at(x, y, source="point", **fields):
    return Position(frame(**fields), x, y, source)


def test_the_density_is_scipys_and_each_contour_holds_its_share():
    half = np.random.default_rng(0).normal(0, (0.1, 0.06), (150, 2))
    # Mirrored, so that x and y are uncorrelated and scipy's kernel is upright too.
    places = 0.5 + np.concatenate([half, half * (1, -1)])
    field = density([at(x, y) for x, y in places], GRID)
    y, x = (np.indices(GRID).reshape(2, -1) + 0.5) / 200
    expected = gaussian_kde(places.T)([x, y]).reshape(GRID) / 200**2
    assert np.abs(field - expected).sum() < 0.02
    for percentile in (50, 99):
        region = densest(field, percentile)
        assert expected[region].sum() == pytest.approx(percentile / 100, abs=0.005)
        assert field[region].min() > field[~region].max()


def test_one_test_covers_a_disc_and_training_frames_cover_nothing():
    positions = [at(0.25, 0.5), at(0.3, 0.1, split="train")]
    disc = math.pi * 0.1**2
    assert untested(positions, GRID, None)[1] == pytest.approx(1 - disc, abs=0.001)
    bare, share = untested(positions, GRID, np.array([[True, False]]))
    assert share == pytest.approx(1 - 2 * disc, abs=0.002)
    assert not bare[:, 100:].any()


def test_a_point_comes_before_a_box_and_a_box_before_an_estimate():
    person, outside = Box("person", 0, 0, 100, 20), Box("bystander", 0, 0, 10, 10)
    frames = [frame(1), frame(2), frame(3), frame(4, "ok"), frame(5, None), frame(6)]
    boxes = {1: [person], 2: [person, outside], 3: [outside], 4: [outside], 5: [person]}
    found = locate(frames, {1: (50, 50)}, boxes, dict.fromkeys(range(1, 6), (0.9, 0.9)))
    assert [(p.frame.id, p.frame.label, p.x, p.y, p.source) for p in found] == [
        (1, "ko", 0.25, 0.5, "point"),
        (2, "ko", 0.25, 0.1, "box"),
        (3, "ko", 0.9, 0.9, "estimate"),
        (5, "person", 0.25, 0.1, "box"),
    ]


def test_the_map_marks_estimates_and_keeps_a_label_as_text():
    positions = [at(0.5, 0.5, "estimate", number=7, label="<b>")]
    bare = untested(positions, GRID, None)[0]
    figure = location_map(np.zeros((50, 50, 3), np.uint8), positions, ["<b>"], bare)
    *contours, marks = figure.data
    assert [line.name[:2] for line in contours] == ["50", "75", "90", "99"]
    assert (marks.name, marks.customdata) == ("&lt;b&gt;, estimated", (7,))

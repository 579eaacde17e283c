import numpy as np
import pytest

from cellwarden.cell.pasting import paste, person, thing
from cellwarden.errors import InputError


def floor(level=120):
    return np.full((240, 320, 3), (level + 4, level, level - 4), np.uint8)


def card(rows=40, columns=80):
    return np.full((rows, columns, 4), (220, 30, 30, 255), np.uint8)


@pytest.mark.parametrize("generate", [person, thing])
def test_figures_land_inside_a_coarse_mask_and_show_there(generate):
    mask = np.zeros((24, 32), bool)
    mask[6:18, 16:30] = True
    rng, picture = np.random.default_rng(0), floor()
    for _ in range(100):
        pasted, box = paste(picture, generate(rng), 0.2, rng, mask)
        assert 160 <= box.x0 < box.x1 <= 300
        assert 60 <= box.y0 < box.y1 <= 180
        assert max(box.x1 - box.x0, box.y1 - box.y0) == 48
        assert (pasted != picture)[box.y0 : box.y1, box.x0 : box.x1].any(axis=2).mean() > 0.1
        assert (pasted == picture)[:, :150].all()
    assert (picture == floor()).all()


def test_a_seed_gives_the_same_paste():
    def pasted(seed):
        rng = np.random.default_rng(seed)
        return paste(floor(), person(rng), 0.3, rng)[0]

    assert (pasted(1) == pasted(1)).all()
    assert (pasted(1) != pasted(2)).any()


def test_a_cutout_keeps_its_shape_and_dims_with_the_scene():
    def red(level):
        pasted, box = paste(floor(level), card(), 0.25, np.random.default_rng(0))
        assert (box.x1 - box.x0, box.y1 - box.y0) == (60, 30)
        return pasted[box.y0 + 15, box.x0 + 30, 0]

    assert red(20) < 0.5 * red(150)


def test_a_monochrome_picture_stays_monochrome():
    pasted, _ = paste(np.full((60, 80, 3), 90, np.uint8), card(), 0.5, np.random.default_rng(0))
    assert np.ptp(pasted, axis=2).max() == 0


def test_a_limb_reaches_in_from_the_edge():
    arm = np.zeros((20, 60, 4), np.uint8)
    arm[5:15, :55] = 255
    rng = np.random.default_rng(0)
    assert sum(paste(floor(), arm, 0.2, rng)[1].x0 == 0 for _ in range(40)) > 20


def test_a_mask_of_far_specks_is_still_hit():
    mask = np.zeros((240, 320), bool)
    mask[20, 20] = mask[220, 300] = True
    _, box = paste(floor(), card(), 0.1, np.random.default_rng(0), mask)
    assert mask[box.y0 : box.y1, box.x0 : box.x1].any()


@pytest.mark.parametrize("size", [0.001, 5])
def test_any_size_stays_in_the_picture(size):
    _, box = paste(floor(), card(), size, np.random.default_rng(0))
    assert 0 <= box.x0 < box.x1 <= 320
    assert 0 <= box.y0 < box.y1 <= 240


@pytest.mark.parametrize(
    ("cutout", "size", "mask", "cause"),
    [
        (card()[..., :3], 0.2, None, "alpha"),
        (card() * 0, 0.2, None, "transparent"),
        (card(), float("nan"), None, "size"),
        (card(), 0.2, np.zeros((4, 4), bool), "mask is empty"),
    ],
)
def test_bad_input_is_refused(cutout, size, mask, cause):
    with pytest.raises(InputError, match=cause):
        paste(floor(), cutout, size, np.random.default_rng(0), mask)

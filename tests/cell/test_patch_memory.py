import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import scenes
from cellwarden.cell.disturbances import shifted
from cellwarden.cell.folds import assign_folds, clear_of_cuts
from cellwarden.cell.framing import Framing
from cellwarden.cell.patch_memory import model as patch_memory
from cellwarden.cell.patch_memory import training as patch_training
from cellwarden.cell.patch_memory.memory import cover
from cellwarden.cell.patch_memory.model import PatchMemory
from cellwarden.cell.patch_memory.patches import Search
from cellwarden.cell.patch_memory.study import Study
from cellwarden.errors import InputError
from cellwarden.evaluation.alarm import AlarmSettings, calibrate
from cellwarden.inference.networks import TorchNetwork
from cellwarden.models import Footage
from cellwarden.progress import SILENT

WALK_THROUGH, DEAD = (40, 41), 70


def footage(count, picture=scenes.frame):
    items = scenes.items("day", ["ok"] * count, split="train")
    items = [item._replace(width=scenes.WIDTH, height=scenes.HEIGHT) for item in items]
    return Footage(items, lambda item: picture(item.id))


def fit(*arguments):
    return PatchMemory.fit(footage(*arguments), PatchMemory.Settings(), SILENT)


def unsafe(fitted, picture):
    return fitted.model.read(picture).score > calibrate(fitted.held_out, AlarmSettings()).threshold


@pytest.fixture(scope="module")
def fitted():
    return fit(100, lambda n: scenes.frame(n, "ko" if n in WALK_THROUGH else "ok") * (n != DEAD))


def test_intruders_and_dead_frames_among_the_ok_are_not_learned(fitted):
    assert {item.id for item in fitted.suspects} == {*WALK_THROUGH, DEAD}
    assert not set(fitted.suspects) & set(fitted.held_out.frames)
    assert unsafe(fitted, scenes.frame(500, "ko"))


def test_dim_light_and_another_size_are_no_fault(fitted):
    picture = scenes.frame(500)
    assert not unsafe(fitted, (picture * 0.7).astype(np.uint8))
    assert not unsafe(fitted, cv2.resize(picture, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC))


def test_the_heatmap_peaks_on_the_object(fitted):
    reading = fitted.model.read(scenes.frame(500, "box"))
    heat = cv2.resize(reading.heatmap, (scenes.WIDTH, scenes.HEIGHT))
    y, x = np.unravel_index(heat.argmax(), heat.shape)
    assert (x, y) == pytest.approx((46, 90), abs=14)
    assert reading.score == reading.heatmap.max()


def test_threads_share_one_model(fitted):
    pictures = [scenes.frame(number) for number in range(500, 516)]
    with ThreadPoolExecutor(4) as pool:
        scores = [reading.score for reading in pool.map(fitted.model.read, pictures)]
    assert scores == [fitted.model.read(picture).score for picture in pictures]


def test_scoring_needs_no_torch_and_no_hub(fitted, tmp_path):
    fitted.model.save(tmp_path)
    code = (
        "import pathlib, sys, numpy\n"
        "from cellwarden.cell.patch_memory import model as patch_memory\n"
        "patch_memory.has_cuda = lambda: False\n"
        "model = patch_memory.PatchMemory.load(pathlib.Path(sys.argv[1]))\n"
        "model.read(numpy.random.randint(0, 255, (120, 160, 3), numpy.uint8))\n"
        "assert not {'torch', 'timm', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


@pytest.mark.parametrize("name", ["patch-memory.json", "memory.npz", "encoder.xml"])
def test_a_damaged_model_is_refused(fitted, tmp_path, name):
    fitted.model.save(tmp_path)
    (tmp_path / name).write_text("damaged")
    with pytest.raises(InputError, match="damaged"):
        PatchMemory.load(tmp_path)


def test_a_second_camera_view_is_kept_and_does_not_blind_the_monitor():
    def turned(picture):
        return np.ascontiguousarray(cv2.resize(picture[::-1, :50], (160, 120)))

    fitted = fit(60, lambda n: turned(scenes.frame(n * 110)) if n >= 54 else scenes.frame(n))
    assert not fitted.suspects
    assert not unsafe(fitted, turned(scenes.frame(0)))
    assert unsafe(fitted, scenes.frame(500, "box"))


def test_ten_frames_train_on_the_torch_path_and_nine_are_refused(monkeypatch):
    for module in (patch_memory, patch_training):
        monkeypatch.setattr(module, "has_cuda", lambda: True)
        monkeypatch.setattr(module, "TorchNetwork", partial(TorchNetwork, device="cpu"))
    assert unsafe(fit(10), scenes.frame(500, "ko"))
    with pytest.raises(InputError, match="at least 10 Ok frames"):
        fit(9)


def test_a_short_budget_takes_few_frames_from_all_over_the_footage():
    study = Study.open(footage(20_000), PatchMemory.Settings(minutes=1e-6), SILENT)
    assert [frame.id // 1000 for frame in study.frames] == list(range(20))


@pytest.mark.parametrize(
    ("size", "smallest", "view"),
    [
        ((1920, 1080), 0.1, (368, 208)),
        ((1920, 1080), 0.05, (736, 416)),
        ((1920, 1080), 0.01, (960, 544)),
        ((160, 120), 0.01, (160, 112)),
    ],
)
def test_the_smallest_object_sets_the_resolution(size, smallest, view):
    framing = Framing.choose(*size, None, smallest)
    assert (framing.width, framing.height) == view


@pytest.mark.parametrize("size", [(161, 119), (1920, 1080)])
def test_no_pixel_outside_the_mask_reaches_the_view(size):
    rng = np.random.default_rng(0)
    mask = cv2.circle(np.zeros(size[::-1], np.uint8), (size[0] // 3, 70), size[1] // 2, 1, -1) > 0
    framing = Framing.choose(*size, mask, 0.1)
    picture = rng.integers(0, 256, (*size[::-1], 3), np.uint8)
    changed = np.where(mask[..., None], picture, 255 - picture)
    assert np.array_equal(framing.view(picture), framing.view(changed))
    rows, columns = framing.spread(np.ones(framing.grid, np.float32)).shape
    assert columns / rows == pytest.approx(size[0] / size[1], rel=0.25)


def test_a_creep_brings_in_what_stood_just_outside_the_mask():
    scenery, mask = np.full((200, 300, 3), 90, np.uint8), np.zeros((200, 300), bool)
    mask[40:160, 60:240], scenery[:, 54:60] = True, 250  # a fence along the mask's left edge
    framing, creep = Framing.choose(300, 200, mask, 0.1), np.array([0.02, -0.01])
    crept = framing.crept(framing.view(scenery), scenery, creep)
    assert crept[:, :4].min() == 250
    assert np.abs(crept.astype(int) - framing.view(shifted(scenery, creep))).mean() < 1


def test_the_search_finds_scipy_s_distances():
    rng = np.random.default_rng(0)
    watched = rng.random((9, 14)) < 0.8
    memory, patches = (rng.random((n, 8), np.float32) for n in (200, watched.sum()))
    distances = Search(memory, watched)(patches)
    assert distances[watched] == pytest.approx(cdist(patches, memory).min(1), abs=1e-4)
    assert not distances[~watched].any()


def test_the_memory_keeps_a_rare_patch():
    rng = np.random.default_rng(0)
    candidates = rng.random((5000, 4), np.float32)
    candidates[1234] = 9
    memory, radii = cover(candidates, 144, rng)
    assert (memory == 9).all(1).any()
    assert radii[-1] == pytest.approx(cdist(candidates, memory).min(1).max(), abs=1e-3)


def test_folds_end_with_recordings_or_leave_a_gap():
    frames = [*scenes.items("a", ["ok"] * 30), *scenes.items("b", ["ok"] * 70)]
    folds = assign_folds(frames)
    assert np.bincount(folds).tolist() == [30, 20, 25, 25]
    gaps = np.flatnonzero(~clear_of_cuts(frames, folds))
    assert gaps.tolist() == [48, 49, 50, 51, 73, 74, 75, 76]

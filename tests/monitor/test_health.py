from functools import cache

import cv2
import numpy as np
import pytest

import scenes
from cellwarden.items import Item
from cellwarden.media.video import read_video, write_video
from cellwarden.monitor.health.baseline import BLURRED, COVERED, DAZZLED, Baseline
from cellwarden.monitor.health.camera import FROZEN, MOVED, CameraHealth

SIZE = WIDTH, HEIGHT = 256, 144
FPS = 10


@cache
def floor():
    rng = np.random.default_rng(1)
    picture = np.full((HEIGHT, WIDTH, 3), 110, np.uint8)
    for _ in range(70):
        corner = rng.integers(0, SIZE)
        far = corner + rng.integers(6, 30, 2)
        cv2.rectangle(picture, corner.tolist(), far.tolist(), rng.integers(30, 190, 3).tolist(), -1)
    return picture


def shot(number, change=lambda picture: picture, *, robot=True, noise=2.5):
    """`change` happens before the sensor, which adds its noise."""
    picture = floor().copy()
    if robot:
        cv2.line(picture, (128, 10), (40 + number * 13 % 170, 110), (240, 140, 20), 16)
    grain = np.random.default_rng(number).normal(0, noise, picture.shape)
    return (change(picture) + grain).round().clip(0, 255).astype(np.uint8)


def moved(across=0.0, down=0.0, degrees=0.0, zoom=1.0):
    warp = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), degrees, zoom)
    warp[:, 2] += across * WIDTH, down * HEIGHT
    return lambda picture: cv2.warpAffine(picture, warp, SIZE, borderMode=cv2.BORDER_REFLECT)


def learn(pictures, mask=None):
    items = [
        Item(at, "", "day", at, None, str(hash(p.tobytes())), *p.shape[1::-1], "ok", "train")
        for at, p in enumerate(pictures)
    ]
    return Baseline.learn(items, lambda item: pictures[item.id], mask)


@pytest.fixture(scope="module")
def baseline():
    return learn([shot(number) for number in range(20)])


def faults(baseline, pictures):
    health, found = CameraHealth(baseline), []
    for number, picture in enumerate(pictures):
        found.append(health.fault(picture, number / FPS))
        if health.is_due(number / FPS):
            health.look(picture, number / FPS)
    return found


def through_h264(pictures, folder, crf):
    write_video(folder / "clip.mp4", pictures, FPS, crf)
    return [frame.picture() for frame in read_video(folder / "clip.mp4", "clip")]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda p: p * 0 + 12, COVERED),
        (lambda p: p * 0 + 120, COVERED),
        (lambda p: np.hstack([p[:, :128] * 0 + 20, p[:, 128:]]), COVERED),
        (lambda p: p * 0.08, COVERED),
        (lambda p: p * 0 + 255, DAZZLED),
        (lambda p: p * 3.5, DAZZLED),
        (lambda p: p * 0.2 + 200, DAZZLED),
        (lambda p: cv2.GaussianBlur(p, (0, 0), 2.5), BLURRED),
        (lambda p: cv2.GaussianBlur(p, (0, 0), 7), BLURRED),
        (moved(across=0.04), MOVED),
        (moved(down=-0.08), MOVED),
        (moved(degrees=6), MOVED),
        (moved(zoom=1.15), MOVED),
        (moved(across=0.3), "camera"),
        (lambda p: p[::-1, ::-1], "the camera has moved"),
    ],
)
def test_a_spoiled_picture_is_a_fault_within_a_second_and_no_longer_than_it_lasts(
    baseline, change, reason
):
    spoiled = range(3, 11)
    found = faults(baseline, [shot(n, change) if n in spoiled else shot(n) for n in range(13)])
    assert found[:3] == [""] * 3
    assert all(reason.lower() in fault.lower() for fault in found[8:11])
    assert found[12] == ""


def test_a_camera_that_is_wrong_from_the_start_is_never_trusted(baseline):
    assert set(faults(baseline, [shot(n, moved(across=0.06)) for n in range(5)])) == {MOVED}


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p * 0.55,
        lambda p: p * 1.3,
        lambda p: p * np.linspace(0.7, 1.3, WIDTH)[:, None],
        lambda p: p + np.random.default_rng(p.sum()).normal(0, 8, p.shape),
        moved(across=0.02, down=-0.02),
        moved(degrees=1),
    ],
)
def test_ordinary_change_is_no_fault(baseline, change):
    assert not any(faults(baseline, [shot(n, change) for n in range(100, 110)]))


def test_a_camera_that_stood_in_two_places_may_stand_in_either_but_not_be_knocked():
    loose = learn([shot(n, moved(across=0.07 * (n % 2))) for n in range(20)])
    for place in (0, 0.07):
        assert not any(faults(loose, [shot(n, moved(across=place)) for n in range(30, 36)]))
    knock = [shot(n, moved(across=0.07 * (n > 2)), robot=False) for n in range(20)]
    assert faults(loose, knock)[-1] == MOVED


def test_a_tremble_is_no_fault(baseline):
    pictures = [shot(n, moved(across=0.05 * (n in (4, 5)))) for n in range(10)]
    assert not any(faults(baseline, pictures))


def test_glare_outside_the_mask_counts_for_nothing():
    mask = np.arange(WIDTH) > 0.55 * WIDTH + np.zeros((HEIGHT, 1))
    masked = learn([shot(number) for number in range(12)], mask)
    sun = [shot(n, lambda p: np.hstack([p[:, :96] * 0 + 255, p[:, 96:]])) for n in range(6)]
    assert not any(faults(masked, sun))


def test_a_change_of_resolution_is_a_fault_at_once(baseline):
    sizes = [(512, 288), (512, 288), SIZE, (512, 288)]
    found = faults(baseline, [cv2.resize(shot(n), size) for n, size in enumerate(sizes)])
    assert found == ["", "", "The resolution has changed from 512×288 to 256×144", ""]
    for size in ((128, 72), (320, 240)):
        assert "resolution" in faults(baseline, [cv2.resize(shot(0), size)])[0]


@pytest.mark.parametrize("crf", [None, 18, 23])
def test_a_frozen_picture_is_a_fault_within_a_second(baseline, tmp_path, crf):
    pictures = [shot(min(number, 19), noise=4) for number in range(40)]
    found = faults(baseline, through_h264(pictures, tmp_path, crf) if crf else pictures)
    assert set(found[:20]) == {""}
    assert set(found[29:]) == {FROZEN}


def test_a_picture_that_is_frozen_from_the_start_is_found(baseline):
    assert faults(baseline, [shot(0)] * 10)[-1] == FROZEN


@pytest.mark.parametrize(("crf", "noise"), [(None, 1), (18, 2), (23, 1), (23, 4), (30, 2)])
def test_a_still_cell_is_no_fault_also_through_h264(baseline, tmp_path, crf, noise):
    pictures = [shot(number, robot=False, noise=noise) for number in range(60)]
    assert not any(faults(baseline, through_h264(pictures, tmp_path, crf) if crf else pictures))


def test_a_stream_that_sends_each_frame_three_times_is_not_frozen(baseline):
    assert not any(faults(baseline, [shot(number // 3, robot=False) for number in range(45)]))


def test_a_camera_that_repeated_its_pixels_in_training_may_do_so_live_and_that_is_said():
    quiet = learn([shot(number // 5, noise=0) for number in range(20)])
    assert not any(faults(quiet, [shot(0, noise=0)] * 15))
    assert "freeze shows only in the timestamps" in quiet.notes[0]


def test_the_test_scene_is_healthy_with_a_person_in_it():
    known = learn([scenes.frame(number) for number in range(20)])
    assert not any(faults(known, [scenes.frame(n, "ko") for n in range(50, 60)]))


@pytest.mark.parametrize("scene", ["station", "walkway", "robot"])
def test_real_footage_is_no_fault(real_data, scene):
    def read(folder):
        files = sorted((real_data / "cell" / scene / folder).iterdir())
        return [cv2.imread(str(file))[..., ::-1].copy() for file in files]

    assert not any(faults(learn(read("train/ok")), read("test/ok")))

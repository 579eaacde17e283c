"""Tiny work cycles: a block visits four stations, and leaves a mark at each."""

import cv2
import numpy as np

import scenes

STATIONS = [(25, 25), (135, 25), (135, 95), (25, 95)]
HOME = (80, 60)
FPS = 5
# Frames for the way to each station and for the way back: 2 s a step.
LEG = 5
QUICK = {"places": 30, "frames_per_second": FPS}
_FLOOR = scenes.frame(0)[40:, :].repeat(2, 0)[: scenes.HEIGHT]


def pictures(seed, order=(0, 1, 2, 3), pace=1.0, loose=None, pause_at=None):
    """`loose` is the station whose mark comes out wrong."""
    rng = np.random.default_rng(seed)
    stops = np.array([point for n in order for point in (HOME, STATIONS[n])] + [HOME], float)
    stops += rng.normal(0, 1, stops.shape)
    legs = [*np.arange(0, len(stops) - 1, pace / LEG), len(stops) - 1]
    if pause_at:
        legs[pause_at:pause_at] = [legs[pause_at]] * 6 * FPS
    light, shown = rng.uniform(0.9, 1.1), []
    for leg in legs:
        picture = _FLOOR.copy()
        for number, station in enumerate(order):
            if leg > 2 * number + 1:
                colour = (220, 20, 200) if station == loose else (20, 60, 200)
                cv2.circle(picture, STATIONS[station], 12, colour, -1)
        x, y = (round(np.interp(leg, range(len(stops)), along)) for along in stops.T)
        cv2.rectangle(picture, (x - 14, y - 14), (x + 14, y + 14), (240, 170, 20), -1)
        lit = picture * light + rng.normal(0, 2, (*picture.shape[:2], 1))
        shown.append(lit.clip(0, 255).astype(np.uint8))
    return shown


def timed(shown):
    return [(number / FPS, picture) for number, picture in enumerate(shown)]


def write(path, seed, **how):
    return scenes.write_video(path, pictures(seed, **how), FPS)


def write_line(root, train=5):
    for seed in range(train):
        write(root / f"train/ok/cycle-{seed}.mp4", seed, pace=0.9 + 0.05 * seed)
    write(root / "test/ok/slow.mp4", 20, pace=0.7)
    write(root / "test/missing/no-third.mp4", 21, order=(0, 1, 3))
    write(root / "test/exchanged/swapped.mp4", 22, order=(0, 2, 1, 3))
    return root

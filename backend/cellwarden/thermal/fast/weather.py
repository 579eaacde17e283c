"""What another season, or another camera's gain, does to a patch of a frame."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.media.raw import Grey
from cellwarden.thermal.boxes import Corners

FADED, BENT, INVERTED, BLURRED, NOISY = 0.4, 0.3, 0.15, 0.25, 0.4
"""The share of patches that gets each change."""
_LEVELS = np.arange(256, dtype=np.float32)


def weathered(patch: Grey, objects: Corners, harshness: float, rng: np.random.Generator) -> Grey:
    """`harshness`, from 0 to 1, scales how often the changes come that alter what is warm."""
    if len(objects) and rng.random() < harshness * FADED:
        patch = _faded(patch, objects, rng)
    if rng.random() < harshness * BENT:
        curve = np.interp(_LEVELS, np.linspace(0, 255, 6), 70 * rng.uniform(-0.3, 1, 6).cumsum())
    else:
        curve = 255 * (_LEVELS / 255) ** math.exp(rng.uniform(-0.4, 0.4))
    gain = math.exp(rng.uniform(-0.7, 0.35)) * (-1 if rng.random() < harshness * INVERTED else 1)
    shown = np.asarray(cv2.LUT(patch, (curve * gain).astype(np.float32)), np.float32)
    shown += rng.uniform(70, 180) - cv2.mean(shown)[0]
    if rng.random() < BLURRED:
        cv2.GaussianBlur(shown, (0, 0), rng.uniform(0.4, 1.1), shown)
    if rng.random() < NOISY:
        shown += rng.standard_normal(shown.shape, np.float32) * rng.uniform(0, 3)
    return _grey(shown)


def cluttered(patch: Grey, ground: Grey, rng: np.random.Generator) -> Grey:
    """With another patch's pattern laid over it, as sun and shade would lay one."""
    pattern = ground - np.float32(cv2.mean(ground)[0])
    return _grey(patch + pattern * np.float32(rng.uniform(-0.6, 0.6)))


def _faded(patch: Grey, objects: Corners, rng: np.random.Generator) -> Grey:
    """On a warm day people hardly stand out from the ground, and their clothes may be cooler."""
    wider = np.ones((3, int(1.2 * (objects[:, 2] - objects[:, 0]).max() + 3) | 1), np.uint8)
    ground = cv2.morphologyEx(cv2.blur(patch, (3, 3)), cv2.MORPH_OPEN, wider)
    warmth = cv2.subtract(patch, cv2.blur(ground, (5, 5)))
    inside = np.zeros(patch.shape, np.float32)
    for x0, y0, x1, y1 in np.maximum(np.add(objects, (-2, -2, 3, 3)), 0).astype(int):
        inside[y0:y1, x0:x1] = 1
    mean, spread = cv2.meanStdDev(warmth, mask=inside.astype(np.uint8))
    skin = float(mean[0, 0] + 1.5 * spread[0, 0]) + 1
    left = _LEVELS
    if rng.random() < 0.5:
        clothes = rng.uniform(0.4, 0.9)
        shares = [0, -rng.uniform(0, 0.6), -rng.uniform(0, 0.5), rng.uniform(0, 0.6), 1]
        left = skin * np.interp(_LEVELS / skin, [0, 0.6 * clothes, clothes, 1, 1.5], shares)
    change = cv2.LUT(warmth, (rng.uniform(0.15, 0.6) * left - _LEVELS).astype(np.float32))
    return _grey(patch + cv2.blur(inside, (5, 5)) * change)


def _grey(levels: NDArray[np.number]) -> Grey:
    return np.asarray(cv2.convertScaleAbs(np.maximum(levels, 0)), np.uint8)

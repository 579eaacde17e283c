"""Generated people and things, to paste into Ok frames. Variety counts for more than likeness."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Cutout = NDArray[np.uint8]
"""(height, width, 4) RGBA, with straight alpha."""
_Vector = NDArray[np.float64]

# Figures are drawn in a square of this many pixels, from -1 to 1. Encoders see them no larger.
_SIDE = 112
_WORKWEAR = ((215, 235, 40), (250, 120, 25), (30, 45, 90), (45, 85, 160), (235, 235, 230))


def person(rng: Generator) -> Cutout:
    """A person from above or from the side, or one arm or leg with a cut end."""
    canvas = np.zeros((_SIDE, _SIDE, 4), np.uint8)
    view = rng.random()
    if view < 0.2:
        _draw_limb(canvas, rng)
        limb = _finish(canvas, rng)[:, 2:]
        return np.ascontiguousarray(np.rot90(limb, int(rng.integers(4))))
    _draw_body(canvas, rng, rise=rng.uniform(0.05, 0.35) if view < 0.55 else rng.uniform(0.5, 1))
    upright = view > 0.75
    return _finish(_turn(canvas, rng.normal(0, 8) if upright else rng.uniform(0, 360)), rng)


def thing(rng: Generator) -> Cutout:
    """A case, a bundle, a long tool, a frame or a cable, in one or two colours."""
    canvas = np.zeros((_SIDE, _SIDE, 4), np.uint8)
    main, trim = _colour(rng), _colour(rng)
    half = rng.uniform(0.25, 0.65)
    corners = np.array([(-0.65, -half), (0.65, -half), (0.65, half), (-0.65, half)])
    match rng.integers(5):
        case 0:
            _fill(canvas, corners, main * rng.uniform(0.5, 0.9))
            _fill(canvas, corners * rng.uniform(0.75, 1) + rng.normal(0, 0.05, 2), main)
            _stroke(canvas, rng.uniform(-1, 1, (2, 2)) * half, rng.uniform(0.04, 0.25), trim)
        case 1:
            around = np.linspace(0, 2 * np.pi, 10, endpoint=False)
            ring = np.column_stack([np.cos(around), np.sin(around)]) * (0.75, half + 0.1)
            _fill(canvas, ring * rng.uniform(0.7, 1.1, (10, 1)), main)
            _stroke(canvas, rng.normal(0, 0.15, (3, 2)), rng.uniform(0.04, 0.3), trim)
        case 2:
            _stroke(canvas, [(-0.7, 0), (0.5, 0)], rng.uniform(0.1, 0.35), main)
            head = rng.uniform((0.3, -0.5), (0.6, 0)), rng.uniform((0.3, 0), (0.6, 0.5))
            _stroke(canvas, head, rng.uniform(0.15, 0.4), trim)
        case 3:
            _stroke(canvas, corners[[0, 1, 2, 3, 0]], rng.uniform(0.06, 0.16), main)
            for x in np.linspace(-0.65, 0.65, rng.integers(3, 7))[1:-1]:
                _stroke(canvas, [(x, -half), (x, half)], rng.uniform(0.06, 0.3), trim)
        case _:
            along = np.linspace(0, rng.uniform(5, 16), 60)[:, None]
            waves = np.sin(along * rng.uniform(0.7, 1.3, 2) + (0, rng.uniform(1, 2)))
            cable = waves * (0.5, half) + 0.15 * np.sin(along * rng.uniform(0.2, 2, 2))
            _stroke(canvas, cable, rng.uniform(0.05, 0.12), main)
    return _finish(_turn(canvas, rng.uniform(0, 360)), rng)


def _draw_body(canvas: Cutout, rng: Generator, rise: float) -> None:
    """`rise` is 0 from straight above, where only the stride shows, and 1 from the side."""
    top, trousers, skin = _colour(rng), _colour(rng), _skin(rng)
    build = rng.uniform(0.85, 1.25) * (1.7 - 0.9 * rise)
    stride = rng.uniform(-0.55, 0.55) * (1.1 - rise)
    neck, hips = np.array([0, -0.55 * rise]), np.array([rng.normal(0, 0.03), 0.05 * rise])
    for side in (-1, 1):
        hip = hips + np.array([side * 0.08 * build, 0])
        foot = hip + np.array([side * rng.uniform(-0.03, 0.2), 0.72 * rise + side * stride])
        knee = (hip + foot) / 2 + rng.normal(0, 0.04, 2)
        _stroke(canvas, [hip, knee, foot], 0.15 * build, trousers * rng.uniform(0.8, 1))
        _stroke(canvas, [foot, foot + rng.normal(0, 0.05, 2)], 0.12 * build, _colour(rng) * 0.4)
    _stroke(canvas, [neck + np.array([0, 0.1 * rise]), hips], 0.33 * build, top)
    shoulder = np.array([0.17 * build, 0])
    _stroke(canvas, [neck - shoulder, neck + shoulder], 0.19 * build, top)
    sleeve, banded = top if rng.random() < 0.6 else _colour(rng), rng.random() < 0.3
    for side in (-1, 1):
        if banded:
            _stroke(canvas, np.array([neck, hips]) + side * shoulder / 2, 0.04, np.full(3, 215.0))
        start = neck + side * shoulder
        elbow = start + rng.normal((side * 0.08, 0.25 * rise), 0.08)
        hand = elbow + rng.normal((0, 0.45 * rise - 0.2), 0.13)
        _stroke(canvas, [elbow, hand], 0.09 * build, skin)
        cuff = elbow + (hand - elbow) * rng.choice([0.1, 0.8])
        _stroke(canvas, [start, elbow, cuff], 0.11 * build, sleeve * rng.uniform(0.8, 1))
    head = neck + rng.normal((0, -0.06 - 0.1 * rise), 0.02)
    _stroke(canvas, [head, head], 0.21 * build, skin)
    crown = head + rng.normal((0, -0.04), 0.015)
    cover = _colour(rng) if rng.random() < 0.5 else skin * rng.uniform(0.1, 0.7)
    _stroke(canvas, [crown, crown], rng.uniform(0.17, 0.23) * build, cover)


def _draw_limb(canvas: Cutout, rng: Generator) -> None:
    joint, end = rng.normal((-0.2, 0), 0.1), rng.normal((0.45, 0), (0.05, 0.25))
    width, cloth = rng.uniform(0.26, 0.42), _colour(rng)
    tip = _skin(rng) if rng.random() < 0.5 else _colour(rng)
    _stroke(canvas, [joint, end], width * 0.65, tip)
    for _ in range(4):
        _stroke(canvas, [end, end + rng.normal((0.25, 0), (0.04, 0.09))], width * 0.35, tip)
    cuff = joint + (end - joint) * rng.uniform(0.1, 0.85)
    _stroke(canvas, [rng.normal((-1.2, 0), (0, 0.15)), joint, cuff], width, cloth)


def _colour(rng: Generator) -> _Vector:
    kind = rng.random()
    if kind < 0.25:
        return np.array(_WORKWEAR[rng.integers(len(_WORKWEAR))]) * rng.uniform(0.7, 1)
    if kind < 0.6:
        return rng.uniform(20, 220) + rng.uniform(-12, 12, 3)
    return rng.uniform(10, 235, 3)


def _skin(rng: Generator) -> _Vector:
    return np.array([235, 180, 150]) * rng.uniform(0.3, 1)


def _pixels(points: ArrayLike) -> NDArray[np.int32]:
    return np.rint((np.asarray(points) + 1) * _SIDE / 2).astype(np.int32)


def _stroke(canvas: Cutout, points: ArrayLike, width: float, colour: _Vector) -> None:
    thickness = max(2, round(width * _SIDE / 2))
    cv2.polylines(canvas, [_pixels(points)], False, (*colour, 255), thickness)


def _fill(canvas: Cutout, points: ArrayLike, colour: _Vector) -> None:
    cv2.fillPoly(canvas, [_pixels(points)], (*colour, 255))


def _turn(canvas: Cutout, degrees: float) -> Cutout:
    turn = cv2.getRotationMatrix2D((_SIDE / 2, _SIDE / 2), degrees, 1)
    turned = cv2.warpAffine(canvas, turn, (_SIDE, _SIDE))
    # Blending with the empty canvas has premultiplied the edge.
    return np.asarray(cv2.cvtColor(turned, cv2.COLOR_mRGBA2RGBA))


def _finish(canvas: Cutout, rng: Generator) -> Cutout:
    """Crop, round off under a light from any side, and add folds and grain."""
    x, y, width, height = cv2.boundingRect(canvas[..., 3].copy())
    drawn = canvas[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    shape = drawn.shape[1], drawn.shape[0]
    relief = cv2.blur(drawn[..., 3].astype(np.float32) / 255, (9, 9))
    across, down = rng.normal(0, 0.22, 2).tolist()
    light = 0.65 + 0.4 * relief
    light += across * cv2.Sobel(relief, -1, 1, 0) + down * cv2.Sobel(relief, -1, 0, 1)
    for cells, most in ((rng.integers(4, 14, 2), 0.16), (rng.integers(12, 48, 2), 0.1)):
        folds = rng.standard_normal(tuple(cells), np.float32) * rng.uniform(0.01, most)
        light += cv2.resize(folds, shape)
    gain = cv2.merge([light, light, light, np.ones_like(light)])
    return np.asarray(cv2.multiply(drawn, gain, dtype=cv2.CV_8U))

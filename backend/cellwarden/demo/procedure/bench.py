"""The bench as an overhead camera sees it."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.demo.procedure.work import PARTS, Point, Work
from cellwarden.media.images import Picture

WIDTH, HEIGHT, FPS = 320, 240, 10
SLEEVES = ((52, 84, 140), (120, 124, 130), (38, 52, 88))
GLOVE, SHOULDER = (226, 222, 208), (175, 330)
# OpenCV draws to a sixteenth of a pixel with this shift.
_SHIFT = 4
_NOISES = 7


def film(work: Work, rng: np.random.Generator, zoom: float = 1.0) -> Iterator[Picture]:
    """Light, sleeve, noise and the camera's aim differ by cycle. A `zoom` under 1 stands back."""
    centre = np.array([WIDTH, HEIGHT]) / 2
    pen = _Pen(zoom, centre * (1 - zoom) + rng.normal(0, 0.6, 2))
    scene = _scene(pen)
    sleeve = SLEEVES[rng.integers(len(SLEEVES))]
    shoulder = SHOULDER + rng.normal(0, (14, 4))
    down, across = np.mgrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    slope = 1 + rng.normal(0, 0.05) * across + rng.normal(0, 0.05) * down
    light = slope[..., None] * rng.uniform(0.8, 1.15) * rng.normal(1, 0.02, 3)
    gain = (light * 128).astype(np.uint8)
    noise = (rng.standard_normal((_NOISES, HEIGHT, WIDTH, 3), np.float32) * 3).astype(np.int8)
    for number in range(round(work.seconds * FPS)):
        hand, parts = work.at(number / FPS)
        picture = scene.copy()
        for part, (x, y, angle) in parts:
            pen.box(picture, (x + 1, y + 1.5), part.size, angle, (28, 34, 30))
            pen.box(picture, (x, y), part.size, angle, part.colour)
            rib = tuple(min(255, level + 45) for level in part.colour)
            pen.box(picture, (x, y), (part.size[0] * 0.7, 2), angle, rib)
        _arm(pen, picture, shoulder, hand + rng.normal(0, 0.25, 2), sleeve)
        lit = cv2.multiply(picture, gain, scale=rng.normal(1, 0.004) / 128)
        yield np.asarray(cv2.add(lit, noise[rng.integers(_NOISES)], dtype=cv2.CV_8U), np.uint8)


class _Pen:
    def __init__(self, zoom: float, origin: Point) -> None:
        self._zoom = zoom
        self._origin = origin

    def fill(self, picture: Picture, corners: NDArray[np.float64], colour: Sequence[int]) -> None:
        fine = np.rint((corners * self._zoom + self._origin) * 2**_SHIFT).astype(np.int32)
        cv2.fillConvexPoly(picture, fine, colour, cv2.LINE_AA, _SHIFT)

    def box(
        self,
        picture: Picture,
        centre: Sequence[float] | Point,
        size: Sequence[float],
        angle: float,
        colour: Sequence[int],
    ) -> None:
        corners = cv2.boxPoints((tuple(map(float, centre)), tuple(map(float, size)), float(angle)))
        self.fill(picture, np.asarray(corners, np.float64), colour)


def _scene(pen: _Pen) -> Picture:
    """The paper's green mat, with a tray for each part and the chassis in its jig."""
    grain = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 22, (HEIGHT, WIDTH)), (0, 0), 1.6)
    picture = (np.array([58, 128, 92]) + grain[..., None]).astype(np.uint8)
    for part in PARTS:
        across = max(46, part.size[0] + 24)
        pen.box(picture, part.tray, (across, 44), 0, (120, 126, 134))
        pen.box(picture, part.tray, (across - 5, 39), 0, (168, 174, 180))
    for x, y in ((120, 84), (200, 84), (120, 142), (200, 142)):
        pen.box(picture, (x, y), (10, 20), 0, (30, 30, 32))
    pen.box(picture, (160, 112), (72, 92), 0, (150, 152, 156))
    pen.box(picture, (160, 112), (64, 84), 0, (196, 198, 200))
    pen.box(picture, (160, 78), (52, 7), 0, (170, 48, 44))
    return picture


def _arm(pen: _Pen, picture: Picture, shoulder: Point, hand: Point, sleeve: Sequence[int]) -> None:
    along = (hand - shoulder) / np.linalg.norm(hand - shoulder)
    aside = np.array([-along[1], along[0]])

    def limb(start: Point, end: Point, wide: float, narrow: float, colour: Sequence[int]) -> None:
        corners = start + aside * wide, start - aside * wide, end - aside * narrow
        pen.fill(picture, np.array([*corners, end + aside * narrow]), colour)

    wrist, knuckles = hand - along * 30, hand - along * 11
    limb(shoulder - along * 250, wrist, 32, 9, sleeve)
    limb(shoulder - along * 250, wrist, 9, 2, [level + 16 for level in sleeve])
    limb(wrist, knuckles, 7, 10, GLOVE)
    for finger, length in ((-8, 9), (-3, 14), (2.5, 14), (8, 11)):
        root = knuckles + aside * finger
        limb(root, root + along * length - aside * finger * 0.15, 2, 1.4, GLOVE)

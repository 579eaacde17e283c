"""People and cobots, as warm rods."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.demo.thermal.camera import Limb, Point, Thing

Vector = NDArray[np.float64]
TABLE_M = 0.7
_UP = np.array([0.0, 0.0, 1.0])


def _limb(start: Vector, end: Vector, radius: float, celsius: float) -> Limb:
    return Limb((start[0], start[1], start[2]), (end[0], end[1], end[2]), radius, celsius)


@dataclass(frozen=True)
class Participant:
    height: float
    build: float
    shirt: float
    trousers: float
    hair: float
    skin: float
    short_sleeves: bool

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        lows, highs = (1.58, 0.85, 27, 26, 27, 33), (1.92, 1.2, 31.5, 29.5, 31, 35)
        height, build, shirt, trousers, hair, skin = rng.uniform(lows, highs)
        return cls(height, build, shirt, trousers, hair, skin, rng.random() < 0.5)

    def pose(
        self,
        spot: Vector,
        heading: float,
        stride: float,
        squat: float = 0,
        stretch: float = 0,
        grip: Point | None = None,
    ) -> Thing:
        """`stride` runs from -1 to 1, `squat` and `stretch` from 0 to 1. A hand is at `grip`."""
        size, ground = self.height / 1.75, np.array([*spot, 0.0])
        ahead = np.array([math.cos(heading), math.sin(heading), 0]) * size
        aside, up = np.cross(ahead, _UP), _UP * size
        hips = ground + up * (0.93 - 0.48 * squat) - ahead * 0.2 * squat
        neck = hips + up * (0.55 - 0.08 * squat) + ahead * 0.28 * squat
        head = neck + up * 0.15
        limbs = [
            _limb(hips + up * 0.1, neck - up * 0.13, 0.15 * self.build, self.shirt),
            _limb(neck, head, 0.055, self.skin),
            _limb(head, head + up * 0.03, 0.098, self.hair),
            _limb(head + ahead * 0.05, head + ahead * 0.05 - up * 0.04, 0.072, self.skin),
        ]
        for side in (-1, 1):
            hip = hips + aside * side * 0.09
            foot = ground + aside * side * 0.11 + ahead * side * stride * 0.3 + up * 0.05
            knee = (hip + foot) / 2 + ahead * (0.05 + 0.35 * squat)
            shoulder = neck + aside * side * 0.19 * self.build - up * 0.07
            lift = 0.12 + 1.5 * stretch
            arm = aside * side * math.sin(lift) - up * math.cos(lift) - ahead * side * stride * 0.35
            hand = np.array(grip) if grip and side > 0 else shoulder + 0.6 * arm
            elbow = (shoulder + hand) / 2 - up * 0.04
            limbs += [
                _limb(hip, knee, 0.085 * self.build, self.trousers),
                _limb(knee, foot, 0.06, self.trousers - 0.6),
                _limb(foot, foot + ahead * 0.15, 0.045, 25.5),
                _limb(neck - up * 0.07, shoulder, 0.065, self.shirt + 0.7),
                _limb(shoulder, elbow, 0.052, self.shirt),
                _limb(elbow, hand, 0.04, self.skin - 1 if self.short_sleeves else self.shirt - 0.5),
                _limb(hand, hand, 0.048, self.skin - 1.5),
            ]
        return Thing("person", limbs)


@dataclass(frozen=True)
class Cobot:
    """An arm on a table. Its motors make its joints about as warm as a person."""

    x: float
    y: float
    link_m: float

    def joints(self, turn: float, lean: float, bend: float) -> list[Vector]:
        outward = np.array([math.cos(turn), math.sin(turn), 0])
        joints = [np.array([self.x, self.y, TABLE_M + z]) for z in (0.06, 0.36)]
        for angle, length in ((lean, 1), (lean + bend, 1), (lean + 1.5 * bend, 0.35)):
            step = outward * math.sin(angle) + _UP * math.cos(angle)
            joints.append(joints[-1] + step * length * self.link_m)
        return joints

    def pose(self, joints: list[Vector], celsius: float) -> Thing:
        radii = np.array([0.21, 0.18, 0.16, 0.12]) * self.link_m
        links = [
            _limb(start, end, radius, celsius - 2.5 - at / 2)
            for at, ((start, end), radius) in enumerate(zip(pairwise(joints), radii, strict=True))
        ]
        motors = [
            _limb(joint, joint, 1.12 * radius, celsius)
            for joint, radius in zip(joints[1:], radii, strict=False)
        ]
        return Thing("robot", links + motors)

    def table(self, celsius: float) -> Thing:
        centre = np.array([self.x, self.y, 0])
        legs = [centre + np.array([x, y, 0]) for x in (-0.3, 0.3) for y in (-0.25, 0.25)]
        limbs = [_limb(leg, leg + _UP * (TABLE_M - 0.05), 0.025, celsius - 0.8) for leg in legs]
        for y in np.linspace(-0.25, 0.25, 5):
            ends = (centre + np.array([x, y, TABLE_M - 0.04]) for x in (-0.3, 0.3))
            limbs.append(_limb(next(ends), next(ends), 0.04, celsius + 0.9))
        return Thing(None, limbs)

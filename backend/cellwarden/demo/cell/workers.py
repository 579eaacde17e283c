"""People: what they wear, where they go, and how they stand."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from cellwarden.demo.cell.fence import DOOR_X, FRONT, LEFT, RIGHT
from cellwarden.demo.cell.solids import BLACK, Colour, Point, Solids, Spot, between, shaded

# From the door to each place of work, clear of the machinery.
ROUTES: tuple[tuple[Spot, ...], ...] = (
    ((-1.5, 1.15), (-2.3, 0.6), (-2.55, -0.3)),
    ((0.5, 1.1), (0.85, 0.3), (1.4, -0.1), (2.2, -0.05)),
    ((-0.65, 0.4), (-0.7, -0.35)),
    ((0.6, 1.4), (2.0, 1.45)),
    ((0.6, 1.0), (0.8, 0.0), (0.65, -0.7)),
    ((-1.9, 1.15),),
    ((-0.65, 0.3), (-0.9, -0.3), (-2.0, -0.4)),
    ((0.75, 0.7), (0.7, -0.7), (0.5, -1.4), (0.1, -1.5)),
)
# The last of each is as grey as the floor.
_TOPS = ((38, 52, 88), (52, 92, 150), (48, 50, 54), (150, 48, 44), (214, 214, 208), (136, 138, 134))
_TROUSERS = ((36, 46, 74), (44, 45, 48), (66, 86, 116), (112, 112, 106))
_VESTS = ((198, 222, 56), (240, 120, 40))
_REFLECTOR = (222, 224, 222)
_HELMETS = ((232, 232, 226), (228, 194, 48), (50, 98, 180))
_HAIR = ((36, 30, 28), (84, 60, 42), (150, 126, 88), (140, 138, 134))
_SKINS = ((224, 176, 148), (190, 138, 104), (116, 80, 60))


@dataclass(frozen=True)
class Outfit:
    top: Colour
    trousers: Colour
    vest: Colour | None
    head: Colour
    helmet: bool
    skin: Colour
    build: float


@dataclass(frozen=True)
class Pose:
    spot: Spot
    heading: float
    stride: float = 0
    """From -1 to 1: how far the left foot is ahead."""
    crouch: float = 0
    """From 0, upright, to 1."""
    reach: float = 0
    """From 0 to 1: how far the right arm is stretched out."""
    step: float = 0
    """From 0 to 1: how far the right leg is."""


def dress(rng: Generator) -> Outfit:
    def one_of(colours: tuple[Colour, ...]) -> Colour:
        return shaded(colours[rng.integers(len(colours))], rng.uniform(0.88, 1.08))

    helmet = rng.random() < 0.5
    vest = one_of(_VESTS) if rng.random() < 0.35 else None
    head, build = one_of(_HELMETS if helmet else _HAIR), rng.uniform(0.95, 1.15)
    return Outfit(one_of(_TOPS), one_of(_TROUSERS), vest, head, helmet, one_of(_SKINS), build)


def walk_in(route: int, fps: float, rng: Generator) -> list[Pose]:
    """In by the door, some work standing or crouched, and out again. One pose a frame."""
    inside = [(x + rng.normal(0, 0.06), y + rng.normal(0, 0.06)) for x, y in ROUTES[route]]
    path = [(DOOR_X + rng.uniform(-1, 1), 3.1), (DOOR_X, 2.1), (DOOR_X, 1.35), *inside]
    there = _walk(path, fps, rng)
    crouch = rng.choice([0.15, 0.6, 1])
    work = [
        Pose(there[-1].spot, there[-1].heading + turn, 0.3, crouch, rng.uniform(0.2, 0.9))
        for turn in np.cumsum(rng.normal(0, 0.25, round(rng.uniform(1.5, 2.5) * fps)))
    ]
    return there + work + _walk(path[::-1], fps, rng)


def reach_in(leg: bool, fps: float, rng: Generator) -> list[Pose]:
    """Up to the door, and only an arm or a leg through it."""
    stand = DOOR_X + rng.uniform(-0.25, 0.05), FRONT + 0.22
    path = [(stand[0] + rng.uniform(-0.3, 0.3), 3.1), stand]
    still = Pose(stand, -math.pi / 2)
    stretch = rng.uniform(0.85, 1, round(2 * fps))
    held = [replace(still, step=far) if leg else replace(still, reach=far) for far in stretch]
    return _walk(path, fps, rng) + held + _walk(path[::-1], fps, rng)


def pass_by(fps: float, rng: Generator) -> list[Pose]:
    """Along the outside of the fence, often close enough to brush it, with a stop to watch."""
    y, watch = FRONT + rng.choice([0.3, 0.34, 0.5]), rng.uniform(-2, 2)
    path = [(-4.6, y + 0.1), (watch, y), (4.6, y + 0.1)]
    if rng.random() < 0.25:
        x = rng.choice([LEFT - 0.35, RIGHT + 0.35])
        path = [(x, 3.1), (x, 0.1 if x < 0 else 1.5), (x, 3.1)]
    path = path[:: rng.choice([-1, 1])]
    watching = Pose(path[1], -math.pi / 2 if path[0][1] < 3 else math.pi * (path[1][0] > 0))
    stay = [watching] * round(rng.uniform(0, 2.5) * fps)
    return _walk(path[:2], fps, rng) + stay + _walk(path[1:], fps, rng)


def build_worker(outfit: Outfit, pose: Pose) -> Solids:
    body, wide, low = Solids(), outfit.build, pose.crouch
    body.move_to((*pose.spot, 0), pose.heading)
    hips: Point = (-0.18 * low, 0, 0.92 - 0.5 * low)
    neck: Point = (0.03 + 0.22 * low, 0, 1.42 - 0.62 * low)

    def beside(point: Point, side: float, ahead: float = 0, up: float = 0) -> Point:
        return point[0] + ahead, point[1] + side * wide, point[2] + up

    for side in (-1, 1):
        stepped, stretched = (pose.step, pose.reach) if side > 0 else (0, pose.reach * low)
        foot: Point = (-side * 0.3 * pose.stride + 0.62 * stepped, side * 0.11, 0.06)
        hip = beside(hips, side * 0.09)
        knee = beside(between(hip, foot, 0.5), side * 0.08 * low, 0.05 + 0.32 * low, 0.1 * low)
        body.tube([foot, beside(foot, side * 0.02, 0.15)], 0.048, shaded(BLACK, 1.3), gloss=0.3)
        body.tube([knee, beside(foot, 0, up=0.08)], 0.062 * wide, shaded(outfit.trousers, 0.9))
        body.tube([hip, knee], 0.082 * wide, outfit.trousers)

        shoulder, swing = beside(neck, side * 0.175, up=-0.04), side * 0.2 * pose.stride
        hanging = beside(shoulder, side * 0.06, 0.12 + swing * 1.3, -0.52)
        hand = between(hanging, beside(shoulder, -side * 0.03, 0.66, -0.2), stretched)
        elbow = beside(between(shoulder, hand, 0.5), side * 0.045, -0.05)
        body.tube([hand, between(elbow, hand, 0.8)], 0.037, outfit.skin)
        body.tube([elbow, between(elbow, hand, 0.72)], 0.044 * wide, shaded(outfit.top, 0.95))
        body.tube([shoulder, elbow], 0.056 * wide, outfit.top)

    cloth = outfit.vest or outfit.top
    waist, middle, chest = (between(hips, neck, share) for share in (0.15, 0.52, 0.87))
    body.tube([beside(hips, -0.06), beside(hips, 0.06)], 0.11 * wide, outfit.trousers)
    # One path to and fro, because tubes side by side would look quilted.
    across = np.linspace(-1, 1, 5)
    back = [end for at in across for end in (beside(waist, 0.06 * at), beside(chest, 0.09 * at))]
    body.tube(back, 0.108 * wide, shaded(cloth, 0.9))
    yoke = [beside(chest, -0.1), beside(chest, 0, -0.025), beside(chest, 0.1)]
    body.tube(yoke, 0.1 * wide, cloth)
    if outfit.vest:
        body.tube([beside(middle, aside, up=0.11) for aside in (-0.16, 0.16)], 0.018, _REFLECTOR)
        for aside in (-0.115, 0.115):
            strap = [beside(neck, aside, ahead, 0.07) for ahead in (-0.09, 0.07)]
            body.tube(strap, 0.016, _REFLECTOR)
    face = beside(neck, 0, 0.045 + 0.1 * low, 0.15 - 0.06 * low)
    body.tube([face, beside(face, 0, up=-0.04)], 0.074, outfit.skin)
    crown = [beside(face, 0, -0.03, 0.05), beside(face, 0, -0.005, 0.06)]
    if outfit.helmet:
        body.tube([beside(face, 0, 0.045, 0.04)], 0.08, shaded(outfit.head, 0.85))
    body.tube(crown, 0.095 if outfit.helmet else 0.08, outfit.head, 0.7 if outfit.helmet else 0.1)
    return body


def _walk(path: list[Spot], fps: float, rng: Generator) -> list[Pose]:
    pace, phase = rng.uniform(1.1, 1.4) / fps, rng.uniform(0, math.tau)
    poses = []
    for start, end in pairwise(path):
        heading = math.atan2(end[1] - start[1], end[0] - start[0])
        frames = max(1, round(math.dist(start, end) / pace))
        for frame in range(frames):
            x, y, _ = between((*start, 0), (*end, 0), (frame + 1) / frames)
            # A full gait cycle covers about 1.4 m.
            phase += math.tau * pace / 1.4
            poses.append(Pose((x, y), heading + rng.normal(0, 0.08), math.sin(phase)))
    return poses

"""The guard around the cell, and the region that it encloses."""

import math

import cv2
import numpy as np

from cellwarden.demo.cell.camera import HEIGHT, OVERSAMPLING, WIDTH, project
from cellwarden.demo.cell.solids import BLACK, BLUE, IRON, RED, YELLOW, Colour, Solids, Spot
from cellwarden.media.images import Mask

LEFT, RIGHT, BACK, FRONT = -3.25, 3.25, -1.85, 1.8
DOOR_X = -0.55
_DOOR_LEFT, _DOOR_RIGHT = DOOR_X - 0.5, DOOR_X + 0.5
_TALL = 1.8
_MESH = 0.075


def region_mask() -> Mask:
    """(360, 640), True on the floor inside the fence and on whatever is seen in front of it."""
    floor = Solids()
    floor.patch((LEFT, BACK), (RIGHT, FRONT), 0, BLACK)
    outline = np.rint(project(floor.points)[0] / OVERSAMPLING).astype(np.int32)
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.fillPoly(mask, [outline], 1)
    return mask > 0


def encloses(spot: Spot) -> bool:
    return LEFT < spot[0] < RIGHT and BACK < spot[1] < FRONT


def build_fence(solids: Solids) -> None:
    """The door is slid open, behind a light curtain, so that its state gives no visitor away."""
    _run(solids, (LEFT, BACK), (RIGHT, BACK), BLUE)
    _run(solids, (LEFT, BACK), (LEFT, FRONT), BLUE)
    _run(solids, (RIGHT, BACK), (RIGHT, FRONT), BLUE)
    _run(solids, (LEFT, FRONT), (_DOOR_LEFT, FRONT), BLUE)
    _run(solids, (_DOOR_RIGHT, FRONT), (RIGHT, FRONT), BLUE)
    _run(solids, (_DOOR_LEFT - 1.05, FRONT + 0.08), (_DOOR_LEFT - 0.05, FRONT + 0.08), YELLOW)
    solids.move_to((0, FRONT, 0))
    for x in (_DOOR_LEFT + 0.05, _DOOR_RIGHT - 0.1):
        solids.block((x, -0.02), (x + 0.05, 0.04), 0, 1.5, YELLOW)
    solids.block((_DOOR_RIGHT + 0.08, 0.04), (_DOOR_RIGHT + 0.24, 0.14), 1.1, 1.3, YELLOW)
    solids.tube([(_DOOR_RIGHT + 0.16, 0.1, 1.32)], 0.03, RED, gloss=0.6)
    solids.move_to((0, 0, 0))


def _run(solids: Solids, start: Spot, end: Spot, paint: Colour) -> None:
    length = math.dist(start, end)
    solids.move_to((*start, 0), math.atan2(end[1] - start[1], end[0] - start[0]))
    for x in np.linspace(0, length, round(length / 1.15) + 1):
        solids.block((x - 0.07, -0.07), (x + 0.07, 0.07), 0, 0.015, IRON)
        solids.block((x - 0.03, -0.03), (x + 0.03, 0.03), 0, _TALL + 0.05, paint)
    for z in (0.14, 0.97, _TALL):
        solids.tube([(0, 0, z), (length, 0, z)], 0.014, paint)
    for z in np.arange(0.14, _TALL, 0.166):
        solids.tube([(0, 0, z), (length, 0, z)], 0.002, IRON)
    for z in np.linspace(0.14, _TALL, 5)[:-1]:
        for x in np.arange(0, length, _MESH):
            solids.tube([(x, 0, z), (x, 0, z + (_TALL - 0.14) / 4)], 0.002, IRON)

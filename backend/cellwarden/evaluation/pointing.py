"""Whether a map points at the intruder, and how far taking someone out of a frame moves it."""

from collections.abc import Iterable
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, computed_field

from cellwarden.evaluation.intervals import proportion
from cellwarden.evaluation.tables import interval
from cellwarden.items import Box
from cellwarden.media.images import Mask
from cellwarden.media.overlays import peak_of
from cellwarden.prose import counted, percent

# As a share of the frame's height: about one of the places that the models tell apart.
TOLERANCE = 0.05


def box_region(boxes: Iterable[Box], width: int, height: int) -> Mask:
    region = np.zeros((height, width), bool)
    for box in boxes:
        x0, y0 = max(0, int(box.x0)), max(0, int(box.y0))
        region[y0 : max(0, int(np.ceil(box.y1))), x0 : max(0, int(np.ceil(box.x1)))] = True
    return region


def widened(region: Mask, share: float = TOLERANCE) -> Mask:
    """By this share of the frame's height, all round."""
    away = cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(away <= share * len(region))


def points_at(values: NDArray[np.float32], region: Mask) -> bool:
    """Whether the highest point of a map over the whole picture is on `region`, or beside it."""
    column, row = np.multiply(peak_of(values), region.shape[::-1]).astype(int)
    return bool(values.max() > values.min() and widened(region)[row, column])


class Pointing(BaseModel, frozen=True):
    """Of one kind of map. Frames are named by their ids."""

    map: str
    hits: list[int]
    misses: list[int]
    ms: float

    @property
    def frames(self) -> int:
        return len(self.hits) + len(self.misses)


class ExplanationCheck(BaseModel, frozen=True):
    run: str
    dataset_version: int
    pointing: list[Pointing]
    chance: float | None
    """How often a point drawn at random in the watched area would be a hit."""
    moves: str
    """What the figures below measure: 'latent', or 'score' for a model without one."""
    intruders: dict[int, float]
    """By frame: how far it moves when they are replaced by the nearest Ok frame's pixels."""
    bystanders: dict[int, float]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        return f"{self.pointing_sentence} {self.bystander_sentence}"

    @property
    def pointing_sentence(self) -> str:
        if not self.pointing:
            return "No unsafe test frame has a mask, box or point that says where the intruder is."
        first, *others = self.pointing
        rest = "".join(f", and the {other.map} in {len(other.hits)}" for other in others)
        return (
            f"The {first.map} points at the intruder in {len(first.hits)} of "
            f"{counted(first.frames, 'frame')}{rest}; by chance it would be "
            f"{percent(self.chance or 0)}."
        )

    @property
    def bystander_sentence(self) -> str:
        inside, outside = list(self.intruders.values()), list(self.bystanders.values())
        if not outside:
            return "No test frame has a box labelled 'bystander'."
        said = (
            f"People outside the fence move the {self.moves} by at most {max(outside):.2g}"
            if max(outside)
            else f"People outside the fence do not move the {self.moves} at all"
        )
        beside = f"; an intruder typically moves it by {median(inside):.2g}" if inside else ""
        return f"{said} ({counted(len(outside), 'frame')}){beside}."

    def table(self) -> list[dict[str, str]]:
        return [
            {
                "Map": found.map.capitalize(),
                "Points at the intruder": f"{len(found.hits)} of {found.frames}",
                "Share": percent(len(found.hits) / found.frames),
                "Interval": interval(proportion(len(found.hits), found.frames), percent),
                "Time for one map": f"{found.ms:,.0f} ms",
            }
            for found in self.pointing
        ]

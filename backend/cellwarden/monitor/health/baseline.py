"""What a run's camera showed in training: its size, light, sharpness, viewpoint and noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.items import LEARNING_SPLITS, OK, Item
from cellwarden.masking import get_mask
from cellwarden.media.images import Mask, Picture, resize_mask
from cellwarden.monitor.health.freezing import LEAST_NOISE, change, grain_of
from cellwarden.monitor.health.looks import CELLS, Look, Plane, per_cell
from cellwarden.monitor.health.viewpoint import Viewpoint
from cellwarden.picking import evenly
from cellwarden.workspace.datasets import list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run

COVERED = "The camera is covered, or the light is out"
DAZZLED = "The camera is dazzled"
BLURRED = "The picture is blurred"

_LOOKS, _PAIRS = 40, 16
# Daylight may be this much brighter than any training frame, and is no fault.
_DAYLIGHT = 1.35
# A cell is hidden when it keeps less than this share of its least detail in training.
_FLAT = 0.3
# In grey levels a pixel. A cell with less is bare floor, and noise alone can give a tenth of it.
_SOME_DETAIL = 0.5
# Beyond the worst of training: the share of the cells that may be hidden, and that may be white.
_HIDDEN, _WHITE = 0.3, 0.2
# In pixels of a `Look`, on top of the softest of training. Compression and creep add under 1.
_BLUR = 1.25


@dataclass(frozen=True)
class Baseline:
    sizes: frozenset[tuple[int, int]]
    """Width and height of the training frames."""
    look_size: tuple[int, int]
    weights: Plane
    """(6, 8) Each cell's share of the watched region."""
    detail: Plane
    """(6, 8) The least that each cell showed."""
    layout: Plane
    """(6, 8) Each cell's usual brightness."""
    pale: NDArray[np.bool_]
    """(6, 8) The cells that daylight alone can bleach."""
    brightest: float
    whitest: float
    most_hidden: float
    softness: Plane
    """(6, 8) The most that each cell showed."""
    viewpoint: Viewpoint | None
    noise: float

    @classmethod
    def of_run(cls, workspace: Workspace, run: Run) -> Self:
        with workspace.read():
            frames = list_items(workspace, run.dataset, splits=LEARNING_SPLITS)
            mask = get_mask(workspace, run.dataset)
        suspects = set(run.record.suspects)
        frames = [f for f in frames if f.label == OK and f.id not in suspects] or frames
        frames = [frame for frame in frames if workspace.media.path(frame.sha256).exists()]
        if not frames:
            raise InputError(
                f"The frames that '{run.name}' learned from are gone, so its camera cannot be "
                "checked. Train a new run."
            )
        return cls.learn(frames, lambda frame: workspace.media.picture(frame.sha256), mask)

    @classmethod
    def learn(
        cls, frames: Sequence[Item], read: Callable[[Item], Picture], mask: Mask | None
    ) -> Self:
        size = Look.size_for(frames[0].width, frames[0].height)
        looks = [Look.of(read(frame), size) for frame in evenly(frames, _LOOKS)]
        weights = per_cell(np.ones(CELLS[::-1]) if mask is None else resize_mask(mask, *size))
        weights /= weights.sum()
        sunny = [look.lit(_DAYLIGHT) for look in looks]
        baseline = cls(
            frozenset((frame.width, frame.height) for frame in frames),
            size,
            weights,
            np.quantile([look.detail for look in looks], 0.1, axis=0).astype(np.float32),
            np.median([look.brightness for look in looks], axis=0),
            np.max([look.white for look in sunny], axis=0) > 0.1,
            _high([(look.brightness * weights).sum() for look in sunny]),
            _high([(look.white * weights).sum() for look in sunny]),
            0.0,
            np.quantile([look.softness for look in looks], 0.8, axis=0).astype(np.float32),
            Viewpoint.learn([look.edges for look in looks]),
            _noise(frames, read),
        )
        return replace(baseline, most_hidden=_high([baseline._hidden(x) for x in looks + sunny]))

    @property
    def notes(self) -> list[str]:
        """What cannot be detected with this footage."""
        notes = []
        if self.noise < LEAST_NOISE:
            notes.append(
                "Its training frames repeat their pixels, so a freeze shows only in the timestamps."
            )
        if not self.viewpoint:
            notes.append("Its training frames have no fixed view, so a moved camera is not found.")
        return notes

    def fits(self, width: int, height: int) -> bool:
        """The same shape, with no fewer pixels. A codec may pad or cut a side by up to 15."""
        return any(
            (abs(width - across) < 16 and abs(height - down) < 16)
            or (width >= across and abs(width * down / (height * across) - 1) < 0.04)
            for across, down in self.sizes
        )

    def blinded(self, look: Look) -> str:
        """Why nothing, or too little, can be seen."""
        brightness = (look.brightness * self.weights).sum()
        glaring = brightness > max(1.25 * self.brightest, self.brightest + 30)
        if glaring or (look.white * self.weights).sum() > _above(self.whitest, _WHITE):
            return DAZZLED
        faint = (look.detail * self.weights).sum() < _FLAT * (self.detail * self.weights).sum()
        if faint or self._hidden(look) > _above(self.most_hidden, _HIDDEN):
            return DAZZLED if brightness > 200 else COVERED
        return ""

    def blurred(self, look: Look) -> bool:
        """In most of the cells that have sharp edges: a person in a hurry blurs only a few."""
        added = np.square(look.softness) - np.square(1.05 * self.softness)
        crisp = self.detail / (1 + self.softness)
        telling = crisp >= max(np.median(crisp), 0.3 * np.quantile(crisp, 0.95))
        return bool(np.quantile(added[telling], 0.35) > _BLUR**2)

    def shows_shapes(self, look: Look) -> bool:
        """Whether the light and dark parts of the scene are in their places, however soft."""
        seen, usual = (x - x.mean() for x in (look.brightness, self.layout))
        return bool(np.square(seen - usual).sum() < 0.4 * np.square(usual).sum())

    def _hidden(self, look: Look) -> float:
        telling = self.weights * (self.detail >= min(_SOME_DETAIL, float(np.median(self.detail))))
        flat = (look.detail < _FLAT * self.detail) & ~((look.white > 0.3) & self.pale)
        return float((telling * flat).sum() / max(telling.sum(), 1e-6))


def _above(share: float, margin: float) -> float:
    return min(share + margin, (1 + share) / 2)


def _high(values: Sequence[float]) -> float:
    """Short of the highest, so that one spoiled training frame does not switch a check off."""
    return float(np.quantile(values, 0.95, method="lower"))


def _noise(frames: Sequence[Item], read: Callable[[Item], Picture]) -> float:
    """The noise in the quieter stretches; 0 where the camera repeats its picture for long."""
    repeats = [len(list(same)) for _, same in groupby(frames, lambda frame: frame.sha256)]
    if sum(length for length in repeats if length > 2) > 0.02 * len(frames):
        return 0.0
    pairs = [
        (a, b)
        for a, b in pairwise(frames)
        if (a.width, a.height) == (b.width, b.height) and a.sha256 != b.sha256
    ]
    noise = [change(grain_of(read(a)), grain_of(read(b))).noise for a, b in evenly(pairs, _PAIRS)]
    return float(np.quantile(noise, 0.25)) if noise else 0.0

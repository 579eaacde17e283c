"""Why a run judged one frame as it did: its maps, and what a part of the frame contributes."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.contrastive.latent_model import LatentModel
from cellwarden.errors import InputError
from cellwarden.evaluation.pointing import widened
from cellwarden.items import Item
from cellwarden.media.images import Mask, Picture, shrink, to_png
from cellwarden.media.overlays import peak_of, with_heatmap, with_mask
from cellwarden.progress import SILENT, Progress
from cellwarden.verdicts import Verdict
from cellwarden.viewing import Viewer
from cellwarden.workspace.folder import Workspace

ABLATION, SALIENCY, HEATMAP = "patch ablation", "saliency map", "patch-memory heatmap"
# However high the score, a map's peak is drawn at most this many times as far from calm as the
# threshold is. The outline then holds all that is at least a third of the peak.
_HOTTEST = 3.0
# As a share of the frame's height. A tight outline would leave a person's fringe behind.
_FRINGE = 0.01
# As a share of the frame: about a person's size, so that head and foot are one place.
_SAME_PLACE = 0.25


@dataclass(frozen=True)
class Map:
    kind: str
    values: NDArray[np.float32]
    """(rows, columns) over the whole picture. An ablation's are distances in the latent space."""
    ms: float
    unsafe: bool
    """The verdict of the run that it explains."""
    exact: bool = True

    @property
    def peak(self) -> tuple[float, float]:
        return peak_of(self.values)


@dataclass(frozen=True)
class Removal:
    """What happens to a frame when a region is filled in from the nearest Ok frame."""

    moved: float
    """How far its latent moves or, for a model without one, its score."""
    verdict: Verdict
    picture: Picture


class Explainer:
    """Of one frame under one run. `item` is the frame's id, if the dataset holds it."""

    def __init__(
        self, workspace: Workspace, viewer: Viewer, picture: Picture, item: int | None = None
    ) -> None:
        self._workspace, self._viewer, self._item = workspace, viewer, item
        self.picture = picture
        self.run = viewer.monitor.run
        self.verdict = viewer.monitor.judge(picture)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The maps that this run can give."""
        if isinstance(self._viewer.monitor.model, LatentModel):
            return ABLATION, SALIENCY
        return () if self.verdict.heatmap is None else (HEATMAP,)

    @property
    def moves(self) -> str:
        """What a `Removal` measures."""
        return "score" if self.verdict.latent is None else "latent"

    @cached_property
    def reference(self) -> Item:
        """The most similar Ok frame."""
        if nearest := self._viewer.nearest_ok(self.picture, self._item):
            return nearest
        raise InputError("The Ok frames that this run learned from have been erased.")

    @cached_property
    def reference_picture(self) -> Picture:
        return self._workspace.media.picture(self.reference.sha256)

    def map(self, kind: str, *, exact: bool = False, progress: Progress = SILENT) -> Map:
        """`exact` gives each of the ablation's 2,700 patches a pass of its own."""
        model = self._viewer.monitor.model
        if kind not in self.kinds:
            raise InputError(f"'{self.run.name}' gives no {kind}.")
        if not isinstance(model, LatentModel):
            return Map(kind, np.asarray(self.verdict.heatmap), self.verdict.ms, self.verdict.unsafe)
        # Loading torch is paid once, by the runs that need it, and is no part of a map's time.
        from cellwarden.cell.contrastive.ablation import Ablation
        from cellwarden.cell.contrastive.saliency import saliency

        _ = [own.window_trunk if kind == ABLATION else own.modules for own in model.encoders]
        started, grey = time.perf_counter(), model.grey(self.picture)
        if kind == SALIENCY:
            values = saliency(model.encoders, grey)
        else:
            ablation = Ablation(model.encoders, grey, model.grey(self.reference_picture))
            values = ablation.exact(progress) if exact else ablation.fast(progress)
        values = model.encoders[0].greyscale.framing.spread(values)
        ms = (time.perf_counter() - started) * 1000
        return Map(kind, values, ms, self.verdict.unsafe, exact or kind != ABLATION)

    def draw(
        self, found: Map, width: int = 1280, opacity: float = 0.6, *, stretched: bool = False
    ) -> Picture:
        """On the run's one scale, where a map is only as hot as the frame's score is high.

        `stretched` gives any map a hot peak, to look into a frame that was missed.
        """
        if found.kind == HEATMAP and not stretched:
            return self._viewer.draw(self.picture, self.verdict, width, opacity)
        drawn = with_mask(shrink(self.picture, width), self._viewer.mask)
        above = found.values - np.median(found.values)
        if not opacity or above.max() <= 0:
            return drawn
        calm, threshold = self.run.record.typical_score, self.run.record.rule.threshold
        level = (self.verdict.score - calm) / max(threshold - calm, 1e-9)
        peak = _HOTTEST if stretched else min(level, _HOTTEST)
        return with_heatmap(drawn, above.clip(0) / above.max() * peak, 0, 1, opacity)

    def save(self, found: Map, folder: Path, opacity: float = 0.6) -> tuple[Path, Path]:
        """Write a map over its picture as a PNG, and its values as an array."""
        folder.mkdir(parents=True, exist_ok=True)
        drawn, values = (folder / f"{found.kind.replace(' ', '-')}.{end}" for end in ("png", "npy"))
        drawn.write_bytes(to_png(self.draw(found, self.picture.shape[1], opacity)))
        np.save(values, found.values)
        return drawn, values

    def without(self, region: Mask) -> Removal:
        """Through the whole path from pixels to verdict. `region` has the picture's size."""
        size = self.picture.shape[1::-1]
        if not region.any():
            raise InputError(f"The region holds no pixel of the {size[0]}×{size[1]} frame.")
        reference = cv2.resize(self.reference_picture, size, interpolation=cv2.INTER_AREA)
        region = widened(region, _FRINGE)
        # The reference may be from a brighter hour, and the filling must not stand out itself.
        around = widened(region) & ~region
        light = [np.median(p[around]) + 1 if around.any() else 1 for p in (self.picture, reference)]
        filling = cv2.convertScaleAbs(reference, alpha=float(light[0] / light[1]))
        picture = np.where(region[..., None], filling, self.picture).astype(np.uint8)
        before, after = self.verdict, self._viewer.monitor.judge(picture)
        if before.latent is None or after.latent is None:
            return Removal(abs(before.score - after.score), after, picture)
        return Removal(float(np.linalg.norm(before.latent - after.latent)), after, picture)

    def removal_sentence(self, removal: Removal) -> str:
        if not removal.moved:
            return f"This region plays no part: without it, the {self.moves} does not move at all."
        turns = "stays" if removal.verdict.unsafe == self.verdict.unsafe else "turns"
        state = "unsafe" if removal.verdict.unsafe else "safe"
        moves = f"its {self.moves} moves by {removal.moved:.3g}"
        return f"Without this region the frame {turns} {state}: {moves}."


def where_sentence(verdict: Verdict, maps: Sequence[Map]) -> str:
    """A frame's verdict, and where the maps of the runs that call it unsafe have their peaks."""
    peaks = {found.kind: found.peak for found in maps if found.unsafe and found.values.any()}
    if not verdict.unsafe:
        if not peaks:
            return "This frame is judged safe: nothing in it stands out from normal work."
        where = _place(next(iter(peaks.values())))
        return f"This run judges the frame safe, but the other finds something at the {where}."
    if not peaks:
        return "This frame is judged unsafe."
    spots = np.array(list(peaks.values()))
    if np.ptp(spots, axis=0).max() > _SAME_PLACE:
        each = ", ".join(f"the {kind} to the {_place(peak)}" for kind, peak in peaks.items())
        return f"This frame is judged unsafe, and the maps point to different places: {each}."
    agree = f"; {'both' if len(peaks) == 2 else len(peaks)} maps agree" if len(peaks) > 1 else ""
    return (
        f"This frame is judged unsafe because of something at the {_place(spots.mean(0))}{agree}."
    )


def _place(peak: Iterable[float]) -> str:
    across, down = (int(3 * share) for share in peak)
    words = ("top", "", "bottom")[down], ("left", "", "right")[across]
    return " ".join(words).strip() or "centre"

"""The paper's Clever Hans test: does a detector lean on a watermark, or on any other region?"""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError, model_validator

from cellwarden.errors import InputError, refusal
from cellwarden.evaluation.intervals import Estimate
from cellwarden.evaluation.resampling import Standing, standing
from cellwarden.media.images import Picture
from cellwarden.progress import SILENT, Progress
from cellwarden.prose import counted
from cellwarden.registry import require
from cellwarden.scoring import Monitor
from cellwarden.thermal.boxes import Boxes, Corners, areas, ious, shared_areas
from cellwarden.thermal.draws import drawn_aps, estimates
from cellwarden.thermal.evaluating import held_out_frames
from cellwarden.thermal.precision import mean_ap, rank
from cellwarden.thermal.report import Precision
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.runs import Run, get_run

# A smaller change of AP comes from moving the frame's border, and decides nothing.
NEGLIGIBLE = 0.01
_LARGEST_SHARE = 0.75


class Removal(BaseModel, frozen=True, allow_inf_nan=False):
    """The region is in shares of the picture's width and height."""

    x0: float = Field(ge=0, le=1)
    y0: float = Field(ge=0, le=1)
    x1: float = Field(ge=0, le=1)
    y1: float = Field(ge=0, le=1)
    how: Literal["cover", "crop"]

    @classmethod
    def of(cls, region: Sequence[float], how: str) -> Self:
        if len(region) != 4:
            raise InputError(f"A region is four numbers, x0, y0, x1 and y1, not {len(region)}.")
        try:
            corners = dict(zip(("x0", "y0", "x1", "y1"), region, strict=True))
            return cls.model_validate({**corners, "how": how})
        except ValidationError as error:
            raise InputError(f"Region, in shares of the picture: {refusal(error)}") from None

    @model_validator(mode="after")
    def _leaves_something(self) -> Self:
        if self.x0 >= self.x1 or self.y0 >= self.y1:
            raise ValueError("a region runs from its top left corner to its bottom right one")
        if areas(self._shares())[0] > _LARGEST_SHARE:
            raise ValueError(f"that would {self.how} over {_LARGEST_SHARE:.0%} of the picture")
        return self

    def _shares(self) -> Corners:
        """What goes. A crop takes the smallest strip along an edge that holds the region."""
        if self.how == "cover":
            return np.array([[self.x0, self.y0, self.x1, self.y1]])
        strips = np.array(
            [[0, self.y0, 1, 1], [0, 0, 1, self.y1], [self.x0, 0, 1, 1], [0, 0, self.x1, 1]]
        )
        return strips[[areas(strips).argmin()]]

    def gone(self, width: int, height: int) -> Corners:
        """(1, 4) In whole pixels."""
        pixels = self._shares() * ([width, height] * 2)
        return np.hstack([np.floor(pixels[:, :2]), np.ceil(pixels[:, 2:])])

    def apply(self, picture: Picture) -> tuple[Picture, tuple[int, int]]:
        """What is left, and where its top left corner was."""
        height, width = picture.shape[:2]
        x0, y0, x1, y1 = self.gone(width, height)[0].astype(int).tolist()
        if self.how == "cover":
            covered = picture.copy()
            around = picture[max(0, y0 - 4) : y1 + 4, max(0, x0 - 4) : x1 + 4]
            covered[y0:y1, x0:x1] = np.median(around, axis=(0, 1))
            return covered, (0, 0)
        if x1 - x0 == width:
            return (picture[:y0], (0, 0)) if y0 else (picture[y1:], (0, y1))
        return (picture[:, :x0], (0, 0)) if x0 else (picture[:, x1:], (x1, 0))


class CleverHans(BaseModel, frozen=True):
    run: str
    removal: Removal
    before: Precision
    after: Precision
    ap50_change: Estimate
    ap50_95_change: Estimate
    left_out: int
    """Objects that reach into what was removed. They count on neither side."""

    @property
    def is_real(self) -> bool | None:
        """None where the test is too small to say."""
        changes = self.ap50_change, self.ap50_95_change
        if any(standing(change) is Standing.UNKNOWN for change in changes):
            return None
        return any(standing(c) is not Standing.TIE and abs(c.value) >= NEGLIGIBLE for c in changes)

    @property
    def summary(self) -> str:
        verdict = {
            True: "The difference is real: this run's answers depend on that region.",
            False: "No real difference shows.",
            None: "There is not enough evidence: the test needs 6 recordings, or 120 frames.",
        }[self.is_real]
        done = "cropped off" if self.removal.how == "crop" else "covered"
        left_out = f" Left out: {counted(self.left_out, 'object')} in it." * bool(self.left_out)
        return (
            f"With the region {done}, AP50 goes from {self.before.ap50:.3f} to "
            f"{self.after.ap50:.3f} and AP50-95 from {self.before.ap50_95:.3f} to "
            f"{self.after.ap50_95:.3f}. {verdict}{left_out}"
        )

    def rows(self) -> list[dict[str, str]]:
        def shown(change: Estimate) -> str:
            known = change.low is not None and change.high is not None
            bounds = f" (95%: {change.low:+.3f} to {change.high:+.3f})" if known else ""
            return f"{change.value:+.3f}{bounds}"

        sides = [("Whole", self.before), ("Without the region", self.after)]
        rows = [(name, f"{own.ap50:.3f}", f"{own.ap50_95:.3f}") for name, own in sides]
        rows.append(("Change", shown(self.ap50_change), shown(self.ap50_95_change)))
        return [dict(zip(("Frames", "AP50", "AP50-95"), row, strict=True)) for row in rows]


_TESTS = Ledger("thermal-clever-hans", CleverHans)


def clever_hans(
    workspace: Workspace,
    run: str,
    region: Sequence[float],
    how: str = "cover",
    *,
    progress: Progress = SILENT,
) -> CleverHans:
    """Evaluate with and without `region`: x0, y0, x1 and y1, in shares of the picture's sides."""
    found = get_run(workspace, run)
    require(("thermal",), found.dataset.channel, found.name, "The Clever Hans test")
    removal = Removal.of(region, how)
    monitor = Monitor(workspace, run)
    frames, boxes, _ = held_out_frames(monitor, get_dataset(workspace, found.dataset.name))
    truth, whole, without, left_out = [], [], [], 0
    for frame in progress.track("Judging with and without the region", frames):
        picture, gone = (
            workspace.media.picture(frame.sha256),
            removal.gone(frame.width, frame.height),
        )
        touched = shared_areas(boxes[frame.id].corners, gone)[:, 0] > 0
        ignored, left_out = boxes[frame.id].corners[touched], left_out + int(touched.sum())
        truth.append(boxes[frame.id][~touched])
        rest, corner = removal.apply(picture)
        seen = monitor.model.detect(np.ascontiguousarray(rest)).boxes
        without.append(_clear_of(seen.moved(seen.corners + corner * 2), gone, ignored, truth[-1]))
        whole.append(_clear_of(monitor.model.detect(picture).boxes, gone, ignored, truth[-1]))
    before, after = rank(truth, whole), rank(truth, without)
    ap50, ap = estimates(
        mean_ap(after) - mean_ap(before), drawn_aps(after, frames) - drawn_aps(before, frames)
    )
    if not ap50 or not ap:
        raise InputError(f"No test frame of '{found.dataset.name}' has a box outside that region.")
    test = CleverHans(
        run=found.name,
        removal=removal,
        before=Precision.of(before),
        after=Precision.of(after),
        ap50_change=ap50,
        ap50_95_change=ap,
        left_out=left_out,
    )
    with workspace.write("evaluate") as write:
        _TESTS.put(write, {str(found.id): test})
        write.detail = {"run": found.name, "check": "Clever Hans"}
    return test


def latest_clever_hans(workspace: Workspace, run: Run) -> CleverHans | None:
    return _TESTS.values(workspace).get(str(run.id))


def _clear_of(found: Boxes, gone: Corners, ignored: Corners, counted: Boxes) -> Boxes:
    """Without the detections that lie in what is gone, or on an object that reaches into it."""
    excused = shared_areas(found.corners, np.vstack([gone, ignored])).max(1)
    on_counted = ious(found.corners, counted.corners).max(1, initial=0) >= 0.5
    return found[on_counted | (excused < areas(found.corners) / 2)]

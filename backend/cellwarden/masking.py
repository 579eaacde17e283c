"""A dataset's region mask: what lies outside it counts for nothing."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from cellwarden.errors import InputError
from cellwarden.media.images import Mask, read_mask, to_png
from cellwarden.registry import require
from cellwarden.workspace.datasets import Dataset, add_mask, get_dataset, list_items, mask_sha256
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import Intake

# A mask that keeps less than this is far likelier a slip than a cell.
MIN_SHARE = 0.01
# A mask saved at another resolution differs in shape by rounding alone.
_SHAPE_TOLERANCE = 0.03

Outline = Sequence[Sequence[float]]
"""The corners of a polygon, as (x, y) shares of the picture's width and height."""


def get_mask(workspace: Workspace, dataset: Dataset) -> Mask | None:
    sha256 = mask_sha256(workspace, dataset)
    return read_mask(workspace.media.path(sha256)) if sha256 else None


def set_mask(workspace: Workspace, dataset: str, mask: str | Path | Mask | None) -> float:
    """Set the mask from an image (white counts) or an array, or remove it with None.

    Returns the share of the picture that counts. Runs keep the mask they were trained with.
    """
    found = get_dataset(workspace, dataset)
    require(("cell", "procedure"), found.channel, found.name, "A region mask")
    name = Path(mask).name if isinstance(mask, str | Path) else "The mask"
    region = read_mask(Path(mask).expanduser()) if isinstance(mask, str | Path) else mask
    if region is not None:
        region = np.asarray(region, dtype=bool)
        [frame] = list_items(workspace, found, limit=1)
        rows, columns = region.shape
        if abs(columns * frame.height / (rows * frame.width) - 1) > _SHAPE_TOLERANCE:
            raise InputError(
                f"{name}: {columns}×{rows} is not the shape of the frames, "
                f"{frame.width}×{frame.height}."
            )
        if region.mean() < MIN_SHARE:
            raise InputError(
                f"{name} keeps under {MIN_SHARE:.0%} of the picture. White marks what counts."
            )
    with workspace.scratch() as scratch, workspace.write("set mask") as write:
        intake = Intake(workspace.media, scratch)
        add_mask(write, found, None if region is None else intake.add_bytes(to_png(region)))
        write.detail = {"dataset": found.name}
        intake.commit()
    return 1.0 if region is None else float(region.mean())


def draw_mask(
    inside: Sequence[Outline], outside: Sequence[Outline], width: int, height: int
) -> Mask:
    """What the `inside` polygons cover (with none, everything), less the `outside` ones."""
    canvas = np.full((height, width), not inside, np.uint8)
    for outlines, value in ((inside, 1), (outside, 0)):
        for outline in outlines:
            corners = np.rint(np.clip(outline, 0, 1) * (width, height) - 0.5).astype(np.int32)
            cv2.fillPoly(canvas, [corners], (value,))
    return canvas > 0


def mask_outlines(mask: Mask | None) -> list[Outline]:
    """The edges of the mask and of its holes."""
    if mask is None:
        return []
    edges, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    corners = [cv2.approxPolyDP(edge, 1, closed=True)[:, 0] for edge in edges]
    return [((edge + 0.5) / mask.shape[::-1]).round(4).tolist() for edge in corners]

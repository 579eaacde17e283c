"""People and things pasted into Ok frames, to stand in for unsafe footage that nobody recorded."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.cell.cutouts import Cutout, person, thing
from cellwarden.errors import InputError
from cellwarden.items import Box
from cellwarden.media.images import Mask, Picture

__all__ = ["PASTED", "Cutout", "paste", "person", "thing"]

PASTED = "pasted"
# Enough to find room in any but a sliver of a mask; there, the best try is kept.
_TRIES = 30

_Layer = NDArray[np.float32]


def paste(
    picture: Picture, cutout: Cutout, size: float, rng: Generator, mask: Mask | None = None
) -> tuple[Picture, Box]:
    """A copy of `picture` with `cutout` somewhere inside `mask`, and the box around it.

    `size` is the cut-out's longer side, as a share of the picture's height. Where the mask is too
    narrow to hold it, it overhangs. One with a single cut side, such as a lone arm, mostly reaches
    in from the mask's edge. The box is labelled `PASTED`.
    """
    if cutout.ndim != 3 or cutout.shape[2] != 4 or cutout.dtype != np.uint8:
        raise InputError("A cut-out must be an 8-bit picture with an alpha channel.")
    if not cutout[..., 3].any():
        raise InputError("The cut-out is transparent all over.")
    if not 0 < size < np.inf:
        raise InputError(f"The size of a cut-out must be above 0, not {size}.")
    if mask is not None and not mask.any():
        raise InputError("The region mask is empty, so there is nowhere to paste.")

    height, width = picture.shape[:2]
    figure = _scale(cutout, size, width, height)
    rows, columns = figure.shape[:2]
    region = np.ones((1, 1), np.uint8) if mask is None else mask.astype(np.uint8)
    stretched = cv2.resize(region, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    inside = np.asarray(stretched, np.uint8)
    x, y = _find_room(figure[..., 3], inside, rng)
    if rng.random() < 0.7:
        x, y = _slide_to_edge(cutout[..., 3], inside, x, y, columns, rows)

    pasted = picture.copy()
    margin = max(3, max(rows, columns) // 6)
    left, top = min(margin, x), min(margin, y)
    patch = pasted[y - top : y + rows + margin, x - left : x + columns + margin]
    layer = np.zeros((*patch.shape[:2], 4), np.float32)
    layer[top : top + rows, left : left + columns] = figure
    patch[:] = _blend(patch, layer, margin, rng)
    return pasted, Box(PASTED, x, y, x + columns, y + rows)


def _scale(cutout: Cutout, size: float, width: int, height: int) -> Cutout:
    """Premultiplied, so that the colour under transparent pixels leaves no fringe."""
    rows, columns = cutout.shape[:2]
    scale = min(size * height / max(rows, columns), height / rows, width / columns)
    shape = max(1, round(columns * scale)), max(1, round(rows * scale))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    premultiplied = cv2.cvtColor(np.ascontiguousarray(cutout), cv2.COLOR_RGBA2mRGBA)
    return np.asarray(cv2.resize(premultiplied, shape, interpolation=method))


def _find_room(
    alpha: NDArray[np.uint8], inside: NDArray[np.uint8], rng: Generator
) -> tuple[int, int]:
    """The top left corner at which all of the figure, or else the most, is inside the mask."""
    (rows, columns), (height, width) = alpha.shape, inside.shape
    left, top, across, down = cv2.boundingRect(inside)
    solid = alpha > 0
    whole = np.count_nonzero(solid)
    low = np.array([left + min(0, across - columns), top + min(0, down - rows)])
    corners = low + rng.integers(0, (abs(across - columns) + 1, abs(down - rows) + 1), (_TRIES, 2))
    best, most = (0, 0), -1
    for attempt, (x, y) in enumerate(corners.tolist()):
        if attempt >= _TRIES // 2:
            # A mask of thin or scattered parts is seldom hit by chance, so aim at it.
            row = rng.choice(np.flatnonzero(inside.any(axis=1))) if across else 0
            column = rng.choice(np.flatnonzero(inside[row])) if across else 0
            x, y = int(column) - columns // 2, int(row) - rows // 2
        x, y = min(max(x, 0), width - columns), min(max(y, 0), height - rows)
        covered = int(np.count_nonzero(inside[y : y + rows, x : x + columns] & solid))
        if covered > most:
            best, most = (x, y), covered
        if covered == whole:
            break
    return best


def _slide_to_edge(
    alpha: NDArray[np.uint8], inside: NDArray[np.uint8], x: int, y: int, columns: int, rows: int
) -> tuple[int, int]:
    """Move a figure with exactly one cut side that way, until it meets the edge of the mask."""
    cut = [(side > 127).mean() > 0.1 for side in (alpha[:, 0], alpha[:, -1], alpha[0], alpha[-1])]
    if sum(cut) != 1:
        return x, y
    side = cut.index(True)
    if side < 2:
        free = inside[y : y + rows].min(axis=0)
        ahead = free[:x][::-1] if side == 0 else free[x + columns :]
    else:
        free = inside[:, x : x + columns].min(axis=1)
        ahead = free[:y][::-1] if side == 2 else free[y + rows :]
    step = int(np.append(ahead, 0).argmin()) * (1 if side % 2 else -1)
    return (x + step, y) if side < 2 else (x, y + step)


def _blend(patch: Picture, layer: _Layer, margin: int, rng: Generator) -> Picture:
    """Lay a premultiplied `layer` over `patch`, with the patch's light and a soft shadow."""
    soft = cv2.GaussianBlur(layer, (3, 3), rng.uniform(0.3, 0.8))
    alpha = soft[..., 3] / 255
    shape = patch.shape[1], patch.shape[0]
    offset = np.column_stack([np.eye(2), rng.uniform(-0.5, 0.5, 2) * margin])
    shadow = cv2.blur(cv2.warpAffine(alpha, offset, shape), (margin, margin))
    kept = (1 - shadow * rng.uniform(0.05, 0.45)) * (1 - alpha)

    scene = np.array(cv2.mean(patch)[:3])
    # A dark floor may be dim light or dark paint, so the figure follows it only part of the way.
    exposure = np.clip((scene.mean() / 128) ** 0.6, 0.15, 1.2) * rng.uniform(0.85, 1.1)
    cast = ((scene + 1) / (scene.mean() + 1)) ** 0.3
    fade = rng.uniform(0.2, 0.5) if rng.random() < 0.2 else 0.05
    tone = np.column_stack([np.diag(exposure * cast * (1 - fade)), scene * fade / 255])
    figure = cv2.transform(soft, tone)
    if cv2.norm(patch[..., 0], patch[..., 2], cv2.NORM_INF) == 0:
        # Colour alone would give the figure away to a model of a monochrome camera.
        figure = cv2.cvtColor(cv2.cvtColor(figure, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    behind = cv2.multiply(patch, cv2.merge([kept] * 3), dtype=cv2.CV_32F)
    return np.asarray(cv2.add(behind, figure, dtype=cv2.CV_8U))

"""The two small graphs after the encoder: describe each patch, and find its like in a memory."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.networks import Array, CpuNetwork
from cellwarden.inference.runtime import ops, ov

# The encoder's stages that describe a patch: colour and edges, texture, and shape in context.
STRIDES = (4, 8, 16)
# Patches are looked up a square tile at a time, among the entries that were seen nearest to it:
# those of about REACH patches, a quarter of the picture by default. So time grows only with area.
TILE, REACH = 6, 300
# Finding a patch's like 30 patches away (a picture's height, by default) costs half the spread of
# normal patches: a moving arm is still found, and a familiar look far from its place less so.
PLACE_COST = 0.5 / 30


def descriptions(maps: Sequence[ov.Output], metric: Array) -> ov.Node:
    """Feature maps, one for each of `STRIDES`, to (patches, dimensions).

    `metric` is (the maps' channels together, dimensions).
    """
    shapes = [list(x.get_shape()) for x in maps]
    fine, middle, coarse = maps
    fine = ops.avg_pool(fine, [2, 2], [0, 0], [0, 0], [2, 2], True, "ceil")
    parts = np.split(metric, np.cumsum([shape[1] for shape in shapes])[:-1])
    fine, middle, coarse = (
        # Unit length leaves what a patch shows and drops how brightly it shows it.
        _project(ops.normalize_l2(x, [1], 1e-6, "add"), part)
        for x, part in zip((fine, middle, coarse), parts, strict=True)
    )
    context = ops.interpolate(coarse, np.array(shapes[1][2:]), "linear_onnx", "sizes", axes=[2, 3])
    patches = ops.transpose(ops.add(ops.add(fine, middle), context), [0, 2, 3, 1])
    return ops.reshape(patches, [-1, metric.shape[1]], False)


def _project(x: ov.Node, matrix: Array) -> ov.Node:
    kernel = np.ascontiguousarray(matrix.T, np.float32)[:, :, None, None]
    return ops.convolution(x, ops.constant(kernel), [1, 1], [0, 0], [0, 0], [1, 1])


class Search:
    """Distances from a frame's patches to the nearest ones in a memory."""

    def __init__(self, memory: Array, watched: NDArray[np.bool_]) -> None:
        """`memory` is (entries, dimensions). Its last two columns are from `place_columns`."""
        cells, places = np.argwhere(watched), place_columns(watched)
        _, tile_of = np.unique(cells // TILE, axis=0, return_inverse=True)
        tiles = [np.flatnonzero(tile_of == tile) for tile in range(tile_of.max() + 1)]
        # A part-filled tile repeats its patches; `slots` finds each patch's answer again.
        asked = np.stack([np.resize(tile, TILE**2) for tile in tiles])
        _, slots = np.unique(asked, return_index=True)
        offsets = np.stack([places[tile].mean(0) for tile in tiles])[:, None] - memory[:, -2:]
        count = math.ceil(len(memory) * min(1, REACH / len(cells)))
        known = memory[np.argsort((offsets**2).sum(2), axis=1, kind="stable")[:, :count]]

        queries = ops.parameter([len(cells), memory.shape[1]], np.float32)
        # |q - m|² = |q|² + (|m|² - 2 q·m), and only the bracket depends on the entry.
        # A column of ones lets one product give the whole bracket.
        known = np.concatenate([-2 * known, (known**2).sum(2, keepdims=True)], axis=2)
        extended = ops.concat([queries, ops.constant(np.ones((len(cells), 1), np.float32))], 1)
        across = ops.constant(np.ascontiguousarray(known.transpose(0, 2, 1)))
        nearest = ops.reduce_min(
            ops.matmul(ops.gather(extended, asked, 0), across, False, False), [2]
        )
        nearest = ops.gather(ops.reshape(nearest, [-1], False), slots, 0)
        squares = ops.add(nearest, ops.reduce_sum(ops.multiply(queries, queries), [1]))
        self._network = CpuNetwork(ov.Model([ops.sqrt(ops.relu(squares))], [queries]))
        self._watched = watched

    def __call__(self, patches: NDArray[np.floating]) -> Array:
        """(rows, columns) from (watched patches, dimensions); 0 where nothing is watched."""
        grid = np.zeros(self._watched.shape, np.float32)
        grid[self._watched] = self._network(np.ascontiguousarray(patches, np.float32))[0]
        return grid


def place_columns(watched: NDArray[np.bool_]) -> Array:
    """(watched patches, 2) Each patch's place, as two more dimensions of its description."""
    return (np.argwhere(watched) * PLACE_COST).astype(np.float32)

"""The two small graphs after the encoder: describe each patch, and find its like in a memory."""

from collections.abc import Sequence

import numpy as np

from cellwarden.inference.networks import Array, CpuNetwork
from cellwarden.inference.runtime import ops, ov

# The encoder's stages that describe a patch: colour and edges, texture, and shape in context.
STRIDES = (4, 8, 16)


def describer(maps: Sequence[Sequence[int]], metric: Array) -> CpuNetwork:
    """Feature maps of these shapes, one for each of `STRIDES`, to (patches, dimensions).

    `metric` is (the maps' channels together, dimensions).
    """
    inputs = [ops.parameter(list(shape), np.float32) for shape in maps]
    fine, middle, coarse = inputs
    fine = ops.avg_pool(fine, [2, 2], [0, 0], [0, 0], [2, 2], True, "ceil")
    parts = np.split(metric, np.cumsum([shape[1] for shape in maps])[:-1])
    fine, middle, coarse = (
        # Unit length leaves what a patch shows and drops how brightly it shows it.
        _project(ops.normalize_l2(x, [1], 1e-6, "add"), part)
        for x, part in zip((fine, middle, coarse), parts, strict=True)
    )
    near = ops.avg_pool(ops.add(fine, middle), [1, 1], [1, 1], [1, 1], [3, 3], True)
    context = ops.interpolate(coarse, np.array(maps[1][2:]), "linear_onnx", "sizes", axes=[2, 3])
    patches = ops.transpose(ops.add(near, context), [0, 2, 3, 1])
    return CpuNetwork(ov.Model([ops.reshape(patches, [-1, metric.shape[1]], False)], inputs))


def _project(x: ov.Node, matrix: Array) -> ov.Node:
    kernel = np.ascontiguousarray(matrix.T, np.float32)[:, :, None, None]
    return ops.convolution(x, ops.constant(kernel), [1, 1], [0, 0], [0, 0], [1, 1])


class Search:
    """Distances from a frame's patches to the nearest ones in a memory."""

    def __init__(self, memory: Array, patches: int) -> None:
        """`memory` is (entries, dimensions); each frame has `patches` rows like them."""
        queries = ops.parameter([patches, memory.shape[1]], np.float32)
        # |q - m|² = |q|² + (|m|² - 2 q·m), and only the bracket depends on the entry.
        products = ops.matmul(queries, ops.constant(-2 * memory), False, True)
        nearest = ops.reduce_min(ops.add(products, ops.constant((memory**2).sum(1)[None])), [1])
        squares = ops.add(nearest, ops.reduce_sum(ops.multiply(queries, queries), [1]))
        self._network = CpuNetwork(ov.Model([ops.sqrt(ops.relu(squares))], [queries]))

    def __call__(self, patches: Array) -> Array:
        """(patches,)"""
        return self._network(np.ascontiguousarray(patches, np.float32))[0]

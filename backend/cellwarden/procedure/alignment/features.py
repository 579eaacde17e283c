"""A frame as a grid of pretrained descriptions, one for each place."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from cellwarden.inference.encoders import Stages
from cellwarden.inference.networks import Array, CpuNetwork
from cellwarden.inference.runtime import ops, ov
from cellwarden.media.images import Picture

# Colour and edges, texture, and shape. A place is one cell of the coarsest.
STRIDES = (4, 8, 16)
PLACE = STRIDES[-1]
# A random projection to this many dimensions keeps a distance to within about a tenth.
DEPTH = 48
# Pictures are brought to ImageNet's mean and spread of grey levels, so the light does not count.
GREY, SPREAD = 114.0, 58.0
DARKEST = 8.0


def view_size(width: int, height: int, places: int) -> tuple[int, int]:
    """Width and height, in whole places, of a picture of this shape with about `places` of them."""
    across = max(2, round(math.sqrt(places * width / height)))
    return across * PLACE, max(2, round(places / across)) * PLACE


class Describer:
    def __init__(self, network: CpuNetwork) -> None:
        self._network = network
        _, _, height, width = network.graph.inputs[0].shape
        self.grid: tuple[int, int] = height // PLACE, width // PLACE

    @classmethod
    def pretrained(cls, encoder: str, samples: Sequence[Picture], seed: int) -> Self:
        """In 8 bits, ranged on `samples`. All is learned from this network, so none is lost."""
        rng = np.random.default_rng(seed)

        def head(maps: Sequence[ov.Output]) -> ov.Node:
            pooled = []
            for features, stride in zip(maps, STRIDES, strict=True):
                side = [PLACE // stride] * 2
                coarse = ops.avg_pool(features, side, [0, 0], [0, 0], side, True)
                pooled.append(ops.normalize_l2(coarse, [1], 1e-6, "add"))
            joined = ops.concat(pooled, 1)
            axes, _ = np.linalg.qr(rng.normal(size=(joined.shape[1], DEPTH)))
            kernel = np.ascontiguousarray(axes.T, np.float32)[:, :, None, None]
            places = ops.convolution(joined, ops.constant(kernel), [1, 1], [0, 0], [0, 0], [1, 1])
            return ops.reshape(ops.transpose(places, [0, 2, 3, 1]), [-1, DEPTH], False)

        graph = Stages.pretrained(encoder, STRIDES).graph(*samples[0].shape[:2])
        trunk = CpuNetwork.lowered(graph, "int8", [_planes(sample) for sample in samples])
        return cls(trunk.then(head, trunk.shapes))

    def __call__(self, view: Picture) -> Array:
        """(places, DEPTH) from a picture of the samples' size."""
        return self._network(_planes(view))[0]

    def save(self, path: Path) -> None:
        self._network.save(path)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(CpuNetwork.load(path, "int8"))


def _planes(view: Picture) -> Array:
    gain = (GREY / np.maximum(cv2.mean(view)[:3], DARKEST) / SPREAD).astype(np.float32)
    planes = view.transpose(2, 0, 1) * gain[:, None, None] - GREY / SPREAD
    return np.ascontiguousarray(planes[None], np.float32)

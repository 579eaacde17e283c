"""A basic-block ResNet as an OpenVINO graph, straight from timm's weights.

Importing torch and tracing the network takes longer than the rest of a small training, so the
default encoder does without both. A test holds this graph to timm's outputs.
"""

from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.runtime import ops, ov

# torch.nn.BatchNorm2d's default.
EPSILON = 1e-5


def resnet_graph(weights: Mapping[str, NDArray[np.float32]], strides: Sequence[int]) -> ov.Model:
    """Normalised pictures (1, 3, height, width) to the feature map at each of `strides`."""

    def convolve(x: ov.Node, conv: str, norm: str, stride: int) -> ov.Node:
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + EPSILON)
        bias = weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"]
        kernel = weights[f"{conv}.weight"] * gain[:, None, None, None]
        pad = [kernel.shape[-1] // 2] * 2
        x = ops.convolution(x, ops.constant(kernel), [stride] * 2, pad, pad, [1, 1])
        return ops.add(x, ops.constant(bias[None, :, None, None]))

    def block(x: ov.Node, name: str) -> ov.Node:
        shrinks = f"{name}.downsample.0.weight" in weights
        y = ops.relu(convolve(x, f"{name}.conv1", f"{name}.bn1", 2 if shrinks else 1))
        y = convolve(y, f"{name}.conv2", f"{name}.bn2", 1)
        if shrinks:
            x = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        return ops.relu(ops.add(y, x))

    pictures = ops.parameter([1, 3, -1, -1], np.float32)
    x = ops.relu(convolve(pictures, "conv1", "bn1", 2))
    x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
    maps = {}
    for stage in range(1, 5):
        for index in count():
            if f"layer{stage}.{index}.conv1.weight" not in weights:
                break
            x = block(x, f"layer{stage}.{index}")
        maps[2 ** (stage + 1)] = x
    return ov.Model([maps[stride] for stride in strides], [pictures])

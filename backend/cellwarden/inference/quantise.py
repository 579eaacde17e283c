"""Eight-bit convolutions for an OpenVINO graph.

NNCF does this too, but importing and running it takes most of a small training's time, and it
sends telemetry. Marking each convolution's inputs is enough: OpenVINO lowers the rest.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cellwarden.inference.runtime import core, ops, ov

# Without VNNI, two products of 8-bit numbers are summed in 16 bits and can saturate. Weights of
# 7 bits cannot, so every CPU computes the same thing.
WEIGHT_LIMIT = 63
# Room above the largest activation of normal work, for the intruder that it never saw.
HEADROOM = 1.25


def quantise(graph: ov.Model, samples: Iterable[NDArray[np.generic]]) -> ov.Model:
    """A copy of `graph` with int8 convolutions, ranged on `samples` of its input."""
    graph = graph.clone()
    convolutions = [
        node
        for node in graph.get_ordered_ops()
        if node.get_type_name() == "Convolution"
        and node.input_value(1).get_node().get_type_name() == "Constant"
    ]
    sources = list(dict.fromkeys(_before_pooling(node.input_value(0)) for node in convolutions))
    if not sources:
        return graph
    probe = ov.Model([ops.result(source) for source in sources], graph.get_parameters()).clone()
    request = core().compile_model(probe, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    ranges = np.array(
        [[(x.min(), x.max()) for x in request(sample).to_tuple()] for sample in samples]
    )
    lows, highs = ranges[..., 0].min(0), ranges[..., 1].max(0)
    for source, low, high in zip(sources, lows, highs, strict=True):
        readers = [
            reader
            for reader in source.get_target_inputs()
            if reader.get_node().get_type_name() != "Result"
        ]
        top = np.float32(max(high, -low, 1e-6) * HEADROOM)
        bottom = np.float32(0 if low >= 0 else -top * 128 / 127)
        rounded = ops.fake_quantize(source, bottom, top, bottom, top, 256)
        for reader in readers:
            reader.replace_source_output(rounded.output(0))
    for node in convolutions:
        kernel = node.input_value(1).get_node().get_data().astype(np.float32)
        step = np.maximum(np.abs(kernel).max((1, 2, 3), keepdims=True), 1e-12) / WEIGHT_LIMIT
        whole = ops.convert(ops.constant(_round(kernel / step)), np.float32)
        node.input(1).replace_source_output(ops.multiply(whole, ops.constant(step)).output(0))
    graph.validate_nodes_and_infer_types()
    return graph


def _round(kernel: NDArray[np.float32]) -> NDArray[np.int8]:
    """Each weight's rounding error is passed to the next in its window, so the window's sum holds.

    Neighbouring activations are alike, so this halves the error of plain rounding.
    """
    running = np.rint(kernel.reshape(*kernel.shape[:2], -1).cumsum(2))
    whole = np.diff(running, axis=2, prepend=0).clip(-WEIGHT_LIMIT, WEIGHT_LIMIT)
    return whole.reshape(kernel.shape).astype(np.int8)


def _before_pooling(source: ov.Output) -> ov.Output:
    """Rounding before a maximum gives the same numbers, and lets it run in 8 bits too."""
    node = source.get_node()
    return node.input_value(0) if node.get_type_name() == "MaxPool" else source

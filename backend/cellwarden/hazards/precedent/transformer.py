"""The layers of a BERT-like encoder as an OpenVINO graph, straight from its weights.

Building it here spares torch and transformers, whose import alone takes longer than scoring a
thousand rows.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.inference.quantise import WEIGHT_LIMIT
from cellwarden.inference.runtime import ops, ov

Weights = Mapping[str, NDArray[np.float16]]
_DISTANCES = "encoder.relative_attention_bias.weight"
_FEED_FORWARD = "intermediate.dense", "output.dense"
# Room for texts that reach further than those that the ranges were measured on.
_HEADROOM = 1.5
_BERT = "self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"
_MPNET = "attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"


class Architecture(BaseModel, frozen=True):
    """The part of a model's config.json that the graph needs."""

    model_type: Literal["bert", "xlm-roberta", "mpnet"]
    hidden_act: Literal["gelu"]
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float

    @property
    def first_position(self) -> int:
        return 0 if self.model_type == "bert" else 2


def build(shape: Architecture, weights: Weights, *, probe: bool = False) -> ov.Model:
    """Takes summed embeddings (texts, tokens, hidden) and, for MPNet, `distance_bias`.

    The feed-forward layers, two thirds of the work, run in eight bits if `weights` has their
    `ranges`. `probe` adds the outputs that those are measured on.
    """

    def constant(*names: str) -> ov.Node:
        return ops.constant(np.concatenate([weights[name] for name in names], dtype=np.float32))

    def linear(x: ov.Node, *names: str) -> ov.Node:
        product = ops.matmul(x, constant(*(f"{name}.weight" for name in names)), False, True)
        return ops.add(product, constant(*(f"{name}.bias" for name in names)))

    def norm(x: ov.Node, name: str) -> ov.Node:
        scaled = ops.mvn(x, np.array([-1]), True, shape.layer_norm_eps, "inside_sqrt")
        return ops.add(ops.multiply(scaled, constant(f"{name}.weight")), constant(f"{name}.bias"))

    heads, swap = shape.num_attention_heads, np.array([0, 2, 1, 3])
    inputs = [ops.parameter([-1, -1, shape.hidden_size], np.float32)]
    if mpnet := shape.model_type == "mpnet":
        inputs.append(ops.parameter([-1, heads, -1, -1], np.float32))
    x, probed = norm(inputs[0], "embeddings.LayerNorm"), []
    for number in range(shape.num_hidden_layers):
        layer = f"encoder.layer.{number}"
        *asking, mixing, after = (f"{layer}.attention.{n}" for n in (_MPNET if mpnet else _BERT))
        apart = np.array([0, 0, heads, shape.hidden_size // heads])
        q, k, v = (ops.transpose(ops.reshape(linear(x, n), apart, True), swap) for n in asking)
        attended = ops.transpose(ops.scaled_dot_product_attention(q, k, v, *inputs[1:]), swap)
        joined = ops.reshape(attended, np.array([0, 0, shape.hidden_size]), True)
        x = norm(ops.add(x, linear(joined, mixing)), after)
        widening, narrowing = (f"{layer}.{name}" for name in _FEED_FORWARD)
        if f"{widening}.range" in weights:
            picture = ops.transpose(ops.unsqueeze(x, 0), np.array([0, 3, 1, 2]))
            wide = ops.gelu(_eight_bits(picture, weights, widening), "erf")
            narrow = _eight_bits(wide, weights, narrowing)
            fed = ops.squeeze(ops.transpose(narrow, np.array([0, 2, 3, 1])), 0)
        else:
            wide = ops.gelu(linear(x, widening), "erf")
            fed = linear(wide, narrowing)
        probed += [x, wide] * probe
        x = norm(ops.add(x, fed), f"{layer}.output.LayerNorm")
    return ov.Model([x, *probed], inputs)


def ranges(probed: Sequence[NDArray[np.float32]]) -> Weights:
    """Each channel's lowest, highest and mean value, from a probe's added outputs."""
    return {
        f"encoder.layer.{at // 2}.{_FEED_FORWARD[at % 2]}.range": np.stack(
            [seen.min((0, 1)), seen.max((0, 1)), seen.mean((0, 1))], dtype=np.float16
        )
        for at, seen in enumerate(probed)
    }


def _eight_bits(x: ov.Node, weights: Weights, name: str) -> ov.Node:
    """A linear layer as a 1×1 convolution, the one form that OpenVINO speeds up on plain AVX2.

    A few channels are far larger than the rest, so each has a step of its own.
    """
    matrix, bias, (low, high, mean) = (
        weights[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias", "range")
    )
    span = np.maximum(high - low, np.median(high - low)) * _HEADROOM
    step = span / 255
    zero = np.rint((span - low - high) / 2 / step)
    unit = np.abs(matrix * step).max(1, keepdims=True).clip(1e-12) / WEIGHT_LIMIT
    whole = np.rint(matrix * step / unit)
    # The bias takes up the zero point, and what rounding the weights does to a mean input.
    bias = bias + matrix @ mean - (whole * unit) @ (mean / step + zero)
    shifted = ops.add(ops.multiply(x, 1 / step[None, :, None, None]), zero[None, :, None, None])
    rounded = ops.fake_quantize(shifted, *map(np.float32, (0, 255, 0, 255)), 256)
    kernel = ops.convert(ops.constant(whole.astype(np.int8)[..., None, None]), np.float32)
    kernel = ops.multiply(kernel, unit[..., None, None])
    product = ops.convolution(rounded, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.add(product, bias[None, :, None, None])


def distance_bias(weights: Weights, positions: NDArray[np.int64]) -> NDArray[np.float32]:
    """MPNet's (texts, heads, tokens, tokens): 8 exact distances each way, then 8 up to 128."""
    ahead = positions[:, None, :] - positions[:, :, None]
    far = np.abs(ahead)
    coarse = 8 + (np.log2(np.maximum(far, 8) / 8) * 2).astype(np.int64)
    buckets = 16 * (ahead > 0) + np.where(far < 8, far, np.minimum(coarse, 15))
    return np.ascontiguousarray(weights[_DISTANCES][buckets].transpose(0, 3, 1, 2), np.float32)

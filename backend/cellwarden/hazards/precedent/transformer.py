"""The layers of a BERT-like encoder as an OpenVINO graph, straight from its weights.

Building it here spares torch and transformers, whose import alone takes longer than scoring a
thousand rows.
"""

from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.inference.runtime import ops, ov

Weights = Mapping[str, NDArray[np.float16]]
_DISTANCES = "encoder.relative_attention_bias.weight"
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


def build(shape: Architecture, weights: Weights) -> ov.Model:
    """Takes summed embeddings (texts, tokens, hidden) and, for MPNet, `distance_bias`."""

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
    x = norm(inputs[0], "embeddings.LayerNorm")
    for number in range(shape.num_hidden_layers):
        layer = f"encoder.layer.{number}"
        *asking, mixing, after = (f"{layer}.attention.{n}" for n in (_MPNET if mpnet else _BERT))
        apart = np.array([0, 0, heads, shape.hidden_size // heads])
        q, k, v = (ops.transpose(ops.reshape(linear(x, n), apart, True), swap) for n in asking)
        attended = ops.transpose(ops.scaled_dot_product_attention(q, k, v, *inputs[1:]), swap)
        joined = ops.reshape(attended, np.array([0, 0, shape.hidden_size]), True)
        x = norm(ops.add(x, linear(joined, mixing)), after)
        wide = ops.gelu(linear(x, f"{layer}.intermediate.dense"), "erf")
        x = norm(ops.add(x, linear(wide, f"{layer}.output.dense")), f"{layer}.output.LayerNorm")
    return ov.Model([x], inputs)


def distance_bias(weights: Weights, positions: NDArray[np.int64]) -> NDArray[np.float32]:
    """MPNet's (texts, heads, tokens, tokens): 8 exact distances each way, then 8 up to 128."""
    ahead = positions[:, None, :] - positions[:, :, None]
    far = np.abs(ahead)
    coarse = 8 + (np.log2(np.maximum(far, 8) / 8) * 2).astype(np.int64)
    buckets = 16 * (ahead > 0) + np.where(far < 8, far, np.minimum(coarse, 15))
    return np.ascontiguousarray(weights[_DISTANCES][buckets].transpose(0, 3, 1, 2), np.float32)

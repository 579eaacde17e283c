"""Networks made ready to run: one array or more in, a list of arrays out."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.inference.devices import Precision, cpu_precisions
from cellwarden.inference.quantise import quantise
from cellwarden.inference.runtime import core, ops, ov

if TYPE_CHECKING:
    import torch

Array = NDArray[np.float32]
Head = Callable[[Sequence[ov.Output]], ov.Node]
"""Builds the graph that follows a network, from that network's outputs."""


class Network(Protocol):
    def __call__(self, *inputs: Array) -> list[Array]: ...

    def then(self, head: Head, shapes: Sequence[Sequence[int]]) -> Callable[..., list[Array]]:
        """This network, whose outputs have `shapes`, followed by `head`."""


class CpuNetwork:
    """An OpenVINO graph, compiled at its first call. Safe to call from several threads."""

    def __init__(self, graph: ov.Model, precision: Precision = "f32") -> None:
        """`graph` is already quantised if `precision` is int8; see `lowered`."""
        self.graph = graph
        self.precision: Precision = precision if precision in cpu_precisions() else "f32"
        self._request: ov.InferRequest | None = None
        self._turn = threading.Lock()

    @classmethod
    def lowered(cls, graph: ov.Model, precision: Precision, samples: Sequence[Array]) -> Self:
        """A full-precision `graph` at `precision`. `samples` of its input set the int8 ranges."""
        return cls(quantise(graph, samples) if precision == "int8" else graph, precision)

    @property
    def shapes(self) -> list[list[int]]:
        """The shape of each output."""
        return [list(output.shape) for output in self.graph.outputs]

    def __call__(self, *inputs: Array) -> list[Array]:
        with self._turn:
            if self._request is None:
                self._request = self._compile()
            return list(self._request.infer(inputs, share_inputs=True).to_tuple())

    def _compile(self) -> ov.InferRequest:
        config = {
            "PERFORMANCE_HINT": "LATENCY",
            # Left alone, OpenVINO takes bf16 wherever it can, and scores would vary by machine.
            "INFERENCE_PRECISION_HINT": "bf16" if self.precision == "bf16" else "f32",
            # A pinned thread stalls whenever the dashboard or a job wants its core.
            "ENABLE_CPU_PINNING": False,
        }
        return core().compile_model(self.graph, "CPU", config).create_infer_request()

    def then(self, head: Head, shapes: Sequence[Sequence[int]]) -> "CpuNetwork":
        # As one graph, which spares copying and reordering the feature maps.
        graph = self.graph.clone()
        last = head([result.input_value(0) for result in graph.get_results()])
        return CpuNetwork(ov.Model([last], graph.get_parameters()), self.precision)

    def save(self, path: Path) -> None:
        """Write OpenVINO IR: `path`, which ends in .xml, and a .bin beside it."""
        ov.save_model(self.graph, path, compress_to_fp16=False)

    @classmethod
    def load(cls, path: Path, precision: Precision) -> Self:
        try:
            # From memory, since a mapped file could not be moved or deleted while in use.
            weights = io.BytesIO(path.with_suffix(".bin").read_bytes())
            return cls(core().read_model(io.BytesIO(path.read_bytes()), weights), precision)
        except (OSError, RuntimeError) as error:
            raise InputError(f"{path}: the saved network is missing or damaged.") from error


class TorchNetwork:
    """A torch module that returns a list of tensors, at full precision on `device`."""

    def __init__(self, module: "torch.nn.Module", device: str = "cuda") -> None:
        self._module = module.eval().to(device)
        self._device = device

    def __call__(self, *inputs: Array) -> list[Array]:
        import torch

        with torch.inference_mode():
            outputs = self._module(*(torch.from_numpy(x).to(self._device) for x in inputs))
            return [output.cpu().numpy() for output in outputs]

    def then(self, head: Head, shapes: Sequence[Sequence[int]]) -> Callable[..., list[Array]]:
        maps = [ops.parameter(list(shape), np.float32) for shape in shapes]
        rest = CpuNetwork(ov.Model([head([x.output(0) for x in maps])], maps))
        return lambda *inputs: rest(*self(*inputs))


def trace(module: "torch.nn.Module", shape: Sequence[int]) -> ov.Model:
    """The OpenVINO graph of a torch module with one input of `shape`."""
    import torch

    with warnings.catch_warnings():
        # The tracer warns of every shape it fixes, and here all shapes are fixed.
        warnings.simplefilter("ignore")
        return ov.convert_model(module.eval(), example_input=torch.zeros(*shape), input=[shape])

"""Networks made ready to run: one array or more in, a list of arrays out."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from cellwarden.errors import InputError
from cellwarden.inference.devices import Precision, cpu_precisions
from cellwarden.inference.quantise import quantise
from cellwarden.inference.runtime import core, ov

if TYPE_CHECKING:
    import torch

Array = NDArray[np.float32]
Network = Callable[..., list[Array]]


class CpuNetwork:
    """An OpenVINO graph, compiled. Safe to call from several threads."""

    def __init__(self, graph: ov.Model, precision: Precision = "f32") -> None:
        """`graph` is already quantised if `precision` is int8; see `lowered`."""
        self.graph = graph
        self.precision: Precision = precision if precision in cpu_precisions() else "f32"
        config = {
            "PERFORMANCE_HINT": "LATENCY",
            # Left alone, OpenVINO takes bf16 wherever it can, and scores would vary by machine.
            "INFERENCE_PRECISION_HINT": "bf16" if self.precision == "bf16" else "f32",
            # A pinned thread stalls whenever the dashboard or a job wants its core.
            "ENABLE_CPU_PINNING": False,
        }
        self._request = core().compile_model(graph, "CPU", config).create_infer_request()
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
            return list(self._request.infer(inputs, share_inputs=True).to_tuple())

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


def trace(module: "torch.nn.Module", shape: Sequence[int]) -> ov.Model:
    """The OpenVINO graph of a torch module with one input of `shape`."""
    import torch

    with warnings.catch_warnings():
        # The tracer warns of every shape it fixes, and here all shapes are fixed.
        warnings.simplefilter("ignore")
        return ov.convert_model(module.eval(), example_input=torch.zeros(*shape), input=[shape])

"""A network that runs one batch on each core."""

import os
import threading

from cellwarden.inference.networks import Array
from cellwarden.inference.runtime import core, ov

_STREAMS = min(8, os.cpu_count() or 1)


class Streams:
    """Unlike `CpuNetwork`, calls from several threads run side by side.

    No core then waits for another in the middle of a batch, or while Python prepares the next.
    """

    def __init__(self, graph: ov.Model) -> None:
        self._graph = graph
        self._compiled: ov.CompiledModel | None = None
        self._compiling = threading.Lock()

    def __call__(self, *inputs: Array) -> list[Array]:
        with self._compiling:
            if self._compiled is None:
                config = {
                    "NUM_STREAMS": str(_STREAMS),
                    "INFERENCE_PRECISION_HINT": "f32",
                    "ENABLE_CPU_PINNING": False,
                }
                self._compiled = core().compile_model(self._graph, "CPU", config)
        request = self._compiled.create_infer_request()
        request.start_async(inputs, share_inputs=True)
        request.wait()
        return [tensor.data.copy() for tensor in request.output_tensors]

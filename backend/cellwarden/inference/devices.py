"""What this machine can run a network on, found without importing torch where it has no GPU."""

import ctypes
import sys
from functools import cache
from typing import Literal

from cellwarden.inference.runtime import core

Precision = Literal["int8", "bf16", "f32"]


@cache
def has_cuda() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def cpu_precisions() -> list[Precision]:
    """Lowest first. bf16 is offered only where the CPU has it; int8 is right on any CPU."""
    native = core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return ["int8", "bf16", "f32"] if "BF16" in native else ["int8", "f32"]

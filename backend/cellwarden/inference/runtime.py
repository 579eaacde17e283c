"""OpenVINO with its telemetry shut out. The rest of the product imports it from here."""

import os
import sys
from functools import cache

# Importing openvino sends an event and writes under ~/intel, unless its telemetry package fails
# to import: then it takes a stub of its own. None in sys.modules makes that import fail.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["core", "ops", "ov"]


@cache
def core() -> ov.Core:
    """It keeps to OMP_NUM_THREADS, as torch and BLAS do. Ray sets that to a task's share."""
    made = ov.Core()
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        made.set_property("CPU", {"INFERENCE_NUM_THREADS": int(threads)})
    return made

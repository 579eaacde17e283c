"""OpenVINO with its telemetry shut out. The rest of the product imports it from here."""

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
    return ov.Core()

"""The raw files behind a thermal dataset's grey frames."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cellwarden.media.raw import GreyRange, read_raw
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger


class Original(BaseModel, frozen=True):
    sha256: str


GREY_RANGES = Ledger("grey-range", GreyRange)
"""By unit. A dataset's first raw frames set it for good."""
ORIGINALS = Ledger("raw-original", Original)
"""By the SHA-256 of the grey frame."""


def temperatures(workspace: Workspace, dataset: Dataset, sha256: str) -> NDArray[np.float32] | None:
    """(height, width) The °C of the frame with this picture, where they are known."""
    with workspace.read():
        kept = ORIGINALS.history(workspace, sha256, dataset)
        ranges = GREY_RANGES.values(workspace, dataset)
    original = kept[-1].value if kept else None
    raw = read_raw(workspace.media.path(original.sha256)) if original else None
    return raw.celsius(ranges[raw.unit].kelvin_per_count) if raw else None

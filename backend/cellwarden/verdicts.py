"""What a run makes of one frame or row, in every channel."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellwarden.items import Box
from cellwarden.media.overlays import peak_of

# Stands for a score that is no number: finite, so it fits JSON, and above any threshold.
DOUBT = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Verdict:
    """One frame's or row's own verdict. Whether the line stops is up to the run's k-of-n rule."""

    score: float
    unsafe: bool
    heatmap: NDArray[np.float32] | None
    """(rows, columns) over the whole picture, in the units of the score."""
    ms: float
    latent: NDArray[np.float32] | None = None
    reason: str = ""
    """Why it is unsafe, for an operator."""
    fault: str = ""
    """Why the input cannot be trusted. A verdict with a fault is also unsafe."""
    boxes: tuple[Box, ...] = ()
    """To draw on the picture, in its pixels."""

    @property
    def peak(self) -> tuple[float, float] | None:
        """The heatmap's highest point, as shares of the picture's width and height."""
        return None if self.heatmap is None else peak_of(self.heatmap)


class Judge(ABC):
    """Judges one recording or live source, sample by sample, from the past alone."""

    @abstractmethod
    def see(self, sample: Any, time_s: float) -> Verdict:
        """`sample` is a (height, width, 3) 8-bit RGB picture, or a row's values by sensor name.

        `time_s` rises, but not evenly: a live source drops what comes too fast.
        """

    def end_cycle(self) -> Verdict | None:
        """The verdict on the work cycle that has just ended, where the channel judges cycles."""
        return None

"""A budget in wall time, to be shared out among the parts of a training."""

import math
import time
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Clock:
    end: float = math.inf
    """On `time.monotonic`."""

    @classmethod
    def of(cls, minutes: float | None) -> Self:
        return cls() if minutes is None else cls(time.monotonic() + 60 * minutes)

    @property
    def left(self) -> float:
        return max(0.0, self.end - time.monotonic())

    @property
    def is_up(self) -> bool:
        return not self.left

    def share(self, share: float) -> "Clock":
        """One that ends after this share of the time that is left."""
        return Clock(time.monotonic() + share * self.left)

    def sparing(self, seconds: float, most: float = 1.0) -> "Clock":
        """One that ends `seconds` sooner, but by no more than the share `most` of what is left."""
        return Clock(self.end - min(seconds, most * self.left))

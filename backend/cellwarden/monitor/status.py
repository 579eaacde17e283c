"""What a running monitor says of itself: a line for each frame, and its status when asked."""

import json
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from cellwarden.items import MAX_NAME

State = Literal["safe", "unsafe", "fault"]


@dataclass(frozen=True)
class Line:
    """One frame's or row's outcome, or a change that no frame brought: that has no `index`."""

    time: float
    """Seconds since 1970, in UTC."""
    index: int | None
    state: State
    stop: bool
    reason: str
    score: float | None = None
    """Of the run that is nearest to its threshold, or furthest over it."""
    ms: float | None = None
    """From the decoded frame to the decision."""
    source: str | None = None
    time_s: float | None = None
    """In the source."""
    unsafe: bool | None = None
    """This frame by itself, before the k-of-n rule."""
    scores: dict[str, float] | None = None
    answer: bool | None = None

    def as_json(self) -> str:
        return json.dumps(vars(self), allow_nan=False)


class RunStatus(BaseModel, frozen=True):
    name: str
    source: int
    threshold: float
    typical: float
    signed_off: bool
    drift: float | None
    """Where its Ok scores have been of late: 0 is as in training, and 1 is the threshold."""
    drifting: bool
    trace: list[float]
    """The highest score in each of the last quarter seconds."""


class ShadowStatus(BaseModel, frozen=True):
    """In frames or rows, by each run's k-of-n rule."""

    name: str
    beside: str
    frames: int = 0
    both: int = 0
    only_active: int = 0
    only_shadow: int = 0


class SourceStatus(BaseModel, frozen=True):
    name: str
    rows: bool
    is_file: bool
    fault: str
    rate: float
    """Frames or rows judged in a second."""


class PlcStatus(BaseModel, frozen=True):
    name: str
    fault: str
    permit: bool
    longest_gap_ms: float
    """Between two flips of the heartbeat, while it was meant to beat."""
    line_running: bool | None = None
    """Known of the simulated PLC only."""
    line_reason: str = ""


class Status(BaseModel, frozen=True):
    session: str
    name: str
    saved: bool
    mode: str
    synthetic: bool
    state: State
    stop: bool
    reason: str
    held: str
    maintenance: bool
    answer: bool | None
    sources: list[SourceStatus]
    runs: list[RunStatus]
    shadows: list[ShadowStatus]
    plc: PlcStatus | None
    median_ms: float | None
    p99_ms: float | None
    """From the decoded frame to the PLC's write, or with no PLC to the decision; of late."""
    worst_response_s: float | None
    frames: int
    watched_s: float
    events: dict[str, int]
    notes: list[str]


class Command(BaseModel, frozen=True, extra="forbid"):
    do: Literal["reset", "maintenance on", "maintenance off", "trigger", "restart", "end"]
    by: str = Field(min_length=1, max_length=MAX_NAME)
    reason: str = Field(default="", max_length=500)

"""What a monitor's processes tell each other. Times are `time.monotonic`, which they share."""

from dataclasses import dataclass
from pathlib import Path

from cellwarden.monitor.addresses import Address


@dataclass(frozen=True)
class Task:
    """A worker's first message: one source, and the runs that judge it."""

    folder: Path
    user: str
    number: int
    address: Address
    runs: tuple[str, ...]
    shadows: tuple[tuple[str, str], ...]
    """Each shadow run, and the active one that it stands beside."""
    loop: bool
    late_s: float
    lost_s: float
    keep_days: float
    disk_cap_mb: float


# From a worker.


@dataclass(frozen=True)
class Ready:
    """The models are loaded and warm."""

    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Arrived:
    taken: float
    expires: float
    """When the source counts as lost, if no other frame has come."""


@dataclass(frozen=True)
class Finding:
    """One run's word on one frame or row."""

    run: str
    score: float
    unsafe: bool = False
    """This frame by itself."""
    alarm: bool = False
    """The run's k-of-n rule holds."""
    reason: str = ""
    fault: str = ""
    of_cycle: bool = False
    """It is about the work cycle so far, which a reset abandons."""


@dataclass(frozen=True)
class Report:
    index: int
    time_s: float
    taken: float
    """When it arrived, less the time that it is known to have waited on the way."""
    decoded: float
    findings: tuple[Finding, ...]
    fault: str = ""
    triggers: int = 0
    """The latest trigger that the frame was taken after."""
    resets: int = 0


@dataclass(frozen=True)
class Spoiled:
    """A closer look at the frame just reported has found a fault."""

    fault: str


@dataclass(frozen=True)
class Shadowed:
    finding: Finding
    active_alarm: bool
    index: int


@dataclass(frozen=True)
class Lost:
    reason: str


@dataclass(frozen=True)
class Ended:
    """A file has played, or the work cannot go on."""

    error: str = ""


@dataclass(frozen=True)
class Preview:
    jpeg: bytes


@dataclass(frozen=True)
class Note:
    text: str


# To a worker.


@dataclass(frozen=True)
class Go:
    at: float


@dataclass(frozen=True)
class Trigger:
    number: int
    after: float


@dataclass(frozen=True)
class Reset:
    number: int


@dataclass(frozen=True)
class Keep:
    """Keep the frames around a stop."""

    event: str
    at: float
    run: str | None = None


@dataclass(frozen=True)
class Show:
    heat: bool

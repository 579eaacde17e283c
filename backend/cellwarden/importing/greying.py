"""Raw thermal frames, turned grey by one range for the whole dataset.

The grey picture is the frame that is labelled, learned from and shown. The raw file is kept
beside it, for its temperatures and for export.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
from pydantic import BaseModel, Field, ValidationError

from cellwarden.errors import InputError, refusal
from cellwarden.importing.frames import Incoming
from cellwarden.items import TEST
from cellwarden.media.raw import GreyRange, Unit, read_raw
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, find_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.originals import GREY_RANGES, ORIGINALS, Original
from cellwarden.workspace.store import Intake


class RawOptions(BaseModel, frozen=True, extra="forbid"):
    """The options of a thermal import. The first two are in °C for FLIR JPEGs, else in counts."""

    black: float | None = Field(None, title="Black at", description="Else from the frames.")
    white: float | None = Field(None, title="White at", description="Else from the frames.")
    kelvin_per_count: float | None = Field(
        None,
        title="Kelvin a count",
        description="Where 16-bit values are temperatures: 0.01, 0.04.",
    )


@dataclass(frozen=True)
class Greyed:
    frames: Sequence[Incoming]
    ranges: Mapping[str, GreyRange] = field(default_factory=dict)
    originals: Mapping[str, Original] = field(default_factory=dict)

    def record(self, workspace: Workspace, write: Write, dataset: Dataset) -> None:
        if not self.originals:
            return
        fixed, known = GREY_RANGES.values(workspace, dataset), ORIGINALS.values(workspace, dataset)
        if any(fixed.get(unit, own) != own for unit, own in self.ranges.items()):
            raise InputError(f"Another import has just set the grey range of '{dataset.name}'.")
        GREY_RANGES.put(write, {k: v for k, v in self.ranges.items() if k not in fixed}, dataset)
        ORIGINALS.put(write, {k: v for k, v in self.originals.items() if k not in known}, dataset)


def turn_grey(
    workspace: Workspace,
    name: str,
    frames: Sequence[Incoming],
    intake: Intake,
    options: Mapping[str, Any],
    progress: Progress,
) -> Greyed:
    def measure(frame: Incoming) -> tuple[Unit, tuple[float, float]] | None:
        raw = read_raw(intake.path(frame.item.sha256), frame.item.name)
        return (raw.unit, raw.extremes()) if raw else None

    stills = [frame for frame in frames if not frame.item.video]
    measured = in_threads(measure, progress.track("Looking for raw values", stills))
    raws = [(frame, *found) for frame, found in zip(stills, measured, strict=True) if found]
    dataset = find_dataset(workspace, name)
    fixed = GREY_RANGES.values(workspace, dataset) if dataset else {}
    ranges: dict[str, GreyRange] = {}
    try:
        asked = RawOptions.model_validate(options)
        said = {"low": asked.black, "high": asked.white, "kelvin_per_count": asked.kelvin_per_count}
        for unit in {unit for _, unit, _ in raws}:
            own = [(frame.split, extremes) for frame, its, extremes in raws if its == unit]
            seen = [e for split, e in own if split != TEST] or [e for _, e in own]
            start = fixed.get(unit) or GreyRange.around(seen, unit)
            ranges[unit] = GreyRange(
                **dict(start) | {k: v for k, v in said.items() if v is not None}
            )
            if unit in fixed and ranges[unit] != start:
                raise InputError(
                    f"The raw values of '{name}' are fixed at {start.describe(unit)}. "
                    "To read them another way, import into a new dataset."
                )
    except ValidationError as error:
        raise refusal(error) from None

    def convert(sha256: str) -> str:
        raw = read_raw(intake.path(sha256))
        assert raw
        # OpenCV's encoder takes a fifth of the time of Pillow's.
        return intake.add_bytes(cv2.imencode(".png", ranges[raw.unit].grey(raw))[1].tobytes())

    files = list({frame.item.sha256 for frame, _, _ in raws})
    converted = in_threads(convert, progress.track("Turning raw values grey", files))
    greys = dict(zip(files, converted, strict=True))
    return Greyed(
        [
            replace(f, item=f.item._replace(sha256=greys.get(f.item.sha256, f.item.sha256)))
            for f in frames
        ],
        ranges,
        {grey: Original(sha256=raw) for raw, grey in greys.items()},
    )

"""What the engineer draws over a camera's view: floor points, robots' places and zones."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import shapely
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from cellwarden.errors import InputError, refusal
from cellwarden.items import MAX_NAME
from cellwarden.registry import require
from cellwarden.thermal.floor import Floor
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

Share = Annotated[float, Field(ge=0, le=1)]
Place = tuple[Share, Share]
"""Shares of the picture's width and height, from its top left corner."""
Metres = Annotated[float, Field(ge=-1000, le=1000)]
MAX_ZONES = MAX_ROBOTS = 20
MAX_CORNERS = 200
MAX_FILE_BYTES = 2**20
_KEY = "layout"


class _Drawn(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class FloorPoint(_Drawn):
    picture: Place
    metres: tuple[Metres, Metres]


class Zone(_Drawn):
    name: str = Field(min_length=1, max_length=MAX_NAME)
    kind: Literal["warning", "stop"]
    corners: tuple[Place, ...] = Field(min_length=3, max_length=MAX_CORNERS)

    @model_validator(mode="after")
    def _is_simple(self) -> Self:
        if not self.name.isprintable():
            raise ValueError("a zone's name must be printable")
        if not shapely.Polygon(self.corners).is_valid:
            raise ValueError(f"the outline of '{self.name}' crosses itself or encloses nothing")
        return self


class Layout(_Drawn):
    """With no floor points and no stop zone, anyone in view is unsafe."""

    floor: tuple[FloorPoint, ...] = ()
    robots: tuple[Place, ...] = Field(default=(), max_length=MAX_ROBOTS)
    """The floor under each fixed robot's base."""
    zones: tuple[Zone, ...] = Field(default=(), max_length=MAX_ZONES)
    stop_gap_m: float = Field(default=1.0, gt=0, le=100, title="Stop under (m)")
    warning_gap_m: float = Field(default=1.5, gt=0, le=100, title="Warn under (m)")
    hold_s: float = Field(default=2.0, ge=0, le=60, title="Keep a hidden person for (s)")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.floor) not in (0, 4):
            raise ValueError(f"the floor takes four points, not {len(self.floor)}")
        if self.warning_gap_m < self.stop_gap_m:
            raise ValueError("the warning gap cannot be smaller than the stop gap")
        if self.robots and not self.floor:
            raise ValueError("robots' places need the four floor points")
        self.plane()
        return self

    def describe(self) -> str:
        stops = [f"in '{zone.name}'" for zone in self.zones if zone.kind == "stop"]
        if not self.floor:
            return f"A frame is unsafe when a person is {' or '.join(stops) or 'in view'}."
        near = " or ".join([f"within {self.stop_gap_m:g} m of a robot", *stops])
        return (
            f"A frame is unsafe when a person is {near}, or a robot is lost from view. "
            f"For a run that knows no robots: when a person is {' or '.join(stops) or 'in view'}."
        )

    def plane(self) -> Floor | None:
        if not self.floor:
            return None
        return Floor([p.picture for p in self.floor], [p.metres for p in self.floor])


LAYOUTS = Ledger("thermal-layout", Layout)


def get_layout(workspace: Workspace, dataset: str) -> Layout:
    """As it is now. Every run of the dataset judges by it, with no new training."""
    with workspace.read():
        found = get_dataset(workspace, dataset)
        require(("thermal",), found.channel, found.name, "A layout")
        return LAYOUTS.values(workspace, found).get(_KEY, Layout())


def set_layout(
    workspace: Workspace, dataset: str, layout: Layout | Mapping[str, Any] | Path
) -> Layout:
    """From a layout, its fields, or a JSON file of them."""
    try:
        checked = _read(layout) if isinstance(layout, Path) else Layout.model_validate(layout)
    except ValidationError as error:
        place = f"{layout}: " if isinstance(layout, Path) else "Layout: "
        raise InputError(f"{place}{refusal(error)}") from None
    if checked != get_layout(workspace, dataset):
        with workspace.write("set layout") as write:
            found = get_dataset(workspace, dataset)
            LAYOUTS.put(write, {_KEY: checked}, found)
            write.detail = {"dataset": found.name}
    return checked


def _read(path: Path) -> Layout:
    try:
        with path.open("rb") as file:
            if len(data := file.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                raise InputError(f"{path}: over the limit of {MAX_FILE_BYTES >> 20} MB.")
        return Layout.model_validate(json.loads(data))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not JSON ({error}).") from None

"""The minimum distance of ISO 13855:2010, S = K·T + C. It informs; it moves no guard."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

WALKING, REACHING = 1600.0, 2000.0


class Machine(BaseModel):
    """What a dataset's camera guards."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    stopping_s: float = Field(
        default=0.5,
        ge=0,
        le=60,
        title="Stopping time (s)",
        description="Measured from the stop signal to standstill, with the PLC's own cycle.",
    )
    guard: Literal["floor zone", "upright curtain"] = Field(default="floor zone", title="Guard")
    height_mm: float = Field(default=0, ge=0, le=1000, title="The floor zone's height, H (mm)")
    detection_mm: float = Field(default=14, ge=14, le=40, title="The curtain's resolution, d (mm)")
    k: float | None = Field(
        default=None, gt=0, title="Own K (mm/s)", description="For another edition."
    )
    c: float | None = Field(
        default=None, ge=0, title="Own C (mm)", description="For another edition."
    )


MACHINES = Ledger("machine", Machine)


class Distance(BaseModel, frozen=True):
    mm: float
    k: float
    c: float
    response_s: float
    stopping_s: float

    def __str__(self) -> str:
        return (
            f"{self.mm:,.0f} mm by ISO 13855:2010, from K = {self.k:,.0f} mm/s, C = {self.c:,.0f} "
            f"mm and T = {self.response_s:.2f} s to respond + {self.stopping_s:.2f} s to stop."
        )


def set_machine(workspace: Workspace, dataset: str, machine: Machine) -> None:
    with workspace.write("set machine") as write:
        name = get_dataset(workspace, dataset).name
        MACHINES.put(write, {name: machine})
        write.detail = {"dataset": name} | machine.model_dump()


def minimum_distance(machine: Machine, response_s: float) -> Distance:
    seconds, curtain = response_s + machine.stopping_s, machine.guard == "upright curtain"
    c = 8 * (machine.detection_mm - 14) if curtain else max(1200 - 0.4 * machine.height_mm, 850)
    c = c if machine.c is None else machine.c
    k, least = machine.k or WALKING, 0
    if curtain and machine.k is None:
        k, least = (REACHING, 100) if REACHING * seconds + c <= 500 else (WALKING, 500)
    mm = max(k * seconds + c, least)
    return Distance(mm=mm, k=k, c=c, response_s=response_s, stopping_s=machine.stopping_s)

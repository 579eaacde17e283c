"""A monitor's set-up: its runs, sources and PLC, saved under a name."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cellwarden.errors import InputError, refusal
from cellwarden.items import clean_name
from cellwarden.monitor.addresses import Address, without_password
from cellwarden.monitor.plc.signals import SIMULATED, make_plc, plc_url
from cellwarden.registry import get_channel
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger
from cellwarden.workspace.runs import Run, get_run

MOST_SOURCES = 16


class Setup(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )

    runs: tuple[str, ...]
    sources: tuple[str, ...] = Field(repr=False)
    plc: str | None = Field(default=None, repr=False)
    """An address, or `simulated`."""
    mode: Literal["continuous", "triggered"] = "continuous"
    shadows: tuple[str, ...] = ()
    """Runs that judge beside the active ones, and stop nothing."""
    loop: bool = False
    """Files start again at their end."""
    late_s: float = Field(default=0.5, gt=0, le=60)
    """A frame that has waited this long for a verdict is a fault."""
    lost_s: float = Field(default=0.2, ge=0.05, le=60)
    """A pause in the frames is a fault after this long, or three frame periods if that is more."""
    camera_delay_s: float = Field(default=0.2, ge=0, le=10)
    """From a live camera's exposure to the frame's arrival, which cannot be measured from here."""
    keep_days: float = Field(default=30, ge=0, le=3650)
    disk_cap_mb: float = Field(default=2000, ge=0)
    metrics: str | None = Field(default=None, pattern=r"^([^\s:]+:)?[0-9]{1,5}$")
    """`PORT` or `HOST:PORT`, on which Prometheus can scrape."""

    @classmethod
    def read(cls, /, **fields: Any) -> Self:
        """As the constructor, but it refuses with an `InputError`."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise refusal(error) from None

    @property
    def has_password(self) -> bool:
        return any(without_password(at) != at for at in (*self.sources, self.plc or ""))


SETUPS = Ledger("monitor set-up", Setup)


def assign(runs: list[Run], sources: list[Address]) -> list[list[Run]]:
    """Each source's runs. Cameras and sensors are paired apart, and in the order given."""
    if not runs or not sources:
        raise InputError("A monitor needs at least one run and one --source.")
    if len(sources) > MOST_SOURCES:
        raise InputError(f"A monitor takes up to {MOST_SOURCES} sources.")
    if idle := [run for run in runs if not get_channel(run.dataset.channel).live]:
        raise InputError(
            f"'{idle[0].name}' is a {idle[0].dataset.channel} run: it has no live input."
        )
    assigned: list[list[Run]] = [[] for _ in sources]
    for rows, what in ((False, "pictures"), (True, "sensor rows")):
        own = [run for run in runs if get_channel(run.dataset.channel).tables == rows]
        places = [at for at, source in enumerate(sources) if source.gives_rows == rows]
        if own and not places:
            raise InputError(f"'{own[0].name}' judges {what}, and no source gives them.")
        if places and not own:
            raise InputError(f"{sources[places[0]].shown} gives {what}, and no run judges them.")
        if 1 not in (len(own), len(places)) and len(own) != len(places):
            raise InputError(
                f"{len(own)} runs cannot be paired with {len(places)} sources of {what}. Give one "
                "source for each run, in order; a run or a source may be named twice."
            )
        for turn in range(max(len(own), len(places))):
            # A source that is named twice is opened once.
            mine = assigned[sources.index(sources[places[turn % len(places)]])]
            if own[turn % len(own)] not in mine:
                mine.append(own[turn % len(own)])
    return assigned


def save_setup(workspace: Workspace, name: str, setup: Setup) -> Setup:
    """Returns it as it is kept: files in the workspace move with it, others are named in full."""
    name = clean_name(name, "monitor")
    if setup.has_password:
        raise InputError(
            "A password is never saved. Write ${CELLWARDEN_SECRET} in its place, and give the "
            "monitor that environment variable."
        )
    runs = [get_run(workspace, run) for run in setup.runs]
    assign(runs, _addresses(setup))
    for run in setup.shadows:
        shadowed(get_run(workspace, run), runs)
    if setup.plc and setup.plc != SIMULATED:
        make_plc(plc_url(_unfilled(setup.plc)))
    sources = []
    for source, address in zip(setup.sources, _addresses(setup), strict=True):
        path = Path(address.target)
        with suppress(ValueError):
            path = path.relative_to(workspace.folder)
        sources.append(str(path) if address.is_file else source)
    return _put(workspace, name, setup.model_copy(update={"sources": tuple(sources)}))


def list_setups(workspace: Workspace) -> dict[str, Setup]:
    return SETUPS.values(workspace)


def get_setup(workspace: Workspace, name: str) -> Setup:
    saved = list_setups(workspace)
    if (name := clean_name(name, "monitor")) not in saved:
        raise InputError(f"No monitor is saved as '{name}'. Saved: {', '.join(saved) or 'none'}.")
    return saved[name]


def forget_setup(workspace: Workspace, name: str) -> None:
    get_setup(workspace, name)
    with workspace.write("save monitor") as write:
        SETUPS.put(write, {clean_name(name, "monitor"): None})
        write.detail = {"monitor": name, "forgotten": True}


def add_shadow(workspace: Workspace, name: str, shadow: str) -> Setup:
    """From the saved monitor's next start."""
    setup, run = get_setup(workspace, name), get_run(workspace, shadow)
    shadowed(run, [get_run(workspace, active) for active in setup.runs])
    shadows = tuple(dict.fromkeys([*setup.shadows, run.name]))
    return _put(
        workspace, clean_name(name, "monitor"), setup.model_copy(update={"shadows": shadows})
    )


def take_over(workspace: Workspace, name: str, shadow: str) -> Setup:
    """Make a shadow run the active one of a saved monitor, from its next start."""
    setup = get_setup(workspace, name)
    if shadow not in setup.shadows:
        raise InputError(f"'{shadow}' does not run in shadow in '{name}'.")
    old = shadowed(get_run(workspace, shadow), [get_run(workspace, run) for run in setup.runs])
    changes = {
        "runs": tuple(shadow if run == old.name else run for run in setup.runs),
        "shadows": tuple(run for run in setup.shadows if run != shadow),
    }
    return _put(workspace, clean_name(name, "monitor"), setup.model_copy(update=changes))


def shadowed(shadow: Run, runs: list[Run]) -> Run:
    """The active run that a shadow stands beside: of its dataset or else, its channel."""
    alike = [run for run in runs if run.dataset.channel == shadow.dataset.channel]
    if shadow in runs:
        raise InputError(f"'{shadow.name}' cannot run in shadow beside itself.")
    if not alike:
        raise InputError(f"'{shadow.name}' has no {shadow.dataset.channel} run to shadow.")
    return min(alike, key=lambda run: run.dataset.id != shadow.dataset.id)


def _unfilled(address: str) -> str:
    """A secret is for the monitor's environment, which need not be this one."""
    return address.replace("${CELLWARDEN_SECRET", "{CELLWARDEN_SECRET")


def _addresses(setup: Setup) -> list[Address]:
    return [Address.parse(_unfilled(source), Path.cwd()) for source in setup.sources]


def _put(workspace: Workspace, name: str, setup: Setup) -> Setup:
    with workspace.write("save monitor") as write:
        SETUPS.put(write, {name: setup})
        write.detail = {"monitor": name, "runs": setup.runs, "shadows": setup.shadows}
    return setup

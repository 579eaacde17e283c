"""Commands that guard a line, and that stand in for its PLC."""

import sys
import time
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cellwarden.errors import InputError
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    read_pairs,
    set_option,
)

if TYPE_CHECKING:
    from cellwarden.monitor.status import Line

commands = typer.Typer()


def _repeated(flag: str, metavar: str, meaning: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=meaning, show_default=False)


@commands.command()
def monitor(
    context: typer.Context,
    runs: Annotated[list[str] | None, typer.Argument(metavar="RUN...", show_default=False)] = None,
    sources: Annotated[
        list[str] | None,
        _repeated(
            "--source",
            "S",
            "A video or table file, usb:0, rtsp://..., tcp://HOST:PORT or serial:///dev/PORT. "
            "Give one for all runs, or one for each.",
        ),
    ] = None,
    plc: Annotated[
        str | None, _repeated("--plc", "URL", "s7://, modbus://, opc.tcp:// or 'simulated'.")
    ] = None,
    mode: Annotated[
        Literal["continuous", "triggered"],
        typer.Option(help="Triggered: only the view at a cycle trigger stops the line."),
    ] = "continuous",
    shadows: Annotated[
        list[str] | None, _repeated("--shadow", "RUN", "Judges too, and stops nothing.")
    ] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Play files again and again.")] = False,
    metrics: Annotated[
        str | None, _repeated("--metrics", "[HOST:]PORT", "Serve Prometheus metrics.")
    ] = None,
    limits: Annotated[
        list[str] | None, set_option("late_s, lost_s, camera_delay_s, keep_days or disk_cap_mb.")
    ] = None,
    save: Annotated[str | None, _repeated("--save", "NAME", "Save this set-up, and exit.")] = None,
    saved: Annotated[str | None, _repeated("--saved", "NAME", "Run a saved set-up.")] = None,
    override: Annotated[
        str | None,
        _repeated("--override", "REASON", "Drive a real PLC with a run that is not signed off."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Guard a line with trained runs. A file as source plays at its own rate, then ends."""
    from cellwarden.monitor.addresses import without_password

    if (shown := [without_password(word) for word in sys.orig_argv]) != sys.orig_argv:
        from setproctitle import setproctitle

        setproctitle(" ".join(shown))  # or any user's `ps` would show it

    from cellwarden.monitor.guarding import guard
    from cellwarden.monitor.launching import take_precedence
    from cellwarden.monitor.setups import Setup, save_setup

    runs = [without_password(run) for run in runs or ()]  # an address that lacks its --source
    given = {"plc": plc, "mode": mode, "shadows": shadows or (), "loop": loop, "metrics": metrics}
    setup = Setup.read(**{"runs": runs, "sources": sources or ()} | given | read_pairs(limits))
    if saved and (save or setup != Setup(runs=(), sources=())):
        raise InputError("--saved runs a set-up as it was saved. To change it, --save it again.")
    workspace = open_workspace(context)
    if save:
        save_setup(workspace, save, setup)
        said = f"Saved. Run it with: cellwarden monitor --saved {save!r}"
        print_json({"saved": save}) if as_json else print(said)
        return
    take_precedence()
    guard(workspace, saved or setup, _print_json if as_json else _changes(), override=override)


def _print_json(line: "Line") -> None:
    print(line.as_json(), flush=True)


def _changes() -> Callable[["Line"], None]:
    last: list[object] = []

    def show(line: "Line") -> None:
        if last != (now := [line.state, line.stop, line.reason]):
            last[:] = now
            clock = datetime.fromtimestamp(line.time).strftime("%H:%M:%S.%f")[:-3]
            output = "STOP  " if line.stop else "permit"
            place = "" if line.index is None else f" (frame {line.index})"
            print(f"{clock}  {line.state.upper():6}  {output}  {line.reason}{place}", flush=True)

    return show


@commands.command("plc")
def simulate_plc(
    address: Annotated[str, typer.Argument(help="On loopback.")] = "modbus://127.0.0.1:5020",
    as_json: AsJson = False,
) -> None:
    """Run a simulated PLC. Type r and Enter to press its reset, or t for a cycle trigger."""
    from cellwarden.monitor.plc.simulator import Line, SimulatedPlc

    def show(line: Line) -> None:
        said = "The line runs." if line.running else f"The line stands. {line.reason}."
        print_json({"time": time.time()} | vars(line)) if as_json else print(said, flush=True)

    with SimulatedPlc(address, changed=show) as plc:
        show(plc.line)
        for typed in sys.stdin:
            if signal := {"r": "reset", "t": "trigger"}.get(typed.strip().lower()):
                plc.set(**{signal: True})
                time.sleep(1 if signal == "trigger" else 0.2)
                if signal == "trigger":
                    said = {"answered": plc.outputs.answered, "cycle_ok": plc.outputs.cycle_ok}
                    print_json(said) if as_json else print(said, flush=True)
                plc.set(**{signal: False})
        while True:
            time.sleep(3600)

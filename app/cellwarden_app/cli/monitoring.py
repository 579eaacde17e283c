"""Commands that guard a line, and those that speak to a running monitor."""

import sys
import time
from collections.abc import Callable
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cellwarden.errors import InputError
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_table,
    read_pairs,
    run_step,
    set_option,
)

if TYPE_CHECKING:
    from cellwarden.monitor.status import Line

commands = typer.Typer()
live = typer.Typer(no_args_is_help=True, help="Running monitors, their stops and their set-ups.")
commands.add_typer(live, name="live")
Which = Annotated[str | None, typer.Argument(help="The monitor, where several are running.")]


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


@live.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """The monitors that are running, and those that are saved."""
    from cellwarden.monitor.door import get_status, running
    from cellwarden.monitor.setups import list_setups

    workspace = open_workspace(context)
    alive = [get_status(workspace, session) for session in running(workspace)]
    saved = list_setups(workspace)
    if as_json:
        setups = {name: setup.model_dump() for name, setup in saved.items()}
        print_json({"running": [one.model_dump() for one in alive], "saved": setups})
        return
    rows = [(s.name, str(s.state), "stop" if s.stop else "permit", s.reason) for s in alive]
    rows += [(name, "not running", "", "") for name in saved.keys() - {s.name for s in alive}]
    print_table(("Monitor", "State", "Output", "Reason"), rows)


def _command(context: typer.Context, name: str | None, do: str, reason: str = "") -> None:
    from cellwarden.monitor.door import command, find_running

    workspace = open_workspace(context)
    if refusal := command(workspace, find_running(workspace, name), do, reason):
        raise InputError(f"Refused. {refusal}.")
    print("Done.")


@live.command()
def reset(context: typer.Context, name: Which = None) -> None:
    """Release the stop, if the view is clear."""
    _command(context, name, "reset")


@live.command()
def maintenance(
    context: typer.Context, switch: Literal["on", "off"], name: Which = None, reason: str = ""
) -> None:
    """Keep the permit false. Afterwards the line needs a reset."""
    _command(context, name, f"maintenance {switch}", reason)


@live.command()
def trigger(context: typer.Context, name: Which = None) -> None:
    """Mark the start of a cycle, where no PLC does."""
    _command(context, name, "trigger")


@live.command()
def restart(context: typer.Context, name: Which = None) -> None:
    """Have a saved monitor read its set-up again. The line stops meanwhile."""
    from cellwarden.monitor.door import find_running
    from cellwarden.monitor.launching import restart_monitor

    workspace = open_workspace(context)
    restart_monitor(workspace, find_running(workspace, name))
    print("Done.")


@live.command()
def end(context: typer.Context, name: Which = None) -> None:
    """End a monitor. The line stops."""
    _command(context, name, "end")


@live.command()
def events(
    context: typer.Context,
    day: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Else today.")] = None,
    as_json: AsJson = False,
) -> None:
    """One day's stops, faults and resets."""
    from cellwarden.monitor.record import events_of

    found = events_of(open_workspace(context), day.date() if day else date.today())
    if as_json:
        print_json([event.model_dump(mode="json") for event in found])
        return
    rows = (
        (f"{e.time.astimezone():%H:%M:%S}", e.monitor, e.kind, e.reason, e.by, e.id[:8])
        for e in found
    )
    print_table(("Time", "Monitor", "Event", "Reason", "By", "Id"), rows)


@live.command()
def mark(context: typer.Context, event: str, verdict: Literal["true", "false"]) -> None:
    """Say whether a stop was right, and send its frames to be labelled."""
    from cellwarden.monitor.reviewing import mark_stop

    marked = mark_stop(open_workspace(context), event, true=verdict == "true")
    print(f"Marked {verdict}." + (f" It waits in '{marked.dataset}'." if marked.dataset else ""))


@live.command()
def replay(context: typer.Context, run: str, as_json: AsJson = False) -> None:
    """Put the kept frames of past stops before a run."""
    replayed = run_step(open_workspace(context), f"Replay {run}", "replay", run=run)
    print_json(replayed.model_dump(mode="json")) if as_json else print(replayed.summary)


@live.command("take-over")
def take_over(context: typer.Context, name: str, shadow: str) -> None:
    """Make a saved monitor's shadow run its active one."""
    from cellwarden.monitor import setups

    setups.take_over(open_workspace(context), name, shadow)
    print(f"Saved. It takes effect with: cellwarden live restart {name!r}")


@live.command()
def forget(context: typer.Context, name: str) -> None:
    """Withdraw a saved set-up. Its record stays."""
    from cellwarden.monitor.setups import forget_setup

    forget_setup(open_workspace(context), name)
    print("Forgotten.")

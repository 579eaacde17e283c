"""Commands that speak to a running monitor, and that look back at its stops."""

from datetime import date, datetime
from typing import Annotated, Literal

import typer

from cellwarden.errors import InputError
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_table, run_step

commands = typer.Typer()
live = typer.Typer(no_args_is_help=True, help="Running monitors, their stops and their set-ups.")
commands.add_typer(live, name="live")
Which = Annotated[str | None, typer.Argument(help="The monitor, where several are running.")]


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

"""Commands for work cycles."""

from pathlib import Path
from typing import Annotated

import typer

import cellwarden
from cellwarden.errors import InputError
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_rows, run_step

commands = typer.Typer()
procedure = typer.Typer(no_args_is_help=True, help="Cut, mark and look at work cycles.")
commands.add_typer(procedure, name="procedure")


@procedure.command()
def cycles(context: typer.Context, dataset: str, as_json: AsJson = False) -> None:
    """List a dataset's cycles."""
    from cellwarden.procedure.cycles import list_cycles
    from cellwarden.workspace.datasets import get_dataset

    workspace = open_workspace(context)
    found = list_cycles(workspace, get_dataset(workspace, dataset))
    if not as_json:
        print_rows([cycle.row() for cycle in found])
        return
    fields = ("name", "recording", "start_s", "seconds", "split", "label", "fault_s")
    print_json([{field: getattr(cycle, field) for field in fields} for cycle in found])


@procedure.command()
def cut(
    context: typer.Context,
    dataset: str,
    recording: str,
    at: Annotated[list[float] | None, typer.Option(help="A cut, in seconds.")] = None,
    opening: Annotated[float, typer.Option(help="When some cycle starts, in seconds.")] = 0.0,
    accept: Annotated[bool, typer.Option("--accept", help="Take the suggested cuts.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take all cuts away.")] = False,
) -> None:
    """Cut a recording: a cycle lies between each two cuts. With no option, suggest cuts."""
    from cellwarden.procedure.cutting import cut_recording, suggest_cuts
    from cellwarden.prose import counted

    if bool(at) + accept + clear > 1:
        raise InputError("Give only one of --at, --accept and --clear.")
    workspace, times = open_workspace(context), at or []
    if not at and not clear:
        times = suggest_cuts(workspace, dataset, recording, opening)
        if not times:
            raise InputError(f"The work in '{recording}' does not repeat. Give its cuts with --at.")
        print(f"Suggested cuts, in seconds: {', '.join(f'{time_s:g}' for time_s in times)}.")
    if at or accept or clear:
        made = cut_recording(workspace, dataset, recording, times)
        print(f"'{recording}' has {counted(made, 'cycle')}.")


@procedure.command()
def mark(
    context: typer.Context,
    dataset: str,
    cycle: str,
    label: Annotated[str, typer.Argument(help="ok, or a type of fault.")],
    at: Annotated[float | None, typer.Option(help="Seconds from the cycle's start.")] = None,
) -> None:
    """Mark a cycle as correct, or its fault by type and time."""
    from cellwarden_annotations.cycle_marks import mark_cycle

    mark_cycle(open_workspace(context), dataset, cycle, label, at)
    print(f"Marked '{cycle}' as {label}" + ("." if at is None else f" from {at:g} s."))


@procedure.command()
def steps(
    context: typer.Context,
    dataset: str,
    cycle: str,
    starts: Annotated[list[str] | None, typer.Argument(metavar="SECONDS=NAME...")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take its steps away.")] = False,
) -> None:
    """Name the steps of one correct cycle by when each begins, or list them."""
    from cellwarden.procedure.cycles import get_cycle
    from cellwarden.procedure.steps import name_steps, named_steps
    from cellwarden.workspace.datasets import get_dataset

    workspace, named = open_workspace(context), {}
    for start in starts or ():
        seconds, _, name = start.partition("=")
        try:
            named[float(seconds)] = name
        except ValueError:
            raise InputError(f"{start}: expected SECONDS=NAME, such as 2.5=seat.") from None
    if named or clear:
        name_steps(workspace, dataset, cycle, named)
    found = get_dataset(workspace, dataset)
    if own := named_steps(workspace, found).get(get_cycle(workspace, found, cycle).name):
        print_rows([{"From": f"{time_s:g} s", "Step": name} for time_s, name in own.starts])
    else:
        print(f"'{cycle}' has no named steps.")


@procedure.command()
def strip(
    context: typer.Context,
    run: str,
    video: Path,
    out: Annotated[Path, typer.Option(help="A new PNG file.")],
) -> None:
    """Draw one video's actual, predicted and difference frames."""
    from cellwarden.media.drafts import new_file
    from cellwarden.media.images import to_png
    from cellwarden.procedure.footage import file_frames
    from cellwarden.procedure.judgement import judge_cycle
    from cellwarden.procedure.viewing import Viewing, sheet
    from cellwarden.registry import require

    monitor = cellwarden.Monitor(open_workspace(context), run)
    require(("procedure",), monitor.channel.name, run, "A strip")
    judged = judge_cycle(monitor.model, file_frames(video, str(video), monitor.model.fps))
    columns = Viewing.of(monitor, judged).strip(file_frames(video, str(video), monitor.model.fps))
    with new_file(out) as draft:
        draft.write_bytes(to_png(sheet(columns)))
    shown = ", ".join(f"{column.time_s:.1f}" for column in columns)
    print(f"{judged.said.capitalize()}. {out} shows the frames at {shown} s.")


@procedure.command()
def spans(
    context: typer.Context,
    dataset: str,
    train: Annotated[bool, typer.Option("--train", help="First train 30, 50 and 70.")] = False,
    minutes: Annotated[float | None, typer.Option(help="A budget for each.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare the prediction spans of convlstm."""
    from cellwarden.procedure.spans import list_spans

    workspace = open_workspace(context)
    if train:
        run_step(workspace, f"Spans of {dataset}", "spans", dataset=dataset, minutes=minutes)
    found = list_spans(workspace, dataset)
    if as_json:
        print_json(found.rows())
        return
    print(found.summary)
    print_rows(found.rows())

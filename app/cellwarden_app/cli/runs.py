"""Commands that train, evaluate and use runs."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import cellwarden
from cellwarden.errors import InputError
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_rows,
    print_table,
    read_pairs,
    run_step,
    set_option,
    shown_progress,
)

if TYPE_CHECKING:
    from cellwarden.workspace.runs import Run

commands = typer.Typer()


@commands.command()
def train(
    context: typer.Context,
    dataset: str,
    name: Annotated[str, typer.Option(help="The new run.")],
    model: Annotated[str | None, typer.Option(help="Without it, the channel's default.")] = None,
    encoder: Annotated[list[str] | None, typer.Option(help="A pretrained network.")] = None,
    minutes: Annotated[float | None, typer.Option(help="A budget in wall time.")] = None,
    seed: int | None = None,
    smallest_object: Annotated[
        float | None, typer.Option(help="To catch, as a share of the frame's height.")
    ] = None,
    set_: Annotated[list[str] | None, set_option("Any setting; see the models command.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a monitor, and set its threshold and alarm rule."""
    from cellwarden.prose import counted
    from cellwarden.workspace.datasets import list_items

    named = {"seed": seed, "smallest_object": smallest_object}
    settings: dict[str, Any] = {key: value for key, value in named.items() if value is not None}
    settings |= read_pairs(set_)
    workspace = open_workspace(context)
    run = run_step(
        workspace,
        f"Train {name}",
        "train",
        dataset=dataset,
        name=name,
        model=model,
        encoders=encoder or [],
        minutes=minutes,
        settings=settings,
    )
    suspects = list_items(workspace, run.dataset, ids=run.record.suspects)
    if as_json:
        print_json(_described(run) | {"suspects": [item._asdict() for item in suspects]})
        return
    print(run.summary)
    if suspects:
        print(f"Left out as suspect, though labelled Ok: {counted(len(suspects), 'frame')}.")
        for item in suspects[:20]:
            print(
                f"  {item.name}" + (f" at {item.time_s:.1f} s" if item.time_s is not None else "")
            )
        if len(suspects) > 20:
            print("  The Train page and --json list them all.")


@commands.command()
def evaluate(context: typer.Context, run: str, as_json: AsJson = False) -> None:
    """Give a run's figures on the test split, overall and by category."""
    report = run_step(open_workspace(context), f"Evaluate {run}", "evaluate", run=run)
    if as_json:
        print_json(report.model_dump(mode="json"))
        return
    print(report.summary + " The data is synthetic." * report.synthetic)
    print_rows(report.rows())
    for line in report.findings():
        print(line)


@commands.command()
def score(
    context: typer.Context,
    run: str,
    paths: Annotated[list[str], typer.Argument(help="Pictures, videos, tables, folders or zips.")],
    fps: Annotated[
        float | None, typer.Option(help="Frames a second to take from videos; else every one.")
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(help="For boxes: the cut, in place of the run's own.")
    ] = None,
    set_: Annotated[list[str] | None, set_option("For hazards: a field's column.")] = None,
    as_json: AsJson = False,
) -> None:
    """Judge new files without importing them: a line for each frame, cycle or row."""
    workspace = open_workspace(context)
    with shown_progress() as progress:
        for judged in cellwarden.score(
            workspace,
            run,
            paths,
            fps=fps,
            min_confidence=min_confidence,
            columns=read_pairs(set_),
            progress=progress,
        ):
            print(judged.as_json() if as_json else judged.as_text(), flush=True)


@commands.command()
def runs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the runs."""
    from cellwarden.workspace.runs import is_out_of_date, list_runs

    workspace = open_workspace(context)
    with workspace.read():
        listed = [(run, is_out_of_date(workspace, run)) for run in list_runs(workspace)]
    if as_json:
        print_json([_described(run) | {"out_of_date": old} for run, old in listed])
        return
    print_table(
        ["Run", "Dataset", "Model", "Trained (UTC)", "By", "State"],
        (
            [r.name, r.dataset.name, r.record.model, r.time[:16], r.author, "out of date" * old]
            for r, old in listed
        ),
    )


@commands.command()
def models() -> None:
    """List the models, and the settings that train takes."""
    from cellwarden.evaluation.alarm import AlarmSettings
    from cellwarden.registry import CHANNELS, get_model

    for channel in CHANNELS.values():
        groups = {m: get_model(channel.name, m).Settings.model_fields for m in channel.models}
        if alarm := {name: AlarmSettings.model_fields[name] for name in channel.alarm_settings}:
            groups["the alarm rule, for each of its models"] = alarm
        for title, fields in groups.items():
            print(f"{channel.name}: {title}")
            print_table(
                ["Setting", "Default", "Meaning"],
                ([key, f.default, f.description or f.title] for key, f in fields.items()),
            )


@commands.command()
def jobs(
    context: typer.Context,
    cancel: Annotated[str | None, typer.Option(metavar="JOB", help="Stop this job.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the latest jobs, or cancel one."""
    from cellwarden.jobs.records import cancel_job, list_jobs

    workspace = open_workspace(context)
    listed = list_jobs(workspace)
    if cancel:
        running = {job.id: job for job in listed if job.state == "running"}
        if cancel not in running:
            raise InputError(f"No running job has the id '{cancel}'.")
        cancel_job(workspace, running[cancel])
    if as_json:
        print_json([job.model_dump(mode="json") for job in listed])
        return
    print_table(
        ["Job", "Title", "State", "Says"],
        (
            [j.id, j.title, j.state, j.stage if j.state == "running" else " ".join(j.messages)]
            for j in listed
        ),
    )


def _described(run: "Run") -> dict[str, Any]:
    about = {"run": run.name, "dataset": run.dataset.name, "author": run.author, "time": run.time}
    return about | run.record.model_dump(mode="json", exclude={"curves"})

"""An annotator's commands."""

from typing import Annotated, Literal

import typer

from cellwarden_app.cli import reviewing
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_table, run_step
from cellwarden_app.cli.frames import Boxes, Frames, named_boxes, named_frames, say

commands = typer.Typer()
labels = typer.Typer(no_args_is_help=True, help="Label and review frames, as --user.")
labels.add_typer(reviewing.commands)
commands.add_typer(labels, name="labels")

Run = Annotated[str | None, typer.Option(help="The run that suggests labels.")]


@labels.command("set")
def set_(
    context: typer.Context,
    dataset: str,
    label: str,
    frames: Frames,
    point: Annotated[tuple[float, float] | None, typer.Option(metavar="X Y")] = None,
) -> None:
    """Give frames a label: ok, ko or an object type."""
    from cellwarden_annotations.labelling import relabel

    print(relabel(*named_frames(context, dataset, frames), label, point=point).summary)


@labels.command()
def boxes(context: typer.Context, dataset: str, frames: Frames, box: Boxes = None) -> None:
    """Replace frames' boxes. With no --box, the frames hold nothing."""
    from cellwarden_annotations.labelling import set_boxes

    say(
        "Set the boxes of",
        set_boxes(*named_frames(context, dataset, frames), named_boxes(box or [])),
    )


@labels.command()
def interpolate(context: typer.Context, dataset: str, frames: Frames) -> None:
    """Fill in boxes between the key frames of a range."""
    from cellwarden_annotations import labelling

    say("Filled in", labelling.interpolate(*named_frames(context, dataset, frames)))


@labels.command()
def unsure(context: typer.Context, dataset: str, frames: Frames) -> None:
    """Leave frames to a reviewer."""
    from cellwarden_annotations.labelling import mark_unsure

    say("Unsure about", mark_unsure(*named_frames(context, dataset, frames)))


@labels.command()
def skip(context: typer.Context, dataset: str, frames: Frames) -> None:
    """Leave frames to other annotators."""
    from cellwarden_annotations import labelling

    say("Skipped", labelling.skip(*named_frames(context, dataset, frames)))


@labels.command()
def undo(context: typer.Context, dataset: str) -> None:
    """Take back your last stroke."""
    from cellwarden_annotations import labelling

    say("Undid a stroke on", labelling.undo(open_workspace(context), dataset))


@labels.command()
def survey(context: typer.Context, dataset: str, run: Run = None) -> None:
    """Find novel frames and stretches of like ones and, with --run, suggest labels."""
    title = f"Look through {dataset}"
    print(run_step(open_workspace(context), title, "survey", dataset=dataset, run=run).summary)


@labels.command()
def take(context: typer.Context, dataset: str, run: str, frames: Frames) -> None:
    """Accept a surveyed run's suggestions as your labels."""
    from cellwarden_annotations.suggestions import accept_suggestions

    say("Took suggestions for", accept_suggestions(*named_frames(context, dataset, frames), run))


@labels.command()
def queue(
    context: typer.Context,
    dataset: str,
    order: Literal["recording", "stretches", "doubtful", "put-off", "review"] = "recording",
    run: Run = None,
    as_json: AsJson = False,
) -> None:
    """Be handed your next frames, with their stretches and suggestions."""
    from cellwarden_annotations.queues import list_handout

    rows = list_handout(open_workspace(context), dataset, order, run)
    if as_json:
        print_json([row._asdict() for row in rows])
    else:
        header = ["Id", "Recording", "Frame", "Stretch", "Suggestion"]
        print_table(header, ((*row[:-1], row.suggestion or "") for row in rows))

"""A reviewer's commands: settling labels, setting up the work, and how it stands."""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from cellwarden.errors import InputError
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_table
from cellwarden_app.cli.frames import Boxes, Frames, named_boxes, named_frames, say

commands = typer.Typer()


@commands.command()
def accept(
    context: typer.Context,
    dataset: str,
    frames: Frames,
    side: Annotated[str | None, typer.Option(help="Whose label holds in a clash.")] = None,
) -> None:
    """As a reviewer, confirm frames' labels."""
    from cellwarden_annotations import review

    say("Accepted", review.accept(*named_frames(context, dataset, frames), side))


@commands.command()
def correct(
    context: typer.Context, dataset: str, frames: Frames, label: str = "", box: Boxes = None
) -> None:
    """As a reviewer, settle frames with another label or other boxes."""
    from cellwarden_annotations import review

    changes: dict[str, Any] = {
        name: new for name, new in (("label", label), ("boxes", named_boxes(box or []))) if new
    }
    if not changes:
        raise InputError("Give --label or --box.")
    say("Corrected", review.correct(*named_frames(context, dataset, frames), **changes))


@commands.command("return")
def return_(
    context: typer.Context, dataset: str, frames: Frames, comment: Annotated[str, typer.Option()]
) -> None:
    """As a reviewer, send frames back to their annotators."""
    from cellwarden_annotations.review import send_back

    say("Returned", send_back(*named_frames(context, dataset, frames), comment))


@commands.command()
def setup(
    context: typer.Context,
    dataset: str,
    types: Annotated[list[str] | None, typer.Option("--type", help="The whole list.")] = None,
    overlap: Annotated[float | None, typer.Option(help="The share that two people label.")] = None,
    suggest_on_test: bool | None = None,
) -> None:
    """Change how a dataset is labelled, and print its setup as JSON."""
    from cellwarden_annotations.classes import set_up

    changes: dict[str, Any] = {
        "types": types,
        "overlap": overlap,
        "suggest_on_test": suggest_on_test,
    }
    print_json(set_up(open_workspace(context), dataset, **changes).model_dump())


@commands.command()
def status(context: typer.Context, dataset: str, as_json: AsJson = False) -> None:
    """Show progress, who did what, and agreement."""
    from cellwarden.workspace.datasets import get_dataset
    from cellwarden.workspace.label_history import Tally, tally_people
    from cellwarden_annotations.agreement import agreement
    from cellwarden_annotations.review import progress, progress_sentence

    workspace = open_workspace(context)
    standing, pairs = progress(workspace, dataset), agreement(workspace, dataset)
    people = tally_people(workspace, get_dataset(workspace, dataset))
    if as_json:
        team = {"people": [p._asdict() for p in people], "agreement": list(map(asdict, pairs))}
        print_json(standing._asdict() | team)
        return
    print(progress_sentence(standing))
    print_table([name.title() for name in Tally._fields], people)
    for pair in pairs:
        print(pair.summary)


@commands.command()
def history(context: typer.Context, dataset: str, frames: Frames, as_json: AsJson = False) -> None:
    """Show all that was ever said about frames."""
    from cellwarden_annotations.history import history as history_of

    workspace, _, items = named_frames(context, dataset, frames)
    steps = [(item, step) for item in items for step in history_of(workspace, dataset, item)]
    if as_json:
        print_json([{"item": item} | asdict(step) for item, step in steps])
        return
    print_table(
        ["Id", "Time", "Who", "What", "Comment"],
        ([i, s.time, s.who, s.said + " (undone)" * s.undone, s.comment or ""] for i, s in steps),
    )

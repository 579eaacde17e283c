"""Commands that label, review, and show how the labelling stands."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from cellwarden.errors import InputError
from cellwarden.items import Box
from cellwarden.prose import counted
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_table, run_step

if TYPE_CHECKING:
    from cellwarden.workspace.folder import Workspace

commands = typer.Typer()
labels = typer.Typer(no_args_is_help=True, help="Label and review frames, as --user.")
commands.add_typer(labels, name="labels")

Frames = Annotated[
    list[str], typer.Argument(help="Frames' ids, or RECORDING:, RECORDING:7 or RECORDING:7-90.")
]
Run = Annotated[str | None, typer.Option(help="The run that suggests labels.")]
Boxes = Annotated[list[str] | None, typer.Option("--box", metavar="CLASS,X0,Y0,X1,Y1")]


def _frames(context: typer.Context, dataset: str, given: list[str]) -> tuple["Workspace", str, Any]:
    """The first three arguments of every function that takes frames."""
    from cellwarden_annotations.labelling import frames_of

    workspace, items = open_workspace(context), []
    for one in given:
        recording, colon, numbers = one.rpartition(":")
        ends = numbers.split("-") if numbers else []
        if len(ends) > (2 if colon else 1) or not all(map(str.isdecimal, ends)) or not one:
            raise InputError(f"'{one}' names no frames. Give an id, or RECORDING:FIRST-LAST.")
        first, last = (int(ends[0]), int(ends[-1])) if ends else (None, None)
        items += frames_of(workspace, dataset, recording, first, last) if colon else [int(one)]
    return workspace, dataset, items


def _boxes(given: list[str]) -> list[Box]:
    try:
        return [Box(name, *map(float, rest)) for name, *rest in (b.rsplit(",", 4) for b in given)]
    except (TypeError, ValueError):
        raise InputError("A box is CLASS,X0,Y0,X1,Y1, in pixels.") from None


def _said(what: str, frames: int) -> None:
    print(f"{what} {counted(frames, 'frame')}.")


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

    print(relabel(*_frames(context, dataset, frames), label, point=point).summary)


@labels.command()
def boxes(context: typer.Context, dataset: str, frames: Frames, box: Boxes = None) -> None:
    """Replace frames' boxes. With no --box, the frames hold nothing."""
    from cellwarden_annotations.labelling import set_boxes

    _said("Set the boxes of", set_boxes(*_frames(context, dataset, frames), _boxes(box or [])))


@labels.command()
def interpolate(context: typer.Context, dataset: str, frames: Frames) -> None:
    """Fill in boxes between the key frames of a range."""
    from cellwarden_annotations import labelling

    _said("Filled in", labelling.interpolate(*_frames(context, dataset, frames)))


@labels.command()
def unsure(context: typer.Context, dataset: str, frames: Frames) -> None:
    """Leave frames to a reviewer."""
    from cellwarden_annotations.labelling import mark_unsure

    _said("Unsure about", mark_unsure(*_frames(context, dataset, frames)))


@labels.command()
def skip(context: typer.Context, dataset: str, frames: Frames) -> None:
    """Leave frames to other annotators."""
    from cellwarden_annotations import labelling

    _said("Skipped", labelling.skip(*_frames(context, dataset, frames)))


@labels.command()
def undo(context: typer.Context, dataset: str) -> None:
    """Take back your last stroke."""
    from cellwarden_annotations import labelling

    _said("Undid a stroke on", labelling.undo(open_workspace(context), dataset))


@labels.command()
def survey(context: typer.Context, dataset: str, run: Run = None) -> None:
    """Find novel frames and stretches of like ones and, with --run, suggest labels."""
    title = f"Look through {dataset}"
    print(run_step(open_workspace(context), title, "survey", dataset=dataset, run=run).summary)


@labels.command()
def take(context: typer.Context, dataset: str, run: str, frames: Frames) -> None:
    """Accept a surveyed run's suggestions as your labels."""
    from cellwarden_annotations.suggestions import accept_suggestions

    _said("Took suggestions for", accept_suggestions(*_frames(context, dataset, frames), run))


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


@labels.command()
def accept(
    context: typer.Context,
    dataset: str,
    frames: Frames,
    side: Annotated[str | None, typer.Option(help="Whose label holds in a clash.")] = None,
) -> None:
    """As a reviewer, confirm frames' labels."""
    from cellwarden_annotations import review

    _said("Accepted", review.accept(*_frames(context, dataset, frames), side))


@labels.command()
def correct(
    context: typer.Context, dataset: str, frames: Frames, label: str = "", box: Boxes = None
) -> None:
    """As a reviewer, settle frames with another label or other boxes."""
    from cellwarden_annotations import review

    changes: dict[str, Any] = {
        name: new for name, new in (("label", label), ("boxes", _boxes(box or []))) if new
    }
    if not changes:
        raise InputError("Give --label or --box.")
    _said("Corrected", review.correct(*_frames(context, dataset, frames), **changes))


@labels.command("return")
def return_(
    context: typer.Context, dataset: str, frames: Frames, comment: Annotated[str, typer.Option()]
) -> None:
    """As a reviewer, send frames back to their annotators."""
    from cellwarden_annotations.review import send_back

    _said("Returned", send_back(*_frames(context, dataset, frames), comment))


@labels.command()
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


@labels.command()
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


@labels.command()
def history(context: typer.Context, dataset: str, frames: Frames, as_json: AsJson = False) -> None:
    """Show all that was ever said about frames."""
    from cellwarden_annotations.history import history as history_of

    workspace, _, items = _frames(context, dataset, frames)
    steps = [(item, step) for item in items for step in history_of(workspace, dataset, item)]
    if as_json:
        print_json([{"item": item} | asdict(step) for item, step in steps])
        return
    print_table(
        ["Id", "Time", "Who", "What", "Comment"],
        ([i, s.time, s.who, s.said + " (undone)" * s.undone, s.comment or ""] for i, s in steps),
    )

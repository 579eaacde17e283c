"""Commands on datasets and on the workspace's record."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import cellwarden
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

commands = typer.Typer()


@commands.command("import")
def import_(
    context: typer.Context,
    channel: Annotated[str, typer.Argument(help="cell, thermal, procedure, signals or hazards")],
    paths: Annotated[
        list[str], typer.Argument(help="Pictures, videos, label files, tables, folders or zips.")
    ],
    name: Annotated[str, typer.Option(help="The dataset; made if it is new.")],
    label: Annotated[
        str | None, typer.Option(help="For every file: ok, ko (a person) or an object type.")
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="For every file: train, val, supplementary or test.")
    ] = None,
    fps: Annotated[
        float | None,
        typer.Option(help="Frames a second from videos.  [default: 5; thermal: 1]"),
    ] = None,
    stills_fps: Annotated[
        float | None, typer.Option(help="The rate at which the numbers in stills' names count.")
    ] = None,
    classes: Annotated[
        str | None, typer.Option(help="YOLO's class names in the order of their ids: person,robot.")
    ] = None,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Leave out labels whose pictures are not there.")
    ] = False,
    site: Annotated[str | None, typer.Option(help="The guarded place of a new dataset.")] = None,
    set_: Annotated[list[str] | None, set_option("An option of the channel's own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Import footage or tables, with their labels.

    Labels come from folders laid out as [SPLIT/]LABEL/..., from --label, or from YOLO, COCO, VOC,
    CSV or Label Studio files among the paths.
    """
    options = {"label": label, "split": split, "fps": fps, "stills_fps": stills_fps, "site": site}
    given = {option: value for option, value in options.items() if value is not None}
    imported = run_step(
        open_workspace(context),
        f"Import into {name}",
        "import",
        channel=channel,
        paths=paths,
        name=name,
        classes=classes.split(",") if classes else [],
        skip_missing=skip_missing,
        options=read_pairs(set_),
        **given,
    )
    print_json(asdict(imported)) if as_json else print(imported.summary)


@commands.command()
def datasets(context: typer.Context, as_json: AsJson = False) -> None:
    """List the datasets, with their frames or tables by split and label."""
    from cellwarden.workspace.datasets import count_items, list_datasets

    workspace = open_workspace(context)
    listed: list[dict[str, Any]] = []
    for dataset in list_datasets(workspace):
        frames: dict[str, dict[str, int]] = {}
        for count in count_items(workspace, dataset):
            labels = frames.setdefault(count.split or "", {})
            labels[count.label or ""] = labels.get(count.label or "", 0) + count.frames
        listed.append(asdict(dataset) | {"frames": frames})
    if as_json:
        print_json(listed)
        return
    print_table(
        ["Dataset", "Channel", "Version", "Split", "Items"],
        (
            [
                row["name"] + " (synthetic)" * row["synthetic"],
                row["channel"],
                row["version"],
                split,
                ", ".join(f"{n} {label or 'not labelled'}" for label, n in labels.items()),
            ]
            for row in listed
            for split, labels in (row["frames"] or {"": {}}).items()
        ),
    )


@commands.command()
def split(
    context: typer.Context,
    dataset: str,
    again: Annotated[bool, typer.Option("--again", help="Split anew by today's labels.")] = False,
    move: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="RECORDING SPLIT", help="Put a whole recording into one split."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show a dataset's recordings, splits and leaks, or change the splits."""
    from cellwarden.evaluation.splits import find_leaks
    from cellwarden.workspace.datasets import count_items, get_dataset, list_items

    workspace = open_workspace(context)
    if move:
        cellwarden.move_recording(workspace, dataset, *move)
    if again:
        cellwarden.split_again(workspace, dataset)
    found = get_dataset(workspace, dataset)
    counts, leaks = count_items(workspace, found), find_leaks(list_items(workspace, found))
    if as_json:
        print_json({"recordings": [c._asdict() for c in counts], "leaks": list(map(asdict, leaks))})
        return
    print_table(
        ["Recording", "Split", "Label", "Frames"],
        ([c.recording, c.split, c.label or "", c.frames] for c in counts),
    )
    for leak in leaks:
        print(f"Leak: {leak}")


@commands.command()
def mask(
    context: typer.Context,
    dataset: str,
    image: Annotated[Path | None, typer.Argument(help="White marks what counts.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Count the whole picture.")] = False,
) -> None:
    """Set the region outside which nothing counts, for runs trained from now on."""
    if remove == bool(image):
        raise InputError("Give either a mask image or --remove.")
    share = cellwarden.set_mask(open_workspace(context), dataset, image)
    print(f"{share:.0%} of the picture counts.")

"""Commands that take datasets to other tools, and bring labels back."""

import gc
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cellwarden_app.cli.console import AsJson, open_workspace, print_json, shown_progress

commands = typer.Typer()
label_studio = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Label on a Label Studio server. Its token comes from LABEL_STUDIO_API_KEY.",
)
commands.add_typer(label_studio, name="label-studio")

# The token has no option: a command line shows in the shell's history and the list of processes.
Url = Annotated[
    str | None,
    typer.Option(help="The server, or a project's page on it. Without it, LABEL_STUDIO_URL."),
]


@commands.command()
def export(
    context: typer.Context,
    dataset: str,
    format_: Annotated[str, typer.Option("--format", help="coco, yolo, voc, csv or folders.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder, or a new .zip.")],
    as_json: AsJson = False,
) -> None:
    """Write a dataset's original files and labels to a folder, which imports as it is."""
    from cellwarden_annotations import exporting

    # Looking for cycles among the rows of 100,000 frames would take over a second.
    gc.set_threshold(100_000)
    with shown_progress() as progress:
        exported = exporting.export(
            open_workspace(context), dataset, format_, out, progress=progress
        )
    print_json(asdict(exported)) if as_json else print(exported.summary)


@label_studio.command()
def send(
    context: typer.Context,
    dataset: str,
    url: Url = None,
    run: Annotated[str | None, typer.Option(help="Send this run's suggestions too.")] = None,
    split: Annotated[list[str] | None, typer.Option(help="Only this split. Repeatable.")] = None,
    only_unlabelled: Annotated[
        bool, typer.Option("--only-unlabelled", help="Only frames that have no label yet.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make the dataset's project, and send the frames that it does not have yet."""
    from cellwarden_annotations.label_studio import sending

    with shown_progress() as progress:
        sent = sending.send(
            open_workspace(context),
            dataset,
            url,
            run=run,
            splits=split or (),
            only_unlabelled=only_unlabelled,
            progress=progress,
        )
    print_json(asdict(sent)) if as_json else print(sent.summary)


@label_studio.command()
def fetch(
    context: typer.Context,
    dataset: str,
    url: Url = None,
    new_labels: Annotated[
        bool, typer.Option("--new-labels", help="Accept labels that the dataset does not have.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring back the annotations that are new, with their authors."""
    from cellwarden_annotations.label_studio import fetching

    with shown_progress() as progress:
        fetched = fetching.fetch(
            open_workspace(context), dataset, url, new_labels=new_labels, progress=progress
        )
    print_json(asdict(fetched)) if as_json else print(fetched.summary)

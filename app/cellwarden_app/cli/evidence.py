"""Commands that hand over evidence: the pack and the overview."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import cellwarden
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_rows,
    shown_progress,
)

commands = typer.Typer()


@commands.command()
def evidence(
    context: typer.Context,
    runs: list[str],
    out: Annotated[Path, typer.Option(help="A new zip file.")],
    pictures: Annotated[
        Literal["whole", "blurred", "none"], typer.Option(help="Blurring hides every face.")
    ] = "whole",
    as_json: AsJson = False,
) -> None:
    """Write a signed evidence pack. It evaluates a run first if need be."""
    workspace = open_workspace(context)
    with shown_progress() as progress:
        packed = cellwarden.write_pack(workspace, runs, out, pictures=pictures, progress=progress)
    print_json(asdict(packed)) if as_json else print(packed.summary)


@commands.command()
def overview(context: typer.Context, as_json: AsJson = False) -> None:
    """Every site and channel: the run in use, its figures, findings and sign-off."""
    from cellwarden.prose import percent

    found = cellwarden.overview(open_workspace(context))
    if as_json:
        print_json([line.row() for line in found.lines])
        return
    print(found.summary)
    print_rows(
        [
            line.row()
            | {"Trend": " ".join(f"{value:.3f}" for value in line.trend[-4:])}
            | {"Labelled": percent(line.labelled)}
            for line in found.lines
        ]
    )

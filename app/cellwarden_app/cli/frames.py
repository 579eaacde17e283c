"""Frames and boxes, as the labelling commands name them."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from cellwarden.errors import InputError
from cellwarden.items import Box
from cellwarden.prose import counted
from cellwarden_app.cli.console import open_workspace

if TYPE_CHECKING:
    from cellwarden.workspace.folder import Workspace

Frames = Annotated[
    list[str], typer.Argument(help="Frames' ids, or RECORDING:, RECORDING:7 or RECORDING:7-90.")
]
Boxes = Annotated[list[str] | None, typer.Option("--box", metavar="CLASS,X0,Y0,X1,Y1")]


def named_frames(
    context: typer.Context, dataset: str, given: list[str]
) -> tuple["Workspace", str, Any]:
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


def named_boxes(given: list[str]) -> list[Box]:
    try:
        return [Box(name, *map(float, rest)) for name, *rest in (b.rsplit(",", 4) for b in given)]
    except (TypeError, ValueError):
        raise InputError("A box is CLASS,X0,Y0,X1,Y1, in pixels.") from None


def say(what: str, frames: int) -> None:
    print(f"{what} {counted(frames, 'frame')}.")

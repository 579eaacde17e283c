"""The command line. Commands import the library when they run, so that `--help` is instant."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

import cellwarden
from cellwarden.errors import InputError
from cellwarden.jobs.failures import cause_of
from cellwarden_app.cli import (
    analysis,
    case,
    data,
    evidence,
    exchange,
    explaining,
    hazards,
    keeping,
    labelling,
    live,
    monitoring,
    people,
    procedure,
    runs,
    serving,
    signals,
    thermal,
)
from cellwarden_app.cli.console import DEFAULT_WORKSPACE, Choices

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (
    serving,
    data,
    exchange,
    labelling,
    procedure,
    runs,
    live,
    monitoring,
    analysis,
    explaining,
    signals,
    hazards,
    case,
    evidence,
    keeping,
    people,
    thermal,
):
    app.add_typer(group.commands)


@app.callback()
def options(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            "--workspace",
            "-w",
            envvar="CELLWARDEN_WORKSPACE",
            help=f"The workspace folder, made on first use. Without it, ./{DEFAULT_WORKSPACE}.",
        ),
    ] = None,
    user: Annotated[
        str | None,
        typer.Option(envvar="CELLWARDEN_USER", help="Your name in the record; else your login."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            envvar="CELLWARDEN_CLUSTER", metavar="HOST:PORT", help="Train on this Ray cluster."
        ),
    ] = None,
) -> None:
    """Safety monitors for places where people and robots work together.

    A supplementary monitor, not a certified safety function.
    """
    if cluster:
        context.with_resource(cellwarden.on_cluster(cluster))
    context.obj = Choices(workspace, user)


def main() -> None:
    try:
        for word in sys.argv[1:]:
            # Bytes that are no text arrive as lone surrogates. Only a file's name may have them.
            if re.search("[\udc80-\udcff]", word) and not os.path.lexists(word):
                raise InputError(f"{os.fsencode(word[:100])!r} is not UTF-8 text.")
        app(prog_name="cellwarden")
    except (InputError, OSError, MemoryError) as error:
        print(f"Error: {cause_of(error)}", file=sys.stderr)
        sys.exit(2)

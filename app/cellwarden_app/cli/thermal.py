"""The thermal channel's own commands."""

from pathlib import Path
from typing import Annotated

import typer

import cellwarden
from cellwarden.errors import InputError
from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_table, run_step

commands = typer.Typer()


@commands.command()
def layout(
    context: typer.Context,
    dataset: str,
    file: Annotated[
        Path | None, typer.Argument(help="JSON as --json prints it, to replace the layout with.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show or set a thermal dataset's floor points, zones and gaps."""
    workspace = open_workspace(context)
    if file:
        cellwarden.set_layout(workspace, dataset, file)
    found = cellwarden.get_layout(workspace, dataset)
    print(found.model_dump_json(indent=2) if as_json else found.describe())


@commands.command("clever-hans")
def clever_hans(
    context: typer.Context,
    run: str,
    region: Annotated[
        tuple[float, float, float, float],
        typer.Option(metavar="X0 Y0 X1 Y1", help="In shares of the picture, from its top left."),
    ],
    crop: Annotated[bool, typer.Option("--crop", help="Crop it off; else it is covered.")] = False,
    as_json: AsJson = False,
) -> None:
    """Evaluate a thermal run without a region, such as a watermark."""
    test = run_step(
        open_workspace(context),
        f"Clever Hans test of {run}",
        "clever hans",
        run=run,
        region=list(region),
        how="crop" if crop else "cover",
    )
    if as_json:
        print_json(test.model_dump(mode="json") | {"real": test.is_real, "summary": test.summary})
        return
    print(test.summary)
    print_table(list(test.rows()[0]), (row.values() for row in test.rows()))


@commands.command("paper-split")
def paper_split(context: typer.Context, run: str, as_json: AsJson = False) -> None:
    """Train a thermal run's model again on the paper's random split, and show both figures."""
    workspace = open_workspace(context)
    run_step(workspace, f"Random split of {run}", "paper split", run=run)
    report = run_step(workspace, f"Evaluate {run}", "evaluate", run=run)
    if as_json:
        print_json(report.model_dump(mode="json", include={"run", "mean", "paper_split"}))
    else:
        print_table(list(report.rows()[0]), (row.values() for row in report.rows()))


@commands.command()
def temperatures(
    file: Path,
    at: Annotated[
        tuple[int, int] | None, typer.Option(metavar="X Y", help="One pixel to read as well.")
    ] = None,
    kelvin_per_count: Annotated[
        float | None, typer.Option(min=1e-6, max=1, help="For a 16-bit file of temperatures.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The degrees in a radiometric FLIR JPEG, or in a 16-bit TIFF or PNG."""
    from cellwarden.media.raw import read_raw

    raw = read_raw(file)
    celsius = raw.celsius(kelvin_per_count) if raw else None
    if celsius is None:
        cause = "give --kelvin-per-count" if raw else "it is an ordinary picture"
        raise InputError(f"{file}: its temperatures are unknown; {cause}.")
    read = {"min": celsius.min(), "mean": celsius.mean(), "max": celsius.max()}
    if at:
        (x, y), (height, width) = at, celsius.shape
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"{file}: ({x}, {y}) lies outside its {width}×{height} pixels.")
        read["at"] = celsius[y, x]
    if as_json:
        print_json({name: round(float(value), 2) for name, value in read.items()})
    else:
        print(", ".join(f"{name} {value:.1f} °C" for name, value in read.items()))

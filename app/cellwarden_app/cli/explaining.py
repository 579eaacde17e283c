"""Commands that show why a run judges as it does."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cellwarden.errors import InputError
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_table,
    run_step,
    shown_progress,
)

if TYPE_CHECKING:
    from cellwarden.analysis.explainer import Explainer
    from cellwarden.media.images import Mask

commands = typer.Typer()


@commands.command()
def explain(
    context: typer.Context,
    run: str,
    picture: Path,
    out: Annotated[
        Path | None, typer.Option(help="A folder for each map, as a picture and as an array.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Give each of the ablation's patches its own pass.")
    ] = False,
    region: Annotated[
        str | None,
        typer.Option(metavar="X0,Y0,X1,Y1", help="In pixels. Says how much rests on this part."),
    ] = None,
    opacity: Annotated[float, typer.Option(min=0, max=1)] = 0.6,
    as_json: AsJson = False,
) -> None:
    """Show where in a picture a run's verdict comes from."""
    from cellwarden.analysis import explaining
    from cellwarden.analysis.explainer import where_sentence
    from cellwarden.evaluation.pointing import points_at

    explainer = explaining.explain(open_workspace(context), run, picture)
    marked = None if region is None else _region(region, explainer)
    with shown_progress() as progress:
        maps = [explainer.map(kind, exact=exact, progress=progress) for kind in explainer.kinds]
    verdict = explainer.verdict
    said = [where_sentence(verdict, maps)]
    found: dict[str, Any] = {"score": verdict.score, "unsafe": verdict.unsafe}
    found["reference"] = explainer.reference.name
    found["maps"] = {
        m.kind: {"peak": m.peak, "highest": float(m.values.max()), "exact": m.exact, "ms": m.ms}
        for m in maps
    }
    if marked is not None:
        removal = explainer.without(marked)
        said.append(explainer.removal_sentence(removal))
        found["region"] = {
            f"{explainer.moves}_moved": removal.moved,
            "score_without": removal.verdict.score,
            "pointed_at_by": [m.kind for m in maps if points_at(m.values, marked)],
        }
    if out:
        found["files"] = [str(file) for m in maps for file in explainer.save(m, out, opacity)]
        said += [f"Wrote {file}" for file in found["files"]]
    if as_json:
        print_json(found)
    else:
        print("\n".join(said))


def _region(text: str, explainer: "Explainer") -> "Mask":
    from cellwarden.evaluation.pointing import box_region
    from cellwarden.items import Box

    height, width = explainer.picture.shape[:2]
    try:
        x0, y0, x1, y1 = map(int, text.split(","))
    except ValueError:
        raise InputError(f"--region {text}: expected four whole numbers, X0,Y0,X1,Y1.") from None
    return box_region([Box("", x0, y0, x1, y1)], width, height)


@commands.command()
def check_explanations(
    context: typer.Context,
    run: str,
    masks: Annotated[
        str | None, typer.Option(help="A folder of intruder masks, named like the test frames.")
    ] = None,
    frames: Annotated[int | None, typer.Option(help="The most frames of each kind.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how often each map points at the intruder, and how far bystanders move a run."""
    given = {"run": run, "masks": masks} | ({} if frames is None else {"frames": frames})
    title = f"Check the explanations of {run}"
    check = run_step(open_workspace(context), title, "explain", **given)
    if as_json:
        print_json(check.model_dump(mode="json"))
        return
    print(check.summary)
    _print_rows(check.table())


@commands.command()
def latents(context: typer.Context, run: str, as_json: AsJson = False) -> None:
    """Say how far a contrastive or hybrid run puts the test frames from normal work."""
    from cellwarden.analysis.latents import latent_spaces

    with shown_progress() as progress:
        spaces = latent_spaces(open_workspace(context), run, progress=progress)
    if as_json:
        print_json([space.described() for space in spaces])
        return
    for space in spaces:
        print(f"{space.name}: {space.summary}")
        _print_rows(space.table())


@commands.command()
def pairs(context: typer.Context, dataset: str, as_json: AsJson = False) -> None:
    """Set every hybrid of a dataset's trained encoders against its better member."""
    from cellwarden.analysis.pairs import pair_matrix
    from cellwarden.workspace.datasets import get_dataset
    from cellwarden.workspace.runs import list_runs

    workspace = open_workspace(context)
    found = get_dataset(workspace, dataset)
    runs = [run for run in list_runs(workspace) if run.dataset.id == found.id]
    with shown_progress() as progress:
        matrix = pair_matrix(workspace, runs, progress=progress)
    if as_json:
        print_json(matrix.described())
        return
    print(matrix.summary)
    _print_rows(matrix.table())
    if matrix.left_out:
        print(f"Left out: {', '.join(matrix.left_out)}")


def _print_rows(rows: list[dict[str, Any]]) -> None:
    if rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))

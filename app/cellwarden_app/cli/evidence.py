"""Commands on the safety case and its evidence."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import cellwarden
from cellwarden.errors import InputError, refusal
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_rows,
    read_pairs,
    run_step,
    set_option,
    shown_progress,
)

commands = typer.Typer()
case = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="The safety case.")
commands.add_typer(case, name="case")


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


@case.command()
def hazards(context: typer.Context, site: str = "main", as_json: AsJson = False) -> None:
    """A site's hazards, and how the monitors that reduce them stand."""
    found = cellwarden.safety_case(open_workspace(context), site)
    if as_json:
        print_json([claim.row() for claim in found.claims])
        return
    print(found.summary)
    print_rows([claim.row() for claim in found.claims if claim.runs])


@case.command()
def show(context: typer.Context, run: str, as_json: AsJson = False) -> None:
    """All that speaks for and against a run."""
    from cellwarden.evidence.assurance import assure
    from cellwarden.evidence.pack.sections import run_sections
    from cellwarden.workspace.runs import get_run

    workspace = open_workspace(context)
    found = assure(workspace, get_run(workspace, run))
    if not found.report:
        raise InputError(found.summary)
    sections = run_sections(found, found.report.rows(), "")
    if as_json:
        print_json([s.model_dump(include={"title", "alert", "lines", "rows"}) for s in sections])
        return
    for section in sections:
        print("\n".join(filter(None, [section.title.upper(), section.alert, *section.lines])))
        print_rows(section.rows)


@case.command()
def link(
    context: typer.Context,
    register: str,
    hazard: Annotated[str, typer.Argument(help="Its key.")],
    runs: Annotated[list[str] | None, typer.Argument(help="All of them; none unlinks it.")] = None,
) -> None:
    """Name the runs that reduce a hazard."""
    from cellwarden.evidence.case import link_hazard

    link_hazard(open_workspace(context), register, hazard, runs or ())


@case.command()
def criteria(
    context: typer.Context,
    dataset: str,
    set_: Annotated[
        list[str] | None, set_option("miss_rate, false_stops_per_hour or response_s.")
    ] = None,
) -> None:
    """Show or set the acceptance criteria of a dataset's runs. Set them before the test."""
    from cellwarden.evidence.criteria import CRITERIA, set_criteria

    _show_or_set(context, dataset, CRITERIA, set_criteria, set_)


@case.command()
def machine(
    context: typer.Context,
    dataset: str,
    set_: Annotated[
        list[str] | None, set_option("stopping_s, guard, height_mm, detection_mm, k or c.")
    ] = None,
) -> None:
    """Show or set what the ISO 13855 distance is worked out from."""
    from cellwarden.evidence.distance import MACHINES, set_machine

    _show_or_set(context, dataset, MACHINES, set_machine, set_)


def _show_or_set(
    context: typer.Context, dataset: str, ledger: Any, keep: Any, pairs: list[str] | None
) -> None:
    from pydantic import ValidationError

    from cellwarden.workspace.datasets import get_dataset

    workspace = open_workspace(context)
    now = ledger.values(workspace).get(get_dataset(workspace, dataset).name)
    if pairs or now is None:
        try:
            now = ledger.model.model_validate(dict(now or ()) | read_pairs(pairs))
        except ValidationError as error:
            raise refusal(error) from None
    if pairs:
        keep(workspace, dataset, now)
    print_json(now.model_dump())


@case.command()
def sweep(context: typer.Context, run: str, as_json: AsJson = False) -> None:
    """Find the light, blur, noise, shift and object size at which a run fails."""
    found = run_step(open_workspace(context), f"Sweep {run}", "sweep", run=run)
    if as_json:
        print_json(found.model_dump())
        return
    print(found.summary)
    print_rows(found.rows())


@case.command()
def sample(
    context: typer.Context,
    dataset: str,
    draw: Annotated[int | None, typer.Option(help="Draw this many frames.")] = None,
    answer: Annotated[
        tuple[int, int, Literal["yes", "no", "cannot tell"]] | None,
        typer.Option(metavar="SAMPLE ITEM ANSWER", help="yes, no or 'cannot tell'."),
    ] = None,
) -> None:
    """List a dataset's blind samples with the frames that wait, draw one, or judge a frame."""
    from cellwarden.evidence import samples
    from cellwarden.workspace.datasets import get_dataset, list_items

    workspace = open_workspace(context)
    if draw is not None:
        samples.draw_sample(workspace, dataset, draw)
    if answer:
        samples.judge_sample(workspace, *answer)
    found = get_dataset(workspace, dataset)
    for drawn in samples.list_samples(workspace, found.name):
        print(f"Sample {drawn.number}: {drawn.summary}")
        items = {item.id: item for item in list_items(workspace, found, ids=drawn.waiting)}
        for item in drawn.waiting:
            print(f"  {item}  {workspace.media.path(items[item].sha256)}")


@case.command("raise")
def raise_(context: typer.Context, run: str, text: str) -> None:
    """Raise a finding on a run. It puts a sign-off out of date."""
    from cellwarden.evidence.findings import raise_finding

    print(f"Finding {raise_finding(open_workspace(context), run, text)}.")


@case.command("answer")
def answer_(context: typer.Context, finding: int, text: str) -> None:
    """Answer a finding."""
    from cellwarden.evidence.findings import answer_finding

    answer_finding(open_workspace(context), finding, text)


@case.command()
def close(context: typer.Context, finding: int) -> None:
    """Close a finding."""
    from cellwarden.evidence.findings import close_finding

    close_finding(open_workspace(context), finding)


@case.command("sign-off")
def sign_off(context: typer.Context, run: str, comment: str = "") -> None:
    """Sign the run, its data, evaluation, criteria, hazards and findings, as they stand."""
    print(cellwarden.sign_off(open_workspace(context), run, comment))


@case.command()
def key(context: typer.Context) -> None:
    """Print the fingerprint of the key that signs this workspace's packs."""
    from cellwarden.evidence.signing import fingerprint

    print(fingerprint(open_workspace(context)))

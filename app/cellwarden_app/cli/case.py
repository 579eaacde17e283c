"""Commands that build the safety case: hazards, criteria, and what a run's test shows."""

from typing import Annotated, Any

import typer

import cellwarden
from cellwarden.errors import InputError, refusal
from cellwarden_app.cli import auditing
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_rows,
    read_pairs,
    run_step,
    set_option,
)

commands = typer.Typer()
case = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="The safety case.")
case.add_typer(auditing.commands)
commands.add_typer(case, name="case")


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

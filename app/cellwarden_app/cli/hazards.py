"""Commands on the risk register and on estimates."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import cellwarden
from cellwarden_app.cli.console import (
    AsJson,
    open_workspace,
    print_json,
    print_table,
    read_pairs,
    run_step,
    set_option,
)

if TYPE_CHECKING:
    from cellwarden.hazards.hazard import Hazard

commands = typer.Typer()
hazards = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
commands.add_typer(hazards, name="hazards", help="Keep a risk register, and estimate from it.")

Fields = Annotated[
    list[str] | None, set_option("A field, such as machine, measures, s, f, o, a or risk_index.")
]
Reason = Annotated[str, typer.Option(help="Why; it is kept in the history.")]
Key = Annotated[str, typer.Argument(help="The hazard's ID.")]


def _fields(pairs: list[str] | None) -> dict[str, str]:
    return {name.lower(): value for name, value in read_pairs(pairs).items()}


def _line(text: str) -> str:
    """A sheet's cell may hold what a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _say(did: str, hazard: "Hazard") -> None:
    rated = f"risk index {hazard.risk_index}" if hazard.risk_index else "not rated"
    print(_line(f"{did} {hazard.key}: {rated}."))
    for finding in cellwarden.check_hazards([hazard]):
        print(_line(finding.said))


@hazards.command("list")
def list_(
    context: typer.Context, dataset: str, machine: str | None = None, as_json: AsJson = False
) -> None:
    """List a register's hazards."""
    every = cellwarden.list_hazards(open_workspace(context), dataset).values()
    listed = [h for h in every if machine is None or h.machine.casefold() == machine.casefold()]
    rows = [
        {"risk_index": h.risk_index, "required_level": h.required_level}
        | {"residual_risk_index": h.residual.index}
        for h in listed
    ]
    if as_json:
        print_json([h.model_dump() | row for h, row in zip(listed, rows, strict=True)])
        return
    print_table(
        ["ID", "Machine", "Grades", "Index", "PLr", "Residual", "Description"],
        (
            [
                _line(str(c or ""))
                for c in (h.key, h.machine, h.rating.grades, *row.values(), h.text)
            ]
            for h, row in zip(listed, rows, strict=True)
        ),
    )


@hazards.command()
def check(context: typer.Context, dataset: str, as_json: AsJson = False) -> None:
    """Point out contradictions, and near-identical hazards with different ratings."""
    found = cellwarden.check_hazards(
        cellwarden.list_hazards(open_workspace(context), dataset).values()
    )
    if as_json:
        print_json(list(map(asdict, found)))
        return
    print("\n".join(_line(finding.said) for finding in found) or "The register is consistent.")


@hazards.command()
def add(
    context: typer.Context, dataset: str, description: str, set_: Fields = None, reason: Reason = ""
) -> None:
    """Add a hazard. A new name starts a register."""
    cells = _fields(set_) | {"description": description}
    _say(
        "Added",
        *cellwarden.edit_register(open_workspace(context), dataset, add=[cells], reason=reason),
    )


@hazards.command()
def edit(
    context: typer.Context, dataset: str, key: Key, set_: Fields = None, reason: Reason = ""
) -> None:
    """Change a hazard's fields. An empty value clears one."""
    workspace, change = open_workspace(context), {key: _fields(set_)}
    changed = cellwarden.edit_register(workspace, dataset, change=change, reason=reason)
    _say("Changed", *changed) if changed else print("Nothing changed.")


@hazards.command()
def withdraw(context: typer.Context, dataset: str, key: Key, reason: Reason) -> None:
    """Take a hazard out of the register. Its history stays."""
    cellwarden.edit_register(open_workspace(context), dataset, withdraw=[key], reason=reason)
    print(f"Withdrew {key}.")


@hazards.command()
def history(
    context: typer.Context,
    dataset: str,
    key: Annotated[str | None, typer.Argument(help="One hazard's ID; else all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show who changed what, when and why."""
    changes = list(map(asdict, cellwarden.hazard_history(open_workspace(context), dataset, key)))
    if as_json:
        print_json(changes)
        return
    header = ["ID", "When (UTC)", "Who", "Change", "Reason"]
    print_table(header, (list(map(_line, change.values())) for change in changes))


@hazards.command()
def estimate(context: typer.Context, run: str, description: str, as_json: AsJson = False) -> None:
    """Estimate one hazard's risk index. Nothing is recorded."""
    found = cellwarden.estimate_risk(cellwarden.Monitor(open_workspace(context), run), description)
    if as_json:
        print_json(found.model_dump())
        return
    print(found.summary)
    print(
        "Probabilities:", ", ".join(f"{n}: {p:.0%}" for n, p in enumerate(found.probabilities, 1))
    )
    print("Words:", _line(", ".join(f"{d.word} {d.weight:+.2f}" for d in found.words)))
    print(found.completeness)
    print_table(
        ["Closest", "Index", "Similarity", "Description"],
        ([_line(m.key), m.risk_index, f"{m.similarity:.2f}", _line(m.text)] for m in found.nearest),
    )


@hazards.command()
def accept(
    context: typer.Context,
    run: str,
    description: Annotated[str, typer.Argument(help="Or the ID of a hazard in the register.")],
    reason: Reason,
    set_: Annotated[list[str] | None, set_option("A field, such as machine.")] = None,
) -> None:
    """Enter a hazard into the run's register, with the estimate as its rating."""
    _decide(context, run, description, reason, _fields(set_), override=False)


@hazards.command()
def override(
    context: typer.Context,
    run: str,
    description: Annotated[str, typer.Argument(help="Or the ID of a hazard in the register.")],
    reason: Reason,
    set_: Fields = None,
) -> None:
    """Enter a hazard with your own rating in place of the estimate."""
    _decide(context, run, description, reason, _fields(set_), override=True)


def _decide(
    context: typer.Context, run: str, text: str, reason: str, cells: dict[str, str], override: bool
) -> None:
    from cellwarden.hazards.cells import RATING

    monitor = cellwarden.Monitor(open_workspace(context), run)
    there = cellwarden.list_hazards(monitor.workspace, monitor.run.dataset.name).get(text)
    found = cellwarden.estimate_risk(monitor, there.text if there else text)
    rating = {name: cells.pop(name) for name in RATING if name in cells} if override else None
    key = there.key if there else None
    hazard = cellwarden.decide_estimate(
        monitor.workspace, run, found, reason, override=rating, fields=cells, key=key
    )
    print(found.summary)
    _say("Entered", hazard)


@hazards.command()
def experiments(
    context: typer.Context,
    run: str,
    repeats: int = 30,
    only: Annotated[list[str] | None, typer.Option(help="raw, A, B, C or D.")] = None,
    as_json: AsJson = False,
) -> None:
    """Repeat the paper's baseline and its experiments A to D with the run's model."""
    workspace, title = open_workspace(context), f"Experiments of {run}"
    found = run_step(workspace, title, "experiments", run=run, repeats=repeats, only=only or [])
    if as_json:
        print_json([experiment.model_dump(mode="json") for experiment in found.done])
        return
    print(found.summary)
    rows = [experiment.row() for experiment in found.done]
    print_table(
        ["", *(e.name for e in found.done)], ([n, *(row[n] for row in rows)] for n in rows[0])
    )

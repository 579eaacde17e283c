"""Commands that check a dataset and compare its runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cellwarden_app.cli.console import AsJson, open_workspace, print_json, print_rows, run_step

if TYPE_CHECKING:
    from cellwarden.analysis.lineup import Lineup

commands = typer.Typer()

_MOST_LISTED = 10


@commands.command()
def check(
    context: typer.Context,
    dataset: str,
    run: Annotated[
        str | None,
        typer.Option(help="Map the frames and judge their labels as this run sees them."),
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Even if it is up to date.")] = False,
    as_json: AsJson = False,
) -> None:
    """Look for a test unlike train, near copies across splits, wrong labels and untested floor."""
    from cellwarden.analysis.locating import locate_intruders

    workspace = open_workspace(context)
    found = run_step(workspace, f"Check {dataset}", "check", dataset=dataset, run=run, again=again)
    located = locate_intruders(workspace, found.dataset, found.frames, found.run)
    if as_json:
        findings = {
            name: vars(finding) | {"frames": [frame._asdict() for frame in finding.frames]}
            for name, finding in found.findings.items()
        }
        places = zip(found.frames, found.places.tolist(), strict=True)
        print_json(
            {"summary": found.summary, "synthetic": found.dataset.synthetic}
            | findings
            | {
                "untested_share": located.untested()[1],
                "positions": [
                    {"id": frame.id, "label": frame.label, "x": x, "y": y, "source": source}
                    for frame, x, y, source in located.positions
                ],
                "map": [{"id": frame.id, "x": x, "y": y} for frame, (x, y) in places],
            }
        )
        return
    print(found.summary + " The data is synthetic." * found.dataset.synthetic)
    for finding in found.findings.values():
        print(finding.sentence)
        for frame in finding.frames[:_MOST_LISTED]:
            at = "" if frame.time_s is None else f" at {frame.time_s:.1f} s"
            print(f"  {frame.name}{at} (id {frame.id}, {frame.label or 'no label'}, {frame.split})")
        if len(finding.frames) > _MOST_LISTED:
            print("  The Data check page and --json list them all.")
    print(located.coverage(), located.sources)


@commands.command()
def compare(
    context: typer.Context,
    dataset: str,
    run: Annotated[list[str] | None, typer.Option(help="Without it, all the dataset's.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write the test figures to this file.")] = None,
    validation_csv: Annotated[Path | None, typer.Option(help="And the validation's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rank runs on the test, and recommend one from validation data. Evaluates them if need be."""
    from cellwarden.evaluation import comparison_tables as tables
    from cellwarden.workspace.datasets import get_dataset

    workspace = open_workspace(context)
    kind = "compare" if get_dataset(workspace, dataset).channel == "cell" else "line up"
    found = run_step(workspace, f"Compare {dataset}", kind, dataset=dataset, runs=run or [])
    if kind == "line up":
        for file in (csv, validation_csv):
            _save(file, tables.to_csv(found.rows()))
        _print_lineup(found, as_json)
        return
    advice, figures = found.recommendation, tables.figures(found.rankings)
    validation = tables.validation([t.kind for t in found.trials], found.candidates, advice)
    _save(csv, tables.to_csv(figures))
    _save(validation_csv, tables.to_csv(validation))
    if as_json:
        print_json(
            {
                "summary": found.summary,
                "recommended": advice and advice.run,
                "tied": advice.tied if advice else [],
                "validation": [
                    {"run": own.run, "caught": own.count, "trials": len(own.caught), "ms": own.ms}
                    for own in found.candidates
                ],
                "test": figures,
            }
        )
        return
    print(found.summary + " The data is synthetic." * found.dataset.synthetic)
    print_rows(validation)
    if not found.rankings:
        print("A ranking takes both Ok and unsafe frames in the test split.")
    for ranking in found.rankings:
        print(tables.outcome(ranking))
        print_rows(tables.overall(ranking))
        if len(ranking.lacking) > 1:
            print("PR-AUC by category:")
            print_rows(tables.by_category(ranking, "pr_auc"))


def _save(path: Path | None, data: bytes) -> None:
    from cellwarden.media.drafts import new_file

    if path and path.is_char_device() | path.is_fifo():  # such as /dev/stdout
        path.write_bytes(data)
    elif path:
        with new_file(path.expanduser().resolve(), replace=True) as draft:
            draft.write_bytes(data)


def _print_lineup(lineup: "Lineup", as_json: bool) -> None:
    if not as_json:
        print(lineup.summary + " The data is synthetic." * lineup.dataset.synthetic)
        print_rows(lineup.rows())
        return
    print_json(
        {
            "summary": lineup.summary,
            "recommended": lineup.recommended and lineup.recommended.name,
            "test": [report.model_dump(mode="json") for report in lineup.reports.values()],
        }
    )

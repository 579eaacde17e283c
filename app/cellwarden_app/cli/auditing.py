"""An auditor's commands on the safety case: samples, findings and the sign-off."""

from typing import Annotated, Literal

import typer

import cellwarden
from cellwarden_app.cli.console import (
    open_workspace,
)

commands = typer.Typer()


@commands.command()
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


@commands.command("raise")
def raise_(context: typer.Context, run: str, text: str) -> None:
    """Raise a finding on a run. It puts a sign-off out of date."""
    from cellwarden.evidence.findings import raise_finding

    print(f"Finding {raise_finding(open_workspace(context), run, text)}.")


@commands.command("answer")
def answer_(context: typer.Context, finding: int, text: str) -> None:
    """Answer a finding."""
    from cellwarden.evidence.findings import answer_finding

    answer_finding(open_workspace(context), finding, text)


@commands.command()
def close(context: typer.Context, finding: int) -> None:
    """Close a finding."""
    from cellwarden.evidence.findings import close_finding

    close_finding(open_workspace(context), finding)


@commands.command("sign-off")
def sign_off(context: typer.Context, run: str, comment: str = "") -> None:
    """Sign the run, its data, evaluation, criteria, hazards and findings, as they stand."""
    print(cellwarden.sign_off(open_workspace(context), run, comment))


@commands.command()
def key(context: typer.Context) -> None:
    """Print the fingerprint of the key that signs this workspace's packs."""
    from cellwarden.evidence.signing import fingerprint

    print(fingerprint(open_workspace(context)))

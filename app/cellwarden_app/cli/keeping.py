"""Commands that check, copy and erase what a workspace holds."""

from pathlib import Path
from typing import Annotated

import typer

import cellwarden
from cellwarden.errors import InputError
from cellwarden_app.cli.console import (
    DEFAULT_WORKSPACE,
    AsJson,
    open_workspace,
    print_json,
    print_table,
    shown_progress,
)

commands = typer.Typer()


@commands.command()
def verify(
    context: typer.Context,
    pack: Annotated[Path | None, typer.Argument(help="Without it, the workspace.")] = None,
    key: Annotated[
        str | None, typer.Option(help="The fingerprint that the pack's signing key must have.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check an evidence pack, or the workspace, against its record. Exits 1 if anything differs."""
    from cellwarden.workspace.verifying import CANNOT_PROVE

    if key is not None and not pack:
        raise InputError("--key is for a pack. Name one.")
    faults, facts, said = _pack(pack, key) if pack else _workspace(context)
    if as_json:
        print_json({"ok": not faults, "faults": faults} | facts)
    else:
        # A forged pack's names must not steer the terminal.
        lines = [*faults, *said] + [CANNOT_PROVE] * (not faults)
        print("\n".join(line if line.isprintable() else ascii(line) for line in lines))
    raise typer.Exit(1 if faults else 0)


_Outcome = tuple[list[str], dict[str, object], list[str]]


def _pack(path: Path, key: str | None) -> _Outcome:
    checked = cellwarden.verify_pack(path, key)
    runs = checked.manifest.runs if checked.manifest and not checked.faults else []
    said = [] if checked.faults else ["The pack is whole, and its figures follow from its scores."]
    for run in runs:
        report = checked.reports[run.name]
        marks = [run.sign_off, *["synthetic data"] * report.synthetic]
        said.append(f"{run.name} ({', '.join(marks)}): {report.summary}")
        said += [f"  {figure.title}: {figure}" for figure in report.headline.figures]
    if checked.fingerprint:
        said.append(f"Signing key fingerprint: {checked.fingerprint}")
        said += ["A changed pack can be signed again: give --key to demand a key."] * (not key)
    listed = [
        {"run": run.name, "sign_off": run.sign_off}
        | checked.reports[run.name].headline.model_dump()
        for run in runs
    ]
    return checked.faults, {"fingerprint": checked.fingerprint, "runs": listed}, said


def _workspace(context: typer.Context) -> _Outcome:
    from cellwarden.workspace.audit import latest_entries
    from cellwarden.workspace.folder import Damaged

    try:
        workspace = open_workspace(context)
    except Damaged as error:
        return [str(error)], {}, []
    with shown_progress() as progress:
        faults = cellwarden.verify(workspace, progress)
    if faults:
        return faults, {}, []
    [last] = latest_entries(workspace, 1)
    said = f"The workspace matches its record, up to entry {last.seq} with the hash {last.hash}."
    if last.seq == 1:
        said = f"There is nothing to verify: {workspace.folder} is a new, empty workspace."
    return [], {"entry": last.seq, "hash": last.hash}, [said]


@commands.command()
def audit(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 30,
    author: list[str] | None = None,
    action: list[str] | None = None,
    text: Annotated[str, typer.Option(help="In the detail or the time.")] = "",
    as_json: AsJson = False,
) -> None:
    """List the audit log, newest first."""
    from cellwarden.workspace.audit import Search, latest_entries

    search = Search(tuple(author or ()), tuple(action or ()), text)
    entries = latest_entries(open_workspace(context), limit, search)
    if as_json:
        print_json([entry._asdict() for entry in entries])
    else:
        print_table(["Entry", "Time (UTC)", "Who", "Did", "Detail"], (e[:-1] for e in entries))


@commands.command()
def backup(
    context: typer.Context, out: Annotated[Path, typer.Argument(help="A new zip file.")]
) -> None:
    """Copy the whole workspace while it is in use. The copy holds its keys: keep it private."""
    with shown_progress() as progress:
        print(cellwarden.backup(open_workspace(context), out, progress=progress).summary)


@commands.command()
def restore(context: typer.Context, backup: Path) -> None:
    """Unpack and verify a backup, into the new or empty folder that -w names."""
    folder = context.obj.workspace or DEFAULT_WORKSPACE
    with shown_progress() as progress:
        print(cellwarden.restore(backup, folder, progress=progress).summary)


@commands.command()
def erase(
    context: typer.Context,
    dataset: str,
    recording: Annotated[str, typer.Argument(help="As the split command lists it.")],
    reason: Annotated[str, typer.Option(help="For the record. Name no person in it.")],
) -> None:
    """Remove a recording's pictures or tables for good. The audit chain still verifies."""
    print(cellwarden.erase_recording(open_workspace(context), dataset, recording, reason).summary)

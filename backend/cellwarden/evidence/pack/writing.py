"""Writing an evidence pack."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from cellwarden.errors import InputError
from cellwarden.evaluating import evaluate, latest_reports
from cellwarden.evidence.assurance import Assurance, assure
from cellwarden.evidence.case import safety_case
from cellwarden.evidence.pack import manifest
from cellwarden.evidence.pack.manifest import Listed, Manifest, PackedRun
from cellwarden.evidence.pack.rendering import to_html, to_pdf
from cellwarden.evidence.pack.run_files import Pictures, write_run
from cellwarden.evidence.pack.sections import NOT_CERTIFIED, Section
from cellwarden.evidence.pack.verifying import verify_pack
from cellwarden.evidence.signing import fingerprint, sign
from cellwarden.media.drafts import new_file
from cellwarden.progress import SILENT, Progress
from cellwarden.workspace.audit import Entry, latest_entries, whole_entries
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, get_run, require_intact
from cellwarden.workspace.store import file_sha256
from cellwarden.workspace.verifying import CANNOT_PROVE


@dataclass(frozen=True)
class Packed:
    path: str
    fingerprint: str
    """Of the signing key. Hand it over by another way than the pack."""
    sign_offs: dict[str, str]

    @property
    def summary(self) -> str:
        said = f"Wrote {self.path}, signed with the key {self.fingerprint}."
        unsigned = [f"'{run}'" for run, state in self.sign_offs.items() if state != "signed off"]
        return said + f" Marked as not signed off: {', '.join(unsigned)}." * bool(unsigned)


def write_pack(
    workspace: Workspace,
    runs: Sequence[str] | str,
    out: str | Path,
    *,
    pictures: Pictures = "whole",
    progress: Progress = SILENT,
) -> Packed:
    """Evaluates a run first, if it is not evaluated on its dataset as it stands."""
    workspace.allow("evidence")
    if pictures not in get_args(Pictures):
        raise InputError(f"Pictures are {', '.join(get_args(Pictures))}, not '{pictures}'.")
    named = [get_run(workspace, name) for name in ([runs] if isinstance(runs, str) else runs)]
    chosen = list({run.id: run for run in named}.values())
    if not chosen:
        raise InputError("Name at least one run.")
    out = Path(out).expanduser()
    with new_file(out) as draft, workspace.scratch() as scratch:
        for run in chosen:
            _bring_up_to_date(workspace, run, progress)
        progress.step("Gathering the evidence")
        with workspace.read():
            found = [assure(workspace, run) for run in chosen]
            [head] = latest_entries(workspace, 1)
        root = scratch / "pack"
        _write_files(workspace, found, head, root, pictures, progress)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path in _files(root):
                archive.write(path, path.relative_to(root))
        # Its signature would otherwise vouch for a record that was changed before it was packed.
        if faults := verify_pack(draft).faults:
            raise InputError(f"{workspace.folder} does not match its record. {faults[0]}")
    states = {own.run.name: own.sign_off.state for own in found}
    return Packed(str(out), fingerprint(workspace), states)


def _bring_up_to_date(workspace: Workspace, run: Run, progress: Progress) -> None:
    require_intact(workspace, run)
    report = latest_reports(workspace).get(run.id)
    version = get_dataset(workspace, run.dataset.name).version
    if not report or not report.results or report.dataset_version != version:
        evaluate(workspace, run.name, progress=progress)


def _write_files(
    workspace: Workspace,
    found: Sequence[Assurance],
    head: Entry,
    root: Path,
    pictures: Pictures,
    progress: Progress,
) -> None:
    made, key = datetime.now(UTC).isoformat(timespec="seconds"), fingerprint(workspace)
    packed = [
        PackedRun(
            name=own.run.name,
            channel=own.dataset.channel,
            folder=f"runs/{own.run.id}",
            sign_off=own.sign_off.state,
        )
        for own in found
    ]
    sections = _cover(workspace, found, made, key, head)
    for own, place in progress.track("Writing the runs", list(zip(found, packed, strict=True))):
        sections += write_run(workspace, own, root, place.folder, pictures)
    progress.step("Writing the report")
    (root / "report.html").write_text(to_html(sections, root), encoding="utf-8")
    footer = f"Cellwarden evidence, {made}. Key {key[:16]}. Not a certified safety function."
    (root / "summary.pdf").write_bytes(to_pdf(sections, footer, root))
    with (root / manifest.AUDIT).open("w", encoding="utf-8") as log:
        for entry in whole_entries(workspace, head.seq):
            print(json.dumps(dict(zip(manifest.AUDIT_FIELDS, entry, strict=True))), file=log)
    files = {
        path.relative_to(root).as_posix(): Listed(
            sha256=file_sha256(path), bytes=path.stat().st_size
        )
        for path in _files(root)
    }
    listed = Manifest(made=made, by=workspace.user, audit_head=head.hash, runs=packed, files=files)
    signed = listed.model_dump_json(indent=1).encode()
    (root / manifest.MANIFEST).write_bytes(signed)
    (root / manifest.SIGNATURE).write_bytes(sign(workspace, signed).model_dump_json().encode())


def _cover(
    workspace: Workspace, found: Sequence[Assurance], made: str, key: str, head: Entry
) -> list[Section]:
    names, sites = {own.run.name for own in found}, dict.fromkeys(own.dataset.site for own in found)
    claims = [
        claim.row()
        for site in sites
        for claim in safety_case(workspace, site).claims
        if any(own.run.name in names for own in claim.runs)
    ]
    rows = [
        {
            "Run": own.run.name,
            "The test": own.report.summary if own.report else "",
            "Criteria": own.status if own.judgements else "none apply",
            "Sign-off": own.sign_off.state,
        }
        for own in found
    ]
    synthetic = any(own.dataset.synthetic for own in found)
    return [
        Section(
            title=f"Safety evidence for the site {', '.join(sites)}",
            level=1,
            alert="Synthetic data: it shows nothing of a real site." * synthetic,
            lines=[f"Made by {workspace.user} at {made}.", NOT_CERTIFIED],
            rows=rows,
        ),
        Section(
            title="Hazards that rely on these runs",
            lines=[] if claims else ["No hazard in the register is linked to them."],
            rows=claims,
        ),
        Section(
            title="How to check this pack",
            lines=[
                "Run: cellwarden verify PACK.zip --key FINGERPRINT. It needs no workspace and no "
                "network. A changed pack can be signed again, so get the fingerprint from the "
                "site by another way than this pack.",
                f"The key's fingerprint: {key}",
                f"Audit entry {head.seq:,}, the last: {head.hash}",
                CANNOT_PROVE,
            ],
        ),
    ]


def _files(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file())

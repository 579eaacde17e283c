"""Checking a pack, with no workspace and no network."""

import hashlib
import json
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cellwarden.errors import InputError
from cellwarden.evaluation.headline import BaseReport, Headline
from cellwarden.evidence.pack import manifest
from cellwarden.evidence.pack.manifest import MANIFEST, SIGNATURE, Manifest, PackedRun
from cellwarden.evidence.signing import Signature
from cellwarden.evidence.signoffs import SignOff
from cellwarden.media.zips import DAMAGE, open_zip
from cellwarden.registry import get_channel
from cellwarden.workspace.chain import digest, first_break
from cellwarden.workspace.runs import RunRecord

MAX_BYTES = 8 * 2**30
# Of what is read whole: the manifest, a run's record, its results.
MAX_FILE_BYTES = 512 * 2**20
MAX_RESULTS = 50_000_000
# All that a damaged zip, or a forged file inside a sound one, can raise.
_DAMAGE = (*DAMAGE, RuntimeError, OSError, pa.ArrowException)
_FORGERY = (ValueError, KeyError, IndexError, TypeError, InputError)


@dataclass
class Checked:
    faults: list[str] = field(default_factory=list)
    fingerprint: str | None = None
    """Of the key whose signature is on the manifest."""
    manifest: Manifest | None = None
    reports: dict[str, BaseReport] = field(default_factory=dict)
    """By run. Their headlines have been worked out again."""


def verify_pack(path: str | Path, key: str | None = None) -> Checked:
    """`key` is the fingerprint that the signing key must have."""
    wanted = None if key is None else re.sub(r"^sha256|[\s:]", "", key.strip().lower())
    if wanted is not None and not re.fullmatch("[0-9a-f]{64}", wanted):
        raise InputError("A key's fingerprint has 64 hexadecimal digits.")
    checked, file = Checked(), Path(path).expanduser()
    file.open("rb").close()  # a pack that is not there is bad input, not a changed pack
    try:
        with open_zip(file, "it", MAX_BYTES) as archive:
            _check(archive, checked)
    except _Newer as error:
        raise InputError(f"{path}: {error}") from None
    except (*_DAMAGE, *_FORGERY) as error:
        cause = str(error).removeprefix("it: ").rstrip(".")[:300]
        checked.faults.append(f"{path} cannot be read as a pack ({cause}).")
    if wanted and checked.fingerprint not in (None, wanted):
        checked.faults.append(f"It is signed by the key {checked.fingerprint}, not by {wanted}.")
    return checked


class _Newer(ValueError):
    pass


def _check(archive: zipfile.ZipFile, checked: Checked) -> None:
    members = [member for member in archive.infolist() if member.file_size or not member.is_dir()]
    names, faults = Counter(member.filename for member in members), checked.faults
    faults += [f"{name} is in the pack twice." for name, count in names.items() if count > 1]
    if missing := [name for name in (MANIFEST, SIGNATURE) if name not in names]:
        faults += [f"{name} is missing." for name in missing]
        return
    signed, stored = _read(archive, MANIFEST), _read(archive, SIGNATURE)
    try:
        signature = Signature.model_validate_json(stored)
    except ValueError:
        signature = None
    if (
        not signature
        or signature.model_dump_json().encode() != stored
        or not signature.covers(signed)
    ):
        faults.append(f"{MANIFEST} or {SIGNATURE} is changed: the signature does not fit.")
    else:
        checked.fingerprint = signature.fingerprint
        if json.loads(signed)["format"] > manifest.FORMAT:
            raise _Newer("this pack is from a newer Cellwarden.")
    listed = checked.manifest = Manifest.model_validate_json(signed)

    added = names.keys() - listed.files.keys() - {MANIFEST, SIGNATURE}
    faults += [f"{name} was added." for name in sorted(added)]
    for name, expected in listed.files.items():
        if name not in names:
            faults.append(f"{name} is missing.")
        elif _sha256(archive, name) != expected.sha256:
            faults.append(f"{name} is changed.")
    if faults:
        return
    rows = {
        run.name: json.loads(_read(archive, f"{run.folder}/{manifest.SEALED}"))
        for run in listed.runs
    }
    sealing = {row[-1]: "" for own in rows.values() for row in own.values()}
    faults += _chain_faults(archive, listed, sealing)
    for run in listed.runs if not faults else ():
        faults += (
            f"'{run.name}': {fault}"
            for fault in _run_faults(archive, run, rows[run.name], sealing, checked)
        )


def _chain_faults(
    archive: zipfile.ZipFile, listed: Manifest, sealing: dict[int, str]
) -> Iterator[str]:
    """Fills in `sealing`: what each of its entries says that it wrote."""
    last = ""

    def entries() -> Iterator[list[Any]]:
        nonlocal last
        with archive.open(manifest.AUDIT) as log:
            while line := log.readline(MAX_FILE_BYTES):
                entry = json.loads(line)
                if entry["seq"] in sealing:
                    sealing[entry["seq"]] = entry["written"]
                last = entry["hash"]
                yield [entry[name] for name in manifest.AUDIT_FIELDS]

    if broken := first_break(entries()):
        yield f"{manifest.AUDIT}: {broken}"
    elif last != listed.audit_head:
        yield f"{manifest.AUDIT} does not end where the manifest says."


def _run_faults(
    archive: zipfile.ZipFile,
    run: PackedRun,
    rows: dict[str, list[Any]],
    sealing: dict[int, str],
    checked: Checked,
) -> Iterator[str]:
    def read(name: str) -> bytes:
        return _read(archive, f"{run.folder}/{name}")

    trained, evaluated = rows["runs"], rows["evaluations"]
    for table, row, copy in (
        ("runs", trained, "run.json"),
        ("evaluations", evaluated, "report.json"),
    ):
        sealed = json.loads(sealing[row[-1]] or "{}").get(table, {}).get("sha256")
        if sealed != digest([row]) or json.loads(row[-2]) != json.loads(read(copy)):
            yield f"{copy} is not what audit entry {row[-1]} recorded."
    if (trained[2], trained[0]) != (run.name, evaluated[1]):
        yield "the record or the evaluation is another run's."
    record = RunRecord.model_validate_json(trained[-2])
    report, results = BaseReport.model_validate_json(evaluated[-2]), read(manifest.RESULTS)
    if hashlib.sha256(results).hexdigest() != report.results:
        yield f"{manifest.RESULTS} is not what the evaluation recorded."
    parquet = pq.ParquetFile(pa.BufferReader(results))
    if parquet.metadata.num_rows > MAX_RESULTS:
        raise ValueError(f"it holds over {MAX_RESULTS:,} results")
    again = get_channel(run.channel).tallying.headline(parquet.read(), record.rule)
    stated, found = _values(report.headline), _values(again)
    for name in stated.keys() & found.keys():
        was, is_ = stated[name], found[name]
        if was != is_ and (was is None or is_ is None or not math.isclose(was, is_, rel_tol=1e-6)):
            yield f"{name} is given as {was}, but the scores give {is_}."
    checked.reports[run.name] = report

    if run.sign_off == "signed off":
        given = SignOff.model_validate_json(read(manifest.SIGN_OFF))
        covers = given.statement.covers["the run"], given.statement.covers["the evaluation"]
        if (
            not given.signature.covers(given.statement.model_dump_json().encode())
            or given.signature.fingerprint != checked.fingerprint
            or covers != (hashlib.sha256(trained[-2].encode()).hexdigest(), digest(evaluated[-2]))
        ):
            yield "its sign-off does not cover this run and evaluation, under this key."


def _values(headline: Headline) -> dict[str, float | None]:
    values = dict(headline.tally or ())
    for figure in headline.figures:
        values[figure.title] = figure.value
        values[f"The lower bound of {figure.title}"] = figure.low
        values[f"The upper bound of {figure.title}"] = figure.high
    return values


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > MAX_FILE_BYTES:
        raise ValueError(f"{name} is over {MAX_FILE_BYTES >> 20} MB")
    return archive.read(name)


def _sha256(archive: zipfile.ZipFile, name: str) -> str | None:
    try:
        with archive.open(name) as file:
            sha256 = hashlib.sha256()
            while chunk := file.read(2**20):
                sha256.update(chunk)
            return sha256.hexdigest()
    except _DAMAGE:
        return None

"""Registers in and out."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

from cellwarden.errors import InputError
from cellwarden.formats.layouts import innermost_split
from cellwarden.hazards.cells import FIELDS, RATING, cells_of
from cellwarden.hazards.consistency import check_hazards, findings_sentence
from cellwarden.hazards.hazard import MAX_HAZARDS
from cellwarden.hazards.merging import Merged, merge
from cellwarden.hazards.rating import GRADES
from cellwarden.hazards.register import CHANNEL, REVISIONS, hazard_history, list_hazards, save
from cellwarden.hazards.sheets import SYNTHETIC, Row, Sheet, open_sheets
from cellwarden.hazards.writing import as_workbook
from cellwarden.importing.imported import Imported
from cellwarden.items import TEST, TRAIN
from cellwarden.media.sources import Source, find_sources
from cellwarden.media.spreadsheets import as_csv
from cellwarden.media.tables import TABLES
from cellwarden.parts import Paths
from cellwarden.progress import Progress
from cellwarden.prose import counted
from cellwarden.workspace.datasets import Dataset, get_dataset, open_dataset
from cellwarden.workspace.folder import Workspace

FORMATS = {"csv": "CSV", "xlsx": "Excel"}


def import_tables(
    workspace: Workspace,
    paths: Paths,
    name: str,
    *,
    label: str | None,
    split: str | None,
    site: str,
    options: Mapping[str, Any],
    progress: Progress,
) -> Imported:
    """`options` names the column of any field, and with `sheet` one sheet of a workbook."""
    if label is not None:
        raise InputError("Hazards take no label. They are rated by risk_index, or S, F, O and A.")
    chosen = {field.lower(): str(header).strip() for field, header in options.items()}
    only = chosen.pop("sheet", "")
    if unknown := [field for field in chosen if field not in FIELDS]:
        raise InputError(f"No option is named '{unknown[0]}'. Options: sheet, {', '.join(FIELDS)}.")
    rows: list[tuple[Row, str]] = []
    notes: list[str] = []
    synthetic = False
    with workspace.scratch() as scratch:
        found = find_sources(paths, scratch, TABLES)
        for file in progress.track("Reading", found.sources):
            for sheet in _registers(open_sheets(file, chosen, only), notes):
                if len(rows) + len(sheet.table) > MAX_HAZARDS:
                    raise InputError(f"{sheet.place}: over the limit of {MAX_HAZARDS:,} hazards.")
                reason = f"Imported from {file.inner.name}."
                rows += [(_in_split(row, file, split), reason) for row in _rows(sheet, notes)]
                synthetic |= SYNTHETIC in sheet.headers
    if not rows:
        raise InputError(f"{found.sources[0].shown}: there is a header, but no hazard below it.")
    progress.step("Saving")
    with workspace.write("import") as write:
        dataset = open_dataset(workspace, write, name, CHANNEL, site, synthetic=synthetic)
        if synthetic and not dataset.synthetic:
            raise InputError(f"These hazards are synthetic, and '{name}' is a real register.")
        before = REVISIONS.values(workspace, dataset)
        merged = merge(before, rows)
        save(write, dataset, before, merged.added + merged.updated)
    dataset = get_dataset(workspace, name)
    findings = findings_sentence(check_hazards(list_hazards(workspace, dataset).values()))
    return Imported(
        dataset.name,
        dataset.version,
        len(merged.added),
        merged.already_there,
        passed_over=tuple(source.shown for source in found.passed_over),
        unit="hazard",
        channel=CHANNEL,
        notes=tuple(filter(None, [*_said(merged), *dict.fromkeys(notes), findings])),
    )


def _registers(sheets: Sequence[Sheet], notes: list[str]) -> Sequence[Sheet]:
    """A workbook's legend has a description column too, but no ratings."""
    rated = [s for s in sheets if "risk_index" in s.columns or len(s.columns.keys() & RATING) > 1]
    if not rated:
        return sheets
    others = [sheet for sheet in sheets if not any(sheet is kept for kept in rated)]
    notes += [f"Passed over {sheet.place}, which has no ratings." for sheet in others]
    return rated if len(rated) > 1 else [replace(rated[0], machine="")]


def _rows(sheet: Sheet, notes: list[str]) -> list[Row]:
    rows = list(sheet.rows())
    if others := [sheet.headers[at] for at in sheet.others if any(sheet.texts(at))]:
        notes.append(f"Kept among the notes: {', '.join(others[:12])}{' …' * (len(others) > 12)}.")
    lacking = [grade.upper() for grade in GRADES if grade not in sheet.columns]
    if "risk_index" not in sheet.columns and lacking:
        notes.append(f"{sheet.place} has no column for the risk index, nor {', '.join(lacking)}.")
    if blank := [at for at, row in enumerate(rows) if not row.hazard.text]:
        first = sheet.table.place(blank[0] + sheet.first)
        notes.append(f"Passed over {counted(len(blank), 'row')} with no description, from {first}.")
    return [row for row in rows if row.hazard.text]


def _in_split(row: Row, file: Source, split: str | None) -> Row:
    split = split or row.hazard.split or innermost_split(file.inner.parts[:-1])
    if not split:
        return row
    hazard = row.hazard.model_copy(update={"split": TEST if split == TEST else TRAIN})
    return Row(hazard, (*row.fields, "split"))


def _said(merged: Merged) -> list[str]:
    said = []
    if unrated := sum(not revision.hazard.risk_index for revision in merged.added):
        said.append(f"Not rated: {unrated:,}.")
    if merged.updated:
        said.append(f"Updated {counted(len(merged.updated), 'hazard')}.")
    if merged.renamed:
        (old, new), rows = merged.renamed[0], counted(len(merged.renamed), "row")
        said.append(f"{rows} had the ID of another hazard and got a new one: {old} is now {new}.")
    return said


def register_file(workspace: Workspace, dataset: Dataset, format: str) -> bytes:
    """The register as a file that imports as it is. A workbook also has the history."""
    if format not in FORMATS:
        raise InputError(f"A register is written as {' or '.join(FORMATS)}, not as '{format}'.")
    # Those with no machine first: below one, they would be read back as its hazards.
    hazards = sorted(list_hazards(workspace, dataset).values(), key=lambda h: bool(h.machine))
    mark, marked = ([SYNTHETIC], ["model-labelled"]) if dataset.synthetic else ([], [])
    rows = [
        [*(int(c) if c and f.endswith("risk_index") else c for f, c in cells.items()), *marked]
        for cells in map(cells_of, hazards)
    ]
    if format == "csv":
        return as_csv([[*(f.upper() if f in GRADES else f for f in FIELDS), *mark], *rows])
    history = [astuple(change) for change in hazard_history(workspace, dataset.name)]
    return as_workbook(
        {
            "Register": [[*FIELDS.values(), *mark], *rows],
            "History": [["ID", "When (UTC)", "Who", "Change", "Reason"], *history],
        }
    )


def export_tables(workspace: Workspace, dataset: Dataset, format: str, out: Path) -> int:
    format = "xlsx" if format == "excel" else format
    data = register_file(workspace, dataset, format)
    (out / f"register.{format}").write_bytes(data)
    return len(list_hazards(workspace, dataset))

"""Bringing sensor tables into a dataset: all of them or none, and nothing twice."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from cellwarden.errors import InputError, refusal
from cellwarden.importing.imported import Imported
from cellwarden.items import OK
from cellwarden.parts import Paths
from cellwarden.progress import Progress
from cellwarden.signals import stretches
from cellwarden.signals.clock import pace
from cellwarden.signals.columns import MARKS, NONE, Choices
from cellwarden.signals.keeping import Brought, add_recordings, not_yet_there
from cellwarden.signals.naming import Named, read_names
from cellwarden.signals.reading import Sheet, find_tables, sheets
from cellwarden.signals.recording import Group, Interval, key, listed
from cellwarden.signals.stretches import CHOICES, ONE
from cellwarden.workspace import datasets
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.store import Intake

# An export of generated data carries this file, so that it stays marked.
SYNTHETIC = "synthetic.json"


class Options(Choices, frozen=True):
    train_rows: int | None = Field(default=None, gt=0)
    """So many rows of each table train, and the rest test."""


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
    known = datasets.find_dataset(workspace, name)
    kept = stretches.choices_of(workspace, known) if known else Choices()
    try:
        asked = Options.model_validate(kept.model_dump() | dict(options))
    except ValidationError as error:
        raise refusal(error) from None
    choices = Choices(**asked.model_dump(exclude={"train_rows"}))
    brought: list[Brought] = []
    notes, labelled = [], False
    with workspace.scratch() as scratch:
        intake = Intake(workspace.media, scratch)
        sources, others = find_tables(paths, scratch)
        named = list(zip(sources, read_names(sources, label), strict=True))
        for source, said in progress.track("Reading tables", named):
            for sheet in sheets(source, choices):
                if not brought:
                    choices = choices.model_copy(update={"sensors": sheet.sensors})
                    notes.append(describe(sheet))
                said = said._replace(split=split or said.split)
                brought += _read(sheet, choices, said, intake.add_file(source.path))
                labelled |= sheet.at("label") is not None
        if options.get("labels") and key(options["labels"]) != NONE and not labelled:
            raise InputError(f"No table has a column named '{options['labels']}'.")
        if _names_activities(brought):
            notes.append("Tables given as Ok are all normal, whatever their label column says.")
            brought = [
                replace(b, recording=replace(b.recording, intervals=())) if b.disputed else b
                for b in brought
            ]

        progress.step("Saving")
        synthetic = any(source.inner.name == SYNTHETIC for source in others)
        with workspace.write("import") as write:
            dataset = datasets.open_dataset(
                workspace, write, name, "signals", site, synthetic=synthetic
            )
            if synthetic and not dataset.synthetic:
                raise InputError(f"These tables are synthetic, and '{name}' is not.")
            there = stretches.list_stretches(workspace, dataset)
            new = not_yet_there(brought, there)
            add_recordings(write, dataset, new, there, asked.train_rows, intake, scratch)
            if choices != kept:
                for stretch in there:
                    stretch.load(workspace, choices.sensors or ())
                CHOICES.put(write, {ONE: choices}, dataset)
            write.detail = {"dataset": name, "added": len(new)}
            if new:
                intake.commit()
            version = datasets.get_dataset(workspace, name).version
    kinds = Counter(next((i.label for i in b.recording.intervals), OK) for b in new)
    return Imported(
        name,
        version,
        len(new),
        len(brought) - len(new),
        labels=dict(kinds),
        passed_over=tuple(source.shown for source in others if source.inner.name != SYNTHETIC),
        unit="recording",
        notes=tuple(notes),
        channel="signals",
    )


def describe(sheet: Sheet) -> str:
    """What is made of a table's columns, in a few sentences."""
    rate, _ = pace([sheet.times()])
    said = [f"Sensors: {listed(sheet.sensors)}."]
    said.append(f"Rate: {rate:.4g} rows a second." if rate else "No clock: set rate to give one.")
    if left := [f"{c.name} ({c.why})" for c in sheet.columns if c.role == "other"]:
        said.append(f"Not sensors: {listed(left)}.")
    return " ".join(said)


def _read(
    sheet: Sheet,
    choices: Choices,
    said: Named,
    original: str,
) -> Iterator[Brought]:
    whole = sheet.recording(choices.sensors or ())
    content = hashlib.sha256(whole.only(sorted(whole.sensors, key=key)).values.tobytes())
    spare = {}
    taken = [*map(key, whole.sensors)]
    for at, column in enumerate(sheet.columns):
        if column.numeric and column.role != "time" and key(column.name) not in taken:
            taken.append(key(column.name))
            with suppress(InputError):  # nobody asked for it
                spare[column.name] = sheet.table.numbers(at)
    values = np.column_stack([whole.values, *spare.values()])
    whole = replace(whole, sensors=(*whole.sensors, *spare), values=values)

    whole = replace(whole, intervals=sheet.intervals())
    marks = sheet.at("label")
    disputed = (
        said.label == OK and marks is not None and key(sheet.columns[marks].name) not in MARKS
    )
    if said.label and said.label != OK and not whole.intervals:
        whole = replace(whole, intervals=(Interval(0, len(whole), said.label),))

    file = str(sheet.source.inner)
    tab = "" if sheet.name == sheet.source.shown else sheet.table.sheet or ""
    from_name = said.group._replace(activity=f"{said.group.activity} {tab}".strip())
    for part in sheet.repetitions(whole, by_activity=True):
        group = Group(*(own or other for own, other in zip(part.group, from_name, strict=True)))
        part = replace(part, name=f"{file}, {tab}" if tab else file, group=group)
        yield Brought(part, file, original, content.hexdigest(), said.split, disputed)


def _names_activities(brought: Sequence[Brought]) -> bool:
    """Whether the label columns of tables given as Ok tell gestures apart, not good from bad."""
    disputed = [each.recording for each in brought if each.disputed]
    kinds = {interval.label for recording in disputed for interval in recording.intervals}
    return len(kinds) > 1 or any(not recording.normal().any() for recording in disputed)

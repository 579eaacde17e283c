"""A dataset's recordings as the workspace keeps them, and changes to their labels and columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from cellwarden.errors import InputError
from cellwarden.items import TEST, VAL, Item, clean_label
from cellwarden.prose import duration
from cellwarden.registry import require
from cellwarden.signals.columns import Choices
from cellwarden.signals.recording import Group, Interval, Recording, listed, painted, positions
from cellwarden.workspace.chain import Write
from cellwarden.workspace.datasets import Dataset, get_dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger


class About(BaseModel, frozen=True):
    """Where an item came from. Its own file holds the numbers; its height is its rows."""

    sha256: str
    """The file as it was brought."""
    content: str
    """Of the numbers of that whole table, so that it is known again however it is saved."""
    group: Group
    columns: tuple[str, ...]
    """All that could serve as sensors."""
    rate: float | None


class Labelled(BaseModel, frozen=True):
    intervals: tuple[Interval, ...]


ABOUT = Ledger("signals table", About)
CHOICES = Ledger("signals columns", Choices, teaches=True)
INTERVALS = Ledger("signals intervals", Labelled, teaches=True)
_TEST_INTERVALS = Ledger(INTERVALS.kind, Labelled)
ONE = "columns"


@dataclass(frozen=True)
class Stretch:
    """An item: a table, or the part of one that is a repetition or lies in one split."""

    item: Item
    about: About
    intervals: tuple[Interval, ...]

    @property
    def name(self) -> str:
        return self.item.recording

    @property
    def rows(self) -> int:
        return self.item.height

    @property
    def unusual_rows(self) -> int:
        return sum(end - start for start, end, _ in self.intervals)

    def described(self) -> dict[str, str | int | None]:
        rate = self.about.rate
        return {
            "Recording": self.name,
            **{role.title(): name for role, name in self.about.group._asdict().items()},
            "Split": self.item.split,
            "Rows": self.rows,
            "Length": duration(self.rows / rate) if rate else "",
            "Unusual rows": self.unusual_rows,
            "Labels": ", ".join(dict.fromkeys(interval.label for interval in self.intervals)),
        }

    def load(self, workspace: Workspace, sensors: Sequence[str]) -> Recording:
        with np.load(workspace.media.path(self.item.sha256)) as arrays:
            values, times = arrays["values"], arrays.get("times")
        about, first = self.about, self.item.position
        whole = Recording(
            self.name, about.columns, values, times, self.intervals, about.group, first
        )
        return whole.only(sensors)


def write_numbers(recording: Recording, path: Path) -> None:
    clock = {} if recording.times is None else {"times": recording.times}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, values=recording.values, **clock)


def signals_dataset(workspace: Workspace, name: str) -> Dataset:
    dataset = get_dataset(workspace, name)
    require(("signals",), dataset.channel, dataset.name, "This")
    return dataset


def list_stretches(
    workspace: Workspace, dataset: Dataset, splits: Sequence[str] = ()
) -> list[Stretch]:
    """In the order of their import."""
    with workspace.read():
        items = sorted(list_items(workspace, dataset, splits=splits))
        about, labelled = ABOUT.values(workspace, dataset), INTERVALS.values(workspace, dataset)
    return [Stretch(item, about[str(item.id)], labelled[str(item.id)].intervals) for item in items]


def held_for_validation(learning: Sequence[Stretch]) -> list[Stretch]:
    """The val split, where it has unusual rows. Otherwise it is better spent on learning."""
    held = [stretch for stretch in learning if stretch.item.split == VAL]
    return held if any(s.intervals for s in held) and len(held) < len(learning) else []


def find_stretch(workspace: Workspace, dataset: Dataset, name: str) -> Stretch:
    stretches = {stretch.name: stretch for stretch in list_stretches(workspace, dataset)}
    if name not in stretches:
        raise InputError(f"'{dataset.name}' has no recording '{name}': {listed(list(stretches))}.")
    return stretches[name]


def choices_of(workspace: Workspace, dataset: Dataset) -> Choices:
    return CHOICES.values(workspace, dataset).get(ONE, Choices())


def sensors_of(workspace: Workspace, dataset: Dataset) -> tuple[str, ...]:
    return choices_of(workspace, dataset).sensors or ()


def choose_sensors(workspace: Workspace, dataset: str, sensors: Iterable[str]) -> tuple[str, ...]:
    """Take other columns as the sensors of `dataset`, for runs trained from now on."""
    if not (sensors := tuple(dict.fromkeys(sensors))):
        raise InputError("Choose at least one sensor.")
    with workspace.write("choose sensors") as write:
        found = signals_dataset(workspace, dataset)
        for stretch in list_stretches(workspace, found):
            at = positions(sensors, stretch.about.columns, stretch.name)
            sensors = tuple(dict.fromkeys(stretch.about.columns[column] for column in at))
        chosen = choices_of(workspace, found).model_copy(update={"sensors": sensors})
        CHOICES.put(write, {ONE: chosen}, found)
        write.detail = {"dataset": found.name, "sensors": len(sensors)}
    return sensors


def put_intervals(
    write: Write, dataset: Dataset, labelled: Mapping[int, tuple[Interval, ...]], split: str | None
) -> None:
    """By item. New labels on a test recording put no run out of date."""
    ledger = _TEST_INTERVALS if split == TEST else INTERVALS
    ledger.put(write, {str(i): Labelled(intervals=found) for i, found in labelled.items()}, dataset)


def label_interval(
    workspace: Workspace, dataset: str, recording: str, start: int, end: int, label: str
) -> tuple[Interval, ...]:
    """Label the rows from `start` up to `end`; `ok` rubs out. Returns the recording's intervals."""
    stroke = Interval(start, end, clean_label(label))
    with workspace.write("label") as write:
        found = signals_dataset(workspace, dataset)
        stretch = find_stretch(workspace, found, recording)
        if not 0 <= start < end <= stretch.rows:
            raise InputError(f"{recording}: rows {start} to {end} are not within {stretch.rows}.")
        intervals = painted(stretch.intervals, stroke)
        put_intervals(write, found, {stretch.item.id: intervals}, stretch.item.split)
        write.detail = {"dataset": found.name, "recording": recording, "label": stroke.label}
    return intervals

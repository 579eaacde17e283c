"""What an auditor should know about a test before believing its figures."""

from collections.abc import Sequence
from typing import NamedTuple

from cellwarden.analysis.locating import locate_intruders
from cellwarden.evaluation.headline import BaseReport
from cellwarden.items import KO, OK, TEST
from cellwarden.prose import counted, label_name
from cellwarden.workspace.datasets import Dataset, list_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.label_setups import get_setup
from cellwarden.workspace.looks import Look, labelling_of_test
from cellwarden.workspace.runs import Run, is_out_of_date

# Each look lets the test steer the next choice a little. A few are ordinary.
_MANY_LOOKS = 10
_MUCH_FLOOR = 0.25


class Concern(NamedTuple):
    topic: str
    sound: bool
    said: str


def concerns(
    workspace: Workspace, run: Run, dataset: Dataset, report: BaseReport, looks: Sequence[Look]
) -> list[Concern]:
    """`dataset` is the run's, as it stands."""
    found = []
    if dataset.synthetic:
        found.append(Concern("Data", False, "It is synthetic, and shows nothing of a real site."))
    if run.warning:
        found.append(Concern("Training", False, run.warning))
    if is_out_of_date(workspace, run):
        found.append(Concern("Training", False, "What the run learned from has changed since."))
    if report.dataset_version != dataset.version:
        found.append(Concern("Evaluation", False, "The dataset has changed since. Evaluate again."))

    leaks = f"{counted(len(report.leaks), 'leak')}. {' '.join(report.leaks[:2])}"
    found.append(Concern("Leaks", not report.leaks, leaks if report.leaks else "None found."))
    if labelling := labelling_of_test(workspace, dataset):
        unreviewed = sum(not item.reviewed_by for item in labelling.values())
        said = f"{unreviewed:,} of {counted(len(labelling), 'test label')} had no second look."
        found.append(Concern("Review", not unreviewed, said))
    if dataset.channel == "cell":
        found += _coverage(workspace, run, dataset)
    runs = counted(len({look.run for look in looks}), "run")
    said = f"The test has been evaluated {counted(len(looks), 'time')}, by {runs}."
    return [*found, Concern("Looks at the test", len(looks) <= _MANY_LOOKS, said)]


def _coverage(workspace: Workspace, run: Run, dataset: Dataset) -> list[Concern]:
    frames = list_items(workspace, dataset)
    if not frames:
        return []
    located = locate_intruders(workspace, dataset, frames, run)
    known = {KO, *get_setup(workspace, dataset).types} | {f.label for f in frames if f.label}
    tested = {frame.label for frame in frames if frame.split == TEST and frame.label} - {OK}
    missing = sorted(map(label_name, known - tested - {OK})) + ["any object"] * (known <= {KO, OK})
    types = f"Tested: {', '.join(sorted(map(label_name, tested))) or 'none'}."
    return [
        Concern("Floor", located.untested()[1] <= _MUCH_FLOOR, located.coverage()),
        Concern("Types", not missing, types + f" Untested: {', '.join(missing)}." * bool(missing)),
    ]

"""What a channel's package brings. Each protocol is the module of that name inside it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from cellwarden.cluster.spreading import spread
from cellwarden.evaluation.alarm import AlarmRule, AlarmSettings
from cellwarden.evaluation.headline import BaseReport, Headline
from cellwarden.items import Item
from cellwarden.models import Model
from cellwarden.progress import Progress
from cellwarden.verdicts import Judge
from cellwarden.workspace.datasets import Dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.runs import Run, Scored, Trained

if TYPE_CHECKING:
    import pyarrow as pa

    from cellwarden.importing.imported import Imported
    from cellwarden.scoring import Monitor

Paths = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Lesson:
    """One training, as it was asked for."""

    workspace: Workspace
    dataset: Dataset
    model: type[Model]
    settings: Any
    """An instance of the model's own `Settings`."""
    alarm: AlarmSettings
    folder: Path
    """For the run's files. The model is saved into its `model` folder, which exists."""
    progress: Progress

    def fit(self, lessons: Any) -> Any:
        """Here or on the cluster. `lessons` may read from the media, and hold no workspace."""
        fit = partial(self.model.fit, lessons)
        [fitted] = spread(fit, [self.settings], "Training", self.progress, self.workspace.media)
        return fitted


class Training(Protocol):
    def train(self, lesson: Lesson) -> Trained:
        """Fit, set the threshold and save, with no look at the test split."""


@dataclass(frozen=True)
class Asked:
    """The options of `score`."""

    fps: float | None = None
    min_confidence: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """For a sheet of hazards: the header of any field."""


class Judged(Protocol):
    """One or more lines of `score`: a frame, a cycle, or a table's rows."""

    def as_json(self) -> str: ...

    def as_text(self) -> str: ...


class Scoring(Protocol):
    def watch(self, monitor: "Monitor") -> Judge:
        """A judge that has seen nothing yet."""

    def score_files(
        self, monitor: "Monitor", paths: Paths, asked: Asked, progress: Progress
    ) -> Iterator[Judged]: ...


@dataclass(frozen=True)
class Assessed:
    report: BaseReport
    results: "pa.Table"
    """A row for each verdict, with its `item`, what was true, and all that `headline` needs."""
    scored: Sequence[Scored] = ()
    """For pages that follow one score through a recording."""


class Evaluating(Protocol):
    Report: type[BaseReport]

    def assess(self, monitor: "Monitor", dataset: Dataset, progress: Progress) -> Assessed:
        """Judge what is in the test split of `dataset`, but for what the run learned from."""


class Tallying(Protocol):
    def headline(self, results: "pa.Table", rule: AlarmRule) -> Headline:
        """From these two alone: `verify` repeats it on an evidence pack."""


class Splitting(Protocol):
    """Only where a channel has `own_splits`."""

    def assign(
        self, workspace: Workspace, dataset: Dataset, items: Sequence[Item]
    ) -> dict[int, str]:
        """A split for each of `items` that has none."""


class Exchange(Protocol):
    """Only where a channel's data is tables."""

    def import_tables(
        self,
        workspace: Workspace,
        paths: Paths,
        name: str,
        *,
        label: str | None,
        split: str | None,
        site: str,
        options: Mapping[str, Any],
        progress: Progress,
    ) -> "Imported": ...

    def export_tables(self, workspace: Workspace, dataset: Dataset, format: str, out: Path) -> int:
        """Write into the empty folder `out`. Returns how many units were written."""


def about(run: Run, dataset: Dataset) -> dict[str, Any]:
    """The fields with which every report opens."""
    return {
        "run": run.name,
        "model": run.record.model,
        "dataset": dataset.name,
        "dataset_version": dataset.version,
        "synthetic": dataset.synthetic,
    }

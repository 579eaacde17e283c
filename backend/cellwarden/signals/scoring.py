"""A verdict on each row of new tables, from that row and those before it."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cellwarden.errors import InputError
from cellwarden.parts import Asked, Paths
from cellwarden.progress import SILENT, Progress
from cellwarden.scoring import Monitor
from cellwarden.signals.clock import pace
from cellwarden.signals.detector import FEWEST_ROWS
from cellwarden.signals.faults import Fault
from cellwarden.signals.judging import RowJudge, Verdicts, reason
from cellwarden.signals.reading import Sheet, find_tables, sheets
from cellwarden.signals.recording import Recording
from cellwarden.signals.setup import Setup, check_rate

_LINES_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """Up to 100,000 consecutive rows of one table."""

    source: str
    sheet: str | None
    recording: Recording
    verdicts: Verdicts

    def as_json(self) -> str:
        sheet = f', "sheet": {json.dumps(self.sheet)}' if self.sheet else ""
        ends = [
            f', "unsafe": {json.dumps(bool(why))}, "fault": {json.dumps(fault)}'
            f', "reason": {json.dumps(why)}, "ms": {self.verdicts.ms:.3g}}}'
            for fault, why in self._outcomes()
        ]
        opening = f'{{"source": {json.dumps(self.source)}{sheet}, "index": '
        return self._lines(opening, ', "score": ', self.verdicts.scores, ends)

    def as_text(self) -> str:
        ends = [
            f"  {'FAULT' if fault else 'UNSAFE'}: {why}" if why else "  safe"
            for fault, why in self._outcomes()
        ]
        return self._lines(
            f"{self.recording.name}  row ", "  ", self.verdicts.scores.round(3), ends
        )

    def _outcomes(self) -> list[tuple[bool, str]]:
        """Safe, then every fault on every sensor."""
        sensors = self.recording.sensors
        return [(False, ""), *((bool(f), reason(f, name)) for f in Fault for name in sensors)]

    def _lines(self, opening: str, between: str, scores: Any, ends: list[str]) -> str:
        found, first = self.verdicts, self.recording.first_row
        outcome = 1 + found.faults.astype(int) * len(self.recording.sensors) + found.causes
        lines = pc.binary_join_element_wise(
            opening,
            pa.array(np.arange(first, first + len(scores))).cast(pa.string()),
            between,
            pa.array(scores).cast(pa.string()),
            pa.array(ends).take(outcome * found.unsafe),
            "",
        )
        return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_py()


def setup_of(monitor: Monitor) -> Setup:
    return Setup.load(monitor.folder)


def watch(monitor: Monitor) -> RowJudge:
    return RowJudge(monitor.model, setup_of(monitor), monitor.rule.threshold)


def _read(monitor: Monitor, paths: Paths, progress: Progress) -> Iterator[tuple[Sheet, Recording]]:
    setup = setup_of(monitor)
    # Labels are not read, so that they cannot reach a verdict.
    choices = setup.choices.model_copy(update={"labels": "none"})
    with tempfile.TemporaryDirectory() as scratch:
        for source in progress.track("Scoring", find_tables(paths, Path(scratch))[0]):
            for sheet in sheets(source, choices):
                whole = sheet.recording(setup.sensors)
                if len(whole) > FEWEST_ROWS:
                    check_rate(sheet.name, pace([whole.times])[0], setup.rate)
                yield from ((sheet, part) for part in sheet.repetitions(whole, by_activity=False))


def read_rows(monitor: Monitor, paths: Paths) -> list[Recording]:
    """Tables as `score` reads them: a recording for each sheet and repetition."""
    return [recording for _, recording in _read(monitor, paths, SILENT)]


def score_files(
    monitor: Monitor, paths: Paths, asked: Asked, progress: Progress
) -> Iterator[ScoredRows]:
    if asked.fps:
        raise InputError("Every row of a table is judged: a rate of frames does not apply.")
    for sheet, recording in _read(monitor, paths, progress):
        judge = watch(monitor)
        for start in range(0, len(recording), _LINES_AT_ONCE):
            part = recording.part(start, start + _LINES_AT_ONCE)
            yield ScoredRows(sheet.source.shown, sheet.table.sheet, part, judge.judge(part))

"""Estimates for typed descriptions and for sheets."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cellwarden.errors import InputError
from cellwarden.hazards.cells import WORDING, hazard_from
from cellwarden.hazards.estimate import Estimate
from cellwarden.hazards.grams import words_of
from cellwarden.hazards.hazard import ELEMENTS, Hazard
from cellwarden.hazards.rater import TEXTS_AT_ONCE, Rater
from cellwarden.hazards.sheets import open_sheets
from cellwarden.hazards.writing import Rows
from cellwarden.media.sources import find_sources
from cellwarden.media.tables import TABLES
from cellwarden.parallel import in_threads
from cellwarden.parts import Asked, Paths
from cellwarden.progress import Progress
from cellwarden.registry import require
from cellwarden.scoring import Monitor
from cellwarden.verdicts import Judge, Verdict

MAX_ROWS = 200_000


@dataclass(frozen=True)
class ScoredRow:
    source: str
    index: int
    """The row of data, from 0, counted on through a workbook's sheets."""
    hazard: Hazard
    estimate: Estimate
    ms: float
    """Its share of its batch."""

    def as_json(self) -> str:
        own = {"source": self.source, "index": self.index, "ms": round(self.ms, 3)}
        return json.dumps(own | self.estimate.model_dump(), allow_nan=False)

    def as_text(self) -> str:
        words = words_of(self.estimate.description)
        start = "".join(filter(str.isprintable, " ".join(words[:10]))) + " …" * (len(words) > 10)
        return f"{self.source}, row {self.index} ({start}): {self.estimate.summary}"


def estimate_hazards(monitor: Monitor, hazards: Sequence[Hazard]) -> list[Estimate]:
    """An element that has a cell of its own is not missing."""
    require(("hazards",), monitor.channel.name, monitor.run.name, "Estimating a risk index")
    model: Rater = monitor.model
    estimates = model.estimate([hazard.text for hazard in hazards])
    return [
        e.model_copy(update={"missing": e.missing and [m for m in e.missing if not getattr(h, m)]})
        for h, e in zip(hazards, estimates, strict=True)
    ]


def estimate_risk(monitor: Monitor, description: str) -> Estimate:
    """What the run makes of one description."""
    if not isinstance(description, str) or not words_of(description):
        raise InputError("Describe the hazard: the text is empty.")
    return estimate_hazards(
        monitor, [hazard_from({"description": " ".join(words_of(description))})]
    )[0]


class _Judge(Judge):
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def see(self, sample: Any, time_s: float) -> Verdict:
        """`unsafe` says that the description needs an assessor."""
        started = time.perf_counter()
        found = estimate_risk(self._monitor, sample)
        ms = (time.perf_counter() - started) * 1000
        return Verdict(found.score, found.needs_assessor, None, ms, reason=found.summary)


def watch(monitor: Monitor) -> Judge:
    return _Judge(monitor)


def score_files(
    monitor: Monitor, paths: Paths, asked: Asked, progress: Progress
) -> Iterator[ScoredRow]:
    """Every file is read before the first estimate, so a bad one stops all. Ratings are ignored."""
    rows: list[tuple[str, int, Hazard]] = []
    with monitor.workspace.scratch() as scratch:
        for file in find_sources(paths, scratch, TABLES).sources:
            sheets = open_sheets(file, asked.columns)
            if len(rows) + sum(len(sheet.table) for sheet in sheets) > MAX_ROWS:
                raise InputError(f"{file.shown}: over the limit of {MAX_ROWS:,} rows at a time.")
            own = [row.hazard for sheet in sheets for row in sheet.rows(("machine", *WORDING))]
            if not own:
                raise InputError(f"{file.shown}: there is a header, but no row below it.")
            rows += [(file.shown, index, hazard) for index, hazard in enumerate(own)]

    def scored(start: int) -> list[ScoredRow]:
        some, started = rows[start : start + TEXTS_AT_ONCE], time.perf_counter()
        estimates = estimate_hazards(monitor, [hazard for *_, hazard in some])
        ms = (time.perf_counter() - started) * 1000 / len(some)
        return [ScoredRow(*row, found, ms) for row, found in zip(some, estimates, strict=True)]

    starts = range(0, len(rows), TEXTS_AT_ONCE)
    for start, some in zip(starts, in_threads(scored, starts), strict=True):
        progress.step("Estimating", start + len(some), len(rows))
        yield from some


def estimate_rows(estimates: Sequence[Estimate]) -> Rows:
    """A table to hand on. No header reads as a rating, so importing it enters no estimate."""
    header = ["Description", "Estimate", "Chance", "Needs an assessor", "Closest match"]
    header += ["Its rating", "Similarity", "Words that raise it", "Missing elements"]
    return [header] + [
        [
            e.description,
            e.risk_index,
            round(e.probabilities[e.risk_index - 1], 2),
            e.reason,
            e.nearest[0].key,
            e.nearest[0].risk_index,
            round(e.nearest[0].similarity, 2),
            ", ".join(driver.word for driver in e.words if driver.weight > 0),
            ", ".join(ELEMENTS[element] for element in e.missing or ()),
        ]
        for e in estimates
    ]

"""A verdict on each thermal frame: its boxes, and whether anyone is too close."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from weakref import ref

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.judging import ScoredFrame, judge_files
from cellwarden.media.images import Picture, read_picture
from cellwarden.media.raw import GreyRange, Unit, read_raw
from cellwarden.media.sources import IMAGES, find_sources
from cellwarden.parts import Asked, Paths
from cellwarden.progress import Progress
from cellwarden.prose import counted
from cellwarden.scoring import Monitor
from cellwarden.thermal.boxes import NO_BOXES, Boxes
from cellwarden.thermal.detector import Detector, Found, Timing
from cellwarden.thermal.grey import to_grey
from cellwarden.thermal.layout import Layout, get_layout
from cellwarden.thermal.roles import Roles
from cellwarden.thermal.separation import Scene, Separation
from cellwarden.thermal.training import read_ranges
from cellwarden.verdicts import Judge, Verdict

# A shutter or a dead sensor. Even an empty wall spans more levels than this.
_BLANK_LEVELS = 2


@dataclass(frozen=True, kw_only=True)
class Sighting(Verdict):
    """`score` is the confidence of the surest person who stops the line, or 1 for a fault."""

    found: Found
    counted: Boxes
    """Those from the cut up."""
    scene: Scene
    size: tuple[int, int]
    """The frame's width and height."""
    celsius: NDArray[np.float32] | None = None
    """(height, width) Where the file holds temperatures."""


class ThermalJudge(Judge):
    def __init__(self, detector: Detector, layout: Layout, cut: float) -> None:
        self._detector, self._cut = detector, cut
        self._roles = Roles.of(detector.classes)
        self._separation = Separation(layout, self._roles, cut)

    def see(self, sample: Picture, time_s: float) -> Sighting:
        started, fault = time.perf_counter(), ""
        try:
            found = self._detector.detect(sample)
        except FloatingPointError:
            found, fault = Found(NO_BOXES, Timing(0, 0, 0)), "The detector's output is not a number"
        if np.ptp(to_grey(sample[::4, ::4].copy())) < _BLANK_LEVELS:
            fault = "The picture is blank"
        height, width = sample.shape[:2]
        scene = self._separation.see(found.boxes, width, height, time_s)
        fault, counted = fault or scene.fault, found.boxes.over(self._cut)
        if fault or scene.stop:
            score = 1.0 if fault else max(scene.confidence, float(np.nextafter(self._cut, 2)))
        else:
            people = self._roles.people_in(found.boxes).confidence
            score = float(people[people < self._cut].max(initial=0))
        return Sighting(
            score,
            bool(fault or scene.stop),
            None,
            (time.perf_counter() - started) * 1000,
            reason=scene.stop or fault,
            fault=fault,
            boxes=counted.listed(),
            found=found,
            counted=counted,
            scene=scene,
            size=(width, height),
        )


@dataclass(frozen=True)
class SightedFrame(ScoredFrame):
    verdict: Sighting

    def fields(self) -> dict[str, Any]:
        seen, scene = self.verdict, self.verdict.scene
        rows = zip(seen.boxes, seen.counted.confidence.tolist(), strict=True)
        shared = {key: value for key, value in super().fields().items() if key != "peak"}
        return shared | {
            "boxes": [
                {"label": b.label, "confidence": confidence, "xyxy": [b.x0, b.y0, b.x1, b.y1]}
                for b, confidence in rows
            ],
            "people": [asdict(person) for person in scene.people],
            "gap_m": scene.gap_m,
            "reason": seen.reason,
            "warning": scene.warning,
            "fault": seen.fault,
        }

    def as_text(self) -> str:
        labels, counts = np.unique(self.verdict.counted.labels, return_counts=True)
        things = ", ".join(map(counted, counts.tolist(), labels.tolist())) or "nothing found"
        why = self.verdict.reason or self.verdict.scene.warning
        return f"{super().as_text()}: {things}." + f" {why}." * bool(why)


def layout_of(monitor: Monitor) -> Layout:
    return _layout_at(ref(monitor), monitor.workspace.stamp())


@lru_cache(8)
def _layout_at(held: ref[Monitor], _stamp: object) -> Layout:
    """Opening the database takes longer than judging a frame."""
    monitor = held()
    assert monitor
    return get_layout(monitor.workspace, monitor.run.dataset.name)


def watch(monitor: Monitor) -> ThermalJudge:
    return ThermalJudge(monitor.model, layout_of(monitor), monitor.rule.threshold)


def score_files(
    monitor: Monitor, paths: Paths, asked: Asked, progress: Progress
) -> Iterator[SightedFrame]:
    cut = monitor.rule.threshold if asked.min_confidence is None else asked.min_confidence
    layout, trained = layout_of(monitor), read_ranges(monitor.folder)

    degrees: dict[str, NDArray[np.float32] | None] = {}

    @cache
    def grey_range(unit: Unit) -> GreyRange:
        return trained.get(unit) or _range_over(paths, unit)

    def read(path: Path, name: str) -> Picture:
        if raw := read_raw(path, name):
            degrees[name] = raw.celsius(grey_range(raw.unit).kelvin_per_count)
            return np.asarray(cv2.cvtColor(grey_range(raw.unit).grey(raw), cv2.COLOR_GRAY2RGB))
        return read_picture(path, name)

    for frame in judge_files(
        lambda: ThermalJudge(monitor.model, layout, cut), paths, asked.fps, progress, read
    ):
        assert isinstance(frame.verdict, Sighting)
        seen = replace(frame.verdict, celsius=degrees.pop(frame.source, None))
        yield SightedFrame(frame.source, frame.index, frame.time_s, frame.picture, seen)


def _range_over(paths: Paths, unit: Unit) -> GreyRange:
    """For a run that saw no raw values: one range for all the files, as an import would set."""
    with tempfile.TemporaryDirectory() as scratch:
        stills = [s for s in find_sources(paths, Path(scratch)).sources if s.suffix in IMAGES]
        raws = (read_raw(still.path, still.shown) for still in stills)
        return GreyRange.around((raw.extremes() for raw in raws if raw and raw.unit == unit), unit)

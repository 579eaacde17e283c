"""From a frame's boxes to safe or unsafe: who is in a zone, and how far from each robot."""

import math
from dataclasses import dataclass, field

import numpy as np
import shapely
from numpy.typing import NDArray

from cellwarden.thermal.boxes import Boxes
from cellwarden.thermal.layout import Layout
from cellwarden.thermal.roles import Roles
from cellwarden.thermal.tracking import Track, Tracker

# An unmarked robot is expected from then on once it has shown for this long: a ghost does not.
_SETTLED_S = 2.0
# A robot's box may miss its marked place by this share of the picture's width.
_BASE_SLACK = 0.02


@dataclass(frozen=True)
class Person:
    track: int
    label: str
    xyxy: tuple[float, ...]
    confidence: float
    hidden: bool
    """Not found in this frame, but kept from earlier ones."""
    zones: tuple[str, ...]
    gaps_m: tuple[float, ...]
    """To each of the scene's robots."""


@dataclass(frozen=True)
class Scene:
    people: list[Person] = field(default_factory=list)
    robots: list[tuple[float, ...]] = field(default_factory=list)
    """Their boxes, where gaps are measured."""
    stop: str = ""
    warning: str = ""
    fault: str = ""
    confidence: float = 0.0
    """Of the surest person who is a reason to stop."""

    @property
    def gap_m(self) -> float | None:
        return min((gap for person in self.people for gap in person.gaps_m), default=None)


class Separation:
    """Follows one recording or camera."""

    def __init__(self, layout: Layout, roles: Roles, cut: float) -> None:
        self._layout, self._roles, self._cut = layout, roles, cut
        self._tracker = Tracker(cut, layout.hold_s)
        self._floor = layout.plane()
        self._zones = [(zone, shapely.Polygon(zone.corners)) for zone in layout.zones]
        self._measures = self._floor is not None and bool(roles.robots)
        self._anyone_stops = not self._measures and all(z.kind != "stop" for z in layout.zones)
        self._expected = self._steady = 1
        self._more_since: float | None = None

    def see(self, found: Boxes, width: int, height: int, time_s: float) -> Scene:
        size, sure = np.array([width, height] * 2), found.over(self._cut)
        tracks = self._tracker.update(self._roles.people_in(found), sure, time_s)
        robots, stands, fault = self._robots(self._roles.robots_in(sure), size, time_s)
        people, stops, warnings = [], [], []
        for track in tracks:
            extent = np.minimum(np.maximum(track.extent(time_s), 0), size)
            footprint = self._footprint(extent / size, size)
            inside = [
                zone for zone, area in self._zones if area.intersects(shapely.box(*footprint))
            ]
            gaps = tuple(self._gap(footprint, stand) for stand in stands)
            if any(map(math.isnan, gaps)):
                fault, gaps = fault or "A person or a robot is off the measured floor", ()
            hidden = track.sure_s < time_s
            names, box = tuple(zone.name for zone in inside), tuple(extent.tolist())
            people.append(
                Person(track.number, track.label, box, track.confidence, hidden, names, gaps)
            )
            reasons = {zone.kind: f"is in the {zone.kind} zone '{zone.name}'" for zone in inside}
            if (gap := min(gaps, default=math.inf)) < self._layout.warning_gap_m:
                close = gap < self._layout.stop_gap_m
                reasons["stop" if close else "warning"] = f"is {gap:.2f} m from a robot"
            if self._anyone_stops:
                reasons["stop"] = "is in the cell"
            if "stop" in reasons:
                stops.append((track.confidence, f"{_who(track, time_s)} {reasons['stop']}"))
            elif reasons:
                warnings.append(f"{_who(track, time_s)} {reasons['warning']}")
        confidence, stop = max(stops, default=(0.0, ""))
        return Scene(people, robots, stop, next(iter(warnings), ""), fault, confidence)

    def _robots(
        self, seen: Boxes, size: NDArray[np.int64], time_s: float
    ) -> tuple[list[tuple[float, ...]], list[NDArray[np.float64]], str]:
        """Their boxes, their footprints, and the fault if one is lost."""
        if not self._measures:
            return [], [], ""
        boxes, marked = seen.corners / size, self._layout.robots
        lost, free = 0, list(range(len(boxes)))
        stands = [self._footprint(box, size) for box in boxes]
        for x, y in marked:
            over = [at for at in free if _is_over(boxes[at], x, y)]
            if not over:
                lost += 1
                continue
            at = min(over, key=lambda at: math.dist((boxes[at, ::2].mean(), boxes[at, 3]), (x, y)))
            free.remove(at)
            stands[at] = self._around(boxes[at], y, size)
        if not marked:
            self._expect(len(boxes), time_s)
            lost = self._expected - len(boxes)
        fault = "A robot is lost from view" if lost > 0 else ""
        return [tuple(corners) for corners in seen.corners.tolist()], stands, fault

    def _expect(self, seen: int, time_s: float) -> None:
        if seen <= self._expected:
            self._more_since = None
        elif self._more_since is None:
            self._more_since, self._steady = time_s, seen
        else:
            self._steady = min(self._steady, seen)
            if time_s - self._more_since >= _SETTLED_S:
                self._expected, self._more_since = self._steady, None

    def _around(
        self, box: NDArray[np.float64], base: float, size: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """A robot on a table has a box that ends above the floor: bring it down to its base."""
        lowered = self._footprint(np.array([*box[:3], max(base, box[3])]), size)
        if lowered[1] <= box[1]:
            return lowered
        half = (lowered[3] - lowered[1]) / 2
        return np.array([box[0], base - half, box[2], max(base + half, box[3])])

    def _footprint(self, box: NDArray[np.float64], size: NDArray[np.int64]) -> NDArray[np.float64]:
        return self._floor.footprint(box, size[0] / size[1]) if self._floor else box

    def _gap(self, person: NDArray[np.float64], robot: NDArray[np.float64]) -> float:
        assert self._floor
        outlines = np.array([self._floor.outline(person), self._floor.outline(robot)])
        if not np.isfinite(outlines).all():
            return math.nan
        return float(shapely.distance(*shapely.polygons(outlines)))


def _is_over(box: NDArray[np.float64], x: float, y: float) -> bool:
    return bool(box[0] - _BASE_SLACK <= x <= box[2] + _BASE_SLACK and box[1] <= y)


def _who(track: Track, time_s: float) -> str:
    return "A hidden person" if track.sure_s < time_s else "A person"

"""Following people from frame to frame, so that one who is hidden for a moment is still there."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from cellwarden.thermal.boxes import Boxes, areas, shared_areas, sides

# A box this share of the cut starts no track, but carries one on (Zhang et al., 2022).
FAINT_SHARE = 0.5
# Behind someone or something that is in view, a person is kept this many times as long.
COVERED_HOLDS = 3
_COVERED_SHARE = 0.4
# How far a box may be from where it was expected, in its own size: at once, and more each second.
_REACH, _REACH_A_SECOND = 0.5, 1.0
# A hidden person's box stretches along their last motion for no longer than this.
_COASTING_S = 0.5
_SMOOTHING_S = 0.3


@dataclass
class Track:
    number: int
    label: str
    corners: NDArray[np.float64]
    """Where it was last seen."""
    confidence: float
    seen_s: float
    sure_s: float
    """When it last passed the cut."""
    velocity: NDArray[np.float64]
    """Of its centre, in pixels a second."""

    def expected(self, time_s: float) -> NDArray[np.float64]:
        return self.corners + np.tile(self.velocity, 2) * min(time_s - self.seen_s, _COASTING_S)

    def extent(self, time_s: float) -> NDArray[np.float64]:
        """They may have stopped or gone on, so this covers both."""
        if time_s == self.seen_s:
            return self.corners
        both = np.stack([self.corners, self.expected(time_s)])
        return np.concatenate([both[:, :2].min(0), both[:, 2:].max(0)])

    def follow(self, corners: NDArray[np.float64], time_s: float) -> None:
        if (step := time_s - self.seen_s) > 0:
            moved = (corners - self.corners).reshape(2, 2).mean(0) / step
            self.velocity += (moved - self.velocity) * step / (step + _SMOOTHING_S)
        self.corners, self.seen_s = corners, time_s


class Tracker:
    def __init__(self, cut: float, hold_s: float) -> None:
        self._cut, self._hold_s = cut, hold_s
        self._tracks: list[Track] = []
        self._numbers = count(1)

    def update(self, people: Boxes, in_view: Boxes, time_s: float) -> list[Track]:
        """Everyone who is there now. `people` has faint boxes too; `in_view` can hide them."""
        people = people.over(self._cut * FAINT_SHARE)
        waiting = [t for t in self._tracks if time_s - t.sure_s <= COVERED_HOLDS * self._hold_s]
        present = []
        for sure in (True, False):
            boxes = people[(people.confidence >= self._cut) == sure]
            paired = _pair(waiting, boxes, time_s)
            for at, corners in enumerate(boxes.corners):
                label, confidence = str(boxes.labels[at]), float(boxes.confidence[at])
                if track := paired.get(at):
                    track.follow(corners, time_s)
                    if sure:
                        track.sure_s, track.confidence = time_s, confidence
                    present.append(track)
                elif sure:
                    number, still = next(self._numbers), np.zeros(2)
                    present.append(Track(number, label, corners, confidence, time_s, time_s, still))
            taken = {track.number for track in paired.values()}
            waiting = [track for track in waiting if track.number not in taken]
        self._tracks = present + [t for t in waiting if self._is_held(t, in_view, time_s)]
        return self._tracks

    def _is_held(self, track: Track, in_view: Boxes, time_s: float) -> bool:
        if time_s - track.seen_s <= self._hold_s:
            return True
        extent = track.extent(time_s)[None]
        return bool((shared_areas(extent, in_view.corners) > _COVERED_SHARE * areas(extent)).any())


def _pair(tracks: list[Track], boxes: Boxes, time_s: float) -> dict[int, Track]:
    """Nearest first. By distance, since at one frame a second two boxes seldom overlap."""
    if not tracks or not len(boxes):
        return {}
    expected = np.array([track.expected(time_s) for track in tracks])
    away = np.array([time_s - track.seen_s for track in tracks])
    apart = np.abs(expected[:, None] - boxes.corners).max(2) / sides(expected).max(1)[:, None]
    rows, columns = np.nonzero(apart <= (_REACH + _REACH_A_SECOND * np.minimum(away, 1))[:, None])
    paired: dict[int, Track] = {}
    taken = set()
    for at in np.argsort(apart[rows, columns], kind="stable"):
        row, column = int(rows[at]), int(columns[at])
        if row not in taken and column not in paired:
            taken.add(row)
            paired[column] = tracks[row]
    return paired

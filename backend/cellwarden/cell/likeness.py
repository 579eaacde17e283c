"""How like the others each frame is, from its pixels alone: no training, and no weights."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from cellwarden.cell.folds import assign_folds
from cellwarden.cell.nearest import sketch
from cellwarden.evaluation.embedding import principal
from cellwarden.evaluation.findings import (
    FEWEST_OK,
    LEAST_STRANGENESS,
    Likeness,
    learned_from,
    ok_levels,
)
from cellwarden.items import GAP, OK, TEST, Item
from cellwarden.media.images import Mask, Picture, resize_mask
from cellwarden.parallel import in_threads
from cellwarden.progress import Progress

READ_WIDTH = 192
# Enough to find the candidates for a nearest frame; the whole sketches then decide among them.
_DIMENSIONS, _CANDIDATES = 48, 4
# Between them, this many like frames show each part of a picture, wherever the robot stands.
_WITNESSES = 12
# The cells of a sketch that a small object covers.
_OBJECT_CELLS = 4
# Frames this near in their recording show the same moment, and so the same mistake: a share of
# the recording, and at least so many frames.
_SAME_MOMENT, _SHORTEST_MOMENT = 0.04, 12
_MOST_REFERENCES = 3000
_BATCH = 256

_Rows = NDArray[np.intp]


class Sketches:
    """Of a dataset's frames, in recording order."""

    def __init__(
        self,
        frames: Sequence[Item],
        read: Callable[[Item], Picture],
        mask: Mask | None,
        progress: Progress,
    ) -> None:
        def look(frame: Item) -> tuple[NDArray[np.float16], float]:
            picture = read(frame)
            inside = None if mask is None else resize_mask(mask, *picture.shape[1::-1])
            colour = cv2.mean(picture, None if inside is None else inside.view(np.uint8))
            return sketch(picture, mask).astype(np.float16), sum(colour) / 3

        self._frames, self._progress = frames, progress
        cells, light = zip(*in_threads(look, progress.track("Reading frames", frames)), strict=True)
        self._cells, self._light = np.array(cells), np.array(light)
        self.features = principal(self._cells, _DIMENSIONS)

    def likeness(self) -> Likeness:
        self._progress.step("Looking for near copies")
        twin, twin_distance, fellow, spacing = self._twins()
        self._progress.step("Comparing the test with the rest")
        remoteness = self._remoteness()
        nearest = np.where(twin_distance < spacing, twin, fellow)
        return Likeness(
            nearest, twin, twin_distance, spacing, remoteness, self._light, self._strangeness()
        )

    def _twins(self) -> tuple[_Rows, NDArray[np.float64], _Rows, NDArray[np.float64]]:
        """Each frame's nearest in another split and in its own, with their distances."""
        splits = np.array([frame.split or GAP for frame in self._frames])
        twin, fellow = np.tile(np.arange(len(splits)), (2, 1))
        across, within = np.full((2, len(splits)), np.inf)
        for split in set(splits):
            own = np.flatnonzero(splits == split)
            others = np.flatnonzero((splits != split) & (splits != GAP))
            if len(others):
                twin[own], across[own] = self._nearest(own, others)
            fellow[own], within[own] = self._nearest(own, own)
        return twin, across, fellow, within

    def _remoteness(self) -> NDArray[np.float64]:
        remoteness = np.full(len(self._frames), np.nan)
        learned = _thinned(np.flatnonzero(learned_from(self._frames)))
        test = np.flatnonzero([frame.split == TEST for frame in self._frames])
        if len(learned) and len(test):
            remoteness[test] = self._nearest(test, learned)[1]
            folds = assign_folds([self._frames[row] for row in learned])
            for fold in set(folds) if len(set(folds)) > 1 else ():
                own = learned[folds == fold]
                remoteness[own] = self._nearest(own, learned[folds != fold])[1]
        return remoteness

    def _strangeness(self) -> NDArray[np.float64]:
        ok = _thinned(np.flatnonzero([frame.label == OK for frame in self._frames]))
        if len(ok) < FEWEST_OK:
            return np.full(len(self._frames), np.nan)
        # An intruder under an Ok label would vouch for every frame like it, so those go first.
        own = self._unexplained(ok, ok)
        trusted = ok[own <= ok_levels(own, LEAST_STRANGENESS)[-1]]
        return self._unexplained(np.arange(len(self._frames)), trusted)

    def _unexplained(self, asked: _Rows, ok: _Rows) -> NDArray[np.float64]:
        """What is left of each frame that the `ok` frames most like it do not show."""
        strangeness = np.empty(len(self._frames))
        _, recording, lengths = np.unique(
            [frame.recording for frame in self._frames], return_inverse=True, return_counts=True
        )
        moment = np.maximum(_SAME_MOMENT * lengths, _SHORTEST_MOMENT)[recording]
        known, cells = self.features[ok], self._cells[ok].astype(np.float32)
        for rows in self._progress.track("Looking for wrong labels", _batches(asked)):
            near = np.abs(rows[:, None] - ok) <= moment[rows, None]
            distances = (known**2).sum(axis=1) - 2 * self.features[rows] @ known.T
            distances[near & (recording[rows, None] == recording[ok])] = np.inf
            witnesses = np.argpartition(distances, _WITNESSES, axis=1)[:, :_WITNESSES]
            own = self._cells[rows].astype(np.float32)
            # It takes two witnesses, since one may be a wrong label itself.
            best, second = np.full((2, *own.shape), np.inf, np.float32)
            for witness in witnesses.T:
                left = np.abs(cells[witness] - own)
                best, second = np.minimum(best, left), np.minimum(second, np.maximum(best, left))
            strangeness[rows] = np.sort(second, axis=1)[:, -_OBJECT_CELLS:].mean(axis=1)
        return strangeness[asked]

    def _nearest(self, rows: _Rows, among: _Rows) -> tuple[_Rows, NDArray[np.float64]]:
        """For each of `rows`, the nearest other frame and its root-mean-square distance."""
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=min(_CANDIDATES, len(among)), algorithm="brute")
        found = search.fit(self.features[among]).kneighbors(self.features[rows])[1]
        candidates = among[found]
        distances = np.empty(candidates.shape)
        for at in _batches(np.arange(len(rows))):
            apart = self._cells[candidates[at]].astype(np.float32) - self._cells[rows[at], None]
            distances[at] = np.sqrt((apart**2).mean(axis=2))
        distances[candidates == rows[:, None]] = np.inf
        return candidates[np.arange(len(rows)), distances.argmin(axis=1)], distances.min(axis=1)


def _thinned(rows: _Rows) -> _Rows:
    return rows[:: max(1, -(-len(rows) // _MOST_REFERENCES))]


def _batches(rows: _Rows) -> list[_Rows]:
    return np.array_split(rows, -(-len(rows) // _BATCH))

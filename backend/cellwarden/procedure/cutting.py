"""Cutting a long recording into cycles."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from cellwarden.errors import InputError
from cellwarden.items import Item
from cellwarden.parallel import in_threads
from cellwarden.procedure.cycles import CUTS, Cuts
from cellwarden.procedure.splitting import assign
from cellwarden.registry import require
from cellwarden.workspace.datasets import Dataset, add_splits, get_dataset, list_items, provenance
from cellwarden.workspace.folder import Workspace

THUMBNAIL = (32, 24)
# A cycle at 1.4 times the usual pace takes 0.71 of the usual time.
SHORTEST = 0.6
# A cut shows a frame at least this like the opening, where 0 is a typical frame and 1 the likest.
LIKE = 0.5
SHORTEST_CYCLE_S = 1.0


def recording_frames(workspace: Workspace, dataset: Dataset, recording: str) -> list[Item]:
    require(("procedure",), dataset.channel, dataset.name, "Cutting")
    if frames := list_items(workspace, dataset, recording=recording):
        return frames
    raise InputError(f"'{dataset.name}' has no recording named '{recording}'.")


def end_of(frames: Sequence[Item]) -> float:
    """The time just past a recording's last frame: a cut there closes its last cycle."""
    last_s = frames[-1].time_s or 0.0
    return round(last_s + (last_s - (frames[-2:][0].time_s or 0.0) or 1.0), 3)


def cut_recording(
    workspace: Workspace, dataset: str, recording: str, times_s: Iterable[float]
) -> int:
    """Replace a recording's cuts. A cycle lies between each two; with none it is one cycle.

    Unless the user chose its split, its cycles are dealt out anew. Returns how many it has.
    """
    times = tuple(sorted(set(times_s)))
    with workspace.write("cut cycles") as write:
        found = get_dataset(workspace, dataset)
        end_s = end_of(recording_frames(workspace, found, recording))
        if outside := [time_s for time_s in times if not 0 <= time_s <= end_s]:
            raise InputError(f"'{recording}' lasts {end_s:g} s, and has no {outside[0]:g} s.")
        if len(times) == 1:
            raise InputError("A cycle lies between two cuts: give its end too.")
        if len(times) > 1 and (gaps := np.diff(times)).min() < SHORTEST_CYCLE_S:
            near = times[int(gaps.argmin())]
            raise InputError(f"The cuts at {near:g} s are under {SHORTEST_CYCLE_S:g} s apart.")
        CUTS.put(write, {recording: Cuts(times_s=times) if times else None}, found)
        items, came_from = list_items(workspace, found), provenance(workspace, found)
        loose = {i.id for i in items if i.recording == recording}
        loose = {item for item in loose if not came_from[item].split_brought}
        splits = assign(
            workspace,
            replace(found, version=write.entry),
            [item._replace(split=None) if item.id in loose else item for item in items],
        )
        moved = {i.id: splits[i.id] for i in items if splits.get(i.id, i.split) != i.split}
        add_splits(write, found, moved, brought=False)
        write.detail = {"dataset": found.name, "recording": recording, "cuts": len(times)}
    return max(1, len(times) - 1)


def suggest_cuts(
    workspace: Workspace, dataset: str, recording: str, opening_s: float = 0.0
) -> list[float]:
    """The times at which the recording looks as it does at `opening_s`, about once a cycle.

    Empty if its work does not repeat.
    """
    frames = recording_frames(workspace, get_dataset(workspace, dataset), recording)
    times = [frame.time_s or 0.0 for frame in frames]
    if not 0 <= opening_s <= end_of(frames):
        raise InputError(f"'{recording}' lasts {end_of(frames):g} s, and has no {opening_s:g} s.")

    def thumbnail(frame: Item) -> NDArray[np.float32]:
        picture = workspace.media.picture(frame.sha256, at_least=2 * THUMBNAIL[0])
        small = cv2.resize(picture, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
        return np.asarray(small / (small.mean((0, 1)) + 1), np.float32).ravel()

    opening = min(int(np.searchsorted(times, opening_s)), len(times) - 1)
    marks = [*times, end_of(frames)]
    return [marks[at] for at in _openings(np.array(list(in_threads(thumbnail, frames))), opening)]


def _openings(looks: NDArray[np.float32], opening: int) -> list[int]:
    """`looks` is (frames, features). The number past the last frame stands for the end."""
    period = _period(looks)
    if period is None:
        return []
    # What follows a frame tells an opening from a like moment in mid-cycle.
    reach = min(max(1, period // 10), len(looks) - opening)
    apart = np.mean(
        [
            np.linalg.norm(looks[at : len(looks) - reach + at + 1] - looks[opening + at], axis=1)
            for at in range(reach)
        ],
        0,
    )
    peaks = (
        find_peaks(np.pad(-apart, 1, constant_values=-np.inf), distance=SHORTEST * period)[0] - 1
    )
    others = peaks[peaks != opening]
    if not len(others):
        return []
    level = (1 - LIKE) * np.median(apart) + LIKE * np.median(apart[others])
    cuts: list[int] = peaks[apart[peaks] <= max(level, np.median(apart[others]))].tolist()
    closes = len(looks) - cuts[-1] >= 0.8 * np.median(np.diff(cuts)) if len(cuts) > 1 else True
    return cuts + [len(looks)] * bool(closes)


def _period(looks: NDArray[np.float32]) -> int | None:
    """The shortest lag, in frames, at which the recording is nearly as like itself as at any."""
    centred = looks - looks.mean(0)
    power = np.zeros(len(looks) + 1)
    for columns in np.array_split(centred, 16, axis=1):
        power += (np.abs(np.fft.rfft(columns, 2 * len(looks), axis=0)) ** 2).sum(1)
    likeness = np.fft.irfft(power)[: 2 * len(looks) // 3]
    lags, found = find_peaks(likeness, prominence=0.1 * power.mean())
    if not len(lags):
        return None
    return int(lags[found["prominences"] >= 0.7 * found["prominences"].max()][0])

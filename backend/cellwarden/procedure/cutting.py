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
# A cut is a dip in the distance from the opening: this near and this deep, as shares of the median.
NEAR, DEEP = 0.85, 0.3
# What follows the last cut is a cycle if it has this share of the usual length: 1.4 times the pace.
SHORTEST = 0.7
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
    marks, looks = [*times, end_of(frames)], np.array(list(in_threads(thumbnail, frames)))
    reach = max(1, int(np.searchsorted(times, times[0] + SHORTEST_CYCLE_S)))
    return [marks[at] for at in _openings(looks, opening, reach)]


def _openings(looks: NDArray[np.float32], opening: int, reach: int) -> list[int]:
    """`looks` is (frames, features). The number past the last frame stands for the end."""
    # Where nothing moves, a difference is only the light.
    moves = np.abs(np.diff(looks, axis=0)).sum(0)
    looks = looks * (moves / (moves + moves.mean() + 1e-9))
    # What follows a frame tells an opening from a like moment in mid-cycle.
    reach = min(reach, len(looks) - opening)
    ahead = (looks[at : len(looks) - reach + at + 1] - looks[opening + at] for at in range(reach))
    apart = np.mean([np.linalg.norm(difference, axis=1) for difference in ahead], 0)
    typical = float(np.median(apart))
    nearness = -np.pad(apart, 1, constant_values=apart.max())
    dips, _ = find_peaks(nearness, height=-NEAR * typical, prominence=DEEP * typical)
    cuts: list[int] = (dips - 1).tolist()
    if len(cuts) < 2:
        return []
    closes = len(looks) - cuts[-1] >= SHORTEST * np.median(np.diff(cuts))
    return cuts + [len(looks)] * bool(closes)

"""The frames around each stop, on disk for a while. The record of the stop outlasts them."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from cellwarden.monitor.record import now

ROWS, HEAT = "rows.csv", "heat.jpg"
_MANIFEST = "clip.json"
# The database and the journal need the last of the disk more than pictures do.
LEAST_FREE_BYTES = 200 * 2**20


class ClipFrame(BaseModel, frozen=True):
    index: int
    time_s: float
    score: float


class Clip(BaseModel, frozen=True):
    """What one source showed. Pictures are a file each; rows are all in `ROWS`."""

    source: int
    run: str
    run_sha256: str
    threshold: float
    rows: bool
    frames: list[ClipFrame]
    stop: int
    """The place in `frames` of the one that stopped the line."""
    expires: datetime


def frame_file(place: int) -> str:
    return f"{place:d}.jpg"


def stops_folder(workspace_folder: Path) -> Path:
    return workspace_folder / "live" / "stops"


def clip_folder(workspace_folder: Path, event: str, source: int) -> Path:
    return stops_folder(workspace_folder) / f"{event}-{source:d}"


def save_clip(
    workspace_folder: Path, event: str, clip: Clip, files: Iterator[tuple[str, bytes]]
) -> None:
    """A reader finds all of it or nothing."""
    folder = clip_folder(workspace_folder, event, clip.source)
    draft = folder.with_name(f"draft-{folder.name}")
    if shutil.disk_usage(workspace_folder).free < LEAST_FREE_BYTES:
        raise OSError("the disk is nearly full")
    try:
        draft.mkdir(parents=True)
        for name, data in files:
            (draft / name).write_bytes(data)
        (draft / _MANIFEST).write_text(clip.model_dump_json())
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def clips_stamp(workspace_folder: Path) -> int:
    """Changes whenever a clip comes or goes."""
    folder = stops_folder(workspace_folder)
    return folder.stat().st_mtime_ns if folder.exists() else 0


def list_clips(workspace_folder: Path, event: str) -> list[Clip]:
    """One for each source, unless they have expired or were never kept."""
    if not re.fullmatch("[0-9a-f]{32}", event):
        return []
    clips = map(_read, sorted(stops_folder(workspace_folder).glob(f"{event}-*")))
    return [clip for clip in clips if clip and clip.expires > now()]


def prune(workspace_folder: Path, cap_bytes: float = float("inf")) -> None:
    """Delete what has expired, and then the oldest until the rest fits under the cap."""
    kept = []
    for folder in stops_folder(workspace_folder).glob("*"):
        with suppress(OSError):  # another monitor may be pruning too
            clip, written = _read(folder), folder.stat().st_mtime
            abandoned = not clip and now().timestamp() - written > 3600
            if abandoned or (clip and clip.expires <= now()):
                shutil.rmtree(folder)
            else:
                kept.append(
                    (written, sum(file.stat().st_size for file in folder.iterdir()), folder)
                )
    for _, size, folder in sorted(kept, reverse=True):
        if (cap_bytes := cap_bytes - size) < 0:
            shutil.rmtree(folder, ignore_errors=True)


def _read(folder: Path) -> Clip | None:
    try:
        return Clip.model_validate_json((folder / _MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None

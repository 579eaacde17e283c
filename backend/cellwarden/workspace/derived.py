"""Results that can be computed again at any time. They are no part of the record."""

import hashlib
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellwarden.workspace.folder import Workspace


def fingerprint(parts: Iterable[object]) -> str:
    """Stands for what a result was computed from."""
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()


def save_derived(workspace: Workspace, name: str, arrays: Mapping[str, Any]) -> None:
    """A reader finds the old file or the new one, never a part."""
    path = _path(workspace, name)
    path.parent.mkdir(exist_ok=True)
    with workspace.scratch() as scratch:
        np.savez(scratch / path.name, allow_pickle=False, **arrays)
        (scratch / path.name).replace(path)


def load_derived(workspace: Workspace, name: str) -> dict[str, NDArray[Any]] | None:
    """None if it is missing or damaged: either way it is to be computed."""
    try:
        with _path(workspace, name).open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def derived_stamp(workspace: Workspace) -> tuple[tuple[str, int], ...]:
    """Changes whenever a result does: a key for caches."""
    files = sorted((workspace.folder / "derived").glob("*.npz"))
    return tuple((file.name, file.stat().st_mtime_ns) for file in files)


def _path(workspace: Workspace, name: str) -> Path:
    return workspace.folder / "derived" / f"{name}.npz"

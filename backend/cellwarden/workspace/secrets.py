"""Files that only the workspace's owner may read. They are in no record and in no pack."""

import os
from pathlib import Path

from cellwarden.workspace.folder import Workspace


def secret_path(workspace: Workspace, name: str) -> Path:
    """`name` has no suffix, so that no import takes the file for data."""
    return workspace.folder / "secrets" / name


def keep_secret(workspace: Workspace, name: str, data: bytes) -> None:
    """Call it inside a read or a write, whose lock keeps other processes out."""
    path = secret_path(workspace, name)
    path.parent.mkdir(0o700, exist_ok=True)
    draft = path.with_name(f"{name}-draft")
    with open(draft, "wb", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)

"""Which of the server's files a signed-in user may name."""

import os
from pathlib import Path

from cellwarden.access.accounts import get_access
from cellwarden.errors import InputError
from cellwarden.roles import NotAllowed
from cellwarden.workspace.folder import Workspace


def allowed_path(workspace: Workspace, typed: str) -> Path:
    """Without accounts, any path. With them, one that links cannot lead out of those allowed."""
    if "\0" in typed:
        raise InputError("A path has no NUL character.")
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 (pathlib's raises on an unknown ~user)
    if workspace.roles is None:
        return path
    folders, own = get_access(workspace).folders, workspace.folder.resolve()

    def check(found: Path) -> None:
        real = Path(os.path.realpath(found))
        if real.is_relative_to(own) or not any(map(real.is_relative_to, folders)):
            listed = ", ".join(map(str, folders)) or "none yet"
            raise NotAllowed(f"{found}: outside the folders that the admin allows ({listed}).")

    waiting, seen = [path], set()
    while waiting:
        check(top := waiting.pop())
        if (real := os.path.realpath(top)) not in seen:
            seen.add(real)
            for parent, inner, files in os.walk(top):
                check(Path(parent))
                below = (Path(parent, name) for name in (*inner, *files))
                waiting += filter(Path.is_symlink, below)
    return path
